//! `parselens parse`

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::inputs::ReadingArguments;
use super::srl::model::ModelArguments;
use super::{Usage, print, tell, warn};
use crate::cli::language::LanguageArguments;
use crate::cli::settings::named;
use crate::pipeline::models::Loadable;
use crate::pipeline::parse::card::usual_model;
use crate::pipeline::parse::document::{self, Labelling};
use crate::pipeline::parse::{Batch, ParseFrom, Parsing, rows};
use crate::pipeline::shipped::DEFAULT_PARSER;
use parselens_core::corpus::{Trust, Warning, counted};
use parselens_core::formats::{self, write};
use parselens_models::nn::{DeviceChoice, Host};
use parselens_models::parser::Parser;
use parselens_models::srl::Model;

/// Large enough to keep every core busy, and small enough that output starts at once.
const BATCH_WORDS: usize = 8_000;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Words, tags, lemmas and dependency trees
    Conllu,
    /// One phrase tree on each line, in Penn brackets
    Brackets,
    /// A CoNLL-2012 corpus: the phrase trees, and the roles on them
    Roles,
    /// All of these, with each arc's probability and second choice
    Json,
    /// Who did what to whom: a row for each argument
    Csv,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Texts, perhaps gzipped, or folders of them; each file is a document, and - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What the file holds
    #[arg(long, default_value = "text", value_parser = named::<ParseFrom>())]
    from: ParseFrom,
    /// A shipped parser, or a folder that `parser train` wrote
    #[arg(long, default_value = DEFAULT_PARSER, value_name = "NAME|DIR")]
    parser: String,
    #[arg(long, default_value = "conllu")]
    format: Format,
    /// The role model for the formats roles, json and csv [default: large for the parser large, and compact for any other English one]
    #[arg(long, value_name = "NAME|DIR")]
    model: Option<String>,
    /// How far the role model relies on the tree
    #[arg(long, default_value = "follow", value_parser = named::<Trust>())]
    trust: Trust,
    /// Where the models run
    #[arg(long, env = "PARSELENS_DEVICE", default_value = "auto", value_parser = named::<DeviceChoice>())]
    device: DeviceChoice,
    #[command(flatten)]
    language: LanguageArguments,
    #[command(flatten)]
    reading: ReadingArguments,
}

impl Arguments {
    fn role_model(&self, parser: &Parser) -> Result<Option<Model>> {
        let name = match (self.format, self.model.as_deref()) {
            (Format::Conllu | Format::Brackets, Some(_)) => {
                return Err(Usage("--model needs --format roles, json or csv".to_owned()).into());
            }
            (Format::Roles | Format::Json | Format::Csv, Some(name)) => name,
            (Format::Roles | Format::Json | Format::Csv, None) if parser.is_english => usual_model(&self.parser),
            (Format::Roles | Format::Csv, None) => {
                let why = "this parser is not for English, so roles need a --model of its language";
                return Err(Usage(why.to_owned()).into());
            }
            _ => return Ok(None),
        };
        ModelArguments { model: name.to_owned(), layers: None, trust: self.trust, device: self.device }.load().map(Some)
    }

    /// Makes `bar` follow the bytes of a text that has a known size.
    fn open(&self, path: &Path, parser: Arc<Parser>, bar: &ProgressBar) -> Result<Parsing> {
        if matches!(self.from, ParseFrom::Words | ParseFrom::Tokens) {
            let limits = self.reading.limits();
            let choices = self.reading.choices()?;
            let file = formats::single(self.reading.open(&[path])?.remove(0), &limits)?;
            choices.check(&[&file], &[])?;
            return Ok(Parsing::of_file(parser, file, self.from, &choices, &limits)?);
        } else if self.reading.has_layout() {
            return Err(Usage("--columns and --separator need --from words".to_owned()).into());
        }
        let (name, bytes): (String, Box<dyn Read + Send>) = if path == Path::new("-") {
            ("stdin".to_owned(), Box::new(io::stdin()))
        } else {
            let name = path.display().to_string();
            let file = File::open(path).with_context(|| format!("{name}:1: the file cannot be read"))?;
            bar.set_position(0);
            bar.set_length(file.metadata()?.len());
            bar.set_style(ProgressStyle::with_template("{wide_bar} {msg}, {eta} left")?);
            (name, Box::new(bar.wrap_read(file)))
        };
        Ok(Parsing::of_text(
            parser,
            &name,
            Box::new(BufReader::new(bytes)),
            self.reading.choices()?.for_file(&name, true).encoding.as_deref(),
            self.from == ParseFrom::Lines,
        )?)
    }

    /// In JSON, each sentence is a line of its own, after the comma that parts it from the one before.
    fn written(&self, batch: &Batch, labelling: Option<Labelling<'_>>, is_one_of_several: bool) -> Result<String> {
        Ok(match (self.format, labelling) {
            (Format::Brackets, _) => batch.brackets(),
            (Format::Roles, Some(labelling)) => write::conll2012(&labelling.corpus(batch, true)?),
            (Format::Csv, Some(labelling)) => rows::csv(rows::role_rows(batch, labelling)?),
            (Format::Json, _) => {
                let mut lines = Vec::new();
                for mut sentence in document::sentences(batch, labelling)? {
                    sentence.document = is_one_of_several.then(|| batch.file.clone());
                    lines.push(serde_json::to_string(&sentence)?);
                }
                format!(",\n{}", lines.join(",\n"))
            }
            _ => batch.conllu(),
        })
    }
}

/// The files that a path names: itself, or those under a folder that are not hidden, in the order of their names.
fn files_of(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let entry = entry.with_context(|| format!("{}:1: the folder cannot be read", path.display()))?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    anyhow::ensure!(!files.is_empty(), "{}:1: the folder has no files", path.display());
    Ok(files)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    /// Seconds between lines of a log, which cannot show a bar.
    const LOG_INTERVAL: u64 = 10;
    let host = Host::open(arguments.device)?;
    let parser = Arc::new(Parser::load(&Parser::find(&arguments.parser)?, &host)?);
    if arguments.format == Format::Brackets && !parser.has_phrases() {
        return Err(
            Usage(format!("the parser {} learnt from no phrase trees, and gives none", arguments.parser)).into()
        );
    }
    let model = arguments.role_model(&parser)?;
    let longest = arguments.reading.limits().role_words;
    let labelling = model.as_ref().map(|model| Labelling { model, trust: arguments.trust, longest });
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{msg}")?)
        .with_finish(ProgressFinish::AndClear);
    let files = arguments.files.iter().map(|path| files_of(path)).collect::<Result<Vec<_>>>()?.concat();
    let are_documents = files != arguments.files[..1];
    let mut words = 0;
    let mut sentences = 0;
    let mut logged = Instant::now();
    for file in &files {
        let mut parsing = arguments.open(file, Arc::clone(&parser), &bar)?.allowing(arguments.language.allowed());
        if matches!(arguments.format, Format::Conllu | Format::Csv) {
            parsing = parsing.without_phrases();
        }
        if are_documents {
            parsing = parsing.as_document(sentences);
        }
        while let Some(batch) = parsing.next_batch(host.device.batch(BATCH_WORDS))? {
            let mut text = arguments.written(&batch, labelling, are_documents)?;
            if arguments.format == Format::Json && words == 0 {
                text.replace_range(..1, "{\"sentences\": [");
            } else if arguments.format == Format::Csv && words == 0 {
                text.insert_str(0, &(rows::COLUMNS.join(",") + "\n"));
            }
            let warnings: Vec<Warning> =
                [batch.warnings.clone(), labelling.map_or(Vec::new(), |labelling| labelling.warnings(&batch))].concat();
            bar.suspend(|| warn(&warnings));
            if !bar.suspend(|| print(text.as_bytes()))? {
                return Ok(());
            }
            words += batch.treebank.word_count();
            sentences += batch.sentences.len();
            bar.set_message(counted(words, "word"));
            if bar.is_hidden() && logged.elapsed().as_secs() >= LOG_INTERVAL {
                tell(&format!("{} parsed", counted(words, "word")));
                logged = Instant::now();
            }
        }
    }
    if arguments.format == Format::Json {
        print(b"\n]}\n")?;
    }
    Ok(())
}
