//! `parselens srl models`

use anyhow::Result;

use super::score::Format;
use crate::cli::fetch::fetch;
use crate::cli::{emit, json};
use crate::pipeline::models::Loadable;
use crate::pipeline::roles::card::{ModelCard, ModelList};
use parselens_core::corpus::Choice;
use parselens_core::render::export::printable;
use parselens_models::nn::hub::Hub;
use parselens_models::srl::Model;

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders that `srl train` wrote, to list after the shipped models
    #[arg(value_name = "DIR")]
    folders: Vec<String>,
    /// Download the encoder that `large` and `roberta` need, 500 MB, into the Hugging Face cache
    #[arg(long)]
    fetch: bool,
    #[arg(long, default_value = "table")]
    format: Format,
}

fn describe(card: &ModelCard) -> String {
    let title = format!("{} ({})", card.name, card.inventory.name());
    let scores = card
        .scores
        .iter()
        .map(|score| format!("dev F1 {:.2} on {}, trust {}", score.f1, score.trees, score.trust.name()));
    let lines = [card.description.clone()].into_iter().filter(|line| !line.is_empty()).chain(scores);
    let lines = lines
        .chain(card.why_unusable.as_ref().map(|reason| format!("Not ready: {reason}")))
        .map(|line| format!("  {line}"));
    [title].into_iter().chain(lines).map(|line| printable(&line) + "\n").collect()
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let hub = Hub::from_environment();
    if arguments.fetch {
        fetch(&hub)?;
    }
    let names = Model::shipped().iter().map(|model| model.name).chain(arguments.folders.iter().map(String::as_str));
    let models: Vec<ModelCard> = names.map(|name| Model::describe(name, &hub)).collect::<Result<_>>()?;
    match arguments.format {
        Format::Json => emit(None, json(&ModelList { models })?),
        Format::Table => emit(None, models.iter().map(describe).collect::<Vec<_>>().join("\n")),
    }
}
