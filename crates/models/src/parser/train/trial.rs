//! A few steps of a parser's training, which one device can repeat after another.

use std::cmp::Reverse;

use anyhow::Result;
use candle_core::Tensor;
use rand_chacha::ChaCha8Rng;

use super::data::taught_gold;
use super::recipe::Training as Settings;
use super::start;
use crate::nn::encoder::tuned::WordNetwork;
use crate::nn::encoder::tuned::input::{Input, WordInput, sequence_length};
use crate::nn::folder::Folder;
use crate::nn::train::{Plan, TRIAL_STEPS, Task, Training};
use crate::nn::{Backend, Host, Parameters, Pass, transformer};
use crate::parser::TaughtSentence;
use crate::parser::files::ParserFiles;
use crate::parser::network::{Gold, Network};

struct Trial<'a> {
    files: &'a ParserFiles,
    input: Input,
    backend: Backend,
    /// Longest first.
    examples: Vec<(Vec<WordInput>, Gold)>,
}

impl Task for Trial<'_> {
    type Network = (WordNetwork, Network);
    type Item = usize;
    type Scores = ();

    fn network(&self, parameters: &mut Parameters<'_>) -> Result<Self::Network> {
        let ParserFiles { manifest, lists, .. } = self.files;
        let encoder = WordNetwork::whole(parameters, &manifest.encoder, None)?;
        Ok((encoder, Network::new(parameters, manifest.encoder.hidden_size, manifest.network, &lists.vocabulary)?))
    }

    fn batches(&self, _: usize, _: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
        vec![(0..self.examples.len()).collect(); TRIAL_STEPS]
    }

    /// Without dropout, since a CPU draws it for each shard.
    fn loss(&self, (encoder, heads): &Self::Network, items: &[usize], random: ChaCha8Rng) -> Result<Tensor> {
        let examples = items.iter().map(|&item| &self.examples[item]);
        let (words, gold): (Vec<&[WordInput]>, Vec<&Gold>) = examples.map(|(words, gold)| (&words[..], gold)).unzip();
        let batch = self.input.batch(&words, || false);
        let pass = &mut Pass::training(self.backend, random);
        Ok(heads.loss(&encoder.apply(&batch, 0.0, pass)?, &batch.sentences, &gold, 0.0, pass)?)
    }

    fn score(&self, _: Self::Network) -> Result<(f64, ())> {
        anyhow::bail!("a trial has no dev data")
    }
}

/// The loss at each step on a batch of the first `sentences`, for the parser's encoder with new heads. Every loss after
/// the first depends on the gradients before it.
pub fn losses(parser: &Folder, host: &Host, sentences: &[TaughtSentence]) -> Result<Vec<f32>> {
    let files = ParserFiles::read(parser)?;
    let input = files.input()?;
    let usual = Settings::default().plan();
    let mut examples = Vec::new();
    let mut subwords = 0;
    for sentence in sentences {
        let words: Vec<WordInput> = sentence.words.iter().map(|word| input.word(&word.form)).collect::<Result<_>>()?;
        if subwords < usual.batch && sequence_length(&words) <= files.manifest.encoder.longest() {
            subwords += sequence_length(&words);
            examples.push((words, taught_gold(sentence, &files.lists.vocabulary)));
        }
    }
    examples.sort_by_key(|(words, _)| Reverse(sequence_length(words)));
    let start = |name: &str, shape: &[usize], values: &mut [f32]| {
        if name.starts_with(transformer::PREFIX) { start::copy(&files, name, shape, values) } else { Ok(()) }
    };
    let trial = Trial { files: &files, input, backend: host.backend(files.manifest.bits), examples };
    let plan = Plan { batch: subwords.max(1), ..usual };
    Training::new(trial, plan, &host.device.0, String::new(), &start)?.try_steps()
}
