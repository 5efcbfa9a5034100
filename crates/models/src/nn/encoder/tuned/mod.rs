//! An encoder that was tuned for a parser. A role model can read the same vectors, and then a sentence is encoded once.

mod adapted;
pub mod input;
mod network;
mod pieces;

#[cfg(test)]
pub mod tests;

use std::sync::Arc;

use anyhow::Result;
use candle_core::Tensor;

pub use self::adapted::{ADAPTERS_FILE, read_adapters};
use self::input::{Input, Rows, WordInput, sequence_length};
pub use self::network::{KINDS_TENSOR, WordNetwork, merged_tensor};
pub use self::pieces::PIECE_WORDS;
use super::batcher::in_batches;
use super::recent::Recent;
use crate::nn::{Backend, Pass};

pub struct TunedEncoder {
    pub input: Arc<Input>,
    pub backend: Backend,
    network: WordNetwork,
    recent: Option<Recent>,
}

/// A sentence, or a part of a long one.
pub struct Piece<'a> {
    pub forms: &'a [&'a str],
    words: &'a [WordInput],
}

/// A batch of pieces, with their vectors.
pub struct Encoded<'a> {
    pub pieces: &'a [Piece<'a>],
    pub rows: Vec<Rows>,
    pub vectors: Tensor,
}

impl TunedEncoder {
    pub fn new(input: Arc<Input>, network: WordNetwork, backend: Backend) -> Self {
        Self { input, backend, network, recent: None }
    }

    /// Keeps the vectors of recent sentences, for the next model that reads them.
    pub fn remembering(self) -> Self {
        Self { recent: Some(Recent::new()), ..self }
    }

    /// Encodes the sentences a batch at a time, and has `work` give a result for each piece of a batch. Returns the
    /// results for each sentence's pieces.
    pub fn read<R: Send>(
        &self,
        sentences: &[Vec<&str>],
        work: impl Fn(&Encoded<'_>) -> Result<Vec<R>> + Sync,
    ) -> Result<Vec<Vec<R>>> {
        let known = self.input.words(sentences.iter().flatten().copied())?;
        let inputs: Vec<Vec<WordInput>> =
            sentences.iter().map(|forms| forms.iter().map(|form| known[form].clone()).collect()).collect();
        let mut all = Vec::new();
        let mut counts = Vec::new();
        for (forms, words) in sentences.iter().zip(&inputs) {
            let ranges = pieces::cut(forms, words, self.network.longest);
            counts.push(ranges.len());
            for range in ranges {
                all.push(Piece { forms: &forms[range.clone()], words: &words[range] });
            }
        }
        let results = in_batches(
            self.backend,
            all,
            |piece| sequence_length(piece.words),
            |pieces| {
                let rows = Rows::one_after_another(pieces.iter().map(|piece| piece.words.len()));
                work(&Encoded { pieces, rows, vectors: self.vectors(pieces)? })
            },
        )?;
        let mut results = results.into_iter();
        Ok(counts.into_iter().map(|count| results.by_ref().take(count).collect()).collect())
    }

    /// The vectors of each sentence, `[words][width]`.
    pub fn encode(&self, sentences: &[&[String]]) -> Result<Vec<Vec<f32>>> {
        let forms: Vec<Vec<&str>> = sentences.iter().map(|words| words.iter().map(String::as_str).collect()).collect();
        let of_words = |encoded: &Encoded<'_>| {
            let all = encoded.vectors.flatten_all()?.to_vec1::<f32>()?;
            let width = self.input.table.columns;
            Ok(encoded.rows.iter().map(|rows| all[(rows.root + 1) * width..][..rows.words * width].to_vec()).collect())
        };
        Ok(self.read(&forms, of_words)?.iter().map(|pieces| pieces.concat()).collect())
    }

    /// A sentence's number of subwords.
    pub fn length(&self, words: &[String]) -> usize {
        words.iter().map(|word| self.input.word(word).map_or(1, |input| input.subwords.len())).sum()
    }

    fn compute<'a>(&self, pieces: impl Iterator<Item = &'a Piece<'a>>) -> Result<Tensor> {
        let batch = self.input.batch(&pieces.map(|piece| piece.words).collect::<Vec<_>>(), || false);
        Ok(self.network.apply(&batch, 0.0, &mut Pass::inference(self.backend))?)
    }

    /// The rows of all the pieces. One that was read lately is not encoded again.
    fn vectors(&self, pieces: &[Piece<'_>]) -> Result<Tensor> {
        let Some(recent) = &self.recent else { return self.compute(pieces.iter()) };
        let width = self.input.table.columns;
        let compute = |new: &[&Piece<'_>]| {
            let mut values = self.compute(new.iter().copied())?.flatten_all()?.to_vec1::<f32>()?.into_iter();
            Ok(new.iter().map(|piece| values.by_ref().take((piece.words.len() + 2) * width).collect()).collect())
        };
        let all = recent.vectors(pieces, |piece| piece.forms, compute)?.concat();
        let rows = all.len() / width;
        Ok(Tensor::from_vec(all, (rows, width), self.network.device())?)
    }
}
