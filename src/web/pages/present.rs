//! Presentation mode: one sentence in large type, with the systems revealed one at a time.

use askama::Template;
use axum::extract::Path;

use super::diff::DiffBlock;
use super::drawing::style;
use super::frame::Frame;
use super::stepping::Stepping;
use super::trees::shown_roles;
use super::{Page, render};
use crate::web::State;
use crate::web::params::Params;
use crate::web::urls::Urls;
use parselens_core::render::diff::{Decorations, Diff, Style, View};

#[derive(Template)]
#[template(path = "present.html")]
struct Presentation<'a> {
    urls: &'a Urls,
    text: &'a str,
    diff: DiffBlock,
    stepping: Stepping,
    /// The same with roles turned on or off.
    toggled: String,
    exit: String,
}

pub async fn show(site: State, Path((id, number)): Path<(String, String)>, params: Params) -> Page {
    let (opened, sentence) = site.sentence_page(&id, number, &params).await?;
    let (roles, problem) = shown_roles(&site, &opened, &sentence, &params).await?;
    let frame = Frame::new(&site.urls, &opened, &params, &format!("/sentences/{}", sentence.number));
    let tags = site.app.error_tags(&id).await?;
    site.compute(move || {
        if let Some(problem) = problem {
            return Err(problem);
        }
        let stepping = Stepping::new(&frame, sentence.number, &tags, "/present")?;
        let style = style(&params, &sentence, &stepping.marked)?;
        let style = Style { keeps_apart: true, view: style.view.or(Some(View::Combined)), ..style };
        let diff = Diff::styled(&sentence, roles.as_ref(), &style);
        let marked = &style.kept;
        let decorations = Decorations { marked, ..Decorations::default() };
        let toggled = if params.flag("roles")? { params.without(&["roles"]) } else { params.with("roles", true) };
        render(&Presentation {
            urls: &frame.urls,
            text: &sentence.text,
            diff: DiffBlock::new(frame.comparison(), &sentence, roles.as_ref(), &diff, &decorations),
            stepping,
            toggled: frame.page(&format!("{}/present", frame.path), &toggled),
            exit: frame.here(&params),
        })
    })
    .await
}
