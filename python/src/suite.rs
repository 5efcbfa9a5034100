//! Systems on many treebanks.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use parselens::pipeline::suite::{Plan, SuiteReader};
use parselens_core::eval::suite::{self as scored, Groups, Question};
use parselens_core::render::suite::{SuiteTable, SuiteView};
use parselens_core::render::table::Table;
use pyo3::prelude::*;

use crate::calls::{run, watched};
use crate::errors::{chosen, empty, invalid};
use crate::figures::Figure;
use crate::inputs::{Asked, Given, Input, NamedOptions, limits};
use crate::tables;
use parselens_core::eval::analysis::facet::Facet;

#[pyclass(frozen)]
pub struct Suite(Arc<scored::Suite>);

impl Suite {
    /// `wanted` may name the baseline, and the pair to compare.
    fn viewed<T: Send + 'static>(
        &self,
        py: Python<'_>,
        wanted: NamedOptions,
        work: impl FnOnce(&SuiteView<'_>) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let suite = Arc::clone(&self.0);
        run(py, move || {
            let mut view = SuiteView::new(&suite);
            for (argument, name) in &wanted {
                let system = suite.systems.iter().position(|system| system.name == *name);
                let system = system.ok_or_else(|| invalid(argument, format!("there is no system '{name}'")))?;
                match argument.as_str() {
                    "first" => view.first = system,
                    "second" => view.second = system,
                    _ => view.baseline = Some(system),
                }
                view.is_pair_named |= argument != "baseline";
            }
            work(&view)
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Breakdown {
    by: Option<String>,
    train: Option<PathBuf>,
    constructions: Vec<(String, String)>,
}

#[pymethods]
impl Suite {
    #[new]
    fn new(
        gold: PathBuf,
        runs: Vec<(Option<String>, PathBuf)>,
        groups: Option<Given>,
        keeps_going: bool,
        breakdown: Breakdown,
        options: NamedOptions,
        watcher: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let groups = groups.map(Input::from);
        watched(watcher, move |progress| {
            let Asked { settings, measure, missing, choices } = Asked::parse(&options)?;
            let limits = limits();
            let runs: Vec<_> = runs.iter().map(|(name, path)| (name.as_deref(), path.as_path())).collect();
            let mut plan = Plan::of_paths(&gold, &runs, &limits)?;
            let groups = match groups {
                Some(input) => plan.groups(&input.open()?, &limits)?,
                None => Groups::new(),
            };
            progress.expect(plan.treebanks.len());
            let reading = SuiteReader { choices: &choices, limits: &limits, keeps_going, keep: &|_| Ok(()) };
            let facet = breakdown.by.map(|name| Facet::parse(&name).map_err(|why| invalid("by", why))).transpose()?;
            plan.constructions = breakdown.constructions.into_iter().collect();
            if let Some(path) = &breakdown.train {
                plan.find_training(path, &limits)?;
            }
            let question = Question { options: settings, measure, missing, facets: Vec::from_iter(facet) };
            Ok(Self(Arc::new(reading.score(plan, question, &groups, || progress.advance(1))?)))
        })
    }

    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        self.viewed(py, Vec::new(), |view| {
            let shown: Vec<Table> = SuiteTable::FIRST.iter().filter_map(|&kind| view.table(kind)).collect();
            Ok(tables::summary(&view.answer(), &shown, &view.suite.signature(), &view.warnings()))
        })
    }

    fn report(&self, py: Python<'_>, has_kinds: bool, wanted: NamedOptions) -> PyResult<String> {
        self.viewed(py, wanted, move |view| Ok(serde_json::to_string(&view.report(has_kinds))?))
    }

    fn table(&self, py: Python<'_>, name: String, wanted: NamedOptions) -> PyResult<String> {
        self.viewed(py, wanted, move |view| {
            Ok(tables::table(&view.table(chosen("table", &name)?).unwrap_or_default()).to_string())
        })
    }

    fn latex(&self, py: Python<'_>, name: String, wanted: NamedOptions) -> PyResult<String> {
        self.viewed(py, wanted, move |view| {
            let kind = chosen("table", &name)?;
            Ok(view.latex(kind, &view.table(kind).ok_or_else(|| empty(&name))?))
        })
    }

    fn chart(&self, py: Python<'_>, wanted: NamedOptions) -> PyResult<Figure> {
        self.viewed(py, wanted, |view| Ok(Figure::of_chart(view.chart().ok_or_else(|| empty("chart"))?)))
    }
}
