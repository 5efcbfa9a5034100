//! Trains a model from a recipe: seeded, scored on dev as it goes, and resumable.

mod adam;
mod checkpoint;
mod data;
mod export;
mod input;
mod recipe;
mod schedule;
mod step;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use candle_core::{Device, Tensor};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::adam::Weight;
use self::checkpoint::{Progress, State};
use self::data::Data;
pub use self::recipe::Recipe;
use super::evaluate::evaluate;
use super::graph::Labels;
use super::input::Input;
use super::input::vectors::{VectorFiles, Vectors};
use super::labeller::Labeller;
use super::lexicon::Lexicon;
use super::manifest::Manifest;
use super::model::{sizes, stored_weights};
use super::network::{Form, Network, Sizes};
use super::storage;
use super::tagset::Tagset;
use crate::eval::model_card::DevScore;

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(120);

/// What a run reports as it goes.
pub enum Event {
    /// `loss` is the batch's mean for one predicate.
    Batch { done: usize, total: usize, epoch: usize, loss: f32 },
    /// One score for each of the recipe's dev trees.
    Scored { epoch: usize, scores: Vec<DevScore> },
}

/// Each use of randomness has a stream of its own, so none depends on how much another drew.
enum Stream {
    Weights,
    Epoch(usize),
    Shard { step: usize, shard: usize },
    Finder,
}

pub struct Trainer {
    recipe: Recipe,
    device: Device,
    vector_files: VectorFiles,
    vectors: Arc<Vectors>,
    input: Arc<Input>,
    train: Data,
    dev: Data,
    tagset: Tagset,
    labels: Labels,
    lexicon: Lexicon,
    state: State,
}

impl Trainer {
    /// Where the recipe has an encoder, `encoding` is told how many of how many sentences it has read.
    pub fn new(recipe: Recipe, device: &super::Device, encoding: &input::Encoding<'_>) -> Result<Self> {
        let vector_files = input::vectors(&recipe)?;
        let vectors = Arc::new(Vectors::new(&vector_files).context("the recipe's vectors cannot be used")?);
        let (train, dev) = (Data::load(&recipe, &recipe.train)?, Data::load(&recipe, &recipe.dev)?);
        let lexicon = export::lexicon(&recipe, &train, &dev)?;
        let read_start = |name: &String| -> Result<_> {
            let folder = recipe.folder(name)?;
            let read = Manifest::read(&folder)
                .and_then(|manifest| Ok((manifest.labels.clone(), stored_weights(&folder, &manifest)?)));
            read.with_context(|| format!("{folder}:1: this is not a model to start from"))
        };
        let (labels, start) = match recipe.start.as_ref().map(read_start).transpose()? {
            Some(start) => start,
            None => (train.labels(&recipe), storage::Tensors::new()),
        };
        let mut fingerprint = blake3::Hasher::new();
        fingerprint.update([recipe.fingerprint()?, train.fingerprint(), dev.fingerprint()].concat().as_bytes());
        for bytes in vector_files.0.iter().map(|(_, bytes)| &bytes[..]).chain([&serde_json::to_vec(&lexicon)?[..]]) {
            fingerprint.update(bytes);
        }
        let progress = Progress { fingerprint: fingerprint.finalize().to_string(), ..Progress::default() };
        let mut trainer = Self {
            input: Arc::new(input::input(&recipe, &vectors, [&train, &dev], &device.0, encoding)?),
            tagset: Tagset::learn(&train.sentences, &lexicon)?,
            state: State { progress, weights: Vec::new(), best: Vec::new() },
            device: device.0.clone(),
            labels,
            lexicon,
            vectors,
            vector_files,
            recipe,
            train,
            dev,
        };
        let (mut weights, mut random) = (Vec::new(), trainer.random(Stream::Weights));
        Network::new(&trainer.recipe.network, trainer.sizes(), &mut |name, shape, init| {
            let values = match start.get(name).filter(|stored| stored.dims() == shape) {
                Some(_) => storage::restore(&start, name)?.flatten_all()?.to_vec1()?,
                None => init.draw(shape, &mut random),
            };
            weights.push(Weight::new(name, shape, values));
            Tensor::zeros(shape, candle_core::DType::F32, &Device::Cpu)
        })?;
        trainer.state.best = weights.iter().map(|weight| weight.values.clone()).collect();
        trainer.state.weights = weights;
        Ok(trainer)
    }

    /// Trains to the recipe's last epoch, going on from `checkpoint` if it exists. `watch` can stop the run early.
    pub fn run(&mut self, checkpoint: &Path, watch: &mut (dyn FnMut(Event) -> ControlFlow<()> + Send)) -> Result<()> {
        if checkpoint.exists() {
            self.state
                .restore(checkpoint)
                .with_context(|| format!("{} cannot be resumed; remove it to start afresh", checkpoint.display()))?;
        }
        step::pool()?.install(|| self.epochs(checkpoint, watch))?;
        self.state.save(checkpoint)
    }

    fn epochs(&mut self, checkpoint: &Path, watch: &mut dyn FnMut(Event) -> ControlFlow<()>) -> Result<()> {
        let training = self.recipe.training.clone();
        let per_epoch = self.train.items().len().div_ceil(training.batch);
        let total = per_epoch.saturating_mul(training.epochs);
        let mut saved = Instant::now();
        for epoch in self.state.progress.steps / per_epoch + 1..=training.epochs {
            let batches = self.train.batches(training.batch, &mut self.random(Stream::Epoch(epoch)));
            for batch in &batches[self.state.progress.steps % per_epoch..] {
                let done = self.state.progress.steps + 1;
                let factor = training.schedule.factor(
                    (done as f64 - 0.5) / per_epoch as f64,
                    training.epochs,
                    &self.state.progress.dev_scores,
                );
                let loss = self.step(batch, training.learning_rate * factor as f32)? / batch.len() as f32;
                let is_scored = done == epoch * per_epoch && (epoch % training.score_every == 0 || done == total);
                let scored = is_scored.then(|| self.score()).transpose()?.map(|scores| Event::Scored { epoch, scores });
                if is_scored || saved.elapsed() > CHECKPOINT_INTERVAL {
                    self.state.save(checkpoint)?;
                    saved = Instant::now();
                }
                if [Event::Batch { done, total, epoch, loss }]
                    .into_iter()
                    .chain(scored)
                    .try_for_each(&mut *watch)
                    .is_break()
                {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Scores the present weights on dev, and keeps them if they are the best so far.
    fn score(&mut self) -> Result<Vec<DevScore>> {
        let tensor = |weight: &Weight| Tensor::from_slice(&weight.values, weight.shape.as_slice(), &self.device);
        let scores = self.dev_scores(&self.state.weights.iter().map(tensor).collect::<Result<Vec<_>, _>>()?)?;
        let weighted: f64 = self.dev.sources.iter().zip(&scores).map(|((source, _), own)| source.share * own.f1).sum();
        if self.state.progress.dev_scores.iter().all(|&earlier| weighted >= earlier) {
            self.state.best = self.state.weights.iter().map(|weight| weight.values.clone()).collect();
        }
        self.state.progress.dev_scores.push(weighted);
        Ok(scores)
    }

    fn dev_scores(&self, tensors: &[Tensor]) -> Result<Vec<DevScore>> {
        let labeller = Labeller {
            network: self.network(tensors)?,
            layer: self.recipe.network.syntax,
            labels: self.labels.clone(),
            tagset: self.tagset.clone(),
            input: Arc::clone(&self.input),
            form: Form::best_for(&self.device),
        };
        let readings: Vec<_> =
            self.dev.sources.iter().map(|(source, trees)| (trees.as_slice(), source.trust)).collect();
        let scores = self.dev.sources.iter().zip(evaluate(&labeller, &self.dev.sentences, &readings)?);
        let named = scores.map(|((source, _), own)| DevScore {
            trees: source.name().to_owned(),
            trust: source.trust,
            f1: own.weighted().f1(),
        });
        Ok(named.collect())
    }

    fn sizes(&self) -> Sizes {
        sizes(&self.input, &self.labels, &self.tagset)
    }

    /// The network over `tensors`, which are in the order of the state's weights.
    fn network(&self, tensors: &[Tensor]) -> Result<Network> {
        let mut tensors = tensors.iter();
        Ok(Network::new(&self.recipe.network, self.sizes(), &mut |name, _, _| {
            tensors.next().cloned().ok_or_else(|| candle_core::Error::msg(name.to_owned()))
        })?)
    }

    fn random(&self, stream: Stream) -> ChaCha8Rng {
        let [kind, first, second] = match stream {
            Stream::Weights => [0, 0, 0],
            Stream::Epoch(epoch) => [1, epoch as u64, 0],
            Stream::Shard { step, shard } => [2, step as u64, shard as u64],
            Stream::Finder => [3, 0, 0],
        };
        let mut seed = [0; 32];
        seed.copy_from_slice([self.recipe.training.seed, kind, first, second].map(u64::to_le_bytes).as_flattened());
        ChaCha8Rng::from_seed(seed)
    }
}
