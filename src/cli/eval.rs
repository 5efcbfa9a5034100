//! `parselens eval`

use std::path::PathBuf;

use anyhow::Result;

use super::gates::{Gates, Scored};
use super::inputs::Inputs;
use super::{DONE, GATE_FAILED, Usage, emit, json, tell, warn};
use crate::cli::settings::named;
use crate::pipeline::aids;
use parselens_core::corpus::Choice;
use parselens_core::eval::Interest;
use parselens_core::eval::analysis::facet::Facet;
use parselens_core::eval::{Measure, Report, Section};
use parselens_core::render::answer::answer;
use parselens_core::render::export;
use parselens_core::render::table::Table;
use parselens_core::render::tables::{Figures, Focus, TableKind};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    Markdown,
    Latex,
    /// The whole report as one self-contained page
    Html,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// [default: by the extension of --output, or else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write the report to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Further sections, with commas between
    #[arg(long, value_delimiter = ',', value_name = "SECTION", value_parser = named::<Section>())]
    include: Vec<Section>,
    #[arg(long, value_delimiter = ',', value_name = "FACET", value_parser = Facet::parse,
    help = format!("Also break the scores down by these, with commas between: {}", Facet::NAMES))]
    by: Vec<Facet>,
    /// What a breakdown by label, distance or root shows
    #[arg(long, default_value = "f1", value_parser = named::<Figures>())]
    figures: Figures,
    /// Print only these tables, with commas between
    #[arg(long, value_delimiter = ',', value_name = "NAME", conflicts_with = "include", value_parser = named::<TableKind>())]
    table: Vec<TableKind>,
    /// The metric that systems are ranked, tested and broken down by. One of UD's further metrics leaves breakdowns on LAS
    #[arg(long, default_value = "las", value_parser = named::<Measure>())]
    metric: Measure,
    /// With --second, the pair to compare; it is the baseline of the head-to-head tables [default: the runner-up]
    #[arg(long, value_name = "SYSTEM", requires = "second")]
    first: Option<String>,
    /// The other of the pair [default: the leader]
    #[arg(long, value_name = "SYSTEM", requires = "first")]
    second: Option<String>,
    #[command(flatten)]
    gates: Gates,
    #[command(flatten)]
    inputs: Inputs,
}

fn kinds(section: Section) -> &'static [TableKind] {
    match section {
        Section::Breakdowns => &[TableKind::Breakdown],
        Section::ErrorKinds => &[TableKind::ErrorKinds, TableKind::WellSplit, TableKind::ErrorPatterns],
        Section::Bootstrap => &[TableKind::Intervals, TableKind::Differences],
        Section::Ensemble => &[TableKind::Combinations],
        Section::Conventions => &[TableKind::Conventions, TableKind::Moves],
        Section::HeadToHead => &[TableKind::HeadToHead, TableKind::Gains, TableKind::Losses],
        Section::Confusion => &[TableKind::LabelConfusion, TableKind::HeadConfusion],
        Section::Agreement => &[TableKind::Agreement, TableKind::TreeAgreement, TableKind::Standouts],
        Section::Tags => &[TableKind::Tags],
        Section::Review => &[TableKind::Hard, TableKind::Suspects],
        Section::Inputs => &[TableKind::Inputs],
    }
}

impl Arguments {
    fn sections(&self) -> Vec<Section> {
        let mut sections = self.include.clone();
        if !self.by.is_empty() && !sections.contains(&Section::Breakdowns) {
            sections.push(Section::Breakdowns);
        }
        sections
    }

    fn tables(&self, format: Format, focus: Focus<'_>) -> Vec<Table> {
        // What goes into a paper or a spreadsheet is the score table alone, unless more is asked for.
        let mut usual = focus.first_tables();
        if format != Format::Table {
            usual.retain(|kind| [TableKind::Scores, TableKind::Ud].contains(kind));
        }
        let chosen: Vec<TableKind> = if self.table.is_empty() {
            usual.into_iter().chain(self.sections().into_iter().flat_map(kinds).copied()).collect()
        } else {
            let lacks_breakdown = !self.by.is_empty() && !self.table.contains(&TableKind::Breakdown);
            self.table.iter().copied().chain(lacks_breakdown.then_some(TableKind::Breakdown)).collect()
        };
        let facets = if self.by.is_empty() { Facet::USUAL } else { &self.by };
        chosen
            .into_iter()
            .flat_map(|kind| focus.variations(kind, facets).into_iter().filter_map(move |focus| focus.table(kind)))
            .collect()
    }

    fn report(&self, focus: Focus<'_>) -> Report {
        let interest = Interest { pair: focus.has_baseline.then_some([focus.first, focus.second]), facets: &self.by };
        Report::about(focus.evaluation, &self.include, focus.measure, interest)
    }

    fn render(&self, focus: Focus<'_>) -> Result<String> {
        let format = self.format()?;
        let each = |write: &dyn Fn(&Table) -> String| {
            self.tables(format, focus).iter().map(write).collect::<Vec<_>>().join("\n")
        };
        let signature = &focus.evaluation.signature();
        Ok(match format {
            Format::Json => json(&self.report(focus))?,
            Format::Html => crate::web::report_page("Parser comparison", focus)?,
            Format::Csv => each(&|table| export::csv(table, signature)),
            Format::Markdown => each(&|table| export::markdown(table, signature)),
            Format::Latex => each(&|table| export::latex(table, signature)),
            Format::Table => answer(focus.evaluation, focus.asked).printed(&self.tables(format, focus), signature),
        })
    }
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    if !arguments.table.is_empty() && matches!(arguments.format()?, Format::Json | Format::Html) {
        return Err(Usage(
            "--table picks among tables, which JSON and HTML do not have apart; use --include".to_owned(),
        )
        .into());
    }
    let evaluation = arguments.inputs.evaluate()?;
    arguments.by.iter().try_for_each(|&facet| aids::check_facet(&evaluation, facet))?;
    let mut focus =
        Focus { is_complete: arguments.format()? == Format::Csv, ..Focus::new(&evaluation, arguments.metric) };
    focus.figures = arguments.figures;
    if let (Some(first), Some(second)) = (&arguments.first, &arguments.second) {
        focus.first = &evaluation.systems[evaluation.find(first)?];
        focus.second = &evaluation.systems[evaluation.find(second)?];
        focus.has_baseline = true;
    }
    for kind in arguments
        .table
        .iter()
        .filter(|&&kind| focus.variations(kind, &[focus.facet]).iter().all(|variation| variation.table(kind).is_none()))
    {
        tell(&format!("the table {} has nothing to show for these files and settings", kind.name()));
    }
    let failures = arguments.gates.failures(&evaluation, arguments.metric)?;
    for (_, source) in evaluation.comparison.sources().filter(|(_, source)| !source.is_plain_conllu()) {
        tell(&format!("{}: read as {}", source.file, source.reading));
    }
    warn(evaluation.warnings());
    emit(arguments.output.as_deref(), arguments.render(focus)?)?;
    failures.iter().for_each(|failure| tell(failure));
    // Freeing a large comparison column by column takes longer than ending the process.
    std::mem::forget(evaluation);
    Ok(if failures.is_empty() { DONE } else { GATE_FAILED })
}

impl Arguments {
    fn format(&self) -> Result<Format, Usage> {
        super::format::chosen(self.format, self.output.as_deref())
    }
}
