//! Reads a text line by line under a settled layout. It guesses nothing: a line is a row, a comment, a break or a fault.

use super::Read;
use super::Side;
use super::cells::{self, Cells, Id};
use super::decode::{Decoded, WORKBOOK};
use super::layout::{ColumnsFrom, Field, Layout, Separator, spell};
use super::limits::Limits;
use super::numbering::{Numbering, RootMark};
use super::plain::Plain;
use super::sentences::{Row, Sentences};
use crate::corpus::{Code, Head, OnMismatch, Refusal, RefusalKind, Warning, Word, counted, excerpt, grouped, listed};

/// After this many lines, the size of the rest is judged by them.
const SAMPLE_LINES: usize = 8_000;
const MOST_SKIPPED: usize = 10_000_000;
const CHECK_COLUMNS: &str = "Mend the line, or name the file's columns with --columns.";

struct TableReader<'a> {
    file: &'a str,
    layout: &'a Layout,
    /// Each field's column, or `usize::MAX`.
    places: [usize; Field::COUNT],
    /// A row may leave out the columns after this many, if they hold nothing that is scored.
    needed: usize,
    sentences: Sentences<'a>,
    skipped: Vec<usize>,
    damaged_ids: Vec<usize>,
    /// The first row that was taken as a missing word, and how many were.
    unreadable: Option<(Refusal, usize)>,
    ud_fault: Option<(usize, &'static str)>,
}

pub fn read(
    file: &str,
    decoded: &Decoded<'_>,
    layout: Layout,
    side: Side<'_>,
    limits: &Limits,
) -> Result<Read, Refusal> {
    let mut places = [usize::MAX; Field::COUNT];
    for (column, &field) in layout.columns.iter().enumerate() {
        places[field as usize] = column;
    }
    let is_needed = |field: &Field| matches!(field, Field::Id | Field::Form | Field::Head | Field::Deprel);
    let is_conllu = decoded.is_plain
        && layout.separator == Separator::Tab
        && !layout.quoted
        && layout.columns.len() == 10
        && !layout.ragged
        && places[Field::Head as usize] == 6;
    let mut reader = TableReader {
        file,
        layout: &layout,
        places,
        needed: layout.columns.iter().rposition(is_needed).map_or(0, |last| last + 1),
        sentences: Sentences::new(file, &layout, limits),
        skipped: Vec::new(),
        damaged_ids: Vec::new(),
        unreadable: None,
        ud_fault: (!is_conllu || layout.numbering != Numbering::CONLL)
            .then_some((1, "it is not CoNLL-U in plain UTF-8")),
    };
    reader.lines(decoded)?;
    let mut warnings: Vec<Warning> =
        decoded.warnings.iter().cloned().chain(reader.warnings(decoded.line(layout.skip + 1))).collect();
    let ud_fault = reader.ud_fault;
    let treebank = reader.sentences.finish(matches!(side, Side::Words), &mut warnings)?;
    Ok(Read { treebank, warnings, ud_fault, size: decoded.size, layout })
}

pub fn skipped_lines(file: &str, lines: &[usize]) -> Option<Warning> {
    let message = match *lines {
        [] => return None,
        [line] => format!("line {line} is not data and was skipped"),
        [first, .., last] if last - first + 1 == lines.len() => {
            format!("lines {first} to {last} are not data and were skipped")
        }
        _ => format!("lines {} are not data and were skipped", listed(lines)),
    };
    Some(Warning::new(Code::SkippedLines, file, lines[0], message))
}

impl TableReader<'_> {
    fn lines(&mut self, decoded: &Decoded<'_>) -> Result<(), Refusal> {
        let layout = self.layout;
        let text = &*decoded.text;
        let is_workbook = decoded.encoding == WORKBOOK;
        let mut cells = Cells::new();
        let mut header = None;
        let mut last_blank = 0;
        let mut last = 0;
        let unfinished = (!text.ends_with('\n')).then(|| cells::lines(text).count());
        let plain = Plain::new(layout);
        for (place, start) in cells::rows(text) {
            let number = decoded.line(place);
            last = number;
            if place == SAMPLE_LINES {
                self.sentences.expect(1.15 * text.len() as f64 / (text.len() - start.text.len()) as f64);
            }
            if let Some(row) = plain.as_ref().and_then(|plain| plain.cut(start.text, start.length))
                && place > layout.skip
                && unfinished != Some(place)
                && self.sentences.plain_row(&row, number)?
            {
                continue;
            }
            let line = start.get();
            if place <= layout.skip {
                let is_header = layout.header && place == layout.skip;
                header = is_header.then_some(line);
                let is_noise = line.trim_matches([' ', '\t', ',', ';', '"']).is_empty()
                    || line.starts_with('#')
                    || line.trim_start_matches('"').starts_with("sep=");
                if !is_header && !is_noise {
                    self.skipped.push(number);
                }
                continue;
            }
            if line.starts_with('#') && self.places[Field::Id as usize] == 0 && header != Some(line) {
                self.sentences.comment(line.trim_end_matches([layout.separator.byte() as char, ' ']));
                continue;
            }
            cells::split(line, layout.separator, layout.quoted, &mut cells);
            if cells.iter().all(|cell| cell.trim_start().is_empty()) {
                if !line.is_empty() || last_blank + 1 == number {
                    self.ud_fault.get_or_insert((number, "it has a stray blank line"));
                }
                last_blank = number;
                self.sentences.blank();
            } else if header == Some(line) {
                self.sentences.blank();
            } else if cells[0].starts_with('#') && (cells::is_attribute(line) || !self.is_row(&cells)) {
                self.sentences.comment(if layout.quoted && line.starts_with('"') {
                    &cells[0]
                } else {
                    line.trim_end_matches([layout.separator.byte() as char, ' '])
                });
            } else {
                if is_workbook && cells.len() < layout.columns.len() {
                    cells.resize(layout.columns.len(), "".into());
                }
                if let Err(refusal) = self.row(number, line, &mut cells, unfinished == Some(place)) {
                    self.lose_row(refusal)?;
                }
            }
        }
        if last_blank != last {
            self.ud_fault.get_or_insert((last, "it does not end with a blank line"));
        }
        Ok(())
    }

    /// Where the text may be damaged, a row that cannot be read is a missing word.
    fn lose_row(&mut self, refusal: Refusal) -> Result<(), Refusal> {
        if self.layout.on_mismatch == OnMismatch::Refuse || refusal.kind != RefusalKind::Malformed {
            return Err(refusal);
        }
        // The next id will show the gap. Without ids, the row must keep its place, or later heads would shift.
        if !self.has(Field::Id) {
            self.sentences.row(&Row::lost(None, "", refusal.line))?;
        }
        let (_, count) = self.unreadable.get_or_insert((refusal, 0));
        *count += 1;
        Ok(())
    }

    fn cell<'c>(&self, cells: &'c Cells<'_>, field: Field) -> &'c str {
        cells.get(self.places[field as usize]).map_or("", |cell| cell)
    }

    fn has(&self, field: Field) -> bool {
        self.places[field as usize] != usize::MAX
    }

    fn is_row(&self, cells: &Cells<'_>) -> bool {
        let head = self.cell(cells, Field::Head);
        cells.len() >= self.needed
            && (cells::integer(head).is_some() || head == "_")
            && (!self.has(Field::Id) || cells::id(self.cell(cells, Field::Id)).is_some())
    }

    fn row<'t>(
        &mut self,
        number: usize,
        line: &'t str,
        cells: &mut Cells<'t>,
        is_unfinished: bool,
    ) -> Result<(), Refusal> {
        let width = self.layout.columns.len();
        if cells.len() != width {
            self.ud_fault.get_or_insert((number, "a line does not have ten columns"));
            self.resplit(line, cells);
        }
        if self.is_log_line(cells, is_unfinished) {
            if self.skipped.len() >= MOST_SKIPPED {
                let cause = format!("more than {} lines, up to this one, are not data", grouped(MOST_SKIPPED));
                return Err(Refusal::new(self.file, number, cause, "Give the parser's output without its log."));
            }
            self.skipped.push(number);
            return Ok(());
        }
        let id = if self.has(Field::Id) { Some(cells::id(self.cell(cells, Field::Id))) } else { None };
        // Only a word's row has to reach the head and label.
        let needed = if matches!(id, Some(Some(Id::Range(..) | Id::Empty(_)))) {
            self.places[Field::Form as usize] + 1
        } else {
            self.needed
        };
        let is_long = !self.layout.ragged && cells.iter().skip(width).any(|cell| !cell.trim().is_empty());
        // Between spaces, nothing shows which cell of a short row is the missing one.
        let is_short = cells.len() < needed
            || (cells.len() < width
                && (is_unfinished || (self.layout.separator == Separator::Space && needed == self.needed)));
        if is_short && is_unfinished {
            let cause = format!("the last line has {} of {width} columns; the file looks cut short", cells.len());
            return Err(Refusal::new(
                self.file,
                number,
                cause,
                "Check that the parser finished, and copy the file again.",
            ));
        } else if is_unfinished && self.ends_in_mid_cell(cells) {
            let advice = "Check that the parser finished. If the line is whole, end it with a line break.";
            return Err(Refusal::new(
                self.file,
                number,
                "the last line stops in or before its last cell; the file looks cut short",
                advice,
            ));
        } else if is_short && self.layout.quoted && line.matches('"').count() % 2 == 1 {
            return Err(Refusal::new(
                self.file,
                number,
                "a quoted cell is not closed on its line",
                "A word cannot hold a line break. Leave such tokens out, or parse text without them.",
            ));
        } else if is_short || is_long {
            return Err(Refusal::new(
                self.file,
                number,
                format!("this line has {}, where the others have {width}", counted(cells.len(), "column")),
                CHECK_COLUMNS,
            )
            .about_reading());
        }

        let refuse = |field: Field, fault: &str| {
            let cause = format!(
                "the {} '{}' in column {} {fault}",
                field.name(),
                excerpt(self.cell(cells, field)),
                self.places[field as usize] + 1
            );
            Err(Refusal::new(self.file, number, cause, CHECK_COLUMNS).about_reading())
        };
        let written = self.cell(cells, Field::Head);
        let head = cells::integer(written);
        if id == Some(None)
            && cells::is_blank(written)
            && self.cell(cells, Field::Id).contains(|c: char| c.is_ascii_digit() || c == '(')
        {
            self.damaged_ids.push(number);
            return Ok(());
        } else if id == Some(None) {
            return refuse(Field::Id, "is not a word number, a range or an empty node's number");
        } else if head.is_none() && !cells::is_blank(written) && !matches!(id, Some(Some(Id::Empty(_)))) {
            return refuse(Field::Head, "is not a number");
        } else if self.cell(cells, Field::Form).is_empty() {
            return refuse(Field::Form, "is empty");
        }
        let or_blank = |field: Field| match self.cell(cells, field) {
            "" | " " => "_",
            cell => cell,
        };
        let word = Word {
            form: self.cell(cells, Field::Form),
            lemma: or_blank(Field::Lemma),
            upos: or_blank(Field::Upos),
            xpos: or_blank(Field::Xpos),
            feats: or_blank(Field::Feats),
            head: Head::MISSING,
            label: or_blank(Field::Deprel),
            deps: or_blank(Field::Deps),
            misc: or_blank(Field::Misc),
            line: number,
        };
        let sentence = self.cell(cells, Field::Sentence);
        self.sentences.row(&Row { id: id.flatten(), written_id: self.cell(cells, Field::Id), head, sentence, word })
    }

    /// Whether a row ends in an empty head or label, or in the beginning of a label that earlier rows have.
    fn ends_in_mid_cell(&self, cells: &Cells<'_>) -> bool {
        let last = self.layout.columns.get(cells.len() - 1);
        let known = self.sentences.labels();
        let cell = &*cells[cells.len() - 1];
        let is_longer = |label: &str| {
            label != "_" && label.strip_prefix(cell).is_some_and(|rest| !rest.is_empty() && !rest.starts_with(':'))
        };
        match last {
            Some(Field::Head) => cell.is_empty() && self.layout.numbering.root != RootMark::Blank,
            Some(Field::Deprel) => known.find(cell).is_none() && known.iter().any(is_longer),
            _ => false,
        }
    }

    /// Mends a line that was typed with spaces among tabs, or whose word holds a space, if that gives a whole row.
    fn resplit<'t>(&self, line: &'t str, cells: &mut Cells<'t>) {
        let width = self.layout.columns.len();
        if (self.layout.ragged && cells.len() > width)
            || !matches!(self.layout.separator, Separator::Tab | Separator::Space)
            || (self.layout.separator == Separator::Tab && self.is_row(cells))
        {
            return;
        }
        let pieces = |pieces: &mut dyn Iterator<Item = &'t str>| {
            pieces
                .map(str::trim_ascii)
                .filter(|piece| !piece.is_empty())
                .take(width + 1)
                .map(Into::into)
                .collect::<Cells<'t>>()
        };
        let tries =
            [pieces(&mut line.split('\t')), pieces(&mut line.split("  ")), pieces(&mut line.split_ascii_whitespace())];
        if let Some(whole) = tries.into_iter().find(|tried| tried.len() == width && self.is_row(tried)) {
            *cells = whole;
        }
    }

    /// Whether a line is a parser's message. Inside a sentence, only word ids can show that no word was lost with it.
    fn is_log_line(&self, cells: &Cells<'_>, is_unfinished: bool) -> bool {
        let filled = || cells.iter().filter(|cell| !cell.is_empty());
        let is_prose = match self.layout.separator {
            Separator::Space => {
                !self.is_row(cells)
                    && cells::id(&cells[0]).is_none()
                    && (self.has(Field::Id) || cells.len() != self.layout.columns.len())
            }
            _ => {
                filled().nth(1).is_none()
                    && filled()
                        .all(|cell| cells::id(cell).is_none() && !cell.split(' ').skip(1).any(|piece| piece == "_"))
            }
        };
        is_prose && (self.has(Field::Id) || (self.sentences.is_between() && !is_unfinished))
    }

    /// `first` is the line at which the data begin.
    fn warnings(&self, first: usize) -> Vec<Warning> {
        let mut warnings = Vec::from_iter(skipped_lines(self.file, &self.skipped));
        let mut warn =
            |code: Code, line: usize, message: String| warnings.push(Warning::new(code, self.file, line, message));
        if let Some(&line) = self.damaged_ids.first() {
            let rows = counted(self.damaged_ids.len(), "row");
            warn(
                Code::SpreadsheetDamage,
                line,
                format!(
                    "skipped {rows} with no head and an unreadable id; a spreadsheet turns a range such as 2-3 into a date"
                ),
            );
        }
        if let Some((refusal, count)) = &self.unreadable {
            let message =
                format!("left out {} that cannot be read; in the first, {}", counted(*count, "row"), refusal.cause);
            warn(Code::UnreadableRows, refusal.line, message);
        }
        match self.layout.source {
            ColumnsFrom::Predicted => warn(
                Code::PredictedColumns,
                first,
                "the parse was read from PHEAD and PDEPREL, not from HEAD and DEPREL".to_owned(),
            ),
            ColumnsFrom::Contents => warn(
                Code::InferredColumns,
                first,
                format!(
                    "the columns were inferred from their contents as {}{}",
                    spell(&self.layout.columns),
                    self.layout.numbering
                ),
            ),
            _ => {}
        }
        warnings
    }
}
