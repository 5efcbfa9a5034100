//! Phrase-structure trees, without their preterminals.

use serde::{Deserialize, Serialize};

/// A labelled span of words, counted from 0 and inclusive.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Phrase {
    pub label: String,
    pub start: usize,
    pub end: usize,
    /// The index of the enclosing phrase; `None` for one directly under the top of the tree.
    pub parent: Option<usize>,
}

/// The phrases of one sentence. The `TOP` node is implied.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PhraseTree {
    pub phrases: Vec<Phrase>,
}
