//! Deleting: on a full disk too, and so that nothing deleted lingers in the files. Treebanks are often licensed.
//!
//! A delete only marks pages as free, which writes little to the log. [`Store::erase`] then fills them with the pages at
//! the file's end, a step at a time, and cuts the file and empties the log.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, Encode, Sqlite, SqliteConnection, Type};
use tokio::sync::Mutex;

use super::{Error, Result, Store};

/// It holds room on the disk, which is given up for a delete that finds none.
const RESERVE_FILE: &str = "parselens.reserve";
const RESERVE_BYTES: usize = 2 << 20;
/// Writers wait while the log is emptied, so that never waits long for a reader.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub(super) struct Eraser {
    options: SqliteConnectOptions,
    reserve: PathBuf,
    /// It starts set, since the last process may have been killed.
    is_due: AtomicBool,
    turn: Mutex<()>,
}

impl Eraser {
    /// Gives up the reserve, so that the database opens on a full disk.
    pub fn new(options: &SqliteConnectOptions, folder: &Path) -> Self {
        let options = options.clone().busy_timeout(LONGEST_WAIT);
        let reserve = folder.join(RESERVE_FILE);
        let eraser = Self { options, reserve, is_due: AtomicBool::new(true), turn: Mutex::new(()) };
        eraser.give_up_reserve();
        eraser
    }

    fn give_up_reserve(&self) {
        let _ = std::fs::remove_file(&self.reserve);
    }

    pub fn keep_reserve(&self) {
        if !self.reserve.exists() && std::fs::write(&self.reserve, vec![0; RESERVE_BYTES]).is_err() {
            self.give_up_reserve();
        }
    }

    async fn shrink(&self, connection: &mut SqliteConnection) -> Result<()> {
        const SMALL_STEP: &str = "PRAGMA incremental_vacuum(32)";
        let mut step = "PRAGMA incremental_vacuum(4096)";
        loop {
            // The first column says whether a reader was in the way.
            let is_busy: bool =
                sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut *connection).await?;
            let movable = "SELECT freelist_count * auto_vacuum FROM pragma_freelist_count(), pragma_auto_vacuum()";
            if is_busy {
                return Err(Error::Busy);
            } else if sqlx::query_scalar::<_, i64>(movable).fetch_one(&mut *connection).await? == 0 {
                return Ok(());
            }
            match sqlx::query(step).execute(&mut *connection).await.map_err(Error::from) {
                Err(Error::DiskFull) if step != SMALL_STEP => {
                    self.give_up_reserve();
                    step = SMALL_STEP;
                }
                Err(error) => return Err(error),
                Ok(_) => {}
            }
        }
    }
}

/// Lets the file give up its free pages, and returns whether it can. An older database is rewritten once for this, which
/// needs as much room again.
pub(super) async fn make_shrinkable(connection: &mut SqliteConnection) -> Result<bool> {
    if sqlx::query_scalar::<_, i64>("PRAGMA auto_vacuum").fetch_one(&mut *connection).await? != 0 {
        return Ok(true);
    }
    let rewritten = sqlx::query("PRAGMA auto_vacuum = INCREMENTAL; VACUUM").execute(connection).await;
    Ok(rewritten.inspect_err(|error| tracing::warn!("The database cannot shrink yet: {error}")).is_ok())
}

impl Store {
    /// Makes a small change that must not wait. If the disk has no room for it, it is tried again with the reserve's.
    pub(super) async fn with_reserve<T, Done: Future<Output = Result<T>>>(
        &self,
        change: impl Fn() -> Done,
    ) -> Result<T> {
        match change().await {
            Err(Error::DiskFull) => {
                self.eraser.give_up_reserve();
                self.erase_soon().await;
                self.eraser.give_up_reserve();
                let changed = change().await;
                // That takes the reserve again, once there is room.
                self.eraser.is_due.store(true, Ordering::Relaxed);
                changed
            }
            changed => changed,
        }
    }

    /// Makes a change that removes something, and erases that.
    pub(super) async fn removing<T, Done: Future<Output = Result<T>>>(&self, change: impl Fn() -> Done) -> Result<T> {
        let changed = self.with_reserve(change).await;
        self.erase_soon().await;
        changed
    }

    /// Runs a `DELETE` that returns ids.
    pub(super) async fn delete_where<T>(&self, statement: &'static str, value: T) -> Result<Vec<String>>
    where
        T: for<'q> Encode<'q, Sqlite> + Type<Sqlite> + Clone + Send + Sync,
    {
        self.removing(|| async {
            let mut transaction = self.begin().await?;
            let ids = sqlx::query_scalar(statement).bind(value.clone()).fetch_all(&mut *transaction).await?;
            transaction.commit().await?;
            Ok(ids)
        })
        .await
    }

    async fn erase_soon(&self) {
        self.eraser.is_due.store(true, Ordering::Relaxed);
        self.erase().await;
    }

    /// Erases what has been deleted. While a long read such as a backup still needs it, that is left for a later call.
    pub async fn erase(&self) {
        let eraser = &self.eraser;
        let _turn = self.eraser.turn.lock().await;
        if !eraser.is_due.swap(false, Ordering::Relaxed) {
            return;
        }
        let erased = async {
            let mut connection = eraser.options.connect().await?;
            let shrunk = eraser.shrink(&mut connection).await;
            connection.close().await?;
            shrunk
        };
        match erased.await {
            Ok(()) => eraser.keep_reserve(),
            Err(Error::Busy | Error::DiskFull) => eraser.is_due.store(true, Ordering::Relaxed),
            Err(error) => tracing::error!("Deleted data could not be erased: {error}"),
        }
    }
}
