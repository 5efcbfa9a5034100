//! Frozen RoBERTa-base: for each word, the last layer's vector of its first subword.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Error, Result};
use candle_core::Device;
use candle_core::safetensors::SliceSafetensors;
use indexmap::IndexSet;
use tokenizers::Tokenizer;

use super::hub::{Hub, Pinned, PinnedFile};
use crate::corpus::spelling;
use crate::srl::network::{Form, Transformer};

const TOKENIZER: PinnedFile = PinnedFile {
    name: "tokenizer.json",
    bytes: 1_355_863,
    sha256: "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
};
const WEIGHTS: PinnedFile = PinnedFile {
    name: "model.safetensors",
    bytes: 498_818_054,
    sha256: "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
};
pub const ROBERTA: Pinned = Pinned {
    repository: "FacebookAI/roberta-base",
    revision: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    files: &[TOKENIZER, WEIGHTS],
};

pub const WIDTH: usize = 768;
const DEPTH: usize = 12;
const OPENING: u32 = 0;
const CLOSING: u32 = 2;
/// The subwords that fit between those two marks.
const WINDOW: usize = 510;
/// The rest of a longer word is not read, which bounds a sentence's cost by its number of words.
const WORD_CHARACTERS: usize = 64;
const WORD_SUBWORDS: usize = 16;
const CPU_BATCH: usize = 384;
const GPU_BATCH: usize = 16_384;
/// Enough for 43,000 words, so that a job's second stage and a user's edits seldom encode a sentence again.
const CACHE_BYTES: u64 = 128 << 20;

pub struct Encoder {
    tokenizer: Tokenizer,
    transformer: Transformer,
    form: Form,
    recent: moka::sync::Cache<Vec<String>, Arc<[f32]>>,
}

/// A stretch of a sentence that the transformer reads at once.
struct Window {
    sentence: usize,
    subwords: Vec<u32>,
    /// The places in `subwords` of the words that take their vector from this window.
    kept: Vec<usize>,
}

/// The subwords to read and those of them to keep. In a long sentence, each has a quarter of a window on either side.
fn windows(subwords: usize) -> Vec<(Range<usize>, Range<usize>)> {
    const MARGIN: usize = WINDOW / 4;
    let (mut windows, mut done) = (Vec::new(), 0);
    while done < subwords {
        let end = subwords.min(done.saturating_sub(MARGIN) + WINDOW);
        let kept = done..if end == subwords { end } else { end - MARGIN };
        done = kept.end;
        windows.push((end.saturating_sub(WINDOW)..end, kept));
    }
    windows
}

impl Encoder {
    pub fn load(hub: &Hub, device: &Device) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_bytes(hub.read(&ROBERTA, &TOKENIZER)?).map_err(Error::msg)?;
        // A word such as `<mask>` is text.
        tokenizer.set_encode_special_tokens(true);
        let (bytes, form) = (hub.read(&ROBERTA, &WEIGHTS)?, Form::best_for(device));
        let tensors = SliceSafetensors::new(&bytes)?;
        let transformer = Transformer::new(&|name| tensors.load(&format!("roberta.{name}"), device), DEPTH, form)?;
        let recent = moka::sync::Cache::builder()
            .max_capacity(CACHE_BYTES)
            .eviction_policy(moka::policy::EvictionPolicy::lru())
            .weigher(|_, vectors: &Arc<[f32]>| u32::try_from(size_of_val(&**vectors)).unwrap_or(u32::MAX));
        Ok(Self { tokenizer, transformer, form, recent: recent.build() })
    }

    /// Each word is read as if a space came before it.
    fn subwords(&self, word: &str) -> Result<Vec<u32>> {
        let plain = spelling::unescape(word).replace("``", "\"").replace("''", "\"");
        let text: String = " ".chars().chain(plain.chars().take(WORD_CHARACTERS)).collect();
        let encoding = self.tokenizer.encode_fast(text, false).map_err(Error::msg)?;
        Ok(encoding.get_ids().iter().copied().take(WORD_SUBWORDS).collect())
    }

    /// A sentence's number of subwords.
    pub fn length(&self, words: &[String]) -> usize {
        words.iter().map(|word| self.subwords(word).map_or(WORD_SUBWORDS, |subwords| subwords.len())).sum()
    }

    fn cut(&self, sentence: usize, words: &[String]) -> Result<Vec<Window>> {
        let (mut subwords, mut firsts) = (Vec::new(), Vec::new());
        for word in words {
            firsts.push(subwords.len());
            subwords.extend(self.subwords(word)?);
        }
        let window = |(read, kept): (Range<usize>, Range<usize>)| Window {
            sentence,
            kept: firsts.iter().filter(|first| kept.contains(first)).map(|first| 1 + first - read.start).collect(),
            subwords: [&[OPENING], &subwords[read], &[CLOSING]].concat(),
        };
        Ok(windows(subwords.len()).into_iter().map(window).collect())
    }

    /// The vectors that each window keeps.
    fn run(&self, batch: &[Window]) -> Result<Vec<Vec<f32>>> {
        let all = self.transformer.apply(&batch.iter().map(|window| &window.subwords[..]).collect::<Vec<_>>())?;
        let mut rest = all.as_slice();
        let keep = |window: &Window| {
            let own;
            (own, rest) = rest.split_at(window.subwords.len() * WIDTH);
            window.kept.iter().flat_map(|place| &own[place * WIDTH..][..WIDTH]).copied().collect()
        };
        Ok(batch.iter().map(keep).collect())
    }

    fn compute(&self, sentences: &IndexSet<&[String]>) -> Result<Vec<Arc<[f32]>>> {
        let mut windows = Vec::new();
        for (sentence, words) in sentences.iter().enumerate() {
            windows.extend(self.cut(sentence, words)?);
        }
        let cost = |window: &Window| window.subwords.len();
        let batches = self.form.batches(&windows, cost, CPU_BATCH, GPU_BATCH);
        let kept = self.form.run(&batches, |batch| self.run(batch))?;
        let mut vectors = vec![Vec::new(); sentences.len()];
        for (window, kept) in windows.iter().zip(kept.into_iter().flatten()) {
            vectors[window.sentence].extend(kept);
        }
        Ok(vectors.into_iter().map(Arc::from).collect())
    }

    /// The vectors of each sentence, `[words][WIDTH]`. One that repeats, or was read lately, is not encoded again.
    pub fn encode(&self, sentences: &[&[String]]) -> Result<Vec<Arc<[f32]>>> {
        let mut new = IndexSet::new();
        let known: Vec<_> =
            sentences.iter().map(|&words| self.recent.get(words).ok_or_else(|| new.insert_full(words).0)).collect();
        let computed = self.compute(&new)?;
        for (words, vectors) in new.iter().zip(&computed) {
            self.recent.insert(words.to_vec(), Arc::clone(vectors));
        }
        Ok(known.into_iter().map(|own| own.unwrap_or_else(|place| Arc::clone(&computed[place]))).collect())
    }
}

#[cfg(test)]
mod tests;
