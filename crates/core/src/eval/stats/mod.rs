//! Significance tests: counts in, probabilities out.

pub mod bootstrap;
pub mod kappa;
pub mod mcnemar;
pub mod sample;
pub mod welch;
pub mod wilcoxon;
