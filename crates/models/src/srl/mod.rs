//! The semantic role labeller: SpanGCN, its training, and what a model folder holds.

pub mod evaluate;
mod graph;
pub(crate) mod input;
mod labeller;
mod lexicon;
mod manifest;
mod model;
pub(crate) mod network;
mod predicates;
mod projection;
mod sense_chooser;
mod senses;
mod survey;
mod tagged;
mod tags;
mod tagset;
pub mod train;
pub mod trees;
pub mod trial;

pub use self::graph::{Tree, Trust};
pub use self::labeller::{Labelled, Labeller, Predicate, Request, TreeArguments};
pub use self::manifest::Manifest;
pub use self::model::Model;
pub use self::survey::Survey;
pub use self::tagged::{Tagged, tagged};
