//! A comparison of its own for a task on chosen or typed sentences, since a task is on all of its comparison's gold.

use super::material::MOST_SENTENCES;
use crate::app::activity::{Activity, Purpose};
use crate::app::lesson::{Copied, tree};
use crate::app::links::LinkContent;
use crate::app::{Error, NewComparison, Opened, Result, StoredSettings};
use crate::pipeline::Upload;
use parselens_core::corpus::{DependencyTree, Treebank, counted, grouped, is_well_formed};
use parselens_core::eval::Evaluation;
use parselens_core::formats::{InputFile, write};

/// Anyone who can read a comparison may copy this much of it.
const MOST_WORDS: usize = 50_000;

fn file(name: &str, treebank: &Treebank) -> InputFile {
    InputFile::new(name, write::conllu(treebank, 0..treebank.sentence_count()))
}

fn treebank<'a>(sentences: impl Iterator<Item = (&'a Copied, DependencyTree)>) -> Treebank {
    let mut treebank = Treebank::default();
    sentences.for_each(|(copied, tree)| copied.write(&tree, &mut treebank));
    treebank
}

fn named(name: &str, gold: InputFile, systems: Vec<InputFile>) -> NewComparison {
    let upload = Upload { gold: Some(gold), systems, ..Upload::default() };
    NewComparison { name: Some(name.chars().take(100).collect()), upload, settings: StoredSettings::None }
}

/// Gold's sentences with these indices. With `parsers`, it keeps those that one has wrong, and adds its trees.
pub fn from_sentences(opened: &Opened, sentences: &[usize], parsers: Option<&Evaluation>) -> Result<NewComparison> {
    let evaluation = &opened.evaluation;
    let gold = opened.evaluation.gold();
    let name = |count: usize| format!("{} of {}", counted(count, "sentence"), opened.record.name);
    if !evaluation.comparison.has_gold || sentences.is_empty() {
        return Err(Error::Invalid("a task needs at least one sentence with a gold tree".to_owned()));
    } else if let Some(parsers) = parsers {
        let copies = LinkContent::copy(parsers, Purpose::Exercise(Activity::FindError), sentences, None)?.sentences;
        let gold = treebank(copies.iter().filter_map(|copied| Some((copied, tree(copied.gold.as_ref()?)))));
        let parsed = treebank(copies.iter().map(|copied| (copied, copied.start(Some(Activity::FindError)))));
        return Ok(named(&name(copies.len()), file("gold.conllu", &gold), vec![file("parser.conllu", &parsed)]));
    }
    let words: usize = sentences.iter().map(|&sentence| gold.sentence(sentence).len()).sum();
    if sentences.len() > MOST_SENTENCES || words > MOST_WORDS {
        let sentences = grouped(MOST_SENTENCES);
        let words = grouped(MOST_WORDS);
        return Err(Error::TooLarge(format!(
            "a selection may have {sentences} sentences and {words} words; choose fewer, or make a task of the whole file under Files"
        )));
    }
    let gold = InputFile::new("gold.conllu", write::conllu(gold, sentences.iter().copied()));
    Ok(named(&name(sentences.len()), gold, Vec::new()))
}

/// The playground's trees become gold.
pub fn from_trees(sentences: &[Copied], trees: Vec<DependencyTree>) -> Result<NewComparison> {
    if let Some(index) = trees.iter().position(|tree| !is_well_formed(&tree.heads)) {
        let why = format!("first make sentence {} a tree: one root, no cycle, and a head for every word", index + 1);
        return Err(Error::Invalid(why));
    }
    // Where some arcs have no label, only heads can be marked.
    let is_labelled = trees.iter().flat_map(|tree| &tree.labels).all(|label| label != "_");
    let trees = trees.into_iter().map(|tree| match is_labelled {
        true => tree,
        false => DependencyTree { labels: vec!["_".to_owned(); tree.heads.len()], ..tree },
    });
    let name = sentences.first().map(Copied::text).unwrap_or_default().replace(char::is_control, " ");
    Ok(named(&name, file("gold.conllu", &treebank(sentences.iter().zip(trees))), Vec::new()))
}
