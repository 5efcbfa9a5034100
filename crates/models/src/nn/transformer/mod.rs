//! A BERT- or RoBERTa-style encoder, driven by its `config.json`, that can be trained, frozen or given adapters.
//!
//! Sequences follow one another in one matrix, without padding.

mod attention;
mod config;
mod pretrained;

use candle_core::{Result, Tensor};

use self::attention::{attend, attend_into};
pub use self::config::{Config, Family};
pub use self::pretrained::Pretrained;
use super::activation::gelu_in_place;
use super::adapter::Adapter;
use super::product::View;
use super::{Backend, Init, LayerNorm, Linear, Parameters, Pass, gelu, select_rows};

/// The names of a transformer's tensors begin with this.
pub const PREFIX: &str = "encoder.";

/// A block's linear layers, or their adapters.
struct Layers<T> {
    /// Queries, keys and values, side by side.
    projected: T,
    attended: T,
    widened: T,
    narrowed: T,
}

struct Block {
    layers: Layers<Linear>,
    attended_norm: LayerNorm,
    narrowed_norm: LayerNorm,
}

impl<T> Layers<T> {
    /// `make` is given each one's name and shape.
    fn new(config: &Config, depth: usize, mut make: impl FnMut(&str, [usize; 2]) -> Result<T>) -> Result<Self> {
        let width = config.hidden_size;
        let inner = config.intermediate_size;
        let mut named = |name: &str, shape: [usize; 2]| make(&format!("{PREFIX}{depth}.{name}"), shape);
        Ok(Self {
            projected: named("projected", [width, 3 * width])?,
            attended: named("attended", [width, width])?,
            widened: named("widened", [width, inner])?,
            narrowed: named("narrowed", [inner, width])?,
        })
    }
}

/// An adapter for every linear layer of a transformer.
pub struct Adapters(Vec<Layers<Adapter>>);

impl Adapters {
    pub fn new(parameters: &mut Parameters<'_>, config: &Config, rank: usize) -> Result<Self> {
        let block = |depth| Layers::new(config, depth, |name, shape| Adapter::new(parameters, name, shape, rank));
        (0..config.num_hidden_layers).map(block).collect::<Result<_>>().map(Self)
    }
}

/// The table of subwords is the caller's, since it is never trained and may be kept at eight bits.
pub struct Transformer {
    heads: usize,
    positions: Tensor,
    norm: LayerNorm,
    blocks: Vec<Block>,
}

impl Transformer {
    /// With `frozen`, it holds its weights only as that backend needs them, and cannot be trained.
    pub fn new(parameters: &mut Parameters<'_>, config: &Config, frozen: Option<Backend>) -> Result<Self> {
        let width = config.hidden_size;
        let linear = |parameters: &mut Parameters<'_>, name: &str, shape: [usize; 2]| {
            let layer = Linear::standard(parameters, name, shape)?;
            match frozen {
                Some(backend) => layer.frozen(backend),
                None => Ok(layer),
            }
        };
        let norm = |parameters: &mut Parameters<'_>, name: &str| -> Result<LayerNorm> {
            Ok(LayerNorm::new(parameters, &format!("{PREFIX}{name}"), width)?.with_epsilon(config.layer_norm_eps))
        };
        let mut blocks = Vec::new();
        for depth in 0..config.num_hidden_layers {
            blocks.push(Block {
                layers: Layers::new(config, depth, |name, shape| linear(parameters, name, shape))?,
                attended_norm: norm(parameters, &format!("{depth}.attended"))?,
                narrowed_norm: norm(parameters, &format!("{depth}.narrowed"))?,
            });
        }
        Ok(Self {
            heads: config.num_attention_heads,
            positions: parameters(&format!("{PREFIX}positions"), &[config.longest(), width], Init::Glorot)?,
            norm: norm(parameters, "input")?,
            blocks,
        })
    }

    /// The last layer's vectors, given those of the subwords and the length of each sequence.
    pub fn apply(
        &self,
        subwords: &Tensor,
        lengths: &[usize],
        adapters: Option<&Adapters>,
        dropout: f32,
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let backend = pass.backend;
        let positions = select_rows(&self.positions, lengths.iter().flat_map(|&length| 0..length))?;
        let mut vectors = pass.drop_out(&self.norm.apply(&(subwords + positions)?, backend)?, dropout)?;
        if pass.is_fused_inference() && adapters.is_none() {
            let values = self.blocks_in_place(vectors.flatten_all()?.to_vec1()?, lengths, backend)?;
            return Tensor::from_vec(values, vectors.shape(), vectors.device());
        }
        let linear = |layer: &Linear, adapter: Option<&Adapter>, input: &Tensor| match adapter {
            Some(adapter) => adapter.apply(layer, input, backend),
            None => layer.apply(input, backend),
        };
        for (depth, Block { layers, attended_norm, narrowed_norm }) in self.blocks.iter().enumerate() {
            let adapters = adapters.map(|all| &all.0[depth]);
            let projected = linear(&layers.projected, adapters.map(|block| &block.projected), &vectors)?;
            let mixed = attend(&projected, lengths, self.heads, backend)?;
            let change = linear(&layers.attended, adapters.map(|block| &block.attended), &mixed)?;
            vectors = attended_norm.apply(&(pass.drop_out(&change, dropout)? + vectors)?, backend)?;
            let widened = gelu(&linear(&layers.widened, adapters.map(|block| &block.widened), &vectors)?, backend)?;
            let change = linear(&layers.narrowed, adapters.map(|block| &block.narrowed), &widened)?;
            vectors = narrowed_norm.apply(&(pass.drop_out(&change, dropout)? + vectors)?, backend)?;
        }
        Ok(vectors)
    }

    /// The blocks where no gradient is wanted, so that three buffers serve them all and stay in the cache.
    fn blocks_in_place(&self, mut vectors: Vec<f32>, lengths: &[usize], backend: Backend) -> Result<Vec<f32>> {
        let width = self.positions.dim(1)?;
        let rows = vectors.len() / width;
        let mut wide = Vec::new();
        let mut mixed = Vec::new();
        for Block { layers, attended_norm, narrowed_norm } in &self.blocks {
            layers.projected.write(View::new(&vectors, width), &mut wide, backend)?;
            attend_into(View::new(&wide, 3 * width), lengths, self.heads, &mut mixed);
            layers.attended.add(View::new(&mixed, width), &mut vectors, backend)?;
            attended_norm.apply_in_place(&mut vectors)?;
            layers.widened.write(View::new(&vectors, width), &mut wide, backend)?;
            gelu_in_place(&mut wide);
            layers.narrowed.add(View::new(&wide, wide.len() / rows), &mut vectors, backend)?;
            narrowed_norm.apply_in_place(&mut vectors)?;
        }
        Ok(vectors)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::Subwords;
    use crate::nn::hub::Hub;
    use crate::nn::testing::{assert_close, values};

    /// A line of `reference.json`, which lists these in order.
    #[derive(serde::Deserialize)]
    struct Reference {
        sentence: String,
        ids: Vec<u32>,
        vectors: Vec<f32>,
    }

    #[test]
    #[ignore = "downloads MiniLM from the Hugging Face Hub"]
    fn an_untrained_bert_gives_the_vectors_of_the_transformers_library() {
        let name = "sentence-transformers/all-MiniLM-L6-v2";
        let revision = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
        let read = |file: &str| std::fs::read(Hub::from_environment().file(name, revision, file).unwrap()).unwrap();
        let config = Config::read(&read("config.json")).unwrap();
        let weights = read("model.safetensors");
        let pretrained = Pretrained::new(&weights, &config).unwrap();
        let subwords = Subwords::new(&read("tokenizer.json")).unwrap();
        let reference: Vec<Reference> = serde_json::from_str(include_str!("reference.json")).unwrap();
        for Reference { sentence, ids: expected, .. } in &reference {
            let of_words: Vec<u32> = sentence.split(' ').flat_map(|word| subwords.of(word).unwrap()).collect();
            assert_eq!(&[&[subwords.opening], &of_words[..], &[subwords.closing]].concat(), expected);
        }
        let ids = reference.iter().flat_map(|line| &line.ids).map(|&id| id as usize);
        let input = select_rows(&pretrained.subwords().unwrap(), ids).unwrap();
        let lengths: Vec<usize> = reference.iter().map(|line| line.ids.len()).collect();
        let expected: Vec<f32> = reference.into_iter().flat_map(|line| line.vectors).collect();
        for (backend, tolerance) in [(Backend::Plain, 2e-4), (Backend::Fused, 2e-4), (Backend::Integer, 1e-2)] {
            let transformer =
                Transformer::new(&mut |name, shape, _| pretrained.tensor(name, shape), &config, None).unwrap();
            let found = values(&transformer.apply(&input, &lengths, None, 0.0, &mut Pass::inference(backend)).unwrap());
            let kept: Vec<f32> =
                found.chunks(config.hidden_size).flat_map(|row| row.iter().step_by(61)).copied().collect();
            assert_close(&kept, &expected, tolerance, &format!("{backend:?}"));
        }
    }
}
