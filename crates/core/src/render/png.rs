//! Rasterises a drawing.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use resvg::{tiny_skia, usvg};

use super::Drawing;

/// One font is compiled in, so that a bare container can draw text. The system's supply other scripts.
static FONTS: LazyLock<usvg::FontdbResolver> = LazyLock::new(|| {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(dejavu::sans::regular().to_vec());
    fonts.load_font_data(dejavu::sans::bold().to_vec());
    fonts.load_system_fonts();
    usvg::FontdbResolver::new(|| fonts)
});

/// Twice the drawing's size, or less where that would be unmanageably large.
pub fn png(drawing: &Drawing) -> Result<Vec<u8>> {
    const MOST_PIXELS: f64 = 24e6;
    const LONGEST_SIDE: f64 = 16e3;
    let width = drawing.width.ceil();
    let height = drawing.height.ceil();
    let scale = (MOST_PIXELS / (width * height)).sqrt().min(LONGEST_SIDE / width.max(height)).min(2.0);
    let tree = usvg::Tree::from_str(
        &drawing.document(),
        &usvg::Options::default(),
        &usvg::Resolvers { font: &*FONTS, ..usvg::Resolvers::default() },
    )?;
    let mut image = tiny_skia::Pixmap::new((width * scale).ceil() as u32, (height * scale).ceil() as u32)
        .context("the drawing is empty")?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale as f32, scale as f32), &mut image.as_mut());
    Ok(image.encode_png()?)
}
