//! The arguments that several commands share: the files, and how to read them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::limits::LimitArguments;
use super::settings::SettingArguments;
use super::{Usage, tell};
use crate::pipeline::aids;
use crate::pipeline::names::stem;
use crate::pipeline::{self, FileChoices, Upload};
use parselens_core::corpus::Kind;
use parselens_core::eval::{Analysed, Judged, Options};
use parselens_core::formats::{Choices, InputFile, Limits};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading (each is detected unless given; FILE is gold, system or a file's name)")]
pub struct ReadingArguments {
    /// The columns in order, such as id,form,_,head,deprel, or a format, such as conll2009
    #[arg(long, value_name = "[FILE=]COLUMNS")]
    columns: Vec<String>,
    /// The encoding, such as utf-8 or latin1
    #[arg(long, value_name = "[FILE=]ENCODING")]
    encoding: Vec<String>,
    /// What stands between columns: tab, comma, semicolon or space
    #[arg(long, value_name = "[FILE=]SEPARATOR")]
    separator: Vec<String>,
    /// What heads count from: from-one, from-zero, by-id, running-from-one or running-from-zero
    #[arg(long, value_name = "[FILE=]COUNTING")]
    counting: Vec<String>,
    /// What happens to a system's sentence whose text is not gold's: refuse the file, count the sentence as wrong, or align its words [default: refuse]
    #[arg(long, value_name = "[FILE=]refuse|wrong|align")]
    on_mismatch: Vec<String>,
    #[command(flatten)]
    limits: LimitArguments,
}

impl ReadingArguments {
    pub fn limits(&self) -> Limits {
        self.limits.limits()
    }

    /// In the order of [`Choices::NAMES`].
    fn given(&self) -> [&[String]; Choices::NAMES.len()] {
        [&self.columns, &self.encoding, &self.separator, &self.counting, &self.on_mismatch]
    }

    /// Whether something is given that only a table has.
    pub fn has_layout(&self) -> bool {
        [&self.columns, &self.separator, &self.counting, &self.on_mismatch].iter().any(|values| !values.is_empty())
    }

    pub fn choices(&self) -> Result<FileChoices> {
        let mut choices = FileChoices::default();
        for (name, values) in Choices::NAMES.into_iter().zip(self.given()) {
            values
                .iter()
                .try_for_each(|value| choices.add(name, value))
                .map_err(|fault| Usage(format!("--{name}: {fault}")))?;
        }
        Ok(choices)
    }

    fn upload(&self, gold: &[(Kind, &PathBuf)], systems: &[PathBuf]) -> Result<Upload> {
        let mut upload = Upload { choices: self.choices()?, ..Upload::default() };
        let systems: Vec<(Option<&str>, &Path)> = systems.iter().map(|argument| named_path(argument)).collect();
        let paths = gold.iter().map(|(_, path)| path.as_path()).chain(systems.iter().map(|&(_, path)| path));
        upload.systems = self.open(&paths.collect::<Vec<_>>())?;
        for (&(kind, _), file) in gold.iter().zip(upload.systems.drain(..gold.len())) {
            match kind {
                Kind::Dependencies => upload.gold = Some(file),
                Kind::Phrases => upload.gold_phrases = Some(file),
                Kind::Roles => upload.gold_roles = Some(file),
            }
        }
        let names = upload
            .systems
            .iter()
            .zip(&systems)
            .filter_map(|(file, (name, _))| Some((file.name.clone(), (*name)?.to_owned())));
        upload.names = names.collect();
        Ok(upload)
    }

    pub fn evaluate(&self, gold: &[(Kind, &PathBuf)], systems: &[PathBuf], settings: Options) -> Result<Analysed> {
        self.judge(self.upload(gold, systems)?, settings)
    }

    fn judge(&self, upload: Upload, settings: Options) -> Result<Analysed> {
        let has_names = !upload.names.is_empty();
        let evaluation = pipeline::evaluate(upload, settings, &self.limits())?;
        let is_numbered = |judged: &&Judged| {
            let number = judged.name().rsplit_once('-').and_then(|(_, number)| number.parse::<usize>().ok());
            number.is_some() && !judged.name().ends_with(&stem(&judged.system.source.file))
        };
        if !has_names && let Some(judged) = evaluation.systems.iter().find(is_numbered) {
            let file = &judged.system.source.file;
            let name = judged.name();
            tell(&format!(
                "{file}: called {name}. Name a system with NAME=FILE, or give runs of one system to `parselens suite`"
            ));
        }
        Ok(evaluation)
    }

    pub fn open(&self, paths: &[&Path]) -> Result<Vec<InputFile>> {
        if paths.iter().filter(|path| **path == Path::new("-")).count() > 1 {
            return Err(Usage("only one file can be read from standard input".to_owned()).into());
        }
        let limits = self.limits();
        let opened: Vec<_> = paths.par_iter().map(|path| Ok(InputFile::open(path, &limits)?)).collect();
        Ok(pipeline::gather(opened)?)
    }
}

/// An argument that is `PATH` or `NAME=PATH`. A path that exists is never split.
pub fn named_path(argument: &Path) -> (Option<&str>, &Path) {
    match argument.to_str().and_then(|text| text.split_once('=')) {
        Some((name, path)) if !argument.exists() && !name.contains(['/', '\\']) => (Some(name), Path::new(path)),
        _ => (None, argument),
    }
}

fn speed(text: &str) -> Result<(String, f64), &'static str> {
    let parsed = text.rsplit_once('=').and_then(|(name, speed)| Some((name.to_owned(), speed.parse().ok()?)));
    parsed.ok_or("expected a system and its words a second, as in stanford=1200")
}

/// For a command that also works on one treebank alone.
pub fn optional(systems: clap::Arg) -> clap::Arg {
    systems.required(false)
}

#[derive(clap::Args)]
pub struct Inputs {
    /// The gold file
    #[arg(help_heading = None)]
    gold: PathBuf,
    /// The parsers' outputs, each as FILE or NAME=FILE, or archives of them; - is standard input
    #[arg(required = true, value_name = "SYSTEM", help_heading = None)]
    systems: Vec<PathBuf>,
    /// How many words a system parses in a second, for the table and the chart `speed`
    #[arg(long, value_name = "SYSTEM=N", value_parser = speed, help_heading = None)]
    speed: Vec<(String, f64)>,
    /// The parsers' training file, for --by frequency and the query field `frequency`
    #[arg(long, value_name = "FILE", help_heading = None)]
    train: Option<PathBuf>,
    /// A row of --by construction, in place of the usual ones; repeat it for more
    #[arg(long, value_name = "NAME=QUERY", help_heading = None)]
    construction: Vec<String>,
    #[command(flatten)]
    settings: SettingArguments,
    #[command(flatten)]
    reading: ReadingArguments,
}

impl Inputs {
    pub fn limits(&self) -> Limits {
        self.reading.limits()
    }

    /// Every file must hold dependency trees.
    pub fn evaluate(&self) -> Result<Analysed> {
        let settings = self.settings.options.clone();
        let mut upload = self.reading.upload(&[(Kind::Dependencies, &self.gold)], &self.systems)?;
        upload.speeds.clone_from(&self.speed);
        upload.aids.constructions = aids::constructions(self.construction.iter().map(String::as_str))?;
        if let Some(path) = &self.train {
            upload.aids.frequencies =
                Some(aids::frequencies(InputFile::open(path, &self.limits())?, &self.limits())?.into());
        }
        let evaluation = if self.systems.is_empty() {
            pipeline::browse(upload, settings, &self.limits())?
        } else {
            self.reading.judge(upload, settings)?
        };
        pipeline::require_trees(&evaluation)?;
        Ok(evaluation)
    }
}
