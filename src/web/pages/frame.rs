//! What every page of a comparison has around it: its name, its places and the settings bar.

use super::addresses::Addresses;
use super::settings_bar;
pub use super::settings_bar::Select;
use crate::app::{App, Opened};
use crate::web::params::{FOCUS, MODEL, Params};
use crate::web::urls::Urls;
use parselens_core::corpus::Choice;
use parselens_core::corpus::listed;
use parselens_core::eval::query::typed::as_query;
use parselens_core::eval::scheme::Scheme;
use parselens_core::eval::{Comparison, Options, PresetChoice};
use parselens_core::render::answer::scope;
use parselens_core::render::table::Link;

struct Section {
    /// The main tab that it is under.
    place: &'static str,
    path: &'static str,
    title: &'static str,
    /// Whether a comparison has anything for it.
    applies: fn(&Comparison) -> bool,
}

const SECTIONS: [Section; 13] = [
    Section {
        place: "Scores",
        path: "",
        title: "Overview",
        applies: |comparison| {
            !comparison.systems.is_empty() || comparison.members().iter().all(|member| member.is_gold)
        },
    },
    Section { place: "Scores", path: "/uncertainty", title: "Uncertainty", applies: Comparison::has_scores },
    Section { place: "Scores", path: "/phrases", title: "Phrases", applies: Comparison::has_brackets },
    Section {
        place: "Errors",
        path: "/kinds",
        title: "Kinds",
        applies: |comparison| comparison.has_gold && comparison.systems.len() > 1,
    },
    Section { place: "Errors", path: "/breakdowns", title: "Breakdowns", applies: Comparison::has_scores },
    Section { place: "Errors", path: "/head-to-head", title: "Head to head", applies: Comparison::has_scores },
    Section { place: "Errors", path: "/confusion", title: "Confusion", applies: Comparison::has_scores },
    Section { place: "Errors", path: "/agreement", title: "Agreement", applies: Comparison::has_scores },
    Section { place: "Errors", path: "/review", title: "Review", applies: Comparison::has_scores },
    Section {
        place: "Errors",
        path: "/judge",
        title: "Judge",
        applies: |comparison| comparison.sources().nth(1).is_some(),
    },
    Section { place: "Sentences", path: "/sentences", title: "Sentences", applies: |_| true },
    Section { place: "Meaning", path: "/roles", title: "Roles", applies: |comparison| comparison.members().len() > 1 },
    Section { place: "Files", path: "/files", title: "Files", applies: |_| true },
];

pub struct Anchor {
    pub text: String,
    pub href: String,
    pub is_current: bool,
}

impl Anchor {
    pub fn new(text: impl Into<String>, href: String) -> Self {
        Self { text: text.into(), href, is_current: false }
    }

    pub fn current_if(self, is_current: bool) -> Self {
        Self { is_current, ..self }
    }
}

/// One request's view of a comparison, from which its links are made.
#[derive(Clone)]
pub struct Frame {
    pub urls: Urls,
    pub opened: Opened,
    pub params: Params,
    /// The path below the comparison's.
    pub path: String,
}

impl Frame {
    pub fn new(urls: &Urls, opened: &Opened, params: &Params, path: &str) -> Self {
        Self { urls: urls.clone(), opened: opened.clone(), params: params.clone(), path: path.to_owned() }
    }

    pub fn name(&self) -> &str {
        &self.opened.record.name
    }

    pub fn comparison(&self) -> &Comparison {
        &self.opened.evaluation.comparison
    }

    /// The name and address of the suite that it is a treebank of.
    pub fn suite(&self) -> Option<(&str, String)> {
        let (id, name) = self.opened.record.suite.as_ref()?;
        Some((name, self.urls.suite(id, "", &settings_bar::explicit(&self.params))))
    }

    pub fn expiry(&self) -> Option<String> {
        self.opened.expires_at.map(super::date)
    }

    pub fn is_demo(&self) -> bool {
        self.opened.record.id == App::DEMO
    }

    pub fn shared(&self) -> Params {
        self.params.shared_and(&[])
    }

    pub fn page(&self, path: &str, params: &Params) -> String {
        self.urls.page(&self.opened.record.id, path, params)
    }

    pub fn api(&self, path: &str, params: &Params) -> String {
        self.urls.api(&self.opened.record.id, path, params)
    }

    /// Another page, under the same settings.
    pub fn tab(&self, path: &str) -> String {
        self.page(path, &self.shared())
    }

    /// An address without parameters, for a form to add its own to.
    pub fn bare(&self, path: &str) -> String {
        self.page(path, &Params::default())
    }

    /// This page with other parameters.
    pub fn here(&self, params: &Params) -> String {
        self.page(&self.path, params)
    }

    pub fn search(&self, query: &str) -> String {
        self.page("/sentences", &self.shared().with("q", as_query(query)))
    }

    pub fn href(&self, link: &Link) -> String {
        match link {
            Link::Search { query, under: None, .. } | Link::Query(query) => self.search(query),
            Link::Spans(selection, _) | Link::Selection(selection) => {
                self.page("/sentences", &self.params.shared_and(&MODEL).with_selection(selection))
            }
            Link::Search { query, under: Some(preset), .. } => {
                let plain = self.shared().only(&["metric", "map"]);
                self.page(
                    "/sentences",
                    &plain
                        .with("preset", preset.map_or(PresetChoice::None, PresetChoice::Scorer).name())
                        .with("q", as_query(query)),
                )
            }
            Link::Treebank(..) | Link::Parts { .. } => self.tab(""),
            Link::Tagged(category) => {
                self.page("/review", &self.shared().with("queue", "tags").with("category", category))
            }
            Link::Sentence(number, marks) => {
                let mut params = self.shared();
                if self.path == "/review" {
                    let queue = self.params.get("queue").unwrap_or("suspects");
                    params = self.params.shared_and(&["category"]).with("queue", queue);
                }
                self.page(
                    &format!("/sentences/{number}"),
                    &marks.iter().fold(params, |all, query| all.with("q", query)),
                )
            }
        }
    }

    fn is_in(&self, section: &str) -> bool {
        match self.path.as_str() {
            "" | "/conventions" => section.is_empty(),
            path if path == "/parses" || path.starts_with("/tasks") => section == "/files",
            path => !section.is_empty() && path.starts_with(section),
        }
    }

    /// The one of the five places that this page is in.
    pub fn place(&self) -> &'static str {
        SECTIONS.iter().find(|section| self.is_in(section.path)).map_or("", |section| section.place)
    }

    fn offered(&self) -> impl Iterator<Item = &'static Section> {
        SECTIONS.iter().filter(|section| (section.applies)(self.comparison()))
    }

    /// The main tabs, each of which leads to its first section.
    pub fn places(&self) -> Vec<Anchor> {
        let mut firsts: Vec<&Section> = self.offered().collect();
        firsts.dedup_by_key(|section| section.place);
        firsts
            .into_iter()
            .map(|section| {
                // Without gold nothing is an error, and judging is all that is there.
                let title = if section.path == "/judge" { section.title } else { section.place };
                Anchor::new(title, self.tab(section.path)).current_if(section.place == self.place())
            })
            .collect()
    }

    pub fn sections(&self) -> Vec<Anchor> {
        self.offered()
            .filter(|section| section.place == self.place())
            .map(|section| Anchor::new(section.title, self.tab(section.path)).current_if(self.is_in(section.path)))
            .collect()
    }

    pub fn settings(&self) -> Vec<Select> {
        settings_bar::selects(
            &self.opened.evaluation.options,
            self.comparison().is_ud(),
            &self.params,
            &self.opened.record.settings,
        )
    }

    /// The page's own parameters, which the settings bar passes on.
    pub fn own_params(&self) -> Params {
        self.params.without(Options::NAMES).without(&["metric"])
    }

    pub fn value(&self, name: &str) -> &str {
        self.params.value(name)
    }

    /// The same page with every tree as its file has it, or converted again, where some are converted by default.
    pub fn scheme_switch(&self) -> Option<(String, Anchor)> {
        let evaluation = &self.opened.evaluation;
        let usual = evaluation.unconverted.under(Scheme::Auto);
        let converted = evaluation.comparison.converted_names();
        let (note, text, scheme) = match (converted.is_empty(), usual.converted_names()) {
            (false, _) => (
                format!("The trees of {} are converted to UD, which probably costs a few points.", listed(converted)),
                "Show them as they were given",
                Scheme::None,
            ),
            (true, names) if names.is_empty() => return None,
            (true, names) => {
                (format!("The trees of {} are in their own scheme.", listed(names)), "Convert them to UD", Scheme::Auto)
            }
        };
        Some((note, Anchor::new(text, self.here(&self.params.with("scheme", scheme.name())))))
    }

    /// Whether other settings are in force than those that the comparison's pages start from.
    pub fn departs_from_stored(&self) -> bool {
        settings_bar::departs(&self.params, &self.opened.record.settings)
    }

    /// This page under the settings that it starts from, unless those are in force.
    pub fn reset(&self) -> Option<String> {
        self.departs_from_stored().then(|| self.here(&self.own_params()))
    }

    pub fn scope(&self) -> String {
        scope(&self.opened.evaluation)
    }

    pub fn signature(&self) -> String {
        self.opened.evaluation.signature()
    }
}

impl Addresses for Frame {
    fn urls(&self) -> &Urls {
        &self.urls
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn link(&self, link: &Link) -> String {
        self.href(link)
    }

    fn page_with(&self, params: &Params) -> String {
        self.here(params)
    }

    fn download_params(&self) -> Params {
        self.params.shared_and(&FOCUS)
    }

    fn download(&self, path: &str, params: &Params) -> String {
        self.api(path, params)
    }
}
