//! What users are told about their input: refusals, warnings, and the wording that they share.

use std::fmt;

use super::mismatch::MISMATCH_ADVICE;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Why a file cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: {cause}\n{}", self.full_advice())]
pub struct Refusal {
    pub file: String,
    /// Counted from 1; line 1 when the whole file is at fault.
    pub line: usize,
    pub cause: String,
    /// What to do about it.
    pub advice: Box<str>,
    /// Whether the advice names an option that says how the file is read.
    pub is_about_reading: bool,
    /// Whether `on-mismatch` would let the file be scored.
    pub may_be_scored: bool,
    pub kind: RefusalKind,
    /// The faulty line itself, where it is known.
    pub text: Option<Box<str>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RefusalKind {
    Malformed,
    /// Past a configured limit.
    TooLarge,
    /// The system's text is not gold's, from this line of gold on.
    OtherText(usize),
    /// The file has several plausible readings: the `columns` values that would pick each.
    Ambiguous(Box<[String]>),
    /// The model knows only English, and the text is not.
    OtherLanguage,
}

impl Refusal {
    pub fn new(file: &str, line: usize, cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self {
            file: file.to_owned(),
            line,
            cause: cause.into(),
            advice: advice.into().into(),
            is_about_reading: false,
            may_be_scored: false,
            kind: RefusalKind::Malformed,
            text: None,
        }
    }

    pub fn of_kind(self, kind: RefusalKind) -> Self {
        Self { kind, ..self }
    }

    pub fn also_advising(self, more: &str) -> Self {
        Self { advice: format!("{} {more}", self.advice).into(), ..self }
    }

    pub fn about_reading(self) -> Self {
        Self { is_about_reading: true, ..self }
    }

    pub fn offering_on_mismatch(self) -> Self {
        Self { may_be_scored: true, ..self }
    }

    pub fn full_advice(&self) -> String {
        if self.may_be_scored { format!("{} {MISMATCH_ADVICE}", self.advice) } else { self.advice.to_string() }
    }

    /// Adds the faulty line, given the whole file's text.
    pub fn quoting(self, text: &str) -> Self {
        const LONGEST: usize = 300;
        let line = text.lines().nth(self.line.saturating_sub(1)).filter(|line| !line.is_empty());
        Self { text: line.map(|line| line.chars().take(LONGEST).collect()), ..self }
    }
}

/// The kind of a warning. Programs rely on these names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    LegacyEncoding,
    SkippedLines,
    SkippedFile,
    InferredColumns,
    PredictedColumns,
    MissingSentenceBreak,
    SpreadsheetDamage,
    NoLabels,
    MissingHead,
    HeadOutOfRange,
    Cycle,
    MultipleRoots,
    MissingSentence,
    ReorderedSentences,
    DifferentTokens,
    DifferentSentences,
    RootCase,
    OtherScheme,
    Converted,
    TrainingSentences,
    NoSubtypes,
    GoldTags,
    IdleFilter,
    NoWords,
    IdenticalToGold,
    Swapped,
    UdWouldReject,
    UnpairedPredicate,
    UnknownSentence,
    FailedParse,
    NotEnglish,
    LongSentence,
    LabelCase,
    UnderscoresForSpaces,
    WhiteSpaceTokens,
    UnreadableRows,
    AlteredSentences,
    ExtraSentences,
    MissingOutput,
    RefusedOutput,
    SkippedTreebank,
    UnknownTreebank,
    IdenticalRuns,
}

impl Code {
    /// Whether it says that a tree is ill-formed.
    pub fn is_about_a_tree(self) -> bool {
        matches!(self, Self::Cycle | Self::MultipleRoots | Self::MissingHead | Self::HeadOutOfRange)
    }
}

/// Something that the user must know about input that was scored all the same.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    pub code: Code,
    pub file: String,
    /// The first line concerned, counted from 1; line 1 when it is the whole file.
    pub line: usize,
    pub message: String,
    /// The system concerned, if it is not gold.
    pub system: Option<String>,
    /// The first few gold sentences concerned, counted from 1.
    pub sentences: Vec<usize>,
    /// The setting that it is about, or that answers it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setting: Option<NamedSetting>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct NamedSetting {
    pub name: String,
    pub value: String,
}

impl Warning {
    const SENTENCES_NAMED: usize = 20;

    pub fn new(code: Code, file: &str, line: usize, message: impl Into<String>) -> Self {
        Self {
            code,
            file: file.to_owned(),
            line,
            message: message.into(),
            system: None,
            sentences: Vec::new(),
            setting: None,
        }
    }

    pub fn with_setting(self, name: &str, value: &str) -> Self {
        Self { setting: Some(NamedSetting { name: name.to_owned(), value: value.to_owned() }), ..self }
    }

    /// Points the warning at gold sentences, given by their indices from 0.
    pub fn in_sentences(self, indices: &[usize]) -> Self {
        Self { sentences: indices.iter().take(Self::SENTENCES_NAMED).map(|index| index + 1).collect(), ..self }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: warning: {}", self.file, self.line, self.message)?;
        match &self.setting {
            Some(NamedSetting { name, value }) => write!(f, " ({name}={value})"),
            None => Ok(()),
        }
    }
}

/// A user's text, cut short and without control characters, for quoting in a message.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 40;
    let visible = |c: char| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c };
    let mut short: String = text.chars().take(LONGEST).map(visible).collect();
    if text.chars().nth(LONGEST).is_some() {
        short.push('…');
    }
    short
}

/// A word as it is repeated beside each of its dependents, which no real word is too long for.
pub fn shortened(text: &str) -> String {
    const LONGEST: usize = 200;
    text.char_indices().nth(LONGEST).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// `12345` as `12,345`.
pub fn grouped(number: usize) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 word`, `2 words`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`, or the first five `and 7 more`.
pub fn listed<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const NAMED: usize = 5;
    let mut items = items.into_iter();
    let mut names: Vec<String> = items.by_ref().take(NAMED).map(|item| item.to_string()).collect();
    match items.count() {
        0 => {}
        more => names.push(format!("{} more", grouped(more))),
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wording() {
        assert_eq!(counted(1, "word"), "1 word");
        assert_eq!(counted(1_234_567, "word"), "1,234,567 words");
        assert_eq!(listed([1]), "1");
        assert_eq!(listed(1..=3), "1, 2 and 3");
        assert_eq!(listed(1..=7), "1, 2, 3, 4, 5 and 2 more");
        assert_eq!(excerpt("a\u{1b}[2J"), "a\u{fffd}[2J");
    }
}
