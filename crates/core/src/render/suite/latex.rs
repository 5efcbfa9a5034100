//! A suite's tables as papers print them.

use crate::render::latex::table::{PACKAGES, caption, figure, float, floats_with};
use crate::render::latex::{escape, with_needs};
use crate::render::svg::put;
use crate::render::table::{Cell, Table};

/// A table is turned if it has at most so many systems, and about so many characters of figures for each.
const MOST_SYSTEMS: usize = 43;
const WIDTH: usize = 84;

fn cell(cell: &Cell) -> String {
    let (mean, spread) = match cell.text.split_once(" ± ") {
        Some((mean, sd)) if cell.value.is_some() => (mean, format!(r"{{\scriptsize$\,\pm${sd}}}")),
        _ => (cell.text.as_str(), String::new()),
    };
    let marks = [(cell.is_significant, "*"), (cell.detail.ends_with("missing"), r"\dagger")];
    let marks: String = marks.into_iter().filter(|&(is_set, _)| is_set).map(|(_, mark)| mark).collect();
    let text = figure(mean, cell) + &spread;
    if marks.is_empty() { text } else { format!(r"{text}\rlap{{$^{{{marks}}}$}}") }
}

/// With a row for each system, and the averages set apart at the right.
fn turned(table: &Table, signature: &str) -> String {
    let first_average = table.rows.len() - table.summary_rows;
    let kinds = (0..table.rows.len()).map(|row| if row == first_average { r"@{\hspace{2em}}r" } else { "r" });
    let mut text = format!("  \\begin{{tabular}}{{l{}}}\n    \\toprule\n", kinds.collect::<String>());
    for (index, column) in table.columns.iter().enumerate() {
        let heading = if index == 0 { "System".to_owned() } else { escape(&column.full_title()) };
        let cells: Vec<String> = table.rows.iter().map(|row| cell(&row[index])).collect();
        put!(
            &mut text,
            "    {heading} & {} \\\\\n{}",
            cells.join(" & "),
            if index == 0 { "    \\midrule\n" } else { "" }
        );
    }
    text += "    \\bottomrule\n  \\end{tabular}";
    with_needs(PACKAGES, &float(&text, &caption(table, signature), true))
}

/// The main table: with a row for each system if there are few treebanks, and otherwise with a row for each treebank.
pub fn main_table(table: &Table, signature: &str) -> String {
    let mut table = table.shown();
    // Papers give the macro-average, and call it the average.
    if let [.., micro, average] = table.rows.as_mut_slice()
        && table.summary_rows >= 2
    {
        average[0].text = "Average".to_owned();
        micro.clear();
        table.rows.retain(|row| !row.is_empty());
        table.summary_rows -= 1;
    }
    table.note = table.note.replace("A missing output scores 0.", "† An output is missing, and scores 0.");
    let widest_figure =
        table.rows.iter().flat_map(|row| &row[1..]).map(|cell| cell.text.chars().count()).max().unwrap_or(0);
    let width: usize = table.rows.iter().map(|row| row[0].text.chars().count().max(widest_figure) + 2).sum();
    if width <= WIDTH && table.columns.len() <= 1 + MOST_SYSTEMS {
        turned(&table, signature)
    } else {
        floats(&table, signature)
    }
}

pub fn floats(table: &Table, signature: &str) -> String {
    floats_with(table, signature, cell)
}
