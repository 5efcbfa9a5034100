//! Aligns a system that changed the text, under `on-mismatch=wrong` or `align`.

use std::ops::Range;

use super::matching::{Matching, match_sentences};
use super::sentences::{Order, Pairing, SAME_TEXT};
use super::text::Spelling;
use super::words::{align_run, common_subsequence};
use super::{Alignment, Condition, Marks, describe};
use crate::corpus::{Code, OnMismatch, Refusal, RefusalKind, Treebank, Warning, counted, grouped};

/// A longer sentence is paired in pieces of this many words.
const LONGEST_PIECE: usize = 1000;

pub struct Salvaged {
    /// The system's sentences that answer to one of gold's, in gold's order.
    pub treebank: Treebank,
    pub alignment: Alignment,
    pub warnings: Vec<Warning>,
    /// For each sentence of the file, the gold sentence that it answers to.
    pub places: Vec<Option<usize>>,
}

pub fn salvage(gold: &Treebank, system: &Treebank, file: &str, policy: OnMismatch) -> Result<Salvaged, Refusal> {
    let line = |sentence: usize| system.line(system.sentence(sentence).start);
    let Matching { mut runs, unlike, is_by_id } = match_sentences(gold, system);
    if 2 * unlike.len() > system.sentence_count() {
        let count = grouped(unlike.len());
        let all = counted(system.sentence_count(), "sentence");
        let cause =
            format!("the text differs from gold: {count} of the file's {all}, this one first, match none of gold's");
        return Err(Refusal::new(file, line(unlike[0]), cause, SAME_TEXT).of_kind(RefusalKind::OtherText(1)));
    }
    let moved = runs.windows(2).find(|pair| pair[1].gold.start < pair[0].gold.start);
    let order = moved.map_or(Order::Same, |pair| Order::Changed { by_id: is_by_id, first: pair[1].gold.start });
    runs.sort_by_key(|run| run.gold.start);

    let treebank = system.select(runs.iter().flat_map(|run| run.system.clone()));
    let mut alignment = Alignment::unpaired(gold, &treebank);
    let mut places = vec![None; system.sentence_count()];
    let mut is_missing = vec![true; gold.sentence_count()];
    let mut intact = Vec::new();
    let mut next = 0;
    for run in runs {
        places[run.system.clone()].fill(Some(run.gold.start));
        is_missing[run.gold.clone()].fill(false);
        if run.condition == Condition::Intact {
            let gold_sentences: Vec<usize> = run.gold.collect();
            let system_sentences: Vec<usize> = (next..next + run.system.len()).collect();
            align_run(gold, &treebank, &gold_sentences, &system_sentences, run.spelling, &mut alignment);
            intact.extend(gold_sentences);
        } else if policy == OnMismatch::Align {
            alignment.conditions[run.gold.start] = run.condition;
            pair_words(gold, &treebank, run.gold.start, next, &mut alignment);
        } else {
            alignment.skip(gold, run.gold.start, run.condition);
            anchor(gold.sentence(run.gold.start), treebank.sentence(next), &[], &mut alignment);
        }
        next += run.system.len();
    }
    let missing: Vec<usize> = (0..gold.sentence_count()).filter(|&sentence| is_missing[sentence]).collect();
    for &sentence in &missing {
        alignment.skip(gold, sentence, Condition::Missing);
    }
    alignment.judge_heads(gold, &treebank);

    let pairing = Pairing { spelling: Spelling::Words, gold: intact, system: Vec::new(), missing, order };
    let mut warnings = describe(gold, &treebank, file, &pairing, &alignment);
    if let Some(first) = places.iter().position(Option::is_none) {
        let count = counted(places.iter().filter(|place| place.is_none()).count(), "sentence");
        let message = format!("left out {count} that gold does not have, or that the file repeats");
        warnings.push(Warning::new(Code::ExtraSentences, file, line(first), message));
    }
    Ok(Salvaged { treebank, alignment, warnings, places })
}

/// Pairs the words of one sentence of each side: by position if there are as many, and otherwise by their forms.
fn pair_words(
    gold: &Treebank,
    system: &Treebank,
    gold_sentence: usize,
    system_sentence: usize,
    alignment: &mut Alignment,
) {
    let gold_words = gold.sentence(gold_sentence);
    let system_words = system.sentence(system_sentence);
    let forms = |treebank: &Treebank, words: Range<usize>| {
        words.map(|word| Spelling::Words.of(treebank.form(word)).into_owned()).collect::<Vec<_>>()
    };
    let expected = forms(gold, gold_words.clone());
    let found = forms(system, system_words.clone());
    let pairs = if gold_words.len() == system_words.len() {
        (0..gold_words.len()).map(|position| (position, position)).collect()
    } else {
        common_subsequence(&expected, &found, LONGEST_PIECE)
    };
    for &(in_gold, in_system) in &pairs {
        alignment.counterparts[gold_words.start + in_gold] = (system_words.start + in_system) as u32;
        if expected[in_gold] == found[in_system] {
            alignment.marks[gold_words.start + in_gold].0 |= Marks::TOKEN;
        }
    }
    alignment.marks[gold_words.start].0 |= Marks::SENTENCE;
    let unpaired: Vec<usize> = gold_words.clone().rev().filter(|&word| alignment.system_word(word).is_none()).collect();
    for word in unpaired.into_iter().take(gold_words.len().saturating_sub(system_words.len())) {
        alignment.marks[word].0 |= Marks::LOST;
    }
    anchor(gold_words, system_words, &pairs, alignment);
}

/// Gives each system word its counterpart, or else the next gold word in turn, without passing the next pair.
fn anchor(gold: Range<usize>, system: Range<usize>, pairs: &[(usize, usize)], alignment: &mut Alignment) {
    let mut pairs = pairs.iter().peekable();
    let mut next = 0;
    for (position, word) in system.enumerate() {
        let at = match pairs.next_if(|&&(_, in_system)| in_system == position) {
            Some(&(in_gold, _)) => in_gold,
            None => next.min(pairs.peek().map_or(gold.len() - 1, |&&(in_gold, _)| in_gold)),
        };
        alignment.anchors[word] = (gold.start + at) as u32;
        next = at + 1;
    }
}
