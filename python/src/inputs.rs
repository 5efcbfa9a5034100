//! The files and options that a call is given.

use std::path::PathBuf;

use anyhow::Result;
use parselens::pipeline::{self, FileChoices};
use parselens_core::eval::suite::Missing;
use parselens_core::eval::{Measure, Options};
use parselens_core::formats::{Choices, InputFile, Limits};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::{chosen, invalid};

/// The caller's own data needs no guarding against, so these are as wide as the code allows.
pub fn limits() -> Limits {
    Limits { suite_bytes: usize::MAX / 4, treebanks: 10_000, role_words: 10_000, ..Limits::widest() }
}

#[derive(FromPyObject)]
pub enum Given {
    /// With what messages call it.
    Memory(String, PyBackedBytes),
    Path(PathBuf),
}

/// A file that needs Python no more.
pub enum Input {
    Memory(InputFile),
    Path(PathBuf),
}

impl From<Given> for Input {
    fn from(given: Given) -> Self {
        match given {
            Given::Memory(name, bytes) => Self::Memory(InputFile::new(&name, &*bytes)),
            Given::Path(path) => Self::Path(path),
        }
    }
}

impl Input {
    pub fn open(self) -> pipeline::Result<InputFile> {
        match self {
            Self::Memory(file) => Ok(file),
            Self::Path(path) => Ok(InputFile::open(&path, &limits())?),
        }
    }
}

/// Options by their names on the command line, each with its value.
pub type NamedOptions = Vec<(String, String)>;

#[derive(Default)]
pub struct Asked {
    pub settings: Options,
    pub measure: Measure,
    pub missing: Missing,
    pub choices: FileChoices,
}

impl Asked {
    pub fn parse(named: &NamedOptions) -> Result<Self> {
        let mut asked = Self::default();

        for (name, value) in named {
            match name.as_str() {
                name if Options::NAMES.contains(&name) => {
                    asked.settings.set(name, value).map_err(|why| invalid(name, why))?
                }
                "metric" => asked.measure = chosen(name, value)?,
                "missing" => asked.missing = chosen(name, value)?,
                _ => {
                    let known = Choices::NAMES.into_iter().find(|known| known == name);
                    let known = known.ok_or_else(|| invalid(name, "there is no such option"))?;
                    asked.choices.add(known, value).map_err(|why| invalid(name, why))?;
                }
            }
        }
        Ok(asked)
    }
}

/// The demo's files with their names, gold first.
#[pyfunction]
pub fn demo_files() -> Vec<(String, Vec<u8>)> {
    let upload = parselens::app::demo_upload();
    upload.gold.into_iter().chain(upload.systems).map(|file| (file.name, file.bytes)).collect()
}
