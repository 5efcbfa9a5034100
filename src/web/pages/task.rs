//! The page of a task or an exercise, for whoever works on it. It is built from the blind task alone.

use askama::Template;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};

use super::editor::{Editor, edited, instruction, judged, with_tree};
use super::task_check::{Checked, check};
use super::task_identity::UNSTORED;
use super::{Time, render, sentence};
use crate::app::Error;
use crate::app::activity::{Activity, Purpose};
use crate::app::tasks::{BlindTask, Feedback, InputKind, Leaderboard, Participant, Rank, Standing};
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::problem::Reply;
use crate::web::urls::Urls;
use crate::web::{Site, State};
use parselens_core::corpus::{Choice, counted};
use parselens_core::eval::{LabelDetail, Options};
use parselens_core::render::settings::{described, worded};

/// One sentence in the editor.
struct Editing {
    activity: Activity,
    number: usize,
    text: String,
    editor: Editor,
    /// The edits in the address, which are all that there is without a script.
    edits: Params,
    checked: Option<Checked>,
}

#[derive(Template)]
#[template(path = "task.html")]
struct TaskPage<'a> {
    urls: &'a Urls,
    params: &'a Params,
    task: &'a BlindTask,
    options: Options,
    address: String,
    editing: Option<Editing>,
    /// An exercise has none.
    participant: Option<Participant>,
    standing: Option<Standing>,
    private_link: String,
    leaderboard: Vec<Rank>,
}

impl TaskPage<'_> {
    fn title(&self) -> &str {
        let usual = self.task.rules.answer.activity().map_or("Parse this text", Activity::title);
        self.task.rules.title.as_deref().unwrap_or(usual)
    }

    /// Why nothing more can be handed in.
    fn why_closed(&self) -> Option<String> {
        let is_spent = self.standing.as_ref().is_some_and(|standing| standing.tries_left == Some(0));
        self.task
            .rules
            .why_closed(jiff::Timestamp::now())
            .or_else(|| self.task.why_not_admitted(self.participant.as_ref()?))
            .or(is_spent.then_some("you have no tries left"))
            .map(sentence)
    }

    fn terms(&self) -> String {
        let tries = match self.standing.as_ref().map_or(self.task.rules.tries, |standing| standing.tries_left) {
            None => "You may hand in as often as you like, and your latest try counts.".to_owned(),
            Some(0) => String::new(),
            Some(1) => "You have 1 try left.".to_owned(),
            Some(tries) => format!("You have {tries} tries left, and your latest counts."),
        };
        let told = match self.task.rules.feedback {
            Feedback::None => "You will not be told your score",
            Feedback::Part => "Your mark is on 70% of the sentences. You will be told your score on the others",
            Feedback::Totals => "You will be told your score",
            Feedback::Diff => "You will be shown your score and the right trees",
        };
        let later = if self.task.rules.is_marked() && self.task.rules.tells_at_close {
            " Marks are told when the task is closed."
        } else {
            ""
        };
        format!("{tries} {told} when you hand in.{later}")
    }

    fn input(&self) -> String {
        let scoring = format!("It is scored by {}, with {}.", self.task.rules.metric.title(), described(&self.options));
        match self.task.rules.input {
            InputKind::Text => format!("The input is raw text. Find its sentences, words and trees. {scoring}"),
            InputKind::Words => {
                let size = counted(self.task.blind.sentence_count(), "sentence");
                format!("The input has the words of {size}, in CoNLL-U. Give each word its head and label. {scoring}")
            }
        }
    }

    /// Someone who is not on the roster can only look, since nothing of theirs would be kept.
    fn may_work(&self) -> bool {
        self.participant.as_ref().is_none_or(|participant| self.task.why_not_admitted(participant).is_none())
    }

    fn instruction(&self, activity: &Activity) -> String {
        instruction(*activity, self.options.resolve(false).labels == LabelDetail::Universal)
    }

    fn warnings(standing: &Standing) -> Vec<String> {
        let shown = standing.warnings.iter().filter(|warning| warning.code != parselens_core::corpus::Code::NoLabels);
        shown.map(|warning| sentence(&worded(warning))).collect()
    }

    /// For the page to say which sentences have been changed since.
    fn handed_in_work(&self) -> String {
        self.standing.as_ref().and_then(|standing| serde_json::to_string(&standing.work).ok()).unwrap_or_default()
    }

    /// Equal scores share a place.
    fn place(&self, rank: &Rank) -> usize {
        1 + self.leaderboard.partition_point(|other| other.score > rank.score)
    }
}

async fn editing(site: &Site, task: &BlindTask, address: &str, params: &Params) -> Reply<Option<Editing>> {
    let Some(activity) = task.rules.answer.activity() else { return Ok(None) };
    let number = params.number::<usize>("n")?.unwrap_or(1);
    let index = number.checked_sub(1).ok_or(Error::NotFound("sentence"))?;
    let copied = task.blind.sentence(index).ok_or(Error::NotFound("sentence"))?;
    let tree = edited(&copied, Some(activity), params)?;
    let (_, view) = judged(&copied, Some(activity), None, &tree, Options::default())?;
    let edits = with_tree(&Params::default(), &copied.start(Some(activity)), &tree);
    let mut checked = None;
    if task.rules.is_exercise && params.flag("check")? {
        let gold = site.app.task_answers(&task.id, None).await?.gold().tree(index);
        let verdict = checked.insert(check(&site.urls, &copied, activity, &gold, &tree, &task.rules.options()?)?);
        verdict.again = format!("{address}{}", edits.with("n", number));
    }
    let editor = Editor::new(&copied, Some(activity), &tree, &view, None, &[]);
    Ok(Some(Editing { activity, number, text: copied.text(), editor, edits, checked }))
}

fn exercise_address(site: &Site, task: &BlindTask) -> Option<String> {
    let activity = task.rules.answer.activity().filter(|_| task.rules.is_exercise)?;
    Some(site.urls.link(&task.id, Purpose::Exercise(activity)))
}

/// A browser that is new to the task gets its token here.
pub async fn show(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Reply<Response> {
    let task = site.app.blind_task(&id).await?;
    if let Some(address) = exercise_address(&site, &task) {
        return Ok(Redirect::to(&format!("{address}{params}")).into_response());
    }
    let known = site.app.participant(&id, visitor.entry.as_deref()).await?;
    let is_new = known.is_none();
    let participant = known.map_or_else(|| Participant::new(&id), Ok)?;
    let cookie = is_new.then(|| site.remember_entry(&visitor, &id, Some(&participant.token)));
    let standing = site.app.standing(&task, &participant).await?;
    let address = site.urls.task(&id, "");
    let page = render(&TaskPage {
        urls: &site.urls,
        params: &params,
        options: task.rules.options()?,
        editing: editing(&site, &task, &address, &params).await?,
        address,
        private_link: format!("{}{}", visitor.origin, site.urls.private(&id, &participant.token)),
        leaderboard: site.app.leaderboard(&task, standing.as_ref()).await?,
        participant: Some(participant),
        standing,
        task: &task,
    })?;
    Ok((UNSTORED, cookie, page).into_response())
}

pub async fn show_exercise(site: State, Path(id): Path<String>, params: Params) -> Reply<Response> {
    let task = site.app.blind_task(&id).await?;
    let address = exercise_address(&site, &task).ok_or(Error::NotFound("exercise"))?;
    let page = render(&TaskPage {
        urls: &site.urls,
        params: &params,
        options: task.rules.options()?,
        editing: editing(&site, &task, &address, &params).await?,
        address,
        private_link: String::new(),
        leaderboard: Vec::new(),
        participant: None,
        standing: None,
        task: &task,
    })?;
    Ok(page.into_response())
}
