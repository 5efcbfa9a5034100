//! Counts a study's outcomes: the document behind the Roles tab, its route and its command.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Bin, DISTANCES, Fate, LENGTHS, Study, bin, distance, newly_right, outcomes, total};
use crate::corpus::{Choice, Interrupt, Kind, Trust, Warning, counted};
use crate::eval::judge::kinds::ErrorClass;
use crate::eval::judge::members::{Basis, Origin};
use crate::eval::roles::oracle;
use crate::eval::spans::{SpanCounts, SpanScore};
use crate::eval::stats::bootstrap::{Bootstrap, paired};
use crate::eval::{Metric, Tally};

/// How often the reference has one role on a span and the system another. `null` is no role on exactly that span.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct RoleConfusion {
    pub expected: Option<String>,
    pub found: Option<String>,
    pub count: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Correction {
    pub step: &'static str,
    /// Spans that this step changed.
    pub changed: usize,
    /// After this step and those before it.
    pub score: SpanScore,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ErrorCost {
    pub class: ErrorClass,
    pub arcs: usize,
    /// Roles that come right, and that go wrong, when only this class is corrected.
    pub returned: usize,
    pub lost: usize,
    /// The change in F1, in points.
    pub gain: f64,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SystemRoles {
    pub name: String,
    pub basis: Basis,
    /// Whether it is the model on a gold tree, which is an upper bound and no contender.
    pub is_gold: bool,
    pub overall: SpanScore,
    /// A parser's LAS on the same sentences.
    pub las: Option<f64>,
    pub labels: BTreeMap<String, SpanScore>,
    /// By the words in the sentence, and by the words between a role and its predicate.
    pub by_length: IndexMap<String, SpanScore>,
    pub by_distance: IndexMap<String, SpanScore>,
    pub confusion: Vec<RoleConfusion>,
    pub corrections: Vec<Correction>,
    /// For a parser, over the sentences analysed so far in which it has gold's words. Costliest first.
    pub errors: Vec<ErrorCost>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// Against gold roles.
    Accuracy,
    /// Against the model's reading of a tree, or against another labeller.
    Agreement,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct StudyReport {
    pub signature: String,
    pub measure: Measure,
    pub reference: String,
    /// `null` while the model has labelled nothing.
    pub model: Option<String>,
    pub trust: Trust,
    /// Whether the model has yet to label some sentences. Every system is scored on the same ones.
    pub is_partial: bool,
    pub sentences: usize,
    pub propositions: usize,
    /// The sentences, of those, that `errors` covers.
    pub analysed: usize,
    pub systems: Vec<SystemRoles>,
    pub bootstrap: Option<Bootstrap>,
    /// Cautions about reading the figures.
    pub notes: Vec<String>,
    pub warnings: Vec<Warning>,
}

fn raw_f1(counts: SpanCounts) -> f64 {
    let [correct, both] = counts.for_bootstrap().map(f64::from);
    200.0 * correct / both.max(1.0)
}

impl Study {
    pub fn report(&self) -> StudyReport {
        let comparison = &self.evaluation.comparison;
        let reference = &self.members()[self.reference];
        let systems: Vec<usize> = self.systems().filter(|_| !self.sentences.is_empty()).collect();
        let interrupt = Interrupt::current();
        let (systems, rows): (Vec<SystemRoles>, Vec<_>) =
            systems.into_par_iter().map(|member| self.system(member, &interrupt)).unzip();
        let model = self.has_model().then(|| self.choice.model.clone());
        let trust = self.choice.trust;
        let how = model.as_ref().map_or(String::new(), |model| format!("|model:{model}|trust:{}", trust.name()));
        let files = comparison.layers.iter().filter(|layer| layer.source.kind == Kind::Roles || self.has_model());
        let is_gold = reference.is_gold && reference.basis() == Basis::Roles;
        StudyReport {
            signature: self.evaluation.settings.span_signature(&format!("reference:{}{how}", reference.name)),
            measure: if is_gold { Measure::Accuracy } else { Measure::Agreement },
            reference: reference.name.clone(),
            model,
            trust,
            is_partial: self.has_model() && self.predictions.readings.len() < self.evaluation.scored.len(),
            sentences: self.sentences.len(),
            propositions: self.sentences.iter().map(|&at| self.predicates(at).len()).sum(),
            analysed: self.sentences.partition_point(|&at| at < self.predictions.repairs.len()),
            bootstrap: paired(systems.iter().map(|system| system.name.clone()).zip(rows).collect()),
            systems,
            notes: self.notes(),
            warnings: files.flat_map(|layer| layer.source.warnings.clone()).collect(),
        }
    }

    fn notes(&self) -> Vec<String> {
        let evaluation = &self.evaluation;
        let mut notes = Vec::new();
        let is_uploaded = self.members()[self.reference].basis() == Basis::Roles;
        let is_due = |at: usize| !is_uploaded || self.uploaded(self.reference, at).is_some();
        let left_out =
            (0..self.predictions.readings.len()).filter(|&at| self.readings(at).is_none() && is_due(at)).count();
        if left_out > 0 {
            let count = counted(left_out, "sentence");
            notes.push(format!("Left out as too long to label, or as lacking the reference's tree: {count}."));
        }
        if !self.has_model() {
            return notes;
        }
        let foreign = crate::eval::analysis::cautions::in_other_schemes(evaluation);
        if !foreign.is_empty() && self.choice.trust == Trust::Follow {
            notes.push(format!(
                "The labels of {} follow another scheme, on which the model hardly follows the tree more than it doubts it. Rank parsers of different schemes under doubt.",
                crate::corpus::listed(foreign)
            ));
        }
        if let Some(bare) = self.members().iter().find(|member| member.origin == Origin::Words) {
            notes.push(format!(
                "“{}” is the model deprived of its tree. A model trained without syntax would do better, so this is no such baseline.",
                bare.name
            ));
        }
        notes
    }

    fn las(&self, member: usize) -> Option<f64> {
        let Origin::Parser(index) = self.members()[member].origin else { return None };
        let judged = &self.evaluation.systems[index];
        if !judged.has_labels || !self.evaluation.comparison.has_gold {
            return None;
        }
        let mut tally = Tally::default();
        self.sentences.iter().for_each(|&at| tally += &judged.tallies[at]);
        tally.score(Metric::Las).percent
    }

    /// A system's figures, and its counts for each sentence.
    fn system(&self, member: usize, interrupt: &Interrupt) -> (SystemRoles, Vec<[u32; 2]>) {
        let mut overall = SpanCounts::default();
        let mut rows = Vec::new();
        let mut lengths = [SpanCounts::default(); LENGTHS.len()];
        let mut distances = [SpanCounts::default(); DISTANCES.len()];
        let mut labels: BTreeMap<String, SpanCounts> = BTreeMap::new();
        let mut confusion: BTreeMap<[Option<String>; 2], usize> = BTreeMap::new();
        for &at in &self.sentences {
            interrupt.check();
            let expected = self.frames(self.reference, at);
            let found = self.frames(member, at);
            let judged = outcomes(&expected, &found);
            let predicates = self.predicates(at);
            for (place, outcome) in &judged {
                distances[bin(&DISTANCES, distance(outcome, predicates[*place]))] += outcome.fate.counts();
                *labels.entry(outcome.role.to_owned()).or_default() += outcome.fate.counts();
                let cell = match (outcome.fate, outcome.other_role) {
                    (Fate::Missed, other) => [Some(outcome.role), other],
                    (Fate::Excess, None) => [None, Some(outcome.role)],
                    _ => continue,
                };
                *confusion.entry(cell.map(|role| role.map(str::to_owned))).or_default() += 1;
            }
            let counts = total(&judged);
            lengths[bin(&LENGTHS, self.evaluation.gold().sentence(at).len())] += counts;
            overall += counts;
            rows.push(counts.for_bootstrap());
        }
        let named = |bins: &[Bin], counts: &[SpanCounts]| {
            bins.iter().zip(counts).map(|(bin, &counts)| (bin.name.to_owned(), counts.into())).collect()
        };
        let system = SystemRoles {
            name: self.members()[member].name.clone(),
            basis: self.members()[member].basis(),
            is_gold: self.members()[member].is_gold,
            overall: overall.into(),
            las: self.las(member),
            labels: labels.into_iter().map(|(role, counts)| (role, counts.into())).collect(),
            by_length: named(&LENGTHS, &lengths),
            by_distance: named(&DISTANCES, &distances),
            confusion: confusion
                .into_iter()
                .map(|([expected, found], count)| RoleConfusion { expected, found, count })
                .collect(),
            corrections: self.corrections(member, interrupt),
            errors: self.errors(member),
        };
        (system, rows)
    }

    fn corrections(&self, member: usize, interrupt: &Interrupt) -> Vec<Correction> {
        let mut steps = [(0, SpanCounts::default()); oracle::STEPS.len()];
        for &at in &self.sentences {
            let expected = self.frames(self.reference, at);
            let mut found = self.frames(member, at).into_owned();
            let mut counts = total(&outcomes(&expected, &found));
            for (step, (changed, score)) in steps.iter_mut().enumerate() {
                let mut changes = 0;
                for (gold, found) in expected.iter().zip(&mut found) {
                    interrupt.check();
                    changes += oracle::correct(step, gold, found).len();
                }
                if changes > 0 {
                    counts = total(&outcomes(&expected, &found));
                }
                *changed += changes;
                *score += counts;
            }
        }
        oracle::STEPS
            .into_iter()
            .zip(steps)
            .map(|(step, (changed, score))| Correction { step, changed, score: score.into() })
            .collect()
    }

    fn errors(&self, member: usize) -> Vec<ErrorCost> {
        let cost = |&class: &ErrorClass| {
            (ErrorCost { class, arcs: 0, returned: 0, lost: 0, gain: 0.0 }, SpanCounts::default())
        };
        let mut costs: Vec<_> = ErrorClass::ALL.iter().map(cost).collect();
        let mut unmended = SpanCounts::default();
        for &at in self.sentences.iter().take_while(|&&at| at < self.predictions.repairs.len()) {
            let expected = self.frames(self.reference, at);
            let found = self.frames(member, at);
            let before = outcomes(&expected, &found);
            let mut counts = vec![total(&before); costs.len()];
            unmended += counts[0];
            for repair in self.repairs(member, at) {
                let after = outcomes(&expected, &repair.frames);
                let (cost, _) = &mut costs[repair.class as usize];
                cost.arcs += repair.words.len();
                cost.returned += newly_right(&before, &after).count();
                cost.lost += newly_right(&after, &before).count();
                counts[repair.class as usize] = total(&after);
            }
            costs.iter_mut().zip(counts).for_each(|((_, sum), counts)| *sum += counts);
        }
        let gain = |mended: SpanCounts| ((raw_f1(mended) - raw_f1(unmended)) * 100.0).round() / 100.0 + 0.0;
        let occurring = costs.into_iter().filter(|(cost, _)| cost.arcs > 0);
        let mut costs: Vec<ErrorCost> =
            occurring.map(|(cost, mended)| ErrorCost { gain: gain(mended), ..cost }).collect();
        costs.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        costs
    }
}
