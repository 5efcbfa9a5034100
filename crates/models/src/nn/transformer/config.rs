//! The part of a pretrained model's `config.json` that decides its arithmetic.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Bert,
    #[serde(alias = "xlm-roberta", alias = "camembert")]
    Roberta,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Config {
    pub model_type: Family,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub layer_norm_eps: f32,
}

impl Config {
    /// Refuses a model whose arithmetic is not this module's, since it would load and give wrong vectors.
    pub fn read(json: &[u8]) -> Result<Self> {
        let all: serde_json::Value = serde_json::from_slice(json)?;
        for (key, supported) in [("hidden_act", "gelu"), ("position_embedding_type", "absolute")] {
            ensure!(all[key].is_null() || all[key] == supported, "{key} is {}, and only {supported} works", all[key]);
        }
        let config: Self = serde_json::from_value(all)?;
        config.check()?;
        Ok(config)
    }

    pub fn check(&self) -> Result<()> {
        let sizes = [self.hidden_size, self.intermediate_size, self.num_hidden_layers, self.num_attention_heads];
        ensure!(sizes.iter().all(|size| (1..=1 << 16).contains(size)), "its sizes must be from 1 to 65,536");
        ensure!(self.hidden_size.is_multiple_of(self.num_attention_heads), "its heads do not divide its width");
        ensure!(self.max_position_embeddings >= 16, "it has fewer than 16 positions");
        Ok(())
    }

    /// RoBERTa numbers positions from just after its padding token.
    pub(super) fn first_position(&self) -> usize {
        if self.model_type == Family::Roberta { 2 } else { 0 }
    }

    /// The most subwords in a sequence, with its opening and closing marks.
    pub fn longest(&self) -> usize {
        self.max_position_embeddings - self.first_position()
    }
}
