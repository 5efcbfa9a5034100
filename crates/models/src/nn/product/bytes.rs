//! The product in 8-bit integers, of which AVX2 multiplies twice as many at a time as it does 16-bit ones.
//!
//! That holds only while the sums stay in 16 bits. So the inner dimension is cut into stretches, each scaled on its own,
//! and a stretch is summed in two halves: the first two of every four values, and the other two. No half of either
//! operand is longer than [`LENGTH`], and so by the Cauchy-Schwarz inequality no sum leaves 16 bits.
//!
//! The instruction wants unsigned bytes on the left, which therefore have 128 added. Each sum starts from minus what that
//! adds to it. It may wrap on the way, and ends right.

use std::arch::x86_64::{
    __m256, __m256i, _MM_HINT_T0, _mm_prefetch, _mm256_add_epi16, _mm256_add_ps, _mm256_andnot_ps, _mm256_cvtepi32_ps,
    _mm256_cvtps_epi32, _mm256_fmadd_ps, _mm256_madd_epi16, _mm256_maddubs_epi16, _mm256_max_ps, _mm256_mul_ps,
    _mm256_packs_epi16, _mm256_packs_epi32, _mm256_permute_ps, _mm256_permutevar8x32_epi32, _mm256_set1_epi8,
    _mm256_set1_epi16, _mm256_set1_epi32, _mm256_set1_ps, _mm256_setzero_ps, _mm256_setzero_si256, _mm256_sub_epi16,
    _mm256_xor_si256,
};

use pulp::cast;
use pulp::x86::V3;

use super::View;

const STRETCH: usize = 128;
/// The instruction takes four values of a stretch at a time.
const STEPS: usize = STRETCH / 4;
const PANEL: usize = 16;
/// The rows whose sums fill the vector registers.
const TILE: usize = 6;
/// So many values of the left operand stay in the second-level cache while every panel passes over them.
const CACHED: usize = 200_000;
/// Rounding 64 values adds at most 4 to their length, and 181² is below 2^15.
const LENGTH: f32 = 177.0;
/// For a value on the left, and for the sum of two neighbours on the right, which the instruction would otherwise clamp.
const LARGEST: f32 = 126.0;

/// One stretch of a panel's columns.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Block {
    /// What the two sums of each column start from.
    starts: [u32; PANEL],
    /// What 1 stands for in each column.
    units: [f32; PANEL],
    /// For each step, four bytes of each column.
    lines: [[u32; PANEL]; STEPS],
}

pub struct Panels {
    /// Each panel's blocks, one panel after another.
    blocks: Vec<Block>,
    inner: usize,
    columns: usize,
    /// The proof that this processor has AVX2 and FMA.
    _simd: V3,
}

/// One stretch of a row.
#[derive(Clone, Copy, Default)]
struct Stretch {
    bytes: [u32; STEPS],
    unit: f32,
}

/// What 1 must stand for, given the squared length of the longer half and the largest value.
#[inline(always)]
fn unit(square: f32, largest: f32) -> f32 {
    // The floor keeps the reciprocal finite, and covers values whose squares are too small for a float.
    larger(larger(square, 1e-30).sqrt() * (1.0 / LENGTH), largest * (1.0 / LARGEST))
}

/// `f32::max` takes three instructions, for its care of NaN.
#[inline(always)]
fn larger(one: f32, other: f32) -> f32 {
    if other > one { other } else { one }
}

/// The nearest integer in two's complement. Adding 1.5 · 2^23 rounds it into the low bits of the float.
#[inline(always)]
fn rounded(value: f32, scale: f32) -> u32 {
    value.mul_add(scale, 12_582_912.0).to_bits() & 0xff
}

impl Stretch {
    /// Signed bytes for the right operand, and unsigned ones for the left.
    #[inline]
    #[target_feature(enable = "avx2,fma")]
    fn new<const IS_RIGHT: bool>(given: &[f32]) -> Self {
        let mut padded;
        let values: &[f32; STRETCH] = match given.first_chunk() {
            Some(whole) => whole,
            None => {
                padded = [0.0; STRETCH];
                padded[..given.len()].copy_from_slice(given);
                &padded
            }
        };
        let mut squares = _mm256_setzero_ps();
        let mut largest = _mm256_setzero_ps();
        let vectors: &[[f32; 8]] = values.as_chunks().0;
        for &vector in vectors {
            let vector: __m256 = cast(vector);
            let sizes = _mm256_andnot_ps(_mm256_set1_ps(-0.0), vector);
            let with_neighbours = _mm256_add_ps(sizes, _mm256_permute_ps::<0b10_11_00_01>(sizes));
            squares = _mm256_fmadd_ps(vector, vector, squares);
            largest = _mm256_max_ps(largest, if IS_RIGHT { with_neighbours } else { sizes });
        }
        let squares: [f32; 8] = cast(squares);
        let half = |first: usize| (squares[first] + squares[first + 1]) + (squares[first + 4] + squares[first + 5]);
        let unit = unit(larger(half(0), half(2)), cast::<_, [f32; 8]>(largest).into_iter().fold(0.0, larger));

        let scale = _mm256_set1_ps(unit.recip());
        let mut bytes = [0; STEPS];
        for (target, four) in bytes.as_chunks_mut::<8>().0.iter_mut().zip(vectors.as_chunks::<4>().0) {
            let whole = |index: usize| _mm256_cvtps_epi32(_mm256_mul_ps(cast(four[index]), scale));
            let packed =
                _mm256_packs_epi16(_mm256_packs_epi32(whole(0), whole(1)), _mm256_packs_epi32(whole(2), whole(3)));
            // Packing interleaves the halves of its vectors.
            let ordered = _mm256_permutevar8x32_epi32(packed, cast([0, 4, 1, 5, 2, 6, 3, 7]));
            *target = cast(if IS_RIGHT { ordered } else { _mm256_xor_si256(ordered, _mm256_set1_epi8(i8::MIN)) });
        }
        Self { bytes, unit }
    }
}

impl Panels {
    pub fn new(matrix: View<'_>, simd: V3) -> Self {
        let mut panels = Self::zeroed(matrix.rows, matrix.columns, simd);
        // SAFETY: `simd` shows that the processor has the instructions that these functions are compiled for.
        unsafe {
            panels.fill_from_columns(matrix);
            panels.find_starts();
        }
        panels
    }

    pub fn transposing(matrix: View<'_>, simd: V3) -> Self {
        let mut panels = Self::zeroed(matrix.columns, matrix.rows, simd);
        // SAFETY: as in `new`.
        unsafe {
            panels.fill_from_rows(matrix);
            panels.find_starts();
        }
        panels
    }

    pub fn add_product(&self, left: View<'_>, target: &mut [f32], stride: usize) {
        debug_assert_eq!(left.columns, self.inner);
        // SAFETY: as in `new`, which was given the same proof.
        unsafe { self.add_with_avx2(left, target, stride) }
    }

    fn zeroed(inner: usize, columns: usize, simd: V3) -> Self {
        let blocks = vec![Block::default(); columns.div_ceil(PANEL) * inner.div_ceil(STRETCH)];
        Self { blocks, inner, columns, _simd: simd }
    }

    fn stretches(&self) -> usize {
        self.inner.div_ceil(STRETCH)
    }

    #[target_feature(enable = "avx2,fma")]
    fn fill_from_rows(&mut self, matrix: View<'_>) {
        let stretches = self.stretches();
        for column in 0..matrix.rows {
            let blocks = &mut self.blocks[column / PANEL * stretches..];
            for (block, values) in blocks.iter_mut().zip(matrix.row(column).chunks(STRETCH)) {
                let stretch = Stretch::new::<true>(values);
                block.units[column % PANEL] = stretch.unit;
                for (line, bytes) in block.lines.iter_mut().zip(stretch.bytes) {
                    line[column % PANEL] = bytes;
                }
            }
        }
    }

    /// Does what [`Stretch::new`] does, for all columns side by side.
    #[target_feature(enable = "avx2,fma")]
    fn fill_from_columns(&mut self, matrix: View<'_>) {
        let stretches = self.stretches();
        let columns = matrix.columns;
        let zeros = vec![0.0; columns];
        let row = |row: usize| if row < matrix.rows { matrix.row(row) } else { &zeros[..columns] };
        let mut bytes = vec![0; columns.next_multiple_of(PANEL)];
        for (stretch, first) in (0..matrix.rows).step_by(STRETCH).enumerate() {
            let steps = || (first..matrix.rows.min(first + STRETCH)).step_by(4);
            let mut squares = [zeros.clone(), zeros.clone()];
            let mut largest = zeros.clone();
            for step in steps() {
                for (half, squares) in squares.iter_mut().enumerate() {
                    let pairs = row(step + 2 * half).iter().zip(row(step + 2 * half + 1));
                    for ((square, largest), (one, other)) in squares.iter_mut().zip(&mut largest).zip(pairs) {
                        *square += one * one + other * other;
                        *largest = larger(*largest, one.abs() + other.abs());
                    }
                }
            }
            let halves = squares[0].iter().zip(&squares[1]);
            let units: Vec<f32> =
                halves.zip(largest).map(|((&one, &other), largest)| unit(larger(one, other), largest)).collect();
            let scales: Vec<f32> = units.iter().map(|unit| unit.recip()).collect();
            for (panel, units) in units.chunks(PANEL).enumerate() {
                self.blocks[panel * stretches + stretch].units[..units.len()].copy_from_slice(units);
            }
            for (line, step) in steps().enumerate() {
                let fours = row(step).iter().zip(row(step + 1)).zip(row(step + 2).iter().zip(row(step + 3)));
                for ((word, &scale), ((&a, &b), (&c, &d))) in bytes.iter_mut().zip(&scales).zip(fours) {
                    *word =
                        rounded(a, scale) | rounded(b, scale) << 8 | rounded(c, scale) << 16 | rounded(d, scale) << 24;
                }
                for (panel, words) in bytes.as_chunks().0.iter().enumerate() {
                    self.blocks[panel * stretches + stretch].lines[line] = *words;
                }
            }
        }
    }

    #[target_feature(enable = "avx2,fma")]
    fn find_starts(&mut self) {
        for block in &mut self.blocks {
            let mut starts = [_mm256_setzero_si256(); 2];
            for &line in &block.lines {
                for (start, right) in starts.iter_mut().zip(cast::<_, [__m256i; 2]>(line)) {
                    *start = _mm256_sub_epi16(*start, _mm256_maddubs_epi16(_mm256_set1_epi8(i8::MIN), right));
                }
            }
            block.starts = cast(starts);
        }
    }

    #[target_feature(enable = "avx2,fma")]
    fn add_with_avx2(&self, left: View<'_>, target: &mut [f32], stride: usize) {
        let at_once = (CACHED / self.inner).clamp(1, 192).next_multiple_of(TILE);
        let stretches = self.stretches();
        let mut rows = Vec::with_capacity(at_once.min(left.rows) * stretches);
        for first in (0..left.rows).step_by(at_once) {
            let count = at_once.min(left.rows - first);
            rows.clear();
            for stretch in 0..stretches {
                for row in first..first + count {
                    rows.push(Stretch::new::<false>(&left.row(row)[stretch * STRETCH..]));
                }
            }
            for (panel, blocks) in self.blocks.chunks_exact(stretches).enumerate() {
                let width = PANEL.min(self.columns - panel * PANEL);
                let mut row = 0;
                while row < count {
                    let tile = Tile { blocks, rows: &rows[row..], count, inner: self.inner, width, stride };
                    let target = &mut target[(first + row) * stride + panel * PANEL..];
                    row += match count - row {
                        1 => tile.add::<1>(target),
                        2 => tile.add::<2>(target),
                        3 => tile.add::<3>(target),
                        4 => tile.add::<4>(target),
                        5 => tile.add::<5>(target),
                        _ => tile.add::<TILE>(target),
                    };
                }
            }
        }
    }
}

/// A few rows of the left operand, and a panel of the right.
struct Tile<'a> {
    blocks: &'a [Block],
    /// From the tile's first row on. A row's stretches are `count` apart.
    rows: &'a [Stretch],
    count: usize,
    inner: usize,
    /// The panel's columns.
    width: usize,
    /// Of the target.
    stride: usize,
}

impl Tile<'_> {
    #[inline]
    #[target_feature(enable = "avx2,fma")]
    fn add<const ROWS: usize>(&self, target: &mut [f32]) -> usize {
        // The target's rows are far apart, so the processor does not fetch them ahead by itself.
        for row in 0..ROWS {
            let first = target.as_ptr().wrapping_add(row * self.stride);
            _mm_prefetch::<_MM_HINT_T0>(first.cast());
            _mm_prefetch::<_MM_HINT_T0>(first.wrapping_add(PANEL - 1).cast());
        }
        let mut totals = [[_mm256_setzero_ps(); 2]; ROWS];
        for (stretch, block) in self.blocks.iter().enumerate() {
            let left = &self.rows[stretch * self.count..][..ROWS];
            let steps = (self.inner - stretch * STRETCH).div_ceil(4).min(STEPS);
            let mut sums = [cast::<_, [__m256i; 2]>(block.starts); ROWS];
            for step in 0..steps {
                let right: [__m256i; 2] = cast(block.lines[step]);
                for row in 0..ROWS {
                    let factors = _mm256_set1_epi32(left[row].bytes[step].cast_signed());
                    for half in 0..2 {
                        sums[row][half] = _mm256_add_epi16(sums[row][half], _mm256_maddubs_epi16(factors, right[half]));
                    }
                }
            }
            let units: [__m256; 2] = cast(block.units);
            for row in 0..ROWS {
                for half in 0..2 {
                    let sum = _mm256_cvtepi32_ps(_mm256_madd_epi16(sums[row][half], _mm256_set1_epi16(1)));
                    let unit = _mm256_mul_ps(units[half], _mm256_set1_ps(left[row].unit));
                    totals[row][half] = _mm256_fmadd_ps(sum, unit, totals[row][half]);
                }
            }
        }
        // Moving the totals into an iterator would copy them askew, which costs a quarter of the time.
        for (row, totals) in totals.iter().enumerate() {
            let target = &mut target[row * self.stride..][..self.width];
            if let ([first, second], _) = target.as_chunks_mut::<8>() {
                *first = cast(_mm256_add_ps(cast(*first), totals[0]));
                *second = cast(_mm256_add_ps(cast(*second), totals[1]));
            } else {
                target.iter_mut().zip(cast::<_, [f32; PANEL]>(*totals)).for_each(|(value, total)| *value += total);
            }
        }
        ROWS
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::nn::product::tests::{Example, examples};

    /// Each example's product, with the right operand packed from its columns and from its transpose.
    fn for_each_product(examples: impl Iterator<Item = Example>, check: impl Fn(&Example, &[f32])) {
        let simd = V3::try_new().expect("this processor has no AVX2");
        for example in examples {
            let right = View::new(&example.right, example.right.len() / example.inner);
            let transposed = Panels::transposing(View::new(&right.transposed(), example.inner), simd);
            for panels in [Panels::new(right, simd), transposed] {
                let mut found = vec![0.0; example.expected.len()];
                panels.add_product(View::new(&example.left, example.inner), &mut found, right.columns);
                check(&example, &found);
            }
        }
    }

    fn length(values: impl Iterator<Item = f32>) -> f32 {
        values.map(|value| value * value).sum::<f32>().sqrt()
    }

    #[test]
    #[ignore = "needs a processor with AVX2"]
    fn is_within_rounding_of_the_schoolbook_product_at_every_edge_of_a_tile_and_a_stretch() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let long = [127, 128, 129, 200, 3072].map(|inner| {
            let mut draw = |count: usize| (0..count).map(|_| random.random_range(-1.0..1.0)).collect();
            Example::new(inner, draw(70 * inner), draw(inner * 17))
        });
        for_each_product(examples().chain(long), |example, found| {
            let error = length(found.iter().zip(&example.expected).map(|(a, b)| a - b));
            let allowed = 0.03 * length(example.expected.iter().copied()) + 0.2;
            assert!(error < allowed, "{error} with an inner size of {}", example.inner);
        });
    }

    #[test]
    #[ignore = "needs a processor with AVX2"]
    fn no_sum_overflows_where_the_operands_point_the_same_way() {
        let patterns: [&[f32]; 6] =
            [&[1.0], &[-3.0, 3.0], &[1.0, 1.0, 0.0, 0.0], &[1e6, 1e6], &[2.0, 0.0, 0.0, 0.0, 0.0], &[0.0]];
        let aligned = patterns.into_iter().flat_map(|pattern| {
            [1, 2, 3, 8, 128, 1000].into_iter().flat_map(|inner| {
                let left: Vec<f32> = pattern.iter().copied().cycle().take(inner).collect();
                [1.0, -1.0].map(|sign| Example::new(inner, left.clone(), left.iter().map(|x| sign * x).collect()))
            })
        });
        for_each_product(aligned, |example, found| {
            let expected = example.expected[0];
            assert!((found[0] - expected).abs() <= 0.03 * expected.abs(), "{found:?} against {expected}");
        });
    }
}
