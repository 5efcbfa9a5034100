//! The heads that read the encoder's vectors, one for each job: tags, features, lemmas, arcs and phrases.

mod loss;
mod pairs;
#[cfg(test)]
mod tests;

use candle_core::{Result, Tensor};
use serde::{Deserialize, Serialize};

pub use self::loss::Gold;
pub use self::pairs::PairScorer;
use super::vocabulary::Vocabulary;
use crate::nn::encoder::tuned::input::Rows;
use crate::nn::{Linear, Parameters, select_rows};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Architecture {
    /// The width of the vectors whose product says whether a pair is an arc or a phrase.
    pub pair_width: usize,
    /// The width of the vectors that give such a pair its label.
    pub label_width: usize,
}

impl Default for Architecture {
    fn default() -> Self {
        Self { pair_width: 256, label_width: 160 }
    }
}

pub struct Network {
    pub tags: Linear,
    pub features: Linear,
    pub lemma_rules: Linear,
    /// Scores a word with its head.
    pub arcs: PairScorer,
    /// Scores the gap before a phrase with the gap after it.
    pub phrases: Option<PairScorer>,
}

impl Network {
    /// `width` is that of the encoder's vectors.
    pub fn new(
        parameters: &mut Parameters<'_>,
        width: usize,
        architecture: Architecture,
        vocabulary: &Vocabulary,
    ) -> Result<Self> {
        Ok(Self {
            tags: Linear::standard(parameters, "tags", [width, vocabulary.tags.len()])?,
            features: Linear::standard(parameters, "features", [width, vocabulary.features.len()])?,
            lemma_rules: Linear::standard(parameters, "lemmas", [width, vocabulary.lemma_rules.len()])?,
            arcs: PairScorer::new(parameters, "arcs", width, architecture, vocabulary.labels.len())?,
            phrases: match vocabulary.chains.len() {
                0 => None,
                chains => Some(PairScorer::new(parameters, "phrases", 2 * width, architecture, chains)?),
            },
        })
    }
}

/// A vector for the gap after each row: its own and the next row's, side by side.
pub fn gaps(words: &Tensor, sentences: &[Rows]) -> Result<Tensor> {
    // No gap follows a sentence's end, so that row stands in for its own successor.
    let next = sentences.iter().flat_map(|rows| (1..=rows.words + 1).chain([rows.words + 1]).map(|id| rows.root + id));
    Tensor::cat(&[words, &select_rows(words, next)?], 1)
}

/// Added to every span's score, since few spans are phrases.
pub const SPAN_PRIOR: f32 = -3.0;
