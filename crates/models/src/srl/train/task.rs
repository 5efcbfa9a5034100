//! What the training loop needs to know of SpanGCN over vectors that do not change.

use std::sync::Arc;

use anyhow::Result;
use candle_core::Tensor;
use rand_chacha::ChaCha8Rng;

use super::lessons::{Item, Lessons};
use crate::nn::Parameters;
use crate::nn::train::Task;
use crate::srl::input::Input;
use crate::srl::model::sizes;
use crate::srl::network::Network;
use parselens_core::corpus::DevScore;

pub struct RoleTask {
    pub lessons: Lessons,
    pub input: Arc<Input>,
}

impl Task for RoleTask {
    type Network = Network;
    type Item = Item;
    /// One for each of the recipe's dev trees.
    type Scores = Vec<DevScore>;

    fn network(&self, parameters: &mut Parameters<'_>) -> Result<Network> {
        let Lessons { recipe, labels, tagset, .. } = &self.lessons;
        Ok(Network::new(&recipe.network, sizes(&self.input, labels, tagset), parameters)?)
    }

    fn batches(&self, epoch: usize, random: &mut ChaCha8Rng) -> Vec<Vec<Item>> {
        self.lessons.batches(epoch, self.input.is_tuned(), random)
    }

    fn loss(&self, network: &Network, items: &[Item], random: ChaCha8Rng) -> Result<Tensor> {
        let words: Vec<&[String]> = items.iter().map(|item| &self.lessons.sentence(item.sentence).words[..]).collect();
        let mut placed = Vec::new();
        let mut rows = 0;
        for (&item, words) in items.iter().zip(&words) {
            placed.push((item, rows));
            rows += words.len();
        }
        let vectors = Tensor::from_vec(self.input.embed(&words)?.concat(), (rows, ()), network.transitions().device())?;
        self.lessons.loss(network, &placed, &vectors, random)
    }

    fn score(&self, network: Network) -> Result<(f64, Vec<DevScore>)> {
        self.lessons.score(network, &self.input)
    }
}
