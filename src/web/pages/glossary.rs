//! The glossary of metrics, relations and roles.

use askama::Template;

use super::{Page, render};
use crate::web::State;
use crate::web::urls::Urls;
use parselens_core::render::glossary::{SECTIONS, Section};

#[derive(Template)]
#[template(path = "glossary.html")]
struct Glossary<'a> {
    urls: &'a Urls,
    sections: &'a [Section],
}

pub async fn show(site: State) -> Page {
    render(&Glossary { urls: &site.urls, sections: &*SECTIONS })
}
