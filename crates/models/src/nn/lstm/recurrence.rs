//! The highway LSTM's loop over time as one CPU operation with its own backward pass.
//!
//! `Lstm::plain` is the same computation in tensor operations, and this one's test oracle.

use std::ops::Range;

use candle_core::{Result, Tensor};

use super::GATES;
use super::packing::Step;
use crate::nn::Backend;
use crate::nn::fused::{Computed, sigmoid, tanh, vectorised, with_values};
use crate::nn::layers::Matrix;
use crate::nn::product::{Packed, View, transposed_product};

/// What the forward pass leaves for the backward pass. Each buffer has a row for each word.
struct Trace {
    width: usize,
    backend: Backend,
    walk: Vec<Step>,
    mask: Vec<f32>,
    /// The five activated gates and `Wx`.
    gates: Vec<f32>,
    cells: Vec<f32>,
    previous_cells: Vec<f32>,
    previous_states: Vec<f32>,
}

pub fn apply(
    projected: &Tensor,
    recurrent: &Matrix,
    walk: Vec<Step>,
    mask: Vec<f32>,
    backend: Backend,
) -> Result<Tensor> {
    let rows = projected.dim(0)?;
    let width = recurrent.tensor.dim(0)?;
    let zeros = || vec![0.0; rows * width];
    let gates = with_values(projected, <[f32]>::to_vec)?;
    let mut trace =
        Trace { width, backend, walk, mask, gates, cells: zeros(), previous_cells: zeros(), previous_states: zeros() };
    let states = trace.forward(recurrent.packed(backend)?);
    let weights = recurrent.clone();
    let backward = move |gradient: &[f32]| Ok(trace.backward(gradient, weights.packed_transpose(backend)?));
    projected.apply_op2(&recurrent.tensor, Computed::new(states, (rows, width), backward))
}

/// The states alone. `sources` gives each word's row of `projected`, where words share rows.
pub fn states(
    mut projected: Vec<f32>,
    sources: Option<&[usize]>,
    recurrent: &Packed,
    walk: &[Step],
    width: usize,
) -> Vec<f32> {
    let stride = (GATES + 1) * width;
    let lengths = || walk.iter().map(|step| step.rows.len());
    let mut states = vec![0.0; lengths().sum::<usize>() * width];
    // A row for each sequence, which is zero until that begins.
    let mut before = vec![0.0; lengths().max().unwrap_or(0) * width];
    let mut cells = before.clone();
    let mut gathered = Vec::new();
    let mask = vec![1.0; width];
    for Step { rows, feeding } in walk {
        let gates = match sources {
            Some(sources) => {
                gathered.clear();
                sources[rows.clone()]
                    .iter()
                    .for_each(|row| gathered.extend_from_slice(&projected[row * stride..][..stride]));
                &mut gathered[..]
            }
            None => &mut projected[scaled(rows, stride)],
        };
        recurrent.add_product(View::new(&states[scaled(feeding, width)], width), gates, stride);
        let outputs = cells.chunks_exact_mut(width).zip(states[scaled(rows, width)].chunks_exact_mut(width));
        for ((gates, before), (cell, state)) in
            gates.chunks_exact_mut(stride).zip(before.chunks_exact(width)).zip(outputs)
        {
            vectorised(
                #[inline(always)]
                || step_forward(gates, before, &mask, cell, state),
            );
        }
        std::mem::swap(&mut before, &mut cells);
    }
    states
}

fn scaled(rows: &Range<usize>, width: usize) -> Range<usize> {
    rows.start * width..rows.end * width
}

#[inline(always)]
fn blocks(row: &[f32], width: usize) -> [&[f32]; GATES + 1] {
    let block = |index: usize| &row[index * width..][..width];
    [block(0), block(1), block(2), block(3), block(4), block(5)]
}

impl Trace {
    fn forward(&mut self, recurrent: &Packed) -> Vec<f32> {
        let width = self.width;
        let stride = (GATES + 1) * self.width;
        let mut states = vec![0.0; self.cells.len()];
        for Step { rows, feeding } in &self.walk {
            let fed = scaled(&(rows.start..rows.start + feeding.len()), width);
            let feeding = scaled(feeding, width);
            self.previous_states[fed.clone()].copy_from_slice(&states[feeding.clone()]);
            self.previous_cells[fed].copy_from_slice(&self.cells[feeding.clone()]);
            recurrent.add_product(View::new(&states[feeding], width), &mut self.gates[scaled(rows, stride)], stride);
            for (sequence, row) in rows.clone().enumerate() {
                let at = scaled(&(row..row + 1), width);
                let gates = &mut self.gates[row * stride..][..stride];
                let mask = &self.mask[sequence * width..];
                let before = &self.previous_cells[at.clone()];
                let cell = &mut self.cells[at.clone()];
                let state = &mut states[at];
                vectorised(
                    #[inline(always)]
                    || step_forward(gates, before, mask, cell, state),
                );
            }
        }
        states
    }

    /// The gradients of the projected input and of the recurrent weights.
    fn backward(&self, gradient: &[f32], transposed: &Packed) -> [Vec<f32>; 2] {
        let width = self.width;
        let stride = (GATES + 1) * self.width;
        let mut for_states = gradient.to_vec();
        let mut for_cells = vec![0.0; self.cells.len()];
        let mut for_gates = vec![0.0; self.gates.len()];
        for Step { rows, feeding } in self.walk.iter().rev() {
            for (sequence, row) in rows.clone().enumerate() {
                let at = scaled(&(row..row + 1), width);
                let above = &for_states[at.clone()];
                let for_cell = &mut for_cells[at];
                let target = &mut for_gates[row * stride..][..stride];
                vectorised(
                    #[inline(always)]
                    || self.step_backward(row, sequence, above, for_cell, target),
                );
            }
            let fed = rows.start..rows.start + feeding.len();
            for_cells.copy_within(scaled(&fed, width), feeding.start * width);
            let above = View::new(&for_gates[scaled(&fed, stride)], stride).band(0, GATES * width);
            transposed.add_product(above, &mut for_states[scaled(feeding, width)], width);
        }
        let for_weights = transposed_product(
            View::new(&self.previous_states, width),
            View::new(&for_gates, stride).band(0, GATES * width),
            self.backend,
        );
        [for_gates, for_weights]
    }

    /// Fills `target` with the gates' gradients, and turns `for_cell` into the gradient of the previous cell.
    #[inline(always)]
    fn step_backward(&self, row: usize, sequence: usize, above: &[f32], for_cell: &mut [f32], target: &mut [f32]) {
        let width = self.width;
        let [input, forget, candidate, output, highway, carried] = blocks(&self.gates[row * target.len()..], width);
        let cell = &self.cells[row * width..][..width];
        let before = &self.previous_cells[row * width..][..width];
        let mask = &self.mask[sequence * width..][..width];
        let above = &above[..width];
        let for_cell = &mut for_cell[..width];
        let (for_input, rest) = target.split_at_mut(width);
        let (for_forget, rest) = rest.split_at_mut(width);
        let (for_candidate, rest) = rest.split_at_mut(width);
        let (for_output, rest) = rest.split_at_mut(width);
        let (for_highway, rest) = rest.split_at_mut(width);
        let for_carried = &mut rest[..width];
        for unit in 0..width {
            let for_state = above[unit] * mask[unit];
            let squashed = tanh(cell[unit]);
            let o = output[unit];
            let r = highway[unit];
            for_carried[unit] = for_state * (1.0 - r);
            for_highway[unit] = for_state * (o * squashed - carried[unit]) * r * (1.0 - r);
            for_output[unit] = for_state * r * squashed * o * (1.0 - o);
            for_cell[unit] += for_state * r * o * (1.0 - squashed * squashed);
        }
        for unit in 0..width {
            let i = input[unit];
            let f = forget[unit];
            let g = candidate[unit];
            for_input[unit] = for_cell[unit] * g * i * (1.0 - i);
            for_forget[unit] = for_cell[unit] * before[unit] * f * (1.0 - f);
            for_candidate[unit] = for_cell[unit] * i * (1.0 - g * g);
            for_cell[unit] *= f;
        }
    }
}

#[inline(always)]
fn step_forward(gates: &mut [f32], before: &[f32], mask: &[f32], cell: &mut [f32], state: &mut [f32]) {
    let width = cell.len();
    for block in [0..2 * width, 3 * width..GATES * width] {
        for value in &mut gates[block] {
            *value = sigmoid(*value);
        }
    }
    for value in &mut gates[2 * width..3 * width] {
        *value = tanh(*value);
    }
    let [input, forget, candidate, output, highway, carried] = blocks(gates, width);
    let before = &before[..width];
    let mask = &mask[..width];
    let state = &mut state[..width];
    for unit in 0..width {
        cell[unit] = input[unit] * candidate[unit] + forget[unit] * before[unit];
        state[unit] =
            (highway[unit] * output[unit] * tanh(cell[unit]) + (1.0 - highway[unit]) * carried[unit]) * mask[unit];
    }
}
