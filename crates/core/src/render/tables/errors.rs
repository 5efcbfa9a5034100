//! Tables of errors: what one system fixes and breaks against another, and what a system confuses.

use std::collections::BTreeMap;

use super::{Focus, call, only_right, sentence_cells};
use crate::corpus::counted;
use crate::eval::Metric;
use crate::eval::analysis::confusion::{Confusion, confusions};
use crate::eval::analysis::head_to_head::{Change, HeadToHead, LISTED, head_to_head};
use crate::eval::query::{quote, quote_system};
use crate::render::table::{Cell, Column, Table};

/// One system fixes and breaks words only against its baseline.
fn change_columns(focus: Focus<'_>, result: &HeadToHead) -> [Column; 3] {
    let first = &result.first;
    let second = &result.second;
    let fixed = Column::figures("Fixed", format!("Words that {first} has wrong and {second} right."));
    let broken = Column::figures("Broken", format!("Words that {first} has right and {second} wrong."));
    let net = Column::figures("Net", format!("How many more words {second} has right than {first}."));
    if focus.has_baseline {
        return [fixed, broken, net];
    }
    [fixed.headed("Right only in", second), broken.headed("Right only in", first), net]
}

fn about_pair(table: Table, result: &HeadToHead) -> Table {
    table.about("First", &result.first).about("Second", &result.second).about("Metric", result.metric.title())
}

fn either_way(result: &HeadToHead) -> String {
    format!(
        "({} or {})",
        only_right(&result.second, &result.first, result.metric),
        only_right(&result.first, &result.second, result.metric)
    )
}

/// `scope` is a query with a closing "and", or nothing.
fn change_cells(result: &HeadToHead, scope: &str, change: Change) -> [Cell; 3] {
    let cell = |count: usize, one: &str, other: &str, what: &str| {
        Cell::count(count).finding(format!("{scope}{}", only_right(one, other, result.metric)), count, "word", what)
    };
    [
        cell(change.fixed, &result.second, &result.first, &format!("that only {} has right", result.second)),
        cell(change.broken, &result.first, &result.second, &format!("that only {} has right", result.first)),
        Cell::signed(change.net() as f64, 0).finding(
            format!("{scope}{}", either_way(result)),
            change.fixed + change.broken,
            "word",
            "that only one has right",
        ),
    ]
}

pub fn by_label(focus: Focus<'_>) -> Table {
    let result = head_to_head(focus.evaluation, [focus.first, focus.second], focus.metric, 0);
    let row = |name: &str, scope: &str, change: Change| -> Vec<Cell> {
        [Cell::text(name)].into_iter().chain(change_cells(&result, scope, change)).collect()
    };
    let labels = result
        .labels
        .iter()
        .map(|by_label| row(&by_label.label, &format!("label={} and ", quote(&by_label.label)), by_label.change));
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    if !result.labels.is_empty() {
        rows.push(row("All labels", "", result.total));
    }
    rows.extend(labels);
    let columns = [Column::text("Gold label")].into_iter().chain(change_columns(focus, &result)).collect();
    let title = if focus.has_baseline {
        format!("From {} to {}, by label", result.first, result.second)
    } else {
        format!("{} against {}, by label", result.second, result.first)
    };
    let note = format!("Words that only one of the two has right, under {}.", result.metric.title());
    about_pair(Table::new(title, note, columns, rows), &result)
}

pub fn by_sentence(focus: Focus<'_>, are_gains: bool) -> Table {
    let result = head_to_head(focus.evaluation, [focus.first, focus.second], focus.metric, usize::MAX);
    let all = if are_gains { &result.gains } else { &result.losses };
    let listed = focus.listed(LISTED);
    let rows = all.iter().take(listed).map(|changed| {
        let changes = change_cells(&result, &format!("sentence={} and ", changed.sentence), changed.change);
        sentence_cells(focus, changed.sentence, Some(either_way(&result))).into_iter().chain(changes).collect()
    });
    let columns = [Column::figures("No.", ""), Column::text("Sentence")]
        .into_iter()
        .chain(change_columns(focus, &result))
        .collect();
    let title = match (focus.has_baseline, are_gains) {
        (true, true) => format!("Where {} gains most", result.second),
        (true, false) => format!("Where {} loses most", result.second),
        (false, _) => format!("Where {} is furthest ahead", if are_gains { &result.second } else { &result.first }),
    };
    let note = if all.len() > listed {
        format!("The first {listed} of {}; the CSV file has them all.", counted(all.len(), "sentence"))
    } else {
        String::new()
    };
    about_pair(Table::new(title, note, columns, rows.collect()), &result)
}

/// The values that take part in most errors on one side.
fn commonest(cells: &[Confusion], shown: usize, side: fn(&Confusion) -> &str) -> Vec<(&str, usize)> {
    let mut totals: BTreeMap<&str, usize> = BTreeMap::new();
    cells.iter().for_each(|cell| *totals.entry(side(cell)).or_default() += cell.words);
    let mut totals: Vec<_> = totals.into_iter().collect();
    totals.sort_by_key(|&(_, total)| std::cmp::Reverse(total));
    totals.truncate(shown);
    totals
}

/// The words around a confusion matrix.
struct Wording {
    title: &'static str,
    /// The heading of the first column.
    corner: &'static str,
    note: &'static str,
}

fn confusion(focus: Focus<'_>, cells: &[Confusion], field: &str, metric: Metric, wording: Wording) -> Table {
    let Wording { title, corner, note } = wording;
    let name = quote_system(focus.system.name());
    let wrong = call("wrong", focus.system.name(), metric);
    // No real scheme has more labels than the larger bound.
    let shown = if focus.is_complete { 400 } else { 16 };
    let golds = commonest(cells, shown, |cell| &cell.gold);
    let chosen = commonest(cells, shown, |cell| &cell.system);
    let counts: BTreeMap<(&str, &str), &Confusion> =
        cells.iter().map(|cell| ((cell.gold.as_str(), cell.system.as_str()), cell)).collect();
    let is_cut = golds.len().max(chosen.len()) == shown;
    let note = if is_cut {
        format!("{note} Only the {shown} rows and columns with most errors are shown; a download has more.")
    } else {
        note.to_owned()
    };
    let largest = cells.first().map_or(1, |cell| cell.words) as f64;
    let row = |&(gold, total): &(&str, usize)| {
        let scope = format!("{field}={} and {wrong}", quote(gold));
        let cell = |&(system, _): &(&str, usize)| {
            counts.get(&(gold, system)).map_or_else(Cell::default, |cell| {
                let query = format!("{scope} and {name}.{field}={}", quote(system));
                Cell::count(cell.words)
                    .finding(query, cell.words, "word", &format!("with {system} for {gold}"))
                    .tinted(cell.words as f64 / largest)
            })
        };
        [Cell::text(gold)]
            .into_iter()
            .chain(chosen.iter().map(cell))
            .chain([Cell::count(total).finding(scope.clone(), total, "word", "")])
            .collect()
    };
    let columns =
        chosen.iter().map(|&(value, _)| Column::figures(value, "").within(format!("{} chose", focus.system.name())));
    let columns = [Column::text(corner)]
        .into_iter()
        .chain(columns)
        .chain([Column::figures("All", "Every error in the row, including those in columns not shown.")]);
    Table::new(format!("{title}: {}", focus.system.name()), note, columns.collect(), golds.iter().map(row).collect())
}

pub fn label_confusion(focus: Focus<'_>) -> Option<Table> {
    let note = "Wrong labels. NONE is a word that the system does not have.";
    Some(confusion(
        focus,
        &confusions(focus.evaluation, focus.system).labels?,
        "label",
        Metric::Ls,
        Wording { title: "Label against label", corner: "Gold label", note },
    ))
}

pub fn head_confusion(focus: Focus<'_>) -> Table {
    let found = confusions(focus.evaluation, focus.system);
    let note = "Wrong heads, by gold's tags of the right head and of the one chosen. NONE is a missing head or word.";
    confusion(
        focus,
        &found.heads,
        &format!("head.{}", found.tag),
        Metric::Uas,
        Wording { title: "Wrong attachments", corner: "Right head", note },
    )
}
