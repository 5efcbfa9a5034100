//! A trained parser, loaded from its folder.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::annotator::Annotator;
use super::learnt::{LEARNT_FILE, Learnt};
use super::lemmas::Lemmatiser;
use super::lexicon::{LEXICON_FILE, Lexicon};
use super::manifest::Manifest;
use super::network::Network;
use super::splitter::tagger::Tagger;
use super::splitter::{CHARACTER_TAGGER, Orthography, Splitter, token_tagger};
use super::vocabulary::Vocabulary;
use crate::nn::encoder::tuned::input::Input;
use crate::nn::encoder::tuned::{ADAPTERS_FILE, TunedEncoder, WordNetwork};
use crate::nn::folder::Folder;
use crate::nn::storage::{Table, stored_parameters};
use crate::nn::{Backend, Host};
use parselens_core::corpus::{Paragraph, ParsedSentence, SplitSentence};

pub const WEIGHTS_FILE: &str = "weights.safetensors.zst";
pub const TOKENIZER_FILE: &str = "tokenizer.json.zst";
pub const LISTS_FILE: &str = "lists.json.zst";
pub const SUBWORD_TABLE: &str = "encoder.subwords";

/// What a parser took from its treebank besides weights.
#[derive(Serialize, Deserialize)]
pub struct Lists {
    pub vocabulary: Vocabulary,
    pub orthography: Orthography,
}

pub struct Parser {
    pub(super) annotator: Annotator,
    splitter: Splitter,
    learnt: Learnt,
    pub is_english: bool,
}

impl Parser {
    pub fn load(folder: &Folder, host: &Host) -> Result<Self> {
        Self::read(folder, host).with_context(|| format!("{folder}:1: this parser cannot be used"))
    }

    fn read(folder: &Folder, host: &Host) -> Result<Self> {
        let device = &host.device.0;
        let manifest = Manifest::read(folder)?;
        let read =
            |file: &str| -> Result<Vec<u8>> { Ok(zstd::decode_all(&manifest.checksums.read(folder, file)?[..])?) };
        let tensors = candle_core::safetensors::load_buffer(&read(WEIGHTS_FILE)?, &candle_core::Device::Cpu)?;
        let Lists { vocabulary, orthography } = serde_json::from_slice(&read(LISTS_FILE)?)?;
        let stored = &mut stored_parameters(&tensors, device);
        let encoder = if manifest.has_adapters() {
            TunedEncoder::shared(&manifest.checksums.read(folder, ADAPTERS_FILE)?, host)?
        } else {
            let input = Input::new(&read(TOKENIZER_FILE)?, Table::new(&tensors, SUBWORD_TABLE)?)?;
            let backend = Backend::quickest_for(device);
            let network = WordNetwork::whole(stored, &manifest.encoder, Some(backend))?;
            Arc::new(TunedEncoder::new(Arc::new(input), network, backend))
        };
        let input = Arc::clone(&encoder.input);
        let width = manifest.encoder.hidden_size;
        ensure!(vocabulary.is_usable() && input.table.columns == width, "its files do not fit together");

        let mut lemmatiser = Lemmatiser { lexicon: Lexicon::default(), is_english: manifest.is_english };
        if manifest.checksums.lists(LEXICON_FILE) {
            lemmatiser.lexicon = Lexicon::read(LEXICON_FILE, &String::from_utf8(read(LEXICON_FILE)?)?)?;
        }
        let annotator = Annotator {
            encoder,
            lemmatiser,
            network: Network::new(stored, width, manifest.network, &vocabulary)?,
            vocabulary: Arc::new(vocabulary),
            temperature: manifest.temperature,
        };
        let characters = Tagger::new(stored, CHARACTER_TAGGER)?;
        let tokens = Tagger::new(stored, token_tagger(&input))?;
        let splitter = Splitter {
            characters,
            tokens,
            orthography,
            input,
            backend: Backend::best_for(device),
            is_english: manifest.is_english,
        };
        let learnt = if manifest.checksums.lists(LEARNT_FILE) {
            Learnt::from_bytes(&manifest.checksums.read(folder, LEARNT_FILE)?)
        } else {
            Learnt::default()
        };
        Ok(Self { annotator, splitter, learnt, is_english: manifest.is_english })
    }

    pub fn has_learnt(&self, sentence: &SplitSentence) -> bool {
        self.learnt.has(sentence.words())
    }

    pub fn has_phrases(&self) -> bool {
        self.annotator.network.phrases.is_some()
    }

    /// The sentences of all the paragraphs, in order. With `are_sentences`, each paragraph is taken to be one.
    pub fn split(&self, paragraphs: &[Paragraph], are_sentences: bool) -> Result<Vec<SplitSentence>> {
        self.splitter.split(paragraphs, are_sentences)
    }

    pub fn parse(&self, sentences: Vec<SplitSentence>) -> Result<Vec<ParsedSentence>> {
        let parses = self
            .annotator
            .annotate(&sentences.iter().map(|sentence| sentence.words().collect()).collect::<Vec<_>>())?;
        Ok(sentences.into_iter().zip(parses).map(|(split, parse)| ParsedSentence { split, parse }).collect())
    }
}
