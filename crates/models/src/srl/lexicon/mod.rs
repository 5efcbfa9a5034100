//! What predicates and roles mean, under PropBank or FrameNet.

pub mod framenet;
pub mod propbank;

use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Serialize;

use self::framenet::FrameTable;
use self::propbank::Rolesets;
use super::tagged::Tagged;
use crate::nn::folder::Folder;
use parselens_core::corpus::{Inventory, Proposition, Sense};

pub const FILE: &str = "lexicon.json.gz";

/// Endings that inflect a word, each with what may have stood there before.
const ENDINGS: [(&str, &str); 9] =
    [("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("ed", "e"), ("ed", ""), ("ied", "y"), ("ing", "e"), ("ing", "")];

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Lexicon {
    PropBank(Rolesets),
    FrameNet(Arc<FrameTable>),
}

/// The lemmas that a lower-cased word may inflect, judging by its ending alone, likeliest first.
fn stems(word: &str) -> impl Iterator<Item = String> {
    let stems =
        ENDINGS.iter().filter_map(move |(ending, before)| Some(format!("{}{before}", word.strip_suffix(ending)?)));
    let undoubled = ["ed", "ing"].into_iter().filter_map(move |ending| {
        let mut letters = word.strip_suffix(ending)?.chars();
        let last = letters.next_back()?;
        let stem = letters.as_str();
        if stem.ends_with(last) { Some(stem.to_owned()) } else { None }
    });
    stems.chain(undoubled)
}

/// The entries of a lemma in a table with names such as `give.01` and `give_up.v`.
fn of_lemma<'a, T>(
    table: &'a std::collections::BTreeMap<String, T>,
    lemma: &str,
) -> impl Iterator<Item = (&'a String, &'a T)> + use<'a, T> {
    // `/` and a backtick are the characters after `.` and `_`.
    let ranges =
        [('.', '/'), ('_', '`')].map(|(from, to)| table.range(format!("{lemma}{from}")..format!("{lemma}{to}")));
    ranges.into_iter().flatten()
}

impl Lexicon {
    pub fn load(folder: &Folder, inventory: Inventory) -> Result<Self> {
        let damaged = || format!("{FILE} is damaged");
        let json = std::io::read_to_string(flate2::read::GzDecoder::new(&*folder.read(FILE)?)).with_context(damaged)?;
        match inventory {
            Inventory::PropBank => serde_json::from_str(&json).map(Self::PropBank),
            Inventory::FrameNet => serde_json::from_str(&json).map(Self::FrameNet),
        }
        .with_context(damaged)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        packed.write_all(&serde_json::to_vec(self)?)?;
        Ok(packed.finish()?)
    }

    pub fn frames(&self) -> Option<&Arc<FrameTable>> {
        match self {
            Self::PropBank(_) => None,
            Self::FrameNet(frames) => Some(frames),
        }
    }

    pub fn inventory(&self) -> Inventory {
        self.frames().map_or(Inventory::PropBank, |_| Inventory::FrameNet)
    }

    /// The listed lemma that a lower-cased word inflects.
    pub fn stem(&self, word: &str) -> Option<String> {
        match self {
            Self::PropBank(rolesets) => rolesets.stem(word),
            Self::FrameNet(frames) => frames.stem(word),
        }
    }

    /// The lemma or lexical unit that the word at a position is filed under.
    pub fn lemma(&self, words: &[Tagged<'_>], at: usize) -> String {
        match self {
            Self::PropBank(rolesets) => rolesets.lemma(words[at].form, words[at].lemma),
            Self::FrameNet(frames) => frames.unit(words, at),
        }
    }

    /// The rolesets or frames that the word at a position may have, likeliest first.
    pub fn senses(&self, words: &[Tagged<'_>], at: usize) -> Vec<Sense> {
        match self {
            Self::PropBank(rolesets) => rolesets.senses(words[at].form, words[at].lemma),
            Self::FrameNet(frames) => frames.senses(words, at),
        }
    }

    /// Those, and after them the rarer ones that only a model which reads the sentence could pick.
    pub fn conceivable_senses(&self, words: &[Tagged<'_>], at: usize) -> Vec<Sense> {
        match self {
            Self::PropBank(rolesets) => rolesets.conceivable_senses(words[at].form, words[at].lemma),
            Self::FrameNet(frames) => frames.senses(words, at),
        }
    }

    /// The roleset or frame that a corpus gives a predicate.
    pub fn sense_of(&self, proposition: &Proposition) -> Option<String> {
        let sense = proposition.sense.as_ref()?;
        match self {
            Self::PropBank(_) => (sense != "XX").then(|| format!("{}.{sense}", proposition.lemma)),
            Self::FrameNet(_) => Some(sense.clone()),
        }
    }

    /// A sense that a file names, whether or not it is listed.
    pub fn named_sense(&self, name: &str) -> Sense {
        let gloss = match self {
            Self::PropBank(rolesets) => rolesets.gloss(name),
            Self::FrameNet(_) => "",
        };
        Sense { roleset: name.to_owned(), gloss: gloss.to_owned(), likelihood: 0.0 }
    }

    pub fn meaning(&self, roleset: Option<&str>, role: &str) -> Option<String> {
        match self {
            Self::PropBank(rolesets) => rolesets.meaning(roleset, role),
            Self::FrameNet(frames) => {
                let meaning = &frames.element(roleset?, role)?.meaning;
                if meaning.is_empty() { None } else { Some(meaning.clone()) }
            }
        }
    }

    /// Whether a frame's element is core. PropBank's roles are neither.
    pub fn is_core(&self, frame: Option<&str>, role: &str) -> Option<bool> {
        Some(self.frames()?.element(frame?, role)?.core)
    }
}
