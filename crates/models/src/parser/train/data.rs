//! A recipe's treebanks in memory, and the classes and examples that come from them.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use anyhow::{Result, ensure};
use indexmap::IndexSet;

use super::recipe::{Corpus, Recipe};
use crate::parser::lemmas::LemmaRule;
use crate::parser::lexicon::Lexicon;
use crate::parser::network::Gold;
use crate::parser::taught::TaughtSentence;
use crate::parser::vocabulary::{ArcLabel, Chain, TagPair, Vocabulary};
use parselens_core::corpus::spelling::sentence_key;
use parselens_core::corpus::{Head, PhraseTree, Refusal, RoleSentence, Treebank, Warning, Word};
use parselens_core::formats::read_text;
use parselens_core::formats::{self, Choices, Content, InputFile, Limits, Side};

pub struct Data {
    pub file: String,
    pub treebank: Treebank,
    /// For each sentence, its phrase tree with the tags that go with it, if it has one.
    pub phrases: Vec<Option<RoleSentence>>,
    pub warnings: Vec<Warning>,
}

fn tag_pair(word: &Word<'_>) -> TagPair {
    TagPair { upos: word.upos.to_owned(), xpos: word.xpos.to_owned() }
}

fn arc_label(word: &Word<'_>) -> ArcLabel {
    ArcLabel { name: word.label.to_owned(), is_root: word.head == Head::ROOT }
}

/// A tree's chains, by the gaps before and after them.
fn chains(tree: &PhraseTree) -> BTreeMap<[usize; 2], Chain> {
    let mut chains = BTreeMap::<_, Chain>::new();
    for phrase in &tree.phrases {
        chains.entry([phrase.start, phrase.end + 1]).or_default().push(phrase.label.clone());
    }
    chains
}

fn chain_classes(tree: &PhraseTree, vocabulary: &Vocabulary) -> BTreeMap<[usize; 2], Option<usize>> {
    chains(tree).into_iter().map(|(span, chain)| (span, vocabulary.chains.get_index_of(&chain))).collect()
}

/// What a student takes from a teacher's sentence. That is no lemma, since a student would learn the wrong ones too.
pub fn taught_gold(sentence: &TaughtSentence, vocabulary: &Vocabulary) -> Gold {
    let mut gold = Gold::default();
    for word in &sentence.words {
        gold.tags.push(vocabulary.tags.get_index_of(&TagPair { upos: word.upos.clone(), xpos: word.xpos.clone() }));
        gold.features.push(vocabulary.features.get_index_of(&word.feats));
        gold.lemma_rules.push(None);
        gold.heads.push(Some(word.head));
        gold.labels
            .push(vocabulary.labels.get_index_of(&ArcLabel { name: word.label.clone(), is_root: word.head == 0 }));
    }
    gold.phrases = sentence.phrases.as_ref().map(|tree| chain_classes(tree, vocabulary));
    gold
}

/// The values that occur at least `least` times, in order. If none does, all of them.
fn common<T: Ord + Hash>(values: impl Iterator<Item = T>, least: usize) -> IndexSet<T> {
    let mut counts = BTreeMap::new();
    for value in values {
        *counts.entry(value).or_insert(0) += 1;
    }
    let least = counts.values().copied().max().unwrap_or(0).min(least);
    counts.into_iter().filter(|&(_, count)| count >= least).map(|(value, _)| value).collect()
}

impl Data {
    /// Adds the recipe's list of lemmas if it names one, and this treebank's own.
    pub fn lexicon(&self, recipe: &Recipe, mut lexicon: Lexicon) -> Result<Lexicon> {
        if let Some(path) = &recipe.lemmas {
            let limits = Limits::DEFAULT;
            let file = InputFile::open(&recipe.path(path)?, &limits)?;
            lexicon.read(&file.name, &read_text(&file, &limits)?)?;
        }
        for word in (0..self.treebank.word_count()).map(|word| self.treebank.word(word)) {
            lexicon.add(word.upos, word.lemma, []);
        }
        Ok(lexicon)
    }

    pub fn load(recipe: &Recipe, corpus: &Corpus) -> Result<Self> {
        let limits = Limits::widest();
        let choices = Choices::default();
        let file = InputFile::open(&recipe.path(&corpus.treebank)?, &limits)?;
        let read = formats::read_treebank(&file, &choices, Side::Gold, &limits)?;
        let phrases = vec![None; read.treebank.sentence_count()];
        let mut data = Self { file: file.name, treebank: read.treebank, phrases, warnings: read.warnings };
        if let Some(path) = &corpus.phrases {
            let file = InputFile::open(&recipe.path(path)?, &limits)?;
            match formats::read_any(&file, &choices, Side::Gold, &limits)? {
                Content::Spans(read) if read.has_phrases() => {
                    data.warnings.extend(read.warnings);
                    data.add_phrases(&file.name, &read.sentences)?;
                }
                _ => {
                    let advice = "Give Penn brackets or CoNLL-2012.";
                    return Err(Refusal::new(&file.name, 1, "the file holds no phrase trees", advice).into());
                }
            }
        }
        Ok(data)
    }

    /// Gives each sentence the tree that has its words.
    fn add_phrases(&mut self, file: &str, trees: &[RoleSentence]) -> Result<()> {
        let trees = trees.iter().filter(|tree| tree.phrases.is_some());
        let by_words: HashMap<String, &RoleSentence> =
            trees.map(|tree| (sentence_key(tree.words.iter().map(String::as_str)), tree)).collect();
        for sentence in 0..self.phrases.len() {
            let forms = self.forms(sentence);
            let tree =
                by_words.get(&sentence_key(forms.iter().copied())).filter(|tree| tree.words.len() == forms.len());
            self.phrases[sentence] = tree.map(|&tree| RoleSentence { propositions: Vec::new(), ..tree.clone() });
        }
        ensure!(
            self.phrases.iter().any(Option::is_some),
            "{file}:1: no tree has the words of a sentence of {}",
            self.file
        );
        Ok(())
    }

    pub fn forms(&self, sentence: usize) -> Vec<&str> {
        self.treebank.sentence(sentence).map(|word| self.treebank.form(word)).collect()
    }

    pub fn vocabulary(&self) -> Result<Vocabulary> {
        let words = || (0..self.treebank.word_count()).map(|word| self.treebank.word(word));
        let trees = self.phrases.iter().flatten().flat_map(|sentence| &sentence.phrases);
        let vocabulary = Vocabulary {
            tags: common(words().map(|word| tag_pair(&word)), 1),
            features: common(words().map(|word| word.feats.to_owned()), 1),
            lemma_rules: common(words().map(|word| LemmaRule::between(word.form, word.lemma)), 2),
            labels: common(words().filter(|word| word.head != Head::MISSING).map(|word| arc_label(&word)), 1),
            chains: common(trees.flat_map(|tree| chains(tree).into_values()), 3),
        };
        ensure!(
            vocabulary.is_usable(),
            "{}:1: the treebank needs roots, and arcs between words, to learn from",
            self.file
        );
        Ok(vocabulary)
    }

    pub fn gold(&self, sentence: usize, vocabulary: &Vocabulary) -> Gold {
        let mut gold = Gold::default();
        for (id, word) in (1..).zip(self.treebank.sentence(sentence)) {
            let word = self.treebank.word(word);
            let head = word.head.id().filter(|&head| head != id);
            gold.tags.push(vocabulary.tags.get_index_of(&tag_pair(&word)));
            gold.features.push(vocabulary.features.get_index_of(word.feats));
            gold.lemma_rules.push(vocabulary.lemma_rules.get_index_of(&LemmaRule::between(word.form, word.lemma)));
            gold.heads.push(head);
            gold.labels.push(head.and(vocabulary.labels.get_index_of(&arc_label(&word))));
        }
        let classes = |tree: &PhraseTree| chain_classes(tree, vocabulary);
        gold.phrases = self.phrases[sentence].as_ref().and_then(|bracketed| bracketed.phrases.as_ref()).map(classes);
        gold
    }

    /// Tells whether a checkpoint was made with these sentences and trees.
    pub fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        hasher.update(formats::write::conllu(&self.treebank, 0..self.treebank.sentence_count()).as_bytes());
        for tree in self.phrases.iter().flatten().flat_map(|sentence| &sentence.phrases) {
            hasher.update(format!("{:?}", chains(tree)).as_bytes());
        }
        hasher.finalize().to_string()
    }
}
