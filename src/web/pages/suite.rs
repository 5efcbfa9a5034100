//! A suite's page: the answer, the table of treebanks by systems, and one pair more closely.

use std::sync::Arc;

use askama::Template;
use axum::extract::Path;

use super::addresses::Addresses;
use super::blocks::Block;
use super::cautions::{self, Caution};
use super::frame::Anchor;
use super::report::ReportPage;
use super::settings_bar::{self, Select};
use super::{Page, render};
use crate::app::suites::StoredSuite;
use crate::pipeline::suite::write_groups;
use crate::web::State;
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::suite_query::{MissingQuery, SUITE, ViewQuery};
use crate::web::urls::Urls;
use parselens_core::corpus::Choice;
use parselens_core::eval::Options;
use parselens_core::eval::analysis::facet::Facet;

use parselens_core::render::answer::Answer;
use parselens_core::render::suite::{SuiteTable, SuiteView};
use parselens_core::render::table::Link;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

/// One request's view of a suite, from which its links are made.
#[derive(Clone)]
struct SuiteFrame {
    urls: Urls,
    stored: Arc<StoredSuite>,
    params: Params,
}

impl SuiteFrame {
    /// An address below the suite's page, under the same settings.
    fn action(&self, path: &str) -> String {
        self.urls.suite(&self.stored.record.id, path, &self.params.shared_and(&["missing"]))
    }

    fn removal(&self, run: &str) -> String {
        self.action(&format!("/systems/{}/delete", utf8_percent_encode(run, NON_ALPHANUMERIC)))
    }

    fn api(&self, path: &str) -> String {
        self.download(path, &Params::default())
    }

    fn bare(&self) -> String {
        self.page_with(&Params::default())
    }

    fn reset(&self) -> Option<String> {
        self.departs_from_stored().then(|| self.bare())
    }

    /// The parameters that a form with these fields must pass on.
    fn besides(&self, fields: &[&str]) -> Params {
        self.params.without(fields)
    }

    fn own_params(&self) -> Params {
        self.besides(Options::NAMES).without(&["metric", "missing"])
    }

    fn departs_from_stored(&self) -> bool {
        settings_bar::departs(&self.params, &self.stored.record.settings)
            || self.params.get("missing").is_some_and(|missing| missing != self.stored.record.missing)
    }
}

impl Addresses for SuiteFrame {
    fn urls(&self) -> &Urls {
        &self.urls
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn link(&self, link: &Link) -> String {
        if let Link::Parts { treebank, pair: [first, second], facet } = link {
            let id = self.stored.comparison(treebank).unwrap_or_default();
            let params = self.params.shared_and(&[]).with("first", second).with("second", first);
            return facet.map_or_else(
                || self.urls.page(id, "/kinds", &params),
                |facet| self.urls.page(id, "/breakdowns", &params.with("by", facet)),
            );
        }
        let Link::Treebank(treebank, pair) = link else { return self.page_with(&self.params) };
        let id = self.stored.comparison(treebank).unwrap_or_default();
        let settings = self.params.shared_and(&[]);
        match pair {
            Some([first, second]) => {
                self.urls.page(id, "/head-to-head", &settings.with("first", first).with("second", second))
            }
            None => self.urls.page(id, "", &settings),
        }
    }

    fn page_with(&self, params: &Params) -> String {
        self.urls.suite(&self.stored.record.id, "", params)
    }

    fn download_params(&self) -> Params {
        self.params.shared_and(&SUITE)
    }

    fn download(&self, path: &str, params: &Params) -> String {
        self.urls.suite_api(&self.stored.record.id, path, params)
    }
}

#[derive(Template)]
#[template(path = "suite.html")]
struct SuitePage<'a> {
    urls: &'a Urls,
    frame: &'a SuiteFrame,
    settings: Vec<Select>,
    answer: Answer,
    signature: String,
    cautions: Vec<Caution>,
    /// Absent for a single system.
    baseline: Option<Select>,
    pair: [Select; 3],
    main: Option<Block>,
    averages: Option<Block>,
    /// The pair on each treebank, and the errors by label.
    closer: Vec<Block>,
    /// Each with the line that opens it.
    folded: Vec<(&'static str, Block)>,
    report: String,
    groups: String,
    expiry: Option<String>,
    may_change: bool,
    has_key: Option<bool>,
    most_bytes: usize,
}

fn block(view: &SuiteView<'_>, frame: Option<&SuiteFrame>, kind: SuiteTable) -> Option<Block> {
    if kind == SuiteTable::Runs && !view.suite.has_runs() {
        return None;
    }
    let is_sortable = kind == SuiteTable::Main && frame.is_some();
    let block =
        Block::placed(frame.map(|frame| Box::new(frame.clone()) as _), kind.name(), view.table(kind)?, is_sortable);
    Some(if kind == SuiteTable::Pair { block.with_chart(view.chart()) } else { block })
}

/// The whole report as one file.
pub fn suite_report_page(name: &str, view: &SuiteView<'_>) -> anyhow::Result<String> {
    let kinds = SuiteTable::ALL.iter().filter(|&&kind| kind != SuiteTable::Long);
    let page = ReportPage {
        name,
        answer: view.answer(),
        signature: view.suite.signature(),
        cautions: cautions::of_suite(view),
        blocks: kinds.filter_map(|&kind| block(view, None, kind)).collect(),
    };
    Ok(page.render()?)
}

pub async fn show(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Page {
    let stored = site.app.find_suite(&id).await?;
    let may_change = site.may_change(&id, &visitor).await?;
    let suite = site
        .app
        .open_suite(&stored, params.typed::<MissingQuery>()?.question(&params.typed()?, stored.missing))
        .await?;
    let expiry = site.app.expiry(stored.record.created_at).map(super::date);
    let frame = SuiteFrame { urls: site.urls.clone(), stored: Arc::new(stored), params };
    let has_key = super::keys::state(&site, &id, may_change).await?;
    let most_bytes = site.app.limits.suite_bytes;
    site.compute(move || {
        let view = frame.params.typed::<ViewQuery>()?.resolve(&suite)?;
        let block = |kind: SuiteTable| block(&view, Some(&frame), kind);
        let name = |system: usize| suite.systems[system].name.as_str();
        let systems = || view.ranked.iter().map(|&system| (name(system), name(system)));
        let mut settings =
            settings_bar::selects(&suite.question.options, suite.is_ud(), &frame.params, &frame.stored.record.settings);
        let texts = ["Scores 0", "Leaves its treebank out"];
        let missing =
            Select::setting("missing", "A missing output", suite.question.missing, frame.stored.missing, &texts);
        settings.push(missing.helped("What happens where a system has no file for a treebank."));
        let differences = systems().map(|(value, name)| (value, format!("Differences from {name}")));
        let shown = [("", "Scores".to_owned())].into_iter().chain(differences);
        let facets: indexmap::IndexSet<Facet> =
            Facet::USUAL.iter().chain(&[Facet::Construction]).chain(&suite.question.facets).copied().collect();
        let facets = [(String::new(), "Nothing more".to_owned())]
            .into_iter()
            .chain(facets.into_iter().map(|facet| (facet.to_string(), facet.title())));
        let long = Anchor::new("Every count as CSV", frame.download("/tables/long", &frame.download_params()));
        let folded =
            [("Every pair's difference and tests", SuiteTable::Differences), ("Each run's scores", SuiteTable::Runs)];
        render(&SuitePage {
            urls: &frame.urls,
            frame: &frame,
            settings,
            answer: view.answer(),
            signature: suite.signature(),
            cautions: cautions::of_suite(&view),
            baseline: (suite.systems.len() > 1)
                .then(|| Select::new("baseline", "Show", view.baseline.map_or("", name), shown)),
            pair: [
                Select::new("second", "System", name(view.second), systems()),
                Select::new("first", "Against", name(view.first), systems()),
                Select::new("by", "Also break it down by", frame.params.value("by"), facets),
            ],
            main: block(SuiteTable::Main).map(|main| main.with_extra(long)),
            averages: block(SuiteTable::Averages),
            closer: [SuiteTable::Pair, SuiteTable::ErrorKinds, SuiteTable::Breakdown, SuiteTable::Labels]
                .into_iter()
                .filter_map(block)
                .collect(),
            folded: folded.into_iter().filter_map(|(line, kind)| Some((line, block(kind)?))).collect(),
            report: frame.download("/report.html", &frame.download_params()),
            groups: write_groups(&frame.stored.groups),
            expiry,
            may_change,
            has_key,
            most_bytes,
        })
    })
    .await
}
