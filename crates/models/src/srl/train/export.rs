//! Writes a run's best weights as a model folder.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use candle_core::Device;

use super::input::WordFiles;
use super::lessons::Lessons;
use super::start::StartingModel;
use crate::nn::folder::{Checksums, write_manifest};
use crate::nn::storage::{Tensors, stored_parameters};
use crate::nn::train::Stream;
use crate::srl::input::Input;
use crate::srl::lexicon;
use crate::srl::manifest::{FORMAT, Manifest, VERSION};
use crate::srl::model::{WEIGHTS_FILE, sizes};
use crate::srl::network::Network;
use crate::srl::predicates::Finder;
use crate::srl::sense_chooser::SenseChooser;
use parselens_core::corpus::DevScore;

/// Scores the weights as they are stored. A model with static vectors also learns its predicates and senses here.
pub fn write_model(
    lessons: &Lessons,
    input: &Arc<Input>,
    files: &WordFiles,
    mut tensors: Tensors,
    device: &Device,
    folder: &Path,
) -> Result<()> {
    let Lessons { recipe, labels, tagset, .. } = lessons;
    let network =
        Network::new(&recipe.network, sizes(input, labels, tagset), &mut stored_parameters(&tensors, device))?;
    let (_, scores) = lessons.score(network, input)?;
    if let Some(scaling) = input.scaling() {
        scaling.store(&mut tensors)?;
    }
    let mut has_sense_chooser = false;
    if let WordFiles::Vectors(_, vectors) = files {
        let random = &mut recipe.plan().random(Stream::Other);
        let Lessons { train, text, lexicon, .. } = lessons;
        let start = lessons.start.as_deref().filter(|start| start.shares_features(files.named(), lexicon));
        let finder = start.map(StartingModel::finder).transpose()?;
        Finder::learn(finder, &train.sentences, &text.sentences, lexicon, vectors, random).store(&mut tensors)?;
        let chooser = start.map(StartingModel::sense_chooser).transpose()?.flatten();
        let learn = || SenseChooser::learn(chooser, &train.sentences, &text.sentences, lexicon, vectors, random);
        if let Some(chooser) = lessons.lexicon.frames().is_none().then(learn).flatten() {
            chooser.store(&mut tensors)?;
            has_sense_chooser = true;
        }
    }
    let mut checksums = Checksums::default();
    checksums.write(folder, WEIGHTS_FILE, &safetensors::serialize(tensors, None)?)?;
    checksums.write(folder, lexicon::FILE, &lessons.lexicon.to_bytes()?)?;
    for (file, bytes) in files.named() {
        checksums.write(folder, file, bytes)?;
    }
    let manifest = Manifest {
        format: FORMAT.to_owned(),
        version: VERSION,
        description: recipe.description.clone(),
        scores: scores.into_iter().map(|score| DevScore { f1: (score.f1 * 100.0).round() / 100.0, ..score }).collect(),
        inventory: lessons.lexicon.inventory(),
        context: input.context(),
        network: recipe.network.clone(),
        least_confidence: recipe.least_confidence,
        has_sense_chooser,
        names: tagset.names.clone(),
        labels: labels.clone(),
        checksums,
    };
    write_manifest(folder, &manifest)
}
