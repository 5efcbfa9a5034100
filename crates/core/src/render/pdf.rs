//! A drawing as PDF, with its text kept as text.

use anyhow::{Result, anyhow};

use super::Drawing;
use super::fonts::laid_out;
use pdf_writer::{Content, Name, Pdf, Rect, Ref};
use std::collections::HashMap;

/// An article's text, in points.
const TEXT_WIDTH: f64 = 340.0;
const TEXT_HEIGHT: f64 = 490.0;

/// The scale at which a drawing of this size fits an article's text.
pub fn points_per_pixel(width: f64, height: f64) -> f64 {
    (TEXT_WIDTH / width).min(TEXT_HEIGHT / height).min(0.66)
}

/// How tall a drawing of this width may be on one page, without being made smaller for it.
pub fn page_height(width: f64) -> f64 {
    TEXT_HEIGHT / points_per_pixel(width, 1.0)
}

/// A page for each drawing, of its own shape and small enough for an article's text.
pub fn pdf(drawings: &[Drawing]) -> Result<Vec<u8>> {
    const FIGURE: Name<'_> = Name(b"Figure");
    let mut next = Ref::new(1);
    let mut document = Pdf::new();
    let page_tree = next.bump();
    document.catalog(next.bump()).pages(page_tree);
    let mut pages = Vec::new();
    for drawing in drawings {
        let converted = svg2pdf::to_chunk(&laid_out(drawing)?, svg2pdf::ConversionOptions::default());
        let (chunk, figure) = converted.map_err(|error| anyhow!("{error}"))?;
        let mut renumbered = HashMap::new();
        document.extend(&chunk.renumber(|old| *renumbered.entry(old).or_insert_with(|| next.bump())));
        let scale = points_per_pixel(drawing.width, drawing.height);
        let width = (drawing.width.ceil() * scale) as f32;
        let height = (drawing.height.ceil() * scale) as f32;
        let mut content = Content::new();
        content.transform([width, 0.0, 0.0, height, 0.0, 0.0]).x_object(FIGURE);
        let content_id = next.bump();
        document.stream(content_id, &content.finish());
        let page_id = next.bump();
        pages.push(page_id);
        let mut page = document.page(page_id);
        page.media_box(Rect::new(0.0, 0.0, width, height)).parent(page_tree).contents(content_id);
        page.resources().x_objects().pair(FIGURE, renumbered[&figure]);
    }
    document.pages(page_tree).count(pages.len() as i32).kids(pages);
    Ok(document.finish())
}
