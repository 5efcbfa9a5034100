//! A tree diff or a chart, in each form that it can be saved in.

use std::sync::Arc;

use parselens::pipeline::figures::{FigureFormat, figure};
use parselens_core::formats::Limits;
use parselens_core::render::Drawing;
use pyo3::prelude::*;

use crate::calls::run;
use parselens_core::render::diff::Diff;

#[pyclass(frozen)]
pub struct Figure {
    drawing: Arc<Drawing>,
    /// The same on several lines, where one is too wide for a paper.
    wrapped: Option<Arc<Drawing>>,
    #[pyo3(get)]
    tikz: String,
    /// What a terminal shows in its place.
    #[pyo3(get)]
    text: String,
}

impl Figure {
    pub fn new(drawing: Drawing, tikz: String, text: String) -> Self {
        Self { drawing: Arc::new(drawing), wrapped: None, tikz, text }
    }

    pub fn of_diff(diff: &Diff<'_>, marked: &[usize], text: String) -> Self {
        if !diff.is_too_wide_for_paper() {
            return Self::new(diff.marking(marked), diff.tikz(), text);
        }
        Self { wrapped: Some(Arc::new(diff.wrapped())), ..Self::new(diff.marking(marked), diff.wrapped_tikz(), text) }
    }

    fn file(&self, py: Python<'_>, format: FigureFormat) -> PyResult<Vec<u8>> {
        let drawing =
            Arc::clone(self.wrapped.as_ref().filter(|_| format == FigureFormat::Pdf).unwrap_or(&self.drawing));
        run(py, move || Ok(figure(&drawing, format, &Limits::DEFAULT)?))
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
        self.file(py, FigureFormat::Png)
    }

    fn pdf(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.file(py, FigureFormat::Pdf)
    }
}
