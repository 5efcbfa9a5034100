//! Work in a task's editor, kept under a participant's token before and between their tries.

use sqlx::SqliteConnection;

use super::{Result, Store, capped};

#[derive(sqlx::FromRow)]
pub struct Draft {
    /// A later change has a higher one.
    pub id: i64,
    #[sqlx(try_from = "i64")]
    pub sentence: usize,
    pub state: String,
}

/// `changes` is a JSON object of states, by their sentences' numbers.
pub(super) async fn put(connection: &mut SqliteConnection, task: &str, token_hash: &str, changes: &str) -> Result<()> {
    let put = sqlx::query(
        "INSERT OR REPLACE INTO drafts (task, token_hash, sentence, state) SELECT ?, ?, CAST(key AS INTEGER), value FROM json_each(?)",
    );
    put.bind(task).bind(token_hash).bind(changes).execute(connection).await?;
    Ok(())
}

impl Store {
    /// Returns false, and stores nothing, for a newcomer to a task on which `most` people have work already.
    pub async fn put_drafts(&self, task: &str, token_hash: &str, changes: &str, most: usize) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let has_room = sqlx::query_scalar(
            "SELECT CASE WHEN EXISTS (SELECT 1 FROM drafts WHERE task = ?1 AND token_hash = ?2)
                OR EXISTS (SELECT 1 FROM entries WHERE task = ?1 AND token_hash = ?2) THEN 1
                ELSE (SELECT count(DISTINCT token_hash) FROM drafts WHERE task = ?1) < ?3 END
            FROM tasks WHERE id = ?1",
        );
        let has_room =
            has_room.bind(task).bind(token_hash).bind(capped(most)).fetch_optional(&mut *transaction).await?;
        if has_room != Some(true) {
            return Ok(false);
        }
        put(&mut transaction, task, token_hash, changes).await?;
        self.commit_within_quota(transaction).await?;
        Ok(true)
    }

    /// Those whose id is above `after`.
    pub async fn drafts(&self, task: &str, token_hash: &str, after: i64) -> Result<Vec<Draft>> {
        let select = sqlx::query_as("SELECT * FROM drafts WHERE task = ? AND token_hash = ? AND id > ?");
        Ok(select.bind(task).bind(token_hash).bind(after).fetch_all(&self.pool).await?)
    }
}
