//! A suite's tables about pairs of systems.

use std::collections::BTreeMap;

use super::SuiteView;
use crate::eval::stats::mcnemar::{ALPHA, pairs};
use crate::eval::suite::Counted;
use crate::eval::suite::differences::Tested;
use crate::eval::suite::report::rounded;
use crate::render::table::{Cell, Column, Table};

/// How far `ahead` is ahead, and the bounds of that.
fn interval_cells(test: &Tested, ahead: usize) -> [Cell; 3] {
    let difference = test.welch.difference;
    let [low, high] = test.welch.interval();
    let values = if test.first == ahead { [difference, low, high] } else { [-difference, -high, -low] };
    values.map(|value| Cell::signed(rounded(value), 2))
}

fn interval_columns(title: &str, help: &str) -> [Column; 3] {
    let bound = |title: &str| {
        Column::figures(title, "It allows for other sentences, and with several runs for other seeds.")
            .within("95% interval")
    };
    [Column::figures(title, help), bound("From"), bound("To")]
}

/// One label over the suite.
#[derive(Default)]
struct Pooled {
    words: usize,
    /// For each system, the mean over its runs.
    errors: Vec<f64>,
    /// The treebanks on which the pair's second system has fewer errors, and more.
    better: usize,
    worse: usize,
}

impl SuiteView<'_> {
    pub(super) fn differences_table(&self) -> Table {
        let row = |(&first, &second): (&usize, &usize)| {
            let (test, record) = self.between(first, second)?;
            let mut row = vec![self.name_cell(first), self.name_cell(second)];
            row.extend(interval_cells(&test, first));
            row.extend([Cell::p(test.p), Cell { is_significant: test.is_significant(), ..Cell::p(test.p_holm) }]);
            row.extend([record.wins, record.ties, record.losses].map(Cell::count));
            if record.has_enough_treebanks() {
                row.extend([
                    Cell::p(record.p),
                    Cell { is_significant: record.p_holm < ALPHA, ..Cell::p(record.p_holm) },
                ]);
            } else {
                row.extend([Cell::text("too few"), Cell::default()]);
            }
            Some(row)
        };
        let mut columns = vec![Column::text("First"), Column::text("Second")];
        columns.extend(interval_columns("Lead", "The first system's macro-average minus the second's."));
        let tested = |group: &str, help: &str| {
            [
                Column::figures("p", help).within(group),
                Column::figures("Holm", "The same, corrected for testing every pair.").within(group).tested(),
            ]
        };
        columns.extend(tested(
            "Average",
            "Would the lead hold on other sentences of these treebanks, and with other seeds?",
        ));
        columns.extend(["Wins", "Ties", "Losses"].map(|title| Column::figures(title, "").within("Treebanks")));
        columns.extend(tested(
            "Wilcoxon",
            "Would the first also be better on other treebanks? It needs six on which they differ.",
        ));
        let title = format!("Differences in {}", self.suite.question.measure.title());
        Table::new(
            title,
            "* Significant after Holm's correction (p < 0.05).",
            columns,
            pairs(&self.ranked).filter_map(row).collect(),
        )
    }

    pub(super) fn pair(&self) -> Table {
        let suite = self.suite;
        let all = self.suite.all_treebanks();
        let row = |heading: Cell, treebanks: &[usize]| {
            let test = suite.test(treebanks, self.first, self.second).filter(|_| self.first != self.second)?;
            let [difference, low, high] = interval_cells(&test, self.second);
            let difference = Cell { link: heading.link.clone(), ..difference };
            Some(vec![heading, difference, low, high, Cell { is_significant: test.p < ALPHA, ..Cell::p(test.p) }])
        };
        let on_treebank = |&treebank: &usize| {
            let run =
                |system: usize| suite.systems[system].runs.iter().find_map(|&run| suite.treebanks[treebank].run(run));
            let runs = run(self.first).zip(run(self.second)).map(|(one, other)| [one.name.clone(), other.name.clone()]);
            row(self.treebank_cell(treebank, runs), &[treebank])
        };
        let mut columns = vec![Column::text("Treebank")];
        columns.extend(interval_columns("Difference", "In points."));
        columns.push(Column::figures("p", "For this treebank alone, without any correction.").tested());
        let title = format!(
            "{} of {} minus that of {}",
            suite.question.measure.title(),
            self.name(self.second),
            self.name(self.first)
        );
        let mut table =
            Table::new(title, "* p < 0.05, uncorrected.", columns, all.iter().filter_map(on_treebank).collect());
        table.order(Some(-2));
        if let Some(average) = row(Cell::text("Macro-average"), &all).filter(|_| all.len() > 1) {
            table.rows.push(average);
            table.summary_rows = 1;
        }
        table
    }

    /// A system's errors on one of a treebank's labels, as the mean over its runs. A missing output has all wrong.
    fn errors(&self, treebank: &Counted, system: usize, label: usize) -> f64 {
        let runs = &self.suite.systems[system].runs;
        let (_, words) = treebank.counts.labels[label];
        let wrong = |&run: &usize| treebank.run(run).map_or(words, |output| output.errors[label]);
        runs.iter().map(wrong).sum::<usize>() as f64 / runs.len() as f64
    }

    pub(super) fn labels(&self) -> Table {
        let suite = self.suite;
        let mut pooled = BTreeMap::<&str, Pooled>::new();
        for treebank in &suite.treebanks {
            for (label, (name, words)) in treebank.counts.labels.iter().enumerate() {
                let totals = pooled.entry(name).or_default();
                let errors = |system: usize| self.errors(treebank, system, label);
                totals.words += words;
                totals.errors.resize(suite.systems.len(), 0.0);
                totals.errors.iter_mut().enumerate().for_each(|(system, sum)| *sum += errors(system));
                totals.better += usize::from(errors(self.second) < errors(self.first));
                totals.worse += usize::from(errors(self.second) > errors(self.first));
            }
        }
        let has_pair = self.first != self.second;
        let row = |(label, totals): (&str, Pooled)| {
            let mut row = vec![Cell::text(label), Cell::count(totals.words)];
            if has_pair {
                let saved = (totals.errors[self.first] - totals.errors[self.second]).round();
                row.extend([Cell::signed(saved, 0), Cell::count(totals.better), Cell::count(totals.worse)]);
            }
            row.extend(self.ranked.iter().map(|&system| Cell::count(totals.errors[system].round() as usize)));
            row
        };
        let mut columns =
            vec![Column::text("Label"), Column::figures("Words", "Gold words with the label, in all the treebanks.")];
        if has_pair {
            let group = format!("{} against {}", self.name(self.second), self.name(self.first));
            let figures = [
                ("Errors saved", "How many fewer errors the first named makes than the other."),
                ("Better on", "The treebanks on which it makes fewer."),
                ("Worse on", "The treebanks on which it makes more."),
            ];
            columns.extend(figures.map(|(title, help)| Column::figures(title, help).headed(&group, title)));
        }
        columns.extend(
            self.ranked.iter().map(|&system| self.system_column(system, "Words with the label that it has wrong.")),
        );
        let metric = suite.question.measure.for_words().title();
        let note = format!(
            "Wrong words under {metric}, over all the treebanks. With several runs, each figure is their mean."
        );
        let mut table = Table::new("Errors by label", note, columns, pooled.into_iter().map(row).collect());
        table.order(Some(if has_pair { -3 } else { -2 }));
        table
    }
}
