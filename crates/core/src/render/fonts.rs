//! Sets a drawing's text in real fonts, for PNG and PDF.

use std::sync::{Arc, LazyLock};

use resvg::usvg::{self, fontdb};

use super::Drawing;

/// One font is compiled in, so that a bare container can draw text. The system's supply other scripts.
static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_font_data(dejavu::sans::regular().to_vec());
    fonts.load_font_data(dejavu::sans::bold().to_vec());
    fonts.load_system_fonts();
    Arc::new(fonts)
});

pub fn laid_out(drawing: &Drawing) -> Result<usvg::Tree, usvg::Error> {
    let options = usvg::Options { fontdb: Arc::clone(&FONTS), ..usvg::Options::default() };
    usvg::Tree::from_str(&drawing.document(), &options)
}
