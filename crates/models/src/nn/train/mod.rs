//! The training loop of any network: seeded, scored on dev as it goes, and resumable.

mod adam;
mod checkpoint;
mod recipe;
mod resident;
mod schedule;
mod step;
mod teaching;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use candle_core::{DType, Device, Tensor};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::adam::Weight;
use self::checkpoint::{Progress, State};
pub use self::recipe::{read_recipe, recipe_path};
use self::resident::Resident;
pub use self::schedule::Schedule;
pub use self::teaching::Teaching;
use super::Parameters;
use super::storage::{Tensors, quantise};

/// The steps in which one device's training is held against another's.
pub const TRIAL_STEPS: usize = 3;
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(120);
/// candle's backward pass recurses over the graph, which a plain LSTM makes as deep as a sentence is long.
const STACK: usize = 256 << 20;

/// A network with the data that it learns from.
pub trait Task: Sync {
    type Network: Sync;
    type Item: Copy + Send + Sync;
    type Scores;

    fn network(&self, parameters: &mut Parameters<'_>) -> Result<Self::Network>;

    /// The batches of an epoch, which is counted from 1. Each is sorted longest first.
    fn batches(&self, epoch: usize, random: &mut ChaCha8Rng) -> Vec<Vec<Self::Item>>;

    /// The summed loss of some items.
    fn loss(&self, network: &Self::Network, items: &[Self::Item], random: ChaCha8Rng) -> Result<Tensor>;

    /// The figure by which the best weights are chosen, and the scores on dev that it comes from.
    fn score(&self, network: Self::Network) -> Result<(f64, Self::Scores)>;
}

#[derive(Debug, Clone, Copy)]
pub struct Plan {
    pub seed: u64,
    pub epochs: usize,
    /// What a batch's summed loss is divided by.
    pub batch: usize,
    /// The parts of a batch that run side by side on a CPU.
    pub shards: usize,
    pub learning_rate: f32,
    /// The learning rate of a pretrained transformer, as a share of the other.
    pub encoder_share: f32,
    pub schedule: Schedule,
    pub beta2: f32,
    pub weight_decay: f32,
    /// The largest norm of a batch's gradient.
    pub clip: f32,
    /// Epochs between dev scores.
    pub score_every: usize,
}

/// What a run reports as it goes.
pub enum Event<Scores> {
    /// `total` is an estimate where epochs differ in their number of batches.
    Batch {
        done: usize,
        total: usize,
        epoch: usize,
        loss: f32,
    },
    Scored {
        epoch: usize,
        scores: Scores,
    },
}

/// Each use of randomness has a stream of its own, so none depends on how much another drew.
pub enum Stream {
    Weights,
    Epoch(usize),
    Shard {
        step: usize,
        shard: usize,
    },
    /// For whatever is learnt beside the network.
    Other,
}

impl Plan {
    pub fn random(&self, stream: Stream) -> ChaCha8Rng {
        let [kind, first, second] = match stream {
            Stream::Weights => [0, 0, 0],
            Stream::Epoch(epoch) => [1, epoch as u64, 0],
            Stream::Shard { step, shard } => [2, step as u64, shard as u64],
            Stream::Other => [3, 0, 0],
        };
        let mut seed = [0; 32];
        seed.copy_from_slice([self.seed, kind, first, second].map(u64::to_le_bytes).as_flattened());
        ChaCha8Rng::from_seed(seed)
    }
}

/// May overwrite the random values that a tensor, given by name and shape, would start from.
pub type Start<'a> = dyn Fn(&str, &[usize], &mut [f32]) -> candle_core::Result<()> + 'a;

pub struct Training<T> {
    pub task: T,
    pub plan: Plan,
    pub device: Device,
    state: State,
    /// On a GPU, the weights while they are trained. `state` is then up to date only after [`Self::fetch`].
    resident: Option<Resident>,
}

impl<T: Task + Send> Training<T> {
    /// A checkpoint is resumed only if it was made with the same `fingerprint` of the recipe and the data.
    pub fn new(task: T, plan: Plan, device: &Device, fingerprint: String, start: &Start<'_>) -> Result<Self> {
        let mut weights = Vec::new();
        let mut random = plan.random(Stream::Weights);
        task.network(&mut |name, shape, init| {
            let mut values = init.draw(shape, &mut random);
            start(name, shape, &mut values)?;
            weights.push(Weight::new(name, shape, values));
            Tensor::zeros(shape, DType::F32, &Device::Cpu)
        })?;
        let best = weights.iter().map(|weight| weight.values.clone()).collect();
        let state = State { progress: Progress { fingerprint, ..Progress::default() }, weights, best };
        Ok(Self { task, plan, device: device.clone(), state, resident: None })
    }

    /// Trains to the plan's last epoch, going on from `checkpoint` if it exists. `watch` can stop the run early.
    pub fn run(
        &mut self,
        checkpoint: &Path,
        watch: &mut (dyn FnMut(Event<T::Scores>) -> ControlFlow<()> + Send),
    ) -> Result<ControlFlow<()>> {
        if checkpoint.exists() {
            self.state
                .restore(checkpoint)
                .with_context(|| format!("{} cannot be resumed; remove it to start afresh", checkpoint.display()))?;
        }
        let pool = self.begin()?;
        let flow = pool.install(|| self.epochs(checkpoint, watch))?;
        self.save(checkpoint)?;
        self.resident = None;
        Ok(flow)
    }

    /// Trains on the first epoch's batches at the plan's full rate, and keeps nothing. Returns each one's loss.
    pub fn try_steps(&mut self) -> Result<Vec<f32>> {
        let batches = self.task.batches(1, &mut self.plan.random(Stream::Epoch(1)));
        self.begin()?.install(|| batches.iter().map(|batch| self.step(batch, self.plan.learning_rate)).collect())
    }

    fn begin(&mut self) -> Result<rayon::ThreadPool> {
        if !self.device.is_cpu() {
            self.resident = Some(Resident::new(&self.state.weights, &self.device)?);
        }
        Ok(rayon::ThreadPoolBuilder::new().stack_size(STACK).build()?)
    }

    fn fetch(&mut self) -> Result<()> {
        self.resident.as_ref().map_or(Ok(()), |resident| resident.copy_to(&mut self.state.weights))
    }

    fn save(&mut self, checkpoint: &Path) -> Result<()> {
        self.fetch()?;
        self.state.save(checkpoint)
    }

    fn epochs(
        &mut self,
        checkpoint: &Path,
        watch: &mut dyn FnMut(Event<T::Scores>) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let plan = self.plan;
        let mut done = 0;
        let mut saved = Instant::now();
        for epoch in 1..=plan.epochs {
            let batches = self.task.batches(epoch, &mut plan.random(Stream::Epoch(epoch)));
            let total = batches.len().saturating_mul(plan.epochs - epoch + 1).saturating_add(done);
            for (index, batch) in batches.iter().enumerate() {
                done += 1;
                if done <= self.state.progress.steps {
                    continue;
                }
                let epochs_done = (epoch - 1) as f64 + (index as f64 + 0.5) / batches.len() as f64;
                let factor = plan.schedule.factor(epochs_done, plan.epochs, &self.state.progress.dev_scores);
                let loss = self.step(batch, plan.learning_rate * factor as f32)? / plan.batch as f32;
                let mut events = vec![Event::Batch { done, total, epoch, loss }];
                let is_scored = index + 1 == batches.len() && (epoch % plan.score_every == 0 || epoch == plan.epochs);
                if is_scored {
                    events.push(Event::Scored { epoch, scores: self.score()? });
                }
                if is_scored || saved.elapsed() > CHECKPOINT_INTERVAL {
                    self.save(checkpoint)?;
                    saved = Instant::now();
                }
                for event in events {
                    if watch(event).is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Scores the present weights on dev, and keeps them if they are the best so far.
    fn score(&mut self) -> Result<T::Scores> {
        self.fetch()?;
        let tensor = |weight: &Weight| Tensor::from_slice(&weight.values, weight.shape.as_slice(), &self.device);
        let tensors = self.state.weights.iter().map(tensor).collect::<Result<Vec<_>, _>>()?;
        let (figure, scores) = self.task.score(self.network(&tensors)?)?;
        if self.state.progress.dev_scores.iter().all(|&earlier| figure >= earlier) {
            self.state.best = self.state.weights.iter().map(|weight| weight.values.clone()).collect();
        }
        self.state.progress.dev_scores.push(figure);
        Ok(scores)
    }

    /// The network over `tensors`, which are in the order of the state's weights.
    fn network(&self, tensors: &[Tensor]) -> Result<T::Network> {
        let mut tensors = tensors.iter();
        self.task
            .network(&mut |name, _, _| tensors.next().cloned().ok_or_else(|| candle_core::Error::msg(name.to_owned())))
    }

    /// The best weights so far, as a model folder stores them.
    pub fn best_tensors(&self) -> Result<Tensors> {
        let mut tensors = Tensors::new();
        for (weight, values) in self.state.weights.iter().zip(&self.state.best) {
            quantise(&weight.name, &weight.shape, values, &mut tensors)?;
        }
        Ok(tensors)
    }
}
