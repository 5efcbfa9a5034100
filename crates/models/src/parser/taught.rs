//! A sentence as a teacher parsed it.

use serde::{Deserialize, Serialize};

use parselens_core::corpus::{DependencyTree, Head, Parse, PhraseTree};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaughtWord {
    pub form: String,
    pub lemma: String,
    pub upos: String,
    pub xpos: String,
    pub feats: String,
    /// An id: 0 for the root, and words from 1.
    pub head: usize,
    pub label: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaughtSentence {
    pub words: Vec<TaughtWord>,
    pub phrases: Option<PhraseTree>,
}

impl TaughtSentence {
    pub fn of(parse: Parse) -> Self {
        let words = parse.words.into_iter().map(|word| TaughtWord {
            form: word.form,
            lemma: word.lemma,
            upos: word.upos,
            xpos: word.xpos,
            feats: word.feats,
            head: word.attachment.head,
            label: word.attachment.label,
        });
        Self { words: words.collect(), phrases: parse.phrases }
    }

    pub fn forms(&self) -> Vec<String> {
        self.words.iter().map(|word| word.form.clone()).collect()
    }

    pub fn tree(&self) -> DependencyTree {
        DependencyTree {
            heads: self.words.iter().map(|word| Head::from_id(word.head)).collect(),
            labels: self.words.iter().map(|word| word.label.clone()).collect(),
        }
    }
}
