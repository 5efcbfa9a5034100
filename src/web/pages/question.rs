//! Asks before a form gives gold away. The answer is the same form, sent again with one more field.

use askama::Template;
use axum::response::{IntoResponse, Response};

use super::render;
use crate::app::Error;
use crate::app::tasks::Giver;
use crate::web::Site;
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::problem::Reply;
use crate::web::urls::Urls;

const AGREED: &str = "agreed";

#[derive(Template)]
#[template(path = "question.html")]
struct Question<'a> {
    urls: &'a Urls,
    text: String,
    form: Params,
}

pub fn giver(site: &Site, visitor: &Visitor, form: &Params) -> Giver {
    site.giver(visitor, form.get(AGREED).is_some())
}

/// The question, if that is what the error is.
pub fn ask(site: &Site, error: Error, form: &Params) -> Reply<Response> {
    let Error::Unconfirmed(text) = error else { return Err(error.into()) };
    Ok(render(&Question { urls: &site.urls, text, form: form.with(AGREED, true) })?.into_response())
}
