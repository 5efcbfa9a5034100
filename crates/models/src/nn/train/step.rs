//! One batch: its gradients, shard by shard, and the update.

use anyhow::{Result, ensure};
use candle_core::backprop::GradStore;
use candle_core::{Device, Tensor, Var};
use rayon::prelude::*;

use super::adam::{Update, Weight};
use super::{Stream, Task, Training};
use crate::nn::fused::{dot, with_values};

/// The shard of a batch's item. Dealing back and forth gives each shard about the same number of words.
fn shard_of(place: usize, shards: usize) -> usize {
    if (place / shards).is_multiple_of(2) { place % shards } else { shards - 1 - place % shards }
}

/// A variable's gradient over all shards, and the square of its norm.
fn summed_gradient(variable: &Tensor, stores: &[GradStore]) -> Result<(Vec<f32>, f32)> {
    let mut sum = vec![0.0; variable.elem_count()];
    // A shard may give a layer no gradient, as when it has no tree for that layer to read.
    for gradient in stores.iter().filter_map(|store| store.get(variable)) {
        with_values(&gradient.to_device(&Device::Cpu)?, |values| {
            sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        })?;
    }
    let square = dot(&sum, &sum);
    Ok((sum, square))
}

impl<T: Task + Send> Training<T> {
    /// Trains on a batch, and returns its summed loss.
    pub(super) fn step(&mut self, batch: &[T::Item], learning_rate: f32) -> Result<f32> {
        let plan = self.plan;
        let step = self.state.progress.steps;
        let to_variable =
            |weight: &Weight| Ok(Var::from_slice(&weight.values, weight.shape.as_slice(), &self.device)?.into_inner());
        let variables: Vec<Tensor> = self.state.weights.par_iter().map(to_variable).collect::<Result<_>>()?;
        let network = self.network(&variables)?;
        let shards = if self.device.is_cpu() { plan.shards.min(batch.len()) } else { 1 };
        let run = |shard: usize| {
            let places = (0..batch.len()).filter(|&place| shard_of(place, shards) == shard);
            let items: Vec<T::Item> = places.map(|place| batch[place]).collect();
            let loss = self.task.loss(&network, &items, plan.random(Stream::Shard { step, shard }))?;
            Ok((loss.to_scalar::<f32>()?, loss.backward()?))
        };
        let (losses, stores): (Vec<f32>, Vec<GradStore>) =
            (0..shards).into_par_iter().map(run).collect::<Result<_>>()?;
        let (gradients, squares): (Vec<Vec<f32>>, Vec<f32>) = variables
            .par_iter()
            .with_max_len(1)
            .map(|variable| summed_gradient(variable, &stores))
            .collect::<Result<_>>()?;

        let norm = squares.iter().sum::<f32>().sqrt() / plan.batch as f32;
        ensure!(norm.is_finite(), "training diverged at batch {}; lower the learning rate", step + 1);
        self.state.progress.steps += 1;
        let update = Update {
            step: step + 1,
            learning_rate,
            encoder_rate: learning_rate * plan.encoder_share,
            beta2: plan.beta2,
            weight_decay: plan.weight_decay,
            scale: (plan.clip / norm).min(1.0) / plan.batch as f32,
        };
        update.apply(&mut self.state.weights, &gradients);
        Ok(losses.iter().sum())
    }
}
