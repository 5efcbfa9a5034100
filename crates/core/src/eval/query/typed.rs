//! What is typed into a box for words. Plain text there is words, although "not bad" and "root" are queries too.

use super::parse::{FLAGS, is_plain};
use super::{parsed, quoted, suggestions};
use crate::eval::Evaluation;

pub struct Typed {
    /// What it means, as a query.
    pub query: String,
    pub is_words: bool,
    /// The query for its other reading, if it has one.
    pub other: Option<String>,
}

/// A query that no box takes for words.
pub fn as_query(query: &str) -> String {
    if is_plain(query) { format!("({query})") } else { query.to_owned() }
}

pub fn read(evaluation: &Evaluation, text: &str) -> Typed {
    let text = text.trim();
    let reading = parsed(evaluation, text);
    let is_phrase = reading.as_ref().is_ok_and(|expr| expr.is_phrase());
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
    if !is_plain(inner) || reading.as_ref().is_err_and(|error| error.is_too_large) {
        return Typed { query: text.to_owned(), is_words: is_phrase, other: None };
    }
    let has_test = text.contains(' ') && text.split_whitespace().any(|word| FLAGS.contains(&word));
    let is_mistyped_test = reading.is_err() && !suggestions(evaluation, text).is_empty();
    if !is_phrase && (has_test || is_mistyped_test) {
        return Typed { query: text.to_owned(), is_words: false, other: Some(quoted(text)) };
    }
    let other = Some(as_query(inner)).filter(|query| parsed(evaluation, query).is_ok_and(|expr| !expr.is_phrase()));
    Typed { query: if is_phrase { text.to_owned() } else { quoted(text) }, is_words: true, other }
}

/// A query that means the same among other tests.
pub fn as_part(evaluation: &Evaluation, query: &str) -> String {
    if is_plain(query) && read(evaluation, query).is_words { quoted(query) } else { format!("({query})") }
}
