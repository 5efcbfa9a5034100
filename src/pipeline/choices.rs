//! What the user says about how to read the files.

use super::names::{GOLD, stem, system_name};
use super::{Error, Result};
use parselens_core::corpus::Choice;
use parselens_core::corpus::{OnMismatch, excerpt, listed};
use parselens_core::formats::{Choices, InputFile};

#[derive(Debug, Clone, Default)]
pub struct FileChoices(Vec<FileChoice>);

#[derive(Debug, Clone)]
struct FileChoice {
    /// The `FILE` of `FILE=VALUE`, or `None` for every file.
    target: Option<String>,
    name: &'static str,
    value: String,
}

impl FileChoices {
    /// Adds a choice, one of [`Choices::NAMES`], written `VALUE` for every file or `FILE=VALUE`.
    ///
    /// `FILE` is `gold`, `system` for all the systems, a file's name with or without its folder and
    /// extensions, or the name of a folder or archive that it is in.
    pub fn add(&mut self, name: &'static str, text: &str) -> std::result::Result<(), String> {
        let (file, value) = text.rsplit_once('=').map_or((None, text), |(file, value)| (Some(file.to_owned()), value));
        Choices::default().set(name, value.trim())?;
        if name == "on-mismatch" && file.as_deref() == Some(GOLD) {
            return Err("it is for a system's text that differs from gold's, so gold cannot have it".to_owned());
        }
        self.0.push(FileChoice { target: file, name, value: value.trim().to_owned() });
        Ok(())
    }

    /// Gives every file this policy, unless one is chosen for it.
    pub fn fall_back_on(&mut self, on_mismatch: OnMismatch) {
        self.0.insert(0, FileChoice { target: None, name: "on-mismatch", value: on_mismatch.name().to_owned() });
    }

    /// How closely a choice's `FILE` names this one, if it does.
    fn closeness(target: Option<&str>, file: &str, is_gold: bool) -> Option<usize> {
        match target {
            None => Some(0),
            Some(target) if target == file => Some(3),
            Some(GOLD) => is_gold.then_some(2),
            Some("system") => (!is_gold).then_some(1),
            Some(target) if target == stem(file) || file.rsplit(['/', '\\']).next() == Some(target) => Some(2),
            Some(target) => {
                let mut folders = file.rsplit(['/', '\\']).skip(1);
                folders.any(|folder| system_name(folder) == target).then_some(1)
            }
        }
    }

    /// The same choices, none of which then reaches a system.
    pub fn for_gold_alone(&self) -> Self {
        let for_gold = |choice: &FileChoice| FileChoice { target: Some(GOLD.to_owned()), ..choice.clone() };
        Self(self.0.iter().filter(|choice| choice.name != "on-mismatch").map(for_gold).collect())
    }

    pub fn for_file(&self, file: &str, is_gold: bool) -> Choices {
        let mut fitting: Vec<_> = self
            .0
            .iter()
            .filter_map(|choice| Some((Self::closeness(choice.target.as_deref(), file, is_gold)?, choice)))
            .collect();
        fitting.sort_by_key(|&(closeness, _)| closeness);
        let mut choices = Choices::default();
        for (_, choice) in fitting {
            // It was checked when it was added.
            let _ = choices.set(choice.name, &choice.value);
        }
        if is_gold {
            choices.on_mismatch = OnMismatch::Refuse;
        }
        choices
    }

    /// A choice for a file that is not there would otherwise be ignored in silence.
    pub fn check(&self, gold: &[&InputFile], systems: &[InputFile]) -> Result<()> {
        let systems: Vec<&str> = systems.iter().map(|file| file.name.as_str()).collect();
        self.check_names(&gold.iter().map(|file| file.name.as_str()).collect::<Vec<_>>(), &systems)
    }

    pub fn check_names(&self, gold: &[&str], systems: &[&str]) -> Result<()> {
        let files = || gold.iter().map(|file| (file, true)).chain(systems.iter().map(|file| (file, false)));
        let fits_a_file = |choice: &FileChoice| {
            files().any(|(file, is_gold)| Self::closeness(choice.target.as_deref(), file, is_gold).is_some())
        };
        let unfit = self.0.iter().find(|choice| !fits_a_file(choice));
        let Some(FileChoice { target: Some(target), name, .. }) = unfit else { return Ok(()) };
        Err(Error::Invalid(format!(
            "the {name} given for '{}' fit no file; the files are {}",
            excerpt(target),
            listed(files().map(|(file, _)| file))
        )))
    }
}
