//! The owner's page of a task: its link, everyone's marks, and the words that most got wrong.

use askama::Template;
use axum::body::Bytes;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::blocks::Block;
use super::frame::Frame;
use super::task_rules::{self, RulesForm};
use super::{Page, Time, keys, question, render, settings_bar};
use crate::app::Error;
use crate::app::activity::AnswerKind;
use crate::app::tasks::{Entry, Invited, Request, RuleChanges, Task, TaskState};
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::query::parse_number;
use crate::web::urls::{Urls, segment};
use crate::web::{Site, State, in_place};
use parselens_core::corpus::counted;

#[derive(Template)]
#[template(path = "task-results.html")]
struct Results<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    task: &'a Task,
    entries: Vec<Entry>,
    roster: Vec<Invited>,
    origin: String,
    hardest: Option<Block>,
    form: RulesForm,
    address: String,
    is_hosted: bool,
    has_key: Option<bool>,
}

impl Results<'_> {
    fn who(&self) -> &'static str {
        if self.task.rules.answer == AnswerKind::File { "team" } else { "student" }
    }

    fn summary(&self) -> String {
        let count = self.entries.len();
        let metric = self.task.rules.metric.title();
        let who = format!("{} {} handed in", counted(count, self.who()), if count == 1 { "has" } else { "have" });
        match self.entries.as_slice() {
            [] => "Nobody has handed in yet.".to_owned(),
            [only] => format!("{who}, with {metric} {:.2}.", only.record.score),
            [best, .., worst] => {
                let mean = self.entries.iter().map(|entry| entry.record.score).sum::<f64>() / count as f64;
                format!(
                    "{who}. Their {metric} runs from {:.2} to {:.2}, with a mean of {mean:.2}.",
                    worst.record.score, best.record.score
                )
            }
        }
    }

    fn why_closed(&self) -> Option<String> {
        self.task.rules.why_closed(jiff::Timestamp::now()).map(super::sentence)
    }

    fn is_past_deadline(&self) -> bool {
        self.task.rules.is_past_deadline(jiff::Timestamp::now())
    }

    fn action(&self, rest: &str) -> String {
        self.frame.bare(&format!("{}{rest}", self.frame.path))
    }

    fn page_of(&self, name: &str) -> String {
        self.action(&format!("/entries/{}", segment(name)))
    }

    /// Two cells for a spreadsheet, in which a name stays text.
    fn roster_line(&self, invited: &Invited) -> String {
        let guard = if invited.name.starts_with(['=', '+', '-', '@', '"']) { "'" } else { "" };
        format!("{guard}{}\t{}{}", invited.name, self.origin, self.urls.private(&self.task.record.id, &invited.token))
    }

    fn yet_to_hand_in(&self) -> Vec<&Invited> {
        self.roster.iter().filter(|invited| invited.tries == 0).collect()
    }

    fn flagged(&self) -> usize {
        self.entries.iter().filter(|entry| entry.record.is_flagged).count()
    }

    /// The sentences in which an entry has errors, beside gold alone.
    fn errors(&self, system: &str) -> String {
        let metric = parselens_core::corpus::Choice::name(self.task.rules.metric.for_words());
        let query = format!("wrong({},{metric})", parselens_core::eval::query::quote_system(system));
        self.frame.page("/sentences", &self.frame.shared().with("q", query).with("system", system).with("show", system))
    }

    fn shown(&self) -> usize {
        self.entries.iter().filter(|entry| entry.system.is_some()).count()
    }

    /// With few entries, all are systems and there is nothing to choose.
    fn offers_choice(&self) -> bool {
        self.entries.len() > 8 || self.shown() < self.entries.len()
    }
}

/// The ids in the path of a task's page.
#[derive(Deserialize)]
pub struct Ids {
    #[serde(rename = "id")]
    pub comparison: String,
    pub task: String,
}

/// The right to it was checked for the comparison, so the task must be that comparison's.
pub(super) async fn find(site: &Site, ids: &Ids) -> Reply<Task> {
    let task = site.app.task(&ids.task).await?;
    if task.record.comparison != ids.comparison {
        return Err(Error::NotFound("task").into());
    }
    Ok(task)
}

pub(super) fn back(site: &Site, ids: &Ids) -> Redirect {
    Redirect::to(&site.urls.page(&ids.comparison, &format!("/tasks/{}", segment(&ids.task)), &Params::default()))
}

/// It reads no entry, however many there are. Its links lead to the comparison as the task scores it.
pub(super) async fn frame(site: &Site, task: &Task, params: &Params) -> Reply<Frame> {
    let mut settings = settings_bar::explicit(&Params::parse(task.rules.query().as_bytes()));
    if let Some((problem, typed)) = params.problem().zip(params.refused_form()) {
        settings = settings.refusing(Problem(Box::new(problem.clone())), typed.clone());
    }
    let opened = site.app.open_without_entries(&task.record.comparison, task.rules.options()?).await?;
    Ok(Frame::new(&site.urls, &opened, &settings, &format!("/tasks/{}", task.record.id)))
}

pub async fn show(site: State, Path(ids): Path<Ids>, visitor: Visitor, params: Params) -> Page {
    let task = find(&site, &ids).await?;
    let frame = frame(&site, &task, &params).await?;
    let entries = site.app.entries(&task).await?;
    let hardest = site.app.hardest_words(&task).await?;
    render(&Results {
        urls: &site.urls,
        frame: &frame,
        task: &task,
        hardest: (!hardest.rows.is_empty()).then(|| Block::of(Some(&frame), "hardest", hardest).without_downloads()),
        form: RulesForm::of(&task.rules, &params, !entries.is_empty()),
        entries,
        roster: site.app.roster(&task).await?,
        origin: visitor.origin.clone(),
        address: format!("{}{}", visitor.origin, site.urls.task(&task.record.id, "")),
        is_hosted: site.options.is_hosted,
        has_key: keys::state(&site, &ids.comparison, true).await?,
    })
}

pub async fn edit(site: State, Path(ids): Path<Ids>, visitor: Visitor, body: Bytes) -> Reply<Response> {
    let task = find(&site, &ids).await?;
    let form = Params::parse(&body);
    let problem: Problem = match task_rules::read(&site, &visitor, &form) {
        Ok(request) => match site.app.edit_task(&task.record.id, request).await {
            Ok(_) => return Ok(back(&site, &ids).into_response()),
            Err(asked @ Error::Unconfirmed(_)) => return question::ask(&site, asked, &form),
            Err(error) => error.into(),
        },
        Err(problem) => problem,
    };
    in_place::form(problem, (Params::default(), form), |params| show(site, Path(ids), visitor, params)).await
}

/// Reopening lifts a deadline that has passed.
pub async fn set_state(site: State, Path(ids): Path<Ids>, visitor: Visitor, body: Bytes) -> Reply<Response> {
    let task = find(&site, &ids).await?;
    let form = Params::parse(&body);
    let state = form.choice::<TaskState>("state")?;
    let is_lifted = state == Some(TaskState::Open) && task.rules.is_past_deadline(jiff::Timestamp::now());
    let changes = RuleChanges { state, deadline: is_lifted.then_some(None), ..RuleChanges::default() };
    let request = Request { changes, settings: None, seen: None, giver: question::giver(&site, &visitor, &form) };
    match site.app.edit_task(&task.record.id, request).await {
        Ok(_) => Ok(back(&site, &ids).into_response()),
        Err(error) => question::ask(&site, error, &form),
    }
}

pub async fn choose(site: State, Path(ids): Path<Ids>, body: Bytes) -> Reply<Redirect> {
    let chosen: Result<Vec<i64>, _> = Params::parse(&body).list("entry").map(parse_number).collect();
    site.app.show_entries(&find(&site, &ids).await?, Some(&chosen.map_err(Problem::invalid)?)).await?;
    Ok(back(&site, &ids))
}

/// Has the comparison show this task's entries in place of another's, and goes there.
pub async fn open_comparison(site: State, Path(ids): Path<Ids>) -> Reply<Redirect> {
    let task = find(&site, &ids).await?;
    site.app.show_entries(&task, None).await?;
    Ok(Redirect::to(&frame(&site, &task, &Params::default()).await?.tab("")))
}

pub async fn delete(site: State, Path(ids): Path<Ids>) -> Reply<Redirect> {
    site.app.delete_task(&find(&site, &ids).await?.record.id).await?;
    Ok(Redirect::to(&site.urls.page(&ids.comparison, "/files", &Params::default())))
}
