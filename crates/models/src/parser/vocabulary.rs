//! The classes that the network's heads choose among.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::lemmas::LemmaRule;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TagPair {
    pub upos: String,
    pub xpos: String,
}

/// A label is only ever given to the kind of arc on which it was seen.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ArcLabel {
    pub name: String,
    pub is_root: bool,
}

/// The labels of the phrases that have the same words, outermost first.
pub type Chain = Vec<String>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    pub tags: IndexSet<TagPair>,
    pub features: IndexSet<String>,
    pub lemma_rules: IndexSet<LemmaRule>,
    pub labels: IndexSet<ArcLabel>,
    /// Empty for a parser that learnt from no phrase trees.
    pub chains: IndexSet<Chain>,
}

impl Vocabulary {
    /// Its classes in their places, and then those that only `other` has.
    pub fn followed_by(mut self, other: Self) -> Self {
        self.tags.extend(other.tags);
        self.features.extend(other.features);
        self.lemma_rules.extend(other.lemma_rules);
        self.labels.extend(other.labels);
        self.chains.extend(other.chains);
        self
    }

    /// Whether every head has something to choose.
    pub fn is_usable(&self) -> bool {
        let has_label = |is_root: bool| self.labels.iter().any(|label| label.is_root == is_root);
        ![self.tags.len(), self.features.len(), self.lemma_rules.len()].contains(&0)
            && has_label(true)
            && has_label(false)
    }
}
