//! Rasterises a drawing.

use anyhow::{Context, Result};
use resvg::tiny_skia;

use super::Drawing;
use super::fonts::laid_out;

/// Twice the drawing's size, or less where that would be unmanageably large.
pub fn png(drawing: &Drawing) -> Result<Vec<u8>> {
    const MOST_PIXELS: f64 = 24e6;
    const LONGEST_SIDE: f64 = 16e3;
    let width = drawing.width.ceil();
    let height = drawing.height.ceil();
    let scale = (MOST_PIXELS / (width * height)).sqrt().min(LONGEST_SIDE / width.max(height)).min(2.0);
    let tree = laid_out(drawing)?;
    let mut image = tiny_skia::Pixmap::new((width * scale).ceil() as u32, (height * scale).ceil() as u32)
        .context("the drawing is empty")?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale as f32, scale as f32), &mut image.as_mut());
    Ok(image.encode_png()?)
}
