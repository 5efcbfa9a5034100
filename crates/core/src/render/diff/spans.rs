//! What a row draws over spans of words: phrase brackets above them, and role bars below.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::draw::{ArcStyle, EXPECTED, LABEL_HEIGHT, LEVEL, Painter, WRONG, style, tree_list};
use super::grid::{LABEL_SIZE, difference_caption, dots_width, role_caption};
use super::rows::{Bars, Difference, Kind};
use crate::corpus::excerpt;
use crate::eval::view::roles::{ArgumentView, PropositionView};
use crate::eval::view::sentence::PhraseView;
use crate::render::svg::{INK, QUIET, Xml, fitted, put, text_width};

const BAR: f64 = 32.0;
const FRAME: f64 = 19.0;
const DIFFERENCE: f64 = 18.0;
const BETWEEN: f64 = 3.0;

/// Sorts things with these left edges and widths into as few lanes as hold them side by side, `apart` from each other.
fn lanes(places: &[(f64, f64)], apart: f64) -> Vec<Vec<usize>> {
    let left_of = |index: usize| {
        let (left, _) = places[index];
        left
    };
    let mut order: Vec<usize> = (0..places.len()).collect();
    order.sort_by(|&a, &b| left_of(a).total_cmp(&left_of(b)));
    let mut lanes = Vec::<Vec<usize>>::new();
    let mut ends = BinaryHeap::<Reverse<(i64, usize)>>::new();
    for index in order {
        let (left, width) = places[index];
        let lane = match ends.peek() {
            Some(&Reverse((end, lane))) if end as f64 + apart <= left => {
                ends.pop();
                lane
            }
            _ => {
                lanes.push(Vec::new());
                lanes.len() - 1
            }
        };
        lanes[lane].push(index);
        ends.push(Reverse(((left + width).ceil() as i64, lane)));
    }
    lanes
}

/// Ties a bar to the wrong arc that caused it, so that pointing at either lights both.
fn cause(argument: &ArgumentView) -> String {
    argument
        .cause
        .as_ref()
        .and_then(|cause| cause.words.first())
        .map_or(String::new(), |id| format!(r#" data-word="{id}""#))
}

impl Painter<'_> {
    fn text_of(&self, start: usize, end: usize) -> String {
        self.row.tree.words[start - 1..end]
            .iter()
            .take(40)
            .map(|word| excerpt(&word.form))
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn bracket(&mut self, phrase: &PhraseView, level: usize) {
        let (kind, verdict) = match (phrase.is_missing, phrase.is_right) {
            (true, _) => (Kind::Expected, " (missed)"),
            (_, false) => (Kind::WrongHead, " (wrong)"),
            _ => (Kind::Gold, ""),
        };
        let ArcStyle { class, line_colour: colour, text_colour: ink, stroke } = style(kind);
        let label = excerpt(&phrase.label);
        let (left, width) = self.boxed(&(self.columns[phrase.start - 1].start..self.columns[phrase.end - 1].end));
        let y = self.floor + 8.0 - LEVEL * level as f64;
        let room = 1.08 * text_width(&label, LABEL_SIZE) + 2.0;
        let title = format!("{label}: “{}”{verdict}", self.text_of(phrase.start, phrase.end));
        put!(&mut self.svg, r#"<g class="label bracket {class}" role="img"><title>{}</title>"#, Xml(&title));
        put!(
            &mut self.svg,
            r#"<path class="line" d="M{left:.1} {}v-7h{width:.1}v7" fill="none" stroke="{colour}" {stroke}/>"#,
            y + 7.0
        );
        put!(
            &mut self.svg,
            r##"<rect x="{:.1}" y="{}" width="{room:.1}" height="{LABEL_HEIGHT}" fill="#fff"/>"##,
            left + (width - room) / 2.0,
            y - LABEL_HEIGHT / 2.0
        );
        put!(
            &mut self.svg,
            r#"<text x="{:.1}" y="{}" text-anchor="middle" font-size="{LABEL_SIZE}" fill="{ink}">{}</text></g>"#,
            left + width / 2.0,
            y + 3.5,
            Xml(&label)
        );
    }

    /// The left edge and the width of all the words.
    fn breadth(&self) -> (f64, f64) {
        self.boxed(&(self.columns[0].start..self.columns[self.columns.len() - 1].end))
    }

    /// The row's roles, under their model's name where there are two. Returns where they end.
    pub fn roles(&mut self, mut top: f64) -> f64 {
        if self.columns.is_empty() {
            return top;
        }
        for reading in &self.row.readings {
            if let Some(model) = reading.model {
                self.model_heading(model, top);
                top += 24.0;
            }
            let places: Vec<(f64, f64)> = reading.predicates.iter().map(|bars| self.extent(bars)).collect();
            for lane in lanes(&places, 2.0) {
                let ends = lane.into_iter().map(|index| self.predicate(&reading.predicates[index], places[index], top));
                top = ends.fold(top, f64::max) + BETWEEN;
            }
        }
        top
    }

    fn model_heading(&mut self, model: &str, top: f64) {
        let (left, width) = self.breadth();
        put!(
            &mut self.svg,
            r#"<g class="reader"><path d="M{left:.1} {top}h{width:.1}" stroke="{QUIET}" stroke-dasharray="1 3"/><text x="{left:.1}" y="{}" direction="ltr" font-size="12" font-weight="600" fill="{QUIET}">{}</text></g>"#,
            top + 15.0,
            Xml(&fitted(model, 13.0, width))
        );
    }

    /// The predicate's mark: some text on a dark ground, with its left edge and width.
    fn pill(&mut self, proposition: &PropositionView, text: &str, (left, width): (f64, f64), [top, height]: [f64; 2]) {
        let (kind, unknown) = if proposition.is_frame { ("target", "frame") } else { ("predicate", "roleset") };
        put!(
            &mut self.svg,
            r#"<g class="bar predicate" role="img"><title>The {kind} “{}”: {}</title>"#,
            Xml(&self.row.tree.words[proposition.predicate - 1].form),
            Xml(proposition.roleset.as_deref().unwrap_or(&format!("no known {unknown}")))
        );
        put!(
            &mut self.svg,
            r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="{height}" rx="{}" fill="{INK}"/>"#,
            height / 2.0
        );
        put!(
            &mut self.svg,
            r##"<text x="{:.1}" y="{}" text-anchor="middle" font-size="{LABEL_SIZE}" fill="#fff">{}</text></g>"##,
            left + width / 2.0,
            top + height / 2.0 + 4.0,
            Xml(&fitted(text, LABEL_SIZE, width - 2.0))
        );
        let control = self.decorations.predicate_control.filter(|_| self.row.is_gold);
        if let Some(html) = control.and_then(|control| control(proposition)) {
            put!(
                &mut self.svg,
                r#"<foreignObject x="{left:.1}" y="{top}" width="{width:.1}" height="{height}">{html}</foreignObject>"#
            );
        }
    }

    /// The text of a predicate's mark, and its place. A frame's name may be wider than its word.
    fn mark(&self, proposition: &PropositionView) -> (String, (f64, f64)) {
        let word = proposition.predicate - 1;
        let form = &self.row.tree.words[word].form;
        let (left, width) = self.boxed(&self.columns[word]);
        if !proposition.is_frame {
            return (form.clone(), (left, width));
        }
        let text = format!("{}: {}", excerpt(form), proposition.roleset.as_deref().unwrap_or("no frame"));
        let (start, breadth) = self.breadth();
        let room = (text_width(&text, LABEL_SIZE) + 12.0).min(breadth);
        (text, ((left + (width - room) / 2.0).min(start + breadth - room).max(start), room))
    }

    fn argument_place(&self, argument: &ArgumentView) -> (f64, f64) {
        self.boxed(&(self.columns[argument.start - 1].start..self.columns[argument.end - 1].end))
    }

    fn difference_place(&self, difference: &Difference) -> (f64, f64) {
        self.boxed(&self.grid.gold_columns(difference.argument.start, difference.argument.end))
    }

    /// The left edge and the width of all that is drawn for a predicate.
    fn extent(&self, bars: &Bars<'_>) -> (f64, f64) {
        let arguments = bars.proposition.arguments.iter().map(|argument| self.argument_place(argument));
        let others = bars.differences.iter().map(|difference| self.difference_place(difference));
        let (_, (mut left, mut width)) = self.mark(bars.proposition);
        for (other_left, other_width) in arguments.chain(others) {
            let right = (left + width).max(other_left + other_width);
            left = left.min(other_left);
            width = right - left;
        }
        (left, width)
    }

    /// One predicate's mark and bars, and under them the differences. Returns where they end.
    fn predicate(&mut self, bars: &Bars<'_>, (left, width): (f64, f64), mut top: f64) -> f64 {
        let proposition = bars.proposition;
        let (text, place) = self.mark(bars.proposition);
        // A frame element can cover its own target, so the target and its frame get a line above the bars.
        if proposition.is_frame || proposition.arguments.is_empty() {
            self.pill(proposition, &text, place, [top, FRAME]);
            top += FRAME + BETWEEN;
        }
        if !proposition.arguments.is_empty() {
            let middle = top + BAR / 2.0;
            put!(&mut self.svg, r##"<path class="tie" d="M{left:.1} {middle}h{width:.1}" stroke="#a6afbb"/>"##);
            if !proposition.is_frame {
                self.pill(proposition, &text, place, [top + 6.0, 20.0]);
            }
            proposition.arguments.iter().for_each(|argument| self.bar(argument, top));
            top += BAR + BETWEEN;
        }
        let places: Vec<(f64, f64)> =
            bars.differences.iter().map(|difference| self.difference_place(difference)).collect();
        for lane in lanes(&places, 0.0) {
            lane.into_iter().for_each(|index| self.difference(&bars.differences[index], top));
            top += DIFFERENCE + BETWEEN;
        }
        top
    }

    fn difference(&mut self, difference: &Difference, top: f64) {
        let (left, width) = self.difference_place(difference);
        let caption = difference_caption(difference);
        let (class, verdict, ink, paint) = if difference.is_missed {
            ("missing", "Missed", EXPECTED, r#"fill="none" stroke-dasharray="5 3""#)
        } else {
            ("differs", "Not in the reference", WRONG, r##"fill="#fdecea""##)
        };
        let mut title = format!("{verdict}: {}", excerpt(&difference.argument.role));
        if !difference.by.is_empty() {
            title += &format!(" · {}", self.names(&difference.by));
        }
        let attributes = cause(&difference.argument) + &tree_list("by", &difference.by);
        put!(&mut self.svg, r#"<g class="bar {class}" role="img"{attributes}><title>{}</title>"#, Xml(&title));
        put!(
            &mut self.svg,
            r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="{DIFFERENCE}" rx="4" {paint} stroke="{ink}"/>"#
        );
        let centre = left + width / 2.0;
        let dots = dots_width(&difference.by);
        put!(
            &mut self.svg,
            r#"<text x="{:.1}" y="{}" text-anchor="middle" font-size="{LABEL_SIZE}" fill="{ink}">{}</text>"#,
            centre - dots / 2.0,
            top + 13.0,
            Xml(&caption)
        );
        self.dots(&difference.by, (centre + text_width(&caption, LABEL_SIZE) / 2.0 + 2.0, top + DIFFERENCE / 2.0));
        self.svg += "</g>";
    }

    fn bar(&mut self, argument: &ArgumentView, top: f64) {
        let (left, width) = self.argument_place(argument);
        let (class, fill, stroke, ink) = if argument.as_in_gold {
            ("same", "#e8f0fb", "#9dbbe6", INK)
        } else {
            ("differs", "#fdecea", WRONG, WRONG)
        };
        let (rank, fill) = if argument.core == Some(false) { (" peripheral", "#fff") } else { ("", fill) };
        let x = left + width / 2.0;
        let meaning = argument.meaning.as_deref().unwrap_or_default();
        let caption = role_caption(argument);
        let words = self.text_of(argument.start, argument.end);
        let title = match argument.core {
            Some(_) => format!("{caption}, {}: “{words}”. {meaning}", argument.gloss()),
            None => format!("{caption} {meaning}: “{words}”"),
        };
        put!(
            &mut self.svg,
            r#"<g class="bar {class}{rank}" role="img"{}><title>{}</title>"#,
            cause(argument),
            Xml(&title)
        );
        put!(
            &mut self.svg,
            r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="{BAR}" rx="4" fill="{fill}" stroke="{stroke}"/>"#
        );
        let gloss = fitted(argument.gloss(), LABEL_SIZE, width - 2.0);
        let mut write_line = |text: &str, y: f64, weight: u32| {
            put!(
                &mut self.svg,
                r#"<text x="{x:.1}" y="{y}" text-anchor="middle" font-size="{LABEL_SIZE}" font-weight="{weight}" fill="{ink}">{}</text>"#,
                Xml(text)
            );
        };
        write_line(&caption, top + 13.0, 600);
        write_line(&gloss, top + 26.5, 400);
        self.svg += "</g>";
    }
}
