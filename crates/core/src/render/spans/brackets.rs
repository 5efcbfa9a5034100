//! The tables of the Phrases tab.

use super::{Faults, SpanTable, Verdict, differences, f1_cell, score_cells, score_columns, system_column, verdict};
use crate::corpus::counted;
use crate::eval::Comparison;
use crate::eval::query::selection::{Selection, SpanFilter};
use crate::eval::spans::brackets::{BracketReport, SHORT_BIN, SystemBrackets};
use crate::render::answer::Answer;
use crate::render::table::{Cell, Column, Table};

const FAULTS: Faults =
    Faults { excess: SpanFilter::ExcessBrackets, missed: SpanFilter::MissedBrackets, wrong: SpanFilter::WrongBrackets };

#[derive(Clone, Copy)]
pub struct Brackets<'a> {
    pub comparison: &'a Comparison,
    pub report: &'a BracketReport,
}

impl<'a> Brackets<'a> {
    pub const TABLES: [SpanTable; 3] =
        [SpanTable::BracketScores, SpanTable::BracketDifferences, SpanTable::BracketsByLabel];

    fn ranked(self) -> Vec<&'a SystemBrackets> {
        let mut ranked: Vec<_> = self.report.systems.iter().collect();
        ranked.sort_by(|a, b| b.overall.f1.total_cmp(&a.overall.f1));
        ranked
    }

    pub fn answer(self) -> Option<Answer> {
        let contenders: Vec<_> =
            self.ranked().into_iter().map(|system| (system.name.as_str(), system.overall.f1)).collect();
        let what = if self.report.is_gold { "bracket F1" } else { "bracket agreement" };
        let Verdict { headline, evidence } = verdict(what, &contenders, Some(self.report.bootstrap.as_ref()?))?;
        let scope = format!("Against {}, on {}.", self.report.reference, counted(self.report.sentences, "sentence"));
        Some(Answer { headline, evidence, scope })
    }

    pub fn table(self, kind: SpanTable) -> Option<Table> {
        let bootstrap = self.report.bootstrap.as_ref()?;
        let lead =
            |cell: Cell, _: &str, second: &str| match self.report.systems.iter().find(|system| system.name == second) {
                Some(system) => cell.picking(
                    Selection::new(SpanFilter::WrongBrackets, second),
                    system.overall.excess + system.overall.missed,
                ),
                None => cell,
            };
        let table = match kind {
            SpanTable::BracketScores => self.scores()?,
            SpanTable::BracketDifferences => differences(self.comparison, bootstrap, lead),
            SpanTable::BracketsByLabel => self.by_label(),
            _ => return None,
        };
        (!table.rows.is_empty()).then_some(table)
    }

    fn scores(self) -> Option<Table> {
        let bootstrap = self.report.bootstrap.as_ref()?;
        let row = |system: &SystemBrackets| {
            let filter = |filter: SpanFilter| Selection::new(filter, &system.name);
            let mut row = score_cells(self.comparison, &system.name, &system.overall, FAULTS, bootstrap);
            row.extend([
                f1_cell(Some(&system.short), filter(SpanFilter::WrongBrackets).at("length", SHORT_BIN)),
                Cell::percent(system.complete.percent)
                    .picking(filter(SpanFilter::CompleteBrackets), system.complete.correct),
                Cell::count(system.crossing).picking(filter(SpanFilter::CrossingBrackets), system.crossing),
            ]);
            row
        };
        let mut columns = score_columns("brackets");
        columns.extend([
            Column::figures("F1, to 40 words", "F1 over the sentences of up to 40 words."),
            Column::figures("Exact match", "The share of sentences with no excess or missed bracket."),
            Column::figures(
                "Crossing",
                "Brackets that overlap one of the reference's without either holding the other.",
            ),
        ]);
        let note = "Labelled brackets, as evalb counts them with COLLINS.prm: without the top bracket, traces, function tags or punctuation, and with PRT equal to ADVP.";
        Some(
            Table::new("Brackets", note, columns, self.ranked().into_iter().map(row).collect())
                .with_best_in_columns(1..4),
        )
    }

    fn by_label(self) -> Table {
        let ranked = self.ranked();
        let mut labels = std::collections::BTreeMap::new();
        labels.extend(
            ranked.iter().flat_map(|system| &system.labels).map(|(label, score)| (label, score.correct + score.missed)),
        );
        let mut labels: Vec<_> = labels.into_iter().collect();
        labels.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
        let row = |(label, size): (&String, usize)| {
            let cell = |system: &&SystemBrackets| {
                f1_cell(
                    system.labels.get(label),
                    Selection::new(SpanFilter::WrongBrackets, &system.name).at("label", label),
                )
            };
            [Cell::text(label), Cell::count(size)].into_iter().chain(ranked.iter().map(cell)).collect()
        };
        let systems = ranked
            .iter()
            .map(|system| system_column(self.comparison, &system.name, "F1 over the brackets with this label."));
        let columns = [Column::text("Phrase"), Column::figures("In reference", "How many the reference has.")]
            .into_iter()
            .chain(systems);
        Table::new("Bracket F1 by label", "", columns.collect(), labels.into_iter().map(row).collect())
            .shaded_against_best(2, 1)
    }
}
