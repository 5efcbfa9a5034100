//! A drawing as a TikZ picture. It is read from the drawing's own SVG, so the two cannot differ.

use roxmltree::Node;
use svgtypes::{SimplePathSegment as Segment, SimplifyingPathParser};

use super::{escape, unbroken, with_needs};
use crate::render::svg::{Drawing, put};

/// Points for each pixel. At this scale a chart fits the text of an article.
const UNIT: f64 = 0.62;

fn number(node: Node<'_, '_>, name: &str) -> Option<f64> {
    node.attribute(name)?.parse().ok()
}

/// As xcolor takes it without a definition.
fn colour(node: Node<'_, '_>, name: &str) -> Option<String> {
    let svgtypes::Color { red, green, blue, .. } = node.attribute(name)?.parse().ok()?;
    Some(format!("{{rgb,255:red,{red};green,{green};blue,{blue}}}"))
}

/// The options that fill and stroke a shape.
fn paint(node: Node<'_, '_>) -> Vec<String> {
    let mut options = Vec::from_iter(colour(node, "fill").map(|fill| format!("fill={fill}")));
    if let Some(stroke) = colour(node, "stroke") {
        let width = UNIT * number(node, "stroke-width").unwrap_or(1.0);
        options.push(format!("draw={stroke}, line width={width:.2}pt"));
    }
    if node.has_attribute("stroke-dasharray") {
        options.push("densely dashed".to_owned());
    }
    options
}

fn path(data: &str, (left, top): (f64, f64)) -> String {
    let at = |x: f64, y: f64| format!("({:.1},{:.1})", left + x, top + y);
    let step = |segment| match segment {
        Segment::MoveTo { x, y } => at(x, y),
        Segment::LineTo { x, y } => format!("-- {}", at(x, y)),
        Segment::Quadratic { x1, y1, x, y } => format!(".. controls {} .. {}", at(x1, y1), at(x, y)),
        Segment::CurveTo { x1, y1, x2, y2, x, y } => {
            format!(".. controls {} and {} .. {}", at(x1, y1), at(x2, y2), at(x, y))
        }
        Segment::ClosePath => "-- cycle".to_owned(),
    };
    SimplifyingPathParser::from(data).flatten().map(step).collect::<Vec<_>>().join(" ")
}

fn text(node: Node<'_, '_>, x: f64, y: f64) -> String {
    let anchor = match node.attribute("text-anchor") {
        Some("middle") => "base",
        Some("end") => "base east",
        _ => "base west",
    };
    let part = |child: Node<'_, '_>| match child.tag_name().name() {
        "title" => String::new(),
        _ => escape(child.text().unwrap_or_default()),
    };
    let content: String = node.children().map(part).collect();
    let weight = if number(node, "font-weight").is_some_and(|weight| weight > 400.0) { r"\bfseries " } else { "" };
    let scale = UNIT * number(node, "font-size").unwrap_or(12.0) / 10.0;
    let ink = colour(node, "fill").unwrap_or("black".to_owned());
    format!("  \\node[anchor={anchor}, scale={scale:.2}, text={ink}] at ({x:.1},{y:.1}) {{{weight}{content}}};\n")
}

fn translate(node: Node<'_, '_>, (left, top): (f64, f64), picture: &mut String) {
    let value = |name: &str| number(node, name).unwrap_or(0.0);
    let mut options = paint(node);
    let shape = match node.tag_name().name() {
        "text" => return picture.push_str(&text(node, left + value("x"), top + value("y"))),
        "path" => path(node.attribute("d").unwrap_or_default(), (left, top)),
        "circle" => format!("({:.1},{:.1}) circle[radius={}]", left + value("cx"), top + value("cy"), value("r")),
        "rect" if !options.is_empty() => {
            options.push(format!("rounded corners={:.1}pt", UNIT * value("rx")));
            let x = left + value("x");
            let y = top + value("y");
            format!("({x:.1},{y:.1}) rectangle +({},{})", value("width"), value("height"))
        }
        // One within another shows only what lies inside it.
        "svg" if node.parent_element().is_some() => {
            let x = left + value("x");
            let width = value("width");
            let height = value("height");
            put!(picture, "  \\begin{{scope}}\\clip ({x:.1},{top:.1}) rectangle +({width},{height});\n");
            node.children().for_each(|child| translate(child, (x, top), picture));
            return picture.push_str("  \\end{scope}\n");
        }
        _ => {
            let shift: svgtypes::Transform =
                node.attribute("transform").and_then(|transform| transform.parse().ok()).unwrap_or_default();
            for child in node.children().filter(Node::is_element) {
                translate(child, (left + shift.e, top + shift.f), picture);
            }
            return;
        }
    };
    put!(picture, "  \\path[{}] {shape};\n", options.join(", "));
}

/// The picture alone, in a paragraph that fits the page.
pub fn fitted(drawing: &Drawing) -> String {
    let mut picture = format!(
        "\\begin{{tikzpicture}}[x={UNIT}pt, y=-{UNIT}pt, inner sep=0pt, font=\\fontsize{{10}}{{10}}\\selectfont]\n  \\path (0,0) rectangle ({:.0},{:.0});\n",
        drawing.width, drawing.height
    );
    // The markup is our own, with users' text escaped, so it always parses.
    if let Ok(document) = roxmltree::Document::parse(&drawing.inline("")) {
        translate(document.root_element(), (0.0, 0.0), &mut picture);
    }
    unbroken("", &(picture + r"\end{tikzpicture}"))
}

impl Drawing {
    pub fn tikz(&self) -> String {
        with_needs("tikz", &fitted(self))
    }
}
