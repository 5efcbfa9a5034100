//! Home: type a sentence, upload files, open the demo, or go back to a comparison.

use askama::Template;
use axum::extract::Multipart;
use axum::response::{IntoResponse, Redirect, Response};

use super::listing::{self, Listed};
use super::{Page, render};
use crate::pipeline::parse::card::ParserCard;
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::problem::{Details, Problem, Reply};
use crate::web::urls::Urls;
use crate::web::{Site, State, upload};
use parselens_core::corpus::{counted, listed};

const PER_PAGE: usize = 20;

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    urls: &'a Urls,
    problem: Option<&'a Details>,
    recent: Vec<Listed>,
    suites: Vec<Listed>,
    tasks: Vec<Listed>,
    links: Vec<Listed>,
    older: Option<String>,
    limits: parselens_core::formats::Limits,
    parsers: Vec<ParserCard>,
    is_hosted: bool,
    /// How long uploads are kept, unless that is until they are deleted.
    kept_for: Option<String>,
}

async fn page(site: &Site, visitor: &Visitor, params: &Params, problem: Option<&Problem>) -> Page {
    let (offset, limit) = params.paging(PER_PAGE)?;
    let owner = site.listed_browser(visitor);
    let (total, records) = site.app.list(owner, offset, limit).await?;
    let recent = records.iter().map(|record| {
        let systems = listed(record.files.iter().filter(|file| !file.is_gold).map(|file| &file.name));
        Listed::new(&record.name, site.urls.page(&record.id, "", &Params::default()), systems, record.created_at)
    });
    let (suite_total, suites) = site.app.list_suites(owner, offset, limit).await?;
    let suites = suites.iter().map(|stored| {
        let href = site.urls.suite(&stored.record.id, "", &Params::default());
        Listed::new(&stored.record.name, href, listed(stored.systems().keys()), stored.record.created_at)
    });
    // One more than a page tells whether there are older ones.
    let mut tasks = listing::tasks(site, None, owner, [offset, limit + 1]).await?;
    let mut links = listing::links(site, None, owner, [offset, limit + 1]).await?;
    let older = (total.max(suite_total).saturating_sub(offset).max(tasks.len()).max(links.len()) > limit)
        .then(|| site.urls.path(&format!("/{}", params.with("page", offset / limit + 2))));
    tasks.truncate(limit);
    links.truncate(limit);
    render(&Home {
        urls: &site.urls,
        problem: problem.map(|problem| &*problem.0),
        recent: recent.collect(),
        suites: suites.collect(),
        tasks,
        links,
        older,
        limits: site.app.limits,
        parsers: site.app.parsers(),
        is_hosted: site.options.is_hosted,
        kept_for: site.app.expire_days.map(|days| counted(days as usize, "day")),
    })
}

pub async fn show(site: State, visitor: Visitor, params: Params) -> Page {
    page(&site, &visitor, &params, None).await
}

/// The form without JavaScript. With it, the page calls the API and so keeps the user's choices.
pub async fn create(site: State, visitor: Visitor, multipart: Multipart) -> Reply<Response> {
    let (browser, cookie) = site.identify(&visitor)?;
    let created = async {
        let new = upload::read(multipart, &site.app.limits).await?.parsed(&site.app).await?;
        Ok::<_, Problem>(site.app.create(new, browser.as_deref()).await?)
    };
    Ok(match created.await {
        Ok(created) => {
            (cookie, Redirect::to(&site.urls.page(&created.record.id, "", &Params::default()))).into_response()
        }
        Err(problem) => {
            (problem.status(), page(&site, &visitor, &Params::default(), Some(&problem)).await?).into_response()
        }
    })
}

pub async fn demo(site: State) -> Reply<Redirect> {
    Ok(Redirect::to(&site.urls.page(&site.app.demo().await?.id, "", &Params::default())))
}

pub async fn demo_without_gold(site: State, visitor: Visitor) -> Reply<impl IntoResponse> {
    let (browser, cookie) = site.identify(&visitor)?;
    let record = site.app.demo_without_gold(browser.as_deref()).await?;
    Ok((cookie, Redirect::to(&site.urls.page(&record.id, "", &Params::default()))))
}
