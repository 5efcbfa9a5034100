//! The built-in parser: text to words, tags, a dependency tree and a phrase tree.

mod annotator;
mod decode;
mod files;
mod learnt;
mod lemmas;
mod lexicon;
mod manifest;
mod model;
mod network;
mod pieces;
mod splitter;
mod taught;
pub mod train;
mod vocabulary;

pub use self::annotator::Trees;
pub use self::manifest::{Figures, Manifest};
pub use self::model::Parser;
pub use self::splitter::MOST_TOKENS;
pub use self::taught::{TaughtSentence, TaughtWord};
