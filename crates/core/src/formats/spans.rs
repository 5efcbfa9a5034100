//! Files of phrase trees or semantic roles, whose annotations are spans of words and not arcs.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::decode::Decoded;
use super::layout::SpanFormat;
use super::limits::Limits;
use super::{penn, read, roles};
use crate::corpus::{Code, Kind, Refusal, RoleSentence, Warning, counted, spelling};

/// What is settled about such a file when it is first read.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SpanLayout {
    pub spans: SpanFormat,
    pub encoding: String,
}

impl fmt::Display for SpanLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format = match self.spans {
            SpanFormat::Penn => "phrase trees in Penn brackets",
            SpanFormat::Props => "roles in CoNLL-2005 props",
            SpanFormat::Conll2012 => "CoNLL-2012",
            SpanFormat::Conll2005 => "CoNLL-2005",
            SpanFormat::PropBank => "PropBank's release",
        };
        write!(f, "{format}, {}", self.encoding)
    }
}

pub struct SpanRead {
    pub sentences: Vec<RoleSentence>,
    pub layout: SpanLayout,
    pub warnings: Vec<Warning>,
    /// Whether the file had `A0` and `AM-TMP` where `sentences` have `ARG0` and `ARGM-TMP`.
    pub has_short_roles: bool,
    /// The file's size once unpacked.
    pub size: usize,
}

impl SpanRead {
    /// A CoNLL-2012 file without a predicate is there for its trees.
    pub fn kind(&self) -> Kind {
        let has_roles = self.sentences.iter().any(|sentence| !sentence.propositions.is_empty());
        if has_roles || !self.has_phrases() { Kind::Roles } else { Kind::Phrases }
    }

    pub fn has_phrases(&self) -> bool {
        self.sentences.iter().any(|sentence| sentence.phrases.is_some())
    }
}

/// `None` for anything else, such as a table of dependencies.
pub fn detect(text: &str) -> Option<SpanFormat> {
    if roles::is_release(text) {
        Some(SpanFormat::PropBank)
    } else if roles::is_corpus(text) {
        Some(SpanFormat::Conll2012)
    } else if roles::is_props(text) {
        Some(SpanFormat::Props)
    } else if roles::has_words_and_props(text) {
        Some(SpanFormat::Conll2005)
    } else {
        penn::is_penn(text).then_some(SpanFormat::Penn)
    }
}

pub fn read(file: &str, decoded: &Decoded<'_>, format: SpanFormat, limits: &Limits) -> Result<SpanRead, Refusal> {
    let text = &*decoded.text;
    let mut skipped = Vec::new();
    let sentences = match format {
        SpanFormat::Penn => penn::read(file, text, limits, &mut skipped),
        _ => roles::read(file, text, format, limits, &mut skipped),
    };
    let mut sentences = sentences.map_err(|refusal| refusal.quoting(text))?;
    let failed: Vec<RoleSentence> = sentences.extract_if(.., |sentence| sentence.words.is_empty()).collect();
    let failures = failed.first().map(|first| {
        Warning::new(Code::FailedParse, file, first.line, format!("{} without a word", counted(failed.len(), "tree")))
    });
    let mut has_short_roles = false;
    let propositions = sentences.iter_mut().flat_map(|sentence| &mut sentence.propositions);
    for argument in propositions.flat_map(|proposition| &mut proposition.arguments) {
        if let Some(role) = spelling::long_role(&argument.role) {
            argument.role = role;
            has_short_roles = true;
        }
    }
    Ok(SpanRead {
        sentences,
        has_short_roles,
        layout: SpanLayout { spans: format, encoding: decoded.encoding.to_owned() },
        warnings: decoded.warnings.iter().cloned().chain(read::skipped_lines(file, &skipped)).chain(failures).collect(),
        size: decoded.size,
    })
}
