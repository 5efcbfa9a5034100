//! The tests between a suite's systems, on the metric that was asked for.

use std::cmp::Ordering;

use super::{Counted, Suite};
use crate::eval::stats::bootstrap::least_p;
use crate::eval::stats::mcnemar::{ALPHA, holm, pairs};
use crate::eval::stats::welch::Welch;
use crate::eval::stats::wilcoxon;

/// The test of the macro-average over some treebanks, for two systems in the order given.
#[derive(Debug, Clone, Copy)]
pub struct Tested {
    pub first: usize,
    pub second: usize,
    pub welch: Welch,
    pub p: f64,
    pub p_holm: f64,
}

impl Tested {
    pub fn is_between(&self, one: usize, other: usize) -> bool {
        (self.first == one && self.second == other) || (self.first == other && self.second == one)
    }

    pub fn is_significant(&self) -> bool {
        self.p_holm < ALPHA
    }
}

/// How two systems fare treebank by treebank.
#[derive(Debug, Clone, Copy)]
pub struct Record {
    pub wins: usize,
    pub ties: usize,
    pub losses: usize,
    /// Wilcoxon's.
    pub p: f64,
    pub p_holm: f64,
}

impl Record {
    /// Whether Wilcoxon's test could have reached 0.05 at all.
    pub fn has_enough_treebanks(&self) -> bool {
        self.wins + self.losses >= wilcoxon::FEWEST
    }

    pub fn reversed(self) -> Self {
        Self { wins: self.losses, losses: self.wins, ..self }
    }
}

/// What the chance of one treebank's sentences does to the difference between two systems.
#[derive(Clone, Copy, Default)]
pub(super) struct Chance {
    variance: f64,
    differing: usize,
}

impl Suite {
    /// For each two systems and each treebank. The table has a test for every row, and all of them sum these.
    fn chances(&self) -> &[Vec<Chance>] {
        self.chances.get_or_init(|| {
            let count = self.systems.len();
            let of_pair = |pair: usize| {
                let first = pair / count;
                let second = pair % count;
                let chance = |treebank: &Counted| Chance {
                    variance: self.variance(treebank, first, second),
                    differing: self.differing(treebank, first, second),
                };
                if first < second { self.treebanks.iter().map(chance).collect() } else { Vec::new() }
            };
            (0..count * count).map(of_pair).collect()
        })
    }

    fn scored_among(&self, treebanks: &[usize]) -> Vec<usize> {
        let is_scored = |&treebank: &usize| self.treebanks[treebank].size(self.question.measure).is_some();
        treebanks.iter().copied().filter(is_scored).collect()
    }

    /// The variance of the difference between two systems' means, by the chance of one treebank's sentences.
    fn variance(&self, treebank: &Counted, first: usize, second: usize) -> f64 {
        let weighted = |system: usize, sign: f64| {
            let runs = &self.systems[system].runs;
            runs.iter().filter_map(move |&run| Some((treebank.places[run]?, sign / runs.len() as f64)))
        };
        let weights = || weighted(first, 1.0).chain(weighted(second, -1.0));
        let terms = weights().flat_map(|(row, row_weight)| {
            weights().map(move |(column, column_weight)| {
                row_weight * column_weight * f64::from(treebank.counts.covariance[row][column])
            })
        });
        terms.sum()
    }

    /// The most sentences of a treebank on which a run of one system differs from a run of the other.
    fn differing(&self, treebank: &Counted, first: usize, second: usize) -> usize {
        let places = |system: usize| self.systems[system].runs.iter().map(|&run| treebank.places[run]);
        let between = |one: Option<usize>, other: Option<usize>| match (one, other) {
            (Some(one), Some(other)) => treebank.counts.differing[one][other],
            (None, None) => 0,
            _ => treebank.counts.sentences,
        };
        places(first).flat_map(|one| places(second).map(move |other| between(one, other))).max().unwrap_or(0)
    }

    fn test_scores(&self, treebanks: &[usize], [first, second]: [usize; 2], scores: [&[f64]; 2]) -> Tested {
        // The treebanks are independent, so their variances add up.
        let chances = &self.chances()[first.min(second) * self.systems.len() + first.max(second)];
        let chances = treebanks.iter().filter_map(|&treebank| chances.get(treebank));
        let variance: f64 = chances.clone().map(|chance| chance.variance).sum();
        let differing = chances.map(|chance| chance.differing).sum();
        let count = treebanks.len() as f64;
        let welch = Welch::new(scores, variance / (count * count));
        let p = welch.p().max(least_p(differing));
        Tested { first, second, welch, p, p_holm: p }
    }

    /// One pair, without any correction. `None` unless both have the metric.
    pub fn test(&self, treebanks: &[usize], first: usize, second: usize) -> Option<Tested> {
        let [one, other] = [first, second].map(|system| self.macro_by_run(treebanks, system, self.question.measure));
        Some(self.test_scores(&self.scored_among(treebanks), [first, second], [&one?, &other?]))
    }

    /// Every pair that has the metric, with Holm's correction across them.
    pub fn tests(&self, treebanks: &[usize]) -> Vec<Tested> {
        let scores = |system: usize| Some((system, self.macro_by_run(treebanks, system, self.question.measure)?));
        let scored: Vec<(usize, Vec<f64>)> = (0..self.systems.len()).filter_map(scores).collect();
        let treebanks = &self.scored_among(treebanks);
        let mut tests: Vec<Tested> = pairs(&scored)
            .map(|((first, first_scores), (second, second_scores))| {
                self.test_scores(treebanks, [*first, *second], [first_scores.as_slice(), second_scores.as_slice()])
            })
            .collect();
        let corrected = holm(&tests.iter().map(|test| test.p).collect::<Vec<_>>());
        for (test, p_holm) in tests.iter_mut().zip(corrected) {
            test.p_holm = p_holm;
        }
        tests
    }

    /// Every pair's test on the macro-average over all treebanks, with its record.
    pub fn differences(&self) -> Vec<(Tested, Record)> {
        let by_treebank = |system: usize| -> Vec<Option<f64>> {
            (0..self.treebanks.len())
                .map(|treebank| Some(self.macro_average(&[treebank], system, self.question.measure)?.mean))
                .collect()
        };
        let means: Vec<_> = (0..self.systems.len()).map(by_treebank).collect();
        let record = |test: Tested| {
            let both = means[test.first].iter().zip(&means[test.second]);
            let differences: Vec<f64> = both.filter_map(|(&one, &other)| Some(one? - other?)).collect();
            let count = |side: Ordering| {
                differences.iter().filter(|&&difference| difference.partial_cmp(&0.0) == Some(side)).count()
            };
            let wins = count(Ordering::Greater);
            let ties = count(Ordering::Equal);
            let losses = count(Ordering::Less);
            let p = wilcoxon::p_value(&differences);
            (test, Record { wins, ties, losses, p, p_holm: p })
        };
        let mut all: Vec<(Tested, Record)> = self.tests(&self.all_treebanks()).into_iter().map(record).collect();
        let corrected = holm(&all.iter().map(|(_, record)| record.p).collect::<Vec<_>>());
        for ((_, record), p_holm) in all.iter_mut().zip(corrected) {
            record.p_holm = p_holm;
        }
        all
    }
}
