//! A small LSTM that gives each position of a sequence a class. The splitter has one over characters and one over tokens.

use std::cmp::Reverse;
use std::hash::Hasher;
use std::ops::Range;

use anyhow::Result;
use candle_core::Tensor;

use crate::nn::storage::Table;
use crate::nn::{Backend, Init, LayerNorm, Linear, Lstm, Packing, Parameters, Pass, select_rows};
use crate::parser::decode::best;

pub const FEATURES: usize = 6;
const FEATURE_WIDTH: usize = 32;
/// The features' vectors start at zero, so that an unseen one says nothing. This lets them grow quickly.
const FEATURE_GAIN: f64 = 4.0;
/// A window gives classes to this many positions, and reads a margin on each side of them.
const WINDOW: usize = 192;
const MARGIN: usize = 32;
/// The positions in a batch.
const CPU_BATCH: usize = 2_000;
const GPU_BATCH: usize = 100_000;

/// What a tagger reads at one place.
#[derive(Debug, Clone, Copy)]
pub struct Position {
    /// Hashes of what is true there.
    pub features: [u32; FEATURES],
    /// A row of the encoder's table. Only a tagger of tokens reads it.
    pub subword: u32,
}

impl Position {
    /// A model folder depends on this hash, so it must never change.
    pub fn new(features: [&str; FEATURES], subword: u32) -> Self {
        let hash = |slot: usize| {
            let mut hasher = fnv::FnvHasher::default();
            hasher.write(&[slot as u8]);
            hasher.write(features[slot].as_bytes());
            (hasher.finish() ^ (hasher.finish() >> 32)) as u32
        };
        Self { features: std::array::from_fn(hash), subword }
    }
}

/// A stretch of a sequence, and the part of it whose classes count.
pub struct Window {
    pub read: Range<usize>,
    pub kept: Range<usize>,
}

pub fn windows(length: usize) -> impl Iterator<Item = Window> {
    (0..length).step_by(WINDOW).map(move |start| Window {
        read: start.saturating_sub(MARGIN)..length.min(start + WINDOW + MARGIN),
        kept: start..length.min(start + WINDOW),
    })
}

#[derive(Debug, Clone, Copy)]
pub struct Sizes {
    /// What its tensors' names begin with.
    pub name: &'static str,
    /// The rows of its table of features.
    pub rows: usize,
    pub layers: usize,
    pub width: usize,
    /// The width of the encoder's vectors, if it reads them.
    pub subwords: Option<usize>,
    pub classes: usize,
}

pub struct Tagger {
    features: Tensor,
    subwords: Option<(LayerNorm, Linear)>,
    layers: Vec<Lstm>,
    classes: Linear,
}

impl Tagger {
    pub fn new(parameters: &mut Parameters<'_>, sizes: Sizes) -> candle_core::Result<Self> {
        let prefixed: &mut Parameters<'_> =
            &mut |name, shape, init| parameters(&format!("{}.{name}", sizes.name), shape, init);
        let features = prefixed("features", &[sizes.rows, FEATURE_WIDTH], Init::Zeros)?;
        let mut subwords = None;
        let mut inputs = FEATURE_WIDTH;
        let mut layers = Vec::new();
        if let Some(width) = sizes.subwords {
            let norm = LayerNorm::new(prefixed, "subwords", width)?;
            subwords = Some((norm, Linear::standard(prefixed, "subwords", [width, sizes.width])?));
            inputs += sizes.width;
        }
        for depth in 0..sizes.layers {
            layers.push(Lstm::new(prefixed, depth, if depth == 0 { inputs } else { sizes.width }, sizes.width)?);
        }
        Ok(Self {
            features,
            subwords,
            layers,
            classes: Linear::standard(prefixed, "classes", [sizes.width, sizes.classes])?,
        })
    }

    /// The score of each class, in the rows of the packing. The sequences are sorted longest first.
    pub fn scores(
        &self,
        sequences: &[&[Position]],
        table: &Table,
        dropout: f32,
        pass: &mut Pass,
    ) -> Result<(Tensor, Packing)> {
        let packing = Packing::new(sequences.iter().map(|sequence| sequence.len()).collect());
        let positions: Vec<Position> = packing.cells().map(|(sequence, place)| sequences[sequence][place]).collect();
        let rows = self.features.dim(0)?;
        let chosen = (0..FEATURES)
            .flat_map(|slot| positions.iter().map(move |position| position.features[slot] as usize % rows));
        let features = select_rows(&self.features, chosen)?.chunk(FEATURES, 0)?;
        let sum = features[1..].iter().try_fold(features[0].clone(), |sum, more| sum + more)?;
        let mut vectors = (sum * FEATURE_GAIN)?;
        if let Some((norm, projection)) = &self.subwords {
            let values: Vec<f32> = positions.iter().flat_map(|position| table.row(position.subword as usize)).collect();
            let subwords = Tensor::from_vec(values, (positions.len(), table.columns), vectors.device())?;
            let subwords = pass.drop_out(&norm.apply(&subwords, pass.backend)?, dropout)?;
            vectors = Tensor::cat(&[&vectors, &projection.apply(&subwords, pass.backend)?], 1)?;
        }
        vectors = pass.drop_out(&vectors, dropout)?;
        for layer in &self.layers {
            vectors = layer.apply(&vectors, None, &packing, dropout / 2.0, pass)?;
        }
        Ok((self.classes.apply(&vectors, pass.backend)?, packing))
    }

    /// The best class of every position of every sequence.
    pub fn tag(&self, sequences: &[Vec<Position>], table: &Table, backend: Backend) -> Result<Vec<Vec<usize>>> {
        let mut all: Vec<(usize, Window)> = Vec::new();
        for (index, sequence) in sequences.iter().enumerate() {
            all.extend(windows(sequence.len()).map(|window| (index, window)));
        }
        all.sort_by_key(|(_, window)| Reverse(window.read.len()));
        let tag_batch = |batch: &[(usize, Window)]| {
            let read: Vec<&[Position]> =
                batch.iter().map(|(index, window)| &sequences[*index][window.read.clone()]).collect();
            let (scores, packing) = self.scores(&read, table, 0.0, &mut Pass::inference(backend))?;
            let count = scores.dim(1)?;
            let scores = scores.flatten_all()?.to_vec1::<f32>()?;
            let mut classes = Vec::new();
            for (place, (_, window)) in batch.iter().enumerate() {
                for position in window.kept.clone() {
                    let row = packing.row(place, position - window.read.start);
                    classes.push(best(0..count, |class| scores[row * count + class]).unwrap_or(0));
                }
            }
            Ok(classes)
        };
        let batches = backend.batches(&all, |(_, window)| window.read.len(), CPU_BATCH, GPU_BATCH);
        let mut found = backend.run(&batches, tag_batch)?.into_iter().flatten();
        let mut classes: Vec<Vec<usize>> = sequences.iter().map(|sequence| vec![0; sequence.len()]).collect();
        for (index, window) in &all {
            for (slot, class) in classes[*index][window.kept.clone()].iter_mut().zip(&mut found) {
                *slot = class;
            }
        }
        Ok(classes)
    }
}
