//! What the training loop needs to know of the parser's network: its batches, its loss and its dev scores.

use std::sync::Arc;

use anyhow::{Result, ensure};
use candle_core::{Device, Tensor};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::batches::shuffled_batches;
use super::companion::{Companion, CompanionNetwork, Placed, Unpaired};
use super::data::{Data, taught_gold};
use super::encoder::EncoderFiles;
use super::recipe::Recipe;
use super::score::{Figures, score_parses};
use crate::nn::encoder::tuned::input::{Input, WordInput, sequence_length};
use crate::nn::encoder::tuned::{PIECE_WORDS, TunedEncoder, WordNetwork};
use crate::nn::train::Task;
use crate::nn::transformer::{Config, Transformer};
use crate::nn::{Backend, Parameters, Pass};
use crate::parser::annotator::{Annotator, Trees};
use crate::parser::lemmas::Lemmatiser;
use crate::parser::network::{Gold, Network};
use crate::parser::taught::TaughtSentence;
use crate::parser::vocabulary::Vocabulary;
use parselens_core::corpus::Parse;

struct Example {
    words: Vec<WordInput>,
    gold: Gold,
    /// Its place in the companion's corpus.
    with_roles: Option<usize>,
}

/// All that is trained together.
pub struct Networks {
    encoder: WordNetwork,
    heads: Network,
    roles: Option<Box<dyn CompanionNetwork>>,
}

pub struct ParserTask {
    pub recipe: Recipe,
    pub encoder: Config,
    pub input: Arc<Input>,
    pub vocabulary: Arc<Vocabulary>,
    pub dev: Arc<Data>,
    pub companion: Option<Arc<dyn Companion>>,
    /// The frozen transformer, if adapters are trained.
    base: Option<Arc<Transformer>>,
    backend: Backend,
    /// The treebank's, and then the teacher's.
    examples: Vec<Example>,
    of_treebank: usize,
}

impl ParserTask {
    /// Leaves out the sentences that the encoder cannot read at once.
    pub fn new(
        recipe: Recipe,
        files: &EncoderFiles,
        input: Arc<Input>,
        train: &Data,
        dev: Arc<Data>,
        companion: Option<Arc<dyn Companion>>,
        device: &Device,
    ) -> Result<Self> {
        let mut places = companion.as_deref().map(Unpaired::of);
        let vocabulary = Arc::new(match files.parser() {
            Some(start) => start.lists.vocabulary.clone().followed_by(train.vocabulary()?),
            None => train.vocabulary()?,
        });
        let mut examples = Vec::new();
        for sentence in 0..train.treebank.sentence_count() {
            let forms = train.forms(sentence);
            let words: Vec<WordInput> = forms.iter().map(|form| input.word(form)).collect::<Result<_>>()?;
            if words.len() <= PIECE_WORDS && sequence_length(&words) <= files.config.longest() {
                let with_roles = places.as_mut().and_then(|places| places.take(&forms));
                examples.push(Example { words, gold: train.gold(sentence, &vocabulary), with_roles });
            }
        }
        ensure!(!examples.is_empty(), "{}:1: every sentence is too long for the encoder", train.file);
        ensure!(
            companion.is_none() || examples.iter().any(|example| example.with_roles.is_some()),
            "{}:1: no sentence has the words of one in the corpus of roles",
            train.file
        );
        let base = recipe.adapters.as_ref().map(|_| files.transformer(device)).transpose()?.map(Arc::new);
        let encoder = files.config.clone();
        let backend = Backend::with_bits(recipe.training.bits(), device);
        Ok(Self {
            recipe,
            encoder,
            input,
            vocabulary,
            dev,
            companion,
            base,
            backend,
            of_treebank: examples.len(),
            examples,
        })
    }

    /// Returns a fingerprint of the sentences. A starting parser's phrases go if neither they nor the treebank keep them up.
    pub fn add_taught(&mut self, sentences: Vec<TaughtSentence>) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        let forms = sentences.iter().flat_map(|sentence| &sentence.words).map(|word| word.form.as_str());
        let known = self.input.words(forms)?;
        for sentence in &sentences {
            hasher.update(&serde_json::to_vec(sentence)?);
            let words: Vec<WordInput> = sentence.words.iter().map(|word| known[word.form.as_str()].clone()).collect();
            if sequence_length(&words) <= self.encoder.longest() {
                self.examples.push(Example { words, gold: taught_gold(sentence, &self.vocabulary), with_roles: None });
            }
        }
        if self.examples.iter().all(|example| example.gold.phrases.is_none()) {
            Arc::make_mut(&mut self.vocabulary).chains.clear();
        }
        Ok(hasher.finalize().to_string())
    }

    /// Those of the treebank that are learnt from.
    pub fn sentence_count(&self) -> usize {
        self.of_treebank
    }

    pub fn parse_dev(&self, annotator: &Annotator) -> Result<Vec<Parse>> {
        annotator.annotate(
            &(0..self.dev.treebank.sentence_count()).map(|sentence| self.dev.forms(sentence)).collect::<Vec<_>>(),
            Trees::WithPhrases,
        )
    }
}

impl Task for ParserTask {
    type Network = Networks;
    type Item = usize;
    type Scores = Figures;

    fn network(&self, parameters: &mut Parameters<'_>) -> Result<Networks> {
        Ok(Networks {
            encoder: match self.base.as_ref().zip(self.recipe.adapters.as_ref()) {
                Some((base, adapters)) => WordNetwork::adapted(parameters, &self.encoder, base, adapters.rank)?,
                None => WordNetwork::whole(parameters, &self.encoder, None)?,
            },
            heads: Network::new(parameters, self.encoder.hidden_size, self.recipe.network, &self.vocabulary)?,
            roles: self.companion.clone().map(|companion| companion.network(parameters)).transpose()?,
        })
    }

    fn batches(&self, epoch: usize, random: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
        let training = self.recipe.training;
        let mut chosen = Vec::from_iter(0..self.of_treebank);
        if let Some(teaching) = &self.recipe.teaching {
            let taught = teaching.sentences_in(epoch, training.epochs, self.examples.len() - self.of_treebank);
            chosen.extend(taught.map(|sentence| self.of_treebank + sentence));
        }
        let lengths: Vec<usize> = chosen.iter().map(|&item| sequence_length(&self.examples[item].words)).collect();
        let batches = shuffled_batches(&lengths, training.batch, random);
        batches.into_iter().map(|batch| batch.into_iter().map(|place| chosen[place]).collect()).collect()
    }

    fn loss(&self, networks: &Networks, items: &[usize], mut random: ChaCha8Rng) -> Result<Tensor> {
        let examples = items.iter().map(|&item| &self.examples[item]);
        let (words, gold): (Vec<&[WordInput]>, Vec<&Gold>) =
            examples.clone().map(|example| (&example.words[..], &example.gold)).unzip();
        let training = self.recipe.training;
        let batch = self.input.batch(&words, || random.random::<f32>() < training.word_dropout);
        let roles = networks.roles.as_ref().map(|network| (network, ChaCha8Rng::from_rng(&mut random)));

        let pass = &mut Pass::training(self.backend, random);
        let vectors = networks.encoder.apply(&batch, training.dropout, pass)?;
        let loss = networks.heads.loss(&vectors, &batch.sentences, &gold, training.dropout, pass)?;
        let Some((network, random)) = roles else { return Ok(loss) };
        let placed = examples
            .zip(&batch.sentences)
            .filter_map(|(example, rows)| Some(Placed { sentence: example.with_roles?, first_row: rows.root + 1 }));
        Ok((loss + network.loss(&vectors, &placed.collect::<Vec<_>>(), random)?)?)
    }

    /// The best weights have the highest sum of LAS, bracket F1 and the companion's weighted F1.
    fn score(&self, Networks { encoder, heads, roles }: Networks) -> Result<(f64, Figures)> {
        let mut encoder = TunedEncoder::new(Arc::clone(&self.input), encoder, self.backend);
        if roles.is_some() {
            encoder = encoder.remembering();
        }
        let vocabulary = Arc::clone(&self.vocabulary);
        let annotator = Annotator {
            encoder: Arc::new(encoder),
            vocabulary,
            network: heads,
            temperature: 1.0,
            lemmatiser: Lemmatiser::default(),
        };
        let mut figures = score_parses(&self.dev, &self.parse_dev(&annotator)?);
        let mut sum = ["las", "brackets"].iter().filter_map(|&name| figures.get(name)).sum();
        if let Some(network) = roles {
            let (weighted, scores) = network.score(annotator.encoder)?;
            sum += weighted;
            figures.extend(scores);
        }
        Ok((sum, figures))
    }
}
