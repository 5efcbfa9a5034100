//! One batch: its examples, their gradients, and the update.

use anyhow::{Result, ensure};
use candle_core::backprop::GradStore;
use candle_core::{Device, Tensor, Var};
use rand::Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::adam::{Update, Weight};
use super::data::Item;
use super::{Stream, Trainer};
use crate::srl::graph::{Graph, phrases_for};
use crate::srl::network::{Example, Form, Network, Pass, crf, with_values};
use crate::srl::tags::{self, TaggedSpan};

/// candle's backward pass recurses over the graph, which the plain form makes as deep as a sentence is long.
const STACK: usize = 256 << 20;

pub fn pool() -> Result<rayon::ThreadPool> {
    Ok(rayon::ThreadPoolBuilder::new().stack_size(STACK).build()?)
}

impl Trainer {
    /// Trains on a batch, and returns its summed loss.
    pub(super) fn step(&mut self, batch: &[Item], learning_rate: f32) -> Result<f32> {
        let variable =
            |weight: &Weight| Ok(Var::from_slice(&weight.values, weight.shape.as_slice(), &self.device)?.into_inner());
        let variables: Vec<Tensor> = self.state.weights.par_iter().map(variable).collect::<Result<_>>()?;
        let network = self.network(&variables)?;
        let shards = if self.device.is_cpu() { self.recipe.training.shards.min(batch.len()) } else { 1 };
        let run = |shard: usize| {
            // Dealing back and forth gives each shard about the same number of words.
            let is_own = |place: usize| if (place / shards).is_multiple_of(2) { place % shards } else { shards - 1 - place % shards } == shard;
            let items: Vec<Item> = (0..batch.len()).filter(|&place| is_own(place)).map(|place| batch[place]).collect();
            self.gradients(&network, &items, shard)
        };
        let (losses, stores): (Vec<f32>, Vec<GradStore>) =
            (0..shards).into_par_iter().map(run).collect::<Result<_>>()?;

        let sum = |variable: &Tensor| -> Result<(Vec<f32>, f32)> {
            let mut sum = vec![0.0; variable.elem_count()];
            // A batch without trees gives some syntax weights no gradient.
            for gradient in stores.iter().filter_map(|store| store.get(variable)) {
                with_values(&gradient.to_device(&Device::Cpu)?, |values| {
                    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value)
                })?;
            }
            let square = crate::srl::network::dot(&sum, &sum);
            Ok((sum, square))
        };
        let (gradients, squares): (Vec<Vec<f32>>, Vec<f32>) =
            variables.par_iter().with_max_len(1).map(sum).collect::<Result<_>>()?;
        let training = &self.recipe.training;
        let norm = squares.iter().sum::<f32>().sqrt() / training.batch as f32;
        ensure!(
            norm.is_finite(),
            "training diverged at batch {}; lower the learning rate",
            self.state.progress.steps + 1
        );
        self.state.progress.steps += 1;
        let scale = (training.clip / norm).min(1.0) / training.batch as f32;
        Update { step: self.state.progress.steps, learning_rate, weight_decay: training.weight_decay, scale }
            .apply(&mut self.state.weights, &gradients);
        Ok(losses.iter().sum())
    }

    fn gradients(&self, network: &Network, items: &[Item], shard: usize) -> Result<(f32, GradStore)> {
        let mut random = self.random(Stream::Shard { step: self.state.progress.steps, shard });
        let graphs: Vec<Graph> =
            items.iter().map(|&(sentence, _)| self.draw_graph(sentence, &mut random)).collect::<Result<_>>()?;
        let words: Vec<&[String]> =
            items.iter().map(|&(sentence, _)| &self.train.sentences[sentence].words[..]).collect();
        let (vectors, rate) = (self.input.embed(&words)?, self.recipe.training.dropout.frames);
        let example = |(place, &(sentence, own)): (usize, &Item)| {
            let own = &self.train.sentences[sentence].propositions[own];
            let forget = rate > 0.0 && random.random::<f32>() < rate;
            let frame = self.tagset.rows(own.sense.as_deref().unwrap_or_default(), forget);
            Example { vectors: &vectors[place], predicate: own.predicate, frame, graphs: vec![&graphs[place]] }
        };
        let examples: Vec<Example<'_>> = items.iter().enumerate().map(example).collect();
        let gold: Vec<Vec<usize>> = items.iter().map(|&item| self.gold_tags(item)).collect();

        let mut pass = Pass::training(Form::best_for(&self.device), self.recipe.training.dropout, random);
        let emissions = network.emissions(&examples, &mut pass)?;
        let loss = crf::loss(&emissions, network.transitions(), &gold.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        Ok((loss.to_scalar()?, loss.backward()?))
    }

    /// Each example gets its tree and trust anew each time that it is seen.
    fn draw_graph(&self, sentence: usize, random: &mut impl Rng) -> Result<Graph> {
        let (source, trees) = self.train.sources.choose_weighted(random, |(source, _)| source.share)?;
        let layer = self.recipe.network.syntax;
        let phrases = phrases_for(layer, &self.train.sentences[sentence].words, &trees[sentence]);
        Ok(self
            .labels
            .graph(layer, &phrases, source.trust, || random.random::<f32>() < self.recipe.training.dropout.labels))
    }

    fn gold_tags(&self, (sentence, own): Item) -> Vec<usize> {
        let sentence = &self.train.sentences[sentence];
        let own = &sentence.propositions[own];
        let spans = own.arguments.iter().filter_map(|argument| {
            Some(TaggedSpan {
                role: self.tagset.position(own.sense.as_deref().unwrap_or_default(), &argument.role)?,
                start: argument.start,
                end: argument.end,
            })
        });
        tags::encode(sentence.words.len(), spans)
    }
}
