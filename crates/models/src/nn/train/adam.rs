//! Adam with decoupled weight decay and clipping, fused for weights on the host and plain for those on a device.
//!
//! candle's optimiser is many times slower, cannot clip, and hides the moments that a checkpoint needs.

use candle_core::{Result, Tensor, Var};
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

/// The same on a device.
pub struct DeviceWeight {
    pub values: Var,
    pub mean: Tensor,
    pub variance: Tensor,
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

/// What an update comes to for one tensor.
struct Factors {
    /// With the correction for the mean's start from zero.
    rate: f32,
    /// That for the variance's.
    correction: f32,
    /// What decay leaves of a value.
    kept: f32,
}

impl Update {
    fn factors(&self, weight: &Weight) -> Factors {
        let is_encoder = weight.name.starts_with(transformer::PREFIX);
        let learning_rate = if is_encoder { self.encoder_rate } else { self.learning_rate };
        Factors {
            rate: learning_rate / (1.0 - BETA1.powf(self.step as f32)),
            correction: 1.0 / (1.0 - self.beta2.powf(self.step as f32)),
            kept: if weight.decays() { 1.0 - learning_rate * self.weight_decay } else { 1.0 },
        }
    }

    pub fn apply(&self, weights: &mut [Weight], gradients: &[Vec<f32>]) {
        weights.par_iter_mut().zip(gradients).with_max_len(1).for_each(|(weight, gradient)| {
            let Factors { rate, correction, kept } = self.factors(weight);
            let Self { beta2, scale, .. } = *self;
            let moments = weight.mean.iter_mut().zip(&mut weight.variance);
            let cells = weight.values.iter_mut().zip(gradient).zip(moments);
            vectorised(
                #[inline(always)]
                move || {
                    // The moments of an unused label decay for ever, and subnormal numbers are slow.
                    let flushed = |value: f32| if value.abs() < 1e-30 { 0.0 } else { value };
                    for ((value, gradient), (mean, variance)) in cells {
                        let gradient = gradient * scale;
                        *mean = flushed(BETA1 * *mean + (1.0 - BETA1) * gradient);
                        *variance = flushed(beta2 * *variance + (1.0 - beta2) * gradient * gradient);
                        *value = *value * kept - rate * *mean / ((*variance * correction).sqrt() + EPSILON);
                    }
                },
            );
        });
    }

    /// The same in candle's operations. Of `weight` only the name is read.
    pub fn apply_on_device(&self, weight: &Weight, held: &mut DeviceWeight, gradient: &Tensor) -> Result<()> {
        let Factors { rate, correction, kept } = self.factors(weight);
        let times = |tensor: &Tensor, factor: f32| tensor * f64::from(factor);
        let gradient = times(&gradient.detach(), self.scale)?;
        held.mean = (times(&held.mean, BETA1)? + times(&gradient, 1.0 - BETA1)?)?;
        held.variance = (times(&held.variance, self.beta2)? + times(&gradient.sqr()?, 1.0 - self.beta2)?)?;
        let spread = (times(&held.variance, correction)?.sqrt()? + f64::from(EPSILON))?;
        let change = (times(&held.mean, rate)? / spread)?;
        held.values.set(&(times(&held.values.as_detached_tensor(), kept)? - change)?)
    }
}
