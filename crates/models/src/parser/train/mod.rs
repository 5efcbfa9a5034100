//! Trains a parser from a recipe.

mod batches;
pub mod companion;
mod data;
mod encoder;
mod export;
mod recipe;
mod score;
mod start;
mod tagger;
mod task;
mod text;
pub mod trial;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use self::companion::Companion;
use self::data::Data;
use self::encoder::{EncoderFiles, starting_adapters};
pub use self::recipe::Recipe;
use self::tagger::TaggerTask;
use self::task::ParserTask;
use self::text::GoldText;
use super::learnt::Learnt;
use super::lexicon::Lexicon;
use super::splitter::Orthography;
use super::{Figures, TaughtSentence};

use crate::nn::fused::with_values;
use crate::nn::storage::stored_parameters;
use crate::nn::train::{Teaching, Training};
use crate::nn::{Backend, Device, Host, Init, transformer};
use parselens_core::corpus::Warning;
use parselens_core::corpus::language::looks_english;

pub type Event = crate::nn::train::Event<Figures>;

/// The networks of a parser, in the order in which they are trained.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Tokens,
    Sentences,
    Trees,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Tokens, Self::Sentences, Self::Trees];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tokens => "tokens",
            Self::Sentences => "sentences",
            Self::Trees => "trees",
        }
    }
}

pub struct Trainer {
    tokens: Training<TaggerTask>,
    sentences: Training<TaggerTask>,
    trees: Training<ParserTask>,
    encoder: EncoderFiles,
    orthography: Orthography,
    learnt: Learnt,
    lexicon: Lexicon,
    is_english: bool,
    pub warnings: Vec<Warning>,
    pub sentence_counts: SentenceCounts,
    host: Host,
}

/// Of the training set.
#[derive(Clone, Copy)]
pub struct SentenceCounts {
    pub all: usize,
    /// To learn trees from.
    pub short_enough: usize,
    pub with_phrases: usize,
}

impl Trainer {
    /// `teach` gives what the teacher made of its text. It is called only once the rest of the recipe has proved usable.
    pub fn new(
        recipe: Recipe,
        teach: impl FnOnce(&Teaching, &Recipe) -> Result<Vec<TaughtSentence>>,
        companion: Option<Arc<dyn Companion>>,
        host: &Host,
    ) -> Result<Self> {
        let device = &host.device;
        let train = Data::load(&recipe, &recipe.train)?;
        let dev = Arc::new(Data::load(&recipe, &recipe.dev)?);
        let encoder = EncoderFiles::read(&recipe, &host.hub)?;
        let unusable = format!("{}:1: this encoder cannot be used", recipe.encoder_name());
        let input = Arc::new(encoder.input().context(unusable.clone())?);
        let sources = [train.fingerprint(), dev.fingerprint(), encoder.fingerprint()?];

        let is_english = looks_english((0..train.treebank.word_count()).map(|word| train.treebank.form(word)));
        let lexicon =
            train.lexicon(&recipe, encoder.parser().map(|start| start.lexicon.clone()).unwrap_or_default())?;
        let train_text = GoldText::new(&train.treebank, is_english);
        let dev_text = GoldText::new(&dev.treebank, is_english);
        let exact = Backend::best_for(&device.0);
        let for_splitter = fingerprint(&(&sources, recipe.splitter, recipe.training.seed, recipe.training.shards))?;
        let tagger = |task: TaggerTask| {
            let plan = task.plan(&recipe);
            Training::new(task, plan, &device.0, for_splitter.clone(), &|name, shape, values| {
                encoder.copy(name, shape, values)
            })
        };
        let tokens = tagger(TaggerTask::for_tokens(&train_text, &dev_text, &input, exact))?;
        let sentences = tagger(TaggerTask::for_sentences(&train_text, &dev_text, &input, exact)?)?;

        let plan = recipe.training.plan();

        let warnings = [&train.warnings[..], &dev.warnings].concat();
        let is_whole = recipe.adapters.is_none();
        let mut task = ParserTask::new(recipe, &encoder, input, &train, dev, companion.clone(), &device.0)?;
        let short_enough = task.sentence_count();
        let recipe = &task.recipe;
        let taught = recipe.teaching.as_ref().map(|teaching| teach(teaching, recipe)).transpose()?;
        let of_text = task.add_taught(taught.unwrap_or_default())?;
        let recipe = &task.recipe;
        let companion = companion.as_deref();
        let for_trees =
            (&sources, recipe.network, recipe.training, &recipe.adapters, companion.map(Companion::fingerprint));
        let mut for_trees = fingerprint(&for_trees)?;
        if recipe.layers.is_some() || recipe.teaching.is_some() {
            for_trees = fingerprint(&(for_trees, &recipe.layers, &recipe.teaching, of_text))?;
        }
        let start_adapters = starting_adapters(recipe)?;
        let start = |name: &str, shape: &[usize], values: &mut [f32]| match &start_adapters {
            _ if is_whole => encoder.copy(name, shape, values),
            Some(adapters) if name.starts_with(transformer::PREFIX) => {
                let given = stored_parameters(adapters, &Device::CPU.0)(name, shape, Init::Zeros)?;
                with_values(&given, |given| values.copy_from_slice(given))
            }
            _ => companion.map_or(Ok(()), |companion| companion.start(name, shape, values)),
        };
        let learnt = encoder.parser().map(|start| start.learnt.clone()).unwrap_or_default();
        let sentence_counts = SentenceCounts {
            all: train.phrases.len(),
            short_enough,
            with_phrases: train.phrases.iter().flatten().count(),
        };
        let trees = Training::new(task, plan, &device.0, for_trees, &start).context(unusable)?;
        Ok(Self {
            sentence_counts,
            host: host.clone(),
            tokens,
            sentences,
            trees,
            encoder,
            orthography: train_text.orthography(),
            learnt: learnt.with(train_text.sentences.iter().map(|sentence| sentence.words())),
            is_english,
            lexicon,
            warnings,
        })
    }

    /// Trains one network, going on from its checkpoint if that exists. The splitter's two lie beside `checkpoint`.
    pub fn run(
        &mut self,
        stage: Stage,
        checkpoint: &Path,
        watch: &mut (dyn FnMut(Event) -> ControlFlow<()> + Send),
    ) -> Result<()> {
        let name = checkpoint.file_name().unwrap_or_default().display();
        let beside = checkpoint.with_file_name(format!("{}-{name}", stage.name()));
        // A run that was stopped early is no error.
        let _ = match stage {
            Stage::Tokens => self.tokens.run(&beside, watch)?,
            Stage::Sentences => self.sentences.run(&beside, watch)?,
            Stage::Trees => self.trees.run(checkpoint, watch)?,
        };
        Ok(())
    }
}

fn fingerprint(settings: &impl serde::Serialize) -> Result<String> {
    Ok(blake3::hash(&serde_json::to_vec(settings)?).to_string())
}
