//! What differs between two passes through the same network: the backend, and whether values are dropped out.

use candle_core::{Result, Tensor};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::Backend;
use super::fused::{Computed, with_values};

pub struct Pass {
    pub backend: Backend,
    /// Set in training. candle's CPU generator cannot be seeded, so dropout's masks come from this one.
    random: Option<ChaCha8Rng>,
}

fn multiplied(values: &[f32], factors: &[f32]) -> Vec<f32> {
    values.iter().zip(factors).map(|(value, factor)| value * factor).collect()
}

impl Pass {
    pub fn inference(backend: Backend) -> Self {
        Self { backend, random: None }
    }

    pub fn training(backend: Backend, random: ChaCha8Rng) -> Self {
        Self { backend, random: Some(random) }
    }

    /// Whether the operations are fused and no gradient will be asked for, so that they need keep nothing.
    pub fn is_fused_inference(&self) -> bool {
        self.backend.is_fused() && self.random.is_none()
    }

    /// Factors that are 0 at the given rate, and otherwise keep the mean at 1.
    pub(super) fn mask(&mut self, size: usize, rate: f32) -> Vec<f32> {
        let Some(random) = &mut self.random else { return vec![1.0; size] };
        let mut draws = vec![0u16; size];
        random.fill(&mut draws[..]);
        let threshold = (rate * 65536.0) as u16;
        let kept = 1.0 / (1.0 - rate);
        draws.into_iter().map(|draw| if draw < threshold { 0.0 } else { kept }).collect()
    }

    pub fn drop_out(&mut self, input: &Tensor, rate: f32) -> Result<Tensor> {
        if rate == 0.0 || self.random.is_none() {
            return Ok(input.clone());
        }
        let mask = self.mask(input.elem_count(), rate);
        if !self.backend.is_fused() {
            return input * Tensor::from_vec(mask, input.shape(), input.device())?;
        }
        let output = with_values(input, |values| multiplied(values, &mask))?;
        input.apply_op1(Computed::new(output, input.shape(), move |gradient| Ok([multiplied(gradient, &mask)])))
    }
}
