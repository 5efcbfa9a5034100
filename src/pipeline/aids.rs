//! Reads what a user adds for breakdowns of their own: a training file, and named queries.

use parselens_core::corpus::excerpt;
use parselens_core::eval::analysis::facet::Facet;
use parselens_core::eval::judge::aids::{Constructions, Frequencies};
use parselens_core::eval::{Evaluation, query};
use parselens_core::formats::{self, InputFile, Limits, Side};

use super::{Error, FileChoices, FileReader, Result, names};

const MOST_CONSTRUCTIONS: usize = 30;

pub fn frequencies(training: InputFile, limits: &Limits) -> Result<Frequencies> {
    let file = formats::single(training, limits)?;
    let read = FileReader::new(&FileChoices::default(), limits, 0).read(&file, Side::Words)?;
    Ok(Frequencies::of(&file.name, &read.treebank))
}

/// Each is `NAME=QUERY`.
pub fn constructions<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<Constructions> {
    let mut all = Constructions::new();
    for line in lines.into_iter().filter(|line| !line.trim().is_empty()) {
        let Some((name, query)) = line.split_once('=').filter(|(_, query)| !query.trim().is_empty()) else {
            return Err(Error::Invalid(format!("'{}' is no construction; write NAME=QUERY", excerpt(line))));
        };
        if all.insert(names::checked("construction's name", name)?, query.trim().to_owned()).is_some() {
            return Err(Error::Invalid(format!("two constructions are called '{}'", excerpt(name.trim()))));
        }
    }
    Ok(all)
}

/// A construction is about gold alone, so that it still holds when systems are renamed or removed.
pub fn check_constructions(evaluation: &Evaluation, constructions: &Constructions) -> Result<()> {
    if constructions.len() > MOST_CONSTRUCTIONS {
        return Err(Error::TooLarge(format!("there may be {MOST_CONSTRUCTIONS} constructions at most")));
    }
    for (name, text) in constructions {
        names::checked("construction's name", name)?;
        query::find(evaluation, text)?;
        if query::is_about_systems(evaluation, text) {
            return Err(Error::Invalid(format!(
                "the construction '{name}' asks about a system; it may ask only about gold"
            )));
        }
    }
    Ok(())
}

/// Refuses a breakdown that has nothing to group by.
pub fn check_facet(evaluation: &Evaluation, facet: Facet) -> Result<()> {
    if facet == Facet::Frequency && evaluation.comparison.aids.frequencies.is_none() {
        return Err(Error::Invalid("a breakdown by frequency needs a training file".to_owned()));
    } else if matches!(facet, Facet::Feature(_) | Facet::Misc(_) | Facet::Comment(_))
        && evaluation.word_count() > 0
        && parselens_core::eval::analysis::bins::Placement::new(evaluation, facet).bins.len() == 1
    {
        let offered: Vec<String> = Facet::offered_by(evaluation.gold()).iter().map(Facet::to_string).collect();
        let offered = if offered.is_empty() { "none of that kind".to_owned() } else { offered.join(", ") };
        return Err(Error::Invalid(format!(
            "no word that counts has {}; gold has {offered}",
            excerpt(&facet.to_string())
        )));
    }
    Ok(())
}
