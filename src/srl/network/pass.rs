//! What differs between two runs of the same network: the form of its operations, and dropout.

use candle_core::{Device, Result, Tensor};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::eval::role_view::Message;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// candle's own operations, which run on any device.
    Plain,
    /// Hand-written CPU operations.
    Fused,
}

impl Form {
    pub fn best_for(device: &Device) -> Self {
        if device.is_cpu() { Self::Fused } else { Self::Plain }
    }

    /// Cuts work into batches that each cost about the budget of a CPU core or of a GPU.
    pub fn batches<T>(self, items: &[T], cost: impl Fn(&T) -> usize, on_cpu: usize, on_gpu: usize) -> Vec<&[T]> {
        let budget = match self {
            // Even one sentence is shared out, so that no core idles while a user waits.
            Self::Fused => on_cpu.min(items.iter().map(&cost).sum::<usize>().div_ceil(rayon::current_num_threads())),
            Self::Plain => on_gpu,
        };
        let mut filled = 0;
        let is_full = |item: &T| {
            filled += cost(item);
            let is_full = filled >= budget;
            filled *= usize::from(!is_full);
            is_full
        };
        items.split_inclusive(is_full).collect()
    }

    /// Runs batches one to a core, or one after another on a GPU.
    pub fn run<T: Sync, R: Send>(
        self,
        batches: &[&[T]],
        work: impl Fn(&[T]) -> anyhow::Result<R> + Sync,
    ) -> anyhow::Result<Vec<R>> {
        match self {
            Self::Fused => batches.par_iter().map(|batch| work(batch)).collect(),
            Self::Plain => batches.iter().map(|batch| work(batch)).collect(),
        }
    }
}

/// The share of values dropped in training.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dropout {
    pub words: f32,
    pub recurrent: f32,
    /// On the inputs of the GCN stages and the scorer.
    pub layers: f32,
    /// Tree labels replaced by "unknown", which is how that label is learnt.
    pub labels: f32,
    /// Frames treated as unseen, so that what frames share is learnt well.
    #[serde(default)]
    pub frames: f32,
}

pub struct Pass {
    pub form: Form,
    pub dropout: Dropout,
    /// candle's CPU generator cannot be seeded, so masks come from this one.
    random: Option<ChaCha8Rng>,
    /// When set, each GCN stage adds its messages.
    pub trace: Option<Vec<Vec<Message>>>,
}

impl Pass {
    pub fn labelling(form: Form) -> Self {
        Self { form, dropout: Dropout::default(), random: None, trace: None }
    }

    pub fn training(form: Form, dropout: Dropout, random: ChaCha8Rng) -> Self {
        Self { form, dropout, random: Some(random), trace: None }
    }

    /// Whether the operations are fused and no gradient will be asked for, so that they need keep nothing.
    pub(super) fn is_lean(&self) -> bool {
        self.form == Form::Fused && self.random.is_none()
    }

    /// Factors that are 0 at the given rate, and otherwise keep the mean at 1.
    pub(super) fn mask(&mut self, size: usize, rate: f32) -> Vec<f32> {
        let Some(random) = &mut self.random else { return vec![1.0; size] };
        let mut draws = vec![0u16; size];
        random.fill(&mut draws[..]);
        let (threshold, kept) = ((rate * 65536.0) as u16, 1.0 / (1.0 - rate));
        draws.into_iter().map(|draw| if draw < threshold { 0.0 } else { kept }).collect()
    }

    pub(super) fn drop_out(&mut self, input: &Tensor, rate: f32) -> Result<Tensor> {
        if rate == 0.0 {
            return Ok(input.clone());
        }
        input * Tensor::from_vec(self.mask(input.elem_count(), rate), input.shape(), input.device())?
    }
}
