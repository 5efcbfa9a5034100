//! `parselens ensemble`

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::ReadingArguments;
use super::settings::named;
use super::tell;
use super::{Usage, emit, warn};
use crate::pipeline::{FileReader, skipped_warning, source};
use parselens_core::eval::Source;
use parselens_core::eval::judge::ensemble::vote;
use parselens_core::eval::scheme::{Scheme, to_ud};
use parselens_core::formats::{self, Side};

#[derive(clap::Args)]
pub struct Arguments {
    /// The parsers' outputs for one text, or archives of them
    #[arg(required = true, value_name = "SYSTEM")]
    systems: Vec<PathBuf>,
    /// Which systems' trees to convert to UD first
    #[arg(long, default_value = "auto", value_parser = named::<Scheme>())]
    scheme: Scheme,
    /// Write the CoNLL-U to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingArguments,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let limits = arguments.reading.limits();
    let choices = arguments.reading.choices()?;
    let expanded = formats::expand(
        arguments.reading.open(&arguments.systems.iter().map(PathBuf::as_path).collect::<Vec<_>>())?,
        &limits,
    )?;
    if expanded.files.len() < 2 {
        return Err(Usage("an ensemble needs at least two systems".to_owned()).into());
    }
    choices.check(&[], &expanded.files)?;
    warn(skipped_warning(&expanded.skipped).as_slice());
    let reader = FileReader::new(&choices, &limits, 0);
    let mut sources = expanded
        .files
        .iter()
        .map(|file| Ok(source(&file.name, reader.read(file, Side::System { gold: None })?)))
        .collect::<Result<Vec<_>>>()?;
    sources.iter().for_each(|source| warn(&source.warnings));
    let is_ud_wanted = sources.iter().any(Source::is_ud);
    for source in sources.iter_mut().filter(|source| arguments.scheme.converts(&source.treebank, is_ud_wanted)) {
        tell(&format!("{}: converted to UD", source.file));
        source.treebank = to_ud(&source.treebank);
    }
    let voted = vote(&sources.iter().collect::<Vec<_>>())?;
    emit(arguments.output.as_deref(), formats::write::whole_conllu(&voted))
}
