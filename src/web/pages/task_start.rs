//! The three ways to a task's gold: a file, chosen sentences, or typed ones. Each makes a comparison, and goes on to the rules.

use std::ops::Deref;

use askama::Template;
use axum::body::Bytes;
use axum::extract::{Multipart, Path};
use axum::response::Redirect;

use super::playground::open;
use super::{Page, render};
use crate::app::NewComparison;
use crate::app::tasks::{from_sentences, from_trees};
use crate::pipeline::parse::card::ParserCard;
use crate::web::access::{SetCookie, Visitor};
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::query::parse_number;
use crate::web::urls::Urls;
use crate::web::{Site, State, upload};
use parselens_core::eval::query::search::search;

#[derive(Template)]
#[template(path = "task-start.html")]
struct Start<'a> {
    urls: &'a Urls,
    parsers: Vec<ParserCard>,
}

pub async fn show(site: State) -> Page {
    render(&Start { urls: &site.urls, parsers: site.app.parsers() })
}

/// `proposed` are the rules that the form starts from.
async fn store_and_open_rules(
    site: &Site,
    visitor: &Visitor,
    new: NewComparison,
    proposed: &Params,
) -> Reply<(SetCookie, Redirect)> {
    let (browser, cookie) = site.identify(visitor)?;
    let id = site.app.create(new, browser.as_deref()).await?.record.id;
    Ok((cookie, Redirect::to(&site.urls.page(&id, "/tasks", proposed))))
}

pub async fn upload(site: State, visitor: Visitor, multipart: Multipart) -> Reply<(SetCookie, Redirect)> {
    let new = upload::read(multipart, &site.app.limits).await?.parsed(&site.app).await?;
    store_and_open_rules(&site, &visitor, new, &Params::default()).await
}

pub async fn select(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    params: Params,
    body: Bytes,
) -> Reply<(SetCookie, Redirect)> {
    let form = Params::parse(&body);
    let answer = if form.get("answer") == Some("find-error") { "find-error" } else { "attach" };
    let opened = site.open_page(&id, &params).await?;
    let parsers = if answer == "find-error" { Some(site.app.parsers_of(&opened).await?) } else { None };
    let copy = move || {
        let count = opened.evaluation.gold().sentence_count();
        let index = |text: &str| {
            let number = parse_number::<usize>(text).ok().filter(|number| (1..=count).contains(number));
            number
                .map(|number| number - 1)
                .ok_or_else(|| Problem::invalid(format!("the sentences are numbered 1 to {count}")))
        };
        let picked: std::collections::BTreeSet<usize> = form.list("pick").map(index).collect::<Reply<_>>()?;
        let sentences = if picked.is_empty() {
            search(&opened.evaluation, &params.filter(&opened)?)?.sentences
        } else {
            Vec::from_iter(picked)
        };
        Ok(from_sentences(&opened, &sentences, parsers.as_deref().map(Deref::deref))?)
    };
    store_and_open_rules(&site, &visitor, site.compute(copy).await?, &Params::default().with("answer", answer)).await
}

pub async fn typed(site: State, Path(id): Path<String>, visitor: Visitor, body: Bytes) -> Reply<(SetCookie, Redirect)> {
    let form = Params::parse(&body);
    let playing = open(&site, &id, &form).await?;
    let new = from_trees(&playing.sentences, playing.all_trees(&form)?)?;
    store_and_open_rules(&site, &visitor, new, &Params::default().with("answer", "attach")).await
}
