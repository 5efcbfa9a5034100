//! Scores and labels ordered pairs of a sentence's rows, after Dozat and Manning (2017).

use candle_core::{Result, Tensor};

use super::Architecture;
use crate::nn::encoder::tuned::input::Rows;
use crate::nn::{Init, Linear, Parameters, Pass, gelu, select_rows};

pub struct PairScorer {
    first: Linear,
    second: Linear,
    bilinear: Linear,
    first_for_label: Linear,
    second_for_label: Linear,
    labels: Linear,
}

fn hidden(layer: &Linear, input: &Tensor, dropout: f32, pass: &mut Pass) -> Result<Tensor> {
    pass.drop_out(&gelu(&layer.apply(input, pass.backend)?, pass.backend)?, dropout)
}

impl PairScorer {
    pub fn new(
        parameters: &mut Parameters<'_>,
        name: &str,
        inputs: usize,
        Architecture { pair_width, label_width }: Architecture,
        labels: usize,
    ) -> Result<Self> {
        let mut layer = |part: &str, shape: [usize; 2], weight: Init| {
            Linear::new(parameters, &format!("{name}.{part}"), shape, weight, Init::Zeros)
        };
        Ok(Self {
            first: layer("first", [inputs, pair_width], Init::Glorot)?,
            second: layer("second", [inputs, pair_width], Init::Glorot)?,
            bilinear: layer("bilinear", [pair_width, pair_width], Init::Zeros)?,
            first_for_label: layer("first_for_label", [inputs, label_width], Init::Glorot)?,
            second_for_label: layer("second_for_label", [inputs, label_width], Init::Glorot)?,
            labels: layer("labels", [3 * label_width, labels], Init::Glorot)?,
        })
    }

    /// A square for each sentence, all as large as the largest: `[sentence, first id, second id]`. Ids count from the
    /// root's 0, and the cells past a sentence's last word mean nothing.
    pub fn scores(&self, vectors: &Tensor, sentences: &[Rows], dropout: f32, pass: &mut Pass) -> Result<Tensor> {
        let side = 1 + sentences.iter().map(|rows| rows.words).max().unwrap_or(0);
        let padded = |matrix: &Tensor| {
            let rows = sentences.iter().flat_map(|rows| (0..side).map(|id| rows.root + id.min(rows.words)));
            select_rows(matrix, rows)?.reshape((sentences.len(), side, ()))
        };
        let first = self.bilinear.apply(&hidden(&self.first, vectors, dropout, pass)?, pass.backend)?;
        let second = hidden(&self.second, vectors, dropout, pass)?;
        // The scale keeps the first steps of training from making the scores huge.
        padded(&first)?.matmul(&padded(&second)?.t()?)? * (second.dim(1)? as f64).powf(-0.25)
    }

    /// The score of each label for each pair of rows. There must be a pair.
    pub fn label_scores(
        &self,
        vectors: &Tensor,
        pairs: &[[usize; 2]],
        dropout: f32,
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let mut end = |layer: &Linear, which: usize| {
            select_rows(&hidden(layer, vectors, dropout, pass)?, pairs.iter().map(|pair| pair[which]))
        };
        let first = end(&self.first_for_label, 0)?;
        let second = end(&self.second_for_label, 1)?;
        self.labels.apply(&Tensor::cat(&[&first, &second, &(&first * &second)?], 1)?, pass.backend)
    }
}
