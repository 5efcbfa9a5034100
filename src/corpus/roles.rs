//! Predicates and their semantic roles.

use serde::{Deserialize, Serialize};

use super::PhraseTree;

/// How far the model relies on the tree.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Trust {
    /// Show what the tree says, errors included.
    #[default]
    Follow,
    /// Give the best roles from a tree that may be wrong.
    Doubt,
}

impl Trust {
    pub fn name(self) -> &'static str {
        if self == Self::Follow { "follow" } else { "doubt" }
    }
}

/// Whose names the roles have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Inventory {
    #[default]
    PropBank,
    FrameNet,
}

impl Inventory {
    /// A file's, judged by whether most of its predicates have frames.
    pub fn of(corpus: &[RoleSentence]) -> Self {
        let all = || corpus.iter().flat_map(|sentence| &sentence.propositions);
        if 2 * all().filter_map(Proposition::frame).count() > all().count() { Self::FrameNet } else { Self::PropBank }
    }

    pub fn name(self) -> &'static str {
        if self == Self::PropBank { "PropBank" } else { "FrameNet" }
    }
}

/// A span of words, counted from 0 and inclusive, that plays a role. A `C-` piece is an argument of its own here.
#[derive(Debug, Clone, PartialEq)]
pub struct Argument {
    pub role: String,
    pub start: usize,
    pub end: usize,
    /// The model's probability for exactly this span and role; `None` for roles read from a file.
    pub confidence: Option<f32>,
}

impl Argument {
    /// To three decimals, which is as far as two devices agree.
    pub fn rounded_confidence(&self) -> f64 {
        (f64::from(self.confidence.unwrap_or(1.0)) * 1000.0).round() / 1000.0
    }

    /// Whether this span is the predicate itself, or a piece of it.
    pub fn is_predicate(&self) -> bool {
        matches!(self.role.as_str(), "V" | "C-V")
    }
}

/// One predicate with its arguments, in the order of the sentence. The predicate's own `V` span is among them.
#[derive(Debug, Clone, PartialEq)]
pub struct Proposition {
    /// The predicate's word, counted from 0.
    pub predicate: usize,
    pub lemma: String,
    /// The roleset's number, as `01` in `buy.01`, or the frame, where the file gives one.
    pub sense: Option<String>,
    pub arguments: Vec<Argument>,
}

impl Proposition {
    /// The sense, if it is a name. PropBank's are numbers, or codes such as `LV`.
    pub fn frame(&self) -> Option<&str> {
        self.sense
            .as_deref()
            .filter(|sense| sense.len() > 2 && sense.starts_with(char::is_alphabetic) && !sense.contains('.'))
    }
}

/// A sentence of a role-annotated corpus.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RoleSentence {
    /// The line of its first word.
    pub line: usize,
    /// A props file has no words, and gives `_` for each.
    pub words: Vec<String>,
    pub tags: Vec<String>,
    pub phrases: Option<PhraseTree>,
    pub propositions: Vec<Proposition>,
}

impl RoleSentence {
    pub fn has_words(&self) -> bool {
        self.words.iter().any(|word| word != "_")
    }
}
