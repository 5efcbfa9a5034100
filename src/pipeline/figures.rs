//! A chart or a tree diff as a file.

use std::path::Path;

use super::{Error, Result};
use parselens_core::corpus::{Choice, choice, grouped};
use parselens_core::formats::Limits;
use parselens_core::render::diff::Diff;
use parselens_core::render::{Drawing, pdf, png};

choice! {
    pub enum FigureFormat {
        Svg = "svg",
        Png = "png",
        /// One page that fits the text of an article.
        Pdf = "pdf",
        /// For LaTeX. Its first lines name the packages and the engine that it needs.
        Tikz = "tikz",
    }
}

impl FigureFormat {
    /// The one that a file's name ends in.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::ALL.iter().copied().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
            Self::Tikz => "tex",
        }
    }
}

/// The cost of PNG and PDF is in shaping each piece of text.
fn check_size(drawing: &Drawing, limits: &Limits) -> Result<()> {
    if drawing.text_count() <= limits.png_marks {
        return Ok(());
    }
    let marks = grouped(drawing.text_count());
    let limit = grouped(limits.png_marks);
    Err(Error::TooLarge(format!(
        "this drawing has {marks} words and labels, and --max-png-marks is {limit}; take it as SVG, or one tree of it"
    )))
}

pub fn figure(drawing: &Drawing, format: FigureFormat, limits: &Limits) -> Result<Vec<u8>> {
    match format {
        FigureFormat::Svg => Ok(drawing.document().into_bytes()),
        FigureFormat::Tikz => Ok(drawing.tikz().into_bytes()),
        FigureFormat::Png => check_size(drawing, limits).and_then(|()| png::png(drawing).map_err(Error::Internal)),
        FigureFormat::Pdf => check_size(drawing, limits).and_then(|()| pdf::pdf(drawing).map_err(Error::Internal)),
    }
}

/// `wraps` sets a long sentence on several lines. Unless given, that is done where a paper needs it.
pub fn diff_figure(diff: &Diff<'_>, format: FigureFormat, wraps: Option<bool>, limits: &Limits) -> Result<Vec<u8>> {
    let is_for_paper = matches!(format, FigureFormat::Pdf | FigureFormat::Tikz);
    let wraps = wraps.unwrap_or_else(|| is_for_paper && diff.is_too_wide_for_paper());
    match format {
        FigureFormat::Tikz if wraps => Ok(diff.wrapped_tikz().into_bytes()),
        FigureFormat::Tikz => Ok(diff.tikz().into_bytes()),
        _ if wraps => figure(&diff.wrapped(), format, limits),
        _ => figure(&diff.whole(), format, limits),
    }
}
