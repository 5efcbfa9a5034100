//! The whole state of a run in one file, from which a killed run goes on as if unbroken.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor};
use serde::{Deserialize, Serialize};

use super::adam::Weight;
use crate::nn::storage::{Tensors, find};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub fingerprint: String,
    /// Batches done. Every random choice derives from the seed and this, so no generator needs saving.
    pub steps: usize,
    pub dev_scores: Vec<f64>,
}

pub struct State {
    pub progress: Progress,
    pub weights: Vec<Weight>,
    /// The values of `weights` at the best dev score so far.
    pub best: Vec<Vec<f32>>,
}

const PARTS: [&str; 4] = ["values", "mean", "variance", "best"];

impl State {
    /// Replaces the file in one step, so that a kill never leaves half a checkpoint.
    pub fn save(&self, path: &Path) -> Result<()> {
        let mut tensors = Tensors::new();
        tensors.insert("progress".to_owned(), Tensor::new(serde_json::to_vec(&self.progress)?, &Device::Cpu)?);
        for (weight, best) in self.weights.iter().zip(&self.best) {
            for (part, values) in PARTS.iter().zip([&weight.values, &weight.mean, &weight.variance, best]) {
                tensors.insert(format!("{}/{part}", weight.name), Tensor::new(values.as_slice(), &Device::Cpu)?);
            }
        }
        let partial = path.with_extension("partial");
        candle_core::safetensors::save(&tensors, &partial)
            .with_context(|| format!("{} cannot be written", partial.display()))?;
        // Windows flushes only a file that is open for writing.
        std::fs::File::options().write(true).open(&partial)?.sync_all()?;
        Ok(std::fs::rename(partial, path)?)
    }

    /// Overwrites a fresh state of the same recipe.
    pub fn restore(&mut self, path: &Path) -> Result<()> {
        let tensors = candle_core::safetensors::load(path, &Device::Cpu)?;
        let progress: Progress = serde_json::from_slice(&find(&tensors, "progress")?.to_vec1::<u8>()?)?;
        ensure!(progress.fingerprint == self.progress.fingerprint, "it was made with another recipe, or other data");
        self.progress = progress;
        for (weight, best) in self.weights.iter_mut().zip(&mut self.best) {
            for (part, values) in PARTS.iter().zip([&mut weight.values, &mut weight.mean, &mut weight.variance, best]) {
                let saved = find(&tensors, &format!("{}/{part}", weight.name))?.to_vec1()?;
                ensure!(saved.len() == values.len(), "it was made with other data");
                *values = saved;
            }
        }
        Ok(())
    }
}
