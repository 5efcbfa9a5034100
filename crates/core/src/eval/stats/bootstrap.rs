//! The paired bootstrap over sentences.
//!
//! One bad attachment drags its neighbours with it, so whole sentences are resampled.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::Serialize;
use statrs::function::erf::erfc;
use statrs::statistics::Statistics;
use utoipa::ToSchema;

use crate::corpus::Interrupt;
use crate::eval::Measure;
use crate::eval::stats::mcnemar::{ALPHA, pairs};

pub const RESAMPLES: usize = 2000;
const SEED: u64 = 1;

/// A value with its 95% percentile interval, in points.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SystemInterval {
    pub name: String,
    #[serde(flatten)]
    pub interval: Interval,
}

/// `first`'s score minus `second`'s.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Difference {
    pub first: String,
    pub second: String,
    #[serde(flatten)]
    pub interval: Interval,
    /// Two-sided: how often a resampled difference strays from the observed one by as much as that is from 0.
    pub p: f64,
    /// Two-sided, from the standard error of the resampled differences. Unlike `p`, it can be less than one over the
    /// number of resamples, as a correction for many pairs needs.
    pub p_normal: f64,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Bootstrap {
    /// Absent for scores of roles or phrases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<Measure>,
    pub resamples: usize,
    pub seed: u64,
    /// Best first.
    pub systems: Vec<SystemInterval>,
    /// Each pair, with the better system first.
    pub differences: Vec<Difference>,
    /// The longest runs of `systems` in which no difference is significant. Runs may overlap.
    pub groups: Vec<Vec<String>>,
}

impl Bootstrap {
    pub fn between(&self, one: &str, other: &str) -> Option<&Difference> {
        self.differences.iter().find(|difference| {
            (difference.first == one && difference.second == other)
                || (difference.first == other && difference.second == one)
        })
    }
}

impl Interval {
    pub fn new(value: f64, mut draws: Vec<f64>) -> Self {
        draws.sort_by(f64::total_cmp);
        let tail = (ALPHA / 2.0 * draws.len() as f64) as usize;
        let round = |value: f64| (value * 100.0).round() / 100.0 + 0.0;
        Self { value: round(value), low: round(draws[tail]), high: round(draws[draws.len() - 1 - tail]) }
    }
}

/// A system's name, and for each sentence what it has right and the sum of what gold and it have.
pub type Counts = (String, Vec<[u32; 2]>);

fn f1(correct: u64, both: u64) -> f64 {
    200.0 * correct as f64 / both.max(1) as f64
}

/// The sums of the columns on each resample. `rows` has `width` counts for each sentence.
pub fn resampled_sums(rows: &[u32], width: usize) -> Vec<Vec<u64>> {
    let sentences = rows.len() / width;
    let interrupt = Interrupt::current();
    let draw = |index: usize| {
        interrupt.check();
        let mut random = ChaCha8Rng::seed_from_u64(SEED);
        random.set_stream(index as u64);
        let mut sums = vec![0; width];
        for _ in 0..sentences {
            let row = &rows[random.random_range(0..sentences as u32) as usize * width..][..width];
            sums.iter_mut().zip(row).for_each(|(sum, &count)| *sum += u64::from(count));
        }
        sums
    };
    (0..RESAMPLES).into_par_iter().map(draw).collect()
}

/// For each system, its F1 on each resample. Every system sees the same resamples.
fn resample(systems: &[Counts]) -> Vec<Vec<f64>> {
    let (_, first_counts) = &systems[0];
    let rows: Vec<u32> =
        (0..first_counts.len()).flat_map(|at| systems.iter().flat_map(move |(_, counts)| counts[at])).collect();
    let sums = resampled_sums(&rows, 2 * systems.len());
    (0..systems.len())
        .map(|system| sums.iter().map(|sums| f1(sums[2 * system], sums[2 * system + 1])).collect())
        .collect()
}

/// Resampling understates the spread where a few sentences hold most of a difference, so the variance is no less than
/// it would be if each sentence could as well have favoured the other system.
fn normal_p(observed: f64, draws: &[f64], one: &[[u32; 2]], other: &[[u32; 2]]) -> f64 {
    if observed == 0.0 {
        return 1.0;
    }
    let parts = parts_of_scores(&[one, other]);
    let by_chance: f64 = parts[0].iter().zip(&parts[1]).map(|(one, other)| (one - other).powi(2)).sum();
    let tails = erfc(observed.abs() / (2.0 * by_chance.max(draws.variance())).sqrt());
    tails.max(least_p(differing(one, other)))
}

/// For each system, each sentence's part of its F1. Where the systems have the same words, that is its right words as
/// a percentage of all words.
fn parts_of_scores(systems: &[&[[u32; 2]]]) -> Vec<Vec<f64>> {
    let sum = |counts: &[[u32; 2]], side: usize| counts.iter().map(|count| u64::from(count[side])).sum::<u64>();
    let mut weights = vec![0.0; systems.first().map_or(0, |counts| counts.len())];
    for counts in systems {
        let all = (sum(counts, 1).max(1) * systems.len() as u64) as f64;
        weights.iter_mut().zip(*counts).for_each(|(weight, &[_, both])| *weight += f64::from(both) / all);
    }
    let parts = |counts: &&[[u32; 2]]| {
        let all = sum(counts, 1).max(1) as f64;
        let score = f1(sum(counts, 0), sum(counts, 1));
        let part = |(&[correct, both], weight): (&[u32; 2], &f64)| {
            (200.0 * f64::from(correct) - score * f64::from(both)) / all + score * weight
        };
        counts.iter().zip(&weights).map(part).collect()
    };
    systems.iter().map(parts).collect()
}

/// A few sentences that all lean one way have almost no spread. No paired test can beat the chance that they all do.
pub fn least_p(differing: usize) -> f64 {
    2.0_f64.powf(1.0 - differing as f64).min(1.0)
}

/// The number of sentences on which two systems' counts differ.
pub fn differing(one: &[[u32; 2]], other: &[[u32; 2]]) -> usize {
    one.iter().zip(other).filter(|(one, other)| one != other).count()
}

/// For each two systems, the sum of the products of each sentence's parts of their scores. From these follows the
/// variance of any difference in F1, if each sentence could as well have favoured the other side.
pub fn covariance(systems: &[Counts]) -> Vec<Vec<f32>> {
    let parts = parts_of_scores(&systems.iter().map(|(_, counts)| counts.as_slice()).collect::<Vec<_>>());
    let between = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f64>() as f32;
    parts.par_iter().map(|one| parts.iter().map(|other| between(one, other)).collect()).collect()
}

struct Resampled {
    name: String,
    score: f64,
    counts: Vec<[u32; 2]>,
    draws: Vec<f64>,
}

/// `None` without a system or a sentence.
pub fn paired(systems: Vec<Counts>) -> Option<Bootstrap> {
    let (_, first_counts) = systems.first()?;
    let sentences = first_counts.len();
    if sentences == 0 {
        return None;
    }
    let total = |counts: &[[u32; 2]]| {
        let correct: u64 = counts.iter().map(|&[correct, _]| u64::from(correct)).sum();
        let both: u64 = counts.iter().map(|&[_, both]| u64::from(both)).sum();
        f1(correct, both)
    };
    let drawn = resample(&systems).into_iter().zip(systems);
    let mut scored: Vec<Resampled> =
        drawn.map(|(draws, (name, counts))| Resampled { name, score: total(&counts), counts, draws }).collect();
    scored.sort_by(|a, b| b.score.total_cmp(&a.score));
    let differences: Vec<Difference> = pairs(&scored)
        .map(|(first, second)| {
            let observed = first.score - second.score;
            let draws: Vec<f64> = first.draws.iter().zip(&second.draws).map(|(a, b)| a - b).collect();
            // One sentence resamples only to itself, which is no evidence at all.
            let is_extreme = |draw: &&f64| (*draw - observed).abs() >= observed.abs() - 1e-9 || sentences == 1;
            let p = (1 + draws.iter().filter(is_extreme).count()) as f64 / (1 + RESAMPLES) as f64;
            let p_normal = normal_p(observed, &draws, &first.counts, &second.counts);
            let interval = Interval::new(observed, draws);
            Difference { first: first.name.clone(), second: second.name.clone(), interval, p, p_normal }
        })
        .collect();
    let names: Vec<String> = scored.iter().map(|system| system.name.clone()).collect();
    let systems = scored
        .into_iter()
        .map(|system| SystemInterval { name: system.name, interval: Interval::new(system.score, system.draws) })
        .collect();
    Some(Bootstrap {
        metric: None,
        resamples: RESAMPLES,
        seed: SEED,
        systems,
        groups: groups(&names, &differences),
        differences,
    })
}

fn groups(names: &[String], differences: &[Difference]) -> Vec<Vec<String>> {
    let count = names.len();
    // `differences` lists the pairs (0, 1), (0, 2), … (1, 2), …
    let is_apart = |one: usize, other: usize| differences[one * (2 * count - one - 1) / 2 + other - one - 1].p < ALPHA;
    let mut groups = Vec::new();
    let mut reached = 0;
    for start in 0..count {
        let end = (start + 1..count).find(|&next| (start..next).any(|member| is_apart(member, next))).unwrap_or(count);
        if end > reached {
            groups.push(names[start..end].to_vec());
            reached = end;
        }
    }
    groups
}
