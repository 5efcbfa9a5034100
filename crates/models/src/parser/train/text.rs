//! The raw text of a treebank, with the boundaries that the splitter should find in it.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::parser::splitter::letters::Letters;
use crate::parser::splitter::{Boundary, Orthography};
use parselens_core::corpus::spelling::is_gap;
use parselens_core::corpus::{Paragraph, SplitSentence, Treebank};

pub struct GoldText {
    pub sentences: Vec<SplitSentence>,
    pub is_english: bool,
}

fn letters(text: &str) -> usize {
    text.chars().filter(|&character| !is_gap(character)).count()
}

/// The class of each of the sentences' plain letters that is not a space.
pub fn plain_boundaries(sentences: &[SplitSentence], text: &str, plain: &Letters) -> Vec<usize> {
    let mut of_characters = boundaries(sentences).into_iter();
    let mut classes = vec![Boundary::Nothing as usize; plain.plain.len()];
    for cluster in &plain.clusters {
        classes[cluster.last] = of_characters.by_ref().take(letters(&text[cluster.bytes.clone()])).last().unwrap_or(0);
    }
    classes.into_iter().zip(&plain.plain).filter(|(_, letter)| **letter != ' ').map(|(class, _)| class).collect()
}

/// The class of each character that is not a gap.
fn boundaries(sentences: &[SplitSentence]) -> Vec<usize> {
    let mut classes = Vec::new();
    let mut add = |text: &str, last: Boundary| {
        let count = letters(text);
        classes.extend((1..=count).map(|place| if place == count { last } else { Boundary::Nothing } as usize));
    };
    for token in sentences.iter().flat_map(|sentence| &sentence.tokens) {
        if token.words.concat() != token.form {
            add(&token.form, Boundary::Contraction);
            continue;
        }
        for (count, word) in (1..).zip(&token.words) {
            add(word, if count == token.words.len() { Boundary::Token } else { Boundary::Word });
        }
    }
    classes
}

/// The class of each token.
pub fn sentence_ends(sentences: &[SplitSentence]) -> Vec<usize> {
    let ends = |sentence: &SplitSentence| (0..sentence.tokens.len()).rev().map(|left| usize::from(left == 0));
    sentences.iter().flat_map(ends).collect()
}

pub fn paragraph(sentences: &[SplitSentence]) -> Paragraph {
    let tokens = sentences.iter().flat_map(|sentence| &sentence.tokens);
    let text: String = tokens.flat_map(|token| [&token.form, token.spaces_after.as_deref().unwrap_or(" ")]).collect();
    Paragraph { text: text.trim_matches(is_gap).to_owned(), ..Paragraph::default() }
}

/// Where each token and each sentence lies among the characters that are not gaps.
pub struct Spans {
    pub tokens: Vec<Range<usize>>,
    pub sentences: Vec<Range<usize>>,
}

pub fn spans(sentences: &[SplitSentence]) -> Spans {
    let mut of_tokens = Vec::new();
    let mut of_sentences = Vec::new();
    let mut end = 0;
    for sentence in sentences {
        let start = end;
        for token in &sentence.tokens {
            of_tokens.push(end..end + letters(&token.form));
            end += letters(&token.form);
        }
        of_sentences.push(start..end);
    }
    Spans { tokens: of_tokens, sentences: of_sentences }
}

impl GoldText {
    pub fn new(treebank: &Treebank, is_english: bool) -> Self {
        Self {
            is_english,
            sentences: (0..treebank.sentence_count()).map(|sentence| SplitSentence::of(treebank, sentence)).collect(),
        }
    }

    pub fn paragraphs(&self) -> impl Iterator<Item = &[SplitSentence]> {
        self.sentences.chunk_by(|_, next| !next.starts_paragraph)
    }

    /// A contraction that has several readings gets its commonest.
    pub fn orthography(&self) -> Orthography {
        let tokens = || self.sentences.iter().flat_map(|sentence| &sentence.tokens);
        let mut counts = BTreeMap::<String, BTreeMap<Vec<String>, usize>>::new();
        for token in tokens().filter(|token| token.words.concat() != token.form) {
            let words = token.words.iter().map(|word| word.to_lowercase()).collect();
            *counts.entry(token.form.to_lowercase()).or_default().entry(words).or_default() += 1;
        }
        let commonest = |(form, readings): (String, BTreeMap<_, _>)| {
            let (words, _) = readings.into_iter().max_by_key(|&(_, count)| count)?;
            Some((form, words))
        };
        Orthography {
            contractions: counts.into_iter().filter_map(commonest).collect(),
            has_words_with_spaces: tokens().any(|token| token.form.contains(' ')),
        }
    }
}
