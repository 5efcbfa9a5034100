//! What the owner of a task sees of its entries, and does with them.

use std::collections::HashMap;

use super::Task;
use super::identity::invitation;
use super::names::{is_listed, name_key};
use crate::app::files::restore;
use crate::app::{App, EntryRecord, Error, Result, TryRecord};
use crate::store::Person;
use parselens_core::corpus::excerpt;
use parselens_core::formats::InputFile;
use parselens_core::render::table::{Cell, Column, Link, Table};

pub struct Entry {
    pub record: EntryRecord,
    /// Its name among the comparison's systems, if it is shown there.
    pub system: Option<String>,
}

/// Someone whose private link the owner hands out.
pub struct Invited {
    pub name: String,
    pub token: String,
    pub tries: u32,
}

impl Invited {
    fn of(person: Person) -> Option<Self> {
        Some(Self { token: person.token?, name: person.name, tries: person.tries })
    }
}

const HARDEST: usize = 15;
/// Words on either side of a hard one.
const CONTEXT: usize = 5;

impl Task {
    /// Each score is the one that was stored when its try was handed in. Flags have a column where there are any.
    pub fn marks(&self, entries: &[Entry]) -> Table {
        let has_flags = entries.iter().any(|entry| entry.record.is_flagged);
        let row = |Entry { record: entry, .. }: &Entry| {
            let time = jiff::Timestamp::from_second(entry.handed_in_at).unwrap_or_default().to_string();
            let mut cells = vec![Cell::text(&entry.name), Cell::percent(Some(entry.score))];
            cells.extend([entry.correct, entry.total, entry.tries].map(|count| Cell::count(count as usize)));
            cells.extend([Cell::text(time), Cell::text(self.rules.metric.title())]);
            cells.extend(has_flags.then(|| Cell::text(if entry.is_flagged { "yes" } else { "no" })));
            cells
        };
        let mut columns = vec![Column::text("Name")];
        columns.extend(["Score", "Right", "Out of", "Tries"].map(|name| Column::figures(name, "")));
        columns.extend(["Handed in", "Metric"].map(Column::text));
        columns.extend(has_flags.then(|| Column::text("After gold was given away")));
        Table::new("Marks", "", columns, entries.iter().map(row).collect())
    }
}

impl App {
    /// Best first.
    pub async fn entries(&self, task: &Task) -> Result<Vec<Entry>> {
        let files = self.find(&task.record.comparison).await?.files;
        let mut shown: HashMap<i64, String> =
            files.into_iter().filter_map(|file| Some((file.entry?, file.name))).collect();
        let entries = self.store.entries(&task.record.id).await?;
        Ok(entries.into_iter().map(|record| Entry { system: shown.remove(&record.id), record }).collect())
    }

    async fn person(&self, task: &Task, name: &str) -> Result<Person> {
        self.person_named(&task.record.id, name).await?.ok_or(Error::NotFound("entry"))
    }

    /// With the try of that number, or else with the one that counts.
    async fn entry(&self, task: &Task, name: &str, number: Option<u32>) -> Result<EntryRecord> {
        let missing = Error::NotFound(if number.is_some() { "try" } else { "entry" });
        self.store.entry(&self.person(task, name).await?, number).await?.ok_or(missing)
    }

    /// Latest first.
    pub async fn tries(&self, task: &Task, name: &str) -> Result<Vec<TryRecord>> {
        Ok(self.store.tries(&self.person(task, name).await?).await?)
    }

    /// A try exactly as it was handed in. Without a number, it is the one that counts.
    pub async fn try_file(&self, task: &Task, name: &str, number: Option<u32>) -> Result<InputFile> {
        let file = self.entry(task, name, number).await?.file();
        let compressed = self.store.compressed(&file).await?.ok_or(Error::NotFound("entry"))?;
        self.compute(move || restore(&file, &compressed)).await
    }

    /// Makes an earlier try the one that counts, until another is handed in.
    pub async fn restore_try(&self, task: &Task, name: &str, number: u32) -> Result<()> {
        Ok(self.store.count_try(&self.entry(task, name, Some(number)).await?).await?)
    }

    /// Those on the roster, in its order.
    pub async fn roster(&self, task: &Task) -> Result<Vec<Invited>> {
        let invited = self.store.invited(&task.record.id).await?;
        let mut by_key: HashMap<String, Person> =
            invited.into_iter().map(|person| (person.name_key.clone(), person)).collect();
        let listed = task.rules.roster.iter().filter_map(|name| by_key.remove(&name_key(name)));
        Ok(listed.filter_map(Invited::of).collect())
    }

    /// `None` for someone whose link only they know.
    pub async fn invited(&self, task: &Task, name: &str) -> Result<Option<Invited>> {
        Ok(Invited::of(self.person(task, name).await?))
    }

    /// For someone who has lost their private link, or let it out. The old one stops working.
    pub async fn replace_token(&self, task: &Task, name: &str) -> Result<Invited> {
        let Person { name, name_key, tries, .. } = self.person(task, name).await?;
        let invitation = invitation(&task.record.id, &name, name_key)?;
        self.store.invite(&task.record.id, &invitation).await?;
        Ok(Invited { name, token: invitation.token, tries })
    }

    /// All its tries go, and its name is free again.
    pub async fn remove_entry(&self, task: &Task, name: &str) -> Result<()> {
        let entry = self.entry(task, name, None).await?;
        self.check_not_in_settings(&self.find(&task.record.comparison).await?, &entry.system).await?;
        self.store.remove_entry(&task.record, entry.id, is_listed(&task.rules.roster, &entry.name)).await?;
        self.forget(&task.record.comparison).await;
        Ok(())
    }

    /// Has the comparison show this task's entries. `chosen` replaces the owner's choice among them, by id.
    pub async fn show_entries(&self, task: &Task, chosen: Option<&[i64]>) -> Result<()> {
        if chosen.is_some_and(|ids| ids.len() > self.limits.systems) {
            return Err(Error::Invalid(format!(
                "a comparison shows up to {} systems; choose fewer",
                self.limits.systems
            )));
        }
        let chosen = chosen.map(serde_json::to_string).transpose().map_err(Error::internal)?;
        Ok(self.store.show_task(&task.record, chosen.as_deref()).await?)
    }

    /// The words that most entries have wrong, of all of them and not only those that are systems.
    pub async fn hardest_words(&self, task: &Task) -> Result<Table> {
        let material = self.material(task).await?;
        let counts = self.store.wrong_counts(&task.record.id, material.gold.treebank.word_count()).await?;
        let entries = task.record.entries.max(1);
        self.compute(move || {
            let gold = &material.gold.treebank;
            let mut words: Vec<(usize, usize)> = counts.into_iter().enumerate().collect();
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
                    Cell::count(count).tinted(count as f64 / entries as f64 / 2.0),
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
