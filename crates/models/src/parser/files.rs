//! What a parser's folder holds.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::learnt::{LEARNT_FILE, Learnt};
use super::lexicon::{LEXICON_FILE, Lexicon};
use super::manifest::Manifest;
use super::splitter::Orthography;
use super::vocabulary::Vocabulary;
use crate::nn::encoder::tuned::input::Input;
use crate::nn::folder::Folder;
use crate::nn::storage::{Table, Tensors};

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

pub struct ParserFiles {
    pub manifest: Manifest,
    pub tensors: Tensors,
    pub lists: Lists,
    /// Empty where the encoder is fetched.
    pub tokenizer: Vec<u8>,
    pub lexicon: Lexicon,
    pub learnt: Learnt,
}

impl ParserFiles {
    pub fn read(folder: &Folder) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        let checksums = &manifest.checksums;
        let read = |file: &str| -> Result<Vec<u8>> { Ok(zstd::decode_all(&checksums.read(folder, file)?[..])?) };
        let mut lexicon = Lexicon::default();
        if checksums.lists(LEXICON_FILE) {
            lexicon.read(LEXICON_FILE, &String::from_utf8(read(LEXICON_FILE)?)?)?;
        }
        let learnt = if checksums.lists(LEARNT_FILE) {
            Learnt::from_bytes(&checksums.read(folder, LEARNT_FILE)?)
        } else {
            Learnt::default()
        };
        Ok(Self {
            tensors: candle_core::safetensors::load_buffer(&read(WEIGHTS_FILE)?, &candle_core::Device::Cpu)?,
            lists: serde_json::from_slice(&read(LISTS_FILE)?)?,
            tokenizer: if manifest.has_adapters() { Vec::new() } else { read(TOKENIZER_FILE)? },
            lexicon,
            learnt,
            manifest,
        })
    }

    /// Of a parser that holds its whole encoder.
    pub fn input(&self) -> Result<Input> {
        Input::new(&self.tokenizer, Table::new(&self.tensors, SUBWORD_TABLE)?)
    }
}
