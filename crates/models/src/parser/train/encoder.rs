//! The pretrained encoder that a recipe starts from.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use candle_core::Device;

use super::recipe::{AdapterSettings, Recipe};
use crate::nn::encoder::tuned::input::Input;
use crate::nn::encoder::tuned::{ADAPTERS_FILE, read_adapters};
use crate::nn::encoder::{CONFIG, ROBERTA, TOKENIZER, WEIGHTS};
use crate::nn::folder::{Checksums, Folder};
use crate::nn::hub::Hub;
use crate::nn::storage::{Tensors, find};
use crate::nn::transformer::{Config, Pretrained, Transformer};

pub struct EncoderFiles {
    pub config: Config,
    pub tokenizer: Vec<u8>,
    pub weights: Vec<u8>,
}

impl EncoderFiles {
    /// From the folder that the recipe names, or if there is none, from the hub.
    pub fn read(recipe: &Recipe, hub: &Hub) -> Result<Self> {
        if recipe.has_fetched_encoder() {
            hub.fetch(&ROBERTA, &|_| {})?;
            let tokenizer = hub.read(&ROBERTA, &TOKENIZER)?;
            let weights = hub.read(&ROBERTA, &WEIGHTS)?;
            return Ok(Self { config: CONFIG, tokenizer, weights });
        }
        let name = &recipe.encoder;
        let folder = recipe.path(&recipe.encoder)?;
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
        Ok(Self { config, tokenizer: read("tokenizer.json")?, weights: read("model.safetensors")? })
    }

    pub fn pretrained(&self) -> Result<Pretrained<'_>> {
        Ok(Pretrained::new(&self.weights, &self.config)?)
    }

    pub fn input(&self) -> Result<Input> {
        Input::of_pretrained(&self.tokenizer, &self.pretrained()?)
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
