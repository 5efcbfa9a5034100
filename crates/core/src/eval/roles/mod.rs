//! Semantic roles: the one judge of them, and the reports that count its outcomes.

pub mod judge;
pub mod oracle;
pub mod repair;
pub mod score;
pub mod study;
