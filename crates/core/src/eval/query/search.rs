//! The sentence list: which sentences a filter leaves, in what order, and which of their words it marks.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::choice;
use crate::eval::query::selection::SelectedSpans;
use crate::eval::query::{self, QueryError};
use crate::eval::{ByMetric, Evaluation, Judged, Metric, Score};

choice! {
    /// The order of the sentence list.
    pub enum Sort {
        /// As in the gold file.
        Number = "number",
        /// Lowest score first.
        Score = "score",
        /// Highest score first.
        ScoreDown = "-score",
        /// Shortest first.
        Length = "length",
        /// Longest first.
        LengthDown = "-length",
        /// Fewest disputed words first.
        Disagreement = "disagreement",
        /// Most disputed words first.
        DisagreementDown = "-disagreement",
        /// Most marked words first.
        MarkedDown = "-marked",
    }
}

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub query: Option<String>,
    /// Keeps the sentences that have some of these spans, and marks their words.
    pub spans: Option<Arc<SelectedSpans>>,
    /// The index of the system whose score is filtered and sorted by. Without one, it is the systems' mean.
    pub system: Option<usize>,
    pub metric: Metric,
    pub min_score: Option<f64>,
    pub max_score: Option<f64>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub sort: Sort,
}

impl Filter {
    /// Its metric, or UAS where that needs labels that the chosen system lacks.
    pub fn metric_in(&self, evaluation: &Evaluation) -> Metric {
        let chosen = self.system.and_then(|index| evaluation.systems.get(index));
        if chosen.is_some_and(|judged| !judged.has(self.metric)) { Metric::Uas } else { evaluation.usable(self.metric) }
    }
}

pub struct Found {
    /// Indices from 0, in the order asked for.
    pub sentences: Vec<usize>,
    /// For each gold word, whether the query marks it; empty without a query.
    pub marks: Vec<bool>,
    /// Marked words in `sentences`.
    pub marked: usize,
    /// The filter's spans in `sentences`.
    pub spans: Option<usize>,
    /// Whether the query asks only about scores. It then matches every word of its sentences, and none stands out.
    pub is_about_scores: bool,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SystemScores {
    pub name: String,
    pub scores: ByMetric<Score>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Item {
    /// Counted from 1.
    pub number: usize,
    /// Its `sent_id`.
    pub id: Option<String>,
    pub words: Vec<String>,
    /// How many of them the `words` setting leaves.
    pub length: usize,
    /// The ids of the words that the query marks.
    pub marked: Vec<usize>,
    /// Scored words on which the systems do not all say the same.
    pub disagreement: usize,
    pub systems: Vec<SystemScores>,
}

fn disagreement(evaluation: &Evaluation, sentence: usize, metric: Metric) -> usize {
    let is_disputed = |&word: &usize| {
        let mut arcs = evaluation.having(metric).map(|judged| judged.arc(word, metric));
        evaluation.selected[word] && arcs.next().is_some_and(|first| arcs.any(|other| other != first))
    };
    evaluation.gold().sentence(sentence).filter(is_disputed).count()
}

impl Found {
    fn marked_in(&self, evaluation: &Evaluation, sentence: usize) -> impl Iterator<Item = usize> {
        (1..)
            .zip(self.marks.get(evaluation.gold().sentence(sentence)).unwrap_or_default())
            .filter(|(_, is_marked)| **is_marked)
            .map(|(id, _)| id)
    }

    pub fn marked_ids(&self, evaluation: &Evaluation, sentence: usize) -> Vec<usize> {
        self.marked_in(evaluation, sentence).collect()
    }

    /// The ids of the words to draw the eye to.
    pub fn highlighted(&self, evaluation: &Evaluation, sentence: usize) -> Vec<usize> {
        if self.is_about_scores { Vec::new() } else { self.marked_ids(evaluation, sentence) }
    }

    pub fn item(&self, evaluation: &Evaluation, sentence: usize, metric: Metric) -> Item {
        let gold = evaluation.gold();
        let scores = |judged: &Judged| SystemScores {
            name: judged.name().to_owned(),
            scores: ByMetric::new(judged.has_labels, |metric| judged.tallies[sentence].score(metric)),
        };
        Item {
            number: sentence + 1,
            id: gold.attribute(sentence, "sent_id").map(str::to_owned),
            words: gold.sentence(sentence).map(|word| gold.form(word).to_owned()).collect(),
            length: evaluation.lengths[sentence],
            marked: self.marked_ids(evaluation, sentence),
            disagreement: disagreement(evaluation, sentence, evaluation.usable(metric)),
            systems: evaluation.systems.iter().map(scores).collect(),
        }
    }
}

pub fn search(evaluation: &Evaluation, filter: &Filter) -> Result<Found, QueryError> {
    let chosen = filter.system.and_then(|index| evaluation.systems.get(index));
    let metric = filter.metric_in(evaluation);
    let systems: Vec<&Judged> = chosen.map_or_else(|| evaluation.having(metric).collect(), |judged| vec![judged]);
    let score = |sentence: usize| {
        systems.iter().filter_map(|judged| judged.tallies[sentence].f1(metric)).sum::<f64>()
            / systems.len().max(1) as f64
    };

    let marks = match &filter.query {
        Some(query) => query::find(evaluation, query)?,
        None => Vec::new(),
    };
    let is_about_scores = filter.query.as_deref().is_some_and(|query| query::is_about_scores(evaluation, query));
    let mut found = Found { sentences: Vec::new(), marks, marked: 0, spans: None, is_about_scores };
    let marked = |sentence: usize| found.marked_in(evaluation, sentence).count();
    let passes = |&sentence: &usize| {
        (filter.min_length.unwrap_or(0)..=filter.max_length.unwrap_or(usize::MAX))
            .contains(&evaluation.lengths[sentence])
            && filter.min_score.is_none_or(|least| score(sentence) >= least)
            && filter.max_score.is_none_or(|most| score(sentence) <= most)
            && (filter.query.is_none() || marked(sentence) > 0)
            && filter.spans.as_ref().is_none_or(|selected| selected.counts[sentence] > 0)
    };
    let key = |sentence: usize| match filter.sort {
        Sort::Number => 0.0,
        Sort::Score => score(sentence),
        Sort::ScoreDown => -score(sentence),
        Sort::Length => evaluation.lengths[sentence] as f64,
        Sort::LengthDown => -(evaluation.lengths[sentence] as f64),
        Sort::Disagreement => disagreement(evaluation, sentence, metric) as f64,
        Sort::DisagreementDown => -(disagreement(evaluation, sentence, metric) as f64),
        Sort::MarkedDown => -(marked(sentence) as f64),
    };
    let passing: Vec<usize> = evaluation.sentences().filter(passes).collect();
    let mut keyed: Vec<(f64, usize)> = passing.into_par_iter().with_min_len(1024).map(|at| (key(at), at)).collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.sentences = keyed.into_iter().map(|(_, sentence)| sentence).collect();
    if let Some(selected) = &filter.spans {
        found.spans = Some(found.sentences.iter().map(|&sentence| selected.counts[sentence]).sum());
        if filter.query.is_none() {
            found.marks.clone_from(&selected.marks);
        }
    }
    found.marked = found.sentences.iter().map(|&sentence| found.marked_in(evaluation, sentence).count()).sum();
    Ok(found)
}
