//! What a model makes of a sentence before it sees any tree: its predicates, and their senses.

use std::sync::Arc;

use anyhow::{Context, Result};
use candle_core::Tensor;
use rayon::prelude::*;

use super::labeller::Labeller;
use super::lexicon::Lexicon;
use super::network::Run;
use super::predicates::Finder;
use super::sense_chooser::SenseChooser;
use super::senses::{Candidate, candidates};
use super::tagged::Tagged;
use crate::nn::fused::{dot, softmax};
use crate::nn::vectors::Vectors;
use parselens_core::corpus::Sense;

#[derive(Default)]
pub struct Survey {
    /// The positions, from 0, of the words that the training corpus would treat as predicates.
    pub predicates: Vec<usize>,
    /// From a tuned encoder, what decides each word's sense.
    contexts: Vec<Vec<f32>>,
}

pub enum Surveyor {
    /// Reads both from the words' features. Without a chooser, it takes each predicate's commonest sense.
    Features { finder: Finder, chooser: Option<SenseChooser>, vectors: Arc<Vectors> },
    /// Reads both from a tuned encoder. It holds the vectors of the senses' traits.
    Encoder(Vec<Vec<f32>>),
}

fn from_encoder(labeller: &Labeller, sentences: &[Vec<Tagged<'_>>]) -> Result<Vec<Survey>> {
    let head = labeller.network.predicates.as_ref().context("this network finds no predicates")?;
    let forms: Vec<Vec<String>> =
        sentences.iter().map(|sentence| sentence.iter().map(|word| word.form.to_owned()).collect()).collect();
    let vectors = labeller.input.embed(&forms.iter().map(Vec::as_slice).collect::<Vec<_>>())?.concat();
    let rows: usize = forms.iter().map(Vec::len).sum();
    if rows == 0 {
        return Ok(sentences.iter().map(|_| Survey::default()).collect());
    }
    let words = Tensor::from_vec(vectors, (rows, ()), head.traits.device())?;
    let (scores, contexts) = head.apply(&words, &mut Run::labelling(labeller.backend))?;
    let mut scores = scores.to_vec2::<f32>()?.into_iter();
    let mut contexts = contexts.to_vec2::<f32>()?.into_iter();
    let survey = |words: &Vec<String>| {
        let word_scores = scores.by_ref().take(words.len()).enumerate();
        Survey {
            predicates: word_scores.filter(|(_, scores)| scores[1] > scores[0]).map(|(word, _)| word).collect(),
            contexts: contexts.by_ref().take(words.len()).collect(),
        }
    };
    Ok(forms.iter().map(survey).collect())
}

impl Surveyor {
    pub fn survey(&self, labeller: &Labeller, lexicon: &Lexicon, sentences: &[Vec<Tagged<'_>>]) -> Result<Vec<Survey>> {
        let mut surveys: Vec<Survey> = match self {
            Self::Features { finder, vectors, .. } => {
                let survey = |words: &Vec<Tagged<'_>>| Survey {
                    predicates: finder.find(words, lexicon, vectors),
                    contexts: Vec::new(),
                };
                sentences.par_iter().map(survey).collect()
            }
            Self::Encoder(_) => from_encoder(labeller, sentences)?,
        };
        // A target needs a frame. FrameNet's texts leave many verbs unannotated, so those are added whatever was found.
        if let Some(frames) = lexicon.frames() {
            for (survey, words) in surveys.iter_mut().zip(sentences) {
                let is_found = |word: usize| {
                    survey.predicates.binary_search(&word).is_ok() && !frames.senses(words, word).is_empty()
                };
                survey.predicates =
                    (0..words.len()).filter(|&word| is_found(word) || frames.is_listed_verb(words, word)).collect();
            }
        }
        Ok(surveys)
    }

    /// The senses that the word at a position may have, likeliest first.
    pub fn senses(&self, lexicon: &Lexicon, survey: &Survey, words: &[Tagged<'_>], at: usize) -> Vec<Sense> {
        let mut senses = match self {
            Self::Features { chooser: None, .. } => return lexicon.senses(words, at),
            Self::Features { chooser: Some(chooser), vectors, .. } => chooser.senses(words, at, lexicon, vectors),
            Self::Encoder(traits) => {
                let candidates = candidates(lexicon, words, at);
                let score = |candidate: &Candidate| {
                    candidate.traits.iter().map(|&row| dot(&traits[row], &survey.contexts[at])).sum()
                };
                let mut shares: Vec<f32> = candidates.iter().map(score).collect();
                softmax(&mut shares);
                let scored = candidates.into_iter().zip(shares);
                scored.map(|(candidate, likelihood)| Sense { likelihood, ..candidate.sense }).collect()
            }
        };
        senses.sort_by(|one, other| other.likelihood.total_cmp(&one.likelihood));
        senses
    }
}
