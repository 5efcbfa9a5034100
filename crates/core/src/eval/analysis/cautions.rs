//! Warnings for scores that are correct and would still mislead.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use crate::corpus::{Choice, Code, Symbol, Warning, base_label, counted, excerpt, listed, universal};
use crate::eval::analysis::conventions::root_labelled;
use crate::eval::judge::checks::{is_case_error, is_subtype_error};
use crate::eval::judge::evaluation::is_removed;
use crate::eval::judge::system::Source;
use crate::eval::scheme::is_clearnlp;
use crate::eval::{Evaluation, Judged, LabelDetail, Metric, Preset, RootCase, Trees, Words};

/// The comment that marks gold which was made by judging the systems' disputes.
pub const JUDGED_KEY: &str = "parselens_judged";
pub const JUDGED_GOLD: &str = "gold was made by judging the disputed words; those on which all agreed were never checked, so \
    the scores are too high, and only their differences hold";

pub fn is_gold_judged(evaluation: &Evaluation) -> bool {
    evaluation.gold().sentence_count() > 0 && evaluation.gold().attribute(0, JUDGED_KEY).is_some()
}

/// Below this many words, agreeing on every tag or lacking a label can be chance.
const ENOUGH_WORDS: usize = 100;

pub fn warnings(evaluation: &Evaluation) -> Vec<Warning> {
    let gold = &evaluation.comparison.source;
    if !evaluation.comparison.has_scores() {
        return evaluation.comparison.warnings().map(|warning| without_gold(evaluation, warning)).collect();
    }
    let mut warnings = gold.warnings.clone();
    warnings.extend(idle_filters(evaluation));
    if is_gold_judged(evaluation) {
        warnings.push(Warning::new(Code::JudgedGold, &gold.file, 1, JUDGED_GOLD));
    }
    warnings.extend(rejected_by_ud(evaluation, gold, true));
    let about = |judged: &Judged| {
        let source = &judged.system.source;
        let found = [
            root_case(evaluation, judged),
            label_case(evaluation, judged).or_else(|| other_scheme(evaluation, judged)),
            no_subtypes(evaluation, judged),
            copied(evaluation, judged),
            swapped(gold, source),
            rejected_by_ud(evaluation, source, judged.system.alignment.spells_same_text),
        ];
        let found =
            found.into_iter().flatten().map(|warning| Warning { system: Some(judged.name().to_owned()), ..warning });
        source.warnings.iter().cloned().chain(found).collect::<Vec<_>>()
    };
    warnings.par_extend(evaluation.systems.par_iter().flat_map_iter(about));
    warnings
}

/// Without gold, a system that differs from the first is not wrong.
fn without_gold(evaluation: &Evaluation, warning: &Warning) -> Warning {
    let comparison = &evaluation.comparison;
    let Some(first) = comparison.systems.first().filter(|_| !comparison.has_gold) else { return warning.clone() };
    let first = &first.name;
    let message = match warning.code {
        Code::DifferentTokens => {
            format!("it splits some words otherwise than {first}, and on those the two cannot agree")
        }
        Code::DifferentSentences => format!("it ends some sentences elsewhere than {first}"),
        Code::MissingSentence => format!("it lacks some sentences that {first} has, and on those the two cannot agree"),
        _ => return warning.clone(),
    };
    Warning { message, ..warning.clone() }
}

/// The systems whose labels follow another annotation scheme than gold's.
pub fn in_other_schemes(evaluation: &Evaluation) -> Vec<&str> {
    evaluation.systems.iter().filter(|judged| other_scheme(evaluation, judged).is_some()).map(Judged::name).collect()
}

fn idle_filters(evaluation: &Evaluation) -> Vec<Warning> {
    let gold = evaluation.gold();
    let settings = &evaluation.settings;
    let file = &evaluation.comparison.source.file;
    if evaluation.word_count() == 0 {
        return vec![Warning::new(Code::NoWords, file, 1, "the settings leave no word to score")];
    }
    let mut idle = Vec::new();
    let warning = |message: &str| Warning::new(Code::IdleFilter, file, 1, message);
    if settings.words != Words::All && !(0..gold.word_count()).any(|word| is_removed(gold, word, settings.words)) {
        let why = if settings.words == Words::NoUposPunct { ": gold tags no word PUNCT" } else { "" };
        idle.push(
            warning(&format!("the choice of words removed nothing{why}")).with_setting("words", settings.words.name()),
        );
    }
    let is_kept = |words: std::ops::Range<usize>| {
        evaluation.comparison.facts().nonprojective[words].contains(&true) == (settings.trees == Trees::Nonprojective)
    };
    if settings.trees != Trees::All && gold.sentences().all(is_kept) {
        idle.push(warning("the choice of trees removed nothing").with_setting("trees", settings.trees.name()));
    }
    if settings.only.is_some() && evaluation.word_count() == gold.word_count() {
        idle.push(warning("the query matches every word, and so removed nothing"));
    }
    idle
}

fn root_case(evaluation: &Evaluation, judged: &Judged) -> Option<Warning> {
    let gold = evaluation.gold();
    let system = judged.system.treebank();
    let spellings: HashSet<&str> = gold
        .label_names
        .iter()
        .chain(system.label_names.iter())
        .filter(|label| label.eq_ignore_ascii_case("root"))
        .collect();
    if spellings.len() <= 1 {
        return None;
    }
    let mut words = root_labelled(evaluation).filter(|&word| is_case_error(evaluation, judged, word));
    let first = words.next()?;
    let system_word = judged.system.alignment.system_word(first)?;
    let count = counted(1 + words.count(), "word");
    let found = excerpt(system.label(system_word));
    let expected = excerpt(gold.label(first));
    let message = match evaluation.settings.root_case {
        RootCase::Fold => format!(
            "the system's {found} was matched with gold's {expected} on {count}; the official scorers count those as wrong"
        ),
        RootCase::Exact => format!(
            "the system's {found} differs from gold's {expected} only in case, which makes {count} wrong; they can be matched"
        ),
    };
    let other = if evaluation.settings.root_case == RootCase::Fold { RootCase::Exact } else { RootCase::Fold };
    Some(
        Warning::new(Code::RootCase, &judged.system.source.file, system.line(system_word), message)
            .with_setting("root-case", other.name()),
    )
}

/// Labels that would be gold's but for their letter case, the root's aside.
fn label_case(evaluation: &Evaluation, judged: &Judged) -> Option<Warning> {
    let gold = evaluation.gold();
    let system = judged.system.treebank();
    let known: HashMap<String, &str> =
        gold.label_names.iter().map(base_label).map(|label| (label.to_lowercase(), label)).collect();
    let exact: HashSet<&str> = gold.label_names.iter().map(base_label).collect();
    let in_gold = |label: &str| {
        let is_fine = exact.contains(base_label(label)) || label.eq_ignore_ascii_case("root");
        if is_fine { None } else { known.get(&base_label(label).to_lowercase()) }
    };
    let twins: Vec<_> = evaluation.labels.iter().map(in_gold).collect();
    if twins.iter().all(Option::is_none) {
        return None;
    }
    let mut words = (0..system.word_count()).filter_map(|word| Some((word, twins[judged.own_label(word).index()]?)));
    let (first, expected) = words.next()?;
    let found = excerpt(base_label(system.label(first)));
    let expected = excerpt(expected);
    let message = format!(
        "the labels of {} differ from gold's only in letter case, as {found} does from {expected}, and count as wrong; they can be renamed",
        counted(1 + words.count(), "word")
    );
    Some(
        Warning::new(Code::LabelCase, &judged.system.source.file, system.line(first), message)
            .with_setting("map", &format!("{found}={expected},…")),
    )
}

fn other_scheme(evaluation: &Evaluation, judged: &Judged) -> Option<Warning> {
    let gold = evaluation.gold();
    let system = judged.system.treebank();
    let known: HashSet<&str> = gold.label_names.iter().map(base_label).chain(["root", "ROOT", "_"]).collect();
    // A small gold file lacks many of its scheme's labels. Only of UD is it known which.
    let is_universal = universal::has_relations(gold);
    let is_known = |label: &str| known.contains(base_label(label)) || (is_universal && universal::is_relation(label));
    let is_foreign: Vec<bool> = evaluation.labels.iter().map(|label| !is_known(label)).collect();
    let foreign = || (0..system.word_count()).filter(|&word| is_foreign[judged.own_label(word).index()]);
    let mut counts = vec![(Symbol::BLANK, 0); is_foreign.len()];
    for label in foreign().map(|word| judged.own_label(word)) {
        let (symbol, count) = &mut counts[label.index()];
        *symbol = label;
        *count += 1;
    }
    let share = 100 * counts.iter().map(|&(_, count)| count).sum::<usize>() / system.word_count();
    let least_share = if is_universal || gold.word_count() >= ENOUGH_WORDS { 10 } else { 50 };
    if !judged.has_labels || share < least_share {
        return None;
    }
    let mut commonest: Vec<_> = counts.into_iter().filter(|&(_, count)| count > 0).collect();
    commonest.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let names: Vec<&str> = commonest.iter().map(|&(label, _)| evaluation.labels.get(label)).collect();
    let why =
        if names.contains(&"pobj") { " Its scheme also makes prepositions heads, so even UAS suffers." } else { "" };
    let can_convert = is_universal && is_clearnlp(system);
    let (remedy, name, value) = if can_convert {
        ("Its trees can be converted", "scheme", "auto")
    } else {
        ("Its labels can be renamed, which moves no arcs", "map", "FROM=TO,…")
    };
    let message = format!(
        "{share}% of the system's words have labels that gold never uses ({}). It follows another annotation scheme, and its scores measure that mismatch more than its quality.{why} {remedy}",
        listed(names.iter().map(|name| excerpt(name)))
    );
    Some(
        Warning::new(Code::OtherScheme, &judged.system.source.file, system.line(foreign().next()?), message)
            .with_setting(name, value),
    )
}

/// UD's scorer ignores subtypes, so many parsers that were built for it write none.
fn no_subtypes(evaluation: &Evaluation, judged: &Judged) -> Option<Warning> {
    let writes_none =
        !judged.system.treebank().label_names.iter().any(|label| evaluation.settings.map.apply(label).contains(':'));
    let applies =
        writes_none && evaluation.settings.labels == LabelDetail::Full && evaluation.word_count() >= ENOUGH_WORDS;
    if !applies {
        return None;
    }
    let lost = evaluation.words().filter(|&word| {
        judged.is_right(word, Metric::Uas)
            && !judged.is_right(word, Metric::Ls)
            && is_subtype_error(evaluation, judged, word)
    });
    let lost = lost.count();
    if lost == 0 {
        return None;
    }
    let message = format!(
        "the system writes no label subtypes, which alone makes {} wrong; UD's scorer ignores them",
        counted(lost, "word")
    );
    Some(Warning::new(Code::NoSubtypes, &judged.system.source.file, 1, message).with_setting("labels", "universal"))
}

/// A system that has all of gold's arcs, or all of its tags.
fn copied(evaluation: &Evaluation, judged: &Judged) -> Option<Warning> {
    let gold = evaluation.gold();
    let system = judged.system.treebank();
    let file = &judged.system.source.file;
    let metric = if judged.has_labels { Metric::Las } else { Metric::Uas };
    if judged.verdicts.iter().all(|verdict| verdict.is_right(metric)) {
        return Some(Warning::new(
            Code::IdenticalToGold,
            file,
            1,
            "the system's trees are identical to gold's; check that this is the parser's output and the right columns",
        ));
    }
    let in_gold = system.tag_names.in_terms_of(&gold.tag_names);
    let is_copy = |gold_tags: &[Symbol], system_tags: &[Symbol]| {
        gold_tags.iter().any(|&tag| tag != Symbol::BLANK)
            && gold_tags.iter().zip(system_tags).all(|(&expected, &found)| in_gold[found.index()] == Some(expected))
    };
    let has_gold_tags = judged.system.alignment.is_identical
        && gold.word_count() >= ENOUGH_WORDS
        && (is_copy(&gold.upos, &system.upos) || is_copy(&gold.xpos, &system.xpos));
    has_gold_tags.then(|| Warning::new(Code::GoldTags, file, 1, "the system's tags are identical to gold's; a parser that is given gold tags scores higher than one that must predict them"))
}

fn is_ill_formed(source: &Source) -> bool {
    source.warnings.iter().any(|warning| warning.code.is_about_a_tree())
}

fn swapped(gold: &Source, system: &Source) -> Option<Warning> {
    let is_named_gold = |source: &Source| {
        let name = source.file.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        name.contains("gold") || name.contains("-ud-")
    };
    let why = if is_named_gold(gold) {
        return None;
    } else if is_named_gold(system) {
        "this file is named like a gold file"
    } else if is_ill_formed(gold) && !is_ill_formed(system) {
        "gold has ill-formed trees and this file has none"
    } else {
        return None;
    };
    Some(Warning::new(Code::Swapped, &system.file, 1, format!("gold and system may be swapped: {why}")))
}

fn rejected_by_ud(evaluation: &Evaluation, source: &Source, spells_same_text: bool) -> Option<Warning> {
    if evaluation.options.scorer() != Some(Preset::Ud) {
        return None;
    }
    let fatal = |warning: &&Warning| {
        warning.code.is_about_a_tree()
            || [Code::SkippedLines, Code::MissingSentenceBreak, Code::SpreadsheetDamage].contains(&warning.code)
    };
    let (line, why) = if let Some(fault) = source.ud_fault {
        fault
    } else if let Some(warning) = source.warnings.iter().find(fatal) {
        (warning.line, warning.message.as_str())
    } else if !spells_same_text {
        (1, "its tokens do not spell exactly gold's text")
    } else {
        return None;
    };
    Some(Warning::new(
        Code::UdWouldReject,
        &source.file,
        line,
        format!("UD's eval.py would reject this file ({why}); it was scored all the same"),
    ))
}
