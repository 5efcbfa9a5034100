//! A phrase tree as textbooks draw it, with the words in a row at the foot.

use super::svg::{Drawing, INK, QUIET, Xml, put, text_width};
use crate::corpus::{PhraseTree, excerpt};

const LEVEL: f64 = 36.0;
const TOP: f64 = 22.0;
const MARGIN: f64 = 10.0;
const WORD_SIZE: f64 = 15.0;
const LABEL_SIZE: f64 = 12.0;

/// A phrase, or a word's tag.
#[derive(Clone, Copy)]
struct Node<'a> {
    label: &'a str,
    parent: Option<usize>,
    depth: usize,
    x: f64,
}

impl Node<'_> {
    fn y(self) -> f64 {
        TOP + LEVEL * self.depth as f64
    }
}

/// The phrases and then the tags, and the width of them all.
fn place<'a>(tree: &'a PhraseTree, words: &[(&str, &'a str)]) -> (Vec<Node<'a>>, f64) {
    let mut nodes: Vec<Node<'a>> = Vec::new();
    let add = |nodes: &mut Vec<Node<'a>>, label: &'a str, parent: Option<usize>, x: f64| {
        nodes.push(Node { label, parent, depth: parent.map_or(0, |parent| nodes[parent].depth + 1), x });
    };
    tree.phrases.iter().for_each(|phrase| add(&mut nodes, &phrase.label, phrase.parent, 0.0));
    let mut left = MARGIN;
    for (position, &(form, tag)) in words.iter().enumerate() {
        let alone = tree
            .phrases
            .iter()
            .filter(|phrase| (phrase.start, phrase.end) == (position, position))
            .map(|phrase| phrase.label.as_str());
        let labels = alone.chain([tag]).map(|label| 1.1 * text_width(&excerpt(label), LABEL_SIZE));
        let width = labels.fold(text_width(&excerpt(form), WORD_SIZE), f64::max).max(20.0) + 14.0;
        let innermost = tree.phrases.iter().rposition(|phrase| (phrase.start..=phrase.end).contains(&position));
        add(&mut nodes, tag, innermost, left + width / 2.0);
        left += width;
    }
    // A phrase comes before those inside it, so going backwards places every child before its parent.
    for phrase in (0..tree.phrases.len()).rev() {
        let children = || nodes.iter().filter(|node| node.parent == Some(phrase)).map(|node| node.x);
        nodes[phrase].x = children().fold(f64::MAX, f64::min).midpoint(children().fold(f64::MIN, f64::max));
    }
    (nodes, left + MARGIN)
}

/// `words` are forms with their tags.
pub fn draw(tree: &PhraseTree, words: &[(&str, &str)]) -> Drawing {
    let (nodes, width) = place(tree, words);
    let mut body = String::new();
    let foot = nodes.iter().map(|node| node.y()).fold(TOP, f64::max) + 26.0;
    for (index, node) in nodes.iter().enumerate() {
        let x = node.x;
        let y = node.y();
        let label = excerpt(node.label);
        if let Some(parent) = node.parent.map(|parent| nodes[parent]) {
            put!(
                &mut body,
                r#"<path class="branch" d="M{:.1} {}L{x:.1} {}" stroke="{QUIET}"/>"#,
                parent.x,
                parent.y() + 5.0,
                y - 13.0
            );
        }
        let word = index.checked_sub(tree.phrases.len()).map(|position| words[position]).map(|(form, _)| excerpt(form));
        let (class, colour, weight) = if word.is_some() { ("tag", QUIET, 400) } else { ("phrase", INK, 700) };
        put!(
            &mut body,
            r#"<text class="{class}" x="{x:.1}" y="{y}" text-anchor="middle" font-size="{LABEL_SIZE}" font-weight="{weight}" fill="{colour}">{}</text>"#,
            Xml(&label)
        );
        if let Some(word) = word {
            put!(
                &mut body,
                r#"<path class="drop-line" d="M{x:.1} {}V{}" stroke="{QUIET}" stroke-dasharray="1 3"/>"#,
                y + 5.0,
                foot - 15.0
            );
            put!(
                &mut body,
                r#"<text class="form" x="{x:.1}" y="{foot}" text-anchor="middle" font-size="{WORD_SIZE}" fill="{INK}">{}</text>"#,
                Xml(&word)
            );
        }
    }
    Drawing { width, height: foot + 12.0, label: "The phrase tree".to_owned(), body }
}
