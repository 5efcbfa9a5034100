//! What a random sample of the words on which two systems differ says of all those words.

use statrs::distribution::{Binomial, DiscreteCDF};

/// The sample's sizes at which a leader may be named, each with its share of the 5% chance of naming one wrongly.
const LOOKS: [(usize, f64); 7] =
    [(50, 0.2), (100, 0.2), (200, 0.2), (400, 0.2), (800, 0.1), (1_600, 0.05), (3_200, 0.05)];
const NORMAL: f64 = 1.959_964;
/// About what a look asks for.
const DECISIVE: f64 = 2.6;

/// The last look that a sample of this size has reached.
pub fn last_look(size: usize) -> Option<(usize, f64)> {
    LOOKS.into_iter().rfind(|&(look, _)| look <= size)
}

pub fn first_look_from(size: usize) -> Option<usize> {
    LOOKS.into_iter().map(|(look, _)| look).find(|&look| look >= size)
}

/// Words drawn without replacement from `population`. Those that are neither won, lost nor skipped are ties.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sample {
    pub population: usize,
    pub size: usize,
    /// Only the first system is right, or only the second.
    pub wins: usize,
    pub losses: usize,
    pub skips: usize,
}

impl Sample {
    pub fn reversed(self) -> Self {
        Self { wins: self.losses, losses: self.wins, ..self }
    }

    pub fn with_skips_lost(self) -> Self {
        Self { losses: self.losses + self.skips, skips: 0, ..self }
    }

    fn mean(self) -> f64 {
        (self.wins as f64 - self.losses as f64) / self.size.max(1) as f64
    }

    /// A win and a loss are added, so that a small sample that leans one way does not look certain.
    fn variance(self) -> f64 {
        let [won, lost] = [self.wins, self.losses].map(|count| (count + 1) as f64 / (self.size + 2) as f64);
        won + lost - (won - lost).powi(2)
    }

    /// The first system's wins less its losses in the whole population.
    pub fn estimate(self) -> f64 {
        self.mean() * self.population as f64
    }

    /// The bounds of its 95% interval.
    pub fn interval(self) -> [f64; 2] {
        let unseen = (self.population - self.size) as f64;
        let known = self.wins as f64 - self.losses as f64;
        let reach = match self.size {
            0 => unseen,
            size => NORMAL * (self.variance() * self.population as f64 * unseen / size as f64).sqrt(),
        };
        [(self.estimate() - reach).max(known - unseen), (self.estimate() + reach).min(known + unseen)]
    }

    /// Of the two-sided sign test. It is 1 unless the first system is ahead.
    pub fn p_of_lead(self) -> f64 {
        let tosses = Binomial::new(0.5, (self.wins + self.losses) as u64).ok().filter(|_| self.wins > self.losses);
        tosses.map_or(1.0, |tosses| (2.0 * tosses.cdf(self.losses as u64)).min(1.0))
    }

    /// The share of the population at which a difference as large as the present estimate would probably show.
    pub fn share_needed(self) -> f64 {
        (DECISIVE.powi(2) * self.variance() / self.mean().powi(2) / self.population.max(1) as f64).min(1.0)
    }
}
