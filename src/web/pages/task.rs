//! A task's page, for a participant. It is built from the blind task alone.

use askama::Template;
use axum::Extension;
use axum::extract::{Multipart, Path};
use axum::response::{IntoResponse, Redirect, Response};

use super::editor::{Editor, edited, instruction, judged};
use super::{Page, Time, render, sentence};
use crate::app::Error;
use crate::app::lesson::Purpose;
use crate::app::tasks::{BlindTask, Feedback, InputKind, Leaderboard, Rank, Standing};
use crate::web::access::Visitor;
use crate::web::hand_in::{self, Form};
use crate::web::params::Params;
use crate::web::problem::Reply;
use crate::web::throttle::Arrival;
use crate::web::urls::Urls;
use crate::web::{State, in_place};
use parselens_core::corpus::counted;
use parselens_core::eval::{LabelDetail, Options};
use parselens_core::render::settings::{described, worded};

/// One sentence in the editor.
struct Editing {
    purpose: Purpose,
    number: usize,
    text: String,
    editor: Editor,
    /// The edits in the address, which are all that there is without a script.
    state: Params,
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
    standing: Option<Standing>,
    private_link: String,
    leaderboard: Vec<Rank>,
}

impl TaskPage<'_> {
    fn title(&self) -> &str {
        let usual = self.task.rules.answer.purpose().map_or("Parse this text", Purpose::title);
        self.task.rules.title.as_deref().unwrap_or(usual)
    }

    /// Why nothing more can be handed in.
    fn why_closed(&self) -> Option<String> {
        let is_spent = self.standing.as_ref().is_some_and(|standing| standing.tries_left == Some(0));
        self.task
            .rules
            .why_closed(jiff::Timestamp::now())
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

    fn instruction(&self, purpose: &Purpose) -> String {
        instruction(*purpose, self.options.resolve(false).labels == LabelDetail::Universal)
    }

    fn warnings(standing: &Standing) -> Vec<String> {
        let shown = standing.warnings.iter().filter(|warning| warning.code != parselens_core::corpus::Code::NoLabels);
        shown.map(|warning| sentence(&worded(warning))).collect()
    }

    /// For a browser that has none of the work that was handed in.
    fn handed_in_work(&self) -> String {
        self.standing.as_ref().and_then(|standing| serde_json::to_string(&standing.work).ok()).unwrap_or_default()
    }

    /// Equal scores share a place.
    fn place(&self, rank: &Rank) -> usize {
        1 + self.leaderboard.partition_point(|other| other.score > rank.score)
    }
}

fn editing(task: &BlindTask, purpose: Purpose, params: &Params) -> Reply<Editing> {
    let number = params.number::<usize>("n")?.unwrap_or(1);
    let index = number.checked_sub(1).ok_or(Error::NotFound("sentence"))?;
    let copied = task.blind.sentence(index).ok_or(Error::NotFound("sentence"))?;
    let tree = edited(&copied, purpose, params)?;
    let (_, view) = judged(&copied, purpose, None, &tree, Options::default())?;
    let editor = Editor::new(&copied, purpose, &tree, &view, None, &[]);
    Ok(Editing { purpose, number, text: copied.text(), editor, state: params.clone() })
}

pub async fn show(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Page {
    let task = site.app.blind_task(&id).await?;
    let standing = site.app.standing(&task, visitor.entry.as_deref()).await?;
    let key = visitor.entry.as_deref().unwrap_or_default();
    render(&TaskPage {
        urls: &site.urls,
        params: &params,
        options: task.rules.options()?,
        address: site.urls.task(&id, ""),
        editing: task.rules.answer.purpose().map(|purpose| editing(&task, purpose, &params)).transpose()?,
        private_link: format!("{}{}", visitor.origin, site.urls.task(&id, &format!("/back?key={key}"))),
        leaderboard: site.app.leaderboard(&task, standing.as_ref()).await?,
        standing,
        task: &task,
    })
}

/// Turns the editor's states into a file. A sentence that has none is handed in as it was given.
fn with_trees(task: &BlindTask, purpose: Purpose, mut form: Form) -> Reply<Form> {
    let tree = |index: usize| {
        let state = form.work.get(&(index + 1)).map_or("", |state| state.trim_start_matches('?'));
        edited(
            &task.blind.sentence(index).ok_or(Error::NotFound("sentence"))?,
            purpose,
            &Params::parse(state.as_bytes()),
        )
    };
    let trees = (0..task.blind.sentence_count()).map(tree).collect::<Reply<Vec<_>>>()?;
    let (file, choices) = task.file_of(purpose, &trees)?;
    form.file = Some(file);
    form.choices = choices;
    Ok(form)
}

pub async fn hand_in(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    Extension(arrival): Extension<Arrival>,
    multipart: Multipart,
) -> Reply<Response> {
    let task = site.app.blind_task(&id).await?;
    let mut typed = Params::default();
    let stored = async {
        let mut form = hand_in::read(multipart, &task, &site.app.limits).await?;
        typed = typed.with("name", &form.name);
        if let Some(purpose) = task.rules.answer.purpose() {
            form = site.compute(move || with_trees(&task, purpose, form)).await?;
        }
        Reply::Ok(site.app.hand_in(&id, form.finish(visitor.entry.clone(), arrival)?).await?)
    };
    match stored.await {
        Ok(token) => {
            Ok((site.remember_entry(&visitor, &id, Some(&token)), Redirect::to(&site.urls.task(&id, "?done=true")))
                .into_response())
        }
        Err(problem) => {
            in_place::form(problem, (Params::default(), typed), |params| show(site, Path(id), visitor, params)).await
        }
    }
}
