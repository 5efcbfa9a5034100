//! The page that starts a suite, and the forms that change one.

use askama::Template;
use axum::body::Bytes;
use axum::extract::{Multipart, Path};
use axum::http::StatusCode;
use axum::response::Redirect;

use super::{Page, render};
use crate::app::Error;
use crate::app::suites::SuiteEdit;
use crate::web::access::{SetCookie, Visitor};
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::suite_query::MissingQuery;
use crate::web::urls::Urls;
use crate::web::{State, stored, suite_upload};

#[derive(Template)]
#[template(path = "suite-new.html")]
struct NewSuite<'a> {
    urls: &'a Urls,
    most_bytes: usize,
}

pub async fn new(site: State) -> Page {
    render(&NewSuite { urls: &site.urls, most_bytes: site.app.limits.suite_bytes })
}

fn back(site: &State, id: &str, params: &Params) -> Redirect {
    Redirect::to(&site.urls.suite(id, "", &params.shared_and(&["missing"])))
}

/// The form without JavaScript. With it, the page calls the API.
pub async fn create(site: State, visitor: Visitor, multipart: Multipart) -> Reply<(SetCookie, Redirect)> {
    let upload = suite_upload::read(multipart, &site.app).await?;
    let (browser, cookie) = site.identify(&visitor)?;
    let (stored, _) = site.app.create_suite(upload, browser.as_deref()).await?;
    Ok((cookie, back(&site, &stored.record.id, &Params::default())))
}

/// Lets this browser change a suite that was made elsewhere.
pub async fn unlock(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    params: Params,
    body: Bytes,
) -> Reply<(SetCookie, Redirect)> {
    let (browser, cookie) = site.identify(&visitor)?;
    let form = Params::parse(&body);
    if let Some(browser) = browser
        && !site.app.unlock(&id, form.get("token").unwrap_or_default().trim(), &browser).await?
    {
        return Err(Problem::new(StatusCode::FORBIDDEN, "that is not this suite's edit token"));
    }
    Ok((cookie, back(&site, &id, &params)))
}

pub async fn edit(site: State, Path(id): Path<String>, params: Params, body: Bytes) -> Reply<Redirect> {
    let form = Params::parse(&body);
    let name = Some(form.get("name").unwrap_or_default().to_owned());
    let groups = Some(form.get("groups").unwrap_or_default().to_owned());
    site.app.edit_suite(&id, SuiteEdit { name, groups, ..SuiteEdit::default() }).await?;
    Ok(back(&site, &id, &params))
}

/// Stores the settings of the form's address.
pub async fn keep_settings(site: State, Path(id): Path<String>, params: Params) -> Reply<Redirect> {
    let settings = Some(stored::parse(&params.shared_and(&[]).to_string())?);
    let missing = params.typed::<MissingQuery>()?.missing.unwrap_or(site.app.find_suite(&id).await?.missing);
    site.app.edit_suite(&id, SuiteEdit { settings, missing: Some(missing), ..SuiteEdit::default() }).await?;
    Ok(back(&site, &id, &Params::default()))
}

/// `name` is the run's own, which stays the same when others are removed.
pub async fn remove_run(site: State, Path((id, name)): Path<(String, String)>, params: Params) -> Reply<Redirect> {
    let stored = site.app.find_suite(&id).await?;
    let place =
        |(system, runs): (&str, Vec<&str>)| Some((system.to_owned(), runs.iter().position(|run| *run == name)? + 1));
    let (system, number) = stored.systems().into_iter().find_map(place).ok_or(Error::NotFound("run"))?;
    site.app.remove_runs(&id, &system, Some(number)).await?;
    Ok(back(&site, &id, &params))
}

pub async fn add_runs(site: State, Path(id): Path<String>, params: Params, multipart: Multipart) -> Reply<Redirect> {
    site.app.add_runs(&id, suite_upload::read(multipart, &site.app).await?).await?;
    Ok(back(&site, &id, &params))
}

pub async fn delete(site: State, Path(id): Path<String>) -> Reply<Redirect> {
    site.app.delete_suite(&id).await?;
    Ok(Redirect::to(&site.urls.path("/")))
}
