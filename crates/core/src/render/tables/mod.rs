//! Builds each analysis's table. Every figure gets the query that finds the words behind it.

mod breakdowns;
mod conventions;
mod errors;
mod kinds;
mod pairs;
mod review;
mod scores;
mod speed;

pub use self::breakdowns::{bin_cell, bin_name, f1_cell};
pub use self::kinds::LEAD_COLUMN;
use self::scores::score_cell;
use super::table::{Cell, Column, Table};
use crate::corpus::{Choice, Interrupt, choice};
use crate::eval::Preset;
use crate::eval::analysis::facet::Facet;
use crate::eval::analysis::ranking::Method;
use crate::eval::query::quote_system;
use crate::eval::{Analysed, Judged, Measure, Metric, Share};

choice! {
    /// A table of the report.
    pub enum TableKind {
        Scores = "scores",
        Ud = "ud",
        Significance = "significance",
        Mcnemar = "mcnemar",
        Oracles = "oracles",
        Combinations = "combinations",
        Speed = "speed",
        SpeedByLength = "speed-by-length",
        Intervals = "intervals",
        Differences = "differences",
        ErrorKinds = "error-kinds",
WellSplit = "well-split",
ErrorPatterns = "error-patterns",
Breakdown = "breakdown",
        Tags = "tags",
        HeadToHead = "head-to-head",
        Gains = "gains",
        Losses = "losses",
        LabelConfusion = "label-confusion",
        HeadConfusion = "head-confusion",
        Agreement = "agreement",
        TreeAgreement = "tree-agreement",
Kappa = "kappa",
        Standouts = "standouts",
        Hard = "hard",
        Suspects = "suspects",
        Conventions = "conventions",
        Moves = "moves",
        Inputs = "inputs",
        Aligned = "aligned",
        Mismatches = "mismatches",
    }
}

choice! {
    /// What a breakdown shows where a system chooses the bin too. CSV has all three in any case.
    pub enum Figures {
        /// F1.
        F1 = "f1",
        /// Precision and recall.
        Sides = "precision-recall",
        /// All three.
        All = "all",
    }
}

/// An evaluation, with what the reader has chosen to look at.
#[derive(Clone, Copy)]
pub struct Focus<'a> {
    pub evaluation: &'a Analysed,
    /// The metric that the reader asked for.
    pub asked: Measure,
    /// What systems are ranked and tested by. That is another only if no system has the one asked for.
    pub measure: Measure,
    /// What single words are judged by.
    pub metric: Metric,
    pub facet: Facet,
    pub figures: Figures,
    /// The system whose errors are shown, and the two that are set head to head.
    pub system: &'a Judged,
    pub first: &'a Judged,
    pub second: &'a Judged,
    /// Whether the first of those is what the second is meant to improve on.
    pub has_baseline: bool,
    /// Whether to list everything, as a download does, and not only what fits a screen.
    pub is_complete: bool,
}

impl<'a> Focus<'a> {
    /// The leader, against the runner-up. The evaluation must have a system.
    pub fn new(evaluation: &'a Analysed, asked: Measure) -> Self {
        let measure = evaluation.usable_measure(asked);
        let ranked = ranked(evaluation, measure);
        Self {
            evaluation,
            asked,
            measure,
            metric: evaluation.usable(measure.for_words()),
            facet: Facet::default(),
            figures: Figures::default(),
            system: ranked[0],
            first: ranked.get(1).unwrap_or(&ranked[0]),
            second: ranked[0],
            has_baseline: false,
            is_complete: false,
        }
    }

    /// `None` where the comparison has nothing to put in it, as with pairs of a single system.
    pub fn table(self, kind: TableKind) -> Option<Table> {
        Interrupt::current().check();
        let needs_gold = !matches!(
            kind,
            TableKind::Agreement
                | TableKind::TreeAgreement
                | TableKind::Kappa
                | TableKind::Inputs
                | TableKind::Speed
                | TableKind::SpeedByLength
        );
        if needs_gold && !self.evaluation.comparison.has_gold {
            return None;
        }
        let has_pairs = self.evaluation.having(self.metric).nth(1).is_some();
        let table = match kind {
            TableKind::Oracles
            | TableKind::Combinations
            | TableKind::Agreement
            | TableKind::TreeAgreement
            | TableKind::Standouts
                if !has_pairs =>
            {
                return None;
            }
            TableKind::Scores => scores::scores(self),
            TableKind::Ud => scores::further(self)?,
            TableKind::Aligned => scores::aligned(self)?,
            TableKind::Mismatches => scores::mismatches(self),
            TableKind::Oracles => scores::oracles(self, false),
            TableKind::Combinations => scores::oracles(self, true),
            TableKind::Inputs => scores::inputs(self),
            TableKind::Speed => speed::speed(self),
            TableKind::SpeedByLength => speed::by_length(self),
            TableKind::Intervals => scores::intervals(self)?,
            TableKind::Significance => pairs::significance(self)?,
            TableKind::Mcnemar => pairs::mcnemar(self),
            TableKind::Differences => pairs::differences(self)?,
            TableKind::Agreement => pairs::agreement(self, false),
            TableKind::TreeAgreement => pairs::agreement(self, true),
            TableKind::Kappa => pairs::kappa(self),
            TableKind::Standouts => pairs::standouts(self),
            TableKind::Breakdown => breakdowns::breakdown(self),
            TableKind::Tags => breakdowns::tags(self),
            TableKind::ErrorKinds => kinds::kinds(self)?,
            TableKind::WellSplit => kinds::well_split(self)?,
            TableKind::ErrorPatterns => kinds::patterns(self)?,
            TableKind::HeadToHead => errors::by_label(self),
            TableKind::Gains => errors::by_sentence(self, true),
            TableKind::Losses => errors::by_sentence(self, false),
            TableKind::LabelConfusion => errors::label_confusion(self)?,
            TableKind::HeadConfusion => errors::head_confusion(self),
            TableKind::Hard => review::hard(self),
            TableKind::Suspects => review::suspects(self),
            TableKind::Conventions => conventions::scores(self),
            TableKind::Moves => conventions::moves(self),
        };
        (!table.rows.is_empty()).then(|| self.with_context(kind, table))
    }

    /// Adds CSV columns for the metric or the system, which otherwise only the title names.
    fn with_context(self, kind: TableKind, table: Table) -> Table {
        use TableKind as Kind;
        match kind {
            Kind::Significance | Kind::Differences => table.about("Metric", self.measure.title()),
            Kind::Mcnemar | Kind::Breakdown | Kind::Agreement | Kind::TreeAgreement | Kind::Standouts => {
                table.about("Metric", self.metric.title())
            }
            Kind::LabelConfusion | Kind::HeadConfusion => table.about("System", self.system.name()),
            _ => table,
        }
    }

    /// A name for the table's file, which tells it from the others of its kind.
    pub fn file_name(self, kind: TableKind) -> String {
        let facet = self.facet.to_string().replace(':', "-");
        let about = match kind {
            TableKind::Breakdown => vec![facet.as_str(), self.metric.name()],
            TableKind::ErrorKinds
            | TableKind::ErrorPatterns
            | TableKind::HeadToHead
            | TableKind::Gains
            | TableKind::Losses => vec![self.first.name(), self.second.name()],
            TableKind::LabelConfusion | TableKind::HeadConfusion => vec![self.system.name()],
            _ => Vec::new(),
        };
        [vec![kind.name()], about].concat().join("-")
    }

    /// The pair, with the better first. `None` if it is one system twice.
    pub fn ahead_and_behind(self) -> Option<[&'a Judged; 2]> {
        let metric =
            if self.first.has(self.metric) && self.second.has(self.metric) { self.metric } else { Metric::Uas };
        let is_first_ahead = self.first.total.f1(metric) > self.second.total.f1(metric);
        let pair = if is_first_ahead { [self.first, self.second] } else { [self.second, self.first] };
        (self.first.name() != self.second.name()).then_some(pair)
    }

    /// How many rows of a long list to give.
    fn listed(self, usual: usize) -> usize {
        if self.is_complete { usize::MAX } else { usual }
    }

    /// The tables that go with the answer, before anything more is asked for.
    pub fn first_tables(self) -> Vec<TableKind> {
        if !self.evaluation.comparison.has_gold {
            return vec![TableKind::Speed, TableKind::Agreement, TableKind::Kappa, TableKind::SpeedByLength];
        }
        let mut kinds = vec![TableKind::Speed, TableKind::Scores];
        if self.evaluation.options.scorer() == Some(Preset::Ud) || self.measure.is_further() {
            kinds.push(TableKind::Ud);
        }
        kinds.push(TableKind::Mismatches);
        let is_plain = self.evaluation.ranking(self.measure).test == Method::Mcnemar;
        kinds.push(if is_plain { TableKind::Mcnemar } else { TableKind::Significance });
        kinds.push(TableKind::SpeedByLength);
        kinds
    }

    /// One focus for each table of a kind that a whole report has: one for each facet, or for each system's errors.
    pub fn variations(self, kind: TableKind, facets: &[Facet]) -> Vec<Self> {
        match kind {
            TableKind::Breakdown => facets.iter().map(|&facet| Self { facet, ..self }).collect(),
            TableKind::LabelConfusion | TableKind::HeadConfusion => {
                self.ranked().into_iter().map(|system| Self { system, ..self }).collect()
            }
            _ => vec![self],
        }
    }

    /// A system's place in the order given, which decides its colour.
    pub fn place(self, name: &str) -> Option<usize> {
        self.evaluation.comparison.place(name)
    }

    fn name_cell(self, name: &str) -> Cell {
        Cell { system: self.place(name), ..Cell::text(name) }
    }

    fn system_column(self, name: &str, help: &str) -> Column {
        Column { system: self.place(name), ..Column::figures(name, help) }
    }

    /// Every system, best first; those without the metric come last.
    pub fn ranked(self) -> Vec<&'a Judged> {
        ranked(self.evaluation, self.measure)
    }

    /// What a share of gold's words is called. Where a system's words differ, it is only one side of the score.
    pub fn share_title(self) -> String {
        let title = self.metric.title();
        if self.is_recall() { format!("{title} recall") } else { title.to_owned() }
    }

    pub fn is_recall(self) -> bool {
        self.evaluation.is_recall || self.has_other_words()
    }

    pub fn has_other_words(self) -> bool {
        self.evaluation.systems.iter().any(|judged| judged.has_other_words)
    }

    /// A system's score on what it is ranked by, which opens its errors.
    pub fn measure_cell(self, judged: &Judged) -> Cell {
        match self.measure.as_metric() {
            Some(metric) => score_cell(judged.name(), metric, judged.scores()[metric]),
            None => scores::further_cell(self, judged, self.measure),
        }
    }
}

fn ranked(evaluation: &Analysed, measure: Measure) -> Vec<&Judged> {
    let mut ranked = evaluation.ranked_by(measure);
    ranked.extend(evaluation.systems.iter().filter(|judged| evaluation.score(judged, measure).is_none()));
    ranked
}

/// A call in the query language, such as `wrong(stanford,las)`.
fn call(function: &str, system: &str, metric: Metric) -> String {
    format!("{function}({},{})", quote_system(system), metric.name())
}

/// The words that only `one` of the two has right.
fn only_right(one: &str, other: &str, metric: Metric) -> String {
    format!("{} and {}", call("right", one, metric), call("wrong", other, metric))
}

fn out_of(correct: usize, whole: usize, percent: Option<f64>) -> Cell {
    Cell {
        hint: format!("{} of {}", crate::corpus::grouped(correct), crate::corpus::grouped(whole)),
        ..Cell::percent(percent)
    }
}

/// A share of right words, which opens the wrong ones.
fn share_cell(share: Option<Share>, wrong: impl FnOnce() -> String) -> Cell {
    match share.filter(|share| share.gold > 0) {
        Some(share) => out_of(share.correct, share.gold, share.percent).finding(
            wrong(),
            share.gold - share.correct,
            "wrong word",
            "",
        ),
        None => Cell::percent(None),
    }
}

fn metric_columns() -> impl Iterator<Item = Column> {
    Metric::ALL.iter().map(|metric| Column::figures(metric.title(), metric.meaning()))
}

/// A sentence's number and its opening words, both leading to its trees.
fn sentence_cells(focus: Focus<'_>, number: usize, marks: Option<String>) -> [Cell; 2] {
    // A list of words repeats each one's sentence, so even a download must cut the very longest.
    let shown = if focus.is_complete { 1000 } else { 90 };
    let text = crate::eval::view::sentence::sentence_text(focus.evaluation, number - 1);
    let short = text.char_indices().nth(shown).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]));
    let link = Some(super::table::Link::Sentence(number, marks));
    [Cell { link: link.clone(), text: number.to_string(), ..Cell::count(number) }, Cell { link, ..Cell::text(short) }]
}
