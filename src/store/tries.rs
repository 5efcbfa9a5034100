//! What is handed in to a task. Every try is kept, and one of each entry's counts.

use futures_util::TryStreamExt;
use sqlx::SqliteConnection;

use super::{EntryRecord, NewFile, Person, Result, Store, TaskRecord, capped, drafts};

#[derive(Debug, Clone, sqlx::FromRow)]
pub struct TryRecord {
    pub number: u32,
    /// In seconds since 1970.
    pub handed_in_at: i64,
    pub score: f64,
    pub is_flagged: bool,
    pub counts: bool,
}

/// What only its participant's own pages need of a try, as JSON.
#[derive(sqlx::FromRow)]
pub struct TryDetails {
    pub warnings: String,
    pub work: String,
}

pub struct NewTry {
    /// Its `name` is the participant's.
    pub file: NewFile,
    pub name_key: String,
    pub token_hash: String,
    /// In microseconds since 1970.
    pub arrived_at: i64,
    pub score: f64,
    pub part_score: Option<f64>,
    pub correct: usize,
    pub total: usize,
    pub unpacked: usize,
    pub new_labels: usize,
    /// These two are JSON.
    pub warnings: String,
    pub work: String,
    pub wrong: Vec<u8>,
}

/// The limits on a try.
#[derive(Clone, Copy)]
pub struct Admission {
    pub tries: Option<u32>,
    pub entries: usize,
    /// For all tries of the comparison's tasks, as they are stored.
    pub bytes: usize,
}

pub enum HandedIn {
    Stored,
    RulesChanged,
    NameTaken,
    NoTriesLeft,
    TooManyEntries,
    TooManyBytes,
}

/// Gives an entry what it needs as a system, at its first try: a number, a place, and a name that no other has.
async fn enrol(connection: &mut SqliteConnection, task: &TaskRecord, person: &Person) -> Result<()> {
    let taken = "SELECT EXISTS (SELECT 1 FROM files WHERE comparison = ?1 AND name = ?2)
        OR EXISTS (SELECT 1 FROM entries WHERE task IN (SELECT id FROM tasks WHERE comparison = ?1) AND system = ?2 AND id != ?3)";
    let mut system = person.name.clone();
    for number in 2.. {
        let is_taken = sqlx::query_scalar(taken).bind(&task.comparison).bind(&system).bind(person.id);
        if is_taken.fetch_one(&mut *connection).await? {
            system = format!("{}-{number}", person.name);
        } else {
            break;
        }
    }
    for statement in [
        "UPDATE tasks SET last_number = last_number + 1 WHERE id = ?1",
        "UPDATE entries SET system = ?4, number = (SELECT last_number FROM tasks WHERE id = ?1),
            place = (SELECT seq FROM sqlite_sequence WHERE name = 'files') WHERE id = ?3",
    ] {
        let query = sqlx::query(statement).bind(&task.id).bind(&task.comparison).bind(person.id).bind(&system);
        query.execute(&mut *connection).await?;
    }
    Ok(())
}

/// It counts unless one that came later was marked sooner.
async fn insert(connection: &mut SqliteConnection, task: &TaskRecord, person: &Person, new: &NewTry) -> Result<()> {
    let insert = sqlx::query(
        "INSERT INTO tries (entry, number, arrived_at, is_flagged, score, correct, total, part_score,
            stored, unpacked, new_labels, file_name, layout, size, warnings, work, wrong, bytes)
        VALUES (?, ?, ?, (SELECT is_given_away FROM tasks WHERE id = ?), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    );
    let insert = insert
        .bind(person.id)
        .bind(person.tries + 1)
        .bind(new.arrived_at)
        .bind(&task.id)
        .bind(new.score)
        .bind(capped(new.correct))
        .bind(capped(new.total))
        .bind(new.part_score)
        .bind(capped(new.file.compressed.len()))
        .bind(capped(new.unpacked))
        .bind(capped(new.new_labels))
        .bind(&new.file.file_name)
        .bind(&new.file.layout)
        .bind(new.file.size)
        .bind(&new.warnings)
        .bind(&new.work)
        .bind(&new.wrong)
        .bind(&new.file.compressed);
    let id = insert.execute(&mut *connection).await?.last_insert_rowid();
    let count = sqlx::query(
        "UPDATE entries SET tries = tries + 1,
            counted = iif(EXISTS (SELECT 1 FROM tries WHERE entry = ?1 AND arrived_at > ?2), counted, ?3) WHERE id = ?1",
    );
    count.bind(person.id).bind(new.arrived_at).bind(id).execute(connection).await?;
    Ok(())
}

impl Store {
    /// Stores a try, if the rules are still those of `task`. Its work becomes the participant's drafts.
    pub async fn hand_in(&self, task: &TaskRecord, new: &NewTry, most: Admission) -> Result<HandedIn> {
        let mut transaction = self.begin().await?;
        let used = sqlx::query_as(
            "SELECT (SELECT count(*) FROM entries WHERE task = ?1),
                (SELECT coalesce(sum(y.stored), 0) FROM tasks o JOIN entries e ON e.task = o.id JOIN tries y ON y.entry = e.id
                WHERE o.comparison = t.comparison)
            FROM tasks t WHERE id = ?1 AND rules = ?2",
        );
        let used: Option<(i64, i64)> = used.bind(&task.id).bind(&task.rules).fetch_optional(&mut *transaction).await?;
        let Some((entries, bytes)) = used else { return Ok(HandedIn::RulesChanged) };
        let known = sqlx::query_as("SELECT * FROM entries WHERE task = ? AND token_hash = ?");
        let known: Option<Person> =
            known.bind(&task.id).bind(&new.token_hash).fetch_optional(&mut *transaction).await?;
        let person = match known {
            Some(person) => Some(person),
            None if entries >= capped(most.entries) => return Ok(HandedIn::TooManyEntries),
            None => {
                let add =
                    "INSERT OR IGNORE INTO entries (task, name, name_key, token_hash) VALUES (?, ?, ?, ?) RETURNING *";
                let add = sqlx::query_as(add).bind(&task.id).bind(&new.file.name).bind(&new.name_key);
                add.bind(&new.token_hash).fetch_all(&mut *transaction).await?.pop()
            }
        };
        let Some(person) = person.filter(|person| person.name == new.file.name) else { return Ok(HandedIn::NameTaken) };
        if most.tries.is_some_and(|most| person.tries >= most) {
            return Ok(HandedIn::NoTriesLeft);
        } else if bytes + capped(new.file.compressed.len()) > capped(most.bytes) {
            return Ok(HandedIn::TooManyBytes);
        } else if person.tries == 0 {
            enrol(&mut transaction, task, &person).await?;
        }
        insert(&mut transaction, task, &person, new).await?;
        drafts::put(&mut transaction, &task.id, &new.token_hash, &new.work).await?;
        self.commit_within_quota(transaction).await?;
        Ok(HandedIn::Stored)
    }

    /// Latest first.
    pub async fn tries(&self, person: &Person) -> Result<Vec<TryRecord>> {
        let select = sqlx::query_as(
            "SELECT y.number, y.arrived_at / 1000000 AS handed_in_at, y.score, y.is_flagged, y.id = e.counted AS counts
            FROM entries e JOIN tries y ON y.entry = e.id WHERE e.id = ? ORDER BY y.arrived_at DESC",
        );
        Ok(select.bind(person.id).fetch_all(&self.pool).await?)
    }

    pub async fn try_details(&self, entry: &EntryRecord) -> Result<Option<TryDetails>> {
        let select = sqlx::query_as("SELECT warnings, work FROM tries WHERE id = ?");
        Ok(select.bind(entry.try_id).fetch_optional(&self.pool).await?)
    }

    /// Makes the entry's try the one that counts, until a later one is handed in.
    pub async fn count_try(&self, entry: &EntryRecord) -> Result<()> {
        let update = sqlx::query(
            "UPDATE entries SET counted = ?2 WHERE id = ?1 AND id = (SELECT entry FROM tries WHERE id = ?2)",
        );
        update.bind(entry.id).bind(entry.try_id).execute(&self.pool).await?;
        Ok(())
    }

    /// For each of gold's `words`, how many entries have it wrong. One entry is in memory at a time.
    pub async fn wrong_counts(&self, task: &str, words: usize) -> Result<Vec<usize>> {
        let select =
            sqlx::query_scalar("SELECT wrong FROM entries e JOIN tries y ON y.id = e.counted WHERE e.task = ?");
        let mut rows = select.bind(task).fetch(&self.pool);
        let mut counts = vec![0; words];
        while let Some(bits) = rows.try_next().await? {
            let bits: Vec<u8> = bits;
            for (eight, byte) in counts.chunks_mut(8).zip(bits).filter(|&(_, byte)| byte != 0) {
                eight.iter_mut().enumerate().for_each(|(bit, count)| *count += usize::from(byte >> bit & 1));
            }
        }
        Ok(counts)
    }
}
