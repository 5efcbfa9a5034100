//! A task's gold trees beside a participant's own, where the owner has chosen to show them.

use askama::Template;
use axum::extract::Path;
use axum::response::{IntoResponse, Response};

use super::diff::{DiffBlock, terms};
use super::render;
use super::task_identity::UNSTORED;
use crate::app::Error;
use crate::app::tasks::TaskState;
use crate::pipeline;
use crate::web::State;
use crate::web::access::Visitor;
use crate::web::api::submissions::gold_file;
use crate::web::params::Params;
use crate::web::problem::Reply;
use crate::web::urls::Urls;
use parselens_core::render::glossary::Definition;

#[derive(Template)]
#[template(path = "task-answers.html")]
struct Answers<'a> {
    urls: &'a Urls,
    address: String,
    number: usize,
    total: usize,
    /// The next sentence in which the entry has an error.
    next_error: Option<usize>,
    has_entry: bool,
    text: &'a str,
    diff: DiffBlock,
    terms: Vec<&'static Definition>,
    download: Option<String>,
}

pub async fn show(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Reply<Response> {
    let rules = site.app.blind_task(&id).await?.rules;
    let participant = site.app.participant(&id, visitor.entry.as_deref()).await?;
    let evaluation = site.app.task_answers(&id, participant.as_ref()).await?;
    let urls = site.urls.clone();
    let limits = site.app.limits;
    let number = params.number::<usize>("n")?.unwrap_or(1);
    let page = site.compute(move || {
        let index = number.checked_sub(1).ok_or(Error::NotFound("sentence"))?;
        let view = pipeline::view(&evaluation, index, false, &limits).map_err(Error::from)?;
        let view = view.ok_or(Error::NotFound("sentence"))?;
        let total = evaluation.gold().sentence_count();
        let metric = evaluation.usable(rules.metric.for_words());
        let has_error =
            |&number: &usize| evaluation.systems.iter().any(|system| !system.tallies[number - 1].is_exact(metric));
        render(&Answers {
            urls: &urls,
            address: urls.task(&id, ""),
            number,
            total,
            next_error: (number + 1..=total).filter(|number| evaluation.scored[number - 1] > 0).find(has_error),
            has_entry: !evaluation.systems.is_empty(),
            text: &view.text,
            diff: DiffBlock::plain(&evaluation.comparison, &view, None),
            terms: terms(&view, None),
            download: (rules.state == TaskState::Revealed).then(|| urls.task_api(&id, "/answers")),
        })
    });
    Ok((UNSTORED, page.await?).into_response())
}

pub async fn download(site: State, Path(id): Path<String>) -> Reply<Response> {
    gold_file(&site, &id).await
}
