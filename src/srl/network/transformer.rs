//! RoBERTa's transformer, frozen, with its tensors named as the `transformers` library names them.
//!
//! It is written out here so that on a CPU it can use [`Packed`], and so that sentences need no padding.

use candle_core::{Result, Tensor};

use super::fused::{vectorised, with_values};
use super::layers::LayerNorm;
use super::product::{Packed, View};
use super::{Form, indices};

const HEAD_WIDTH: usize = 64;
/// RoBERTa numbers positions from just after its padding token.
const FIRST_POSITION: usize = 2;

/// Supplies a tensor by name.
pub type Weights<'a> = dyn Fn(&str) -> Result<Tensor> + 'a;

/// A linear layer that keeps its weights only in the layout that it multiplies by.
enum Dense {
    Packed(Packed, Vec<f32>),
    Plain(Tensor, Tensor),
}

struct Block {
    query: Dense,
    key: Dense,
    value: Dense,
    attended: Dense,
    attended_norm: LayerNorm,
    widened: Dense,
    narrowed: Dense,
    narrowed_norm: LayerNorm,
}

pub struct Transformer {
    form: Form,
    subwords: Tensor,
    /// With the embedding of the one token type added.
    positions: Tensor,
    norm: LayerNorm,
    blocks: Vec<Block>,
}

impl Dense {
    fn new(weights: &Weights<'_>, name: &str, form: Form) -> Result<Self> {
        let (weight, bias) = (weights(&format!("{name}.weight"))?, weights(&format!("{name}.bias"))?);
        if form == Form::Plain {
            return Ok(Self::Plain(weight.t()?, bias));
        }
        let inputs = weight.dim(1)?;
        Ok(Self::Packed(
            with_values(&weight, |values| Packed::transposing(View::new(values, inputs)))?,
            bias.to_vec1()?,
        ))
    }

    fn apply(&self, input: &Tensor) -> Result<Tensor> {
        match self {
            Self::Plain(weight, bias) => input.matmul(weight)?.broadcast_add(bias),
            Self::Packed(weight, bias) => {
                let (rows, inputs) = input.dims2()?;
                let mut output = bias.repeat(rows);
                with_values(input, |values| weight.add_product(View::new(values, inputs), &mut output, bias.len()))?;
                Tensor::from_vec(output, (rows, bias.len()), input.device())
            }
        }
    }
}

fn norm(weights: &Weights<'_>, name: &str) -> Result<LayerNorm> {
    Ok(LayerNorm::of(weights(&format!("{name}.LayerNorm.weight"))?, weights(&format!("{name}.LayerNorm.bias"))?))
}

/// The fused form takes the error function from Abramowitz and Stegun's formula 7.1.28, which can be vectorised.
fn gelu(input: &Tensor, form: Form) -> Result<Tensor> {
    const SERIES: [f32; 7] =
        [0.000_043_063_8, 0.000_276_567_2, 0.000_152_014_3, 0.009_270_527, 0.042_282_01, 0.070_523_08, 1.0];
    if form == Form::Plain {
        return input.gelu_erf();
    }
    let mut values = with_values(input, <[f32]>::to_vec)?;
    vectorised(
        #[inline(always)]
        || {
            for value in &mut values {
                let x = (value.abs() * std::f32::consts::FRAC_1_SQRT_2).min(5.0);
                let base = SERIES.iter().fold(0.0, |sum, factor| sum * x + factor);
                let tail = 0.5 / (0..4).fold(base, |power, _| power * power);
                *value *= if *value > 0.0 { 1.0 - tail } else { tail };
            }
        },
    );
    Tensor::from_vec(values, input.shape(), input.device())
}

impl Block {
    fn new(weights: &Weights<'_>, name: &str, form: Form) -> Result<Self> {
        let dense = |part: &str| Dense::new(weights, &format!("{name}.{part}"), form);
        Ok(Self {
            query: dense("attention.self.query")?,
            key: dense("attention.self.key")?,
            value: dense("attention.self.value")?,
            attended: dense("attention.output.dense")?,
            attended_norm: norm(weights, &format!("{name}.attention.output"))?,
            widened: dense("intermediate.dense")?,
            narrowed: dense("output.dense")?,
            narrowed_norm: norm(weights, &format!("{name}.output"))?,
        })
    }

    fn attend(&self, input: &Tensor, sequences: &[&[u32]]) -> Result<Tensor> {
        let query = (self.query.apply(input)? / (HEAD_WIDTH as f64).sqrt())?;
        let (key, value) = (self.key.apply(input)?, self.value.apply(input)?);
        let (mut start, mut outputs) = (0, Vec::new());
        for length in sequences.iter().map(|sequence| sequence.len()) {
            let heads = |all: &Tensor| {
                all.narrow(0, start, length)?.reshape((length, (), HEAD_WIDTH))?.transpose(0, 1)?.contiguous()
            };
            let shares = candle_nn::ops::softmax_last_dim(&heads(&query)?.matmul(&heads(&key)?.t()?)?)?;
            outputs.push(shares.matmul(&heads(&value)?)?.transpose(0, 1)?.reshape((length, ()))?);
            start += length;
        }
        self.attended.apply(&Tensor::cat(&outputs, 0)?)
    }

    fn apply(&self, input: &Tensor, sequences: &[&[u32]], form: Form) -> Result<Tensor> {
        let attended = self.attended_norm.apply(&(self.attend(input, sequences)? + input)?, form)?;
        let change = self.narrowed.apply(&gelu(&self.widened.apply(&attended)?, form)?)?;
        self.narrowed_norm.apply(&(change + attended)?, form)
    }
}

impl Transformer {
    pub fn new(weights: &Weights<'_>, depth: usize, form: Form) -> Result<Self> {
        let table = |kind: &str| weights(&format!("embeddings.{kind}_embeddings.weight"));
        let block = |index: usize| Block::new(weights, &format!("encoder.layer.{index}"), form);
        Ok(Self {
            form,
            subwords: table("word")?,
            positions: table("position")?.broadcast_add(&table("token_type")?)?,
            norm: norm(weights, "embeddings")?,
            blocks: (0..depth).map(block).collect::<Result<_>>()?,
        })
    }

    /// The last layer's vector for every subword of the sequences, one after another.
    pub fn apply(&self, sequences: &[&[u32]]) -> Result<Vec<f32>> {
        let device = self.subwords.device();
        let subwords = self.subwords.index_select(&Tensor::new(sequences.concat(), device)?, 0)?;
        let places = sequences.iter().flat_map(|sequence| FIRST_POSITION..FIRST_POSITION + sequence.len());
        let embedded = (subwords + self.positions.index_select(&indices(places, device)?, 0)?)?;
        let mut vectors = self.norm.apply(&embedded, self.form)?;
        for block in &self.blocks {
            vectors = block.apply(&vectors, sequences, self.form)?;
        }
        vectors.flatten_all()?.to_vec1()
    }
}

#[cfg(test)]
mod tests {
    use std::hash::{DefaultHasher, Hash, Hasher};

    use rand::SeedableRng;

    use super::super::Init;
    use super::*;

    fn weight(name: &str) -> Result<Tensor> {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        let shape: &[usize] = match name {
            _ if name.contains("LayerNorm") || name.ends_with("bias") => &[128],
            _ if name.contains("token_type") => &[1, 128],
            _ => &[128, 128],
        };
        let init = if shape.len() == 1 { Init::Normal } else { Init::Glorot };
        let values = init.draw(shape, &mut rand_chacha::ChaCha8Rng::seed_from_u64(hasher.finish()));
        Tensor::from_vec(values, shape, &candle_core::Device::Cpu)
    }

    #[test]
    fn a_fused_batch_equals_its_sequences_alone_in_the_plain_form() {
        let sequences: [&[u32]; 3] = [&[0, 5, 9, 2], &[0, 2], &[0, 77, 5, 5, 100, 31, 2]];
        let [fused, plain] = [Form::Fused, Form::Plain].map(|form| Transformer::new(&weight, 2, form).unwrap());
        let expected: Vec<f32> = sequences.iter().flat_map(|&own| plain.apply(&[own]).unwrap()).collect();
        let found = fused.apply(&sequences).unwrap();
        assert_eq!(found.len(), 13 * 128);
        assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}
