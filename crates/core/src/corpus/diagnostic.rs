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
    /// Whether a suite could go on without the file.
    pub may_be_missing: bool,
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
    /// The disk has no room to unpack it.
    NoRoom,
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
            may_be_missing: false,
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
        let scoring = self.may_be_scored.then_some(MISMATCH_ADVICE);
        let going_on = self.may_be_missing.then_some("To count this output as missing, add --keep-going.");
        [Some(&*self.advice), scoring, going_on].into_iter().flatten().collect::<Vec<_>>().join(" ")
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
    JudgedGold,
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
