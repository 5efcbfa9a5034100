//! The GELU activation.

use candle_core::{Result, Tensor};

use super::Backend;
use super::fused::{Computed, exp, vectorised, with_values};

/// The standard normal distribution function, by Abramowitz and Stegun's formula 7.1.28, which can be vectorised.
#[inline(always)]
fn normal_below(value: f32) -> f32 {
    const SERIES: [f32; 7] =
        [0.000_043_063_8, 0.000_276_567_2, 0.000_152_014_3, 0.009_270_527, 0.042_282_01, 0.070_523_08, 1.0];
    let x = (value.abs() * std::f32::consts::FRAC_1_SQRT_2).min(5.0);
    let base = SERIES.iter().fold(0.0, |sum, factor| sum * x + factor);
    let tail = 0.5 / (0..4).fold(base, |power, _| power * power);
    if value > 0.0 { 1.0 - tail } else { tail }
}

pub(super) fn gelu_in_place(values: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for value in values {
                *value *= normal_below(*value);
            }
        },
    );
}

pub fn gelu(input: &Tensor, backend: Backend) -> Result<Tensor> {
    /// The standard normal density at 0.
    const PEAK: f32 = 0.398_942_3;
    if !backend.is_fused() {
        return input.gelu_erf();
    }
    let mut output = with_values(input, <[f32]>::to_vec)?;
    gelu_in_place(&mut output);
    let saved = input.detach();
    let backward = move |gradient: &[f32]| {
        let mut for_input = gradient.to_vec();
        with_values(&saved, |values| {
            vectorised(
                #[inline(always)]
                || {
                    for (slope, &value) in for_input.iter_mut().zip(values) {
                        *slope *= normal_below(value) + value * PEAK * exp(-0.5 * value * value);
                    }
                },
            );
        })?;
        Ok([for_input])
    };
    input.apply_op1(Computed::new(output, input.shape(), backward))
}
