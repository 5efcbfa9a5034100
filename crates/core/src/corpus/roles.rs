//! Predicates and their semantic roles.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{PhraseTree, Treebank, choice};

choice! {
    /// How far the model relies on the tree.
    pub enum Trust {
        /// Show what the tree says, errors included.
        Follow = "follow",
        /// Give the best roles from a tree that may be wrong.
        Doubt = "doubt",
    }
}

/// Labelled span F1 on a model's dev set, with gold predicates. Under FrameNet, a core element counts twice.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct DevScore {
    pub trees: String,
    pub trust: Trust,
    pub f1: f64,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Sense {
    /// Such as `buy.01`, or under FrameNet `Commerce_buy`.
    pub roleset: String,
    pub gloss: String,
    /// From 0 to 1: by the training corpus's counts, or by a model that reads the sentence.
    #[serde(skip)]
    pub likelihood: f32,
}

impl Sense {
    /// Below this, a sense is only a guess, and its roles are explained in general terms.
    const SURE: f32 = 0.85;

    pub fn is_guess(&self) -> bool {
        self.likelihood < Self::SURE
    }
}

/// Whose names the roles have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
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
    /// To three decimals. Later ones depend on the processor, and on the batch.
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
    /// Whether a model gave the sense, and was not sure of it.
    pub is_sense_guessed: bool,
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
    /// A treebank's sentence with nothing but its words and tags: its own, or else the universal ones.
    pub fn of(treebank: &Treebank, sentence: usize) -> Self {
        let words = || treebank.sentence(sentence).map(|word| treebank.word(word));
        Self {
            line: treebank.line(treebank.sentence(sentence).start),
            words: words().map(|word| word.form.to_owned()).collect(),
            tags: words().map(|word| if word.xpos == "_" { word.upos } else { word.xpos }.to_owned()).collect(),
            ..Self::default()
        }
    }

    pub fn has_words(&self) -> bool {
        self.words.iter().any(|word| word != "_")
    }
}
