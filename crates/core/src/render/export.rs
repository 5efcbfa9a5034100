//! A table as terminal text, CSV, Markdown or LaTeX.

use unicode_width::UnicodeWidthStr;

pub use super::latex::table::floats as latex;
use super::table::{Cell, Column, Table};

/// A user's text without the control characters that could drive a terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

fn with_detail(text: String, cell: &Cell, escape: fn(&str) -> String) -> String {
    if cell.detail.is_empty() { text } else { format!("{text} ({})", escape(&cell.detail)) }
}

/// Lines of cells padded to their columns' widths. `is_text` says which columns are aligned left.
pub fn aligned(lines: &[Vec<String>], is_text: &dyn Fn(usize) -> bool) -> String {
    let columns = lines.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns)
        .map(|column| lines.iter().filter_map(|line| line.get(column)).map(|cell| cell.width()).max().unwrap_or(0))
        .collect();
    let pad = |(column, cell): (usize, &String)| {
        let spaces = " ".repeat(widths[column] - cell.width());
        if is_text(column) { format!("{cell}{spaces}") } else { format!("{spaces}{cell}") }
    };
    lines
        .iter()
        .map(|line| line.iter().enumerate().map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n")
        .collect()
}

pub fn text(table: &Table) -> String {
    let table = &table.shown();
    let is_starred = |column: usize| table.rows.iter().any(|row| row[column].is_significant);
    let starred: Vec<bool> = (0..table.columns.len()).map(is_starred).collect();
    let star = |column: usize, is_significant: bool| {
        if is_significant {
            "*"
        } else if starred[column] {
            " "
        } else {
            ""
        }
    };
    let heading = |title: fn(&Column) -> &str| {
        table.columns.iter().enumerate().map(|(index, column)| printable(title(column)) + star(index, false)).collect()
    };
    let mut lines: Vec<Vec<String>> = Vec::new();
    if !table.groups().is_empty() {
        lines.push(heading(|column| &column.group));
    }
    lines.push(heading(|column| &column.title));
    let cell = |(column, cell): (usize, &Cell)| {
        with_detail(printable(&cell.text) + star(column, cell.is_significant), cell, printable)
    };
    lines.extend(table.rows.iter().map(|row| row.iter().enumerate().map(cell).collect()));
    let legend = if starred.contains(&true) { format!("{}\n", printable(&table.note)) } else { String::new() };
    format!("{}\n{}{legend}", printable(&table.title), aligned(&lines, &|column| table.columns[column].is_text))
}

/// A spreadsheet would run a cell that begins like a formula; an apostrophe keeps it text.
fn without_formula(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula && text.parse::<i64>().is_err() { format!("'{text}") } else { text.to_owned() }
}

/// Figures are bare numbers, empty where there is none. Significance marks, and then the signature, get columns of
/// their own, and after those come the columns that were added to a released table.
pub fn csv(table: &Table, signature: &str) -> String {
    let cell = |(cell, column): (&Cell, &Column)| match cell.value {
        _ if column.is_text => without_formula(&cell.text),
        Some(value) if value != 0.0 && value.abs() < 1e-4 => format!("{value:e}"),
        Some(value) => value.to_string(),
        None => String::new(),
    };
    let marked: Vec<usize> = (0..table.columns.len()).filter(|&column| table.columns[column].is_tested).collect();
    debug_assert!(
        table
            .rows
            .iter()
            .flat_map(|row| row.iter().zip(&table.columns))
            .all(|(cell, column)| column.is_tested || !cell.is_significant)
    );
    let marks = marked.iter().map(|&column| format!("{} significant", table.columns[column].csv_name));
    let (added, first): (Vec<usize>, Vec<usize>) = (0..table.columns.len()).partition(|&at| table.columns[at].is_added);
    let name = |&column: &usize| table.columns[column].csv_name.clone();
    let header = first.iter().map(name).chain(marks).chain(["signature".to_owned()]).chain(added.iter().map(name));
    let header = header.map(|title| without_formula(&title)).collect();
    let rows = table.rows.iter().map(|row| {
        let marks = marked.iter().map(|&column| row[column].is_significant.to_string());
        let value = |&column: &usize| cell((&row[column], &table.columns[column]));
        let released = first.iter().map(value).chain(marks).chain([signature.to_owned()]);
        released.chain(added.iter().map(value)).collect::<Vec<String>>()
    });
    written([header].into_iter().chain(rows))
}

/// Rows of a user's text, which stays text in a spreadsheet.
pub fn csv_rows(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    written(rows.into_iter().map(|row| row.iter().map(|cell| without_formula(cell)).collect()))
}

fn written(mut rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Rows of equal length, written to memory, cannot fail.
    let _ = rows.try_for_each(|row| writer.write_record(row));
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).chars() {
        if r"\`*_[]<>|&~$!#".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

pub fn markdown(table: &Table, signature: &str) -> String {
    let table = &table.shown();
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let cell = |cell: &Cell| {
        let text = if cell.is_best { format!("**{}**", markdown_text(&cell.text)) } else { markdown_text(&cell.text) };
        with_detail(text + if cell.is_significant { r"\*" } else { "" }, cell, markdown_text)
    };
    let mut text = line(table.columns.iter().map(|column| markdown_text(&column.full_title())).collect());
    text += &line(table.columns.iter().map(|column| if column.is_text { ":--" } else { "--:" }.to_owned()).collect());
    text.extend(table.rows.iter().map(|row| line(row.iter().map(cell).collect())));
    format!("{text}\n{}\n", markdown_text(&caption(table, signature)))
}

fn caption(table: &Table, signature: &str) -> String {
    format!("{} {} Signature: {signature}", table.title_as_sentence(), table.note).replace("  ", " ")
}
