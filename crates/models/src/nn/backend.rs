//! Which implementation of the operations runs, and how work is shared out for it.

use candle_core::Device;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    /// candle's own operations, which run on any device.
    Plain,
    /// Hand-written CPU operations.
    Fused,
    /// The same, with the linear layers' products in 16-bit integers where that is quicker. They keep about three digits.
    Integer,
    /// The same in 8-bit integers, where the processor has AVX2. A product is then about 2% off.
    Bytes,
}

/// How many bits a CPU multiplies a network's weights in. A GPU takes 32 whatever this says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub enum Bits {
    Eight = 8,
    Sixteen = 16,
    ThirtyTwo = 32,
}

impl TryFrom<u8> for Bits {
    type Error = &'static str;

    fn try_from(count: u8) -> Result<Self, Self::Error> {
        let all = [Self::Eight, Self::Sixteen, Self::ThirtyTwo];
        all.into_iter().find(|&bits| bits as u8 == count).ok_or("bits must be 8, 16 or 32")
    }
}

impl From<Bits> for u8 {
    fn from(bits: Bits) -> Self {
        bits as Self
    }
}

impl Backend {
    pub fn best_for(device: &Device) -> Self {
        if device.is_cpu() { Self::Fused } else { Self::Plain }
    }

    /// The same, for a network that may not need exact products.
    pub fn with_bits(bits: Bits, device: &Device) -> Self {
        match bits {
            _ if !device.is_cpu() => Self::Plain,
            Bits::Eight => Self::Bytes,
            Bits::Sixteen => Self::Integer,
            Bits::ThirtyTwo => Self::Fused,
        }
    }

    /// For an LSTM's steps, whose few rows gain nothing from 16-bit integers.
    pub fn for_steps(self) -> Self {
        if self == Self::Integer { Self::Fused } else { self }
    }

    pub fn is_fused(self) -> bool {
        self != Self::Plain
    }

    /// Cuts work into batches that each cost about the budget of a CPU core or of a GPU.
    pub fn batches<T>(self, items: &[T], cost: impl Fn(&T) -> usize, on_cpu: usize, on_gpu: usize) -> Vec<&[T]> {
        let budget = match self {
            // Even one sentence is shared out, so that no core idles while a user waits.
            Self::Fused | Self::Integer | Self::Bytes => {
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
            Self::Fused | Self::Integer | Self::Bytes => batches.par_iter().map(|batch| work(batch)).collect(),
            Self::Plain => batches.iter().map(|batch| work(batch)).collect(),
        }
    }
}
