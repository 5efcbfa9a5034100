//! What a user is told about a parser.

use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use crate::pipeline::roles::DEFAULT_MODEL;
use parselens_models::nn::folder::Folder;
use parselens_models::parser::Manifest;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ParserCard {
    /// The value of `parser`.
    pub name: String,
    pub description: String,
    /// Whether it comes with Parselens.
    pub shipped: bool,
    /// Whether it learnt from English, and so whether the shipped role models suit its trees.
    pub english: bool,
    /// Whether it gives phrase trees too.
    pub phrases: bool,
    /// The pretrained encoder that must be downloaded for it.
    pub encoder: Option<String>,
    /// Why it cannot be used as things are; `null` if it can.
    #[serde(rename = "lack")]
    pub why_unusable: Option<String>,
    /// On its dev set: `tokens` and `sentences` from raw text, and the others from gold's words.
    #[schema(value_type = HashMap<String, f64>)]
    pub scores: IndexMap<String, f64>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ParserList {
    pub parsers: Vec<ParserCard>,
}

/// The role model for an English parser's trees, unless another is asked for. `large` has encoded the words already.
pub fn usual_model(parser: &str) -> &'static str {
    if parser == "large" { "large" } else { DEFAULT_MODEL }
}

impl ParserCard {
    pub fn new(name: &str, folder: &Folder, manifest: &Manifest, why_unusable: Option<String>) -> Self {
        Self {
            name: name.to_owned(),
            encoder: manifest.download().map(str::to_owned),
            why_unusable,
            description: manifest.description.clone(),
            shipped: matches!(folder, Folder::Shipped(_)),
            english: manifest.is_english,
            phrases: manifest.has_phrases,
            scores: manifest.scores.clone(),
        }
    }
}
