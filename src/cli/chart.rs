//! `parselens chart`

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::Inputs;
use super::{Usage, emit, warn};
use crate::cli::settings::named;
use crate::pipeline::figures::{FigureFormat, figure};
use parselens_core::eval::Measure;
use parselens_core::eval::analysis::facet::Facet;
use parselens_core::render::chart::{ChartKind, chart};
use parselens_core::render::tables::Focus;

#[derive(clap::Args)]
pub struct Arguments {
    /// Which chart [default: breakdown with --by, and otherwise intervals]
    #[arg(long, value_name = "NAME", value_parser = named::<ChartKind>())]
    chart: Option<ChartKind>,
    /// What a breakdown is by, as for `eval` [default: label]
    #[arg(long, value_name = "FACET", value_parser = Facet::parse)]
    by: Option<Facet>,
    #[arg(long, default_value = "las", value_parser = named::<Measure>())]
    metric: Measure,
    /// [default: what the output's name ends in, or else svg]
    #[arg(long, value_parser = named::<FigureFormat>())]
    format: Option<FigureFormat>,
    /// Write to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
}

impl Arguments {
    fn format(&self) -> FigureFormat {
        self.format.or(self.output.as_deref().and_then(FigureFormat::of_path)).unwrap_or_default()
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let kind =
        arguments.chart.unwrap_or(if arguments.by.is_some() { ChartKind::Breakdown } else { ChartKind::Intervals });
    let evaluation = arguments.inputs.evaluate()?;
    warn(evaluation.warnings());
    let facet = arguments.by.unwrap_or_default();
    crate::pipeline::aids::check_facet(&evaluation, facet)?;
    let focus = Focus { facet, ..Focus::new(&evaluation, arguments.metric) };
    let drawing = chart(focus, kind, &|_| None).ok_or_else(|| match kind {
        ChartKind::Speed => Usage("this chart needs the systems' speeds; give each as --speed SYSTEM=N".to_owned()),
        _ => Usage("there is nothing to plot for these files and settings".to_owned()),
    })?;
    emit(arguments.output.as_deref(), figure(&drawing, arguments.format(), &arguments.inputs.limits())?)
}
