//! Cuts text into tokens, words and sentences. It only ever chooses boundaries, so its output spells its input.

pub mod features;
pub mod tagger;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::tagger::{Sizes, Tagger};
use super::lemmas::Casing;
use crate::nn::Backend;
use crate::nn::encoder::tuned::input::Input;
use parselens_core::corpus::spelling::{is_gap, line_breaks};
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

    /// A paragraph's tokens, given the class of each character that is not a gap.
    fn tokens(&self, paragraph: &Paragraph, classes: &[usize]) -> Vec<Token> {
        let text = paragraph.text.as_str();
        let letters = text.char_indices().enumerate().filter(|(_, (_, letter))| !is_gap(*letter));
        let mut letters = letters.zip(classes).peekable();
        let mut tokens = Vec::new();
        let mut words = Vec::new();
        // Where the token under way starts, in characters and in bytes, and where its present word does.
        let mut first = 0;
        let mut token_start = 0;
        let mut word_start = 0;
        while let Some(((index, (start, letter)), &class)) = letters.next() {
            let end = start + letter.len_utf8();
            let next = letters.peek().map(|&((index, (start, _)), _)| (index, start));
            let gap = next.map(|(_, next_start)| &text[end..next_start]);
            let boundary = match (Boundary::ALL[class], gap) {
                (_, Some("")) if is_at_scheme(text, end) => Boundary::Nothing,
                (Boundary::Nothing, Some(" ")) if self.has_words_with_spaces && words.is_empty() => Boundary::Nothing,
                (Boundary::Nothing | Boundary::Word, gap) if gap != Some("") => Boundary::Token,
                (boundary, _) => boundary,
            };
            if boundary == Boundary::Nothing {
                continue;
            }
            words.push(text[word_start..end].to_owned());
            word_start = end;
            if boundary == Boundary::Word {
                continue;
            }
            let form = &text[token_start..end];
            if boundary == Boundary::Contraction
                && let Some(listed) = self.words_of_contraction(form)
            {
                words = listed;
            }
            tokens.push(Token {
                form: form.to_owned(),
                words: std::mem::take(&mut words),
                spaces_after: gap.map(str::to_owned),
                characters: Some(paragraph.offset + first..paragraph.offset + index + 1),
            });
            (first, token_start) = next.unwrap_or_default();
            word_start = token_start;
        }
        tokens
    }
}

fn sentences(paragraph: &Paragraph, tokens: Vec<Token>, classes: &[usize]) -> Vec<SplitSentence> {
    let mut sentences = Vec::new();
    let mut line = paragraph.line;
    let count = tokens.len();
    let mut sentence = SplitSentence { tokens: Vec::new(), line, starts_paragraph: !paragraph.is_continued };
    for (index, token) in tokens.into_iter().enumerate() {
        line += line_breaks(token.spaces_after.as_deref().unwrap_or_default());
        sentence.tokens.push(token);
        if classes.get(index) == Some(&1) || index + 1 == count || sentence.tokens.len() == MOST_TOKENS {
            sentences.push(std::mem::replace(&mut sentence, SplitSentence { line, ..SplitSentence::default() }));
        }
    }
    sentences
}

impl Splitter {
    /// The sentences of all the paragraphs, in order. With `are_sentences`, each paragraph is taken to be one.
    pub fn split(&self, paragraphs: &[Paragraph], are_sentences: bool) -> Result<Vec<SplitSentence>> {
        let table = &self.input.table;
        let letters: Vec<_> = paragraphs.par_iter().map(|paragraph| features::of_characters(&paragraph.text)).collect();
        let boundaries = self.characters.tag(&letters, table, self.backend)?;
        let tokens: Vec<Vec<Token>> = paragraphs
            .iter()
            .zip(&boundaries)
            .map(|(paragraph, classes)| self.orthography.tokens(paragraph, classes))
            .collect();
        let ends = if are_sentences {
            vec![Vec::new(); paragraphs.len()]
        } else {
            let positions =
                tokens.par_iter().map(|paragraph_tokens| features::of_tokens(paragraph_tokens, &self.input, false));
            self.tokens.tag(&positions.collect::<Result<Vec<_>>>()?, table, self.backend)?
        };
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
        let tokens = orthography.tokens(&Paragraph { text: text.to_owned(), ..Paragraph::default() }, &classes);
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
