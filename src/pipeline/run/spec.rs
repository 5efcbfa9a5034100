//! How a user names a parser, and the command that runs it.

use std::ffi::OsString;
use std::path::Path;

use parselens_core::corpus::{Choice, excerpt};

use crate::pipeline::names::{checked_system_name, stem};
use crate::pipeline::parse::ParseFrom;
use crate::pipeline::{Error, Result};

macro_rules! adapter {
    ($library:literal) => {
        concat!(include_str!("adapters/common.py"), "\n", include_str!(concat!("adapters/", $library, "_adapter.py")))
    };
}

/// The programs that the parsers run in.
pub struct Programs {
    pub python: OsString,
    /// The start of a command line that runs Parselens itself.
    pub parselens: Vec<OsString>,
    pub any_language: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Spec {
    BuiltIn(String),
    Library { adapter: &'static str, model: String },
    Shell(String),
}

fn last_part(path: &str) -> String {
    stem(&Path::new(path).file_name().unwrap_or_default().to_string_lossy())
}

impl Spec {
    /// Returns it with the name that it has unless it is given one.
    pub fn parse(text: &str) -> Result<(Self, String)> {
        let library = |adapter, model: &str| Self::Library { adapter, model: model.to_owned() };
        Ok(match text.split_once(':') {
            Some((kind @ ("spacy" | "stanza" | "udpipe" | "cmd"), rest)) if rest.trim().is_empty() => {
                return Err(Error::Invalid(format!("'{kind}:' needs something after the colon")));
            }
            Some(("spacy", model)) => (library(adapter!("spacy"), model), format!("spacy-{}", last_part(model))),
            Some(("stanza", language)) => (library(adapter!("stanza"), language), format!("stanza-{language}")),
            Some(("udpipe", file)) => {
                (library(adapter!("udpipe"), file), format!("udpipe-{}", last_part(file).trim_end_matches(".udpipe")))
            }
            Some(("cmd", command)) => {
                (Self::Shell(command.to_owned()), last_part(command.split_whitespace().next().unwrap_or_default()))
            }
            _ if Path::new(text).is_dir()
                || crate::pipeline::shipped::PARSERS.iter().any(|parser| parser.name == text) =>
            {
                (Self::BuiltIn(text.to_owned()), last_part(text))
            }
            _ => {
                let forms = "small, large, a parser's folder, spacy:MODEL, stanza:LANGUAGE, udpipe:FILE or cmd:COMMAND";
                return Err(Error::Invalid(format!("'{}' is not a parser; give {forms}", excerpt(text))));
            }
        })
    }

    /// From `SPEC` or `NAME=SPEC`. An equals sign after a colon belongs to the spec.
    pub fn parse_named(text: &str) -> Result<(Self, String)> {
        match text.split_once('=') {
            Some((name, spec)) if !name.contains(':') && !Path::new(text).is_dir() => {
                Ok((Self::parse(spec)?.0, name.to_owned()))
            }
            _ => Self::parse(text),
        }
    }

    pub fn command_line(&self, from: ParseFrom, programs: &Programs) -> Vec<OsString> {
        let words = |words: &[&str]| words.iter().map(OsString::from).collect::<Vec<_>>();
        match self {
            Self::BuiltIn(parser) => {
                let mut line = programs.parselens.clone();
                line.extend(words(&[
                    "parse",
                    "-",
                    "--encoding",
                    "utf-8",
                    "--from",
                    from.name(),
                    &format!("--parser={parser}"),
                ]));
                line.extend(programs.any_language.then(|| "--any-language".into()));
                line
            }
            Self::Library { adapter, model } => {
                [vec![programs.python.clone()], words(&["-c", adapter, model, from.name()])].concat()
            }
            Self::Shell(command) if cfg!(windows) => words(&["cmd", "/C", command]),
            Self::Shell(command) => words(&["sh", "-c", command]),
        }
    }

    /// When the model's file or folder was last changed, so that a model which is trained anew is run anew.
    pub fn changed_at(&self) -> Option<std::time::SystemTime> {
        match self {
            Self::BuiltIn(folder) => Path::new(folder).join("model.json").metadata().ok()?.modified().ok(),
            Self::Library { model, .. } => Path::new(model).metadata().ok()?.modified().ok(),
            Self::Shell(_) => None,
        }
    }
}

/// A parser's name is that of its output file too.
pub fn checked_name(name: &str) -> Result<String> {
    let name = checked_system_name(name)?;
    if name.contains(['/', '\\']) || name.starts_with('.') {
        return Err(Error::Invalid(format!(
            "'{}' cannot be a file's name; give the parser another, as NAME=SPEC",
            excerpt(&name)
        )));
    }
    Ok(name)
}
