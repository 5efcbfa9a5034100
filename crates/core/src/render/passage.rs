//! Draws one of SpanGCN's three stages: the phrases above the words, and each message as wide as its gate is open.

use super::svg::{Drawing, INK, RULE, Xml, fitted, put, text_width};
use crate::corpus::{Message, Passage};

const LEVEL: f64 = 50.0;
const SIZE: f64 = 12.0;
const FLOW: &str = "#1f5fb8";

/// Each stage's name, and what happens in it.
pub const STAGES: [(&str, &str); 3] = [
    ("Words to phrases", "Each phrase gathers what its first and last words know."),
    ("Phrases to phrases", "Each phrase hears from the phrase above it, those below it, and itself."),
    (
        "Phrases to words",
        "Each phrase tells its first and last words what it has learnt. The layers above spread that to the other words.",
    ),
];

#[derive(Clone, Copy, PartialEq)]
struct Point {
    x: f64,
    y: f64,
}

/// A phrase in words, such as `obl “with the telescope”`.
fn phrase_name(passage: &Passage, words: &[String], index: usize) -> String {
    let phrase = &passage.phrases[index];
    format!("{} “{}”", phrase.label, crate::corpus::excerpt(&words[phrase.start..=phrase.end].join(" ")))
}

/// A message's sender and receiver in words.
pub fn ends(passage: &Passage, words: &[String], stage: usize, message: &Message) -> [String; 2] {
    let name = |index: usize, is_word: bool| {
        if is_word { format!("“{}”", words[index]) } else { phrase_name(passage, words, index) }
    };
    [name(message.from, stage == 0), name(message.to, stage == 2)]
}

/// Each phrase's level from 1: above its own phrases, and clear of any other over the same words.
fn levels(passage: &Passage, words: usize) -> Vec<usize> {
    let phrases = &passage.phrases;
    let depth = |index: usize| std::iter::successors(Some(index), |&child| phrases[child].parent).count();
    let mut order: Vec<usize> = (0..phrases.len()).collect();
    order.sort_by_cached_key(|&index| std::cmp::Reverse(depth(index)));
    let mut levels = vec![0; phrases.len()];
    let mut skyline = vec![0; words];
    for index in order {
        let under = &mut skyline[phrases[index].start..=phrases[index].end];
        levels[index] = 1 + under.iter().copied().fold(levels[index], usize::max);
        under.fill(levels[index]);
        if let Some(parent) = phrases[index].parent {
            levels[parent] = levels[parent].max(levels[index]);
        }
    }
    levels
}

/// `stage` counts from 0, and `predicate` is a position.
pub fn draw(passage: &Passage, words: &[String], predicate: usize, stage: usize) -> Drawing {
    let shown: Vec<String> = words.iter().map(|word| fitted(word, 15.0, 200.0)).collect();
    let mut edges = vec![12.0];
    for word in &shown {
        edges.push(edges[edges.len() - 1] + text_width(word, 15.0).max(66.0) + 16.0);
    }
    let levels = levels(passage, words.len());
    let floor = 24.0 + LEVEL * levels.iter().copied().max().unwrap_or(0) as f64;
    let word_at = |word: usize| Point { x: f64::midpoint(edges[word], edges[word + 1]), y: floor };
    let phrase_at = |index: usize| {
        let phrase = &passage.phrases[index];
        Point { x: f64::midpoint(edges[phrase.start], edges[phrase.end + 1]), y: floor - LEVEL * levels[index] as f64 }
    };
    let mut body = String::new();
    for (index, phrase) in passage.phrases.iter().enumerate() {
        let Some(parent) = phrase.parent else { continue };
        let from = phrase_at(index);
        let to = phrase_at(parent);
        put!(
            &mut body,
            r#"<path class="rule" d="M{:.1} {:.1}L{:.1} {:.1}" stroke="{RULE}"/>"#,
            from.x,
            from.y,
            to.x,
            to.y
        );
    }
    for (index, message) in passage.stages.get(stage).into_iter().flatten().enumerate() {
        // A phrase's two edges to words come as a pair, and those between two phrases run side by side.
        let side = if index % 2 == 0 { -9.0 } else { 9.0 };
        let from = if stage == 0 { word_at(message.from) } else { phrase_at(message.from) };
        let to = if stage < 2 { phrase_at(message.to) } else { word_at(message.to) };
        let shift: f64 = match stage {
            1 if levels[message.from] < levels[message.to] => -5.0,
            1 => 5.0,
            _ => side,
        };
        let [sender, receiver] = ends(passage, words, stage, message);
        let gate = f64::from(message.gate);
        let path = if from == to {
            let right = from.x + text_width(&passage.phrases[message.to].label, SIZE).min(66.0) / 2.0 + 5.0;
            format!("M{right:.1} {:.1}a7 7 0 1 1 0 10", from.y - 5.0)
        } else {
            let inset = 11.0_f64.copysign(to.y - from.y);
            let start = Point { x: from.x + shift, y: from.y + inset };
            let end = Point { x: to.x + shift, y: to.y - inset };
            let angle = (start.y - end.y).atan2(start.x - end.x);
            let barb = |turn: f64| {
                format!("{:.1} {:.1}", end.x + 7.0 * (angle + turn).cos(), end.y + 7.0 * (angle + turn).sin())
            };
            format!(
                "M{0:.1} {1:.1}L{2:.1} {3:.1}M{4}L{2:.1} {3:.1}L{5}",
                start.x,
                start.y,
                end.x,
                end.y,
                barb(0.5),
                barb(-0.5)
            )
        };
        put!(
            &mut body,
            r#"<path class="message" d="{path}" fill="none" stroke="{FLOW}" stroke-width="{:.2}" stroke-opacity="{:.2}" stroke-linecap="round"><title>{} to {}: {gate:.2}</title></path>"#,
            0.3 + 3.7 * gate,
            0.25 + 0.55 * gate,
            Xml(&sender),
            Xml(&receiver)
        );
    }
    for (index, phrase) in passage.phrases.iter().enumerate() {
        let Point { x, y } = phrase_at(index);
        let label = fitted(&phrase.label, SIZE, 66.0);
        let width = text_width(&label, SIZE) + 12.0;
        put!(
            &mut body,
            r##"<rect class="phrase" x="{:.1}" y="{:.1}" width="{width:.1}" height="20" rx="10" fill="#e8f0fb"/>"##,
            x - width / 2.0,
            y - 10.0
        );
        put!(
            &mut body,
            r#"<text class="ink" x="{x:.1}" y="{:.1}" text-anchor="middle" font-size="{SIZE}" fill="{INK}">{}</text>"#,
            y + 4.0,
            Xml(&label)
        );
    }
    for (word, text) in shown.iter().enumerate() {
        let x = word_at(word).x;
        let weight = if word == predicate { 700 } else { 400 };
        put!(
            &mut body,
            r#"<text class="ink" x="{x:.1}" y="{:.1}" text-anchor="middle" font-size="15" font-weight="{weight}" fill="{INK}">{}</text>"#,
            floor + 7.0,
            Xml(text)
        );
    }
    Drawing { width: edges[words.len()] + 12.0, height: floor + 24.0, label: STAGES[stage].0.to_owned(), body }
}
