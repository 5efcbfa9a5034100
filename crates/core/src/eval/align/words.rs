//! Matches words by their spans in the common text, or by their forms where multiword tokens overlap.

use std::ops::Range;

use super::sentences::{Order, Pairing};
use super::text::{Spelling, Text};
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
    let longer = |treebank: &'_ Treebank| {
        treebank
            .multiword_tokens
            .iter()
            .map(|token| token.words.clone())
            .filter(|words| words.len() > 1)
            .collect::<Vec<_>>()
    };
    let own = longer(gold);
    let others = longer(system);
    own.iter().chain(&others).for_each(|words| marks[words.clone()].fill(Marks::default()));
    for words in own.iter().filter(|words| {
        others.binary_search_by_key(&(words.start, words.end), |other| (other.start, other.end)).is_ok()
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
    for (own, other) in pairing.gold.chunks(run).zip(pairing.system.chunks(run)) {
        align_run(gold, system, [own, other], pairing.spelling, alignment);
    }
}

/// Aligns some sentences of each side that spell the same text.
pub fn align_run(
    gold: &Treebank,
    system: &Treebank,
    sentences: [&[usize]; 2],
    spelling: Spelling,
    alignment: &mut Alignment,
) {
    let own = Text::new(gold, sentences[0].iter().copied(), spelling);
    let other = Text::new(system, sentences[1].iter().copied(), spelling);
    let tokens =
        |text: &Text| text.tokens.iter().map(|token| (token.words.start, token.span.clone())).collect::<Vec<_>>();
    mark_equal_spans(&tokens(&own), &tokens(&other), Marks::TOKEN, alignment);
    mark_equal_spans(&own.sentences, &other.sentences, Marks::SENTENCE, alignment);

    let own = place(&own);
    let other = place(&other);
    let mut pairs = Vec::new();
    let mut g = 0;
    let mut s = 0;
    while let (Some(a), Some(b)) = (own.get(g), other.get(s)) {
        if a.is_multiword || b.is_multiword {
            let (golds, systems) = overlapping_run(&own, &other, g, s);
            (g, s) = (golds.end, systems.end);
            let a = forms(gold, &own[golds.clone()], spelling);
            let b = forms(system, &other[systems.clone()], spelling);
            let shared = common_subsequence(&a, &b, LONGEST_RUN);
            pairs.extend(shared.into_iter().map(|(g, s)| (golds.start + g, systems.start + s)));
        } else if a.span == b.span {
            pairs.push((g, s));
            (g, s) = (g + 1, s + 1);
        } else if a.span.start <= b.span.start && !b.span.is_empty() {
            g += 1;
        } else {
            s += 1;
        }
    }
    for &(g, s) in &pairs {
        alignment.counterparts[own[g].word] = other[s].word as u32;
    }
    anchor(&own, &other, &pairs, alignment);
}

fn mark_equal_spans(
    gold: &[(usize, Range<usize>)],
    system: &[(usize, Range<usize>)],
    mark: u8,
    alignment: &mut Alignment,
) {
    let mut others = system.iter().peekable();
    for (word, span) in gold {
        while others
            .next_if(|(_, other)| {
                other.start < span.start || (other.is_empty() && other.start == span.start && other != span)
            })
            .is_some()
        {}
        if others.next_if(|(_, other)| other == span).is_some() {
            alignment.marks[*word].0 |= mark;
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
    let starts = (g, s);
    let mut end = opener.span.end;
    let is_inside = |word: Option<&Placed>, end: usize| {
        word.is_some_and(|word| word.span.end <= end || (word.is_multiword && word.span.start < end))
    };
    while is_inside(gold.get(g), end) || is_inside(system.get(s), end) {
        let takes_gold =
            gold.get(g).is_some_and(|own| system.get(s).is_none_or(|other| own.span.start <= other.span.start));
        let (taken, next) = if takes_gold { (&gold[g], &mut g) } else { (&system[s], &mut s) };
        end = if taken.is_multiword { end.max(taken.span.end) } else { end };
        *next += 1;
    }
    (starts.0..g, starts.1..s)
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
    for (g, own) in gold.iter().enumerate().rev() {
        for (s, other) in system.iter().enumerate().rev() {
            let at = g * width + s;
            longest[at] =
                if own == other { 1 + longest[at + width + 1] } else { longest[at + width].max(longest[at + 1]) };
        }
    }
    let mut pairs = Vec::new();
    let mut g = 0;
    let mut s = 0;
    while g < gold.len() && s < system.len() {
        if gold[g] == system[s] {
            pairs.push((g, s));
            (g, s) = (g + 1, s + 1);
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
    let (mut at, mut previous): (usize, Option<usize>) = (0, None);
    for (s, placed) in system.iter().enumerate() {
        if let Some(&(g, _)) = pairs.next_if(|pair| pair.1 == s) {
            at = g;
        } else {
            let next_matched = pairs.peek().map_or(gold.len(), |pair| pair.0);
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
