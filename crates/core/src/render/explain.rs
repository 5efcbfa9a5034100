//! Why a tree's roles or scores differ from gold's, in plain sentences.

use indexmap::IndexMap;

use crate::corpus::{excerpt, listed};
use crate::eval::view::roles::{ArgumentView, PropositionView, TreeRoles};
use crate::eval::view::sentence::{TreeView, WordView};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Explanation {
    /// What differs, as a sentence.
    pub lead: String,
    /// The arcs that are to blame, as another. It may be empty.
    pub because: String,
    /// The id of a gold word whose arc is among them.
    pub word: Option<usize>,
}

/// Some words in quotation marks. Of a long stretch, both ends are kept.
fn quoted(words: &[WordView]) -> String {
    const END: usize = 4;
    let joined = |words: &[WordView]| words.iter().map(|word| excerpt(&word.form)).collect::<Vec<_>>().join(" ");
    if words.len() > 2 * END + 1 {
        format!("“{} … {}”", joined(&words[..END]), joined(&words[words.len() - END..]))
    } else {
        format!("“{}”", joined(words))
    }
}

/// A role by what it means, where that is known.
fn role_name(argument: &ArgumentView) -> String {
    let role = excerpt(&argument.role);
    match argument.meaning.as_deref().filter(|meaning| argument.core.is_none() && !meaning.is_empty()) {
        Some(meaning) => format!("{role} ({})", excerpt(meaning)),
        None => role,
    }
}

/// What a word's arc is, and what it should be.
fn wrong_arc(gold: &TreeView, tree: &TreeView, id: usize) -> String {
    let word = &tree.words[id - 1];
    let expected = &gold.words[id - 1];
    let head = |head: Option<usize>| match head {
        Some(0) => "the root".to_owned(),
        Some(id) => format!("attached to “{}”", excerpt(&gold.words[id - 1].form)),
        None => "unattached".to_owned(),
    };
    let [found, expected] = if word.head == expected.head {
        [word, expected].map(|word| excerpt(&word.label))
    } else {
        [word.head, expected.head].map(head)
    };
    format!(
        "“{}” is {found}, not {}",
        excerpt(&word.form),
        expected.trim_start_matches(if found.starts_with("attached") { "attached " } else { "" })
    )
}

/// The role that some words play, alone or as a part of a longer argument.
struct Played {
    role: String,
    is_part: bool,
}

impl Played {
    fn name(&self) -> String {
        if self.is_part { format!("part of {}", self.role) } else { self.role.clone() }
    }
}

/// What some words were under gold's tree and are under the system's, with the words whose arcs decide it.
#[derive(Default)]
struct Change<'a> {
    was: Option<Played>,
    is: Option<Played>,
    cause: &'a [usize],
}

impl Change<'_> {
    fn in_words(&self) -> Option<String> {
        Some(match (&self.was, &self.is) {
            (Some(was), Some(is)) if was.role == is.role => match (was.is_part, is.is_part) {
                (true, false) => format!("is split off as a second {}", is.role),
                (false, true) => format!("is joined to another {}", is.role),
                (true, true) => format!("moves from one {} to another", is.role),
                (false, false) => return None,
            },
            (Some(was), Some(is)) => format!("becomes {} instead of {}", is.name(), was.name()),
            (Some(was), None) => format!("is no longer {}", was.name()),
            (None, is) => format!("becomes {}", is.as_ref()?.name()),
        })
    }
}

/// The stretches of an argument that set it apart from one that overlaps it, by their first and last word.
fn stretches_outside(argument: &ArgumentView, other: Option<&ArgumentView>) -> Vec<(usize, usize)> {
    let Some(other) = other else { return vec![(argument.start, argument.end)] };
    let mut stretches = Vec::new();
    if argument.start < other.start {
        stretches.push((argument.start, other.start - 1));
    }
    if argument.end > other.end {
        stretches.push((other.end + 1, argument.end));
    }
    stretches
}

/// Each change to a predicate's roles that the tree is to blame for, with the words whose arcs decide it.
fn changes<'a>(gold: &TreeView, proposition: &'a PropositionView) -> Vec<(&'a [usize], String)> {
    let blamed = |argument: &&ArgumentView| argument.cause.as_ref().is_some_and(|cause| !cause.is_the_models);
    let lost: Vec<&ArgumentView> = proposition.missing.iter().filter(blamed).collect();
    let mut gained: Vec<&ArgumentView> = proposition.arguments.iter().filter(blamed).collect();
    let mut changes: IndexMap<(usize, usize), Change<'a>> = IndexMap::new();
    let mut note = |argument: &'a ArgumentView, other: Option<&ArgumentView>, is_lost: bool| {
        for stretch in stretches_outside(argument, other) {
            let change = changes.entry(stretch).or_default();
            let played = Played { role: role_name(argument), is_part: stretch != (argument.start, argument.end) };
            if is_lost {
                change.was = Some(played);
            } else {
                change.is = Some(played);
            }
            if change.cause.is_empty() {
                change.cause = argument.cause.as_ref().map_or(&[], |cause| &cause.words);
            }
        }
    };
    for argument in lost {
        let is_its_successor = |other: &&ArgumentView| {
            other.role == argument.role && other.start <= argument.end && argument.start <= other.end
        };
        let successor = gained.iter().position(is_its_successor).map(|place| gained.remove(place));
        note(argument, successor, true);
        if let Some(successor) = successor {
            note(successor, Some(argument), false);
        }
    }
    gained.into_iter().for_each(|argument| note(argument, None, false));
    let describe = |((start, end), change): ((usize, usize), Change<'a>)| {
        Some((change.cause, format!("{} {}", quoted(&gold.words[start - 1..end]), change.in_words()?)))
    };
    changes.into_iter().filter_map(describe).collect()
}

/// The roles that a tree changes. It must have gold's words, as any tree with causes does.
pub fn changed_roles(gold: &TreeView, tree: &TreeView, roles: &TreeRoles) -> Vec<Explanation> {
    let mut explanations = Vec::new();
    for proposition in &roles.propositions {
        let mut by_cause: IndexMap<&[usize], Vec<String>> = IndexMap::new();
        for (cause, change) in changes(gold, proposition) {
            by_cause.entry(cause).or_default().push(change);
        }
        let predicate = excerpt(&gold.words[proposition.gold_predicate - 1].form);
        explanations.extend(by_cause.into_iter().map(|(words, changes)| {
            let arcs: Vec<String> = words.iter().map(|&id| wrong_arc(gold, tree, id)).collect();
            let because = if arcs.is_empty() {
                "Several wrong arcs do this together.".to_owned()
            } else {
                format!("That is because {}.", arcs.join(", and "))
            };
            let lead = format!("For “{predicate}”, {}.", changes.join(", and "));
            Explanation { lead, because, word: words.first().copied() }
        }));
    }
    explanations
}

/// The stretches that a tree splits into other words than gold, with the arcs that are wrong for that reason alone.
pub fn other_words(gold: &TreeView, tree: &TreeView) -> Vec<Explanation> {
    // For each head, the words that would be right if it were gold's word.
    let mut dependents: Vec<Vec<&WordView>> = vec![Vec::new(); tree.words.len()];
    for word in tree.words.iter().filter(|word| word.scored && !word.head_right && word.label_right != Some(false)) {
        let expected = word.gold.and_then(|id| gold.words[id - 1].head).filter(|&id| id > 0);
        let Some((head, expected)) = word.head.and_then(|id| id.checked_sub(1)).zip(expected) else { continue };
        if tree.words[head].anchor == expected || tree.covering(expected) == Some(head) {
            dependents[head].push(word);
        }
    }
    let runs = tree.words.chunk_by(|a, b| a.gold.is_none() == b.gold.is_none());
    let explain = |run: &[WordView]| {
        let first = run.first()?;
        let last = run.last()?;
        let next = tree.words.get(last.id).map_or(gold.words.len() + 1, |next| next.anchor);
        let expected = &gold.words[first.anchor - 1..(next - 1).max(last.anchor)];
        let lead =
            format!("It has {} where gold has {}, so those words count as wrong.", quoted(run), quoted(expected));
        let hanging =
            dependents[first.id - 1..last.id].iter().flatten().map(|word| format!("“{}”", excerpt(&word.form)));
        let because = match listed(hanging) {
            words if words.is_empty() => String::new(),
            words => format!("Only because of this, the head of {words} is wrong too."),
        };
        Some(Explanation { lead, because, word: Some(first.anchor) })
    };
    runs.filter(|run| !tree.skipped && run[0].gold.is_none() && run[0].scored).filter_map(explain).collect()
}
