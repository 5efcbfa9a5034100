//! Trees that are not written as a plain table. Each notation is transcribed as one, which is then read like any other.
//!
//! Stored files are transcribed again whenever they are opened, so a change to what a transcript holds needs a new edition.

mod json;
mod keys;
mod markdown;
mod replies;
mod shapes;
mod typed;
mod values;

use super::decode::Decoded;
use super::layout::Notation;
use super::read::skipped_lines;
use crate::corpus::{OnMismatch, Refusal, RefusalKind};

/// How far down a notation may begin, below a parser's log or a chat model's preamble.
const FIRST_LINES: usize = 200;

/// Edition 0 took a record's first known key, and every table of a reply.
pub const EDITION: u8 = 1;

/// How a text is transcribed.
#[derive(Clone, Copy)]
struct Rules {
    edition: u8,
    /// Whether damage is passed over.
    is_lenient: bool,
}

/// A table with tabs between its cells, whose lines each stand for a line of the file.
#[derive(Default)]
struct Transcript {
    text: String,
    lines: Vec<usize>,
    /// The file's lines that hold no data.
    skipped: Vec<usize>,
    /// How large it may grow, if there is a limit.
    most_bytes: Option<usize>,
    is_full: bool,
}

impl Transcript {
    /// Real words and heads take far less room as a table than this.
    fn for_text(text: &str, rules: Rules) -> Self {
        Self { most_bytes: (rules.edition > 0).then(|| 6 * text.len() + (1 << 16)), ..Self::default() }
    }

    fn skip(&mut self, line: usize) {
        if self.skipped.last() != Some(&line) {
            self.skipped.push(line);
        }
    }

    fn row<Cell: AsRef<str>>(&mut self, line: usize, cells: impl IntoIterator<Item = Cell>) {
        self.is_full |= self.most_bytes.is_some_and(|most| self.text.len() + size_of_val(&*self.lines) > most);
        if self.is_full {
            return;
        }
        for (index, cell) in cells.into_iter().enumerate() {
            if index > 0 {
                self.text.push('\t');
            }
            self.text
                .extend(cell.as_ref().chars().map(|c| if matches!(c, '\t' | '\n' | '\r' | '\0') { ' ' } else { c }));
        }
        self.text.push('\n');
        self.lines.push(line);
    }

    /// Ends the sentence under way, if there is one.
    fn blank(&mut self, line: usize) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.row(line, [""]);
        }
    }
}

/// The lines that may show a notation: the first few, above any that has a tab between two cells.
fn first_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().take(FIRST_LINES).take_while(|line| !line.trim().contains('\t'))
}

pub fn recognise(text: &str) -> Notation {
    if json::start(text).is_some() {
        Notation::Json
    } else if first_lines(text).any(markdown::is_rule) {
        Notation::Markdown
    } else if first_lines(text).any(typed::is_arc) {
        Notation::TypedDependencies
    } else {
        Notation::Table
    }
}

/// The file as a table. `None` if it is one already.
pub fn transcribe(
    file: &str,
    decoded: &Decoded<'_>,
    notation: Notation,
    on_mismatch: OnMismatch,
    edition: u8,
) -> Result<Option<Decoded<'static>>, Refusal> {
    let text = &*decoded.text;
    let is_lenient = on_mismatch != OnMismatch::Refuse;
    let rules = Rules { edition, is_lenient };
    let mut transcript = Transcript::for_text(text, rules);
    let format = match notation {
        Notation::Table => return Ok(None),
        Notation::Markdown => markdown::transcribe(text, &mut transcript),
        Notation::Json => json::transcribe(file, text, rules, replies::transcribe, &mut transcript)?,
        Notation::TypedDependencies => typed::transcribe(file, text, is_lenient, &mut transcript)?,
    };
    if transcript.is_full {
        let line = transcript.lines.last().copied().unwrap_or(1);
        let cause = "the rows up to here are nearly all empty, so this is no parse";
        return Err(Refusal::new(file, line, cause, "Give the parser's output alone.").of_kind(RefusalKind::TooLarge));
    }
    Ok(Some(Decoded {
        warnings: decoded.warnings.iter().cloned().chain(skipped_lines(file, &transcript.skipped)).collect(),
        notation,
        format: Some(format),
        lines: transcript.lines,
        ..Decoded::new(transcript.text.into(), decoded.encoding, decoded.size)
    }))
}

/// Whether a JSON or Markdown file is a parser's output, and not a configuration or notes that quote one.
pub fn holds_trees(text: &str) -> bool {
    let rules = Rules { edition: EDITION, is_lenient: true };
    let mut transcript = Transcript::for_text(text, rules);
    match recognise(text) {
        Notation::Json => json::transcribe("", text, rules, replies::transcribe, &mut transcript).is_ok(),
        Notation::Markdown => {
            markdown::transcribe(text, &mut transcript);
            markdown::names_trees(&transcript) && transcript.skipped.len() < transcript.lines.len() / 2
        }
        _ => false,
    }
}
