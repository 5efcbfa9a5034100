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
        /// It fits the text of an article, on several pages if it must.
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
fn check_size(drawings: &[Drawing], limits: &Limits) -> Result<()> {
    let marks = drawings.iter().map(Drawing::text_count).sum();
    if marks <= limits.png_marks {
        return Ok(());
    }
    let marks = grouped(marks);
    let limit = grouped(limits.png_marks);
    Err(Error::TooLarge(format!(
        "this drawing has {marks} words and labels, and --max-png-marks is {limit}; take it as SVG, or one tree of it"
    )))
}

pub fn pdf_of_pages(pages: &[Drawing], limits: &Limits) -> Result<Vec<u8>> {
    check_size(pages, limits)?;
    pdf::pdf(pages).map_err(Error::Internal)
}

pub fn figure(drawing: &Drawing, format: FigureFormat, limits: &Limits) -> Result<Vec<u8>> {
    match format {
        FigureFormat::Svg => Ok(drawing.document().into_bytes()),
        FigureFormat::Tikz => Ok(drawing.tikz().into_bytes()),
        FigureFormat::Png => {
            check_size(std::slice::from_ref(drawing), limits).and_then(|()| png::png(drawing).map_err(Error::Internal))
        }
        FigureFormat::Pdf => pdf_of_pages(std::slice::from_ref(drawing), limits),
    }
}

/// `wraps` sets a long sentence on several lines. Unless given, that is done where a paper needs it.
pub fn diff_figure(diff: &Diff<'_>, format: FigureFormat, wraps: Option<bool>, limits: &Limits) -> Result<Vec<u8>> {
    let may_break = wraps != Some(false);
    let is_for_paper = matches!(format, FigureFormat::Pdf | FigureFormat::Tikz);
    let wraps = wraps.unwrap_or_else(|| is_for_paper && diff.is_too_wide_for_paper());
    match format {
        FigureFormat::Tikz if wraps => Ok(diff.wrapped_tikz().into_bytes()),
        FigureFormat::Tikz => Ok(diff.tikz().into_bytes()),
        FigureFormat::Pdf if may_break => {
            pdf_of_pages(&diff.pages(if wraps { diff.wrapped() } else { diff.whole() }), limits)
        }
        _ if wraps => figure(&diff.wrapped(), format, limits),
        _ => figure(&diff.whole(), format, limits),
    }
}
