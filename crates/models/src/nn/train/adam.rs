//! Adam with decoupled weight decay and clipping, over weights held on the host.
//!
//! candle's optimiser is many times slower, cannot clip, and hides the moments that a checkpoint needs.

use rayon::prelude::*;

use crate::nn::fused::vectorised;
use crate::nn::transformer;

const BETA1: f32 = 0.9;
const EPSILON: f32 = 1e-8;

/// A trainable tensor with Adam's two moments.
#[derive(Debug, Clone, PartialEq)]
pub struct Weight {
    pub name: String,
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
    pub mean: Vec<f32>,
    pub variance: Vec<f32>,
}

impl Weight {
    pub fn new(name: &str, shape: &[usize], values: Vec<f32>) -> Self {
        let zeros = vec![0.0; values.len()];
        Self { name: name.to_owned(), shape: shape.to_vec(), values, mean: zeros.clone(), variance: zeros }
    }

    /// Decay is for the layers' matrices, not for biases, norms or tables.
    fn decays(&self) -> bool {
        self.name.ends_with(".weight") || self.name.ends_with(".recurrent")
    }
}

pub struct Update {
    /// Counted from 1.
    pub step: usize,
    pub learning_rate: f32,
    /// The rate for a transformer's weights.
    pub encoder_rate: f32,
    /// How slowly the mean square of the gradient is forgotten.
    pub beta2: f32,
    pub weight_decay: f32,
    /// What to multiply every gradient by.
    pub scale: f32,
}

impl Update {
    pub fn apply(&self, weights: &mut [Weight], gradients: &[Vec<f32>]) {
        let beta2 = self.beta2;
        let correction = 1.0 / (1.0 - beta2.powf(self.step as f32));
        weights.par_iter_mut().zip(gradients).with_max_len(1).for_each(|(weight, gradient)| {
            let is_encoder = weight.name.starts_with(transformer::PREFIX);
            let learning_rate = if is_encoder { self.encoder_rate } else { self.learning_rate };
            let rate = learning_rate / (1.0 - BETA1.powf(self.step as f32));
            let kept = if weight.decays() { 1.0 - learning_rate * self.weight_decay } else { 1.0 };
            let moments = weight.mean.iter_mut().zip(&mut weight.variance);
            let cells = weight.values.iter_mut().zip(gradient).zip(moments);
            vectorised(
                #[inline(always)]
                || {
                    // The moments of an unused label decay for ever, and subnormal numbers are slow.
                    let flushed = |value: f32| if value.abs() < 1e-30 { 0.0 } else { value };
                    for ((value, gradient), (mean, variance)) in cells {
                        let gradient = gradient * self.scale;
                        *mean = flushed(BETA1 * *mean + (1.0 - BETA1) * gradient);
                        *variance = flushed(beta2 * *variance + (1.0 - beta2) * gradient * gradient);
                        *value = *value * kept - rate * *mean / ((*variance * correction).sqrt() + EPSILON);
                    }
                },
            );
        });
    }
}
