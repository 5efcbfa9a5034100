//! The first rows of a file under one separator, told apart from titles, logs, comments and the header.

use std::collections::{BTreeMap, BTreeSet};

use crate::formats::cells::{self, Cells, Id};
use crate::formats::layout::{Field, Separator};

/// No column beyond these is looked at.
pub const MOST_COLUMNS: usize = 64;
const LINES: usize = 1500;
/// How far down the first row may be, below a parser's log.
const LONGEST_PREAMBLE: usize = 100_000;

pub struct Row<'a> {
    pub line: usize,
    pub cells: Cells<'a>,
    /// Whether a blank line comes before it.
    pub after_break: bool,
}

impl Row<'_> {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }
}

pub struct Sample<'a> {
    pub separator: Separator,
    pub quoted: bool,
    /// Lines above the data, down to the header if there is one.
    pub skip: usize,
    pub header: Option<Cells<'a>>,
    /// The value of CoNLL-U Plus's `# global.columns` line.
    pub declared: Option<&'a str>,
    /// Rows of words only.
    pub rows: Vec<Row<'a>>,
    /// The commonest number of cells.
    pub width: usize,
}

/// A line above the first row, which may yet turn out to be a row.
struct LineAbove<'a> {
    row: Row<'a>,
    is_followed_by_blank: bool,
}

fn is_empty(cells: &Cells<'_>) -> bool {
    cells.iter().all(|cell| cell.trim().is_empty())
}

fn is_header(cells: &Cells<'_>) -> bool {
    let names = |field: Field| cells.iter().any(|cell| cell.len() < 40 && Field::named(cell) == Some(field));
    cells.iter().all(|cell| cells::integer(cell).is_none())
        && (names(Field::Head) || cells.iter().any(|cell| cell.len() < 20 && cell.to_lowercase().contains("head")))
        && (names(Field::Form) || names(Field::Deprel) || names(Field::Id))
}

/// An id or a head.
fn is_number(cell: &str) -> bool {
    cell == "-1" || cells::id(cell).is_some()
}

fn looks_like_row(line: &str, cells: &Cells<'_>, separator: Separator) -> bool {
    let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
    // Between spaces, any comment with a number in it would pass; the word `#` has its tag right after it.
    let is_prose =
        cells::is_attribute(line) || (line.starts_with("# ") && (separator != Separator::Space || filled > 4));
    filled >= 2 && !is_prose && cells.iter().any(|cell| is_number(cell))
}

impl<'a> Sample<'a> {
    pub fn take(text: &'a str, separator: Separator, has_bare_cells: bool) -> Option<Self> {
        let quoted = !has_bare_cells && cells::is_quoted(text, separator);
        let mut sample = Self { separator, quoted, skip: 0, header: None, declared: None, rows: Vec::new(), width: 0 };
        let mut after_break = true;
        let mut others = Vec::new();
        let mut spaced = Vec::new();
        let mut above: Vec<LineAbove<'a>> = Vec::new();
        for (number, start) in cells::rows(text) {
            let line = start.get();
            if sample.rows.len() >= LINES || number > LONGEST_PREAMBLE {
                break;
            }
            let mut cells = Vec::new();
            cells::split(line, separator, quoted, &mut cells);
            if separator == Separator::Tab && cells.len() == 1 && !line.starts_with('#') {
                spaced.push((number, line));
            }
            if let Some((_, names)) =
                line.split_once("global.columns").filter(|(before, _)| before.len() < 4 && before.contains('#'))
            {
                sample.declared = sample.declared.or(Some(names));
            } else if is_empty(&cells) {
                after_break = true;
                if sample.rows.is_empty()
                    && let Some(last) = above.last_mut()
                {
                    last.is_followed_by_blank = true;
                }
            } else if looks_like_row(line, &cells, separator)
                || sample.is_headless_row(&cells)
                || (!after_break && sample.is_row_of_hash(&cells))
            {
                sample.rows.push(Row { line: number, cells, after_break: std::mem::take(&mut after_break) });
            } else if sample.header.is_none()
                && sample.rows.len() < 5
                && !cells::is_attribute(line)
                && is_header(&cells)
            {
                // Whatever came before the header is a title, even if it has numbers in it.
                if separator == Separator::Space && cells[0] == "#" {
                    cells.remove(0);
                }
                sample.header = Some(cells);
                sample.skip = number;
                after_break = true;
                sample.rows.clear();
            } else if !cells[0].starts_with('#') {
                others.push(number);
                if sample.rows.is_empty() {
                    let row = Row { line: number, cells, after_break: true };
                    above.push(LineAbove { row, is_followed_by_blank: false });
                }
            }
        }
        sample.settle_width()?;
        if sample.rows.is_empty() {
            return None;
        }
        sample.admit_above(above, &mut others);
        sample.admit_spaced(&spaced, &mut others);
        let first = sample.rows[0].line;
        if sample.header.is_none() {
            sample.skip = others.iter().copied().chain([sample.skip]).filter(|&line| line < first).max().unwrap_or(0);
        }
        // Under the wrong separator, a few lines look like rows by chance and the rest do not.
        let strays = others.iter().filter(|&&line| line > first).count();
        sample.drop_extra_rows();
        let is_lone =
            sample.rows.len() == 1 && sample.header.is_none() && sample.skip > 1 && separator != Separator::Tab;
        (strays <= sample.rows.len() && !sample.rows.is_empty() && !is_lone).then_some(sample)
    }

    /// Takes in the first words where they have no number at all, as a root with a blank head and no id has none.
    fn admit_above(&mut self, mut above: Vec<LineAbove<'a>>, others: &mut Vec<usize>) {
        let numeric: Vec<usize> = (0..self.width.min(MOST_COLUMNS)).filter(|&column| self.is_numeric(column)).collect();
        let is_row = |LineAbove { row, .. }: &mut LineAbove<'a>| {
            let filled = row.cells.iter().filter(|cell| !cells::is_blank(cell)).count();
            let has_blank_numbers =
                !numeric.is_empty() && numeric.iter().all(|&column| cells::is_blank(row.cell(column)));
            row.line > self.skip
                && row.cells.len() == self.width
                && filled >= 2.min(self.width - 1)
                && has_blank_numbers
        };
        let admitted: Vec<LineAbove<'a>> = std::iter::from_fn(|| above.pop_if(is_row)).take(LINES).collect();
        for LineAbove { row, is_followed_by_blank } in admitted {
            others.retain(|&line| line != row.line);
            self.rows[0].after_break = is_followed_by_blank;
            self.rows.insert(0, row);
        }
    }

    /// Takes in the rows that have spaces where the others have tabs, as after pasting. They are no log or title.
    fn admit_spaced(&mut self, lines: &[(usize, &'a str)], others: &mut Vec<usize>) {
        if lines.is_empty() {
            return;
        }
        let numeric: Vec<usize> = (0..self.width).filter(|&column| self.is_numeric(column)).collect();
        let mut admitted = BTreeSet::new();
        for &(line, text) in lines.iter().filter(|&&(line, _)| line > self.skip || self.header.is_none()) {
            let mut cells = Vec::new();
            cells::split(text, Separator::Space, false, &mut cells);
            let fits = |&column: &usize| is_number(&cells[column]) || cells[column] == "_";
            if cells.len() == self.width && self.width > 3 && !numeric.is_empty() && numeric.iter().all(fits) {
                self.rows.push(Row { line, cells, after_break: !admitted.contains(&(line - 1)) });
                admitted.insert(line);
            }
        }
        others.retain(|line| !admitted.contains(line));
        self.rows.sort_by_key(|row| row.line);
        for index in 1..self.rows.len() {
            let before = self.rows[index - 1].line;
            if admitted.contains(&before) || admitted.contains(&self.rows[index].line) {
                self.rows[index].after_break = self.rows[index].line > before + 1;
            }
        }
        self.skip = self.skip.min(self.rows[0].line - 1);
    }

    /// Leaves out the rows of multiword tokens and empty nodes, which a column of ids shows.
    fn drop_extra_rows(&mut self) {
        let is_extra = |cell: &str| matches!(cells::id(cell), Some(Id::Range(..) | Id::Empty(_)));
        let holds_ids = |&column: &usize| {
            let ids: Vec<i64> = self.values(column).filter_map(cells::integer).collect();
            let steps = ids.windows(2).filter(|pair| pair[0].checked_add(1) == Some(pair[1])).count();
            (steps > 0 || column == 0)
                && 2 * steps + 1 >= ids.len()
                && self.share(column, |cell| cells::id(cell).is_some()) > 0.9
        };
        let mut with_extras = (0..self.width.min(MOST_COLUMNS)).filter(|&column| self.values(column).any(is_extra));
        let Some(id) = with_extras.find(holds_ids) else { return };
        let mut after_break = false;
        self.rows.retain_mut(|row| {
            after_break |= row.after_break;
            if is_extra(row.cell(id)) {
                return false;
            }
            row.after_break = std::mem::take(&mut after_break);
            true
        });
    }

    /// Without ids, a word whose head is blank or garbled has no number at all, and only its shape shows it to be a row.
    fn is_headless_row(&self, cells: &Cells<'_>) -> bool {
        let has_shape = self
            .header
            .as_ref()
            .or(self.rows.last().map(|row| &row.cells))
            .is_some_and(|other| other.len() == cells.len());
        let filled = cells.iter().filter(|cell| !cells::is_blank(cell)).count();
        // Between spaces, a line of a log can have any number of cells.
        let is_filled_alike = filled >= 2 && (filled < cells.len() || self.separator != Separator::Space);
        has_shape && is_filled_alike && !cells[0].starts_with('#') && !is_header(cells)
    }

    /// Within a sentence, the word `#` in the first column is told from a comment by its neighbour's shape.
    fn is_row_of_hash(&self, cells: &Cells<'_>) -> bool {
        let has_shape = self.rows.last().is_some_and(|row| row.cells.len() == cells.len());
        has_shape && cells[0] == "#" && cells.iter().any(|cell| is_number(cell))
    }

    /// Finds the commonest width, and leaves out the log lines at the top that only happen to hold a number.
    fn settle_width(&mut self) -> Option<()> {
        let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
        // The later rows are the surer ones.
        let sure = &self.rows[self.rows.len() / 2..];
        for row in sure {
            *counts.entry(row.cells.len()).or_default() += 1;
        }
        let (width, _) = counts.into_iter().max_by_key(|&(_, count)| count)?;
        // A decimal is more likely a word than an empty node's id.
        let is_whole = |cell: &str| is_number(cell) && !matches!(cells::id(cell), Some(Id::Empty(_)));
        let is_numeric =
            |column: &usize| 5 * sure.iter().filter(|row| is_whole(row.cell(*column))).count() >= 4 * sure.len();
        let numeric: Vec<usize> = (0..width).filter(is_numeric).collect();
        let belongs = |row: &Row<'_>| {
            let fitting =
                numeric.iter().filter(|&&column| is_number(row.cell(column)) || row.cell(column) == "_").count();
            match self.separator {
                Separator::Space => row.cells.len() >= width.min(10) && fitting == numeric.len(),
                // One faulty cell must not make a row pass for a title, where the fault would go unreported.
                _ => {
                    2 * row.cells.iter().filter(|cell| !cell.is_empty()).count() > width.min(10)
                        || fitting == numeric.len()
                }
            }
        };
        let start = if self.header.is_some() { 0 } else { self.rows.iter().position(belongs)? };
        if let Some(last) = self.rows.drain(..start).next_back() {
            self.skip = last.line;
        }
        // R writes row names, and gives their column no heading.
        let has_last = self.rows.iter().all(|row| !row.cell(width - 1).is_empty());
        if let Some(header) = self.header.as_mut().filter(|header| header.len() + 1 == width && has_last) {
            header.insert(0, "".into());
        }
        self.width = width.max(self.header.as_ref().map_or(0, Vec::len));
        Some(())
    }

    pub fn values(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |row| row.cell(column))
    }

    /// The share of rows whose cell passes `test`.
    pub fn share(&self, column: usize, test: impl Fn(&str) -> bool) -> f64 {
        self.values(column).filter(|cell| test(cell)).count() as f64 / self.rows.len() as f64
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        let numbers = self.share(column, |cell| cells::integer(cell).is_some());
        numbers > 0.0
            && numbers > 2.0 * self.share(column, |cell| !cells::is_blank(cell) && cells::integer(cell).is_none())
    }

    pub fn is_blank(&self, column: usize) -> bool {
        self.values(column).all(cells::is_blank)
    }

    pub fn is_constant(&self, column: usize) -> bool {
        self.values(column).all(|cell| cell == self.rows[0].cell(column))
    }

    /// Whether a column is an index of the rows, which never starts again.
    pub fn counts_rows(&self, column: usize) -> bool {
        let numbers = self.values(column).map(cells::integer);
        numbers
            .clone()
            .zip(numbers.skip(1))
            .all(|(before, number)| number.is_some() && before.and_then(|before| before.checked_add(1)) == number)
    }

    /// Whether a column numbers the words from 0 or 1 without a slip. Heads that mostly point at a neighbour do not.
    pub fn counts_every_word(&self, column: usize) -> bool {
        let mut before = None;
        self.values(column).all(|cell| {
            let id = cells::integer(cell);
            let next = std::mem::replace(&mut before, id).and_then(|before: i64| before.checked_add(1));
            id.is_some() && (id == next || id == cells::integer(self.rows[0].cell(column)).filter(|&first| first <= 1))
        }) && self.counts_words(column)
    }

    /// Whether a column's numbers only rise or stay, as those of rows, sentences and documents do.
    pub fn never_falls(&self, column: usize) -> bool {
        self.values(column).map(cells::integer).is_sorted()
    }

    pub fn has_breaks(&self) -> bool {
        self.rows[1..].iter().any(|row| row.after_break)
    }

    pub fn are_equal(&self, one: usize, other: usize) -> bool {
        self.values(one).eq(self.values(other))
    }

    /// Whether a column counts the words: each number is one more than the last, or starts again.
    pub fn counts_words(&self, column: usize) -> bool {
        let ids: Vec<Option<i64>> = self.values(column).map(cells::integer).collect();
        let steps = ids
            .windows(2)
            .filter(|pair| matches!(pair, [Some(before), Some(id)] if before.checked_add(1) == Some(*id)))
            .count();
        let restarts = ids
            .windows(2)
            .zip(&self.rows[1..])
            .filter(|(pair, _)| matches!(pair[1], Some(0 | 1)) && pair[1] <= pair[0]);
        // Without a blank line, 1 after 1 is a one-word sentence in an id column, and the rule in a flat tree's heads.
        let (plain, repeated): (Vec<_>, Vec<_>) =
            restarts.partition(|(pair, row)| row.after_break || pair[0] != pair[1]);
        let good = steps + plain.len() + repeated.len().min(steps / 2) + usize::from(matches!(ids[0], Some(0 | 1)));
        // A head column that mostly points at the next word counts too, but starts its sentences at 2.
        let late_starts = ids.iter().zip(&self.rows).filter(|(id, row)| row.after_break && **id == Some(2)).count();
        let starts = self.rows.iter().filter(|row| row.after_break).count();
        10 * (good + usize::from(ids.len() > 8)) >= 9 * ids.len() && 2 * late_starts <= starts
    }
}
