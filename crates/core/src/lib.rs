//! The core of Parselens: it reads treebanks, scores them against gold, and draws the results.
//!
//! It knows nothing of networks, SQL, HTTP or async. It offers no library to other programs, and may change in any release.

pub mod corpus;
pub mod eval;
pub mod formats;
pub mod render;
