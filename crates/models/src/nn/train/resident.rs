//! Weights and moments that stay on a device from step to step. Only a batch goes there, and only its loss and the norm
//! of its gradient come back.

use anyhow::Result;
use candle_core::backprop::GradStore;
use candle_core::{Device, Tensor, Var};

use super::adam::{DeviceWeight, Update, Weight};

/// In the order of the state's weights.
pub struct Resident(Vec<DeviceWeight>);

impl Resident {
    pub fn new(weights: &[Weight], device: &Device) -> Result<Self> {
        let mut held = Vec::new();
        for weight in weights {
            let shape = weight.shape.as_slice();
            held.push(DeviceWeight {
                values: Var::from_slice(&weight.values, shape, device)?,
                mean: Tensor::from_slice(&weight.mean, shape, device)?,
                variance: Tensor::from_slice(&weight.variance, shape, device)?,
            });
        }
        Ok(Self(held))
    }

    pub fn variables(&self) -> Vec<Tensor> {
        self.0.iter().map(|held| held.values.as_tensor().clone()).collect()
    }

    /// The square of the whole gradient's norm.
    pub fn square(&self, gradients: &GradStore) -> Result<f32> {
        let found = self.0.iter().filter_map(|held| gradients.get(&held.values));
        let squares = found.map(|gradient| gradient.detach().sqr()?.sum_all()).collect::<Result<Vec<_>, _>>()?;
        if squares.is_empty() {
            return Ok(0.0);
        }
        Ok(Tensor::stack(&squares, 0)?.sum_all()?.to_scalar()?)
    }

    pub fn update(&mut self, update: &Update, weights: &[Weight], gradients: &GradStore) -> Result<()> {
        for (weight, held) in weights.iter().zip(&mut self.0) {
            // A layer that a batch did not reach still moves with its momentum.
            let gradient =
                gradients.get(&held.values).map_or_else(|| held.mean.zeros_like(), |found| Ok(found.clone()))?;
            update.apply_on_device(weight, held, &gradient)?;
        }
        Ok(())
    }

    pub fn copy_to(&self, weights: &mut [Weight]) -> Result<()> {
        let values = |tensor: &Tensor| tensor.flatten_all()?.to_vec1();
        for (weight, held) in weights.iter_mut().zip(&self.0) {
            weight.values = values(&held.values)?;
            weight.mean = values(&held.mean)?;
            weight.variance = values(&held.variance)?;
        }
        Ok(())
    }
}
