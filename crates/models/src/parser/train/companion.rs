//! Another model that learns together with a parser, from the same vectors.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use candle_core::Tensor;
use parselens_core::corpus::spelling::sentence_key;
use rand_chacha::ChaCha8Rng;

use crate::nn::Parameters;
use crate::nn::encoder::tuned::TunedEncoder;
use crate::nn::storage::Tensors;
use crate::parser::Figures;

pub trait Companion: Send + Sync {
    /// Tells whether a checkpoint belongs to it.
    fn fingerprint(&self) -> &str;

    /// The words of each sentence that it learns from.
    fn sentences(&self) -> Vec<&[String]>;

    /// Gives its own tensors, among all of a parser's, the values that they start from.
    fn start(&self, name: &str, shape: &[usize], values: &mut [f32]) -> candle_core::Result<()>;

    fn network(self: Arc<Self>, parameters: &mut Parameters<'_>) -> Result<Box<dyn CompanionNetwork>>;

    /// Takes its own tensors out of the parser's, and writes them within the parser's folder, with its `adapters`.
    fn export(&self, tensors: &mut Tensors, adapters: &[u8], parser_folder: &Path) -> Result<()>;
}

/// One of a companion's sentences, in a batch of the parser's.
pub struct Placed {
    pub sentence: usize,
    pub first_row: usize,
}

pub trait CompanionNetwork: Send + Sync {
    fn loss(&self, vectors: &Tensor, sentences: &[Placed], random: ChaCha8Rng) -> Result<Tensor>;

    /// What it adds to the sum by which the best weights are chosen, and its scores on dev.
    fn score(self: Box<Self>, encoder: Arc<TunedEncoder>) -> Result<(f64, Figures)>;
}

/// A companion's sentences that no sentence of the treebank has taken yet, by their words and last first.
pub struct Unpaired(HashMap<(String, usize), Vec<usize>>);

impl Unpaired {
    pub fn of(companion: &dyn Companion) -> Self {
        let mut sentences: HashMap<_, Vec<usize>> = HashMap::new();
        for (sentence, words) in companion.sentences().into_iter().enumerate().rev() {
            sentences.entry((sentence_key(words.iter().map(String::as_str)), words.len())).or_default().push(sentence);
        }
        Self(sentences)
    }

    pub fn take(&mut self, forms: &[&str]) -> Option<usize> {
        self.0.get_mut(&(sentence_key(forms.iter().copied()), forms.len()))?.pop()
    }
}
