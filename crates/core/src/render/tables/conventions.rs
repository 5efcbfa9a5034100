//! "Why is my number different?"

use super::{Focus, call, score_cell};
use crate::corpus::Choice;
use crate::eval::PresetChoice;
use crate::eval::analysis::conventions::Conventions;
use crate::eval::query::quote_system;
use crate::eval::{Metric, Options, Preset, Words};
use crate::render::settings::conventions;
use crate::render::table::{Cell, Column, Table};

pub fn scores(focus: Focus<'_>) -> Table {
    let row = |system: &Conventions| {
        let cells = system
            .scores
            .iter()
            .map(|convention| score_cell(&system.name, Metric::Las, convention.las).under(convention.preset));
        [focus.name_cell(&system.name)].into_iter().chain(cells).collect()
    };
    let column = |preset: Option<Preset>| {
        let settings = Options::under(preset.map_or(PresetChoice::None, PresetChoice::Scorer)).resolve(false);
        let help = conventions(&settings);
        Column::figures(preset.map_or("Default", Preset::scorer), help)
    };
    let columns = [Column::text("System"), column(None)]
        .into_iter()
        .chain(Preset::ALL.iter().map(|&preset| column(Some(preset))));
    let note = "UD's scorer ignores label subtypes, CoNLL-X's leaves out punctuation, and all four tell ROOT from root. Each is over the whole file.";
    Table::new(
        "LAS under each scorer's conventions",
        note,
        columns.collect(),
        focus.evaluation.conventions().iter().map(row).collect(),
    )
}

pub fn moves(focus: Focus<'_>) -> Table {
    let all = focus.evaluation.conventions();
    let flag = |rule: Words| rule.name().trim_start_matches("no-");
    let row = |system: &Conventions| {
        let has_labels = system.scores.iter().any(|convention| convention.las.is_some());
        let moved = |count: usize, function: &str| {
            let query =
                format!("{function}({}) and {}", quote_system(&system.name), call("right", &system.name, Metric::Uas));
            if has_labels {
                Cell::count(count).finding(query, count, "word", "").under(None)
            } else {
                Cell::percent(None)
            }
        };
        let wrong = call("wrong", &system.name, if has_labels { Metric::Las } else { Metric::Uas });
        let marks = system.punctuation.iter().map(|removed| {
            Cell::count(removed.wrong)
                .finding(format!("{} and {wrong}", flag(removed.rule)), removed.wrong, "word", "")
                .under(None)
        });
        [focus.name_cell(&system.name), moved(system.subtypes, "subtype-error"), moved(system.root_case, "case-error")]
            .into_iter()
            .chain(marks)
            .collect()
    };
    let mut rows: Vec<Vec<Cell>> = all.iter().map(row).collect();
    rows.extend(all.first().map(|system| {
        let totals = system.punctuation.iter().map(|removed| {
            Cell::count(removed.words).finding(flag(removed.rule).to_owned(), removed.words, "word", "").under(None)
        });
        [Cell::text("Words removed, right or wrong"), Cell::default(), Cell::default()]
            .into_iter()
            .chain(totals)
            .collect()
    }));
    let removed = |title: &str, help: &str| Column::figures(title, help).within("Errors removed with");
    let columns = vec![
        Column::text("System"),
        Column::figures("subtypes", "Words that are right only if label subtypes are ignored.")
            .within("Right if ignoring"),
        Column::figures("root's case", "Words that are right only if ROOT equals root.").within("Right if ignoring"),
        removed("ASCII symbols", "Words made only of ASCII marks, which is DEPENDABLE's rule."),
        removed("Unicode punctuation", "Words made only of Unicode punctuation, which is the CoNLL scripts' rule."),
        removed("PUNCT tags", "Words that gold tags PUNCT."),
    ];
    Table::new("The words that each choice moves", "Counted under the default settings.", columns, rows)
}
