//! The pages, one file for each. All of them can be read without JavaScript.

mod addresses;
pub mod analyses;
mod blocks;
mod builder;
mod cautions;
mod diff;
mod doubts;
mod drawing;
mod editor;
pub mod encoder;

pub mod files;
mod frame;
pub mod glossary;
pub mod home;
pub mod judge;
pub mod judge_results;
pub mod keys;
pub mod links;
mod listing;
mod models;
pub mod overview;
pub mod parser;
mod passage;
pub mod phrases;
pub mod playground;
pub mod playground_forms;
pub mod present;
mod question;
mod report;
pub mod review;
mod role_panel;
pub mod roles;
pub mod sentences;
mod settings_bar;
mod stepping;
pub mod suite;
pub mod suite_forms;
pub mod task;
pub mod task_answers;
mod task_check;
pub mod task_entry;
pub mod task_identity;
pub mod task_results;
pub mod task_rules;
pub mod task_start;
pub mod task_work;
pub mod tour;
pub mod trees;

use askama::Template;
use axum::response::Html;

pub use self::report::report_page;
use super::problem::{Details, Problem, Reply};
use super::urls::Urls;
use crate::app::Error;

type Page = Reply<Html<String>>;

fn render(template: &impl Template) -> Page {
    Ok(Html(template.render().map_err(Error::internal)?))
}

/// A message as a sentence of its own.
fn sentence(message: &str) -> String {
    let mut letters = message.chars();
    let start: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{start}{}{}", letters.as_str(), if message.ends_with('.') { "" } else { "." })
}

fn date(time: jiff::Timestamp) -> String {
    time.strftime("%-d %b %Y").to_string()
}

/// A moment, which a script turns into the reader's own time zone.
#[derive(Template)]
#[template(
    source = r#"<time datetime="{{ self.0 }}">{{ self.0.strftime("%-d %b %Y, %H:%M UTC") }}</time>"#,
    ext = "html"
)]
struct Time(jiff::Timestamp);

impl askama::filters::HtmlSafe for Time {}

impl Time {
    fn of(seconds: i64) -> Self {
        Self(jiff::Timestamp::from_second(seconds).unwrap_or_default())
    }
}

impl Details {
    pub fn sentence(&self) -> String {
        sentence(&self.detail)
    }
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    urls: &'a Urls,
    problem: &'a Details,
    /// The comparison's overview, with no settings.
    back: Option<String>,
}

pub fn error_page(urls: &Urls, problem: &Problem, comparison: Option<&str>) -> String {
    let exists = problem.0.detail != Error::NotFound("comparison").to_string();
    let back = comparison
        .filter(|_| exists)
        .map(|id| urls.page(id, "", &super::params::Params::default().with("preset", "auto")));
    ErrorPage { urls, problem: &problem.0, back }.render().unwrap_or_default()
}
