//! The file that makes a folder a model.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::folder::{Folder, MANIFEST_FILE};
use super::graph::Labels;
use super::input::Context;
use super::input::encoder::ROBERTA;
use super::input::hub::Hub;
use super::network::Architecture;
use super::tagset::Names;
use crate::corpus::Inventory;
use crate::eval::model_card::{DevScore, ModelCard};

pub const FORMAT: &str = "parselens-srl";
/// Raised whenever an older program could no longer read a new folder. Every earlier version stays readable.
pub const VERSION: u32 = 1;
pub const NEEDS_LAYERS: &str = "it reads precomputed layers, which `srl eval` and `srl label` take with --layers";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub(super) format: String,
    pub(super) version: u32,
    #[serde(default)]
    pub(super) description: String,
    #[serde(default)]
    pub(super) scores: Vec<DevScore>,
    #[serde(default)]
    pub(super) inventory: Inventory,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) context: Option<Context>,
    pub(super) network: Architecture,
    #[serde(flatten)]
    pub(super) names: Names,
    pub(super) labels: Labels,
    /// BLAKE3 of each other file.
    pub(super) checksums: BTreeMap<String, String>,
}

impl Manifest {
    pub fn read(folder: &Folder) -> Result<Self> {
        let json: serde_json::Value = serde_json::from_slice(&folder.read(MANIFEST_FILE)?)
            .with_context(|| format!("{MANIFEST_FILE} is not JSON"))?;
        match (json["format"].as_str(), json["version"].as_u64()) {
            (Some(FORMAT), Some(version)) if version <= u64::from(VERSION) => {}
            (Some(FORMAT), Some(version)) => {
                bail!("it has format version {version}, and this program reads up to {VERSION}; upgrade Parselens")
            }
            _ => bail!("{MANIFEST_FILE} is not that of a Parselens model"),
        }
        let manifest: Self = serde_json::from_value(json).with_context(|| format!("{MANIFEST_FILE} is damaged"))?;
        if let Some(fault) = manifest.network.fault() {
            bail!("{MANIFEST_FILE} is damaged: {fault}");
        }
        Ok(manifest)
    }

    pub(super) fn check(&self, file: &str, bytes: &[u8]) -> Result<()> {
        let is_intact = self.checksums.get(file) == Some(&blake3::hash(bytes).to_string());
        ensure!(is_intact, "{file} is damaged: it does not have the checksum in {MANIFEST_FILE}");
        Ok(())
    }

    pub fn card(&self, name: &str, folder: &Folder, hub: &Hub) -> ModelCard {
        let lack = self.context.and_then(|context| match context {
            Context::RobertaBase => (!hub.has(&ROBERTA)).then(|| ROBERTA.absence()),
            Context::Layers(_) => Some(NEEDS_LAYERS.to_owned()),
        });
        ModelCard {
            name: name.to_owned(),
            description: self.description.clone(),
            inventory: self.inventory,
            shipped: matches!(folder, Folder::Shipped(_)),
            encoder: (self.context == Some(Context::RobertaBase)).then(|| ROBERTA.repository.to_owned()),
            lack,
            scores: self.scores.clone(),
        }
    }
}
