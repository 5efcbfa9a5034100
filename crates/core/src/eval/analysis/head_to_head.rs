//! What a second system fixes and breaks, against a first.

use std::cmp::Reverse;

use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::Interrupt;
use crate::eval::{Evaluation, Judged, Metric};

/// Words that only the second system has right, and words that only the first has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Change {
    pub fixed: usize,
    pub broken: usize,
}

impl Change {
    pub fn net(self) -> i64 {
        self.fixed as i64 - self.broken as i64
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct LabelChange {
    pub label: String,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SentenceChange {
    /// Counted from 1.
    pub sentence: usize,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct HeadToHead {
    pub first: String,
    pub second: String,
    /// The metric asked for, or UAS if either system lacks labels.
    #[schema(value_type = crate::eval::Measure)]
    pub metric: Metric,
    #[serde(flatten)]
    pub total: Change,
    /// By gold's label, most changed first.
    pub labels: Vec<LabelChange>,
    /// The ten sentences that gain most, and the ten that lose most.
    pub gains: Vec<SentenceChange>,
    pub losses: Vec<SentenceChange>,
}

/// How many gains and losses a report lists.
pub const LISTED: usize = 10;

pub fn head_to_head(
    evaluation: &Evaluation,
    [first, second]: [&Judged; 2],
    metric: Metric,
    listed: usize,
) -> HeadToHead {
    Interrupt::current().check();
    let metric = if first.has(metric) && second.has(metric) { metric } else { Metric::Uas };
    let mut total = Change::default();
    let mut labels: Vec<LabelChange> = evaluation
        .labels
        .iter()
        .map(|label| LabelChange { label: label.to_owned(), change: Change::default() })
        .collect();
    let mut sentences: Vec<SentenceChange> =
        (1..=evaluation.lengths.len()).map(|sentence| SentenceChange { sentence, change: Change::default() }).collect();
    for word in evaluation.words().filter(|&word| first.is_right(word, metric) != second.is_right(word, metric)) {
        let sentence = evaluation.comparison.facts().sentence_of(word);
        for change in
            [&mut total, &mut labels[evaluation.gold_label(word).index()].change, &mut sentences[sentence].change]
        {
            if second.is_right(word, metric) {
                change.fixed += 1;
            } else {
                change.broken += 1;
            }
        }
    }
    labels.retain(|label| label.change != Change::default());
    labels.sort_by_key(|label| Reverse(label.change.fixed + label.change.broken));
    let most = |sign: i64| {
        let mut moved: Vec<SentenceChange> =
            sentences.iter().filter(|sentence| sign * sentence.change.net() > 0).cloned().collect();
        moved.sort_by_key(|sentence| -sign * sentence.change.net());
        moved.truncate(listed);
        moved
    };
    HeadToHead {
        first: first.name().to_owned(),
        second: second.name().to_owned(),
        metric,
        total,
        labels,
        gains: most(1),
        losses: most(-1),
    }
}
