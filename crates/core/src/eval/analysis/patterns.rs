//! The commonest patterns within each kind of error.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::error_kinds::Pair;
use crate::corpus::Symbol;
use crate::eval::align::Target;
use crate::eval::judge::kinds::ErrorKind;
use crate::eval::{Judged, Metric};

/// A head, by gold's tag for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum HeadTag {
    Root,
    Word(Symbol),
    Missing,
}

/// Labels are among the evaluation's, and tags among gold's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// A word that the system lacks.
    Lost {
        tag: Symbol,
    },
    /// An arc that a boundary is in the way of.
    Blocked {
        label: Symbol,
    },
    Misattached {
        label: Symbol,
        expected: HeadTag,
        found: HeadTag,
    },
    Mislabelled {
        expected: Symbol,
        found: Symbol,
    },
}

pub struct Found {
    pub kind: ErrorKind,
    pub pattern: Pattern,
    /// For each of the pair.
    pub counts: [usize; 2],
    /// The gold word of an instance in a shortest sentence.
    pub example: usize,
}

impl Pair<'_> {
    fn pattern(&self, judged: &Judged, word: usize, kind: ErrorKind) -> Pattern {
        let gold = self.evaluation.gold();
        let label = self.evaluation.gold_label(word);
        let tag_of = |head: Target| match head {
            Target::Root => HeadTag::Root,
            Target::Word(head) => HeadTag::Word(gold.upos[head as usize]),
            Target::Missing => HeadTag::Missing,
        };
        match (kind, judged.label(word)) {
            (_, None) => Pattern::Lost { tag: gold.upos[word] },
            (ErrorKind::Arc(_), Some(found)) if judged.is_right(word, Metric::Uas) => {
                Pattern::Mislabelled { expected: label, found }
            }
            (ErrorKind::Arc(_), _) => Pattern::Misattached {
                label,
                expected: tag_of(self.evaluation.comparison.facts().heads[word]),
                found: tag_of(judged.system.alignment.chosen_head(word)),
            },
            _ => Pattern::Blocked { label },
        }
    }

    /// At most `each` for a kind, in the order of the kinds and then commonest first.
    pub fn patterns(&self, each: usize) -> Vec<Found> {
        let facts = self.evaluation.comparison.facts();
        let length = |word: usize| self.evaluation.gold().sentence(facts.sentence_of(word)).len();
        let mut all = HashMap::<(ErrorKind, Pattern), Found>::new();
        for (side, kinds) in self.kinds.iter().enumerate() {
            for (word, kind) in kinds.iter().enumerate().filter_map(|(word, &kind)| Some((word, kind?))) {
                let pattern = self.pattern(self.systems[side], word, kind);
                let found =
                    all.entry((kind, pattern)).or_insert(Found { kind, pattern, counts: [0; 2], example: word });
                found.counts[side] += 1;
                if length(word) < length(found.example) {
                    found.example = word;
                }
            }
        }
        let mut all: Vec<Found> = all.into_values().collect();
        all.sort_by_key(|found| {
            (found.kind.index(), Reverse(found.counts[0] + found.counts[1]), found.example, found.counts)
        });
        let mut kept: Vec<Found> = Vec::new();
        for found in all {
            if kept.len().checked_sub(each).is_none_or(|earlier| kept[earlier].kind != found.kind) {
                kept.push(found);
            }
        }
        kept
    }
}
