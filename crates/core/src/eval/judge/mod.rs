//! Gold with its aligned systems, the settings, and the verdict on every word.

pub mod aids;
pub mod checks;
pub mod comparison;
pub mod counts;
pub mod ensemble;
pub mod evaluation;
mod facts;
pub mod kinds;
pub mod labels;
pub mod layers;
pub mod measure;
pub mod members;
pub mod settings;
pub mod system;
pub mod ud;
