//! A recipe's corpora in memory, and the order in which an epoch visits them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use rand::Rng;
use rand::seq::SliceRandom;

use super::recipe::{Corpus, Recipe, TreeSource};
use crate::srl::graph::{Tree, TreeLabels, phrases_for};
use crate::srl::network::SyntaxLayer;
use crate::srl::trees::{own_trees, trees_from};
use parselens_core::corpus::RoleSentence;
use parselens_core::formats::{self, Choices, Limits};

pub struct Data {
    pub file: String,
    pub sentences: Vec<RoleSentence>,
    /// Each source with its tree for every sentence.
    pub sources: Vec<(TreeSource, Vec<Tree>)>,
}

/// Something to learn from a sentence.
#[derive(Debug, Clone, Copy)]
pub struct Item {
    pub sentence: usize,
    /// The proposition whose roles to learn. Without one: which words are predicates, and their senses.
    pub proposition: Option<usize>,
}

/// A tree for each sentence. `from` is as in a recipe's source, and `file` names the corpus.
pub fn read_trees(recipe: &Recipe, from: &str, file: &str, sentences: &[RoleSentence]) -> Result<Vec<Tree>> {
    let limits = Limits::widest();
    Ok(match from {
        "phrases" => own_trees(sentences),
        "none" => vec![Tree::None; sentences.len()],
        path => {
            let trees = formats::InputFile::open(&recipe.path(path)?, &limits)?;
            let read = formats::read_any(&trees, &Choices::default(), formats::Side::System { gold: None }, &limits)?;
            trees_from(sentences, file, &read, &trees.name)?
        }
    })
}

impl Data {
    pub fn load(recipe: &Recipe, corpus: &Corpus) -> Result<Self> {
        let limits = Limits::widest();
        let file = formats::InputFile::open(&recipe.path(&corpus.corpus)?, &limits)?;
        let sentences = formats::read_roles(&file, &limits)?.sentences;
        ensure!(
            sentences.iter().any(|sentence| !sentence.propositions.is_empty()),
            "{}:1: the corpus has no predicates",
            file.name
        );
        ensure!(
            sentences.iter().flat_map(|sentence| &sentence.words).any(|word| word != "_"),
            "{}:1: the corpus has no words",
            file.name
        );
        let trees = |source: &TreeSource| -> Result<(TreeSource, Vec<Tree>)> {
            let mut trees = read_trees(recipe, &source.from, &file.name, &sentences)?;
            ensure!(
                recipe.network.syntax != SyntaxLayer::DependencyGcn
                    || !trees.iter().any(|tree| matches!(tree, Tree::Phrases(_))),
                "{}:1: a dependency GCN cannot read the phrase trees from '{}'; give it a file of dependency trees",
                file.name,
                source.from
            );
            if source.unlabelled {
                for tree in &mut trees {
                    if let Tree::Dependencies(tree) = tree {
                        tree.labels.fill("_".to_owned());
                    }
                }
            }
            Ok((source.clone(), trees))
        };
        Ok(Self { sources: corpus.trees.iter().map(trees).collect::<Result<_>>()?, sentences, file: file.name })
    }

    /// Tells whether a checkpoint was made with these sentences and trees.
    pub fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for sentence in &self.sentences {
            let arguments = sentence.propositions.iter().flat_map(|proposition| {
                proposition.arguments.iter().map(move |argument| {
                    (proposition.predicate, &proposition.sense, &argument.role, argument.start, argument.end)
                })
            });
            hasher.update(format!("{:?}{:?}", sentence.words, arguments.collect::<Vec<_>>()).as_bytes());
        }
        for tree in self.sources.iter().flat_map(|(_, trees)| trees) {
            hasher.update(format!("{tree:?}").as_bytes());
        }
        hasher.finalize().to_string()
    }

    pub fn labels(&self, recipe: &Recipe) -> TreeLabels {
        let mut counts = BTreeMap::new();
        for (sentence, tree) in self.sources.iter().flat_map(|(_, trees)| self.sentences.iter().zip(trees)) {
            for phrase in phrases_for(recipe.network.syntax, &sentence.words, tree).into_owned() {
                *counts.entry(phrase.label).or_default() += 1;
            }
        }
        TreeLabels::learn(counts, recipe.training.label_count)
    }

    pub fn items(&self, sentence: usize, finds_predicates: bool) -> impl Iterator<Item = Item> + use<> {
        let roles = (0..self.sentences[sentence].propositions.len()).map(Some);
        let finding = if finds_predicates { Some(None) } else { None };
        roles.chain(finding).map(move |proposition| Item { sentence, proposition })
    }

    /// Every item once, in random batches that are each sorted longest first.
    ///
    /// Sequences are packed without padding, so lengths need only be roughly alike. Sorting within small pools does that,
    /// and seldom puts two predicates of one sentence in a batch.
    pub fn batches(&self, size: usize, finds_predicates: bool, random: &mut impl Rng) -> Vec<Vec<Item>> {
        const POOL: usize = 8;
        let mut items: Vec<Item> =
            (0..self.sentences.len()).flat_map(|sentence| self.items(sentence, finds_predicates)).collect();
        items.shuffle(random);
        for pool in items.chunks_mut(size.saturating_mul(POOL)) {
            pool.sort_by_key(|item| Reverse(self.sentences[item.sentence].words.len()));
        }
        let mut batches: Vec<Vec<Item>> = items.chunks(size).map(<[Item]>::to_vec).collect();
        batches.shuffle(random);
        batches
    }
}
