//! Every address that the site writes is built here, under its path prefix.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::assets;
use super::params::Params;
use crate::app::activity::Purpose;
use parselens_core::render::glossary::Definition;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// A user's text as one segment of a path, or as a header's parameter.
pub fn segment(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

#[derive(Debug, Clone)]
pub struct Urls {
    prefix: String,
}

impl Urls {
    pub fn new(prefix: &str) -> Self {
        Self { prefix: prefix.trim_end_matches('/').to_owned() }
    }

    pub fn path(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    /// The address changes with the files' contents, so browsers may keep them for good.
    pub fn asset(&self, file: &str) -> String {
        self.path(&format!("/static/{file}?v={}", *assets::VERSION))
    }

    /// `rest` is empty, or begins with a slash.
    pub fn page(&self, id: &str, rest: &str, params: &Params) -> String {
        self.path(&format!("/c/{}{rest}{params}", segment(id)))
    }

    pub fn suite(&self, id: &str, rest: &str, params: &Params) -> String {
        self.path(&format!("/s/{}{rest}{params}", segment(id)))
    }

    pub fn suite_api(&self, id: &str, rest: &str, params: &Params) -> String {
        self.path(&format!("/api/v1/suites/{}{rest}{params}", segment(id)))
    }

    /// A participant's page.
    pub fn task(&self, id: &str, rest: &str) -> String {
        self.path(&format!("/t/{}{rest}", segment(id)))
    }

    /// A participant's private link.
    pub fn private(&self, task: &str, token: &str) -> String {
        self.task(task, &format!("/back?key={token}"))
    }

    pub fn task_api(&self, id: &str, rest: &str) -> String {
        self.path(&format!("/api/v1/tasks/{}{rest}", segment(id)))
    }

    /// Where a link is used.
    pub fn link(&self, id: &str, purpose: Purpose) -> String {
        let place = match purpose {
            Purpose::Playground => "playground",
            Purpose::Embed => "embed",
            Purpose::Exercise(_) => "exercises",
        };
        self.path(&format!("/{place}/{}", segment(id)))
    }

    pub fn term(&self, entry: &Definition) -> String {
        self.path(&format!("/glossary#{}", entry.anchor))
    }

    pub fn api(&self, id: &str, rest: &str, params: &Params) -> String {
        self.path(&format!("/api/v1/comparisons/{}{rest}{params}", segment(id)))
    }
}
