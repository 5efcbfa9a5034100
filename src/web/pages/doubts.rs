//! The arcs that the built-in parser is unsure of, each with the other choice that a click would take.

use askama::Template;

use super::editor::with_tree;
use crate::app::lesson::Copied;
use crate::web::params::Params;
use parselens_core::corpus::{Attachment, DependencyTree, Head, excerpt};

/// An arc with a lower probability is doubtful.
const SURE: f32 = 0.9;

/// An attachment in words.
pub struct Choice {
    pub label: String,
    /// `None` for the root.
    pub head: Option<String>,
    pub percent: String,
}

pub struct Doubt {
    /// Its position, from 0.
    pub word: usize,
    pub form: String,
    /// What the tree has now, and what it could have.
    pub present: Choice,
    pub other: Choice,
    /// Whether the present one is the parser's second choice.
    pub is_taken: bool,
    /// False for the least certain arc of a sentence in which none is doubtful.
    pub is_doubtful: bool,
    /// The page's parameters with the other one.
    pub params: Params,
}

#[derive(Template)]
#[template(path = "doubts.html")]
pub struct DoubtList<'a> {
    /// The playground's address.
    pub address: &'a str,
    pub doubts: &'a [Doubt],
}

fn choice(copied: &Copied, attachment: &Attachment) -> Choice {
    Choice {
        label: attachment.label.clone(),
        head: attachment.head.checked_sub(1).map(|head| excerpt(&copied.words[head].form)),
        percent: match (100.0 * attachment.probability).floor() {
            0.0 => "<1%".to_owned(),
            percent => format!("{percent}%"),
        },
    }
}

/// In the order of the sentence. Where no arc is doubtful, the least certain is offered all the same. A word that has
/// been given some third arc is left out.
pub fn doubts(copied: &Copied, tree: &DependencyTree, params: &Params) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let start = copied.start(None);
    let choices = copied.parser_notes.as_ref().map_or(&[][..], |notes| &notes.choices);
    let probability = |word: usize| {
        let (first, _) = &choices[word];
        first.probability
    };
    let least_certain = (0..choices.len()).min_by(|&a, &b| probability(a).total_cmp(&probability(b)));
    for (word, (first, second)) in choices.iter().enumerate() {
        let is_present = |arc: &Attachment| tree.heads[word].id() == Some(arc.head) && tree.labels[word] == arc.label;
        let Some(second) = second else { continue };
        let is_doubtful = first.probability < SURE;
        if !(is_doubtful || Some(word) == least_certain) || !(is_present(first) || is_present(second)) {
            continue;
        }
        let (present, other) = if is_present(first) { (first, second) } else { (second, first) };
        let reattached = |tree: &DependencyTree, arc: &Attachment| {
            let mut changed = tree.reattached(word, Head::from_id(arc.head), &arc.label);
            // A word that had to make way takes the parser's label for its new arc, where there is one.
            for (other, (first, second)) in choices.iter().enumerate().filter(|&(other, _)| other != word) {
                let is_new = |arc: &&Attachment| {
                    changed.heads[other] != tree.heads[other] && changed.heads[other].id() == Some(arc.head)
                };
                if let Some(arc) = std::iter::once(first).chain(second).find(is_new) {
                    changed.labels[other].clone_from(&arc.label);
                }
            }
            changed
        };
        // Going back restores whatever taking the second choice displaced.
        let changed = if is_present(second) && reattached(&start, second) == *tree {
            start.clone()
        } else {
            reattached(tree, other)
        };
        doubts.push(Doubt {
            word,
            form: excerpt(&copied.words[word].form),
            present: choice(copied, present),
            other: choice(copied, other),
            is_doubtful,
            is_taken: is_present(second),
            params: with_tree(params, &start, &changed),
        });
    }
    doubts
}
