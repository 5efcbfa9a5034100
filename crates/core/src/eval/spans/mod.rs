//! Scores over spans of words: the counts that roles and phrases share, and labelled brackets.

pub mod brackets;

use serde::Serialize;
use utoipa::ToSchema;

use crate::eval::percent;

/// What became of a span.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Correct,
    Excess,
    Missed,
    /// A bracket that covers only punctuation.
    Unscored,
}

impl Fate {
    pub fn counts(self) -> SpanCounts {
        SpanCounts {
            correct: usize::from(self == Self::Correct),
            excess: usize::from(self == Self::Excess),
            missed: usize::from(self == Self::Missed),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(into = "SpanScore")]
pub struct SpanCounts {
    pub correct: usize,
    pub excess: usize,
    pub missed: usize,
}

impl SpanCounts {
    pub fn precision(self) -> f64 {
        percent(self.correct, self.correct + self.excess)
    }

    pub fn recall(self) -> f64 {
        percent(self.correct, self.correct + self.missed)
    }

    /// What the bootstrap resamples.
    pub fn for_bootstrap(self) -> [u32; 2] {
        [self.correct as u32, (2 * self.correct + self.excess + self.missed) as u32]
    }

    pub fn f1(self) -> f64 {
        percent(2 * self.correct, 2 * self.correct + self.excess + self.missed)
    }
}

impl std::ops::AddAssign for SpanCounts {
    fn add_assign(&mut self, other: Self) {
        self.correct += other.correct;
        self.excess += other.excess;
        self.missed += other.missed;
    }
}

/// Counts of spans, with the percentages that follow from them.
#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
pub struct SpanScore {
    pub correct: usize,
    pub excess: usize,
    pub missed: usize,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

impl From<SpanCounts> for SpanScore {
    fn from(counts: SpanCounts) -> Self {
        let SpanCounts { correct, excess, missed } = counts;
        Self { correct, excess, missed, precision: counts.precision(), recall: counts.recall(), f1: counts.f1() }
    }
}
