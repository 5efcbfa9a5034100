//! `parselens convert`

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::ReadingArguments;
use super::{emit, tell, warn};
use crate::pipeline::FileReader;
use parselens_core::formats::{self, Side};

#[derive(clap::Args)]
pub struct Arguments {
    /// A treebank in any readable format; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Write to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingArguments,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let limits = arguments.reading.limits();
    let choices = arguments.reading.choices()?;
    let file = formats::single(arguments.reading.open(&[&arguments.file])?.remove(0), &limits)?;
    choices.check(&[], std::slice::from_ref(&file))?;
    let read = FileReader::new(&choices, &limits, 0).read(&file, Side::System { gold: None })?;
    tell(&format!("{}: read as {}", file.name, read.layout));
    warn(&read.warnings);
    emit(arguments.output.as_deref(), formats::write::conllu(&read.treebank, 0..read.treebank.sentence_count()))
}
