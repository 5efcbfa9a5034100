//! From named bytes to results: read, name, compare, parse and label.
//!
//! All of it is synchronous, and knows nothing of the store or of arguments. The command and the server both call it, so
//! they accept and refuse the same things.

pub mod aids;
pub mod assembly;
pub mod blind;
mod choices;
pub mod devices;
mod faults;
pub mod figures;
mod ingest;
pub mod language;
mod members;
pub mod models;
pub mod names;
pub mod parse;
pub mod roles;
pub mod run;
pub mod shipped;
pub mod suite;

use std::sync::Arc;

pub use self::assembly::{skipped_warning, source};
pub use self::choices::FileChoices;
pub use self::faults::{Refusals, gather};
pub use self::ingest::{Accepted, FileReader, Ingested, Upload, further, ingest, ingest_keeping};
pub use self::members::{Fate, Members};
use parselens_core::corpus::{Refusal, counted, excerpt, grouped};
use parselens_core::eval::query::QueryError;
use parselens_core::eval::view::sentence::{SentenceView, sentence_view};
use parselens_core::eval::{Analysed, Evaluation, Options, QueryLimits};
use parselens_core::formats::Limits;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Several(Refusals),
    #[error(transparent)]
    Query(#[from] QueryError),
    /// A request that cannot be met as it stands, and why.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
    /// Nothing that the user did.
    #[error("{0:#}")]
    Internal(anyhow::Error),
}

const NO_SYSTEM: &str = "there is no system; give at least one parser's output";

pub type Result<T> = std::result::Result<T, Error>;

pub fn query_limits(limits: &Limits) -> QueryLimits {
    QueryLimits {
        bytes: limits.query_bytes,
        depth: limits.query_depth,
        regex_bytes: limits.regex_bytes,
        patterns: limits.patterns,
        pattern_classes: limits.pattern_classes,
    }
}

/// The trees of the gold sentence with this index from 0, if there is one and it is short enough to show.
pub fn view(
    evaluation: &Evaluation,
    sentence: usize,
    with_ensemble: bool,
    limits: &Limits,
) -> Result<Option<SentenceView>> {
    if sentence >= evaluation.gold().sentence_count() {
        return Ok(None);
    }
    let comparison = &evaluation.comparison;
    let length = evaluation.gold().sentence(sentence).len();
    let lengths = comparison.systems.iter().map(|system| system.alignment.system_words(sentence).len());
    let spans = comparison.layers.iter().filter_map(|layer| layer.at(sentence)).map(|annotated| {
        let roles: usize = annotated.propositions.iter().map(|proposition| 1 + proposition.arguments.len()).sum();
        roles + annotated.phrases.as_ref().map_or(0, |tree| tree.phrases.len())
    });
    let words = lengths.clone().fold(length, usize::max);
    let marks = length * (1 + comparison.layers.len()) + lengths.chain(spans).sum::<usize>();
    let too_large = |amount: String, option: &str, limit: usize| {
        let number = sentence + 1;
        let limit = grouped(limit);
        Error::TooLarge(format!("sentence {number} has {amount}, and is scored but not shown: {option} is {limit}"))
    };
    if words > limits.drawn_words {
        return Err(too_large(counted(words, "word"), "--max-drawn-words", limits.drawn_words));
    }
    if marks > limits.drawn_marks {
        let amount = format!("{} words and spans in all its trees", grouped(marks));
        return Err(too_large(amount, "--max-drawn-marks", limits.drawn_marks));
    }
    Ok(sentence_view(evaluation, sentence, with_ensemble))
}

/// The same for a sentence's number from 1, or else its `sent_id`.
pub fn view_named(evaluation: &Evaluation, name: &str, limits: &Limits) -> Result<SentenceView> {
    let gold = evaluation.gold();
    let count = evaluation.gold().sentence_count();
    let by_number = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1)).filter(|&index| index < count);
    let index = by_number.or_else(|| (0..count).find(|&index| gold.attribute(index, "sent_id") == Some(name)));
    view(evaluation, index.unwrap_or(count), false, limits)?.ok_or_else(|| {
        Error::Invalid(format!("'{}' is neither a number from 1 to {count} nor a sent_id of gold's", excerpt(name)))
    })
}

/// Refuses a comparison in which a file holds phrases or roles.
pub fn require_trees(evaluation: &Evaluation) -> Result<()> {
    let Some(layer) = evaluation.comparison.layers.first() else { return Ok(()) };
    let cause = format!("the file holds {}, not dependency trees", layer.source.kind.name());
    let advice = "Score phrase trees with `parselens brackets`, and roles with `parselens srl compare`.";
    Err(Refusal::new(&layer.source.file, 1, cause, advice).into())
}

/// Reads an upload to look at, which may be a treebank alone.
pub fn browse(upload: Upload, settings: Options, limits: &Limits) -> Result<Analysed> {
    Ok(Analysed::new(Arc::new(ingest(upload, limits)?), settings, query_limits(limits))?)
}

/// Reads an upload and judges it.
pub fn evaluate(upload: Upload, settings: Options, limits: &Limits) -> Result<Analysed> {
    let comparison = ingest(upload, limits)?;
    if comparison.members().iter().all(|member| member.is_gold) {
        return Err(Error::Invalid(NO_SYSTEM.to_owned()));
    }
    let evaluation = Analysed::new(Arc::new(comparison), settings, query_limits(limits))?;
    aids::check_constructions(&evaluation, &evaluation.comparison.aids.constructions)?;
    Ok(evaluation)
}
