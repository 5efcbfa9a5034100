//! What the user says about the members of an archive, in place of the rule that goes by their names.

use super::{Error, Result};
use parselens_core::corpus::{Choice, choice, excerpt};
use parselens_core::formats::InputFile;

choice! {
    pub enum Fate {
        System = "system",
        Gold = "gold",
        Skip = "skip",
    }
}

#[derive(Debug, Clone, Default)]
pub struct Members(Vec<(Fate, String)>);

impl Members {
    /// Adds one that is written `FATE=ARCHIVE/PATH`.
    pub fn add(&mut self, text: &str) -> std::result::Result<(), String> {
        let (fate, path) = text.split_once('=').ok_or("expected gold=, system= or skip= before the member's path")?;
        self.0.push((Fate::parse(fate)?, path.to_owned()));
        Ok(())
    }

    pub fn with_fate(&self, fate: Fate) -> impl Iterator<Item = &String> {
        self.0.iter().filter(move |(given, _)| *given == fate).map(|(_, path)| path)
    }

    /// Leaves the systems in `files`, and returns those that are gold.
    pub fn take_gold(&self, files: &mut Vec<InputFile>) -> Result<Vec<InputFile>> {
        if let Some((_, path)) = self.0.iter().find(|(_, path)| files.iter().all(|file| file.name != *path)) {
            return Err(Error::Invalid(format!("member: no archive holds '{}'", excerpt(path))));
        }
        let has = |file: &InputFile, fate: Fate| self.with_fate(fate).any(|path| *path == file.name);
        files.retain(|file| !has(file, Fate::Skip));
        Ok(files.extract_if(.., |file| has(file, Fate::Gold)).collect())
    }
}
