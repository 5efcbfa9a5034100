//! A long sentence on several lines, so that it can be read on paper. An arc that is cut goes on at the same height.

use std::ops::Range;

use roxmltree::{Document, Node};

use super::Diff;
use crate::render::pdf::{page_height, points_per_pixel};
use crate::render::svg::{Drawing, put, text_width};

/// Each line repeats the arcs that cross it, so the cost is bounded by this.
const MOST_LINES: usize = 8;
/// In pixels. Shrunk to the text of an article, a line of this width has words of about 7 points.
const LINE: f64 = 620.0;
/// On either side of a line, for the labels that stand at its ends.
const OVERHANG: f64 = 24.0;

/// The part of a drawing between two places across it.
struct Cut<'a> {
    source: &'a str,
    across: &'a Range<f64>,
    shapes: String,
    /// Texts and dots are never cut. Each goes to the line that has its middle.
    marks: String,
}

impl Cut<'_> {
    fn add(&mut self, node: Node<'_, '_>, (left, top): (f64, f64)) {
        let number = |name: &str| node.attribute(name).and_then(|value| value.parse().ok()).unwrap_or(0.0);
        let markup = &self.source[node.range()];
        let (middle, half) = match node.tag_name().name() {
            "path" | "rect" => {
                return put!(&mut self.shapes, r#"<g transform="translate({left} {top})">{markup}</g>"#);
            }
            "circle" => (left + number("cx"), 0.0),
            "text" => (left + number("x"), text_width(node.text().unwrap_or_default(), number("font-size")) / 2.0),
            _ => {
                let shift: svgtypes::Transform =
                    node.attribute("transform").and_then(|value| value.parse().ok()).unwrap_or_default();
                return node.children().for_each(|child| self.add(child, (left + shift.e, top + shift.f)));
            }
        };
        if self.across.contains(&middle) {
            let inside = middle.min(self.across.end + OVERHANG - half).max(self.across.start - OVERHANG + half);
            put!(&mut self.marks, r#"<g transform="translate({:.1} {top})">{markup}</g>"#, left + inside - middle);
        }
    }
}

/// `None` stands for all of the drawing.
pub(super) fn part(drawing: &Drawing, across: Option<&Range<f64>>) -> Drawing {
    let Some(across) = across else { return drawing.clone() };
    let source = drawing.inline("");
    let mut cut = Cut { source: &source, across, shapes: String::new(), marks: String::new() };
    // The markup is our own, with users' text escaped, so it always parses.
    if let Ok(document) = Document::parse(&source) {
        cut.add(document.root_element(), (0.0, 0.0));
    }
    let width = (across.end - across.start).ceil();
    let height = drawing.height.ceil();
    let Cut { shapes, marks, .. } = cut;
    let body = format!(
        r#"<svg x="{OVERHANG}" width="{width}" height="{height}"><g transform="translate({:.1} 0)">{shapes}</g></svg><g transform="translate({:.1} 0)">{marks}</g>"#,
        -across.start,
        OVERHANG - across.start
    );
    Drawing { width: width + 2.0 * OVERHANG, height: drawing.height, label: drawing.label.clone(), body }
}

impl Diff<'_> {
    /// Whether one line of it would be too small to read in an article.
    pub fn is_too_wide_for_paper(&self) -> bool {
        self.lines_needed() > 1
    }

    pub(super) fn lines_needed(&self) -> usize {
        ((self.grid.width / LINE - 0.15).ceil() as usize).clamp(1, MOST_LINES)
    }

    /// Where each of about `count` lines lies across the drawing, in the order of reading.
    pub(super) fn stretches(&self, count: usize) -> Vec<Option<Range<f64>>> {
        if count < 2 {
            return vec![None];
        }
        let grid = &self.grid;
        let mut cuts = vec![0.0];
        cuts.extend((1..count).filter_map(|line| grid.gap_near(grid.width * line as f64 / count as f64)));
        cuts.push(grid.width);
        cuts.dedup();
        let stretch = |ends: &[f64]| {
            let start = grid.x(ends[0]);
            let end = grid.x(ends[1]);
            Some(start.min(end)..start.max(end))
        };
        cuts.windows(2).map(stretch).collect()
    }

    /// The figure for paper: `whole` if it can be read on one page, and otherwise its trees on as many as they need.
    pub fn pages(&self, whole: Drawing) -> Vec<Drawing> {
        // Words are then of about five points.
        const SMALLEST_SCALE: f64 = 0.33;
        if points_per_pixel(whole.width, whole.height) >= SMALLEST_SCALE {
            return vec![whole];
        }
        let panels = self.panels(&[], self.lines_needed());
        let width = panels.iter().map(|panel| panel.width).fold(0.0, f64::max);
        let legend = self.legend(width);
        let mut pages: Vec<Drawing> = Vec::new();
        for panel in &panels {
            if pages.last().is_none_or(|page| page.height + panel.height + legend.height > page_height(width)) {
                pages.push(Drawing { label: whole.label.clone(), ..Drawing::default() });
            }
            pages.last_mut().into_iter().for_each(|page| page.append(panel, 0.0));
        }
        pages.iter_mut().for_each(|page| page.append(&legend, 0.0));
        pages
    }

    /// The whole figure, on as many lines as give it the largest type on one page.
    pub fn wrapped(&self) -> Drawing {
        let whole = self.whole();
        let scale = |count: usize| {
            let width = whole.width - self.grid.width + self.grid.width / count as f64;
            points_per_pixel(if count > 1 { width + 2.0 * OVERHANG } else { width }, whole.height * count as f64)
        };
        let best = (1..=self.lines_needed()).rev().max_by(|&one, &other| scale(one).total_cmp(&scale(other)));
        match best {
            Some(count) if count > 1 => self.on_lines(&[], count),
            _ => whole,
        }
    }
}
