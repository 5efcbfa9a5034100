//! What a user adds to a comparison to break its scores down by.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::corpus::Treebank;

/// Offered where the user has named none.
const CONSTRUCTIONS: [(&str, &str); 6] = [
    ("Passives", r#"child.subtype=pass or feat="Voice=Pass""#),
    ("Relative clauses", "subtype=relcl"),
    ("Coordination", "label=conj or label=cc"),
    ("Prepositional phrases", "(label=obl or label=nmod) and child.label=case"),
    ("Long arcs", "distance>7 or distance<-7"),
    ("Crossing arcs", "nonprojective"),
];

/// How often each form occurs in a training file. It is stored, so it may only gain fields.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Frequencies {
    pub file: String,
    counts: HashMap<String, u32>,
}

impl Frequencies {
    pub fn of(file: &str, training: &Treebank) -> Self {
        let mut counts = HashMap::new();
        for word in 0..training.word_count() {
            *counts.entry(training.form(word).to_owned()).or_default() += 1;
        }
        Self { file: file.to_owned(), counts }
    }

    pub fn count(&self, form: &str) -> usize {
        self.counts.get(form).map_or(0, |&count| count as usize)
    }

    pub fn heap_size(&self) -> usize {
        self.counts.capacity() * size_of::<(String, u32)>() + self.counts.keys().map(String::len).sum::<usize>()
    }
}

/// Queries by name.
pub type Constructions = IndexMap<String, String>;

#[derive(Debug, Clone, Default)]
pub struct Aids {
    pub frequencies: Option<std::sync::Arc<Frequencies>>,
    pub constructions: Constructions,
}

impl Aids {
    /// The user's own, or else a few to start from.
    pub fn constructions_in_use(&self) -> Vec<(&str, &str)> {
        if self.constructions.is_empty() {
            return CONSTRUCTIONS.to_vec();
        }
        self.constructions.iter().map(|(name, query)| (name.as_str(), query.as_str())).collect()
    }
}
