//! A table that knows what its numbers stand for. Pages, exports and the terminal all draw the same one.

use crate::corpus::{counted, grouped};
use crate::eval::Preset;
use crate::eval::analysis::facet::Facet;
use crate::eval::query::selection::Selection;

/// The sentences behind a number.
#[derive(Debug, Clone, PartialEq)]
pub enum Link {
    Search {
        query: String,
        /// How many words the search marks, or sentences it finds.
        count: usize,
        /// Set when the number was counted under a preset, or under the defaults, and not the present settings.
        under: Option<Option<Preset>>,
    },
    /// A sentence's number from 1, and a query for the words to mark in it.
    Sentence(usize, Option<String>),
    /// The errors that were tagged with a category.
    Tagged(String),
    /// Some roles or brackets, and how many they are.
    Spans(Box<Selection>, usize),
    /// Spans, or the words of a search, that explain a figure without being what it counts.
    Selection(Box<Selection>),
    Query(String),
    /// The comparison of one of a suite's treebanks, or two of its runs head to head.
    Treebank(String, Option<[String; 2]>),
    /// Two runs on one of a suite's treebanks, by kind of error or by a facet.
    Parts {
        treebank: String,
        pair: [String; 2],
        facet: Option<Facet>,
    },
}

impl Link {
    /// How many things the list that it opens must show.
    pub fn count(&self) -> Option<usize> {
        match self {
            Self::Search { count, .. } | Self::Spans(_, count) => Some(*count),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Cell {
    pub text: String,
    /// A second, smaller line.
    pub detail: String,
    /// What a link leads to, or the counts behind a percentage.
    pub hint: String,
    /// Set for a figure, which is then sorted by it.
    pub value: Option<f64>,
    pub link: Option<Link>,
    pub is_best: bool,
    pub is_significant: bool,
    /// The index of the system that it names.
    pub system: Option<usize>,
    /// From 0 to 4: how strongly to tint it.
    pub shade: u8,
    /// Whether the tint is that of a loss.
    pub is_loss: bool,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn count(count: usize) -> Self {
        Self { text: grouped(count), value: Some(count as f64), ..Self::default() }
    }

    pub fn percent(percent: Option<f64>) -> Self {
        Self {
            text: percent.map_or("n/a".to_owned(), |percent| format!("{percent:.2}")),
            value: percent,
            ..Self::default()
        }
    }

    pub fn signed(value: f64, decimals: usize) -> Self {
        Self { text: format!("{:+.decimals$}", value + 0.0), value: Some(value), ..Self::default() }
    }

    pub fn p(p: f64) -> Self {
        Self { text: p_text(p).replace("below", "<"), value: Some(p), ..Self::default() }
    }

    /// Links to `count` words or sentences, as `noun` says, which `what` describes.
    pub fn finding(self, query: String, count: usize, noun: &str, what: &str) -> Self {
        let hint = format!(
            "{}{}Open the {} {what}",
            self.hint,
            if self.hint.is_empty() { "" } else { ". " },
            counted(count, noun)
        );
        Self { hint: hint.trim_end().to_owned(), link: Some(Link::Search { query, count, under: None }), ..self }
    }

    pub fn picking(self, selection: Selection, count: usize) -> Self {
        let hint = format!("Open the {}", counted(count, selection.filter.noun()));
        Self { hint, link: Some(Link::Spans(Box::new(selection), count)), ..self }
    }

    /// Marks the link as counted under a preset, or under the defaults.
    pub fn under(mut self, preset: Option<Preset>) -> Self {
        if let Some(Link::Search { under, .. }) = &mut self.link {
            *under = Some(preset);
        }
        self
    }

    pub fn tinted(self, share: f64) -> Self {
        Self { shade: (share.clamp(0.0, 1.0).sqrt() * 4.0).round() as u8, ..self }
    }
}

const SMALLEST_P: f64 = 0.001;

/// A p-value in a sentence, after "is".
pub fn p_text(p: f64) -> String {
    if p < SMALLEST_P { format!("below {SMALLEST_P}") } else { format!("{p:.3}") }
}

/// `p = 0.004`, or `p < 0.001`.
pub fn p_formula(p: f64) -> String {
    if p < SMALLEST_P { format!("p < {SMALLEST_P}") } else { format!("p = {p:.3}") }
}

#[derive(Debug, Clone, Default)]
pub struct Column {
    /// Its name in a CSV file. Programs rely on it, so it never changes once released.
    pub csv_name: String,
    /// Its heading on pages, in the terminal and in papers.
    pub title: String,
    /// A heading shared with the neighbouring columns.
    pub group: String,
    /// What its figures mean.
    pub help: String,
    pub system: Option<usize>,
    pub is_text: bool,
    /// Whether only CSV has it.
    pub is_hidden: bool,
    /// Whether it is newer than its table. CSV puts it last, so that the released columns keep their places.
    pub is_added: bool,
    /// Whether its figures can have a star, for which CSV has a column.
    pub is_tested: bool,
}

impl Column {
    /// `name` is the column's name in CSV, and its heading unless [`Self::headed`] gives another.
    pub fn text(name: impl Into<String>) -> Self {
        Self { is_text: true, ..Self::figures(name, "") }
    }

    pub fn figures(name: impl Into<String>, help: impl Into<String>) -> Self {
        let name = name.into();
        Self { title: name.clone(), csv_name: name, help: help.into(), ..Self::default() }
    }

    /// Puts the column under a shared heading, with which its CSV name then begins.
    pub fn within(self, group: impl Into<String>) -> Self {
        let group = group.into();
        Self { csv_name: format!("{group} {}", self.csv_name).trim().to_owned(), group, ..self }
    }

    /// Rewords the shared heading and the column's own. The CSV name stays.
    pub fn headed(self, group: impl Into<String>, title: impl Into<String>) -> Self {
        Self { group: group.into(), title: title.into(), ..self }
    }

    pub fn tested(self) -> Self {
        Self { is_tested: true, ..self }
    }

    pub fn added(self) -> Self {
        Self { is_added: true, ..self }
    }

    pub fn hidden_if(self, is_hidden: bool) -> Self {
        Self { is_hidden, ..self }
    }

    pub fn full_title(&self) -> String {
        format!("{} {}", self.group, self.title).trim().to_owned()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Table {
    pub title: String,
    /// What it shows, in a sentence, for a page to say first.
    pub lead: String,
    /// How to read it.
    pub note: String,
    /// The first is the rows' heading.
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
    /// How many of the last rows are averages of the others.
    pub summary_rows: usize,
}

fn mark_best<'a>(cells: impl Iterator<Item = &'a mut Cell>) {
    let cells: Vec<&mut Cell> = cells.filter(|cell| cell.value.is_some()).collect();
    let best = cells.iter().filter_map(|cell| cell.value).fold(f64::NEG_INFINITY, f64::max);
    if cells.iter().any(|cell| cell.value != Some(best)) {
        cells.into_iter().for_each(|cell| cell.is_best = cell.value == Some(best));
    }
}

impl Table {
    pub fn new(title: impl Into<String>, note: impl Into<String>, columns: Vec<Column>, rows: Vec<Vec<Cell>>) -> Self {
        Self { title: title.into(), note: note.into(), columns, rows, ..Self::default() }
    }

    pub fn title_as_sentence(&self) -> String {
        if self.title.ends_with('?') { self.title.clone() } else { format!("{}.", self.title) }
    }

    /// Without the columns that only CSV has.
    pub fn shown(&self) -> Self {
        let cells = |row: &Vec<Cell>| {
            row.iter()
                .zip(&self.columns)
                .filter(|(_, column)| !column.is_hidden)
                .map(|(cell, _)| cell.clone())
                .collect()
        };
        Self {
            columns: self.columns.iter().filter(|column| !column.is_hidden).cloned().collect(),
            rows: self.rows.iter().map(cells).collect(),
            title: self.title.clone(),
            lead: self.lead.clone(),
            note: self.note.clone(),
            summary_rows: self.summary_rows,
        }
    }

    /// Gives CSV a column for something that the title says of every row.
    pub fn about(mut self, name: &str, value: &str) -> Self {
        self.columns.push(Column::text(name).added().hidden_if(true));
        self.rows.iter_mut().for_each(|row| row.push(Cell::text(value)));
        self
    }

    /// Marks the best of every `step`-th cell from `first` in each row, and tints the others by how far behind they are.
    pub fn shaded_against_best(mut self, first: usize, step: usize) -> Self {
        /// So many points behind the best get the strongest tint.
        const FAR: f64 = 15.0;
        for row in &mut self.rows {
            let best = row.iter().skip(first).step_by(step).filter_map(|cell| cell.value).fold(0.0, f64::max);
            for cell in row.iter_mut().skip(first).step_by(step) {
                let behind = best - cell.value.unwrap_or(best);
                *cell = Cell { is_loss: true, ..std::mem::take(cell).tinted(behind / FAR) };
            }
        }
        self.with_best_in_rows(first, step)
    }

    pub fn with_best_in_columns(mut self, columns: std::ops::Range<usize>) -> Self {
        for column in columns {
            mark_best(self.rows.iter_mut().map(|row| &mut row[column]));
        }
        self
    }

    /// Marks the best of every `step`-th cell from `first`, in each row.
    pub fn with_best_in_rows(mut self, first: usize, step: usize) -> Self {
        for row in &mut self.rows {
            mark_best(row.iter_mut().skip(first).step_by(step));
        }
        self
    }

    /// Sorts by a column that is shown, counted from 1 and negative for descending. Cells without a figure come last either way.
    pub fn order(&mut self, order: Option<i64>) {
        let Some(order) = order else { return };
        let descending = order < 0;
        let Some(place) = (order.unsigned_abs() as usize).checked_sub(1) else { return };
        let mut shown = self.columns.iter().enumerate().filter(|(_, column)| !column.is_hidden);
        let Some((column, &Column { is_text, .. })) = shown.nth(place) else { return };
        let sorted = self.rows.len() - self.summary_rows;
        self.rows[..sorted].sort_by(|a, b| {
            let a = &a[column];
            let b = &b[column];
            let order = match (a.value, b.value) {
                (Some(one), Some(other)) => one.total_cmp(&other),
                _ if is_text => a.text.cmp(&b.text),
                (one, other) => return one.is_none().cmp(&other.is_none()),
            };
            if descending { order.reverse() } else { order }
        });
    }

    /// The runs of columns under one heading, each as its first column and its length. Empty without such headings.
    pub fn groups(&self) -> Vec<(&Column, usize)> {
        let has_groups = self.columns.iter().any(|column| !column.group.is_empty());
        self.columns
            .chunk_by(|a, b| a.group == b.group)
            .filter(|_| has_groups)
            .map(|run| (&run[0], run.len()))
            .collect()
    }
}

/// How the systems do in one bin of a breakdown.
pub struct BinTally<'a> {
    pub name: String,
    pub size: usize,
    /// Each system's name, and how many it has right.
    pub right: Vec<(&'a str, usize)>,
}

/// How far the best system is ahead of the worst in one bin.
struct Gap<'a> {
    bin: String,
    size: usize,
    best: &'a str,
    worst: &'a str,
    lead: usize,
}

/// Says in which bin the systems are furthest apart. `things` is the noun for what the bins hold.
pub fn widest_gap<'a>(things: &str, bins: impl Iterator<Item = BinTally<'a>>) -> String {
    let gap_in = |bin: BinTally<'a>| {
        let (best, most) = bin.right.iter().copied().min_by_key(|&(_, count)| std::cmp::Reverse(count))?;
        let (worst, fewest) = bin.right.iter().copied().min_by_key(|&(_, count)| count)?;
        if most == fewest {
            return None;
        }
        Some(Gap { bin: bin.name, size: bin.size, best, worst, lead: most - fewest })
    };
    match bins.filter_map(gap_in).min_by_key(|gap| std::cmp::Reverse(gap.lead)) {
        Some(Gap { bin, size, best, worst, lead }) => format!(
            "The systems differ most on {bin}: of its {}, {best} gets {} more right than {worst}.",
            counted(size, things),
            grouped(lead)
        ),
        None => String::new(),
    }
}
