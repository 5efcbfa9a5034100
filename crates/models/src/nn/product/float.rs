//! The product in 32-bit floats, with the widest vectors of the processor.

use pulp::{Arch, Simd, WithSimd};

use super::View;

/// A matrix cut into panels two SIMD vectors wide, each stored row after row.
pub struct Panels {
    values: Vec<f32>,
    /// Where the panels begin: at a cache line, so that no vector straddles two.
    start: usize,
    rows: usize,
    columns: usize,
}

struct PanelWidth;

impl WithSimd for PanelWidth {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        2 * S::F32_LANES
    }
}

impl Panels {
    fn zeroed(rows: usize, columns: usize, width: usize) -> Self {
        const LINE: usize = 64;
        let mut values = vec![0.0; rows * columns.next_multiple_of(width) + LINE];
        let start = values.as_ptr().align_offset(LINE).min(LINE);
        values.truncate(values.len() - LINE + start);
        Self { values, start, rows, columns }
    }

    pub fn new(matrix: View<'_>) -> Self {
        let width = Arch::new().dispatch(PanelWidth);
        let mut packed = Self::zeroed(matrix.rows, matrix.columns, width);
        let mut targets = packed.values[packed.start..].chunks_exact_mut(width);
        for first in (0..matrix.columns).step_by(width) {
            let last = (first + width).min(matrix.columns);
            for (row, target) in (0..matrix.rows).zip(&mut targets) {
                target[..last - first].copy_from_slice(&matrix.row(row)[first..last]);
            }
        }
        packed
    }

    pub fn transposing(matrix: View<'_>) -> Self {
        let width = Arch::new().dispatch(PanelWidth);
        let mut packed = Self::zeroed(matrix.columns, matrix.rows, width);
        let values = &mut packed.values[packed.start..];
        for row in 0..matrix.rows {
            let panel = &mut values[row / width * width * matrix.columns..][..width * matrix.columns];
            for (target, &value) in panel[row % width..].iter_mut().step_by(width).zip(matrix.row(row)) {
                *target = value;
            }
        }
        packed
    }

    /// Adds `left × self` to the rows of `target`, which are `stride` apart.
    pub fn add_product(&self, left: View<'_>, target: &mut [f32], stride: usize) {
        debug_assert_eq!(left.columns, self.rows);
        Arch::new().dispatch(Product { left, right: self, target, stride });
    }
}

struct Product<'a> {
    left: View<'a>,
    right: &'a Panels,
    target: &'a mut [f32],
    stride: usize,
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        // A block of the left matrix stays in the second-level cache while every panel passes over it.
        const BLOCK_VALUES: usize = 48 * 1024;
        let block = (BLOCK_VALUES / self.right.rows).max(1).next_multiple_of(24);
        let (vectors, _) = S::as_simd_f32s(&self.right.values[self.right.start..]);
        let (pairs, _) = vectors.as_chunks::<2>();
        for first in (0..self.left.rows).step_by(block) {
            let last = (first + block).min(self.left.rows);
            for (index, panel) in pairs.chunks_exact(self.right.rows).enumerate() {
                let column = index * 2 * S::F32_LANES;
                let mut row = first;
                while row < last {
                    // Six rows fill the sixteen vector registers; seven or eight go better as two even tiles.
                    row += match last - row {
                        // AVX-512 has twice as many.
                        8 | 12.. if S::REGISTER_COUNT >= 32 => self.tile::<S, 8>(simd, panel, row, column),
                        1 => self.tile::<S, 1>(simd, panel, row, column),
                        2 => self.tile::<S, 2>(simd, panel, row, column),
                        3 => self.tile::<S, 3>(simd, panel, row, column),
                        4 | 7 | 8 => self.tile::<S, 4>(simd, panel, row, column),
                        5 | 9 => self.tile::<S, 5>(simd, panel, row, column),
                        _ => self.tile::<S, 6>(simd, panel, row, column),
                    };
                }
            }
        }
    }
}

impl Product<'_> {
    #[inline(always)]
    fn tile<S: Simd, const ROWS: usize>(
        &mut self,
        simd: S,
        panel: &[[S::f32s; 2]],
        row: usize,
        column: usize,
    ) -> usize {
        let mut left = [&self.left.values[..0]; ROWS];
        for (offset, values) in left.iter_mut().enumerate() {
            *values = &self.left.row(row + offset)[..panel.len()];
        }
        let mut sums = [[simd.splat_f32s(0.0); 2]; ROWS];
        for (inner, right) in panel.iter().enumerate() {
            for offset in 0..ROWS {
                let factor = simd.splat_f32s(left[offset][inner]);
                sums[offset][0] = simd.mul_add_e_f32s(factor, right[0], sums[offset][0]);
                sums[offset][1] = simd.mul_add_e_f32s(factor, right[1], sums[offset][1]);
            }
        }
        let width = (2 * S::F32_LANES).min(self.right.columns - column);
        for (offset, [first, second]) in sums.into_iter().enumerate() {
            let target = &mut self.target[(row + offset) * self.stride + column..][..width];
            match S::as_mut_simd_f32s(target) {
                ([one, two], _) => {
                    *one = simd.add_f32s(*one, first);
                    *two = simd.add_f32s(*two, second);
                }
                ([one], rest) => {
                    *one = simd.add_f32s(*one, first);
                    simd.partial_store_f32s(rest, simd.add_f32s(simd.partial_load_f32s(rest), second));
                }
                (_, rest) => simd.partial_store_f32s(rest, simd.add_f32s(simd.partial_load_f32s(rest), first)),
            }
        }
        ROWS
    }
}
