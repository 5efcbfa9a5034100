//! A treebank spelt out as one text without spaces, on which spans are measured.

use std::borrow::Cow;
use std::ops::Range;

use crate::corpus::{Treebank, spelling};

/// Ways to spell the text, strictest first. Alignment uses the first under which both files agree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// Tokens without their spaces, which is UD's rule.
    Exact,
    /// Tokens, disregarding normal forms and escapes too.
    Tokens,
    /// The same for words, where only one file has multiword tokens.
    Words,
    /// The same, disregarding underscores, which CoNLL-X writes for the spaces within a word.
    Underscores,
}

impl Spelling {
    pub fn of(self, form: &str) -> Cow<'_, str> {
        match self {
            Self::Exact => spelling::without_spaces(form),
            Self::Underscores if !form.trim_matches('_').is_empty() => {
                spelling::canonical(form).replace('_', "").into()
            }
            _ => spelling::canonical(form),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Token {
    pub words: Range<usize>,
    pub span: Range<usize>,
    pub is_multiword: bool,
}

/// Where a token or a sentence lies in the text.
pub struct Extent {
    pub first_word: usize,
    pub span: Range<usize>,
}

pub struct Text {
    pub text: String,
    pub tokens: Vec<Token>,
    pub sentences: Vec<Extent>,
}

impl Text {
    pub fn new(treebank: &Treebank, sentences: impl IntoIterator<Item = usize>, spelling: Spelling) -> Self {
        let mut spelt = Self { text: String::new(), tokens: Vec::new(), sentences: Vec::new() };
        for sentence in sentences {
            let words = treebank.sentence(sentence);
            let start = spelt.text.len();
            let mut push = |words: Range<usize>, form: &str, is_multiword: bool| {
                let start = spelt.text.len();
                spelt.text.push_str(&spelling.of(form));
                spelt.tokens.push(Token { is_multiword, words, span: start..spelt.text.len() });
            };
            if matches!(spelling, Spelling::Words | Spelling::Underscores) {
                words.clone().for_each(|word| push(word..word + 1, treebank.form(word), false));
            } else {
                // To UD's scorer a range over one word is a multiword token too.
                let mut ranges = treebank.multiword_tokens_in(&words).iter().peekable();
                for (words, form) in treebank.tokens(sentence) {
                    let is_multiword = ranges.next_if(|token| token.words == words).is_some();
                    push(words, form, is_multiword);
                }
            }
            spelt.sentences.push(Extent { first_word: words.start, span: start..spelt.text.len() });
        }
        spelt
    }

    pub fn sentence(&self, sentence: usize) -> &[u8] {
        &self.text.as_bytes()[self.sentences[sentence].span.clone()]
    }

    /// The token that holds a byte of the text.
    pub fn token_at(&self, offset: usize) -> Option<&Token> {
        self.tokens.get(self.tokens.partition_point(|token| token.span.end <= offset))
    }
}
