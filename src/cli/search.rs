//! `parselens search`

use anyhow::Result;
use serde_json::json;

use super::inputs::{Inputs, optional};
use super::{emit, json, tell, warn};
use crate::cli::settings::named;
use crate::pipeline;
use parselens_core::corpus::counted;
use parselens_core::eval::Metric;
use parselens_core::eval::query::search::{Filter, Sort, search};
use parselens_core::eval::query::suggestions;
use parselens_core::formats;
use parselens_core::render::export::printable;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A line for each sentence, with the matching words in brackets
    Table,
    Json,
    /// Gold's trees
    Conllu,
}

#[derive(clap::Args)]
#[command(mut_arg("systems", optional))]
pub struct Arguments {
    /// The words to find, such as 'bank' or 'label=nmod and wrong(all)'; docs/search.md describes the language
    #[arg(long, short)]
    query: String,
    #[arg(long, default_value = "number", allow_hyphen_values = true, value_parser = named::<Sort>())]
    sort: Sort,
    /// The metric to sort by
    #[arg(long, default_value = "las", value_parser = named::<Metric>())]
    metric: Metric,
    #[arg(long, default_value = "table")]
    format: Format,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let evaluation = arguments.inputs.evaluate()?;
    let filter = Filter {
        query: Some(arguments.query.clone()),
        sort: arguments.sort,
        metric: arguments.metric,
        ..Filter::default()
    };
    let found = search(&evaluation, &filter).map_err(pipeline::Error::from)?;
    warn(evaluation.warnings());
    let items = found.sentences.iter().map(|&sentence| found.item(&evaluation, sentence, arguments.metric));
    let text = match arguments.format {
        Format::Json => {
            json(&json!({"total": found.sentences.len(), "marked": found.marked, "items": items.collect::<Vec<_>>()}))?
        }
        Format::Conllu => formats::write::conllu(evaluation.gold(), found.sentences.iter().copied()),
        Format::Table => items
            .map(|item| {
                let words = (1..).zip(&item.words).map(|(id, word)| {
                    if item.marked.binary_search(&id).is_ok() && !found.is_about_scores {
                        format!("[{word}]")
                    } else {
                        word.clone()
                    }
                });
                format!("{}\t{}\n", item.number, printable(&words.collect::<Vec<_>>().join(" ")))
            })
            .collect(),
    };
    emit(None, text)?;
    let sentences = counted(found.sentences.len(), "sentence");
    tell(&if found.is_about_scores { sentences } else { format!("{} in {sentences}", counted(found.marked, "word")) });
    for query in suggestions(&evaluation, &arguments.query) {
        tell(&format!("Did you mean {query}?"));
    }
    Ok(())
}
