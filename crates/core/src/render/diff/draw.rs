//! One row of the diff as SVG. Line style and text carry the meaning as well as colour.

use std::ops::Range;

use super::grid::{DOT, GAP, Grid, LABEL_SIZE, MOST_DOTS, Route, WORD_SIZE, fold_lines, label_width, shown_form};
use super::rows::{Arc, Kind, Row, describe};
use crate::corpus::{counted, excerpt};
use crate::eval::view::roles::PropositionView;
use crate::eval::view::sentence::{TreeView, WordView};
use crate::render::svg::{COLOURS, INK, QUIET, Xml, put};

pub(super) const LEVEL: f64 = 19.0;
/// Arcs below the words have their systems' dots under their labels.
const LEVEL_BELOW: f64 = 24.0;
pub(super) const LABEL_HEIGHT: f64 = 14.0;
const CORNER: f64 = 5.0;
pub(super) const WRONG: &str = "#c4281c";
const MARKED: &str = "#ffe9a3";
pub(super) const RELABELLED: &str = "#a55a00";
pub(super) const EXPECTED: &str = "#1d7a46";

type PredicateControl<'a> = &'a dyn Fn(&PropositionView) -> Option<String>;

/// What only a page adds to a drawing.
#[derive(Default)]
pub struct Decorations<'a> {
    /// The ids of the gold words to highlight.
    pub marked: &'a [usize],
    /// Where a click on a gold word leads, by its id.
    pub word_href: Option<&'a dyn Fn(usize) -> String>,
    /// Where a click on a fold leads, by the id of its first word.
    pub fold_href: Option<&'a dyn Fn(usize) -> String>,
    /// HTML to lay over a predicate's mark in the first row.
    pub predicate_control: Option<PredicateControl<'a>>,
    /// Makes each word a button, for the editor.
    pub is_editable: bool,
}

pub(super) struct Painter<'a> {
    pub svg: String,
    pub grid: &'a Grid,
    pub row: &'a Row<'a>,
    pub columns: &'a [Range<usize>],
    pub routes: &'a [Route],
    /// Every tree of the sentence.
    pub trees: &'a [TreeView],
    pub decorations: &'a Decorations<'a>,
    /// Where the arcs meet the words.
    pub floor: f64,
}

pub(super) fn colour(tree: &TreeView) -> &'static str {
    tree.place.map_or(QUIET, |place| COLOURS[place % COLOURS.len()])
}

/// An attribute by which a page's script finds the marks of one tree.
pub(super) fn tree_list(name: &str, by: &[usize]) -> String {
    if by.is_empty() {
        return String::new();
    }
    format!(r#" data-{name}="{}""#, by.iter().map(usize::to_string).collect::<Vec<_>>().join(" "))
}

pub(super) struct ArcStyle {
    pub class: &'static str,
    pub line_colour: &'static str,
    pub text_colour: &'static str,
    /// The line's further attributes.
    pub stroke: &'static str,
}

pub(super) fn style(kind: Kind) -> ArcStyle {
    match kind {
        Kind::Gold => ArcStyle { class: "gold", line_colour: QUIET, text_colour: INK, stroke: r#"stroke-width="1.2""# },
        Kind::Disputed => {
            ArcStyle { class: "gold disputed", line_colour: INK, text_colour: INK, stroke: r#"stroke-width="1.9""# }
        }
        Kind::Right => {
            ArcStyle { class: "right", line_colour: "#a6afbb", text_colour: QUIET, stroke: r#"stroke-width="1""# }
        }
        Kind::Unscored => ArcStyle {
            class: "unscored",
            line_colour: "#a6afbb",
            text_colour: QUIET,
            stroke: r#"stroke-width="1" stroke-dasharray="1 3""#,
        },
        Kind::Doubtful => ArcStyle {
            class: "doubtful",
            line_colour: RELABELLED,
            text_colour: RELABELLED,
            stroke: r#"stroke-width="1.6" stroke-dasharray="4 2""#,
        },
        Kind::WrongLabel => ArcStyle {
            class: "wrong-label",
            line_colour: RELABELLED,
            text_colour: RELABELLED,
            stroke: r#"stroke-width="1.5""#,
        },
        Kind::WrongHead => {
            ArcStyle { class: "wrong-head", line_colour: WRONG, text_colour: WRONG, stroke: r#"stroke-width="2.2""# }
        }
        Kind::Expected => ArcStyle {
            class: "expected",
            line_colour: EXPECTED,
            text_colour: EXPECTED,
            stroke: r#"stroke-width="1.4" stroke-dasharray="5 3""#,
        },
    }
}

/// Where an arc lies on the page.
struct ArcEnds {
    /// The x of its head's end.
    from: f64,
    /// The x of its word's end.
    to: f64,
    /// The y of its level.
    y: f64,
}

impl Painter<'_> {
    fn levels(&self) -> f64 {
        let brackets = self.row.brackets.iter().map(|&(_, level)| level);
        self.routes.iter().map(|route| route.level).chain(brackets).max().unwrap_or(0) as f64
    }

    /// The words, with their arcs and brackets above them. Returns where the words end.
    pub fn tree(&mut self) -> f64 {
        self.floor = 14.0 + LEVEL * self.levels();
        self.row.tree.words.iter().for_each(|word| self.word(word));
        self.arcs();
        self.row.brackets.iter().for_each(|&(phrase, level)| self.bracket(phrase, level));
        self.breaks();
        self.floor + 29.0
    }

    /// Only the arcs, hanging from `top`. Returns where they end.
    pub fn arcs_below(&mut self, top: f64) -> f64 {
        self.floor = top;
        self.arcs();
        if self.row.arcs.is_empty() { top + 4.0 } else { top + 22.0 + LEVEL_BELOW * self.levels() - 8.0 }
    }

    fn arcs(&mut self) {
        // Every line goes under every label, and errors over what is right.
        let mut arcs: Vec<(&Arc, &Route)> = self.row.arcs.iter().zip(self.routes).collect();
        arcs.sort_by_key(|(arc, _)| matches!(arc.kind, Kind::WrongHead | Kind::WrongLabel | Kind::Disputed));
        arcs.iter().for_each(|(arc, route)| self.line(arc, route));
        arcs.iter().for_each(|(arc, route)| self.label(arc, route));
    }

    pub fn names(&self, by: &[usize]) -> String {
        by.iter().map(|&index| self.trees[index].name.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// A dot in the colour of each of some trees, or their number if they are many.
    pub fn dots(&mut self, by: &[usize], (centre, y): (f64, f64)) {
        if by.len() > MOST_DOTS {
            let place = format!(r#"x="{centre:.1}" y="{}" text-anchor="middle""#, y + 3.0);
            return put!(&mut self.svg, r#"<text {place} font-size="9" fill="{QUIET}">×{}</text>"#, by.len());
        }
        for (place, &index) in by.iter().enumerate() {
            let x = centre + DOT * (place as f64 - (by.len() - 1) as f64 / 2.0);
            put!(&mut self.svg, r#"<circle cx="{x:.1}" cy="{y}" r="2.8" fill="{}"/>"#, colour(&self.trees[index]));
        }
    }

    /// The left edge and the width of some columns on the page, with a little room around them.
    pub fn boxed(&self, columns: &Range<usize>) -> (f64, f64) {
        let (start, end) = self.grid.extent(columns);
        (self.grid.x(start).min(self.grid.x(end)) - 4.0, end - start + 8.0)
    }

    fn fold(&mut self, run: &Range<usize>, columns: &Range<usize>) {
        let (left, width) = self.boxed(columns);
        let top = self.floor + 2.0;
        let gold = &self.trees[0];
        let words: Vec<String> =
            gold.words[run.start - 1..run.end - 1].iter().map(|word| excerpt(&word.form)).collect();
        let (tag, behaviour) = match self.decorations.fold_href {
            Some(href) if self.row.is_gold => ("a", format!(r#"href="{}""#, Xml(&href(run.start)))),
            Some(href) => ("a", format!(r#"href="{}" tabindex="-1""#, Xml(&href(run.start)))),
            None => ("g", r#"role="img""#.to_owned()),
        };
        put!(
            &mut self.svg,
            r##"<{tag} class="fold" data-word="{}" {behaviour}><title>{}, folded: {}</title><rect x="{left:.1}" y="{top}" width="{width:.1}" height="25" rx="4" fill="#eef0f4"/>"##,
            run.start,
            counted(run.len(), "word"),
            Xml(&words.join(" "))
        );
        for (line, y) in fold_lines(gold, run).iter().zip([top + 10.5, top + 21.5]) {
            put!(
                &mut self.svg,
                r#"<text x="{:.1}" y="{y}" text-anchor="middle" font-size="{LABEL_SIZE}" fill="{QUIET}">{}</text>"#,
                left + width / 2.0,
                Xml(line)
            );
        }
        put!(&mut self.svg, "</{tag}>");
    }

    fn word(&mut self, word: &WordView) {
        let columns = &self.columns[word.id - 1];
        let decorations = self.decorations;
        match self.grid.folds.around(word.anchor) {
            Some(run) if run.start == word.anchor => return self.fold(run, columns),
            Some(_) => return,
            None => {}
        }
        let (left, width) = self.boxed(columns);
        let x = self.grid.x(self.grid.centre(columns));
        let top = self.floor + 2.0;
        let is_marked = decorations.marked.binary_search(&word.anchor).is_ok();
        let classes = [("marked", is_marked), ("unscored", !word.scored), ("unmatched", word.gold.is_none())]
            .into_iter()
            .filter(|(_, is_set)| *is_set);
        let classes: String = classes.flat_map(|(class, _)| [" ", class]).collect();
        let known = [&word.lemma, &word.upos, &word.xpos, &word.feats].into_iter().filter(|value| *value != "_");
        let details = [describe(self.row.tree, word)].into_iter().chain(known.cloned()).collect::<Vec<_>>().join(" · ");
        let (tag, behaviour) = match decorations.word_href {
            Some(href) => ("a", format!(r#"href="{}""#, Xml(&href(word.anchor)))),
            None if decorations.is_editable => ("g", r#"role="button""#.to_owned()),
            None => ("g", r#"role="img""#.to_owned()),
        };
        let focus = if self.row.is_gold || decorations.is_editable { 0 } else { -1 };
        let fill = if word.scored { INK } else { QUIET };
        put!(
            &mut self.svg,
            r#"<{tag} class="word{classes}" data-word="{}" tabindex="{focus}" {behaviour}><title>{}</title>"#,
            word.anchor,
            Xml(&details)
        );
        let ground = if is_marked { MARKED } else { "none" };
        put!(&mut self.svg, r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="23" rx="4" fill="{ground}"/>"#);
        put!(
            &mut self.svg,
            r#"<text x="{x:.1}" y="{}" text-anchor="middle" font-size="{WORD_SIZE}" fill="{fill}">{}</text>"#,
            top + 17.0,
            Xml(&shown_form(word))
        );
        // A bracket shows the stretch of a word that is split or merged.
        if word.gold.is_none() || columns.len() > 1 {
            let (class, colour) = if word.gold.is_none() { ("resplit", WRONG) } else { ("stretch", QUIET) };
            put!(
                &mut self.svg,
                r#"<path class="{class}" d="M{:.1} {}v4h{:.1}v-4" fill="none" stroke="{colour}" stroke-width="1.4"/>"#,
                left + 1.0,
                top + 22.0,
                width - 2.0
            );
        }
        put!(&mut self.svg, "</{tag}>");
    }

    fn ends(&self, arc: &Arc, route: &Route) -> ArcEnds {
        let x = |word: usize, offset: f64| self.grid.x(self.grid.centre(&self.columns[word]) + offset);
        let to = x(arc.word, route.word_offset);
        let level = route.level as f64;
        let y =
            if self.row.is_below { self.floor + LEVEL_BELOW * level - 4.0 } else { self.floor - 4.0 - LEVEL * level };
        ArcEnds { from: arc.head.map_or(to, |head| x(head, route.head_offset)), to, y }
    }

    /// The attributes by which a page's script finds an arc's word and trees.
    fn data_attributes(arc: &Arc) -> String {
        let trees = tree_list(if arc.kind == Kind::Disputed { "against" } else { "by" }, &arc.by);
        format!(r#"data-word="{}"{trees}"#, arc.anchor)
    }

    fn title(&self, arc: &Arc) -> String {
        if !self.row.is_below {
            return String::new();
        }
        let form = |position: usize| excerpt(&self.row.tree.words[position].form);
        let head = arc.head.map_or(String::new(), |head| format!(" of {}", form(head)));
        format!("<title>{}</title>", Xml(&format!("{}: {}{head} · {}", form(arc.word), arc.label, self.names(&arc.by))))
    }

    fn line(&mut self, arc: &Arc, route: &Route) {
        let ArcEnds { from, to, y } = self.ends(arc, route);
        let ArcStyle { class, line_colour: colour, stroke, .. } = style(arc.kind);
        let floor = self.floor;
        // Towards the words.
        let down = if self.row.is_below { -1.0 } else { 1.0 };
        let turn = CORNER.copysign(to - from);
        let corner = down * CORNER;
        let end = floor - down * 4.0;
        let path = match arc.head {
            Some(_) => format!(
                "M{from:.1} {floor}V{}q0 {up} {turn} {up}H{:.1}q{turn} 0 {turn} {corner}V{end}",
                y + corner,
                to - turn,
                up = -corner
            ),
            None => format!("M{to:.1} {y}V{end}"),
        };
        let stroke = if self.row.is_below {
            format!(r#"stroke-width="{:.1}""#, 1.2 + 2.6 * (arc.by.len() - 1) as f64 / (self.trees.len() - 1) as f64)
        } else {
            stroke.to_owned()
        };
        let attributes = Self::data_attributes(arc);
        let title = self.title(arc);
        put!(
            &mut self.svg,
            r#"<g class="arc {class}" {attributes}>{title}<path class="line" d="{path}" fill="none" stroke="{colour}" {stroke}/>"#
        );
        put!(
            &mut self.svg,
            r#"<path class="tip" d="M{to:.1} {}l-3 {}h6z" fill="{colour}"/></g>"#,
            floor + down,
            -6.0 * down
        );
    }

    fn label(&mut self, arc: &Arc, route: &Route) {
        if arc.caption().is_empty() && !self.row.is_below {
            return;
        }
        let ArcEnds { from, to, y } = self.ends(arc, route);
        let ArcStyle { class, text_colour: colour, .. } = style(arc.kind);
        let width = label_width(arc);
        // On a long arc the label stays near its word, where a reader who has scrolled there can see it.
        let x = to + ((from - to) / 2.0).clamp(-width / 2.0 - 120.0, width / 2.0 + 120.0);
        let weight = if matches!(arc.kind, Kind::WrongHead | Kind::WrongLabel | Kind::Disputed) { 700 } else { 400 };
        let attributes = Self::data_attributes(arc);
        let title = self.title(arc);
        put!(&mut self.svg, r#"<g class="label {class}" {attributes} aria-hidden="true">{title}"#);
        put!(
            &mut self.svg,
            r##"<rect x="{:.1}" y="{}" width="{width:.1}" height="{}" rx="3" fill="#fff"/>"##,
            x - width / 2.0,
            y - LABEL_HEIGHT / 2.0,
            LABEL_HEIGHT + if self.row.is_below { 7.0 } else { 0.0 }
        );
        put!(
            &mut self.svg,
            r#"<text x="{x:.1}" y="{}" text-anchor="middle" font-size="{LABEL_SIZE}" font-weight="{weight}" fill="{colour}">{}"#,
            y + 3.5,
            Xml(&arc.label)
        );
        if let Some(expected) = &arc.expected {
            put!(&mut self.svg, r#"<tspan font-weight="400" fill="{EXPECTED}"> ≠ {}</tspan>"#, Xml(expected));
        }
        self.svg += "</text>";
        if self.row.is_below {
            self.dots(&arc.by, (x, y + 10.0));
        }
        self.svg += "</g>";
    }

    /// Marks where a system's sentence breaks are not gold's.
    fn breaks(&mut self) {
        let words = &self.row.tree.words;
        let floor = self.floor;
        let grid = self.grid;
        let mut note = |along: f64, title: &str, text: &str| {
            let x = grid.x(along);
            put!(
                &mut self.svg,
                r#"<text class="break" x="{x:.1}" y="{}" text-anchor="middle" font-size="16" font-weight="700" fill="{WRONG}"><title>{title}</title>{text}</text>"#,
                floor + 19.0
            );
        };
        for (word, columns) in words.iter().zip(self.columns) {
            let (start, _) = grid.extent(columns);
            let before = start - GAP / 2.0;
            match (word.id, word.starts_sentence) {
                (1, false) => note(before - 2.0, "The system's sentence began earlier", "…"),
                (2.., true) => note(before, "The system begins a new sentence here", "‖"),
                _ => {}
            }
        }
        if self.row.tree.runs_on {
            note(grid.width - 8.0, "The system's sentence goes on", "…");
        }
    }
}
