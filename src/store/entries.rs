//! A task's participants: those who have handed in, and those on its roster. Each change is one transaction.

use super::{FileRecord, Result, Store, TaskRecord};
use parselens_core::corpus::Kind;

/// Someone who has handed in, with the try that counts.
#[derive(Debug, Clone, sqlx::FromRow)]
pub struct EntryRecord {
    pub id: i64,
    pub task: String,
    pub name: String,
    pub tries: u32,
    /// Its place among the task's first tries, which removing another does not change.
    pub number: u32,
    pub is_chosen: bool,
    /// Whether its task is the one whose entries the comparison shows.
    pub is_task_shown: bool,
    /// Its name among the comparison's systems, when it is one.
    pub system: String,
    words_per_second: Option<f64>,
    place: i64,
    pub try_id: i64,
    pub try_number: u32,
    /// In seconds since 1970.
    pub handed_in_at: i64,
    pub is_flagged: bool,
    pub score: f64,
    pub part_score: Option<f64>,
    pub correct: u32,
    pub total: u32,
    pub unpacked: i64,
    pub new_labels: i64,
    file_name: String,
    layout: String,
    size: i64,
}

/// A participant, who may be on the roster and have no try yet.
#[derive(Debug, Clone, sqlx::FromRow)]
pub struct Person {
    pub id: i64,
    pub name: String,
    pub name_key: String,
    pub tries: u32,
    /// Only a token that the owner is to hand out is kept.
    pub token: Option<String>,
}

/// Entries `e` with their tasks `t`, and tries `y` that the rest of the statement joins to them.
macro_rules! select_entries {
    ($rest:literal) => {
        concat!(
            "SELECT e.id, e.task, e.name, e.tries, e.number, e.is_chosen, e.system, e.words_per_second, e.place,
                t.shown_at >= (SELECT max(o.shown_at) FROM tasks o WHERE o.comparison = t.comparison
                    AND EXISTS (SELECT 1 FROM entries WHERE task = o.id AND counted NOT NULL)) AS is_task_shown,
                y.id AS try_id, y.number AS try_number, y.arrived_at / 1000000 AS handed_in_at, y.is_flagged,
                y.score, y.part_score, y.correct, y.total, y.unpacked, y.new_labels, y.file_name, y.layout, y.size
            FROM tasks t JOIN entries e ON e.task = t.id JOIN tries y ON ",
            $rest
        )
    };
}

impl EntryRecord {
    /// Its try, as a system of the comparison.
    pub fn file(&self) -> FileRecord {
        FileRecord {
            id: self.try_id,
            kind: Kind::Dependencies,
            is_gold: false,
            name: self.system.clone(),
            file_name: self.file_name.clone(),
            layout: self.layout.clone(),
            words_per_second: self.words_per_second,
            size: self.size,
            entry: Some(self.id),
            place: self.place,
        }
    }
}

impl Store {
    /// Best first, and of equals the earlier.
    pub async fn entries(&self, task: &str) -> Result<Vec<EntryRecord>> {
        let select =
            sqlx::query_as(select_entries!("y.id = e.counted WHERE t.id = ? ORDER BY y.score DESC, y.arrived_at"));
        Ok(select.bind(task).fetch_all(&self.pool).await?)
    }

    /// Those of all its tasks, one task after another, and each one's best first.
    pub async fn entries_of_comparison(&self, comparison: &str) -> Result<Vec<EntryRecord>> {
        let select = sqlx::query_as(select_entries!(
            "y.id = e.counted WHERE t.comparison = ? ORDER BY t.rowid, y.score DESC, y.arrived_at, e.id"
        ));
        Ok(select.bind(comparison).fetch_all(&self.pool).await?)
    }

    /// Entries as they would be if these tries counted. `tries` is a JSON list of ids.
    pub async fn entries_with_tries(&self, tries: &str) -> Result<Vec<EntryRecord>> {
        let select = sqlx::query_as(select_entries!("y.entry = e.id WHERE y.id IN (SELECT value FROM json_each(?))"));
        Ok(select.bind(tries).fetch_all(&self.pool).await?)
    }

    /// With the try of that number, or else with the one that counts. `None` if there is no such try.
    pub async fn entry(&self, person: &Person, number: Option<u32>) -> Result<Option<EntryRecord>> {
        let select = sqlx::query_as(select_entries!(
            "y.entry = e.id WHERE e.id = ?1 AND iif(?2 IS NULL, y.id = e.counted, y.number = ?2)"
        ));
        Ok(select.bind(person.id).bind(number).fetch_optional(&self.pool).await?)
    }

    pub async fn person_named(&self, task: &str, name_key: &str) -> Result<Option<Person>> {
        let select = sqlx::query_as("SELECT * FROM entries WHERE task = ? AND name_key = ?");
        Ok(select.bind(task).bind(name_key).fetch_optional(&self.pool).await?)
    }

    pub async fn person_with_token(&self, task: &str, token_hash: &str) -> Result<Option<Person>> {
        let select = sqlx::query_as("SELECT * FROM entries WHERE task = ? AND token_hash = ?");
        Ok(select.bind(task).bind(token_hash).fetch_optional(&self.pool).await?)
    }

    /// Those whose token the owner is to hand out.
    pub async fn invited(&self, task: &str) -> Result<Vec<Person>> {
        let select = sqlx::query_as("SELECT * FROM entries WHERE task = ? AND token NOT NULL");
        Ok(select.bind(task).fetch_all(&self.pool).await?)
    }

    /// Removes every try, and any role job that has read one. Someone who `is_listed` keeps their name and token.
    pub async fn remove_entry(&self, task: &TaskRecord, entry: i64, is_listed: bool) -> Result<()> {
        self.removing(|| async {
            let mut transaction = self.begin().await?;
            for statement in [
                "DELETE FROM jobs WHERE kind = 'roles' AND comparison = ?2 AND EXISTS (
                    SELECT 1 FROM json_each(progress, '$.tries') WHERE value IN (SELECT id FROM tries WHERE entry = ?1))",
                "DELETE FROM tries WHERE entry = ?1",
                "UPDATE entries SET tries = 0, counted = NULL, is_chosen = 0, words_per_second = NULL WHERE id = ?1",
                "DELETE FROM entries WHERE id = ?1 AND NOT ?3",
            ] {
                let query = sqlx::query(statement).bind(entry).bind(&task.comparison).bind(is_listed);
                query.execute(&mut *transaction).await?;
            }
            Ok(transaction.commit().await?)
        })
        .await
    }

    /// Makes this the task whose entries its comparison shows. `chosen` is a JSON list of ids, to replace the owner's choice.
    pub async fn show_task(&self, task: &TaskRecord, chosen: Option<&str>) -> Result<()> {
        let mut transaction = self.begin().await?;
        for statement in [
            "UPDATE tasks SET shown_at = 1 + (SELECT max(shown_at) FROM tasks WHERE comparison = ?2) WHERE id = ?1",
            "UPDATE entries SET is_chosen = id IN (SELECT value FROM json_each(?3)) WHERE task = ?1 AND ?3 NOT NULL",
        ] {
            let query = sqlx::query(statement).bind(&task.id).bind(&task.comparison).bind(chosen);
            query.execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}
