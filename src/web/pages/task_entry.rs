//! The owner's page of one participant: every try, and their private link.

use askama::Template;
use axum::body::Bytes;
use axum::extract::Path;
use axum::response::Redirect;
use serde::Deserialize;

use super::frame::Frame;
use super::task_results::{Ids, back, find, frame};
use super::{Page, Time, render};
use crate::app::TryRecord;
use crate::app::tasks::Task;
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::urls::{Urls, segment};
use crate::web::{Site, State};

#[derive(Deserialize)]
pub struct Named {
    #[serde(flatten)]
    ids: Ids,
    name: String,
}

impl Named {
    fn address(&self, site: &Site) -> String {
        let rest = format!("/tasks/{}/entries/{}", segment(&self.ids.task), segment(&self.name));
        site.urls.page(&self.ids.comparison, &rest, &Params::default())
    }
}

#[derive(Template)]
#[template(path = "task-entry.html")]
struct EntryPage<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    task: &'a Task,
    name: &'a str,
    address: String,
    tries: Vec<TryRecord>,
    /// If it is the owner's to hand out.
    private_link: Option<String>,
}

impl EntryPage<'_> {
    fn download(&self, record: &TryRecord) -> String {
        self.urls.task_api(&self.task.record.id, &format!("/entries/{}/tries/{}", segment(self.name), record.number))
    }
}

pub async fn show(site: State, Path(named): Path<Named>, visitor: Visitor) -> Page {
    let task = find(&site, &named.ids).await?;
    let invited = site.app.invited(&task, &named.name).await?;
    render(&EntryPage {
        urls: &site.urls,
        frame: &frame(&site, &task, &Params::default()).await?,
        task: &task,
        name: &named.name,
        address: named.address(&site),
        tries: site.app.tries(&task, &named.name).await?,
        private_link: invited
            .map(|invited| format!("{}{}", visitor.origin, site.urls.private(&task.record.id, &invited.token))),
    })
}

pub async fn restore(site: State, Path(named): Path<Named>, body: Bytes) -> Reply<Redirect> {
    let task = find(&site, &named.ids).await?;
    let number = Params::parse(&body).number("try")?.ok_or_else(|| Problem::invalid("say which try is to count"))?;
    site.app.restore_try(&task, &named.name, number).await?;
    Ok(Redirect::to(&named.address(&site)))
}

pub async fn replace_link(site: State, Path(named): Path<Named>) -> Reply<Redirect> {
    site.app.replace_token(&find(&site, &named.ids).await?, &named.name).await?;
    Ok(Redirect::to(&named.address(&site)))
}

pub async fn remove(site: State, Path(named): Path<Named>) -> Reply<Redirect> {
    site.app.remove_entry(&find(&site, &named.ids).await?, &named.name).await?;
    Ok(back(&site, &named.ids))
}
