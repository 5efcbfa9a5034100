//! The analyses beyond the main scores, each a count over one evaluation.

pub mod agreement;
pub mod bins;
pub mod breakdown;
pub mod cache;
pub mod cautions;
pub mod confusion;
pub mod conventions;
pub mod error_kinds;
pub mod facet;
pub mod head_to_head;
pub mod patterns;
pub mod ranking;
pub mod review;
pub mod significance;
pub mod speed;
pub mod tags;
