//! The owner's private link to a comparison or a suite, which lets another browser change it.

use askama::Template;
use axum::extract::{MatchedPath, Path};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};

use super::render;
use crate::web::access::{SetCookie, Visitor};
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::urls::{Urls, segment};
use crate::web::{Site, State};

#[derive(Template)]
#[template(path = "key.html")]
struct KeyPage<'a> {
    urls: &'a Urls,
    name: String,
    home: String,
    address: String,
}

/// Whether the owner of something has a private link yet. `None` for other visitors, and where none is needed.
pub async fn state(site: &Site, id: &str, may_change: bool) -> Reply<Option<bool>> {
    Ok(if site.options.is_hosted && may_change { Some(site.app.has_private_link(id).await?) } else { None })
}

/// The name and the path of what a route is about.
async fn subject(site: &Site, route: &MatchedPath, id: &str) -> Reply<(String, String)> {
    let name = if route.as_str().ends_with("/s/{id}/key") {
        site.app.find_suite(id).await?.record.name
    } else {
        site.app.find_changeable(id).await?.name
    };
    Ok((name, route.as_str().replace("{id}/key", &segment(id))))
}

pub async fn replace(
    site: State,
    Path(id): Path<String>,
    route: MatchedPath,
    visitor: Visitor,
) -> Reply<(SetCookie, Redirect)> {
    let (_, home) = subject(&site, &route, &id).await?;
    let (browser, cookie) = site.identify(&visitor)?;
    let key = site.app.replace_private_link(&id, browser.as_deref()).await?;
    Ok((cookie, Redirect::to(&format!("{home}/key?key={key}"))))
}

/// Opening the link is enough: all it does is give this browser a right.
pub async fn open(
    site: State,
    Path(id): Path<String>,
    route: MatchedPath,
    visitor: Visitor,
    params: Params,
) -> Reply<Response> {
    let (name, home) = subject(&site, &route, &id).await?;
    let (browser, cookie) = site.identify(&visitor)?;
    let Some(key) = params.get("key") else { return Ok(Redirect::to(&home).into_response()) };
    if let Some(browser) = browser
        && !site.app.unlock(&id, key.trim(), &browser).await?
    {
        return Err(Problem::new(
            StatusCode::FORBIDDEN,
            "this private link has been replaced, or was not copied whole",
        ));
    }
    let address = format!("{}{home}/key?key={}", visitor.origin, segment(key.trim()));
    Ok((cookie, render(&KeyPage { urls: &site.urls, name, home, address })?).into_response())
}
