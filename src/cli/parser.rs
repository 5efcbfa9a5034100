//! `parselens parser`: lists and trains parsers.

use anyhow::Result;

use super::fetch::fetch;
use super::training::{self, progress};
use super::{emit, json, tell, warn};
use crate::pipeline::models::Loadable;
use crate::pipeline::parse::card::{ParserCard, ParserList};
use crate::pipeline::shipped::ROLE_MODELS;
use parselens_core::corpus::{counted, grouped};
use parselens_core::render::export::printable;
use parselens_models::joint::{self, ROLES_FOLDER};
use parselens_models::nn::Host;
use parselens_models::nn::hub::Hub;
use parselens_models::parser::train::{Recipe, SentenceCounts, Stage, Trainer};
use parselens_models::parser::{Figures, Parser};
use parselens_models::teaching::School;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the parsers, with their scores
    Models(ListArguments),
    /// Train a parser from a recipe
    Train(training::Arguments),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

#[derive(clap::Args)]
pub struct ListArguments {
    /// Folders that `parser train` wrote, to list after the shipped parsers
    #[arg(value_name = "DIR")]
    folders: Vec<String>,
    /// Download the encoder that `large` needs, 500 MB, into the Hugging Face cache
    #[arg(long)]
    fetch: bool,
    #[arg(long, default_value = "table")]
    format: Format,
}

pub fn run(command: &Command) -> Result<()> {
    match command {
        Command::Models(arguments) => list(arguments),
        Command::Train(arguments) => train(arguments),
    }
}

fn describe(figures: &Figures) -> String {
    let figures: Vec<String> = figures.iter().map(|(name, figure)| format!("{name} {figure:.2}")).collect();
    format!("dev: {}", figures.join(", "))
}

fn list(arguments: &ListArguments) -> Result<()> {
    let hub = Hub::from_environment();
    if arguments.fetch {
        fetch(&hub)?;
    }
    let names = Parser::shipped().iter().map(|parser| parser.name).chain(arguments.folders.iter().map(String::as_str));
    let parsers = names.map(|name| Parser::describe(name, &hub)).collect::<Result<Vec<_>>>()?;
    let paragraph = |card: &ParserCard| {
        let name = printable(&card.name);
        let description = printable(&card.description);
        let scores = printable(&describe(&card.scores));
        let not_ready = card.why_unusable.as_ref().map(|reason| format!("  Not ready: {reason}\n")).unwrap_or_default();
        format!("{name}\n  {description}\n  {scores}\n{not_ready}")
    };
    match arguments.format {
        Format::Json => emit(None, json(&ParserList { parsers })?),
        Format::Table => emit(None, parsers.iter().map(paragraph).collect::<Vec<_>>().join("\n")),
    }
}

fn train(arguments: &training::Arguments) -> Result<()> {
    let recipe = Recipe::load(&arguments.recipe, Parser::shipped())?;
    let host = Host::open(arguments.device)?;
    let places = arguments.places(&recipe.base)?;
    let has_roles = recipe.roles.is_some();
    let companion = joint::companion(&recipe, ROLE_MODELS, &host)?;
    let school = School {
        parsers: Parser::shipped(),
        role_models: ROLE_MODELS,
        host: &host,
        progress: &training::teacher_progress(),
    };
    let teach = |teaching: &_, recipe: &Recipe| school.trees(teaching, &recipe.base, recipe.training.bits);
    let mut trainer = Trainer::new(recipe, teach, companion, &host)?;
    warn(&trainer.warnings);
    let SentenceCounts { all, short_enough, with_phrases } = trainer.sentence_counts;
    tell(&format!("The treebank has {}, {} with a phrase tree", counted(all, "sentence"), grouped(with_phrases)));
    if short_enough < all {
        tell(&format!("Left out of the trees' training as too long: {}", counted(all - short_enough, "sentence")));
    }
    places.begin(&host.device)?;
    for (number, stage) in (1..).zip(Stage::ALL) {
        tell(&format!("Stage {number} of {}: {}", Stage::ALL.len(), stage.name()));
        trainer.run(stage, &places.checkpoint, &mut progress(describe)?)?;
    }
    let scores = trainer.export(&places.output)?;
    if has_roles {
        tell(&format!("The role model is in {}", places.output.join(ROLES_FOLDER).display()));
    }
    tell(&format!("The parser is in {}; {}", places.output.display(), describe(&scores)));
    Ok(())
}
