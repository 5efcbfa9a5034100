//! The test of a difference between two systems' means over their runs, on one test set.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use super::mcnemar::ALPHA;

/// With this many degrees of freedom, Student's distribution is the normal one to four digits.
const MANY: f64 = 100_000.0;

#[derive(Debug, Clone, Copy)]
pub struct Welch {
    /// The first system's mean minus the second's.
    pub difference: f64,
    standard_error: f64,
    freedom: f64,
}

impl Welch {
    /// `runs` are each system's scores. `from_test_set` is the variance of the difference over resampled test sets.
    pub fn new(runs: [&[f64]; 2], from_test_set: f64) -> Self {
        let mut variance = from_test_set.max(0.0);
        let mut uncertainty = 0.0;
        let mut spare_runs = 0.0;
        for scores in runs.into_iter().filter(|scores| scores.len() > 1) {
            let count = scores.len() as f64;
            let of_mean = scores.variance() / count;
            variance += of_mean;
            uncertainty += of_mean * of_mean / (count - 1.0);
            spare_runs += count - 1.0;
        }
        // Satterthwaite's rule gives a few runs that happen to agree far more freedom than they have earned.
        let most = if spare_runs > 0.0 { 2.0 * spare_runs } else { MANY };
        let freedom = if uncertainty > 0.0 { most.min(variance * variance / uncertainty) } else { most };
        Self { difference: runs[0].mean() - runs[1].mean(), standard_error: variance.sqrt(), freedom }
    }

    fn distribution(self) -> Option<StudentsT> {
        StudentsT::new(0.0, 1.0, if self.freedom < MANY { self.freedom } else { f64::INFINITY }).ok()
    }

    /// Two-sided.
    pub fn p(self) -> f64 {
        match self.distribution() {
            Some(_) if self.standard_error == 0.0 && self.difference != 0.0 => 0.0,
            Some(t) if self.difference != 0.0 => 2.0 * t.cdf(-(self.difference / self.standard_error).abs()),
            _ => 1.0,
        }
    }

    /// The bounds of the 95% interval.
    pub fn interval(self) -> [f64; 2] {
        const NORMAL: f64 = 1.959_964;
        let reach = match self.distribution() {
            Some(t) if self.freedom < MANY => t.inverse_cdf(1.0 - ALPHA / 2.0),
            _ => NORMAL,
        };
        [-reach, reach].map(|side| self.difference + side * self.standard_error)
    }
}
