//! All that a task's link reaches. Gold leaves this file as a score, or through [`App::task_answers`].

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;

use super::material::{Blind, Material, judge};
use super::part;
use super::rules::{Feedback, InputKind, Leaderboard, Rules, TaskState};
use crate::app::access::{hash, secret};
use crate::app::files::{for_storing, reread};
use crate::app::lesson::{Purpose, exercise_file};
use crate::app::{App, Error, Result};
use crate::pipeline::assembly::source;
use crate::pipeline::{Accepted, FileChoices, names, query_limits};
use crate::store::{EntryDetails, EntryRecord, HandedIn, NewEntry};
use parselens_core::corpus::spelling::is_invisible;
use parselens_core::corpus::{DependencyTree, Kind, Refusal, Warning, counted, excerpt};
use parselens_core::eval::{Analysed, Comparison, Options};
use parselens_core::formats::{InputFile, Limits};

/// A task as its link shows it.
pub struct BlindTask {
    pub id: String,
    pub rules: Rules,
    pub blind: Arc<Blind>,
    pub expires_at: Option<Timestamp>,
}

/// The editor's state for each sentence that was worked on, by its number.
pub type Work = BTreeMap<usize, String>;

pub struct HandIn {
    pub name: String,
    /// That of an earlier try.
    pub token: Option<String>,
    pub arrived_at: Timestamp,
    pub file: InputFile,
    pub choices: FileChoices,
    pub work: Work,
}

/// What a participant may know of their own entry.
pub struct Standing {
    pub name: String,
    pub tries: u32,
    pub tries_left: Option<u32>,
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

impl BlindTask {
    /// Some trees of the editor's, as a file. Where labels are asked for, a blank one is wrong.
    pub fn file_of(&self, purpose: Purpose, trees: &[DependencyTree]) -> Result<(InputFile, FileChoices)> {
        let mut treebank = self.blind.input.treebank().cloned().unwrap_or_default();
        let mut choices = FileChoices::default();
        treebank.heads = trees.iter().flat_map(|tree| &tree.heads).copied().collect();
        let labels = trees.iter().flat_map(|tree| &tree.labels);
        let labels = labels.map(|label| if label == "_" && purpose != Purpose::Attach { "?" } else { label });
        treebank.labels = labels.map(|label| treebank.label_names.intern(label)).collect();
        for (name, value) in
            [("columns", "conllu"), ("separator", "tab"), ("counting", "from-one"), ("encoding", "utf-8")]
        {
            choices.add(name, value).map_err(Error::Invalid)?;
        }
        Ok((InputFile::new("answer.conllu", exercise_file(purpose, &treebank)), choices))
    }

    /// Whether the owner has chosen to show gold to this visitor.
    pub fn shows_answers(&self, has_entry: bool) -> bool {
        shows_answers(&self.rules, has_entry)
    }
}

fn shows_answers(rules: &Rules, has_entry: bool) -> bool {
    rules.state == TaskState::Revealed || (rules.feedback == Feedback::Diff && has_entry)
}

/// Names that differ only in case, in extra spaces or in invisible characters are one.
fn folded(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").nfkc().collect::<String>().to_lowercase()
}

/// Names that differ only in case, in extra spaces or in invisible characters are one.
fn name_key(name: &str) -> String {
    folded(&name.replace(is_invisible, ""))
}

/// Someone who has an entry keeps its name, so that a slip in typing does not make a second participant of them.
fn name_to_use(given: &str, entry: Option<&EntryRecord>) -> Result<String> {
    match entry {
        Some(entry) if given.trim().is_empty() || name_key(given) == name_key(&entry.name) => Ok(entry.name.clone()),
        Some(entry) => Err(Error::Forbidden(format!(
            "you have handed in as '{}', and cannot change that name to '{}'",
            excerpt(&entry.name),
            excerpt(given)
        ))),
        None => names::checked_system_name(&names::checked("name", &given.replace(is_invisible, ""))?).map_err(|_| {
            Error::Invalid(format!("'{}' is a reserved name, or has a slash; choose another", excerpt(given)))
        }),
    }
}

fn name_taken(name: &str) -> Error {
    let name = excerpt(name);
    Error::Forbidden(format!(
        "someone has handed in as '{name}'; if that was you, use your private link or token, and otherwise another name"
    ))
}

fn no_tries_left(rules: &Rules) -> Error {
    let allowed = rules
        .tries
        .map_or(String::new(), |tries| if tries == 1 { "1 try".to_owned() } else { format!("{tries} tries") });
    Error::Forbidden(format!("you have no tries left; this task allows {allowed}"))
}

fn mark(material: &Material, rules: &Rules, hand_in: HandIn, token: &str, limits: &Limits) -> Result<NewEntry> {
    let answer = material.blind.input.read(hand_in.file, &hand_in.choices, limits)?;
    let gold = &material.gold;
    let unpacked = answer.source.size;
    let labels = answer.source.treebank.label_names.iter();
    let new_labels = labels.filter(|label| gold.treebank.label_names.find(label).is_none()).count();
    let evaluation = judge(gold, answer.source, rules, limits)?;
    let judged = &evaluation.systems[0];
    let title = rules.metric.title();
    let score = evaluation.score(judged, rules.metric).ok_or_else(|| {
        let cause = format!("the task is scored by {title}, and the file lacks the labels or columns for that");
        Refusal::new(&answer.file.name, 1, cause, "Add them, and hand it in again. This did not count as a try.")
    })?;
    let mut wrong = vec![0; gold.treebank.word_count().div_ceil(8)];
    for word in evaluation.words().filter(|&word| !judged.is_right(word, evaluation.usable(rules.metric.for_words()))) {
        wrong[word / 8] |= 1 << (word % 8);
    }
    let accepted =
        Accepted { name: &hand_in.name, kind: Kind::Dependencies, file: &answer.file, settled: answer.settled };
    let [told, marked] = [true, false]
        .map(|is_told| (rules.feedback == Feedback::Part).then(|| part::score(&evaluation, rules.metric, is_told)));
    Ok(NewEntry {
        file: for_storing(accepted).map_err(Error::internal)?,
        name_key: folded(&hand_in.name),
        token_hash: hash(token),
        handed_in_at: hand_in.arrived_at.as_second(),
        score: marked.as_ref().map_or(score.percent.unwrap_or(0.0), part::PartScore::percent),
        part_score: told.map(|told| told.percent()),
        correct: marked.as_ref().map_or(score.correct, |marked| marked.correct),
        total: marked.as_ref().map_or(score.gold, part::PartScore::total),
        unpacked,
        new_labels,
        warnings: serde_json::to_string(&answer.warnings).map_err(Error::internal)?,
        work: serde_json::to_string(&hand_in.work).map_err(Error::internal)?,
        wrong,
    })
}

impl App {
    pub async fn blind_task(&self, id: &str) -> Result<BlindTask> {
        let task = self.task(id).await?;
        Ok(BlindTask {
            id: id.to_owned(),
            rules: task.rules.public(),
            blind: Arc::clone(&self.material(&task).await?.blind),
            expires_at: self.expiry(task.record.comparison_created_at),
        })
    }

    async fn entry_with_token(&self, task: &str, token: Option<&str>) -> Result<Option<(EntryRecord, EntryDetails)>> {
        let Some(token) = token else { return Ok(None) };
        Ok(self.store.entry_with_token(task, &hash(token)).await?)
    }

    /// An entry that was stored with an invisible character in its key is found by its exact name.
    pub(super) async fn entry_named(&self, task: &str, name: &str) -> Result<Option<(EntryRecord, EntryDetails)>> {
        match self.store.entry_named(task, &folded(name)).await? {
            None => Ok(self.store.entry_named(task, &name_key(name)).await?),
            found => Ok(found),
        }
    }

    /// `None` unless the token is that of an entry.
    pub async fn standing(&self, task: &BlindTask, token: Option<&str>) -> Result<Option<Standing>> {
        let Some((entry, details)) = self.entry_with_token(&task.id, token).await? else { return Ok(None) };
        let is_told = task.rules.tells_mark();
        Ok(Some(Standing {
            tries_left: task.rules.tries.map(|most| most.saturating_sub(entry.tries)),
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
        told.sort_by_key(|(_, entry)| (entry.handed_in_at, entry.id));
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

    /// Marks and stores a try, or else changes nothing. Returns the entry's token.
    pub async fn hand_in(&self, id: &str, mut hand_in: HandIn) -> Result<String> {
        let mut task = self.task(id).await?;
        let limits = self.limits;
        let earlier = self.entry_with_token(id, hand_in.token.as_deref()).await?.map(|(entry, _)| entry);
        hand_in.name = name_to_use(&hand_in.name, earlier.as_ref())?;
        let name = hand_in.name.clone();
        let arrived_at = hand_in.arrived_at;
        let check_open = |rules: &Rules| match rules.why_closed(arrived_at) {
            Some(why) => Err(Error::Forbidden(why.to_owned())),
            None => Ok(()),
        };
        check_open(&task.rules)?;
        // The store checks these again. Here they save marking what cannot be taken.
        let earlier_id = earlier.map(|entry| entry.id);
        let token = match (self.entry_named(id, &name).await?, hand_in.token.take()) {
            (None, _) => secret()?,
            (Some((entry, _)), _) if Some(entry.id) != earlier_id => return Err(name_taken(&name)),
            (Some((entry, _)), _) if task.rules.tries.is_some_and(|most| entry.tries >= most) => {
                return Err(no_tries_left(&task.rules));
            }
            (Some(_), token) => token.unwrap_or_default(),
        };
        let material = self.material(&task).await?;
        let rules = task.rules.clone();
        let entry_token = token.clone();
        let entry = self.workers.read(move || mark(&material, &rules, hand_in, &entry_token, &limits)).await?;
        loop {
            match self.store.hand_in(&task.record, &entry, task.rules.tries, self.room()).await? {
                HandedIn::Stored => break,
                HandedIn::NameTaken => return Err(name_taken(&name)),
                HandedIn::NoTriesLeft => return Err(no_tries_left(&task.rules)),
                HandedIn::Full => {
                    let most = counted(limits.entries, "participant");
                    return Err(Error::TooLarge(format!(
                        "this task has {most}, which is all that --max-entries allows"
                    )));
                }
                HandedIn::RulesChanged => {
                    let marked_under = task.rules;
                    task = self.task(id).await?;
                    check_open(&task.rules)?;
                    if !task.rules.marks_like(&marked_under)? {
                        return Err(Error::Invalid("the task was changed just now; open it again".to_owned()));
                    }
                }
            }
        }
        self.drop_old_revisions(&task.record.comparison).await;
        Ok(token)
    }

    /// Gold, with the visitor's own entry if they have one. It is refused unless the owner has chosen to give it.
    pub async fn task_answers(&self, id: &str, token: Option<&str>) -> Result<Analysed> {
        let task = self.task(id).await?;
        let visitors_entry = self.entry_with_token(id, token).await?;
        let limits = self.limits;
        if !shows_answers(&task.rules, visitors_entry.is_some()) {
            return Err(Error::Forbidden("the answers to this task are not shown".to_owned()));
        }
        let material = self.material(&task).await?;
        let mut files = Vec::new();
        let mut compressed = Vec::new();
        if let Some((entry, details)) = visitors_entry {
            compressed.push(self.store.compressed_entry(&entry).await?.ok_or(Error::Conflict)?);
            files.push(details.file);
        }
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
