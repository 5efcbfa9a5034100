//! The layers that turn a batch of subwords into a vector for each word.

use std::sync::Arc;

use candle_core::{Device, Result, Tensor};

use super::input::{Batch, KINDS};
use crate::nn::adapter::merged;
use crate::nn::storage::{Tensors, stored_parameters};
use crate::nn::transformer::{Adapters, Config, Pretrained, Transformer};
use crate::nn::{Backend, Init, Parameters, Pass, select_rows};

/// The one tensor that a pretrained encoder lacks.
pub const KINDS_TENSOR: &str = "encoder.kinds";

pub struct WordNetwork {
    /// What is added to a subword's vector for its kind.
    kinds: Tensor,
    transformer: Arc<Transformer>,
    adapters: Option<Adapters>,
    /// The most subwords that it reads at once.
    pub(super) longest: usize,
}

impl WordNetwork {
    /// Every weight comes from `parameters`. With `frozen`, it takes less memory, and can only predict on that backend.
    pub fn whole(parameters: &mut Parameters<'_>, config: &Config, frozen: Option<Backend>) -> Result<Self> {
        Ok(Self {
            kinds: parameters(KINDS_TENSOR, &[KINDS, config.hidden_size], Init::Zeros)?,
            transformer: Arc::new(Transformer::new(parameters, config, frozen)?),
            adapters: None,
            longest: config.longest(),
        })
    }

    /// Leaves `base` as it is, and takes adapters for it from `parameters`.
    pub fn adapted(
        parameters: &mut Parameters<'_>,
        config: &Config,
        base: &Arc<Transformer>,
        rank: usize,
    ) -> Result<Self> {
        Ok(Self {
            kinds: parameters(KINDS_TENSOR, &[KINDS, config.hidden_size], Init::Zeros)?,
            transformer: Arc::clone(base),
            adapters: Some(Adapters::new(parameters, config, rank)?),
            longest: config.longest(),
        })
    }

    pub fn device(&self) -> &Device {
        self.kinds.device()
    }

    /// A vector for each row of the batch: the mean of its first and last subwords'.
    pub fn apply(&self, batch: &Batch, dropout: f32, pass: &mut Pass) -> Result<Tensor> {
        let kinds = select_rows(&self.kinds, batch.kinds.iter().copied())?;
        let subwords = (Tensor::from_slice(&batch.vectors, kinds.shape(), kinds.device())? + kinds)?;
        let encoded = self.transformer.apply(&subwords, &batch.lengths, self.adapters.as_ref(), dropout, pass)?;
        let firsts = select_rows(&encoded, batch.rows.iter().map(|row| row.first))?;
        let lasts = select_rows(&encoded, batch.rows.iter().map(|row| row.last))?;
        (firsts + lasts)? * 0.5
    }
}

/// A tensor of a whole network that equals an adapted one, whose trained tensors are `adapters`. It is on the CPU.
pub fn merged_tensor(pretrained: &Pretrained<'_>, adapters: &Tensors, name: &str, shape: &[usize]) -> Result<Tensor> {
    if name == KINDS_TENSOR {
        return stored_parameters(adapters, &Device::Cpu)(name, shape, Init::Zeros);
    }
    merged(name, pretrained.tensor(name, shape)?, adapters)
}
