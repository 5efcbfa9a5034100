//! The parsers that are compiled in.

use crate::nn::folder::Shipped;
use crate::srl::LARGE_ADAPTERS;

pub const DEFAULT_PARSER: &str = "small";

macro_rules! file_of {
    ($parser:literal, $file:literal) => {
        ($file, include_bytes!(concat!("../../models/", $parser, "/", $file)))
    };
}

macro_rules! parser {
    ($name:literal, $encoder:expr) => {
        Shipped {
            name: $name,
            files: &[
                file_of!($name, "model.json"),
                file_of!($name, "weights.safetensors.zst"),
                file_of!($name, "lists.json.zst"),
                $encoder,
            ],
        }
    };
}

pub static SHIPPED: &[Shipped] =
    &[parser!("small", file_of!("small", "tokenizer.json.zst")), parser!("large", LARGE_ADAPTERS)];
