//! Tables, charts and verdicts for scores over spans: semantic roles and phrase brackets.

mod brackets;
mod roles;

pub use self::brackets::Brackets;
pub use self::roles::Roles;
use super::Drawing;
use super::chart::plots::{self, Bins};
use super::chart::{Canvas, Href};
use super::table::{Cell, Column, Table, p_formula};
use crate::corpus::{choice, grouped};
use crate::eval::Comparison;
use crate::eval::query::selection::{Selection, SpanFilter};
use crate::eval::spans::SpanScore;
use crate::eval::stats::bootstrap::Bootstrap;
use crate::eval::stats::mcnemar::ALPHA;

choice! {
    /// A table of roles or of brackets. Those that have a chart give it the same name.
    pub enum SpanTable {
        RoleScores = "role-scores",
        RoleDifferences = "role-differences",
        RolesAgainstLas = "roles-against-las",
        ErrorCosts = "error-costs",
        ErrorClasses = "error-classes",
        RolesByLength = "roles-by-length",
        RolesByDistance = "roles-by-distance",
        RolesByRole = "roles-by-role",
        RoleConfusion = "role-confusion",
        RoleCorrections = "role-corrections",
        BracketScores = "bracket-scores",
        BracketDifferences = "bracket-differences",
        BracketsByLabel = "brackets-by-label",
    }
}

impl SpanTable {
    pub fn is_about_brackets(self) -> bool {
        matches!(self, Self::BracketScores | Self::BracketDifferences | Self::BracketsByLabel)
    }

    /// Whether its shading says all that its chart would, so that a page needs only the table.
    pub fn is_its_own_chart(self) -> bool {
        matches!(self, Self::RolesByRole | Self::BracketsByLabel)
    }

    /// `None` for a table that has no chart.
    pub fn chart(self, table: &Table, href: Href<'_>) -> Option<Drawing> {
        let mut canvas = Canvas::new(href);
        let mut bins =
            |unit: Option<&'static str>, is_ordered: bool| plots::bins(&mut canvas, &Bins::of(table, unit, is_ordered));
        let (label, height) = match self {
            Self::RolesByLength | Self::RolesByDistance => (table.title.as_str(), bins(Some("roles"), true)),
            Self::RolesByRole => (table.title.as_str(), bins(Some("roles"), false)),
            Self::BracketsByLabel => (table.title.as_str(), bins(Some("brackets"), false)),
            Self::RoleCorrections => (table.title.as_str(), bins(None, true)),
            Self::RoleScores | Self::BracketScores => {
                ("F1 with 95% confidence intervals", plots::intervals(&mut canvas, table, 3))
            }
            Self::RolesAgainstLas => ("Role F1 (up) against LAS (across)", plots::scatter(&mut canvas, table)),
            _ => return None,
        };
        let has_bins = matches!(self, Self::RolesByRole | Self::BracketsByLabel);
        let left_out = if has_bins { plots::bins_left_out(table.rows.len()) } else { String::new() };
        Some(canvas.finish(format!("{label}{left_out}"), height?))
    }
}

/// The filters that select each kind of error.
#[derive(Clone, Copy)]
struct Faults {
    excess: SpanFilter,
    missed: SpanFilter,
    /// Both excess and missed.
    wrong: SpanFilter,
}

/// A member's place in the palette. Here the gold ones need a colour too, and take those after the others'.
fn colour(comparison: &Comparison, name: &str) -> usize {
    let others = comparison.members().iter().filter(|member| !member.is_gold).count();
    comparison.place(name).unwrap_or_else(|| others + comparison.member(name).unwrap_or(0))
}

fn name_cell(comparison: &Comparison, name: &str) -> Cell {
    Cell { system: Some(colour(comparison, name)), ..Cell::text(name) }
}

fn system_column(comparison: &Comparison, name: &str, help: &str) -> Column {
    Column { system: Some(colour(comparison, name)), ..Column::figures(name, help) }
}

/// An F1, which opens what is wrong.
fn f1_cell(score: Option<&SpanScore>, wrong: Selection) -> Cell {
    match score.filter(|score| score.correct + score.excess + score.missed > 0) {
        Some(score) => Cell::percent(Some(score.f1)).picking(wrong, score.excess + score.missed),
        None => Cell::percent(None),
    }
}

/// A row's first six cells: the system, precision, recall, F1 and its interval.
fn score_cells(
    comparison: &Comparison,
    name: &str,
    score: &SpanScore,
    faults: Faults,
    bootstrap: &Bootstrap,
) -> Vec<Cell> {
    let excess = Selection::new(faults.excess, name);
    let missed = Selection::new(faults.missed, name);
    let wrong = Selection::new(faults.wrong, name);
    let interval = bootstrap.systems.iter().find(|system| system.name == name).map(|system| system.interval);
    vec![
        name_cell(comparison, name),
        Cell::percent(Some(score.precision)).picking(excess, score.excess),
        Cell::percent(Some(score.recall)).picking(missed, score.missed),
        f1_cell(Some(score), wrong),
        Cell::percent(interval.map(|interval| interval.low)),
        Cell::percent(interval.map(|interval| interval.high)),
    ]
}

fn score_columns(things: &str) -> Vec<Column> {
    let bound =
        |title: &str| Column::figures(title, "The middle 95% of the F1 on resampled test sets.").within("95% interval");
    vec![
        Column::text("System"),
        Column::figures("Precision", format!("The share of the system's {things} that the reference has too.")),
        Column::figures("Recall", format!("The share of the reference's {things} that the system has too.")),
        Column::figures("F1", "The harmonic mean of precision and recall."),
        bound("From"),
        bound("To"),
    ]
}

/// `lead` makes the cell for the first system's lead over the second.
fn differences(comparison: &Comparison, bootstrap: &Bootstrap, lead: impl Fn(Cell, &str, &str) -> Cell) -> Table {
    let rows = bootstrap.differences.iter().map(|difference| {
        vec![
            name_cell(comparison, &difference.first),
            name_cell(comparison, &difference.second),
            lead(Cell::signed(difference.interval.value, 2), &difference.first, &difference.second),
            Cell::signed(difference.interval.low, 2),
            Cell::signed(difference.interval.high, 2),
            Cell { is_significant: difference.p < ALPHA, ..Cell::p(difference.p) },
        ]
    });
    let bound = |title: &str| {
        Column::figures(title, "The middle 95% of the differences on resampled test sets.").within("95% interval")
    };
    let columns = vec![
        Column::text("First"),
        Column::text("Second"),
        Column::figures("Lead", "The first system's F1 minus the second's."),
        bound("From"),
        bound("To"),
        Column::figures("p", "From the paired bootstrap over sentences.").tested(),
    ];
    let note = format!(
        "* Significant under the paired bootstrap (p < 0.05, uncorrected; {} resamples).",
        grouped(bootstrap.resamples)
    );
    Table::new("Differences in F1", note, columns, rows.collect())
}

struct Verdict {
    headline: String,
    evidence: String,
}

/// Who leads among the contenders, which are given best first with their F1, and whether the lead is significant.
fn verdict(what: &str, contenders: &[(&str, f64)], bootstrap: Option<&Bootstrap>) -> Option<Verdict> {
    let &(first, best) = contenders.first()?;
    let alone = || Verdict { headline: format!("{first} has {what} {best:.2}."), evidence: String::new() };
    let Some(&(second, _)) = contenders.get(1) else { return Some(alone()) };
    let Some(bootstrap) = bootstrap else { return Some(alone()) };
    let difference = bootstrap
        .differences
        .iter()
        .find(|pair| [first, second] == [&pair.first, &pair.second] || [second, first] == [&pair.first, &pair.second]);
    let Some(difference) = difference else { return Some(alone()) };
    let lead = difference.interval.value.abs();
    if lead == 0.0 {
        let headline = format!("{first} and {second} are level, with {what} {best:.2}.");
        return Some(Verdict { headline, evidence: String::new() });
    }
    let finding = if difference.p < ALPHA { "The lead is significant" } else { "The lead could be chance" };
    Some(Verdict {
        headline: format!("{first} leads with {what} {best:.2}, {lead:.2} points ahead of {second}."),
        evidence: format!("{finding} (paired bootstrap, {}).", p_formula(difference.p)),
    })
}
