//! Comparisons and their files. Each change is one transaction.

use sqlx::SqliteConnection;

use super::{Keys, Result, Store, capped};
use parselens_core::corpus::Kind;

/// A stored file, without its bytes.
#[derive(Debug, Clone)]
pub struct FileRecord {
    pub id: i64,
    pub kind: Kind,
    pub is_gold: bool,
    pub name: String,
    pub file_name: String,
    pub layout: String,
    pub words_per_second: Option<f64>,
    pub size: i64,
    /// The entry that it is a try of, if it was handed in to a task. Its `id` is then the try's.
    pub entry: Option<i64>,
    /// A comparison's files are in the order of this. Entries follow the file that has the same.
    pub place: i64,
}

#[derive(Debug, Clone)]
pub struct Record {
    pub id: String,
    pub name: String,
    pub created_at: i64,
    pub revision: i64,
    pub skipped: String,
    /// A query string that its pages start from.
    pub settings: String,
    /// The id and name of the suite that it is a treebank of.
    pub suite: Option<(String, String)>,
    pub files: Vec<FileRecord>,
}

/// A comparison, joined with one of its files.
#[derive(sqlx::FromRow)]
struct ComparisonRow {
    comparison_name: String,
    created_at: i64,
    revision: i64,
    skipped: String,
    settings: String,
    suite_id: Option<String>,
    suite_name: Option<String>,
    #[sqlx(flatten)]
    file: FileRow,
}

#[derive(sqlx::FromRow)]
struct FileRow {
    id: i64,
    kind: String,
    is_gold: bool,
    name: String,
    file_name: String,
    layout: String,
    words_per_second: Option<f64>,
    size: i64,
}

impl From<FileRow> for FileRecord {
    fn from(row: FileRow) -> Self {
        let kind = Kind::ALL.into_iter().find(|kind| kind.name() == row.kind).unwrap_or(Kind::Dependencies);
        Self {
            id: row.id,
            kind,
            is_gold: row.is_gold,
            name: row.name,
            file_name: row.file_name,
            layout: row.layout,
            words_per_second: row.words_per_second,
            size: row.size,
            entry: None,
            place: row.id,
        }
    }
}

pub struct NewFile {
    pub kind: Kind,
    pub name: String,
    pub file_name: String,
    pub words_per_second: Option<f64>,
    pub(super) layout: String,
    pub(super) size: i64,
    pub compressed: Vec<u8>,
}

impl NewFile {
    /// Compresses the bytes, which is work for a blocking thread.
    pub fn new(kind: Kind, name: &str, file_name: &str, layout: String, bytes: &[u8]) -> std::io::Result<Self> {
        let mut compressor = zstd::bulk::Compressor::new(1)?;
        compressor.include_checksum(true)?;
        let mut compressed = compressor.compress(bytes)?;
        compressed.shrink_to_fit();
        Ok(Self {
            kind,
            name: name.to_owned(),
            file_name: file_name.to_owned(),
            words_per_second: None,
            layout,
            size: bytes.len() as i64,
            compressed,
        })
    }

    pub fn is_gold(&self) -> bool {
        self.name == self.kind.gold_name()
    }

    pub(super) async fn insert(&self, connection: &mut SqliteConnection, comparison: &str) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO files (comparison, kind, is_gold, name, file_name, layout, words_per_second, size, bytes) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        );
        let insert = insert
            .bind(comparison)
            .bind(self.kind.name())
            .bind(self.is_gold())
            .bind(&self.name)
            .bind(&self.file_name)
            .bind(&self.layout)
            .bind(self.words_per_second);
        insert.bind(self.size).bind(&self.compressed).execute(connection).await?;
        Ok(())
    }
}

impl FileRecord {
    /// The uploaded bytes, from what [`Store::compressed`] gave. It fails if they no longer have their checksum.
    pub fn decompress(&self, compressed: &[u8]) -> std::io::Result<Vec<u8>> {
        zstd::bulk::decompress(compressed, self.size as usize)
    }
}

#[derive(sqlx::FromRow)]
pub struct StoredAids {
    pub constructions: String,
    pub frequencies: Option<Vec<u8>>,
}

pub enum Change {
    Name(String),
    Settings(String),
    Skipped(String),
    Constructions(String),
    Frequencies(Option<Vec<u8>>),
    AddFile(NewFile),
    EditFile {
        file: FileRecord,
        name: String,
        words_per_second: Option<f64>,
    },
    RemoveFile(i64),
    /// The job that makes these changes. They are not made if it has been cancelled.
    FinishJob {
        id: i64,
        progress: String,
    },
}

impl Store {
    /// Stores a comparison whole, or not at all. `record.files` is ignored.
    pub async fn create(&self, record: &Record, keys: &Keys, files: &[NewFile]) -> Result<()> {
        let mut transaction = self.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO comparisons (id, name, token_hash, created_at, revision, skipped, settings) VALUES (?, ?, ?, ?, ?, ?, ?)",
        );
        let insert =
            insert.bind(&record.id).bind(&record.name).bind(&keys.token).bind(record.created_at).bind(record.revision);
        insert.bind(&record.skipped).bind(&record.settings).execute(&mut *transaction).await?;
        for file in files {
            file.insert(&mut transaction, &record.id).await?;
        }
        if let Some(browser) = &keys.browser {
            sqlx::query("INSERT INTO owners VALUES (?, ?)")
                .bind(browser)
                .bind(&record.id)
                .execute(&mut *transaction)
                .await?;
        }
        self.commit_within_quota(transaction).await
    }

    /// Applies every change, or none if the comparison is no longer as `record` saw it. Returns which.
    pub async fn change(&self, record: &Record, changes: &[Change]) -> Result<bool> {
        if changes.iter().any(|change| matches!(change, Change::RemoveFile(_))) {
            return self.removing(|| self.apply(record, changes)).await;
        }
        self.apply(record, changes).await
    }

    async fn apply(&self, record: &Record, changes: &[Change]) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let advance = sqlx::query("UPDATE comparisons SET revision = revision + 1 WHERE id = ? AND revision = ?");
        if advance.bind(&record.id).bind(record.revision).execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        for change in changes {
            let statement = match change {
                Change::Name(name) => {
                    sqlx::query("UPDATE comparisons SET name = ? WHERE id = ?").bind(name).bind(&record.id)
                }
                Change::Settings(settings) => {
                    sqlx::query("UPDATE comparisons SET settings = ? WHERE id = ?").bind(settings).bind(&record.id)
                }
                Change::Skipped(names) => {
                    sqlx::query("UPDATE comparisons SET skipped = ? WHERE id = ?").bind(names).bind(&record.id)
                }
                Change::Constructions(json) => {
                    let put = "INSERT INTO aids (comparison, constructions) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET constructions = ?2";
                    sqlx::query(put).bind(&record.id).bind(json)
                }
                Change::Frequencies(counts) => {
                    let put = "INSERT INTO aids (comparison, frequencies) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET frequencies = ?2";
                    sqlx::query(put).bind(&record.id).bind(counts)
                }
                Change::EditFile { file, name, words_per_second } => {
                    let follow = sqlx::query("UPDATE error_tags SET system = ? WHERE comparison = ? AND system = ?");
                    follow.bind(name).bind(&record.id).bind(&file.name).execute(&mut *transaction).await?;
                    let edit = match file.entry {
                        Some(_) => "UPDATE entries SET system = ?, words_per_second = ? WHERE id = ?",
                        None => "UPDATE files SET name = ?, words_per_second = ? WHERE id = ?",
                    };
                    sqlx::query(edit).bind(name).bind(words_per_second).bind(file.entry.unwrap_or(file.id))
                }
                Change::RemoveFile(id) => sqlx::query("DELETE FROM files WHERE id = ?").bind(id),
                Change::FinishJob { id, progress } => {
                    let finish =
                        sqlx::query("UPDATE jobs SET state = 'done', progress = ? WHERE id = ? AND state = 'running'");
                    if finish.bind(progress).bind(id).execute(&mut *transaction).await?.rows_affected() == 0 {
                        return Ok(false);
                    }
                    continue;
                }
                Change::AddFile(file) => {
                    file.insert(&mut transaction, &record.id).await?;
                    continue;
                }
            };
            statement.execute(&mut *transaction).await?;
        }
        let adds = changes.iter().any(|change| matches!(change, Change::AddFile(_)));
        let removes = changes.iter().any(|change| matches!(change, Change::RemoveFile(_)));
        if adds || removes {
            sqlx::query("DELETE FROM jobs WHERE kind = 'roles' AND comparison = ?")
                .bind(&record.id)
                .execute(&mut *transaction)
                .await?;
        }
        if adds || changes.iter().any(|change| matches!(change, Change::Frequencies(Some(_)))) {
            self.commit_within_quota(transaction).await?;
        } else {
            transaction.commit().await?;
        }
        Ok(true)
    }

    /// With the files that were uploaded to it, and no entries.
    pub async fn find(&self, id: &str) -> Result<Option<Record>> {
        // One statement, so that the comparison and its files are of one moment.
        let select = sqlx::query_as(
            "SELECT c.name AS comparison_name, c.created_at, c.revision, c.skipped,
             coalesce(s.settings, c.settings) AS settings, s.id AS suite_id, s.name AS suite_name,
             f.id, f.kind, f.is_gold, f.name, f.file_name, f.layout, f.words_per_second, f.size
             FROM comparisons c JOIN files f ON f.comparison = c.id LEFT JOIN suites s ON s.id = c.suite WHERE c.id = ? ORDER BY f.name != 'gold', f.id",
        );
        let rows: Vec<ComparisonRow> = select.bind(id).fetch_all(&self.pool).await?;
        let mut rows = rows.into_iter();
        let Some(first) = rows.next() else { return Ok(None) };
        let mut files = vec![FileRecord::from(first.file)];
        files.extend(rows.map(|row| FileRecord::from(row.file)));
        Ok(Some(Record {
            id: id.to_owned(),
            name: first.comparison_name,
            created_at: first.created_at,
            revision: first.revision,
            skipped: first.skipped,
            settings: first.settings,
            suite: first.suite_id.zip(first.suite_name),
            files,
        }))
    }

    /// The stored settings of the comparison or suite with this id. A treebank has its suite's.
    pub async fn settings(&self, id: &str) -> Result<Option<String>> {
        Ok(sqlx::query_scalar(
            "SELECT coalesce(s.settings, c.settings) FROM comparisons c LEFT JOIN suites s ON s.id = c.suite WHERE c.id = ?1
             UNION ALL SELECT settings FROM suites WHERE id = ?1",
        )
        .bind(id)
        .fetch_optional(&self.pool)
        .await?)
    }

    /// How many comparisons there are outside suites, and one page of them, newest first. With a browser's hash, only those it owns.
    pub async fn list(&self, owner: Option<&str>, offset: usize, limit: usize) -> Result<(usize, Vec<Record>)> {
        let count = "SELECT count(*) FROM comparisons WHERE suite IS NULL AND (?1 IS NULL OR id IN (SELECT comparison FROM owners WHERE browser_hash = ?1))";
        let total: i64 = sqlx::query_scalar(count).bind(owner).fetch_one(&self.pool).await?;
        let page = sqlx::query_scalar(
            "SELECT id FROM comparisons WHERE suite IS NULL AND (?1 IS NULL OR id IN (SELECT comparison FROM owners WHERE browser_hash = ?1))
             ORDER BY created_at DESC, rowid DESC LIMIT ?2 OFFSET ?3",
        );
        let limit = capped(limit);
        let offset = capped(offset);
        let ids: Vec<String> = page.bind(owner).bind(limit).bind(offset).fetch_all(&self.pool).await?;
        let mut records = Vec::new();
        for id in ids {
            records.extend(self.find(&id).await?);
        }
        Ok((total as usize, records))
    }

    pub async fn aids(&self, id: &str) -> Result<Option<StoredAids>> {
        Ok(sqlx::query_as("SELECT * FROM aids WHERE comparison = ?").bind(id).fetch_optional(&self.pool).await?)
    }

    /// `None` if the file has been removed since it was listed.
    pub async fn compressed(&self, file: &FileRecord) -> Result<Option<Vec<u8>>> {
        let select = match file.entry {
            Some(_) => "SELECT bytes FROM tries WHERE id = ?",
            None => "SELECT bytes FROM files WHERE id = ?",
        };
        Ok(sqlx::query_scalar(select).bind(file.id).fetch_optional(&self.pool).await?)
    }

    /// Returns whether there was such a comparison.
    pub async fn delete(&self, id: &str) -> Result<bool> {
        Ok(!self.delete_where("DELETE FROM comparisons WHERE id = ? RETURNING id", id.to_owned()).await?.is_empty())
    }
}
