//! Which words to put to a person, and what their answers show. A person's answer is a `Ruling`, since to judge already
//! means to score against gold.
//!
//! Words are those of the comparison's first file, which is gold if there is any.

mod choices;
pub mod outcome;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use utoipa::ToSchema;

pub use self::choices::Dispute;
use super::align::Target;
use super::analysis::review::suspects;
use super::{Evaluation, Judged, Metric};
use crate::corpus::spelling::is_unicode_punctuation;
use crate::corpus::{Amendment, DependencyTree, Head, Treebank, choice, is_well_formed};

choice! {
    /// Which words are put to the judge, and in what order.
    pub enum Order {
        /// The arcs on which the systems differ, at random.
        Sample = "sample",
        /// Every difference between the files, in arc, tag, lemma or features, in the order of the text.
        Text = "text",
        /// The arcs on which most systems agree against gold.
        Suspect = "suspect",
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Judgement)]
pub struct Ruling {
    /// Both counted from 1.
    pub sentence: usize,
    pub word: usize,
    /// Absent where the judge could not tell.
    #[serde(flatten)]
    pub amendment: Option<Amendment>,
    pub skip: bool,
}

/// By word. `None` is a skip.
#[derive(Debug, Clone, Default)]
pub struct Rulings(pub BTreeMap<usize, Option<Amendment>>);

/// The index of the word with this id in this sentence, both counted from 1.
pub fn word_at(base: &Treebank, sentence: usize, id: usize) -> Option<usize> {
    let sentence = sentence.checked_sub(1).filter(|&sentence| sentence < base.sentence_count())?;
    base.sentence(sentence).nth(id.checked_sub(1)?)
}

impl Rulings {
    pub fn new(base: &Treebank, rulings: impl IntoIterator<Item = Ruling>) -> Self {
        Self(
            rulings
                .into_iter()
                .filter_map(|ruling| Some((word_at(base, ruling.sentence, ruling.word)?, ruling.amendment)))
                .collect(),
        )
    }

    pub fn amendments(&self) -> impl Iterator<Item = (usize, &Amendment)> {
        self.0.iter().filter_map(|(&word, amendment)| Some((word, amendment.as_ref()?)))
    }

    /// A sentence's tree with the rulings put in.
    pub fn tree(&self, base: &Treebank, sentence: usize) -> DependencyTree {
        let words = base.sentence(sentence);
        let mut tree = base.tree(sentence);
        for (word, amendment) in self.0.range(words.clone()) {
            if let Some(Amendment { head, label, .. }) = amendment {
                tree.heads[word - words.start] = Head::from_id(*head);
                tree.labels[word - words.start].clone_from(label);
            }
        }
        tree
    }

    /// The sentences that are no tree, even with the rulings put in.
    pub fn faulty_sentences(&self, base: &Treebank) -> Vec<usize> {
        let is_faulty = |&sentence: &usize| match self.0.range(base.sentence(sentence)).next() {
            Some(_) => !is_well_formed(&self.tree(base, sentence).heads),
            None => !is_well_formed(&base.heads[base.sentence(sentence)]),
        };
        (0..base.sentence_count()).filter(is_faulty).collect()
    }
}

/// SplitMix64. Stored rulings are a random sample only in this order, so it must never change.
fn scrambled(number: u64) -> u64 {
    let mixed = number.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

pub struct Disputes<'a> {
    pub evaluation: &'a Evaluation,
    pub metric: Metric,
    systems: Vec<&'a Judged>,
    /// The words that count, and that every system splits alike, with their heads.
    comparable: Vec<usize>,
    /// Those on whose arcs the systems differ. Each word's place depends on the word alone, so adding a system only puts
    /// more words between the others.
    pub sample: Vec<usize>,
}

/// Whether every system has the word and every head that any gives it, all in one sentence. Otherwise a choice among
/// the first file's words would favour that file.
fn is_comparable(evaluation: &Evaluation, systems: &[&Judged], word: usize) -> bool {
    let facts = evaluation.comparison.facts();
    let heads = systems.iter().filter_map(|judged| judged.system.alignment.chosen_head(word).word());
    let has_them = |judged: &&Judged| {
        let sentence =
            |word: usize| Some(judged.system.treebank().sentence_of(judged.system.alignment.system_word(word)?));
        judged.system.alignment.is_identical
            || sentence(word)
                .is_some_and(|words_sentence| heads.clone().all(|head| sentence(head) == Some(words_sentence)))
    };
    systems.iter().all(has_them) && heads.clone().all(|head| facts.sentence_of(head) == facts.sentence_of(word))
}

impl<'a> Disputes<'a> {
    pub fn new(evaluation: &'a Evaluation, asked: Metric) -> Self {
        Self::seeded(evaluation, asked, 0)
    }

    /// Simulations draw in other orders.
    pub fn seeded(evaluation: &'a Evaluation, asked: Metric, seed: u32) -> Self {
        let metric = evaluation.usable(asked);
        let systems: Vec<&Judged> = evaluation.having(metric).collect();
        let are_identical = systems.iter().all(|judged| judged.system.alignment.is_identical);
        let comparable: Vec<usize> =
            evaluation.words().filter(|&word| are_identical || is_comparable(evaluation, &systems, word)).collect();
        let is_disputed =
            |&word: &usize| systems.windows(2).any(|pair| pair[0].arc(word, metric) != pair[1].arc(word, metric));
        let mut sample: Vec<usize> = comparable.iter().copied().filter(is_disputed).collect();
        sample.sort_by_cached_key(|&word| scrambled((u64::from(seed) << 32) + word as u64));
        Self { evaluation, metric, systems, comparable, sample }
    }

    /// The words that count, but that the systems split differently.
    pub fn split_otherwise(&self) -> usize {
        self.evaluation.word_count() - self.comparable.len()
    }

    /// Punctuation comes last. Before it the unanimous come first, each pattern together and the commonest first.
    fn suspect_words(&self) -> Vec<usize> {
        let gold = self.evaluation.gold();
        let heads = &self.evaluation.comparison.facts().heads;
        let mut all = suspects(self.evaluation);
        all.retain(|suspect| self.comparable.binary_search(&suspect.word).is_ok());
        let pattern = |word: usize, (head, label): (Target, _)| {
            (self.evaluation.gold_label(word), label, head == heads[word], head.word().map(|head| gold.upos[head]))
        };
        let mut groups = HashMap::<_, (usize, usize)>::new();
        for suspect in &all {
            let (count, _) = groups.entry(pattern(suspect.word, suspect.arc)).or_insert((0, suspect.word));
            *count += 1;
        }
        all.sort_by_cached_key(|suspect| {
            let (count, first) = groups[&pattern(suspect.word, suspect.arc)];
            let is_punctuation =
                is_unicode_punctuation(gold.form(suspect.word)) || gold.word(suspect.word).label == "punct";
            (is_punctuation, suspect.against < self.systems.len(), Reverse(count), first, suspect.word)
        });
        all.into_iter().map(|suspect| suspect.word).collect()
    }

    pub fn words(&self, order: Order) -> Vec<usize> {
        match order {
            Order::Sample => self.sample.clone(),
            Order::Text => self.differing_words(),
            Order::Suspect => self.suspect_words(),
        }
    }

    pub fn next(&self, order: Order, rulings: &Rulings) -> Option<Dispute> {
        let word = self.words(order).into_iter().find(|word| !rulings.0.contains_key(word))?;
        Some(self.dispute(word, order))
    }
}
