//! The recipe: everything that decides what a training run produces.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::nn::Bits;
use crate::nn::folder::{Folder, Shipped};
use crate::nn::train::{Plan, Schedule, Teaching, read_recipe, recipe_path};
use crate::srl::graph::Trust;
use crate::srl::manifest::Manifest;
use crate::srl::network::{Architecture, Dropout};
use parselens_core::corpus::Inventory;

const FROZEN_ENCODER: &str = "roberta-base";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// A line for lists of models.
    #[serde(default, skip_serializing)]
    pub description: String,
    /// A shipped model whose word vectors to use, a folder with such vectors, or a GloVe or word2vec text file.
    pub vectors: Option<String>,
    /// Gives the network its input: [`FROZEN_ENCODER`], or a model or a parser's folder whose adapters to read it with.
    pub encoder: Option<String>,
    /// A model whose weights to start from, matched by the names of its layers, labels and roles.
    pub start: Option<String>,
    /// A table of what each roleset's arguments mean.
    pub rolesets: Option<String>,
    /// A table of FrameNet's frames, for a corpus of frame elements.
    pub frames: Option<String>,
    /// The model leaves out arguments that are less probable than this. It can be chosen after a run, on its checkpoint.
    #[serde(skip_serializing)]
    pub least_confidence: Option<f32>,
    #[serde(rename = "network", skip_serializing)]
    given_network: Option<Architecture>,
    /// The given one, or else the starting model's.
    #[serde(skip_deserializing)]
    pub network: Architecture,
    #[serde(default)]
    pub training: TrainingSettings,
    pub train: Corpus,
    pub dev: Corpus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub teaching: Option<Teaching>,
    /// The folder that relative paths start from.
    #[serde(skip)]
    pub base: PathBuf,
    #[serde(skip)]
    pub file: String,
    /// The role models that it may name.
    #[serde(skip)]
    pub shipped: &'static [Shipped],
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TrainingSettings {
    pub seed: u64,
    pub epochs: usize,
    /// Predicates in a batch.
    pub batch: usize,
    /// The parts of a batch that run side by side on a CPU. It is fixed here so that a run repeats on any machine.
    pub shards: usize,
    pub learning_rate: f32,
    pub schedule: Schedule,
    pub weight_decay: f32,
    /// The largest norm of a batch's gradient.
    pub clip: f32,
    pub dropout: Dropout,
    /// A tree label needs this many occurrences to get weights of its own.
    pub label_count: usize,
    /// Epochs between dev scores.
    pub score_every: usize,
    /// In training alone. Without it, those that the model will label in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bits: Option<Bits>,
}

impl Default for TrainingSettings {
    fn default() -> Self {
        Self {
            seed: 1,
            epochs: 10,
            batch: 32,
            shards: 2,
            learning_rate: 0.001,
            schedule: Schedule::Plateau { patience: 2 },
            weight_decay: 0.0,
            clip: 1.0,
            dropout: Dropout { words: 0.25, recurrent: 0.15, layers: 0.2, labels: 0.01, frames: 0.0 },
            label_count: 50,
            score_every: 1,
            bits: None,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Corpus {
    /// A CoNLL-2012 or CoNLL-2005 file.
    pub corpus: String,
    /// A file of layers for each of its words.
    pub layers: Option<String>,
    pub trees: Vec<TreeSource>,
}

/// One way to read a corpus's sentences.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TreeSource {
    /// `phrases` for the corpus's own trees, `none`, or a file of dependency or phrase trees.
    pub from: String,
    /// What to call these trees beside a score.
    #[serde(default, skip_serializing)]
    pub name: Option<String>,
    #[serde(default)]
    pub trust: Trust,
    /// Hides the labels of dependency trees.
    #[serde(default)]
    pub unlabelled: bool,
    /// In training, how often this source is drawn; on dev, its weight in the score that picks the model.
    #[serde(default = "one")]
    pub share: f64,
    /// Moves the roles to where these trees put them, right or wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub teacher: Option<Teacher>,
}

/// A model that follows trees well, and shows how a wrong tree changes the roles.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Teacher {
    pub model: String,
    /// The right trees of the same kind, named as a source's are.
    pub gold: String,
}

fn one() -> f64 {
    1.0
}

impl TreeSource {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_else(|| self.from.rsplit('/').next().unwrap_or_default())
    }
}

impl Recipe {
    pub fn load(path: &Path, shipped: &'static [Shipped]) -> Result<Self> {
        let mut recipe: Self = read_recipe(path, "docs/training.md")?;
        recipe.base = path.parent().unwrap_or(Path::new("")).to_owned();
        recipe.shipped = shipped;
        recipe.file = path.display().to_string();
        recipe.network = recipe.settled_network().with_context(|| format!("{}:1", path.display()))?;
        recipe.check().with_context(|| format!("{}:1", path.display()))?;
        Ok(recipe)
    }

    fn start_manifest(&self) -> Result<Option<Manifest>> {
        let Some(name) = &self.start else { return Ok(None) };
        let folder = self.folder(name)?;
        Ok(Some(Manifest::read(&folder).with_context(|| format!("{folder} is not a model to start from"))?))
    }

    fn settled_network(&self) -> Result<Architecture> {
        match &self.given_network {
            Some(given) => Ok(given.clone()),
            None => {
                Ok(self.start_manifest()?.context("the recipe needs a network, or a start to take it from")?.network)
            }
        }
    }

    /// A recipe that names no input reads the vectors of a starting model that reads nothing else.
    pub fn with_starting_vectors(mut self) -> Result<Self> {
        let names_input = self.vectors.is_some() || self.encoder.is_some();
        if !names_input && self.start_manifest()?.is_some_and(|start| start.context.is_none()) {
            self.vectors.clone_from(&self.start);
        }
        Ok(self)
    }

    fn check(&self) -> Result<()> {
        if let Some(fault) = self.network.fault() {
            bail!(fault);
        }
        let TrainingSettings { epochs, batch, shards, learning_rate, weight_decay, clip, dropout, score_every, .. } =
            self.training;
        ensure!(
            [epochs, batch, shards, score_every].iter().all(|&count| count > 0),
            "epochs, batch, shards and score_every must be at least 1"
        );
        ensure!(
            learning_rate > 0.0 && clip > 0.0 && weight_decay >= 0.0,
            "learning_rate and clip must be above 0, and weight_decay not below"
        );
        let rates = [dropout.words, dropout.recurrent, dropout.layers, dropout.labels, dropout.frames];
        ensure!(rates.iter().all(|rate| (0.0..1.0).contains(rate)), "each dropout rate must be from 0 to below 1");
        let is_share = self.least_confidence.is_none_or(|least| (0.0..1.0).contains(&least));
        ensure!(is_share, "least_confidence must be from 0 to below 1");
        ensure!(self.rolesets.is_none() || self.frames.is_none(), "a recipe has rolesets or frames, and not both");
        ensure!(self.train.layers.is_some() == self.dev.layers.is_some(), "train and dev both need layers, or neither");
        ensure!(
            self.encoder.is_none() || self.train.layers.is_none(),
            "a recipe has an encoder or layers, and not both"
        );
        ensure!(
            self.dev.trees.iter().all(|source| source.teacher.is_none()),
            "only the trees of train can have a teacher"
        );
        if let Some(teaching) = &self.teaching {
            ensure!(
                self.train.layers.is_none(),
                "plain text has no layers, so a recipe has teaching or layers, and not both"
            );
            teaching.check(epochs)?;
        }
        for corpus in [&self.train, &self.dev] {
            let shares_are_valid = corpus.trees.iter().all(|source| source.share > 0.0 && source.share.is_finite());
            ensure!(
                !corpus.trees.is_empty() && shares_are_valid,
                "train and dev each need trees, every one with a share above 0"
            );
        }
        Ok(())
    }

    pub fn path(&self, path: &str) -> Result<PathBuf> {
        recipe_path(&self.base, path)
    }

    /// The model or folder whose adapters the encoder has, if it has any.
    pub fn tuned_encoder(&self) -> Option<&str> {
        self.encoder.as_deref().filter(|&name| name != FROZEN_ENCODER)
    }

    /// A shipped model, or else a folder.
    pub fn folder(&self, name: &str) -> Result<Folder> {
        Folder::named_or_at(name, &self.path(name)?, self.shipped)
    }

    pub fn inventory(&self) -> Inventory {
        if self.frames.is_some() { Inventory::FrameNet } else { Inventory::PropBank }
    }

    pub fn plan(&self) -> Plan {
        let TrainingSettings {
            seed,
            epochs,
            batch,
            shards,
            learning_rate,
            schedule,
            weight_decay,
            clip,
            score_every,
            ..
        } = self.training;
        Plan {
            seed,
            epochs,
            batch,
            shards,
            learning_rate,
            encoder_share: 1.0,
            schedule,
            beta2: 0.999,
            weight_decay,
            clip,
            score_every,
        }
    }

    /// Tells whether a checkpoint belongs to this recipe. The number of epochs is left out, so that a run can be extended,
    /// unless it decides how a teacher's text is spread.
    pub fn fingerprint(&self) -> Result<String> {
        let mut recipe = self.clone();
        if self.teaching.is_none() {
            recipe.training.epochs = 0;
        }
        Ok(blake3::hash(&serde_json::to_vec(&recipe)?).to_string())
    }
}
