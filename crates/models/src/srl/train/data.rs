//! A recipe's corpora in memory.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::recipe::{Corpus, Recipe, TreeSource};
use crate::srl::graph::{Tree, TreeLabels, Trust, phrases_for};
use crate::srl::network::SyntaxLayer;
use crate::srl::trees::{own_trees, trees_from};
use parselens_core::corpus::{DependencyTree, RoleSentence};
use parselens_core::formats::{self, Choices, Limits};

pub struct Data {
    pub file: String,
    pub sentences: Vec<RoleSentence>,
    /// Each source with its tree for every sentence.
    pub sources: Vec<(TreeSource, Vec<Tree>)>,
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

    /// A teacher's sentences, with its parser's trees. The roles were found on these, so there is nothing to doubt.
    pub fn of_taught(recipe: &Recipe, taught: Vec<(RoleSentence, DependencyTree)>) -> Self {
        let source = |from: &str, trust: Trust, share: f64| TreeSource {
            from: from.to_owned(),
            name: None,
            trust,
            unlabelled: false,
            share,
            teacher: None,
        };
        let (sentences, trees): (Vec<_>, Vec<_>) = taught.into_iter().unzip();
        let mut sources = vec![
            (source("dependencies", Trust::Follow, 70.0), trees.into_iter().map(Tree::Dependencies).collect()),
            (source("none", Trust::Doubt, 15.0), vec![Tree::None; sentences.len()]),
        ];
        let has_phrases = sentences.iter().all(|sentence| sentence.phrases.is_some());
        if has_phrases && recipe.network.syntax != SyntaxLayer::DependencyGcn {
            sources.push((source("phrases", Trust::Follow, 15.0), own_trees(&sentences)));
        }
        Self { file: "the teacher's text".to_owned(), sentences, sources }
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
}
