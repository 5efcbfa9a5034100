//! Starts a run from a trained parser. Its classes keep their places, and the treebank's new ones follow them.

use anyhow::{Context, Result, ensure};

use super::recipe::Recipe;
use crate::nn::folder::Folder;
use crate::nn::fused::with_values;
use crate::nn::storage::restore;
use crate::parser::files::ParserFiles;

pub fn read(recipe: &Recipe, name: &str) -> Result<ParserFiles> {
    let folder = Folder::named_or_at(name, &recipe.path(name)?, recipe.shipped)?;
    let read = || -> Result<ParserFiles> {
        let files = ParserFiles::read(&folder)?;
        ensure!(!files.manifest.has_adapters(), "it has adapters, so name it under adapters.start");
        let network = files.manifest.network;
        ensure!(
            network == recipe.network,
            "the recipe's network must have its pair_width of {} and label_width of {}",
            network.pair_width,
            network.label_width
        );
        Ok(files)
    };
    read().with_context(|| format!("{folder}:1: this is not a parser to start from"))
}

/// Overwrites those of a tensor's `values` that the parser has too. A head's classes are its columns.
pub fn copy(files: &ParserFiles, name: &str, shape: &[usize], values: &mut [f32]) -> candle_core::Result<()> {
    if !files.tensors.contains_key(name) {
        return Ok(());
    }
    let stored = restore(&files.tensors, name)?;
    let known = stored.dim(candle_core::D::Minus1)?.max(1);
    with_values(&stored, |stored| {
        for (row, stored) in values.chunks_exact_mut(shape[shape.len() - 1]).zip(stored.chunks_exact(known)) {
            row.iter_mut().zip(stored).for_each(|(value, stored)| *value = *stored);
        }
    })
}
