//! Runs of words on which all trees agree, each of which can be drawn as one narrow column.

use std::collections::HashSet;
use std::ops::Range;

use super::rows::Row;
use crate::eval::view::sentence::{SentenceView, TreeView};

/// Each run's gold ids, in order.
#[derive(Default)]
pub struct Folds(Vec<Range<usize>>);

/// Whether a tree has gold's word `id` just as gold does.
fn agrees(tree: &TreeView, id: usize) -> bool {
    match tree.at(id) {
        [word] => word.gold == Some(id) && !word.is_error() && word.starts_sentence == (id == 1),
        _ => tree.words.is_empty(),
    }
}

impl Folds {
    /// A run ends at each end of a role, and at each head of a disputed word, since a run's last word stays visible.
    /// `kept` are words that are never folded, and `opened` the first words of runs that stay unfolded.
    pub fn new(sentence: &SentenceView, rows: &[Row<'_>], kept: &[usize], opened: &[usize]) -> Self {
        let length = sentence.trees[0].words.len();
        if !sentence.trees[0].has_arcs() || rows.iter().any(|row| !row.brackets.is_empty()) {
            return Self::default();
        }
        // The ids after which a run must end.
        let mut ends: HashSet<usize> = kept.iter().flat_map(|&id| [id - 1, id]).collect();
        for id in (1..=length).filter(|&id| !sentence.trees.iter().all(|tree| agrees(tree, id))) {
            ends.extend([id - 1, id]);
            for tree in &sentence.trees {
                let heads = tree.at(id).iter().filter_map(|word| word.head?.checked_sub(1));
                ends.extend(heads.map(|head| tree.words[head].anchor));
            }
        }
        for row in rows {
            let anchor = |id: usize| row.tree.words[id - 1].anchor;
            for bars in row.predicates() {
                for argument in &bars.proposition.arguments {
                    ends.extend([anchor(argument.start) - 1, anchor(argument.end)]);
                }
                for difference in &bars.differences {
                    ends.extend([difference.argument.start - 1, difference.argument.end]);
                }
                let predicate = anchor(bars.proposition.predicate);
                ends.extend([predicate - 1, predicate]);
            }
        }
        let mut runs = Vec::new();
        let mut start = 1;
        for id in (1..=length).filter(|id| ends.contains(id) || *id == length) {
            if id > start && !opened.contains(&start) {
                runs.push(start..id + 1);
            }
            start = id + 1;
        }
        Self(runs)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The run that has gold's word `id`.
    pub fn around(&self, id: usize) -> Option<&Range<usize>> {
        self.0.get(self.0.partition_point(|run| run.end <= id)).filter(|run| run.contains(&id))
    }

    /// Ends a row's arcs at the first word of each run, and leaves out those within one. Arcs into a run lose their
    /// labels, and so those from one head become one.
    pub fn apply(&self, row: &mut Row<'_>) {
        let words = &row.tree.words;
        let mut drawn = HashSet::new();
        let first = |position: usize| {
            let anchor = words[position].anchor;
            self.around(anchor).map_or(position, |run| position.saturating_sub(anchor - run.start))
        };
        row.arcs.retain_mut(|arc| {
            let is_folded = self.around(arc.anchor).is_some();
            arc.word = first(arc.word);
            arc.head = arc.head.map(first);
            if is_folded && arc.head.is_some() {
                arc.label.clear();
                arc.anchor = words[arc.word].anchor;
            }
            !is_folded || (arc.head != Some(arc.word) && drawn.insert((arc.word, arc.head)))
        });
    }
}
