//! A few steps of training from seeded weights, which one device can repeat after another.

use std::cmp::Reverse;

use anyhow::Result;
use candle_core::Tensor;
use rand_chacha::ChaCha8Rng;

use super::graph::{Tree, Trust, phrases_for};
use super::model::sizes;
use super::network::{Architecture, Example, Graph, Network, Run, crf};
use super::tags::{self, TaggedSpan};
use super::{Labeller, Manifest, Model};
use crate::nn::train::{Plan, Schedule, TRIAL_STEPS, Task, Training};
use crate::nn::{Device, Parameters, Pass};
use parselens_core::corpus::{Argument, RoleSentence};

const PREDICATES: usize = 64;

struct Sample {
    vectors: Vec<f32>,
    graph: Graph,
    predicate: usize,
    tags: Vec<usize>,
}

struct Trial<'a> {
    labeller: &'a Labeller,
    architecture: &'a Architecture,
    /// Longest first.
    samples: Vec<Sample>,
}

impl Task for Trial<'_> {
    type Network = Network;
    type Item = usize;
    type Scores = ();

    fn network(&self, parameters: &mut Parameters<'_>) -> Result<Network> {
        let Labeller { input, labels, tagset, .. } = self.labeller;
        Ok(Network::new(self.architecture, sizes(input, labels, tagset), parameters)?)
    }

    fn batches(&self, _: usize, _: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
        vec![(0..self.samples.len()).collect(); TRIAL_STEPS]
    }

    fn loss(&self, network: &Network, items: &[usize], random: ChaCha8Rng) -> Result<Tensor> {
        let samples = items.iter().map(|&item| &self.samples[item]);
        let mut examples = Vec::new();
        for Sample { vectors, graph, predicate, .. } in samples.clone() {
            let frame = self.labeller.tagset.rows("", false);
            examples.push(Example { vectors: &vectors[..], predicate: *predicate, frame, graphs: vec![graph] });
        }
        // Without dropout, since a CPU draws it for each shard.
        let mut run = Run::new(Pass::training(self.labeller.backend, random), Default::default());
        let gold: Vec<&[usize]> = samples.map(|sample| sample.tags.as_slice()).collect();
        Ok(crf::loss(&network.emissions(&examples, &mut run)?, network.transitions(), &gold)?)
    }

    fn score(&self, _: Network) -> Result<(f64, ())> {
        anyhow::bail!("a trial has no dev data")
    }
}

/// The loss at each step on the first predicates of `sentences`, for a network like `model`'s. Every loss after the
/// first depends on the gradients before it.
pub fn losses(
    model: &Model,
    manifest: &Manifest,
    device: &Device,
    sentences: &[RoleSentence],
    trees: &[Tree],
) -> Result<Vec<f32>> {
    let labeller = &model.labeller;
    let mut samples = Vec::new();
    let all = sentences.iter().zip(trees).flat_map(|(sentence, tree)| {
        sentence.propositions.iter().map(move |proposition| ((sentence, tree), proposition))
    });
    for ((sentence, tree), proposition) in all.take(PREDICATES) {
        let span = |Argument { role, start, end, .. }: &Argument| {
            Some(TaggedSpan { role: labeller.tagset.position("", role)?, start: *start, end: *end })
        };
        let phrases = phrases_for(labeller.layer, &sentence.words, tree);
        samples.push(Sample {
            vectors: labeller.input.embed(&[&sentence.words])?.remove(0),
            graph: labeller.labels.graph(labeller.layer, &phrases, Trust::Follow, || false),
            predicate: proposition.predicate,
            tags: tags::encode(sentence.words.len(), proposition.arguments.iter().filter_map(span)),
        });
    }
    samples.sort_by_key(|sample| Reverse(sample.tags.len()));
    let plan = Plan {
        seed: 1,
        epochs: 1,
        batch: samples.len(),
        shards: 2,
        learning_rate: 0.001,
        encoder_share: 1.0,
        schedule: Schedule::Plateau { patience: 1 },
        beta2: 0.999,
        weight_decay: 0.0,
        clip: 1.0,
        score_every: 1,
    };
    let trial = Trial { labeller, architecture: &manifest.network, samples };
    Training::new(trial, plan, &device.0, String::new(), &|_, _, _| Ok(()))?.try_steps()
}
