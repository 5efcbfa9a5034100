//! A drawing as PDF, with its text kept as text.

use std::sync::{Arc, LazyLock};

use anyhow::{Result, anyhow};
use svg2pdf::usvg::{self, fontdb};

use super::Drawing;

/// As for PNG: one font is compiled in, and the system's supply other scripts.
static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_font_data(dejavu::sans::regular().to_vec());
    fonts.load_font_data(dejavu::sans::bold().to_vec());
    fonts.load_system_fonts();
    Arc::new(fonts)
});

/// An article's text, in points.
const TEXT_WIDTH: f64 = 340.0;
const TEXT_HEIGHT: f64 = 490.0;

/// The scale at which a drawing of this size fits an article's text.
pub fn points_per_pixel(width: f64, height: f64) -> f64 {
    (TEXT_WIDTH / width).min(TEXT_HEIGHT / height).min(0.66)
}

/// One page of the drawing's own shape, small enough for an article's text.
pub fn pdf(drawing: &Drawing) -> Result<Vec<u8>> {
    let options = usvg::Options { fontdb: Arc::clone(&FONTS), ..usvg::Options::default() };
    let tree = usvg::Tree::from_str(&drawing.document(), &options)?;
    let page = svg2pdf::PageOptions { dpi: (72.0 / points_per_pixel(drawing.width, drawing.height)) as f32 };
    svg2pdf::to_pdf(&tree, svg2pdf::ConversionOptions::default(), page).map_err(|error| anyhow!("{error}"))
}
