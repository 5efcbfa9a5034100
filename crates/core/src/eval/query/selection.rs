//! The spans behind a number in a table of roles or phrases. They are to those tables what a query is to the others.

use crate::corpus::choice;
use crate::eval::Evaluation;

choice! {
    /// Which spans of a system to list.
    pub enum SpanFilter {
        /// Roles that are excess or missed.
        Wrong = "wrong",
        Correct = "correct",
        Excess = "excess",
        Missed = "missed",
        /// The reference's roles, whether found or not.
        Expected = "expected",
        /// The reference's roles whose span the system gives the role `as`; without `as`, no role.
        Mistaken = "mistaken",
        /// Roles whose span has no role in the reference.
        Invented = "invented",
        /// Roles that it has right and the system `as` misses.
        Ahead = "ahead",
        /// Spans that the oracle correction numbered `as` changes.
        Corrected = "corrected",
        /// Wrong arcs of the class `as`.
        Arcs = "arcs",
        /// Roles that come right, or go wrong, when the class `as` is corrected.
        Returned = "returned",
        Lost = "lost",
        /// Brackets that are excess or missed.
        WrongBrackets = "wrong-brackets",
        ExcessBrackets = "excess-brackets",
        MissedBrackets = "missed-brackets",
        CrossingBrackets = "crossing-brackets",
        /// Sentences in which every bracket is right.
        CompleteBrackets = "complete-brackets",
    }
}

impl SpanFilter {
    pub fn is_about_brackets(self) -> bool {
        matches!(
            self,
            Self::WrongBrackets
                | Self::ExcessBrackets
                | Self::MissedBrackets
                | Self::CrossingBrackets
                | Self::CompleteBrackets
        )
    }

    /// What is counted, in the singular.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Wrong => "excess or missed role",
            Self::Correct | Self::Ahead => "correct role",
            Self::Excess | Self::Invented => "excess role",
            Self::Missed | Self::Mistaken => "missed role",
            Self::Expected => "role",
            Self::Corrected => "corrected span",
            Self::Arcs => "wrong arc",
            Self::Returned => "returned role",
            Self::Lost => "lost role",
            Self::WrongBrackets => "excess or missed bracket",
            Self::ExcessBrackets => "excess bracket",
            Self::MissedBrackets => "missed bracket",
            Self::CrossingBrackets => "crossing bracket",
            Self::CompleteBrackets => "complete tree",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    pub filter: SpanFilter,
    /// The system's name.
    pub of: String,
    /// Narrows it to a bin, such as `role:ARG0`, `length:11-20` or `distance:0`.
    pub at: Option<String>,
    /// The second operand, which a URL calls `as`: a role, a system, a correction or a class of error.
    pub detail: Option<String>,
}

impl Selection {
    pub fn new(filter: SpanFilter, of: &str) -> Self {
        Self { filter, of: of.to_owned(), ..Self::default() }
    }

    pub fn at(self, facet: &str, bin: &str) -> Self {
        Self { at: Some(format!("{facet}:{bin}")), ..self }
    }

    pub fn detail(self, detail: impl ToString) -> Self {
        Self { detail: Some(detail.to_string()), ..self }
    }

    /// Whether a span is in the chosen bin, given its own bin under each facet.
    pub fn admits(&self, bins: &[(&str, &str)]) -> bool {
        self.at.as_deref().is_none_or(|at| at.split_once(':').is_some_and(|at| bins.contains(&at)))
    }
}

#[derive(Debug)]
pub struct SelectedSpans {
    pub selection: Selection,
    /// For each gold word, whether a selected span covers it.
    pub marks: Vec<bool>,
    /// For each gold sentence, how many were selected in it.
    pub counts: Vec<usize>,
}

impl SelectedSpans {
    pub fn new(evaluation: &Evaluation, selection: &Selection) -> Self {
        let marks = vec![false; evaluation.selected.len()];
        let counts = vec![0; evaluation.scored.len()];
        Self { selection: selection.clone(), marks, counts }
    }

    /// Counts one thing, and marks its pieces, each a first and last position in the sentence.
    pub fn add(&mut self, evaluation: &Evaluation, sentence: usize, pieces: impl IntoIterator<Item = (usize, usize)>) {
        self.counts[sentence] += 1;
        let marks = &mut self.marks[evaluation.gold().sentence(sentence)];
        pieces.into_iter().for_each(|(start, end)| marks[start..=end].fill(true));
    }
}
