//! The diff for LaTeX. Plain trees are written for the `tikz-dependency` package, in which they are easy to edit.

use super::Diff;
use super::grid::Route;
use super::rows::{Kind, Row};
use crate::render::latex::{escape, picture, unbroken, with_needs};
use crate::render::svg::{put, text_width};

const PACKAGE: &str = "tikz-dependency";
/// In pixels on a page. That package sets a tree more tightly, so one of this width can still be read on one line.
const WIDEST_PLAIN: f64 = 1100.0;

/// The options of an arc's line, and of its label.
struct ArcOptions {
    edge: &'static str,
    label: &'static str,
}

fn style(kind: Kind) -> ArcOptions {
    match kind {
        Kind::Gold | Kind::Disputed | Kind::Doubtful => ArcOptions { edge: "", label: "" },
        Kind::Right => ArcOptions { edge: "gray", label: "text=gray" },
        Kind::Unscored => ArcOptions { edge: "gray, dotted", label: "text=gray" },
        Kind::WrongLabel => ArcOptions { edge: "orange, thick", label: r"text=orange!70!black, font=\bfseries" },
        Kind::WrongHead => ArcOptions { edge: "red, very thick", label: r"text=red, font=\bfseries" },
        Kind::Expected => ArcOptions { edge: "green!50!black, dashed", label: "text=green!50!black" },
    }
}

fn dependency(row: &Row<'_>, routes: &[Route], is_right_to_left: bool) -> String {
    let words = &row.tree.words;
    let column = |position: usize| if is_right_to_left { words.len() - position } else { position + 1 };
    // In ems: what the label between each word and the one before it needs beyond the words' own widths.
    let mut gaps = vec![0.0_f64; words.len()];
    for arc in &row.arcs {
        if let Some(head) = arc.head.filter(|head| head.abs_diff(arc.word) == 1) {
            let given = (text_width(&words[head].form, 0.7) + text_width(&words[arc.word].form, 0.7)) / 2.0;
            let gap = &mut gaps[column(head).max(column(arc.word)) - 1];
            *gap = gap.max(text_width(&arc.caption(), 0.7) - given + 0.6);
        }
    }
    let mut cells: Vec<String> = words.iter().map(|word| format!("{{{}}}", escape(&word.form))).collect();
    if is_right_to_left {
        cells.reverse();
    }
    let mut text = "\\begin{dependency}\n  \\begin{deptext}[column sep=0.6em]\n    ".to_owned();
    for (index, (cell, gap)) in cells.iter().zip(gaps).enumerate() {
        match (index, gap > 0.05) {
            (0, _) => {}
            (_, true) => put!(&mut text, " \\&[{gap:.1}em] "),
            (_, false) => text += " \\& ",
        }
        text += cell;
    }
    text += " \\\\\n  \\end{deptext}\n";
    for (arc, route) in row.arcs.iter().zip(routes) {
        let ArcOptions { edge, label } = style(arc.kind);
        let caption = escape(&arc.caption());
        // A stem's height is measured from the middle of its word.
        let height = 3.4 * route.level as f64 + if arc.head.is_some() { 0.0 } else { 1.8 };
        let mut options = format!("edge height={height:.1}ex");
        if !edge.is_empty() {
            put!(&mut options, ", edge style={{{edge}}}, label style={{{label}}}");
        }
        match arc.head {
            Some(head) => {
                put!(&mut text, "  \\depedge[{options}]{{{}}}{{{}}}{{{caption}}}\n", column(head), column(arc.word))
            }
            None => put!(&mut text, "  \\deproot[{options}]{{{}}}{{{caption}}}\n", column(arc.word)),
        }
    }
    text + "\\end{dependency}"
}

impl Diff<'_> {
    /// Whether it has only what `tikz-dependency` draws.
    fn is_plain(&self) -> bool {
        let has_only_arcs = |row: &Row<'_>| row.tree.has_arcs() && row.readings.is_empty();
        !self.is_combined() && !self.is_folded() && self.rows.iter().all(has_only_arcs)
    }

    /// As pictures that are all equally wide, so that they are shrunk alike.
    fn pictures(&self, lines: usize) -> String {
        let mut panels = self.panels(&[], lines);
        let width = panels.iter().map(|panel| panel.width).fold(0.0, f64::max);
        panels.iter_mut().for_each(|panel| panel.width = width);
        if let Some(last) = panels.last_mut() {
            last.append(&self.legend(width), 0.0);
        }
        with_needs(PACKAGE, &panels.iter().map(picture::fitted).collect::<String>())
    }

    /// As [`Self::tikz`], but on as many lines as keep it readable.
    pub fn wrapped_tikz(&self) -> String {
        if self.is_plain() && self.grid.width <= WIDEST_PLAIN {
            self.tikz()
        } else {
            self.pictures(self.lines_needed())
        }
    }

    /// Each tree stays with its names, and is shrunk to the page if it must be.
    pub fn tikz(&self) -> String {
        if !self.is_plain() {
            return self.pictures(1);
        }
        let mut text = String::new();
        for (row, routes) in self.rows.iter().zip(&self.grid.routes).filter(|(row, _)| !row.tree.words.is_empty()) {
            text += &unbroken(&escape(&row.title()), &dependency(row, routes, self.is_right_to_left()));
        }
        let key = |(kind, meaning): (Kind, String)| {
            format!("\\tikz[baseline=-0.6ex]{{\\draw[{}] (0,0) -- (1.5em,0);}}~{}", style(kind).edge, escape(&meaning))
        };
        let keys: Vec<String> = self.arc_keys().into_iter().map(key).collect();
        if !keys.is_empty() {
            put!(&mut text, "\n\\nopagebreak{{\\footnotesize\\raggedright {}\\par}}\n", keys.join("\\quad\n"));
        }
        with_needs(PACKAGE, &text)
    }
}
