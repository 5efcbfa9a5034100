//! Which labels a system mistakes for which, and which kinds of head.

use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::Symbol;
use crate::eval::align::Target;
use crate::eval::query::{NONE, ROOT};
use crate::eval::{Evaluation, Judged, Metric};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Confusion {
    pub gold: String,
    pub system: String,
    pub words: usize,
}

/// A system's errors, commonest first. `ROOT` stands for the root, and `NONE` for no head or no such word.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Confusions {
    pub name: String,
    /// Wrong labels; `null` for a system without labels.
    pub labels: Option<Vec<Confusion>>,
    /// Wrong heads, by gold's tags of the right head and of the chosen one.
    pub heads: Vec<Confusion>,
    /// Which tags those are: `upos`, or `xpos` if gold has no others.
    pub tag: &'static str,
}

fn count<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Confusion> {
    let mut counts: foldhash::HashMap<(&str, &str), usize> = foldhash::HashMap::default();
    pairs.for_each(|pair| *counts.entry(pair).or_default() += 1);
    let mut cells: Vec<Confusion> = counts
        .into_iter()
        .map(|((gold, system), words)| Confusion { gold: gold.to_owned(), system: system.to_owned(), words })
        .collect();
    cells.sort_by(|a, b| (b.words, &a.gold, &a.system).cmp(&(a.words, &b.gold, &b.system)));
    cells
}

pub fn confusions(evaluation: &Evaluation, judged: &Judged) -> Confusions {
    let gold = evaluation.gold();
    let labels = &evaluation.labels;
    let wrong = |metric: Metric| evaluation.words().filter(move |&word| !judged.is_right(word, metric));
    let (tag, tags) =
        if gold.upos.iter().any(|&tag| tag != Symbol::BLANK) { ("upos", &gold.upos) } else { ("xpos", &gold.xpos) };
    let tag_of = |head: Target| {
        head.word().map_or(if head == Target::Root { ROOT } else { NONE }, |word| gold.tag_names.get(tags[word]))
    };
    let label_pair = |word: usize| {
        (labels.get(evaluation.gold_label(word)), judged.label(word).map_or(NONE, |label| labels.get(label)))
    };
    let head_pair = |word: usize| {
        (tag_of(evaluation.comparison.facts().heads[word]), tag_of(judged.system.alignment.chosen_head(word)))
    };
    Confusions {
        name: judged.name().to_owned(),
        labels: judged.has_labels.then(|| count(wrong(Metric::Ls).map(label_pair))),
        heads: count(wrong(Metric::Uas).map(head_pair)),
        tag,
    }
}
