//! Frozen RoBERTa-base: for each word, the last layer's vector of its first subword.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use anyhow::Result;
use candle_core::{Device, Tensor};
use indexmap::IndexSet;

use super::hub::{Hub, Pinned, PinnedFile};
use super::recent::Recent;
use super::transformer::{Config, Family, Pretrained, Transformer};
use super::{Backend, Pass, Subwords};

pub const TOKENIZER: PinnedFile = PinnedFile {
    name: "tokenizer.json",
    bytes: 1_355_863,
    sha256: "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
};
pub const WEIGHTS: PinnedFile = PinnedFile {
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
pub const CONFIG: Config = Config {
    model_type: Family::Roberta,
    hidden_size: WIDTH,
    intermediate_size: 3072,
    num_hidden_layers: 12,
    num_attention_heads: 12,
    max_position_embeddings: 514,
    layer_norm_eps: 1e-5,
};
/// The subwords that fit between the opening and the closing mark.
const WINDOW: usize = 510;
/// The rest of a longer word is not read, which bounds a sentence's cost by its number of words.
const WORD_SUBWORDS: usize = 16;
const CPU_BATCH: usize = 384;
const GPU_BATCH: usize = 16_384;
static LOADED: Mutex<Vec<Weak<Encoder>>> = Mutex::new(Vec::new());

pub struct Encoder {
    subwords: Subwords,
    /// A vector for each subword.
    table: Tensor,
    transformer: Transformer,
    backend: Backend,
    recent: Recent,
}

/// A stretch of a sentence that the transformer reads at once.
struct Window {
    sentence: usize,
    subwords: Vec<u32>,
    /// The places in `subwords` of the words that take their vector from this window.
    kept: Vec<usize>,
}

/// Where a sentence's vectors come from.
enum Lookup {
    Cached(Arc<[f32]>),
    /// Its place among the sentences that must be encoded.
    New(usize),
}

/// The subwords that a window reads, and those of them whose vectors it keeps.
#[derive(Debug, PartialEq, Eq)]
struct WindowRanges {
    read: Range<usize>,
    kept: Range<usize>,
}

/// In a long sentence, the kept subwords have a quarter of a window of context on either side.
fn windows(subwords: usize) -> Vec<WindowRanges> {
    const MARGIN: usize = WINDOW / 4;
    let mut windows = Vec::new();
    let mut done = 0;
    while done < subwords {
        let end = subwords.min(done.saturating_sub(MARGIN) + WINDOW);
        let kept = done..if end == subwords { end } else { end - MARGIN };
        done = kept.end;
        windows.push(WindowRanges { read: end.saturating_sub(WINDOW)..end, kept });
    }
    windows
}

impl Encoder {
    /// The one encoder of a device, which is loaded unless some model holds it already.
    pub fn shared(hub: &Hub, device: &Device) -> Result<Arc<Self>> {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        loaded.retain(|encoder| encoder.strong_count() > 0);
        if let Some(encoder) =
            loaded.iter().filter_map(Weak::upgrade).find(|candidate| candidate.table.device().same_device(device))
        {
            return Ok(encoder);
        }
        let encoder = Arc::new(Self::load(hub, device)?);
        loaded.push(Arc::downgrade(&encoder));
        Ok(encoder)
    }

    fn load(hub: &Hub, device: &Device) -> Result<Self> {
        let subwords = Subwords::new(&hub.read(&ROBERTA, &TOKENIZER)?)?;
        let bytes = hub.read(&ROBERTA, &WEIGHTS)?;
        let backend = Backend::best_for(device);
        let pretrained = Pretrained::new(&bytes, &CONFIG)?;
        let mut parameters = |name: &str, shape: &[usize], _| pretrained.tensor(name, shape)?.to_device(device);
        let transformer = Transformer::new(&mut parameters, &CONFIG, Some(backend))?;
        let table = pretrained.subwords()?.to_device(device)?;
        Ok(Self { subwords, table, transformer, backend, recent: Recent::new() })
    }

    fn subwords(&self, word: &str) -> Result<Vec<u32>> {
        let mut subwords = self.subwords.of(word)?;
        subwords.truncate(WORD_SUBWORDS);
        Ok(subwords)
    }

    /// A sentence's number of subwords.
    pub fn length(&self, words: &[String]) -> usize {
        words.iter().map(|word| self.subwords(word).map_or(WORD_SUBWORDS, |subwords| subwords.len())).sum()
    }

    fn cut(&self, sentence: usize, words: &[String]) -> Result<Vec<Window>> {
        let mut subwords = Vec::new();
        let mut firsts = Vec::new();
        for word in words {
            firsts.push(subwords.len());
            subwords.extend(self.subwords(word)?);
        }
        let window = |WindowRanges { read, kept }: WindowRanges| Window {
            sentence,
            kept: firsts.iter().filter(|first| kept.contains(first)).map(|first| 1 + first - read.start).collect(),
            subwords: [&[self.subwords.opening], &subwords[read], &[self.subwords.closing]].concat(),
        };
        Ok(windows(subwords.len()).into_iter().map(window).collect())
    }

    /// The vectors that each window keeps.
    fn run(&self, batch: &[Window]) -> Result<Vec<Vec<f32>>> {
        let subwords = Tensor::from_iter(batch.iter().flat_map(|window| window.subwords.clone()), self.table.device())?;
        let lengths: Vec<usize> = batch.iter().map(|window| window.subwords.len()).collect();
        let embedded = self.table.index_select(&subwords, 0)?;
        let all = self.transformer.apply(&embedded, &lengths, None, 0.0, &mut Pass::inference(self.backend))?;
        let all: Vec<f32> = all.flatten_all()?.to_vec1()?;
        let mut rest = all.as_slice();
        let mut kept: Vec<Vec<f32>> = Vec::with_capacity(batch.len());
        for window in batch {
            let (vectors, later) = rest.split_at(window.subwords.len() * WIDTH);
            rest = later;
            kept.push(window.kept.iter().flat_map(|place| &vectors[place * WIDTH..][..WIDTH]).copied().collect());
        }
        Ok(kept)
    }

    fn compute(&self, sentences: &IndexSet<&[String]>) -> Result<Vec<Arc<[f32]>>> {
        let mut windows = Vec::new();
        for (sentence, words) in sentences.iter().enumerate() {
            windows.extend(self.cut(sentence, words)?);
        }
        let cost = |window: &Window| window.subwords.len();
        let batches = self.backend.batches(&windows, cost, CPU_BATCH, GPU_BATCH);
        let kept = self.backend.run(&batches, |batch| self.run(batch))?;
        let mut vectors = vec![Vec::new(); sentences.len()];
        for (window, kept) in windows.iter().zip(kept.into_iter().flatten()) {
            vectors[window.sentence].extend(kept);
        }
        Ok(vectors.into_iter().map(Arc::from).collect())
    }

    /// The vectors of each sentence, `[words][WIDTH]`. One that repeats, or was read lately, is not encoded again.
    pub fn encode(&self, sentences: &[&[String]]) -> Result<Vec<Arc<[f32]>>> {
        let mut new = IndexSet::new();
        let mut lookups = Vec::with_capacity(sentences.len());
        for &words in sentences {
            match self.recent.get(words) {
                Some(vectors) => lookups.push(Lookup::Cached(vectors)),
                None => {
                    let (place, _) = new.insert_full(words);
                    lookups.push(Lookup::New(place));
                }
            }
        }
        let computed = self.compute(&new)?;
        for (words, vectors) in new.iter().zip(&computed) {
            self.recent.keep(words, Arc::clone(vectors));
        }
        let vectors_of = |lookup: Lookup| match lookup {
            Lookup::Cached(vectors) => vectors,
            Lookup::New(place) => Arc::clone(&computed[place]),
        };
        Ok(lookups.into_iter().map(vectors_of).collect())
    }
}

#[cfg(test)]
mod tests;
