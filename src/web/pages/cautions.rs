//! Warnings about the input, as a page lists them.

use indexmap::{IndexMap, IndexSet};

use super::frame::{Anchor, Frame};
use super::sentence;
use parselens_core::corpus::{Code, Warning};
use parselens_core::eval::Comparison;
use parselens_core::render::settings::worded;
use parselens_core::render::suite::SuiteView;
use parselens_core::render::table::Link;

/// A warning, with the systems that it concerns.
pub struct Caution {
    /// Their names, and their places for the colours; gold has none.
    pub about: Vec<(String, Option<usize>)>,
    pub place: String,
    pub message: String,
    pub links: Vec<Anchor>,
    /// The warnings that it sums up, if they differ.
    pub each: Vec<Self>,
}

/// What like warnings have in common, where their counts and places differ.
fn gist(code: Code) -> Option<&'static str> {
    Some(match code {
        Code::DifferentTokens => "Some words are split differently from gold's, and those count as wrong.",
        Code::DifferentSentences => "Some sentence breaks differ from gold's.",
        Code::NoSubtypes => "No label subtypes are written, which alone makes some words wrong.",
        Code::RootCase => "The root's label differs from gold's in letter case.",
        Code::LabelCase => "Some labels differ from gold's only in letter case, and count as wrong.",
        Code::OtherScheme => "The labels follow another annotation scheme, so the scores measure that mismatch.",
        Code::MissingSentence => "Some sentences are missing, and their words count as wrong.",
        Code::AlteredSentences => "The text of some sentences is not gold's.",
        Code::ReorderedSentences => "The sentences are in another order than gold's.",
        Code::MissingHead => "Some words have no head.",
        Code::HeadOutOfRange => "Some heads lie outside their sentence.",
        Code::Cycle => "Some trees have a cycle.",
        Code::MultipleRoots => "Some trees have more than one root.",
        Code::SkippedLines => "Some lines were skipped.",
        Code::InferredColumns => "The columns were told from their contents; please check them.",
        Code::UdWouldReject => "UD's scorer would reject these files; they were scored all the same.",
        _ => return None,
    })
}

/// The setting that answers a warning.
fn offer(frame: &Frame, warning: &Warning) -> Option<Anchor> {
    let setting = warning.setting.as_ref()?;
    let text = match warning.code {
        Code::OtherScheme if setting.name == "scheme" => "Convert its trees",
        Code::NoSubtypes => "Compare without subtypes",
        _ => return None,
    };
    Some(Anchor::new(text, frame.here(&frame.params.with(&setting.name, &setting.value))))
}

fn caution(frame: Option<&Frame>, comparison: &Comparison, warning: &Warning) -> Caution {
    let layer = comparison
        .layers
        .iter()
        .map(|layer| &layer.source)
        .find(|source| source.is_gold && source.file == warning.file);
    let base = if comparison.has_gold { "gold" } else { "upload" };
    let name = warning.system.as_deref().or(layer.map(|source| source.name.as_str())).unwrap_or(base);
    let mut links = Vec::new();
    if let Some(frame) = frame {
        for &number in warning.sentences.iter().take(5) {
            let text = if links.is_empty() { format!("Open sentence {number}") } else { number.to_string() };
            links.push(Anchor::new(text, frame.href(&Link::Sentence(number, None))));
        }
        links.extend(offer(frame, warning));
    }
    Caution {
        about: vec![(name.to_owned(), warning.system.as_deref().and_then(|name| comparison.place(name)))],
        place: if warning.line == 1 { String::new() } else { format!("{}, line {}", warning.file, warning.line) },
        message: sentence(&worded(warning)),
        links,
        each: Vec::new(),
    }
}

/// Like warnings are one line for all their systems.
pub fn cautions(frame: Option<&Frame>, comparison: &Comparison, warnings: &[Warning]) -> Vec<Caution> {
    let mut groups: IndexMap<&str, Vec<&Warning>> = IndexMap::new();
    for warning in warnings {
        groups.entry(gist(warning.code).unwrap_or(&warning.message)).or_default().push(warning);
    }
    let line = |(gist, group): (&str, Vec<&Warning>)| {
        let mut each: Vec<Caution> = group.iter().map(|warning| caution(frame, comparison, warning)).collect();
        let about: IndexSet<_> = each.iter().flat_map(|member| member.about.clone()).collect();
        let about = about.into_iter().collect();
        if each.iter().all(|member| member.message == each[0].message) {
            let first = each.swap_remove(0);
            return Caution { about, place: if each.is_empty() { first.place } else { String::new() }, ..first };
        }
        let links = Vec::from_iter(frame.and_then(|frame| offer(frame, group[0])));
        Caution { about, place: String::new(), message: gist.to_owned(), links, each }
    };
    groups.into_iter().map(line).collect()
}

/// A suite's warnings, each at the first file that it concerns.
pub fn of_suite(view: &SuiteView<'_>) -> Vec<Caution> {
    let caution = |warning: Warning| {
        let run = view.suite.runs.iter().find(|run| Some(&run.name) == warning.system.as_ref());
        Caution {
            about: Vec::from_iter(run.map(|run| (run.name.clone(), view.suite.system(&run.system)))),
            place: match (warning.code, warning.line) {
                (Code::MissingOutput, _) => String::new(),
                (_, 1) => warning.file.clone(),
                (_, line) => format!("{}, line {line}", warning.file),
            },
            message: match warning.code {
                Code::MissingOutput => format!("{}.", warning.message),
                _ => sentence(&worded(&warning)),
            },
            links: Vec::new(),
            each: Vec::new(),
        }
    };
    view.warnings().into_iter().map(caution).collect()
}
