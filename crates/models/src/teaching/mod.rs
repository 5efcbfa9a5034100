//! A teacher's pass over plain text, which gives a parser or a role model more to learn from than a treebank has.

mod kept;
mod roles;
mod text;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

use self::kept::kept;
use self::text::Portion;
use crate::nn::folder::{Folder, Shipped};
use crate::nn::train::{Teaching, recipe_path};
use crate::nn::{Bits, Host};
use crate::parser::{Parser, TaughtSentence, Trees};
use crate::srl::Model;
use parselens_core::corpus::{DependencyTree, Inventory, RoleSentence};

/// Raised whenever a pass would keep something else for the same teacher and text.
const EDITION: u32 = 1;
/// A lone word teaches nothing, and a very long sentence is often a list or was split wrongly.
const SENTENCE_WORDS: std::ops::RangeInclusive<usize> = 2..=60;
const USUAL_PARSER: &str = "large";

/// What a pass needs besides the recipe.
pub struct School<'a> {
    pub parsers: &'static [Shipped],
    pub role_models: &'static [Shipped],
    pub host: &'a Host,
    /// Told how many of how many words are done.
    pub progress: &'a dyn Fn(usize, usize),
}

/// All that decides a kept file.
#[derive(Serialize)]
struct Sources<'a> {
    edition: u32,
    parser: &'a str,
    role_model: Option<&'a str>,
    bits: Option<Bits>,
    paragraphs: Vec<&'a str>,
}

/// A parser, and the text that it is to read.
struct Reading {
    parser: Parser,
    fingerprint: String,
    bits: Option<Bits>,
    portions: Vec<Portion>,
    folder: PathBuf,
}

impl Reading {
    fn new(folder: &Folder, teaching: &Teaching, base: &Path, host: &Host) -> Result<Self> {
        let parser = Parser::load(folder, host)?;
        Ok(Self {
            portions: text::portions(teaching, base, parser.is_english)?,
            parser,
            fingerprint: folder.fingerprint()?,
            bits: host.bits,
            folder: kept::usual_folder()?,
        })
    }

    fn sources<'a>(&'a self, portion: &'a Portion, role_model: Option<&'a str>) -> Sources<'a> {
        let paragraphs = portion.paragraphs.iter().map(|paragraph| paragraph.text.as_str()).collect();
        Sources { edition: EDITION, parser: &self.fingerprint, role_model, bits: self.bits, paragraphs }
    }

    fn parse(&self, portion: &Portion) -> Result<Vec<TaughtSentence>> {
        let mut sentences = self.parser.split(&portion.paragraphs, false)?;
        sentences.retain(|sentence| SENTENCE_WORDS.contains(&sentence.words().count()));
        Ok(self
            .parser
            .parse(sentences, Trees::WithPhrases)?
            .into_iter()
            .map(|parsed| TaughtSentence::of(parsed.parse))
            .collect())
    }

    /// Hands `take` each portion with its parsed sentences.
    fn run(
        &self,
        progress: &dyn Fn(usize, usize),
        mut take: impl FnMut(&Portion, Vec<TaughtSentence>) -> Result<()>,
    ) -> Result<()> {
        let total = self.portions.iter().map(|portion| portion.words).sum();
        let mut done = 0;
        progress(done, total);
        for portion in &self.portions {
            take(portion, kept(&self.folder, &self.sources(portion, None), || self.parse(portion))?)?;
            done += portion.words;
            progress(done, total);
        }
        Ok(())
    }
}

fn find(name: &str, base: &Path, shipped: &'static [Shipped]) -> Result<Folder> {
    Folder::named_or_at(name, &recipe_path(base, name)?, shipped)
}

impl School<'_> {
    /// What a parser is taught. `base` is the recipe's folder, and the teacher runs in the recipe's `bits`.
    pub fn trees(&self, teaching: &Teaching, base: &Path, bits: Option<Bits>) -> Result<Vec<TaughtSentence>> {
        let host = &self.host.with_bits(bits);
        let reading = Reading::new(&find(&teaching.teacher, base, self.parsers)?, teaching, base, host)?;
        let mut all = Vec::new();
        reading.run(self.progress, |_, sentences| {
            all.extend(sentences);
            Ok(())
        })?;
        ensure!(!all.is_empty(), "{}:1: the text has no sentence of 2 to 60 words", teaching.text[0]);
        Ok(all)
    }

    /// What a role model of this inventory is taught: the sentences that have predicates, each with its tree.
    pub fn roles(
        &self,
        teaching: &Teaching,
        base: &Path,
        bits: Option<Bits>,
        inventory: Inventory,
    ) -> Result<Vec<(RoleSentence, DependencyTree)>> {
        let host = &self.host.with_bits(bits);
        let folder = find(&teaching.teacher, base, self.role_models)?;
        let fingerprint = folder.fingerprint()?;
        let mut model = Model::load(&folder, host, None)?;
        ensure!(model.lexicon.inventory() == inventory, "{folder}:1: this teacher lacks {}'s roles", inventory.name());
        // A student would learn an argument that was left out as no argument.
        model.labeller.least_confidence = 0.0;
        let parser = find(teaching.parser.as_deref().unwrap_or(USUAL_PARSER), base, self.parsers)?;
        let reading = Reading::new(&parser, teaching, base, host)?;
        let mut all = Vec::new();
        reading.run(self.progress, |portion, sentences| {
            let sources = reading.sources(portion, Some(&fingerprint));
            let found = kept(&reading.folder, &sources, || roles::label(&model, &sentences))?;
            for (sentence, found) in sentences.iter().zip(found).filter(|(_, found)| !found.is_empty()) {
                all.push((roles::role_sentence(sentence, found), sentence.tree()));
            }
            Ok(())
        })?;
        ensure!(!all.is_empty(), "{}:1: the teacher finds no predicate in the text", teaching.text[0]);
        Ok(all)
    }
}
