//! Which role each of the network's tags stands for: a fixed list under PropBank, and the frame's elements under FrameNet.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, bail};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::lexicon::Lexicon;
use super::lexicon::framenet::{Element, FrameTable};
use super::network::{FrameRows, FrameSizes};
use super::tags;
use parselens_core::corpus::RoleSentence;

/// Rarer frames get no weights of their own, and so train those that unseen frames will use.
const FRAME_COUNT: usize = 3;
/// The first row of each table, for whatever it does not list.
const UNKNOWN: &str = "_";

/// The part of a manifest that names the tags.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TagNames {
    /// PropBank's roles, or the traits of FrameNet's elements: `core`, `/Buyer` and `Commerce_buy/Buyer`.
    pub roles: IndexSet<String>,
    /// The frames that have weights of their own.
    #[serde(default, skip_serializing_if = "IndexSet::is_empty")]
    pub frames: IndexSet<String>,
}

#[derive(Clone)]
pub struct Tagset {
    pub names: TagNames,
    pub frames: Option<Arc<FrameTable>>,
}

fn traits(frame: &str, element: &Element) -> [String; 3] {
    let kind = if element.core { "core" } else { "non-core" };
    [kind.to_owned(), format!("/{}", element.name), format!("{frame}/{}", element.name)]
}

impl Tagset {
    pub fn new(names: TagNames, lexicon: &Lexicon) -> Result<Self> {
        if names.frames.is_empty() != lexicon.frames().is_none() {
            bail!("its frames do not fit its inventory");
        }
        Ok(Self { names, frames: lexicon.frames().cloned() })
    }

    pub fn learn(corpus: &[RoleSentence], lexicon: &Lexicon) -> Result<Self> {
        let propositions = || corpus.iter().flat_map(|sentence| &sentence.propositions);
        let Some(table) = lexicon.frames() else {
            let roles: BTreeSet<_> =
                propositions().flat_map(|proposition| &proposition.arguments).map(|argument| &argument.role).collect();
            return Self::new(
                TagNames { roles: roles.into_iter().cloned().collect(), frames: IndexSet::new() },
                lexicon,
            );
        };
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        propositions()
            .filter_map(|proposition| proposition.sense.as_deref())
            .for_each(|frame| *counts.entry(frame).or_default() += 1);
        let mut names = TagNames { roles: [UNKNOWN.to_owned()].into(), frames: [UNKNOWN.to_owned()].into() };
        for (name, frame) in table.frames.iter().filter(|(name, _)| counts.get(name.as_str()) >= Some(&FRAME_COUNT)) {
            names.frames.insert(name.clone());
            names.roles.extend(frame.elements.iter().flat_map(|element| traits(name, element)));
        }
        Self::new(names, lexicon)
    }

    pub fn count(&self) -> usize {
        tags::count(self.frames.as_ref().map_or(self.names.roles.len(), |table| table.most_elements()))
    }

    pub fn frame_sizes(&self) -> Option<FrameSizes> {
        self.frames.as_ref().map(|_| FrameSizes { frames: self.names.frames.len(), traits: self.names.roles.len() })
    }

    fn elements(&self, frame: &str) -> &[Element] {
        self.frames.as_ref().and_then(|table| table.frames.get(frame)).map_or(&[], |frame| &frame.elements)
    }

    /// With `forget`, the frame is treated as one that training never saw.
    pub fn rows(&self, frame: &str, forget: bool) -> FrameRows {
        let name = if forget { UNKNOWN } else { frame };
        let row = |trait_name: String| self.names.roles.get_index_of(&trait_name).unwrap_or(0);
        FrameRows {
            row: self.names.frames.get_index_of(name).unwrap_or(0),
            elements: self.elements(frame).iter().map(|element| traits(name, element).map(row)).collect(),
        }
    }

    pub fn position(&self, frame: &str, role: &str) -> Option<usize> {
        match &self.frames {
            Some(table) => table.frames.get(frame)?.position(role),
            None => self.names.roles.get_index_of(role),
        }
    }

    /// The names of a predicate's roles, in the order of its spans. A frame element that recurs is a further piece.
    pub fn name(&self, frame: &str, roles: &[usize]) -> Vec<String> {
        let name = |(place, &role): (usize, &usize)| match self.elements(frame).get(role) {
            Some(element) if roles[..place].contains(&role) => format!("C-{}", element.name),
            Some(element) => element.name.clone(),
            None => self.names.roles.get_index(role).cloned().unwrap_or_default(),
        };
        roles.iter().enumerate().map(name).collect()
    }
}
