//! The search language. A query picks gold words; `docs/search.md` describes it.

mod expression;
mod lex;
mod parse;
mod phrase;
mod run;
pub mod search;
pub mod selection;
mod suggest;
pub mod typed;

use std::fmt;
use std::ops::Range;

use crate::eval::Evaluation;

/// What a head's fields hold when the head is the root, and when there is no such word.
pub const ROOT: &str = "ROOT";
pub const NONE: &str = "NONE";

/// A mistake in a query, and where it is.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct QueryError {
    pub query: String,
    /// Bytes of `query`.
    pub span: Range<usize>,
    pub message: String,
    /// Whether it is past a limit rather than malformed.
    pub is_too_large: bool,
}

impl QueryError {
    fn new(query: &str, span: Range<usize>, message: impl Into<String>) -> Self {
        Self { query: query.to_owned(), span, message: message.into(), is_too_large: false }
    }

    fn too_large(self) -> Self {
        Self { is_too_large: true, ..self }
    }

    /// The query before, at and after the mistake.
    pub fn parts(&self) -> [&str; 3] {
        [&self.query[..self.span.start], &self.query[self.span.clone()], &self.query[self.span.end..]]
    }

    /// The character at which the mistake begins, from 1.
    pub fn column(&self) -> usize {
        let [before, _, _] = self.parts();
        before.chars().count() + 1
    }
}

impl fmt::Display for QueryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, at, _] = self.parts().map(unicode_width::UnicodeWidthStr::width);
        write!(
            f,
            "query:{}: {}\n  {}\n  {}{}",
            self.column(),
            self.message,
            self.query,
            " ".repeat(before),
            "^".repeat(at.max(1))
        )
    }
}

fn parsed<'a>(evaluation: &'a Evaluation, query: &'a str) -> Result<expression::Expr<'a>, QueryError> {
    let limit = evaluation.limits.bytes;
    if query.len() > limit {
        let start = &query[..query.floor_char_boundary(60)];
        return Err(QueryError::new(
            start,
            0..start.len(),
            format!("the query is longer than {limit} bytes, which --max-query-bytes allows"),
        )
        .too_large());
    }
    parse::parse(evaluation, query).parsed
}

/// Queries that may have been meant, where this one has a bare label, tag or system, or a value that no word has.
pub fn suggestions(evaluation: &Evaluation, query: &str) -> Vec<String> {
    if query.len() > evaluation.limits.bytes { Vec::new() } else { parse::parse(evaluation, query).suggestions }
}

/// Whether a query picks whole sentences by how they were parsed, so that it points at no word.
pub fn is_about_scores(evaluation: &Evaluation, query: &str) -> bool {
    parsed(evaluation, query).is_ok_and(|expr| expr.is_about_scores())
}

/// Whether what a query picks depends on any system.
pub fn is_about_systems(evaluation: &Evaluation, query: &str) -> bool {
    parsed(evaluation, query).is_ok_and(|expr| expr.is_about_systems())
}

/// Whether a query asks about a system by its name. A faulty query asks about nothing.
pub fn names_system(evaluation: &Evaluation, query: &str, name: &str) -> bool {
    parsed(evaluation, query).is_ok_and(|expr| expr.names(name))
}

/// Whether a query asks about the systems' vote.
pub fn names_ensemble(evaluation: &Evaluation, query: &str) -> bool {
    names_system(evaluation, query, &evaluation.comparison.ensemble_name())
}

/// For each gold word, whether it counts under the settings and matches the query.
pub fn find(evaluation: &Evaluation, query: &str) -> Result<Vec<bool>, QueryError> {
    let mut found = run::run(evaluation, &parsed(evaluation, query)?);
    found.iter_mut().zip(&evaluation.selected).for_each(|(is_found, is_selected)| *is_found &= is_selected);
    Ok(found)
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// A value as it must be written in a query.
pub fn quote(value: &str) -> String {
    if !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "_:-".contains(c)) {
        value.to_owned()
    } else {
        quoted(value)
    }
}

/// A system's name as it must be written in a query.
pub fn quote_system(name: &str) -> String {
    if parse::RESERVED.contains(&name) { quoted(name) } else { quote(name) }
}
