//! Tables of speed, memory and loading.

use super::Focus;
use crate::corpus::Timing;
use crate::eval::Judged;
use crate::eval::analysis::speed::timed_alike;
use crate::render::table::{Cell, Column, Table};

/// A small figure keeps two decimals, and a large one none.
fn figure(value: Option<f64>) -> Cell {
    match value {
        Some(value) if value >= 100.0 => Cell { value: Some(value), ..Cell::count(value.round() as usize) },
        Some(value) => Cell { value: Some(value), ..Cell::text(((value * 100.0).round() / 100.0).to_string()) },
        None => Cell::percent(None),
    }
}

pub fn speed(focus: Focus<'_>) -> Table {
    let has_gold = focus.evaluation.comparison.has_gold;
    let mut systems = if has_gold { focus.ranked() } else { focus.evaluation.systems.iter().collect() };
    systems.retain(|judged| judged.system.words_per_second.is_some() || judged.system.timing.is_some());
    let is_measured = systems.iter().any(|judged| judged.system.timing.is_some());
    let is_mixed = timed_alike(focus.evaluation).len() > 1;
    let row = |judged: &Judged| {
        let timing = judged.system.timing.as_ref();
        vec![
            focus.name_cell(judged.name()),
            if has_gold { focus.measure_cell(judged) } else { Cell::percent(None) },
            figure(judged.system.words_per_second),
            figure(timing.map(|timing| timing.load_seconds)),
            figure(timing.and_then(|timing| timing.peak_mib)),
            figure(timing.map(|timing| timing.threads as f64)),
            Cell::text(timing.map_or("", |timing| &timing.machine)),
        ]
    };
    let columns = vec![
        Column::text("System"),
        Column::figures(focus.measure.title(), focus.measure.meaning()).hidden_if(!has_gold),
        Column::figures("Words a second", "Loading aside: as measured, or as the owner gave it."),
        Column::figures("Seconds to load", "The time that it takes for one short sentence.")
            .added()
            .hidden_if(!is_measured),
        Column::figures("Peak MiB", "The most memory that it held.").added().hidden_if(!is_measured),
        Column::figures("Threads", "How many it was allowed.").added().hidden_if(!is_mixed),
        Column::text("Machine").added().hidden_if(!is_mixed),
    ];
    let note =
        if is_mixed { "These speeds were not all measured alike, so they cannot all be ranked together." } else { "" };
    let title = if has_gold { "Speed against accuracy" } else { "Speed" };
    Table::new(title, note, columns, systems.into_iter().map(row).collect())
        .with_best_in_columns(1..if is_mixed { 2 } else { 3 })
}

pub fn by_length(focus: Focus<'_>) -> Table {
    let row = |judged: &Judged| {
        let timing = judged.system.timing.as_ref().filter(|timing| !timing.by_length.is_empty())?;
        let rates = Timing::LENGTHS.map(|length| figure(timing.at_length(length)));
        Some([focus.name_cell(judged.name())].into_iter().chain(rates).collect())
    };
    let lengths =
        Timing::LENGTHS.map(|length| Column::figures(length, "Sentences of so many words, parsed in a second."));
    let columns = [Column::text("System")].into_iter().chain(lengths).collect();
    let note = "A length whose sentences took too short a time to measure has no figure.";
    Table::new(
        "Sentences a second, by their length in words",
        note,
        columns,
        focus.ranked().into_iter().filter_map(row).collect(),
    )
}
