//! A drawing as PDF, with its text kept as text.

use anyhow::{Result, anyhow};

use super::Drawing;
use super::fonts::laid_out;

/// An article's text, in points.
const TEXT_WIDTH: f64 = 340.0;
const TEXT_HEIGHT: f64 = 490.0;

/// The scale at which a drawing of this size fits an article's text.
pub fn points_per_pixel(width: f64, height: f64) -> f64 {
    (TEXT_WIDTH / width).min(TEXT_HEIGHT / height).min(0.66)
}

/// One page of the drawing's own shape, small enough for an article's text.
pub fn pdf(drawing: &Drawing) -> Result<Vec<u8>> {
    let tree = laid_out(drawing)?;
    let page = svg2pdf::PageOptions { dpi: (72.0 / points_per_pixel(drawing.width, drawing.height)) as f32 };
    svg2pdf::to_pdf(&tree, svg2pdf::ConversionOptions::default(), page).map_err(|error| anyhow!("{error}"))
}
