//! Finds the predicates of a sentence, since uploads have none marked.
//!
//! It is logistic regression over hashed features of a word and its neighbours, and over the word's frozen vector. It
//! sees no tree, so every tree of a sentence gets the same predicates.

use anyhow::{Result, ensure};
use rand::Rng;
use rand::seq::SliceRandom;

use super::lexicon::Lexicon;
use super::tagged::{Tagged, tagged};
use crate::nn::storage::{self, Tensors};
use crate::nn::vectors::Vectors;
use parselens_core::corpus::RoleSentence;

const NAME: &str = "predicates";
const SHAPE: [usize; 2] = [1024, 512];
const SLOTS: usize = SHAPE[0] * SHAPE[1];
const EPOCHS: usize = 4;
const RATE: f32 = 0.12;
/// Where AdaGrad's sums begin for weights that are trained already, so that a few examples do not undo them.
pub(super) const SETTLED_SQUARES: f32 = 1.0;

const PENN_TAGS: &str = "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ \
    WDT WP WP$ WRB ADD AFX GW HYPH NFP XX";

const AUXILIARIES: &str = "am is are was were be been being has have had having";

/// What is known of the tags. Each has weights of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tags {
    Penn,
    Coarse,
    None,
}

/// The class that a universal tag or a Penn tag belongs to, so that either can stand for the other.
fn coarse(tag: &str) -> &'static str {
    match tag {
        "VERB" | "AUX" | "MD" => "verb",
        "PROPN" | "NNP" | "NNPS" => "name",
        "NOUN" | "NN" | "NNS" => "noun",
        "ADJ" | "JJ" | "JJR" | "JJS" => "adjective",
        "ADV" | "RB" | "RBR" | "RBS" | "WRB" => "adverb",
        "ADP" | "SCONJ" | "IN" | "RP" | "PART" | "TO" | "POS" => "particle",
        "DET" | "DT" | "PDT" => "determiner",
        "PRON" | "PRP" | "PRP$" | "WP" | "WP$" | "WDT" | "EX" => "pronoun",
        _ if tag.starts_with("VB") => "verb",
        _ => "other",
    }
}

impl Tagged<'_> {
    pub(super) fn class(&self) -> &'static str {
        coarse(if self.upos == "_" { self.xpos } else { self.upos })
    }
}

impl Tags {
    /// A word's tag. Without tags, the end of its lower-cased form stands in.
    pub(super) fn of_word<'a>(self, word: &Tagged<'a>, form: &'a str) -> &'a str {
        match self {
            Self::Penn => word.xpos,
            Self::Coarse => word.class(),
            Self::None => suffix(form, 2),
        }
    }

    pub(super) fn of(words: &[Tagged<'_>]) -> Self {
        let is_penn = |word: &Tagged<'_>| {
            PENN_TAGS.split(' ').any(|tag| tag == word.xpos)
                || (word.xpos != "_" && !word.form.contains(char::is_alphanumeric))
        };
        if 10 * words.iter().filter(|word| is_penn(word)).count() >= 8 * words.len() {
            Self::Penn
        } else if words.iter().any(|word| coarse(word.upos) != "other") {
            Self::Coarse
        } else {
            Self::None
        }
    }
}

/// FNV-1a, which unlike the standard library's hash is the same in every version.
fn slot(tags: Tags, template: usize, parts: &[&str]) -> u32 {
    let bytes = [tags as u8, template as u8].into_iter().chain(parts.iter().flat_map(|part| part.bytes().chain([0])));
    let hash =
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
    ((hash ^ (hash >> 32)) % SLOTS as u64) as u32
}

fn suffix(word: &str, length: usize) -> &str {
    &word[word.char_indices().rev().nth(length - 1).map_or(0, |(start, _)| start)..]
}

/// For each word, its features' slots and values.
fn features(words: &[Tagged<'_>], tags: Tags, lexicon: &Lexicon, vectors: &Vectors) -> Vec<Vec<(u32, f32)>> {
    let forms: Vec<String> = words.iter().map(|word| word.form.to_lowercase().replace('’', "'")).collect();
    let embedded = vectors.embed(&forms);
    let dense: Vec<u32> = (0..3 * vectors.size()).map(|index| slot(tags, 0, &[&index.to_string()])).collect();
    let describe = |(index, word): (usize, &Tagged<'_>)| {
        let at = |offset: isize| index.checked_add_signed(offset).filter(|&other| other < words.len());
        let form = |offset: isize| at(offset).map_or("", |other| forms[other].as_str());
        let tag = |offset: isize| at(offset).map_or("", |other| tags.of_word(&words[other], &forms[other]));
        let current = form(0);
        let stem = lexicon.stem(form(0));
        let listed = if stem.is_some() { "listed" } else { "" };
        let stem = stem.as_deref().unwrap_or(current);
        let case = if !word.form.starts_with(char::is_uppercase) {
            ""
        } else if index == 0 {
            "first"
        } else {
            "capital"
        };
        let templates: [&[&str]; 24] = [
            &[],
            &[current],
            &[stem],
            &[current, tag(0)],
            &[stem, tag(0).get(..1).unwrap_or_default()],
            &[current, case],
            &[tag(0), listed, case],
            &[suffix(current, 3), listed],
            &[suffix(current, 4)],
            &[form(-1)],
            &[form(1)],
            &[form(-2)],
            &[form(2)],
            &[form(-1), current],
            &[current, form(1)],
            &[form(-1), tag(0), listed],
            &[tag(0), form(1), listed],
            &[form(-1), form(1)],
            &[form(-2), form(-1)],
            &[tag(-1), tag(0)],
            &[tag(0), tag(1)],
            &[tag(-1), tag(0), tag(1)],
            &[current, tag(1)],
            &[tag(-1), current],
        ];
        let mut features: Vec<(u32, f32)> =
            (1..).zip(templates).map(|(template, parts)| (slot(tags, template, parts), 1.0)).collect();
        for (offset, slots) in [0, -1, 1].into_iter().zip(dense.chunks_exact(vectors.size())) {
            let vector = at(offset).map_or(&[][..], |other| &embedded[other * vectors.size()..][..vectors.size()]);
            let norm = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::EPSILON);
            features.extend(slots.iter().zip(vector).map(|(&slot, value)| (slot, value / norm)));
        }
        features
    };
    words.iter().enumerate().map(describe).collect()
}

/// The participle of a passive or a perfect. EWT marks over 99% of them as predicates, but a sum of weights can miss one
/// that is often an adjective, as in "were given vaccines".
fn follows_auxiliary(words: &[Tagged<'_>], at: usize) -> bool {
    let before = words[..at].iter().rev().take(4).find(|word| word.xpos != "RB");
    let is_auxiliary = |word: &Tagged<'_>| AUXILIARIES.split(' ').any(|form| word.form.eq_ignore_ascii_case(form));
    words[at].xpos == "VBN" && before.is_some_and(is_auxiliary)
}

pub struct Finder {
    weights: Vec<f32>,
}

impl Finder {
    fn score(&self, features: &[(u32, f32)]) -> f32 {
        features.iter().map(|&(slot, value)| self.weights[slot as usize] * value).sum()
    }

    pub fn find(&self, words: &[Tagged<'_>], lexicon: &Lexicon, vectors: &Vectors) -> Vec<usize> {
        let features = features(words, Tags::of(words), lexicon, vectors);
        (0..words.len()).filter(|&word| self.score(&features[word]) > 0.0 || follows_auxiliary(words, word)).collect()
    }

    /// Trains with AdaGrad. Each epoch but the last has a share of a teacher's text.
    pub fn learn(
        start: Option<Self>,
        corpus: &[RoleSentence],
        taught: &[RoleSentence],
        lexicon: &Lexicon,
        vectors: &Vectors,
        random: &mut impl Rng,
    ) -> Self {
        let mut squares = vec![if start.is_some() { SETTLED_SQUARES } else { 0.01 }; SLOTS];
        let mut finder = start.unwrap_or_else(|| Self { weights: vec![0.0; SLOTS] });
        let mut order: Vec<&RoleSentence> = corpus.iter().collect();
        for epoch in 0..EPOCHS {
            if !taught.is_empty() {
                let share = (0..).zip(taught).filter(|(index, _)| index % (EPOCHS - 1) == epoch);
                order = corpus.iter().chain(share.map(|(_, sentence)| sentence)).collect();
            }
            order.shuffle(random);
            for &sentence in &order {
                for tags in [Tags::Penn, Tags::Coarse, Tags::None] {
                    for (word, features) in features(&tagged(sentence), tags, lexicon, vectors).into_iter().enumerate()
                    {
                        let is_predicate =
                            sentence.propositions.iter().any(|proposition| proposition.predicate == word);
                        let error = 1.0 / (1.0 + (-finder.score(&features)).exp()) - f32::from(is_predicate);
                        if error.abs() > 1e-3 {
                            for (slot, value) in features {
                                squares[slot as usize] += (error * value).powi(2);
                                finder.weights[slot as usize] -= RATE * error * value / squares[slot as usize].sqrt();
                            }
                        }
                    }
                }
            }
        }
        finder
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
