//! The network's first layer (section 4): each word's normalised vector, joined to the embedding of its predicate flag.

use std::collections::HashMap;
use std::ops::Range;

use candle_core::{Result, Tensor};

use super::run::Run;
use super::{Example, Sizes};
use crate::nn::{Init, LayerNorm, Packing, Parameters, select_rows};

/// How precomputed layers are mixed into one vector.
struct Mix {
    /// Each layer's weight before a softmax.
    weights: Tensor,
    /// A factor on their sum.
    scale: Tensor,
}

pub struct Words {
    sizes: Sizes,
    mix: Option<Mix>,
    norm: LayerNorm,
    /// Row 0 is for other words and row 1 for the predicate. With frames, the target has a row for each frame.
    flags: Tensor,
}

impl Words {
    pub fn new(parameters: &mut Parameters<'_>, sizes: Sizes, flag_width: usize) -> Result<Self> {
        let norm = LayerNorm::new(parameters, "words.norm", sizes.mixed())?;
        let mut flags = parameters("flags", &[2, flag_width], Init::Normal)?;
        if let Some(known) = sizes.frames {
            let frames = parameters("frames", &[known.frames, flag_width], Init::Zeros)?;
            flags = Tensor::cat(&[flags.narrow(0, 0, 1)?, frames.broadcast_add(&flags.narrow(0, 1, 1)?)?], 0)?;
        }
        let mix = match sizes.layers {
            Some(layers) => Some(Mix {
                weights: parameters("mix.layers", &[layers.count], Init::Zeros)?,
                scale: parameters("mix.scale", &[1], Init::Ones(0..1))?,
            }),
            None => None,
        };
        Ok(Self { sizes, mix, norm, flags })
    }

    /// Appendix A: the weighted sum of a word's layers, after its static vector.
    fn mixed(&self, vectors: Tensor) -> Result<Tensor> {
        let (Some(layers), Some(Mix { weights, scale })) = (self.sizes.layers, &self.mix) else { return Ok(vectors) };
        let stacked = vectors.narrow(1, self.sizes.vector, layers.count * layers.width)?;
        let shares = candle_nn::ops::softmax(weights, 0)?.broadcast_mul(scale)?.unsqueeze(1)?;
        let sum = stacked.reshape(((), layers.count, layers.width))?.broadcast_mul(&shares)?.sum(1)?;
        Tensor::cat(&[vectors.narrow(1, 0, self.sizes.vector)?.contiguous()?, sum], 1)
    }

    /// In fused inference a sentence's predicates share their words' rows, and each word's row is returned too.
    pub fn of_values(
        &self,
        examples: &[Example<'_>],
        packing: &Packing,
        run: &mut Run,
    ) -> Result<(Tensor, Option<Vec<usize>>)> {
        let size = self.sizes.given();
        let device = self.flags.device();
        let mut vectors = Vec::new();
        let mut flags = Vec::new();
        let mut known = HashMap::new();
        let mut place = |(example, word): (usize, usize)| {
            let example = &examples[example];
            let vector = &example.vectors[word * size..][..size];
            let flag = example.flag(word);
            let row = if run.pass.is_fused_inference() {
                *known.entry((vector.as_ptr(), flag)).or_insert(flags.len())
            } else {
                flags.len()
            };
            if row == flags.len() {
                vectors.extend_from_slice(vector);
                flags.push(flag);
            }
            row
        };
        let sources: Vec<usize> = packing.cells().map(&mut place).collect();
        let vectors = Tensor::from_vec(vectors, (flags.len(), size), device)?;
        Ok((self.flagged(vectors, flags, run)?, run.pass.is_fused_inference().then_some(sources)))
    }

    pub fn of_rows(
        &self,
        vectors: &Tensor,
        examples: &[Example<'_, Range<usize>>],
        packing: &Packing,
        run: &mut Run,
    ) -> Result<Tensor> {
        let cell =
            |(example, word): (usize, usize)| (examples[example].vectors.start + word, examples[example].flag(word));
        let (rows, flags): (Vec<usize>, Vec<usize>) = packing.cells().map(cell).unzip();
        self.flagged(select_rows(vectors, rows)?, flags, run)
    }

    fn flagged(&self, vectors: Tensor, flags: Vec<usize>, run: &mut Run) -> Result<Tensor> {
        let vectors = self.norm.apply(&self.mixed(vectors)?, run.pass.backend)?;
        Tensor::cat(&[run.pass.drop_out(&vectors, run.dropout.words)?, select_rows(&self.flags, flags)?], 1)
    }
}
