//! `parselens srl score`

use std::path::PathBuf;

use anyhow::Result;

use crate::cli::limits::LimitArguments;
use crate::cli::{emit, json, warn};
use parselens_core::corpus::counted;
use parselens_core::eval::percent;
use parselens_core::eval::roles::score::{RoleReport, score};
use parselens_core::eval::spans::SpanCounts;
use parselens_core::formats::{InputFile, read_roles};
use parselens_core::render::export;
use parselens_core::render::table::{Cell, Column, Table};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Gold roles: CoNLL-2005, with or without words, or CoNLL-2012
    gold: PathBuf,
    /// Predicted roles for the same sentences, in either layout
    predicted: PathBuf,
    #[arg(long, default_value = "table")]
    format: Format,
    #[command(flatten)]
    limits: LimitArguments,
}

pub fn counts_table(title: &str, heading: &str, rows: impl Iterator<Item = (String, SpanCounts)>) -> String {
    let columns = [Column::text(heading)]
        .into_iter()
        .chain(["Correct", "Excess", "Missed", "Precision", "Recall", "F1"].map(|title| Column::figures(title, "")));
    let row = |(name, counts): (String, SpanCounts)| {
        let shares = [counts.precision(), counts.recall(), counts.f1()].map(|share| Cell::percent(Some(share)));
        [Cell::text(name)]
            .into_iter()
            .chain([counts.correct, counts.excess, counts.missed].map(Cell::count))
            .chain(shares)
            .collect()
    };
    export::text(&Table::new(title, "", columns.collect(), rows.map(row).collect()))
}

pub fn table(report: &RoleReport) -> String {
    let perfect = percent(report.perfect_propositions, report.propositions);
    let title = format!(
        "{}, {}, {perfect:.2}% of them perfect",
        counted(report.sentences, "sentence"),
        counted(report.propositions, "proposition")
    );
    let rows = [("Overall".to_owned(), report.overall)]
        .into_iter()
        .chain(report.labels.clone())
        .chain([("V (not in overall)".to_owned(), report.verb)]);
    counts_table(&title, "Role", rows)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let limits = arguments.limits.limits();
    let gold = InputFile::open(&arguments.gold, &limits)?;
    let predicted = InputFile::open(&arguments.predicted, &limits)?;
    let expected = read_roles(&gold, &limits)?;
    let found = read_roles(&predicted, &limits)?;
    let mut report = score(&expected.sentences, &found.sentences, &predicted.name)?;
    if expected.has_short_roles {
        report.labels =
            report.labels.into_iter().map(|(role, counts)| (role.replacen("ARG", "A", 1), counts)).collect();
    }
    report.warnings.splice(..0, expected.warnings.into_iter().chain(found.warnings));
    warn(&report.warnings);
    emit(
        None,
        match arguments.format {
            Format::Table => table(&report),
            Format::Json => json(&report)?,
        },
    )
}
