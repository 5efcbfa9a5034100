//! Matches words by their spans in the common text, or by their forms where multiword tokens overlap.

use std::ops::Range;

use super::sentences::{Order, Pairing};
use super::text::{Extent, Spelling, Text};
use super::{Alignment, Marks, Target};
use crate::corpus::{Head, Treebank};

/// No real run of overlapping multiword tokens has more words.
const LONGEST_RUN: usize = 64;

/// A word with its token's span.
struct Placed {
    word: usize,
    span: Range<usize>,
    is_multiword: bool,
}

pub fn align_identical(gold: &Treebank, system: &Treebank, alignment: &mut Alignment) {
    let marks = &mut alignment.marks;
    marks.fill(Marks(Marks::TOKEN));
    let tokens_of_several_words = |treebank: &'_ Treebank| {
        treebank
            .multiword_tokens
            .iter()
            .map(|token| token.words.clone())
            .filter(|words| words.len() > 1)
            .collect::<Vec<_>>()
    };
    let gold_tokens = tokens_of_several_words(gold);
    let system_tokens = tokens_of_several_words(system);
    gold_tokens.iter().chain(&system_tokens).for_each(|words| marks[words.clone()].fill(Marks::default()));
    for words in gold_tokens.iter().filter(|words| {
        system_tokens.binary_search_by_key(&(words.start, words.end), |other| (other.start, other.end)).is_ok()
    }) {
        marks[words.start].0 |= Marks::TOKEN;
    }
    for (mark, (expected, found)) in marks.iter_mut().zip(gold.heads.iter().zip(&system.heads)) {
        mark.0 |= Marks::HEAD * u8::from((expected == found) & (*found != Head::MISSING));
    }
    for (words, span) in gold.sentences().zip(&mut alignment.spans) {
        marks[words.start].0 |= Marks::SENTENCE;
        *span = words.start as u32..words.end as u32;
        alignment.targets.extend(
            system.heads[words.clone()].iter().map(|&head| Target::of(head, |position| words.start + position)),
        );
    }
    let tokens = |treebank: &'_ Treebank| {
        treebank.multiword_tokens.iter().map(|token| (token.words.clone(), token.form.clone())).collect::<Vec<_>>()
    };
    if tokens(gold) == tokens(system) {
        return;
    }
    for (sentence, words) in gold.sentences().enumerate() {
        if !alignment.spells_same_text {
            break;
        }
        if !gold.multiword_tokens_in(&words).is_empty() || !system.multiword_tokens_in(&words).is_empty() {
            let spell = |treebank: &Treebank| {
                treebank
                    .tokens(sentence)
                    .flat_map(|(_, form)| form.bytes())
                    .filter(|&byte| byte != b' ')
                    .collect::<Vec<u8>>()
            };
            alignment.spells_same_text &= spell(gold) == spell(system);
        }
    }
}

pub fn align_spans(gold: &Treebank, system: &Treebank, pairing: &Pairing, alignment: &mut Alignment) {
    // Sentences that were moved are aligned one by one, so that no word strays to one that is not its neighbour.
    let run = if pairing.order == Order::Same { usize::MAX } else { 1 };
    for (gold_sentences, system_sentences) in pairing.gold.chunks(run).zip(pairing.system.chunks(run)) {
        align_run(gold, system, gold_sentences, system_sentences, pairing.spelling, alignment);
    }
}

/// Aligns some sentences of each side that spell the same text.
pub fn align_run(
    gold: &Treebank,
    system: &Treebank,
    gold_sentences: &[usize],
    system_sentences: &[usize],
    spelling: Spelling,
    alignment: &mut Alignment,
) {
    let gold_text = Text::new(gold, gold_sentences.iter().copied(), spelling);
    let system_text = Text::new(system, system_sentences.iter().copied(), spelling);
    let tokens = |text: &Text| {
        text.tokens
            .iter()
            .map(|token| Extent { first_word: token.words.start, span: token.span.clone() })
            .collect::<Vec<_>>()
    };
    mark_equal_spans(&tokens(&gold_text), &tokens(&system_text), Marks::TOKEN, alignment);
    mark_equal_spans(&gold_text.sentences, &system_text.sentences, Marks::SENTENCE, alignment);

    let gold_words = place(&gold_text);
    let system_words = place(&system_text);
    let mut pairs = Vec::new();
    let mut g = 0;
    let mut s = 0;
    while let (Some(gold_word), Some(system_word)) = (gold_words.get(g), system_words.get(s)) {
        if gold_word.is_multiword || system_word.is_multiword {
            let (gold_run, system_run) = overlapping_run(&gold_words, &system_words, g, s);
            g = gold_run.end;
            s = system_run.end;
            let gold_forms = forms(gold, &gold_words[gold_run.clone()], spelling);
            let system_forms = forms(system, &system_words[system_run.clone()], spelling);
            let shared = common_subsequence(&gold_forms, &system_forms, LONGEST_RUN);
            pairs.extend(shared.into_iter().map(|(g, s)| (gold_run.start + g, system_run.start + s)));
        } else if gold_word.span == system_word.span {
            pairs.push((g, s));
            g += 1;
            s += 1;
        } else if gold_word.span.start <= system_word.span.start && !system_word.span.is_empty() {
            g += 1;
        } else {
            s += 1;
        }
    }
    for &(g, s) in &pairs {
        alignment.counterparts[gold_words[g].word] = system_words[s].word as u32;
    }
    anchor(&gold_words, &system_words, &pairs, alignment);
}

fn mark_equal_spans(gold: &[Extent], system: &[Extent], mark: u8, alignment: &mut Alignment) {
    let mut candidates = system.iter().map(|extent| &extent.span).peekable();
    for Extent { first_word, span } in gold {
        let is_before = |other: &Range<usize>| {
            other.start < span.start || (other.is_empty() && other.start == span.start && other != span)
        };
        while candidates.next_if(|&candidate| is_before(candidate)).is_some() {}
        if candidates.next_if(|&candidate| candidate == span).is_some() {
            alignment.marks[*first_word].0 |= mark;
        }
    }
}

fn place(text: &Text) -> Vec<Placed> {
    let words = text.tokens.iter().flat_map(|token| token.words.clone().map(move |word| (word, token)));
    words.map(|(word, token)| Placed { word, span: token.span.clone(), is_multiword: token.is_multiword }).collect()
}

fn forms(treebank: &Treebank, words: &[Placed], spelling: Spelling) -> Vec<String> {
    // UD's scorer removes spaces from tokens only, not from the words inside them.
    let form = |placed: &Placed| match treebank.form(placed.word) {
        form if placed.is_multiword && spelling == Spelling::Exact => form.to_lowercase(),
        form => spelling.of(form).to_lowercase(),
    };
    words.iter().map(form).collect()
}

/// The words of both sides that lie in one run of overlapping multiword tokens, which begins at `g` or `s`.
fn overlapping_run(gold: &[Placed], system: &[Placed], mut g: usize, mut s: usize) -> (Range<usize>, Range<usize>) {
    let first_gold = &gold[g];
    let first_system = &system[s];
    let opener = if first_gold.is_multiword { first_gold } else { first_system };
    g += usize::from(!first_gold.is_multiword && first_gold.span.start < opener.span.start);
    s += usize::from(!first_system.is_multiword && first_system.span.start < opener.span.start);
    let gold_start = g;
    let system_start = s;
    let mut end = opener.span.end;
    let is_inside = |word: Option<&Placed>, end: usize| {
        word.is_some_and(|word| word.span.end <= end || (word.is_multiword && word.span.start < end))
    };
    while is_inside(gold.get(g), end) || is_inside(system.get(s), end) {
        let takes_gold = gold.get(g).is_some_and(|gold_word| {
            system.get(s).is_none_or(|system_word| gold_word.span.start <= system_word.span.start)
        });
        let taken = if takes_gold { &gold[g] } else { &system[s] };
        if taken.is_multiword {
            end = end.max(taken.span.end);
        }
        if takes_gold {
            g += 1;
        } else {
            s += 1;
        }
    }
    (gold_start..g, system_start..s)
}

/// The positions of a longest common subsequence. It takes quadratic time, so longer lists than `piece` go in pieces.
pub fn common_subsequence(gold: &[String], system: &[String], piece: usize) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for (index, (gold, system)) in gold.chunks(piece).zip(system.chunks(piece)).enumerate() {
        pairs.extend(match_piece(gold, system).into_iter().map(|(g, s)| (index * piece + g, index * piece + s)));
    }
    pairs
}

/// It breaks ties as UD's scorer does.
fn match_piece(gold: &[String], system: &[String]) -> Vec<(usize, usize)> {
    let width = system.len() + 1;
    let mut longest = vec![0u16; (gold.len() + 1) * width];
    for (g, gold_form) in gold.iter().enumerate().rev() {
        for (s, system_form) in system.iter().enumerate().rev() {
            let at = g * width + s;
            longest[at] = if gold_form == system_form {
                1 + longest[at + width + 1]
            } else {
                longest[at + width].max(longest[at + 1])
            };
        }
    }
    let mut pairs = Vec::new();
    let mut g = 0;
    let mut s = 0;
    while g < gold.len() && s < system.len() {
        if gold[g] == system[s] {
            pairs.push((g, s));
            g += 1;
            s += 1;
        } else if longest[g * width + s] == longest[(g + 1) * width + s] {
            g += 1;
        } else {
            s += 1;
        }
    }
    pairs
}

/// Gives every system word a gold word, in an order that never goes backwards.
fn anchor(gold: &[Placed], system: &[Placed], pairs: &[(usize, usize)], alignment: &mut Alignment) {
    let mut pairs = pairs.iter().peekable();
    let mut at: usize = 0;
    let mut previous: Option<usize> = None;
    for (s, placed) in system.iter().enumerate() {
        if let Some(&(g, _)) = pairs.next_if(|&&(_, in_system)| in_system == s) {
            at = g;
        } else {
            let next_matched = pairs.peek().map_or(gold.len(), |&&(in_gold, _)| in_gold);
            let furthest = next_matched.min(gold.len() - 1);
            while at < furthest && gold[at].span.end <= placed.span.start {
                at += 1;
            }
            // The words of a multiword token share one span, so they are dealt out in turn.
            if previous == Some(at) && at + 1 < next_matched && gold[at + 1].span == gold[at].span {
                at += 1;
            }
        }
        previous = Some(at);
        alignment.anchors[placed.word] = gold[at].word as u32;
    }
}
