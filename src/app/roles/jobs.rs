//! Labels whole comparisons in the background. The database holds the queue and the results, so a restart loses at
//! most one batch. Running jobs take turns, a batch each, on threads that yield to everything else.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Notify;

use crate::app::models::lower_priority;
use crate::app::study::{JobResults, JobState, JobStatus};
use crate::app::{App, Error, Opened, Result, cache};
use crate::pipeline::roles::bulk::{self, Batch, Bulk};
use crate::store::JobRecord;
use parselens_core::corpus::{Choice, Trust};
use parselens_core::eval::Settings;
use parselens_core::eval::roles::study::{ModelChoice, Predictions};
use parselens_models::srl::Model;

/// How long to wait before trying again when the server is busy or has no room.
const RETRY_DELAY: Duration = Duration::from_secs(5);

/// A job's results up to a batch, with their size as JSON, which is close to their size in memory.
#[derive(Clone, Default)]
struct Known {
    last_batch: i64,
    bytes: usize,
    labels: Arc<Predictions>,
}

/// What comes back from the job's threads after one batch.
struct AfterBatch {
    labeller: Bulk,
    job: JobRecord,
    /// The batch as it is stored.
    compressed: Vec<u8>,
}

pub struct Jobs {
    wake: Notify,
    pool: Arc<rayon::ThreadPool>,
    /// By comparison and job.
    known: moka::future::Cache<(String, i64), Known>,
}

impl Jobs {
    pub fn new(cache_bytes: usize) -> anyhow::Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new()
            .thread_name(|index| format!("role-job-{index}"))
            .start_handler(lower_priority);
        Ok(Self {
            wake: Notify::new(),
            pool: Arc::new(pool.build()?),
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

fn status(job: &JobRecord, opened: &Opened) -> JobStatus {
    let gold = opened.evaluation.gold();
    let sentences = gold.sentence_count();
    let state = JobState::parse(&job.state).unwrap_or(JobState::Failed);
    let reached = if job.labelled < sentences { job.labelled } else { job.analysed };
    let mut seconds_left = None;
    if state == JobState::Running && reached > 0 {
        let words_done = gold.sentence(reached - 1).end;
        let words_left = gold.word_count() - words_done;
        seconds_left = Some((job.seconds * words_left as f64 / words_done as f64).ceil() as u64);
    }
    JobStatus {
        state: if state == JobState::Running && job.labelled == 0 { JobState::Queued } else { state },
        sentences,
        labelled: job.labelled,
        analysed: job.analysed,
        seconds_left,
    }
}

impl App {
    /// What stored results rest on. Those of a model that has been trained anew are not used.
    fn basis(&self, model: &str) -> Result<String> {
        Ok(format!("{}:{}", bulk::FORMAT, self.roles.catalogue.entry(Some(model))?.fingerprint))
    }

    pub(in crate::app) async fn model(&self, name: &str) -> Result<Arc<Model>> {
        self.roles.catalogue.model(self.roles.catalogue.entry(Some(name))?).await
    }

    async fn job(&self, opened: &Opened, choice: &ModelChoice) -> Result<Option<JobRecord>> {
        let job = self.store.job(&opened.record.id, &choice.model, choice.trust.name()).await?;
        let basis = self.basis(&choice.model)?;
        Ok(job.filter(|job| job.basis == basis))
    }

    pub async fn job_status(&self, opened: &Opened, choice: &ModelChoice) -> Result<JobStatus> {
        Ok(self.job(opened, choice).await?.map_or(JobStatus::none(opened), |job| status(&job, opened)))
    }

    /// Starts the job, or lets a stopped one go on.
    pub async fn start_job(&self, opened: &Opened, choice: &ModelChoice) -> Result<JobStatus> {
        if !opened.evaluation.comparison.has_model_input() {
            return Err(Error::Invalid("these files have no words, so the model has nothing to read".to_owned()));
        }
        let model = self.model(&choice.model).await?;
        let comparison = Arc::clone(&opened.evaluation.comparison);
        self.compute(move || bulk::check_files(&model, &comparison).map_err(Error::Refused)).await?;
        self.store
            .start_job(&opened.record.id, &choice.model, choice.trust.name(), &self.basis(&choice.model)?)
            .await?;
        self.roles.jobs.wake.notify_one();
        self.job_status(opened, choice).await
    }

    /// What has been labelled stays.
    pub async fn cancel_job(&self, opened: &Opened, choice: &ModelChoice) -> Result<JobStatus> {
        if let Some(job) = self.job(opened, choice).await? {
            self.store.stop_job(job.id, JobState::Cancelled.name()).await?;
        }
        self.job_status(opened, choice).await
    }

    pub(in crate::app) async fn job_results(&self, opened: &Opened, choice: &ModelChoice) -> Result<JobResults> {
        let Some(job) = self.job(opened, choice).await? else {
            return Ok(JobResults { status: JobStatus::none(opened), last_batch: 0, labels: Arc::default() });
        };
        let cache = &self.roles.jobs.known;
        let key = (opened.record.id.clone(), job.id);
        let mut known = cache.get(&key).await.unwrap_or_default();
        if known.last_batch < job.last_batch {
            let batches = self.store.batches(&job, known.last_batch).await?;
            let last_batch = job.last_batch;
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
        Ok(JobResults { status: status(&job, opened), last_batch: known.last_batch, labels: known.labels })
    }

    /// Does and stores one batch. `bulk` remembers the trees of the job that it last served.
    async fn advance(&self, job: &JobRecord, bulk: &mut Option<(i64, Bulk)>) -> Result<()> {
        if job.basis != self.basis(&job.model)? {
            return Ok(self.store.start_job(&job.comparison, &job.model, &job.trust, &self.basis(&job.model)?).await?);
        }
        let evaluation = self.open(&job.comparison, Settings::default()).await?.evaluation;
        let mut labeller = match bulk.take().filter(|(id, _)| *id == job.id) {
            Some((_, labeller)) => labeller,
            None => Bulk::new(self.model(&job.model).await?, self.limits.role_words),
        };
        self.roles.queue.wait_until_idle().await;
        let pool = Arc::clone(&self.roles.jobs.pool);
        let mut job = job.clone();
        let work = move || -> anyhow::Result<_> {
            let trust = Trust::parse(&job.trust).unwrap_or_default();
            let began = Instant::now();
            let batch = pool.install(|| labeller.next(&evaluation, trust, [job.labelled, job.analysed]))?;
            let total = evaluation.gold().sentence_count();
            job.seconds += began.elapsed().as_secs_f64();
            match &batch {
                Batch::Readings(more) => job.labelled += more.len(),
                Batch::Repairs(more) => job.analysed += more.len(),
            }
            if job.analysed == total {
                JobState::Done.name().clone_into(&mut job.state);
            } else if job.labelled == total && job.analysed == 0 {
                job.seconds = 0.0;
            }
            let compressed = zstd::encode_all(serde_json::to_vec(&batch)?.as_slice(), 3)?;
            Ok(AfterBatch { labeller, job, compressed })
        };
        let outcome = tokio::task::spawn_blocking(work).await.map_err(Error::internal)?;
        let AfterBatch { labeller, job, compressed } = outcome.map_err(Error::internal)?;
        *bulk = Some((job.id, labeller));
        Ok(self.store.add_batch(&job, &compressed).await?)
    }

    pub(in crate::app) async fn run_role_jobs(&self) {
        let mut bulk = None;
        loop {
            let job = match self.store.next_job().await {
                Ok(Some(job)) => job,
                Ok(None) => {
                    bulk = None;
                    self.roles.jobs.wake.notified().await;
                    continue;
                }
                Err(_) => {
                    tokio::time::sleep(RETRY_DELAY).await;
                    continue;
                }
            };
            match self.advance(&job, &mut bulk).await {
                // A comparison that was deleted or changed meanwhile took its jobs with it.
                Ok(()) | Err(Error::NotFound(_) | Error::Conflict) => {}
                Err(Error::Busy | Error::DiskFull) => tokio::time::sleep(RETRY_DELAY).await,
                Err(error) => {
                    tracing::error!("A role job failed: {error}");
                    if self.store.stop_job(job.id, JobState::Failed.name()).await.is_err() {
                        tokio::time::sleep(RETRY_DELAY).await;
                    }
                }
            }
        }
    }
}
