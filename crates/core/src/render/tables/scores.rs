//! Tables with a row for each system's overall figures.

use super::{Focus, call, metric_columns, out_of, share_cell};
use crate::corpus::{Choice, OnMismatch};
use crate::eval::align::Condition;
use crate::eval::analysis::ranking::Ranking;
use crate::eval::query::quote_system;
use crate::eval::{Judged, Measure, Metric, Preset, Score, Share, oracle};
use crate::render::table::{Cell, Column, Table};

fn opening_errors(cell: Cell, name: &str, metric: Metric, score: Score) -> Cell {
    cell.finding(call("wrong", name, metric), score.gold - score.correct, "wrong word", "")
}

/// A system's score, which opens its errors.
pub fn score_cell(name: &str, metric: Metric, score: Option<Score>) -> Cell {
    let score = score.filter(|score| score.gold > 0);
    score.map_or(Cell::percent(None), |score| {
        opening_errors(out_of(score.correct, score.gold, score.percent), name, metric, score)
    })
}

pub fn scores(focus: Focus<'_>) -> Table {
    let evaluation = focus.evaluation;
    let has_other_words = evaluation.systems.iter().any(|judged| judged.total.gold != judged.total.predicted);
    let row = |judged: &Judged| {
        let name = judged.name();
        let scores = judged.scores();
        let exact = judged.exact_match();
        let mut row = vec![focus.name_cell(name)];
        for &metric in Metric::ALL {
            let is_significant = evaluation.ranking(metric.into()).trails(name);
            row.push(Cell { is_significant, ..score_cell(name, metric, scores[metric]) });
        }
        row.extend(Metric::ALL.iter().map(|&metric| match exact[metric].filter(|share| share.gold > 0) {
            Some(share) => out_of(share.correct, share.gold, share.percent).finding(
                format!("{}.{}=100", quote_system(name), metric.name()),
                share.correct,
                "sentence",
                "with no error",
            ),
            None => Cell::percent(None),
        }));
        let score = scores[focus.metric];
        let side = |whole: fn(Score) -> usize| {
            score.map_or(Cell::percent(None), |score| {
                opening_errors(
                    out_of(score.correct, whole(score), Share::new(score.correct, whole(score)).percent),
                    name,
                    focus.metric,
                    score,
                )
            })
        };
        row.push(if evaluation.is_recall { Cell::percent(None) } else { side(|score| score.predicted) });
        row.push(side(|score| score.gold));
        row.push(Cell::count(judged.total.gold as usize));
        row
    };
    let heading = if evaluation.is_recall {
        "Words, recall"
    } else if has_other_words {
        "Words, F1"
    } else {
        "Words"
    };
    let is_unpredicted = |metric: Metric| evaluation.having(metric).next().is_none();
    let mut columns = vec![Column::text("System")];
    for (column, &metric) in metric_columns().zip(Metric::ALL) {
        columns.push(column.within("Words").headed(heading, metric.title()).tested().hidden_if(is_unpredicted(metric)));
    }
    for &metric in Metric::ALL {
        let help = format!("The share of sentences in which every scored word is right for {}.", metric.title());
        columns.push(Column::figures(metric.title(), help).within("Exact match").hidden_if(is_unpredicted(metric)));
    }
    for (title, help) in
        [("Precision", "Right words, out of the system's own words."), ("Recall", "Right words, out of gold's words.")]
    {
        columns.push(Column::figures(title, help).within(focus.metric.title()).added().hidden_if(!has_other_words));
    }
    let figures = 1..columns.len();
    columns.push(
        Column::figures("Scored words", "Gold words that count.").added().hidden_if(evaluation.settings.only.is_none()),
    );
    let ranking = evaluation.ranking(Measure::Uas);
    let table = Table::new("Scores", star_note(ranking), columns, focus.ranked().into_iter().map(row).collect());
    if ranking.can_rank { table.with_best_in_columns(figures) } else { table }
}

fn star_note(ranking: &Ranking) -> String {
    if ranking.leads.is_empty() || !ranking.can_rank {
        return String::new();
    }
    format!("* Significantly below the best ({} with Holm's correction, p < 0.05).", ranking.test.title())
}

pub fn further_cell(focus: Focus<'_>, judged: &Judged, measure: Measure) -> Cell {
    let further = focus.evaluation.further(judged);
    let Some(score) = further.score(measure).filter(|score| score.percent.is_some()) else {
        return Cell::percent(None);
    };
    let query = format!("missed({},{})", quote_system(judged.name()), measure.name());
    out_of(score.correct, score.gold, score.percent).finding(query, further.missed(measure), "word", "where it misses")
}

fn has_further(focus: Focus<'_>) -> bool {
    focus.evaluation.settings.preset == Some(Preset::Ud) || focus.measure.is_further()
}

/// A table with a row for each system, and a column for each of `measures`.
fn by_measure(
    focus: Focus<'_>,
    title: &str,
    note: &str,
    measures: &[Measure],
    cell: impl Fn(&Judged, Measure) -> Cell,
) -> Table {
    let row = |judged: &Judged| {
        [focus.name_cell(judged.name())]
            .into_iter()
            .chain(measures.iter().map(|&measure| cell(judged, measure)))
            .collect()
    };
    let is_unpredicted = |measure: Measure| {
        focus
            .evaluation
            .systems
            .iter()
            .all(|judged| focus.evaluation.score(judged, measure).is_none_or(|score| score.correct == 0))
    };
    let columns = measures.iter().map(|&measure| {
        Column::figures(measure.title(), measure.meaning())
            .hidden_if(is_unpredicted(measure) && measure != focus.measure)
    });
    let columns = [Column::text("System")].into_iter().chain(columns).collect();
    Table::new(title, note, columns, focus.ranked().into_iter().map(row).collect())
        .with_best_in_columns(1..measures.len() + 1)
}

/// The further metrics of UD's scorer, under its preset. The one that systems are ranked by is tested.
pub fn further(focus: Focus<'_>) -> Option<Table> {
    if !has_further(focus) {
        return None;
    }
    let ranking = focus.evaluation.ranking(focus.measure);
    let mut note = "F1, as UD's eval.py counts it.".to_owned();
    let is_zero = |judged: &Judged, &measure: &Measure| {
        let correct = |judged: &Judged| focus.evaluation.score(judged, measure).map(|score| score.correct);
        correct(judged) == Some(0) && focus.evaluation.systems.iter().any(|other| correct(other) > Some(0))
    };
    if focus.evaluation.systems.iter().any(|judged| Measure::FURTHER.iter().any(|measure| is_zero(judged, measure))) {
        note += " A column that a system leaves blank scores 0.";
    }
    if focus.measure.is_further() && !ranking.leads.is_empty() {
        note += &format!(" Only {} is tested. {}", focus.measure.title(), star_note(ranking));
    }
    let mut table = by_measure(focus, "UD's further metrics", &note, Measure::FURTHER, |judged, measure| Cell {
        is_significant: measure == focus.measure && ranking.trails(judged.name()),
        ..further_cell(focus, judged, measure)
    });
    for (column, &measure) in table.columns[1..].iter_mut().zip(Measure::FURTHER) {
        column.is_tested = measure == focus.measure;
    }
    Some(table)
}

/// The last column of UD's scorer.
pub fn aligned(focus: Focus<'_>) -> Option<Table> {
    use Measure::{AllTags, Blex, Clas, Las, Lemmas, Mlas, Uas, Ufeats, Upos, Xpos};
    if !has_further(focus) {
        return None;
    }
    let cell = |judged: &Judged, measure: Measure| {
        let Some(score) = focus.evaluation.score(judged, measure) else { return Cell::percent(None) };
        let name = quote_system(judged.name());
        let aligned = focus.evaluation.further(judged).aligned_words();
        let aligned = score.aligned.unwrap_or(aligned);
        let function = if measure.is_further() { "missed" } else { "wrong" };
        share_cell(Some(Share::new(score.correct, aligned)), || {
            format!("aligned({name}) and {function}({name},{})", measure.name())
        })
    };
    let note = "Right words, out of those that both gold and the system have. A word whose head was split otherwise still counts as wrong.";
    let measures = [Upos, Xpos, Ufeats, AllTags, Lemmas, Uas, Las, Clas, Mlas, Blex];
    Some(by_measure(focus, "Aligned accuracy", note, &measures, cell))
}

/// What became of gold's sentences, in the systems whose text may differ.
pub fn mismatches(focus: Focus<'_>) -> Table {
    let row = |judged: &Judged| {
        let cell = |&condition: &Condition| {
            let count = focus.evaluation.sentences_in(judged, condition);
            let query = format!("{}({})", condition.name(), quote_system(judged.name()));
            Cell::count(count).finding(query, count, "sentence", "")
        };
        let named = [focus.name_cell(judged.name()), Cell::text(judged.system.source.on_mismatch.name())];
        named.into_iter().chain(Condition::ALL.iter().map(cell)).collect()
    };
    let titles = ["Intact", "Altered", "Cut short", "Missing"].into_iter().zip(Condition::ALL);
    let columns = ["System", "On mismatch"]
        .map(Column::text)
        .into_iter()
        .chain(titles.map(|(title, condition)| Column::figures(title, condition.help())));
    let note = "With “wrong”, no word of a sentence that is not intact is right. With “align”, its words are paired with gold's and scored.";
    let systems = focus.ranked().into_iter().filter(|judged| judged.system.source.on_mismatch != OnMismatch::Refuse);
    Table::new("Sentences whose text is not gold's", note, columns.collect(), systems.map(row).collect())
}

pub fn oracles(focus: Focus<'_>, with_ensemble: bool) -> Table {
    let evaluation = focus.evaluation;
    let oracle = oracle(focus.evaluation);
    let row = |name: &str, cell: &dyn Fn(Metric) -> Cell| {
        [Cell::text(name)].into_iter().chain(Metric::ALL.iter().map(|&metric| cell(metric))).collect::<Vec<_>>()
    };
    // The oracles count gold's words, so the other rows must too, or they could exceed an upper bound.
    let recall = |judged: &Judged, metric: Metric| {
        share_cell(judged.scores()[metric].map(|score| Share::new(score.correct, score.gold)), || {
            call("wrong", judged.name(), metric)
        })
    };
    let best = |metric: Metric| {
        evaluation
            .having(metric)
            .max_by_key(|judged| judged.total.correct(metric))
            .map_or(Cell::percent(None), |best| recall(best, metric))
    };
    let mut rows = vec![row("Best single system", &best)];
    if with_ensemble && let Some(ensemble) = evaluation.ensemble() {
        rows.push(row("Ensemble by vote", &|metric| recall(ensemble, metric)));
    }
    let has_other_words = evaluation.systems.iter().any(|judged| judged.total.gold != judged.total.predicted);
    let measure =
        if has_other_words { " The systems' words differ from gold's, and these figures are recall." } else { "" };
    rows.push(row("Macro oracle", &|metric| {
        share_cell(oracle.r#macro[metric], || format!("wrong(best,{})", metric.name()))
    }));
    rows.push(row("Micro oracle", &|metric| {
        share_cell(oracle.micro[metric], || format!("wrong(all,{})", metric.name()))
    }));
    let vote = if with_ensemble { "The ensemble is real: the systems vote on arcs without seeing gold. " } else { "" };
    let note = format!(
        "{vote}The oracles are upper bounds: macro takes the best tree for each sentence, and micro the best arc for each word.{measure}"
    );
    Table::new(
        "Combining the systems",
        note,
        [Column::text("Combination")].into_iter().chain(metric_columns()).collect(),
        rows,
    )
}

pub fn intervals(focus: Focus<'_>) -> Option<Table> {
    let bootstrap = focus.evaluation.bootstrap(focus.measure)?;
    let letter = |index: usize| format!("{}{}", char::from(b'A' + (index % 26) as u8), "'".repeat(index / 26));
    let rows = bootstrap.systems.iter().map(|system| {
        let score = focus.evaluation.system(&system.name).map(|judged| focus.measure_cell(judged));
        let groups = bootstrap
            .groups
            .iter()
            .enumerate()
            .filter(|(_, names)| names.contains(&system.name))
            .map(|(index, _)| letter(index));
        let [low, high] = [system.interval.low, system.interval.high].map(|bound| Cell::percent(Some(bound)));
        vec![
            focus.name_cell(&system.name),
            score.unwrap_or_default(),
            low,
            high,
            Cell::text(groups.collect::<Vec<_>>().join(" ")),
        ]
    });
    let bound = |title: &str| {
        Column::figures(title, "The middle 95% of the scores on resampled test sets.").within("95% interval")
    };
    let columns = vec![
        Column::text("System"),
        Column::figures(focus.measure.title(), focus.measure.meaning()),
        bound("From"),
        bound("To"),
        Column::text("Groups"),
    ];
    let note = format!(
        "From {} resamples of the sentences, with seed {}. Systems that share a letter cannot be told apart at p < 0.05.",
        crate::corpus::grouped(bootstrap.resamples),
        bootstrap.seed
    );
    Some(Table::new("Confidence intervals", note, columns, rows.collect()).with_best_in_columns(1..2))
}

pub fn inputs(focus: Focus<'_>) -> Table {
    let rows = focus.evaluation.comparison.sources().map(|(name, source)| {
        let [sentences, words] = [source.treebank.sentence_count(), source.treebank.word_count()].map(Cell::count);
        vec![focus.name_cell(name), Cell::text(&source.file), Cell::text(&source.reading), sentences, words]
    });
    let columns = ["Name", "File", "Read as"]
        .map(Column::text)
        .into_iter()
        .chain(["Sentences", "Words"].map(|title| Column::figures(title, "")));
    Table::new("How the files were read", "", columns.collect(), rows.collect())
}
