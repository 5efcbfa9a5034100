//! Finds which gold sentences a system has, and in what order, so that both spell one text.

use std::collections::{HashMap, VecDeque};

use super::text::{Spelling, Text};
use crate::corpus::{MISMATCH_ADVICE, Refusal, RefusalKind, Treebank, excerpt};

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

pub fn pair(gold: &Treebank, system: &Treebank, file: &str) -> Result<Pairing, Refusal> {
    let all = |treebank: &Treebank| (0..treebank.sentence_count()).collect::<Vec<_>>();
    let mut texts = Vec::new();
    for spelling in [Spelling::Exact, Spelling::Tokens, Spelling::Words, Spelling::Underscores] {
        let own = Text::new(gold, all(gold), spelling);
        let other = Text::new(system, all(system), spelling);
        if own.text == other.text {
            return Ok(Pairing {
                spelling,
                gold: all(gold),
                system: all(system),
                missing: Vec::new(),
                order: Order::Same,
            });
        }
        if spelling != Spelling::Exact {
            texts.push((spelling, own, other));
        }
    }
    let mut furthest: Option<(usize, Refusal)> = None;
    for (spelling, own, other) in &texts {
        let with_missing = |present: Vec<usize>, system: Vec<usize>, order: Order| {
            let missing =
                (0..gold.sentence_count()).filter(|sentence| present.binary_search(sentence).is_err()).collect();
            Pairing { spelling: *spelling, gold: present, system, missing, order }
        };
        if let Some(pairing) = by_id(gold, system, own, other).map(|places| in_gold_order(&places, true)) {
            return Ok(with_missing(pairing.0, pairing.1, pairing.2));
        }
        // Whole sentences in order come first, since a short gold sentence can also be the start of a longer one.
        let places = by_text(own, other);
        let stall = match (places.map(|places| in_gold_order(&places, false)), skipping(own, other)) {
            (Some((present, system, Order::Same)), _) => return Ok(with_missing(present, system, Order::Same)),
            (_, Ok(present)) => return Ok(with_missing(present, all(system), Order::Same)),
            (Some((present, system, order)), _) => return Ok(with_missing(present, system, order)),
            (None, Err(stall)) => stall,
        };
        let (word, refusal) = refuse(gold, system, file, (own, other), stall);
        if furthest.as_ref().is_none_or(|(reached, _)| word > *reached) {
            furthest = Some((word, refusal));
        }
    }
    let unplaced = || Refusal::new(file, 1, "the text differs from gold", SAME_TEXT);
    Err(furthest.map_or_else(unplaced, |(_, refusal)| refusal).also_advising(MISMATCH_ADVICE))
}

/// From each system sentence's place in gold: the gold sentences, the system's in that order, and whether that is new.
fn in_gold_order(places: &[usize], by_id: bool) -> (Vec<usize>, Vec<usize>, Order) {
    let mut system: Vec<usize> = (0..places.len()).collect();
    system.sort_by_key(|&sentence| places[sentence]);
    let moved = system.iter().enumerate().find(|&(rank, &sentence)| rank != sentence);
    let order = moved.map_or(Order::Same, |(_, &sentence)| Order::Changed { by_id, first: places[sentence] });
    (system.iter().map(|&sentence| places[sentence]).collect(), system, order)
}

/// Ids may repeat or belong to another corpus, so the text must agree as well.
fn by_id(gold: &Treebank, system: &Treebank, own: &Text, other: &Text) -> Option<Vec<usize>> {
    let mut places: HashMap<(&str, &[u8]), VecDeque<usize>> = HashMap::new();
    for sentence in 0..gold.sentence_count() {
        places.entry((gold.attribute(sentence, "sent_id")?, own.sentence(sentence))).or_default().push_back(sentence);
    }
    (0..system.sentence_count())
        .map(|sentence| {
            places.get_mut(&(system.attribute(sentence, "sent_id")?, other.sentence(sentence)))?.pop_front()
        })
        .collect()
}

/// Of several gold sentences with one text, takes the first unused one after the previous match, or else the first.
fn by_text(own: &Text, other: &Text) -> Option<Vec<usize>> {
    let mut places: HashMap<&[u8], std::collections::BTreeSet<usize>> = HashMap::new();
    for sentence in 0..own.sentences.len() {
        places.entry(own.sentence(sentence)).or_default().insert(sentence);
    }
    let mut previous = 0;
    let find = |sentence: usize| {
        let unused = places.get_mut(other.sentence(sentence))?;
        previous = *unused.range(previous..).next().or(unused.first())?;
        unused.take(&previous)
    };
    (0..other.sentences.len()).map(find).collect()
}

/// Where the two texts part: an offset in gold's, and one in the system's.
type Stall = (usize, usize);

/// The gold sentences that spell the system's text when the others are skipped, whatever the system's own breaks.
fn skipping(own: &Text, other: &Text) -> Result<Vec<usize>, Stall> {
    let text = other.text.as_bytes();
    let mut present = Vec::new();
    let mut offset = 0;
    let mut stall = None;
    for (sentence, (_, span)) in own.sentences.iter().enumerate() {
        let shared = own.sentence(sentence).iter().zip(&text[offset..]).take_while(|(a, b)| a == b).count();
        // A skipped sentence may share a word or two with the next by chance, but the true place shares most.
        let is_after_stall = stall.is_some();
        if shared == span.len()
            && (!is_after_stall
                || other.token_at(offset + shared).is_none_or(|token| token.span.start == offset + shared))
        {
            present.push(sentence);
            (offset, stall) = (offset + shared, None);
        } else if stall.is_none_or(|(_, reached): Stall| offset + shared > reached + 12) {
            stall = Some((span.start + shared, offset + shared));
        }
    }
    if offset == text.len() && !present.is_empty() {
        Ok(present)
    } else {
        Err(stall.unwrap_or((own.text.len(), offset)))
    }
}

pub const SAME_TEXT: &str = "Check that the parser ran on this gold file's text, and that it did not change the words.";

/// The refusal, with the system word at which it is placed.
fn refuse(
    gold: &Treebank,
    system: &Treebank,
    file: &str,
    (own, other): (&Text, &Text),
    stall: Stall,
) -> (usize, Refusal) {
    let word = |text: &Text, offset: usize| text.token_at(offset).map(|token| token.words.start);
    let form = |treebank: &Treebank, word: usize| {
        let token = treebank.multiword_tokens_in(&(word..word + 1)).first();
        excerpt(token.map_or(treebank.form(word), |token| &token.form))
    };
    let place = |word: usize| format!("sentence {}, line {}", gold.sentence_of(word) + 1, gold.line(word));
    let last = system.word_count() - 1;
    let in_gold = gold.line(word(own, stall.0).unwrap_or(gold.word_count() - 1));
    if let Some(sentence) = word(other, stall.1).map(|found| system.sentence_of(found))
        && let Some(earlier) = (0..sentence).rfind(|&earlier| other.sentence(earlier) == other.sentence(sentence))
    {
        let [at, before] = [sentence, earlier].map(|sentence| system.sentence(sentence).start);
        let cause =
            format!("this sentence repeats the one at line {}, and gold does not have it here", system.line(before));
        return (
            at,
            Refusal::new(
                file,
                system.line(at),
                cause,
                "Check that the parser's output was not written or appended twice.",
            )
            .of_kind(RefusalKind::OtherText(in_gold)),
        );
    }
    let (at, cause, advice) = match (word(own, stall.0), word(other, stall.1)) {
        (Some(expected), Some(found)) => (
            found,
            format!(
                "the text differs from gold: gold has '{}' ({}), but the system has '{}'",
                form(gold, expected),
                place(expected),
                form(system, found)
            ),
            SAME_TEXT,
        ),
        (Some(expected), None) => {
            let cause = format!(
                "the file ends in mid-sentence, where gold goes on with '{}' ({})",
                form(gold, expected),
                place(expected)
            );
            (last, cause, "The file looks cut short. Check that the parser finished.")
        }
        (None, found) => {
            let found = found.unwrap_or(last);
            (
                found,
                format!("the system goes on with '{}' after gold's text has ended", form(system, found)),
                "Check that gold is whole, and that gold and system are not swapped.",
            )
        }
    };
    (at, Refusal::new(file, system.line(at), cause, advice).of_kind(RefusalKind::OtherText(in_gold)))
}
