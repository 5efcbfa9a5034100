//! One run of the network: its pass, its dropout, and what it records.

use serde::{Deserialize, Serialize};

use crate::nn::{Backend, Pass};

/// The share of values dropped in training.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dropout {
    pub words: f32,
    pub recurrent: f32,
    /// On the inputs of the GCN stages and the scorer.
    pub layers: f32,
    /// Tree labels replaced by "unknown", which is how that label is learnt.
    pub labels: f32,
    /// Frames treated as unseen, so that what frames share is learnt well.
    #[serde(default)]
    pub frames: f32,
}

/// How far the gate on one edge is open, from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub struct EdgeGate {
    pub from: usize,
    pub to: usize,
    pub gate: f32,
}

pub struct Run {
    pub pass: Pass,
    pub dropout: Dropout,
    /// When set, each GCN stage adds its gates.
    pub gates: Option<Vec<Vec<EdgeGate>>>,
}

impl Run {
    pub fn new(pass: Pass, dropout: Dropout) -> Self {
        Self { pass, dropout, gates: None }
    }

    pub fn labelling(backend: Backend) -> Self {
        Self::new(Pass::inference(backend), Dropout::default())
    }
}
