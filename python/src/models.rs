//! The parser and the role labeller.

use std::sync::Arc;

use anyhow::Result;
use parselens::pipeline::FileReader;
use parselens::pipeline::parse::card::usual_model;
use parselens::pipeline::parse::document::{self, Labelling};
use parselens::pipeline::parse::{Batch, Parsing};
use parselens::pipeline::roles::file::{check_lengths, described, label_treebank, sentences_of};
use parselens::pipeline::roles::plan;
use parselens::pipeline::roles::sentence::{Question, RoleOptions};
use parselens_core::corpus::{Treebank, Trust, Warning};
use parselens_core::eval::view::roles::SentenceRoles;
use parselens_core::eval::view::sentence::SentenceView;
use parselens_core::formats::{self, Side};
use parselens_models::nn::Host;
use parselens_models::{parser, srl};
use pyo3::prelude::*;
use serde_json::json;

use crate::calls::{run, watched};
use crate::errors::{chosen, invalid, to_python};
use crate::inputs::{Asked, Given, Input, NamedOptions, limits};
use parselens::pipeline::language::Languages;
use parselens::pipeline::models::Loadable;
use parselens::pipeline::parse::rows;

/// How much is done between two looks at whether the caller still waits.
const BATCH_WORDS: usize = 8_000;
const BATCH_SENTENCES: usize = 400;

#[pyfunction]
pub fn settle_threads() {
    parselens_models::nn::settle_threads();
}

fn open_host(device: &str) -> Result<Host> {
    Host::open(chosen("device", device)?)
}

#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct RoleModel {
    name: String,
    model: Arc<srl::Model>,
    trust: Trust,
    languages: Languages,
}

impl RoleModel {
    pub fn on_every_tree(&self, sentence: &SentenceView, gold: &Treebank) -> Result<SentenceRoles> {
        let options = RoleOptions { trust: self.trust, languages: self.languages, ..RoleOptions::default() };
        let survey = plan::survey(&self.model, &sentence.trees[0].words)?;
        let question = Question::new(&self.model, gold, sentence, &survey, &options)?;
        let labelled = self.model.labeller.label(&question.plan.requests)?;
        Ok(question.answer(&self.name, &labelled))
    }
}

#[pymethods]
impl RoleModel {
    #[new]
    fn new(py: Python<'_>, name: String, device: String) -> PyResult<Self> {
        run(py, move || {
            let folder = srl::Model::find(&name).map_err(|why| invalid("model", why))?;
            let model = Arc::new(srl::Model::load(&folder, &open_host(&device)?, None)?);
            Ok(Self { name, model, trust: Trust::Follow, languages: Languages::default() })
        })
    }

    fn with_choices(&self, trust: &str, any_language: bool) -> PyResult<Self> {
        Ok(Self {
            trust: chosen("trust", trust).map_err(to_python)?,
            languages: Languages::new(any_language),
            ..self.clone()
        })
    }

    fn label(&self, trees: Given, options: NamedOptions, watcher: &Bound<'_, PyAny>) -> PyResult<String> {
        let Self { model, trust, languages, .. } = self.clone();
        let input = Input::from(trees);
        watched(watcher, move |progress| {
            let choices = Asked::parse(&options)?.choices;
            let limits = limits();
            let file = formats::single(input.open()?, &limits)?;
            let mut read = FileReader::new(&choices, &limits, 0).read(&file, Side::System { gold: None })?;
            let bare = sentences_of(&read.treebank);
            let mut sentences = Vec::new();
            check_lengths(&file.name, &bare, limits.role_words)?;
            read.warnings.extend(languages.check_corpus(model.is_english, &file.name, &bare)?);
            progress.expect(bare.len());
            for first in (0..bare.len()).step_by(BATCH_SENTENCES) {
                let labelled =
                    label_treebank(&model, &read.treebank, first..bare.len().min(first + BATCH_SENTENCES), trust)?;
                sentences.extend(labelled.iter().map(|sentence| described(&model, sentence)));
                progress.advance(labelled.len());
            }
            Ok(serde_json::to_string(&(sentences, read.warnings))?)
        })
    }
}

#[pyclass(frozen)]
pub struct Parser {
    name: String,
    parser: Arc<parser::Parser>,
}

#[pymethods]
impl Parser {
    #[new]
    fn new(py: Python<'_>, name: String, device: String) -> PyResult<Self> {
        run(py, move || {
            let folder = parser::Parser::find(&name).map_err(|why| invalid("parser", why))?;
            Ok(Self { parser: Arc::new(parser::Parser::load(&folder, &open_host(&device)?)?), name })
        })
    }

    fn has_phrases(&self) -> bool {
        self.parser.has_phrases()
    }

    fn usual_model(&self) -> &'static str {
        usual_model(&self.name)
    }

    fn parse(&self, text: Given, source: String, any_language: bool, watcher: &Bound<'_, PyAny>) -> PyResult<Parsed> {
        let parser = Arc::clone(&self.parser);
        let input = Input::from(text);
        watched(watcher, move |progress| {
            let from = chosen("from_", &source)?;
            let mut parsing = Parsing::of_file(parser, input.open()?, from, &Default::default(), &limits())?
                .allowing(Languages::new(any_language));
            let mut batches = Vec::new();
            while let Some(batch) = parsing.next_batch(BATCH_WORDS)? {
                progress.advance(batch.treebank.word_count());
                batches.push(batch);
            }
            Ok(Parsed(batches.into()))
        })
    }
}

#[pyclass(frozen)]
pub struct Parsed(Arc<[Batch]>);

#[pymethods]
impl Parsed {
    fn __len__(&self) -> usize {
        self.0.iter().map(|batch| batch.sentences.len()).sum()
    }

    fn warnings(&self) -> String {
        json!(self.0.iter().flat_map(|batch| &batch.warnings).collect::<Vec<_>>()).to_string()
    }

    fn conllu(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.iter().map(Batch::conllu).collect())
    }

    fn brackets(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.iter().map(Batch::brackets).collect())
    }

    /// Returns JSON: the columns, the rows and the warnings.
    fn roles(&self, model: RoleModel, watcher: &Bound<'_, PyAny>) -> PyResult<String> {
        let batches = Arc::clone(&self.0);
        let count = self.__len__();
        watched(watcher, move |progress| {
            let labelling =
                Labelling { model: &model.model, trust: model.trust, longest: formats::Limits::DEFAULT.role_words };
            let mut found = Vec::new();
            let mut warnings = Vec::new();
            progress.expect(count);
            for batch in batches.iter() {
                found.extend(rows::role_rows(batch, labelling)?);
                warnings.extend(labelling.warnings(batch));
                progress.advance(batch.sentences.len());
            }
            Ok(serde_json::to_string(&(rows::COLUMNS, found, warnings))?)
        })
    }

    fn sentences(&self, model: Option<RoleModel>, watcher: &Bound<'_, PyAny>) -> PyResult<String> {
        let batches = Arc::clone(&self.0);
        let count = self.__len__();
        watched(watcher, move |progress| {
            let longest = formats::Limits::DEFAULT.role_words;
            let labelling = model.as_ref().map(|role_model| Labelling {
                model: &role_model.model,
                trust: role_model.trust,
                longest,
            });
            let mut sentences = Vec::new();
            let mut warnings = Vec::<Warning>::new();
            progress.expect(count);
            for batch in batches.iter() {
                sentences.extend(document::sentences(batch, labelling)?);
                warnings.extend(labelling.iter().flat_map(|labelling| labelling.warnings(batch)));
                progress.advance(batch.sentences.len());
            }
            Ok(serde_json::to_string(&(sentences, warnings))?)
        })
    }
}
