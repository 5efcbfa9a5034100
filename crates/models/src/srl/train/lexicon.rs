//! The rolesets or frames of a recipe, with what its corpus shows of their use.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::data::Data;
use super::recipe::Recipe;
use super::start::StartingModel;
use crate::srl::lexicon::Lexicon;
use crate::srl::lexicon::framenet::FrameTable;
use crate::srl::lexicon::propbank::Rolesets;
use parselens_core::corpus::Inventory;
use parselens_core::formats::{self, InputFile, Limits};

/// Read before training starts, so that a wrong path does not show only at the end.
pub fn lexicon(recipe: &Recipe, start: Option<&StartingModel>, train: &Data, dev: &Data) -> Result<Lexicon> {
    let read = |path: &String| -> Result<(String, String)> {
        let file = InputFile::open(&recipe.path(path)?, &Limits::widest())?;
        Ok((file.name.clone(), formats::read_text(&file, &Limits::widest())?))
    };
    if let Some((file, text)) = recipe.frames.as_ref().map(read).transpose()? {
        let mut frames = FrameTable::read(&file, &text)?;
        frames.check(&train.file, &train.sentences)?;
        frames.check(&dev.file, &dev.sentences)?;
        frames.learn(&train.sentences);
        return Ok(Lexicon::FrameNet(Arc::new(frames)));
    }
    ensure!(
        Inventory::of(&train.sentences) == Inventory::PropBank,
        "{}:1: this corpus has frames, so the recipe needs a table of them under `frames`",
        train.file
    );
    let known = start.map(|start| &start.lexicon);
    let mut rolesets = match (recipe.rolesets.as_ref().map(read).transpose()?, known) {
        (Some((file, text)), _) => Rolesets::read(&file, &text)?,
        (None, Some(Lexicon::PropBank(known))) => known.clone(),
        (None, _) => Rolesets::default(),
    };
    rolesets.learn(&train.sentences);
    Ok(Lexicon::PropBank(rolesets))
}
