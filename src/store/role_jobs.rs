//! The jobs that label whole comparisons. A batch and the progress that it makes are stored together.

use super::{Result, Store};

#[derive(Debug, Clone, sqlx::FromRow)]
pub struct JobRecord {
    pub id: i64,
    pub comparison: String,
    pub model: String,
    pub trust: String,
    pub basis: String,
    pub state: String,
    #[sqlx(try_from = "i64")]
    pub labelled: usize,
    #[sqlx(try_from = "i64")]
    pub analysed: usize,
    pub seconds: f64,
    pub last_batch: i64,
}

impl Store {
    pub async fn job(&self, comparison: &str, model: &str, trust: &str) -> Result<Option<JobRecord>> {
        let select = sqlx::query_as("SELECT * FROM role_jobs WHERE comparison = ? AND model = ? AND trust = ?");
        Ok(select.bind(comparison).bind(model).bind(trust).fetch_optional(&self.pool).await?)
    }

    /// The running job that has waited longest for its turn.
    pub async fn next_job(&self) -> Result<Option<JobRecord>> {
        let select = sqlx::query_as("SELECT * FROM role_jobs WHERE state = 'running' ORDER BY last_batch, id LIMIT 1");
        Ok(select.fetch_optional(&self.pool).await?)
    }

    /// Starts a job, or lets one that was stopped go on. One on another basis starts again.
    pub async fn start_job(&self, comparison: &str, model: &str, trust: &str, basis: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        for statement in [
            "DELETE FROM role_jobs WHERE comparison = ?1 AND model = ?2 AND trust = ?3 AND basis != ?4",
            "INSERT INTO role_jobs (comparison, model, trust, basis, state) SELECT id, ?2, ?3, ?4, 'running' FROM comparisons WHERE id = ?1
             ON CONFLICT DO UPDATE SET state = 'running' WHERE state != 'done'",
        ] {
            sqlx::query(statement).bind(comparison).bind(model).bind(trust).bind(basis).execute(&mut *transaction).await?;
        }
        self.commit_within_quota(transaction).await
    }

    /// Stops a job if it is running. `state` says why.
    pub async fn stop_job(&self, id: i64, state: &str) -> Result<()> {
        let update = sqlx::query("UPDATE role_jobs SET state = ? WHERE id = ? AND state = 'running'");
        update.bind(state).bind(id).execute(&self.pool).await?;
        Ok(())
    }

    /// Stores a batch with the job as it leaves it, unless the job has been stopped, dropped or advanced meanwhile.
    pub async fn add_batch(&self, job: &JobRecord, bytes: &[u8]) -> Result<()> {
        let mut transaction = self.begin().await?;
        let insert = sqlx::query_scalar(
            "INSERT INTO role_batches (job, bytes) SELECT id, ? FROM role_jobs WHERE id = ? AND last_batch = ? AND state = 'running' RETURNING id",
        );
        let added: Vec<i64> = insert.bind(bytes).bind(job.id).bind(job.last_batch).fetch_all(&mut *transaction).await?;
        let Some(batch) = added.first() else { return Ok(()) };
        let update = sqlx::query(
            "UPDATE role_jobs SET state = ?, labelled = ?, analysed = ?, seconds = ?, last_batch = ? WHERE id = ?",
        );
        let update = update.bind(&job.state).bind(job.labelled as i64).bind(job.analysed as i64).bind(job.seconds);
        update.bind(batch).bind(job.id).execute(&mut *transaction).await?;
        self.commit_within_quota(transaction).await
    }

    /// The job's batches in order, from the one after `after` up to its latest.
    pub async fn batches(&self, job: &JobRecord, after: i64) -> Result<Vec<Vec<u8>>> {
        let select =
            sqlx::query_scalar("SELECT bytes FROM role_batches WHERE job = ? AND id > ? AND id <= ? ORDER BY id");
        Ok(select.bind(job.id).bind(after).bind(job.last_batch).fetch_all(&self.pool).await?)
    }
}
