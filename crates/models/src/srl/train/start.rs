//! Starts a run from a trained model. What belongs to a label, a role or a frame is matched by that one's name.

use anyhow::{Context, Result};
use indexmap::IndexSet;

use super::recipe::Recipe;
use crate::nn::storage::{Tensors, restore};
use crate::srl::input::Scaling;
use crate::srl::manifest::Manifest;
use crate::srl::model::stored_weights;
use crate::srl::tags;
use crate::srl::tagset::TagNames;

pub struct StartingModel {
    pub manifest: Manifest,
    tensors: Tensors,
}

/// For each place along one axis of a new tensor, its place in the old one.
type Axis = Vec<Option<usize>>;

fn same_places(count: usize) -> Axis {
    (0..count).map(Some).collect()
}

/// For an axis with `each` places for every name.
fn by_name(new: &IndexSet<String>, old: &IndexSet<String>, each: usize) -> Axis {
    let places = |name| (0..each).map(move |own| Some(old.get_index_of(name)? * each + own));
    new.iter().flat_map(places).collect()
}

impl StartingModel {
    pub fn read(recipe: &Recipe, name: &str) -> Result<Self> {
        let folder = recipe.folder(name)?;
        let read = Manifest::read(&folder)
            .and_then(|manifest| Ok(Self { tensors: stored_weights(&folder, &manifest)?, manifest }));
        read.with_context(|| format!("{folder}:1: this is not a model to start from"))
    }

    /// How it standardises an encoder's vectors, if it reads any.
    pub fn scaling(&self) -> Option<Scaling> {
        Scaling::restore(&self.tensors).ok()
    }

    /// Overwrites those of a tensor's `values` that this model has too. The new model's tree labels must begin with its.
    pub fn copy(&self, names: &TagNames, name: &str, shape: &[usize], values: &mut [f32]) -> candle_core::Result<()> {
        let Some(stored) = self.tensors.get(name) else { return Ok(()) };
        let as_matrix = |shape: &[usize]| if let &[rows, columns] = shape { [rows, columns] } else { [1, shape[0]] };
        let new = as_matrix(shape);
        let old = as_matrix(stored.dims());
        let Some([rows, columns]) = self.axes(names, name, new, old) else { return Ok(()) };
        let stored: Vec<f32> = restore(&self.tensors, name)?.flatten_all()?.to_vec1()?;
        for (row, old_row) in values.chunks_exact_mut(new[1]).zip(rows) {
            let Some(old_row) = old_row.and_then(|own| stored.chunks_exact(old[1]).nth(own)) else { continue };
            for (value, column) in row.iter_mut().zip(&columns) {
                *value = column.and_then(|own| old_row.get(own).copied()).unwrap_or(*value);
            }
        }
        Ok(())
    }

    /// `None` where the two tensors have nothing in common.
    fn axes(&self, names: &TagNames, name: &str, new: [usize; 2], old: [usize; 2]) -> Option<[Axis; 2]> {
        let old_names = &self.manifest.names;
        let has_frames = !names.frames.is_empty();
        let is_about_tags = name.starts_with("tags.") || name.starts_with("bilinear.");
        if is_about_tags && has_frames == old_names.frames.is_empty() {
            return None;
        }
        if is_about_tags && !has_frames {
            let spans = by_name(&names.roles, &old_names.roles, 2).into_iter().map(|place| Some(place? + 1));
            let mut tags: Axis = [Some(tags::OUTSIDE)].into_iter().chain(spans).collect();
            let old_count = tags::count(old_names.roles.len());
            if name == "tags.transitions" {
                // The last row and column are the sentence's boundary.
                tags.push(Some(old_count));
                return Some([tags.clone(), tags]);
            }
            // The columns run through all tags, once for each of the scorer's inputs.
            let runs = old[1] / old_count;
            let columns = (0..runs).flat_map(|run| tags.iter().map(move |tag| Some(run * old_count + (*tag)?)));
            return (new == [old[0], runs * tags.len()]).then(|| [same_places(new[0]), columns.collect()]);
        }
        let rows = match name {
            "frames" => by_name(&names.frames, &old_names.frames, 1),
            "tags.traits" => by_name(&names.roles, &old_names.roles, 2),
            _ if new[0] == old[0] || name == "phrases" || name.ends_with(".labels") => same_places(old[0]),
            _ => return None,
        };
        (new[1] == old[1]).then(|| [rows, same_places(new[1])])
    }
}
