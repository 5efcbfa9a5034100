//! McNemar's test, by word and by sentence, and Holm's correction.

use serde::Serialize;
use statrs::function::erf::erfc;
use utoipa::ToSchema;

use crate::eval::{Measure, Metric};

/// A difference is called significant when p is below this.
pub const ALPHA: f64 = 0.05;
/// With fewer discordant words than this, the chi-square approximation is poor.
const EXACT_BELOW: usize = 25;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Test {
    /// Without continuity correction.
    ChiSquare,
    /// The two-sided binomial test.
    Exact,
}

/// What the share of gold's words that a system has right amounts to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tested {
    Accuracy,
    Recall,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct McNemar {
    pub first: String,
    pub second: String,
    #[schema(value_type = Measure)]
    pub metric: Metric,
    /// `recall` where either system's words differ from gold's. The other system may then have the higher F1.
    pub of: Tested,
    /// The system with more words right, unless they have as many.
    pub favours: Option<String>,
    /// Words that only `first` has right.
    pub b: usize,
    /// Words that only `second` has right.
    pub c: usize,
    /// Takes the words as independent, and so is too small.
    pub p: f64,
    /// `p` corrected for testing every pair on this metric.
    pub p_holm: f64,
    pub test: Test,
    /// Takes the sentences as independent. Headlines, stars and checks go by this.
    pub p_by_sentence: f64,
    pub p_by_sentence_holm: f64,
}

impl McNemar {
    pub fn is_between(&self, one: &str, other: &str) -> bool {
        (self.first == one && self.second == other) || (self.first == other && self.second == one)
    }
}

pub fn p_value(b: usize, c: usize) -> (f64, Test) {
    let n = b + c;
    if n >= EXACT_BELOW {
        // The upper tail of chi-square with one degree of freedom, at (b - c)² / n.
        return (erfc(b.abs_diff(c) as f64 / (2.0 * n as f64).sqrt()), Test::ChiSquare);
    }
    let ways = (0..b.min(c)).scan(1, |ways, k| {
        *ways = *ways * (n - k) / (k + 1);
        Some(*ways)
    });
    ((2.0 * (1 + ways.sum::<usize>()) as f64 / (1u64 << n) as f64).min(1.0), Test::Exact)
}

/// Each of `differences` is one sentence's right words in one system, less those in the other. Errors come in clusters,
/// so a sentence's difference as a whole is what could as well have fallen the other way.
pub fn p_by_sentence(differences: impl Iterator<Item = i64>) -> f64 {
    /// The work of counting exactly grows with both the number of differences and their sum.
    const ALWAYS_EXACT: usize = 12;
    const MOST_EXACT: usize = 50;
    const MOST_EXACT_WORDS: usize = 2_000;
    let differences: Vec<i64> = differences.filter(|&difference| difference != 0).collect();
    let observed = differences.iter().sum::<i64>().unsigned_abs() as usize;
    if observed == 0 {
        return 1.0;
    }
    let sizes: Vec<usize> = differences.iter().map(|difference| difference.unsigned_abs() as usize).collect();
    if sizes.len() <= ALWAYS_EXACT || (sizes.len() <= MOST_EXACT && sizes.iter().sum::<usize>() <= MOST_EXACT_WORDS) {
        return p_of_signs(&sizes, observed);
    }
    let squares: f64 = sizes.iter().map(|&size| (size as f64).powi(2)).sum();
    erfc(observed as f64 / (2.0 * squares).sqrt())
}

/// The chance that `sizes`, each with a random sign, add up to at least `observed` on either side of zero.
fn p_of_signs(sizes: &[usize], observed: usize) -> f64 {
    let total: usize = sizes.iter().sum();
    // For each sum, the chance that the negative ones add up to it.
    let mut chances = vec![0.0; total + 1];
    chances[0] = 1.0;
    for &size in sizes {
        for sum in (0..=total).rev() {
            let when_negative = if sum >= size { chances[sum - size] } else { 0.0 };
            chances[sum] = (chances[sum] + when_negative) / 2.0;
        }
    }
    (2.0 * chances[..=(total - observed) / 2].iter().sum::<f64>()).min(1.0)
}

pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![0.0; p_values.len()];
    let mut highest = 0.0_f64;
    for (rank, index) in order.into_iter().enumerate() {
        highest = highest.max(p_values[index] * (p_values.len() - rank) as f64);
        adjusted[index] = highest.min(1.0);
    }
    adjusted
}

/// Each pair once, in the order given.
pub fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items
        .iter()
        .enumerate()
        .flat_map(move |(index, first)| items[index + 1..].iter().map(move |second| (first, second)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_counts_get_the_exact_test() {
        assert_eq!(p_value(0, 0), (1.0, Test::Exact));
        assert_eq!(p_value(1, 9), (22.0 / 1024.0, Test::Exact));
        assert_eq!(p_value(12, 12), (1.0, Test::Exact));
        let (p, test) = p_value(5, 20);
        assert!(test == Test::ChiSquare && (p - 0.002_699_796).abs() < 1e-8);
    }

    #[test]
    fn holm_scales_by_rank_and_never_falls() {
        assert_eq!(holm(&[0.25, 0.125, 0.75, 0.15625]), [0.5, 0.5, 0.75, 0.5]);
    }
}
