//! What the training loop needs to know of the splitter's two taggers.

use std::sync::Arc;

use anyhow::Result;
use candle_core::Tensor;
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::batches::shuffled_batches;
use super::recipe::{Recipe, rise_and_fall};
use super::score::{Figures, f1};
use super::text::{GoldText, paragraph, plain_boundaries, sentence_ends};
use crate::nn::encoder::tuned::input::Input;
use crate::nn::train::{Plan, Task};
use crate::nn::{Backend, Parameters, Pass, cross_entropy};
use crate::parser::splitter::letters::Letters;
use crate::parser::splitter::tagger::{Position, Sizes, Tagger, Window, windows};
use crate::parser::splitter::{CHARACTER_TAGGER, features, token_tagger};
use parselens_core::corpus::{SplitSentence, Token};

/// An epoch has about this many batches, so that a small treebank gets as many steps as a large one.
const BATCHES: usize = 300;
/// The share of features that are hidden in training, so that the tagger copes with unseen words.
const FEATURE_DROPOUT: f32 = 0.1;

#[derive(Default)]
struct Sequences {
    positions: Vec<Vec<Position>>,
    classes: Vec<Vec<usize>>,
}

pub struct TaggerTask {
    sizes: Sizes,
    dropout: f32,
    input: Arc<Input>,
    backend: Backend,
    train: Sequences,
    dev: Sequences,
    /// Each with the index of its sequence.
    windows: Vec<(usize, Window)>,
}

impl Sequences {
    fn of_characters(text: &GoldText) -> Self {
        let mut sequences = Self::default();
        for sentences in text.paragraphs() {
            let spelt = paragraph(sentences).text;
            let letters = Letters::of(&spelt, text.is_english);
            sequences.positions.push(features::of_characters(&letters, text.is_english));
            sequences.classes.push(plain_boundaries(sentences, &spelt, &letters));
        }
        sequences
    }

    fn of_tokens(text: &GoldText, input: &Input) -> Result<Self> {
        let mut sequences = Self::default();
        text.paragraphs().try_for_each(|sentences| sequences.add_tokens(sentences, input, text.is_english, false))?;
        Ok(sequences)
    }

    fn add_tokens(
        &mut self,
        sentences: &[SplitSentence],
        input: &Input,
        is_english: bool,
        is_run_together: bool,
    ) -> Result<()> {
        let tokens: Vec<Token> = sentences.iter().flat_map(|sentence| sentence.tokens.clone()).collect();
        self.positions.push(features::of_tokens(&tokens, input, is_english, is_run_together)?);
        self.classes.push(sentence_ends(sentences));
        Ok(())
    }
}

impl TaggerTask {
    pub fn for_tokens(train: &GoldText, dev: &GoldText, input: &Arc<Input>, backend: Backend) -> Self {
        Self::new(CHARACTER_TAGGER, 0.1, Sequences::of_characters(train), Sequences::of_characters(dev), input, backend)
    }

    pub fn for_sentences(train: &GoldText, dev: &GoldText, input: &Arc<Input>, backend: Backend) -> Result<Self> {
        let mut examples = Sequences::of_tokens(train, input)?;
        // The ends of paragraphs teach nothing until the paragraphs are run together.
        examples.add_tokens(&train.sentences, input, train.is_english, true)?;
        Ok(Self::new(token_tagger(input), 0.3, examples, Sequences::of_tokens(dev, input)?, input, backend))
    }

    fn new(sizes: Sizes, dropout: f32, train: Sequences, dev: Sequences, input: &Arc<Input>, backend: Backend) -> Self {
        let mut all = Vec::new();
        for (index, sequence) in train.positions.iter().enumerate() {
            all.extend(windows(sequence.len()).map(|window| (index, window)));
        }
        Self { sizes, dropout, input: Arc::clone(input), backend, train, dev, windows: all }
    }

    fn batch_size(&self) -> usize {
        (self.train.positions.iter().map(Vec::len).sum::<usize>() / BATCHES).clamp(100, 4_000)
    }

    pub fn plan(&self, recipe: &Recipe) -> Plan {
        let epochs = recipe.splitter.epochs;
        Plan {
            epochs,
            batch: self.batch_size(),
            learning_rate: 0.004,
            weight_decay: 0.01,
            schedule: rise_and_fall(epochs),
            ..recipe.training.plan()
        }
    }
}

impl Task for TaggerTask {
    type Network = Tagger;
    type Item = usize;
    type Scores = Figures;

    fn network(&self, parameters: &mut Parameters<'_>) -> Result<Tagger> {
        Ok(Tagger::new(parameters, self.sizes)?)
    }

    fn batches(&self, _: usize, random: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
        let lengths: Vec<usize> = self.windows.iter().map(|(_, window)| window.read.len()).collect();
        shuffled_batches(&lengths, self.batch_size(), random)
    }

    fn loss(&self, tagger: &Tagger, items: &[usize], mut random: ChaCha8Rng) -> Result<Tensor> {
        let chosen: Vec<&(usize, Window)> = items.iter().map(|&item| &self.windows[item]).collect();
        let mut read: Vec<Vec<Position>> =
            chosen.iter().map(|(index, window)| self.train.positions[*index][window.read.clone()].to_vec()).collect();
        for feature in read.iter_mut().flatten().flat_map(|position| &mut position.features) {
            if random.random::<f32>() < FEATURE_DROPOUT {
                *feature = 0;
            }
        }
        let read = read.iter().map(Vec::as_slice).collect::<Vec<_>>();
        let pass = &mut Pass::training(self.backend, random);
        let (scores, packing) = tagger.scores(&read, &self.input.table, self.dropout, pass)?;
        let class = |(sequence, place): (usize, usize)| {
            let (index, window) = chosen[sequence];
            let position = window.read.start + place;
            window.kept.contains(&position).then(|| self.train.classes[*index][position])
        };
        Ok(cross_entropy(&scores, &packing.cells().map(class).collect::<Vec<_>>(), self.backend)?)
    }

    /// F1 over the boundaries.
    fn score(&self, tagger: Tagger) -> Result<(f64, Figures)> {
        let found = tagger.tag(&self.dev.positions, &self.input.table, self.backend)?.concat();
        let expected = self.dev.classes.concat();
        let correct = found.iter().zip(&expected).filter(|&(found, expected)| found == expected && *found != 0).count();
        let [gold, predicted] = [expected, found].map(|classes| classes.iter().filter(|&&class| class != 0).count());
        let figure = f1(correct, gold, predicted);
        Ok((figure, Figures::from([("boundaries".to_owned(), figure)])))
    }
}
