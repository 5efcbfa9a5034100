//! What running a database takes: its size, expiry and backups.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, ensure};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, SqliteConnection};

use super::{DATABASE_FILE, Result, Store};

pub(super) async fn used_bytes(connection: &mut SqliteConnection) -> Result<u64> {
    let select = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count(), pragma_freelist_count(), pragma_page_size()";
    Ok(sqlx::query_scalar::<_, i64>(select).fetch_one(connection).await? as u64)
}

impl Store {
    /// The comparisons stored, and the bytes in use.
    pub async fn usage(&self) -> Result<(u64, u64)> {
        let mut connection = self.pool.acquire().await?;
        let count: i64 = sqlx::query_scalar("SELECT count(*) FROM comparisons").fetch_one(&mut *connection).await?;
        Ok((count as u64, used_bytes(&mut connection).await?))
    }

    /// Deletes the comparisons, suites and links made before a time, and returns their ids.
    pub async fn expire(&self, before: i64) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for delete in [
            "DELETE FROM comparisons WHERE created_at < ? RETURNING id",
            "DELETE FROM suites WHERE created_at < ? RETURNING id",
            "DELETE FROM links WHERE created_at < ? RETURNING id",
        ] {
            ids.extend(self.delete_where(delete, before).await?);
        }
        Ok(ids)
    }
}

/// Begins the name of the folder in which a backup is written. The backup holds a lock on the file `lock` there.
const UNFINISHED: &str = ".parselens-backup-";

/// Removes what backups left when they were killed.
fn remove_unfinished(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_left = || File::open(entry.path().join("lock")).is_ok_and(|lock| lock.try_lock().is_ok());
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED) && is_left() {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}

/// Copies the database as it is at one moment, whatever a server is doing to it. The copy appears whole or not at all.
pub async fn backup(folder: &Path, target: &Path, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
    let source = folder.join(DATABASE_FILE);
    ensure!(source.exists(), "{}:1: there is no database here; give the server's --data-dir", source.display());
    ensure!(!target.exists(), "{}:1: the file exists already; give a new name", target.display());
    let copy = async {
        let beside = std::path::absolute(target)?.with_file_name("");
        remove_unfinished(&beside);
        let unfinished = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(beside)?;
        let lock = File::create(unfinished.path().join("lock"))?;
        let partial = unfinished.path().join("copy");
        lock.lock()?;
        let mut file = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        let file = file.write(true).create_new(true).open(&partial)?;
        let mut connection = SqliteConnectOptions::new().filename(&source).read_only(true).connect().await?;
        sqlx::query("VACUUM INTO ?")
            .bind(partial.to_str().context("the path is not UTF-8")?)
            .execute(&mut connection)
            .await?;
        connection.close().await?;
        file.sync_all()?;
        anyhow::Ok(std::fs::rename(&partial, target)?)
    };
    let copied = tokio::select! { copied = copy => copied, () = stop => Err(anyhow::anyhow!("it was interrupted")) };
    copied.with_context(|| format!("{}:1: the backup cannot be written", target.display()))
}
