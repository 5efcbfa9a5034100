//! The categories and notes that users put on errors.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Result, Store};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ErrorTag {
    pub id: i64,
    /// Counted from 1 in gold.
    pub sentence: usize,
    /// The gold word's id, or `null` for the whole sentence.
    pub word: Option<usize>,
    pub category: String,
    pub note: String,
    /// The system whose error it is, or `null`.
    pub system: Option<String>,
}

/// sqlx cannot read an optional `usize`, so [`ErrorTag`] is not a row itself.
#[derive(sqlx::FromRow)]
struct TagRow {
    id: i64,
    sentence: i64,
    word: Option<i64>,
    category: String,
    note: String,
    system: Option<String>,
}

impl From<TagRow> for ErrorTag {
    fn from(row: TagRow) -> Self {
        Self {
            id: row.id,
            sentence: row.sentence as usize,
            word: row.word.map(|word| word as usize),
            category: row.category,
            note: row.note,
            system: row.system,
        }
    }
}

impl Store {
    /// Returns the new tag's id, or `None` if the comparison is gone. `tag.id` is ignored. Unless it `may_repeat`, an
    /// equal tag that is there already stands for it.
    pub async fn add_error_tag(&self, comparison: &str, tag: &ErrorTag, may_repeat: bool) -> Result<Option<i64>> {
        let statement = |sql: &'static str| {
            let query = sqlx::query_scalar(sql).bind(tag.sentence as i64).bind(tag.word.map(|word| word as i64));
            query.bind(&tag.category).bind(&tag.note).bind(&tag.system).bind(comparison)
        };
        let equal = "SELECT id FROM error_tags WHERE (sentence, word, category, note, system, comparison) IS (?, ?, ?, ?, ?, ?)";
        let insert = "INSERT INTO error_tags (sentence, word, category, note, system, comparison)
                      SELECT ?, ?, ?, ?, ?, id FROM comparisons WHERE id = ? RETURNING id";
        let mut transaction = self.begin().await?;
        let mut ids: Vec<i64> =
            if may_repeat { Vec::new() } else { statement(equal).fetch_all(&mut *transaction).await? };
        if ids.is_empty() {
            ids = statement(insert).fetch_all(&mut *transaction).await?;
        }
        self.commit_within_quota(transaction).await?;
        Ok(ids.pop())
    }

    pub async fn error_tags(&self, comparison: &str) -> Result<Vec<ErrorTag>> {
        let select = sqlx::query_as("SELECT * FROM error_tags WHERE comparison = ? ORDER BY sentence, word, id");
        let rows: Vec<TagRow> = select.bind(comparison).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(ErrorTag::from).collect())
    }

    /// The systems that its tags name.
    pub async fn tagged_systems(&self, comparison: &str) -> Result<Vec<String>> {
        let select =
            sqlx::query_scalar("SELECT DISTINCT system FROM error_tags WHERE comparison = ? AND system NOT NULL");
        Ok(select.bind(comparison).fetch_all(&self.pool).await?)
    }

    /// Returns whether there was such a tag.
    pub async fn remove_error_tag(&self, comparison: &str, id: i64) -> Result<bool> {
        let done = sqlx::query("DELETE FROM error_tags WHERE comparison = ? AND id = ?")
            .bind(comparison)
            .bind(id)
            .execute(&self.pool)
            .await?;
        Ok(done.rows_affected() > 0)
    }
}
