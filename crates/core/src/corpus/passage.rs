//! The messages that SpanGCN passes over a tree, which the role labeller records and the playground draws.

use super::Phrase;

/// A message along one edge, and how far its gate is open, from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub struct Message {
    pub from: usize,
    pub to: usize,
    pub gate: f32,
}

/// How SpanGCN read one tree for one predicate.
#[derive(Debug, Clone)]
pub struct Passage {
    /// The last is the top of the tree.
    pub phrases: Vec<Phrase>,
    /// From words to phrases, between phrases, and from phrases to words.
    pub stages: Vec<Vec<Message>>,
}
