//! Whose entry a browser holds: coming back by a private link, and leaving a shared computer.

use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};

use super::render;
use crate::app::tasks::{BlindTask, Standing};
use crate::web::access::{SetCookie, Visitor};
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::urls::Urls;
use crate::web::{Site, State};

#[derive(Template)]
#[template(path = "task-switch.html")]
struct Switch<'a> {
    urls: &'a Urls,
    address: String,
    params: Params,
    present: String,
    other: String,
}

async fn standing_of_link(site: &Site, task: &BlindTask, params: &Params) -> Reply<Standing> {
    let unknown =
        || Problem::new(StatusCode::FORBIDDEN, "this private link was not copied whole, or its entry has been removed");
    site.app.standing(task, params.get("key")).await?.ok_or_else(unknown)
}

fn remember_and_redirect(site: &Site, visitor: &Visitor, id: &str, token: Option<&str>) -> (SetCookie, Redirect) {
    (site.remember_entry(visitor, id, token), Redirect::to(&site.urls.task(id, "")))
}

/// A browser that holds another entry is asked first.
pub async fn come_back(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Reply<Response> {
    let task = site.app.blind_task(&id).await?;
    let other = standing_of_link(&site, &task, &params).await?.name;
    Ok(match site.app.standing(&task, visitor.entry.as_deref()).await?.filter(|present| present.name != other) {
        Some(present) => {
            let address = site.urls.task(&id, "");
            render(&Switch { urls: &site.urls, address, params: params.only(&["key"]), present: present.name, other })?
                .into_response()
        }
        None => remember_and_redirect(&site, &visitor, &id, params.get("key")).into_response(),
    })
}

pub async fn switch(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    params: Params,
) -> Reply<(SetCookie, Redirect)> {
    standing_of_link(&site, &site.app.blind_task(&id).await?, &params).await?;
    Ok(remember_and_redirect(&site, &visitor, &id, params.get("key")))
}

pub async fn leave(site: State, Path(id): Path<String>, visitor: Visitor) -> Reply<(SetCookie, Redirect)> {
    Ok(remember_and_redirect(&site, &visitor, &site.app.blind_task(&id).await?.id, None))
}
