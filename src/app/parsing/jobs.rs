//! Adds the built-in parser to comparisons, one at a time. A job takes seconds, so only its result is stored.

use std::ops::ControlFlow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, mpsc, watch};
use utoipa::ToSchema;

use super::queue::Finished;
use crate::app::study::JobState;
use crate::app::{App, Error, Result};
use crate::pipeline::parse::{Batch, ParseFrom, Parsing};
use crate::pipeline::{self, Upload};
use parselens_core::corpus::{Choice, Warning};
use parselens_core::eval::Comparison;
use parselens_core::formats::InputFile;
use parselens_models::parser::Parser;

const WAITING: usize = 16;
/// How many comparisons' latest jobs can be asked about.
const REMEMBERED: u64 = 1_000;

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ParseJobRequest {
    /// `words`, the default, keeps gold's words. `lines` splits each of its sentences anew, and `text` its paragraphs.
    pub from: Option<ParseFrom>,
    /// One of the server's parsers; its first unless given.
    pub parser: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub struct ParseJob {
    pub state: JobState,
    /// Gold's words, and about how many of them have been parsed.
    pub words: usize,
    pub parsed: usize,
    /// The systems that it has added.
    pub systems: Vec<String>,
    /// Why it failed.
    pub error: Option<String>,
    pub warnings: Vec<Warning>,
}

impl ParseJob {
    pub fn is_active(&self) -> bool {
        matches!(self.state, JobState::Queued | JobState::Running)
    }
}

type Status = watch::Sender<ParseJob>;

struct Job {
    comparison: String,
    /// The name of the system to be.
    name: String,
    parser: Arc<Parser>,
    from: ParseFrom,
    status: Status,
}

pub struct Jobs {
    sender: mpsc::Sender<Job>,
    waiting: Mutex<mpsc::Receiver<Job>>,
    /// By comparison.
    latest: moka::sync::Cache<String, Status>,
}

impl Jobs {
    pub fn new() -> Self {
        let (sender, waiting) = mpsc::channel(WAITING);
        let latest =
            moka::sync::Cache::builder().eviction_policy(moka::policy::EvictionPolicy::lru()).max_capacity(REMEMBERED);
        Self { sender, waiting: Mutex::new(waiting), latest: latest.build() }
    }

    pub fn cancel(&self, id: &str) {
        if let Some(status) = self.latest.get(id) {
            status.send_modify(|job| {
                if job.is_active() {
                    job.state = JobState::Cancelled;
                }
            });
        }
    }
}

struct Output {
    conllu: String,
    brackets: Option<String>,
    words: usize,
    status: Status,
}

impl Output {
    fn add(&mut self, batch: Batch) -> pipeline::Result<ControlFlow<()>> {
        self.conllu.push_str(&batch.conllu());
        if let Some(brackets) = &mut self.brackets {
            brackets.push_str(&batch.brackets());
        }
        self.words += batch.treebank.word_count();
        self.status.send_modify(|job| {
            job.parsed = self.words.min(job.words);
            job.warnings.extend(batch.warnings);
        });
        Ok(if self.status.borrow().is_active() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    }
}

/// Phrase trees can be set only beside the same words, and are worth a place only beside other spans.
fn gets_phrases(comparison: &Comparison, parser: &Parser, from: ParseFrom) -> bool {
    from == ParseFrom::Words && parser.has_phrases() && comparison.layers.iter().any(|layer| layer.source.has_phrases())
}

impl App {
    pub async fn parse_job(&self, id: &str) -> Result<ParseJob> {
        self.find(id).await?;
        Ok(self.parsers.jobs.latest.get(id).map(|status| status.borrow().clone()).unwrap_or_default())
    }

    pub async fn start_parse_job(&self, id: &str, request: ParseJobRequest) -> Result<ParseJob> {
        let comparison = Arc::clone(&self.load(&self.find_changeable(id).await?).await?.comparison);
        let (name, parser) = self.parsers.catalogue.parser(request.parser.as_deref()).await?;
        let from = request.from.unwrap_or(ParseFrom::Words);
        let jobs = &self.parsers.jobs;
        let has_trees = comparison.sources().next().is_some();
        let takes_phrases = gets_phrases(&comparison, &parser, from) && comparison.layers[0].source.has_words();
        if !has_trees && !takes_phrases {
            let why = "this comparison has no dependency trees, so it takes only phrase trees over its own words, beside others";
            return Err(Error::Invalid(why.to_owned()));
        } else if jobs.latest.get(id).is_some_and(|status| status.borrow().is_active()) {
            return Err(Error::Invalid(
                "the parser is already at work on this comparison; wait for it, or cancel it".to_owned(),
            ));
        }
        let queued = ParseJob { state: JobState::Queued, words: comparison.gold().word_count(), ..ParseJob::default() };
        let name = if from == ParseFrom::Words { name.to_owned() } else { format!("{name}-from-{}", from.name()) };
        let status = Status::new(queued.clone());
        jobs.sender
            .try_send(Job { comparison: id.to_owned(), name, parser, from, status: status.clone() })
            .or(Err(Error::Busy))?;
        jobs.latest.insert(id.to_owned(), status);
        Ok(queued)
    }

    /// Nothing of a cancelled job is kept.
    pub async fn cancel_parse_job(&self, id: &str) -> Result<ParseJob> {
        self.parsers.jobs.cancel(id);
        self.parse_job(id).await
    }

    /// Returns the names of the systems that it added.
    async fn run_parse_job(&self, Job { comparison: id, name, parser, from, status }: Job) -> Result<Vec<String>> {
        let comparison = Arc::clone(&self.load(&self.find(&id).await?).await?.comparison);
        let has_trees = comparison.sources().next().is_some();
        let has_phrases = gets_phrases(&comparison, &parser, from);
        let begin = move || Ok(Parsing::of_treebank(parser, "gold", comparison.gold(), from)?);
        let output = Output { conllu: String::new(), brackets: has_phrases.then(String::new), words: 0, status };
        let parsing = self.compute(begin).await?;
        let Finished { gathered: output, spent } = self.parsers.queue.parse(parsing, output, Output::add).await?;
        if !output.status.borrow().is_active() {
            return Ok(Vec::new());
        }
        let mut upload = Upload::default();
        if has_trees {
            upload.systems.push(InputFile::new(&format!("{name}.conllu"), output.conllu));
        }
        upload.systems.extend(output.brackets.map(|text| InputFile::new(&format!("{name}-phrases.mrg"), text)));
        let count = upload.systems.len();
        let speed = (output.words as f64 / spent.as_secs_f64()).round().max(1.0);
        let record = loop {
            match self.add_timed_systems(&id, upload.clone(), Some(speed)).await {
                Err(Error::Conflict) => {}
                added => break added?,
            }
        };
        Ok(record.files[record.files.len().saturating_sub(count)..].iter().map(|file| file.name.clone()).collect())
    }

    pub(in crate::app) async fn run_parse_jobs(&self) {
        let mut waiting = self.parsers.jobs.waiting.lock().await;
        while let Some(job) = waiting.recv().await {
            let status = job.status.clone();
            if !status.borrow().is_active() {
                continue;
            }
            status.send_modify(|job| job.state = JobState::Running);
            let outcome = self.run_parse_job(job).await;
            status.send_modify(|job| match outcome {
                Ok(systems) if systems.is_empty() => {}
                Ok(systems) => {
                    job.state = JobState::Done;
                    job.parsed = job.words;
                    job.systems = systems;
                }
                Err(Error::Internal(error)) => {
                    tracing::error!("A parse job failed: {error:#}");
                    job.state = JobState::Failed;
                    job.error = Some("something went wrong on the server; its log says what".to_owned());
                }
                Err(error) => {
                    job.state = JobState::Failed;
                    job.error = Some(error.to_string());
                }
            });
        }
    }
}
