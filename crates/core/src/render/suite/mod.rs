//! A suite's answer, tables and chart.

mod answer;
mod latex;
mod pairs;
mod parts;
mod scores;

use super::chart::{Canvas, plots};
use super::svg::Drawing;
use super::table::{Cell, Column, Table};
use crate::corpus::{Code, Warning, choice, counted};
use crate::eval::suite::differences::{Record, Tested};
use crate::eval::suite::report::SuiteReport;
use crate::eval::suite::report::rounded;
use crate::eval::suite::{Spread, Suite};

choice! {
    /// A table of a suite.
    pub enum SuiteTable {
        /// Treebanks by systems, on the metric.
        Main = "main",
        /// Each system's macro-average on every metric.
        Averages = "averages",
        /// Every pair's difference, with its tests.
        Differences = "differences",
        /// One pair's difference on each treebank.
        Pair = "pair",
        /// One pair's difference by kind of error, on each treebank.
ErrorKinds = "error-kinds",
/// The same by the bins of a breakdown.
Breakdown = "breakdown",
/// Errors by gold label, over all the treebanks.
        Labels = "labels",
        /// Each run's score on each treebank.
        Runs = "runs",
        /// A row for each treebank, run and metric.
        Long = "long",
    }
}

impl SuiteTable {
    /// The tables that go with the answer, before anything more is asked for.
    pub const FIRST: &[Self] = &[Self::Main, Self::Averages, Self::Differences];
}

/// A suite, with what the reader has chosen to look at.
pub struct SuiteView<'a> {
    pub suite: &'a Suite,
    /// The systems, best first, and then those without the metric.
    pub ranked: Vec<usize>,
    differences: Vec<(Tested, Record)>,
    /// The system from which the main table shows differences.
    pub baseline: Option<usize>,
    /// The pair that is compared on each treebank, as `second` minus `first`.
    pub first: usize,
    pub second: usize,
    /// The main table's column to sort by, from 1, and negative for descending.
    pub order: Option<i64>,
    /// Whether the reader chose the pair.
    pub is_pair_named: bool,
}

impl<'a> SuiteView<'a> {
    /// The leader, against the runner-up.
    pub fn new(suite: &'a Suite) -> Self {
        let mut ranked = suite.ranked(&suite.all_treebanks());
        let unranked: Vec<usize> = (0..suite.systems.len()).filter(|system| !ranked.contains(system)).collect();
        ranked.extend(unranked);
        let first = *ranked.get(1).unwrap_or(&ranked[0]);
        let second = ranked[0];
        Self {
            suite,
            ranked,
            differences: suite.differences(),
            baseline: None,
            first,
            second,
            order: None,
            is_pair_named: false,
        }
    }

    /// `None` where the suite has nothing to put in it.
    pub fn table(&self, kind: SuiteTable) -> Option<Table> {
        let table = match kind {
            SuiteTable::Main => self.main(),
            SuiteTable::Averages => self.averages(),
            SuiteTable::Differences => self.differences_table(),
            SuiteTable::Pair => self.pair(),
            SuiteTable::Labels => self.labels(),
            SuiteTable::ErrorKinds => self.parts(None)?,
            SuiteTable::Breakdown => self.tables(kind).into_iter().next()?,
            SuiteTable::Runs => self.runs(),
            SuiteTable::Long => self.long(),
        };
        let table = match kind {
            SuiteTable::Pair | SuiteTable::Labels => table
                .about("Metric", &self.title())
                .about("First", self.name(self.first))
                .about("Second", self.name(self.second)),
            SuiteTable::Main | SuiteTable::Differences | SuiteTable::Runs => table.about("Metric", &self.title()),
            SuiteTable::Averages | SuiteTable::Long | SuiteTable::ErrorKinds | SuiteTable::Breakdown => table,
        };
        (!table.rows.is_empty()).then_some(table)
    }

    pub fn report(&self, has_kinds: bool) -> SuiteReport {
        SuiteReport::new(self.suite, has_kinds, self.is_pair_named.then_some([self.first, self.second]))
    }

    /// The table of a kind, or one for each breakdown.
    pub fn tables(&self, kind: SuiteTable) -> Vec<Table> {
        if kind != SuiteTable::Breakdown {
            return Vec::from_iter(self.table(kind));
        }
        (0..self.suite.question.facets.len()).filter_map(|index| self.parts(Some(index))).collect()
    }

    /// What the figures of the metric that was asked for are called.
    fn title(&self) -> String {
        let title = self.suite.question.measure.title();
        if self.suite.treebanks.iter().any(|treebank| treebank.counts.is_recall) {
            format!("{title} recall")
        } else {
            title.to_owned()
        }
    }

    /// A table as LaTeX that fits a paper's page.
    pub fn latex(&self, kind: SuiteTable, table: &Table) -> String {
        let signature = self.suite.signature();
        if kind == SuiteTable::Main { latex::main_table(table, &signature) } else { latex::floats(table, &signature) }
    }

    /// The warnings, with those of one kind about one run told once.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut kinds: Vec<(Warning, usize)> = Vec::new();
        for warning in &self.suite.warnings {
            let is_routine = !matches!(warning.code, Code::RefusedOutput | Code::SkippedFile | Code::SkippedTreebank);
            match kinds
                .iter_mut()
                .find(|(first, _)| is_routine && first.code == warning.code && first.system == warning.system)
            {
                Some((_, more)) => *more += 1,
                None => kinds.push((warning.clone(), 0)),
            }
        }
        for (warning, more) in kinds.iter_mut().filter(|(_, more)| *more > 0) {
            warning.message += &format!(" (likewise on {})", counted(*more, "more treebank"));
        }
        kinds.into_iter().map(|(warning, _)| warning).collect()
    }

    /// The pair's difference on each treebank, with intervals.
    pub fn chart(&self) -> Option<Drawing> {
        let table = self.table(SuiteTable::Pair)?;
        let mut canvas = Canvas::new(&|_| None);
        let height = plots::differences(&mut canvas, &table, self.second)?;
        let title = self.suite.question.measure.title();
        Some(canvas.finish(format!("Difference in {title}, with 95% intervals"), height))
    }

    fn name(&self, system: usize) -> &str {
        &self.suite.systems[system].name
    }

    fn name_cell(&self, system: usize) -> Cell {
        Cell { system: Some(system), ..Cell::text(self.name(system)) }
    }

    fn system_column(&self, system: usize, help: &str) -> Column {
        Column { system: Some(system), ..Column::figures(self.name(system), help) }
    }

    /// The test between two systems, and the record of `one` against `other`.
    fn between(&self, one: usize, other: usize) -> Option<(Tested, Record)> {
        let &(test, record) = self.differences.iter().find(|(test, _)| test.is_between(one, other))?;
        Some((test, if test.first == one { record } else { record.reversed() }))
    }
}

fn spread_cell(spread: Option<Spread>) -> Cell {
    let cell = Cell::percent(spread.map(|spread| rounded(spread.mean)));
    match spread.and_then(|spread| spread.sd) {
        Some(sd) => Cell { text: format!("{} ± {sd:.2}", cell.text), ..cell },
        None => cell,
    }
}
