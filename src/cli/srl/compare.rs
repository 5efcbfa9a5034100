//! `parselens srl compare`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use crate::cli::inputs::ReadingArguments;
use crate::cli::language::LanguageArguments;
use crate::cli::settings::SettingArguments;
use crate::cli::settings::named;
use crate::cli::spans::Output;
use crate::cli::{tell, warn};
use crate::pipeline::roles::{self, DEFAULT_MODEL};
use parselens_core::corpus::{Kind, Trust};
use parselens_core::eval::Evaluation;
use parselens_core::eval::roles::study::{ModelChoice, Predictions, Study};
use parselens_core::render::spans::{Roles, SpanTable};
use parselens_models::nn::DeviceChoice;

#[derive(clap::Args)]
pub struct Arguments {
    /// Gold dependency trees, phrase trees or roles
    gold: PathBuf,
    /// Parsers' trees of either kind, other labellers' roles, or archives of them
    #[arg(required = true, value_name = "SYSTEM")]
    systems: Vec<PathBuf>,
    /// Gold roles, when GOLD holds trees. Without them, systems are scored against the model's roles for the gold trees
    #[arg(long, value_name = "FILE")]
    gold_roles: Option<PathBuf>,
    /// Gold phrase trees, beside gold dependency trees or roles
    #[arg(long, value_name = "FILE")]
    gold_phrases: Option<PathBuf>,
    /// Also measure the role F1 that each class of parse error costs; the run takes about three times as long
    #[arg(long)]
    errors: bool,
    /// The system to show in tables that cover only one, such as role-confusion [default: the leader]
    #[arg(long, value_name = "NAME")]
    system: Option<String>,
    /// Compare only the files of roles, and run no model
    #[arg(long, conflicts_with = "errors")]
    no_model: bool,
    /// A shipped model, or a folder that `srl train` wrote
    #[arg(long, default_value = DEFAULT_MODEL, value_name = "NAME|DIR")]
    model: String,
    /// How far to rely on the trees [default: doubt against gold roles, and otherwise follow]
    #[arg(long, value_parser = named::<Trust>())]
    trust: Option<Trust>,
    /// Where the model runs
    #[arg(long, env = "PARSELENS_DEVICE", default_value = "auto", value_parser = named::<DeviceChoice>())]
    device: DeviceChoice,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    settings: SettingArguments,
    #[command(flatten)]
    language: LanguageArguments,
    #[command(flatten)]
    reading: ReadingArguments,
}

fn label(arguments: &Arguments, evaluation: &Evaluation, trust: Trust) -> Result<Predictions> {
    use indicatif::{ProgressBar, ProgressStyle};

    use crate::pipeline::roles::bulk;

    let model =
        super::model::ModelArguments { model: arguments.model.clone(), layers: None, trust, device: arguments.device }
            .load()?;
    bulk::check_files(&model, &evaluation.comparison, arguments.language.allowed())?;
    let mut bulk = bulk::Bulk::new(Arc::new(model), arguments.reading.limits().role_words);
    let plain = Evaluation::new(
        Arc::clone(&evaluation.unconverted),
        parselens_core::eval::Options { scheme: Some(evaluation.settings.scheme), ..Default::default() },
        evaluation.limits,
    );
    let shows_errors =
        arguments.output.table.iter().any(|kind| matches!(kind, SpanTable::ErrorCosts | SpanTable::ErrorClasses));
    let total = plain.gold().sentence_count() * if arguments.errors || shows_errors { 2 } else { 1 };
    let bar =
        ProgressBar::new(total as u64).with_style(ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")?);
    let mut predictions = Predictions::default();
    while predictions.readings.len() + predictions.repairs.len() < total {
        bulk.next(&plain, trust, predictions.readings.len(), predictions.repairs.len())?.add_to(&mut predictions);
        bar.set_position((predictions.readings.len() + predictions.repairs.len()) as u64);
    }
    bar.finish_and_clear();
    Ok(predictions)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut gold = vec![(Kind::Dependencies, &arguments.gold)];
    if let Some(path) = &arguments.gold_phrases {
        gold.push((Kind::Phrases, path));
    }
    if let Some(path) = &arguments.gold_roles {
        gold.push((Kind::Roles, path));
    }
    let evaluation =
        Arc::new(arguments.reading.evaluate(&gold, &arguments.systems, arguments.settings.options.clone())?);
    let comparison = Arc::clone(&evaluation.comparison);
    if let Some(name) = arguments.system.as_ref().filter(|name| comparison.member(name).is_none()) {
        return Err(crate::cli::Usage(format!("no system is called '{name}'")).into());
    }
    if arguments.no_model && comparison.layers.iter().filter(|layer| layer.source.kind == Kind::Roles).count() < 2 {
        return Err(crate::cli::Usage("--no-model needs at least two files of roles".to_owned()).into());
    }
    warn(&comparison.warnings().cloned().collect::<Vec<_>>());
    let trust = arguments.trust.unwrap_or(roles::usual_trust(&comparison));
    let predictions = if comparison.has_model_input() && !arguments.no_model {
        label(arguments, &evaluation, trust)?
    } else {
        Predictions::default()
    };
    let report = roles::report(&Study::new(
        evaluation,
        ModelChoice { model: arguments.model.clone(), trust },
        Arc::new(predictions),
    ));
    report.notes.iter().for_each(|note| tell(note));
    let tables =
        Roles { comparison: &comparison, report: &report, system: arguments.system.as_deref(), is_complete: true };
    let usual = [SpanTable::RoleScores, SpanTable::RolesAgainstLas, SpanTable::ErrorCosts];
    arguments.output.print(&report, &report.signature, tables.answer(), &usual, |kind| tables.table(kind))
}
