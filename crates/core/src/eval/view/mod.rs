//! One sentence as it is drawn: its trees, and the roles on each.

pub mod roles;
pub mod sentence;
