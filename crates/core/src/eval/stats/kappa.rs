//! Agreement beyond chance.

use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Kappa {
    pub words: usize,
    /// The percentage of pairs of raters that say the same of a word.
    pub agreement: f64,
    /// Cohen's for two raters, and Fleiss's for more. `null` where all say only one thing.
    pub kappa: Option<f64>,
}

/// `ratings` has each rater's value for every word. `None` without two raters and a word.
pub fn kappa(ratings: &[Vec<&str>]) -> Option<Kappa> {
    let words = ratings.get(1).map(Vec::len).filter(|&words| words > 0)?;
    let raters = ratings.len() as f64;
    let mut agreeing = 0;
    let mut shares = HashMap::<&str, Vec<f64>>::new();
    for (rater, values) in ratings.iter().enumerate() {
        for &value in values {
            shares.entry(value).or_insert_with(|| vec![0.0; ratings.len()])[rater] += 1.0;
        }
        agreeing += ratings[..rater]
            .iter()
            .flat_map(|other| other.iter().zip(values))
            .filter(|(one, other)| one == other)
            .count();
    }
    let observed = agreeing as f64 / (words as f64 * raters * (raters - 1.0) / 2.0);
    let by_chance = |counts: &Vec<f64>| match counts[..] {
        [one, other] => one * other,
        _ => (counts.iter().sum::<f64>() / raters).powi(2),
    };
    let expected = shares.values().map(by_chance).sum::<f64>() / (words as f64).powi(2);
    let rounded = |value: f64, scale: f64| (value * scale).round() / scale + 0.0;
    let kappa = (shares.len() > 1).then(|| rounded((observed - expected) / (1.0 - expected), 1e4));
    Some(Kappa { words, agreement: rounded(100.0 * observed, 1e2), kappa })
}
