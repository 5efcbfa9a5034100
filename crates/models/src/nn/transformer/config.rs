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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pad_token_id: Option<usize>,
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
        ensure!(
            self.max_position_embeddings.saturating_sub(self.first_position()) >= 14,
            "it has fewer than 14 positions"
        );
        Ok(())
    }

    /// RoBERTa numbers positions from just after its padding token.
    pub(super) fn first_position(&self) -> usize {
        if self.model_type == Family::Roberta { self.pad_token_id.unwrap_or(1).saturating_add(1) } else { 0 }
    }

    /// The most subwords in a sequence, with its opening and closing marks.
    pub fn longest(&self) -> usize {
        self.max_position_embeddings - self.first_position()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn robertas_positions_begin_after_its_padding_token() {
        let first = |family: &str, padding: &str| {
            let json = format!(
                r#"{{"model_type": "{family}", "hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1,
                "num_attention_heads": 2, "max_position_embeddings": 64, "layer_norm_eps": 1e-5{padding}}}"#
            );
            Config::read(json.as_bytes()).map(|config| config.first_position()).ok()
        };
        assert_eq!(first("roberta", ""), Some(2));
        assert_eq!(first("roberta", r#", "pad_token_id": 0"#), Some(1));
        assert_eq!(first("bert", r#", "pad_token_id": 3"#), Some(0));
        assert_eq!(first("roberta", r#", "pad_token_id": 70"#), None);
    }
}
