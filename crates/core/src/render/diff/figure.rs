//! The diff as one figure that can stand alone: each tree under its names, and a legend.

use std::ops::Range;

use super::draw::{ArcStyle, EXPECTED, WRONG, colour, style};
use super::rows::Kind;
use super::wrap::part;
use super::{Combined, Decorations, Diff, Row, lines};
use crate::render::svg::{Drawing, INK, QUIET, RULE, Xml, fitted_names, put, text_width, wrapped};

const NAME_SIZE: f64 = 13.0;
const KEY_SIZE: f64 = 11.0;
const NARROWEST: f64 = 320.0;

/// One item of the legend.
struct Key {
    class: &'static str,
    /// As SVG, drawn from the origin.
    sample: String,
    text: String,
}

fn titled(title: &str, drawing: &Drawing) -> Drawing {
    let mut panel = Drawing { width: drawing.width.max(NARROWEST), height: 4.0, ..Drawing::default() };
    for line in wrapped(title, NAME_SIZE, panel.width * 0.85) {
        panel.height += 17.0;
        panel.width = panel.width.max(1.08 * text_width(&line, NAME_SIZE) + 12.0);
        put!(
            &mut panel.body,
            r#"<text class="name" x="12" y="{}" font-size="{NAME_SIZE}" font-weight="600" fill="{INK}">{}</text>"#,
            panel.height - 3.0,
            Xml(&line)
        );
    }
    panel.append(drawing, 0.0);
    panel
}

impl Diff<'_> {
    fn combined_panel(&self, parts: &Combined, across: Option<&Range<f64>>) -> Drawing {
        let names = fitted_names(self.lines.iter().map(|line| line.tree.name.as_str()), 12.0, 170.0);
        let margin = 24.0 + names.iter().map(|name| text_width(name, 12.0)).fold(0.0, f64::max).ceil();
        let mut panel = Drawing::default();
        panel.append(&part(&parts.trees, across), margin);
        for ((line, name), drawing) in self.lines.iter().zip(&names).zip(&parts.lines) {
            let top = panel.height;
            let middle = panel.height + lines::HEIGHT / 2.0;
            put!(
                &mut panel.body,
                r#"<path class="rule" d="M8 {top}H{:.0}" stroke="{RULE}"/><circle cx="15" cy="{middle}" r="3.5" fill="{}"/><text class="name" x="24" y="{}" font-size="12" fill="{INK}">{}</text>"#,
                panel.width - 8.0,
                colour(line.tree),
                middle + 4.0,
                Xml(name)
            );
            panel.append(&part(drawing, across), margin);
        }
        parts.roles.iter().for_each(|roles| panel.append(&part(roles, across), margin));
        panel
    }

    /// Parts that a page break may come between. Each tree is set on about `count` lines.
    pub(super) fn panels(&self, marked: &[usize], count: usize) -> Vec<Drawing> {
        let decorations = Decorations { marked, ..Decorations::default() };
        let stretches = self.stretches(count);
        let mut panels = Vec::new();
        let mut add = |row: &Row<'_>, draw: &dyn Fn(Option<&Range<f64>>) -> Drawing| {
            for (line, across) in stretches.iter().enumerate() {
                let title = if line == 0 { row.title() } else { format!("{}, continued", row.tree.name) };
                panels.push(titled(&title, &draw(across.as_ref())));
            }
        };
        if let Some(parts) = self.combined(&decorations) {
            add(&self.rows[0], &|across| self.combined_panel(&parts, across));
        }
        for (row, drawing) in self.stacked().iter().zip(self.drawings(&decorations)) {
            add(row, &|across| part(&drawing, across));
        }
        panels
    }

    /// What each kind of arc in the figure means.
    pub(super) fn arc_keys(&self) -> Vec<(Kind, String)> {
        let first = &self.sentence.trees[0].name;
        let (right, wrong) = if first == "gold" { ("right", "wrong") } else { ("agreed", "other") };
        let mut keys = vec![
            (Kind::Right, if self.is_combined() { "all agree" } else { right }.to_owned()),
            (Kind::Disputed, format!("{first}'s arc, disputed")),
            (Kind::WrongHead, format!("{wrong} head")),
            (Kind::Expected, format!("{first}'s arc")),
            (Kind::WrongLabel, format!("{wrong} label")),
            (Kind::Unscored, "not scored".to_owned()),
        ];
        keys.retain(|(kind, _)| self.rows.iter().flat_map(|row| &row.arcs).any(|arc| arc.kind == *kind));
        keys
    }

    fn keys(&self) -> Vec<Key> {
        let line = |(kind, text): (Kind, String)| {
            let ArcStyle { class, line_colour, stroke, .. } = style(kind);
            let sample = format!(r#"<path class="line" d="M0 0h20" stroke="{line_colour}" {stroke}/>"#);
            Key { class, sample, text }
        };
        let bar = |class: &'static str, paint: &str, text: &str| {
            let sample = format!(r#"<rect x="0" y="-5" width="20" height="10" rx="2" {paint}/>"#);
            Key { class, sample, text: text.to_owned() }
        };
        let mut keys: Vec<_> = self.arc_keys().into_iter().map(line).collect();
        let phrases = || self.rows.iter().flat_map(|row| &row.brackets).map(|(phrase, _)| phrase);
        if phrases().any(|phrase| !phrase.is_right) {
            keys.push(line((Kind::WrongHead, "wrong bracket".to_owned())));
        }
        if phrases().any(|phrase| phrase.is_missing) {
            keys.push(line((Kind::Expected, "missed bracket".to_owned())));
        }
        let predicates = || self.rows.iter().flat_map(Row::predicates);
        let differences = || predicates().flat_map(|bars| &bars.differences);
        if predicates().next().is_some() {
            keys.push(bar("bar predicate", &format!(r#"fill="{INK}""#), "predicate"));
            keys.push(bar("bar same", r##"fill="#e8f0fb" stroke="#9dbbe6""##, "its role"));
        }
        if predicates().flat_map(|bars| &bars.proposition.arguments).any(|argument| !argument.as_in_gold)
            || differences().any(|difference| !difference.is_missed)
        {
            keys.push(bar("bar differs", &format!(r##"fill="#fdecea" stroke="{WRONG}""##), "other role"));
        }
        if differences().any(|difference| difference.is_missed) {
            let paint = format!(r#"fill="none" stroke="{EXPECTED}" stroke-dasharray="5 3""#);
            keys.push(bar("bar missing", &paint, "missed role"));
        }
        if self.is_folded() {
            keys.push(bar("fold", r##"fill="#eef0f4""##, "folded words, on which all agree"));
        }
        keys
    }

    /// The keys, and FrameNet's credit where that is due.
    pub(super) fn legend(&self, width: f64) -> Drawing {
        let mut legend = Drawing { width, ..Drawing::default() };
        let mut left = width;
        let credit =
            Key { class: "", sample: String::new(), text: "Frames: FrameNet, framenet.icsi.berkeley.edu".to_owned() };
        for Key { class, sample, text } in self.keys().into_iter().chain(self.has_frames.then_some(credit)) {
            let needed = 38.0 + text_width(&text, KEY_SIZE);
            if left + needed > width {
                left = 12.0;
                legend.height += 18.0;
            }
            put!(
                &mut legend.body,
                r#"<g class="key" transform="translate({left:.0} {})"><g class="sample {class}">{sample}</g><text x="25" y="4" font-size="{KEY_SIZE}" fill="{QUIET}">{}</text></g>"#,
                legend.height - 7.0,
                Xml(&text)
            );
            left += needed;
        }
        legend.height += 6.0;
        legend
    }

    pub fn whole(&self) -> Drawing {
        self.marking(&[])
    }

    /// The whole figure, with the gold words of these ids highlighted.
    pub fn marking(&self, marked: &[usize]) -> Drawing {
        self.on_lines(marked, 1)
    }

    pub(super) fn on_lines(&self, marked: &[usize], count: usize) -> Drawing {
        let mut whole = Drawing { label: self.rows[0].tree.forms().join(" "), ..Drawing::default() };
        self.panels(marked, count).iter().for_each(|panel| whole.append(panel, 0.0));
        whole.append(&self.legend(whole.width), 0.0);
        whole
    }
}
