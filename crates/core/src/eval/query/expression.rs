//! A query once it is read: a tree of tests on one evaluation's systems.

use std::ops::Bound;

use regex::Regex;

use super::phrase::Phrase;
use crate::eval::align::Condition;
use crate::eval::judge::checks::Tag;
use crate::eval::judge::kinds::ErrorKind;
use crate::eval::{Judged, Measure, Metric, Words};

pub enum Expr<'a> {
    Any(Vec<Self>),
    All(Vec<Self>),
    Not(Box<Self>),
    /// A test on the word that `hops` arcs lead up to. The arcs are the system's if there is one, or else gold's.
    /// With no hops the system's own columns are read, and otherwise gold's.
    Word {
        system: Option<&'a Judged>,
        hops: usize,
        test: Test,
    },
    /// A test on the word's head, or on any of its dependents. The arcs are the system's if there is one.
    Head(Option<&'a Judged>, Box<Self>),
    Child(Option<&'a Judged>, Box<Self>),
    Kind(&'a Judged, ErrorKind),
    Phrase(Phrase),
    Right(Subject<'a>, Aspect),
    Aligned(&'a Judged),
    SubtypeError(&'a Judged),
    CaseError(&'a Judged),
    /// One of UD's further metrics.
    Missed(&'a Judged, Measure),
    /// What became of the sentence's text.
    Condition(&'a Judged, Condition),
    /// On this word, or on the whole sentence.
    Agree {
        one: &'a Judged,
        other: &'a Judged,
        metric: Metric,
        whole: bool,
    },
    Score(&'a Judged, Metric, Bounds),
    Reaching(Metric, f64, Bounds),
}

impl Expr<'_> {
    /// Whether any of its tests is about the system with this name.
    pub fn names(&self, name: &str) -> bool {
        match self {
            Self::Any(parts) | Self::All(parts) => parts.iter().any(|part| part.names(name)),
            Self::Not(inner) => inner.names(name),
            Self::Head(system, inner) | Self::Child(system, inner) => {
                system.is_some_and(|judged| judged.name() == name) || inner.names(name)
            }
            Self::Word { system: Some(judged), .. }
            | Self::Right(Subject::One(judged), _)
            | Self::Aligned(judged)
            | Self::Kind(judged, _)
            | Self::SubtypeError(judged)
            | Self::CaseError(judged)
            | Self::Missed(judged, _)
            | Self::Condition(judged, _)
            | Self::Score(judged, ..) => judged.name() == name,
            Self::Agree { one, other, .. } => one.name() == name || other.name() == name,
            Self::Word { system: None, .. } | Self::Phrase(_) | Self::Right(..) | Self::Reaching(..) => false,
        }
    }

    /// Whether it only looks for some words in a row.
    pub fn is_phrase(&self) -> bool {
        match self {
            Self::Any(parts) | Self::All(parts) => matches!(parts.as_slice(), [only] if only.is_phrase()),
            other => matches!(other, Self::Phrase(_)),
        }
    }

    /// Whether it asks only how whole sentences were parsed.
    pub fn is_about_scores(&self) -> bool {
        match self {
            Self::Any(parts) | Self::All(parts) => parts.iter().all(Self::is_about_scores),
            Self::Not(inner) => inner.is_about_scores(),
            other => matches!(other, Self::Score(..) | Self::Reaching(..) | Self::Agree { whole: true, .. }),
        }
    }

    /// Whether any of its tests looks at what a system says.
    pub fn is_about_systems(&self) -> bool {
        match self {
            Self::Any(parts) | Self::All(parts) => parts.iter().any(Self::is_about_systems),
            Self::Not(inner) => inner.is_about_systems(),
            Self::Head(system, inner) | Self::Child(system, inner) => system.is_some() || inner.is_about_systems(),
            Self::Word { system, test, .. } => system.is_some() || matches!(test, Test::Number(Number::Against, _)),
            other => !matches!(other, Self::Phrase(_)),
        }
    }
}

pub enum Test {
    Text(Text, Pattern),
    Number(Number, Bounds),
    Root,
    Headless,
    Nonprojective,
    Punctuation(Words),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Text {
    Form,
    Lemma,
    Tag(Tag),
    EitherTag,
    Feature,
    Misc,
    Comment,
    Label,
    Subtype,
    SentenceId,
    Genre,
    Document,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Id,
    Distance,
    Depth,
    Siblings,
    Length,
    Sentence,
    Against,
    Frequency,
}

pub enum Pattern {
    Equals(String),
    Matches(Regex),
}

pub type Bounds = (Bound<f64>, Bound<f64>);

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    One(&'a Judged),
    Any,
    All,
    /// The system with the most words right in the sentence.
    Best,
}

#[derive(Clone, Copy)]
pub enum Aspect {
    Arc(Metric),
    Tag(Tag),
}
