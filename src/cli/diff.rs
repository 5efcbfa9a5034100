//! `parselens diff`

use std::path::PathBuf;

use anyhow::Result;

use super::Usage;
use super::inputs::{Inputs, optional};
use super::{emit, json, warn};
use crate::cli::settings::named;
use crate::pipeline;
use crate::pipeline::figures::{FigureFormat, diff_figure};
use parselens_core::render::diff::{self, Diff, Style, View};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A line for each word, with a dot where a system is right
    Table,
    Json,
    Svg,
    Png,
    Pdf,
    /// For LaTeX
    Tikz,
}

#[derive(clap::Args)]
#[command(mut_arg("systems", optional))]
pub struct Arguments {
    /// The gold sentence: its number from 1, or else its sent_id
    #[arg(long, short, value_name = "N")]
    sentence: String,
    /// [default: by the extension of --output, or else table]
    #[arg(long)]
    format: Option<Format>,
    /// How a figure sets out the trees [default: combined for several systems]
    #[arg(long, value_parser = named::<View>())]
    view: Option<View>,
    /// In a figure, fold each run of words on which all agree into one column [default: for a wide combined view]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    fold: Option<bool>,
    /// In a figure, set a long sentence on several lines [default: for PDF and TikZ that are too wide for a paper]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    wrap: Option<bool>,
    /// Write to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let evaluation = arguments.inputs.evaluate()?;
    let sentence = pipeline::view_named(&evaluation, &arguments.sentence, &arguments.inputs.limits())?;
    let mut warnings = evaluation.warnings().to_vec();
    warnings.retain(|warning| warning.sentences.is_empty() || warning.sentences.contains(&sentence.number));
    warn(&warnings);
    let style = Style { view: arguments.view, folds: arguments.fold, ..Style::default() };
    let limits = arguments.inputs.limits();
    let drawn = |format| diff_figure(&Diff::styled(&sentence, None, &style), format, arguments.wrap, &limits);
    let bytes = match arguments.format()? {
        Format::Table => diff::text(&sentence).into_bytes(),
        Format::Json => json(&sentence)?.into_bytes(),
        Format::Svg => drawn(FigureFormat::Svg)?,
        Format::Png => drawn(FigureFormat::Png)?,
        Format::Pdf => drawn(FigureFormat::Pdf)?,
        Format::Tikz => drawn(FigureFormat::Tikz)?,
    };
    emit(arguments.output.as_deref(), bytes)
}

impl Arguments {
    fn format(&self) -> Result<Format, Usage> {
        super::format::chosen(self.format, self.output.as_deref())
    }
}
