//! A low-rank adapter (Hu et al. 2022): a trained change `downᵀ × up` to the weights of a frozen linear layer.

use candle_core::{Result, Tensor};

use super::fused::{Computed, with_values};
use super::layers::Matrix;
use super::product::{View, transposed_product};
use super::storage::{Tensors, restore};
use super::{Backend, Init, Linear, Parameters};

/// Both matrices have a row for each rank, so that eight-bit storage needs few steps.
pub struct Adapter {
    down: Matrix,
    up: Matrix,
}

impl Adapter {
    /// It starts by changing nothing.
    pub fn new(
        parameters: &mut Parameters<'_>,
        layer: &str,
        [inputs, outputs]: [usize; 2],
        rank: usize,
    ) -> Result<Self> {
        Ok(Self {
            down: Matrix::new(parameters(&format!("{layer}.down"), &[rank, inputs], Init::Glorot)?),
            up: Matrix::new(parameters(&format!("{layer}.up"), &[rank, outputs], Init::Zeros)?),
        })
    }

    /// What `base` would give if the adapter were merged into it. A fused backend finds no gradient for `base` itself.
    pub fn apply(&self, base: &Linear, input: &Tensor, backend: Backend) -> Result<Tensor> {
        if !backend.is_fused() {
            return base.apply(input, backend)? + input.matmul(&self.down.tensor.t()?)?.matmul(&self.up.tensor)?;
        }
        // Rounding the wide operand to integers would take longer than these narrow products do in floats.
        const NARROW: Backend = Backend::Fused;
        let (rows, inputs) = input.dims2()?;
        let (rank, outputs) = self.up.tensor.dims2()?;
        let to_rank = self.down.packed_transpose(NARROW)?;
        let narrowed = with_values(input, |values| to_rank.product(View::new(values, inputs), rank))?;
        let mut output = base.values(input, backend)?;
        self.up.packed(NARROW)?.add_product(View::new(&narrowed, rank), &mut output, outputs);

        let saved = input.detach();
        let weight = base.weight.clone();
        let down = self.down.clone();
        let up = self.up.clone();
        let backward = move |gradient: &[f32]| {
            let above = View::new(gradient, outputs);
            let for_narrowed = up.packed_transpose(NARROW)?.product(above, rank);
            let for_narrowed = View::new(&for_narrowed, rank);
            let mut for_input = weight.packed_transpose(backend)?.product(above, inputs);
            down.packed(NARROW)?.add_product(for_narrowed, &mut for_input, inputs);
            let for_down =
                with_values(&saved, |values| transposed_product(for_narrowed, View::new(values, inputs), NARROW))?;
            Ok([for_input, for_down, transposed_product(View::new(&narrowed, rank), above, NARROW)])
        };
        input.apply_op3(&self.down.tensor, &self.up.tensor, Computed::new(output, (rows, outputs), backward))
    }
}

/// The pretrained tensor `name`, with its stored adapter added if it is a layer's weights.
pub fn merged(name: &str, pretrained: Tensor, adapters: &Tensors) -> Result<Tensor> {
    let Some(layer) = name.strip_suffix(".weight") else { return Ok(pretrained) };
    let down = restore(adapters, &format!("{layer}.down"))?;
    let up = restore(adapters, &format!("{layer}.up"))?;
    pretrained + down.t()?.matmul(&up)?
}
