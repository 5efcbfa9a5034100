//! Lets a plain Rust function over slices take part in candle's backward pass as one operation.

use std::sync::Mutex;

use candle_core::{CpuStorage, CustomOp1, CustomOp2, CustomOp3, Layout, Result, Shape, Storage, Tensor, bail};

/// Lends a CPU tensor's values, in row order, to `work`.
pub fn with_values<T>(tensor: &Tensor, work: impl FnOnce(&[f32]) -> T) -> Result<T> {
    let tensor = tensor.contiguous()?;
    let (storage, layout) = tensor.storage_and_layout();
    match (&*storage, layout.contiguous_offsets()) {
        (Storage::Cpu(values), Some((start, end))) => Ok(work(&values.as_slice()?[start..end])),
        _ => bail!("a fused operation needs its input on the CPU"),
    }
}

/// Runs `work` with the widest vector instructions of this processor. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// A sum in eight lanes, which the compiler can vectorise where a single running sum would forbid it.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let (a_blocks, a_rest) = a.as_chunks::<8>();
    let (b_blocks, b_rest) = b.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..8 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

#[inline(always)]
pub fn sum(values: &[f32]) -> f32 {
    let (blocks, rest) = values.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for block in blocks {
        for lane in 0..8 {
            lanes[lane] += block[lane];
        }
    }
    lanes.iter().sum::<f32>() + rest.iter().sum::<f32>()
}

/// The exponential of a value from -30 to 30, without the library call that would keep a loop from being vectorised.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // exp(x) = 2^n · exp(r) with |r| ≤ ln 2 / 2. Adding 1.5 · 2^23 rounds n into the low bits of the float.
    const ROUNDER: f32 = 12_582_912.0;
    let exponent = x.clamp(-30.0, 30.0);
    let rounded = exponent * std::f32::consts::LOG2_E + ROUNDER;
    let r = exponent - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let series =
        1.0 + r * (1.0 + r * (1.0 / 2.0 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0))))));
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

/// Turns scores into probabilities, and returns the logarithm of the sum of their exponentials.
#[inline(always)]
pub fn softmax(scores: &mut [f32]) -> f32 {
    let largest = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    for score in &mut *scores {
        *score = exp(*score - largest);
    }
    let sum: f32 = scores.iter().sum();
    for score in scores {
        *score /= sum;
    }
    largest + sum.ln()
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

/// The result of an operation that has already run, with the function from its gradient to those of its inputs.
pub struct Computed<F> {
    output: Mutex<Vec<f32>>,
    shape: Shape,
    backward: F,
}

impl<F> Computed<F> {
    pub fn new<const INPUTS: usize>(output: Vec<f32>, shape: impl Into<Shape>, backward: F) -> Self
    where
        F: Fn(&[f32]) -> Result<[Vec<f32>; INPUTS]>,
    {
        Self { output: Mutex::new(output), shape: shape.into(), backward }
    }

    fn take(&self) -> Result<(CpuStorage, Shape)> {
        let Ok(mut output) = self.output.lock() else { bail!("a fused operation's output is poisoned") };
        Ok((CpuStorage::F32(std::mem::take(&mut output)), self.shape.clone()))
    }
}

fn shaped_like(input: &Tensor, gradient: Vec<f32>) -> Result<Option<Tensor>> {
    Tensor::from_vec(gradient, input.shape(), input.device()).map(Some)
}

impl<F: Fn(&[f32]) -> Result<[Vec<f32>; 1]>> CustomOp1 for Computed<F> {
    fn name(&self) -> &'static str {
        "fused"
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout) -> Result<(CpuStorage, Shape)> {
        self.take()
    }

    fn bwd(&self, input: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let [for_input] = with_values(gradient, &self.backward)??;
        shaped_like(input, for_input)
    }
}

impl<F: Fn(&[f32]) -> Result<[Vec<f32>; 2]>> CustomOp2 for Computed<F> {
    fn name(&self) -> &'static str {
        "fused"
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout, _: &CpuStorage, _: &Layout) -> Result<(CpuStorage, Shape)> {
        self.take()
    }

    fn bwd(&self, a: &Tensor, b: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let [for_a, for_b] = with_values(gradient, &self.backward)??;
        Ok((shaped_like(a, for_a)?, shaped_like(b, for_b)?))
    }
}

impl<F: Fn(&[f32]) -> Result<[Vec<f32>; 3]>> CustomOp3 for Computed<F> {
    fn name(&self) -> &'static str {
        "fused"
    }

    fn cpu_fwd(
        &self,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        self.take()
    }

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        c: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let [for_a, for_b, for_c] = with_values(gradient, &self.backward)??;
        Ok((shaped_like(a, for_a)?, shaped_like(b, for_b)?, shaped_like(c, for_c)?))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn activations_match_the_standard_library() {
        for x in (-4000..4000).map(|step| step as f32 / 100.0) {
            assert!((super::sigmoid(x) - 1.0 / (1.0 + (-x).exp())).abs() < 1e-6, "{x}");
            assert!((super::tanh(x) - x.tanh()).abs() < 1e-6, "{x}");
        }
    }
}
