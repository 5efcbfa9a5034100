//! Trains a role model from a recipe.

mod data;
pub(crate) mod export;
pub(crate) mod input;
mod items;
pub(crate) mod lessons;
mod lexicon;
mod recipe;
mod start;
mod task;
mod teacher;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use self::data::Data;
use self::input::WordFiles;
use self::lessons::Lessons;
pub use self::recipe::Recipe;
use self::task::RoleTask;
use crate::nn::Host;
use crate::nn::train::{Teaching, Training};
use parselens_core::corpus::{DependencyTree, DevScore, RoleSentence};

pub type Event = crate::nn::train::Event<Vec<DevScore>>;

pub struct Trainer {
    training: Training<RoleTask>,
    files: WordFiles,
}

impl Trainer {
    /// `teach` gives what the teacher made of its text. It is called only once the rest of the recipe has proved usable.
    ///
    /// Where the recipe has an encoder, `encoding` is told how many of how many sentences it has read.
    pub fn new(
        recipe: Recipe,
        teach: impl FnOnce(&Teaching, &Recipe) -> Result<Vec<(RoleSentence, DependencyTree)>>,
        host: &Host,
        encoding: &input::Encoding<'_>,
    ) -> Result<Self> {
        let recipe = recipe.with_starting_vectors()?;
        let files = WordFiles::read(&recipe)?;
        let plan = recipe.plan();
        let mut lessons = Lessons::new(recipe, matches!(files, WordFiles::Adapters(_)), host)?;
        let recipe = &lessons.recipe;
        if let Some(teaching) = &recipe.teaching {
            let text = teach(teaching, recipe)?;
            lessons.text = Data::of_taught(recipe, text);
        }
        let fingerprint =
            lessons.fingerprint(&files.named().into_iter().map(|(_, bytes)| bytes).collect::<Vec<_>>())?;
        let input = Arc::new(input::input(&lessons, &files, host, encoding)?);
        let start = lessons.starter();
        Ok(Self {
            training: Training::new(RoleTask { lessons, input }, plan, &host.device.0, fingerprint, &start)?,
            files,
        })
    }

    pub fn export(&self, folder: &Path) -> Result<()> {
        let Training { task, device, .. } = &self.training;
        export::write_model(&task.lessons, &task.input, &self.files, self.training.best_tensors()?, device, folder)
            .with_context(|| format!("the model cannot be written to {}", folder.display()))
    }

    /// Trains to the recipe's last epoch, going on from `checkpoint` if it exists. `watch` can stop the run early.
    pub fn run(&mut self, checkpoint: &Path, watch: &mut (dyn FnMut(Event) -> ControlFlow<()> + Send)) -> Result<()> {
        // A run that was stopped early is no error.
        let _ = self.training.run(checkpoint, watch)?;
        Ok(())
    }
}
