//! The one pretrained encoder that shipped models download.

use crate::nn::hub::{Pinned, PinnedFile};
use crate::nn::transformer::{Config, Family};

pub const TOKENIZER: PinnedFile = PinnedFile {
    name: "tokenizer.json",
    bytes: 1_355_863,
    sha256: "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
};
pub const WEIGHTS: PinnedFile = PinnedFile {
    name: "model.safetensors",
    bytes: 498_818_054,
    sha256: "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
};
pub const ROBERTA: Pinned = Pinned {
    repository: "FacebookAI/roberta-base",
    revision: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    files: &[TOKENIZER, WEIGHTS],
};

pub const WIDTH: usize = 768;
pub const CONFIG: Config = Config {
    model_type: Family::Roberta,
    hidden_size: WIDTH,
    intermediate_size: 3072,
    num_hidden_layers: 12,
    num_attention_heads: 12,
    max_position_embeddings: 514,
    layer_norm_eps: 1e-5,
    pad_token_id: None,
};
