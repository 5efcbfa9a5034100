//! Adds the built-in parser to a comparison. Only its result is stored, so after a restart it begins again.

use std::sync::Arc;
use std::time::Duration;

use parselens_core::corpus::{Choice, Warning};
use parselens_core::eval::Comparison;
use parselens_core::formats::InputFile;
use parselens_models::parser::Parser;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Job, JobState, Turn, comparison_of, to_json};
use crate::app::{App, Error, Result};
use crate::pipeline::Upload;
use crate::pipeline::language::Languages;
use crate::pipeline::parse::{Batch, ParseFrom, Parsing};
use crate::store::{Change, JobRecord};

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ParseJobRequest {
    /// `words`, the default, keeps gold's words. `lines` splits each of its sentences anew, and `text` its paragraphs.
    pub from: Option<ParseFrom>,
    /// One of the server's parsers; its first unless given.
    pub parser: Option<String>,
    /// Lets an English parser read text that is not English.
    pub any_language: Option<bool>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct ParseJob {
    pub state: JobState,
    /// Gold's words, and about how many of them have been parsed.
    pub words: usize,
    pub parsed: usize,
    /// The systems that it has added.
    pub systems: Vec<String>,
    /// Why it failed.
    pub error: Option<String>,
    #[schema(value_type = Vec<Warning>)]
    pub warnings: Vec<serde_json::Value>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Adding {
    parser: String,
    from: ParseFrom,
    status: ParseJob,
}

pub(super) struct Output {
    /// `None` once all is parsed.
    parsing: Option<Parsing>,
    conllu: Option<String>,
    brackets: Option<String>,
    words: usize,
    spent: Duration,
}

/// Phrase trees can be set only beside the same words, and are worth a place only beside other spans.
fn gets_phrases(comparison: &Comparison, parser: &Parser, from: ParseFrom) -> bool {
    from == ParseFrom::Words && parser.has_phrases() && comparison.layers.iter().any(|layer| layer.source.has_phrases())
}

impl Adding {
    async fn begin(&mut self, app: &App, id: &str) -> Result<Output> {
        let comparison = Arc::clone(&app.load(&app.find(id).await?).await?.comparison);
        let parser = app.parsers.load(Some(&self.parser)).await?.model;
        let from = self.from;
        let conllu = comparison.sources().next().map(|_| String::new());
        let brackets = gets_phrases(&comparison, &parser, from).then(String::new);
        let wants_phrases = brackets.is_some();
        let prepare = move || {
            let parsing = Parsing::of_treebank(parser, "gold", comparison.gold(), from)?.allowing(Languages::Any);
            Ok(if wants_phrases { parsing } else { parsing.without_phrases() })
        };
        let parsing = app.compute(prepare).await?;
        self.status.warnings.clear();
        Ok(Output { parsing: Some(parsing), conllu, brackets, words: 0, spent: Duration::ZERO })
    }

    fn add(&mut self, batch: &Batch, output: &mut Output) {
        if let Some(conllu) = &mut output.conllu {
            conllu.push_str(&batch.conllu());
        }
        if let Some(brackets) = &mut output.brackets {
            brackets.push_str(&batch.brackets());
        }
        output.words += batch.treebank.word_count();
        self.status.parsed = output.words.min(self.status.words);
        self.status.warnings.extend(batch.warnings.iter().map(|warning| serde_json::json!(warning)));
    }

    /// The systems are added and the job is done in one transaction, so a restart cannot add them twice.
    async fn finish(&mut self, app: &App, job: &JobRecord, output: &mut Output) -> Result<()> {
        let name = match self.from {
            ParseFrom::Words => self.parser.clone(),
            from => format!("{}-from-{}", self.parser, from.name()),
        };
        let mut upload = Upload::default();
        upload.systems.extend(output.conllu.as_deref().map(|text| InputFile::new(&format!("{name}.conllu"), text)));
        upload
            .systems
            .extend(output.brackets.as_deref().map(|text| InputFile::new(&format!("{name}-phrases.mrg"), text)));
        let speed = (output.words as f64 / output.spent.as_secs_f64()).round().max(1.0);
        let record = app.find_changeable(comparison_of(job)?).await?;
        let mut changes = app.additions(&record, upload, Some(speed)).await?;
        for change in &changes {
            if let Change::AddFile(file) = change {
                self.status.systems.push(file.name.clone());
            }
        }
        self.status.parsed = self.status.words;
        changes.push(Change::FinishJob { id: job.id, progress: to_json(self)? });
        app.apply(&record, &changes).await?;
        Ok(())
    }
}

impl Job for Adding {
    const KIND: &str = "parse";
    type Memory = Output;

    async fn take_turn(&mut self, app: &App, record: &JobRecord, memory: &mut Option<Output>) -> Result<Turn> {
        let mut output = match memory.take() {
            Some(output) => output,
            None => self.begin(app, comparison_of(record)?).await?,
        };
        let Some(parsing) = output.parsing.take() else {
            self.finish(app, record, memory.insert(output)).await?;
            return Ok(Turn { is_last: true, batch: None });
        };
        let finished = app.parse_queue.next_batch(parsing).await?;
        output.spent += finished.spent;
        if let Some(batch) = finished.gathered {
            self.add(&batch, &mut output);
            output.parsing = Some(finished.rest);
        }
        *memory = Some(output);
        Ok(Turn::default())
    }
}

impl App {
    pub async fn parse_job(&self, id: &str) -> Result<ParseJob> {
        self.find(id).await?;
        let Some(stored) = self.stored_job::<Adding>(Some(id), "").await? else { return Ok(ParseJob::default()) };
        let is_waiting = stored.state == JobState::Running && stored.job.status.parsed == 0;
        let state = if is_waiting { JobState::Queued } else { stored.state };
        Ok(ParseJob { state, error: stored.record.error, ..stored.job.status })
    }

    pub async fn start_parse_job(&self, id: &str, request: ParseJobRequest) -> Result<ParseJob> {
        let comparison = Arc::clone(&self.load(&self.find_changeable(id).await?).await?.comparison);
        let parser = self.parsers.load(request.parser.as_deref()).await?;
        let from = request.from.unwrap_or(ParseFrom::Words);
        let has_trees = comparison.sources().next().is_some();
        let takes_phrases = gets_phrases(&comparison, &parser.model, from) && comparison.layers[0].source.has_words();
        if !has_trees && !takes_phrases {
            let why = "this comparison has no dependency trees, so it takes only phrase trees over its own words, beside others";
            return Err(Error::Invalid(why.to_owned()));
        }
        Languages::new(request.any_language == Some(true)).check_treebank(
            parser.model.is_english,
            &comparison.source.file,
            comparison.gold(),
        )?;
        let status = ParseJob { state: JobState::Queued, words: comparison.gold().word_count(), ..ParseJob::default() };
        let job = Adding { parser: parser.name.to_owned(), from, status };
        let earlier = self.stored_job::<Adding>(Some(id), "").await?;
        let replaced = earlier.filter(|stored| !stored.state.is_active()).map(|stored| stored.record.id);
        if !self.queue_job(Some(id), "", &job, replaced).await? {
            let why = "the parser is already at work on this comparison; wait for it, or cancel it";
            return Err(Error::Invalid(why.to_owned()));
        }
        Ok(job.status)
    }

    /// Nothing of a cancelled job is kept.
    pub async fn cancel_parse_job(&self, id: &str) -> Result<ParseJob> {
        if let Some(stored) = self.stored_job::<Adding>(Some(id), "").await? {
            self.cancel_job(&stored.record).await?;
        }
        self.parse_job(id).await
    }
}
