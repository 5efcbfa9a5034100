//! Pairs files with treebanks by what they hold, where their names do not tell.

use std::cell::OnceCell;

use super::pairing::{Matcher, Pairing};
use parselens_core::corpus::spelling::sentence_key;
use parselens_core::formats::listing::ListedFile;
use parselens_core::formats::{self, Choices, Field, Limits, Settled, Side};

/// One of a file's first few words has a head below this.
const FIRST_HEADS: usize = 50;

/// How a file of trees begins.
struct Opening {
    /// Its first few words, without spaces.
    text: String,
    checksum: blake3::Hash,
}

impl Opening {
    /// `None` unless it holds dependency trees.
    fn of(entry: &ListedFile, limits: &Limits) -> Option<Self> {
        let file = entry.open(limits).ok()?;
        let preview = formats::preview(&file, &Choices::default(), Side::System { gold: None }, limits).ok()?;
        let Settled::Trees(layout) = preview.settled.ok()? else { return None };
        let cells = |wanted: Field| {
            let column = layout.columns.iter().position(|&field| field == wanted);
            preview.rows.iter().filter_map(move |row| Some(row.get(column?)?.as_str()))
        };
        // A scorer's report can look like a table too.
        cells(Field::Head).find(|head| head.parse::<usize>().is_ok_and(|head| head < FIRST_HEADS))?;
        let text = sentence_key(cells(Field::Form));
        Some(Self { text, checksum: blake3::hash(&file.bytes) })
    }

    /// The two may be split into words differently.
    fn has_text_of(&self, other: &Self) -> bool {
        self.text.starts_with(&other.text) || other.text.starts_with(&self.text)
    }
}

pub struct Pairer<'a> {
    pub names: Matcher,
    /// Each is read when it is first needed.
    gold: Vec<(&'a ListedFile, OnceCell<Option<Opening>>)>,
    limits: &'a Limits,
}

impl<'a> Pairer<'a> {
    /// From each treebank's name and gold file.
    pub fn new(treebanks: &[(&str, &'a ListedFile)], limits: &'a Limits) -> Self {
        let names = Matcher::new(treebanks.iter().map(|&(name, entry)| (name, entry.path.as_str())));
        Self { names, gold: treebanks.iter().map(|&(_, entry)| (entry, OnceCell::new())).collect(), limits }
    }

    pub fn is_of_one_treebank(&self) -> bool {
        self.gold.len() == 1
    }

    fn gold(&self, treebank: usize) -> Option<&Opening> {
        let (entry, opening) = &self.gold[treebank];
        opening.get_or_init(|| Opening::of(entry, self.limits)).as_ref()
    }

    fn is_copy(&self, opening: &Opening, treebank: usize) -> bool {
        self.gold(treebank).is_some_and(|gold| gold.checksum == opening.checksum)
    }

    /// `paths` are those of `entries` within their run.
    pub fn pair(&self, entries: &[&ListedFile], paths: &[&str]) -> Pairing {
        let opening = |file: usize| Opening::of(entries[file], self.limits);
        let is_output = |file, treebank| opening(file).is_some_and(|opening| !self.is_copy(&opening, treebank));
        let mut pairing = self.names.pair_outputs(paths, is_output);
        let is_gap: Vec<bool> = pairing.outputs.iter().map(Vec::is_empty).collect();
        if !is_gap.contains(&true) {
            return pairing;
        }
        for file in (0..paths.len()).filter(|&file| !self.names.names_a_treebank(paths[file])) {
            let Some(opening) = opening(file) else { continue };
            let has_text = |&treebank: &usize| self.gold(treebank).is_some_and(|gold| opening.has_text_of(gold));
            let fitting: Vec<usize> = (0..self.gold.len()).filter(has_text).collect();
            if let [treebank] = fitting[..]
                && is_gap[treebank]
                && !self.is_copy(&opening, treebank)
            {
                pairing.outputs[treebank].push(file);
            }
        }
        pairing
    }
}
