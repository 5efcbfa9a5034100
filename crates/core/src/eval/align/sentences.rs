//! Finds which gold sentences a system has, and in what order, so that both spell one text.

use std::collections::{HashMap, VecDeque};

use super::text::{Extent, Spelling, Text};
use crate::corpus::{Refusal, RefusalKind, Treebank, excerpt};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Same,
    /// `first` is the first gold sentence that is out of place.
    Changed {
        by_id: bool,
        first: usize,
    },
}

/// The sentences of each side, in orders that spell the same text.
pub struct Pairing {
    pub spelling: Spelling,
    pub gold: Vec<usize>,
    pub system: Vec<usize>,
    pub missing: Vec<usize>,
    pub order: Order,
}

/// Both sides' texts under one spelling.
struct Texts {
    spelling: Spelling,
    gold_text: Text,
    system_text: Text,
}

pub fn pair(gold: &Treebank, system: &Treebank, file: &str) -> Result<Pairing, Refusal> {
    let all = |treebank: &Treebank| (0..treebank.sentence_count()).collect::<Vec<_>>();
    let mut texts = Vec::new();
    for spelling in [Spelling::Exact, Spelling::Tokens, Spelling::Words, Spelling::Underscores] {
        let gold_text = Text::new(gold, all(gold), spelling);
        let system_text = Text::new(system, all(system), spelling);
        if gold_text.text == system_text.text {
            return Ok(Pairing {
                spelling,
                gold: all(gold),
                system: all(system),
                missing: Vec::new(),
                order: Order::Same,
            });
        }
        if spelling != Spelling::Exact {
            texts.push(Texts { spelling, gold_text, system_text });
        }
    }
    let mut furthest: Option<(usize, Refusal)> = None;
    for Texts { spelling, gold_text, system_text } in &texts {
        let with_missing = |Sorted { present, system, order }: Sorted| {
            let missing =
                (0..gold.sentence_count()).filter(|sentence| present.binary_search(sentence).is_err()).collect();
            Pairing { spelling: *spelling, gold: present, system, missing, order }
        };
        if let Some(places) = by_id(gold, system, gold_text, system_text) {
            return Ok(with_missing(in_gold_order(&places, true)));
        }
        // Whole sentences in order come first, since a short gold sentence can also be the start of a longer one.
        let sorted = by_text(gold_text, system_text).map(|places| in_gold_order(&places, false));
        let stall = match (sorted, skipping(gold_text, system_text)) {
            (Some(sorted), _) if sorted.order == Order::Same => return Ok(with_missing(sorted)),
            (_, Ok(present)) => return Ok(with_missing(Sorted { present, system: all(system), order: Order::Same })),
            (Some(sorted), _) => return Ok(with_missing(sorted)),
            (None, Err(stall)) => stall,
        };
        let (word, refusal) = refuse(gold, system, file, gold_text, system_text, stall);
        if furthest.as_ref().is_none_or(|(reached, _)| word > *reached) {
            furthest = Some((word, refusal));
        }
    }
    let unplaced = || Refusal::new(file, 1, "the text differs from gold", SAME_TEXT);
    Err(furthest.map_or_else(unplaced, |(_, refusal)| refusal).offering_on_mismatch())
}

/// A system's sentences, put in gold's order.
struct Sorted {
    /// The gold sentences that the system has.
    present: Vec<usize>,
    system: Vec<usize>,
    order: Order,
}

/// `places` gives each system sentence's place in gold.
fn in_gold_order(places: &[usize], by_id: bool) -> Sorted {
    let mut system: Vec<usize> = (0..places.len()).collect();
    system.sort_by_key(|&sentence| places[sentence]);
    let moved = system.iter().enumerate().find(|&(rank, &sentence)| rank != sentence);
    let order = moved.map_or(Order::Same, |(_, &sentence)| Order::Changed { by_id, first: places[sentence] });
    let present = system.iter().map(|&sentence| places[sentence]).collect();
    Sorted { present, system, order }
}

/// Ids may repeat or belong to another corpus, so the text must agree as well.
fn by_id(gold: &Treebank, system: &Treebank, gold_text: &Text, system_text: &Text) -> Option<Vec<usize>> {
    let mut places: HashMap<(&str, &[u8]), VecDeque<usize>> = HashMap::new();
    for sentence in 0..gold.sentence_count() {
        places
            .entry((gold.attribute(sentence, "sent_id")?, gold_text.sentence(sentence)))
            .or_default()
            .push_back(sentence);
    }
    (0..system.sentence_count())
        .map(|sentence| {
            places.get_mut(&(system.attribute(sentence, "sent_id")?, system_text.sentence(sentence)))?.pop_front()
        })
        .collect()
}

/// Of several gold sentences with one text, takes the first unused one after the previous match, or else the first.
fn by_text(gold_text: &Text, system_text: &Text) -> Option<Vec<usize>> {
    let mut places: HashMap<&[u8], std::collections::BTreeSet<usize>> = HashMap::new();
    for sentence in 0..gold_text.sentences.len() {
        places.entry(gold_text.sentence(sentence)).or_default().insert(sentence);
    }
    let mut previous = 0;
    let find = |sentence: usize| {
        let unused = places.get_mut(system_text.sentence(sentence))?;
        previous = *unused.range(previous..).next().or(unused.first())?;
        unused.take(&previous)
    };
    (0..system_text.sentences.len()).map(find).collect()
}

/// Where the two texts part: an offset in gold's, and one in the system's.
#[derive(Clone, Copy)]
struct Stall {
    gold: usize,
    system: usize,
}

/// The gold sentences that spell the system's text when the others are skipped, whatever the system's own breaks.
fn skipping(gold_text: &Text, system_text: &Text) -> Result<Vec<usize>, Stall> {
    let text = system_text.text.as_bytes();
    let mut present = Vec::new();
    let mut offset = 0;
    let mut stall: Option<Stall> = None;
    for (sentence, Extent { span, .. }) in gold_text.sentences.iter().enumerate() {
        let shared = gold_text.sentence(sentence).iter().zip(&text[offset..]).take_while(|(a, b)| a == b).count();
        // A skipped sentence may share a word or two with the next by chance, but the true place shares most.
        let is_after_stall = stall.is_some();
        if shared == span.len()
            && (!is_after_stall
                || system_text.token_at(offset + shared).is_none_or(|token| token.span.start == offset + shared))
        {
            present.push(sentence);
            offset += shared;
            stall = None;
        } else if stall.is_none_or(|earlier| offset + shared > earlier.system + 12) {
            stall = Some(Stall { gold: span.start + shared, system: offset + shared });
        }
    }
    if offset == text.len() && !present.is_empty() {
        Ok(present)
    } else {
        Err(stall.unwrap_or(Stall { gold: gold_text.text.len(), system: offset }))
    }
}

pub const SAME_TEXT: &str = "Check that the parser ran on this gold file's text, and that it did not change the words.";

/// The refusal, with the system word at which it is placed.
fn refuse(
    gold: &Treebank,
    system: &Treebank,
    file: &str,
    gold_text: &Text,
    system_text: &Text,
    stall: Stall,
) -> (usize, Refusal) {
    let word = |text: &Text, offset: usize| text.token_at(offset).map(|token| token.words.start);
    let form = |treebank: &Treebank, word: usize| {
        let token = treebank.multiword_tokens_in(&(word..word + 1)).first();
        excerpt(token.map_or(treebank.form(word), |token| &token.form))
    };
    let place = |word: usize| format!("sentence {}, line {}", gold.sentence_of(word) + 1, gold.line(word));
    let last = system.word_count() - 1;
    let in_gold = gold.line(word(gold_text, stall.gold).unwrap_or(gold.word_count() - 1));
    let refusal_at = |at: usize, cause: String, advice: &str| {
        (at, Refusal::new(file, system.line(at), cause, advice).of_kind(RefusalKind::OtherText(in_gold)))
    };
    if let Some(sentence) = word(system_text, stall.system).map(|found| system.sentence_of(found))
        && let Some(earlier) =
            (0..sentence).rfind(|&earlier| system_text.sentence(earlier) == system_text.sentence(sentence))
    {
        let at = system.sentence(sentence).start;
        let before = system.sentence(earlier).start;
        let cause =
            format!("this sentence repeats the one at line {}, and gold does not have it here", system.line(before));
        return refusal_at(at, cause, "Check that the parser's output was not written or appended twice.");
    }
    match (word(gold_text, stall.gold), word(system_text, stall.system)) {
        (Some(expected), Some(found)) => {
            let cause = format!(
                "the text differs from gold: gold has '{}' ({}), but the system has '{}'",
                form(gold, expected),
                place(expected),
                form(system, found)
            );
            refusal_at(found, cause, SAME_TEXT)
        }
        (Some(expected), None) => {
            let cause = format!(
                "the file ends in mid-sentence, where gold goes on with '{}' ({})",
                form(gold, expected),
                place(expected)
            );
            refusal_at(last, cause, "The file looks cut short. Check that the parser finished.")
        }
        (None, found) => {
            let found = found.unwrap_or(last);
            let cause = format!("the system goes on with '{}' after gold's text has ended", form(system, found));
            refusal_at(found, cause, "Check that gold is whole, and that gold and system are not swapped.")
        }
    }
}
