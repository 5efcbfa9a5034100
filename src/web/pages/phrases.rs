//! Phrases: labelled bracket scores.

use axum::extract::Path;

use super::Page;
use super::analyses::{self, Content};
use super::blocks::Block;
use super::cautions::cautions;
use super::frame::Frame;
use crate::web::State;
use crate::web::api::spans::bracket_report;
use crate::web::params::Params;
use parselens_core::render::spans::Brackets;

pub async fn show(site: State, Path(id): Path<String>, params: Params) -> Page {
    let urls = site.urls.clone();
    site.work(&id, params, move |opened, params| {
        let frame = Frame::new(&urls, opened, params, "/phrases");
        let report = bracket_report(opened)?;
        let brackets = Brackets { comparison: frame.comparison(), report: &report };
        let answer = brackets.answer();
        let content = Content {
            title: answer.as_ref().map_or("Nothing to score.".to_owned(), |answer| answer.headline.clone()),
            introduction: answer.map_or(String::new(), |answer| format!("{} {}", answer.evidence, answer.scope)),
            blocks: Brackets::TABLES
                .into_iter()
                .filter_map(|kind| Some(Block::of_spans(&frame, kind, brackets.table(kind)?)))
                .collect(),
            cautions: cautions(Some(&frame), frame.comparison(), &report.warnings),
            empty: "The settings leave no sentence that has a phrase tree.",
            ..Content::default()
        };
        analyses::show(&frame, content)
    })
    .await
}
