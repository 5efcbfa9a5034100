//! The semantic role labeller: SpanGCN, its training, and what a model folder holds. Only this module names candle.

mod device;
pub mod evaluate;
mod folder;
mod graph;
mod input;
mod labeller;
mod lexicon;
mod manifest;
mod model;
mod network;
mod predicates;
mod projection;
mod storage;
mod tags;
mod tagset;
pub mod train;
pub mod trees;

pub use self::device::{Device, DeviceChoice};
pub use self::folder::{DEFAULT_MODEL, Folder};
pub use self::graph::{Tree, Trust};
pub use self::input::encoder::ROBERTA;
pub use self::input::hub::Hub;
pub use self::labeller::{Labelled, Labeller, Predicate, Request};
pub use self::lexicon::looks_english;
pub use self::manifest::Manifest;
pub use self::model::Model;
pub use self::predicates::{Tagged, tagged};

/// Keeps candle from splitting each small operation across threads. Its threads spin while they wait, which halves the
/// speed here, where every core already runs a batch of its own.
///
/// # Safety
///
/// It sets an environment variable, so no other thread may be running.
pub unsafe fn use_one_thread_per_batch() {
    if std::env::var_os("CANDLE_NUM_THREADS").is_none() {
        // SAFETY: the caller promises that no other thread reads the environment.
        unsafe { std::env::set_var("CANDLE_NUM_THREADS", "1") };
    }
}
