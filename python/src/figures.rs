//! A tree diff or a chart, in each form that it can be saved in.

use std::sync::Arc;

use parselens::pipeline::figures::{FigureFormat, figure, pdf_of_pages};
use parselens_core::formats::Limits;
use parselens_core::render::Drawing;
use pyo3::prelude::*;

use crate::calls::run;
use parselens_core::render::diff::Diff;

#[pyclass(frozen)]
pub struct Figure {
    drawing: Arc<Drawing>,
    /// The same as it is set on paper.
    pages: Arc<[Drawing]>,
    #[pyo3(get)]
    tikz: String,
    /// What a terminal shows in its place.
    #[pyo3(get)]
    text: String,
}

impl Figure {
    pub fn new(drawing: Drawing, tikz: String, text: String) -> Self {
        Self { pages: Arc::new([drawing.clone()]), drawing: Arc::new(drawing), tikz, text }
    }

    pub fn of_diff(diff: &Diff<'_>, marked: &[usize], text: String) -> Self {
        let is_wide = diff.is_too_wide_for_paper();
        let pages = diff.pages(if is_wide { diff.wrapped() } else { diff.marking(marked) });
        let tikz = if is_wide { diff.wrapped_tikz() } else { diff.tikz() };
        Self { drawing: Arc::new(diff.marking(marked)), pages: pages.into(), tikz, text }
    }

    pub fn of_chart(drawing: Drawing) -> Self {
        let tikz = drawing.tikz();
        let text = drawing.label.clone();
        Self::new(drawing, tikz, text)
    }
}

#[pymethods]
impl Figure {
    fn svg(&self) -> String {
        self.drawing.document()
    }

    fn png(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let drawing = Arc::clone(&self.drawing);
        run(py, move || Ok(figure(&drawing, FigureFormat::Png, &Limits::DEFAULT)?))
    }

    fn pdf(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let pages = Arc::clone(&self.pages);
        run(py, move || Ok(pdf_of_pages(&pages, &Limits::DEFAULT)?))
    }
}
