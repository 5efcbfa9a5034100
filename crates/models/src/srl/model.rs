//! A trained model, loaded from its folder.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};

use super::graph::TreeLabels;
use super::input::{Context, Input, Scaling};
use super::labeller::Labeller;
use super::lexicon::{self, Lexicon};
use super::manifest::{Manifest, NEEDS_LAYERS};
use super::network::{Network, Sizes};
use super::predicates::Finder;
use super::sense_chooser::SenseChooser;
use super::survey::{Survey, Surveyor};
use super::tagged::Tagged;
use super::tagset::Tagset;
use crate::nn::encoder::FrozenEncoder;
use crate::nn::encoder::tuned::{ADAPTERS_FILE, TunedEncoder};
use crate::nn::folder::Folder;
use crate::nn::precomputed::Precomputed;
use crate::nn::storage::{Tensors, stored_parameters};
use crate::nn::vectors::{VectorFiles, Vectors};
use crate::nn::{Backend, Bits, Host};
use parselens_core::corpus::{Inventory, Refusal, RoleSentence, Sense};

pub const WEIGHTS_FILE: &str = "weights.safetensors";

pub struct Model {
    pub labeller: Labeller,
    pub lexicon: Lexicon,
    /// Whether it is known to have learnt only English.
    pub is_english: bool,
    surveyor: Surveyor,
}

pub fn sizes(input: &Input, labels: &TreeLabels, tagset: &Tagset) -> Sizes {
    let (vector, layers) = input.sizes();
    Sizes {
        vector,
        layers,
        labels: labels.rows(),
        tags: tagset.count(),
        frames: tagset.frame_sizes(),
        finds_predicates: input.is_tuned(),
    }
}

pub fn stored_weights(folder: &Folder, manifest: &Manifest) -> Result<Tensors> {
    let bytes = manifest.checksums.read(folder, WEIGHTS_FILE)?;
    Ok(candle_core::safetensors::load_buffer(&bytes, &candle_core::Device::Cpu)?)
}

/// A tuned encoder's vectors are inexact already. The other models keep their exact products, and so their results.
pub fn backend(is_tuned: bool, host: &Host) -> Backend {
    host.backend(if is_tuned { Bits::Sixteen } else { Bits::ThirtyTwo })
}

/// What the network reads, and the static vectors, which every model has unless its encoder is tuned.
fn read_input(
    folder: &Folder,
    manifest: &Manifest,
    tensors: &Tensors,
    layers: Option<Precomputed>,
    host: &Host,
) -> Result<(Input, Option<Arc<Vectors>>)> {
    let reads_layers = matches!(manifest.context, Some(Context::Layers(_)));
    ensure!(reads_layers || layers.is_none(), "it reads no precomputed layers; leave out --layers");
    if manifest.context == Some(Context::TunedRobertaBase) {
        let encoder = TunedEncoder::shared(&manifest.checksums.read(folder, ADAPTERS_FILE)?, host)?;
        return Ok((Input::Tuned(encoder, Scaling::restore(tensors)?), None));
    }
    let files = VectorFiles::read(folder)?;
    for (name, bytes) in files.named() {
        manifest.checksums.check(name, bytes)?;
    }
    let vectors = Arc::new(Vectors::new(&files)?);
    let input = match manifest.context {
        None => Input::Static(Arc::clone(&vectors)),
        Some(Context::Layers(shape)) => {
            let layers = layers.context(NEEDS_LAYERS)?;
            ensure!(layers.shape == shape, "it needs {} layers of width {}", shape.count, shape.width);
            Input::Layers(Arc::clone(&vectors), layers)
        }
        Some(_) => Input::Encoder(FrozenEncoder::shared(host)?, Scaling::restore(tensors)?),
    };
    Ok((input, Some(vectors)))
}

impl Model {
    /// `layers` is a file of precomputed layers, for a model that was trained on such.
    pub fn load(folder: &Folder, host: &Host, layers: Option<&Path>) -> Result<Self> {
        let layers = layers.map(|path| Precomputed::open(&[path.to_owned()])).transpose()?;
        Self::read(folder, host, layers).with_context(|| format!("{folder}:1: this model cannot be used"))
    }

    fn read(folder: &Folder, host: &Host, layers: Option<Precomputed>) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        let tensors = stored_weights(folder, &manifest)?;
        manifest.checksums.read(folder, lexicon::FILE)?;
        let lexicon = Lexicon::load(folder, manifest.inventory)?;
        let (input, vectors) = read_input(folder, &manifest, &tensors, layers, host)?;
        let is_english = matches!(folder, Folder::Shipped(_)) || manifest.encoder().is_some();
        let Manifest { network, names, labels, least_confidence, has_sense_chooser, .. } = manifest;
        let tagset = Tagset::new(names, &lexicon)?;
        let mut stored = stored_parameters(&tensors, &host.device.0);
        let labeller = Labeller {
            network: Network::new(&network, sizes(&input, &labels, &tagset), &mut stored)?,
            layer: network.syntax,
            labels,
            tagset,
            backend: backend(input.is_tuned(), host),
            input: Arc::new(input),
            least_confidence: least_confidence.unwrap_or(0.0),
            // Models that were stored without a chooser keep their results.
            rolesets: has_sense_chooser.then(|| lexicon.clone()),
        };
        let surveyor = match (&labeller.network.predicates, vectors) {
            (Some(head), _) => Surveyor::Encoder(head.traits.to_vec2()?),
            (None, vectors) => Surveyor::Features {
                finder: Finder::restore(&tensors)?,
                chooser: has_sense_chooser.then(|| SenseChooser::restore(&tensors)).transpose()?,
                vectors: vectors.context("it has no vectors")?,
            },
        };
        Ok(Self { labeller, lexicon, is_english, surveyor })
    }

    /// Finds each sentence's predicates, and what is needed to tell their senses.
    pub fn survey(&self, sentences: &[Vec<Tagged<'_>>]) -> Result<Vec<Survey>> {
        self.surveyor.survey(&self.labeller, &self.lexicon, sentences)
    }

    /// The rolesets or frames that the word at a position may have, likeliest first. `survey` is that of `words`.
    pub fn senses(&self, survey: &Survey, words: &[Tagged<'_>], at: usize) -> Vec<Sense> {
        self.surveyor.senses(&self.lexicon, survey, words, at)
    }

    /// The same in no useful order, which needs no survey.
    pub fn possible_senses(&self, words: &[Tagged<'_>], at: usize) -> Vec<Sense> {
        if self.predicts_senses() { self.lexicon.conceivable_senses(words, at) } else { self.lexicon.senses(words, at) }
    }

    pub fn likeliest_sense(&self, survey: &Survey, words: &[Tagged<'_>], at: usize) -> Option<String> {
        Some(self.senses(survey, words, at).into_iter().next()?.roleset)
    }

    /// Whether it reads a sense from the sentence. Otherwise it takes the commonest.
    pub fn predicts_senses(&self) -> bool {
        !matches!(self.surveyor, Surveyor::Features { chooser: None, .. })
    }

    /// Whether a survey runs an encoder, and so is slow.
    pub fn surveys_with_encoder(&self) -> bool {
        matches!(self.surveyor, Surveyor::Encoder(_))
    }

    /// Refuses a corpus whose roles cannot be set against the model's.
    pub fn check_corpus(&self, file: &str, corpus: &[RoleSentence]) -> Result<(), Refusal> {
        let expected = self.lexicon.inventory();
        let found = Inventory::of(corpus);
        if found != expected && corpus.iter().any(|sentence| !sentence.propositions.is_empty()) {
            let cause = format!("this file has {}'s roles, and the model has {}'s", found.name(), expected.name());
            return Err(Refusal::new(file, 1, cause, "Choose a model with the file's roles."));
        }
        self.lexicon.frames().map_or(Ok(()), |frames| frames.check(file, corpus))
    }
}
