//! The tokens that a task's owner hands out.

use sqlx::SqliteConnection;

use super::{Result, Store};

/// A token for the owner to hand to someone.
pub struct Invitation {
    pub name: String,
    pub name_key: String,
    pub token: String,
    pub token_hash: String,
}

/// Gives someone a new token in place of any that they had. Their work goes over to it.
pub(super) async fn invite(connection: &mut SqliteConnection, task: &str, invitation: &Invitation) -> Result<()> {
    for statement in [
        "INSERT OR IGNORE INTO replaced_tokens SELECT task, token_hash FROM entries WHERE task = ?1 AND name_key = ?2",
        "UPDATE drafts SET token_hash = ?4
        WHERE task = ?1 AND token_hash = (SELECT token_hash FROM entries WHERE task = ?1 AND name_key = ?2)",
        "INSERT INTO entries (task, name_key, name, token_hash, token) VALUES (?1, ?2, ?3, ?4, ?5)
        ON CONFLICT (task, name_key) DO UPDATE SET token_hash = ?4, token = ?5",
    ] {
        let query = sqlx::query(statement).bind(task).bind(&invitation.name_key).bind(&invitation.name);
        query.bind(&invitation.token_hash).bind(&invitation.token).execute(&mut *connection).await?;
    }
    Ok(())
}

impl Store {
    pub async fn is_replaced(&self, task: &str, token_hash: &str) -> Result<bool> {
        let select = sqlx::query_scalar("SELECT count(*) FROM replaced_tokens WHERE task = ? AND token_hash = ?");
        Ok(select.bind(task).bind(token_hash).fetch_one(&self.pool).await?)
    }

    pub async fn invite(&self, task: &str, invitation: &Invitation) -> Result<()> {
        let mut transaction = self.begin().await?;
        invite(&mut transaction, task, invitation).await?;
        Ok(transaction.commit().await?)
    }
}
