//! Words as the encoder reads them: subwords with their vectors, and the shape of each word.

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::nn::Subwords;
use crate::nn::fused::with_values;
use crate::nn::storage::Table;
use crate::nn::transformer::Pretrained;
use parselens_core::corpus::spelling::typewritten;

/// A longer word is read as its first three subwords and its last.
const SUBWORDS_PER_WORD: usize = 4;

/// How a word is capitalised, which an uncased encoder would not see.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Lower,
    Capitalised,
    Upper,
    Mixed,
    Caseless,
}

impl Shape {
    pub const COUNT: usize = 5;

    pub fn of(word: &str) -> Self {
        let capitals = word.chars().filter(|letter| letter.is_uppercase()).count();
        match (capitals, word.contains(char::is_lowercase)) {
            (0, false) => Self::Caseless,
            (0, true) => Self::Lower,
            (1, _) if word.starts_with(char::is_uppercase) => Self::Capitalised,
            (_, false) => Self::Upper,
            (_, true) => Self::Mixed,
        }
    }
}

/// The kinds of subword: a word's first or a later one for each shape, and the marks around a sentence.
pub const KINDS: usize = 2 * Shape::COUNT + 1;
const MARK: usize = KINDS - 1;

#[derive(Debug, Clone)]
pub struct WordInput {
    pub subwords: Vec<u32>,
    pub shape: Shape,
}

/// Some sentences, one after another. Each has a row for the root, one for each word, and one for its end.
#[derive(Default)]
pub struct Batch {
    /// The vectors of all subwords.
    pub vectors: Vec<f32>,
    pub kinds: Vec<usize>,
    /// Each sentence's number of subwords.
    pub lengths: Vec<usize>,
    pub rows: Vec<RowSubwords>,
    pub sentences: Vec<Rows>,
}

/// The places in a [`Batch`] of a row's first and last subwords.
pub struct RowSubwords {
    pub first: usize,
    pub last: usize,
}

/// One sentence's rows in a [`Batch`]. The word with the id `n` has the row `root + n`.
#[derive(Debug, Clone, Copy)]
pub struct Rows {
    pub root: usize,
    pub words: usize,
}

impl Rows {
    /// Those of sentences with these numbers of words.
    pub fn one_after_another(lengths: impl Iterator<Item = usize>) -> Vec<Self> {
        let mut all = Vec::new();
        let mut root = 0;
        for words in lengths {
            all.push(Self { root, words });
            root += words + 2;
        }
        all
    }
}

pub struct Input {
    subwords: Subwords,
    pub table: Table,
}

impl Input {
    pub fn new(tokenizer_json: &[u8], table: Table) -> Result<Self> {
        let subwords = Subwords::new(tokenizer_json)?;
        ensure!(subwords.count() <= table.rows(), "the tokenizer has more subwords than the encoder has vectors");
        Ok(Self { subwords, table })
    }

    /// The subwords' vectors are at eight bits even in training, so a network learns with those that it will be used with.
    pub fn of_pretrained(tokenizer_json: &[u8], pretrained: &Pretrained<'_>) -> Result<Self> {
        let vectors = pretrained.subwords()?;
        let width = pretrained.config.hidden_size;
        Self::new(tokenizer_json, with_values(&vectors.reshape(((), width))?, |values| Table::of_rows(values, width))?)
    }

    pub fn word(&self, form: &str) -> Result<WordInput> {
        // Treebanks have few of a printer's marks, and edited text has many.
        let mut subwords = self.subwords.of(&typewritten(form).replace('–', "-"))?;
        if subwords.len() > SUBWORDS_PER_WORD {
            subwords.drain(SUBWORDS_PER_WORD - 1..subwords.len() - 1);
        }
        Ok(WordInput { subwords, shape: Shape::of(form) })
    }

    /// Each distinct form is cut once.
    pub fn words<'a>(&self, forms: impl Iterator<Item = &'a str>) -> Result<HashMap<&'a str, WordInput>> {
        let distinct: HashSet<&str> = forms.collect();
        distinct.into_par_iter().map(|form| Ok((form, self.word(form)?))).collect()
    }

    /// `is_hidden` is asked of each word, and in training hides some, so that the network learns from their context.
    pub fn batch(&self, sentences: &[&[WordInput]], mut is_hidden: impl FnMut() -> bool) -> Batch {
        let mut batch = Batch::default();
        for words in sentences {
            let start = batch.kinds.len();
            batch.sentences.push(Rows { root: batch.rows.len(), words: words.len() });
            self.push_row(&mut batch, &[self.subwords.opening], MARK);
            for word in *words {
                let hidden = [self.subwords.mask];
                let subwords = if is_hidden() { &hidden[..] } else { &word.subwords };
                self.push_row(&mut batch, subwords, 2 * word.shape as usize);
            }
            self.push_row(&mut batch, &[self.subwords.closing], MARK);
            batch.lengths.push(batch.kinds.len() - start);
        }
        batch
    }

    fn push_row(&self, batch: &mut Batch, subwords: &[u32], first_kind: usize) {
        batch.rows.push(RowSubwords { first: batch.kinds.len(), last: batch.kinds.len() + subwords.len() - 1 });
        for (place, &subword) in subwords.iter().enumerate() {
            batch.vectors.extend(self.table.row(subword as usize));
            batch.kinds.push(first_kind + usize::from(place > 0));
        }
    }
}

/// The length of the sequence that the encoder reads for these words.
pub fn sequence_length(words: &[WordInput]) -> usize {
    2 + words.iter().map(|word| word.subwords.len()).sum::<usize>()
}
