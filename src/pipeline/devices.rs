//! Labels, parses and trains on a device, so that its results and times can be held against another's.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::models::Loadable;
use super::parse::card::usual_model;
use super::parse::{ParseFrom, Parsing};
use super::roles::file::{check_lengths, label, sentences_of, with_predicates};
use super::shipped::DEFAULT_PARSER;
use crate::pipeline::language::Languages;
use parselens_core::corpus::{RoleSentence, Treebank, Trust};
use parselens_core::formats::Limits;
use parselens_models::nn::Host;
use parselens_models::nn::encoder::recent;
use parselens_models::nn::train::TRIAL_STEPS;
use parselens_models::parser::{self, Parser, TaughtSentence};
use parselens_models::srl::{Manifest, Model, Tree, trial};

/// Sums round differently on each device, which can tip a near tie. Percentages, but for the confidence.
const MOST_OTHER_ARGUMENTS: f64 = 0.2;
const MOST_CONFIDENCE_GAP: f64 = 0.01;
const MOST_OTHER_WORDS: f64 = 0.5;
const MOST_LOSS_GAP: f64 = 0.5;

/// How long each task took, once warm.
#[derive(Clone)]
pub struct Times {
    pub labelling: Duration,
    pub parsing: Duration,
    /// A step of the role model's training, and one of the parser's. Only the default models are trained.
    pub training_steps: Option<[Duration; 2]>,
}

/// What must be equal for two devices to have found the same argument.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ArgumentKey<'a> {
    sentence: usize,
    predicate: usize,
    start: usize,
    end: usize,
    role: &'a str,
}

#[derive(Clone)]
pub struct Outcome {
    pub times: Times,
    sentences: Vec<RoleSentence>,
    /// Each parsed word with its tags and arc, by where it is in the text.
    words: BTreeMap<(Option<usize>, usize), String>,
    parses: Vec<TaughtSentence>,
    losses: Vec<f32>,
}

/// How far two devices are apart in one thing.
pub struct Gap {
    pub what: &'static str,
    pub size: f64,
    pub tolerance: f64,
}

impl Gap {
    pub fn is_tolerable(&self) -> bool {
        self.size <= self.tolerance
    }
}

/// The second run's result and time. The first loads a GPU's kernels.
fn timed<T>(mut work: impl FnMut() -> Result<T>) -> Result<(T, Duration)> {
    work()?;
    recent::clear();
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

/// Tries a shipped parser with its usual role model. Training learns the roles and trees of `first`, if another device has
/// been tried, so that both learn the same.
pub fn try_device(
    host: &Host,
    parser_name: &str,
    file: &str,
    treebank: &Treebank,
    first: Option<&Outcome>,
) -> Result<Outcome> {
    let device = &host.device;
    let folder = Model::find(usual_model(parser_name))?;
    let model = Model::load(&folder, host, None)?;

    check_lengths(file, &sentences_of(treebank), Limits::DEFAULT.role_words)?;
    let all = Vec::from_iter(0..treebank.sentence_count());
    let mut sentences = with_predicates(&model, treebank, &all)?;
    let trees: Vec<Tree> = all.iter().map(|&sentence| Tree::Dependencies(treebank.tree(sentence))).collect();
    ensure!(
        sentences.iter().any(|sentence| !sentence.propositions.is_empty()),
        "{file}:1: it has no predicates to label"
    );
    let ((), labelling) = timed(|| label(&model, &mut sentences, trees.clone(), Trust::Follow))?;

    let parser_folder = Parser::find(parser_name)?;
    let parser = Arc::new(Parser::load(&parser_folder, host)?);
    let mut parses = Vec::new();
    let (words, parsing) = timed(|| {
        let mut parsing =
            Parsing::of_treebank(Arc::clone(&parser), file, treebank, ParseFrom::Text)?.allowing(Languages::Any);
        let mut words = BTreeMap::new();
        parses.clear();
        while let Some(batch) = parsing.next_batch(device.batch(8_000))? {
            for sentence in &batch.sentences {
                parses.push(TaughtSentence::of(sentence.parse.clone()));
                let start = sentence.split.tokens[0].characters.as_ref().map(|range| range.start);
                for (position, word) in sentence.parse.words.iter().enumerate() {
                    let arc = &word.attachment;
                    words.insert((start, position), format!("{} {} {} {}", word.form, word.upos, arc.head, arc.label));
                }
            }
        }
        Ok(words)
    })?;

    let times = Times { labelling, parsing, training_steps: None };
    let mut outcome = Outcome { times, sentences, words, parses, losses: Vec::new() };
    if parser_name == DEFAULT_PARSER {
        let learnt = first.unwrap_or(&outcome);
        let manifest = Manifest::read(&folder)?;
        let (of_roles, for_roles) = timed(|| trial::losses(&model, &manifest, device, &learnt.sentences, &trees))?;
        let (of_trees, for_trees) = timed(|| parser::train::trial::losses(&parser_folder, host, &learnt.parses))?;
        outcome.losses = [of_roles, of_trees].concat();
        outcome.times.training_steps = Some([for_roles, for_trees].map(|time| time / TRIAL_STEPS as u32));
    }
    Ok(outcome)
}

/// The larger, where a NaN is the largest of all.
fn worse(one: f64, other: f64) -> f64 {
    if one.is_nan() || one > other { one } else { other }
}

impl Outcome {
    fn confidences(&self) -> BTreeMap<ArgumentKey<'_>, f64> {
        let mut found = BTreeMap::new();
        for (index, sentence) in self.sentences.iter().enumerate() {
            for proposition in &sentence.propositions {
                for argument in &proposition.arguments {
                    let key = ArgumentKey {
                        sentence: index,
                        predicate: proposition.predicate,
                        start: argument.start,
                        end: argument.end,
                        role: argument.role.as_str(),
                    };
                    found.insert(key, f64::from(argument.confidence.unwrap_or(1.0)));
                }
            }
        }
        found
    }

    pub fn gaps(&self, other: &Self) -> [Gap; 4] {
        let ours = self.confidences();
        let theirs = other.confidences();
        let shared: Vec<f64> =
            ours.iter().filter_map(|(key, confidence)| Some((confidence - theirs.get(key)?).abs())).collect();
        let same_words = self.words.iter().filter(|(place, word)| other.words.get(place) == Some(word)).count();
        let differing = |same: usize, all: usize| 100.0 * (all - same) as f64 / all.max(1) as f64;
        let losses =
            self.losses.iter().zip(&other.losses).map(|(one, other)| f64::from(100.0 * (other / one - 1.0).abs()));
        [
            Gap {
                what: "Arguments found on one device only, in percent",
                size: differing(shared.len(), ours.len() + theirs.len() - shared.len()),
                tolerance: MOST_OTHER_ARGUMENTS,
            },
            Gap {
                what: "The largest difference in a confidence",
                size: shared.into_iter().fold(0.0, worse),
                tolerance: MOST_CONFIDENCE_GAP,
            },
            Gap {
                what: "Words with another tag or arc, in percent",
                size: differing(same_words, self.words.len().max(other.words.len())),
                tolerance: MOST_OTHER_WORDS,
            },
            Gap {
                what: "The largest difference in a step's loss, in percent",
                size: losses.fold(0.0, worse),
                tolerance: MOST_LOSS_GAP,
            },
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use parselens_core::formats::{InputFile, Side, read_treebank};

    #[test]
    fn each_kind_of_difference_is_caught() {
        let file = InputFile::new("gold", include_str!("../../demo/gold.conllu"));
        let gold = read_treebank(&file, &Default::default(), Side::Gold, &Limits::DEFAULT).unwrap().treebank;
        let right = try_device(
            &Host::from_environment(parselens_models::nn::Device::CPU),
            DEFAULT_PARSER,
            "gold",
            &gold.select(0..3),
            None,
        )
        .unwrap();
        assert_eq!(right.losses.len(), 2 * TRIAL_STEPS);
        for losses in right.losses.chunks(TRIAL_STEPS) {
            assert!(losses.is_sorted_by(|before, after| after < &(before * 0.99)), "{losses:?}");
        }
        let faults: [fn(&mut Outcome); 4] = [
            |outcome| outcome.sentences[0].propositions[0].arguments[0].role.push('x'),
            |outcome| outcome.sentences[0].propositions[0].arguments[0].confidence = Some(f32::NAN),
            |outcome| outcome.words.first_entry().unwrap().get_mut().push('x'),
            |outcome| outcome.losses[1] = outcome.losses[0],
        ];
        for (index, fault) in faults.into_iter().enumerate() {
            let mut wrong = right.clone();
            fault(&mut wrong);
            assert_eq!(right.gaps(&wrong).map(|gap| gap.is_tolerable()), [0, 1, 2, 3].map(|gap| gap != index));
        }
    }
}
