//! Plain words as a query: they are found in a row, whatever their case and their quotation marks.

use std::ops::Range;

use crate::corpus::Treebank;
use crate::corpus::spelling::typewritten;

pub struct Phrase(Vec<String>);

fn folded(text: &str) -> String {
    typewritten(text).to_lowercase()
}

/// Where `wanted` ends if `words` begin with it. It may be several of them: a multiword token, words with no space
/// between, or anything with a mark in it, such as "don't".
fn end_of(gold: &Treebank, words: Range<usize>, wanted: &str) -> Option<usize> {
    let token = gold.multiword_tokens_in(&(words.start..words.end.min(words.start + 1))).first();
    if let Some(token) = token.filter(|token| folded(&token.form) == wanted) {
        return Some(token.words.end);
    }
    let mut rest = wanted;
    for word in words {
        rest = rest.strip_prefix(&folded(gold.form(word)))?;
        if rest.is_empty() {
            return Some(word + 1);
        } else if wanted.chars().all(char::is_alphanumeric) && !gold.misc.get(word).contains("SpaceAfter=No") {
            break;
        }
    }
    None
}

impl Phrase {
    pub fn new(text: &str) -> Self {
        Self(text.split_whitespace().map(folded).collect())
    }

    fn places<'a>(&'a self, gold: &'a Treebank) -> impl Iterator<Item = Range<usize>> + 'a {
        gold.sentences().flat_map(move |words| {
            words.clone().filter_map(move |start| {
                let mut end = start;
                for wanted in &self.0 {
                    end = end_of(gold, end..words.end, wanted)?;
                }
                Some(start..end)
            })
        })
    }

    pub fn is_in(&self, gold: &Treebank) -> bool {
        self.places(gold).any(|words| !words.is_empty())
    }

    /// For each word, whether it is part of the phrase.
    pub fn marks(&self, gold: &Treebank) -> Vec<bool> {
        let mut marks = vec![false; gold.word_count()];
        self.places(gold).for_each(|words| marks[words].fill(true));
        marks
    }
}
