//! Frozen RoBERTa-base: for each word, the last layer's vector of its first subword.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use candle_core::{Device, Tensor};

use super::batcher::in_batches;
use super::recent::Recent;
use super::{CONFIG, ROBERTA, TOKENIZER, WEIGHTS, WIDTH, registry};
use crate::nn::hub::Hub;
use crate::nn::transformer::{Pretrained, Transformer};
use crate::nn::{Backend, Host, Pass, Subwords};

/// The subwords that fit between the opening and the closing mark.
const WINDOW: usize = 510;
/// The rest of a longer word is not read, which bounds a sentence's cost by its number of words.
const WORD_SUBWORDS: usize = 16;

pub struct FrozenEncoder {
    subwords: Subwords,
    /// A vector for each subword.
    table: Tensor,
    transformer: Transformer,
    backend: Backend,
    recent: Recent,
}

/// A stretch of a sentence that the transformer reads at once.
struct Window {
    subwords: Vec<u32>,
    /// The places in `subwords` of the words that take their vector from this window.
    kept: Vec<usize>,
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

impl FrozenEncoder {
    /// The one encoder of a device, which is loaded unless some model holds it already.
    pub fn shared(host: &Host) -> Result<Arc<Self>> {
        registry::shared(None, &host.device.0, Backend::best_for(&host.device.0), || {
            Self::load(&host.hub, &host.device.0)
        })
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

    fn cut(&self, words: &[String]) -> Result<Vec<Window>> {
        let mut subwords = Vec::new();
        let mut firsts = Vec::new();
        for word in words {
            firsts.push(subwords.len());
            subwords.extend(self.subwords(word)?);
        }
        let window = |WindowRanges { read, kept }: WindowRanges| Window {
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

    fn compute(&self, sentences: &[&[String]]) -> Result<Vec<Arc<[f32]>>> {
        let windows: Vec<Vec<Window>> = sentences.iter().map(|words| self.cut(words)).collect::<Result<_>>()?;
        let counts: Vec<usize> = windows.iter().map(Vec::len).collect();
        let windows = windows.into_iter().flatten().collect();
        let mut kept =
            in_batches(self.backend, windows, |window| window.subwords.len(), |batch| self.run(batch))?.into_iter();
        Ok(counts.into_iter().map(|count| kept.by_ref().take(count).flatten().collect()).collect())
    }

    /// The vectors of each sentence, `[words][WIDTH]`. One that repeats, or was read lately, is not encoded again.
    pub fn encode(&self, sentences: &[&[String]]) -> Result<Vec<Arc<[f32]>>> {
        self.recent.vectors(
            sentences,
            |words| words,
            |new| self.compute(&new.iter().map(|&&words| words).collect::<Vec<_>>()),
        )
    }
}

#[cfg(test)]
mod tests;
