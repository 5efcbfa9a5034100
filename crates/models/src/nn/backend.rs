//! Which implementation of the operations runs, and how work is shared out for it.

use candle_core::Device;
use rayon::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    /// candle's own operations, which run on any device.
    Plain,
    /// Hand-written CPU operations.
    Fused,
    /// The same, with the linear layers' products in 16-bit integers where that is quicker. They keep about three digits.
    Integer,
}

impl Backend {
    pub fn best_for(device: &Device) -> Self {
        if device.is_cpu() { Self::Fused } else { Self::Plain }
    }

    /// For a network that does not need exact products.
    pub fn quickest_for(device: &Device) -> Self {
        if device.is_cpu() { Self::Integer } else { Self::Plain }
    }

    pub fn is_fused(self) -> bool {
        self != Self::Plain
    }

    /// Cuts work into batches that each cost about the budget of a CPU core or of a GPU.
    pub fn batches<T>(self, items: &[T], cost: impl Fn(&T) -> usize, on_cpu: usize, on_gpu: usize) -> Vec<&[T]> {
        let budget = match self {
            // Even one sentence is shared out, so that no core idles while a user waits.
            Self::Fused | Self::Integer => {
                on_cpu.min(items.iter().map(&cost).sum::<usize>().div_ceil(rayon::current_num_threads()))
            }
            Self::Plain => on_gpu,
        };
        let mut filled = 0;
        let is_full = |item: &T| {
            filled += cost(item);
            let is_full = filled >= budget;
            if is_full {
                filled = 0;
            }
            is_full
        };
        items.split_inclusive(is_full).collect()
    }

    /// Runs batches one to a core, or one after another on a GPU.
    pub fn run<T: Sync, R: Send>(
        self,
        batches: &[&[T]],
        work: impl Fn(&[T]) -> anyhow::Result<R> + Sync,
    ) -> anyhow::Result<Vec<R>> {
        match self {
            Self::Fused | Self::Integer => batches.par_iter().map(|batch| work(batch)).collect(),
            Self::Plain => batches.iter().map(|batch| work(batch)).collect(),
        }
    }
}
