//! What is handed in to a task, and which of that is copied among its comparison's systems. Each change is one transaction.

use std::collections::HashSet;

use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use super::{FileRecord, NewFile, Result, Store, TaskRecord};
use parselens_core::corpus::Kind;

/// So many of the best entries are systems, where not all can be and the owner has chosen none.
const FEW: usize = 8;

#[derive(Debug, Clone)]
pub struct EntryRecord {
    pub id: i64,
    pub name: String,
    pub tries: u32,
    pub handed_in_at: i64,
    pub score: f64,
    pub correct: u32,
    pub total: u32,
    pub is_chosen: bool,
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

fn record(row: SqliteRow) -> sqlx::Result<EntryRecord> {
    Ok(EntryRecord {
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        tries: row.try_get("tries")?,
        handed_in_at: row.try_get("handed_in_at")?,
        score: row.try_get("score")?,
        correct: row.try_get("correct")?,
        total: row.try_get("total")?,
        is_chosen: row.try_get("is_chosen")?,
        system: row.try_get("system")?,
        unpacked: row.try_get("unpacked")?,
        new_labels: row.try_get("new_labels")?,
    })
}

async fn ranked(connection: &mut SqliteConnection, task: &str) -> Result<Vec<EntryRecord>> {
    let select = sqlx::query(
        "SELECT id, name, tries, handed_in_at, score, correct, total, is_chosen, unpacked, new_labels,
         (SELECT name FROM files WHERE files.id = entries.file) AS system
         FROM entries WHERE task = ? ORDER BY score DESC, handed_in_at, id",
    );
    Ok(select.bind(task).try_map(record).fetch_all(connection).await?)
}

/// The entries to be systems: the owner's choice, or else all if they fit, or else the best few.
fn wanted(entries: &[EntryRecord], mut room: [i64; 3]) -> HashSet<i64> {
    let needs = |entry: &EntryRecord| [1, entry.unpacked, entry.new_labels];
    let all_fit = (0..room.len()).all(|kind| entries.iter().map(|entry| needs(entry)[kind]).sum::<i64>() <= room[kind]);
    let has_chosen = entries.iter().any(|entry| entry.is_chosen);
    let mut wanted = HashSet::new();
    for entry in entries.iter().filter(|entry| entry.is_chosen || !has_chosen) {
        let fits = needs(entry).iter().zip(room).all(|(need, left)| *need <= left);
        if fits && (has_chosen || all_fit || wanted.len() < FEW) {
            room.iter_mut().zip(needs(entry)).for_each(|(left, need)| *left -= need);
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
async fn share(connection: &mut SqliteConnection, task: &TaskRecord, room: Room, mut has_changed: bool) -> Result<()> {
    let others = sqlx::query_as(
        "SELECT f.name, f.is_gold, coalesce(e.unpacked, f.size), coalesce(e.new_labels, 0)
         FROM files f LEFT JOIN entries e ON e.file = f.id WHERE f.comparison = ? AND e.task IS NOT ?",
    );
    let others: Vec<(String, bool, i64, i64)> =
        others.bind(&task.comparison).bind(&task.id).fetch_all(&mut *connection).await?;
    let mut left = [room.systems, room.bytes, room.labels].map(|limit| i64::try_from(limit).unwrap_or(i64::MAX));
    for (_, is_gold, bytes, labels) in &others {
        left = [left[0] - i64::from(!is_gold), left[1] - bytes, left[2] - labels];
    }
    let mut entries = ranked(connection, &task.id).await?;
    let wanted = wanted(&entries, left);
    entries.sort_by_key(|entry| entry.id);
    let mut taken: HashSet<String> = others.into_iter().map(|(name, ..)| name).collect();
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
            "DELETE FROM role_jobs WHERE comparison = ?",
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
            "SELECT id, token_hash, tries, file IS NOT NULL FROM entries WHERE task = ? AND name_key = ?",
        );
        let earlier: Option<(i64, String, u32, bool)> =
            earlier.bind(&task.id).bind(&entry.name_key).fetch_optional(&mut *transaction).await?;
        match (count, &earlier) {
            (None, _) => return Ok(HandedIn::RulesChanged),
            (Some(count), None) if count as usize >= room.entries => return Ok(HandedIn::Full),
            (_, Some((_, token_hash, ..))) if *token_hash != entry.token_hash => return Ok(HandedIn::NameTaken),
            (_, Some((_, _, tries, _))) if most_tries.is_some_and(|most| *tries >= most) => {
                return Ok(HandedIn::NoTriesLeft);
            }
            (_, Some((id, ..))) => remove_copy(&mut transaction, *id).await?,
            (_, None) => {}
        }
        let upsert = sqlx::query(
            "INSERT INTO entries (task, name, name_key, token_hash, tries,
                 handed_in_at, score, correct, total, unpacked, new_labels, warnings, work, wrong, file_name, layout, size, bytes)
             VALUES (?1, ?2, ?3, ?4, 1, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)
             ON CONFLICT (task, name_key) DO UPDATE SET tries = tries + 1,
                 (handed_in_at, score, correct, total, unpacked, new_labels, warnings, work, wrong, file_name, layout, size, bytes)
                 = (?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)",
        );
        let file = &entry.file;
        let counts = [entry.correct, entry.total, entry.unpacked, entry.new_labels];
        let upsert = upsert.bind(&task.id).bind(&file.name).bind(&entry.name_key).bind(&entry.token_hash);
        let upsert =
            counts.into_iter().fold(upsert.bind(entry.handed_in_at).bind(entry.score), |all, own| all.bind(own as i64));
        let upsert = upsert.bind(&entry.warnings).bind(&entry.work).bind(&entry.wrong);
        upsert
            .bind(&file.file_name)
            .bind(&file.layout)
            .bind(file.size)
            .bind(&file.compressed)
            .execute(&mut *transaction)
            .await?;
        share(&mut transaction, task, room, earlier.is_some_and(|(.., had_copy)| had_copy)).await?;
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
        let select = sqlx::query(
            "SELECT id, name, tries, handed_in_at, score, correct, total, is_chosen, unpacked, new_labels, NULL AS system,
             warnings, work, file_name, layout, size
             FROM entries WHERE id IN (SELECT id FROM entries WHERE task = ?1 AND name_key = ?2
                                       UNION SELECT id FROM entries WHERE task = ?1 AND token_hash = ?3)",
        );
        let Some(row) = select.bind(task).bind(name_key).bind(token_hash).fetch_optional(&self.pool).await? else {
            return Ok(None);
        };
        let file = FileRecord {
            id: 0,
            kind: Kind::Dependencies,
            is_gold: false,
            is_entry: true,
            words_per_second: None,
            name: row.try_get("name")?,
            file_name: row.try_get("file_name")?,
            layout: row.try_get("layout")?,
            size: row.try_get("size")?,
        };
        let details = EntryDetails { warnings: row.try_get("warnings")?, work: row.try_get("work")?, file };
        Ok(Some((record(row)?, details)))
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

    /// Each entry's bits.
    pub async fn wrong_words(&self, task: &str) -> Result<Vec<Vec<u8>>> {
        Ok(sqlx::query_scalar("SELECT wrong FROM entries WHERE task = ?").bind(task).fetch_all(&self.pool).await?)
    }

    pub async fn remove_entry(&self, task: &TaskRecord, entry: i64, room: Room) -> Result<()> {
        self.removing(|| async {
            let mut transaction = self.begin().await?;
            remove_copy(&mut transaction, entry).await?;
            sqlx::query("DELETE FROM entries WHERE id = ?").bind(entry).execute(&mut *transaction).await?;
            share(&mut transaction, task, room, true).await?;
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
        share(&mut transaction, task, room, false).await?;
        self.commit_within_quota(transaction).await
    }
}
