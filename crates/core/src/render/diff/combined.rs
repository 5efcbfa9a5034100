//! What the combined view shows: gold's tree once, each wrong arc and role once, and a line for each system.

use indexmap::IndexMap;

use super::rows::{Arc, Bars, Difference, Kind, ModelRoles, Row, describe, word_arc};
use crate::eval::judge::members::Basis;
use crate::eval::roles::judge::Piece;
use crate::eval::view::roles::{ArgumentView, PropositionView, SentenceRoles};
use crate::eval::view::sentence::{SentenceView, TreeView, WordView};

/// What a system says of a gold word that it has wrong.
pub struct Remark {
    pub id: usize,
    /// Its head and its label, each with whether that is wrong. A word that it splits differently has only that said.
    pub parts: Vec<(String, bool)>,
    pub description: String,
}

/// One system's line under the words.
pub struct Line<'a> {
    /// Its place among the sentence's trees.
    pub index: usize,
    pub tree: &'a TreeView,
    pub remarks: Vec<Remark>,
}

impl Line<'_> {
    pub fn is_absent(&self) -> bool {
        self.tree.skipped || self.tree.words.is_empty()
    }
}

/// Whether `written` ends in the first part of `word`.
fn is_begun_in(word: &str, written: &str) -> bool {
    word.char_indices().skip(1).take(40).any(|(at, _)| written.ends_with(&word[..at]))
}

fn remark(tree: &TreeView, gold: &WordView) -> Option<Remark> {
    let words = tree.at(gold.id);
    let parts = match words {
        _ if !gold.scored => return None,
        [word] if word.is_right() => return None,
        [word] if word.gold.is_some() => {
            let head = match (word.head, &word.outside_head) {
                (Some(0), _) => "(root)",
                (Some(id), _) => &tree.words[id - 1].form,
                (None, Some(form)) => form,
                (None, None) => "(none)",
            };
            let label = word.label_right.map(|is_right| (crate::corpus::excerpt(&word.label), !is_right));
            [(crate::corpus::excerpt(head), !word.head_right)].into_iter().chain(label).collect()
        }
        [] | [_] => {
            let written = tree.covering(gold.id).map(|word| &tree.words[word].form);
            let is_joined = written.is_some_and(|form| form.len() > gold.form.len() && form.contains(&gold.form));
            let said = match words {
                _ if is_joined => "joined".to_owned(),
                [word] => format!("“{}”", crate::corpus::excerpt(&word.form)),
                _ if written.is_some_and(|form| is_begun_in(&gold.form, form)) => "joined".to_owned(),
                _ => "missing".to_owned(),
            };
            vec![(said, true)]
        }
        _ => vec![("split".to_owned(), true)],
    };
    let described: Vec<String> = words.iter().map(|word| describe(tree, word)).collect();
    let description = if words.is_empty() { "no such word".to_owned() } else { described.join("; ") };
    Some(Remark { id: gold.id, parts, description })
}

pub fn lines(sentence: &SentenceView) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    for (index, tree) in sentence.trees.iter().enumerate().skip(1).filter(|(_, tree)| tree.has_arcs()) {
        let mut line = Line { index, tree, remarks: Vec::new() };
        if !line.is_absent() {
            line.remarks = sentence.trees[0].words.iter().filter_map(|word| remark(tree, word)).collect();
        }
        lines.push(line);
    }
    lines
}

/// What makes two systems' wrong arcs the same.
#[derive(PartialEq, Eq, Hash)]
struct ArcKey {
    word: usize,
    head: Option<usize>,
    label: String,
}

/// Each distinct wrong arc, between gold's words.
fn wrong_arcs(lines: &[Line<'_>]) -> Vec<Arc> {
    let mut arcs: IndexMap<ArcKey, Arc> = IndexMap::new();
    for line in lines.iter().filter(|line| !line.is_absent()) {
        for word in line.tree.words.iter().filter(|word| word.gold.is_some() && word.is_error()) {
            let system_arc = word_arc(word, if word.head_right { Kind::WrongLabel } else { Kind::WrongHead });
            let position = word.anchor - 1;
            let head = system_arc.head.map(|head| line.tree.words[head].anchor - 1);
            let arc = Arc { word: position, head: head.filter(|&head| head != position), ..system_arc };
            let key = ArcKey { word: arc.word, head: arc.head, label: arc.label.clone() };
            arcs.entry(key).or_insert(arc).by.push(line.index);
        }
    }
    arcs.into_values().collect()
}

/// What makes two trees' differences from the reference the same.
#[derive(PartialEq, Eq, Hash)]
struct DifferenceKey {
    is_missed: bool,
    role: String,
    start: usize,
    end: usize,
}

/// The reference's roles, with every tree's differences from them.
fn reading<'a>(sentence: &'a SentenceView, roles: &'a SentenceRoles, is_named: bool) -> ModelRoles<'a> {
    let reference = roles.trees.iter().position(|tree| tree.name == roles.reference).unwrap_or(0);
    let length = sentence.trees[0].words.len();
    let bars = |proposition: &'a PropositionView| {
        let mut differences: IndexMap<DifferenceKey, Difference> = IndexMap::new();
        for (index, (tree_roles, tree)) in roles.trees.iter().zip(&sentence.trees).enumerate() {
            if !tree.has_arcs() || tree.skipped {
                continue;
            }
            let found =
                tree_roles.propositions.iter().find(|candidate| candidate.gold_predicate == proposition.gold_predicate);
            let Some(found) = found else { continue };
            let on_gold_words = |argument: &ArgumentView| {
                let on_system_words =
                    Piece { role: String::new(), start: argument.start - 1, end: argument.end - 1, is_exact: true };
                let piece = tree.piece(on_system_words, length);
                (ArgumentView { start: piece.start + 1, end: piece.end + 1, ..argument.clone() }, false)
            };
            let excess = found.arguments.iter().filter(|argument| !argument.as_in_gold).map(on_gold_words);
            for (argument, is_missed) in excess.chain(found.missing.iter().map(|argument| (argument.clone(), true))) {
                let key =
                    DifferenceKey { is_missed, role: argument.role.clone(), start: argument.start, end: argument.end };
                differences.entry(key).or_insert(Difference { argument, is_missed, by: Vec::new() }).by.push(index);
            }
        }
        Bars { proposition, differences: differences.into_values().collect() }
    };
    ModelRoles {
        model: roles.model.as_deref().filter(|_| is_named),
        predicates: roles.trees[reference].propositions.iter().map(bars).collect(),
    }
}

/// Makes the first of some stacked rows gold's for the combined view, and puts the wrong arcs after it. Rows that have
/// no arcs stay as they are.
pub fn combine<'a>(
    rows: &mut Vec<Row<'a>>,
    sentence: &'a SentenceView,
    roles: Option<&'a SentenceRoles>,
    lines: &[Line<'_>],
) {
    let is_reference =
        |row: &Row<'_>| row.tree.basis == Basis::Roles && roles.is_some_and(|roles| roles.reference == row.tree.name);
    rows.retain(|row| row.is_gold || !(row.tree.has_arcs() || is_reference(row)));
    let mut lacking = vec![Vec::new(); sentence.trees[0].words.len()];
    for line in lines {
        line.remarks.iter().for_each(|remark| lacking[remark.id - 1].push(line.index));
    }
    let gold = &mut rows[0];
    gold.names.clear();
    for arc in &mut gold.arcs {
        arc.by = std::mem::take(&mut lacking[arc.word]);
        arc.kind = if arc.by.is_empty() { Kind::Right } else { Kind::Disputed };
    }
    let is_named = roles.is_some_and(|roles| roles.beside.is_some());
    gold.readings = roles
        .into_iter()
        .flat_map(SentenceRoles::readings)
        .map(|model_roles| reading(sentence, model_roles, is_named))
        .collect();
    let below = Row {
        names: Vec::new(),
        is_gold: false,
        tree: gold.tree,
        roles: None,
        beside: None,
        arcs: wrong_arcs(lines),
        is_below: true,
        readings: Vec::new(),
        brackets: Vec::new(),
    };
    rows.insert(1, below);
}
