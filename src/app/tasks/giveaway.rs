//! The owner can give a marked task's gold away: by reopening it, or by another task or a link on its sentences. They
//! are asked first, and the tries that come afterwards are flagged.

use super::Task;
use super::material::{Sentences, sentences_of};
use super::rules::{Rules, TaskState};
use crate::app::links::LinkContent;
use crate::app::{App, Error, Result};
use parselens_core::corpus::{excerpt, listed};

const EVERY: [usize; 2] = [0, usize::MAX];
const FLAGGING: &str = "Tries that are handed in from now on will be flagged.";

/// Whoever makes a change that may give gold away.
pub struct Giver {
    /// Their browser on a hosted server. Only their own tasks count, or a participant could have a task flagged.
    pub browser: Option<String>,
    pub has_agreed: bool,
}

/// The tasks whose gold a change gives away.
#[derive(Default)]
pub struct Giveaway {
    pub tasks: Vec<String>,
    /// What its maker must be told.
    reasons: Vec<String>,
}

impl Giveaway {
    fn add_others(&mut self, tasks: &[&Task]) {
        if !tasks.is_empty() {
            let titles = listed(tasks.iter().map(|task| format!("“{}”", excerpt(task.title()))));
            let being = if tasks.len() == 1 { "is open and has" } else { "are open and have" };
            self.reasons.push(format!("This gives away answers to {titles}, which {being} the same sentences."));
            self.tasks.extend(tasks.iter().map(|task| task.record.id.clone()));
        }
    }

    fn agreed_by(self, giver: &Giver) -> Result<Self> {
        if giver.has_agreed || self.reasons.is_empty() {
            return Ok(self);
        }
        Err(Error::Unconfirmed(format!("{} {FLAGGING}", self.reasons.join(" "))))
    }
}

fn answers_in(lesson: &LinkContent) -> Sentences {
    let with_gold = lesson.sentences.iter().filter(|copied| copied.gold.is_some());
    sentences_of(with_gold.map(|copied| copied.words.iter().map(|word| word.form.as_str())))
}

impl App {
    /// Of the giver's tasks and the comparison's, those that are `wanted` and have any of these sentences.
    async fn tasks_on(
        &self,
        sentences: &Sentences,
        comparison: Option<&str>,
        giver: &Giver,
        wanted: impl Fn(&Task) -> bool,
    ) -> Result<Vec<Task>> {
        let mut tasks = self.list_tasks(None, giver.browser.as_deref(), EVERY).await?;
        if comparison.is_some() {
            tasks.retain(|task| Some(task.record.comparison.as_str()) != comparison);
            tasks.extend(self.list_tasks(comparison, None, EVERY).await?);
        }
        tasks.retain(wanted);
        let mut sharing = Vec::new();
        for task in tasks {
            if !self.material(&task).await?.sentences.is_disjoint(sentences) {
                sharing.push(task);
            }
        }
        Ok(sharing)
    }

    /// `comparison` is the one that the link is copied from.
    pub async fn giveaway_of_link(
        &self,
        lesson: &LinkContent,
        comparison: Option<&str>,
        giver: &Giver,
    ) -> Result<Giveaway> {
        let open = self.tasks_on(&answers_in(lesson), comparison, giver, |task| task.rules.keeps_secret()).await?;
        let mut giveaway = Giveaway::default();
        giveaway.add_others(&Vec::from_iter(&open));
        giveaway.agreed_by(giver)
    }

    /// For a task with this id that gets the rules `after`. `before` is the task, unless it is new.
    pub(super) async fn giveaway_of_rules(
        &self,
        (id, comparison): (&str, &str),
        before: Option<&Task>,
        after: &Rules,
        giver: &Giver,
    ) -> Result<Giveaway> {
        let is_same_gold = |other: &Task| other.record.comparison == comparison;
        let is_harmed = |other: &Task| {
            let harms_it = |rules: &Rules| rules.gives_away(&other.rules, is_same_gold(other));
            let did_already = before.is_some_and(|before| harms_it(&before.rules));
            other.rules.keeps_secret() && harms_it(after) && !did_already
        };
        let begins = after.keeps_secret() && before.is_none_or(|before| !before.rules.keeps_secret());
        let harms = |other: &Task| begins && other.rules.gives_away(after, is_same_gold(other));
        let sentences = match before {
            Some(task) => self.material(task).await?.sentences.clone(),
            None => self.gold_sentences(comparison).await?,
        };
        let is_wanted = |other: &Task| other.record.id != id && (is_harmed(other) || harms(other));
        let others = self.tasks_on(&sentences, Some(comparison), giver, is_wanted).await?;

        let mut giveaway = Giveaway::default();
        giveaway.add_others(&others.iter().filter(|other| is_harmed(other)).collect::<Vec<_>>());
        let has_told = before.is_some_and(|Task { record, rules }| {
            rules.state == TaskState::Revealed || (rules.tells_mark() && record.entries > 0)
        });
        let was_given = has_told || before.is_some_and(|before| before.record.is_given_away);
        let reason = if before.is_some_and(|before| before.rules.keeps_secret()) && !after.is_marked() {
            Some("A task for practice gives its answers away, so its marks cannot be trusted again.".to_owned())
        } else if !begins {
            None
        } else if was_given {
            Some("Marks or answers have been told, and further tries can build on them.".to_owned())
        } else if let Some(other) = others.iter().find(|other| harms(other)) {
            Some(format!("“{}” has the same sentences, and gives away answers to them.", excerpt(other.title())))
        } else {
            let mut links = self.links(None, giver.browser.as_deref(), EVERY).await?;
            links.extend(self.links(Some(comparison), None, EVERY).await?);
            let has_link = links.iter().any(|(_, _, lesson)| !answers_in(lesson).is_disjoint(&sentences));
            has_link.then(|| "An exercise or a link that you made earlier holds some of the answers.".to_owned())
        };
        // What was told while it was closed must still be known when it is reopened.
        if reason.is_some() || (has_told && after.is_marked()) {
            giveaway.tasks.push(id.to_owned());
        }
        giveaway.reasons.extend(reason);
        giveaway.agreed_by(giver)
    }

    /// Call it once the change is made.
    pub async fn note_giveaway(&self, giveaway: &Giveaway) -> Result<()> {
        for task in &giveaway.tasks {
            self.store.note_given_away(task).await?;
        }
        Ok(())
    }
}
