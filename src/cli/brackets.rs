//! `parselens brackets`

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::ReadingArguments;
use super::spans::Output;
use super::warn;
use parselens_core::corpus::{Kind, Refusal};
use parselens_core::eval::Options;
use parselens_core::eval::spans::brackets;
use parselens_core::render::spans::{Brackets, SpanTable};

#[derive(clap::Args)]
pub struct Arguments {
    /// Gold phrase trees: Penn brackets or CoNLL-2012
    gold: PathBuf,
    /// The parsers' phrase trees, or archives of them
    #[arg(required = true, value_name = "SYSTEM")]
    systems: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: ReadingArguments,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let evaluation =
        arguments.reading.evaluate(&[(Kind::Phrases, &arguments.gold)], &arguments.systems, Options::default())?;
    let comparison = &evaluation.comparison;
    let layers = comparison.layers.iter().filter(|layer| !layer.source.has_phrases()).map(|layer| &layer.source.file);
    let refuse = |file: &str, cause: &str| {
        Refusal::new(file, 1, cause, "Give Penn brackets, or CoNLL-2012 with a parse column.")
    };
    if let Some(file) = comparison.systems.iter().map(|system| &system.source.file).chain(layers).next() {
        return Err(refuse(file, "the file holds no phrase trees").into());
    }
    let report = brackets::report(&evaluation)
        .ok_or_else(|| refuse(&arguments.systems[0].to_string_lossy(), "the file holds no phrase trees"))?;
    warn(&report.warnings);
    let tables = Brackets { comparison, report: &report };
    let usual = [SpanTable::BracketScores, SpanTable::BracketDifferences];
    arguments.output.print(&report, &report.signature, tables.answer(), &usual, |kind| tables.table(kind))
}
