//! Tables of scores by a property of the word, and by whether its tag is right.

use super::{Figures, Focus, call, share_cell};
use crate::corpus::Choice;
use crate::eval::analysis::breakdown::Breakdown;
use crate::eval::analysis::breakdown::{Bin, BinCounts};
use crate::eval::analysis::facet::Facet;
use crate::eval::analysis::tags::{TagScore, tag_scores};
use crate::eval::query::quote_system;
use crate::eval::{Judged, Metric, Score, Share};
use crate::render::table::Link;
use crate::render::table::{BinTally, Cell, Column, Table, widest_gap};

const RECALL: &str = "Recall: right words among those that gold puts in this bin.";

impl Facet {
    /// Its title within a sentence.
    pub fn phrase(self) -> String {
        match self {
            Self::Feature(key) | Self::Misc(key) | Self::Comment(key) => key.to_string(),
            _ => self.title().to_lowercase(),
        }
    }

    pub fn title(self) -> String {
        let title = match &self {
            Self::Label => "Label",
            Self::Upos => "Universal tag",
            Self::Xpos => "Language-specific tag",
            Self::Length => "Sentence length",
            Self::Distance => "Distance",
            Self::Depth => "Depth",
            Self::Siblings => "Siblings",
            Self::Projectivity => "Projectivity",
            Self::Root => "Root",
            Self::Genre => "Genre",
            Self::Document => "Document",
            Self::Frequency => "Frequency in training",
            Self::Construction => "Construction",
            Self::Feature(key) | Self::Misc(key) | Self::Comment(key) => key.as_str(),
        };
        title.to_owned()
    }

    fn note(self) -> &'static str {
        match self {
            Self::Label => {
                "F1 is the harmonic mean of precision (P), over the words that a system gives the label, and recall (R), over those that gold does."
            }
            Self::Upos | Self::Xpos => "By gold's tag.",
            Self::Length => "By the number of words in the sentence, less any punctuation that the settings leave out.",
            Self::Distance => {
                "A word's position minus its head's, so a negative distance has the head to the right. F1 is the harmonic mean of precision (P), by the system's distance, and recall (R), by gold's."
            }
            Self::Depth => "By the number of arcs down to the word in gold's tree; the root is at depth 1.",
            Self::Siblings => "By the number of other words with the same head in gold's tree.",
            Self::Projectivity => {
                "A non-projective arc passes over a word that its head does not dominate in gold's tree."
            }
            Self::Root => {
                "F1 is the harmonic mean of precision (P), over the words that a system makes roots, and recall (R), over gold's roots."
            }
            Self::Frequency => "By how often the word's exact form occurs in the training file; 0 is unseen.",
            Self::Construction => "Each row is the gold words that a query finds, so a word may be in several.",
            Self::Feature(_) => "By that feature of gold's word.",
            Self::Misc(_) => {
                "By that item in the last column of gold's word. At most the 500 commonest values are listed."
            }
            Self::Comment(_) => "By that comment on gold's sentence. At most the 500 commonest values are listed.",
            Self::Genre => "From a genre comment, or else the letters that begin the sentence id.",
            Self::Document => "From a newdoc comment, or else the sentence id up to its last hyphen.",
        }
    }
}

pub fn bin_name(facet: Facet, name: &str) -> String {
    match name {
        "_" => "(none)".to_owned(),
        // A spreadsheet would take 1-10 for a date.
        name if matches!(facet, Facet::Length | Facet::Frequency) => name.replace('-', "–"),
        name => name.to_owned(),
    }
}

/// A system's accuracy, or recall, in a bin.
pub fn bin_cell(bin: &Bin, counts: &BinCounts, metric: Metric) -> Cell {
    share_cell(counts.correct[metric].map(|correct| Share::new(correct, bin.gold)), || {
        format!("{} and {}", bin.query, call("wrong", &counts.name, metric))
    })
}

fn precision_cell(bin: &Bin, counts: &BinCounts, metric: Metric) -> Cell {
    let Some(predicted) = counts.predicted.as_ref().filter(|predicted| predicted.words > 0) else {
        return Cell::percent(None);
    };
    let Some(correct) = predicted.correct[metric] else { return Cell::percent(None) };
    let name = quote_system(&counts.name);
    let test =
        bin.query.strip_prefix("not ").map_or(format!("{name}.{}", bin.query), |test| format!("not {name}.{test}"));
    let query = format!("{test} and aligned({name}) and {}", call("wrong", &counts.name, metric));
    let what = if predicted.aligned < predicted.words { "that gold has too" } else { "" };
    super::out_of(correct, predicted.words, Share::new(correct, predicted.words).percent).finding(
        query,
        predicted.aligned - correct,
        "wrong word",
        what,
    )
}

/// A system's F1 in a bin that it chooses too, and otherwise its accuracy. It opens the gold words that it misses.
pub fn f1_cell(bin: &Bin, counts: &BinCounts, metric: Metric) -> Cell {
    let recall = bin_cell(bin, counts, metric);
    let (Some(predicted), Some(recalled)) = (&counts.predicted, counts.correct[metric]) else { return recall };
    let precise = predicted.correct[metric].unwrap_or(0);
    // Where a bin is not what is scored, as a label is not under UAS, the two sides count different words.
    let f1 = if precise == recalled {
        Score::new(recalled, bin.gold, predicted.words).percent
    } else {
        let both = 2 * precise * recalled;
        Some(crate::eval::percent(both, precise * bin.gold + recalled * predicted.words))
    };
    let figure = Cell::percent(f1);
    Cell { text: figure.text, value: figure.value, ..recall }
}

fn system_columns(focus: Focus<'_>, name: &str) -> [Column; 3] {
    let system = focus.place(name);
    let column = |title: &str, help: &str| Column { system, ..Column::figures(title, help).within(name) };
    let side = |title: &str, help: &str| column(title, help).hidden_if(focus.figures == Figures::F1);
    let f1 = column("F1", "The harmonic mean of precision and recall.").added();
    [
        side("P", "Precision: right words among those that the system puts in this bin."),
        side("R", RECALL),
        if focus.figures == Figures::F1 { f1.headed("", name) } else { f1.hidden_if(focus.figures == Figures::Sides) },
    ]
}

pub fn breakdown(focus: Focus<'_>) -> Table {
    let facet = focus.facet;
    let metric = focus.metric;
    let breakdown =
        focus.evaluation.breakdown(facet).into_owned().with_pair(focus.evaluation, focus.ahead_and_behind(), metric);
    let bins = &breakdown.bins;
    let places: Vec<usize> = focus.ranked().iter().filter_map(|judged| focus.place(judged.name())).collect();
    let has_precision = bins.iter().flat_map(|bin| &bin.systems).any(|counts| counts.predicted.is_some());
    let mut columns = vec![Column::text(facet.title()), Column::figures("Words", "Gold words in the bin.")];
    for judged in focus.ranked() {
        if has_precision {
            columns.extend(system_columns(focus, judged.name()));
        } else {
            let meaning = if focus.is_recall() { RECALL } else { metric.meaning() };
            columns.push(focus.system_column(judged.name(), meaning));
        }
    }
    let row = |(index, bin): (usize, &Bin)| {
        let name = Cell { value: facet.is_ordered().then_some(index as f64), ..Cell::text(bin_name(facet, &bin.name)) };
        let mut row = vec![name, Cell::count(bin.gold).finding(bin.query.clone(), bin.gold, "word", "")];
        for counts in places.iter().map(|&place| &bin.systems[place]) {
            if has_precision {
                row.extend([precision_cell(bin, counts, metric), bin_cell(bin, counts, metric)]);
            }
            row.push(f1_cell(bin, counts, metric));
        }
        row
    };
    let title = match (has_precision, focus.figures) {
        (true, Figures::F1) => format!("{} F1", metric.title()),
        (true, _) => metric.title().to_owned(),
        (false, _) => focus.share_title(),
    };
    let facet_name = facet.phrase();
    let mut table = Table::new(
        format!("{title} by {facet_name}"),
        facet.note(),
        columns,
        bins.iter().enumerate().map(row).collect(),
    );
    table.lead = widest_gap(
        "word",
        bins.iter().map(|bin| {
            let right = bin.systems.iter().filter_map(|counts| Some((counts.name.as_str(), counts.correct[metric]?)));
            BinTally {
                name: format!("{facet_name} “{}”", bin_name(facet, &bin.name)),
                size: bin.gold,
                right: right.collect(),
            }
        }),
    );
    let table = if has_precision {
        table.with_best_in_rows(2, 3).with_best_in_rows(3, 3).shaded_against_best(4, 3)
    } else {
        table.shaded_against_best(2, 1)
    };
    with_differences(table, &breakdown, metric)
}

/// Adds the pair's difference in each bin, with its interval.
fn with_differences(mut table: Table, breakdown: &Breakdown, metric: Metric) -> Table {
    let Some([ahead, behind]) = &breakdown.pair else { return table };
    let group = format!("{ahead} − {behind}");
    let bound = "Its 95% interval. One that includes 0 is no evidence of a difference.";
    let columns = [("Difference", "In points of the bin's gold words."), ("From", bound), ("To", bound)];
    table.columns.extend(columns.map(|(title, help)| Column::figures(title, help).headed(&group, title).added()));
    for (row, bin) in table.rows.iter_mut().zip(&breakdown.bins) {
        let values = bin.difference.map(|interval| [interval.value, interval.low, interval.high]);
        let mut cells =
            values.map_or([None; 3].map(Cell::percent), |values| values.map(|value| Cell::signed(value, 2)));
        let differing =
            format!("{} or {}", super::only_right(ahead, behind, metric), super::only_right(behind, ahead, metric));
        cells[0].link = values.map(|_| Link::Query(format!("{} and ({differing})", bin.query)));
        row.extend(cells);
    }
    table.about("First", ahead).about("Second", behind)
}

pub fn tags(focus: Focus<'_>) -> Table {
    let metric = focus.metric;
    let row = |judged: &Judged| {
        let name = quote_system(judged.name());
        let aligned =
            if judged.system.alignment.is_identical { String::new() } else { format!("aligned({name}) and ") };
        let scores = tag_scores(focus.evaluation, judged);
        let cells = |(tag, score): (&str, Option<TagScore>)| {
            let given = |verdict: &str, share: Option<Share>| {
                share_cell(share, || format!("{aligned}{verdict}({name},{tag}) and wrong({name},{})", metric.name()))
            };
            let score = score.as_ref();
            [
                share_cell(score.map(|score| score.accuracy), || format!("{aligned}wrong({name},{tag})")),
                given("right", score.and_then(|score| score.given_right[metric])),
                given("wrong", score.and_then(|score| score.given_wrong[metric])),
            ]
        };
        [focus.name_cell(judged.name())]
            .into_iter()
            .chain([("upos", scores.upos), ("xpos", scores.xpos)].into_iter().flat_map(cells))
            .collect()
    };
    let title = metric.title();
    let columns = |group: &str| {
        let given = |verdict: &str| {
            Column::figures(format!("{title} if {verdict}"), format!("{title} over the words whose tag is {verdict}."))
                .within(group)
        };
        [
            Column::figures("Accuracy", "Of the words that both have, the share that the system tags as gold does.")
                .within(group),
            given("right"),
            given("wrong"),
        ]
    };
    let columns = [Column::text("System")]
        .into_iter()
        .chain(columns("Universal tag"))
        .chain(columns("Language-specific tag"))
        .collect();
    let note = "A wide gap between a right and a wrong tag means that tagging errors become parsing errors.";
    Table::new(
        "Tag accuracy, and attachment given the tag",
        note,
        columns,
        focus.ranked().into_iter().map(row).collect(),
    )
    .with_best_in_columns(1..7)
}
