//! What a user may have meant by a bare name, or by a value that nothing has.

use crate::corpus::{Symbols, base_label};
use crate::eval::Evaluation;

/// The value that `typed` is but for its case, or else for one letter.
fn nearest<'a>(typed: &str, values: &'a Symbols) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let distance = |value: &str| strsim::osa_distance(&typed, &value.to_lowercase());
    let values = values.iter().filter(|value| *value != "_" && value.len().abs_diff(typed.len()) <= 4);
    values.map(|value| (distance(value), value)).filter(|&(distance, _)| distance <= 1).min().map(|(_, value)| value)
}

/// In place of a label or a tag that no word has.
pub fn value<'a>(typed: &str, values: &'a Symbols) -> Option<&'a str> {
    match values.find(typed) {
        Some(_) => None,
        None => nearest(typed, values).or_else(|| nearest(base_label(typed), values)),
    }
}

/// What a bare name is the name of, and the test for that.
pub fn tests(evaluation: &Evaluation, name: &str) -> Vec<(&'static str, String)> {
    let find = |values: &Symbols| values.iter().find(|value| value.eq_ignore_ascii_case(name)).map(super::quote);
    let system = evaluation.systems.iter().find(|judged| judged.name().eq_ignore_ascii_case(name));
    let mut tests: Vec<_> = [
        system.map(|judged| ("system", format!("wrong({})", super::quote_system(judged.name())))),
        find(&evaluation.labels).map(|label| ("label", format!("label={label}"))),
        find(&evaluation.gold().tag_names).map(|tag| ("tag", format!("tag={tag}"))),
    ]
    .into_iter()
    .flatten()
    .collect();
    // Both det and DET exist, so the one that is spelt as typed comes first.
    tests.sort_by_key(|(_, test)| !test.contains(name));
    tests
}
