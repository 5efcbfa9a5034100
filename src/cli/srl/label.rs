//! `parselens srl label`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::model::{ModelArguments, corpus_trees};
use crate::cli::inputs::ReadingArguments;
use crate::cli::language::LanguageArguments;
use crate::cli::{Usage, emit, json, warn};
use crate::pipeline::FileReader;
use crate::pipeline::roles::file::{check_lengths, described, explained, label_corpus, label_treebank, sentences_of};
use parselens_core::corpus::RoleSentence;
use parselens_core::formats::{self, InputFile, Side};
use parselens_core::render::export::printable;
use parselens_models::srl::Model;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A CoNLL-2012 corpus, which `srl score` reads
    Conll,
    Json,
    /// Each role with its meaning and confidence, for reading
    Table,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Dependency trees in any readable format, or a corpus of roles, whose own predicates and frames are kept
    file: PathBuf,
    /// Dependency or phrase trees for a corpus's sentences, in place of its own
    #[arg(long, value_name = "FILE")]
    trees: Option<PathBuf>,
    #[arg(long, default_value = "conll")]
    format: Format,
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    language: LanguageArguments,
    #[command(flatten)]
    reading: ReadingArguments,
}

fn as_text(model: &Model, sentence: &RoleSentence) -> String {
    let mut lines = vec![sentence.words.join(" ")];
    for proposition in explained(model, sentence) {
        let roleset = proposition.roleset.as_deref().unwrap_or("no known roleset");
        lines.push(format!("  {} ({roleset})", sentence.words[proposition.predicate - 1]));
        for argument in proposition.arguments {
            // FrameNet's names say what they mean, and its definitions are too long for a line.
            let meaning = match argument.core {
                Some(true) => "core",
                Some(false) => "not core",
                None => argument.meaning.as_deref().unwrap_or_default(),
            };
            let words = sentence.words[argument.start - 1..argument.end].join(" ");
            lines.push(format!("    {:<10} {:>3.0}%  {meaning}: {words}", argument.role, 100.0 * argument.confidence));
        }
    }
    lines.iter().map(|line| printable(line) + "\n").chain(["\n".to_owned()]).collect()
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let limits = arguments.reading.limits();
    let choices = arguments.reading.choices()?;
    let file = InputFile::open(&arguments.file, &limits)?;
    let model = arguments.model.load()?;
    let check = |sentences: &[RoleSentence]| {
        check_lengths(&file.name, sentences, limits.role_words)?;
        warn(arguments.language.allowed().check_corpus(model.is_english, &file.name, sentences)?.as_slice());
        anyhow::Ok(())
    };
    let sentences = if formats::is_role_corpus(&file, &limits)? {
        let formats::SpanRead { sentences: mut corpus, warnings, .. } = formats::read_roles(&file, &limits)?;
        warn(&warnings);
        model.check_corpus(&file.name, &corpus)?;
        let trees = corpus_trees(&file.name, &corpus, arguments.trees.as_deref(), &arguments.reading)?;
        check(&corpus)?;
        label_corpus(&model, &mut corpus, &trees, arguments.model.trust)?;
        corpus
    } else if arguments.trees.is_some() {
        return Err(Usage(format!("--trees goes with a corpus of roles, and {} is none", file.name)).into());
    } else {
        let read = FileReader::new(&choices, &limits, 0).read(&file, Side::System { gold: None })?;
        warn(&read.warnings);
        check(&sentences_of(&read.treebank))?;
        label_treebank(&model, &read.treebank, 0..read.treebank.sentence_count(), arguments.model.trust)?
    };
    emit(
        None,
        match arguments.format {
            Format::Conll => formats::write::conll2012(&sentences),
            Format::Json => json(
                &json!({"sentences": sentences.iter().map(|sentence| described(&model, sentence)).collect::<Vec<_>>()}),
            )?,
            Format::Table => sentences.iter().map(|sentence| as_text(&model, sentence)).collect(),
        },
    )
}
