//! The glossary of metrics, relations and roles.

use askama::Template;

use super::{Page, render};
use parselens_core::render::glossary::{SECTIONS, Section};
use crate::web::State;
use crate::web::urls::Urls;

#[derive(Template)]
#[template(path = "glossary.html")]
struct Glossary<'a> {
    urls: &'a Urls,
    sections: &'a [Section],
}

pub async fn show(site: State) -> Page {
    render(&Glossary { urls: &site.urls, sections: &*SECTIONS })
}
