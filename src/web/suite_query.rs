//! The query parameters of a suite, which its page and the API share.

use serde::Deserialize;
use utoipa::IntoParams;

use super::problem::{Problem, Reply};
use super::query::{SettingsQuery, number};
use parselens_core::corpus::excerpt;
use parselens_core::eval::analysis::facet::Facet;
use parselens_core::eval::suite::{Missing, Question, Suite};
use parselens_core::render::suite::SuiteView;

/// Besides the settings, these are what a suite's page passes on.
pub const SUITE: [&str; 6] = ["missing", "by", "baseline", "first", "second", "order"];

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MissingQuery {
    #[param(inline)]
    pub missing: Option<Missing>,
    /// Also gives the lead by the bins of this breakdown.
    #[param(inline)]
    by: Option<Facet>,
}

impl MissingQuery {
    pub fn question(&self, settings: &SettingsQuery, stored: Missing) -> Question {
        Question {
            options: settings.options.clone(),
            measure: settings.measure(),
            missing: self.missing.unwrap_or(stored),
            facets: Vec::from_iter(self.by),
        }
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct ViewQuery {
    /// The main table shows differences from this system.
    baseline: Option<String>,
    /// The pair that is compared on each treebank; the runner-up and the leader unless given.
    first: Option<String>,
    second: Option<String>,
    /// The main table's column to sort by, from 1; negative for descending.
    #[serde(deserialize_with = "number")]
    order: Option<i64>,
}

impl ViewQuery {
    pub fn resolve<'a>(&self, suite: &'a Suite) -> Reply<SuiteView<'a>> {
        let find = |parameter: &str, name: &Option<String>| {
            let unknown =
                |name: &str| Problem::of_parameter(parameter, format!("no system is called '{}'", excerpt(name)));
            name.as_deref().map(|name| suite.system(name).ok_or_else(|| unknown(name))).transpose()
        };
        let mut view = SuiteView::new(suite);
        view.baseline = find("baseline", &self.baseline)?;
        view.first = find("first", &self.first)?.unwrap_or(view.first);
        view.second = find("second", &self.second)?.unwrap_or(view.second);
        view.order = self.order;
        view.is_pair_named = self.first.is_some() || self.second.is_some();
        Ok(view)
    }
}
