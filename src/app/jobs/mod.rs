//! Work in the background. The database holds the queue, so every job outlasts a restart.
//!
//! Each kind has one runner, which gives its jobs a short turn at a time and stores what the turn achieved.

mod download;
mod parse;
mod roles;

use std::time::Duration;

use parselens_core::corpus::{Choice, choice};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::download::EncoderStatus;
pub use self::parse::{ParseJob, ParseJobRequest};
pub(super) use self::roles::RoleResults;
use super::{App, Error, Result};
use crate::store::{JobKey, JobRecord};

/// How long to wait before trying again when the server is busy or has no room.
const RETRY_DELAY: Duration = Duration::from_secs(5);

choice! {
    pub enum JobState {
        /// It has not been started.
        None = "none",
        Queued = "queued",
        Running = "running",
        Cancelled = "cancelled",
        Failed = "failed",
        Done = "done",
    }
}

impl JobState {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

/// A kind of job. A value says what is to be done and how far that has come, and is stored after each turn.
trait Job: Serialize + DeserializeOwned {
    const KIND: &str;
    /// What is held in memory from one turn to the next. It is lost on a restart, and when another job has a turn.
    type Memory;

    async fn take_turn(&mut self, app: &App, record: &JobRecord, memory: &mut Option<Self::Memory>) -> Result<Turn>;
}

#[derive(Default)]
struct Turn {
    is_last: bool,
    /// Results to keep. A job that gives some goes to the back of the queue.
    batch: Option<Vec<u8>>,
}

struct Stored<Kind> {
    record: JobRecord,
    state: JobState,
    job: Kind,
}

fn to_json(job: &impl Serialize) -> Result<String> {
    serde_json::to_string(job).map_err(Error::internal)
}

fn comparison_of(record: &JobRecord) -> Result<&str> {
    record.comparison.as_deref().ok_or(Error::NotFound("comparison"))
}

impl App {
    async fn stored_job<Kind: Job>(&self, comparison: Option<&str>, subject: &str) -> Result<Option<Stored<Kind>>> {
        let Some(record) = self.store.job(&JobKey { kind: Kind::KIND, comparison, subject }).await? else {
            return Ok(None);
        };
        let job = serde_json::from_str(&record.progress).map_err(Error::internal)?;
        Ok(Some(Stored { state: JobState::parse(&record.state).unwrap_or(JobState::Failed), record, job }))
    }

    /// Queues a job in place of `replaced`. Returns false if someone else has just queued one.
    async fn queue_job<Kind: Job>(
        &self,
        comparison: Option<&str>,
        subject: &str,
        job: &Kind,
        replaced: Option<i64>,
    ) -> Result<bool> {
        let is_queued =
            self.store.add_job(&JobKey { kind: Kind::KIND, comparison, subject }, &to_json(job)?, replaced).await?;
        self.jobs_changed.send_replace(());
        Ok(is_queued)
    }

    async fn resume_job(&self, record: &JobRecord) -> Result<()> {
        self.store.resume_job(record.id).await?;
        self.jobs_changed.send_replace(());
        Ok(())
    }

    async fn cancel_job(&self, record: &JobRecord) -> Result<()> {
        Ok(self.store.stop_job(record.id, JobState::Cancelled.name(), None).await?)
    }

    async fn give_turn<Kind: Job>(&self, mut record: JobRecord, memory: &mut Option<Kind::Memory>) -> Result<()> {
        let mut job: Kind = serde_json::from_str(&record.progress).map_err(Error::internal)?;
        let turn = job.take_turn(self, &record, memory).await?;
        record.progress = to_json(&job)?;
        if turn.is_last {
            record.state = JobState::Done.name().to_owned();
        }
        Ok(self.store.save_turn(&record, turn.batch.as_deref()).await?)
    }

    async fn fail_job(&self, kind: &str, id: i64, error: &Error) {
        tracing::error!(kind, "A job failed: {error}");
        let shown = match error {
            Error::Internal(_) => "something went wrong on the server; its log says what".to_owned(),
            other => other.to_string(),
        };
        if self.store.stop_job(id, JobState::Failed.name(), Some(&shown)).await.is_err() {
            tokio::time::sleep(RETRY_DELAY).await;
        }
    }

    async fn run_jobs_of<Kind: Job>(&self) {
        let mut changes = self.jobs_changed.subscribe();
        let mut memory = None;
        let mut remembered_job = None;
        loop {
            let Ok(next) = self.store.next_job(Kind::KIND).await else {
                tokio::time::sleep(RETRY_DELAY).await;
                continue;
            };
            let id = next.as_ref().map(|record| record.id);
            if remembered_job != id {
                memory = None;
                remembered_job = id;
            }
            let Some(record) = next else {
                // The sender lives as long as `self`.
                let _ = changes.changed().await;
                continue;
            };
            let id = record.id;
            match self.give_turn::<Kind>(record, &mut memory).await {
                // A comparison that was deleted meanwhile took its jobs with it, and one that was changed is read afresh.
                Ok(()) | Err(Error::NotFound(_) | Error::Conflict) => {}
                Err(Error::Busy | Error::DiskFull) => tokio::time::sleep(RETRY_DELAY).await,
                Err(error) => self.fail_job(Kind::KIND, id, &error).await,
            }
        }
    }

    pub(super) async fn run_jobs(&self) {
        tokio::join!(
            self.run_jobs_of::<roles::Labelling>(),
            self.run_jobs_of::<parse::Adding>(),
            self.run_jobs_of::<download::Download>()
        );
    }
}
