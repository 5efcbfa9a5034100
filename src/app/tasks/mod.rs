//! Tasks: links to hand in against a comparison's gold.
//!
//! This file, `giveaway` and `results` are the owner's side. What a task's link reaches is in `identity`, `marking` and
//! `participant`, whose types hold the blind input and totals, and neither gold nor the comparison's id.

mod giveaway;
mod identity;
mod marking;
mod material;
mod names;
mod part;
mod participant;
mod results;
mod rules;
mod selection;

use std::collections::HashSet;
use std::sync::Arc;

pub use self::giveaway::{Giveaway, Giver};
pub use self::identity::Participant;
use self::identity::invitation;
pub use self::marking::{Given, HandIn};
pub use self::material::{Blind, MOST_SENTENCES, Materials, YOURS};
use self::names::{keys, name_key};
pub use self::participant::{BlindTask, Rank, Standing, Work};
pub use self::results::{Entry, Invited};
pub use self::rules::{Feedback, InputKind, Leaderboard, RuleChanges, Rules, TaskState};
pub use self::selection::{from_sentences, from_trees};
use super::access::{hash, secret};
use super::activity::{Activity, AnswerKind};
use super::links::LinkContent;
use super::{App, Error, ParsedSettings, Result, StoredSettings};
use crate::store::{Invitation, NewTask, TaskChange, TaskRecord};
use parselens_core::corpus::grouped;

/// A task as its owner sees it.
pub struct Task {
    pub record: TaskRecord,
    pub rules: Rules,
}

/// What the owner asks for.
pub struct Request {
    pub changes: RuleChanges,
    /// Those of `changes`, once read.
    pub settings: Option<StoredSettings>,
    /// The rules that a form was drawn from. What it leaves as they were is not changed.
    pub seen: Option<Rules>,
    pub giver: Giver,
}

impl Task {
    fn of(record: TaskRecord) -> Result<Self> {
        Ok(Self { rules: serde_json::from_str(&record.rules).map_err(Error::internal)?, record })
    }

    pub fn title(&self) -> &str {
        self.rules.title.as_deref().unwrap_or(&self.record.comparison_name)
    }
}

/// The settings that a new task starts from, given its comparison's.
pub fn starting_settings(stored: &str, answer: AnswerKind) -> String {
    let names_labels = form_urlencoded::parse(stored.as_bytes()).any(|(name, _)| name == "labels");
    if answer == AnswerKind::File || names_labels {
        return stored.to_owned();
    }
    format!("{stored}&{}", Activity::SETTINGS).trim_start_matches('&').to_owned()
}

impl App {
    /// A task's settings name their preset, so that its marks rest on no default.
    async fn settings_query(&self, comparison: &str, settings: StoredSettings) -> Result<String> {
        let comparison = Arc::clone(&self.load(&self.find_without_entries(comparison).await?).await?.comparison);
        let limits = self.limits;
        self.compute(move || Ok(settings.checked(&comparison, &limits)?.pinned(comparison.is_ud()))).await
    }

    /// For the names that a roster gains.
    fn invitations(&self, task: &str, before: &[String], after: &[String]) -> Result<Vec<Invitation>> {
        if after.len() > self.limits.entries {
            let most = grouped(self.limits.entries);
            return Err(Error::TooLarge(format!("a roster may have {most} names, which --max-entries allows")));
        }
        let known = keys(before);
        let new = after.iter().filter(|name| !known.contains(&name_key(name)));
        new.map(|name| invitation(task, name, name_key(name))).collect()
    }

    pub async fn create_task(&self, comparison: &str, request: Request) -> Result<(Task, Giveaway)> {
        let Request { mut changes, settings, giver, .. } = request;
        let record = self.find_changeable(comparison).await?;
        let answer = changes.answer.unwrap_or_default();
        let usual = || ParsedSettings::of_stored(&starting_settings(&record.settings, answer)).map(Box::new);
        let settings = settings.map_or_else(|| usual().map(StoredSettings::Given), Ok)?;
        changes.settings = Some(self.settings_query(comparison, settings).await?);
        let id = secret()?;
        let rules = Rules::usual(answer).changed(changes)?;
        let task = NewTask {
            id: &id,
            comparison,
            created_at: jiff::Timestamp::now().as_second(),
            rules: &serde_json::to_string(&rules).map_err(Error::internal)?,
            starts: &self.checked_starts(comparison, &rules).await?,
            invitations: &self.invitations(&id, &[], &rules.roster)?,
        };
        let giveaway = self.giveaway_of_rules((&id, comparison), None, &rules, &giver).await?;
        if !self.store.add_task(&task).await? {
            return Err(Error::NotFound("comparison"));
        }
        self.note_giveaway(&giveaway).await?;
        Ok((self.task(&id).await?, giveaway))
    }

    pub async fn edit_task(&self, id: &str, request: Request) -> Result<(Task, Giveaway)> {
        let Request { mut changes, settings, seen, giver } = request;
        let task = self.task(id).await?;
        let Task { record, rules: before } = &task;
        if let Some(settings) = settings {
            changes.settings = Some(self.settings_query(&record.comparison, settings).await?);
        }
        if let Some(seen) = &seen {
            changes = changes.beyond(seen, before)?;
        }
        let rules = before.changed(changes)?;
        let starts = if rules.marks_like(before)? {
            None
        } else if record.entries > 0 {
            let why = "marks have been given, so the answer, input, settings, metric and marked sentences cannot change; make a new task, or remove the entries";
            return Err(Error::Invalid(why.to_owned()));
        } else {
            Some(self.checked_starts(&record.comparison, &rules).await?)
        };
        let listed = keys(&rules.roster);
        let invited = self.store.invited(id).await?;
        let unlisted = invited.iter().filter(|person| !listed.contains(&person.name_key)).map(|person| person.id);
        let change = TaskChange {
            rules: &serde_json::to_string(&rules).map_err(Error::internal)?,
            starts: starts.as_deref(),
            invitations: &self.invitations(id, &before.roster, &rules.roster)?,
            unlisted: &unlisted.collect::<Vec<_>>(),
        };
        let giveaway = self.giveaway_of_rules((id, &record.comparison), Some(&task), &rules, &giver).await?;
        // Before the change, since a try may come the moment that a task reopens.
        self.note_giveaway(&giveaway).await?;
        if !self.store.change_task(record, &change).await? {
            return Err(Error::Conflict);
        }
        if starts.is_some() {
            self.tasks.forget(id).await;
        }
        Ok((self.task(id).await?, giveaway))
    }

    /// Whether a comparison has a marked task whose answers are not revealed.
    pub async fn hides_gold(&self, comparison: &str) -> Result<bool> {
        let tasks = self.list_tasks(Some(comparison), None, [0, usize::MAX]).await?;
        Ok(tasks.iter().any(|task| task.rules.is_marked() && task.rules.state != TaskState::Revealed))
    }

    pub async fn task(&self, id: &str) -> Result<Task> {
        Task::of(self.store.task(id).await?.ok_or(Error::NotFound("task"))?)
    }

    /// Newest first: those of one comparison, those that a browser owns, or all.
    pub async fn list_tasks(
        &self,
        comparison: Option<&str>,
        browser: Option<&str>,
        page: [usize; 2],
    ) -> Result<Vec<Task>> {
        self.store.tasks(comparison, browser.map(hash).as_deref(), page).await?.into_iter().map(Task::of).collect()
    }

    /// An exercise is a practice task that needs no name. Its gold is the copy in its link, whose id it has.
    async fn task_or_exercise(&self, id: &str) -> Result<Task> {
        if let Some(record) = self.store.task(id).await? {
            return Task::of(record);
        }
        let link = self.store.link(id).await?.ok_or(Error::NotFound("task"))?;
        let lesson: LinkContent = serde_json::from_str(&link.content).map_err(Error::internal)?;
        Ok(Task {
            rules: Rules::of_exercise(lesson.purpose.activity().ok_or(Error::NotFound("task"))?),
            record: TaskRecord { id: link.id, comparison_created_at: link.created_at, ..TaskRecord::default() },
        })
    }

    /// The entries that its comparison shows stay there, as systems.
    pub async fn delete_task(&self, id: &str) -> Result<()> {
        let task = self.task(id).await?;
        let entries: HashSet<i64> = self.store.entries(id).await?.iter().map(|entry| entry.id).collect();
        let mut kept = self.find(&task.record.comparison).await?.files;
        kept.retain(|file| file.entry.is_some_and(|entry| entries.contains(&entry)));
        self.store.delete_task(&task.record, &kept).await?;
        self.forget(&task.record.comparison).await;
        Ok(())
    }
}
