//! Tasks: links to hand in against a comparison's gold.
//!
//! This file and `results` are the owner's side. What a task's link reaches is all in `participant`, whose types hold
//! the blind input and totals, and neither gold nor the comparison's id.

mod material;
mod part;
mod participant;
mod results;
mod rules;
mod selection;

pub use self::material::{Blind, MOST_SENTENCES, Materials, YOURS};
pub use self::participant::{BlindTask, HandIn, Rank, Standing, Work};
pub use self::rules::{AnswerKind, Feedback, InputKind, Leaderboard, RuleChanges, Rules, TaskState};
pub use self::selection::{from_sentences, from_trees};
use super::ParsedSettings;
use super::access::{hash, secret};
use super::{App, Error, Result, StoredSettings};
use crate::store::{Room, TaskRecord};
use std::sync::Arc;

/// A task as its owner sees it.
pub struct Task {
    pub record: TaskRecord,
    pub rules: Rules,
}

impl Task {
    fn of(record: TaskRecord) -> Result<Self> {
        Ok(Self { rules: serde_json::from_str(&record.rules).map_err(Error::internal)?, record })
    }

    pub fn title(&self) -> &str {
        self.rules.title.as_deref().unwrap_or(&self.record.comparison_name)
    }
}

impl App {
    fn room(&self) -> Room {
        let limits = &self.limits;
        Room { systems: limits.systems, bytes: limits.comparison_bytes, labels: limits.labels, entries: limits.entries }
    }

    /// A task's settings name their preset, so that its marks rest on no default.
    async fn settings_query(&self, comparison: &str, settings: StoredSettings) -> Result<String> {
        let comparison = Arc::clone(&self.load(&self.find(comparison).await?).await?.comparison);
        let limits = self.limits;
        self.compute(move || Ok(settings.checked(&comparison, &limits)?.pinned(comparison.is_ud()))).await
    }

    /// `settings` are those of `changes`, once read.
    pub async fn create_task(
        &self,
        comparison: &str,
        mut changes: RuleChanges,
        settings: Option<StoredSettings>,
    ) -> Result<Task> {
        let record = self.find_changeable(comparison).await?;
        let settings = match settings {
            Some(settings) => settings,
            None => StoredSettings::Given(Box::new(ParsedSettings::of_stored(&record.settings)?)),
        };
        changes.settings = Some(self.settings_query(comparison, settings).await?);
        let id = secret()?;
        let rules = Rules { tells_at_close: true, ..Rules::default() }.changed(changes)?;
        let starts = self.checked_starts(comparison, &rules).await?;
        let json = serde_json::to_string(&rules).map_err(Error::internal)?;
        if !self.store.add_task(&id, comparison, jiff::Timestamp::now().as_second(), &json, &starts).await? {
            return Err(Error::NotFound("comparison"));
        }
        self.task(&id).await
    }

    pub async fn edit_task(
        &self,
        id: &str,
        mut changes: RuleChanges,
        settings: Option<StoredSettings>,
    ) -> Result<Task> {
        let Task { record, rules: before } = self.task(id).await?;
        if let Some(settings) = settings {
            changes.settings = Some(self.settings_query(&record.comparison, settings).await?);
        }
        let rules = before.changed(changes)?;
        let starts = if rules.marks_like(&before)? {
            None
        } else if record.entries > 0 {
            let why = "marks have been given, so the answer, input, settings, metric and marked sentences cannot change; make a new task, or remove the entries";
            return Err(Error::Invalid(why.to_owned()));
        } else {
            Some(self.checked_starts(&record.comparison, &rules).await?)
        };
        if !self
            .store
            .change_task(&record, &serde_json::to_string(&rules).map_err(Error::internal)?, starts.as_deref())
            .await?
        {
            return Err(Error::Conflict);
        }
        self.tasks.forget(id).await;
        self.task(id).await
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

    /// The entries that are systems of its comparison stay there.
    pub async fn delete_task(&self, id: &str) -> Result<()> {
        if !self.store.delete_task(id).await? {
            return Err(Error::NotFound("task"));
        }
        self.forget(id).await;
        Ok(())
    }
}
