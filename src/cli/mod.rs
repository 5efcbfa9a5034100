//! Arguments in; text and exit codes out. Results go to standard output, and everything else to standard error.

mod agree;
mod backup;
mod brackets;
mod chart;
mod convert;
mod diff;
mod doctor;
mod ensemble;
mod eval;
mod fetch;
mod format;
mod gates;
mod help;
mod inputs;
mod language;
mod limits;
mod parse;
mod parser;
mod run;
mod search;
mod serve;
mod settings;
mod spans;
mod srl;
mod suite;
mod training;

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::pipeline;
use parselens_core::corpus::Warning;
use parselens_core::render::export::printable;

const DONE: u8 = 0;
const REFUSED: u8 = 1;
const WRONG_USAGE: u8 = 2;
const GATE_FAILED: u8 = 3;

/// Compare dependency parsers: official scores, significance, tree diffs and semantic roles.
#[derive(Parser)]
#[command(
    name = "parselens",
    version,
    max_term_width = 110,
    after_help = "Exit status: 0 for a result, 1 for refused input, 2 for wrong usage, 3 for a failed check."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the web service
    Serve(serve::Arguments),
    /// Run parsers on a text or a treebank, time them, and compare them
    Run(run::Arguments),
    /// Say how far parsers' outputs agree, without gold
    Agree(agree::Arguments),
    /// Score parsers' outputs against gold
    Eval(eval::Arguments),
    /// Score systems on many treebanks, each with one run or several
    Suite(suite::Arguments),
    /// List the sentences with words that match a query
    Search(search::Arguments),
    /// Show where the trees of one sentence differ
    Diff(diff::Arguments),
    /// Draw the scores as a chart, in SVG, PNG, PDF or TikZ
    Chart(chart::Arguments),
    /// Combine parsers' outputs by voting, without gold
    Ensemble(ensemble::Arguments),
    /// Convert dependency trees in any supported format to CoNLL-U
    Convert(convert::Arguments),
    /// Score phrase trees by labelled brackets, as evalb does
    Brackets(brackets::Arguments),
    /// Copy the service's database, even while it runs
    Backup(backup::Arguments),
    /// Label and score semantic roles, or train a role model
    #[command(subcommand)]
    Srl(srl::Command),
    /// Parse plain text into words, tags, trees and semantic roles
    Parse(parse::Arguments),
    /// List the built-in parsers, or train your own
    #[command(subcommand)]
    Parser(parser::Command),
    /// Check this installation, and hold a GPU's results against the CPU's
    Doctor(doctor::Arguments),
    /// Print a script that lets a shell complete these commands and options
    Completions { shell: clap_complete::Shell },
}

/// How `run` starts the programs that parsers run in.
pub struct Launcher {
    pub python: OsString,
    /// The start of a command line that runs Parselens itself.
    pub parselens: Vec<OsString>,
}

impl Launcher {
    pub fn of_this_binary() -> Self {
        let binary = std::env::current_exe().map_or("parselens".into(), Into::into);
        Self { python: if cfg!(windows) { "python" } else { "python3" }.into(), parselens: vec![binary] }
    }

    pub fn in_python(python: OsString) -> Self {
        Self { parselens: vec![python.clone(), "-m".into(), "parselens".into()], python }
    }
}

/// A mistake in how the command was called, as opposed to a fault in a file.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// Runs the command with these arguments, the first of which is its own name. Returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>, launcher: &Launcher) -> u8 {
    let done = |result: Result<()>| result.map(|()| DONE);
    let Arguments { command } =
        Arguments::from_arg_matches(&command().get_matches_from(arguments)).unwrap_or_else(|error| error.exit());
    if !matches!(command, Command::Serve(_)) {
        let log = tracing_subscriber::fmt().with_env_filter("parselens=warn").with_writer(io::stderr);
        let _ = log.with_ansi(false).with_target(false).without_time().try_init();
    }
    let result = match command {
        Command::Serve(arguments) => done(serve::run(&arguments)),
        Command::Brackets(arguments) => done(brackets::run(&arguments)),
        Command::Backup(arguments) => done(backup::run(&arguments)),
        Command::Run(arguments) => run::run(&arguments, launcher),
        Command::Agree(arguments) => done(agree::run(&arguments)),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Suite(arguments) => suite::run(&arguments),
        Command::Search(arguments) => done(search::run(&arguments)),
        Command::Diff(arguments) => done(diff::run(&arguments)),
        Command::Chart(arguments) => done(chart::run(&arguments)),
        Command::Ensemble(arguments) => done(ensemble::run(&arguments)),
        Command::Convert(arguments) => done(convert::run(&arguments)),
        Command::Srl(command) => done(srl::run(command)),
        Command::Parse(arguments) => done(parse::run(&arguments)),
        Command::Parser(command) => done(parser::run(&command)),
        Command::Doctor(arguments) => doctor::run(&arguments),
        Command::Completions { shell } => done(completions(shell)),
    };
    result.unwrap_or_else(|error| {
        tell(&format!("{error:#}"));
        let is_usage = error.is::<Usage>()
            || matches!(error.downcast_ref(), Some(pipeline::Error::Invalid(_) | pipeline::Error::Query(_)));
        if is_usage { WRONG_USAGE } else { REFUSED }
    })
}

fn command() -> clap::Command {
    help::with_help(Arguments::command())
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "parselens", &mut script);
    emit(None, script)
}

/// Writes to standard error, and does not mind if nobody is reading.
fn tell(message: &str) {
    let _ = message.lines().try_for_each(|line| writeln!(io::stderr(), "{}", printable(line)));
}

fn warn(warnings: &[Warning]) {
    warnings.iter().for_each(|warning| tell(&warning.to_string()));
}

/// A terminal would act on the control characters in a user's text, so there they are spelt out as JSON does.
fn for_terminal(result: &[u8]) -> Cow<'_, [u8]> {
    let Ok(text) = str::from_utf8(result) else { return result.into() };
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown.into_bytes().into()
}

/// Writes to standard output. Returns false for a closed pipe, which means that the reader has seen enough.
fn print(result: &[u8]) -> Result<bool> {
    let mut output = io::stdout().lock();
    let result = if output.is_terminal() { for_terminal(result) } else { result.into() };
    match output.write_all(&result).and_then(|()| output.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).context("the result cannot be written"),
    }
}

/// Writes a result to a file, or to standard output.
fn emit(output: Option<&Path>, result: impl AsRef<[u8]>) -> Result<()> {
    match output {
        Some(path) => {
            std::fs::write(path, result).with_context(|| format!("{}:1: the file cannot be written", path.display()))
        }
        None => print(result.as_ref()).map(drop),
    }
}

fn json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}
