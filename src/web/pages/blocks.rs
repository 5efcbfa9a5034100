//! A table, perhaps beside its chart, with its links, its explanations and its downloads.

use askama::Template;

use super::addresses::Addresses;
use super::frame::{Anchor, Frame};
use parselens_core::corpus::Choice;
use parselens_core::render::Drawing;
use parselens_core::render::chart::kinds_chart;
use parselens_core::render::chart::{ChartKind, chart};
use parselens_core::render::glossary::{self, Definition};
use parselens_core::render::spans::SpanTable;
use parselens_core::render::table::{Cell, Column, Table};
use parselens_core::render::tables::{Focus, TableKind};

/// Rows beyond this are left to the downloads.
const MOST_ROWS: usize = 500;
/// Sentences times systems. Resampling more than this would hold up the overview, so its chart then follows as an image.
const MOST_RESAMPLED_AT_ONCE: usize = 20_000;

#[derive(Template)]
#[template(path = "block.html")]
pub struct Block {
    table: Table,
    /// Absent in a page that stands alone, which has no links.
    frame: Option<Box<dyn Addresses>>,
    name: &'static str,
    /// The name of the chart that can be downloaded, and its markup unless the table says it all.
    chart_name: Option<&'static str>,
    chart: Option<String>,
    /// The address of a chart that the page does not wait for.
    late_chart: Option<String>,
    is_sortable: bool,
    has_downloads: bool,
    hidden_rows: usize,
    /// Further links under the table.
    pub extras: Vec<Anchor>,
}

impl askama::filters::HtmlSafe for Block {}

/// The classes `s0` to `s9` give the systems their colours.
pub fn swatch(system: &usize) -> String {
    format!("swatch s{}", system % 10)
}

/// A figure in each format, from the address for a format's name.
pub fn figure_links(address: impl Fn(&str) -> String) -> Vec<Anchor> {
    let formats = [("SVG", "svg"), ("PNG", "png"), ("PDF", "pdf"), ("TikZ", "tikz")];
    formats.map(|(text, format)| Anchor::new(text, address(format))).into()
}

impl Block {
    pub fn of(frame: Option<&Frame>, name: &'static str, mut table: Table) -> Self {
        let is_sortable = name == TableKind::Breakdown.name() && frame.is_some();
        table.order(frame.filter(|_| is_sortable).and_then(|frame| frame.params.number("order").ok().flatten()));
        Self::placed(frame.map(|frame| Box::new(frame.clone()) as _), name, table, is_sortable)
    }

    /// A table that is in the order asked for already.
    pub fn placed(frame: Option<Box<dyn Addresses>>, name: &'static str, table: Table, is_sortable: bool) -> Self {
        let mut table = table.shown();
        let listed = table.rows.len() - table.summary_rows;
        let hidden_rows = table.rows.drain(listed.min(MOST_ROWS)..listed).count();
        Self {
            table,
            frame,
            name,
            chart_name: None,
            chart: None,
            late_chart: None,
            is_sortable,
            has_downloads: true,
            hidden_rows,
            extras: Vec::new(),
        }
    }

    pub fn with_chart(self, drawing: Option<Drawing>) -> Self {
        let name = self.name;
        self.with_named_chart(name, drawing)
    }

    fn with_named_chart(self, name: &'static str, drawing: Option<Drawing>) -> Self {
        let chart = drawing.map(|drawing| drawing.inline("chart"));
        Self { chart_name: chart.as_ref().map(|_| name), chart, ..self }
    }

    pub fn title(&self) -> &str {
        &self.table.title
    }

    pub fn new(frame: Option<&Frame>, focus: Focus<'_>, kind: TableKind) -> Option<Self> {
        let block = Self::of(frame, kind.name(), focus.table(kind)?);
        let plotted = match kind {
            TableKind::Breakdown if !focus.facet.is_ordered() => {
                let has_words = focus.evaluation.breakdown(focus.facet).bins.iter().any(|bin| bin.gold > 0);
                return Some(Self { chart_name: has_words.then_some(ChartKind::Breakdown.name()), ..block });
            }
            TableKind::Breakdown => ChartKind::Breakdown,
            TableKind::Intervals => ChartKind::Intervals,
            TableKind::Scores if let Some(frame) = frame => {
                let evaluation = focus.evaluation;
                let name = ChartKind::Intervals.name();
                if evaluation.sentences().count() * evaluation.systems.len() > MOST_RESAMPLED_AT_ONCE {
                    let address = frame.download(&format!("/charts/{name}"), &frame.download_params());
                    return Some(Self { chart_name: Some(name), late_chart: Some(address), ..block });
                }
                ChartKind::Intervals
            }
            TableKind::Speed => ChartKind::Speed,
            TableKind::ErrorKinds => {
                let drawing = kinds_chart(focus, &block.table, &|link| frame.map(|frame| frame.href(link)));
                return Some(block.with_chart(drawing));
            }
            _ => return Some(block),
        };
        Some(block.with_named_chart(plotted.name(), chart(focus, plotted, &|link| frame.map(|frame| frame.href(link)))))
    }

    pub fn of_spans(frame: &Frame, kind: SpanTable, table: Table) -> Self {
        let chart = kind.chart(&table, &|link| Some(frame.href(link)));
        let block = Self::of(Some(frame), kind.name(), table).with_chart(chart);
        if kind.is_its_own_chart() { Self { chart: None, ..block } } else { block }
    }

    /// The glossary's entries for the metrics, relations and roles that the table names.
    fn terms(&self) -> Vec<Anchor> {
        let Some(frame) = &self.frame else { return Vec::new() };
        let columns = self
            .table
            .columns
            .iter()
            .filter(|column| column.system.is_none())
            .flat_map(|column| [&column.group, &column.title]);
        let cells = self.table.rows.iter().flat_map(|row| row.iter().zip(&self.table.columns));
        let texts = columns
            .chain(cells.filter(|(cell, column)| column.is_text && cell.system.is_none()).map(|(cell, _)| &cell.text));
        // Elsewhere these head plain counts.
        let texts = texts
            .map(String::as_str)
            .filter(|text| self.name == TableKind::Ud.name() || !matches!(*text, "Words" | "Sentences"));
        let prose = format!("{} {}", self.table.title, self.table.note).to_lowercase();
        let mentioned = [
            "LAS",
            "UAS",
            "LS",
            "McNemar",
            "Holm",
            "Bootstrap",
            "Ensemble",
            "Agreement",
            "Brackets",
            "Precision",
            "Recall",
            "F1",
        ]
        .into_iter()
        .filter(|term| prose.split(|c: char| !c.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case(term)));
        let find =
            |text: &str| glossary::metric(text).or_else(|| glossary::relation(text)).or_else(|| glossary::role(text));
        let entries: indexmap::IndexMap<&str, &Definition> =
            mentioned.chain(texts).filter_map(find).map(|entry| (entry.term, entry)).collect();
        entries.into_values().map(|entry| Anchor::new(entry.term, frame.urls().term(entry))).collect()
    }

    pub fn several(frame: Option<&Frame>, focus: Focus<'_>, kinds: &[TableKind]) -> Vec<Self> {
        kinds.iter().filter_map(|&kind| Self::new(frame, focus, kind)).collect()
    }

    pub fn without_downloads(self) -> Self {
        Self { has_downloads: false, ..self }
    }

    pub fn with_extra(mut self, anchor: Anchor) -> Self {
        self.extras.push(anchor);
        self
    }

    fn href(&self, cell: &Cell) -> Option<String> {
        Some(self.frame.as_ref()?.link(cell.link.as_ref()?))
    }

    fn is_summary(&self, row: usize) -> bool {
        row + self.table.summary_rows >= self.table.rows.len()
    }

    fn count(cell: &Cell) -> Option<usize> {
        cell.link.as_ref()?.count()
    }

    fn classes(&self, cell: &Cell, column: usize) -> String {
        let flags = [
            ("text", self.table.columns[column].is_text),
            ("best", cell.is_best),
            ("significant", cell.is_significant),
            ("long", cell.text.chars().count() > 40),
        ];
        let shade = (cell.shade > 0).then(|| format!("{}{}", if cell.is_loss { "loss" } else { "shade" }, cell.shade));
        flags
            .into_iter()
            .filter(|&(_, is_set)| is_set)
            .map(|(class, _)| class.to_owned())
            .chain(shade)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Where a click on a column's heading leads, and how the table is sorted by that column now.
    fn sorting(&self, column: usize) -> Option<(String, &'static str)> {
        let frame = self.frame.as_ref().filter(|_| self.is_sortable)?;
        let number = column as i64 + 1;
        let now = frame.params().number::<i64>("order").ok().flatten();
        let (next, state) = match now {
            Some(order) if order == number => (-number, "ascending"),
            Some(order) if order == -number => (number, "descending"),
            _ => (if column == 1 { -number } else { number }, "none"),
        };
        Some((frame.page_with(&frame.params().with("order", next)), state))
    }

    /// Each explanation once, with the columns that it is for.
    fn meanings(&self) -> Vec<(String, &str)> {
        let mut meanings: Vec<(String, &str)> = Vec::new();
        for Column { title, group, help, system, .. } in
            self.table.columns.iter().filter(|column| !column.help.is_empty())
        {
            if meanings.iter().all(|(_, other)| other != help) {
                let name = match (system, group.is_empty()) {
                    (Some(_), true) => "Each system".to_owned(),
                    (None, false) => format!("{group}: {title}"),
                    _ => title.clone(),
                };
                meanings.push((name, help));
            }
        }
        meanings
    }

    fn downloads(&self) -> Vec<Anchor> {
        let Some(frame) = self.frame.as_ref().filter(|_| self.has_downloads) else { return Vec::new() };
        let mut params = frame.download_params();
        let passed_on = if self.is_sortable {
            Some("order")
        } else if self.name == "error-tags" {
            Some("category")
        } else {
            None
        };
        if let Some(name) = passed_on
            && let Some(value) = frame.params().get(name)
        {
            params = params.with(name, value);
        }
        let table = |(text, format): (&str, &str)| {
            Anchor::new(text, frame.download(&format!("/tables/{}", self.name), &params.with("format", format)))
        };
        [("CSV", "csv"), ("Markdown", "markdown"), ("LaTeX", "latex")].into_iter().map(table).collect()
    }

    fn chart_downloads(&self) -> Vec<Anchor> {
        let (Some(frame), Some(name)) = (&self.frame, self.chart_name) else { return Vec::new() };
        figure_links(|format| {
            frame.download(&format!("/charts/{name}"), &frame.download_params().with("format", format))
        })
    }
}
