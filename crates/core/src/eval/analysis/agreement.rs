//! How often two systems agree, and where one stands alone (sections 6.4 and 6.5 of the DEPENDABLE paper).

use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::{Interrupt, Symbol};
use crate::eval::align::Target;
use crate::eval::judge::checks::reaching;
use crate::eval::stats::mcnemar::pairs;
use crate::eval::{Evaluation, Judged, Metric, Share};

/// A sentence is parsed well at this score.
pub const GOOD: f64 = 90.0;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct PairAgreement {
    pub first: String,
    pub second: String,
    /// Words on which both say the same, right or wrong.
    pub words: Share,
    /// Sentences in which they do so for every word.
    pub sentences: Share,
}

/// The sentences in which a system stands apart from all the others.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub struct Standout {
    pub name: String,
    /// It scores at least 90, and every other less.
    pub only_good: usize,
    /// It scores 100, and every other less than 90.
    pub only_perfect: usize,
    /// It scores less than 90, and every other at least that.
    pub only_bad: usize,
    /// It scores less than 90, and every other 100.
    pub only_bad_among_perfect: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Agreement {
    #[schema(value_type = crate::eval::Measure)]
    pub metric: Metric,
    pub pairs: Vec<PairAgreement>,
    pub standouts: Vec<Standout>,
}

/// How many words, and how many whole sentences, a pair agrees on.
#[derive(Clone, Copy, Default)]
struct Agreed {
    words: usize,
    sentences: usize,
}

/// What each pair of systems agrees on.
fn count_agreement(evaluation: &Evaluation, systems: &[&Judged], metric: Metric) -> Vec<Agreed> {
    const SENTENCES: usize = 128;
    // Each arc becomes one number, so that comparing a pair is comparing two arrays.
    let number = |(target, label): (Target, Symbol)| {
        let head = target.word().map_or(u64::from(target == Target::Root), |word| word as u64 + 2);
        head << 32 | label.index() as u64
    };
    let interrupt = Interrupt::current();
    let count = |sentences: &[usize]| {
        interrupt.check();
        let words =
            sentences.iter().flat_map(|&at| evaluation.gold().sentence(at)).filter(|&word| evaluation.selected[word]);
        let words: Vec<usize> = words.collect();
        let arcs =
            |judged: &&Judged| words.iter().map(|&word| judged.arc(word, metric).map_or(u64::MAX, number)).collect();
        let arcs: Vec<Vec<u64>> = systems.iter().map(arcs).collect();
        let compare = |(one, other): (&Vec<u64>, &Vec<u64>)| {
            let mut agreed = Agreed::default();
            let mut start = 0;
            for length in sentences.iter().map(|&at| evaluation.scored[at]) {
                let same =
                    one[start..][..length].iter().zip(&other[start..]).filter(|(one, other)| one == other).count();
                agreed.words += same;
                agreed.sentences += usize::from(same == length);
                start += length;
            }
            agreed
        };
        pairs(&arcs).map(compare).collect()
    };
    let add = |sums: Vec<Agreed>, more: Vec<Agreed>| {
        sums.iter()
            .zip(more)
            .map(|(sum, more)| Agreed { words: sum.words + more.words, sentences: sum.sentences + more.sentences })
            .collect()
    };
    let sentences: Vec<usize> = evaluation.sentences().collect();
    sentences.par_chunks(SENTENCES).map(count).reduce(|| vec![Agreed::default(); pairs(systems).count()], add)
}

pub fn agreement(evaluation: &Evaluation, metric: Metric) -> Agreement {
    let systems: Vec<&Judged> = evaluation.having(metric).collect();
    let words = evaluation.word_count();
    let sentences = evaluation.sentences().count();
    let describe = |((first, second), agreed): ((&&Judged, &&Judged), Agreed)| PairAgreement {
        first: first.name().to_owned(),
        second: second.name().to_owned(),
        words: Share::new(agreed.words, words),
        sentences: Share::new(agreed.sentences, sentences),
    };
    let mut standouts: Vec<Standout> =
        systems.iter().map(|judged| Standout { name: judged.name().to_owned(), ..Standout::default() }).collect();
    for sentence in evaluation.sentences() {
        let good = reaching(evaluation, sentence, metric, GOOD);
        let perfect = reaching(evaluation, sentence, metric, 100.0);
        for (judged, counts) in systems.iter().zip(&mut standouts) {
            let score = judged.tallies[sentence].f1(metric).unwrap_or(0.0);
            counts.only_good += usize::from(score >= GOOD && good == 1);
            counts.only_perfect += usize::from(score >= 100.0 && good == 1);
            counts.only_bad += usize::from(score < GOOD && good + 1 == systems.len());
            counts.only_bad_among_perfect += usize::from(score < GOOD && perfect + 1 == systems.len());
        }
    }
    Agreement {
        metric,
        pairs: pairs(&systems).zip(count_agreement(evaluation, &systems, metric)).map(describe).collect(),
        standouts,
    }
}
