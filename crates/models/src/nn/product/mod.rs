//! A single-threaded matrix product whose right operand is laid out once and used many times.
//!
//! A general BLAS repacks the recurrent weights at every step of a sentence, which costs more than multiplying a few
//! rows by them. It also starts threads, where here each core already has a batch of its own.

#[cfg(target_arch = "x86_64")]
mod bytes;
mod float;
#[cfg(target_arch = "x86_64")]
mod integer;

use super::Backend;

/// Rows of a matrix within a larger buffer.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub columns: usize,
    pub stride: usize,
}

impl<'a> View<'a> {
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, rows: values.len() / columns, columns, stride: columns }
    }

    /// `columns` of each row, from the column `first` on.
    pub fn band(self, first: usize, columns: usize) -> Self {
        Self { values: &self.values[first..], columns, ..self }
    }

    fn row(self, row: usize) -> &'a [f32] {
        &self.values[row * self.stride..][..self.columns]
    }

    pub fn transposed(self) -> Vec<f32> {
        const BLOCK: usize = 16;
        let mut values = vec![0.0; self.rows * self.columns];
        for first in (0..self.rows).step_by(BLOCK) {
            let rows = first..(first + BLOCK).min(self.rows);
            for (column, target) in values.chunks_exact_mut(self.rows).enumerate() {
                for row in rows.clone() {
                    target[row] = self.values[row * self.stride + column];
                }
            }
        }
        values
    }
}

/// The right operand of a product, laid out for a backend's kernel.
pub enum Packed {
    Float(float::Panels),
    #[cfg(target_arch = "x86_64")]
    Integer(integer::Panels),
    #[cfg(target_arch = "x86_64")]
    Bytes(bytes::Panels),
}

impl Packed {
    pub fn new(matrix: View<'_>, backend: Backend) -> Self {
        match backend {
            #[cfg(target_arch = "x86_64")]
            Backend::Integer if let Some(simd) = integer::where_quicker() => {
                Self::Integer(integer::Panels::new(matrix, simd))
            }
            #[cfg(target_arch = "x86_64")]
            Backend::Bytes if let Some(simd) = pulp::x86::V3::try_new() => {
                Self::Bytes(bytes::Panels::new(matrix, simd))
            }
            _ => Self::Float(float::Panels::new(matrix)),
        }
    }

    /// Packs the transpose of `matrix`.
    pub fn transposing(matrix: View<'_>, backend: Backend) -> Self {
        match backend {
            #[cfg(target_arch = "x86_64")]
            Backend::Integer if let Some(simd) = integer::where_quicker() => {
                Self::Integer(integer::Panels::transposing(matrix, simd))
            }
            #[cfg(target_arch = "x86_64")]
            Backend::Bytes if let Some(simd) = pulp::x86::V3::try_new() => {
                Self::Bytes(bytes::Panels::transposing(matrix, simd))
            }
            _ => Self::Float(float::Panels::transposing(matrix)),
        }
    }

    /// Adds `left × self` to the rows of `target`, which are `stride` apart.
    pub fn add_product(&self, left: View<'_>, target: &mut [f32], stride: usize) {
        match self {
            Self::Float(panels) => panels.add_product(left, target, stride),
            #[cfg(target_arch = "x86_64")]
            Self::Integer(panels) => panels.add_product(left, target, stride),
            #[cfg(target_arch = "x86_64")]
            Self::Bytes(panels) => panels.add_product(left, target, stride),
        }
    }

    /// `left × self`, which has `columns` columns.
    pub fn product(&self, left: View<'_>, columns: usize) -> Vec<f32> {
        let mut target = vec![0.0; left.rows * columns];
        self.add_product(left, &mut target, columns);
        target
    }
}

/// `leftᵀ × right`, the gradient of a layer's weights.
pub fn transposed_product(left: View<'_>, right: View<'_>, backend: Backend) -> Vec<f32> {
    Packed::new(right, backend).product(View::new(&left.transposed(), left.rows), right.columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    pub struct Example {
        /// The columns of `left`, and the rows of `right`.
        pub inner: usize,
        pub left: Vec<f32>,
        pub right: Vec<f32>,
        pub expected: Vec<f32>,
    }

    /// Products in sizes that meet every edge of a tile.
    pub fn examples() -> impl Iterator<Item = Example> {
        let sizes = (1..=21).flat_map(|rows| [1, 7, 8, 9, 16, 27, 32, 70].map(|columns| (rows, 4 + rows % 2, columns)));
        sizes.map(|(rows, inner, columns)| {
            let left: Vec<f32> = (0..rows * inner).map(|index| (index % 7) as f32 - 3.0).collect();
            let right: Vec<f32> = (0..inner * columns).map(|index| (index % 11) as f32 - 5.0).collect();
            Example::new(inner, left, right)
        })
    }

    impl Example {
        pub fn new(inner: usize, left: Vec<f32>, right: Vec<f32>) -> Self {
            let columns = right.len() / inner;
            let cell = |index: usize| {
                (0..inner).map(|k| left[index / columns * inner + k] * right[k * columns + index % columns]).sum()
            };
            let expected = (0..left.len() / inner * columns).map(cell).collect();
            Self { inner, left, right, expected }
        }
    }

    #[test]
    fn equals_the_schoolbook_product_at_every_edge_of_a_tile() {
        for Example { inner, left, right, expected } in examples() {
            let columns = right.len() / inner;
            let fused = Backend::Fused;
            let left = View::new(&left, inner);
            let right = View::new(&right, columns);
            assert_eq!(Packed::new(right, fused).product(left, columns), expected);
            let transposed = Packed::transposing(View::new(&right.transposed(), inner), fused);
            assert_eq!(transposed.product(left, columns), expected);
            assert_eq!(transposed_product(View::new(&left.transposed(), left.rows), right, fused), expected);
        }
    }
}
