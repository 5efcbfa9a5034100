//! A suite's lead, taken apart by kind of error or by the bins of a breakdown.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Counted, Suite};
use crate::corpus::Choice;
use crate::eval::analysis::bins::Placement;
use crate::eval::analysis::error_kinds::EXTRA_WORDS;
use crate::eval::analysis::facet::Facet;
use crate::eval::judge::kinds::{ErrorKind, kinds};
use crate::eval::stats::welch::Welch;
use crate::eval::{Evaluation, Measure, Metric};

/// Sentences are dealt in turn into this many heaps, whose spread gives any pair's interval without keeping sentences.
const HEAPS: usize = 32;

pub type Heaps = [u32; HEAPS];

/// A kind of error or a bin, in one treebank.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    /// The words that a missing output has wrong here.
    words: Heaps,
    /// For each run.
    errors: Vec<Heaps>,
}

fn total(heaps: &Heaps) -> f64 {
    heaps.iter().copied().map(f64::from).sum()
}

/// For each gold word.
fn heap_of_words(evaluation: &Evaluation) -> Vec<usize> {
    let mut heaps = vec![0; evaluation.selected.len()];
    for (turn, sentence) in evaluation.sentences().enumerate() {
        heaps[evaluation.gold().sentence(sentence)].fill(turn % HEAPS);
    }
    heaps
}

impl Part {
    fn empty(name: &str, evaluation: &Evaluation) -> Self {
        Self { name: name.to_owned(), words: [0; HEAPS], errors: vec![[0; HEAPS]; evaluation.systems.len()] }
    }

    /// The first is `missing-sentence`, and so has all the words.
    pub fn of_kinds(evaluation: &Evaluation, metric: Metric) -> Vec<Self> {
        let heaps = heap_of_words(evaluation);
        let mut parts: Vec<Self> = ErrorKind::ALL.iter().map(|kind| Self::empty(kind.name(), evaluation)).collect();
        evaluation.words().for_each(|word| parts[ErrorKind::MissingSentence.index()].words[heaps[word]] += 1);
        for (run, judged) in evaluation.systems.iter().enumerate() {
            for (kind, &heap) in kinds(evaluation, judged, metric).into_iter().zip(&heaps) {
                if let Some(kind) = kind {
                    parts[kind.index()].errors[run][heap] += 1;
                }
            }
        }
        parts
    }

    pub fn of_bins(evaluation: &Evaluation, facet: Facet, metric: Metric) -> Vec<Self> {
        let heaps = heap_of_words(evaluation);
        let placement = Placement::new(evaluation, facet);
        let mut parts: Vec<Self> = placement.bins.iter().map(|bin| Self::empty(&bin.name, evaluation)).collect();
        for (word, bin) in placement.words() {
            parts[bin].words[heaps[word]] += 1;
            for (errors, judged) in parts[bin].errors.iter_mut().zip(&evaluation.systems) {
                errors[heaps[word]] += u32::from(!judged.is_right(word, metric));
            }
        }
        parts.retain(|part| facet.is_ordered() || total(&part.words) > 0.0);
        parts
    }
}

/// A part's share of a lead, in points.
pub struct Contribution {
    pub name: String,
    /// Gold's words in a bin, over all the treebanks.
    pub words: usize,
    /// For each of the pair, its wrong words over all the treebanks, as the mean of its runs.
    pub errors: [f64; 2],
    /// For each treebank that has scores.
    pub by_treebank: Vec<f64>,
    /// Their mean, with its interval.
    pub average: Welch,
}

/// One part's counts, gathered over the treebanks.
struct Gathered {
    words: usize,
    errors: [f64; 2],
    by_treebank: Vec<f64>,
    /// For each of the pair and each of its runs, the points that the part costs it on average.
    costs: [Vec<f64>; 2],
    variance: f64,
}

impl Counted {
    fn errors<'a>(&self, part: &'a Part, run: usize) -> &'a Heaps {
        self.places[run].map_or(&part.words, |place| &part.errors[place])
    }

    /// By how much a run's F1 exceeds its recall.
    fn beyond_recall(&self, run: usize, measure: Measure) -> f64 {
        self.score(run, measure)
            .map_or(0.0, |score| score.f1() - 100.0 * score.correct as f64 / score.gold.max(1) as f64)
    }
}

impl Suite {
    /// The metric that kinds and bins are counted by.
    pub fn word_measure(&self) -> Measure {
        self.question.measure.for_words().into()
    }

    /// A system's wrong words of each kind, over all the treebanks, as the mean of its runs.
    pub fn errors_by_kind(&self, system: usize) -> IndexMap<&'static str, f64> {
        let runs = &self.systems[system].runs;
        let errors = |kind: ErrorKind| {
            let of_run = |run: usize| {
                self.treebanks
                    .iter()
                    .map(move |treebank| total(treebank.errors(&treebank.counts.kinds[kind.index()], run)))
            };
            runs.iter().copied().flat_map(of_run).sum::<f64>() / runs.len() as f64
        };
        ErrorKind::ALL.iter().map(|&kind| (kind.name(), errors(kind))).collect()
    }

    /// The first system's lead by kind, or by the bins of one of the question's breakdowns. Unless a word can be in
    /// several bins or in none, the parts add up to the lead in the macro-average.
    pub fn contributions(&self, pair: [usize; 2], breakdown: Option<usize>) -> Vec<Contribution> {
        let measure = self.word_measure();
        let treebanks: Vec<&Counted> =
            self.scored_treebanks(measure).into_iter().map(|index| &self.treebanks[index]).collect();
        let count = treebanks.len() as f64;
        let runs = pair.map(|system| &self.systems[system].runs);
        let blank = || Gathered {
            words: 0,
            errors: [0.0; 2],
            by_treebank: vec![0.0; treebanks.len()],
            costs: runs.map(|runs| vec![0.0; runs.len()]),
            variance: 0.0,
        };
        let mut all = IndexMap::<&str, Gathered>::new();
        let mut extra = blank();
        for (index, treebank) in treebanks.iter().enumerate() {
            let sizes = &treebank.counts.kinds[ErrorKind::MissingSentence.index()].words;
            let in_points = 100.0 / total(sizes);
            for part in breakdown.map_or(&treebank.counts.kinds, |index| &treebank.counts.breakdowns[index]) {
                let gathered = all.entry(&part.name).or_insert_with(blank);
                gathered.words += total(&part.words) as usize;
                let mut saved = [0.0; HEAPS];
                for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
                    let weight = 1.0 / runs[side].len() as f64;
                    for (cost, &run) in gathered.costs[side].iter_mut().zip(runs[side]) {
                        let errors = treebank.errors(part, run);
                        *cost += total(errors) * in_points / count;
                        gathered.errors[side] += total(errors) * weight;
                        saved
                            .iter_mut()
                            .zip(errors)
                            .for_each(|(saved, &wrong)| *saved += sign * weight * f64::from(wrong));
                    }
                }
                let rate = saved.iter().sum::<f64>() / total(sizes);
                let squares: f64 =
                    saved.iter().zip(sizes).map(|(saved, &size)| (saved - rate * f64::from(size)).powi(2)).sum();
                gathered.by_treebank[index] = 100.0 * rate;
                gathered.variance += squares * HEAPS as f64 / (HEAPS - 1) as f64 * (in_points / count).powi(2);
            }
            for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
                for (cost, &run) in extra.costs[side].iter_mut().zip(runs[side]) {
                    *cost -= treebank.beyond_recall(run, measure) / count;
                    extra.by_treebank[index] += sign * treebank.beyond_recall(run, measure) / runs[side].len() as f64;
                }
            }
        }
        let has_extra = extra.by_treebank.iter().any(|points| points.abs() > 1e-9);
        let parts = all.into_iter().chain(has_extra.then_some((EXTRA_WORDS, extra)));
        let contribution = |(name, gathered): (&str, Gathered)| Contribution {
            name: name.to_owned(),
            words: gathered.words,
            errors: gathered.errors,
            average: Welch::new([&gathered.costs[1], &gathered.costs[0]], gathered.variance),
            by_treebank: gathered.by_treebank,
        };
        parts.map(contribution).collect()
    }
}
