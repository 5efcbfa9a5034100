//! Per-word layers that were computed beforehand, in safetensors files.
//!
//! Each sentence is a tensor `[layers, words, width]` that is named by its words, with spaces between.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use candle_core::safetensors::MmapedSafetensors;
use candle_core::{DType, Device};
use serde::{Deserialize, Serialize};

use parselens_core::corpus::excerpt;
use parselens_core::corpus::spelling::sentence_key;

/// The shape of a word's precomputed layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layers {
    pub count: usize,
    pub width: usize,
}

pub struct Precomputed {
    files: String,
    tensors: MmapedSafetensors,
    /// The tensors' names by a spelling that disregards escapes, as the readers of corpora do.
    names: HashMap<String, String>,
    pub shape: Layers,
}

impl Precomputed {
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let files = paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" and ");
        // SAFETY: the files may be far larger than memory. They are only read, and must not change during a run.
        let tensors = unsafe { MmapedSafetensors::multi(paths) }
            .with_context(|| format!("{files}:1: the layers cannot be read as safetensors"))?;
        let mut names = HashMap::new();
        let mut shape = None;
        for (name, tensor) in tensors.tensors() {
            let layers = match *tensor.shape() {
                [count, _, width] if count > 0 && width > 0 => Layers { count, width },
                _ => bail!("{files}:1: the tensor '{}' is not of the shape [layers, words, width]", excerpt(&name)),
            };
            ensure!(*shape.get_or_insert(layers) == layers, "{files}:1: the sentences differ in their layers or width");
            let first: &mut String = names.entry(sentence_key(name.split(' '))).or_insert_with(|| name.clone());
            if name < *first {
                *first = name;
            }
        }
        let shape = shape.with_context(|| format!("{files}:1: there are no layers in this file"))?;
        Ok(Self { files, tensors, names, shape })
    }

    /// A sentence's values, `[words][layers][width]`.
    pub fn read(&self, words: &[String]) -> Result<Vec<f32>> {
        let files = &self.files;
        let text = words.join(" ");
        let exact = self.tensors.get(&text).is_ok().then_some(&text);
        let name = exact
            .or_else(|| self.names.get(&sentence_key(words.iter().map(String::as_str))))
            .with_context(|| format!("{files}:1: there are no layers for '{}'", excerpt(&text)))?;
        let tensor = self.tensors.load(name, &Device::Cpu)?.to_dtype(DType::F32)?;
        let found = tensor.dim(1)?;
        let expected = words.len();
        ensure!(found == expected, "{files}:1: '{}' has {expected} words, but layers for {found}", excerpt(&text));
        let values: Vec<f32> = tensor.transpose(0, 1)?.flatten_all()?.to_vec1()?;
        let is_finite = values.iter().fold(true, |all, value| all & value.is_finite());
        ensure!(is_finite, "{files}:1: the layers of '{}' hold a value that is no number", excerpt(&text));
        Ok(values)
    }
}
