//! Adding the built-in parser to a comparison, and its progress.

use askama::Template;
use axum::body::Bytes;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};

use super::frame::Frame;
use super::{Page, render};
use crate::app::jobs::JobState;
use crate::app::jobs::{ParseJob, ParseJobRequest};
use crate::pipeline::parse::card::ParserCard;
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::problem::Reply;
use crate::web::urls::Urls;
use crate::web::{Site, State};
use parselens_core::corpus::language::is_english;
use parselens_core::corpus::{counted, grouped};

#[derive(Template)]
#[template(path = "parser.html")]
struct ParserPage<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    parsers: Vec<ParserCard>,
    job: ParseJob,
    size: String,
    is_english: bool,
    may_change: bool,
    is_personal: bool,
}

impl ParserPage<'_> {
    /// The parser that the address names, or else the first that can run.
    fn chosen(&self) -> &str {
        let usable = || self.parsers.iter().filter(|card| card.why_unusable.is_none()).map(|card| card.name.as_str());
        usable().find(|&name| name == self.frame.params.value("parser")).or(usable().next()).unwrap_or_default()
    }

    fn choosing(&self, card: &ParserCard) -> String {
        self.urls.page(&self.frame.opened.record.id, "/parses", &Params::default().with("parser", &card.name))
    }
}

/// It is also the overview of a comparison that has only gold.
pub async fn page(site: &Site, frame: &Frame, visitor: &Visitor) -> Page {
    let id = &frame.opened.record.id;
    let gold = frame.comparison().gold();
    let job = site.app.parse_job(id).await?;
    let may_change = site.may_change(id, visitor).await?;
    let size = format!("{} and {}", counted(gold.sentence_count(), "sentence"), counted(gold.word_count(), "word"));
    render(&ParserPage {
        urls: &site.urls,
        frame,
        parsers: site.app.parsers(),
        job,
        size,
        is_english: is_english(gold),
        may_change,
        is_personal: !site.options.is_hosted,
    })
}

/// With `started`, a job that is done leads on to the scores.
pub async fn show(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Reply<Response> {
    let frame = Frame::new(&site.urls, &site.open_page(&id, &params).await?, &params, "/parses");
    if params.flag("started")? && site.app.parse_job(&id).await?.state == JobState::Done {
        return Ok(Redirect::to(&frame.tab("")).into_response());
    }
    Ok(page(&site, &frame, &visitor).await?.into_response())
}

pub async fn start(site: State, Path(id): Path<String>, params: Params, body: Bytes) -> Reply<Redirect> {
    site.app.start_parse_job(&id, Params::parse(&body).typed::<ParseJobRequest>()?).await?;
    Ok(Redirect::to(&site.urls.page(&id, "/parses", &params.shared_and(&[]).with("started", true))))
}

pub async fn cancel(site: State, Path(id): Path<String>, params: Params) -> Reply<Redirect> {
    site.app.cancel_parse_job(&id).await?;
    Ok(Redirect::to(&site.urls.page(&id, "/parses", &params.shared_and(&[]))))
}
