//! The file that makes a folder a parser.

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::network::Architecture;
use crate::nn::Bits;
use crate::nn::encoder::ROBERTA;
use crate::nn::encoder::tuned::ADAPTERS_FILE;
use crate::nn::folder::{Checksums, Folder, MANIFEST_FILE};
use crate::nn::hub::Hub;
use crate::nn::transformer::Config;

pub const FORMAT: &str = "parselens-parser";
/// Raised whenever an older program could no longer read a new folder. Every earlier version stays readable.
pub const VERSION: u32 = 1;

/// Percentages, by name.
pub type Figures = IndexMap<String, f64>;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: String,
    pub version: u32,
    pub description: String,
    pub scores: Figures,
    pub is_english: bool,
    pub has_phrases: bool,
    pub encoder: Config,
    pub network: Architecture,
    pub temperature: f32,
    /// What it was trained in, and so runs in.
    #[serde(default = "usual_bits")]
    pub bits: Bits,
    pub checksums: Checksums,
}

pub fn usual_bits() -> Bits {
    Bits::Sixteen
}

impl Manifest {
    pub fn read(folder: &Folder) -> Result<Self> {
        let manifest: Self = folder.manifest(FORMAT, VERSION, "parser")?;
        manifest.encoder.check().with_context(|| format!("{MANIFEST_FILE} is damaged"))?;
        ensure!(manifest.temperature > 0.0, "{MANIFEST_FILE} is damaged: the temperature must be above 0");
        Ok(manifest)
    }

    /// Whether the folder holds only adapters for RoBERTa-base, and not a whole encoder.
    pub fn has_adapters(&self) -> bool {
        self.checksums.lists(ADAPTERS_FILE)
    }

    /// The pretrained encoder that must be downloaded for it.
    pub fn download(&self) -> Option<&'static str> {
        self.has_adapters().then_some(ROBERTA.repository)
    }

    pub fn why_unusable(&self, hub: &Hub) -> Option<String> {
        (self.has_adapters() && !hub.has(&ROBERTA)).then(|| ROBERTA.absence())
    }
}
