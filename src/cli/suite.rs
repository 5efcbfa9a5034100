//! `parselens suite`

use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::eval::Format;
use super::gates::{Gates, Scored};
use super::inputs::{ReadingArguments, named_path};
use super::settings::SettingArguments;
use super::{DONE, GATE_FAILED, Usage, emit, json, tell, warn};
use crate::cli::settings::named;
use crate::pipeline::aids;
use crate::pipeline::suite::{self, Plan};
use parselens_core::corpus::{Choice, counted, listed};
use parselens_core::eval::Measure;
use parselens_core::eval::analysis::facet::Facet;
use parselens_core::eval::suite::report::rounded;
use parselens_core::eval::suite::{Groups, Missing, Question, Suite};
use parselens_core::formats::InputFile;
use parselens_core::render::export;
use parselens_core::render::suite::{SuiteTable, SuiteView};
use parselens_core::render::table::Table;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder or archive with a gold file for each treebank, such as UD's release, or one gold file
    gold: PathBuf,
    /// A folder, archive or file of one run's outputs, or a pattern with {treebank}, {system} and {run}; as PATH or NAME=PATH
    #[arg(required = true, value_name = "SYSTEM")]
    systems: Vec<PathBuf>,
    /// [default: by the extension of --output, or else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write the report to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The metric that systems are ranked and tested by.
    #[arg(long, default_value = "las", hide_possible_values = true, value_parser = named::<Measure>())]
    metric: Measure,
    /// A file with a treebank and its group on each line
    #[arg(long, value_name = "FILE")]
    groups: Option<PathBuf>,
    /// What happens where a run has no output for a treebank
    #[arg(long, default_value = "zero", value_parser = named::<Missing>())]
    missing: Missing,
    /// Count an output that is refused as missing
    #[arg(long)]
    keep_going: bool,
    /// Print only these tables, with commas between
    #[arg(long, value_delimiter = ',', value_name = "NAME", value_parser = named::<SuiteTable>())]
    table: Vec<SuiteTable>,
    /// Also give the lead by kind of error
    #[arg(long, value_name = "SECTION", conflicts_with = "table", value_parser = ["error-kinds"])]
    include: Option<String>,
    /// Also give the lead by these, with commas between, as for `eval`
    #[arg(long, value_delimiter = ',', value_name = "FACET", value_parser = Facet::parse)]
    by: Vec<Facet>,
    /// A folder or archive with each treebank's training file, for --by frequency
    #[arg(long, value_name = "PATH")]
    train: Option<PathBuf>,
    /// A row of --by construction, in place of the usual ones; repeat it for more
    #[arg(long, value_name = "NAME=QUERY")]
    construction: Vec<String>,
    /// Show the main table as differences from this system
    #[arg(long, value_name = "SYSTEM")]
    baseline: Option<String>,
    /// The first system of the tables about one pair [default: the runner-up]
    #[arg(long, value_name = "SYSTEM", requires = "second", hide_short_help = true)]
    first: Option<String>,
    /// The second system of those tables [default: the leader]
    #[arg(long, value_name = "SYSTEM", requires = "first", hide_short_help = true)]
    second: Option<String>,
    /// List every file with the treebank that it was paired with
    #[arg(long)]
    show_pairs: bool,
    #[command(flatten)]
    gates: Gates,
    #[command(flatten)]
    settings: SettingArguments,
    #[command(flatten)]
    reading: ReadingArguments,
}

fn tell_pairs(plan: &Plan, is_complete: bool) {
    tell(&format!(
        "{}: {}",
        counted(plan.treebanks.len(), "treebank"),
        listed(plan.treebanks.iter().map(|gold| &gold.treebank))
    ));
    for (run, outputs) in plan.runs.iter().zip(&plan.outputs) {
        let pairs = outputs.iter().zip(&plan.treebanks).filter_map(|(output, gold)| Some((output.as_ref()?, gold)));
        let mut pairs = pairs.map(|(output, gold)| format!("{} with {}", output.name, gold.entry.name));
        if is_complete {
            pairs.for_each(|pair| tell(&format!("{}: paired {pair}", run.name)));
        } else if let Some(first) = pairs.next() {
            let more = match pairs.count() {
                0 => String::new(),
                count => format!(", and {count} more by name"),
            };
            tell(&format!("{}: paired {first}{more}", run.name));
        }
    }
}

impl Arguments {
    fn score(&self) -> Result<Suite> {
        let limits = self.reading.limits();
        let choices = self.reading.choices()?;
        let systems: Vec<_> = self.systems.iter().map(|argument| named_path(argument)).collect();
        let mut plan = Plan::of_paths(&self.gold, &systems, &limits)?;
        tell_pairs(&plan, self.show_pairs);
        let groups = match &self.groups {
            Some(path) => plan.groups(&InputFile::open(path, &limits)?, &limits)?,
            None => Groups::new(),
        };
        let question = Question {
            options: self.settings.options.clone(),
            measure: self.metric,
            missing: self.missing,
            facets: self.by.clone(),
        };
        plan.constructions = aids::constructions(self.construction.iter().map(String::as_str))?;
        if let Some(path) = &self.train {
            plan.find_training(path, &limits)?;
        }
        let style = ProgressStyle::with_template("{wide_bar} {pos} of {len} treebanks, {eta} left")?;
        let bar = ProgressBar::new(plan.treebanks.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let reading =
            suite::SuiteReader { choices: &choices, limits: &limits, keeps_going: self.keep_going, keep: &|_| Ok(()) };
        Ok(reading.score(plan, question, &groups, || bar.inc(1))?)
    }

    fn render(&self, view: &SuiteView<'_>) -> Result<String> {
        let usual: &[SuiteTable] = match self.format()? {
            Format::Table => SuiteTable::FIRST,
            Format::Csv => &[SuiteTable::Long],
            _ => &[SuiteTable::Main],
        };
        let mut kinds = self.table.clone();
        if kinds.is_empty() {
            kinds.extend(usual.iter().copied().chain(self.include.as_ref().map(|_| SuiteTable::ErrorKinds)));
        }
        if !kinds.contains(&SuiteTable::Breakdown) {
            kinds.push(SuiteTable::Breakdown);
        }
        let tables = || kinds.iter().flat_map(|&kind| view.tables(kind).into_iter().map(move |table| (kind, table)));
        let each = |write: &dyn Fn(SuiteTable, &Table) -> String| {
            tables().map(|(kind, table)| write(kind, &table)).collect::<Vec<_>>().join("\n")
        };
        let signature = view.suite.signature();
        Ok(match self.format()? {
            Format::Json => json(&view.report(self.include.is_some()))?,
            Format::Html => crate::web::suite_report_page("Parser comparison", view)?,
            Format::Csv => each(&|_, table| export::csv(table, &signature)),
            Format::Markdown => each(&|_, table| export::markdown(table, &signature)),
            Format::Latex => each(&|kind, table| view.latex(kind, table)),
            Format::Table => {
                let tables: Vec<Table> = tables().map(|(_, table)| table).collect();
                view.answer().printed(&tables, &signature)
            }
        })
    }
}

impl Scored for Suite {
    fn names(&self) -> Vec<&str> {
        self.systems.iter().map(|system| system.name.as_str()).collect()
    }

    fn percent(&self, system: usize, measure: Measure) -> Option<f64> {
        Some(rounded(self.macro_average(&self.all_treebanks(), system, measure)?.mean))
    }

    fn tested(&self, system: usize, baseline: usize, _: Measure) -> Option<(&'static str, f64)> {
        Some(("the test of the macro-average", self.test(&self.all_treebanks(), system, baseline)?.p))
    }
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    if !arguments.table.is_empty() && matches!(arguments.format()?, Format::Json | Format::Html) {
        return Err(Usage("--table picks among tables, which JSON and HTML do not have apart".to_owned()).into());
    }
    let suite = arguments.score()?;
    let mut view = SuiteView::new(&suite);
    view.baseline = arguments.baseline.as_deref().map(|name| suite.find(name)).transpose()?;
    if let (Some(first), Some(second)) = (&arguments.first, &arguments.second) {
        view.first = suite.find(first)?;
        view.second = suite.find(second)?;
        view.is_pair_named = true;
    }
    for kind in arguments.table.iter().filter(|&&kind| view.table(kind).is_none()) {
        tell(&format!("the table {} has nothing to show for these files and settings", kind.name()));
    }
    let failures = arguments.gates.failures(&suite, arguments.metric)?;
    warn(&view.warnings());
    emit(arguments.output.as_deref(), arguments.render(&view)?)?;
    failures.iter().for_each(|failure| tell(failure));
    Ok(if failures.is_empty() { DONE } else { GATE_FAILED })
}

impl Arguments {
    fn format(&self) -> Result<Format, Usage> {
        super::format::chosen(self.format, self.output.as_deref())
    }
}
