//! One-way LSTM layers with highway connections, stacked in alternating directions (Zhang et al. 2016).
//!
//! `h = r * (o * tanh c) + (1 - r) * Wx`, where the gate `r` sees the input and the previous state.

mod packing;
mod recurrence;

use candle_core::{DType, Result, Tensor};
use candle_nn::ops::sigmoid;

pub use self::packing::Packing;
use self::packing::Step;
use super::layers::{Linear, Matrix};
use super::{Backend, Init, Parameters, Pass};

/// Input, forget, candidate, output and highway gates. The input's projection has a sixth block, `Wx`.
pub const GATES: usize = 5;

pub struct Lstm {
    input: Linear,
    recurrent: Matrix,
    width: usize,
    backwards: bool,
}

impl Lstm {
    /// Layer `depth` of the network, counted from 0; odd layers read right to left.
    pub fn new(parameters: &mut Parameters<'_>, depth: usize, inputs: usize, width: usize) -> Result<Self> {
        let name = format!("lstm.{depth}");
        let orthogonal = Init::Orthogonal { block: width };
        let forget_bias = Init::Ones(width..2 * width);
        Ok(Self {
            input: Linear::new(
                parameters,
                &format!("{name}.input"),
                [inputs, (GATES + 1) * width],
                orthogonal.clone(),
                forget_bias,
            )?,
            recurrent: Matrix::new(parameters(&format!("{name}.recurrent"), &[width, GATES * width], orthogonal)?),
            width,
            backwards: depth % 2 == 1,
        })
    }

    /// In fused inference, `sources` may give each word's row of `input`.
    pub fn apply(
        &self,
        input: &Tensor,
        sources: Option<&[usize]>,
        packing: &Packing,
        dropout: f32,
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let walk = packing.walk(self.backwards);
        if pass.is_fused_inference() {
            let states = recurrence::states(
                self.input.values(input, pass.backend)?,
                sources,
                self.recurrent.packed(pass.backend.for_steps())?,
                &walk,
                self.width,
            );
            return Tensor::from_vec(states, (packing.rows(), self.width), input.device());
        }
        let projected = self.input.apply(input, pass.backend)?;
        // One dropout mask for each sequence, used at all its steps.
        let mask = pass.mask(packing.lengths.len() * self.width, dropout);
        match pass.backend {
            Backend::Fused | Backend::Integer | Backend::Bytes => {
                recurrence::apply(&projected, &self.recurrent, walk, mask, pass.backend.for_steps())
            }
            Backend::Plain if dropout == 0.0 => self.plain(&projected, &walk, None),
            Backend::Plain => {
                let mask = Tensor::from_vec(mask, (packing.lengths.len(), self.width), input.device())?;
                self.plain(&projected, &walk, Some(&mask))
            }
        }
    }

    /// Each operation is a kernel's launch on a GPU, which costs more than its work. A step takes twelve.
    fn plain(&self, projected: &Tensor, walk: &[Step], mask: Option<&Tensor>) -> Result<Tensor> {
        let width = self.width;
        let mut state = Tensor::zeros((1, width), DType::F32, projected.device())?;
        let mut cell = state.clone();
        let mut outputs = Vec::with_capacity(walk.len());
        for Step { rows, .. } in walk {
            let running = rows.len();
            let fit = |before: &Tensor| match before.dim(0)? {
                had if had >= running => before.narrow(0, 0, running),
                had => before.pad_with_zeros(0, 0, running - had),
            };
            let step = projected.narrow(0, rows.start, running)?;
            let gates = (step.narrow(1, 0, GATES * width)? + fit(&state)?.matmul(&self.recurrent.tensor)?)?;
            let opened = sigmoid(&gates)?;
            let gate = |index: usize| opened.narrow(1, index * width, width);
            cell = ((gate(0)? * gates.narrow(1, 2 * width, width)?.tanh()?)? + (gate(1)? * fit(&cell)?)?)?;
            let carried = step.narrow(1, GATES * width, width)?;
            state = ((gate(4)? * ((gate(3)? * cell.tanh()?)? - &carried)?)? + carried)?;
            if let Some(mask) = mask {
                state = (state * mask.narrow(0, 0, running)?)?;
            }
            outputs.push(state.clone());
        }
        if self.backwards {
            outputs.reverse();
        }
        Tensor::cat(&outputs, 0)
    }
}
