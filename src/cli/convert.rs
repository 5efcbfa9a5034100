//! `parselens convert`

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::ReadingArguments;
use super::settings::named;
use super::{emit, tell, warn};
use crate::pipeline::FileReader;
use parselens_core::eval::scheme::{Scheme, to_ud};
use parselens_core::formats::{self, Side};

#[derive(clap::Args)]
pub struct Arguments {
    /// A treebank in any readable format; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Also convert the trees to UD: auto if they are in spaCy's English scheme, and clearnlp unless they are UD
    #[arg(long, default_value = "none", value_parser = named::<Scheme>(), hide_possible_values = true)]
    scheme: Scheme,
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
    let treebank = if arguments.scheme.converts(&read.treebank, true) { to_ud(&read.treebank) } else { read.treebank };
    emit(arguments.output.as_deref(), formats::write::whole_conllu(&treebank))
}
