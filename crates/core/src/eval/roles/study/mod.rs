//! Semantic roles across a whole comparison: how good each tree's are, and what each kind of parse error costs.
//!
//! The model's readings come from outside, as [`Predictions`]. A [`Study`] sets them and any uploaded roles against the
//! reference. `report` counts its outcomes, and `select` finds the same outcomes again for the sentence list.

pub mod report;
mod select;

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::judge::{Outcome, Piece, judge};
use crate::corpus::{Proposition, RoleSentence, Trust};
use crate::eval::Analysed;
use crate::eval::judge::kinds::ErrorClass;
use crate::eval::judge::members::{Basis, Member, Origin};
use crate::eval::spans::{Fate, SpanCounts};

/// For each predicate of a sentence, its arguments without the predicate's own span.
pub type ArgumentLists = Vec<Vec<Piece>>;

/// What the model makes of one sentence.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Readings {
    /// Gold positions.
    pub predicates: Vec<usize>,
    /// Each different result once.
    pub distinct: Vec<ArgumentLists>,
    /// For each member, its place in `distinct`; `None` for uploaded roles.
    pub of_member: Vec<Option<usize>>,
}

/// A parser's reading of a sentence once one class of its wrong arcs is corrected.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Repair {
    pub member: usize,
    pub class: ErrorClass,
    /// The positions of the words that were corrected.
    pub words: Vec<usize>,
    pub frames: ArgumentLists,
}

/// The model's work so far, for the first so many sentences of gold.
#[derive(Debug, Clone, Default)]
pub struct Predictions {
    /// `None` for a sentence that was left out.
    pub readings: Vec<Option<Arc<Readings>>>,
    pub repairs: Vec<Arc<[Repair]>>,
}

/// Which model read the trees, and how.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ModelChoice {
    pub model: String,
    pub trust: Trust,
}

pub struct Study {
    pub evaluation: Arc<Analysed>,
    pub choice: ModelChoice,
    predictions: Arc<Predictions>,
    reference: usize,
    /// The gold sentences that count.
    sentences: Vec<usize>,
}

/// The outcomes for all of a sentence's predicates, each with its predicate's place among them.
type Outcomes<'a> = Vec<(usize, Outcome<'a>)>;

fn outcomes<'a>(expected: &'a [Vec<Piece>], found: &'a [Vec<Piece>]) -> Outcomes<'a> {
    let mut outcomes = Vec::new();
    for (place, (expected, found)) in expected.iter().zip(found).enumerate() {
        outcomes.extend(judge(expected, found).into_iter().map(|outcome| (place, outcome)));
    }
    outcomes
}

fn total(outcomes: &Outcomes<'_>) -> SpanCounts {
    let mut counts = SpanCounts::default();
    outcomes.iter().for_each(|(_, outcome)| counts += outcome.fate.counts());
    counts
}

/// The words between an argument and its predicate.
fn distance(outcome: &Outcome<'_>, predicate: usize) -> usize {
    let gap = |piece: &&Piece| piece.start.saturating_sub(predicate).max(predicate.saturating_sub(piece.end));
    outcome.pieces.iter().map(gap).min().unwrap_or(0).saturating_sub(1)
}

/// A range of values, from `least` up to where the next bin begins.
struct Bin {
    least: usize,
    name: &'static str,
}

const LENGTHS: [Bin; 5] = [
    Bin { least: 0, name: "1-10" },
    Bin { least: 11, name: "11-20" },
    Bin { least: 21, name: "21-30" },
    Bin { least: 31, name: "31-40" },
    Bin { least: 41, name: "41+" },
];
const DISTANCES: [Bin; 5] = [
    Bin { least: 0, name: "0" },
    Bin { least: 1, name: "1-2" },
    Bin { least: 3, name: "3-6" },
    Bin { least: 7, name: "7-12" },
    Bin { least: 13, name: "13+" },
];

fn bin(bins: &[Bin], value: usize) -> usize {
    bins.partition_point(|bin| bin.least <= value) - 1
}

/// An uploaded proposition for a predicate. As in the official scorer, it must have the lemma of an uploaded reference's.
pub fn given<'a>(
    propositions: &'a [Proposition],
    reference: Option<&[Proposition]>,
    predicate: usize,
) -> Option<&'a Proposition> {
    let expected =
        reference.and_then(|reference| reference.iter().find(|proposition| proposition.predicate == predicate));
    propositions.iter().find(|proposition| {
        proposition.predicate == predicate && expected.is_none_or(|expected| expected.lemma == proposition.lemma)
    })
}

impl Study {
    /// Before the model has read anything, uploaded roles can still be judged against an uploaded reference.
    pub fn new(evaluation: Arc<Analysed>, choice: ModelChoice, predictions: Arc<Predictions>) -> Self {
        let reference = evaluation.comparison.role_reference();
        let mut study = Self { evaluation, choice, predictions, reference, sentences: Vec::new() };
        let counts = |&at: &usize| match study.predictions.readings.get(at) {
            Some(readings) => readings.is_some(),
            None => !study.has_model() && study.uploaded(reference, at).is_some(),
        };
        study.sentences = study.evaluation.sentences().filter(counts).collect();
        study
    }

    fn has_model(&self) -> bool {
        !self.predictions.readings.is_empty()
    }

    fn members(&self) -> &[Member] {
        self.evaluation.comparison.members()
    }

    /// The members that have roles to judge.
    fn systems(&self) -> impl Iterator<Item = usize> {
        let has_roles = |index: usize| self.has_model() || self.members()[index].basis() == Basis::Roles;
        (0..self.members().len()).filter(move |&index| index != self.reference && has_roles(index))
    }

    fn uploaded(&self, member: usize, at: usize) -> Option<&RoleSentence> {
        let Origin::Roles(layer) = self.members()[member].origin else { return None };
        self.evaluation.comparison.layers[layer].at(at)
    }

    fn readings(&self, at: usize) -> Option<&Readings> {
        self.predictions.readings.get(at)?.as_deref()
    }

    fn predicates(&self, at: usize) -> Cow<'_, [usize]> {
        if let Some(readings) = self.readings(at) {
            return Cow::from(&readings.predicates);
        }
        let propositions = self.uploaded(self.reference, at).into_iter().flat_map(|sentence| &sentence.propositions);
        propositions.map(|proposition| proposition.predicate).collect()
    }

    fn frames(&self, member: usize, at: usize) -> Cow<'_, [Vec<Piece>]> {
        if let Some(readings) = self.readings(at)
            && let Some(&Some(place)) = readings.of_member.get(member)
            && let Some(frames) = readings.distinct.get(place)
        {
            return Cow::from(frames);
        }
        let propositions = |member: usize| self.uploaded(member, at).map(|sentence| sentence.propositions.as_slice());
        let frame = |&predicate: &usize| {
            let proposition = given(propositions(member).unwrap_or_default(), propositions(self.reference), predicate);
            let arguments = proposition
                .into_iter()
                .flat_map(|proposition| &proposition.arguments)
                .filter(|argument| !argument.is_predicate());
            arguments.map(Piece::of).collect()
        };
        self.predicates(at).iter().map(frame).collect()
    }

    fn repairs(&self, member: usize, at: usize) -> impl Iterator<Item = &Repair> {
        self.predictions
            .repairs
            .get(at)
            .into_iter()
            .flat_map(|all| all.iter())
            .filter(move |repair| repair.member == member)
    }
}

/// The arguments that are right in `after` and not in `before`.
fn newly_right<'a, 'b>(
    before: &'a Outcomes<'b>,
    after: &'a Outcomes<'b>,
) -> impl Iterator<Item = &'a (usize, Outcome<'b>)> {
    let was_missed = |place: usize, outcome: &Outcome<'b>| {
        before
            .iter()
            .any(|(other_place, other)| *other_place == place && other.fate == Fate::Missed && other.is_about(outcome))
    };
    after.iter().filter(move |(place, outcome)| outcome.fate == Fate::Correct && was_missed(*place, outcome))
}
