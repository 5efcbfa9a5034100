//! Wilcoxon's signed-rank test, two-sided, as SciPy's `wilcoxon` makes it by default.

use statrs::function::erf::erfc;

/// With fewer differences than this, not even a clean sweep reaches p < 0.05.
pub const FEWEST: usize = 6;
/// Up to these many differences the distribution is counted exactly: without ties and zeros, and with them.
const EXACT_UNTIED: usize = 50;
const EXACT_TIED: usize = 13;

/// Differences of zero are dropped, and equal ones share their mean rank.
pub fn p_value(differences: &[f64]) -> f64 {
    let mut sorted: Vec<f64> = differences.iter().copied().filter(|&difference| difference != 0.0).collect();
    if sorted.is_empty() {
        return 1.0;
    }
    sorted.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    // Ranks are doubled, so that the shared ones are whole numbers too.
    let mut ranks = Vec::new();
    let mut positive = 0;
    let mut is_tied = sorted.len() < differences.len();
    for equals in sorted.chunk_by(|a, b| a.abs() == b.abs()) {
        let rank = 2 * ranks.len() + equals.len() + 1;
        positive += rank * equals.iter().filter(|&&difference| difference > 0.0).count();
        is_tied |= equals.len() > 1;
        ranks.resize(ranks.len() + equals.len(), rank);
    }
    let total: usize = ranks.iter().sum();
    let smaller = positive.min(total - positive);
    if differences.len() > if is_tied { EXACT_TIED } else { EXACT_UNTIED } {
        let variance = ranks.iter().map(|&rank| (rank * rank) as f64).sum::<f64>() / 4.0;
        return erfc((total as f64 / 2.0 - smaller as f64) / (2.0 * variance).sqrt());
    }
    // For each sum up to the one seen, the ways to give signs that reach it.
    let mut ways = vec![0.0; smaller + 1];
    ways[0] = 1.0;
    for &rank in &ranks {
        for sum in (rank..=smaller).rev() {
            ways[sum] += ways[sum - rank];
        }
    }
    (2.0 * ways.iter().sum::<f64>() / 2.0_f64.powi(ranks.len() as i32)).min(1.0)
}
