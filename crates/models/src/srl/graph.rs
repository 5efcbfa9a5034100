//! Turns any kind of tree into the labelled graph that the syntax layer reads.

use std::borrow::Cow;
use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::network::{Graph, Node, SyntaxLayer};
use super::projection::{OUTER, project, unknown_like};
pub use parselens_core::corpus::Trust;
use parselens_core::corpus::{DependencyTree, Phrase, PhraseTree, base_label};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Tree {
    Phrases(PhraseTree),
    Dependencies(DependencyTree),
    None,
}

const TOP: &str = "TOP";

/// What a layer sees of a tree: phrases for SpanGCN, and for the dependency GCN a one-word phrase for each word.
pub fn phrases_for<'a>(layer: SyntaxLayer, words: &[String], tree: &'a Tree) -> Cow<'a, [Phrase]> {
    match (layer, tree) {
        (SyntaxLayer::SpanGcn, Tree::Phrases(tree)) => Cow::Borrowed(&tree.phrases),
        (SyntaxLayer::SpanGcn, Tree::Dependencies(tree)) => Cow::Owned(project(words, tree).phrases),
        (SyntaxLayer::DependencyGcn, Tree::Dependencies(tree)) => {
            let node = |(word, parent): (usize, Option<usize>)| Phrase {
                label: format!("{OUTER}{}", tree.labels[word].to_lowercase()),
                start: word,
                end: word,
                parent,
            };
            tree.forest().into_iter().enumerate().map(node).collect()
        }
        _ => Cow::Borrowed(&[]),
    }
}

/// The tree labels that a model knows.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TreeLabels(IndexSet<String>);

impl TreeLabels {
    /// Keeps the labels that occur often enough to be learnt. Rarer ones back off, as unseen ones will.
    pub fn learn(counts: BTreeMap<String, usize>, at_least: usize) -> Self {
        let reserved = ["_", TOP].map(str::to_owned).into_iter().chain(counts.keys().map(|label| unknown_like(label)));
        let mut labels: IndexSet<String> = reserved.collect();
        labels.extend(counts.into_iter().filter(|&(_, count)| count >= at_least).map(|(label, _)| label));
        Self(labels)
    }

    /// These labels, and after them those that only `other` has.
    pub fn followed_by(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn rows(&self) -> usize {
        2 * self.0.len()
    }

    /// The label itself, or else its base without a subtype or function tag, or else "unknown".
    fn find(&self, label: &str) -> usize {
        let known = |label: &str| self.0.get_index_of(label);
        let base = base_label(label).split(['-', '=']).next().unwrap_or(label);
        known(label).or_else(|| known(base)).or_else(|| known(&unknown_like(label))).unwrap_or(0)
    }

    /// `forget` is asked for each phrase whether to treat its label as unknown.
    pub fn graph(
        &self,
        layer: SyntaxLayer,
        phrases: &[Phrase],
        trust: Trust,
        mut forget: impl FnMut() -> bool,
    ) -> Graph {
        let row = |label: &str| 2 * self.find(label) + usize::from(trust == Trust::Doubt);
        let top = (layer == SyntaxLayer::SpanGcn).then_some(phrases.len());
        let node = |phrase: &Phrase| Node {
            label: if forget() { row(&unknown_like(&phrase.label)) } else { row(&phrase.label) },
            words: Some((phrase.start, phrase.end)),
            parent: phrase.parent.or(top),
        };
        let mut nodes: Vec<Node> = phrases.iter().map(node).collect();
        nodes.extend(top.map(|_| Node { label: row(TOP), words: None, parent: None }));
        Graph { nodes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_back_off_to_their_base_and_then_to_unknown() {
        let labels = TreeLabels::learn(
            [("/obl", 9), ("/rare", 1), ("NP", 9)].map(|(label, count)| (label.to_owned(), count)).into(),
            2,
        );
        let found = ["/obl:tmod", "NP-SBJ", "/rare", "XP"].map(|label| labels.0[labels.find(label)].as_str());
        assert_eq!(found, ["/obl", "NP", "/_", "_"]);
    }
}
