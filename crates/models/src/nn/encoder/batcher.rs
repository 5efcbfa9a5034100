//! Shares out sequences of subwords among batches.

use anyhow::Result;

use crate::nn::Backend;

/// The subwords in a batch.
const CPU_BATCH: usize = 384;
const GPU_BATCH: usize = 16_384;

/// `work` gives a result for each sequence of a batch. The results come back in the order of `sequences`.
pub fn in_batches<Sequence: Sync, Output: Send>(
    backend: Backend,
    sequences: Vec<Sequence>,
    length: impl Fn(&Sequence) -> usize,
    work: impl Fn(&[Sequence]) -> Result<Vec<Output>> + Sync,
) -> Result<Vec<Output>> {
    let mut numbered: Vec<(usize, Sequence)> = sequences.into_iter().enumerate().collect();
    // Sequences of like length need little padding.
    numbered.sort_by_cached_key(|(_, sequence)| length(sequence));
    let (places, sorted): (Vec<usize>, Vec<Sequence>) = numbered.into_iter().unzip();
    let outputs = backend.run(&backend.batches(&sorted, length, CPU_BATCH, GPU_BATCH), work)?;
    let mut placed: Vec<(usize, Output)> = places.into_iter().zip(outputs.into_iter().flatten()).collect();
    placed.sort_by_key(|&(place, _)| place);
    Ok(placed.into_iter().map(|(_, output)| output).collect())
}
