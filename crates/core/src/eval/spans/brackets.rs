//! Scores phrase trees by labelled brackets, under the conventions of `evalb` with `COLLINS.prm`.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::{Phrase, RoleSentence, Warning};
use crate::eval::judge::members::Origin;
use crate::eval::query::selection::{SelectedSpans, Selection, SpanFilter};
use crate::eval::spans::{Fate, SpanCounts, SpanScore};
use crate::eval::stats::bootstrap::{Bootstrap, paired};
use crate::eval::{Evaluation, Share};

/// Words with these gold tags are deleted before brackets are compared.
const PUNCTUATION: [&str; 5] = [",", ":", "``", "''", "."];
/// `evalb` gives a second summary for sentences of up to this many words.
const SHORT: usize = 40;
pub const SHORT_BIN: &str = "1-40";

pub struct Bracket<'a> {
    pub phrase: &'a Phrase,
    /// As it is compared.
    pub label: &'a str,
    pub fate: Fate,
    pub is_crossing: bool,
}

fn compared(label: &str) -> &str {
    match label.split(['-', '=']).next() {
        Some("PRT") => "ADVP",
        Some("") | None => label,
        Some(category) => category,
    }
}

/// A bracket as it is compared, between two gaps among the words that are kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key<'a> {
    label: &'a str,
    start: usize,
    end: usize,
}

/// The tightest bounds of gold's brackets over one gap between words.
#[derive(Clone, Copy)]
struct Cover {
    latest_start: usize,
    earliest_end: usize,
}

/// The system's brackets, and then those of gold's that it misses.
pub fn judge<'a>(gold: &'a RoleSentence, system: Option<&'a RoleSentence>) -> Vec<Bracket<'a>> {
    let phrases = |sentence: Option<&'a RoleSentence>| {
        sentence.and_then(|sentence| sentence.phrases.as_ref()).map_or(&[][..], |tree| &tree.phrases)
    };
    let mut kept = vec![0];
    for (word, tag) in gold.tags.iter().enumerate() {
        kept.push(kept[word] + usize::from(!PUNCTUATION.contains(&tag.as_str())));
    }
    let key = |phrase: &'a Phrase| {
        let start = kept[phrase.start];
        let end = kept[phrase.end + 1];
        if start < end { Some(Key { label: compared(&phrase.label), start, end }) } else { None }
    };
    let mut covers = vec![Cover { latest_start: 0, earliest_end: usize::MAX }; kept.len()];
    let mut unmet: HashMap<Key<'a>, usize> = HashMap::new();
    for expected in phrases(Some(gold)).iter().filter_map(key) {
        *unmet.entry(expected).or_default() += 1;
        for cover in &mut covers[expected.start + 1..expected.end] {
            cover.latest_start = cover.latest_start.max(expected.start);
            cover.earliest_end = cover.earliest_end.min(expected.end);
        }
    }
    let mut take = |wanted: Key<'a>| match unmet.get_mut(&wanted) {
        Some(count) if *count > 0 => {
            *count -= 1;
            true
        }
        _ => false,
    };
    let bracket = |phrase: &'a Phrase, fate: Fate| {
        let is_crossing = key(phrase)
            .is_some_and(|Key { start, end, .. }| covers[start].earliest_end < end || covers[end].latest_start > start);
        Bracket { phrase, label: compared(&phrase.label), fate, is_crossing }
    };
    let mut brackets = Vec::new();
    for phrase in phrases(system) {
        let fate = key(phrase).map_or(Fate::Unscored, |found| if take(found) { Fate::Correct } else { Fate::Excess });
        brackets.push(bracket(phrase, fate));
    }
    let missed = phrases(Some(gold)).iter().filter(|phrase| key(phrase).is_some_and(&mut take));
    brackets.extend(missed.map(|phrase| bracket(phrase, Fate::Missed)));
    brackets
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SystemBrackets {
    pub name: String,
    pub overall: SpanScore,
    /// Over sentences of up to 40 words.
    pub short: SpanScore,
    /// Sentences with no excess or missed bracket.
    pub complete: Share,
    /// Its brackets that cross one of gold's.
    pub crossing: usize,
    pub labels: BTreeMap<String, SpanScore>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct BracketReport {
    pub signature: String,
    /// The file that the others are scored against. Unless it is gold, the figures are agreement.
    pub reference: String,
    pub is_gold: bool,
    pub sentences: usize,
    pub systems: Vec<SystemBrackets>,
    pub bootstrap: Option<Bootstrap>,
    pub warnings: Vec<Warning>,
}

/// Each sentence that counts, with the brackets of the member at `index`.
fn judged(evaluation: &Evaluation, index: usize) -> Option<impl Iterator<Item = (usize, Vec<Bracket<'_>>)>> {
    let comparison = &evaluation.comparison;
    let layer = |index: usize| match comparison.members()[index].origin {
        Origin::Phrases(layer) => Some(&comparison.layers[layer]),
        _ => None,
    };
    let gold = layer(comparison.phrase_reference()?)?;
    let system = layer(index)?;
    Some(
        evaluation
            .sentences()
            .filter_map(move |at| Some((at, judge(gold.at(at).filter(|gold| gold.phrases.is_some())?, system.at(at))))),
    )
}

/// `None` unless at least two files have phrase trees.
pub fn report(evaluation: &Evaluation) -> Option<BracketReport> {
    let comparison = &evaluation.comparison;
    let reference = comparison.phrase_reference()?;
    let mut systems = Vec::new();
    let mut rows = Vec::new();
    for (index, member) in comparison.members().iter().enumerate().filter(|&(index, _)| index != reference) {
        let Some(sentences) = judged(evaluation, index) else { continue };
        let mut overall = SpanCounts::default();
        let mut short = SpanCounts::default();
        let mut complete = 0;
        let mut crossing = 0;
        let mut system_rows = Vec::new();
        let mut labels: BTreeMap<&str, SpanCounts> = BTreeMap::new();
        for (at, brackets) in sentences {
            let mut counts = SpanCounts::default();
            for bracket in brackets.iter().filter(|bracket| bracket.fate != Fate::Unscored) {
                counts += bracket.fate.counts();
                *labels.entry(bracket.label).or_default() += bracket.fate.counts();
                crossing += usize::from(bracket.is_crossing);
            }
            overall += counts;
            if evaluation.gold().sentence(at).len() <= SHORT {
                short += counts;
            }
            complete += usize::from(counts.excess + counts.missed == 0);
            system_rows.push(counts.for_bootstrap());
        }
        systems.push(SystemBrackets {
            name: member.name.clone(),
            overall: overall.into(),
            short: short.into(),
            complete: Share::new(complete, system_rows.len()),
            crossing,
            labels: labels.into_iter().map(|(label, counts)| (label.to_owned(), counts.into())).collect(),
        });
        rows.push((member.name.clone(), system_rows));
    }
    let with_phrases = comparison.layers.iter().filter(|layer| layer.source.has_phrases());
    Some(BracketReport {
        signature: evaluation.settings.span_signature("brackets:evalb-collins"),
        reference: comparison.members()[reference].name.clone(),
        is_gold: comparison.members()[reference].is_gold,
        sentences: systems.first()?.complete.gold,
        systems,
        bootstrap: paired(rows),
        warnings: with_phrases.flat_map(|layer| layer.source.warnings.clone()).collect(),
    })
}

/// `None` if no such system has phrase trees.
pub fn select(evaluation: &Evaluation, selection: &Selection) -> Option<SelectedSpans> {
    let mut selected = SelectedSpans::new(evaluation, selection);
    for (at, brackets) in judged(evaluation, evaluation.comparison.member(&selection.of)?)? {
        let is_wrong = |bracket: &Bracket<'_>| matches!(bracket.fate, Fate::Excess | Fate::Missed);
        if selection.filter == SpanFilter::CompleteBrackets && !brackets.iter().any(is_wrong) {
            selected.add(evaluation, at, []);
        }
        let length = if evaluation.gold().sentence(at).len() <= SHORT { SHORT_BIN } else { "" };
        for bracket in
            brackets.iter().filter(|bracket| selection.admits(&[("label", bracket.label), ("length", length)]))
        {
            let is_selected = match selection.filter {
                SpanFilter::WrongBrackets => is_wrong(bracket),
                SpanFilter::ExcessBrackets => bracket.fate == Fate::Excess,
                SpanFilter::MissedBrackets => bracket.fate == Fate::Missed,
                filter => filter == SpanFilter::CrossingBrackets && bracket.is_crossing,
            };
            if is_selected {
                selected.add(evaluation, at, [(bracket.phrase.start, bracket.phrase.end)]);
            }
        }
    }
    Some(selected)
}
