//! Writes a run's best weights as a model folder.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::adam::Weight;
use super::data::Data;
use super::{Recipe, Stream, Trainer};
use crate::corpus::Inventory;
use crate::eval::model_card::DevScore;
use crate::formats::{self, InputFile, Limits};
use crate::srl::folder::MANIFEST_FILE;
use crate::srl::input::Input;
use crate::srl::lexicon::framenet::Frames;
use crate::srl::lexicon::propbank::Rolesets;
use crate::srl::lexicon::{self, Lexicon};
use crate::srl::manifest::{FORMAT, Manifest, VERSION};
use crate::srl::model::WEIGHTS_FILE;
use crate::srl::predicates::Finder;
use crate::srl::storage::{Tensors, quantise, restore};

/// Read before training starts, so that a wrong path does not show only at the end.
pub fn lexicon(recipe: &Recipe, train: &Data, dev: &Data) -> Result<Lexicon> {
    let read = |path: &String| -> Result<(String, String)> {
        let file = InputFile::open(&recipe.path(path)?, &Limits::widest())?;
        Ok((file.name.clone(), formats::read_text(&file, &Limits::widest())?))
    };
    if let Some((file, text)) = recipe.frames.as_ref().map(read).transpose()? {
        let mut frames = Frames::read(&file, &text)?;
        [train, dev].into_iter().try_for_each(|corpus| frames.check(&corpus.file, &corpus.sentences))?;
        frames.learn(&train.sentences);
        return Ok(Lexicon::FrameNet(Arc::new(frames)));
    }
    ensure!(
        Inventory::of(&train.sentences) == Inventory::PropBank,
        "{}:1: this corpus has frames, so the recipe needs a table of them under `frames`",
        train.file
    );
    let table = recipe.rolesets.as_ref().map(read).transpose()?;
    let table = table.as_ref().map(|(file, text)| (file.as_str(), text.as_str()));
    Ok(Lexicon::PropBank(Rolesets::learn(&train.sentences, table)?))
}

impl Trainer {
    /// Also trains the predicate finder, and scores the weights as they are stored.
    pub fn export(&self, folder: &Path) -> Result<()> {
        self.write(folder).with_context(|| format!("the model cannot be written to {}", folder.display()))
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let mut tensors = Tensors::new();
        for (weight, values) in self.state.weights.iter().zip(&self.state.best) {
            quantise(&weight.name, &weight.shape, values, &mut tensors)?;
        }
        let stored = |weight: &Weight| restore(&tensors, &weight.name)?.to_device(&self.device);
        let scores = self.dev_scores(&self.state.weights.iter().map(stored).collect::<Result<Vec<_>, _>>()?)?;
        if let Input::Encoded(_, scaling) = &*self.input {
            scaling.store(&mut tensors)?;
        }
        Finder::learn(&self.train.sentences, &self.lexicon, &self.vectors, &mut self.random(Stream::Finder))
            .store(&mut tensors)?;
        std::fs::create_dir_all(folder)?;
        candle_core::safetensors::save(&tensors, folder.join(WEIGHTS_FILE))?;
        std::fs::write(folder.join(lexicon::FILE), self.lexicon.to_bytes()?)?;
        // safetensors writes through a temporary file that only its owner can read.
        std::fs::set_permissions(folder.join(WEIGHTS_FILE), folder.join(lexicon::FILE).metadata()?.permissions())?;
        self.vector_files.write(folder)?;
        let files = [WEIGHTS_FILE, lexicon::FILE].into_iter().chain(self.vector_files.0.iter().map(|&(name, _)| name));
        let checksum = |file: &str| Ok((file.to_owned(), blake3::hash(&std::fs::read(folder.join(file))?).to_string()));
        let manifest = Manifest {
            format: FORMAT.to_owned(),
            version: VERSION,
            description: self.recipe.description.clone(),
            scores: scores.into_iter().map(|own| DevScore { f1: (own.f1 * 100.0).round() / 100.0, ..own }).collect(),
            inventory: self.lexicon.inventory(),
            context: self.input.context(),
            network: self.recipe.network.clone(),
            names: self.tagset.names.clone(),
            labels: self.labels.clone(),
            checksums: files.map(checksum).collect::<Result<_>>()?,
        };
        Ok(std::fs::write(folder.join(MANIFEST_FILE), serde_json::to_string_pretty(&manifest)? + "\n")?)
    }
}
