//! Pretrained encoders, which give each word a vector: how they are shared between models, batched and remembered.

mod batcher;
mod frozen;
pub mod recent;
mod registry;
mod roberta;
pub mod tuned;

pub use self::frozen::FrozenEncoder;
pub use self::roberta::{CONFIG, ROBERTA, TOKENIZER, WEIGHTS, WIDTH};
