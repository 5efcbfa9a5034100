//! Suites, whose treebanks are comparisons, and the counts that are kept of those.

use std::collections::HashMap;

use sqlx::{Sqlite, SqliteConnection, Transaction};

use super::{Keys, NewFile, Result, Store};

/// The settings under which one treebank's counts are kept. The oldest make way.
const COUNTS_KEPT: i64 = 8;

#[derive(Debug, Clone, Default, sqlx::FromRow)]
pub struct SuiteRecord {
    pub id: String,
    pub name: String,
    pub created_at: i64,
    pub revision: i64,
    pub settings: String,
    pub missing: String,
    /// These three are JSON.
    pub groups: String,
    pub runs: String,
    pub warnings: String,
    /// Each treebank's name and the id of its comparison, sorted by name.
    #[sqlx(skip)]
    pub treebanks: Vec<(String, String)>,
}

/// One change to a suite, which is stored whole or not at all. Its files come one at a time.
pub struct SuiteWriter<'a> {
    store: &'a Store,
    transaction: Transaction<'static, Sqlite>,
    record: &'a SuiteRecord,
    adds_files: bool,
}

/// Counts of an older revision are not kept.
async fn insert_counts(
    connection: &mut SqliteConnection,
    comparison: &str,
    revision: i64,
    basis: &str,
    counts: &str,
) -> Result<()> {
    let insert = "INSERT OR REPLACE INTO treebank_counts (comparison, basis, counts) SELECT id, ?2, ?3 FROM comparisons WHERE id = ?1 AND revision = ?4";
    sqlx::query(insert).bind(comparison).bind(basis).bind(counts).bind(revision).execute(&mut *connection).await?;
    let prune = "DELETE FROM treebank_counts WHERE comparison = ?1 AND id NOT IN
                 (SELECT id FROM treebank_counts WHERE comparison = ?1 ORDER BY id DESC LIMIT ?2)";
    sqlx::query(prune).bind(comparison).bind(COUNTS_KEPT).execute(connection).await?;
    Ok(())
}

impl SuiteWriter<'_> {
    /// Its comparison has no token of its own, and goes by the suite's.
    pub async fn add_treebank(&mut self, id: &str, name: &str) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO comparisons (id, name, token_hash, created_at, revision, skipped, suite) VALUES (?, ?, '', ?, 0, '[]', ?)",
        );
        insert
            .bind(id)
            .bind(name)
            .bind(self.record.created_at)
            .bind(&self.record.id)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    /// Drops what was derived from a comparison that is about to gain or lose files.
    pub async fn reopen(&mut self, comparison: &str) -> Result<()> {
        for statement in [
            "UPDATE comparisons SET revision = revision + 1 WHERE id = ?",
            "DELETE FROM jobs WHERE kind = 'roles' AND comparison = ?",
            "DELETE FROM treebank_counts WHERE comparison = ?",
        ] {
            sqlx::query(statement).bind(comparison).execute(&mut *self.transaction).await?;
        }
        Ok(())
    }

    pub async fn add_file(&mut self, comparison: &str, file: &NewFile) -> Result<()> {
        self.adds_files = true;
        file.insert(&mut self.transaction, comparison).await
    }

    /// For a treebank that has just been added.
    pub async fn keep_counts(&mut self, comparison: &str, basis: &str, counts: &str) -> Result<()> {
        insert_counts(&mut self.transaction, comparison, 0, basis, counts).await
    }

    pub async fn commit(self) -> Result<()> {
        if self.adds_files {
            self.store.commit_within_quota(self.transaction).await
        } else {
            Ok(self.transaction.commit().await?)
        }
    }
}

impl Store {
    /// Stores a suite without its treebanks, which nothing finds until [`Self::finish_suite`]. Other writers then get
    /// their turn between two treebanks.
    pub async fn begin_suite(&self, record: &SuiteRecord, keys: &Keys) -> Result<()> {
        let mut transaction = self.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO suites (id, name, token_hash, created_at, revision, settings, groups, runs, warnings, missing, is_whole) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
        );
        let insert =
            insert.bind(&record.id).bind(&record.name).bind(&keys.token).bind(record.created_at).bind(record.revision);
        insert
            .bind(&record.settings)
            .bind(&record.groups)
            .bind(&record.runs)
            .bind(&record.warnings)
            .bind(&record.missing)
            .execute(&mut *transaction)
            .await?;
        if let Some(browser) = &keys.browser {
            sqlx::query("INSERT INTO suite_owners VALUES (?, ?)")
                .bind(browser)
                .bind(&record.id)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn extend_suite<'a>(&'a self, record: &'a SuiteRecord) -> Result<SuiteWriter<'a>> {
        Ok(SuiteWriter { store: self, transaction: self.begin().await?, record, adds_files: false })
    }

    pub async fn finish_suite(&self, id: &str) -> Result<()> {
        sqlx::query("UPDATE suites SET is_whole = 1 WHERE id = ?").bind(id).execute(&self.pool).await?;
        Ok(())
    }

    /// Deletes what uploads that were cut off before a time have left.
    pub async fn delete_unfinished_suites(&self, before: i64) -> Result<()> {
        let select = sqlx::query_scalar("SELECT id FROM suites WHERE NOT is_whole AND created_at < ?");
        let ids: Vec<String> = select.bind(before).fetch_all(&self.pool).await?;
        for id in ids {
            self.delete_suite(&id).await?;
        }
        Ok(())
    }

    /// Writes the record's fields, and deletes these runs' files. Returns false if the suite has changed since it was read.
    pub async fn remove_runs(&self, record: &SuiteRecord, runs: &[String]) -> Result<bool> {
        self.removing(|| async {
            let Some(mut writer) = self.change_suite(record).await? else { return Ok(false) };
            for (_, comparison) in &record.treebanks {
                for run in runs {
                    let delete = sqlx::query("DELETE FROM files WHERE comparison = ? AND name = ? AND NOT is_gold");
                    delete.bind(comparison).bind(run).execute(&mut *writer.transaction).await?;
                }
                writer.reopen(comparison).await?;
            }
            writer.commit().await?;
            Ok(true)
        })
        .await
    }

    /// Writes the record's fields. `None` if the suite has changed since it was read.
    pub async fn change_suite<'a>(&'a self, record: &'a SuiteRecord) -> Result<Option<SuiteWriter<'a>>> {
        let mut transaction = self.begin().await?;
        let update = sqlx::query(
            "UPDATE suites SET revision = revision + 1, name = ?, settings = ?, groups = ?, runs = ?, warnings = ?, missing = ? WHERE id = ? AND revision = ?",
        );
        let update = update
            .bind(&record.name)
            .bind(&record.settings)
            .bind(&record.groups)
            .bind(&record.runs)
            .bind(&record.warnings)
            .bind(&record.missing);
        let changed = update.bind(&record.id).bind(record.revision).execute(&mut *transaction).await?.rows_affected();
        Ok((changed > 0).then_some(SuiteWriter { store: self, transaction, record, adds_files: false }))
    }

    pub async fn find_suite(&self, id: &str) -> Result<Option<SuiteRecord>> {
        let select = sqlx::query_as(
            "SELECT id, name, created_at, revision, settings, missing, groups, runs, warnings FROM suites WHERE id = ? AND is_whole",
        );
        let record: Option<SuiteRecord> = select.bind(id).fetch_optional(&self.pool).await?;
        let Some(mut record) = record else { return Ok(None) };
        let treebanks = sqlx::query_as("SELECT name, id FROM comparisons WHERE suite = ? ORDER BY name");
        record.treebanks = treebanks.bind(id).fetch_all(&self.pool).await?;
        Ok(Some(record))
    }

    /// How many suites there are, and one page of them, newest first. With a browser's hash, only those it owns.
    pub async fn list_suites(
        &self,
        owner: Option<&str>,
        offset: usize,
        limit: usize,
    ) -> Result<(usize, Vec<SuiteRecord>)> {
        let select = sqlx::query_scalar(
            "SELECT id FROM suites WHERE is_whole AND (?1 IS NULL OR id IN (SELECT suite FROM suite_owners WHERE browser_hash = ?1))
             ORDER BY created_at DESC, rowid DESC",
        );
        let ids: Vec<String> = select.bind(owner).fetch_all(&self.pool).await?;
        let mut records = Vec::new();
        for id in ids.iter().skip(offset).take(limit) {
            records.extend(self.find_suite(id).await?);
        }
        Ok((ids.len(), records))
    }

    /// The counts that are kept on this basis, by the id of their comparison.
    pub async fn suite_counts(&self, suite: &str, basis: &str) -> Result<HashMap<String, String>> {
        let select = sqlx::query_as(
            "SELECT c.id, t.counts FROM comparisons c JOIN treebank_counts t ON t.comparison = c.id WHERE c.suite = ? AND t.basis = ?",
        );
        Ok(select.bind(suite).bind(basis).fetch_all(&self.pool).await?.into_iter().collect())
    }

    pub async fn keep_counts(&self, comparison: &str, revision: i64, basis: &str, counts: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        insert_counts(&mut transaction, comparison, revision, basis, counts).await?;
        self.commit_within_quota(transaction).await
    }

    /// Returns whether there was such a suite.
    pub async fn delete_suite(&self, id: &str) -> Result<bool> {
        Ok(!self.delete_where("DELETE FROM suites WHERE id = ? RETURNING id", id.to_owned()).await?.is_empty())
    }
}
