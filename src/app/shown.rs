//! Which of its tasks' entries a comparison shows as systems. Nothing of this is stored, so a hand-in changes no edit,
//! tag or job of the owner's.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{App, EntryRecord, Error, FileRecord, Record, Result};
use parselens_core::formats::Limits;

/// So many of a task's best entries are shown, where not all can be and the owner has chosen none.
const FEW: usize = 8;

/// What is left of a comparison's limits.
#[derive(Clone, Copy)]
struct Room {
    systems: usize,
    bytes: usize,
    labels: usize,
}

impl Room {
    fn beside(files: &[FileRecord], limits: &Limits) -> Self {
        Self {
            systems: limits.systems.saturating_sub(files.iter().filter(|file| !file.is_gold).count()),
            bytes: limits.comparison_bytes.saturating_sub(files.iter().map(|file| file.size as usize).sum()),
            labels: limits.labels,
        }
    }

    /// `None` if the entry does not fit.
    fn after(self, entry: &EntryRecord) -> Option<Self> {
        Some(Self {
            systems: self.systems.checked_sub(1)?,
            bytes: self.bytes.checked_sub(entry.unpacked as usize)?,
            labels: self.labels.checked_sub(entry.new_labels as usize)?,
        })
    }
}

/// Whether a query may name a system. Parsing it would need the systems that are being chosen.
fn mentions(query: &str, system: &str) -> bool {
    let spelt = system.replace('"', "\"\"");
    query.match_indices(&spelt).any(|(start, found)| {
        !query[..start].ends_with(char::is_alphanumeric)
            && !query[start + found.len()..].starts_with(char::is_alphanumeric)
    })
}

/// First those that must not vanish. Then of the shown task: the owner's choice, or all if they fit, or the best few.
fn choose(entries: Vec<EntryRecord>, must_stay: impl Fn(&EntryRecord) -> bool, mut room: Room) -> Vec<EntryRecord> {
    let mut shown = Vec::new();
    let mut show = |entry: &EntryRecord, room: &mut Room| {
        room.after(entry).map(|left| {
            *room = left;
            shown.push(entry.clone());
        })
    };
    for entry in entries.iter().filter(|entry| must_stay(entry)) {
        show(entry, &mut room);
    }
    for of_task in entries.chunk_by(|one, other| one.task == other.task).filter(|of_task| of_task[0].is_task_shown) {
        let has_chosen = of_task.iter().any(|entry| entry.is_chosen);
        let wanted = of_task.iter().filter(|entry| !must_stay(entry) && (entry.is_chosen || !has_chosen));
        let all_fit = wanted.clone().try_fold(room, Room::after).is_some();
        let most = if has_chosen || all_fit { usize::MAX } else { FEW };
        wanted.filter_map(|entry| show(entry, &mut room)).take(most).for_each(drop);
    }
    shown
}

impl Record {
    /// The ids of the tries among its files, in rising order.
    pub fn tries(&self) -> Vec<i64> {
        let mut ids: Vec<i64> = self.files.iter().filter(|file| file.entry.is_some()).map(|file| file.id).collect();
        ids.sort_unstable();
        ids
    }

    /// Changes with every edit, and with the tries that are shown.
    pub(super) fn version(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.revision, self.tries()).hash(&mut hasher);
        hasher.finish()
    }

    /// With these entries in place of any that it has.
    pub(super) fn showing(mut self, entries: &[EntryRecord]) -> Self {
        self.files.retain(|file| file.entry.is_none());
        let mut taken: HashSet<String> = self.files.iter().map(|file| file.name.clone()).collect();
        let mut files: Vec<FileRecord> = entries.iter().map(EntryRecord::file).collect();
        files.sort_by_key(|file| file.entry);
        for mut file in files {
            // The owner may have given a system the name of an entry that was not shown then.
            let given = file.name.clone();
            let mut number = 1;
            while !taken.insert(file.name.clone()) {
                number += 1;
                file.name = format!("{given}-{number}");
            }
            self.files.push(file);
        }
        self.files[1..].sort_by_key(|file| (file.place, file.entry));
        self
    }
}

impl App {
    /// A stored comparison with the entries that it shows. One that the stored settings name always is, and so is a
    /// tagged one of the task that is shown.
    pub(super) async fn with_entries(&self, record: Record) -> Result<Record> {
        let entries = self.store.entries_of_comparison(&record.id).await?;
        if entries.is_empty() {
            return Ok(record);
        }
        let tagged = self.store.tagged_systems(&record.id).await?;
        let stored = form_urlencoded::parse(record.settings.as_bytes());
        let only =
            stored.filter(|(name, _)| name == "only").last().map(|(_, only)| only.into_owned()).unwrap_or_default();
        let is_tagged = |entry: &EntryRecord| entry.is_task_shown && tagged.contains(&entry.system);
        let must_stay = |entry: &EntryRecord| is_tagged(entry) || mentions(&only, &entry.system);
        let shown = choose(entries, must_stay, Room::beside(&record.files, &self.limits));
        Ok(record.showing(&shown))
    }

    /// A comparison as it was when it showed these tries.
    pub(super) async fn with_tries(&self, record: Record, tries: &[i64]) -> Result<Record> {
        let ids = serde_json::to_string(tries).map_err(Error::internal)?;
        Ok(record.showing(&self.store.entries_with_tries(&ids).await?))
    }
}
