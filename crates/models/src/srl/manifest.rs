//! The file that makes a folder a model.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::graph::TreeLabels;
use super::input::Context;
use super::network::Architecture;
use super::tagset::TagNames;
use crate::nn::encoder::ROBERTA;
use crate::nn::folder::{Checksums, Folder, MANIFEST_FILE};
use crate::nn::hub::Hub;
use parselens_core::corpus::{DevScore, Inventory};

pub const FORMAT: &str = "parselens-srl";
/// Raised whenever an older program could no longer read a new folder. Every earlier version stays readable.
pub const VERSION: u32 = 2;
pub const NEEDS_LAYERS: &str = "it reads precomputed layers, which `srl eval` and `srl label` take with --layers";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub(super) format: String,
    pub(super) version: u32,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub scores: Vec<DevScore>,
    #[serde(default)]
    pub inventory: Inventory,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) context: Option<Context>,
    pub(super) network: Architecture,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) least_confidence: Option<f32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_sense_chooser: bool,
    #[serde(flatten)]
    pub(super) names: TagNames,
    pub(super) labels: TreeLabels,
    pub(super) checksums: Checksums,
}

impl Manifest {
    pub fn read(folder: &Folder) -> Result<Self> {
        let manifest: Self = folder.manifest(FORMAT, VERSION, "model")?;
        if let Some(fault) = manifest.network.fault() {
            bail!("{MANIFEST_FILE} is damaged: {fault}");
        }
        Ok(manifest)
    }

    /// The pretrained encoder that it reads words with.
    pub fn encoder(&self) -> Option<&'static str> {
        matches!(self.context, Some(Context::RobertaBase | Context::TunedRobertaBase)).then_some(ROBERTA.repository)
    }

    pub fn predicts_senses(&self) -> bool {
        self.has_sense_chooser || self.has_adapters()
    }

    pub fn has_adapters(&self) -> bool {
        self.context == Some(Context::TunedRobertaBase)
    }

    /// What stops it from labelling any sentence that it is given.
    pub fn why_unusable(&self, hub: &Hub) -> Option<String> {
        match self.context? {
            Context::RobertaBase | Context::TunedRobertaBase => (!hub.has(&ROBERTA)).then(|| ROBERTA.absence()),
            Context::Layers(_) => Some(NEEDS_LAYERS.to_owned()),
        }
    }
}
