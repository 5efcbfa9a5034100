//! Takes a try: checks who sends it and when, marks it, and stores it.

use jiff::Timestamp;

use super::identity::Participant;
use super::material::{Material, judge};
use super::names::{checked_name, name_key};
use super::part;
use super::participant::{NOT_LISTED, Work, admits};
use super::rules::{Feedback, Rules};
use crate::app::access::hash;
use crate::app::activity::Activity;
use crate::app::files::for_storing;
use crate::app::{App, Error, Result};
use crate::pipeline::{Accepted, FileChoices};
use crate::store::{Admission, HandedIn, NewTry};
use parselens_core::corpus::{DependencyTree, Kind, Refusal, counted, excerpt};
use parselens_core::formats::{InputFile, Limits};

pub struct HandIn {
    pub name: String,
    pub arrived_at: Timestamp,
    pub given: Given,
}

pub enum Given {
    File(InputFile, FileChoices),
    /// From the editor: a tree for each sentence, and the states that they were made from.
    Trees(Vec<DependencyTree>, Work),
}

/// Someone who has a name keeps it, so that a slip in typing does not make a second participant of them.
fn name_to_use(given: &str, participant: &Participant) -> Result<String> {
    match participant.name() {
        Some(name) if given.trim().is_empty() || name_key(given) == name_key(name) => Ok(name.to_owned()),
        Some(name) => Err(Error::Forbidden(format!(
            "you hand in as '{}', and cannot change that name to '{}'",
            excerpt(name),
            excerpt(given)
        ))),
        None => checked_name(given),
    }
}

fn name_taken(name: &str) -> Error {
    let name = excerpt(name);
    Error::Forbidden(format!(
        "someone has handed in as '{name}', so choose another name. If that was you, use your private link or token; the task's owner can give you a new one"
    ))
}

fn no_tries_left(rules: &Rules) -> Error {
    let allowed = rules
        .tries
        .map_or(String::new(), |tries| if tries == 1 { "1 try".to_owned() } else { format!("{tries} tries") });
    Error::Forbidden(format!("you have no tries left; this task allows {allowed}"))
}

fn check_allowed(rules: &Rules, participant: &Participant, arrived_at: Timestamp) -> Result<()> {
    let why = if rules.is_exercise {
        Some("this is an exercise, and so nothing is handed in")
    } else {
        rules.why_closed(arrived_at).or((!admits(&rules.roster, participant)).then_some(NOT_LISTED))
    };
    why.map_or(Ok(()), |why| Err(Error::Forbidden(why.to_owned())))
}

fn mark(material: &Material, rules: &Rules, hand_in: HandIn, token: &str, limits: &Limits) -> Result<NewTry> {
    let input = &material.blind.input;
    let (answer, work) = match hand_in.given {
        Given::File(file, choices) => (input.read(file, &choices, limits)?, Work::new()),
        Given::Trees(mut trees, work) => {
            // Where labels are asked for, a blank one is wrong.
            if rules.answer.activity() != Some(Activity::Attach) {
                let labels = trees.iter_mut().flat_map(|tree| &mut tree.labels);
                labels.filter(|label| *label == "_").for_each(|label| "?".clone_into(label));
            }
            (input.answer_of(&trees, limits)?, work)
        }
    };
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
    Ok(NewTry {
        file: for_storing(accepted).map_err(Error::internal)?,
        name_key: name_key(&hand_in.name),
        token_hash: hash(token),
        arrived_at: hand_in.arrived_at.as_microsecond(),
        score: marked.as_ref().map_or(score.percent.unwrap_or(0.0), part::PartScore::percent),
        part_score: told.map(|told| told.percent()),
        correct: marked.as_ref().map_or(score.correct, |marked| marked.correct),
        total: marked.as_ref().map_or(score.gold, part::PartScore::total),
        unpacked,
        new_labels,
        warnings: serde_json::to_string(&answer.warnings).map_err(Error::internal)?,
        work: serde_json::to_string(&work).map_err(Error::internal)?,
        wrong,
    })
}

impl App {
    /// Marks and stores a try, or else changes nothing. Returns the participant as they are then.
    pub async fn hand_in(&self, id: &str, participant: &Participant, mut hand_in: HandIn) -> Result<Participant> {
        let mut task = self.task_or_exercise(id).await?;
        let limits = self.limits;
        let arrived_at = hand_in.arrived_at;
        check_allowed(&task.rules, participant, arrived_at)?;
        hand_in.name = name_to_use(&hand_in.name, participant)?;
        let name = hand_in.name.clone();
        // The store checks these again. Here they save marking what cannot be taken.
        if participant.name().is_none() && self.person_named(id, &name).await?.is_some() {
            return Err(name_taken(&name));
        } else if task.rules.tries.is_some_and(|most| participant.tries() >= most) {
            return Err(no_tries_left(&task.rules));
        }
        let material = self.material(&task).await?;
        let rules = task.rules.clone();
        let token = participant.token.clone();
        let new = self.workers.read(move || mark(&material, &rules, hand_in, &token, &limits)).await?;
        loop {
            let most = Admission { tries: task.rules.tries, entries: limits.entries, bytes: limits.comparison_bytes };
            match self.store.hand_in(&task.record, &new, most).await? {
                HandedIn::Stored => break,
                HandedIn::NameTaken => return Err(name_taken(&name)),
                HandedIn::NoTriesLeft => return Err(no_tries_left(&task.rules)),
                HandedIn::TooManyEntries => {
                    let most = counted(limits.entries, "participant");
                    return Err(Error::TooLarge(format!(
                        "this task has {most}, which is all that --max-entries allows"
                    )));
                }
                HandedIn::TooManyBytes => {
                    let why = "this task's tries take all the room that --max-comparison-mib allows; tell its owner";
                    return Err(Error::TooLarge(why.to_owned()));
                }
                HandedIn::RulesChanged => {
                    let marked_under = task.rules;
                    task = self.task(id).await?;
                    check_allowed(&task.rules, participant, arrived_at)?;
                    if !task.rules.marks_like(&marked_under)? {
                        return Err(Error::Invalid("the task was changed just now; open it again".to_owned()));
                    }
                }
            }
        }
        self.participant(id, Some(&participant.token)).await?.ok_or(Error::NotFound("entry"))
    }
}
