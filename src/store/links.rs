//! Copies of sentences, each under an id of its own.

use super::{Keys, Result, Store, capped};

#[derive(sqlx::FromRow)]
pub struct LinkRecord {
    pub id: String,
    pub created_at: i64,
    /// JSON.
    pub content: String,
}

impl Store {
    /// `origin` is the comparison or link that it was copied from, if any. A copy of a copy is of the same comparison.
    pub async fn add_link(&self, record: &LinkRecord, keys: &Keys, origin: Option<&str>) -> Result<()> {
        let mut transaction = self.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO links (id, token_hash, browser_hash, created_at, content, comparison)
             VALUES (?1, ?2, ?3, ?4, ?5, (SELECT id FROM comparisons WHERE id = ?6 UNION ALL SELECT comparison FROM links WHERE id = ?6))",
        );
        let insert = insert.bind(&record.id).bind(&keys.token).bind(&keys.browser).bind(record.created_at);
        insert.bind(&record.content).bind(origin).execute(&mut *transaction).await?;
        self.commit_within_quota(transaction).await
    }

    /// Newest first: those from one comparison, those that a browser made, or all.
    pub async fn links(
        &self,
        comparison: Option<&str>,
        maker: Option<&str>,
        [offset, limit]: [usize; 2],
    ) -> Result<Vec<LinkRecord>> {
        let select = sqlx::query_as(
            r#"SELECT id, created_at, content FROM links
               WHERE (?2 IS NULL OR browser_hash = ?2) AND (?1 IS NULL OR comparison = ?1)
               ORDER BY created_at DESC, rowid DESC LIMIT ?3 OFFSET ?4"#,
        );
        let limit = capped(limit);
        let offset = capped(offset);
        Ok(select.bind(comparison).bind(maker).bind(limit).bind(offset).fetch_all(&self.pool).await?)
    }

    /// The comparison that a link was copied from, if any.
    pub async fn link_origin(&self, id: &str) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT comparison FROM links WHERE id = ? AND comparison IS NOT NULL")
            .bind(id)
            .fetch_optional(&self.pool)
            .await?)
    }

    pub async fn link(&self, id: &str) -> Result<Option<LinkRecord>> {
        Ok(sqlx::query_as("SELECT id, created_at, content FROM links WHERE id = ?")
            .bind(id)
            .fetch_optional(&self.pool)
            .await?)
    }

    /// Returns whether there was such a link.
    pub async fn delete_link(&self, id: &str) -> Result<bool> {
        Ok(!self.delete_where("DELETE FROM links WHERE id = ? RETURNING id", id.to_owned()).await?.is_empty())
    }
}
