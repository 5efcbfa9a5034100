//! The document that `eval --format json` prints and the API returns. Tables and pages use the same analyses.

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use super::analysis::error_kinds::{ErrorKinds, error_kinds};
use super::disputes::Disputes;
use super::stats::kappa::Kappa;
use crate::corpus::Timing;
use crate::corpus::{Choice, Interrupt, OnMismatch, Warning, choice};
use crate::eval::align::Condition;
use crate::eval::analysis::agreement::PairAgreement;
use crate::eval::analysis::agreement::{Agreement, agreement};
use crate::eval::analysis::breakdown::{Breakdown, breakdown};
use crate::eval::analysis::confusion::{Confusions, confusions};
use crate::eval::analysis::conventions::{Conventions, conventions};
use crate::eval::analysis::facet::Facet;
use crate::eval::analysis::head_to_head::{self, HeadToHead, head_to_head};
use crate::eval::analysis::ranking::{Ranking, Standing};
use crate::eval::analysis::review::{self, Review, review};
use crate::eval::analysis::speed::{Recommendation, recommend};
use crate::eval::analysis::tags::{TagScores, tag_scores};
use crate::eval::judge::ud::Further;
use crate::eval::scheme::Scheme;
use crate::eval::stats::bootstrap::Bootstrap;
use crate::eval::stats::mcnemar::{McNemar, pairs};
use crate::eval::{Analysed, ByMetric, Evaluation, Judged, Measure, Metric, Preset, Score, Share};

choice! {
    /// A part of the report that is computed only when asked for.
    pub enum Section {
        /// Scores by tag, label, length, distance, genre and more.
        Breakdowns = "breakdowns",
        /// The kinds of error behind a lead.
ErrorKinds = "error-kinds",
/// Confidence intervals from resampling sentences.
        Bootstrap = "bootstrap",
        /// The scores of the systems' vote.
        Ensemble = "ensemble",
        /// LAS under each official scorer's conventions.
        Conventions = "conventions",
        /// What each system fixes and breaks, against each other.
        HeadToHead = "head-to-head",
        /// Which labels and heads are mistaken for which.
        Confusion = "confusion",
        /// How often systems agree, and where one stands alone.
        Agreement = "agreement",
        /// Tag accuracy, and attachment given a right or wrong tag.
        Tags = "tags",
        /// Hard sentences, and arcs on which the systems agree against gold.
        Review = "review",
        /// How each file was read.
        Inputs = "inputs",
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Scores {
    #[serde(flatten)]
    pub main: ByMetric<Score>,
    /// Under `preset=ud`: tokens, sentences, words, upos, xpos, ufeats, alltags, lemmas, clas, mlas, blex, elas, eulas.
    #[serde(flatten)]
    #[schema(value_type = HashMap<String, Option<Score>>)]
    pub further: IndexMap<&'static str, Option<Score>>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SystemReport {
    pub name: String,
    pub scores: Scores,
    /// Sentences in which every scored word is right.
    pub exact_match: ByMetric<Share>,
    /// Present under `on-mismatch=wrong` and `align`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sentences: Option<SentenceCounts>,
    /// `clearnlp`, if its trees were converted from that scheme.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheme: Option<Scheme>,
    /// What `parselens run` measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timing: Option<Timing>,
}

/// What became of the text of gold's sentences in a system's file.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SentenceCounts {
    pub intact: usize,
    pub altered: usize,
    pub cut_short: usize,
    pub missing: usize,
}

/// Upper bounds on what combining the systems could reach.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Oracle {
    /// The best system's tree for each sentence.
    pub r#macro: ByMetric<Share>,
    /// The best system's arc for each word.
    pub micro: ByMetric<Share>,
}

/// What the settings left out.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Removed {
    pub words: usize,
    pub sentences: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Input {
    pub name: String,
    pub file: String,
    /// The format, encoding and columns that it was read by.
    pub reading: String,
    pub words: usize,
    pub sentences: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Report {
    /// Names everything that can change a number.
    pub signature: String,
    /// Gold words that count.
    pub words: usize,
    pub sentences: usize,
    pub removed: Removed,
    /// Whether `only` picks words within sentences, which makes every score a recall.
    pub is_recall: bool,
    pub systems: Vec<SystemReport>,
    /// The systems' order on `metric`, and which leads are significant.
    pub ranking: Ranking,
    /// Present where gold is UD's, and UD's scorer puts another system first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub official_leader: Option<Standing>,
    /// Present where at least two systems have speeds from one machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recommendation: Option<Recommendation>,
    pub oracle: Oracle,
    pub mcnemar: Vec<McNemar>,
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breakdowns: Option<Vec<Breakdown>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_kinds: Option<ErrorKinds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bootstrap: Option<Vec<Bootstrap>>,
    /// Absent too when there is only one system.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ensemble: Option<SystemReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conventions: Option<Vec<Conventions>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head_to_head: Option<Vec<HeadToHead>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confusion: Option<Vec<Confusions>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agreement: Option<Vec<Agreement>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<Vec<TagScores>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Vec<Input>>,
}

/// What a report's further sections look at.
#[derive(Clone, Copy, Default)]
pub struct Interest<'a> {
    /// The leader and the runner-up, unless given.
    pub pair: Option<[&'a Judged; 2]>,
    /// Naming any brings in the breakdowns, with only these.
    pub facets: &'a [Facet],
}

impl Report {
    /// `measure` is what the ranking and the head-to-head counts are on.
    pub fn new(evaluation: &Analysed, include: &[Section], measure: Measure) -> Self {
        Self::about(evaluation, include, measure, Interest::default())
    }

    pub fn about(evaluation: &Analysed, include: &[Section], measure: Measure, interest: Interest<'_>) -> Self {
        let metric = measure.for_words();
        let usable = evaluation.usable(metric);
        let pair = interest.pair.or_else(|| evaluation.ranked(usable).first_chunk().copied());
        let facets = if interest.facets.is_empty() { Facet::USUAL } else { interest.facets };
        let measure = evaluation.usable_measure(measure);
        let has_further = evaluation.settings.preset == Some(Preset::Ud) || measure.is_further();
        let gold = evaluation.gold();
        let systems = &evaluation.systems;
        let words = evaluation.word_count();
        let sentences = evaluation.sentences().count();
        let interrupt = Interrupt::current();
        let wants = |section: Section| include.contains(&section);
        let metrics = || Metric::ALL.iter().copied().filter(|&metric| evaluation.usable(metric) == metric);
        let ensemble = if wants(Section::Ensemble) { evaluation.ensemble() } else { None };
        Self {
            signature: evaluation.signature(),
            words,
            sentences,
            is_recall: evaluation.is_recall,
            removed: Removed { words: gold.word_count() - words, sentences: gold.sentence_count() - sentences },
            systems: systems
                .iter()
                .map(|judged| system_report(evaluation, judged, has_further.then(|| evaluation.further(judged))))
                .collect(),
            ranking: evaluation.ranking(measure).clone(),
            official_leader: evaluation.official_leader(measure).cloned(),
            recommendation: recommend(evaluation, measure),
            oracle: oracle(evaluation),
            mcnemar: evaluation.all_tests(),
            warnings: evaluation.warnings().to_vec(),
            error_kinds: wants(Section::ErrorKinds).then(|| error_kinds(evaluation, usable, pair)),
            breakdowns: (wants(Section::Breakdowns) || !interest.facets.is_empty()).then(|| {
                facets
                    .par_iter()
                    .inspect(|_| interrupt.check())
                    .map(|&facet| breakdown(evaluation, facet).with_pair(evaluation, pair, usable))
                    .collect()
            }),
            bootstrap: wants(Section::Bootstrap).then(|| {
                let further = Measure::FURTHER.iter().copied().filter(|&candidate| candidate == measure);
                metrics()
                    .map(Measure::from)
                    .chain(further)
                    .filter_map(|measure| evaluation.bootstrap(measure).cloned())
                    .collect()
            }),
            ensemble: ensemble.map(|judged| {
                system_report(evaluation, judged, has_further.then(|| Further::new(evaluation, judged)).as_ref())
            }),
            conventions: wants(Section::Conventions).then(|| conventions(evaluation)),
            head_to_head: wants(Section::HeadToHead).then(|| {
                pairs(systems)
                    .map(|(first, second)| head_to_head(evaluation, [first, second], metric, head_to_head::LISTED))
                    .collect()
            }),
            confusion: wants(Section::Confusion)
                .then(|| systems.iter().map(|judged| confusions(evaluation, judged)).collect()),
            agreement: wants(Section::Agreement)
                .then(|| metrics().map(|metric| agreement(evaluation, metric)).collect()),
            tags: wants(Section::Tags).then(|| systems.iter().map(|judged| tag_scores(evaluation, judged)).collect()),
            review: wants(Section::Review).then(|| review(evaluation, review::LISTED)),
            inputs: wants(Section::Inputs).then(|| inputs(evaluation)),
        }
    }
}

fn system_report(evaluation: &Evaluation, judged: &Judged, further: Option<&Further>) -> SystemReport {
    let mut scores = Scores { main: judged.scores(), further: IndexMap::new() };
    if let Some(further) = further {
        let among_aligned = |metric: Metric| judged.total.score(metric).among_aligned(further.aligned_words());
        scores.main = ByMetric::new(judged.has_labels, among_aligned);
        scores.further = Measure::FURTHER.iter().map(|&measure| (measure.name(), further.score(measure))).collect();
    }
    let count = |condition: Condition| evaluation.sentences_in(judged, condition);
    let sentences = (judged.system.source.on_mismatch != OnMismatch::Refuse).then(|| SentenceCounts {
        intact: count(Condition::Intact),
        altered: count(Condition::Altered),
        cut_short: count(Condition::CutShort),
        missing: count(Condition::Missing),
    });
    SystemReport {
        name: judged.name().to_owned(),
        scores,
        exact_match: judged.exact_match(),
        sentences,
        scheme: judged.system.is_converted.then_some(Scheme::Clearnlp),
        timing: judged.system.timing.clone(),
    }
}

pub fn oracle(evaluation: &Evaluation) -> Oracle {
    let has_labels = evaluation.usable(Metric::Las) == Metric::Las;
    let words = evaluation.word_count();
    let by_sentence = |metric: Metric| {
        evaluation
            .sentences()
            .filter_map(|sentence| Some(evaluation.best_in(sentence, metric)?.tallies[sentence].correct(metric)))
            .sum()
    };
    let by_word = |metric: Metric| {
        let mut unmet = evaluation.selected.clone();
        for judged in &evaluation.systems {
            unmet
                .iter_mut()
                .zip(&judged.verdicts)
                .for_each(move |(unmet, verdict)| *unmet &= !verdict.is_right(metric));
        }
        words - unmet.into_iter().filter(|&unmet| unmet).count()
    };
    Oracle {
        r#macro: ByMetric::new(has_labels, |metric| Share::new(by_sentence(metric), words)),
        micro: ByMetric::new(has_labels, |metric| Share::new(by_word(metric), words)),
    }
}

fn inputs(evaluation: &Evaluation) -> Vec<Input> {
    evaluation
        .comparison
        .sources()
        .map(|(name, source)| Input {
            name: name.to_owned(),
            file: source.file.clone(),
            reading: source.reading.clone(),
            words: source.treebank.word_count(),
            sentences: source.treebank.sentence_count(),
        })
        .collect()
}

/// What can be said of systems without gold.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct AgreementReport {
    signature: String,
    #[schema(value_type = Measure)]
    metric: Metric,
    pairs: Vec<PairAgreement>,
    /// For `label` and `upos`, where at least two files have them.
    #[schema(value_type = HashMap<String, Kappa>)]
    kappa: IndexMap<&'static str, Kappa>,
    warnings: Vec<Warning>,
    /// By name, for the systems that `parselens run` timed.
    #[schema(value_type = HashMap<String, Timing>)]
    timings: IndexMap<String, Timing>,
}

impl AgreementReport {
    pub fn new(evaluation: &Analysed, asked: Metric) -> Self {
        let metric = evaluation.usable(asked);
        let timing = |judged: &Judged| Some((judged.name().to_owned(), judged.system.timing.clone()?));
        Self {
            signature: evaluation.signature(),
            metric,
            pairs: evaluation.agreement(metric).pairs.clone(),
            kappa: Disputes::new(evaluation, Metric::Uas).kappas().into_iter().collect(),
            warnings: evaluation.warnings().to_vec(),
            timings: evaluation.systems.iter().filter_map(timing).collect(),
        }
    }
}
