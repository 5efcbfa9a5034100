//! A person's answers on disputed words.

use super::{Result, Store};

#[derive(sqlx::FromRow)]
pub struct RulingRecord {
    pub sentence: i64,
    pub word: i64,
    /// JSON, or `None` for a skip.
    pub amendment: Option<String>,
}

impl Store {
    /// Stores all or none, each in place of any earlier one on its word. Returns whether the comparison is still at
    /// `revision`, at which they were checked.
    pub async fn put_rulings(&self, comparison: &str, revision: i64, rulings: &[RulingRecord]) -> Result<bool> {
        let mut transaction = self.begin().await?;
        for ruling in rulings {
            let put = sqlx::query(
                "INSERT OR REPLACE INTO rulings (comparison, sentence, word, amendment)
                 SELECT id, ?, ?, ? FROM comparisons WHERE id = ? AND revision = ?",
            );
            let put =
                put.bind(ruling.sentence).bind(ruling.word).bind(&ruling.amendment).bind(comparison).bind(revision);
            if put.execute(&mut *transaction).await?.rows_affected() == 0 {
                return Ok(false);
            }
        }
        self.commit_within_quota(transaction).await?;
        Ok(true)
    }

    /// Oldest first.
    pub async fn rulings(&self, comparison: &str) -> Result<Vec<RulingRecord>> {
        let select = sqlx::query_as("SELECT sentence, word, amendment FROM rulings WHERE comparison = ? ORDER BY id");
        Ok(select.bind(comparison).fetch_all(&self.pool).await?)
    }

    /// Returns whether there was one.
    pub async fn remove_ruling(&self, comparison: &str, sentence: i64, word: i64) -> Result<bool> {
        let delete = sqlx::query("DELETE FROM rulings WHERE comparison = ? AND sentence = ? AND word = ?");
        Ok(delete.bind(comparison).bind(sentence).bind(word).execute(&self.pool).await?.rows_affected() > 0)
    }
}
