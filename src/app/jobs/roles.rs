//! Labels whole comparisons, a batch at a time, on threads that yield to everything else.

use std::sync::Arc;
use std::time::Instant;

use parselens_core::corpus::{Choice, Trust};
use parselens_core::eval::Options;
use parselens_core::eval::roles::study::{ModelChoice, Predictions};
use serde::{Deserialize, Serialize};

use super::{Job, JobState, Stored, Turn, comparison_of};
use crate::app::Record;
use crate::app::study::{JobResults, JobStatus};
use crate::app::workers::background_pool;
use crate::app::{App, Error, Opened, Result, cache};
use crate::pipeline::language::Languages;
use crate::pipeline::roles::bulk::{self, Batch, Bulk};
use crate::store::JobRecord;
use parselens_core::eval::scheme::Scheme;

#[derive(Serialize, Deserialize)]
pub(super) struct Labelling {
    model: String,
    trust: Trust,
    /// Names the weights and the batches' format. A job with another starts afresh when it is next opened.
    basis: String,
    /// The ids of the tries that the comparison showed when the job began. It keeps to those, whatever is handed in later.
    #[serde(default)]
    tries: Vec<i64>,
    /// How many of gold's sentences have been labelled, and then analysed for the cost of errors.
    labelled: usize,
    analysed: usize,
    /// Spent on the stage under way.
    seconds: f64,
}

/// A job's results up to a batch, with their size as JSON, which is close to their size in memory.
#[derive(Clone, Default)]
struct Known {
    last_batch: i64,
    bytes: usize,
    labels: Arc<Predictions>,
}

/// The threads that make the jobs' results, and the results that are in memory.
pub struct RoleResults {
    pool: Arc<rayon::ThreadPool>,
    /// By comparison and job.
    known: moka::future::Cache<(String, i64), Known>,
}

impl RoleResults {
    pub fn new(cache_bytes: usize) -> anyhow::Result<Self> {
        Ok(Self {
            pool: background_pool("role-job")?,
            known: cache::within(cache_bytes, |_, known: &Known| known.bytes),
        })
    }

    pub fn cached_bytes(&self) -> u64 {
        self.known.weighted_size() << 10
    }

    pub fn forget(&self, id: &str) {
        let id = id.to_owned();
        let _ = self.known.invalidate_entries_if(move |(comparison, _), _| *comparison == id);
    }
}

fn subject(model: &str, trust: Trust) -> String {
    format!("{}:{model}", trust.name())
}

fn status(stored: &Stored<Labelling>, opened: &Opened) -> JobStatus {
    let job = &stored.job;
    let gold = opened.evaluation.gold();
    let sentences = gold.sentence_count();
    let is_running = stored.state == JobState::Running;
    let reached = if job.labelled < sentences { job.labelled } else { job.analysed };
    let mut seconds_left = None;
    if is_running && reached > 0 {
        let words_done = gold.sentence(reached - 1).end;
        let words_left = gold.word_count() - words_done;
        seconds_left = Some((job.seconds * words_left as f64 / words_done as f64).ceil() as u64);
    }
    let state = if is_running && job.labelled == 0 { JobState::Queued } else { stored.state };
    JobStatus {
        state,
        sentences,
        labelled: job.labelled,
        analysed: job.analysed,
        seconds_left,
        is_outdated: opened.is_earlier,
    }
}

impl Job for Labelling {
    const KIND: &str = "roles";
    type Memory = Bulk;

    async fn take_turn(&mut self, app: &App, record: &JobRecord, memory: &mut Option<Bulk>) -> Result<Turn> {
        let stored = app.find_without_entries(comparison_of(record)?).await?;
        let opened = app.open_record(app.with_tries(stored, &self.tries).await?, Options::default()).await?;
        if self.basis != app.basis(&opened, &self.model)? {
            app.label_afresh(&opened, &self.model, self.trust, Some(record.id)).await?;
            return Ok(Turn::default());
        }
        let evaluation = opened.evaluation;
        let total = evaluation.gold().sentence_count();
        let mut labeller = match memory.take() {
            Some(labeller) => labeller,
            None => Bulk::new(app.role_models.load(Some(&self.model)).await?.model, app.limits.role_words),
        };
        app.role_queue.wait_until_idle().await;
        let pool = Arc::clone(&app.role_results.pool);
        let Self { trust, labelled, analysed, .. } = *self;
        let began = Instant::now();
        let work = move || -> anyhow::Result<_> {
            let batch = pool.install(|| labeller.next(&evaluation, trust, labelled, analysed))?;
            let compressed = zstd::encode_all(serde_json::to_vec(&batch)?.as_slice(), 3)?;
            Ok((labeller, batch, compressed))
        };
        let outcome = tokio::task::spawn_blocking(work).await.map_err(Error::internal)?;
        let (labeller, batch, compressed) = outcome.map_err(Error::internal)?;
        *memory = Some(labeller);
        self.seconds += began.elapsed().as_secs_f64();
        match batch {
            Batch::Readings(more) => self.labelled += more.len(),
            Batch::Repairs(more) => self.analysed += more.len(),
        }
        if self.labelled == total && self.analysed == 0 {
            self.seconds = 0.0;
        }
        Ok(Turn { is_last: self.analysed == total, batch: Some(compressed) })
    }
}

impl App {
    /// What stored results rest on. Those of a model that has been trained anew are not used.
    fn basis(&self, opened: &Opened, model: &str) -> Result<String> {
        let is_converted = !opened.evaluation.unconverted.under(Scheme::Auto).converted_names().is_empty();
        let trees = if is_converted { ":converted" } else { "" };
        Ok(format!("{}:{}{trees}", bulk::FORMAT, self.role_models.fingerprint(model)?))
    }

    async fn label_afresh(&self, opened: &Opened, model: &str, trust: Trust, replaced: Option<i64>) -> Result<()> {
        let job = Labelling {
            model: model.to_owned(),
            trust,
            basis: self.basis(opened, model)?,
            tries: opened.record.tries(),
            labelled: 0,
            analysed: 0,
            seconds: 0.0,
        };
        self.queue_job(Some(&opened.record.id), &subject(model, trust), &job, replaced).await?;
        Ok(())
    }

    /// What an earlier model made is labelled again, unless it was stopped.
    async fn role_job(&self, opened: &Opened, choice: &ModelChoice) -> Result<Option<Stored<Labelling>>> {
        let basis = self.basis(opened, &choice.model)?;
        let subject = subject(&choice.model, choice.trust);
        let find = async || -> Result<Option<Stored<Labelling>>> {
            let stored = self.stored_job::<Labelling>(Some(&opened.record.id), &subject).await?;
            Ok(stored.filter(|stored| stored.job.tries == opened.record.tries()))
        };
        let mut stored = find().await?;
        if let Some(earlier) = stored.as_ref().filter(|stored| stored.job.basis != basis)
            && matches!(earlier.state, JobState::Done | JobState::Running)
        {
            self.label_afresh(opened, &choice.model, choice.trust, Some(earlier.record.id)).await?;
            stored = find().await?;
        }
        Ok(stored.filter(|stored| stored.job.basis == basis))
    }

    /// The comparison with the entries that its role job was started on, for whatever reads that job's results.
    pub async fn as_labelled(&self, opened: Opened, choice: &ModelChoice) -> Result<Opened> {
        let subject = subject(&choice.model, choice.trust);
        let stored = self.stored_job::<Labelling>(Some(&opened.record.id), &subject).await?;
        let Some(tries) = stored.map(|stored| stored.job.tries).filter(|tries| *tries != opened.record.tries()) else {
            return Ok(opened);
        };
        let record = self.with_tries(Record::clone(&opened.record), &tries).await?;
        match self.open_record(record, opened.evaluation.options.clone()).await {
            Ok(earlier) => Ok(Opened { is_earlier: true, ..earlier }),
            // The settings name a system that came later.
            Err(Error::Query(_)) => Ok(opened),
            Err(error) => Err(error),
        }
    }

    pub async fn role_job_status(&self, opened: &Opened, choice: &ModelChoice) -> Result<JobStatus> {
        let opened = &self.as_labelled(opened.clone(), choice).await?;
        Ok(self.role_job(opened, choice).await?.map_or(JobStatus::none(opened), |stored| status(&stored, opened)))
    }

    /// Starts the job, or lets a stopped one go on.
    pub async fn start_role_job(
        &self,
        opened: &Opened,
        choice: &ModelChoice,
        languages: Languages,
    ) -> Result<JobStatus> {
        if !opened.evaluation.comparison.has_model_input() {
            return Err(Error::Invalid("these files have no words, so the model has nothing to read".to_owned()));
        }
        let model = self.role_models.load(Some(&choice.model)).await?.model;
        let comparison = Arc::clone(&opened.evaluation.comparison);
        self.compute(move || bulk::check_files(&model, &comparison, languages).map_err(Error::Refused)).await?;
        let id = &opened.record.id;
        match self.stored_job::<Labelling>(Some(id), &subject(&choice.model, choice.trust)).await? {
            Some(stored)
                if stored.job.basis == self.basis(opened, &choice.model)?
                    && stored.job.tries == opened.record.tries() =>
            {
                self.resume_job(&stored.record).await?
            }
            stale => {
                self.label_afresh(opened, &choice.model, choice.trust, stale.map(|stored| stored.record.id)).await?
            }
        }
        self.role_job_status(opened, choice).await
    }

    /// What has been labelled stays.
    pub async fn cancel_role_job(&self, opened: &Opened, choice: &ModelChoice) -> Result<JobStatus> {
        if let Some(stored) = self.role_job(&self.as_labelled(opened.clone(), choice).await?, choice).await? {
            self.cancel_job(&stored.record).await?;
        }
        self.role_job_status(opened, choice).await
    }

    pub(in crate::app) async fn job_results(&self, opened: &Opened, choice: &ModelChoice) -> Result<JobResults> {
        let Some(stored) = self.role_job(opened, choice).await? else {
            return Ok(JobResults { status: JobStatus::none(opened), last_batch: 0, labels: Arc::default() });
        };
        let cache = &self.role_results.known;
        let key = (opened.record.id.clone(), stored.record.id);
        let last_batch = stored.record.last_batch;
        let mut known = cache.get(&key).await.unwrap_or_default();
        if known.last_batch < last_batch {
            let batches = self.store.batches(&stored.record, known.last_batch).await?;
            let extend = move || -> anyhow::Result<Known> {
                for compressed in batches {
                    let json = zstd::decode_all(compressed.as_slice())?;
                    known.bytes += 2 * json.len();
                    serde_json::from_slice::<Batch>(&json)?.add_to(Arc::make_mut(&mut known.labels));
                }
                Ok(Known { last_batch, ..known })
            };
            known = self.compute(move || extend().map_err(Error::internal)).await?;
            cache.insert(key, known.clone()).await;
        }
        Ok(JobResults { status: status(&stored, opened), last_batch: known.last_batch, labels: known.labels })
    }
}
