//! The counts that travel through the code, and the percentages that they become at its edge.

use std::ops::{AddAssign, Index};

use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::choice;

choice! {
    /// What must be right for a word to count as right.
    pub enum Metric {
        /// Head and label.
        Las = "las",
        /// The head.
        Uas = "uas",
        /// The label.
        Ls = "ls",
    }
}

impl Metric {
    pub fn needs_labels(self) -> bool {
        self != Self::Uas
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Las => "LAS",
            Self::Uas => "UAS",
            Self::Ls => "LS",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Las => "Labelled attachment score: the share of words with the right head and the right label.",
            Self::Uas => "Unlabelled attachment score: the share of words with the right head.",
            Self::Ls => "Label score: the share of words with the right label.",
        }
    }
}

/// A percentage to two decimals, rounded as the official scorers print it; 0 when there is nothing to count.
pub fn percent(part: usize, whole: usize) -> f64 {
    if whole == 0 {
        return 0.0;
    }
    format!("{:.2}", 100.0 * (part as f64 / whole as f64)).parse().unwrap_or_default()
}

/// A value for each metric; `null` where the metric needs labels and there are none.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct ByMetric<T> {
    pub las: Option<T>,
    pub uas: Option<T>,
    pub ls: Option<T>,
}

impl<T> ByMetric<T> {
    pub fn new(has_labels: bool, mut value: impl FnMut(Metric) -> T) -> Self {
        Self {
            las: has_labels.then(|| value(Metric::Las)),
            uas: Some(value(Metric::Uas)),
            ls: has_labels.then(|| value(Metric::Ls)),
        }
    }
}

impl<T> Index<Metric> for ByMetric<T> {
    type Output = Option<T>;

    fn index(&self, metric: Metric) -> &Option<T> {
        match metric {
            Metric::Las => &self.las,
            Metric::Uas => &self.uas,
            Metric::Ls => &self.ls,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Score {
    pub correct: usize,
    pub gold: usize,
    pub predicted: usize,
    /// F1, which is accuracy when the words agree; `null` when there is nothing to count.
    pub percent: Option<f64>,
    /// Present only when it differs from recall.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precision: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recall: Option<f64>,
    /// Under `preset=ud`: the gold words that the metric looks at and that the system has too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aligned: Option<usize>,
    /// The share of those that are right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aligned_accuracy: Option<f64>,
}

impl Score {
    pub fn new(correct: usize, gold: usize, predicted: usize) -> Self {
        let apart = |whole: usize| (gold != predicted).then(|| percent(correct, whole));
        let percent = (gold + predicted > 0).then(|| percent(2 * correct, gold + predicted));
        Self {
            correct,
            gold,
            predicted,
            percent,
            precision: apart(predicted),
            recall: apart(gold),
            aligned: None,
            aligned_accuracy: None,
        }
    }

    pub fn among_aligned(self, aligned: usize) -> Self {
        Self { aligned: Some(aligned), aligned_accuracy: Some(percent(self.correct, aligned)), ..self }
    }

    /// In percent, unrounded.
    pub fn f1(self) -> f64 {
        200.0 * self.correct as f64 / (self.gold + self.predicted).max(1) as f64
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Share {
    pub correct: usize,
    pub gold: usize,
    /// `null` when there is nothing to count.
    pub percent: Option<f64>,
}

impl Share {
    pub fn new(correct: usize, gold: usize) -> Self {
        Self { correct, gold, percent: (gold > 0).then(|| percent(correct, gold)) }
    }
}

/// One system's counts over some scored words.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub gold: u32,
    pub predicted: u32,
    /// By [`Metric`].
    pub correct: [u32; 3],
}

impl Tally {
    pub fn correct(&self, metric: Metric) -> usize {
        self.correct[metric as usize] as usize
    }

    pub fn score(&self, metric: Metric) -> Score {
        Score::new(self.correct(metric), self.gold as usize, self.predicted as usize)
    }

    /// F1 in percent, unrounded.
    pub fn f1(&self, metric: Metric) -> Option<f64> {
        (self.gold > 0)
            .then(|| 200.0 * self.correct(metric) as f64 / (f64::from(self.gold) + f64::from(self.predicted)))
    }

    pub fn is_exact(&self, metric: Metric) -> bool {
        self.gold > 0 && self.gold == self.predicted && self.correct[metric as usize] == self.gold
    }
}

impl AddAssign<&Self> for Tally {
    fn add_assign(&mut self, other: &Self) {
        self.gold += other.gold;
        self.predicted += other.predicted;
        self.correct.iter_mut().zip(other.correct).for_each(|(correct, more)| *correct += more);
    }
}
