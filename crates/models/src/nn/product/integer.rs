//! The product in 16-bit integers, of which a processor multiplies twice as many at a time as it does floats.
//!
//! Each row of the left operand and each column of the right is scaled to the length [`LENGTH`] and rounded. By the
//! Cauchy-Schwarz inequality, no value then leaves 16 bits and no sum leaves 32. The instruction adds the products of two
//! pairs, so a value of a vector's first half shares a 32-bit word with its counterpart in the second half.

use std::arch::x86_64::{
    __m512i, _MM_HINT_T1, _mm_prefetch, _mm512_dpwssd_epi32, _mm512_set1_epi32, _mm512_setzero_si512,
};

use pulp::x86::{V3, V4};
use pulp::{cast, i16x16, i32x8};

use super::View;
use crate::nn::fused::dot;

const LENGTH: f32 = 32_000.0;
const PANEL: usize = 16;

/// AVX-512 without VNNI multiplies as many floats as AVX2 does integers.
pub fn where_quicker() -> Option<V3> {
    V3::try_new().filter(|_| has_vnni() || !V4::is_available())
}

fn has_vnni() -> bool {
    is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni")
}

/// One pair from each column of a panel.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([u32; PANEL]);

pub struct Panels {
    simd: V3,
    /// Each panel's lines, one panel after another. The number of panels is even.
    lines: Vec<Line>,
    pairs: usize,
    /// What 1 stands for in each column.
    units: Vec<f32>,
}

/// The rows of a matrix as pairs, and what 1 stands for in each.
struct Rows {
    words: Vec<u32>,
    units: Vec<f32>,
}

fn unit(square: f32) -> f32 {
    // The floor keeps the reciprocal finite, and covers values whose squares are too small for a float.
    square.max(1e-30).sqrt() / LENGTH
}

/// The nearest integer in two's complement. Adding 1.5 · 2^23 rounds it into the low bits of the float.
#[inline(always)]
fn rounded(value: f32) -> u32 {
    (value + 12_582_912.0).to_bits() & 0xffff
}

impl Rows {
    fn new(matrix: View<'_>, simd: V3) -> Self {
        let pairs = matrix.columns.div_ceil(2);
        let mut words = vec![0; matrix.rows * pairs];
        let mut units = Vec::with_capacity(matrix.rows);
        simd.vectorize(
            #[inline(always)]
            || {
                for (index, target) in words.chunks_exact_mut(pairs).enumerate() {
                    let row = matrix.row(index);
                    units.push(unit(dot(row, row)));
                    let scale = units[index].recip();
                    for (word, value) in target.iter_mut().zip(row) {
                        *word = rounded(value * scale);
                    }
                    for (word, value) in target.iter_mut().zip(&row[pairs..]) {
                        *word |= rounded(value * scale) << 16;
                    }
                }
            },
        );
        Self { words, units }
    }

    #[inline(always)]
    fn words<const ROWS: usize>(&self, first: usize, pairs: usize) -> [&[u32]; ROWS] {
        let mut words = [&self.words[..0]; ROWS];
        for (offset, row_words) in words.iter_mut().enumerate() {
            *row_words = &self.words[(first + offset) * pairs..][..pairs];
        }
        words
    }
}

impl Panels {
    pub fn new(matrix: View<'_>, simd: V3) -> Self {
        let pairs = matrix.rows.div_ceil(2);
        let padded = matrix.columns.next_multiple_of(2 * PANEL);
        let mut lines = vec![Line::default(); padded / PANEL * pairs];
        let units = simd.vectorize(
            #[inline(always)]
            || {
                let mut squares = vec![0.0; matrix.columns];
                for row in 0..matrix.rows {
                    for (square, value) in squares.iter_mut().zip(matrix.row(row)) {
                        *square += value * value;
                    }
                }
                let units: Vec<f32> = squares.into_iter().map(unit).collect();
                let scales: Vec<f32> = units.iter().map(|unit| unit.recip()).collect();
                let mut words = vec![0; padded];
                for pair in 0..pairs {
                    for ((word, value), scale) in words.iter_mut().zip(matrix.row(pair)).zip(&scales) {
                        *word = rounded(value * scale);
                    }
                    if pairs + pair < matrix.rows {
                        for ((word, value), scale) in words.iter_mut().zip(matrix.row(pairs + pair)).zip(&scales) {
                            *word |= rounded(value * scale) << 16;
                        }
                    }
                    for (panel, line) in words.as_chunks().0.iter().enumerate() {
                        lines[panel * pairs + pair] = Line(*line);
                    }
                }
                units
            },
        );
        Self { simd, lines, pairs, units }
    }

    pub fn transposing(matrix: View<'_>, simd: V3) -> Self {
        let Rows { words, units } = Rows::new(matrix, simd);
        let pairs = matrix.columns.div_ceil(2);
        let mut lines = vec![Line::default(); matrix.rows.next_multiple_of(2 * PANEL) / PANEL * pairs];
        for (column, words) in words.chunks_exact(pairs).enumerate() {
            for (line, &word) in lines[column / PANEL * pairs..].iter_mut().zip(words) {
                line.0[column % PANEL] = word;
            }
        }
        Self { simd, lines, pairs, units }
    }

    pub fn add_product(&self, left: View<'_>, target: &mut [f32], stride: usize) {
        debug_assert_eq!(left.columns.div_ceil(2), self.pairs);
        let rows = Rows::new(left, self.simd);
        if has_vnni() {
            // SAFETY: the processor has the instructions that this function is compiled for.
            unsafe { self.add_with_vnni(&rows, target, stride) }
        } else {
            self.add_with_avx2(&rows, target, stride);
        }
    }

    /// So many rows of the left matrix stay in the second-level cache while every panel passes over them.
    fn block(&self) -> usize {
        (96 * 1024 / self.pairs).max(1).next_multiple_of(40)
    }

    #[target_feature(enable = "avx512f,avx512vnni")]
    fn add_with_vnni(&self, rows: &Rows, target: &mut [f32], stride: usize) {
        for first in (0..rows.units.len()).step_by(self.block()) {
            let last = (first + self.block()).min(rows.units.len());
            for panel in (0..self.units.len().div_ceil(PANEL)).step_by(2) {
                let mut row = first;
                while row < last {
                    let target = &mut target[row * stride + panel * PANEL..];
                    row += match last - row {
                        1 => self.double_tile::<1>(panel, rows, row, target, stride),
                        2 | 3 => self.double_tile::<2>(panel, rows, row, target, stride),
                        4..8 => self.double_tile::<4>(panel, rows, row, target, stride),
                        _ => self.double_tile::<8>(panel, rows, row, target, stride),
                    };
                }
            }
        }
    }

    /// As [`Self::tile`], for `panel` and the next.
    #[inline]
    #[target_feature(enable = "avx512f,avx512vnni")]
    fn double_tile<const ROWS: usize>(
        &self,
        panel: usize,
        left: &Rows,
        row: usize,
        target: &mut [f32],
        stride: usize,
    ) -> usize {
        let first = self.panel(panel);
        let second = self.panel(panel + 1);
        let words = left.words::<ROWS>(row, self.pairs);
        let mut sums = [[_mm512_setzero_si512(); 2]; ROWS];
        // A large network's weights come from main memory, so four tiles in turn each fetch a quarter of the next panels.
        let ahead = second.as_ptr_range().end.wrapping_add(row / ROWS % 4 * self.pairs / 2);
        for pair in 0..self.pairs {
            _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(pair / 2).cast());
            let right: [__m512i; 2] = cast([first[pair].0, second[pair].0]);
            for offset in 0..ROWS {
                let factors = _mm512_set1_epi32(words[offset][pair].cast_signed());
                for half in 0..2 {
                    sums[offset][half] = _mm512_dpwssd_epi32(sums[offset][half], factors, right[half]);
                }
            }
        }
        for (offset, &sums) in sums.iter().enumerate() {
            let sums: [i32; 2 * PANEL] = cast(sums);
            add_sums(&mut target[offset * stride..], &sums, &self.units[panel * PANEL..], left.units[row + offset]);
        }
        ROWS
    }

    #[inline(always)]
    fn panel(&self, panel: usize) -> &[Line] {
        &self.lines[panel * self.pairs..][..self.pairs]
    }

    fn add_with_avx2(&self, rows: &Rows, target: &mut [f32], stride: usize) {
        let count = rows.units.len();
        let block = self.block();
        self.simd.vectorize(
            #[inline(always)]
            || {
                for first in (0..count).step_by(block) {
                    let last = (first + block).min(count);
                    for panel in 0..self.units.len().div_ceil(PANEL) {
                        let mut row = first;
                        while row < last {
                            let target = &mut target[row * stride + panel * PANEL..];
                            row += match last - row {
                                1 => self.tile::<1>(panel, rows, row, target, stride),
                                2 => self.tile::<2>(panel, rows, row, target, stride),
                                3 | 6 => self.tile::<3>(panel, rows, row, target, stride),
                                4 | 7 | 8 => self.tile::<4>(panel, rows, row, target, stride),
                                _ => self.tile::<5>(panel, rows, row, target, stride),
                            };
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn tile<const ROWS: usize>(
        &self,
        panel: usize,
        left: &Rows,
        row: usize,
        target: &mut [f32],
        stride: usize,
    ) -> usize {
        let simd = self.simd;
        let lines = self.panel(panel);
        let words = left.words::<ROWS>(row, self.pairs);
        let mut sums: [[i32x8; 2]; ROWS] = [[simd.splat_i32x8(0); 2]; ROWS];
        for (pair, line) in lines.iter().enumerate() {
            let right: [i16x16; 2] = cast(line.0);
            for offset in 0..ROWS {
                let factors: i16x16 = cast(simd.splat_u32x8(words[offset][pair]));
                for half in 0..2 {
                    let products = simd.multiply_wrapping_add_adjacent_i16x16(factors, right[half]);
                    sums[offset][half] = simd.wrapping_add_i32x8(sums[offset][half], products);
                }
            }
        }
        for (offset, &sums) in sums.iter().enumerate() {
            let sums: [i32; PANEL] = cast(sums);
            add_sums(&mut target[offset * stride..], &sums, &self.units[panel * PANEL..], left.units[row + offset]);
        }
        ROWS
    }
}

/// Adds a row of a tile to `target`, as far as there are columns, and so `units`, left.
#[inline(always)]
fn add_sums<const WIDTH: usize>(target: &mut [f32], sums: &[i32; WIDTH], units: &[f32], row_unit: f32) {
    // A whole tile has a known width, which lets the compiler drop the loop.
    match (target.first_chunk_mut::<WIDTH>(), units.first_chunk::<WIDTH>()) {
        (Some(target), Some(units)) => add_scaled(target, sums, units, row_unit),
        _ => add_scaled(target, sums, units, row_unit),
    }
}

#[inline(always)]
fn add_scaled(target: &mut [f32], sums: &[i32], units: &[f32], row_unit: f32) {
    for ((value, &sum), unit) in target.iter_mut().zip(sums).zip(units) {
        *value += sum as f32 * unit * row_unit;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::product::tests::{Example, examples};

    #[test]
    #[ignore = "needs a processor with AVX2"]
    fn is_within_rounding_of_the_schoolbook_product_even_at_its_largest() {
        let simd = V3::try_new().expect("this processor has no AVX2");
        let extremes = [
            Example { inner: 3000, left: vec![-7.0; 3000], right: vec![3.0; 3000], expected: vec![-63_000.0] },
            Example { inner: 2, left: vec![1e6, 0.0], right: vec![1e-6, 0.0], expected: vec![1.0] },
            Example { inner: 2, left: vec![0.0, 0.0], right: vec![1.0, 2.0], expected: vec![0.0] },
        ];
        for Example { inner, left, right, expected } in examples().chain(extremes) {
            let right = View::new(&right, right.len() / inner);
            let transposed = Panels::transposing(View::new(&right.transposed(), inner), simd);
            for panels in [Panels::new(right, simd), transposed] {
                let mut found = vec![0.0; expected.len()];
                panels.add_product(View::new(&left, inner), &mut found, right.columns);
                let is_close = |(a, b): (&f32, &f32)| (a - b).abs() < 2e-3 * (1.0 + b.abs());
                assert!(found.iter().zip(&expected).all(is_close), "{found:?} against {expected:?}");
                let mut with_avx2 = vec![0.0; expected.len()];
                panels.add_with_avx2(&Rows::new(View::new(&left, inner), simd), &mut with_avx2, right.columns);
                assert_eq!(with_avx2, found);
            }
        }
    }
}
