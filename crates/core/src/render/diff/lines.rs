//! A system's line in the combined view: a dot under each word that it has right, and what it says of the others.

use super::combined::Line;
use super::draw::{RELABELLED, WRONG};
use super::grid::{Grid, REMARK_SIZE, shown_remark};
use crate::render::svg::{Drawing, QUIET, Xml, put};

pub const HEIGHT: f64 = 24.0;

pub fn draw(line: &Line<'_>, grid: &Grid, words: usize) -> Drawing {
    let label = format!("What {} says of each word", line.tree.name);
    let mut drawing = Drawing { width: grid.width, height: HEIGHT, label, body: String::new() };
    let body = &mut drawing.body;
    if line.is_absent() {
        put!(
            body,
            r#"<text class="right" x="16" y="16" font-size="{REMARK_SIZE}" fill="{QUIET}">lacks this sentence</text>"#
        );
        return drawing;
    }
    let mut remarks = line.remarks.iter().peekable();
    for id in (1..=words).filter(|&id| grid.folds.around(id).is_none_or(|run| run.start == id)) {
        let x = grid.x(grid.centre(&grid.gold_columns(id, id)));
        let Some(remark) = remarks.next_if(|remark| remark.id == id) else {
            put!(body, r##"<circle class="agreed" cx="{x:.1}" cy="{}" r="1.3" fill="#a6afbb"/>"##, HEIGHT / 2.0);
            continue;
        };
        let title = format!("{} · {}", remark.description, line.tree.name);
        put!(body, r#"<g class="remark" role="img" data-word="{id}"><title>{}</title>"#, Xml(&title));
        let heights: &[f64] = if remark.parts.len() > 1 { &[10.0, 21.0] } else { &[15.5] };
        for (index, ((text, is_wrong), y)) in remark.parts.iter().zip(heights).enumerate() {
            let (class, fill) = match (is_wrong, index) {
                (false, _) => ("right", QUIET),
                (true, 0) => ("wrong-head", WRONG),
                (true, _) => ("wrong-label", RELABELLED),
            };
            put!(
                body,
                r#"<text class="{class}" x="{x:.1}" y="{y}" text-anchor="middle" font-size="{REMARK_SIZE}" font-weight="{}" fill="{fill}">{}</text>"#,
                if *is_wrong { 600 } else { 400 },
                Xml(&shown_remark(text))
            );
        }
        body.push_str("</g>");
    }
    drawing
}
