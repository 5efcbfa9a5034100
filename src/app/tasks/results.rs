//! What the owner of a task sees of its entries, and does with them.

use super::Task;
use crate::app::files::restore;
use crate::app::{App, EntryRecord, Error, Result};
use crate::store::EntryDetails;
use parselens_core::corpus::excerpt;
use parselens_core::formats::InputFile;
use parselens_core::render::table::{Cell, Column, Link, Table};

const HARDEST: usize = 15;
/// Words on either side of a hard one.
const CONTEXT: usize = 5;

impl Task {
    /// Each score is the one that was stored when its try was handed in.
    pub fn marks(&self, entries: &[EntryRecord]) -> Table {
        let row = |entry: &EntryRecord| {
            let time = jiff::Timestamp::from_second(entry.handed_in_at).unwrap_or_default().to_string();
            let counts = [entry.correct, entry.total, entry.tries].map(|count| Cell::count(count as usize));
            let first = [Cell::text(&entry.name), Cell::percent(Some(entry.score))];
            first.into_iter().chain(counts).chain([Cell::text(time), Cell::text(self.rules.metric.title())]).collect()
        };
        let figures = ["Score", "Right", "Out of", "Tries"].map(|name| Column::figures(name, ""));
        let columns =
            [Column::text("Name")].into_iter().chain(figures).chain(["Handed in", "Metric"].map(Column::text));
        Table::new("Marks", "", columns.collect(), entries.iter().map(row).collect())
    }
}

impl App {
    /// Best first.
    pub async fn entries(&self, task: &Task) -> Result<Vec<EntryRecord>> {
        Ok(self.store.entries(&task.record.id).await?)
    }

    async fn entry(&self, task: &Task, name: &str) -> Result<(EntryRecord, EntryDetails)> {
        self.entry_named(&task.record.id, name).await?.ok_or(Error::NotFound("entry"))
    }

    /// The latest try, exactly as it was handed in.
    pub async fn entry_file(&self, task: &Task, name: &str) -> Result<InputFile> {
        let (entry, details) = self.entry(task, name).await?;
        let compressed = self.store.compressed_entry(&entry).await?.ok_or(Error::Conflict)?;
        self.compute(move || restore(&details.file, &compressed)).await
    }

    /// Its system goes too, and its name is free again.
    pub async fn remove_entry(&self, task: &Task, name: &str) -> Result<()> {
        let (entry, _) = self.entry(task, name).await?;
        self.store.remove_entry(&task.record, entry.id, self.room()).await?;
        self.drop_old_revisions(&task.record.comparison).await;
        Ok(())
    }

    /// Makes these entries, by id, the ones that are systems of the comparison. With none, that is decided by their number.
    pub async fn choose_entries(&self, task: &Task, ids: &[i64]) -> Result<()> {
        if ids.len() > self.limits.systems {
            return Err(Error::Invalid(format!(
                "a comparison shows up to {} systems; choose fewer",
                self.limits.systems
            )));
        }
        self.store
            .choose_entries(&task.record, &serde_json::to_string(ids).map_err(Error::internal)?, self.room())
            .await?;
        self.drop_old_revisions(&task.record.comparison).await;
        Ok(())
    }

    /// The words that most entries have wrong, of all of them and not only those that are systems.
    pub async fn hardest_words(&self, task: &Task) -> Result<Table> {
        let material = self.material(task).await?;
        let entries = self.store.wrong_words(&task.record.id).await?;
        self.compute(move || {
            let gold = &material.gold.treebank;
            let count = |word: usize| entries.iter().filter(|bits| bits[word / 8] & 1 << (word % 8) != 0).count();
            let mut words: Vec<(usize, usize)> = (0..gold.word_count()).map(|word| (word, count(word))).collect();
            words.retain(|&(_, count)| count > 0);
            words.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            let row = |&(word, count): &(usize, usize)| {
                let number = gold.sentence_of(word) + 1;
                let words = gold.sentence(gold.sentence_of(word));
                let link =
                    Some(Link::Sentence(number, Some(format!("sentence={number} and id={}", word - words.start + 1))));
                let near = word.saturating_sub(CONTEXT).max(words.start)..(word + CONTEXT + 1).min(words.end);
                let before = if near.start > words.start { "…" } else { "" };
                let after = if near.end < words.end { "…" } else { "" };
                let near = near.map(|neighbour| excerpt(gold.form(neighbour))).collect::<Vec<_>>().join(" ");
                let head = gold
                    .head_word(word, &words)
                    .map(|head| format!("{} of “{}”", gold.label(word), excerpt(gold.form(head))));
                vec![
                    Cell { link: link.clone(), ..Cell::text(excerpt(gold.form(word))) },
                    Cell::count(count).tinted(count as f64 / entries.len() as f64 / 2.0),
                    Cell::text(head.map_or("the root".to_owned(), |arc| arc.replace("_ of", "under"))),
                    Cell { link, ..Cell::text(format!("{number}. {before}{near}{after}")) },
                ]
            };
            let columns = vec![
                Column::text("Word"),
                Column::figures("Got it wrong", ""),
                Column::text("The answer"),
                Column::text("Sentence"),
            ];
            let note = if words.len() > HARDEST {
                format!("The first {HARDEST} of {} words that anyone got wrong.", words.len())
            } else {
                String::new()
            };
            Ok(Table::new(
                "The words that most got wrong",
                note,
                columns,
                words.iter().take(HARDEST).map(row).collect(),
            ))
        })
        .await
    }
}
