//! Gets the vectors that a recipe names ready for training.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use candle_core::{DType, Device, Tensor};
use indexmap::IndexSet;

use super::data::Data;
use super::lessons::Lessons;
use super::recipe::{Corpus, Recipe};
use crate::nn::Host;
use crate::nn::encoder::tuned::{ADAPTERS_FILE, TunedEncoder};
use crate::nn::encoder::{FrozenEncoder, ROBERTA, WIDTH};
use crate::nn::folder::Checksums;
use crate::nn::precomputed::Precomputed;
use crate::nn::storage::Tensors;
use crate::nn::vectors::{VectorFiles, Vectors};
use crate::srl::input::{Context, Input, Scaling};

/// Sentences between reports of progress.
const CHUNK: usize = 250;

/// Told how many of how many sentences are encoded.
pub type Encoding<'a> = dyn Fn(usize, usize) + 'a;

/// What a model's folder will hold to read words with.
pub enum WordFiles {
    Vectors(VectorFiles, Arc<Vectors>),
    /// The file of a tuned encoder's adapters.
    Adapters(Vec<u8>),
}

fn vector_files(recipe: &Recipe, name: &str) -> Result<VectorFiles> {
    let path = recipe.path(name)?;
    let Ok(folder) = recipe.folder(name) else {
        ensure!(
            path.is_file(),
            "{}:1: the recipe's vectors are neither a shipped model, a folder nor a file",
            path.display()
        );
        return VectorFiles::import(&path);
    };
    VectorFiles::read(&folder).with_context(|| format!("the vectors in {folder} cannot be used"))
}

impl WordFiles {
    pub fn read(recipe: &Recipe) -> Result<Self> {
        let file = &recipe.file;
        if let Some(name) = recipe.tuned_encoder() {
            let read = recipe.folder(name).and_then(|folder| Checksums::of(&folder)?.read(&folder, ADAPTERS_FILE));
            let adapters = read.with_context(|| {
                format!("{file}:1: the encoder must be roberta-base, or a model or parser with adapters")
            })?;
            ensure!(recipe.vectors.is_none(), "{file}:1: a model on a tuned encoder reads no vectors; leave them out");
            return Ok(Self::Adapters(adapters.into_owned()));
        }
        let name = recipe.vectors.as_ref().with_context(|| format!("{file}:1: the recipe needs vectors"))?;
        let files = vector_files(recipe, name)?;
        let vectors = Vectors::new(&files).context("the recipe's vectors cannot be used")?;
        Ok(Self::Vectors(files, Arc::new(vectors)))
    }

    pub fn named(&self) -> Vec<(&'static str, &[u8])> {
        match self {
            Self::Vectors(files, _) => files.named(),
            Self::Adapters(adapters) => vec![(ADAPTERS_FILE, adapters)],
        }
    }
}

/// The encoder's own vectors, unscaled.
fn live_encoder(files: &WordFiles, host: &Host) -> Result<Input> {
    Ok(match files {
        WordFiles::Vectors(..) => Input::Encoder(FrozenEncoder::shared(host)?, Scaling::none()),
        WordFiles::Adapters(adapters) => Input::Tuned(TunedEncoder::shared(adapters, host)?, Scaling::none()),
    })
}

/// The file of a corpus's encoded sentences in the user's cache, which the first run that needs it writes.
fn encoded(corpus: &Data, files: &WordFiles, host: &Host, progress: &Encoding<'_>) -> Result<PathBuf> {
    let sentences: IndexSet<&[String]> = corpus.sentences.iter().map(|sentence| &sentence.words[..]).collect();
    let sentences: Vec<&[String]> = sentences.into_iter().collect();
    let mut hasher = blake3::Hasher::new();
    hasher.update(&serde_json::to_vec(&(ROBERTA.revision, &sentences))?);
    if let WordFiles::Adapters(adapters) = files {
        hasher.update(adapters);
    }
    let digest = hasher.finalize().to_hex();
    let folder = dirs::cache_dir().context("there is no cache folder; set XDG_CACHE_HOME")?.join("parselens");
    let path = folder.join(format!("roberta-base-{}.safetensors", &digest[..16]));
    if path.is_file() {
        return Ok(path);
    }
    let encoder = live_encoder(files, host).context("the recipe cannot be trained")?;
    std::fs::create_dir_all(&folder).with_context(|| format!("{} cannot be created", folder.display()))?;
    let mut tensors = Tensors::new();
    for (index, chunk) in sentences.chunks(CHUNK).enumerate() {
        for (words, vectors) in chunk.iter().zip(encoder.embed(chunk)?) {
            let tensor = Tensor::from_slice(&vectors, (1, words.len(), WIDTH), &Device::Cpu)?;
            tensors.insert(words.join(" "), tensor.to_dtype(DType::F16)?);
        }
        progress(index * CHUNK + chunk.len(), sentences.len());
    }
    let partial = path.with_extension(format!("{}.partial", std::process::id()));
    candle_core::safetensors::save(&tensors, &partial)?;
    std::fs::rename(partial, &path)?;
    Ok(path)
}

fn from_encoder(lessons: &Lessons, files: &WordFiles, host: &Host, progress: &Encoding<'_>) -> Result<Input> {
    let paths = [&lessons.train, &lessons.dev, &lessons.text]
        .into_iter()
        .filter(|corpus| !corpus.sentences.is_empty())
        .map(|corpus| encoded(corpus, files, host, progress));
    let encoded = Precomputed::open(&paths.collect::<Result<Vec<_>>>()?)?;
    let learn = || Scaling::learn(lessons.train.sentences.iter().map(|sentence| encoded.read(&sentence.words)));
    let (scaling, context) = match files {
        WordFiles::Vectors(..) => (learn()?, Context::RobertaBase),
        // A model that goes on from one on the same encoder must see the same values.
        WordFiles::Adapters(adapters) => {
            let same =
                lessons.start.as_ref().filter(|start| start.manifest.checksums.check(ADAPTERS_FILE, adapters).is_ok());
            let scaling = match same.and_then(|start| start.scaling()) {
                Some(scaling) => scaling,
                None => learn()?,
            };
            (scaling, Context::TunedRobertaBase)
        }
    };
    Ok(Input::Encoded(encoded, scaling, context))
}

pub fn input(lessons: &Lessons, files: &WordFiles, host: &Host, progress: &Encoding<'_>) -> Result<Input> {
    let recipe = &lessons.recipe;
    let corpora = [&lessons.train, &lessons.dev];
    let (WordFiles::Vectors(_, vectors), None) = (files, &recipe.encoder) else {
        return from_encoder(lessons, files, host, progress);
    };
    let layers = [&recipe.train, &recipe.dev].into_iter().filter_map(|corpus: &Corpus| corpus.layers.as_deref());
    let paths = layers.map(|path| recipe.path(path)).collect::<Result<IndexSet<_>>>()?;
    if paths.is_empty() {
        return Ok(Input::Static(Arc::clone(vectors)));
    }
    let layers = Precomputed::open(&Vec::from_iter(paths))?;
    // A missing sentence should not show only hours into the run.
    for sentence in corpora.iter().flat_map(|corpus| &corpus.sentences) {
        layers.read(&sentence.words)?;
    }
    Ok(Input::Layers(Arc::clone(vectors), layers))
}
