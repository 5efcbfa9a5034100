//! Tasks: the rules of handing in against a comparison's gold.

use super::invitations::invite;
use super::{FileRecord, Invitation};
use super::{Result, Store, capped};

#[derive(Debug, Clone, Default, sqlx::FromRow)]
pub struct TaskRecord {
    pub id: String,
    pub comparison: String,
    /// JSON.
    pub rules: String,
    pub created_at: i64,
    /// Whether the owner has given its gold away, so that further tries are flagged.
    pub is_given_away: bool,
    /// These three are not stored with it: its number of entries, and its comparison's name and age.
    #[sqlx(try_from = "i64")]
    pub entries: usize,
    pub comparison_name: String,
    pub comparison_created_at: i64,
}

/// Its rules and starts are JSON.
pub struct NewTask<'a> {
    pub id: &'a str,
    pub comparison: &'a str,
    pub created_at: i64,
    pub rules: &'a str,
    pub starts: &'a str,
    pub invitations: &'a [Invitation],
}

pub struct TaskChange<'a> {
    pub rules: &'a str,
    /// They are refused once anything is handed in.
    pub starts: Option<&'a str>,
    /// For those who join the roster.
    pub invitations: &'a [Invitation],
    /// Those who leave it, by their entries' ids. What they have handed in stays.
    pub unlisted: &'a [i64],
}

impl Store {
    /// Returns whether the comparison is still there.
    pub async fn add_task(&self, task: &NewTask<'_>) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO tasks (id, comparison, created_at, rules, starts, shown_at)
            SELECT ?, id, ?, ?, ?, (SELECT coalesce(max(shown_at), 0) + 1 FROM tasks WHERE comparison = c.id)
            FROM comparisons c WHERE id = ?",
        );
        let insert =
            insert.bind(task.id).bind(task.created_at).bind(task.rules).bind(task.starts).bind(task.comparison);
        if insert.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        for invitation in task.invitations {
            invite(&mut transaction, task.id, invitation).await?;
        }
        self.commit_within_quota(transaction).await?;
        Ok(true)
    }

    /// Returns whether the task was still as `task` saw it. It works on a full disk, since a task must be closed in time.
    pub async fn change_task(&self, task: &TaskRecord, change: &TaskChange<'_>) -> Result<bool> {
        self.with_reserve(|| async {
            let mut transaction = self.begin().await?;
            let update = sqlx::query(
                "UPDATE tasks SET rules = ?1, starts = coalesce(?2, starts) WHERE id = ?3 AND rules = ?4
                AND (?2 IS NULL OR NOT EXISTS (SELECT 1 FROM entries WHERE task = ?3 AND counted NOT NULL))",
            );
            let update = update.bind(change.rules).bind(change.starts).bind(&task.id).bind(&task.rules);
            if update.execute(&mut *transaction).await?.rows_affected() == 0 {
                return Ok(false);
            }
            for entry in change.unlisted {
                let remove = sqlx::query("DELETE FROM entries WHERE id = ? AND counted IS NULL");
                remove.bind(entry).execute(&mut *transaction).await?;
            }
            for invitation in change.invitations {
                invite(&mut transaction, &task.id, invitation).await?;
            }
            transaction.commit().await?;
            Ok(true)
        })
        .await
    }

    pub async fn note_given_away(&self, task: &str) -> Result<()> {
        self.with_reserve(|| async {
            sqlx::query("UPDATE tasks SET is_given_away = 1 WHERE id = ?").bind(task).execute(&self.pool).await?;
            Ok(())
        })
        .await
    }

    pub async fn task(&self, id: &str) -> Result<Option<TaskRecord>> {
        let select = sqlx::query_as(
            "SELECT t.id, t.comparison, t.rules, t.created_at, t.is_given_away,
                (SELECT count(counted) FROM entries WHERE task = t.id) AS entries,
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
            "SELECT t.id, t.comparison, t.rules, t.created_at, t.is_given_away,
                (SELECT count(counted) FROM entries WHERE task = t.id) AS entries,
             c.name AS comparison_name, c.created_at AS comparison_created_at
             FROM tasks t JOIN comparisons c ON c.id = t.comparison
             WHERE (?1 IS NULL OR t.comparison = ?1) AND (?2 IS NULL OR c.id IN (SELECT comparison FROM owners WHERE browser_hash = ?2))
             ORDER BY t.created_at DESC, t.rowid DESC LIMIT ?3 OFFSET ?4",
        );
        let limit = capped(limit);
        let offset = capped(offset);
        Ok(select.bind(comparison).bind(owner).bind(limit).bind(offset).fetch_all(&self.pool).await?)
    }

    /// The tries in `kept` become files of the comparison, in that order. All others go with the task.
    pub async fn delete_task(&self, task: &TaskRecord, kept: &[FileRecord]) -> Result<()> {
        self.removing(|| async {
            let mut transaction = self.begin().await?;
            for file in kept {
                let keep = sqlx::query(
                    "INSERT INTO files (comparison, kind, is_gold, name, words_per_second, file_name, layout, size, bytes)
                    SELECT ?, 'dependencies', 0, ?, ?, file_name, layout, size, bytes FROM tries WHERE id = ?",
                );
                let keep = keep.bind(&task.comparison).bind(&file.name).bind(file.words_per_second).bind(file.id);
                keep.execute(&mut *transaction).await?;
            }
            for statement in [
                "DELETE FROM jobs WHERE kind = 'roles' AND comparison = ?2
                    AND EXISTS (SELECT 1 FROM entries WHERE task = ?1 AND counted NOT NULL)",
                "UPDATE comparisons SET revision = revision + 1 WHERE id = ?2",
                "DELETE FROM tasks WHERE id = ?1",
            ] {
                sqlx::query(statement).bind(&task.id).bind(&task.comparison).execute(&mut *transaction).await?;
            }
            Ok(transaction.commit().await?)
        })
        .await
    }
}
