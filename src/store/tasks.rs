//! Tasks: the rules of handing in against a comparison's gold.

use super::{Result, Store, capped};

#[derive(Debug, Clone, sqlx::FromRow)]
pub struct TaskRecord {
    pub id: String,
    pub comparison: String,
    /// JSON.
    pub rules: String,
    pub created_at: i64,
    /// These three are not stored with it: its number of entries, and its comparison's name and age.
    #[sqlx(try_from = "i64")]
    pub entries: usize,
    pub comparison_name: String,
    pub comparison_created_at: i64,
}

impl Store {
    /// Returns whether the comparison is still there.
    pub async fn add_task(
        &self,
        id: &str,
        comparison: &str,
        created_at: i64,
        rules: &str,
        starts: &str,
    ) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO tasks (id, comparison, created_at, rules, starts) SELECT ?, id, ?, ?, ? FROM comparisons WHERE id = ?",
        );
        let insert = insert.bind(id).bind(created_at).bind(rules).bind(starts).bind(comparison);
        let added = insert.execute(&mut *transaction).await?.rows_affected();
        self.commit_within_quota(transaction).await?;
        Ok(added > 0)
    }

    /// Returns whether the task was still as `task` saw it. New `starts` are refused once anything is handed in.
    pub async fn change_task(&self, task: &TaskRecord, rules: &str, starts: Option<&str>) -> Result<bool> {
        let update = sqlx::query(
            "UPDATE tasks SET rules = ?1, starts = coalesce(?2, starts)
             WHERE id = ?3 AND rules = ?4 AND (?2 IS NULL OR NOT EXISTS (SELECT 1 FROM entries WHERE task = ?3))",
        );
        let done = update.bind(rules).bind(starts).bind(&task.id).bind(&task.rules).execute(&self.pool).await?;
        Ok(done.rows_affected() > 0)
    }

    pub async fn task(&self, id: &str) -> Result<Option<TaskRecord>> {
        let select = sqlx::query_as(
            "SELECT t.id, t.comparison, t.rules, t.created_at, (SELECT count(*) FROM entries WHERE task = t.id) AS entries,
             c.name AS comparison_name, c.created_at AS comparison_created_at
             FROM tasks t JOIN comparisons c ON c.id = t.comparison WHERE t.id = ?",
        );
        Ok(select.bind(id).fetch_optional(&self.pool).await?)
    }

    pub async fn task_starts(&self, id: &str) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT starts FROM tasks WHERE id = ?").bind(id).fetch_optional(&self.pool).await?)
    }

    /// Newest first: those of one comparison, those that a browser owns, or all.
    pub async fn tasks(
        &self,
        comparison: Option<&str>,
        owner: Option<&str>,
        [offset, limit]: [usize; 2],
    ) -> Result<Vec<TaskRecord>> {
        let select = sqlx::query_as(
            "SELECT t.id, t.comparison, t.rules, t.created_at, (SELECT count(*) FROM entries WHERE task = t.id) AS entries,
             c.name AS comparison_name, c.created_at AS comparison_created_at
             FROM tasks t JOIN comparisons c ON c.id = t.comparison
             WHERE (?1 IS NULL OR t.comparison = ?1) AND (?2 IS NULL OR c.id IN (SELECT comparison FROM owners WHERE browser_hash = ?2))
             ORDER BY t.created_at DESC, t.rowid DESC LIMIT ?3 OFFSET ?4",
        );
        let limit = capped(limit);
        let offset = capped(offset);
        Ok(select.bind(comparison).bind(owner).bind(limit).bind(offset).fetch_all(&self.pool).await?)
    }

    /// Its entries go with it, but for their copies among the systems. Returns whether there was such a task.
    pub async fn delete_task(&self, id: &str) -> Result<bool> {
        Ok(!self.delete_where("DELETE FROM tasks WHERE id = ? RETURNING id", id.to_owned()).await?.is_empty())
    }
}
