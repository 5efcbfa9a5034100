//! Multi-head self-attention within each of several sequences.

use candle_core::{D, Result, Tensor};

use crate::nn::Backend;
use crate::nn::fused::{Computed, dot, exp, sum, vectorised, with_values};
use crate::nn::product::{Packed, View};

/// `projected` has a row for each subword: its queries, then its keys, then its values.
pub fn attend(projected: &Tensor, lengths: &[usize], heads: usize, backend: Backend) -> Result<Tensor> {
    if !backend.is_fused() {
        return plain(projected, lengths, heads);
    }
    let rows = projected.dim(0)?;
    let width = projected.dim(1)? / 3;
    let heads = Head::all(lengths, heads, width);
    let mut output = vec![0.0; rows * width];
    let shares: Vec<Vec<f32>> =
        with_values(projected, |values| heads.iter().map(|head| head.forward(values, &mut output)).collect())?;
    let saved = projected.detach();
    let backward = move |gradient: &[f32]| {
        let mut for_input = vec![0.0; 3 * gradient.len()];
        with_values(&saved, |values| {
            for (head, shares) in heads.iter().zip(&shares) {
                head.backward(values, shares, gradient, &mut for_input);
            }
        })?;
        Ok([for_input])
    };
    projected.apply_op1(Computed::new(output, (rows, width), backward))
}

/// The same where no gradient is wanted. It replaces `output`.
pub fn attend_into(projected: View<'_>, lengths: &[usize], heads: usize, output: &mut Vec<f32>) {
    let width = projected.columns / 3;
    output.clear();
    output.resize(projected.rows * width, 0.0);
    for head in Head::all(lengths, heads, width) {
        head.forward(projected.values, output);
    }
}

/// Neighbouring sequences of one length go together, so a sorted batch takes few operations.
fn plain(projected: &Tensor, lengths: &[usize], heads: usize) -> Result<Tensor> {
    let width = projected.dim(1)? / 3;
    let mut start = 0;
    let mut outputs = Vec::new();
    for alike in lengths.chunk_by(|a, b| a == b) {
        let count = alike.len();
        let length = alike[0];
        let rows = projected.narrow(0, start, count * length)?;
        let part = |index: usize| {
            rows.narrow(1, index * width, width)?.reshape((count, length, heads, ()))?.transpose(1, 2)?.contiguous()
        };
        let scores = (part(0)?.matmul(&part(1)?.t()?)? / ((width / heads) as f64).sqrt())?;
        // candle's quicker `softmax_last_dim` passes no gradient.
        let mixed = candle_nn::ops::softmax(&scores, D::Minus1)?.matmul(&part(2)?)?;
        outputs.push(mixed.transpose(1, 2)?.reshape((count * length, width))?);
        start += count * length;
    }
    Tensor::cat(&outputs, 0)
}

/// One head on one sequence: a block of rows and columns in a matrix `width` wide.
struct Head {
    row: usize,
    rows: usize,
    column: usize,
    columns: usize,
    width: usize,
}

const QUERIES: usize = 0;
const KEYS: usize = 1;
const VALUES: usize = 2;

fn packed(matrix: View<'_>) -> Packed {
    Packed::new(matrix, Backend::Fused)
}

/// A row is too short to fill many vectors, so the exponentials are taken in one run over all rows.
#[inline(always)]
fn softmax_of_rows(scores: &mut [f32], columns: usize, scale: f32) {
    for row in scores.chunks_exact_mut(columns) {
        let largest = row.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        row.iter_mut().for_each(|score| *score -= largest);
    }
    scores.iter_mut().for_each(|score| *score = exp(*score * scale));
    for row in scores.chunks_exact_mut(columns) {
        let factor = sum(row).recip();
        row.iter_mut().for_each(|share| *share *= factor);
    }
}

impl Head {
    fn all(lengths: &[usize], heads: usize, width: usize) -> Vec<Self> {
        let mut all = Vec::new();
        let mut row = 0;
        let columns = width / heads;
        for &rows in lengths {
            all.extend((0..heads).map(|head| Self { row, rows, column: head * columns, columns, width }));
            row += rows;
        }
        all
    }

    /// Where its queries, keys or values begin in the projected matrix.
    fn start(&self, part: usize) -> usize {
        (3 * self.row + part) * self.width + self.column
    }

    fn part<'a>(&self, projected: &'a [f32], part: usize) -> View<'a> {
        View { values: &projected[self.start(part)..], rows: self.rows, columns: self.columns, stride: 3 * self.width }
    }

    fn scale(&self) -> f32 {
        (self.columns as f32).sqrt().recip()
    }

    /// Writes its block of `output`, and returns how much each subword attends to each other.
    fn forward(&self, projected: &[f32], output: &mut [f32]) -> Vec<f32> {
        let keys = Packed::transposing(self.part(projected, KEYS), Backend::Fused);
        let mut shares = keys.product(self.part(projected, QUERIES), self.rows);
        let scale = self.scale();
        vectorised(
            #[inline(always)]
            || softmax_of_rows(&mut shares, self.rows, scale),
        );
        let target = &mut output[self.row * self.width + self.column..];
        packed(self.part(projected, VALUES)).add_product(View::new(&shares, self.rows), target, self.width);
        shares
    }

    fn backward(&self, projected: &[f32], shares: &[f32], gradient: &[f32], for_input: &mut [f32]) {
        let values = &gradient[self.row * self.width + self.column..];
        let above = View { values, rows: self.rows, columns: self.columns, stride: self.width };
        let mut for_scores =
            Packed::transposing(self.part(projected, VALUES), Backend::Fused).product(above, self.rows);
        let scale = self.scale();
        for (row, shares) in for_scores.chunks_exact_mut(self.rows).zip(shares.chunks_exact(self.rows)) {
            let mean = dot(row, shares);
            row.iter_mut().zip(shares).for_each(|(value, share)| *value = (*value - mean) * share * scale);
        }
        let mut add = |part: usize, square: &[f32], right: View<'_>| {
            packed(right).add_product(View::new(square, self.rows), &mut for_input[self.start(part)..], 3 * self.width);
        };
        add(QUERIES, &for_scores, self.part(projected, KEYS));
        add(KEYS, &View::new(&for_scores, self.rows).transposed(), self.part(projected, QUERIES));
        add(VALUES, &View::new(shares, self.rows).transposed(), above);
    }
}
