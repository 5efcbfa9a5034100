//! Cuts text into tokens, words and sentences. It only ever chooses boundaries, so its output spells its input,
//! with accents composed as CoNLL-U requires.

mod english;
pub mod features;
pub mod letters;
pub mod tagger;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use self::letters::Letters;
use self::tagger::{Sizes, Tagger};
use super::lemmas::Casing;
use crate::nn::Backend;
use crate::nn::encoder::tuned::input::Input;
use parselens_core::corpus::spelling::{is_invisible, line_breaks};
use parselens_core::corpus::{Paragraph, SplitSentence, Token};

/// A sentence is ended here whatever the tagger says, which bounds the memory that one takes.
pub const MOST_TOKENS: usize = 1_000;

/// What ends with a character.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Boundary {
    Nothing,
    /// A word, inside a token of several: the "o" of "don't".
    Word,
    Token,
    /// A token whose words do not spell it, such as German "zum".
    Contraction,
}

impl Boundary {
    const ALL: [Self; 4] = [Self::Nothing, Self::Word, Self::Token, Self::Contraction];
}

pub const CHARACTER_TAGGER: Sizes = Sizes {
    name: "splitter.tokens",
    rows: 1 << 14,
    layers: 2,
    width: 64,
    subwords: None,
    classes: Boundary::ALL.len(),
};

/// Its class 1 is the last token of a sentence.
pub fn token_tagger(input: &Input) -> Sizes {
    Sizes {
        name: "splitter.sentences",
        rows: 1 << 13,
        layers: 4,
        width: 96,
        subwords: Some(input.table.columns),
        classes: 2,
    }
}

/// What the treebank showed of how its language is written.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Orthography {
    /// The words of each contraction, by its lower-cased form.
    pub contractions: BTreeMap<String, Vec<String>>,
    pub has_words_with_spaces: bool,
}

pub struct Splitter {
    pub characters: Tagger,
    pub tokens: Tagger,
    pub orthography: Orthography,
    pub input: Arc<Input>,
    pub backend: Backend,
    pub is_english: bool,
}

/// Whether a place is in or beside the `://` of an address. A treebank shows a few schemes, and the rest are alike.
fn is_at_scheme(text: &str, place: usize) -> bool {
    (place.saturating_sub(3)..=place).any(|start| text.as_bytes()[start..].starts_with(b"://"))
}

impl Orthography {
    fn words_of_contraction(&self, form: &str) -> Option<Vec<String>> {
        let mut words = self.contractions.get(&form.to_lowercase())?.clone();
        if form.starts_with(char::is_uppercase) {
            let first = words.first_mut()?;
            *first = Casing::Capitalised.apply(first);
        }
        Some(words)
    }

    /// A paragraph's tokens, given what ends at each of its plain letters.
    fn tokens(&self, paragraph: &Paragraph, letters: &Letters, ends: &[Boundary]) -> Vec<Token> {
        let text = paragraph.text.as_str();
        let mut tokens = Vec::new();
        let mut words = Vec::new();
        // The clusters with which the token under way began, and its present word.
        let mut token_start = 0;
        let mut word_start = 0;
        for (index, cluster) in letters.clusters.iter().enumerate() {
            let end = cluster.bytes.end;
            let gap = letters.clusters.get(index + 1).map(|next| &text[end..next.bytes.start]);
            let is_joined = gap.is_some_and(|gap| gap.chars().all(is_invisible));
            let boundary = match ends[cluster.last] {
                _ if is_joined && is_at_scheme(text, end) => Boundary::Nothing,
                Boundary::Nothing if gap == Some(" ") && self.has_words_with_spaces && words.is_empty() => {
                    Boundary::Nothing
                }
                Boundary::Nothing | Boundary::Word if !is_joined => Boundary::Token,
                boundary => boundary,
            };
            if boundary == Boundary::Nothing {
                continue;
            }
            let word_start_byte = if words.is_empty() {
                letters.clusters[word_start].bytes.start
            } else {
                letters.clusters[word_start - 1].bytes.end
            };
            words.push(text[word_start_byte..end].nfc().collect());
            word_start = index + 1;
            if boundary == Boundary::Word {
                continue;
            }
            let first = &letters.clusters[token_start];
            let form: String = text[first.bytes.start..end].nfc().collect();
            if boundary == Boundary::Contraction
                && let Some(listed) = self.words_of_contraction(&form)
            {
                words = listed;
            }
            tokens.push(Token {
                form,
                words: std::mem::take(&mut words),
                spaces_after: gap.map(str::to_owned),
                characters: Some(paragraph.offset + first.characters.start..paragraph.offset + cluster.characters.end),
            });
            token_start = index + 1;
        }
        tokens
    }
}

/// What ends at each plain letter, given the tagger's class for each that is not a space.
fn boundaries(letters: &Letters, classes: &[usize]) -> Vec<Boundary> {
    let mut ends = vec![Boundary::Nothing; letters.plain.len()];
    let tagged = ends.iter_mut().zip(&letters.plain).filter(|(_, letter)| **letter != ' ');
    for ((end, _), &class) in tagged.zip(classes) {
        *end = Boundary::ALL[class];
    }
    ends
}

fn sentences(paragraph: &Paragraph, tokens: Vec<Token>, ends: &[bool]) -> Vec<SplitSentence> {
    let mut sentences = Vec::new();
    let mut line = paragraph.line;
    let count = tokens.len();
    let mut sentence = SplitSentence { line, starts_paragraph: !paragraph.is_continued, ..SplitSentence::default() };
    for (index, token) in tokens.into_iter().enumerate() {
        line += line_breaks(token.spaces_after.as_deref().unwrap_or_default());
        sentence.tokens.push(token);
        if ends.get(index) == Some(&true) || index + 1 == count || sentence.tokens.len() == MOST_TOKENS {
            sentences.push(std::mem::replace(&mut sentence, SplitSentence { line, ..SplitSentence::default() }));
        }
    }
    sentences
}

impl Splitter {
    fn find_tokens(&self, paragraphs: &[Paragraph]) -> Result<Vec<Vec<Token>>> {
        let read = |paragraph: &Paragraph| {
            let letters = Letters::of(&paragraph.text, self.is_english);
            let positions = features::of_characters(&letters, self.is_english);
            (letters, positions)
        };
        let (letters, positions): (Vec<_>, Vec<_>) = paragraphs.par_iter().map(read).unzip();
        let classes = self.characters.tag(&positions, &self.input.table, self.backend)?;
        let mut tokens = Vec::new();
        for ((paragraph, letters), classes) in paragraphs.iter().zip(&letters).zip(&classes) {
            let mut ends = boundaries(letters, classes);
            if self.is_english {
                english::words::correct(&letters.plain, &mut ends);
            }
            tokens.push(self.orthography.tokens(paragraph, letters, &ends));
        }
        Ok(tokens)
    }

    /// For each token of each paragraph, whether a sentence ends with it.
    fn find_sentence_ends(&self, paragraphs: &[Vec<Token>]) -> Result<Vec<Vec<bool>>> {
        let all: Vec<&Token> = paragraphs.iter().flatten().collect();
        let mut found = features::of_tokens(&all, &self.input, self.is_english, false)?.into_iter();
        let positions: Vec<_> = paragraphs.iter().map(|tokens| found.by_ref().take(tokens.len()).collect()).collect();
        let classes = self.tokens.tag(&positions, &self.input.table, self.backend)?;
        let ends = |(tokens, classes): (&Vec<Token>, Vec<usize>)| {
            let mut ends: Vec<bool> = classes.into_iter().map(|class| class == 1).collect();
            if self.is_english {
                english::sentences::correct(tokens, &mut ends);
            }
            ends
        };
        Ok(paragraphs.iter().zip(classes).map(ends).collect())
    }

    /// The sentences of all the paragraphs, in order. With `are_sentences`, each paragraph is taken to be one.
    pub fn split(&self, paragraphs: &[Paragraph], are_sentences: bool) -> Result<Vec<SplitSentence>> {
        let tokens = self.find_tokens(paragraphs)?;
        let ends = if are_sentences { vec![Vec::new(); paragraphs.len()] } else { self.find_sentence_ends(&tokens)? };
        Ok(paragraphs
            .iter()
            .zip(tokens)
            .zip(&ends)
            .flat_map(|((paragraph, tokens), ends)| sentences(paragraph, tokens, ends))
            .collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `marks` has a digit for each character that is not a gap: its place in [`Boundary::ALL`].
    fn split(orthography: &Orthography, text: &str, marks: &str) -> Vec<String> {
        let classes: Vec<usize> = marks.bytes().map(|mark| usize::from(mark - b'0')).collect();
        let letters = Letters::of(text, false);
        let paragraph = Paragraph { text: text.to_owned(), ..Paragraph::default() };
        let tokens = orthography.tokens(&paragraph, &letters, &boundaries(&letters, &classes));
        tokens.iter().map(|token| token.words.join("+")).collect()
    }

    #[test]
    fn boundaries_give_tokens_and_their_words() {
        let mut orthography = Orthography::default();
        assert_eq!(split(&orthography, "Don't  go.", "01002020"), ["Do+n't", "go", "."]);
        assert_eq!(split(&orthography, "10 000 a", "010000"), ["10", "000", "a"]);
        assert_eq!(split(&orthography, "https://a.b.", "000022220022"), ["https://a.b", "."]);
        orthography.has_words_with_spaces = true;
        orthography.contractions.insert("zum".to_owned(), vec!["zu".to_owned(), "dem".to_owned()]);
        assert_eq!(split(&orthography, "Zum 10 000\nim", "0030000003"), ["Zu+dem", "10 000", "im"]);
    }
}
