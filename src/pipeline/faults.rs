//! Gathers the refusals of an upload's files, so that one try names them all.

use std::fmt;

use super::{Error, Result};
use parselens_core::corpus::{Refusal, RefusalKind, Treebank, counted};
use parselens_core::eval::align::align;

/// The refusals of two or more files.
#[derive(Debug, Clone, thiserror::Error)]
pub struct Refusals(pub Vec<Refusal>);

impl fmt::Display for Refusals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Refusal::to_string).collect::<Vec<_>>().join("\n"))
    }
}

/// Every value, or every refusal. Any other error comes alone.
pub fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let mut refusals = Vec::new();
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(Error::Refused(refusal)) => refusals.push(refusal),
            Err(Error::Several(Refusals(more))) => refusals.extend(more),
            Err(other) => return Err(other),
        }
    }
    match refusals.len() {
        0 => Ok(values),
        1 => Err(refusals.remove(0).into()),
        _ => Err(Error::Several(Refusals(refusals))),
    }
}

/// Where every system was refused for its text and they all have the same one, the fault is gold's.
pub fn blame_gold(gold_file: &str, refusals: &[Refusal], systems: &[Treebank]) -> Option<Refusal> {
    let (first, others) = systems.split_first()?;
    let RefusalKind::OtherText(line) = refusals.first()?.kind else { return None };
    let has_first_text = |other: &Treebank| align(first, other, "").is_ok() && align(other, first, "").is_ok();
    if others.is_empty() || !others.iter().all(has_first_text) {
        return None;
    }
    let Refusal { file, line: system_line, cause, .. } = &refusals[0];
    let cause = format!(
        "gold's text is not that of the {}, which all agree with each other; at {file}:{system_line}, {cause}",
        counted(systems.len(), "system")
    );
    Some(
        Refusal::new(
            gold_file,
            line,
            cause,
            "Check that this is the gold file for the text that was parsed, and the same release of it.",
        )
        .offering_on_mismatch(),
    )
}
