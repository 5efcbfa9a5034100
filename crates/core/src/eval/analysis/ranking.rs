//! Who leads on a score, and which leads are significant. Headlines, stars and gates all go by this.

use serde::Serialize;
use utoipa::ToSchema;

use crate::eval::stats::bootstrap::Bootstrap;
use crate::eval::stats::mcnemar::{ALPHA, McNemar, holm, pairs};
use crate::eval::{Judged, Measure, Score};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    Mcnemar,
    /// The paired bootstrap on F1, with p from its standard error.
    Bootstrap,
}

impl Method {
    /// McNemar's test counts gold's words, so it speaks of a score only where that is their accuracy.
    pub fn fitting(measure: Measure, systems: &[&Judged]) -> Self {
        if measure.is_further() || systems.iter().any(|judged| judged.has_other_words) {
            Self::Bootstrap
        } else {
            Self::Mcnemar
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Mcnemar => "McNemar's test",
            Self::Bootstrap => "the paired bootstrap on F1",
        }
    }

    pub fn state(self, p: &str) -> String {
        match self {
            Self::Mcnemar => format!("McNemar's p is {p}"),
            Self::Bootstrap => format!("by the paired bootstrap on F1, p is {p}"),
        }
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Standing {
    pub name: String,
    pub score: Score,
}

/// `first` is not behind `second`.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Lead {
    pub first: String,
    pub second: String,
    /// In points, between the scores as they are printed.
    pub difference: f64,
    pub p: f64,
    /// `p` corrected for testing every pair.
    pub p_holm: f64,
}

impl Lead {
    pub fn is_significant(&self) -> bool {
        self.p_holm < ALPHA
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Ranking {
    pub metric: Measure,
    pub test: Method,
    /// Those that have the metric, best first.
    pub systems: Vec<Standing>,
    pub leads: Vec<Lead>,
}

/// The results of one test for every pair.
pub enum Tests<'a> {
    Mcnemar(&'a [McNemar]),
    Bootstrap(Option<&'a Bootstrap>),
}

impl Tests<'_> {
    pub fn p(&self, one: &str, other: &str) -> Option<f64> {
        match self {
            Self::Mcnemar(tests) => tests.iter().find(|test| test.is_between(one, other)).map(|test| test.p),
            Self::Bootstrap(bootstrap) => Some(bootstrap.as_ref()?.between(one, other)?.p_normal),
        }
    }
}

impl Ranking {
    pub(super) fn new(metric: Measure, test: Method, systems: Vec<Standing>, tests: &Tests<'_>) -> Self {
        let lead = |(first, second): (&Standing, &Standing)| {
            let p = tests.p(&first.name, &second.name)?;
            let difference = ((first.score.percent? - second.score.percent?) * 100.0).round() / 100.0;
            Some(Lead { first: first.name.clone(), second: second.name.clone(), difference, p, p_holm: p })
        };
        let mut leads: Vec<Lead> = pairs(&systems).filter_map(lead).collect();
        let corrected = holm(&leads.iter().map(|lead| lead.p).collect::<Vec<_>>());
        for (lead, p_holm) in leads.iter_mut().zip(corrected) {
            lead.p_holm = p_holm;
        }
        Self { metric, test, systems, leads }
    }

    /// `None` unless `first` is ranked above `second`.
    pub fn lead(&self, first: &str, second: &str) -> Option<&Lead> {
        self.leads.iter().find(|lead| lead.first == first && lead.second == second)
    }

    /// Whether a system is significantly below the best.
    pub fn trails(&self, name: &str) -> bool {
        self.systems.first().and_then(|best| self.lead(&best.name, name)).is_some_and(Lead::is_significant)
    }
}
