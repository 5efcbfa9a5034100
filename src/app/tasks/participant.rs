//! All that a task's link reaches. Gold leaves this file as a score, or through [`App::task_answers`].

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::identity::Participant;
use super::material::{Blind, judge};
use super::names::is_listed;
use super::rules::{Feedback, InputKind, Leaderboard, Rules, TaskState};
use crate::app::access::hash;
use crate::app::files::reread;
use crate::app::{App, EntryRecord, Error, Result};
use crate::pipeline::assembly::source;
use crate::pipeline::query_limits;
use parselens_core::corpus::Warning;
use parselens_core::eval::{Analysed, Comparison, Options};

/// A task as its link shows it.
pub struct BlindTask {
    pub id: String,
    pub rules: Rules,
    pub blind: Arc<Blind>,
    pub expires_at: Option<Timestamp>,
    roster: Vec<String>,
}

/// The editor's state for each sentence that was worked on, by its number.
pub type Work = BTreeMap<usize, String>;

/// The part of someone's work that has changed after some revision, and the revision that it has now.
pub struct SavedWork {
    pub revision: i64,
    pub states: Work,
}

/// What a participant may know of their own entry.
pub struct Standing {
    pub name: String,
    pub tries: u32,
    pub tries_left: Option<u32>,
    /// The try that counts, which the rest is about.
    pub counted: u32,
    pub handed_in_at: Timestamp,
    pub score: Option<f64>,
    /// How many are right, and out of how many. Not for raw text, where they would count gold's words.
    pub counts: Option<(u32, u32)>,
    pub warnings: Vec<Warning>,
    pub work: Work,
    id: i64,
}

#[derive(Serialize, ToSchema)]
pub struct Rank {
    /// On an anonymous leaderboard, `Participant` and a number that stays the same.
    pub name: String,
    pub score: f64,
    #[serde(skip)]
    pub is_own: bool,
}

pub(super) const NOT_LISTED: &str =
    "only those on this task's roster can hand in; open the latest private link that you were given";

/// Whether a roster lets someone take part. An empty one lets everyone.
pub(super) fn admits(roster: &[String], participant: &Participant) -> bool {
    roster.is_empty() || participant.name().is_some_and(|name| is_listed(roster, name))
}

fn shows_answers(rules: &Rules, has_entry: bool) -> bool {
    rules.is_exercise || rules.state == TaskState::Revealed || (rules.feedback == Feedback::Diff && has_entry)
}

impl BlindTask {
    pub fn has_roster(&self) -> bool {
        !self.roster.is_empty()
    }

    pub fn why_not_admitted(&self, participant: &Participant) -> Option<&'static str> {
        (!admits(&self.roster, participant)).then_some(NOT_LISTED)
    }

    /// Whether the owner has chosen to show gold to this visitor.
    pub fn shows_answers(&self, has_entry: bool) -> bool {
        shows_answers(&self.rules, has_entry)
    }
}

impl App {
    pub async fn blind_task(&self, id: &str) -> Result<BlindTask> {
        let task = self.task_or_exercise(id).await?;
        Ok(BlindTask {
            id: id.to_owned(),
            rules: task.rules.public(),
            blind: Arc::clone(&self.material(&task).await?.blind),
            expires_at: self.expiry(task.record.comparison_created_at),
            roster: task.rules.roster,
        })
    }

    async fn entry_of(&self, participant: Option<&Participant>) -> Result<Option<EntryRecord>> {
        let Some(person) = participant.and_then(|participant| participant.person.as_ref()) else { return Ok(None) };
        Ok(self.store.entry(person, None).await?)
    }

    /// `None` until they have handed in.
    pub async fn standing(&self, task: &BlindTask, participant: &Participant) -> Result<Option<Standing>> {
        let Some(entry) = self.entry_of(Some(participant)).await? else { return Ok(None) };
        let Some(details) = self.store.try_details(&entry).await? else { return Ok(None) };
        let is_told = task.rules.tells_mark();
        Ok(Some(Standing {
            tries_left: task.rules.tries.map(|most| most.saturating_sub(entry.tries)),
            counted: entry.try_number,
            handed_in_at: Timestamp::from_second(entry.handed_in_at).unwrap_or_default(),
            score: task.rules.told(&entry),
            counts: (is_told && task.rules.input == InputKind::Words).then_some((entry.correct, entry.total)),
            warnings: serde_json::from_str(&details.warnings).map_err(Error::internal)?,
            work: serde_json::from_str(&details.work).map_err(Error::internal)?,
            name: entry.name,
            tries: entry.tries,
            id: entry.id,
        }))
    }

    pub async fn saved_work(&self, task: &BlindTask, participant: &Participant, after: i64) -> Result<SavedWork> {
        let drafts = self.store.drafts(&task.id, &hash(&participant.token), after).await?;
        Ok(SavedWork {
            revision: drafts.iter().map(|draft| draft.id).max().unwrap_or(after),
            states: drafts.into_iter().map(|draft| (draft.sentence, draft.state)).collect(),
        })
    }

    /// Keeps work that is not handed in yet, for any browser that has the private link.
    pub async fn save_work(&self, task: &BlindTask, participant: &Participant, changes: &Work) -> Result<()> {
        if let Some(why) = task.why_not_admitted(participant) {
            return Err(Error::Forbidden(why.to_owned()));
        }
        let changes = serde_json::to_string(changes).map_err(Error::internal)?;
        if self.store.put_drafts(&task.id, &hash(&participant.token), &changes, self.limits.entries).await? {
            return Ok(());
        }
        Err(Error::TooLarge("this task keeps the work of as many people as --max-entries allows".to_owned()))
    }

    /// Best first, by what may be told. It is empty where that is nothing, or where it is hidden.
    pub async fn leaderboard(&self, task: &BlindTask, standing: Option<&Standing>) -> Result<Vec<Rank>> {
        let entries = if task.rules.leaderboard == Leaderboard::Hidden {
            Vec::new()
        } else {
            self.store.entries(&task.id).await?
        };

        let mut told: Vec<(f64, EntryRecord)> =
            entries.into_iter().filter_map(|entry| Some((task.rules.told(&entry)?, entry))).collect();
        // The store's order is that of the marks, which must not show.
        told.sort_by_key(|(_, entry)| (entry.handed_in_at, entry.try_id));
        told.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let rank = |(score, entry): (f64, EntryRecord)| Rank {
            name: match task.rules.leaderboard {
                Leaderboard::Names => entry.name,
                _ => format!("Participant {}", entry.number),
            },
            score,
            is_own: standing.is_some_and(|standing| standing.id == entry.id),
        };
        Ok(told.into_iter().map(rank).collect())
    }

    /// Gold, with the visitor's own entry if they have one. It is refused unless the owner has chosen to give it.
    pub async fn task_answers(&self, id: &str, participant: Option<&Participant>) -> Result<Analysed> {
        let task = self.task_or_exercise(id).await?;
        let files = Vec::from_iter(self.entry_of(participant).await?.as_ref().map(EntryRecord::file));
        let limits = self.limits;
        if !shows_answers(&task.rules, !files.is_empty()) {
            return Err(Error::Forbidden("the answers to this task are not shown".to_owned()));
        }
        let material = self.material(&task).await?;
        let compressed = self.compressed(&files).await?;
        let read = move || match reread(&files, compressed)?.pop() {
            Some(answer) => judge(
                &material.gold,
                source(&answer.file, answer.content.into_trees(&answer.file)?),
                &task.rules,
                &limits,
            ),
            None => {
                let alone = Comparison::new(material.gold.clone(), true, Vec::new(), Vec::new());
                Ok(Analysed::new(Arc::new(alone), Options::default(), query_limits(&limits))?)
            }
        };
        self.workers.read(read).await
    }
}
