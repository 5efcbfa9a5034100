//! What a model makes of a sentence before it sees any tree: its predicates, and their senses.

use std::sync::Arc;

use anyhow::{Context, Result};
use candle_core::Tensor;
use rayon::prelude::*;

use super::labeller::Labeller;
use super::lexicon::Lexicon;
use super::network::Run;
use super::predicates::Finder;
use super::senses::{Candidate, candidates};
use super::tagged::Tagged;
use crate::nn::fused::dot;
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
    /// Finds predicates by their features, and takes each one's commonest sense.
    Features(Finder, Arc<Vectors>),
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
            Self::Features(finder, vectors) => {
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
        let Self::Encoder(traits) = self else { return lexicon.senses(words, at) };
        let context = &survey.contexts[at];
        let scored = |candidate: Candidate| {
            (candidate.traits.iter().map(|&row| dot(&traits[row], context)).sum(), candidate.sense)
        };
        let mut senses: Vec<(f32, Sense)> = candidates(lexicon, words, at).into_iter().map(scored).collect();
        senses.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let best = senses.first().map_or(0.0, |&(score, _)| score);
        let total: f32 = senses.iter().map(|(score, _)| (score - best).exp()).sum();
        senses.into_iter().map(|(score, sense)| Sense { likelihood: (score - best).exp() / total, ..sense }).collect()
    }
}
