//! How well gold's own words were parsed, which is how a run chooses its best weights.

use super::data::Data;
pub use crate::parser::manifest::Figures;
use parselens_core::corpus::{Parse, ParsedWord, RoleSentence, Word, base_label};
use parselens_core::eval::spans::Fate;
use parselens_core::eval::spans::brackets::judge;

/// F1 to two decimals.
pub fn f1(correct: usize, gold: usize, predicted: usize) -> f64 {
    (20_000.0 * correct as f64 / (gold + predicted).max(1) as f64).round() / 100.0
}

/// Whether the head and the label are right. As in UD's scorer, a label's subtype does not count.
pub fn is_attached_right(gold: &Word<'_>, word: &ParsedWord) -> bool {
    gold.head.id() == Some(word.attachment.head) && base_label(gold.label) == base_label(&word.attachment.label)
}

pub fn score_parses(gold: &Data, parses: &[Parse]) -> Figures {
    let words = gold.treebank.word_count();
    let share = |is_right: fn(&Word<'_>, &ParsedWord) -> bool| {
        let parsed = parses.iter().flat_map(|parse| &parse.words).enumerate();
        f1(parsed.filter(|&(index, word)| is_right(&gold.treebank.word(index), word)).count(), words, words)
    };
    let mut figures = Figures::from([
        ("las".to_owned(), share(is_attached_right)),
        ("upos".to_owned(), share(|gold, word| gold.upos == word.upos)),
        ("xpos".to_owned(), share(|gold, word| gold.xpos == word.xpos)),
        ("feats".to_owned(), share(|gold, word| gold.feats == word.feats)),
        ("lemmas".to_owned(), share(|gold, word| gold.lemma == word.lemma || gold.lemma == "_")),
    ]);
    let mut fates = Vec::new();
    for (gold, parse) in gold.phrases.iter().zip(parses) {
        if let (Some(gold), Some(phrases)) = (gold, &parse.phrases) {
            let system = RoleSentence { phrases: Some(phrases.clone()), ..RoleSentence::default() };
            fates.extend(judge(gold, Some(&system)).iter().map(|bracket| bracket.fate));
        }
    }
    if !fates.is_empty() {
        let count = |fate: Fate| fates.iter().filter(|&&found| found == fate).count();
        let correct = count(Fate::Correct);
        figures
            .insert("brackets".to_owned(), f1(correct, correct + count(Fate::Missed), correct + count(Fate::Excess)));
    }
    figures
}
