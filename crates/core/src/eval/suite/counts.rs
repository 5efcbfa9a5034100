//! What a suite keeps of one treebank's comparison. It is small, so memory does not grow with the treebanks.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::parts::Part;
use crate::corpus::{Choice, Code, OnMismatch, Warning};
use crate::eval::analysis::facet::Facet;
use crate::eval::analysis::significance::by_sentence;
use crate::eval::stats::bootstrap::{Counts, covariance, differing};
use crate::eval::{Analysed, Judged, Measure, Preset, Settings};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunCounts {
    /// Its name in the comparison.
    pub name: String,
    pub on_mismatch: OnMismatch,
    pub is_converted: bool,
    /// By [`Measure`]: what is correct, what gold has, and what the run has.
    pub scores: Vec<Option<[usize; 3]>>,
    /// For each of [`TreebankCounts::labels`], the words that it has wrong.
    pub errors: Vec<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TreebankCounts {
    pub is_ud: bool,
    pub is_recall: bool,
    pub words: usize,
    pub sentences: usize,
    pub runs: Vec<RunCounts>,
    /// For each two runs, on the metric that was asked for. Single precision comes back from JSON unchanged.
    pub covariance: Vec<Vec<f32>>,
    /// For each two runs, the sentences on which they differ in that metric.
    pub differing: Vec<Vec<usize>>,
    /// Gold's labels, each with its words.
    pub labels: Vec<(String, usize)>,
    pub kinds: Vec<Part>,
    /// The bins of each breakdown that was asked for.
    pub breakdowns: Vec<Vec<Part>>,
    pub warnings: Vec<Warning>,
}

/// The metrics that a suite has under some settings.
pub fn measures(settings: &Settings, ranked_by: Measure) -> impl Iterator<Item = Measure> + Clone + use<> {
    let has_further = settings.preset == Some(Preset::Ud) || ranked_by.is_further();
    Measure::ALL.iter().copied().filter(move |measure| has_further || !measure.is_further())
}

impl TreebankCounts {
    pub fn with_breakdowns(self, evaluation: &Analysed, facets: &[Facet], measure: Measure) -> Self {
        Self {
            breakdowns: facets.iter().map(|&facet| Part::of_bins(evaluation, facet, measure.for_words())).collect(),
            ..self
        }
    }

    pub fn new(evaluation: &Analysed, measure: Measure) -> Self {
        let by_label = |is_counted: &dyn Fn(usize) -> bool| {
            let mut counts = vec![0; evaluation.labels.iter().len()];
            for word in evaluation.words() {
                counts[evaluation.gold_label(word).index()] += usize::from(is_counted(word));
            }
            counts
        };
        let sizes = by_label(&|_| true);
        let run = |judged: &Judged| {
            let score = |wanted: Measure| {
                let score = evaluation.score(judged, wanted)?;
                Some([score.correct, score.gold, score.predicted])
            };
            let errors = by_label(&|word| !judged.is_right(word, measure.for_words()));
            RunCounts {
                name: judged.name().to_owned(),
                on_mismatch: judged.system.source.on_mismatch,
                is_converted: judged.system.is_converted,
                scores: measures(&evaluation.settings, measure).map(score).collect(),
                errors: errors.into_iter().zip(&sizes).filter(|&(_, &size)| size > 0).map(|(count, _)| count).collect(),
            }
        };
        let counts: Vec<Counts> = evaluation
            .systems
            .par_iter()
            .map(|judged| (String::new(), by_sentence(evaluation, judged, measure)))
            .collect();
        let differing_from = |(_, one): &Counts| counts.iter().map(|(_, other)| differing(one, other)).collect();
        let labels = evaluation.labels.iter().map(str::to_owned).zip(sizes.iter().copied());
        // A parser that starts from raw text has these on every treebank. Each comparison's own page gives them.
        let is_routine = |warning: &Warning| matches!(warning.code, Code::DifferentTokens | Code::DifferentSentences);
        Self {
            is_ud: evaluation.comparison.is_ud(),
            is_recall: evaluation.is_recall,
            words: evaluation.word_count(),
            sentences: evaluation.sentences().count(),
            runs: evaluation.systems.iter().map(run).collect(),
            kinds: Part::of_kinds(evaluation, measure.for_words()),
            breakdowns: Vec::new(),
            covariance: covariance(&counts),
            differing: counts.iter().map(differing_from).collect(),
            labels: labels.filter(|&(_, size)| size > 0).collect(),
            warnings: evaluation.warnings().iter().filter(|warning| !is_routine(warning)).cloned().collect(),
        }
    }
}
