//! The parsers and role models that are compiled in.

use parselens_models::nn::folder::Shipped;

macro_rules! file_of {
    ($model:literal, $file:literal) => {
        ($file, include_bytes!(concat!("../../models/", $model, "/", $file)))
    };
}

// Files that several models use are in the binary once.
static VECTORS: (&str, &[u8]) = file_of!("compact", "vectors.safetensors");
static PIECES: (&str, &[u8]) = file_of!("compact", "pieces.txt");
static ROLESETS: (&str, &[u8]) = file_of!("compact", "lexicon.json.gz");
static FRAMES: (&str, &[u8]) = file_of!("framenet", "lexicon.json.gz");
static LEARNT: (&str, &[u8]) = file_of!("small", "learnt.bin");
static LEMMAS: (&str, &[u8]) = file_of!("small", "lemmas.txt.zst");
static LARGE_ADAPTERS: (&str, &[u8]) = file_of!("large", "adapters.safetensors.zst");

macro_rules! model {
    ($name:literal, $lexicon:ident) => {
        Shipped {
            name: $name,
            files: &[file_of!($name, "model.json"), file_of!($name, "weights.safetensors"), $lexicon, VECTORS, PIECES],
        }
    };
}

pub static ROLE_MODELS: &[Shipped] = &[
    model!("compact", ROLESETS),
    model!("roberta", ROLESETS),
    model!("framenet", FRAMES),
    Shipped {
        name: "large",
        files: &[
            file_of!("large/roles", "model.json"),
            file_of!("large/roles", "weights.safetensors"),
            ROLESETS,
            LARGE_ADAPTERS,
        ],
    },
];

macro_rules! parser {
    ($name:literal, $encoder:expr) => {
        Shipped {
            name: $name,
            files: &[
                file_of!($name, "model.json"),
                file_of!($name, "weights.safetensors.zst"),
                file_of!($name, "lists.json.zst"),
                LEARNT,
                LEMMAS,
                $encoder,
            ],
        }
    };
}

pub const DEFAULT_PARSER: &str = "small";

pub static PARSERS: &[Shipped] =
    &[parser!("small", file_of!("small", "tokenizer.json.zst")), parser!("large", LARGE_ADAPTERS)];
