//! Why a system leads, in a sentence.

use indexmap::IndexMap;

use crate::corpus::Choice;
use crate::eval::analysis::error_kinds::EXTRA_WORDS;
use crate::eval::judge::kinds::{ErrorClass, ErrorKind};

/// The heading of a row of a lead.
pub fn row_title(name: &str) -> &str {
    match ErrorKind::parse(name) {
        Ok(kind) => kind.help(),
        Err(_) if name == EXTRA_WORDS => "More or fewer words than gold",
        Err(_) => name,
    }
}

fn topic(name: &str) -> &'static str {
    match ErrorKind::parse(name) {
        Ok(ErrorKind::MissingSentence) => "missing sentences",
        Ok(ErrorKind::Word | ErrorKind::HeadWord) | Err(_) => "tokenisation",
        Ok(ErrorKind::SentenceBreak) => "sentence breaks",
        Ok(ErrorKind::Arc(class)) => match class {
            ErrorClass::Root => "finding the root",
            ErrorClass::Core => "attaching subjects and objects",
            ErrorClass::Prepositional => "prepositional phrases",
            ErrorClass::Clause => "attaching clauses",
            ErrorClass::Coordination => "coordination",
            ErrorClass::Adverb => "adverbs",
            ErrorClass::NounPhrase => "the inside of noun phrases",
            ErrorClass::FunctionWord => "function words",
            ErrorClass::Punctuation => "punctuation",
            ErrorClass::OtherHead => "other heads",
            ErrorClass::CoreLabel | ErrorClass::OtherLabel => "labels",
            ErrorClass::Subtype => "label subtypes",
        },
    }
}

/// `parts` are the rows of the leader's lead, in points. Empty if there is next to no lead.
pub fn reason<'a>(leader: &str, parts: impl IntoIterator<Item = (&'a str, f64)>) -> String {
    let mut topics = IndexMap::<&str, f64>::new();
    for (name, points) in parts {
        *topics.entry(topic(name)).or_default() += points;
    }
    let lead: f64 = topics.values().sum();
    if lead < 0.005 {
        return String::new();
    }
    let mut topics: Vec<(&str, f64)> = topics.into_iter().collect();
    topics.sort_by(|one, other| other.1.total_cmp(&one.1));
    let decimals = if lead < 1.0 { 2 } else { 1 };
    let is_shown = |points: f64| points * 10_f64.powi(decimals as i32) >= 0.5;
    let (most, most_points) = topics[0];
    let next = topics.get(1).filter(|(_, points)| is_shown(*points));
    let (worst, worst_points) = topics[topics.len() - 1];
    let gained = most_points + next.map_or(0.0, |(_, points)| *points);
    if gained > lead && is_shown(-worst_points) {
        let rest = lead - gained - worst_points;
        let next = next.map(|(topic, points)| format!(" and {points:.decimals$} on {topic}")).unwrap_or_default();
        let lost = -worst_points;
        let rest = if is_shown(rest) { format!(" The other kinds add {rest:.decimals$}.") } else { String::new() };
        return format!(
            "For its lead, {leader} gains {most_points:.decimals$} on {most}{next}, and loses {lost:.decimals$} on {worst}.{rest}"
        );
    }
    let next = next.map(|(topic, points)| format!(" and {points:.decimals$} from {topic}")).unwrap_or_default();
    format!("Of {leader}'s {lead:.decimals$} points, {most_points:.decimals$} come from {most}{next}.")
}
