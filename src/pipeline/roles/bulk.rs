//! Labels a whole comparison a batch at a time: first every tree, then each parser's with one class of error corrected.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::plan::{self, Plan, cost, full_cost};
use crate::pipeline::language::Languages;
use parselens_core::corpus::{Kind, Refusal, Trust};
use parselens_core::eval::judge::members::Origin;
use parselens_core::eval::roles::judge::Piece;
use parselens_core::eval::roles::repair::{corrected, wrong_arcs};
use parselens_core::eval::roles::study::{ArgumentLists, Predictions, Readings, Repair};
use parselens_core::eval::view::sentence::{SentenceView, TreeView, sentence_view};
use parselens_core::eval::{Comparison, Evaluation};
use parselens_models::srl::{Model, Predicate, Request, Survey, Tree, TreeArguments};

/// Raised whenever a [`Batch`] would come out differently, so that stored ones are not mixed with new.
pub const FORMAT: u32 = 1;
/// A batch ends once it has this many words, counted for each predicate and tree. That takes under a second.
const BATCH_WORDS: usize = 16_000;
const BATCH_SENTENCES: usize = 2_000;
/// A sentence beyond this is left out, since nothing could interrupt it.
const SENTENCE_WORDS: usize = 1_000_000;
/// An encoder reads several sentences far quicker together than one by one.
const SURVEYED_AT_ONCE: usize = 16;
const REMEMBERED_TREES: usize = 30_000;

/// The results for the next run of gold's sentences.
#[derive(Serialize, Deserialize)]
pub enum Batch {
    Readings(Vec<Option<Arc<Readings>>>),
    Repairs(Vec<Arc<[Repair]>>),
}

impl Batch {
    pub fn add_to(self, predictions: &mut Predictions) {
        match self {
            Self::Readings(more) => predictions.readings.extend(more),
            Self::Repairs(more) => predictions.repairs.extend(more),
        }
    }
}

/// Refuses to score a model's roles beside a file's that are of another inventory.
pub fn check_files(model: &Model, comparison: &Comparison, languages: Languages) -> Result<(), Refusal> {
    languages.check_treebank(model.is_english, &comparison.source.file, comparison.gold())?;
    let mut files = comparison.layers.iter().map(|layer| &layer.source).filter(|source| source.kind == Kind::Roles);
    files.try_for_each(|source| model.check_corpus(&source.file, &source.sentences))
}

type Answer = Arc<TreeArguments>;

pub struct Bulk {
    model: Arc<Model>,
    longest: usize,
    /// Answers by a 128-bit digest of what was asked, so that a repeated sentence or tree is not labelled again.
    answers: HashMap<[u64; 2], Answer>,
    hashers: [RandomState; 2],
}

struct Planned {
    sentence: SentenceView,
    predicates: Vec<Predicate>,
    plan: Plan,
    /// For the second stage.
    repairs: Vec<PlannedRepair>,
}

struct PlannedRepair {
    /// Its frames are still empty.
    repair: Repair,
    /// The plan's request that holds the corrected tree, and the tree's place in that.
    request: usize,
    place: usize,
}

impl Planned {
    fn frames(&self, tree: &TreeView, answer: &TreeArguments) -> ArgumentLists {
        let mut answer = answer.by_predicate.iter();
        let words = self.sentence.trees[0].words.len();
        let frame = |predicate: &Predicate| {
            let arguments = tree.covering(predicate.word + 1).and_then(|_| answer.next()).into_iter().flatten();
            arguments
                .filter(|argument| !argument.is_predicate())
                .map(|argument| tree.piece(Piece::of(argument), words))
                .collect()
        };
        self.predicates.iter().map(frame).collect()
    }

    fn readings(&self, answers: &[Vec<Answer>]) -> Arc<Readings> {
        let mut readings = Readings {
            predicates: self.predicates.iter().map(|predicate| predicate.word).collect(),
            ..Readings::default()
        };
        for (tree, place) in self.sentence.trees.iter().zip(&self.plan.places) {
            let frames = place.map(|(request, place)| self.frames(tree, &answers[request][place]));
            readings.of_member.push(frames.map(|frames| {
                readings.distinct.iter().position(|other| *other == frames).unwrap_or_else(|| {
                    readings.distinct.push(frames);
                    readings.distinct.len() - 1
                })
            }));
        }
        Arc::new(readings)
    }

    fn repairs(&self, answers: &[Vec<Answer>]) -> Arc<[Repair]> {
        let fill = |PlannedRepair { repair, request, place }: &PlannedRepair| Repair {
            frames: self.frames(&self.sentence.trees[repair.member], &answers[*request][*place]),
            ..repair.clone()
        };
        self.repairs.iter().map(fill).collect()
    }
}

impl Bulk {
    /// Sentences of more than `longest` words are left out.
    pub fn new(model: Arc<Model>, longest: usize) -> Self {
        Self { model, longest, answers: HashMap::new(), hashers: Default::default() }
    }

    /// For each of some sentences, its view and its survey, unless it is left out.
    fn survey(&self, evaluation: &Evaluation, sentences: Range<usize>) -> Result<Vec<Option<(SentenceView, Survey)>>> {
        let is_taken = |sentence: &SentenceView| {
            !sentence.trees[sentence.role_reference].skipped
                && sentence.trees.iter().all(|tree| tree.words.len() <= self.longest)
        };
        let views: Vec<Option<SentenceView>> =
            sentences.map(|at| sentence_view(evaluation, at, false).filter(is_taken)).collect();
        let words: Vec<_> = views.iter().flatten().map(|view| plan::tagged(&view.trees[0].words)).collect();
        let mut surveys = self.model.survey(&words)?.into_iter();
        Ok(views.into_iter().map(|view| Some((view?, surveys.next()?))).collect())
    }

    fn plan(
        &self,
        evaluation: &Evaluation,
        sentence: SentenceView,
        survey: &Survey,
        trust: Trust,
        is_repairing: bool,
    ) -> Option<Planned> {
        let predicates = plan::predicates(&self.model, &sentence, survey);
        let mut plan = Plan::new(&sentence, &predicates, trust);
        let mut repairs = Vec::new();
        let is_within = cost(&plan.requests) <= SENTENCE_WORDS;
        if is_repairing {
            plan = Plan::default();
            let gold = sentence.trees[0].tree();
            let is_parser = |member: usize| matches!(evaluation.comparison.members()[member].origin, Origin::Parser(_));
            let parsers = sentence.trees.iter().enumerate().filter(|&(member, tree)| {
                evaluation.comparison.has_gold && is_parser(member) && tree.has_words_of(&sentence.trees[0])
            });
            for (member, view) in parsers {
                let tree = view.tree();
                for (class, words) in wrong_arcs(&gold, &tree) {
                    let mended = (Tree::Dependencies(corrected(&gold, &tree, &words)), trust);
                    let (request, place) = plan.add(view.forms(), predicates.clone(), mended);
                    let repair = Repair { member, class, words, frames: Vec::new() };
                    repairs.push(PlannedRepair { repair, request, place });
                }
            }
        }
        if !is_within || cost(&plan.requests) > SENTENCE_WORDS {
            return None;
        }
        Some(Planned { sentence, predicates, plan, repairs })
    }

    /// For each request, an answer for each of its trees. Only what is new goes to the model.
    fn answer(&mut self, requests: &[&Request]) -> Result<Vec<Vec<Answer>>> {
        if self.answers.len() > REMEMBERED_TREES {
            self.answers.clear();
        }
        let digests = |request: &&Request| {
            let digest = |tree| {
                self.hashers.each_ref().map(|hasher| hasher.hash_one((&request.words, &request.predicates, tree)))
            };
            request.trees.iter().map(digest).collect::<Vec<_>>()
        };
        let digests: Vec<Vec<[u64; 2]>> = requests.iter().map(digests).collect();
        let mut asked = indexmap::IndexSet::new();
        let mut new = Vec::new();
        for (request, digests) in requests.iter().zip(&digests) {
            let trees = request
                .trees
                .iter()
                .zip(digests)
                .filter(|(_, digest)| !self.answers.contains_key(*digest) && asked.insert(**digest));
            let words = request.words.clone();
            let predicates = request.predicates.clone();
            new.push(Request { words, predicates, trees: trees.map(|(tree, _)| tree.clone()).collect() });
        }
        let labelled = self.model.labeller.label(&new)?;
        self.answers.extend(asked.into_iter().zip(labelled.into_iter().flatten().map(Arc::new)));
        Ok(digests
            .iter()
            .map(|of_request| of_request.iter().map(|digest| Arc::clone(&self.answers[digest])).collect())
            .collect())
    }

    /// The batch that follows so many sentences labelled and analysed. `evaluation` has the default settings.
    pub fn next(&mut self, evaluation: &Evaluation, trust: Trust, labelled: usize, analysed: usize) -> Result<Batch> {
        let total = evaluation.gold().sentence_count();
        let is_repairing = labelled == total;
        let mut planned = Vec::new();
        let mut words = 0;
        let mut surveyed = VecDeque::new();
        let first = if is_repairing { analysed } else { labelled };
        for at in (first..total).take(BATCH_SENTENCES) {
            if surveyed.is_empty() {
                surveyed.extend(self.survey(evaluation, at..total.min(at + SURVEYED_AT_ONCE))?);
            }
            let next: Option<Planned> = match surveyed.pop_front().flatten() {
                Some((sentence, survey)) => self.plan(evaluation, sentence, &survey, trust, is_repairing),
                None => None,
            };
            if let Some(sentence) = &next {
                words += full_cost(&self.model, &sentence.plan.requests);
            }
            planned.push(next);
            if words >= BATCH_WORDS {
                break;
            }
        }
        let requests: Vec<&Request> = planned.iter().flatten().flat_map(|sentence| &sentence.plan.requests).collect();
        let mut answers = self.answer(&requests)?.into_iter();
        let mut answers_for =
            |sentence: &Planned| -> Vec<Vec<Answer>> { answers.by_ref().take(sentence.plan.requests.len()).collect() };
        if is_repairing {
            let repairs = planned.iter().map(|sentence| match sentence {
                Some(sentence) => sentence.repairs(&answers_for(sentence)),
                None => Arc::default(),
            });
            return Ok(Batch::Repairs(repairs.collect()));
        }
        let readings = planned.iter().map(|sentence| {
            let sentence = sentence.as_ref()?;
            Some(sentence.readings(&answers_for(sentence)))
        });
        Ok(Batch::Readings(readings.collect()))
    }
}
