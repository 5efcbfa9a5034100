//! What a person says that a word's analysis should be.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A word's arc. The other columns are left as they are unless given.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Amendment {
    /// The head's id: 0 for the root, and words from 1.
    pub head: usize,
    pub label: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upos: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lemma: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feats: Option<String>,
}

impl Amendment {
    pub fn arc(head: usize, label: &str) -> Self {
        Self { head, label: label.to_owned(), upos: None, lemma: None, feats: None }
    }

    /// Says why it cannot stand for the word `id` of a sentence of `length` words, if so.
    pub fn check(&self, id: usize, length: usize) -> Result<(), String> {
        const LONGEST: usize = 500;
        if self.head > length || self.head == id {
            return Err(format!("the head must be 0, or another word's id up to {length}"));
        }
        for (name, value) in [
            ("label", Some(&self.label)),
            ("upos", self.upos.as_ref()),
            ("lemma", self.lemma.as_ref()),
            ("feats", self.feats.as_ref()),
        ] {
            let Some(value) = value else { continue };
            let is_barred = |character: char| character.is_control() || character.is_whitespace() && name != "lemma";
            if value.is_empty() || value.trim() != value || value.len() > LONGEST || value.contains(is_barred) {
                return Err(format!(
                    "the {name} must have 1 to {LONGEST} bytes, and no tab, line break or stray space"
                ));
            }
        }
        if self.label.contains('|') { Err("a label cannot hold '|'".to_owned()) } else { Ok(()) }
    }
}
