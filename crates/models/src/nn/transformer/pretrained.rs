//! Finds a [`super::Transformer`]'s tensors in a file that the `transformers` library wrote.

use candle_core::safetensors::SliceSafetensors;
use candle_core::{DType, Device, Result, Tensor, bail};

use super::{Config, PREFIX};
use crate::nn::fused::with_values;
use crate::nn::product::View;

pub struct Pretrained<'a> {
    tensors: SliceSafetensors<'a>,
    pub config: &'a Config,
    /// `bert.` or `roberta.` where the file has a task's head too.
    prefix: &'static str,
}

impl<'a> Pretrained<'a> {
    pub fn new(safetensors: &'a [u8], config: &'a Config) -> Result<Self> {
        let tensors = SliceSafetensors::new(safetensors)?;
        let has_prefix = |prefix: &&str| tensors.get(&format!("{prefix}embeddings.word_embeddings.weight")).is_ok();
        let Some(prefix) = ["", "bert.", "roberta."].into_iter().find(has_prefix) else {
            bail!("these are not the weights of a BERT or RoBERTa model");
        };
        Ok(Self { tensors, config, prefix })
    }

    fn load(&self, name: &str) -> Result<Tensor> {
        let name = format!("{}{name}", self.prefix);
        // Google's own checkpoints keep TensorFlow's names.
        let older = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
        let name = if self.tensors.get(&older).is_ok() { older } else { name };
        self.tensors.load(&name, &Device::Cpu)?.to_dtype(DType::F32)
    }

    pub fn subwords(&self) -> Result<Tensor> {
        self.load("embeddings.word_embeddings.weight")
    }

    /// The tensor that the transformer calls `name`, on the CPU.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let tensor = self.find(name.strip_prefix(PREFIX).unwrap_or(name))?;
        if tensor.dims() != shape {
            bail!("the tensor for '{name}' has the shape {:?}, and config.json implies {shape:?}", tensor.dims());
        }
        Ok(tensor)
    }

    fn find(&self, name: &str) -> Result<Tensor> {
        let norm = |owner: &str, part: &str| {
            self.load(&format!("{owner}.LayerNorm.{}", if part == "scale" { "weight" } else { "bias" }))
        };
        let (depth, layer, part) = match name.split('.').collect::<Vec<_>>()[..] {
            ["positions"] => {
                // Every subword has the first token type, so its embedding is folded in here.
                let all = self.load("embeddings.position_embeddings.weight")?;
                let used = all.narrow(0, self.config.first_position(), self.config.longest())?;
                return used.broadcast_add(&self.load("embeddings.token_type_embeddings.weight")?.narrow(0, 0, 1)?);
            }
            ["input", part] => return norm("embeddings", part),
            [depth, layer, part] => (depth, layer, part),
            _ => bail!("a transformer has no tensor '{name}'"),
        };
        let owners: &[&str] = match layer {
            "projected" => &["attention.self.query", "attention.self.key", "attention.self.value"],
            "attended" => &["attention.output.dense"],
            "widened" => &["intermediate.dense"],
            _ => &["output.dense"],
        };
        if matches!(part, "scale" | "shift") {
            return norm(&format!("encoder.layer.{depth}.{}", owners[0].trim_end_matches(".dense")), part);
        }
        let parts = owners.iter().map(|owner| self.load(&format!("encoder.layer.{depth}.{owner}.{part}")));
        let joined = Tensor::cat(&parts.collect::<Result<Vec<_>>>()?, 0)?;
        let &[outputs, inputs] = joined.dims() else { return Ok(joined) };
        let transposed = with_values(&joined, |values| View::new(values, inputs).transposed())?;
        Tensor::from_vec(transposed, (inputs, outputs), &Device::Cpu)
    }
}
