//! The diff for a terminal: a line for each gold word, and a column for each distinct tree.

use super::Diff;
use crate::corpus::shortened;
use crate::eval::view::sentence::{SentenceView, TreeView, WordView};
use crate::render::export::{aligned, printable};

fn arc(tree: &TreeView, word: &WordView) -> String {
    let head = match (word.head, &word.outside_head) {
        (Some(0), _) => "root".to_owned(),
        (Some(id), _) => format!("{}-{}", shortened(&tree.words[id - 1].form), tree.words[id - 1].anchor),
        (None, Some(form)) => format!("{form}, elsewhere"),
        (None, None) => "no head".to_owned(),
    };
    format!("{}({head})", if word.label == "_" { "" } else { &word.label })
}

/// What a system has at a gold word: a dot where it is right.
fn cell(tree: &TreeView, id: usize) -> String {
    let words = tree.at(id);
    match words {
        [] => "(no such word)".to_owned(),
        [word] if word.is_right() => "·".to_owned(),
        [word] if word.gold.is_some() => arc(tree, word),
        _ => words.iter().map(|word| format!("[{}] {}", word.form, arc(tree, word))).collect::<Vec<_>>().join(" "),
    }
}

pub fn text(sentence: &SentenceView) -> String {
    let diff = Diff::new(sentence, None, false);
    let rows = diff.stacked();
    let gold = rows[0].tree;
    let names = rows[1..].iter().map(|row| row.title());
    let mut lines: Vec<Vec<String>> =
        vec![["", "word", &gold.name].map(str::to_owned).into_iter().chain(names).collect()];
    for word in &gold.words {
        let systems = rows[1..].iter().map(|row| cell(row.tree, word.id));
        lines.push(
            [word.id.to_string(), shortened(&word.form), arc(gold, word)]
                .into_iter()
                .chain(systems)
                .map(|cell| printable(&cell))
                .collect(),
        );
    }
    let same = if rows[0].names.is_empty() {
        String::new()
    } else {
        format!("\nSame as {}: {}\n", gold.name, rows[0].names.join(", "))
    };
    format!(
        "Sentence {}: {}\n\n{}{same}",
        sentence.number,
        printable(&sentence.text),
        aligned(&lines, &|column| column > 0)
    )
}
