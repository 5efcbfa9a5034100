//! Scores heads and labels that are given for gold's own words, as a training loop has them.

use std::sync::Arc;

use anyhow::Result;
use parselens::pipeline::{self, FileReader, query_limits};
use parselens_core::corpus::{Code, Head, Refusal, Symbol, Symbols, Treebank, Warning, counted, excerpt};
use parselens_core::eval::{Analysed, ByMetric, Comparison, Options, Source, System};
use parselens_core::formats::{self, Side};
use pyo3::prelude::*;
use serde_json::json;

use crate::calls::{run, run_briefly};
use crate::errors::invalid;
use crate::inputs::{Asked, Given, Input, NamedOptions, limits};

const HEADS: &str = "<heads>";
const COUNTING: &str = "Heads count from 1 within each sentence, with 0 for the root.";
/// The warnings that say something of heads and labels alone. Ill-formed trees are usual in training.
const REPORTED_CODES: [Code; 7] = [
    Code::RootCase,
    Code::LabelCase,
    Code::OtherScheme,
    Code::NoSubtypes,
    Code::NoWords,
    Code::IdleFilter,
    Code::IdenticalToGold,
];

#[pyclass(frozen)]
pub struct Gold(Arc<Source>);

fn checked_heads(gold: &Treebank, heads: &[i64]) -> Result<Vec<Head>, Refusal> {
    let mut checked = Vec::with_capacity(heads.len());
    for (number, words) in (1..).zip(gold.sentences()) {
        for word in words.clone() {
            let Some(head) = usize::try_from(heads[word]).ok().filter(|&head| head <= words.len()) else {
                let id = word - words.start + 1;
                let form = excerpt(gold.form(word));
                let length = counted(words.len(), "word");
                let cause =
                    format!("sentence {number} has {length}, but word {id}, '{form}', has head {}", heads[word]);
                return Err(Refusal::new(HEADS, number, cause, COUNTING));
            };
            checked.push(Head::from_id(head));
        }
    }
    Ok(checked)
}

/// Heads that count from 0 are all in range, and would otherwise only score badly.
fn counting_warning(system: &Treebank) -> Option<Warning> {
    let has_own_head =
        |words: &std::ops::Range<usize>| words.clone().any(|word| system.head_word(word, words) == Some(word));
    if 2 * system.sentences().filter(has_own_head).count() <= system.sentence_count() {
        return None;
    }
    Some(Warning::new(
        Code::Cycle,
        HEADS,
        1,
        format!(
            "in most sentences a word is its own head, as from an untrained model or a slip in counting. {COUNTING}"
        ),
    ))
}

fn score(gold: &Source, heads: &[i64], labels: Option<&str>, settings: Options) -> Result<String> {
    let mut treebank = gold.treebank.clone();
    let mut label_names = Symbols::default();
    let labels = match labels {
        Some(labels) => labels.split('\t').map(|label| label_names.intern(label)).collect(),
        None => vec![Symbol::BLANK; heads.len()],
    };
    if heads.len() != treebank.word_count() || labels.len() != heads.len() {
        return Err(invalid("heads", "give one head and one label for each of gold's words, with no tab in a label"));
    }
    treebank.heads = checked_heads(&treebank, heads)?;
    treebank.labels = labels;
    treebank.label_names = label_names;
    let mut warnings = Vec::from_iter(counting_warning(&treebank));
    let system =
        System::new("system", Source { file: HEADS.to_owned(), treebank, ..Source::default() }, &gold.treebank)?;
    let comparison = Comparison::new(gold.clone(), true, vec![system], Vec::new());
    let evaluation = Analysed::new(Arc::new(comparison), settings, query_limits(&limits()))?;
    // The arrays have no lines to point at.
    let reported = evaluation.warnings().iter().filter(|warning| REPORTED_CODES.contains(&warning.code));
    warnings.extend(reported.map(|warning| Warning { line: 1, ..warning.clone() }));
    let judged = &evaluation.systems[0];
    let scores = ByMetric::new(judged.has_labels, |metric| judged.total.score(metric).percent);
    Ok(json!({"scores": scores, "warnings": warnings}).to_string())
}

#[pymethods]
impl Gold {
    #[new]
    fn new(py: Python<'_>, gold: Given, options: NamedOptions) -> PyResult<Self> {
        let input = Input::from(gold);
        run(py, move || {
            let choices = Asked::parse(&options)?.choices;
            let limits = limits();
            let file = formats::single(input.open()?, &limits)?;
            choices.check(&[&file], &[])?;
            let read = FileReader::new(&choices, &limits, 0).read(&file, Side::Gold)?;
            Ok(Self(Arc::new(pipeline::source(&file.name, read))))
        })
    }

    fn lengths(&self) -> Vec<usize> {
        self.0.treebank.sentences().map(|words| words.len()).collect()
    }

    fn forms(&self) -> Vec<Vec<&str>> {
        let gold = &self.0.treebank;
        gold.sentences().map(|words| words.map(|word| gold.form(word)).collect()).collect()
    }

    fn warnings(&self) -> String {
        json!(self.0.warnings).to_string()
    }

    /// Both are flat. The labels have tabs between them, since one string crosses much faster than many.
    fn score(
        &self,
        py: Python<'_>,
        heads: Vec<i64>,
        labels: Option<String>,
        options: NamedOptions,
    ) -> PyResult<String> {
        let gold = Arc::clone(&self.0);
        run_briefly(py, move || score(&gold, &heads, labels.as_deref(), Asked::parse(&options)?.settings))
    }
}
