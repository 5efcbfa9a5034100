//! Tells a predicate's sense from the words around it, for a model that has no tuned encoder.
//!
//! It is a softmax over the candidates, each scored by hashed features that pair it with its context. It sees no tree, so
//! every tree of a sentence gets the same senses.

use std::hash::Hasher;

use anyhow::{Result, ensure};
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::lexicon::Lexicon;
use super::predicates::{SETTLED_SQUARES, Tags};
use super::senses::{Candidate, candidates};
use super::tagged::{Tagged, tagged};
use crate::nn::fused::{dot, softmax};
use crate::nn::storage::{self, Tensors};
use crate::nn::vectors::Vectors;
use parselens_core::corpus::{RoleSentence, Sense};

const NAME: &str = "senses";
const SHAPE: [usize; 2] = [2048, 512];
const SLOTS: usize = SHAPE[0] * SHAPE[1];
const EPOCHS: usize = 4;
const RATE: f32 = 0.08;
/// A teacher's sense counts for this much of a corpus's.
const TAUGHT_WEIGHT: f32 = 0.5;
/// The words on each side whose vectors are read.
const REACH: usize = 4;

/// A model folder depends on this hash, so it must never change.
fn hash(template: usize, parts: &[&str]) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(&[template as u8]);
    for part in parts {
        hasher.write(part.as_bytes());
        hasher.write(&[0]);
    }
    hasher.finish()
}

fn slot(one: u64, other: u64) -> usize {
    ((one ^ other.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % SLOTS
}

/// What surrounds a predicate.
struct Context {
    /// Hashes of what is true of it.
    facts: Vec<u64>,
    /// The direction of the words before it, and then of those after.
    vector: Vec<f32>,
}

fn direction(forms: &[String], vectors: &Vectors) -> Vec<f32> {
    let mut sum = vec![0.0; vectors.size()];
    for vector in vectors.embed(forms).chunks_exact(vectors.size()) {
        sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value);
    }
    let length = dot(&sum, &sum).sqrt().max(f32::EPSILON);
    sum.into_iter().map(|value| value / length).collect()
}

impl Context {
    fn new(words: &[Tagged<'_>], at: usize, tags: Tags, vectors: &Vectors) -> Self {
        let first = at.saturating_sub(REACH);
        let words = &words[first..words.len().min(at + 2 * REACH)];
        let at = at - first;
        let forms: Vec<String> = words.iter().map(|word| word.form.to_lowercase().replace('’', "'")).collect();
        let place = |offset: isize| at.checked_add_signed(offset).filter(|&other| other < words.len());
        let form = |offset: isize| place(offset).map_or("", |other| forms[other].as_str());
        let tag = |offset: isize| place(offset).map_or("", |other| tags.of_word(&words[other], &forms[other]));
        let class =
            |offset: isize| place(offset).filter(|_| tags != Tags::None).map_or("", |other| words[other].class());
        // An auxiliary's verb may stand behind adverbs, and in a question behind the subject.
        let is_adverb = |offset: &isize| class(*offset) == "adverb" || ["not", "n't"].contains(&form(*offset));
        let next = (1..).find(|offset| !is_adverb(offset)).unwrap_or(1);
        let next_of =
            |wanted: &str| (1..2 * REACH as isize).find(|&offset| class(offset) == wanted).unwrap_or(isize::MAX);
        let verb = next_of("verb");
        let templates: [&[&str]; 21] = [
            &[form(0)],
            &[tag(0)],
            &[form(-1)],
            &[form(-2)],
            &[form(1)],
            &[form(2)],
            &[form(1), form(2)],
            &[form(-1), tag(0)],
            &[tag(0), form(1)],
            &[tag(-1)],
            &[tag(1)],
            &[tag(-1), tag(0), tag(1)],
            &[tag(1), tag(2)],
            &[tag(1), form(2)],
            &[tag(1), tag(2), tag(3)],
            &[form(next)],
            &[tag(next)],
            &[form(0), tag(next)],
            &[class(-1), class(1), tag(verb), tag(verb - 1)],
            &[form(next_of("noun"))],
            &[form(next_of("particle"))],
        ];
        let mut facts: Vec<u64> = (0..).zip(templates).map(|(template, parts)| hash(template, parts)).collect();
        let before = &forms[..at];
        let after = &forms[at + 1..];
        facts.extend(before.iter().map(|form| hash(templates.len(), &[form])));
        facts.extend(after.iter().map(|form| hash(templates.len() + 1, &[form])));
        let vector = [direction(before, vectors), direction(&after[..after.len().min(REACH)], vectors)].concat();
        Self { facts, vector }
    }

    /// The slots and values of a candidate's features.
    fn features(&self, candidate: &Candidate) -> Vec<(usize, f32)> {
        let roleset = hash(0, &[&candidate.sense.roleset]);
        let [_, number, rank, particle] = candidate.traits.map(|row| row as u64);
        let mut features = vec![(slot(0, 0), (candidate.sense.likelihood + 0.01).ln())];
        features.extend([roleset, number, rank, particle].map(|kind| (slot(kind, 1), 1.0)));
        features.push((slot(roleset, particle), 1.0));
        features.extend(self.facts.iter().map(|&fact| (slot(roleset, fact), 1.0)));
        let first = slot(roleset, 2);
        features.extend(self.vector.iter().enumerate().map(|(index, &value)| ((first + index) % SLOTS, value)));
        features
    }
}

pub struct SenseChooser {
    weights: Vec<f32>,
}

/// A predicate whose sense is known, and among several.
struct Example<'a> {
    sentence: &'a RoleSentence,
    at: usize,
    candidates: Vec<Candidate>,
    right: usize,
    weight: f32,
}

fn examples<'a>(corpus: &'a [RoleSentence], weight: f32, lexicon: &Lexicon) -> Vec<Example<'a>> {
    let mut examples = Vec::new();
    for sentence in corpus {
        let words = tagged(sentence);
        for proposition in &sentence.propositions {
            let sense = lexicon.sense_of(proposition);
            let candidates = candidates(lexicon, &words, proposition.predicate);
            let right = candidates.iter().position(|candidate| Some(&candidate.sense.roleset) == sense.as_ref());
            if let Some(right) = right.filter(|_| candidates.len() > 1) {
                examples.push(Example { sentence, at: proposition.predicate, candidates, right, weight });
            }
        }
    }
    examples
}

impl SenseChooser {
    fn shares(&self, features: &[Vec<(usize, f32)>]) -> Vec<f32> {
        let score =
            |features: &Vec<(usize, f32)>| features.iter().map(|&(slot, value)| self.weights[slot] * value).sum();
        let mut shares: Vec<f32> = features.iter().map(score).collect();
        softmax(&mut shares);
        shares
    }

    /// The senses that the word at a position may have, each with its probability.
    pub fn senses(&self, words: &[Tagged<'_>], at: usize, lexicon: &Lexicon, vectors: &Vectors) -> Vec<Sense> {
        let context = Context::new(words, at, Tags::of(words), vectors);
        let candidates = candidates(lexicon, words, at);
        let shares = self.shares(&candidates.iter().map(|candidate| context.features(candidate)).collect::<Vec<_>>());
        candidates
            .into_iter()
            .zip(shares)
            .map(|(candidate, likelihood)| Sense { likelihood, ..candidate.sense })
            .collect()
    }

    /// Trains with AdaGrad, on a corpus and on a teacher's text. If they show no choice among senses, it gives `start`.
    pub fn learn(
        start: Option<Self>,
        corpus: &[RoleSentence],
        taught: &[RoleSentence],
        lexicon: &Lexicon,
        vectors: &Vectors,
        random: &mut impl Rng,
    ) -> Option<Self> {
        let mut all = examples(corpus, 1.0, lexicon);
        all.extend(examples(taught, TAUGHT_WEIGHT, lexicon));
        if all.is_empty() {
            return start;
        }
        let mut squares = vec![if start.is_some() { SETTLED_SQUARES } else { 0.1 }; SLOTS];
        let mut chooser = start.unwrap_or_else(|| Self { weights: vec![0.0; SLOTS] });
        for _ in 0..EPOCHS {
            all.shuffle(random);
            for example in &all {
                let tags = *[Tags::Penn, Tags::Penn, Tags::Coarse, Tags::None].choose(random)?;
                let context = Context::new(&tagged(example.sentence), example.at, tags, vectors);
                let features: Vec<_> = example.candidates.iter().map(|candidate| context.features(candidate)).collect();
                for (place, share) in chooser.shares(&features).into_iter().enumerate() {
                    let error = example.weight * (share - f32::from(place == example.right));
                    if error.abs() > 1e-3 {
                        for &(slot, value) in &features[place] {
                            squares[slot] += (error * value).powi(2);
                            chooser.weights[slot] -= RATE * error * value / squares[slot].sqrt();
                        }
                    }
                }
            }
        }
        Some(chooser)
    }

    pub fn store(&self, tensors: &mut Tensors) -> Result<()> {
        Ok(storage::quantise(NAME, &SHAPE, &self.weights, tensors)?)
    }

    pub fn restore(tensors: &Tensors) -> Result<Self> {
        let weights = storage::restore(tensors, NAME)?.flatten_all()?.to_vec1()?;
        ensure!(weights.len() == SLOTS, "the tensor '{NAME}' has the wrong shape");
        Ok(Self { weights })
    }
}
