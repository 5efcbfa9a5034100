//! Runs and times parsers, which here may be Python functions too.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use parselens::cli::Launcher;
use parselens::pipeline::run::{Finished, Input, Process, Programs, Run, Runner, Spec, check_names, checked_name};
use pyo3::prelude::*;

use crate::calls::watched;
use crate::errors::chosen;
use crate::inputs::{self, Given, limits};

/// It takes the input as text, and returns the output's bytes with the seconds that parsing took.
struct Function(Py<PyAny>);

impl Runner for Function {
    fn run(&self, text: &str) -> Result<Finished> {
        let call = |py: Python<'_>| self.0.call1(py, (text,))?.extract::<(Vec<u8>, f64)>(py);
        let (output, seconds) = Python::attach(call).map_err(|error| anyhow!("it raised {error}"))?;
        Ok(Finished { output, errors: String::new(), seconds, peak_mib: None })
    }

    fn identity(&self) -> Option<String> {
        None
    }
}

#[derive(FromPyObject)]
pub enum Parser {
    Spec(String),
    Function(Py<PyAny>),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Plan {
    folder: PathBuf,
    from: String,
    repeats: usize,
    threads: usize,
    timeout: Option<u64>,
    /// The Python that has the libraries, and the one that has Parselens.
    python: OsString,
    executable: OsString,
    any_language: bool,
}

/// Returns JSON: whether the input is gold, and by name each output's path or why there is none.
#[pyfunction]
pub fn run_parsers(
    input: Given,
    parsers: Vec<(String, Parser)>,
    plan: Plan,
    watcher: &Bound<'_, PyAny>,
) -> PyResult<String> {
    let file = inputs::Input::from(input);
    watched(watcher, move |progress| {
        let limits = limits();
        let from = chosen("from_", &plan.from)?;
        check_names(parsers.iter().map(|(name, _)| name.as_str()))?;
        let programs = Programs {
            python: plan.python,
            parselens: Launcher::in_python(plan.executable).parselens,
            any_language: plan.any_language,
        };
        let mut runners: Vec<(String, Box<dyn Runner>)> = Vec::new();
        for (name, parser) in parsers {
            let runner: Box<dyn Runner> = match parser {
                Parser::Function(function) => Box::new(Function(function)),
                Parser::Spec(text) => {
                    let (spec, _) = Spec::parse(&text)?;
                    Box::new(Process {
                        command_line: spec.command_line(from, &programs),
                        threads: plan.threads,
                        timeout: plan.timeout.map(Duration::from_secs),
                        most_bytes: limits.file_bytes as u64,
                        changed_at: spec.changed_at(),
                    })
                }
            };
            runners.push((checked_name(&name)?, runner));
        }
        let input = Input::read(file.open()?, from, &Default::default(), &limits)?;
        let run = Run {
            input: &input,
            folder: &plan.folder,
            repeats: plan.repeats,
            threads: plan.threads,
            limits: &limits,
            progress: &|_, _| progress.advance(0),
        };
        let mut outputs = serde_json::Map::new();
        let mut failures = serde_json::Map::new();
        progress.expect(runners.len());
        for (name, runner) in runners {
            match run.keep(&name, &*runner) {
                Ok(output) => outputs.insert(name, output.name.into()),
                Err(why) => failures.insert(name, format!("{why:#}").into()),
            };
            progress.advance(1);
        }
        Ok(serde_json::json!({"is_gold": input.gold.is_some(), "outputs": outputs, "failures": failures}).to_string())
    })
}
