//! What is handed in to a task, and which of that is copied among its comparison's systems. Each change is one transaction.

use std::collections::HashSet;

use sqlx::SqliteConnection;

use super::{FileRecord, NewFile, Result, Store, TaskRecord, capped};
use parselens_core::corpus::Kind;

/// So many of the best entries are systems, where not all can be and the owner has chosen none.
const FEW: usize = 8;

#[derive(Debug, Clone, sqlx::FromRow)]
pub struct EntryRecord {
    pub id: i64,
    pub name: String,
    pub tries: u32,
    pub handed_in_at: i64,
    pub score: f64,
    pub part_score: Option<f64>,
    pub correct: u32,
    pub total: u32,
    pub is_chosen: bool,
    /// Its place among the task's first tries, which removing another does not change.
    pub number: u32,
    /// Its name among the comparison's systems, if it is one.
    pub system: Option<String>,
    unpacked: i64,
    new_labels: i64,
}

/// What only its participant's own pages need of an entry.
pub struct EntryDetails {
    pub warnings: String,
    pub work: String,
    pub file: FileRecord,
}

pub struct NewEntry {
    /// Its `name` is the participant's.
    pub file: NewFile,
    pub name_key: String,
    pub token_hash: String,
    pub handed_in_at: i64,
    pub score: f64,
    pub part_score: Option<f64>,
    pub correct: usize,
    pub total: usize,
    pub unpacked: usize,
    pub new_labels: usize,
    pub warnings: String,
    pub work: String,
    pub wrong: Vec<u8>,
}

/// The limits on a comparison, and on a task's entries.
#[derive(Clone, Copy)]
pub struct Room {
    pub systems: usize,
    pub bytes: usize,
    pub labels: usize,
    pub entries: usize,
}

pub enum HandedIn {
    Stored,
    RulesChanged,
    NameTaken,
    NoTriesLeft,
    Full,
}

#[derive(sqlx::FromRow)]
struct DetailedEntryRow {
    #[sqlx(flatten)]
    entry: EntryRecord,
    warnings: String,
    work: String,
    file_name: String,
    layout: String,
    size: i64,
}

/// A participant's last try.
#[derive(sqlx::FromRow)]
struct EarlierTry {
    id: i64,
    token_hash: String,
    tries: u32,
    handed_in_at: i64,
    has_copy: bool,
}

/// One of a comparison's files that is not a copy of this task's entries.
#[derive(sqlx::FromRow)]
struct OtherFile {
    name: String,
    is_gold: bool,
    bytes: i64,
    labels: i64,
}

/// What is left of a comparison's limits. It is negative where one is exceeded.
#[derive(Clone, Copy)]
struct FreeRoom {
    systems: i64,
    bytes: i64,
    labels: i64,
}

impl FreeRoom {
    fn take(&mut self, entry: &EntryRecord) {
        self.systems -= 1;
        self.bytes -= entry.unpacked;
        self.labels -= entry.new_labels;
    }

    fn holds(self, entries: &[EntryRecord]) -> bool {
        let bytes: i64 = entries.iter().map(|entry| entry.unpacked).sum();
        let labels: i64 = entries.iter().map(|entry| entry.new_labels).sum();
        entries.len() as i64 <= self.systems && bytes <= self.bytes && labels <= self.labels
    }
}

async fn ranked(connection: &mut SqliteConnection, task: &str) -> Result<Vec<EntryRecord>> {
    let select = sqlx::query_as(
        "SELECT id, name, tries, handed_in_at, score, part_score, number, correct, total, is_chosen, unpacked, new_labels,
         (SELECT name FROM files WHERE files.id = entries.file) AS system
         FROM entries WHERE task = ? ORDER BY score DESC, handed_in_at, id",
    );
    Ok(select.bind(task).fetch_all(connection).await?)
}

/// The entries to be systems: the owner's choice, or else all if they fit, or else the best few.
fn wanted(entries: &[EntryRecord], mut room: FreeRoom) -> HashSet<i64> {
    let all_fit = room.holds(entries);
    let has_chosen = entries.iter().any(|entry| entry.is_chosen);
    let mut wanted = HashSet::new();
    for entry in entries.iter().filter(|entry| entry.is_chosen || !has_chosen) {
        let fits = room.holds(std::slice::from_ref(entry));
        if fits && (has_chosen || all_fit || wanted.len() < FEW) {
            room.take(entry);
            wanted.insert(entry.id);
        }
    }
    wanted
}

async fn remove_copy(connection: &mut SqliteConnection, entry: i64) -> Result<()> {
    sqlx::query("DELETE FROM files WHERE id = (SELECT file FROM entries WHERE id = ?)")
        .bind(entry)
        .execute(connection)
        .await?;
    Ok(())
}

/// Makes the comparison's systems agree with the task's entries. `has_changed` says that one was removed already.
async fn sync_systems(
    connection: &mut SqliteConnection,
    task: &TaskRecord,
    room: Room,
    mut has_changed: bool,
) -> Result<()> {
    let others = sqlx::query_as(
        "SELECT f.name AS name, f.is_gold AS is_gold, coalesce(e.unpacked, f.size) AS bytes, coalesce(e.new_labels, 0) AS labels
         FROM files f LEFT JOIN entries e ON e.file = f.id WHERE f.comparison = ? AND e.task IS NOT ?",
    );
    let others: Vec<OtherFile> = others.bind(&task.comparison).bind(&task.id).fetch_all(&mut *connection).await?;
    let mut left = FreeRoom { systems: capped(room.systems), bytes: capped(room.bytes), labels: capped(room.labels) };
    for file in &others {
        left.systems -= i64::from(!file.is_gold);
        left.bytes -= file.bytes;
        left.labels -= file.labels;
    }
    let mut entries = ranked(connection, &task.id).await?;
    let wanted = wanted(&entries, left);
    entries.sort_by_key(|entry| entry.id);
    let mut taken: HashSet<String> = others.into_iter().map(|file| file.name).collect();
    taken.extend(entries.iter().filter_map(|entry| entry.system.clone()));
    for entry in entries.iter().filter(|entry| entry.system.is_some() != wanted.contains(&entry.id)) {
        has_changed = true;
        if entry.system.is_some() {
            remove_copy(connection, entry.id).await?;
            continue;
        }
        let mut names = [entry.name.clone()].into_iter().chain((2..).map(|number| format!("{}-{number}", entry.name)));
        let copy = sqlx::query(
            "INSERT INTO files (comparison, kind, is_gold, name, file_name, layout, size, bytes)
             SELECT ?, 'dependencies', 0, ?, file_name, layout, size, bytes FROM entries WHERE id = ?",
        );
        let copy = copy.bind(&task.comparison).bind(names.find(|name| taken.insert(name.clone()))).bind(entry.id);
        let file = copy.execute(&mut *connection).await?.last_insert_rowid();
        sqlx::query("UPDATE entries SET file = ? WHERE id = ?")
            .bind(file)
            .bind(entry.id)
            .execute(&mut *connection)
            .await?;
    }
    if has_changed {
        for statement in [
            "UPDATE comparisons SET revision = revision + 1 WHERE id = ?",
            "DELETE FROM jobs WHERE kind = 'roles' AND comparison = ?",
        ] {
            sqlx::query(statement).bind(&task.comparison).execute(&mut *connection).await?;
        }
    }
    Ok(())
}

impl Store {
    /// Stores a try in place of the participant's last, if the rules are still those of `task`.
    pub async fn hand_in(
        &self,
        task: &TaskRecord,
        entry: &NewEntry,
        most_tries: Option<u32>,
        room: Room,
    ) -> Result<HandedIn> {
        let mut transaction = self.begin().await?;
        let count = sqlx::query_scalar(
            "SELECT (SELECT count(*) FROM entries WHERE task = ?1) FROM tasks WHERE id = ?1 AND rules = ?2",
        );
        let count: Option<i64> = count.bind(&task.id).bind(&task.rules).fetch_optional(&mut *transaction).await?;
        let earlier = sqlx::query_as(
            "SELECT id, token_hash, tries, handed_in_at, file IS NOT NULL AS has_copy FROM entries WHERE task = ? AND name_key = ?",
        );
        let earlier: Option<EarlierTry> =
            earlier.bind(&task.id).bind(&entry.name_key).fetch_optional(&mut *transaction).await?;
        let Some(count) = count else { return Ok(HandedIn::RulesChanged) };
        if let Some(earlier) = &earlier {
            if earlier.token_hash != entry.token_hash {
                return Ok(HandedIn::NameTaken);
            }
            if most_tries.is_some_and(|most| earlier.tries >= most) {
                return Ok(HandedIn::NoTriesLeft);
            }
            if earlier.handed_in_at > entry.handed_in_at {
                // A later try was marked sooner, and stays the latest.
                sqlx::query("UPDATE entries SET tries = tries + 1 WHERE id = ?")
                    .bind(earlier.id)
                    .execute(&mut *transaction)
                    .await?;
                transaction.commit().await?;
                return Ok(HandedIn::Stored);
            }
            remove_copy(&mut transaction, earlier.id).await?;
        } else if count as usize >= room.entries {
            return Ok(HandedIn::Full);
        } else {
            sqlx::query("UPDATE tasks SET last_number = last_number + 1 WHERE id = ?")
                .bind(&task.id)
                .execute(&mut *transaction)
                .await?;
        }
        let upsert = sqlx::query(
            "INSERT INTO entries (task, name, name_key, token_hash, tries,
                 handed_in_at, score, correct, total, unpacked, new_labels, warnings, work, wrong, file_name, layout, size, bytes,
                 part_score, number)
             VALUES (?1, ?2, ?3, ?4, 1, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17,
                 ?18, (SELECT last_number FROM tasks WHERE id = ?1))
             ON CONFLICT (task, name_key) DO UPDATE SET tries = tries + 1, part_score = ?18,
                 (handed_in_at, score, correct, total, unpacked, new_labels, warnings, work, wrong, file_name, layout, size, bytes)
                 = (?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)",
        );
        let file = &entry.file;
        upsert
            .bind(&task.id)
            .bind(&file.name)
            .bind(&entry.name_key)
            .bind(&entry.token_hash)
            .bind(entry.handed_in_at)
            .bind(entry.score)
            .bind(entry.correct as i64)
            .bind(entry.total as i64)
            .bind(entry.unpacked as i64)
            .bind(entry.new_labels as i64)
            .bind(&entry.warnings)
            .bind(&entry.work)
            .bind(&entry.wrong)
            .bind(&file.file_name)
            .bind(&file.layout)
            .bind(file.size)
            .bind(&file.compressed)
            .bind(entry.part_score)
            .execute(&mut *transaction)
            .await?;
        sync_systems(&mut transaction, task, room, earlier.is_some_and(|earlier| earlier.has_copy)).await?;
        self.commit_within_quota(transaction).await?;
        Ok(HandedIn::Stored)
    }

    /// Best first, and of equals the earlier.
    pub async fn entries(&self, task: &str) -> Result<Vec<EntryRecord>> {
        ranked(&mut *self.pool.acquire().await?, task).await
    }

    async fn entry_where(
        &self,
        task: &str,
        name_key: Option<&str>,
        token_hash: Option<&str>,
    ) -> Result<Option<(EntryRecord, EntryDetails)>> {
        let select = sqlx::query_as(
            "SELECT id, name, tries, handed_in_at, score, part_score, number, correct, total, is_chosen, unpacked, new_labels, NULL AS system,
             warnings, work, file_name, layout, size
             FROM entries WHERE id IN (SELECT id FROM entries WHERE task = ?1 AND name_key = ?2
                                       UNION SELECT id FROM entries WHERE task = ?1 AND token_hash = ?3)",
        );
        let row: Option<DetailedEntryRow> =
            select.bind(task).bind(name_key).bind(token_hash).fetch_optional(&self.pool).await?;
        let Some(row) = row else { return Ok(None) };
        let file = FileRecord {
            id: 0,
            kind: Kind::Dependencies,
            is_gold: false,
            is_entry: true,
            words_per_second: None,
            name: row.entry.name.clone(),
            file_name: row.file_name,
            layout: row.layout,
            size: row.size,
        };
        let details = EntryDetails { warnings: row.warnings, work: row.work, file };
        Ok(Some((row.entry, details)))
    }

    pub async fn entry_named(&self, task: &str, name_key: &str) -> Result<Option<(EntryRecord, EntryDetails)>> {
        self.entry_where(task, Some(name_key), None).await
    }

    pub async fn entry_with_token(&self, task: &str, token_hash: &str) -> Result<Option<(EntryRecord, EntryDetails)>> {
        self.entry_where(task, None, Some(token_hash)).await
    }

    /// `None` if there has been another try since.
    pub async fn compressed_entry(&self, entry: &EntryRecord) -> Result<Option<Vec<u8>>> {
        let select = sqlx::query_scalar("SELECT bytes FROM entries WHERE id = ? AND tries = ?");
        Ok(select.bind(entry.id).bind(entry.tries).fetch_optional(&self.pool).await?)
    }

    /// For each entry, one bit for each gold word, set where it is wrong.
    pub async fn wrong_words(&self, task: &str) -> Result<Vec<Vec<u8>>> {
        Ok(sqlx::query_scalar("SELECT wrong FROM entries WHERE task = ?").bind(task).fetch_all(&self.pool).await?)
    }

    pub async fn remove_entry(&self, task: &TaskRecord, entry: i64, room: Room) -> Result<()> {
        self.removing(|| async {
            let mut transaction = self.begin().await?;
            remove_copy(&mut transaction, entry).await?;
            sqlx::query("DELETE FROM entries WHERE id = ?").bind(entry).execute(&mut *transaction).await?;
            sync_systems(&mut transaction, task, room, true).await?;
            Ok(transaction.commit().await?)
        })
        .await
    }

    /// `ids` is a JSON list.
    pub async fn choose_entries(&self, task: &TaskRecord, ids: &str, room: Room) -> Result<()> {
        let mut transaction = self.begin().await?;
        let update = sqlx::query(
            "UPDATE entries SET is_chosen = NOT is_chosen WHERE task = ? AND is_chosen != (id IN (SELECT value FROM json_each(?)))",
        );
        update.bind(&task.id).bind(ids).execute(&mut *transaction).await?;
        sync_systems(&mut transaction, task, room, false).await?;
        self.commit_within_quota(transaction).await
    }
}
