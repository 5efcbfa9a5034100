//! Judges one predicate's arguments as the CoNLL-2005 scorer does. Every score, table and drawing of roles asks this.

use serde::{Deserialize, Serialize};

use crate::corpus::Argument;
use crate::eval::spans::Fate;

/// A span of gold's words, from 0 and inclusive. A `C-` piece is a piece of its own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    pub role: String,
    pub start: usize,
    pub end: usize,
    /// False where a system's own word begins or ends it inside one of gold's, so that it equals no span of gold's.
    pub is_exact: bool,
}

impl Piece {
    pub fn of(argument: &Argument) -> Self {
        Self { role: argument.role.clone(), start: argument.start, end: argument.end, is_exact: true }
    }
}

/// What became of one argument, with its continuations.
pub struct Outcome<'a> {
    pub role: &'a str,
    /// The reference's if it was missed, and otherwise the system's.
    pub pieces: Vec<&'a Piece>,
    pub fate: Fate,
    /// The role that the other side gives to exactly these words.
    pub other_role: Option<&'a str>,
}

impl Outcome<'_> {
    /// Whether both are about the same role over the same words.
    pub fn is_about(&self, other: &Self) -> bool {
        self.role == other.role && have_same_words(&self.pieces, &other.pieces)
    }
}

fn have_same_words(one: &[&Piece], other: &[&Piece]) -> bool {
    let extent = |piece: &&Piece| (piece.start, piece.end, piece.is_exact);
    one.iter().map(extent).eq(other.iter().map(extent))
}

/// Whole arguments, each a role and its pieces. `C-X` joins the latest `X` before it, or else becomes an `X`.
pub fn join<'a, T>(pieces: impl Iterator<Item = (&'a str, T)>) -> Vec<(&'a str, Vec<T>)> {
    let mut joined: Vec<(&str, Vec<T>)> = Vec::new();
    for (role, piece) in pieces {
        let continued = role.strip_prefix("C-");
        match joined.iter_mut().rfind(|(role, _)| Some(*role) == continued) {
            Some((_, pieces)) => pieces.push(piece),
            None => joined.push((continued.unwrap_or(role), vec![piece])),
        }
    }
    joined
}

/// The system's arguments, and then those of the reference's that it misses. An argument is right only as a whole.
pub fn judge<'a>(expected: &'a [Piece], found: &'a [Piece]) -> Vec<Outcome<'a>> {
    let [expected, found] =
        [expected, found].map(|pieces| join(pieces.iter().map(|piece| (piece.role.as_str(), piece))));
    let mut outcomes = Vec::new();
    for (arguments, others, if_wrong) in [(&found, &expected, Fate::Excess), (&expected, &found, Fate::Missed)] {
        for (role, pieces) in arguments {
            let rivals = || others.iter().filter(|(_, other)| have_same_words(other, pieces)).map(|&(role, _)| role);
            let pieces = pieces.clone();
            if rivals().all(|rival| rival != *role) {
                outcomes.push(Outcome { role, pieces, fate: if_wrong, other_role: rivals().next() });
            } else if if_wrong == Fate::Excess {
                outcomes.push(Outcome { role, pieces, fate: Fate::Correct, other_role: Some(role) });
            }
        }
    }
    outcomes
}
