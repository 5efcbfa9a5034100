//! Gold and its systems, judged under one set of settings.

use std::sync::Arc;

use anyhow::Result;
use parselens::pipeline::{self, Upload, gather};
use parselens_core::corpus::listed;
use parselens_core::eval::query::search::{Filter, search};
use parselens_core::eval::{Analysed, Judged, Measure, Report, Section};
use parselens_core::render::answer;
use parselens_core::render::chart::chart;
use parselens_core::render::diff::{self, Diff, Style};
use parselens_core::render::export;
use parselens_core::render::table::Table;
use parselens_core::render::tables::Focus;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::calls::{run, watched};
use crate::errors::{chosen, empty, invalid};
use crate::figures::Figure;
use crate::inputs::{Asked, Given, Input, NamedOptions, limits};
use crate::models::RoleModel;
use crate::{tables, words};
use parselens::pipeline::aids;
use parselens_core::eval::AgreementReport;
use parselens_core::eval::Interest;
use parselens_core::eval::analysis::facet::Facet;

#[pyclass(frozen)]
pub struct Comparison {
    evaluation: Arc<Analysed>,
    measure: Measure,
    /// The files as they were read, for the server. Those on disk may have changed since.
    pub upload: Arc<Upload>,
}

fn open(gold: Option<Input>, systems: Vec<(Option<String>, Input)>) -> Result<Upload> {
    let (names, systems): (Vec<_>, Vec<_>) = systems.into_iter().unzip();
    let has_gold = gold.is_some();
    let inputs: Vec<Input> = gold.into_iter().chain(systems).collect();
    let mut files = gather(inputs.into_par_iter().map(Input::open).collect::<Vec<_>>())?;
    let gold = has_gold.then(|| files.remove(0));
    let names = files.iter().zip(names).filter_map(|(file, name)| Some((file.name.clone(), name?))).collect();
    Ok(Upload { gold, systems: files, names, ..Upload::default() })
}

/// `wanted` may name a facet, and the systems that a table is about.
fn focus<'a>(evaluation: &'a Analysed, measure: Measure, wanted: &NamedOptions) -> Result<Focus<'a>> {
    let mut focus = Focus { is_complete: true, ..Focus::new(evaluation, measure) };
    for (argument, value) in wanted {
        let system = || {
            let names = listed(evaluation.systems.iter().map(Judged::name));
            evaluation.system(value).ok_or_else(|| invalid(argument, format!("'{value}' is not one of {names}")))
        };
        match argument.as_str() {
            "by" => {
                focus.facet = Facet::parse(value).map_err(|why| invalid(argument, why))?;
                aids::check_facet(evaluation, focus.facet)?;
            }
            "first" => focus.first = system()?,
            "second" => focus.second = system()?,
            _ => focus.system = system()?,
        }
    }
    Ok(focus)
}

impl Comparison {
    fn compute<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Analysed, Measure) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let evaluation = Arc::clone(&self.evaluation);
        let measure = self.measure;
        run(py, move || work(&evaluation, measure))
    }
}

#[pymethods]
impl Comparison {
    #[new]
    fn new(
        gold: Option<Given>,
        systems: Vec<(Option<String>, Given)>,
        options: NamedOptions,
        train: Option<Given>,
        constructions: Vec<(String, String)>,
        watcher: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let gold = gold.map(Input::from);
        let systems = systems.into_iter().map(|(name, file)| (name, file.into()));
        let systems = systems.collect();
        let train = train.map(Input::from);
        watched(watcher, move |_| {
            let Asked { settings, measure, choices, .. } = Asked::parse(&options)?;
            let mut upload = Upload { choices, ..open(gold, systems)? };
            upload.aids.constructions = constructions.into_iter().collect();
            if let Some(train) = train {
                upload.aids.frequencies = Some(aids::frequencies(train.open()?, &limits())?.into());
            }
            let evaluation = pipeline::evaluate(upload.clone(), settings, &limits())?;
            pipeline::require_trees(&evaluation)?;
            Ok(Self { evaluation: Arc::new(evaluation), measure, upload: Arc::new(upload) })
        })
    }

    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        self.compute(py, |evaluation, measure| {
            let focus = Focus::new(evaluation, measure);
            let kinds = focus.first_tables().into_iter();
            let shown: Vec<Table> = kinds.filter_map(|kind| focus.table(kind)).collect();
            let mut answer = answer::either(focus);
            for (name, source) in evaluation.comparison.sources().filter(|(_, source)| !source.is_plain_conllu()) {
                answer.scope += &format!(" {name} was read as {}.", source.reading);
            }
            Ok(tables::summary(&answer, &shown, &evaluation.signature(), evaluation.warnings()))
        })
    }

    fn agreement(&self, py: Python<'_>) -> PyResult<String> {
        self.compute(py, |evaluation, measure| {
            Ok(serde_json::to_string(&AgreementReport::new(evaluation, measure.for_words()))?)
        })
    }

    fn report(&self, py: Python<'_>, include: Vec<String>, wanted: NamedOptions) -> PyResult<String> {
        self.compute(py, move |evaluation, measure| {
            let sections: Vec<Section> = include.iter().map(|name| chosen("include", name)).collect::<Result<_>>()?;
            let focus = focus(evaluation, measure, &wanted)?;
            let has = |name: &str| wanted.iter().any(|(argument, _)| argument == name);
            let facets = Vec::from_iter(has("by").then_some(focus.facet));
            let pair = (has("first") || has("second")).then_some([focus.first, focus.second]);
            Ok(serde_json::to_string(&Report::about(
                evaluation,
                &sections,
                measure,
                Interest { pair, facets: &facets },
            ))?)
        })
    }

    fn table(&self, py: Python<'_>, name: String, wanted: NamedOptions) -> PyResult<String> {
        self.compute(py, move |evaluation, measure| {
            let table = focus(evaluation, measure, &wanted)?.table(chosen("table", &name)?);
            Ok(tables::table(&table.unwrap_or_default()).to_string())
        })
    }

    fn latex(&self, py: Python<'_>, name: String, wanted: NamedOptions) -> PyResult<String> {
        self.compute(py, move |evaluation, measure| {
            let table = focus(evaluation, measure, &wanted)?.table(chosen("table", &name)?);
            Ok(export::latex(&table.ok_or_else(|| empty(&name))?, &evaluation.signature()))
        })
    }

    fn chart(&self, py: Python<'_>, name: String, wanted: NamedOptions) -> PyResult<Figure> {
        self.compute(py, move |evaluation, measure| {
            let drawing = chart(focus(evaluation, measure, &wanted)?, chosen("chart", &name)?, &|_| None);
            Ok(Figure::of_chart(drawing.ok_or_else(|| empty(&name))?))
        })
    }

    fn words(&self, py: Python<'_>) -> PyResult<String> {
        self.compute(py, |evaluation, _| Ok(serde_json::to_string(&words::columns(evaluation))?))
    }

    fn search(&self, py: Python<'_>, query: String, sort: String) -> PyResult<String> {
        self.compute(py, move |evaluation, measure| {
            let sort = chosen("sort", &sort)?;
            let metric = measure.for_words();
            let found = search(evaluation, &Filter { query: Some(query), sort, metric, ..Filter::default() })?;
            let items: Vec<_> =
                found.sentences.iter().map(|&sentence| found.item(evaluation, sentence, metric)).collect();
            Ok(serde_json::to_string(&items)?)
        })
    }

    /// `marked` are the ids of the gold words to highlight.
    fn sentence(&self, py: Python<'_>, name: String, marked: Vec<usize>, model: Option<RoleModel>) -> PyResult<Figure> {
        self.compute(py, move |evaluation, _| {
            let sentence = pipeline::view_named(evaluation, &name, &limits())?;
            let roles = model.map(|model| model.on_every_tree(&sentence, evaluation.gold())).transpose()?;
            let drawn = Diff::styled(&sentence, roles.as_ref(), &Style::default());
            Ok(Figure::of_diff(&drawn, &marked, diff::text(&sentence)))
        })
    }
}
