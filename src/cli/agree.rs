//! `parselens agree`

use std::path::PathBuf;

use anyhow::Result;
use parselens_core::eval::{AgreementReport, Metric};
use parselens_core::render::tables::{Focus, TableKind};
use parselens_core::render::{answer, export};

use super::inputs::ReadingArguments;
use super::settings::{SettingArguments, named};
use super::{Usage, emit, format, json, warn};
use crate::pipeline;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    Markdown,
    Latex,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The parsers' or annotators' files for one text, each as FILE or NAME=FILE, or archives of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// [default: by the extension of --output, or else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write the report to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What must be the same for two files to agree on a word
    #[arg(long, default_value = "las", value_parser = named::<Metric>())]
    metric: Metric,
    #[command(flatten)]
    settings: SettingArguments,
    #[command(flatten)]
    reading: ReadingArguments,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let format = format::chosen(arguments.format, arguments.output.as_deref())?;
    let evaluation = arguments.reading.evaluate(&[], &arguments.files, arguments.settings.options.clone())?;
    pipeline::require_trees(&evaluation)?;
    if evaluation.systems.len() < 2 {
        return Err(Usage("agreement needs at least two files of dependency trees".to_owned()).into());
    }
    warn(evaluation.warnings());
    let focus = Focus::new(&evaluation, arguments.metric.into());
    let table = || focus.table(TableKind::Agreement).unwrap_or_default();
    let signature = evaluation.signature();
    let text = match format {
        Format::Table => answer::printed(focus),
        Format::Json => json(&AgreementReport::new(&evaluation, arguments.metric))?,
        Format::Csv => export::csv(&table(), &signature),
        Format::Markdown => export::markdown(&table(), &signature),
        Format::Latex => export::latex(&table(), &signature),
    };
    emit(arguments.output.as_deref(), text)
}
