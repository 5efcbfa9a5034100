//! What a user is told about a role model.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::corpus::{Inventory, Trust};

/// Labelled span F1 on a model's dev set, with gold predicates. Under FrameNet, a core element counts twice.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct DevScore {
    pub trees: String,
    pub trust: Trust,
    pub f1: f64,
}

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
    /// Why it cannot be used as things are; `null` if it can.
    pub lack: Option<String>,
    pub scores: Vec<DevScore>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ModelList {
    pub models: Vec<ModelCard>,
}
