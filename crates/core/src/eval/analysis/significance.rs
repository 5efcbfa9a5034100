//! The significance tests between an evaluation's systems.

use std::cmp::Ordering;

use rayon::prelude::*;

use crate::eval::judge::ud;
use crate::eval::stats::bootstrap::{Bootstrap, paired};
use crate::eval::stats::mcnemar::p_by_sentence;
use crate::eval::stats::mcnemar::{McNemar, Tested, holm, p_value, pairs};
use crate::eval::{Evaluation, Judged, Measure, Metric};

/// The scored words that a system has right, 64 to a number, so that comparing a pair is quick.
fn right_words(evaluation: &Evaluation, judged: &Judged, metric: Metric) -> Vec<u64> {
    let blocks = judged.verdicts.chunks(64).zip(evaluation.selected.chunks(64));
    blocks
        .map(|(verdicts, selected)| {
            verdicts
                .iter()
                .zip(selected)
                .fold(0, |bits, (verdict, &counts)| bits << 1 | u64::from(counts & verdict.is_right(metric)))
        })
        .collect()
}

/// For each sentence, how many more words `first` has right than `second`.
pub fn differences(first: &Judged, second: &Judged, metric: Metric) -> impl Iterator<Item = i64> {
    first
        .tallies
        .iter()
        .zip(&second.tallies)
        .map(move |(one, other)| one.correct(metric) as i64 - other.correct(metric) as i64)
}

/// The test on one metric, for each pair of systems that have it.
pub(super) fn test_pairs(evaluation: &Evaluation, metric: Metric) -> Vec<McNemar> {
    if evaluation.having(metric).count() < 2 {
        return Vec::new();
    }
    let systems: Vec<_> = evaluation
        .systems
        .par_iter()
        .filter(|judged| judged.has(metric))
        .map(|judged| (judged, right_words(evaluation, judged, metric)))
        .collect();
    let only = |one: &[u64], other: &[u64]| {
        one.iter().zip(other).map(|(one, other)| (one & !other).count_ones() as usize).sum()
    };
    let mut rows: Vec<McNemar> = pairs(&systems)
        .map(|((first, one), (second, other))| {
            let b = only(one, other);
            let c = only(other, one);
            let (p, test) = p_value(b, c);
            let of = if first.has_other_words || second.has_other_words { Tested::Recall } else { Tested::Accuracy };
            let p_by_sentence = p_by_sentence(differences(first, second, metric));
            let first = first.name().to_owned();
            let second = second.name().to_owned();
            let favours = match b.cmp(&c) {
                Ordering::Greater => Some(first.clone()),
                Ordering::Less => Some(second.clone()),
                Ordering::Equal => None,
            };
            McNemar {
                first,
                second,
                metric,
                of,
                favours,
                b,
                c,
                p,
                p_holm: p,
                test,
                p_by_sentence,
                p_by_sentence_holm: p_by_sentence,
            }
        })
        .collect();
    let adjusted = holm(&rows.iter().map(|row| row.p).collect::<Vec<_>>());
    rows.iter_mut().zip(adjusted).for_each(|(row, p)| row.p_holm = p);
    let adjusted = holm(&rows.iter().map(|row| row.p_by_sentence).collect::<Vec<_>>());
    rows.iter_mut().zip(adjusted).for_each(|(row, p)| row.p_by_sentence_holm = p);
    rows
}

/// For each sentence that counts, what a system has right, and the sum of what gold and it have.
pub fn by_sentence(evaluation: &Evaluation, judged: &Judged, measure: Measure) -> Vec<[u32; 2]> {
    let counts: Vec<[u32; 2]> = if let Some(metric) = measure.as_metric() {
        judged.tallies.iter().map(|tally| [tally.correct[metric as usize], tally.gold + tally.predicted]).collect()
    } else {
        let facts = evaluation.comparison.facts();
        let mut counts = vec![[0; 2]; judged.tallies.len()];
        ud::count(evaluation, judged, |counted_measure, word, count| {
            if counted_measure == measure {
                let [correct, both] = &mut counts[facts.sentence_of(word)];
                *correct += count.correct;
                *both += count.gold + count.predicted;
            }
        });
        counts
    };
    evaluation.sentences().map(|sentence| counts[sentence]).collect()
}

pub(super) fn bootstrap(evaluation: &Evaluation, systems: &[&Judged], measure: Measure) -> Option<Bootstrap> {
    let counts = systems.iter().map(|judged| (judged.name().to_owned(), by_sentence(evaluation, judged, measure)));
    Some(Bootstrap { metric: Some(measure), ..paired(counts.collect())? })
}
