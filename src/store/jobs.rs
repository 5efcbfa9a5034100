//! The queue of jobs. A batch of results and the progress that it makes are stored together.

use super::{Result, Store};

/// There is at most one job for each.
pub struct JobKey<'a> {
    pub kind: &'static str,
    pub comparison: Option<&'a str>,
    pub subject: &'a str,
}

#[derive(Debug, Clone, sqlx::FromRow)]
pub struct JobRecord {
    pub id: i64,
    pub comparison: Option<String>,
    pub state: String,
    /// JSON, whose form is the kind's.
    pub progress: String,
    pub error: Option<String>,
    pub last_batch: i64,
}

impl Store {
    pub async fn job(&self, key: &JobKey<'_>) -> Result<Option<JobRecord>> {
        let select = sqlx::query_as("SELECT * FROM jobs WHERE kind = ? AND comparison IS ? AND subject = ?");
        Ok(select.bind(key.kind).bind(key.comparison).bind(key.subject).fetch_optional(&self.pool).await?)
    }

    /// The running job of a kind that has waited longest for its turn.
    pub async fn next_job(&self, kind: &str) -> Result<Option<JobRecord>> {
        let select =
            sqlx::query_as("SELECT * FROM jobs WHERE kind = ? AND state = 'running' ORDER BY last_batch, id LIMIT 1");
        Ok(select.bind(kind).fetch_optional(&self.pool).await?)
    }

    /// Adds a job, in place of `replaced`. Returns false if there is another for the key, or its comparison is gone.
    pub async fn add_job(&self, key: &JobKey<'_>, progress: &str, replaced: Option<i64>) -> Result<bool> {
        let mut transaction = self.begin().await?;
        sqlx::query("DELETE FROM jobs WHERE id = ?").bind(replaced).execute(&mut *transaction).await?;
        let insert = sqlx::query(
            "INSERT OR IGNORE INTO jobs (kind, comparison, subject, state, progress) SELECT ?1, ?2, ?3, 'running', ?4
             WHERE ?2 IS NULL OR EXISTS (SELECT 1 FROM comparisons WHERE id = ?2)",
        );
        let insert = insert.bind(key.kind).bind(key.comparison).bind(key.subject).bind(progress);
        let is_added = insert.execute(&mut *transaction).await?.rows_affected() > 0;
        self.commit_within_quota(transaction).await?;
        Ok(is_added)
    }

    /// Lets a job that was stopped go on.
    pub async fn resume_job(&self, id: i64) -> Result<()> {
        let update = sqlx::query("UPDATE jobs SET state = 'running', error = NULL WHERE id = ? AND state != 'done'");
        update.bind(id).execute(&self.pool).await?;
        Ok(())
    }

    /// Stops a job if it is running. `state` says why.
    pub async fn stop_job(&self, id: i64, state: &str, error: Option<&str>) -> Result<()> {
        let update = sqlx::query("UPDATE jobs SET state = ?, error = ? WHERE id = ? AND state = 'running'");
        update.bind(state).bind(error).bind(id).execute(&self.pool).await?;
        Ok(())
    }

    /// Stores a job as a turn has left it, unless it has been stopped, dropped or advanced meanwhile.
    pub async fn save_turn(&self, job: &JobRecord, batch: Option<&[u8]>) -> Result<()> {
        let mut transaction = self.begin().await?;
        let update = sqlx::query(
            "UPDATE jobs SET state = ?, progress = ? WHERE id = ? AND last_batch = ? AND state = 'running'",
        );
        let update = update.bind(&job.state).bind(&job.progress).bind(job.id).bind(job.last_batch);
        if update.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(());
        }
        let Some(bytes) = batch else { return Ok(transaction.commit().await?) };
        let insert = sqlx::query("INSERT INTO job_batches (job, bytes) VALUES (?, ?)").bind(job.id).bind(bytes);
        let added = insert.execute(&mut *transaction).await?.last_insert_rowid();
        sqlx::query("UPDATE jobs SET last_batch = ? WHERE id = ?")
            .bind(added)
            .bind(job.id)
            .execute(&mut *transaction)
            .await?;
        self.commit_within_quota(transaction).await
    }

    /// The job's batches in order, from the one after `after` up to its latest.
    pub async fn batches(&self, job: &JobRecord, after: i64) -> Result<Vec<Vec<u8>>> {
        let select =
            sqlx::query_scalar("SELECT bytes FROM job_batches WHERE job = ? AND id > ? AND id <= ? ORDER BY id");
        Ok(select.bind(job.id).bind(after).bind(job.last_batch).fetch_all(&self.pool).await?)
    }
}
