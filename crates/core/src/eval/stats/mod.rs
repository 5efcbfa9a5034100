//! Significance tests: counts in, probabilities out.

pub mod bootstrap;
pub mod mcnemar;
pub mod welch;
pub mod wilcoxon;
