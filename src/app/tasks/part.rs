//! The sentences whose score is told while a task is open, and which therefore give no mark.

use parselens_core::corpus::Treebank;
use parselens_core::corpus::spelling::sentence_key;
use parselens_core::eval::analysis::significance::by_sentence;
use parselens_core::eval::{Evaluation, Measure, percent};

pub const FEWEST_SENTENCES: usize = 10;

/// For each sentence, whether it is among the 30% that are told. Only the text decides, so every task of one gold has
/// the same, and a sentence that is there twice is never on both sides.
pub fn told_sentences(gold: &Treebank) -> Vec<bool> {
    let lot = |words: std::ops::Range<usize>| {
        *blake3::hash(sentence_key(words.map(|word| gold.form(word))).as_bytes()).as_bytes()
    };
    let lots: Vec<[u8; 32]> = gold.sentences().map(lot).collect();
    let mut sorted = lots.clone();
    sorted.sort_unstable();
    let first_marked = sorted.get((3 * lots.len() + 5) / 10);
    lots.iter().map(|lot| Some(lot) < first_marked).collect()
}

#[derive(Default)]
pub struct PartScore {
    pub correct: usize,
    /// What gold and the entry have, together.
    both: usize,
}

impl PartScore {
    pub fn percent(&self) -> f64 {
        percent(2 * self.correct, self.both)
    }

    /// Gold's count, where the entry has gold's words.
    pub fn total(&self) -> usize {
        self.both / 2
    }
}

/// The score of an evaluation's one system on the sentences that are told, or else on the others.
pub fn score(evaluation: &Evaluation, metric: Measure, is_told: bool) -> PartScore {
    let told = told_sentences(evaluation.gold());
    let mut score = PartScore::default();
    for (sentence, [correct, both]) in
        evaluation.sentences().zip(by_sentence(evaluation, &evaluation.systems[0], metric))
    {
        if told[sentence] == is_told {
            score.correct += correct as usize;
            score.both += both as usize;
        }
    }
    score
}
