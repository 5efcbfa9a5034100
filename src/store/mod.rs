//! SQLite: the uploaded bytes, how they are to be read, and what users wrote about them.

mod comparisons;
mod drafts;
mod entries;
mod erasing;
mod error_tags;
mod invitations;
mod jobs;
mod links;
mod owners;
mod rulings;
mod suites;
mod tasks;
mod tries;
mod upkeep;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, SqlSafeStr, Sqlite, SqliteConnection, SqlitePool, Transaction};

pub use self::comparisons::{Change, FileRecord, NewFile, Record, StoredAids};
pub use self::drafts::Draft;
pub use self::entries::{EntryRecord, Person};
use self::erasing::Eraser;
pub use self::error_tags::ErrorTag;
pub use self::invitations::Invitation;
pub use self::jobs::{JobKey, JobRecord};
pub use self::links::LinkRecord;
pub use self::owners::Keys;
pub use self::rulings::RulingRecord;
pub use self::suites::{SuiteRecord, SuiteWriter};
pub use self::tasks::{NewTask, TaskChange, TaskRecord};
pub use self::tries::{Admission, HandedIn, NewTry, TryDetails, TryRecord};
pub use self::upkeep::backup;

pub const DATABASE_FILE: &str = "parselens.sqlite";

/// A released migration is never edited: sqlx checks each against the checksum that it stored.
const MIGRATIONS: &[(&str, &str)] = &[
    ("comparisons", include_str!("../../migrations/0001_comparisons.sql")),
    ("owners", include_str!("../../migrations/0002_owners.sql")),
    ("role jobs", include_str!("../../migrations/0003_role_jobs.sql")),
    ("links", include_str!("../../migrations/0004_links.sql")),
    ("settings", include_str!("../../migrations/0005_settings.sql")),
    ("suites", include_str!("../../migrations/0006_suites.sql")),
    ("tag systems", include_str!("../../migrations/0007_tag_systems.sql")),
    ("tasks", include_str!("../../migrations/0008_tasks.sql")),
    ("jobs", include_str!("../../migrations/0009_jobs.sql")),
    ("presets", include_str!("../../migrations/0010_presets.sql")),
    ("links go with their comparison", include_str!("../../migrations/0011_links.sql")),
    ("aids", include_str!("../../migrations/0012_aids.sql")),
    ("rulings", include_str!("../../migrations/0013_rulings.sql")),
    ("missing outputs and unfinished suites", include_str!("../../migrations/0014_suite_missing.sql")),
    ("part scores and entries' numbers", include_str!("../../migrations/0015_part_scores.sql")),
    ("tries and drafts", include_str!("../../migrations/0016_tries.sql")),
];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database is busy")]
    Busy,
    #[error("the disk is full")]
    DiskFull,
    #[error("the storage quota is used up")]
    OverQuota,
    #[error(transparent)]
    Other(sqlx::Error),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let code = error.as_database_error().and_then(|cause| cause.code()?.parse::<i32>().ok());
        match (&error, code) {
            (sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed, _) | (_, Some(5)) => Self::Busy,
            // SQLITE_FULL, and the failures to grow a file or the log's index that a full disk or a user's quota gives.
            (_, Some(13 | 778 | 4874)) => Self::DiskFull,
            _ => Self::Other(error),
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone)]
pub struct Store {
    pool: SqlitePool,
    /// The most bytes that the database may use.
    quota: Option<u64>,
    eraser: Arc<Eraser>,
}

/// A limit as one of SQLite's integers, or the largest of those if it is too large.
fn capped(limit: usize) -> i64 {
    i64::try_from(limit).unwrap_or(i64::MAX)
}

/// The migrations with these line ends, whichever the checkout had.
fn migrations(line_end: &str) -> impl Iterator<Item = Migration> {
    (1..).zip(MIGRATIONS).map(move |(version, &(name, sql))| {
        let sql = sql.replace("\r\n", "\n").replace('\n', line_end);
        Migration::new(version, name.into(), MigrationType::Simple, AssertSqlSafe(sql).into_sql_str(), false)
    })
}

/// Version 0.1.0, built from a checkout with CRLF, stored the checksums of such text.
async fn mend_checksums(connection: &mut SqliteConnection) -> Result<()> {
    let has_table = "SELECT count(*) FROM sqlite_schema WHERE name = '_sqlx_migrations'";
    if !sqlx::query_scalar::<_, bool>(has_table).fetch_one(&mut *connection).await? {
        return Ok(());
    }
    for (with_lf, with_crlf) in migrations("\n").zip(migrations("\r\n")) {
        let mend = sqlx::query("UPDATE _sqlx_migrations SET checksum = ? WHERE checksum = ?");
        mend.bind(&*with_lf.checksum).bind(&*with_crlf.checksum).execute(&mut *connection).await?;
    }
    Ok(())
}

/// Looks without writing, so that a newer program's database stays exactly as it was.
pub async fn check_version(path: &Path) -> anyhow::Result<()> {
    let mut connection = SqliteConnectOptions::new().filename(path).read_only(true).connect().await?;
    // This fails for a file that is no database. One that was only just made has no migrations yet.
    let opened = sqlx::query("SELECT count(*) FROM sqlite_schema").execute(&mut connection).await;
    // Its own message already quotes its cause.
    opened.map_err(|error| anyhow::anyhow!("{error}"))?;
    let latest = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(&mut connection).await;
    connection.close().await?;
    let is_known = latest.unwrap_or(0_i64) <= MIGRATIONS.len() as i64;
    ensure!(is_known, "it was written by a newer version of Parselens; upgrade to open it");
    Ok(())
}

impl Store {
    /// Opens the database in `folder`, creating both if need be, and brings its tables up to date.
    pub async fn open(folder: &Path, quota: Option<u64>) -> anyhow::Result<Self> {
        let mut builder = std::fs::DirBuilder::new();
        // Whoever can read the database can read every treebank in it.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(folder)
            .with_context(|| format!("the data folder {} cannot be created", folder.display()))?;
        // Two servers that start together take turns, or both would migrate.
        let turn = std::fs::File::create(folder.join("parselens.opening"))?;
        let _turn = tokio::task::spawn_blocking(move || turn.lock().map(|()| turn)).await??;
        let path = folder.join(DATABASE_FILE);
        let unopened = || format!("{} cannot be opened", path.display());
        if path.exists() {
            check_version(&path).await.with_context(unopened)?;
        }
        let options = SqliteConnectOptions::new()
            .filename(&path)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .pragma("journal_size_limit", (64 << 20).to_string())
            .busy_timeout(Duration::from_secs(30))
            .disable_statement_logging();
        let eraser = Eraser::new(&options.clone().pragma("secure_delete", "fast"), folder);
        let mut connection = options.connect().await.with_context(unopened)?;
        mend_checksums(&mut connection).await.with_context(unopened)?;
        let can_shrink = erasing::make_shrinkable(&mut connection).await.with_context(unopened)?;
        connection.close().await?;
        // Free pages that stay in the file must be overwritten, which takes as much room in the log.
        let options = options.pragma("secure_delete", if can_shrink { "fast" } else { "on" });
        // With the log emptied after each migration, they need little room on the disk.
        let migrating =
            SqlitePoolOptions::new().max_connections(1).connect_with(options.clone().pragma("wal_autocheckpoint", "1"));
        let migrating = migrating.await.with_context(unopened)?;
        let migrated = Migrator::with_migrations(migrations("\n").collect()).run(&migrating).await;
        migrating.close().await;
        migrated.with_context(|| format!("{} cannot be brought up to date", path.display()))?;
        // Writers wait for each other while holding a connection, so there are enough to leave some for readers.
        let pool = SqlitePoolOptions::new().max_connections(12).test_before_acquire(false);
        let pool = pool.connect_with(options).await.with_context(unopened)?;
        eraser.keep_reserve();
        Ok(Self { pool, quota, eraser: Arc::new(eraser) })
    }

    /// Begins a change on a connection that is known to be outside any transaction.
    async fn begin(&self) -> Result<Transaction<'static, Sqlite>> {
        Ok(self.pool.begin_with("BEGIN IMMEDIATE").await?)
    }

    /// Commits a change that adds data, unless it takes the database past its quota.
    async fn commit_within_quota(&self, mut transaction: Transaction<'_, Sqlite>) -> Result<()> {
        if let Some(quota) = self.quota
            && upkeep::used_bytes(&mut transaction).await? > quota
        {
            return Err(Error::OverQuota);
        }
        Ok(transaction.commit().await?)
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}
