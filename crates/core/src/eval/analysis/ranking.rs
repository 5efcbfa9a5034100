//! Who leads on a score, and which leads are significant. Headlines, stars and gates all go by this.

use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::{Code, Warning, listed};
use crate::eval::judge::settings::Preset;
use crate::eval::stats::bootstrap::Bootstrap;
use crate::eval::stats::mcnemar::{ALPHA, McNemar, holm, pairs};
use crate::eval::{Judged, Measure, Score};
use indexmap::IndexSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    McnemarBySentence,
    /// Takes words as independent, as DEPENDABLE does.
    Mcnemar,
    /// The paired bootstrap on F1, with p from its standard error.
    Bootstrap,
}

impl Method {
    /// McNemar's test counts gold's words, so it speaks of a score only where that is their accuracy.
    pub fn fitting(preset: Option<Preset>, measure: Measure, systems: &[&Judged]) -> Self {
        if measure.is_further() || systems.iter().any(|judged| judged.has_other_words) {
            Self::Bootstrap
        } else if preset == Some(Preset::Dependable) {
            Self::Mcnemar
        } else {
            Self::McnemarBySentence
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::McnemarBySentence => "McNemar's test by sentence",
            Self::Mcnemar => "McNemar's test",
            Self::Bootstrap => "the paired bootstrap on F1",
        }
    }

    pub fn state(self, p: &str) -> String {
        match self {
            Self::McnemarBySentence => format!("by McNemar's test on sentences, p is {p}"),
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
    /// `null` where the scores name none, and then `why_no_leader` says why.
    pub leader: Option<String>,
    pub why_no_leader: Option<String>,
    /// Whether the scores measure the systems' quality, so that one can be called worse than another.
    #[serde(skip)]
    pub can_rank: bool,
    /// Those that have the metric, best first.
    pub systems: Vec<Standing>,
    pub leads: Vec<Lead>,
}

/// The results of one test for every pair.
pub enum Tests<'a> {
    McnemarBySentence(&'a [McNemar]),
    Mcnemar(&'a [McNemar]),
    Bootstrap(Option<&'a Bootstrap>),
}

impl Tests<'_> {
    pub fn p(&self, one: &str, other: &str) -> Option<f64> {
        match self {
            Self::McnemarBySentence(tests) => {
                tests.iter().find(|test| test.is_between(one, other)).map(|test| test.p_by_sentence)
            }
            Self::Mcnemar(tests) => tests.iter().find(|test| test.is_between(one, other)).map(|test| test.p),
            Self::Bootstrap(bootstrap) => Some(bootstrap.as_ref()?.between(one, other)?.p_normal),
        }
    }
}

/// Why the scores say nothing about which system is better, if so.
pub fn why_unrankable(warnings: &[Warning]) -> Option<String> {
    let reason = |code: Code, of_one: &str, of_several: &str| {
        let names: IndexSet<&str> = warnings
            .iter()
            .filter(|warning| warning.code == code)
            .filter_map(|warning| warning.system.as_deref())
            .collect();
        match names.len() {
            0 => None,
            1 => Some(format!("{} {of_one}", names[0])),
            _ => Some(format!("{} {of_several}", listed(names))),
        }
    };
    let reasons = [
        reason(
            Code::OtherScheme,
            "follows another annotation scheme than gold",
            "follow another annotation scheme than gold",
        ),
        reason(Code::TrainingSentences, "learnt from these very sentences", "learnt from these very sentences"),
    ];
    reasons.into_iter().flatten().reduce(|first, second| format!("{first}, and {second}"))
}

impl Ranking {
    pub(super) fn new(
        metric: Measure,
        test: Method,
        systems: Vec<Standing>,
        tests: &Tests<'_>,
        warnings: &[Warning],
    ) -> Self {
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
        let obstacle = why_unrankable(warnings);
        let can_rank = obstacle.is_none();
        let why_no_leader = obstacle.or_else(|| match systems.as_slice() {
            [] => Some("nothing was scored".to_owned()),
            [best, second, ..] if best.score.f1() == second.score.f1() => {
                Some(format!("{} and {} tie", best.name, second.name))
            }
            _ => None,
        });
        let leader = if why_no_leader.is_none() { Some(systems[0].name.clone()) } else { None };
        Self { metric, test, leader, why_no_leader, can_rank, systems, leads }
    }

    /// `None` unless `first` is ranked above `second`.
    pub fn lead(&self, first: &str, second: &str) -> Option<&Lead> {
        self.leads.iter().find(|lead| lead.first == first && lead.second == second)
    }

    /// Whether a system is significantly below the best.
    pub fn trails(&self, name: &str) -> bool {
        self.can_rank
            && self.systems.first().and_then(|best| self.lead(&best.name, name)).is_some_and(Lead::is_significant)
    }
}
