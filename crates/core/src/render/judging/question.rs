//! A disputed word as a question for someone who knows school grammar.

use std::ops::Range;

use indexmap::IndexSet;

use crate::corpus::{Amendment, SplitSentence, base_label, excerpt};
use crate::eval::Evaluation;
use crate::eval::disputes::Dispute;
use crate::render::glossary::{self, Definition};
use crate::render::svg::{COLOURS, Drawing, INK, QUIET, Xml, put, text_width};

/// Each relation as what the dependent does for its head.
const PLAIN: &str = include_str!("plain.tsv");

/// A word of the running text.
pub struct Piece {
    pub form: String,
    pub has_space: bool,
    pub is_in_phrase: bool,
    pub is_disputed: bool,
    /// The first choice that has it as the head.
    pub head_of: Option<usize>,
}

pub struct Offer {
    pub amendment: Amendment,
    /// The first choice with this head, whose colour it has.
    pub colour: usize,
    /// The head's form, unless all the choices have one head or it is the root.
    pub head: Option<String>,
    /// Empty if all the choices have one arc.
    pub meaning: &'static str,
    /// Where only the labels differ.
    pub example: Option<&'static Definition>,
}

pub struct Question {
    pub pieces: Vec<Piece>,
    pub asked: String,
    pub offers: Vec<Offer>,
    pub has_rival_arcs: bool,
    pub drawing: Drawing,
}

fn plainly(label: &str) -> &'static str {
    let found = PLAIN.lines().filter_map(|line| line.split_once('\t')).find(|(term, _)| *term == base_label(label));
    found.map_or("", |(_, meaning)| meaning)
}

/// The word with the unbroken run of words around it that every system puts under it, less any marks at the ends.
fn phrase(evaluation: &Evaluation, word: usize, words: &Range<usize>) -> Range<usize> {
    let is_under = |other: &usize| {
        evaluation.systems.iter().all(|judged| {
            let above = std::iter::successors(Some(*other), |&below| judged.system.alignment.chosen_head(below).word());
            above.take(words.len()).any(|head| head == word)
        })
    };
    let start = (words.start..word).rev().take_while(is_under).last().unwrap_or(word);
    let end = (word + 1..words.end).take_while(is_under).last().unwrap_or(word);
    let is_word = |other: &usize| *other == word || evaluation.gold().form(*other).contains(char::is_alphanumeric);
    (start..=word).find(is_word).unwrap_or(word) - words.start
        ..(word..=end).rfind(is_word).unwrap_or(word) + 1 - words.start
}

fn pieces(sentence: &SplitSentence, phrase: &Range<usize>, dispute: &Dispute) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for token in &sentence.tokens {
        let is_spelt = token.words.concat() == token.form;
        for (place, form) in token.words.iter().enumerate() {
            let id = pieces.len() + 1;
            pieces.push(Piece {
                form: form.clone(),
                has_space: if place + 1 == token.words.len() {
                    token.spaces_after.as_deref() != Some("")
                } else {
                    !is_spelt
                },
                is_in_phrase: phrase.contains(&(id - 1)),
                is_disputed: id == dispute.word,
                head_of: dispute.choices.iter().position(|choice| choice.head == id),
            });
        }
    }
    pieces
}

/// The rival arcs over the word, its heads and their neighbours. Other words are left out.
fn draw(pieces: &[Piece], dispute: &Dispute, offers: &[Offer]) -> Drawing {
    const SIZE: f64 = 15.0;
    const LEVEL: f64 = 22.0;
    let is_end = |index: usize| pieces.get(index).is_some_and(|piece| piece.is_disputed || piece.head_of.is_some());
    let is_shown = |index: usize| is_end(index) || is_end(index + 1) || index.checked_sub(1).is_some_and(is_end);
    let mut arcs: Vec<(usize, usize, String)> = Vec::new();
    for offer in offers {
        let Amendment { head, label, .. } = &offer.amendment;
        if arcs.iter().all(|(other, ..)| other != head) {
            let labels: IndexSet<&str> = offers
                .iter()
                .filter(|other| other.amendment.head == *head)
                .map(|other| other.amendment.label.as_str())
                .collect();
            let text = if labels.len() == 1 { excerpt(label) } else { excerpt(&Vec::from_iter(labels).join(" / ")) };
            arcs.push((*head, offer.colour, text));
        }
    }
    arcs.sort_by_key(|&(head, ..)| if head == 0 { usize::MAX } else { head.abs_diff(dispute.word) });
    let ground = 14.0 + LEVEL * arcs.len() as f64;
    let mut body = String::new();
    let mut middles = vec![0.0; pieces.len()];
    let mut left = 24.0;
    for (index, piece) in pieces.iter().enumerate() {
        if !is_shown(index) && index > 0 && !is_shown(index - 1) {
            continue;
        }
        let form = if is_shown(index) { excerpt(&piece.form) } else { "…".to_owned() };
        let width = text_width(&form, SIZE).max(if is_end(index) { 48.0 } else { 0.0 }) + 12.0;
        middles[index] = left + width / 2.0;
        left += width;
        let (class, fill) = if is_end(index) { ("ink", INK) } else { ("quiet", QUIET) };
        put!(
            &mut body,
            r#"<text class="{class}" x="{:.1}" y="{:.1}" text-anchor="middle" font-size="{SIZE}" fill="{fill}">{}</text>"#,
            middles[index],
            ground + 18.0,
            Xml(&form)
        );
    }
    let width = left + 24.0;
    for (level, (head, colour, label)) in arcs.iter().enumerate() {
        let colour = COLOURS[colour % COLOURS.len()];
        let top = ground - LEVEL * (level + 1) as f64 + 4.0;
        let middle = middles[dispute.word - 1];
        let side = if *head == 0 {
            0.0
        } else if *head < dispute.word {
            -1.0
        } else {
            1.0
        };
        let to = middle + side * 6.0 * (arcs.len() - level) as f64;
        let from = head.checked_sub(1).map_or(to, |head| middles[head]);
        let start = if *head == 0 { top } else { ground };
        put!(
            &mut body,
            r#"<path d="M{from:.1} {start}V{top}H{to:.1}V{ground}m-4-6l4 6l4-6" fill="none" stroke="{colour}" stroke-width="2" stroke-linejoin="round"/>"#
        );
        put!(
            &mut body,
            r#"<text class="ink" x="{:.1}" y="{:.1}" text-anchor="middle" font-size="12" fill="{INK}">{}</text>"#,
            from.midpoint(to),
            top - 4.0,
            Xml(label)
        );
    }
    Drawing { width, height: ground + 28.0, label: "The rival arcs".to_owned(), body }
}

impl Question {
    pub fn new(evaluation: &Evaluation, dispute: &Dispute) -> Self {
        const LONGEST_PHRASE: usize = 8;
        let base = evaluation.gold();
        let words = base.sentence(dispute.sentence - 1);
        let sentence = SplitSentence::of(base, dispute.sentence - 1);
        let word = words.start + dispute.word - 1;
        let phrase = phrase(evaluation, word, &words);
        let choices = &dispute.choices;
        let has_rival_heads = choices.iter().any(|choice| choice.head != choices[0].head);
        let has_rival_arcs = has_rival_heads || choices.iter().any(|choice| choice.label != choices[0].label);
        let head_form = |head: usize| head.checked_sub(1).map(|head| excerpt(base.form(words.start + head)));
        let offer = |choice: &Amendment| Offer {
            amendment: choice.clone(),
            colour: choices.iter().position(|other| other.head == choice.head).unwrap_or(0),
            head: head_form(choice.head).filter(|_| has_rival_heads),
            meaning: if has_rival_arcs { plainly(&choice.label) } else { "" },
            example: glossary::relation(&choice.label).filter(|_| has_rival_arcs && !has_rival_heads),
        };
        let offers: Vec<Offer> = choices.iter().map(offer).collect();
        let named = if phrase.len() > LONGEST_PHRASE {
            format!(
                "{} … {}",
                sentence.spelling(phrase.start..phrase.start + 4),
                sentence.spelling(phrase.end - 2..phrase.end)
            )
        } else {
            sentence.spelling(phrase.clone())
        };
        let asked = match choices.first().and_then(|choice| head_form(choice.head)) {
            _ if has_rival_heads || choices.len() < 2 => format!("What does “{named}” belong to?"),
            Some(head) if has_rival_arcs => format!("What is “{named}” to “{head}”?"),
            _ => format!("Which is right for “{}”?", excerpt(base.form(word))),
        };
        let pieces = pieces(&sentence, &phrase, dispute);
        Self { drawing: draw(&pieces, dispute, &offers), pieces, asked, offers, has_rival_arcs }
    }
}
