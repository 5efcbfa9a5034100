//! `parselens run`

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use parselens_core::corpus::Interrupt;
use parselens_core::eval::Measure;
use parselens_core::render::answer;
use parselens_core::render::tables::Focus;

use super::inputs::ReadingArguments;
use super::language::LanguageArguments;
use super::settings::{SettingArguments, named};
use super::{DONE, REFUSED, emit, serve, tell, warn};
use crate::pipeline::language::Languages;
use crate::pipeline::parse::ParseFrom;
use crate::pipeline::run::{Input, Process, Programs, Run, Spec, check_names, checked_name};
use crate::pipeline::{self, Upload};

/// As a shell reports a Ctrl-C.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct Arguments {
    /// Plain text, or a treebank, which is then gold
    input: PathBuf,
    /// Each as SPEC or NAME=SPEC. A SPEC is small, large, a parser's folder, spacy:MODEL, stanza:LANGUAGE, udpipe:FILE or cmd:COMMAND
    #[arg(required = true, value_name = "PARSER")]
    parsers: Vec<String>,
    /// The folder for the outputs. A parser whose output is already there is skipped
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// What every parser is given
    #[arg(long, default_value = "text", value_parser = named::<ParseFrom>())]
    from: ParseFrom,
    /// How often each parser is timed; the middle time counts
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// How many threads a parser may use
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: u16,
    /// The Python that has spaCy, Stanza or UDPipe [default: python3, or the one that Parselens is installed in]
    #[arg(long, value_name = "PATH")]
    python: Option<OsString>,
    /// Stop a parser that takes longer than this for one run [default: 300, and 1 for each 50 bytes of input]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    /// Store the comparison, serve it, and open its page
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    language: LanguageArguments,
    #[command(flatten)]
    settings: SettingArguments,
    #[command(flatten)]
    reading: ReadingArguments,
}

/// A parser's processes are in a group of their own, which a terminal's Ctrl-C does not reach. So the signal stops the
/// work, which ends them.
fn until_stopped<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<Option<T>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let stop = runtime.block_on(async { serve::stop_signal() })?;
    let interrupt = Interrupt::default();
    let (sender, finished) = tokio::sync::oneshot::channel::<()>();
    std::thread::scope(|scope| {
        let worker = scope.spawn(|| {
            let _ended = sender;
            interrupt.run(work)
        });
        runtime.block_on(async {
            tokio::select! { () = stop => interrupt.raise(), _ = finished => {} }
        });
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).transpose()
    })
}

impl Arguments {
    /// The outputs of the parsers that worked, with gold if there is any.
    fn run_parsers(&self, launcher: &super::Launcher) -> Result<Upload> {
        let limits = self.reading.limits();
        let mut parsers = Vec::new();
        for text in &self.parsers {
            let (spec, name) = Spec::parse_named(text)?;
            parsers.push((spec, checked_name(&name)?));
        }
        check_names(parsers.iter().map(|(_, name)| name.as_str()))?;
        let choices = self.reading.choices()?;
        let input = Input::read(self.reading.open(&[&self.input])?.remove(0), self.from, &choices, &limits)?;
        let programs = Programs {
            python: self.python.clone().unwrap_or_else(|| launcher.python.clone()),
            parselens: launcher.parselens.clone(),
            any_language: self.language.allowed() == Languages::Any,
        };
        let threads = usize::from(self.threads);
        let progress = |name: &str, step: &str| tell(&format!("{name}: {step}"));
        let run = Run {
            input: &input,
            folder: &self.output,
            repeats: self.repeats.into(),
            threads,
            limits: &limits,
            progress: &progress,
        };
        let mut upload = Upload { gold: input.gold.clone(), choices: choices.for_gold_alone(), ..Upload::default() };
        for (spec, name) in parsers {
            let process = Process {
                command_line: spec.command_line(self.from, &programs),
                threads,
                timeout: self.timeout.map(Duration::from_secs),
                most_bytes: limits.file_bytes as u64,
                changed_at: spec.changed_at(),
            };
            match run.keep(&name, &process) {
                Ok(output) => {
                    upload.names.push((output.name.clone(), name));
                    upload.systems.push(output);
                }
                Err(why) => tell(&format!("{name} is left out: {why:#}")),
            }
        }
        if upload.gold.is_none() {
            upload.choices = Default::default();
        }
        Ok(upload)
    }
}

pub fn run(arguments: &Arguments, launcher: &super::Launcher) -> Result<u8> {
    let Some(upload) = until_stopped(|| arguments.run_parsers(launcher))? else {
        tell("Stopped. The same command goes on with the parsers that are not finished.");
        return Ok(INTERRUPTED);
    };
    if upload.systems.is_empty() {
        bail!("no parser gave an output");
    }
    let status = if upload.systems.len() == arguments.parsers.len() { DONE } else { REFUSED };
    let evaluation =
        pipeline::evaluate(upload.clone(), arguments.settings.options.clone(), &arguments.reading.limits())?;
    warn(evaluation.warnings());
    emit(None, answer::printed(Focus::new(&evaluation, Measure::default())))?;
    if arguments.open {
        serve::show(upload, &arguments.settings.query(), arguments.reading.limits())?;
    }
    Ok(status)
}
