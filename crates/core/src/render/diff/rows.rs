//! What each row of the diff shows: which systems share it, its arcs and their labels, and its role bars.

use crate::corpus::excerpt;
use crate::eval::judge::members::Basis;
use crate::eval::view::roles::{ArgumentView, PropositionView, SentenceRoles, TreeRoles};
use crate::eval::view::sentence::{PhraseView, SentenceView, TreeView, WordView};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An arc of gold's own row.
    Gold,
    /// One of gold's that some system lacks, in the combined view.
    Disputed,
    Right,
    WrongLabel,
    WrongHead,
    /// Gold's arc, dashed, beside a wrong head.
    Expected,
    /// Wrong, on a word that the settings leave out.
    Unscored,
    /// One that the parser is unsure of.
    Doubtful,
}

#[derive(Debug, Clone)]
pub struct Arc {
    /// Positions among the row's words. Without a head, the arc is a stem from above.
    pub word: usize,
    pub head: Option<usize>,
    pub kind: Kind,
    pub label: String,
    /// Gold's label, where only the label is wrong.
    pub expected: Option<String>,
    /// The id of the gold word that its word stands for.
    pub anchor: usize,
    /// In the combined view: the trees that have this wrong arc, or that lack this one of gold's.
    pub by: Vec<usize>,
}

impl Arc {
    /// Everything that is written on it.
    pub fn caption(&self) -> String {
        self.expected.as_ref().map_or_else(|| self.label.clone(), |expected| format!("{} ≠ {expected}", self.label))
    }
}

/// A bar under a predicate's own: a role that the reference has and a tree lacks, or the other way about.
pub struct Difference {
    /// Its ids count gold's words.
    pub argument: ArgumentView,
    pub is_missed: bool,
    /// In the combined view, the trees of which that is so.
    pub by: Vec<usize>,
}

/// All that is drawn for one predicate.
pub struct Bars<'a> {
    pub proposition: &'a PropositionView,
    pub differences: Vec<Difference>,
}

/// One model's roles, with its name if another's are drawn too.
pub struct ModelRoles<'a> {
    pub model: Option<&'a str>,
    pub predicates: Vec<Bars<'a>>,
}

impl<'a> ModelRoles<'a> {
    fn of(model: Option<&'a str>, roles: &'a TreeRoles) -> Self {
        let bars = |proposition: &'a PropositionView| {
            let missed =
                |argument: &ArgumentView| Difference { argument: argument.clone(), is_missed: true, by: Vec::new() };
            Bars { proposition, differences: proposition.missing.iter().map(missed).collect() }
        };
        Self { model, predicates: roles.propositions.iter().map(bars).collect() }
    }
}

pub struct Row<'a> {
    /// The systems that have this tree. In gold's row, those that have gold's.
    pub names: Vec<&'a str>,
    /// Whether it is the first row, which the others are set against even where it is not gold.
    pub is_gold: bool,
    pub tree: &'a TreeView,
    pub roles: Option<&'a TreeRoles>,
    /// Where two models read this tree: their names, and the second's roles.
    pub beside: Option<([&'a str; 2], &'a TreeRoles)>,
    pub(super) arcs: Vec<Arc>,
    /// Whether it is only arcs, which hang under the words of the row before.
    pub(super) is_below: bool,
    pub(super) readings: Vec<ModelRoles<'a>>,
    /// Each phrase with its level from 1.
    pub(super) brackets: Vec<(&'a PhraseView, usize)>,
}

impl Row<'_> {
    pub fn title(&self) -> String {
        match (self.is_gold, self.names.join(", ")) {
            (true, names) if names.is_empty() => self.tree.name.clone(),
            (true, names) => format!("{0}; same as {0}: {names}", self.tree.name),
            (false, names) => names,
        }
    }

    pub(super) fn predicates(&self) -> impl Iterator<Item = &Bars<'_>> {
        self.readings.iter().flat_map(|reading| &reading.predicates)
    }
}

/// A word's arc in words, for a reader who cannot see it.
pub fn describe(tree: &TreeView, word: &WordView) -> String {
    if tree.basis != Basis::Dependencies {
        return word.form.clone();
    }
    let head = match (word.head, &word.outside_head) {
        (Some(0), _) => "the root".to_owned(),
        (Some(id), _) if word.label == "_" => format!("depends on {}", excerpt(&tree.words[id - 1].form)),
        (Some(id), _) => format!("{} of {}", excerpt(&word.label), excerpt(&tree.words[id - 1].form)),
        (None, Some(form)) => format!("{} of {}, in another sentence", excerpt(&word.label), excerpt(form)),
        (None, None) => "no head".to_owned(),
    };
    let verdict = match (word.gold, word.head_right, word.label_right) {
        (None, ..) => " (not a word of gold's)",
        (_, false, Some(false)) => " (wrong head and label)",
        (_, false, _) => " (wrong head)",
        (_, true, Some(false)) => " (wrong label)",
        _ => "",
    };
    format!("{}: {head}{verdict}", word.form)
}

fn has_same_breaks(one: &TreeView, other: &TreeView) -> bool {
    one.runs_on == other.runs_on
        && one.words.iter().map(|word| word.starts_sentence).eq(other.words.iter().map(|word| word.starts_sentence))
}

fn is_same_tree(one: &TreeView, other: &TreeView) -> bool {
    let is_same = |(a, b): (&WordView, &WordView)| {
        a.form == b.form
            && a.head == b.head
            && a.outside_head == b.outside_head
            && a.label == b.label
            && a.anchor == b.anchor
    };
    has_same_breaks(one, other) && one.skipped == other.skipped && one.words.iter().zip(&other.words).all(is_same)
}

/// Narrower phrases go first, each just above whatever it covers.
fn brackets(tree: &TreeView, differences_only: bool) -> Vec<(&PhraseView, usize)> {
    let shown =
        tree.phrases.iter().flatten().rev().filter(|phrase| !differences_only || phrase.is_missing || !phrase.is_right);
    let mut phrases: Vec<&PhraseView> = shown.collect();
    phrases.sort_by_key(|phrase| (phrase.end - phrase.start, phrase.is_missing));
    let mut skyline = vec![0_usize; tree.words.len()];
    let mut placed = Vec::with_capacity(phrases.len());
    for phrase in phrases {
        let level = 1 + skyline[phrase.start - 1..phrase.end].iter().copied().max().unwrap_or(0);
        skyline[phrase.start - 1..phrase.end].fill(level);
        placed.push((phrase, level));
    }
    placed
}

/// With `keeps_apart`, each system has a row even where its tree is another's.
pub fn rows<'a>(
    sentence: &'a SentenceView,
    roles: Option<&'a SentenceRoles>,
    differences_only: bool,
    keeps_apart: bool,
) -> Vec<Row<'a>> {
    let gold = &sentence.trees[0];
    let roles_of = |index: usize| roles.and_then(|roles| roles.trees.get(index));
    let beside_of = |index: usize| {
        let first = roles?;
        let second = first.beside.as_deref()?;
        let second_roles = second.trees.get(index)?;
        if sentence.trees[index].basis == Basis::Roles {
            return None;
        }
        Some(([first.model.as_deref()?, second.model.as_deref()?], second_roles))
    };
    let row = |index: usize, tree: &'a TreeView| Row {
        names: if index > 0 { vec![tree.name.as_str()] } else { Vec::new() },
        is_gold: index == 0,
        tree,
        roles: roles_of(index),
        beside: beside_of(index),
        is_below: false,
        readings: match (roles_of(index), beside_of(index)) {
            (Some(first), Some(([first_model, second_model], second))) => {
                vec![ModelRoles::of(Some(first_model), first), ModelRoles::of(Some(second_model), second)]
            }
            (first, _) => Vec::from_iter(first.map(|first| ModelRoles::of(None, first))),
        },
        arcs: if index > 0 && tree.basis == Basis::Dependencies {
            system_arcs(gold, tree, differences_only)
        } else {
            Vec::new()
        },
        brackets: brackets(tree, differences_only),
    };
    let mut rows = vec![row(0, gold)];
    let is_drawn =
        |(_, tree): &(usize, &TreeView)| roles.is_some() || matches!(tree.basis, Basis::Dependencies | Basis::Phrases);
    for (index, tree) in sentence.trees.iter().enumerate().skip(1).filter(is_drawn) {
        let fits = |row: &Row<'_>| {
            let is_same = match tree.basis {
                Basis::Dependencies if row.is_gold => {
                    has_same_breaks(gold, tree) && tree.words.iter().all(WordView::is_right)
                }
                Basis::Dependencies => is_same_tree(row.tree, tree),
                _ => false,
            };
            is_same
                && row.tree.basis == tree.basis
                && row.roles.zip(roles_of(index)).is_none_or(|(a, b)| a.has_spans_of(b))
                && row.beside.zip(beside_of(index)).is_none_or(|((_, a), (_, b))| a.has_spans_of(b))
        };
        match rows.iter().position(fits).filter(|_| !keeps_apart) {
            Some(place) => rows[place].names.push(&tree.name),
            None => rows.push(row(index, tree)),
        }
    }
    let is_disputed = |word: &&WordView| {
        rows[1..]
            .iter()
            .any(|row| row.tree.covering(word.id).is_none_or(|position| !row.tree.words[position].is_right()))
    };
    rows[0].arcs = gold
        .words
        .iter()
        .filter(|word| gold.basis == Basis::Dependencies && (!differences_only || is_disputed(word)))
        .map(|word| word_arc(word, Kind::Gold))
        .collect();
    rows
}

fn shown_label(label: &str) -> String {
    if label == "_" { String::new() } else { excerpt(label) }
}

pub fn word_arc(word: &WordView, kind: Kind) -> Arc {
    let label = shown_label(&word.label);
    let (head, label) = match (word.head, &word.outside_head) {
        (Some(0), _) => (None, if label.is_empty() { "root".to_owned() } else { label }),
        (Some(id), _) if id == word.id => (None, format!("{label} of itself")),
        (Some(id), _) => (Some(id - 1), label),
        (None, Some(form)) => (None, format!("{label} of “{}”", excerpt(form))),
        (None, None) => (None, "no head".to_owned()),
    };
    Arc {
        word: word.id - 1,
        head,
        kind,
        label: label.trim_start().to_owned(),
        expected: None,
        anchor: word.anchor,
        by: Vec::new(),
    }
}

fn system_arcs(gold: &TreeView, tree: &TreeView, differences_only: bool) -> Vec<Arc> {
    let mut arcs = Vec::new();
    for word in tree.words.iter().filter(|word| !differences_only || !word.is_right()) {
        let expected = word.gold.map(|id| &gold.words[id - 1]);
        let arc = |kind: Kind| word_arc(word, kind);
        if word.is_right() || !word.scored {
            arcs.push(arc(if word.is_right() { Kind::Right } else { Kind::Unscored }));
        } else if word.head_right {
            arcs.push(Arc { expected: expected.map(|gold| excerpt(&gold.label)), ..arc(Kind::WrongLabel) });
        } else {
            let wrong = arc(Kind::WrongHead);
            let missed = expected.and_then(|gold| {
                let head = match gold.head? {
                    0 => None,
                    id => Some(tree.covering(id).filter(|&head| head != wrong.word)?),
                };
                // Two stems on one word would share a label's place, and a word split differently has no arc to miss.
                (head != wrong.head).then(|| Arc { word: wrong.word, head, ..word_arc(gold, Kind::Expected) })
            });
            arcs.extend([wrong].into_iter().chain(missed));
        }
    }
    arcs
}
