//! A trained parser, loaded from its folder.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::annotator::Annotator;
use super::annotator::Trees;
use super::files::{Lists, ParserFiles};
use super::learnt::Learnt;
use super::lemmas::Lemmatiser;
use super::network::Network;
use super::splitter::tagger::Tagger;
use super::splitter::{CHARACTER_TAGGER, Splitter, token_tagger};
use crate::nn::encoder::tuned::{ADAPTERS_FILE, TunedEncoder, WordNetwork};
use crate::nn::folder::Folder;
use crate::nn::storage::stored_parameters;
use crate::nn::{Backend, Bits, Host};
use parselens_core::corpus::{Paragraph, ParsedSentence, SplitSentence};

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
        let files = ParserFiles::read(folder)?;
        let manifest = &files.manifest;
        let stored = &mut stored_parameters(&files.tensors, device);
        let backend = host.backend(manifest.bits);
        let encoder = if manifest.has_adapters() {
            TunedEncoder::shared(&manifest.checksums.read(folder, ADAPTERS_FILE)?, host)?
        } else {
            let network = WordNetwork::whole(stored, &manifest.encoder, Some(backend))?;
            Arc::new(TunedEncoder::new(Arc::new(files.input()?), network, backend))
        };
        let Lists { vocabulary, orthography } = files.lists;
        let input = Arc::clone(&encoder.input);
        let width = manifest.encoder.hidden_size;
        ensure!(vocabulary.is_usable() && input.table.columns == width, "its files do not fit together");

        let annotator = Annotator {
            encoder,
            lemmatiser: Lemmatiser { lexicon: files.lexicon, is_english: manifest.is_english },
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
            // Its narrow layers gain only from eight bits.
            backend: if manifest.bits == Bits::Eight { backend } else { Backend::best_for(device) },
            is_english: manifest.is_english,
        };
        Ok(Self { annotator, splitter, learnt: files.learnt, is_english: manifest.is_english })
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

    pub fn parse(&self, sentences: Vec<SplitSentence>, trees: Trees) -> Result<Vec<ParsedSentence>> {
        let parses = self
            .annotator
            .annotate(&sentences.iter().map(|sentence| sentence.words().collect()).collect::<Vec<_>>(), trees)?;
        Ok(sentences.into_iter().zip(parses).map(|(split, parse)| ParsedSentence { split, parse }).collect())
    }
}
