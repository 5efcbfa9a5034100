//! The encoder that a recipe starts from: a pretrained one, or a parser's.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use candle_core::Device;

use super::recipe::{AdapterSettings, Recipe};
use super::start;
use crate::nn::encoder::tuned::input::Input;
use crate::nn::encoder::tuned::{ADAPTERS_FILE, KINDS_TENSOR, read_adapters};
use crate::nn::encoder::{CONFIG, ROBERTA, TOKENIZER, WEIGHTS};
use crate::nn::folder::{Checksums, Folder};
use crate::nn::fused::with_values;
use crate::nn::hub::Hub;
use crate::nn::storage::{Tensors, find};
use crate::nn::transformer::{Config, PREFIX, Pretrained, Transformer};
use crate::parser::files::ParserFiles;

pub struct EncoderFiles {
    /// With only the layers that are kept.
    pub config: Config,
    pub tokenizer: Vec<u8>,
    source: Source,
    /// For each layer, which of the source's it is.
    layers: Vec<usize>,
}

enum Source {
    /// The content of a safetensors file.
    Pretrained(Vec<u8>),
    Parser(Box<ParserFiles>),
}

impl EncoderFiles {
    pub fn read(recipe: &Recipe, hub: &Hub) -> Result<Self> {
        let mut files = match &recipe.start {
            Some(name) => {
                let parser = start::read(recipe, name)?;
                Self::new(parser.manifest.encoder.clone(), parser.tokenizer.clone(), Source::Parser(Box::new(parser)))
            }
            None => Self::read_pretrained(recipe, hub)?,
        };
        if let Some(kept) = &recipe.layers {
            let last = files.layers.len() - 1;
            ensure!(
                kept.is_sorted_by(|one, next| one < next) && kept.last().is_some_and(|&layer| layer <= last),
                "{}:1: layers must list some of this encoder's, from 0 to {last}, in rising order",
                recipe.file
            );
            files.config.num_hidden_layers = kept.len();
            files.layers.clone_from(kept);
        }
        Ok(files)
    }

    fn new(config: Config, tokenizer: Vec<u8>, source: Source) -> Self {
        Self { layers: (0..config.num_hidden_layers).collect(), config, tokenizer, source }
    }

    /// From the folder that the recipe names, or if there is none, from the hub.
    fn read_pretrained(recipe: &Recipe, hub: &Hub) -> Result<Self> {
        if recipe.has_fetched_encoder() {
            hub.fetch(&ROBERTA, &|_| {})?;
            let weights = hub.read(&ROBERTA, &WEIGHTS)?;
            return Ok(Self::new(CONFIG, hub.read(&ROBERTA, &TOKENIZER)?, Source::Pretrained(weights)));
        }
        let name = recipe.encoder_name();
        let folder = recipe.path(name)?;
        let locate = |file: &str| -> Result<PathBuf> {
            if folder.is_dir() {
                return Ok(folder.join(file));
            }
            let found = hub.file(name, recipe.revision.as_deref().unwrap_or("main"), file);
            found.with_context(|| format!("the encoder '{name}' is not a folder, and the hub did not give it"))
        };
        let read = |file: &str| {
            let path = locate(file)?;
            std::fs::read(&path).with_context(|| format!("{}:1: the file cannot be read", path.display()))
        };
        let config = Config::read(&read("config.json")?)
            .with_context(|| format!("{name}/config.json:1: this is not a BERT- or RoBERTa-style encoder"))?;
        Ok(Self::new(config, read("tokenizer.json")?, Source::Pretrained(read("model.safetensors")?)))
    }

    /// The parser that the run goes on from, if any.
    pub fn parser(&self) -> Option<&ParserFiles> {
        match &self.source {
            Source::Pretrained(_) => None,
            Source::Parser(parser) => Some(parser),
        }
    }

    pub fn pretrained(&self) -> Result<Pretrained<'_>> {
        let Source::Pretrained(weights) = &self.source else { bail!("adapters need a pretrained encoder") };
        Ok(Pretrained::new(weights, &self.config)?)
    }

    pub fn input(&self) -> Result<Input> {
        match self.parser() {
            Some(parser) => parser.input(),
            None => Input::of_pretrained(&self.tokenizer, &self.pretrained()?),
        }
    }

    /// Tells whether a checkpoint was made from these weights.
    pub fn fingerprint(&self) -> Result<String> {
        Ok(match &self.source {
            Source::Pretrained(weights) => blake3::hash(weights).to_string(),
            Source::Parser(parser) => serde_json::to_string(&parser.manifest.checksums)?,
        })
    }

    /// Overwrites a new tensor's values with the source's, if that has them.
    pub fn copy(&self, name: &str, shape: &[usize], values: &mut [f32]) -> candle_core::Result<()> {
        let in_layer = name.strip_prefix(PREFIX).and_then(|rest| rest.split_once('.'));
        let name = match in_layer.and_then(|(depth, rest)| Some((depth.parse::<usize>().ok()?, rest))) {
            Some((depth, rest)) => format!("{PREFIX}{}.{rest}", self.layers[depth]),
            None => name.to_owned(),
        };
        match &self.source {
            Source::Parser(parser) => start::copy(parser, &name, shape, values),
            Source::Pretrained(weights) if name.starts_with(PREFIX) && name != KINDS_TENSOR => {
                let given = Pretrained::new(weights, &self.config)?.tensor(&name, shape)?;
                with_values(&given, |given| values.copy_from_slice(given))
            }
            Source::Pretrained(_) => Ok(()),
        }
    }

    /// The pretrained transformer, for adapters to be trained on.
    pub fn transformer(&self, device: &Device) -> Result<Transformer> {
        let pretrained = self.pretrained()?;
        Ok(Transformer::new(
            &mut |name, shape, _| pretrained.tensor(name, shape)?.to_device(device),
            &self.config,
            None,
        )?)
    }
}

/// The adapters that a run goes on from, if the recipe names any.
pub fn starting_adapters(recipe: &Recipe) -> Result<Option<Tensors>> {
    let Some(AdapterSettings { rank, start: Some(name) }) = &recipe.adapters else { return Ok(None) };
    let folder = Folder::named_or_at(name, &recipe.path(name)?, recipe.shipped)?;
    let read = || -> Result<Tensors> {
        let adapters = read_adapters(&Checksums::of(&folder)?.read(&folder, ADAPTERS_FILE)?)?;
        let stored_rank = find(&adapters, "encoder.0.attended.down")?.dim(0)?;
        ensure!(stored_rank == *rank, "their rank is {stored_rank}, and the recipe's is {rank}");
        Ok(adapters)
    };
    read().map(Some).with_context(|| format!("{folder}:1: there are no adapters here to start from"))
}
