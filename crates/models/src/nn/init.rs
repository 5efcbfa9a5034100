//! The values that training starts from.

use std::ops::Range;

use rand::Rng;
use rand_distr::StandardNormal;

use super::fused::dot;

#[derive(Debug, Clone)]
pub enum Init {
    Zeros,
    /// Ones in these columns, and zeros in the others.
    Ones(Range<usize>),
    Normal,
    Glorot,
    /// An orthogonal matrix for each run of `block` columns, that is, for each gate.
    Orthogonal {
        block: usize,
    },
}

impl Init {
    pub fn draw(&self, shape: &[usize], random: &mut impl Rng) -> Vec<f32> {
        let size: usize = shape.iter().product();
        let columns = shape.last().copied().unwrap_or(1);
        let rows = size / columns;
        match self {
            Self::Zeros => vec![0.0; size],
            Self::Ones(ones) => (0..size).map(|index| f32::from(ones.contains(&(index % columns)))).collect(),
            Self::Normal => (0..size).map(|_| random.sample(StandardNormal)).collect(),
            Self::Glorot => {
                let bound = (6.0 / (rows + columns) as f32).sqrt();
                (0..size).map(|_| random.random_range(-bound..bound)).collect()
            }
            &Self::Orthogonal { block } => {
                let bases: Vec<_> =
                    (0..columns / block).map(|_| orthonormal(rows.min(block), rows.max(block), random)).collect();
                let value = |row: usize, column: usize| {
                    let basis = &bases[column / block];
                    let column = column % block;
                    if rows >= block { basis[column][row] } else { basis[row][column] }
                };
                (0..size).map(|index| value(index / columns, index % columns)).collect()
            }
        }
    }
}

/// Random orthonormal vectors, by Gram-Schmidt.
fn orthonormal(count: usize, length: usize, random: &mut impl Rng) -> Vec<Vec<f32>> {
    let mut basis: Vec<Vec<f32>> = Vec::with_capacity(count);
    for _ in 0..count {
        let mut vector = Init::Normal.draw(&[length], random);
        for other in &basis {
            let overlap = dot(&vector, other);
            vector.iter_mut().zip(other).for_each(|(value, other)| *value -= overlap * other);
        }
        let norm = dot(&vector, &vector).sqrt();
        basis.push(vector.into_iter().map(|value| value / norm).collect());
    }
    basis
}
