//! Whose token a browser holds: coming back by a private link, and leaving a shared computer.

use askama::Template;
use axum::body::Bytes;
use axum::extract::Path;
use axum::http::header::CACHE_CONTROL;
use axum::http::{HeaderName, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};

use super::render;
use crate::app::tasks::Participant;
use crate::web::access::{SetCookie, Visitor};
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::urls::Urls;
use crate::web::{Site, State};

/// For a page that is one person's, so that Back cannot show it to the next.
pub const UNSTORED: [(HeaderName, &str); 1] = [(CACHE_CONTROL, "no-store")];

#[derive(Template)]
#[template(path = "task-switch.html")]
struct Switch<'a> {
    urls: &'a Urls,
    address: String,
    /// Whoever this browser is, if they have a name or any work.
    present: Option<Participant>,
    other: Participant,
}

async fn holder_of_link(site: &Site, task: &str, params: &Params) -> Reply<Participant> {
    let unknown =
        || Problem::new(StatusCode::FORBIDDEN, "this private link was not copied whole, or has been replaced");
    site.app.participant(task, params.get("key")).await?.ok_or_else(unknown)
}

fn remember_and_redirect(site: &Site, visitor: &Visitor, id: &str, token: Option<&str>) -> (SetCookie, Redirect) {
    (site.remember_entry(visitor, id, token), Redirect::to(&site.urls.task(id, "")))
}

/// A browser that has another's name or work is asked first. So is any, for a link without a name, which its holder may
/// have passed on in place of the task's own.
pub async fn come_back(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Reply<Response> {
    let task = site.app.blind_task(&id).await?;
    let address = site.urls.task(&id, "");
    if params.get("key").is_none() {
        return Ok(Redirect::to(&address).into_response());
    }
    let other = holder_of_link(&site, &id, &params).await?;
    let mut present = site.app.participant(&id, visitor.entry.as_deref()).await?;
    let is_same = present.as_ref().is_some_and(|present| present.token == other.token);
    if let Some(nameless) = present.as_ref().filter(|present| present.name().is_none())
        && site.app.saved_work(&task, nameless, 0).await?.states.is_empty()
    {
        present = None;
    }
    if is_same || (present.is_none() && other.name().is_some()) {
        return Ok((UNSTORED, remember_and_redirect(&site, &visitor, &id, Some(&other.token))).into_response());
    }
    Ok((UNSTORED, render(&Switch { urls: &site.urls, address, present, other })?).into_response())
}

pub async fn switch(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    body: Bytes,
) -> Reply<(SetCookie, Redirect)> {
    let other = holder_of_link(&site, &site.app.blind_task(&id).await?.id, &Params::parse(&body)).await?;
    Ok(remember_and_redirect(&site, &visitor, &id, Some(&other.token)))
}

pub async fn leave(site: State, Path(id): Path<String>, visitor: Visitor) -> Reply<(SetCookie, Redirect)> {
    Ok(remember_and_redirect(&site, &visitor, &site.app.blind_task(&id).await?.id, None))
}
