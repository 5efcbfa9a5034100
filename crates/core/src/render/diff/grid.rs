//! Where everything goes: the columns that all rows share, and each arc's level and ends.
//!
//! Labels never overlap. Each lies between its own arc's ends, arcs on one level lie side by side, and levels are
//! further apart than a label is high.

use std::collections::BTreeMap;
use std::ops::Range;

use unicode_bidi::{BidiClass, bidi_class};

use super::combined::Line;
use super::folds::Folds;
use super::rows::{Arc, Difference, Kind, Row};
use crate::corpus::excerpt;
use crate::eval::view::roles::ArgumentView;
use crate::eval::view::sentence::{TreeView, WordView};
use crate::render::svg::{fitted, text_width};

pub const WORD_SIZE: f64 = 15.0;
pub const LABEL_SIZE: f64 = 11.0;
pub const REMARK_SIZE: f64 = 10.5;
/// From the centre of one system's dot to the next one's.
pub const DOT: f64 = 6.5;
pub const MOST_DOTS: usize = 10;
const MARGIN: f64 = 16.0;
pub const GAP: f64 = 12.0;
/// Between the ends of arcs that meet at one word.
const PORT: f64 = 6.0;
const LABEL_MARGIN: f64 = 14.0;

/// An arc's level from 1, and how far its ends are from the centres of its head and its word.
#[derive(Debug, Clone, Copy, Default)]
pub struct Route {
    pub level: usize,
    pub head_offset: f64,
    pub word_offset: f64,
}

/// A column's edges, as if the text ran left to right.
struct Edges {
    left: f64,
    right: f64,
}

pub struct Grid {
    /// Each gold word's columns. A word that a system splits has several, and the words of a fold share one.
    spans: Vec<Range<usize>>,
    pub folds: Folds,
    /// For each column.
    edges: Vec<Edges>,
    /// For each row: each word's columns, and each arc's route.
    pub columns: Vec<Vec<Range<usize>>>,
    pub routes: Vec<Vec<Route>>,
    pub width: f64,
    pub is_right_to_left: bool,
}

/// A word as it is drawn. One of absurd length is cut short.
pub fn shown_form(word: &WordView) -> String {
    fitted(&word.form, WORD_SIZE, 600.0)
}

pub fn label_width(arc: &Arc) -> f64 {
    // Wrong labels are bold.
    let dots = if arc.kind == Kind::Disputed { 0.0 } else { dots_width(&arc.by) };
    (1.08 * text_width(&arc.caption(), LABEL_SIZE)).max(dots)
}

pub fn dots_width(by: &[usize]) -> f64 {
    if by.len() > MOST_DOTS { 24.0 } else { DOT * by.len() as f64 }
}

pub fn shown_remark(text: &str) -> String {
    fitted(text, REMARK_SIZE, 76.0)
}

/// The two lines of a fold: its first word and its last.
pub fn fold_lines(gold: &TreeView, run: &Range<usize>) -> [String; 2] {
    let [first, last] = [run.start, run.end - 1].map(|id| gold.words[id - 1].form.as_str());
    let last = fitted(last, LABEL_SIZE, 90.0);
    let first = fitted(first, LABEL_SIZE, text_width(&last, LABEL_SIZE).max(44.0));
    let has_gap = run.len() > 2 && !first.ends_with('…');
    [if has_gap { first + " …" } else { first }, last]
}

pub fn difference_caption(difference: &Difference) -> String {
    format!("{}{}", if difference.is_missed { "" } else { "≠ " }, excerpt(&difference.argument.role))
}

pub fn role_caption(argument: &ArgumentView) -> String {
    let confidence = argument.confidence.map_or(String::new(), |share| format!(" {:.0}%", 100.0 * share));
    format!("{}{}{confidence}", if argument.as_in_gold { "" } else { "≠ " }, excerpt(&argument.role))
}

impl Grid {
    pub fn new(gold: &TreeView, rows: &[Row<'_>], lines: &[Line<'_>], folds: Folds) -> Self {
        let mut counts = vec![1; gold.words.len()];
        for run in rows.iter().flat_map(|row| row.tree.words.chunk_by(|a, b| a.anchor == b.anchor)) {
            counts[run[0].anchor - 1] = counts[run[0].anchor - 1].max(run.len());
        }
        let mut spans: Vec<Range<usize>> = Vec::with_capacity(counts.len());
        for (id, count) in (1..).zip(counts) {
            let before = spans.last().cloned().unwrap_or_default();
            let is_within_fold = folds.around(id).is_some_and(|run| run.start < id);
            spans.push(if is_within_fold { before } else { before.end..before.end + count });
        }
        let mut grid = Self {
            columns: rows.iter().map(|row| word_columns(&spans, &folds, &row.tree.words)).collect(),
            routes: rows.iter().map(routes).collect(),
            is_right_to_left: is_right_to_left(gold),
            spans,
            folds,
            edges: Vec::new(),
            width: 0.0,
        };
        grid.place_columns(gold, rows, lines);
        grid
    }

    fn place_columns(&mut self, gold: &TreeView, rows: &[Row<'_>], lines: &[Line<'_>]) {
        let count = self.spans.last().map_or(0, |last| last.end);
        let mut widths = vec![PORT; count];
        let mut widen = |columns: Range<usize>, width: f64| {
            let each = (width + GAP) / columns.len() as f64 - GAP;
            widths[columns].iter_mut().for_each(|current| *current = current.max(each));
        };
        // For each column: an earlier column, and how far apart their centres must be.
        let mut spacings: Vec<Vec<(usize, f64)>> = vec![Vec::new(); count];
        for remark in lines.iter().flat_map(|line| &line.remarks) {
            for (text, _) in &remark.parts {
                widen(self.gold_columns(remark.id, remark.id), text_width(&shown_remark(text), REMARK_SIZE));
            }
        }
        for ((row, columns), routes) in rows.iter().zip(&self.columns).zip(&self.routes) {
            for (word, word_columns) in row.tree.words.iter().zip(columns) {
                match self.folds.around(word.anchor) {
                    None => widen(word_columns.clone(), text_width(&shown_form(word), WORD_SIZE)),
                    Some(run) if run.start == word.anchor => {
                        fold_lines(gold, run)
                            .iter()
                            .for_each(|line| widen(word_columns.clone(), text_width(line, LABEL_SIZE)));
                    }
                    Some(_) => {}
                }
            }
            for (phrase, _) in &row.brackets {
                let width = 1.08 * text_width(&excerpt(&phrase.label), LABEL_SIZE);
                widen(columns[phrase.start - 1].start..columns[phrase.end - 1].end, width + 4.0);
            }
            for difference in row.predicates().flat_map(|bars| &bars.differences) {
                let width = text_width(&difference_caption(difference), LABEL_SIZE) + dots_width(&difference.by);
                widen(self.gold_columns(difference.argument.start, difference.argument.end), width);
            }
            for proposition in row.predicates().map(|bars| bars.proposition).filter(|proposition| !proposition.is_frame)
            {
                // A page puts the menu of its senses there.
                let sense = proposition
                    .roleset
                    .as_deref()
                    .map_or(0.0, |roleset| text_width(&excerpt(roleset), LABEL_SIZE) + 18.0);
                widen(columns[proposition.predicate - 1].clone(), sense);
            }
            for argument in row.predicates().flat_map(|bars| &bars.proposition.arguments) {
                let room_for_meaning = text_width(argument.gloss(), LABEL_SIZE).min(96.0);
                widen(
                    columns[argument.start - 1].start..columns[argument.end - 1].end,
                    1.08 * text_width(&role_caption(argument), LABEL_SIZE).max(room_for_meaning),
                );
            }
            for (arc, route) in row.arcs.iter().zip(routes) {
                widen(columns[arc.word].clone(), 2.0 * route.word_offset.abs());
                let Some(head) = arc.head else {
                    widen(columns[arc.word].clone(), label_width(arc) + 2.0 * route.word_offset.abs());
                    continue;
                };
                widen(columns[head].clone(), 2.0 * route.head_offset.abs());
                let lost = if head < arc.word {
                    route.head_offset - route.word_offset
                } else {
                    route.word_offset - route.head_offset
                };
                spacings[columns[head.max(arc.word)].start]
                    .push((columns[head.min(arc.word)].end - 1, label_width(arc) + LABEL_MARGIN + lost));
            }
        }
        let mut right = MARGIN - GAP;
        for (width, spacings) in widths.into_iter().zip(spacings) {
            let needed = spacings.iter().map(|&(earlier, distance)| {
                f64::midpoint(self.edges[earlier].left, self.edges[earlier].right) + distance - width / 2.0
            });
            let left = needed.fold(right + GAP, f64::max);
            right = left + width;
            self.edges.push(Edges { left, right });
        }
        self.width = right + MARGIN;
    }

    /// The columns of gold's words `first` to `last`, by their ids.
    pub fn gold_columns(&self, first: usize, last: usize) -> Range<usize> {
        self.spans[first - 1].start..self.spans[last - 1].end
    }

    /// A place measured from where the text begins, as a place on the page.
    pub fn x(&self, along: f64) -> f64 {
        if self.is_right_to_left { self.width - along } else { along }
    }

    /// Where some columns begin and end, measured from where the text begins.
    pub fn extent(&self, columns: &Range<usize>) -> (f64, f64) {
        (self.edges[columns.start].left, self.edges[columns.end - 1].right)
    }

    /// The middle of the gap between two columns that is nearest to a place. Both are measured from where the text begins.
    pub fn gap_near(&self, along: f64) -> Option<f64> {
        let gaps = self.edges.windows(2).map(|pair| f64::midpoint(pair[0].right, pair[1].left));
        gaps.min_by(|one, other| (one - along).abs().total_cmp(&(other - along).abs()))
    }

    pub fn centre(&self, columns: &Range<usize>) -> f64 {
        let (start, end) = self.extent(columns);
        f64::midpoint(start, end)
    }
}

fn is_right_to_left(gold: &TreeView) -> bool {
    let direction = |c: char| match bidi_class(c) {
        BidiClass::R | BidiClass::AL => Some(1),
        BidiClass::L => Some(-1),
        _ => None,
    };
    gold.words.iter().filter_map(|word| word.form.chars().find_map(direction)).sum::<i64>() > 0
}

/// Each word's columns. A word that merges several gold words extends to where the next word begins.
fn word_columns(spans: &[Range<usize>], folds: &Folds, words: &[WordView]) -> Vec<Range<usize>> {
    let mut columns: Vec<Range<usize>> = Vec::with_capacity(words.len());
    for (index, word) in words.iter().enumerate() {
        let gold_span = &spans[word.anchor - 1];
        if folds.around(word.anchor).is_some() {
            columns.push(gold_span.clone());
            continue;
        }
        let start = columns.last().map_or(0, |before| before.end).max(gold_span.start);
        let end = match words.get(index + 1) {
            Some(next) if next.anchor == word.anchor => start + 1,
            _ if word.gold.is_some() => gold_span.end,
            next => spans[next.map_or(spans.len(), |next| next.anchor - 1) - 1].end,
        };
        columns.push(start..end);
    }
    columns
}

/// The highest arc's level over each stretch of gaps between words, by where the stretch begins.
#[derive(Default)]
struct Skyline(BTreeMap<usize, usize>);

impl Skyline {
    fn level_at(&self, gap: usize) -> usize {
        self.0.range(..=gap).next_back().map_or(0, |(_, &level)| level)
    }

    /// Puts an arc just above all that it passes over, and returns its level.
    fn build_over(&mut self, gaps: Range<usize>) -> usize {
        if gaps.is_empty() {
            return 1;
        }
        let first = self.level_at(gaps.start);
        let after = self.level_at(gaps.end);
        let level = 1 + self.0.extract_if(gaps.clone(), |_, _| true).map(|(_, level)| level).fold(first, usize::max);
        self.0.extend([(gaps.start, level), (gaps.end, after)]);
        level
    }
}

/// One end of an arc at a word. The order of the fields sorts a word's ends from first to last.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct ArcEnd {
    /// Where the other end is: -1 before the word, 1 after it, and 0 for a stem.
    side: i64,
    order_on_side: i64,
    arc: usize,
    is_head: bool,
}

/// Shorter arcs are placed first, each just above whatever it passes over. Stems rise above them all.
fn routes(row: &Row<'_>) -> Vec<Route> {
    let arcs = &row.arcs;
    let words = row.tree.words.len();
    let mut routes = vec![Route::default(); arcs.len()];
    let span = |index: usize| arcs[index].head.map(|head| head.min(arcs[index].word)..head.max(arcs[index].word));
    let mut order: Vec<usize> = (0..arcs.len()).collect();
    order.sort_by_key(|&index| span(index).map_or(usize::MAX, |gaps| gaps.len()));
    let mut skyline = Skyline::default();
    let mut highest = 0;
    let mut stems = vec![0; words];
    for index in order {
        if let Some(gaps) = span(index) {
            routes[index].level = skyline.build_over(gaps);
            highest = highest.max(routes[index].level);
        } else {
            stems[arcs[index].word] += 1;
            routes[index].level = highest + stems[arcs[index].word];
        }
    }

    // At each word the higher arcs end nearer the middle, so that arcs which nest do not cross.
    let mut ends: Vec<Vec<ArcEnd>> = vec![Vec::new(); words];
    for (index, arc) in arcs.iter().enumerate() {
        let level = routes[index].level as i64;
        let side = arc.head.map_or(0, |head| if head < arc.word { -1 } else { 1 });
        ends[arc.word].push(ArcEnd { side, order_on_side: -side * level, arc: index, is_head: false });
        if let Some(head) = arc.head {
            ends[head].push(ArcEnd { side: -side, order_on_side: side * level, arc: index, is_head: true });
        }
    }
    for mut at_word in ends {
        at_word.sort_unstable();
        for (place, end) in at_word.iter().enumerate() {
            let offset = PORT * (place as f64 - (at_word.len() - 1) as f64 / 2.0);
            if end.is_head {
                routes[end.arc].head_offset = offset;
            } else {
                routes[end.arc].word_offset = offset;
            }
        }
    }
    routes
}
