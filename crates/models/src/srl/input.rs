//! What the network is told about words: static vectors, an encoder's, or layers that another program computed.

use std::sync::Arc;

use anyhow::{Result, ensure};
use candle_core::Tensor;
use serde::{Deserialize, Serialize};

use crate::nn::encoder::tuned::TunedEncoder;
use crate::nn::encoder::{self, FrozenEncoder};
use crate::nn::precomputed::{Layers, Precomputed};
use crate::nn::storage::{self, Tensors};
use crate::nn::vectors::Vectors;

/// How a model learns about a word in its sentence, beyond or in place of its static vector.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Context {
    RobertaBase,
    /// With the adapters of a parser.
    TunedRobertaBase,
    Layers(Layers),
}

pub enum Input {
    Static(Arc<Vectors>),
    Encoder(Arc<FrozenEncoder>, Scaling),
    Tuned(Arc<TunedEncoder>, Scaling),
    /// What either encoder gave for the sentences of a training run.
    Encoded(Precomputed, Scaling, Context),
    Layers(Arc<Vectors>, Precomputed),
}

/// Standardises each dimension. A few of RoBERTa's are so large that they would otherwise decide the layer norm.
#[derive(Clone)]
pub struct Scaling {
    mean: Vec<f32>,
    spread: Vec<f32>,
}

impl Scaling {
    const NAMES: [&str; 2] = ["encoder.mean", "encoder.spread"];

    pub fn none() -> Self {
        Self { mean: vec![0.0; encoder::WIDTH], spread: vec![1.0; encoder::WIDTH] }
    }

    pub fn learn(sentences: impl Iterator<Item = Result<Vec<f32>>>) -> Result<Self> {
        let mut sums = vec![(0.0, 0.0); encoder::WIDTH];
        let mut words = 0.0;
        for sentence in sentences {
            for vector in sentence?.chunks_exact(encoder::WIDTH) {
                words += 1.0;
                for ((sum, squares), &value) in sums.iter_mut().zip(vector) {
                    *sum += f64::from(value);
                    *squares += f64::from(value * value);
                }
            }
        }
        let moments = |(sum, squares): (f64, f64)| {
            ((sum / words) as f32, (squares / words - (sum / words).powi(2)).max(1e-8).sqrt() as f32)
        };
        let (mean, spread) = sums.into_iter().map(moments).unzip();
        Ok(Self { mean, spread })
    }

    pub fn store(&self, tensors: &mut Tensors) -> Result<()> {
        for (name, values) in Self::NAMES.into_iter().zip([&self.mean, &self.spread]) {
            storage::quantise(name, &[values.len()], values, tensors)?;
        }
        Ok(())
    }

    pub fn restore(tensors: &Tensors) -> Result<Self> {
        let [mean_name, spread_name] = Self::NAMES;
        let mean = storage::restore(tensors, mean_name)?.to_vec1::<f32>()?;
        let spread = storage::restore(tensors, spread_name)?.to_vec1::<f32>()?;
        ensure!([mean.len(), spread.len()] == [encoder::WIDTH; 2], "the encoder's scaling has the wrong shape");
        Ok(Self { mean, spread })
    }

    /// For vectors that take a gradient.
    pub fn apply_to_tensor(&self, vectors: &Tensor) -> candle_core::Result<Tensor> {
        let row = |values: &[f32]| Tensor::new(values, vectors.device());
        vectors.broadcast_sub(&row(&self.mean)?)?.broadcast_div(&row(&self.spread)?)
    }

    fn apply(&self, vectors: &[f32]) -> Vec<f32> {
        let mut scaled = vectors.to_vec();
        for vector in scaled.chunks_exact_mut(encoder::WIDTH) {
            for (value, (mean, spread)) in vector.iter_mut().zip(self.mean.iter().zip(&self.spread)) {
                *value = (*value - mean) / spread;
            }
        }
        scaled
    }
}

impl Input {
    pub fn context(&self) -> Option<Context> {
        match self {
            Self::Static(_) => None,
            Self::Encoder(..) => Some(Context::RobertaBase),
            Self::Tuned(..) => Some(Context::TunedRobertaBase),
            Self::Encoded(.., context) => Some(*context),
            Self::Layers(_, layers) => Some(Context::Layers(layers.shape)),
        }
    }

    pub fn is_tuned(&self) -> bool {
        self.context() == Some(Context::TunedRobertaBase)
    }

    pub fn scaling(&self) -> Option<&Scaling> {
        match self {
            Self::Encoder(_, scaling) | Self::Tuned(_, scaling) | Self::Encoded(_, scaling, _) => Some(scaling),
            Self::Static(_) | Self::Layers(..) => None,
        }
    }

    /// How many subwords an encoder must read for a sentence.
    pub fn subwords(&self, words: &[String]) -> usize {
        match self {
            Self::Encoder(encoder, _) => encoder.length(words),
            Self::Tuned(encoder, _) => encoder.length(words),
            Self::Static(_) | Self::Encoded(..) | Self::Layers(..) => 0,
        }
    }

    /// The size of a word's vector, and the shape of the layers that follow it.
    pub fn sizes(&self) -> (usize, Option<Layers>) {
        match self {
            Self::Static(vectors) => (vectors.size(), None),
            Self::Encoder(..) | Self::Tuned(..) | Self::Encoded(..) => (encoder::WIDTH, None),
            Self::Layers(vectors, layers) => (vectors.size(), Some(layers.shape)),
        }
    }

    /// For each sentence, a row for each word.
    pub fn embed(&self, sentences: &[&[String]]) -> Result<Vec<Vec<f32>>> {
        match self {
            Self::Static(vectors) => Ok(sentences.iter().map(|words| vectors.embed(words)).collect()),
            Self::Encoder(encoder, scaling) => {
                Ok(encoder.encode(sentences)?.iter().map(|vectors| scaling.apply(vectors)).collect())
            }
            Self::Tuned(encoder, scaling) => {
                Ok(encoder.encode(sentences)?.iter().map(|vectors| scaling.apply(vectors)).collect())
            }
            Self::Encoded(encoded, scaling, _) => {
                sentences.iter().map(|words| Ok(scaling.apply(&encoded.read(words)?))).collect()
            }
            Self::Layers(vectors, layers) => {
                let joined = |words: &&[String]| {
                    let fixed = vectors.embed(words);
                    let stacked = layers.read(words)?;
                    let stacks = stacked.chunks_exact(layers.shape.count * layers.shape.width);
                    Ok(fixed.chunks_exact(vectors.size()).zip(stacks).flat_map(|(a, b)| [a, b].concat()).collect())
                };
                sentences.iter().map(joined).collect()
            }
        }
    }
}
