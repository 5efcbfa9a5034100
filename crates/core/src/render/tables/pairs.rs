//! Tables about pairs of systems: significance and agreement.

use super::{Focus, only_right, out_of};
use crate::corpus::Choice;
use crate::eval::analysis::agreement::{self, GOOD};
use crate::eval::disputes::Disputes;
use crate::eval::query::quote_system;
use crate::eval::stats::kappa::Kappa;
use crate::eval::stats::mcnemar::{ALPHA, McNemar, Test, Tested};
use crate::eval::{Judged, Measure, Metric};
use crate::render::table::{Cell, Column, Table, p_formula};

/// A square table of the systems that have `measure`, best first.
fn matrix(
    focus: Focus<'_>,
    measure: Measure,
    title: String,
    note: &str,
    cell: impl Fn(&Judged, &Judged) -> Option<Cell>,
) -> Table {
    let ranked = match measure.as_metric() {
        Some(metric) => focus.evaluation.ranked(metric),
        None => focus.evaluation.ranked_by(measure),
    };
    let columns =
        [Column::text("System")].into_iter().chain(ranked.iter().map(|judged| focus.system_column(judged.name(), "")));
    let row = |one: &&Judged| {
        [focus.name_cell(one.name())]
            .into_iter()
            .chain(ranked.iter().map(|other| cell(one, other).unwrap_or_default()))
            .collect()
    };
    Table::new(title, note, columns.collect(), ranked.iter().map(row).collect())
}

fn only_right_cell(cell: Cell, one: &str, other: &str, metric: Metric, count: usize) -> Cell {
    cell.finding(only_right(one, other, metric), count, "word", &format!("that {one} has right and {other} wrong"))
}

/// How far `one` is ahead. On a metric of arcs, it opens the words that only `one` has right.
fn lead_cell(focus: Focus<'_>, one: &str, other: &str, points: f64) -> Cell {
    let cell = Cell::signed(points, 2);
    match mcnemar_between(focus, one, other) {
        Some(test) => only_right_cell(cell, one, other, test.metric, if test.first == one { test.b } else { test.c }),
        None => cell,
    }
}

fn mcnemar_between<'a>(focus: Focus<'a>, one: &str, other: &str) -> Option<&'a McNemar> {
    focus.evaluation.tests(focus.measure.as_metric()?).iter().find(|test| test.is_between(one, other))
}

pub fn significance(focus: Focus<'_>) -> Option<Table> {
    let ranking = focus.evaluation.ranking(focus.measure);
    if ranking.leads.is_empty() {
        return None;
    }
    let note = format!(
        "Each cell: how many points the row is ahead of the column. Below it, the p-value by {}, with Holm's correction for testing every pair. * Significant (p < 0.05).",
        ranking.test.title()
    );
    let title = format!("Is the difference in {} real?", focus.measure.title());
    let between = |one: &str, other: &str| ranking.lead(one, other).or_else(|| ranking.lead(other, one));
    let mut table = matrix(focus, focus.measure, title, &note, |one, other| {
        let lead = between(one.name(), other.name())?;
        let is_ahead = lead.first == one.name();
        Some(Cell {
            detail: p_formula(lead.p_holm),
            is_significant: lead.is_significant(),
            shade: u8::from(lead.is_significant() && is_ahead),
            ..lead_cell(focus, one.name(), other.name(), if is_ahead { lead.difference } else { 0.0 - lead.difference })
        })
    });
    table.columns[1..].iter_mut().for_each(|column| column.is_tested = true);
    let names: Vec<String> = table.rows.iter().map(|row| row[0].text.clone()).collect();
    for other in &names {
        table
            .columns
            .extend(["p", "Holm p"].map(|name| Column::figures(name, "").within(other).added().hidden_if(true)));
        for (one, row) in names.iter().zip(&mut table.rows) {
            row.extend(between(one, other).map_or_else(Default::default, |lead| [lead.p, lead.p_holm].map(Cell::p)));
        }
    }
    Some(table)
}

pub fn mcnemar(focus: Focus<'_>) -> Table {
    let tests = focus.evaluation.tests(focus.metric);
    let is_recall = tests.iter().any(|test| test.of == Tested::Recall);
    let rows = tests.iter().map(|test| {
        let only =
            |one: &str, other: &str, count: usize| only_right_cell(Cell::count(count), one, other, test.metric, count);
        vec![
            focus.name_cell(&test.first),
            focus.name_cell(&test.second),
            only(&test.first, &test.second, test.b),
            only(&test.second, &test.first, test.c),
            Cell::p(test.p),
            Cell { is_significant: test.p_holm < ALPHA, ..Cell::p(test.p_holm) },
            Cell::text(if test.test == Test::Exact { "exact" } else { "chi-square" }),
            Cell::p(test.p_by_sentence),
            Cell { is_significant: test.p_by_sentence_holm < ALPHA, ..Cell::p(test.p_by_sentence_holm) },
            test.favours.as_ref().map_or(Cell::text("neither"), |name| focus.name_cell(name)),
        ]
    });
    let corrected = "The same, corrected for testing every pair.";
    let columns = vec![
        Column::text("First"),
        Column::text("Second"),
        Column::figures("Only first", "Words that only the first system has right."),
        Column::figures("Only second", "Words that only the second system has right."),
        Column::figures("p", "How likely so uneven a split would be between equal systems, if words were independent.")
            .headed("By word", "p"),
        Column::figures("Holm p", corrected).headed("By word", "Holm p").tested(),
        Column::text("Test").headed("By word", "Test"),
        Column::figures("p", "How likely it would be if whole sentences fell either way.")
            .within("By sentence")
            .added(),
        Column::figures("Holm p", corrected).within("By sentence").added().tested(),
        Column::text("Favours").added().hidden_if(!is_recall),
    ];
    let mut note =
        "* Significant after Holm's correction (p < 0.05). Errors come in clusters, so p by word is too small."
            .to_owned();
    if is_recall {
        note +=
            " The systems' words differ from gold's, so this tests recall, and may favour the one with the lower F1.";
    }
    Table::new(format!("McNemar's test on {}", focus.share_title()), note, columns, rows.collect())
}

pub fn differences(focus: Focus<'_>) -> Option<Table> {
    let ranking = focus.evaluation.ranking(focus.measure);
    let rows = focus.evaluation.bootstrap(focus.measure)?.differences.iter().filter_map(|difference| {
        let first = &difference.first;
        let second = &difference.second;
        let interval = difference.interval;
        Some(vec![
            focus.name_cell(first),
            focus.name_cell(second),
            lead_cell(focus, first, second, ranking.lead(first, second)?.difference),
            Cell::signed(interval.low, 2),
            Cell::signed(interval.high, 2),
            Cell { is_significant: difference.p < ALPHA, ..Cell::p(difference.p) },
            mcnemar_between(focus, first, second).map_or(Cell::percent(None), |test| Cell::p(test.p)),
        ])
    });
    let bound = |title: &str| {
        Column::figures(title, "The middle 95% of the differences on resampled test sets.").within("95% interval")
    };
    let columns = vec![
        Column::text("First"),
        Column::text("Second"),
        Column::figures("Lead", "The first system's score minus the second's."),
        bound("From"),
        bound("To"),
        Column::figures(
            "Bootstrap",
            "Resamples sentences. It cannot be smaller than one over the number of resamples.",
        )
        .within("p")
        .tested(),
        Column::figures("McNemar", "By word, which takes words as independent.")
            .within("p")
            .headed("p", if focus.has_other_words() { "McNemar, on recall" } else { "McNemar" }),
    ];
    Some(Table::new(
        format!("Differences in {}", focus.measure.title()),
        "* Significant under the paired bootstrap (p < 0.05, uncorrected).",
        columns,
        rows.collect(),
    ))
}

pub fn agreement(focus: Focus<'_>, of_sentences: bool) -> Table {
    let metric = focus.metric;
    let pairs = &focus.evaluation.agreement(focus.metric).pairs;
    let share = |pair: &agreement::PairAgreement| if of_sentences { pair.sentences } else { pair.words };
    let (lowest, highest) = pairs
        .iter()
        .filter_map(|pair| share(pair).percent)
        .fold((100.0_f64, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)));
    let (noun, function, note) = if of_sentences {
        ("sentence", "same", "The share of sentences for which two systems give the same tree, right or wrong.")
    } else {
        ("word", "agree", "The share of words of which two systems say the same, right or wrong.")
    };
    matrix(focus, metric.into(), format!("Agreement on {noun}s, by {}", metric.title()), note, |one, other| {
        let names = [one.name(), other.name()];
        let share = share(
            pairs.iter().find(|pair| names == [&pair.first, &pair.second] || names == [&pair.second, &pair.first])?,
        );
        let query = format!("not {function}({},{},{})", quote_system(names[0]), quote_system(names[1]), metric.name());
        let cell = out_of(share.correct, share.gold, share.percent).finding(
            query,
            share.gold - share.correct,
            noun,
            "on which they differ",
        );
        Some(cell.tinted(((share.percent? - lowest) / (highest - lowest).max(0.01)).powi(2) * 0.6))
    })
}

pub fn standouts(focus: Focus<'_>) -> Table {
    let metric = focus.metric.name();
    let standouts = &focus.evaluation.agreement(focus.metric).standouts;
    let others = standouts.len() - 1;
    let rows = standouts.iter().map(|system| {
        let cell = |count: usize, score: String, threshold: f64, reaching: usize| {
            Cell::count(count).finding(
                format!("{}.{metric}{score} and reaching({metric},{threshold})={reaching}", quote_system(&system.name)),
                count,
                "sentence",
                "",
            )
        };
        vec![
            focus.name_cell(&system.name),
            cell(system.only_good, format!(">={GOOD}"), GOOD, 1),
            cell(system.only_perfect, "=100".to_owned(), GOOD, 1),
            cell(system.only_bad, format!("<{GOOD}"), GOOD, others),
            cell(system.only_bad_among_perfect, format!("<{GOOD}"), 100.0, others),
        ]
    });
    let columns = vec![
        Column::text("System"),
        Column::figures("at least 90", "It scores at least 90, and every other system less.")
            .within("Alone with")
            .headed("Only this parser is good", "90 or more"),
        Column::figures("100", "It scores 100, and every other system less than 90.")
            .within("Alone with")
            .headed("Only this parser is good", "Perfect"),
        Column::figures("others at least 90", "It scores less than 90, and every other system at least that.")
            .within("Alone below 90")
            .headed("Only this parser is below 90", "Others 90 or more"),
        Column::figures("others 100", "It scores less than 90, and every other system 100.")
            .within("Alone below 90")
            .headed("Only this parser is below 90", "Others perfect"),
    ];
    Table::new(
        "Uniquely good, uniquely bad",
        format!("Sentences in which one system's {} stands apart from all the others'.", focus.metric.title()),
        columns,
        rows.collect(),
    )
}

pub fn kappa(focus: Focus<'_>) -> Table {
    let row = |(name, found): (&str, Kappa)| {
        let kappa = Cell {
            text: found.kappa.map_or("n/a".to_owned(), |kappa| format!("{kappa:.3}")),
            value: found.kappa,
            ..Cell::default()
        };
        vec![
            Cell::text(if name == "label" { "Labels" } else { "Universal tags" }),
            Cell::count(found.words),
            Cell::percent(Some(found.agreement)),
            kappa,
        ]
    };
    let columns = vec![
        Column::text("Column"),
        Column::figures("Words", "Those that all the files split alike."),
        Column::figures("Same", "The percentage of words on which two files say the same, averaged over the pairs."),
        Column::figures("Kappa", "1 is full agreement, and 0 no more than chance."),
    ];
    let note = "Kappa is (same − chance) ÷ (100 − chance), where chance is how often the files would agree if each drew its values \
        at random. It is Cohen's for two files, by each one's own shares of the values, and Fleiss's for more, by their pooled shares.";
    Table::new(
        "Agreement beyond chance",
        note,
        columns,
        Disputes::new(focus.evaluation, Metric::Uas).kappas().into_iter().map(row).collect(),
    )
}
