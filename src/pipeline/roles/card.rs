//! What a user is told about a role model.

use serde::Serialize;
use utoipa::ToSchema;

use parselens_core::corpus::{DevScore, Inventory};
use parselens_models::nn::folder::Folder;
use parselens_models::srl::Manifest;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ModelCard {
    /// The value of the `model` parameter.
    pub name: String,
    pub description: String,
    pub inventory: Inventory,
    /// Whether it comes with Parselens.
    pub shipped: bool,
    /// The pretrained encoder that it reads words with.
    pub encoder: Option<String>,
    /// Whether it reads each predicate's sense from the sentence. Otherwise it takes the commonest.
    pub predicts_senses: bool,
    #[serde(skip)]
    pub has_adapters: bool,
    /// Why it cannot be used as things are; `null` if it can.
    #[serde(rename = "lack")]
    pub why_unusable: Option<String>,
    pub scores: Vec<DevScore>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ModelList {
    pub models: Vec<ModelCard>,
}

/// The manifest of `roberta` calls it the most accurate. It cannot be edited, since stored results are filed under its hash.
fn description<'a>(folder: &Folder, manifest: &'a Manifest) -> &'a str {
    match folder {
        Folder::Shipped(model) if model.name == "roberta" => "PropBank's roles from a frozen RoBERTa, as in the paper",
        _ => &manifest.description,
    }
}

impl ModelCard {
    pub fn new(name: &str, folder: &Folder, manifest: &Manifest, why_unusable: Option<String>) -> Self {
        Self {
            name: name.to_owned(),
            description: description(folder, manifest).to_owned(),
            inventory: manifest.inventory,
            shipped: matches!(folder, Folder::Shipped(_)),
            encoder: manifest.encoder().map(str::to_owned),
            predicts_senses: manifest.predicts_senses(),
            has_adapters: manifest.has_adapters(),
            why_unusable,
            scores: manifest.scores.clone(),
        }
    }
}
