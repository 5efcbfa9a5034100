//! Starts a run from a trained model. What belongs to a label, a role or a frame is matched by that one's name.

use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;

use super::recipe::Recipe;
use crate::nn::folder::Folder;
use crate::nn::storage::{Tensors, restore};
use crate::srl::input::Scaling;
use crate::srl::lexicon::Lexicon;
use crate::srl::manifest::Manifest;
use crate::srl::model::stored_weights;
use crate::srl::predicates::Finder;
use crate::srl::sense_chooser::SenseChooser;
use crate::srl::tags;
use crate::srl::tagset::TagNames;

pub struct StartingModel {
    pub manifest: Manifest,
    pub lexicon: Lexicon,
    folder: Folder,
    tensors: Tensors,
}

/// For each place along one axis of a new tensor, its place in the old one.
type Axis = Vec<Option<usize>>;

struct Axes {
    rows: Axis,
    columns: Axis,
}

#[derive(Clone, Copy)]
struct MatrixShape {
    rows: usize,
    columns: usize,
}

impl MatrixShape {
    /// A vector counts as one row.
    fn of(shape: &[usize]) -> Self {
        match *shape {
            [rows, columns] => Self { rows, columns },
            _ => Self { rows: 1, columns: shape[0] },
        }
    }
}

fn same_places(count: usize) -> Axis {
    (0..count).map(Some).collect()
}

/// For an axis with `each` places for every name.
fn by_name(new: &IndexSet<String>, old: &IndexSet<String>, each: usize) -> Axis {
    let places = |name| (0..each).map(move |offset| Some(old.get_index_of(name)? * each + offset));
    new.iter().flat_map(places).collect()
}

impl StartingModel {
    pub fn read(recipe: &Recipe, name: &str) -> Result<Self> {
        let folder = recipe.folder(name)?;
        let refusal = format!("{folder}:1: this is not a model to start from");
        let read = || -> Result<Self> {
            let manifest = Manifest::read(&folder)?;
            let lexicon = Lexicon::load(&folder, manifest.inventory)?;
            Ok(Self { tensors: stored_weights(&folder, &manifest)?, lexicon, manifest, folder })
        };
        let start = read().context(refusal)?;
        // Other widths would throw its weights away.
        for ((name, width), (_, wanted)) in recipe.network.widths().into_iter().zip(start.manifest.network.widths()) {
            let file = &recipe.file;
            ensure!(
                width == wanted,
                "{file}:1: network.{name} must be {wanted}, as in the starting model; or leave network out"
            );
        }
        Ok(start)
    }

    /// Whether its finder of predicates and its chooser of senses would read the same features in the new model.
    pub fn shares_features(&self, vector_files: Vec<(&str, &[u8])>, lexicon: &Lexicon) -> bool {
        for (name, wanted) in vector_files {
            let Ok(stored) = self.folder.read(name) else { return false };
            if stored.as_ref() != wanted {
                return false;
            }
        }
        self.manifest.inventory == lexicon.inventory()
    }

    pub fn finder(&self) -> Result<Finder> {
        Finder::restore(&self.tensors)
    }

    pub fn sense_chooser(&self) -> Result<Option<SenseChooser>> {
        self.manifest.has_sense_chooser.then(|| SenseChooser::restore(&self.tensors)).transpose()
    }

    /// How it standardises an encoder's vectors, if it reads any.
    pub fn scaling(&self) -> Option<Scaling> {
        Scaling::restore(&self.tensors).ok()
    }

    /// Overwrites those of a tensor's `values` that this model has too. The new model's tree labels must begin with its.
    pub fn copy(&self, names: &TagNames, name: &str, shape: &[usize], values: &mut [f32]) -> candle_core::Result<()> {
        let Some(stored) = self.tensors.get(name) else { return Ok(()) };
        let new = MatrixShape::of(shape);
        let old = MatrixShape::of(stored.dims());
        let Some(Axes { rows, columns }) = self.axes(names, name, new, old) else { return Ok(()) };
        let stored: Vec<f32> = restore(&self.tensors, name)?.flatten_all()?.to_vec1()?;
        for (row, old_row) in values.chunks_exact_mut(new.columns).zip(rows) {
            let Some(old_row) = old_row.and_then(|place| stored.chunks_exact(old.columns).nth(place)) else { continue };
            for (value, column) in row.iter_mut().zip(&columns) {
                *value = column.and_then(|place| old_row.get(place).copied()).unwrap_or(*value);
            }
        }
        Ok(())
    }

    /// `None` where the two tensors have nothing in common.
    fn axes(&self, names: &TagNames, name: &str, new: MatrixShape, old: MatrixShape) -> Option<Axes> {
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
                return Some(Axes { rows: tags.clone(), columns: tags });
            }
            // The columns run through all tags, once for each of the scorer's inputs.
            let runs = old.columns / old_count;
            if new.rows != old.rows || new.columns != runs * tags.len() {
                return None;
            }
            let columns = (0..runs).flat_map(|run| tags.iter().map(move |tag| Some(run * old_count + (*tag)?)));
            return Some(Axes { rows: same_places(new.rows), columns: columns.collect() });
        }
        let rows = match name {
            "frames" => by_name(&names.frames, &old_names.frames, 1),
            "tags.traits" => by_name(&names.roles, &old_names.roles, 2),
            _ if new.rows == old.rows || name == "phrases" || name.ends_with(".labels") => same_places(old.rows),
            _ => return None,
        };
        if new.columns != old.columns {
            return None;
        }
        Some(Axes { rows, columns: same_places(new.columns) })
    }
}
