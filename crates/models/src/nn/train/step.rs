//! One batch: its gradients, shard by shard, and the update.

use anyhow::{Result, ensure};
use candle_core::backprop::GradStore;
use candle_core::{Tensor, Var};
use rayon::prelude::*;

use super::adam::{Update, Weight};
use super::resident::Resident;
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
        with_values(gradient, |values| {
            sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        })?;
    }
    let square = dot(&sum, &sum);
    Ok((sum, square))
}

impl<T: Task + Send> Training<T> {
    /// Trains on a batch, and returns its summed loss.
    pub(super) fn step(&mut self, batch: &[T::Item], learning_rate: f32) -> Result<f32> {
        let loss = match self.resident.take() {
            Some(mut resident) => {
                let loss = self.step_on_device(&mut resident, batch, learning_rate);
                self.resident = Some(resident);
                loss?
            }
            None => self.step_on_host(batch, learning_rate)?,
        };
        self.state.progress.steps += 1;
        Ok(loss)
    }

    fn step_on_device(&self, resident: &mut Resident, batch: &[T::Item], learning_rate: f32) -> Result<f32> {
        let (loss, gradients) = self.gradients(&self.network(&resident.variables())?, batch, 0)?;
        let update = self.update(resident.square(&gradients)?, learning_rate)?;
        resident.update(&update, &self.state.weights, &gradients)?;
        Ok(loss)
    }

    fn step_on_host(&mut self, batch: &[T::Item], learning_rate: f32) -> Result<f32> {
        let to_variable =
            |weight: &Weight| Ok(Var::from_slice(&weight.values, weight.shape.as_slice(), &self.device)?.into_inner());
        let variables: Vec<Tensor> = self.state.weights.par_iter().map(to_variable).collect::<Result<_>>()?;
        let network = self.network(&variables)?;
        let shards = self.plan.shards.min(batch.len());
        let run = |shard: usize| {
            let places = (0..batch.len()).filter(|&place| shard_of(place, shards) == shard);
            self.gradients(&network, &places.map(|place| batch[place]).collect::<Vec<_>>(), shard)
        };
        let (losses, stores): (Vec<f32>, Vec<GradStore>) =
            (0..shards).into_par_iter().map(run).collect::<Result<_>>()?;
        let (gradients, squares): (Vec<Vec<f32>>, Vec<f32>) = variables
            .par_iter()
            .with_max_len(1)
            .map(|variable| summed_gradient(variable, &stores))
            .collect::<Result<_>>()?;
        self.update(squares.iter().sum(), learning_rate)?.apply(&mut self.state.weights, &gradients);
        Ok(losses.iter().sum())
    }

    /// The summed loss of a shard's items, with its gradients.
    fn gradients(&self, network: &T::Network, items: &[T::Item], shard: usize) -> Result<(f32, GradStore)> {
        let random = self.plan.random(Stream::Shard { step: self.state.progress.steps, shard });
        let loss = self.task.loss(network, items, random)?;
        Ok((loss.to_scalar()?, loss.backward()?))
    }

    /// `square` is that of the norm of the batch's summed gradient.
    fn update(&self, square: f32, learning_rate: f32) -> Result<Update> {
        let plan = self.plan;
        let step = self.state.progress.steps + 1;
        let norm = square.sqrt() / plan.batch as f32;
        ensure!(norm.is_finite(), "training diverged at batch {step}; lower the learning rate");
        Ok(Update {
            step,
            learning_rate,
            encoder_rate: learning_rate * plan.encoder_share,
            beta2: plan.beta2,
            weight_decay: plan.weight_decay,
            scale: (plan.clip / norm).min(1.0) / plan.batch as f32,
        })
    }
}
