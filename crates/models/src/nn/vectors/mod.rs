//! Frozen static vectors: of whole words, or the mean of a word's lower-cased pieces, so that no word is unknown.

mod glove;

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use candle_core::Device;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::folder::{Checksums, Folder};
use super::storage::{Table, Tensors};
use parselens_core::corpus::spelling;

const PIECES_FILE: &str = "pieces.txt";
const WORDS_FILE: &str = "vector-words.txt";
const VECTORS_FILE: &str = "vectors.safetensors";
const TENSOR: &str = "vectors";

/// Vectors as a model folder holds them: a list of words or of pieces, and a table with a row for each.
pub struct VectorFiles {
    /// The name of the list's file, which tells words from pieces.
    list_name: &'static str,
    list: Cow<'static, [u8]>,
    table: Cow<'static, [u8]>,
}

pub struct Vectors {
    /// Pieces that continue a word begin with `##`.
    rows: HashMap<Box<str>, usize, foldhash::fast::RandomState>,
    has_pieces: bool,
    table: Table,
}

impl VectorFiles {
    /// A folder that was trained into twice may have both lists, so its manifest decides. A bare table has none.
    pub fn read(folder: &Folder) -> Result<Self> {
        let has_words = match Checksums::of(folder) {
            Ok(checksums) => checksums.lists(WORDS_FILE),
            Err(_) => folder.read(WORDS_FILE).is_ok(),
        };
        let list_name = if has_words { WORDS_FILE } else { PIECES_FILE };
        Ok(Self { list_name, list: folder.read(list_name)?, table: folder.read(VECTORS_FILE)? })
    }

    /// Each file's name and content.
    pub fn named(&self) -> Vec<(&'static str, &[u8])> {
        vec![(self.list_name, &self.list[..]), (VECTORS_FILE, &self.table[..])]
    }

    /// From a GloVe or word2vec text file.
    pub fn import(path: &Path) -> Result<Self> {
        let (words, table) = glove::read(path)?;
        let mut tensors = Tensors::new();
        table.store(TENSOR, &mut tensors)?;
        Ok(Self {
            list_name: WORDS_FILE,
            list: words.into_bytes().into(),
            table: safetensors::serialize(tensors, None)?.into(),
        })
    }
}

impl Vectors {
    /// The first row stands for whatever no other does.
    const UNKNOWN: usize = 0;
    const LONGEST_WORD: usize = 40;

    pub fn new(files: &VectorFiles) -> Result<Self> {
        let name = files.list_name;
        let list = std::str::from_utf8(&files.list).with_context(|| format!("{name} is not UTF-8"))?;
        let table = candle_core::safetensors::load_buffer(&files.table, &Device::Cpu)
            .and_then(|tensors| Table::new(&tensors, TENSOR))
            .with_context(|| format!("{VECTORS_FILE} cannot be read"))?;
        ensure!(
            table.rows() > 0 && list.lines().count() == table.rows(),
            "{name} does not have a line for each vector"
        );
        // Of a word that is listed twice, the first row counts.
        let rows = list.lines().rev().map(Box::from).zip((0..table.rows()).rev()).collect();
        Ok(Self { rows, has_pieces: name == PIECES_FILE, table })
    }

    pub fn size(&self) -> usize {
        self.table.columns
    }

    /// The vectors of a sentence, `[words][size]`.
    pub fn embed(&self, words: &[String]) -> Vec<f32> {
        let mut vectors = vec![0.0; words.len() * self.size()];
        for (word, vector) in words.iter().zip(vectors.chunks_exact_mut(self.size())) {
            let pieces = if self.has_pieces { self.split(word) } else { vec![self.whole(word)] };
            for &piece in &pieces {
                vector
                    .iter_mut()
                    .zip(self.table.row(piece))
                    .for_each(|(sum, value)| *sum += value / pieces.len() as f32);
            }
        }
        vectors
    }

    /// The word as it is spelt, or else in lower case.
    fn whole(&self, word: &str) -> usize {
        let row = |word: &str| self.rows.get(word).copied();
        row(word).or_else(|| row(&word.to_lowercase())).unwrap_or(Self::UNKNOWN)
    }

    /// WordPiece: marks stand alone, and each run of letters and digits is cut greedily from the left.
    fn split(&self, word: &str) -> Vec<usize> {
        let straight = spelling::unescape(word)
            .to_lowercase()
            .replace(['‘', '’'], "'")
            .replace(['“', '”'], "\"")
            .replace("``", "\"")
            .replace("''", "\"");
        let plain: Vec<char> =
            straight.nfd().filter(|&c| !is_combining_mark(c) && !c.is_whitespace()).take(Self::LONGEST_WORD).collect();
        let runs = plain.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric());
        let pieces: Vec<usize> =
            runs.flat_map(|run| self.split_run(run).unwrap_or_else(|| vec![Self::UNKNOWN])).collect();
        if pieces.is_empty() { vec![Self::UNKNOWN] } else { pieces }
    }

    fn split_run(&self, run: &[char]) -> Option<Vec<usize>> {
        let mut pieces = Vec::new();
        let mut start = 0;
        while start < run.len() {
            let (end, piece) = (start + 1..=run.len()).rev().find_map(|end| {
                let prefix = if start == 0 { "" } else { "##" };
                let text: String = prefix.chars().chain(run[start..end].iter().copied()).collect();
                Some((end, *self.rows.get(text.as_str())?))
            })?;
            pieces.push(piece);
            start = end;
        }
        Some(pieces)
    }
}
