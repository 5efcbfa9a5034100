//! How the learning rate changes over a run.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum Schedule {
    /// Halve the rate each time that `patience` dev scores in a row bring no gain.
    Plateau { patience: usize },
    /// Rise over the first `warmup` epochs, hold, and fall to zero over the last `cooldown`.
    Linear { warmup: f64, cooldown: f64 },
}

impl Schedule {
    /// The share of the recipe's rate to use `done` epochs into a run, given the dev scores so far.
    pub fn factor(self, done: f64, epochs: usize, scores: &[f64]) -> f64 {
        match self {
            Self::Linear { warmup, cooldown } => (done / warmup).min((epochs as f64 - done) / cooldown).clamp(0.0, 1.0),
            Self::Plateau { patience } => {
                let mut best = f64::NEG_INFINITY;
                let mut waited = 0;
                let mut factor = 1.0;
                for &score in scores {
                    waited = if score > best { 0 } else { waited + 1 };
                    best = best.max(score);
                    if waited >= patience.max(1) {
                        waited = 0;
                        factor /= 2.0;
                    }
                }
                factor
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plateau_halves_after_two_scores_without_gain() {
        let factor = |scores: &[f64]| Schedule::Plateau { patience: 2 }.factor(0.0, 9, scores);
        assert_eq!(
            [factor(&[5.0, 4.0]), factor(&[5.0, 4.0, 5.0]), factor(&[5.0, 4.0, 5.0, 6.0, 1.0, 1.0])],
            [1.0, 0.5, 0.25]
        );
    }

    #[test]
    fn linear_rises_holds_and_falls() {
        let schedule = Schedule::Linear { warmup: 1.0, cooldown: 4.0 };
        assert_eq!([0.5, 3.0, 9.0].map(|done| schedule.factor(done, 10, &[])), [0.5, 1.0, 0.25]);
    }
}
