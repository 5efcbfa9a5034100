//! A suite's tables of scores.

use rayon::prelude::*;

use super::{SuiteView, spread_cell};
use crate::corpus::{Choice, counted};
use crate::eval::Measure;
use crate::eval::analysis::ranking::why_unrankable;
use crate::eval::suite::Spread;
use crate::eval::suite::report::rounded;
use crate::render::table::{Cell, Column, Link, Table};

/// The distance from the best, or from the baseline, at which a cell's tint is at its end, in points.
const FAR: f64 = 10.0;

/// A column for what other formats show within another's cells.
fn for_csv(of: &str, name: &str) -> Column {
    Column::figures(name, "").within(of).added().hidden_if(true)
}

fn deviation_cell(spread: Option<Spread>) -> Cell {
    Cell::percent(spread.and_then(|spread| spread.sd).map(rounded))
}

impl SuiteView<'_> {
    /// One row of the main table, over `treebanks`. `tested` are those whose macro-average it shows, if it does.
    fn main_row(
        &self,
        heading: Cell,
        treebanks: &[usize],
        tested: &[usize],
        score: impl Fn(usize) -> Option<Spread>,
    ) -> Vec<Cell> {
        let suite = self.suite;
        let can_rank = why_unrankable(&suite.warnings).is_none();
        let tests = if can_rank { suite.tests(tested) } else { Vec::new() };
        let means: Vec<Option<Spread>> = (0..suite.systems.len()).map(score).collect();
        let mean = |system: usize| means[system].map(|spread| spread.mean);
        let best = self.ranked.iter().copied().reduce(|best, next| if mean(next) > mean(best) { next } else { best });
        let reference = self.baseline.or(best);
        let tests: Vec<_> =
            tests.into_iter().filter(|test| reference == Some(test.first) || reference == Some(test.second)).collect();
        let cell = |&system: &usize| {
            let gap = mean(system)
                .zip(reference.and_then(mean))
                .map(|(system_mean, reference_mean)| system_mean - reference_mean);
            let mut cell = match (gap, self.baseline) {
                (Some(gap), Some(baseline)) if baseline != system => {
                    Cell { is_loss: gap < 0.0, ..Cell::signed(rounded(gap), 2).tinted(gap.abs() / FAR) }
                }
                (Some(gap), None) => spread_cell(means[system]).tinted((1.0 + gap / FAR).max(0.0).powi(6)),
                _ => spread_cell(means[system]),
            };
            cell.is_best = can_rank
                && self.ranked.len() > 1
                && mean(system).is_some()
                && mean(system).map(rounded) == best.and_then(mean).map(rounded);
            cell.is_significant = reference
                .is_some_and(|other| tests.iter().any(|test| test.is_between(system, other) && test.is_significant()));
            if let [treebank] = *tested
                && heading.link.is_some()
            {
                cell.link.clone_from(&heading.link);
                cell.hint = format!("Open the comparison on {}", heading.text);
                let runs = &suite.systems[system].runs;
                cell.detail = match runs.iter().filter(|&&run| suite.treebanks[treebank].run(run).is_none()).count() {
                    0 => String::new(),
                    missing if missing == runs.len() => "missing".to_owned(),
                    missing => format!("{missing} of {} runs missing", runs.len()),
                };
            }
            cell
        };
        let mut cells: Vec<Cell> = self.ranked.iter().map(cell).collect();
        cells.push(Cell::count(treebanks.iter().map(|&treebank| suite.treebanks[treebank].counts.words).sum()));
        for &system in &self.ranked {
            let runs = &suite.systems[system].runs;
            let lacking =
                |&treebank: &usize| runs.iter().filter(|&&run| suite.treebanks[treebank].run(run).is_none()).count();
            cells.extend([deviation_cell(means[system]), Cell::count(treebanks.iter().map(lacking).sum())]);
        }
        [heading].into_iter().chain(cells).collect()
    }

    pub(super) fn treebank_cell(&self, treebank: usize, pair: Option<[String; 2]>) -> Cell {
        let name = &self.suite.treebanks[treebank].name;
        Cell { link: Some(Link::Treebank(name.clone(), pair)), ..Cell::text(name) }
    }

    pub(super) fn main(&self) -> Table {
        let suite = self.suite;
        let measure = self.suite.question.measure;
        let all = self.suite.all_treebanks();
        let averaged = |heading: Cell, treebanks: &[usize]| {
            self.main_row(heading, treebanks, treebanks, |system| suite.macro_average(treebanks, system, measure))
        };
        let (title, against) = match self.baseline {
            Some(baseline) => (
                format!("{} by treebank, as differences from {}", self.title(), self.name(baseline)),
                "different from it",
            ),
            None => (format!("{} by treebank", self.title()), "below the best"),
        };
        let mut note = String::new();
        if suite.has_runs() && self.baseline.is_none() {
            note += "Mean ± standard deviation over runs. ";
        }
        if !self.differences.is_empty() {
            note += &format!("* Significantly {against} (p < 0.05 after Holm's correction). ");
        }
        if all.iter().any(|&treebank| self.ranked.iter().any(|&system| suite.lacks(system, treebank))) {
            note += "A missing output scores 0.";
        }
        let mut columns = vec![Column::text("Treebank")];
        columns.extend(self.ranked.iter().map(|&system| self.system_column(system, measure.meaning()).tested()));
        columns.push(
            Column::figures("Words", "Gold words that count.").added().hidden_if(suite.question.options.only.is_none()),
        );
        for &system in &self.ranked {
            columns.extend(["sd", "missing"].map(|name| for_csv(self.name(system), name)));
        }
        let rows = all.par_iter().map(|&treebank| averaged(self.treebank_cell(treebank, None), &[treebank]));
        let mut table = Table::new(title, note.trim(), columns, rows.collect());
        table.order(self.order);
        let treebanks = table.rows.len();
        let groups = suite.groups.par_iter();
        table.rows.par_extend(
            groups.map(|(name, members)| averaged(Cell::text(format!("{name} ({})", members.len())), members)),
        );
        if all.len() > 1 {
            table.rows.push(
                self.main_row(Cell::text("Micro-average"), &all, &[], |system| {
                    suite.micro_average(&all, system, measure)
                }),
            );
            table.rows.push(averaged(Cell::text("Macro-average"), &all));
        }
        Table { summary_rows: table.rows.len() - treebanks, ..table }
    }

    pub(super) fn averages(&self) -> Table {
        let suite = self.suite;
        let all = self.suite.all_treebanks();
        let measures: Vec<Measure> = suite.measures().collect();
        let row = |&system: &usize| {
            let spreads = || measures.iter().map(|&measure| suite.macro_average(&all, system, measure));
            let mut row = vec![self.name_cell(system), Cell::count(suite.systems[system].runs.len())];
            row.extend(spreads().map(spread_cell).chain(spreads().map(deviation_cell)));
            row
        };
        let is_unpredicted = |measure: Measure| {
            self.ranked
                .iter()
                .all(|&system| suite.macro_average(&all, system, measure).is_none_or(|spread| spread.mean == 0.0))
        };
        let mut columns = vec![Column::text("System"), Column::figures("Runs", "")];
        columns.extend(
            measures
                .iter()
                .map(|&measure| Column::figures(measure.title(), measure.meaning()).hidden_if(is_unpredicted(measure))),
        );
        columns.extend(measures.iter().map(|measure| for_csv(measure.title(), "sd")));
        let scored = suite.scored_treebanks(suite.question.measure).len();
        let note = format!("The mean of the scores on {}, each counting alike.", counted(scored, "treebank"));
        Table::new("Macro-averages", note, columns, self.ranked.iter().map(row).collect())
            .with_best_in_columns(2..2 + measures.len())
    }

    pub(super) fn runs(&self) -> Table {
        let suite = self.suite;
        let measure = self.suite.question.measure;
        let all = self.suite.all_treebanks();
        let row = |heading: Cell, treebanks: &[usize]| {
            let cells = self.ranked.iter().flat_map(|&system| {
                let scores = suite.macro_by_run(treebanks, system, measure);
                (0..suite.systems[system].runs.len())
                    .map(move |run| Cell::percent(scores.as_ref().map(|by_run| rounded(by_run[run]))))
            });
            let cells: Vec<Cell> = cells.map(|cell| Cell { link: heading.link.clone(), ..cell }).collect();
            [heading].into_iter().chain(cells).collect()
        };
        let columns = self.ranked.iter().flat_map(|&system| {
            (1..=suite.systems[system].runs.len()).map(move |run| Column {
                system: Some(system),
                ..Column::figures(format!("Run {run}"), "").within(self.name(system))
            })
        });
        let rows = all.iter().map(|&treebank| row(self.treebank_cell(treebank, None), &[treebank]));
        let rows = rows.chain([row(Cell::text("Macro-average"), &all)]).collect();
        let columns = [Column::text("Treebank")].into_iter().chain(columns).collect();
        Table { summary_rows: 1, ..Table::new(format!("{} of each run", measure.title()), "", columns, rows) }
    }

    pub(super) fn long(&self) -> Table {
        let suite = self.suite;
        let mut rows = Vec::new();
        for treebank in &suite.treebanks {
            for system in &suite.systems {
                for (number, &run) in (1..).zip(&system.runs) {
                    for (measure, score) in
                        suite.measures().filter_map(|measure| Some((measure, treebank.score(run, measure)?)))
                    {
                        let mut row = vec![
                            Cell::text(&treebank.name),
                            Cell::text(&system.name),
                            Cell::count(number),
                            Cell::text(measure.name()),
                        ];
                        row.extend([score.correct, score.gold, score.predicted].map(Cell::count));
                        row.push(Cell { value: Some(score.f1()), ..Cell::percent(Some(score.f1())) });
                        row.push(Cell::text(treebank.run(run).is_none().to_string()));
                        rows.push(row);
                    }
                }
            }
        }
        let columns =
            ["treebank", "system", "run", "metric", "correct", "gold", "predicted", "f1", "missing"].map(|name| {
                if ["treebank", "system", "metric", "missing"].contains(&name) {
                    Column::text(name)
                } else {
                    Column::figures(name, "")
                }
            });
        Table::new("Every count", "", columns.into(), rows)
    }
}
