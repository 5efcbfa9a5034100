//! The TOML file that says how a parser is trained. `docs/parser-training.md` describes it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::nn::Bits;
use crate::nn::encoder::ROBERTA;
use crate::nn::folder::Shipped;
use crate::nn::train::{Plan, Schedule, Teaching, read_recipe, recipe_path};
use crate::parser::manifest::usual_bits;
use crate::parser::network::Architecture;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    #[serde(skip)]
    pub base: PathBuf,
    #[serde(skip)]
    pub file: String,
    /// The parsers that it may name.
    #[serde(skip)]
    pub shipped: &'static [Shipped],
    #[serde(default)]
    pub description: String,
    /// A folder, or a model on the Hugging Face Hub.
    pub encoder: Option<String>,
    /// In place of that, a parser to go on from: shipped, or a folder.
    pub start: Option<String>,
    /// Keeps only these of the encoder's layers, counted from 0.
    pub layers: Option<Vec<usize>>,
    /// The hub's branch or commit.
    pub revision: Option<String>,
    /// Tunes only these, and leaves the encoder's own weights as they are.
    pub adapters: Option<AdapterSettings>,
    /// The recipe of a role model that learns together with the parser, on the same encoder.
    pub roles: Option<String>,
    /// A list of lemmas that are real words, besides the training set's.
    pub lemmas: Option<String>,
    pub train: Corpus,
    pub dev: Corpus,
    pub teaching: Option<Teaching>,
    #[serde(default)]
    pub network: Architecture,
    #[serde(default)]
    pub training: Training,
    #[serde(default)]
    pub splitter: SplitterTraining,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AdapterSettings {
    pub rank: usize,
    /// A parser whose adapters to go on from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SplitterTraining {
    pub epochs: usize,
}

impl Default for SplitterTraining {
    fn default() -> Self {
        Self { epochs: 8 }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Corpus {
    pub treebank: String,
    /// Phrase trees for some or all of its sentences, in any order.
    pub phrases: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Training {
    pub seed: u64,
    pub epochs: usize,
    /// In subwords.
    pub batch: usize,
    pub shards: usize,
    pub learning_rate: f32,
    pub encoder_learning_rate: f32,
    pub weight_decay: f32,
    pub dropout: f32,
    /// The share of words that are hidden from the encoder.
    pub word_dropout: f32,
    /// Without it, 16.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bits: Option<Bits>,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            seed: 1,
            epochs: 20,
            batch: 1000,
            shards: 2,
            learning_rate: 0.002,
            encoder_learning_rate: 0.0001,
            weight_decay: 0.01,
            dropout: 0.1,
            word_dropout: 0.08,
            bits: None,
        }
    }
}

/// The learning rate rises over the first twentieth of a run, and then falls to nothing.
pub fn rise_and_fall(epochs: usize) -> Schedule {
    Schedule::Linear { warmup: 0.05 * epochs as f64, cooldown: 0.95 * epochs as f64 }
}

impl Training {
    pub fn bits(&self) -> Bits {
        self.bits.unwrap_or_else(usual_bits)
    }

    pub fn plan(&self) -> Plan {
        Plan {
            seed: self.seed,
            epochs: self.epochs,
            batch: self.batch,
            shards: self.shards,
            learning_rate: self.learning_rate,
            encoder_share: self.encoder_learning_rate / self.learning_rate,
            schedule: rise_and_fall(self.epochs),
            beta2: 0.98,
            weight_decay: self.weight_decay,
            clip: 1.0,
            score_every: 1,
        }
    }
}

impl Recipe {
    pub fn load(path: &Path, shipped: &'static [Shipped]) -> Result<Self> {
        let base = path.parent().unwrap_or(path).to_owned();
        let recipe =
            Self { base, file: path.display().to_string(), shipped, ..read_recipe(path, "docs/parser-training.md")? };
        let file = path.display();
        let network = recipe.network;
        let training = recipe.training;
        for (name, count) in [
            ("network.pair_width", network.pair_width),
            ("network.label_width", network.label_width),
            ("training.epochs", training.epochs),
            // A parser that goes on from another may keep its splitter as it is.
            ("splitter.epochs", recipe.splitter.epochs.max(usize::from(recipe.start.is_some()))),
            ("training.batch", training.batch),
            ("training.shards", training.shards),
        ] {
            ensure!((1..=100_000).contains(&count), "{file}:1: {name} must be from 1 to 100,000");
        }
        for (name, share) in [
            ("training.encoder_learning_rate", training.encoder_learning_rate),
            ("training.weight_decay", training.weight_decay),
            ("training.dropout", training.dropout),
            ("training.word_dropout", training.word_dropout),
        ] {
            ensure!((0.0..1.0).contains(&share), "{file}:1: {name} must be at least 0 and below 1");
        }
        ensure!(training.learning_rate > 0.0, "{file}:1: training.learning_rate must be above 0");
        let has_good_rank = recipe.adapters.as_ref().is_none_or(|adapters| (1..=256).contains(&adapters.rank));
        ensure!(has_good_rank, "{file}:1: adapters.rank must be from 1 to 256");
        let has_start = recipe.adapters.as_ref().is_some_and(|adapters| adapters.start.is_some());
        for (name, is_set) in [("roles", recipe.roles.is_some()), ("adapters.start", has_start)] {
            let encoder = ROBERTA.repository;
            ensure!(
                !is_set || recipe.stores_adapters(),
                "{file}:1: {name} needs adapters on the encoder {encoder}, with no revision"
            );
        }
        recipe.check_sources().with_context(|| format!("{file}:1"))?;
        Ok(recipe)
    }

    fn check_sources(&self) -> Result<()> {
        ensure!(self.encoder.is_some() != self.start.is_some(), "a recipe needs an encoder or a start, and not both");
        ensure!(self.encoder.is_some() || self.revision.is_none(), "revision needs an encoder");
        ensure!(
            self.adapters.is_none() || (self.start.is_none() && self.layers.is_none()),
            "adapters go with neither start nor layers; adapters.start goes on from another parser's adapters"
        );
        let Some(teaching) = &self.teaching else { return Ok(()) };
        ensure!(teaching.parser.is_none(), "teaching.parser is for role models; a parser's teacher is a parser");
        teaching.check(self.training.epochs)
    }

    pub fn encoder_name(&self) -> &str {
        self.encoder.as_deref().or(self.start.as_deref()).unwrap_or_default()
    }

    /// Whether the encoder is the one that `--fetch` downloads.
    pub fn has_fetched_encoder(&self) -> bool {
        self.encoder.as_deref() == Some(ROBERTA.repository)
            && self.revision.as_ref().is_none_or(|revision| revision == ROBERTA.revision)
    }

    /// Whether the parser's folder will hold adapters in place of an encoder.
    pub fn stores_adapters(&self) -> bool {
        self.adapters.is_some() && self.has_fetched_encoder()
    }

    pub fn path(&self, path: &str) -> Result<PathBuf> {
        recipe_path(&self.base, path)
    }
}
