//! The kinds of plot. Each draws on a canvas, and returns its height or `None` if there is nothing to draw.

use super::canvas::{Axis, Canvas, SMALL, WIDTH};
use crate::corpus::grouped;
use crate::render::svg::{fitted_names, text_width};
use crate::render::table::{Cell, Table};

pub const MOST_BINS: usize = 24;

/// One system's figure for each bin.
pub struct Series {
    pub place: usize,
    pub name: String,
    pub cells: Vec<Cell>,
}

pub struct Bins {
    pub names: Vec<String>,
    /// What the bins hold, and how many each.
    pub sizes: Option<(&'static str, Vec<usize>)>,
    /// How many bins, from the first, are in an order that a line can follow.
    pub on_line: usize,
    pub series: Vec<Series>,
}

impl Bins {
    /// From a table with a row for each bin and a column for each system. A `unit` says that the second has sizes.
    pub fn of(table: &Table, unit: Option<&'static str>, is_ordered: bool) -> Self {
        let rows = &table.rows[..table.rows.len().min(MOST_BINS)];
        let series = table.columns.iter().enumerate().filter_map(|(index, column)| {
            Some(Series {
                place: column.system?,
                name: column.title.clone(),
                cells: rows.iter().map(|row| row[index].clone()).collect(),
            })
        });
        Self {
            names: rows.iter().map(|row| row[0].text.clone()).collect(),
            sizes: unit.map(|unit| (unit, rows.iter().map(|row| row[1].value.unwrap_or(0.0) as usize).collect())),
            on_line: if is_ordered { rows.len() } else { 0 },
            series: series.collect(),
        }
    }
}

/// What a caption adds for a plot of only the first of so many bins.
pub fn bins_left_out(count: usize) -> String {
    if count > MOST_BINS { format!(" (the {MOST_BINS} largest of {})", grouped(count)) } else { String::new() }
}

fn row_names(table: &Table) -> Vec<String> {
    fitted_names(table.rows.iter().map(|row| row[0].text.as_str()), SMALL, 190.0)
}

/// The room that names get, which leaves some for the plot.
fn widest(names: &[String]) -> f64 {
    names.iter().map(|name| text_width(name, SMALL)).fold(0.0, f64::max).min(WIDTH - 150.0)
}

fn short_count(count: usize, is_crowded: bool) -> String {
    match count {
        1000.. if is_crowded => format!("{:.1}k", count as f64 / 1000.0),
        10_000.. => format!("{}k", (count + 500) / 1000),
        _ => grouped(count),
    }
}

/// Lines across ordered bins, or else a row of dots for each.
pub fn bins(canvas: &mut Canvas<'_>, plot: &Bins) -> Option<f64> {
    const ROW: f64 = 24.0;
    let count = plot.names.len();
    if count == 0 {
        return None;
    }
    let values = plot.series.iter().flat_map(|series| &series.cells).filter_map(|cell| cell.value);
    let top = canvas.legend(plot.series.iter().map(|series| (series.place, series.name.as_str())));
    let has_lines = plot.on_line > 0 && count > 2;
    let names = fitted_names(plot.names.iter().map(String::as_str), SMALL, 150.0);
    let left = if has_lines { 46.0 } else { 14.0 + widest(&names).max(20.0) };
    let bottom = top + if has_lines { 280.0 } else { 14.0 + ROW * count as f64 };
    let axis = Axis::new(values, if has_lines { [bottom, top] } else { [left + 6.0, WIDTH - 70.0] });
    let across = |bin: usize| {
        if has_lines {
            left + (bin as f64 + 0.5) * (WIDTH - 10.0 - left) / count as f64
        } else {
            top + 14.0 + ROW * (bin as f64 + 0.5)
        }
    };
    let unit = plot.sizes.as_ref().map_or("", |(unit, _)| unit);
    if has_lines {
        canvas.horizontal_grid(&axis, left);
        canvas.text((left - 6.0, bottom + 34.0), "end", true, unit);
    } else {
        canvas.vertical_grid(&axis, [top + 14.0, bottom]);
        canvas.text((WIDTH - 6.0, top + 4.0), "end", true, unit);
    }
    for (index, name) in names.iter().enumerate() {
        let at = across(index);
        let size = plot.sizes.as_ref().map(|(_, sizes)| short_count(sizes[index], has_lines && count > 9));
        if has_lines {
            // Without sizes, a name has the second line too.
            let (name, under) = match size.as_deref() {
                Some(size) => (name.as_str(), size),
                None => name.split_once(' ').unwrap_or((name.as_str(), "")),
            };
            canvas.text((at, bottom + 16.0), "middle", false, name);
            canvas.text((at, bottom + 34.0), "middle", size.is_some(), under);
        } else {
            canvas.rule((axis.low_pixel, at), (axis.high_pixel, at));
            canvas.text((left - 6.0, at), "end", false, name);
            canvas.text((WIDTH - 6.0, at), "end", true, &size.unwrap_or_default());
        }
    }
    for series in &plot.series {
        let place = |bin: usize| {
            let value = axis.at(series.cells[bin].value?);
            Some(if has_lines { (across(bin), value) } else { (value, across(bin)) })
        };
        if has_lines {
            canvas.line(series.place, &(0..plot.on_line).filter_map(place).collect::<Vec<_>>());
        }
        for (at, cell) in (0..count).filter_map(|bin| Some((place(bin)?, &series.cells[bin]))) {
            canvas.mark(series.place, at, &series.name, cell);
        }
    }
    Some(bottom + if has_lines { 46.0 } else { 4.0 })
}

/// From a table with a row for each system, whose score is in `column` and its bounds in the next two.
pub fn intervals(canvas: &mut Canvas<'_>, table: &Table, column: usize) -> Option<f64> {
    const ROW: f64 = 30.0;
    let names = row_names(table);
    let left = 20.0 + widest(&names);
    let values = table.rows.iter().flat_map(|row| &row[column..column + 3]).filter_map(|cell| cell.value);
    let axis = Axis::new(values, [left, WIDTH - 20.0]);
    let bottom = 24.0 + ROW * names.len() as f64;
    canvas.vertical_grid(&axis, [24.0, bottom]);
    for (index, (row, name)) in table.rows.iter().zip(&names).enumerate() {
        let y = 24.0 + ROW * (index as f64 + 0.5);
        let place = row[0].system?;
        let [value, low, high] =
            [row[column].value?, row[column + 1].value?, row[column + 2].value?].map(|value| axis.at(value));
        canvas.text((left - 12.0, y), "end", false, name);
        canvas.line(place, &[(low, y - 5.0), (low, y + 5.0), (low, y), (high, y), (high, y - 5.0), (high, y + 5.0)]);
        canvas.mark(place, (value, y), &row[0].text, &row[column]);
    }
    Some(bottom + 4.0)
}

/// From a table with a difference in its second column and its bounds in the next two, in the colour of `system`.
pub fn differences(canvas: &mut Canvas<'_>, table: &Table, system: usize) -> Option<f64> {
    const ROW: f64 = 29.0;
    let names = row_names(table);
    let left = 20.0 + widest(&names);
    let values = table
        .rows
        .iter()
        .flat_map(|row| &row[1..4])
        .filter_map(|cell| cell.value)
        .map(|value| value.clamp(-100.0, 100.0));
    let row_height = if names.len() > 30 { ROW / 2.0 } else { ROW };
    let axis = Axis::new(values.chain([0.0]), [left, WIDTH - 20.0]);
    let bottom = 24.0 + row_height * names.len() as f64;
    canvas.vertical_grid(&axis, [24.0, bottom]);
    canvas.baseline((axis.at(0.0), 24.0), (axis.at(0.0), bottom));
    for (index, (row, name)) in table.rows.iter().zip(&names).enumerate() {
        let y = 24.0 + row_height * (index as f64 + 0.5);
        let [value, low, high] =
            [row[1].value?, row[2].value?, row[3].value?].map(|value| axis.at(value.clamp(-100.0, 100.0)));
        canvas.text((left - 12.0, y), "end", false, name);
        canvas.line(system, &[(low, y), (high, y)]);
        canvas.mark(system, (value, y), &row[0].text, &row[1]);
    }
    Some(bottom + 4.0)
}

/// From a table with a row for each system: the second column runs across, and the third up.
pub fn scatter(canvas: &mut Canvas<'_>, table: &Table) -> Option<f64> {
    let top = canvas.legend(table.rows.iter().filter_map(|row| Some((row[0].system?, row[0].text.as_str()))));
    let bottom = top + 240.0;
    let values = |column: usize| table.rows.iter().filter_map(move |row| row[column].value);
    let across = Axis::new(values(1), [66.0, WIDTH - 30.0]);
    let up = Axis::new(values(2), [bottom, top]);
    canvas.horizontal_grid(&up, 46.0);
    for (x, label) in across.ticks() {
        canvas.rule((x, top), (x, bottom));
        canvas.text((x, bottom + 14.0), "middle", true, &label);
    }
    for row in &table.rows {
        canvas.mark(row[0].system?, (across.at(row[1].value?), up.at(row[2].value?)), &row[0].text, &row[2]);
    }
    Some(bottom + 24.0)
}

/// Bars on either side of zero, from a table with a difference in `column` and its bounds in the next two. `sides` has
/// the place and name of the system that a gain is for, and then of the other.
pub fn bars(canvas: &mut Canvas<'_>, table: &Table, column: usize, sides: [(usize, &str); 2]) -> Option<f64> {
    const ROW: f64 = 22.0;
    let names = fitted_names(table.rows.iter().map(|row| row[0].text.as_str()), SMALL, 260.0);
    let left = 20.0 + widest(&names);
    let top = canvas.legend(sides.into_iter());
    let values = table.rows.iter().flat_map(|row| &row[column..column + 3]).filter_map(|cell| cell.value);
    let axis = Axis::new(values.chain([0.0]), [left, WIDTH - 20.0]);
    let bottom = top + 14.0 + ROW * names.len() as f64;
    canvas.vertical_grid(&axis, [top + 14.0, bottom]);
    for (index, (row, name)) in table.rows.iter().zip(&names).enumerate() {
        let y = top + 14.0 + ROW * (index as f64 + 0.5);
        let value = row[column].value?;
        let (place, system) = sides[usize::from(value < 0.0)];
        canvas.text((left - 12.0, y), "end", false, name);
        canvas.bar(place, [axis.at(0.0), axis.at(value)], y, system, &row[column]);
        canvas.whisker([axis.at(row[column + 1].value?), axis.at(row[column + 2].value?)], y);
    }
    canvas.baseline((axis.at(0.0), top + 14.0), (axis.at(0.0), bottom));
    Some(bottom + 4.0)
}
