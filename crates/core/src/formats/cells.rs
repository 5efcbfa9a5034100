//! Cuts a line into cells, and reads the numbers in them.
//!
//! A CSV library would let one stray quotation mark, a common word in a treebank, swallow the lines after it.

use std::borrow::Cow;

use super::layout::Separator;
use crate::corpus::Start;

pub type Cells<'a> = Vec<Cow<'a, str>>;

/// No layout is this wide, and the bound keeps one endless line from filling memory.
pub const MOST_CELLS: usize = 2048;

/// The lines of a text, without the byte-order marks that concatenating files leaves at their starts.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    line_starts(text).map(Start::get)
}

/// A table's rows, each with its line number and the text that follows it.
///
/// A row is a line, except where a token that is itself a line break was written as it is, as spaCy's users do.
pub fn rows(text: &str) -> impl Iterator<Item = (usize, Start<'_>)> {
    let mut lines = (1..).zip(line_starts(text));
    std::iter::from_fn(move || {
        let (number, mut row) = lines.next()?;
        while let Some(breaks) = breaks_in_cell(row) {
            let (_, last) = lines.nth(breaks - 1)?;
            row.length = row.text.len() - last.text.len() + last.length;
        }
        Some((number, row))
    })
}

/// If a row stops inside a cell of white space, the number of line breaks before it goes on.
#[inline]
fn breaks_in_cell(row: Start<'_>) -> Option<usize> {
    const LONGEST: usize = 256;
    if !matches!(row.text.as_bytes()[..row.length].last()?, b'\t' | b'"' | b' ') || row.length > LONGEST {
        return None;
    }
    let line = row.get().trim_end_matches(' ');
    let rest = &row.text.as_bytes()[row.length..];
    let gap = &rest[..rest.iter().take(LONGEST).position(|byte| !byte.is_ascii_whitespace())?];
    let goes_on = match line.strip_suffix('\t') {
        Some(id) => id.bytes().all(|byte| byte.is_ascii_digit()) && !id.is_empty() && gap.ends_with(b"\t"),
        None => {
            (line == "\"" || line.ends_with(",\"") || line.ends_with(";\""))
                && rest[gap.len()] == b'"'
                && line.matches('"').count() % 2 == 1
        }
    };
    let breaks = memchr::memchr_iter(b'\n', gap).count();
    if goes_on && breaks > 0 { Some(breaks) } else { None }
}

fn line_starts(text: &str) -> impl Iterator<Item = Start<'_>> {
    let unfinished = (!text.ends_with('\n')).then_some(text.len());
    memchr::memchr_iter(b'\n', text.as_bytes()).chain(unfinished).scan(0, |start, end| {
        let rest = &text[std::mem::replace(start, end + 1)..];
        let rest = rest.strip_prefix('\u{feff}').unwrap_or(rest);
        Some(Start { text: rest, length: rest.len() - (text.len() - end) })
    })
}

/// A cell without the spaces around it, unless spaces are all that it holds.
fn trimmed(cell: &str) -> &str {
    if !cell.starts_with(' ') && !cell.ends_with(' ') {
        return cell;
    }
    match cell.trim_matches(' ') {
        "" => " ",
        inner => inner,
    }
}

pub fn split<'a>(line: &'a str, separator: Separator, quoted: bool, cells: &mut Cells<'a>) {
    cells.clear();
    if separator == Separator::Space {
        let words = line.split_ascii_whitespace().take(MOST_CELLS);
        cells.extend(words.map(|word| match unquote(word) {
            Some((inner, "")) if quoted => inner,
            _ => Cow::Borrowed(word),
        }));
        return;
    }
    let byte = separator.byte();
    let mut rest = line;
    while cells.len() < MOST_CELLS {
        let ends_cell = |(_, after): &(Cow<'_, str>, &str)| {
            after.bytes().find(|&other| other != b' ').is_none_or(|next| next == byte)
        };
        let enclosed = if quoted { unquote(rest.trim_start_matches(' ')).filter(ends_cell) } else { None };
        let after = enclosed.as_ref().map_or(rest, |(_, after)| after);
        let end = after.bytes().position(|other| other == byte);
        cells.push(enclosed.map_or_else(|| trimmed(&after[..end.unwrap_or(after.len())]).into(), |(inner, _)| inner));
        match end {
            Some(end) => rest = &after[end + 1..],
            None => return,
        }
    }
}

/// The quoted cell that `text` begins with, and what follows it.
fn unquote(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let body = text.strip_prefix('"')?;
    // R writes the word `"` with a backslash.
    if let Some(rest) = body.strip_prefix("\\\"\"").filter(|rest| !rest.starts_with('"')) {
        return Some(("\"".into(), rest));
    }
    let mut end = 0;
    loop {
        end += body[end..].find('"')?;
        if !body[end + 1..].starts_with('"') {
            let inner = &body[..end];
            return Some((
                if inner.contains('"') { inner.replace("\"\"", "\"").into() } else { inner.into() },
                &body[end + 1..],
            ));
        }
        end += 2;
    }
}

/// Whether a spreadsheet quoted this text's cells. In CoNLL formats a quotation mark is only ever a word.
pub fn is_quoted(text: &str, separator: Separator) -> bool {
    if matches!(separator, Separator::Comma | Separator::Semicolon) {
        return true;
    }
    if memchr::memchr(b'"', text.as_bytes()).is_none() {
        return false;
    }
    let mut is_quoted = false;
    let splits = |c: char| c == '\t' || (separator == Separator::Space && c == ' ');
    for line in lines(text).filter(|line| line.contains('"') && !line.starts_with('#')) {
        let mut enclosed = 0;
        for cell in line.split(splits).filter(|cell| cell.contains('"')) {
            let Some((inner, "")) = unquote(cell.trim_matches(' ')) else { return false };
            enclosed += 1;
            // Some writers quote only where they must, and others quote all text. One quoted word proves nothing.
            is_quoted |= inner.contains(['"', ',', ';'])
                || enclosed > 2
                || (enclosed == 2 && !line.contains(&format!("{cell}\t{cell}")));
        }
    }
    is_quoted
}

pub fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | " " | "_" | "-" | "NA" | "N/A" | "NaN" | "nan" | "None" | "null" | "NULL")
}

/// A whole number, also as `3.0`. One too large to hold becomes the largest, so that it cannot wrap to a valid head.
pub fn integer(cell: &str) -> Option<i64> {
    fn digits(text: &str) -> Option<i64> {
        let step = |value: i64, byte: u8| {
            byte.is_ascii_digit().then(|| value.saturating_mul(10).saturating_add(i64::from(byte - b'0')))
        };
        text.bytes().try_fold(0, step).filter(|_| !text.is_empty())
    }
    digits(cell).or_else(|| {
        let cell = cell.trim();
        let whole = match cell.split_once(['.', ',']) {
            Some((whole, "0" | "00")) => whole,
            _ => cell,
        };
        match whole.strip_prefix('-') {
            Some(rest) => digits(rest).map(|value| -value),
            None => digits(whole),
        }
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Id {
    Word(i64),
    /// A multiword token's first and last word.
    Range(i64, i64),
    /// An empty node, with the word that it follows.
    Empty(i64),
}

pub fn id(cell: &str) -> Option<Id> {
    // Stanza's ids are Python's tuples or lists: `(3, 4)` for a multiword token, and `(3,)` for a word.
    if let Some(inner) = cell.strip_prefix(['(', '[']).and_then(|rest| rest.strip_suffix([')', ']'])) {
        return match inner.split_once(',')? {
            (only, "") => integer(only).map(Id::Word),
            (first, last) => Some(Id::Range(integer(first)?, integer(last)?)),
        };
    }
    let pair =
        |marks: &[char]| cell.split_once(marks).and_then(|(first, second)| Some((integer(first)?, integer(second)?)));
    integer(cell)
        .filter(|&id| id >= 0)
        .map(Id::Word)
        .or_else(|| pair(&['-', '–']).map(|(first, last)| Id::Range(first, last)))
        .or_else(|| pair(&['.', ',']).map(|(after, _)| Id::Empty(after)))
}

/// Whether a line has the shape `# key = value`, which no row of words has.
pub fn is_attribute(line: &str) -> bool {
    let key =
        line.trim_start_matches('"').strip_prefix("# ").and_then(|rest| rest.split_once(" =")).map(|(key, _)| key);
    key.is_some_and(|key| !key.contains('\t') && key.starts_with(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(line: &str, separator: Separator) -> Cells<'_> {
        let mut cells = Vec::new();
        split(line, separator, true, &mut cells);
        cells
    }

    #[test]
    fn quoted_cells_keep_separators_and_marks() {
        assert_eq!(cells(r#"1;";";"""";"a ""b""" ; c ;"#, Separator::Semicolon), ["1", ";", "\"", "a \"b\"", "c", ""]);
        assert_eq!(cells(r#"1,",PUNCT,0"#, Separator::Comma), ["1", "\"", "PUNCT", "0"]);
    }

    #[test]
    fn a_quotation_mark_in_conll_is_a_word() {
        assert!(!is_quoted("1\t\"\t\"\t0\n", Separator::Tab));
        assert!(!is_quoted("1\t\"so\"\t\"so\"\t0\n", Separator::Tab));
        assert!(is_quoted("1\t\"\"\"\"\tPUNCT\t0\n", Separator::Tab));
    }

    #[test]
    fn numbers() {
        assert_eq!(
            ["7", "3.0", "-1", "3.5", "", "99999999999999999999"].map(integer),
            [Some(7), Some(3), Some(-1), None, None, Some(i64::MAX)]
        );
        assert_eq!(["2-3", "8.1", "x"].map(id), [Some(Id::Range(2, 3)), Some(Id::Empty(8)), None]);
    }
}
