//! The networks of Parselens: its parser, its role labeller, and their training.
//!
//! It holds no weights. It offers no library to other programs, and may change in any release.

pub mod joint;
pub mod nn;
pub mod parser;
pub mod srl;
pub mod teaching;
