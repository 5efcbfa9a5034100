//! Markdown tables, one for each sentence, with whatever a chat model says around them.

use super::Transcript;
use crate::formats::cells::{self, MOST_CELLS};
use crate::formats::layout::Field;

/// Whether a line is the rule under a table's header, such as `|---|:--|`.
pub fn is_rule(line: &str) -> bool {
    let inner = line.trim().trim_matches('|');
    let is_dashes = |cell: &str| cell.contains('-') && cell.trim().trim_matches(':').bytes().all(|byte| byte == b'-');
    inner.contains('|') && inner.split('|').all(is_dashes)
}

/// A cell's text, without the marks of code and emphasis around it, or the backslashes in it.
fn plain(cell: &str) -> String {
    let mut cell = cell.trim();
    for mark in ["**", "__", "*", "_", "``", "`"] {
        let Some(inner) = cell.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark)) else { continue };
        if mark.starts_with('`') && !inner.trim_matches('`').is_empty() {
            return inner.trim().replace("\\|", "|");
        } else if !inner.trim_matches(['*', '_', '`']).is_empty() {
            cell = inner;
        }
    }
    let mut text = String::new();
    let mut characters = cell.chars().peekable();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|next| character == '\\' && next.is_ascii_punctuation());
        text.push(escaped.unwrap_or(character));
    }
    text
}

/// A row's cells. With `needs_space`, a bar between two other characters is part of a cell.
fn split(line: &str, needs_space: bool) -> Vec<String> {
    let line = line.trim();
    let line = line.strip_prefix('|').unwrap_or(line);
    let line = line.strip_suffix('|').filter(|rest| !rest.ends_with('\\')).unwrap_or(line);
    let divides = |&at: &usize| {
        !line[..at].ends_with('\\') && (!needs_space || line[..at].ends_with(' ') || line[at + 1..].starts_with(' '))
    };
    let ends = line.match_indices('|').map(|(at, _)| at).filter(divides).take(MOST_CELLS).chain([line.len()]);
    ends.scan(0, |start, end| Some(plain(&line[std::mem::replace(start, end + 1)..end]))).collect()
}

/// One line of a text that holds tables.
pub enum Line<'a> {
    Header(Vec<String>),
    Row(Vec<String>),
    Other(&'a str),
}

/// Each line but the rules, with its number.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, Line<'_>)> {
    let mut lines = (1..).zip(cells::lines(text)).peekable();
    let mut width = None;
    std::iter::from_fn(move || {
        let (number, line) = lines.next()?;
        if line.contains('|') && lines.next_if(|(_, next)| is_rule(next)).is_some() {
            let names = split(line, false);
            width = Some(names.len());
            return Some((number, Line::Header(names)));
        }
        // A table may go on after a blank line, without its header.
        let Some(width) =
            width.filter(|&width| line.trim_start().starts_with('|') || line.matches('|').count() + 1 >= width.max(3))
        else {
            return Some((number, Line::Other(line)));
        };
        // Chat models seldom escape the bars between features.
        let cells = split(line, false);
        Some((number, Line::Row(if cells.len() > width { split(line, true) } else { cells })))
    })
}

pub fn transcribe(text: &str, transcript: &mut Transcript) -> &'static str {
    let mut first_header = None;
    let mut comments = Vec::new();
    for (number, line) in lines(text) {
        match line {
            Line::Header(names) => {
                transcript.blank(number);
                // Another header is left for the reader to refuse, since the rows under it may mean something else.
                if first_header.as_ref() != Some(&names) {
                    transcript.row(number, &names);
                    first_header.get_or_insert(names);
                }
            }
            Line::Row(cells) => {
                for (number, comment) in comments.drain(..) {
                    transcript.row(number, [comment]);
                }
                transcript.row(number, cells);
            }
            Line::Other(line) => {
                transcript.blank(number);
                if cells::is_attribute(line) {
                    comments.push((number, line));
                } else if !line.trim().is_empty() && !line.trim_start().starts_with("```") {
                    transcript.skip(number);
                }
            }
        }
    }
    "Markdown tables"
}

/// Whether the first header names words and their heads.
pub fn names_trees(transcript: &Transcript) -> bool {
    let fields: Vec<Field> =
        transcript.text.lines().next().unwrap_or_default().split('\t').filter_map(Field::named).collect();
    fields.contains(&Field::Form) && fields.contains(&Field::Head)
}
