//! The small layers that the others are made of, each with a plain and a fused form.

use std::sync::{Arc, OnceLock};

use candle_core::{Result, Tensor};

use super::fused::{Computed, dot, sum, vectorised, with_values};
use super::product::{Packed, View, transposed_product};
use super::{Backend, Init, Parameters};

/// A weight matrix, stored `[inputs, outputs]`, that remembers its packed layouts.
#[derive(Clone)]
pub struct Matrix {
    pub tensor: Tensor,
    layouts: Arc<Layouts>,
}

/// Each is packed when it is first needed.
#[derive(Default)]
struct Layouts {
    direct: OnceLock<Packed>,
    transposed: OnceLock<Packed>,
}

impl Matrix {
    pub fn new(tensor: Tensor) -> Self {
        Self { tensor, layouts: Arc::default() }
    }

    /// A matrix must always be asked with the same backend.
    pub fn packed(&self, backend: Backend) -> Result<&Packed> {
        self.pack_once(&self.layouts.direct, |view| Packed::new(view, backend))
    }

    pub fn packed_transpose(&self, backend: Backend) -> Result<&Packed> {
        self.pack_once(&self.layouts.transposed, |view| Packed::transposing(view, backend))
    }

    fn pack_once<'a>(&self, slot: &'a OnceLock<Packed>, pack: impl FnOnce(View<'_>) -> Packed) -> Result<&'a Packed> {
        if let Some(packed) = slot.get() {
            return Ok(packed);
        }
        let columns = self.tensor.dim(1)?;
        with_values(&self.tensor, |values| slot.get_or_init(|| pack(View::new(values, columns))))
    }
}

fn column_sums(values: &[f32], columns: usize) -> Vec<f32> {
    let mut sums = vec![0.0; columns];
    for row in values.chunks_exact(columns) {
        sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
    }
    sums
}

pub struct Linear {
    pub(super) weight: Matrix,
    bias: Tensor,
}

impl Linear {
    pub fn new(
        parameters: &mut Parameters<'_>,
        name: &str,
        [inputs, outputs]: [usize; 2],
        weight: Init,
        bias: Init,
    ) -> Result<Self> {
        Ok(Self {
            weight: Matrix::new(parameters(&format!("{name}.weight"), &[inputs, outputs], weight)?),
            bias: parameters(&format!("{name}.bias"), &[outputs], bias)?,
        })
    }

    /// With Glorot's weights and no bias to start from.
    pub fn standard(parameters: &mut Parameters<'_>, name: &str, shape: [usize; 2]) -> Result<Self> {
        Self::new(parameters, name, shape, Init::Glorot, Init::Zeros)
    }

    /// Keeps the weights only in the layout that `backend` multiplies by. The layer can then no longer be trained.
    pub fn frozen(mut self, backend: Backend) -> Result<Self> {
        if backend.is_fused() {
            self.weight.packed(backend)?;
            self.weight.tensor = Tensor::new(0f32, self.bias.device())?;
        }
        Ok(self)
    }

    /// A fused backend's result, row after row.
    pub fn values(&self, input: &Tensor, backend: Backend) -> Result<Vec<f32>> {
        let inputs = input.dim(1)?;
        let mut output = Vec::new();
        with_values(input, |values| self.write(View::new(values, inputs), &mut output, backend))??;
        Ok(output)
    }

    /// Replaces `output` with a fused backend's result.
    pub(super) fn write(&self, input: View<'_>, output: &mut Vec<f32>, backend: Backend) -> Result<()> {
        output.clear();
        output.reserve(input.rows * self.bias.elem_count());
        with_values(&self.bias, |bias| (0..input.rows).for_each(|_| output.extend_from_slice(bias)))?;
        self.weight.packed(backend)?.add_product(input, output, self.bias.elem_count());
        Ok(())
    }

    /// Adds a fused backend's result to `output`.
    pub(super) fn add(&self, input: View<'_>, output: &mut [f32], backend: Backend) -> Result<()> {
        with_values(&self.bias, |bias| {
            for row in output.chunks_exact_mut(bias.len()) {
                row.iter_mut().zip(bias).for_each(|(value, bias)| *value += bias);
            }
        })?;
        self.weight.packed(backend)?.add_product(input, output, self.bias.elem_count());
        Ok(())
    }

    pub fn apply(&self, input: &Tensor, backend: Backend) -> Result<Tensor> {
        if !backend.is_fused() {
            return input.matmul(&self.weight.tensor)?.broadcast_add(&self.bias);
        }
        let (rows, inputs) = input.dims2()?;
        let outputs = self.bias.elem_count();
        let output = self.values(input, backend)?;
        let saved = input.detach();
        let weight = self.weight.clone();
        let backward = move |gradient: &[f32]| {
            let above = View::new(gradient, outputs);
            let for_weight =
                with_values(&saved, |values| transposed_product(View::new(values, inputs), above, backend))?;
            Ok([weight.packed_transpose(backend)?.product(above, inputs), for_weight, column_sums(gradient, outputs)])
        };
        input.apply_op3(&self.weight.tensor, &self.bias, Computed::new(output, (rows, outputs), backward))
    }
}

pub struct LayerNorm {
    scale: Tensor,
    shift: Tensor,
    epsilon: f32,
}

impl LayerNorm {
    pub fn new(parameters: &mut Parameters<'_>, name: &str, width: usize) -> Result<Self> {
        Ok(Self {
            scale: parameters(&format!("{name}.scale"), &[width], Init::Ones(0..width))?,
            shift: parameters(&format!("{name}.shift"), &[width], Init::Zeros)?,
            epsilon: 1e-5,
        })
    }

    pub fn with_epsilon(self, epsilon: f32) -> Self {
        Self { epsilon, ..self }
    }

    /// Gives a row the mean 0 and the spread 1, and returns the spread that it had.
    #[inline(always)]
    fn standardise(&self, row: &mut [f32]) -> f32 {
        let mean = sum(row) / row.len() as f32;
        row.iter_mut().for_each(|value| *value -= mean);
        let spread = (dot(row, row) / row.len() as f32 + self.epsilon).sqrt();
        let factor = spread.recip();
        row.iter_mut().for_each(|value| *value *= factor);
        spread
    }

    pub(super) fn apply_in_place(&self, values: &mut [f32]) -> Result<()> {
        let scale = self.scale.to_vec1::<f32>()?;
        let shift = self.shift.to_vec1::<f32>()?;
        vectorised(
            #[inline(always)]
            || {
                for row in values.chunks_exact_mut(scale.len()) {
                    self.standardise(row);
                    for ((value, scale), shift) in row.iter_mut().zip(&scale).zip(&shift) {
                        *value = *value * scale + shift;
                    }
                }
            },
        );
        Ok(())
    }

    pub fn apply(&self, input: &Tensor, backend: Backend) -> Result<Tensor> {
        if !backend.is_fused() {
            // candle's quicker `layer_norm` passes no gradient.
            return candle_nn::ops::layer_norm_slow(input, &self.scale, &self.shift, self.epsilon);
        }
        let (rows, width) = input.dims2()?;
        let scale = self.scale.to_vec1::<f32>()?;
        let shift = self.shift.to_vec1::<f32>()?;

        let mut normal = with_values(input, <[f32]>::to_vec)?;
        let mut spreads = Vec::with_capacity(rows);
        let mut output = Vec::with_capacity(normal.len());
        vectorised(
            #[inline(always)]
            || {
                for row in normal.chunks_exact_mut(width) {
                    let spread = self.standardise(row);
                    output.extend(
                        row.iter().zip(&scale).zip(&shift).map(|((value, scale), shift)| value * scale + shift),
                    );
                    spreads.push(spread);
                }
            },
        );
        let backward = move |gradient: &[f32]| {
            let mut for_input = gradient.to_vec();
            let mut for_scale = vec![0.0; width];
            let rows = for_input.chunks_exact_mut(width).zip(normal.chunks_exact(width)).zip(&spreads);
            vectorised(
                #[inline(always)]
                || {
                    for ((row, normal), spread) in rows {
                        for (((value, normal), scale), total) in
                            row.iter_mut().zip(normal).zip(&scale).zip(&mut for_scale)
                        {
                            *total += *value * normal;
                            *value *= scale;
                        }
                        let mean = sum(row) / width as f32;
                        let along = dot(row, normal) / width as f32;
                        for (value, normal) in row.iter_mut().zip(normal) {
                            *value = (*value - mean - normal * along) / spread;
                        }
                    }
                },
            );
            Ok([for_input, for_scale, column_sums(gradient, width)])
        };
        input.apply_op3(&self.scale, &self.shift, Computed::new(output, (rows, width), backward))
    }
}
