//! A table as floats that each fit a page: small, with its headings on two lines, and in parts if need be.

use std::ops::Range;

use super::{escape, is_right_to_left, with_needs, within_line};
use crate::render::svg::{put, text_width, wrapped};
use crate::render::table::{Cell, Table};

/// Widths are in ems, by [`text_width`], which overestimates LaTeX's fonts. This much fits an article's text in its
/// usual type.
const FULL_SIZE: f64 = 34.0;
/// This much fits it in small type, shrunk by a sixth at most.
const WIDEST: f64 = 62.0;
/// Longer text is set as a paragraph: of the first of these widths at which the table fits, or else the middle one.
const PARAGRAPHS: [f64; 3] = [28.0, 18.0, 12.0];
const GAP: f64 = 1.0;
const MOST_LINES: usize = 42;
/// LaTeX holds only so many floats that it has not yet placed.
const FLOATS_HELD: usize = 12;

/// Writes a cell's content.
pub type WriteCell = fn(&Cell) -> String;

/// A figure or a text, bold if it is the best.
pub fn figure(text: &str, cell: &Cell) -> String {
    let text = match text.strip_prefix('-') {
        Some(size) if cell.value.is_some() => format!("$-${}", escape(size)),
        // XeTeX turns the letters of a right-to-left word about, but not the order of the words.
        _ if is_right_to_left(text) && text.contains(' ') => {
            format!(r"\leavevmode\beginR {}\endR{{}}", breakable(text))
        }
        _ => breakable(text),
    };
    if cell.is_best { format!(r"\textbf{{{text}}}") } else { text }
}

/// Lets a line break inside a run of letters that is too long for any line.
fn breakable(text: &str) -> String {
    const LONGEST: usize = 16;
    let word = |word: &str| {
        let letters: Vec<char> = word.chars().collect();
        let pieces = letters.chunks(if letters.len() > LONGEST { 6 } else { LONGEST });
        pieces.map(|piece| escape(&String::from_iter(piece))).collect::<Vec<_>>().join(r"\allowbreak{}")
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn with_detail(cell: &Cell) -> String {
    let text = figure(&cell.text, cell) + if cell.is_significant { r"\rlap{$^{*}$}" } else { "" };
    if cell.detail.is_empty() {
        return text;
    }
    // The figure stands on the line of its row's name, and the next row keeps its distance.
    format!(
        r"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text}\\[-0.4ex]\scriptsize {}\\[0.6ex]\end{{tabular}}",
        escape(&cell.detail)
    )
}

fn stacked(lines: &[String], alignment: char) -> String {
    match lines {
        [only] => only.clone(),
        _ => format!(r"\begin{{tabular}}[b]{{@{{}}{alignment}@{{}}}}{}\end{{tabular}}", lines.join(r"\\")),
    }
}

/// A heading's lines. It breaks at spaces and after hyphens.
fn heading_lines(title: &str, width: f64) -> Vec<String> {
    wrapped(&title.replace('-', "- "), 1.0, width.max(6.0)).iter().map(|line| line.replace("- ", "-")).collect()
}

pub fn caption(table: &Table, signature: &str) -> String {
    let words = breakable(format!("{} {}", table.title_as_sentence(), table.note).trim_end());
    // A line may end short after a part, and a short part is never hyphenated.
    let part = |part: &str| if part.len() > 24 { breakable(part) } else { format!(r"\mbox{{{}}}", escape(part)) };
    let parts: Vec<String> = signature.split('|').map(part).collect();
    format!(r"{words} Signature: {}", parts.join(r"\textbar\nobreak\hfil\penalty0\hfilneg{}"))
}

/// One float around a `tabular`. A wide one spans both columns of a paper that has two.
pub fn float(tabular: &str, caption: &str, is_wide: bool) -> String {
    let (name, size) = if is_wide { ("table*", r"\footnotesize\setlength{\tabcolsep}{4pt}") } else { ("table", "") };
    format!(
        "\\begin{{{name}}}[tp]\n  \\centering{size}\\emergencystretch=4em\n  \\providecommand{{\\resizebox}}[3]{{#3}}%\n  {}\n  \\caption{{{caption}}}\n\\end{{{name}}}\n",
        within_line(tabular)
    )
}

struct MeasuredColumn {
    width: f64,
    is_paragraph: bool,
}

struct Measured<'a> {
    table: &'a Table,
    write: WriteCell,
    columns: Vec<MeasuredColumn>,
    paragraph: f64,
}

impl<'a> Measured<'a> {
    fn new(table: &'a Table, write: WriteCell) -> Self {
        let mut tries = PARAGRAPHS.into_iter().map(|paragraph| Self::with_paragraphs(table, write, paragraph));
        let fitting = tries.find(|measured| measured.width(0..measured.columns.len()) <= WIDEST);
        fitting.unwrap_or_else(|| Self::with_paragraphs(table, write, PARAGRAPHS[1]))
    }

    fn with_paragraphs(table: &'a Table, write: WriteCell, paragraph: f64) -> Self {
        let measure = |index: usize| {
            let width = |cell: &Cell| text_width(&cell.text, 1.0).max(text_width(&cell.detail, 0.85));
            let cells = table.rows.iter().map(|row| width(&row[index])).fold(0.0, f64::max);
            let column = &table.columns[index];
            let heading = heading_lines(&column.title, cells).into_iter().map(|line| text_width(&line, 1.0));
            MeasuredColumn {
                width: heading.fold(cells.min(paragraph), f64::max) + GAP,
                is_paragraph: column.is_text && cells > paragraph,
            }
        };
        Self { table, write, paragraph, columns: (0..table.columns.len()).map(measure).collect() }
    }

    fn width(&self, columns: impl IntoIterator<Item = usize>) -> f64 {
        columns.into_iter().map(|index| self.columns[index].width).sum()
    }

    /// The columns of each part. Each repeats those that head the rows, and a shared heading is parted only if it must be.
    fn across(&self) -> Vec<Vec<usize>> {
        let all = &self.table.columns;
        let lead = all.iter().take_while(|column| column.is_text).count().clamp(1, 2).min(all.len());
        let room = (WIDEST - self.width(0..lead)).max(self.paragraph);
        let needed = self.width(lead..all.len());
        let share = needed / (needed / room).ceil();
        let mut parts = vec![Vec::from_iter(0..lead)];
        let mut used = 0.0;
        for index in lead..all.len() {
            let goes_on = !all[index].group.is_empty() && all[index].group == all[index - 1].group;
            if used >= if goes_on { room } else { share } {
                parts.push(Vec::from_iter(0..lead));
                used = 0.0;
            }
            used += self.columns[index].width;
            if let Some(part) = parts.last_mut() {
                part.push(index);
            }
        }
        parts
    }

    fn down(&self) -> Vec<Range<usize>> {
        let lines = |cell: &Cell| match text_width(&cell.text, 1.0) {
            width if width > self.paragraph => (width / (self.paragraph - 3.0)).ceil() as usize,
            _ => 1 + usize::from(!cell.detail.is_empty()),
        };
        let heights: Vec<usize> = self.table.rows.iter().map(|row| row.iter().map(lines).fold(1, usize::max)).collect();
        let total: usize = heights.iter().sum();
        let share = total.div_ceil(total.div_ceil(MOST_LINES).max(1));
        let mut parts = Vec::new();
        let mut start = 0;
        let mut used = 0;
        for (row, height) in heights.into_iter().enumerate() {
            if used >= share || (used > 0 && used + height > MOST_LINES) {
                parts.push(start..row);
                start = row;
                used = 0;
            }
            used += height;
        }
        parts.push(start..self.table.rows.len());
        parts
    }

    fn shared_headings(&self, columns: &[usize]) -> String {
        let group = |index: usize| self.table.columns[index].group.as_str();
        if columns.iter().all(|&index| group(index).is_empty()) {
            return String::new();
        }
        let mut cells = Vec::new();
        let mut rules = String::new();
        let mut end = 0;
        for run in columns.chunk_by(|&a, &b| group(a) == group(b)) {
            let lines = heading_lines(group(run[0]), self.width(run.iter().copied()) - GAP);
            let lines: Vec<String> = lines.iter().map(|line| escape(line)).collect();
            cells.push(format!(r"\multicolumn{{{}}}{{c}}{{{}}}", run.len(), stacked(&lines, 'c')));
            end += run.len();
            if !group(run[0]).is_empty() {
                put!(&mut rules, "    \\cmidrule(lr){{{}-{end}}}\n", end - run.len() + 1);
            }
        }
        format!("    {} \\\\\n{rules}", cells.join(" & "))
    }

    fn tabular(&self, columns: &[usize], rows: Range<usize>) -> String {
        let table = self.table;
        let side = |index: usize| if table.columns[index].is_text { 'l' } else { 'r' };
        let kind = |&index: &usize| {
            if self.columns[index].is_paragraph {
                format!("p{{{}em}}", self.paragraph - 2.0)
            } else {
                side(index).to_string()
            }
        };
        let heading = |&index: &usize| {
            let lines = heading_lines(&table.columns[index].title, self.columns[index].width - GAP);
            stacked(&lines.iter().map(|line| escape(line)).collect::<Vec<_>>(), side(index))
        };
        let mut text = format!(
            "  \\begin{{tabular}}{{{}}}\n    \\toprule\n{}    {} \\\\\n    \\midrule\n",
            columns.iter().map(kind).collect::<String>(),
            self.shared_headings(columns),
            columns.iter().map(heading).collect::<Vec<_>>().join(" & ")
        );
        for row in rows.clone() {
            if row + table.summary_rows == table.rows.len() && row > rows.start {
                text += "    \\midrule\n";
            }
            let cell = |&index: &usize| {
                let content = (self.write)(&table.rows[row][index]);
                if self.columns[index].is_paragraph {
                    format!(r"{{\raggedright {content}\strut\par\vskip-\baselineskip}}")
                } else {
                    content
                }
            };
            put!(&mut text, "    {} \\\\\n", columns.iter().map(cell).collect::<Vec<_>>().join(" & "));
        }
        text + "    \\bottomrule\n  \\end{tabular}"
    }
}

pub const PACKAGES: &str = "booktabs,graphicx";

pub fn floats(table: &Table, signature: &str) -> String {
    floats_with(table, signature, with_detail)
}

pub fn floats_with(table: &Table, signature: &str, write: WriteCell) -> String {
    let table = table.shown();
    let measured = Measured::new(&table, write);
    let mut floats = Vec::new();
    let across = measured.across();
    let down = measured.down();
    let is_wide = measured.width(0..table.columns.len()) > FULL_SIZE || down[0].len() > MOST_LINES * 2 / 3;
    for columns in &across {
        for rows in &down {
            let caption = if floats.is_empty() {
                caption(&table, signature)
            } else {
                format!("{}, continued.", breakable(&table.title))
            };
            floats.push(float(&measured.tabular(columns, rows.clone()), &caption, is_wide));
        }
    }
    let held: Vec<String> = floats.chunks(FLOATS_HELD).map(<[String]>::concat).collect();
    with_needs(PACKAGES, &held.join("\\clearpage\n"))
}
