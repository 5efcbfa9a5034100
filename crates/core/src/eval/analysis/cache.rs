//! The costly figures of an evaluation, each computed when it is first wanted and then kept with it.
//!
//! Call none of these from inside a parallel iterator. Each may run one of its own, and a thread that waits for that
//! could steal a task that waits for the same figure.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::ranking::{Method, Ranking, Standing, Tests};
use super::significance::{bootstrap, test_pairs};
use crate::corpus::{Choice, Warning};
use crate::eval::analysis::agreement::{Agreement, agreement};
use crate::eval::analysis::breakdown::{Breakdown, breakdown};
use crate::eval::analysis::cautions;
use crate::eval::analysis::conventions::{Conventions, conventions};
use crate::eval::analysis::facet::Facet;
use crate::eval::analysis::review::{LISTED, Review, review};
use crate::eval::judge::ud::Further;
use crate::eval::query::{self, QueryError};
use crate::eval::stats::bootstrap::Bootstrap;
use crate::eval::stats::mcnemar::McNemar;
use crate::eval::{Comparison, Evaluation, Judged, Measure, Metric, Options, Preset, PresetChoice, QueryLimits, Score};

type ForEachMetric<T> = [OnceLock<T>; Metric::ALL.len()];
type ForEachMeasure<T> = [OnceLock<T>; Measure::ALL.len()];

#[derive(Debug, Default)]
struct Kept {
    warnings: OnceLock<Vec<Warning>>,
    tests: ForEachMetric<Vec<McNemar>>,
    bootstraps: ForEachMeasure<Option<Bootstrap>>,
    rankings: ForEachMeasure<Ranking>,
    official: ForEachMeasure<Vec<Standing>>,
    agreements: ForEachMetric<Agreement>,
    breakdowns: [OnceLock<Breakdown>; Facet::USUAL.len()],
    conventions: OnceLock<Vec<Conventions>>,
    review: OnceLock<Review>,
    further: OnceLock<Vec<Further>>,
}

/// An evaluation under all its settings, with the analyses that have been made of it.
#[derive(Debug)]
pub struct Analysed {
    evaluation: Evaluation,
    kept: Kept,
}

impl Deref for Analysed {
    type Target = Evaluation;

    fn deref(&self) -> &Evaluation {
        &self.evaluation
    }
}

impl Analysed {
    pub fn new(comparison: Arc<Comparison>, options: Options, limits: QueryLimits) -> Result<Self, QueryError> {
        let mut evaluation = Evaluation::new(comparison, options, limits);
        if let Some(only) = &evaluation.settings.only {
            evaluation.narrow(query::find(&evaluation, only)?);
        }
        Ok(Self { evaluation, kept: Kept::default() })
    }

    /// Roughly how many bytes the analyses hold so far. Those left out do not grow with the files.
    pub fn kept_size(&self) -> usize {
        const PAIR: usize = 400;
        let Kept { tests, bootstraps, rankings, agreements, breakdowns, .. } = &self.kept;
        let made = [
            tests.iter().filter_map(OnceLock::get).count(),
            bootstraps.iter().filter_map(OnceLock::get).count(),
            rankings.iter().filter_map(OnceLock::get).count(),
            agreements.iter().filter_map(OnceLock::get).count(),
        ];
        let breakdowns: usize = breakdowns.iter().filter_map(OnceLock::get).map(Breakdown::heap_size).sum();
        breakdowns + made.iter().sum::<usize>() * self.systems.len().pow(2) / 2 * PAIR
    }

    /// Every warning: about reading each file, and about its scores.
    pub fn warnings(&self) -> &[Warning] {
        self.kept.warnings.get_or_init(|| cautions::warnings(self))
    }

    /// McNemar's test for each pair of systems that have the metric.
    pub fn tests(&self, metric: Metric) -> &[McNemar] {
        self.kept.tests[metric as usize].get_or_init(|| test_pairs(self, metric))
    }

    /// The tests of every pair in the order given, and within a pair every metric.
    pub fn all_tests(&self) -> Vec<McNemar> {
        let mut rows: Vec<McNemar> = Metric::ALL.iter().flat_map(|&metric| self.tests(metric).to_vec()).collect();
        let place = |name: &str| self.systems.iter().position(|judged| judged.name() == name);
        rows.sort_by_cached_key(|row| (place(&row.first), place(&row.second)));
        rows
    }

    /// `None` where a system lacks what the metric needs, or there is nothing to count.
    pub fn score(&self, judged: &Judged, measure: Measure) -> Option<Score> {
        let score = match measure.as_metric() {
            Some(metric) => judged.scores()[metric],
            None => self.further(judged).score(measure),
        };
        score.filter(|score| score.gold > 0)
    }

    /// The systems that have a score, best first. Equals keep their order.
    pub fn ranked_by(&self, measure: Measure) -> Vec<&Judged> {
        let mut scored: Vec<(&Judged, f64)> =
            self.systems.iter().filter_map(|judged| Some((judged, self.score(judged, measure)?.f1()))).collect();
        scored.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        scored.into_iter().map(|(judged, _)| judged).collect()
    }

    /// `measure`, or what words are judged by if no system has it.
    pub fn usable_measure(&self, measure: Measure) -> Measure {
        if self.ranked_by(measure).is_empty() { self.usable(measure.for_words()).into() } else { measure }
    }

    fn standings(&self, measure: Measure) -> Vec<Standing> {
        let standing =
            |judged: &Judged| Some(Standing { name: judged.name().to_owned(), score: self.score(judged, measure)? });
        self.ranked_by(measure).into_iter().filter_map(standing).collect()
    }

    /// `None` if no system has the metric, or no word counts.
    pub fn bootstrap(&self, measure: Measure) -> Option<&Bootstrap> {
        let make = || bootstrap(self, &self.ranked_by(measure), measure);
        self.kept.bootstraps[measure as usize].get_or_init(make).as_ref()
    }

    fn tests_by(&self, method: Method, measure: Measure) -> Tests<'_> {
        match method {
            Method::McnemarBySentence => Tests::McnemarBySentence(self.tests(measure.for_words())),
            Method::Mcnemar => Tests::Mcnemar(self.tests(measure.for_words())),
            Method::Bootstrap => Tests::Bootstrap(self.bootstrap(measure)),
        }
    }

    pub fn ranking(&self, measure: Measure) -> &Ranking {
        self.kept.rankings[measure as usize].get_or_init(|| {
            let systems = self.ranked_by(measure);
            let method = Method::fitting(self.settings.preset, measure, &systems);
            let tests = if systems.len() < 2 { Tests::Mcnemar(&[]) } else { self.tests_by(method, measure) };
            Ranking::new(measure, method, self.standings(measure), &tests, self.warnings())
        })
    }

    /// The test that fits two systems whatever the others are like, and its p without any correction.
    pub fn test_pair(&self, one: &Judged, other: &Judged, measure: Measure) -> Option<(Method, f64)> {
        let method = Method::fitting(self.settings.preset, measure, &[one, other]);
        Some((method, self.tests_by(method, measure).p(one.name(), other.name())?))
    }

    /// The system that UD's scorer puts first, where gold is UD's and that is not the leader under these settings.
    pub fn official_leader(&self, measure: Measure) -> Option<&Standing> {
        let official = self.kept.official[measure as usize].get_or_init(|| {
            let options = Options::under(PresetChoice::Scorer(Preset::Ud));
            let is_usual = self.settings == options.resolve(true) || self.settings == Options::default().resolve(true);
            // The scorer has no filter, so its figure would be of other words.
            let is_filtered = self.settings.only.is_some();
            if is_usual
                || is_filtered
                || self.systems.len() < 2
                || measure == Measure::Ls
                || !self.comparison.source.is_ud()
            {
                return Vec::new();
            }
            let evaluation = Evaluation::new(Arc::clone(&self.unconverted), options, self.limits);
            Self { evaluation, kept: Kept::default() }.standings(measure)
        });
        let best = official.first()?;
        let leader = self.ranked_by(measure).first()?.name();
        let is_behind =
            official.iter().any(|standing| standing.name == leader && standing.score.f1() < best.score.f1());
        if is_behind { Some(best) } else { None }
    }

    pub fn agreement(&self, metric: Metric) -> &Agreement {
        self.kept.agreements[metric as usize].get_or_init(|| agreement(self, metric))
    }

    /// Only the usual ones are kept, since there is no end to the others.
    pub fn breakdown(&self, facet: Facet) -> Cow<'_, Breakdown> {
        match Facet::USUAL.iter().position(|&usual| usual == facet) {
            Some(place) => Cow::Borrowed(self.kept.breakdowns[place].get_or_init(|| breakdown(self, facet))),
            None => Cow::Owned(breakdown(self, facet)),
        }
    }

    pub fn conventions(&self) -> &[Conventions] {
        self.kept.conventions.get_or_init(|| conventions(self))
    }

    pub fn review(&self) -> &Review {
        self.kept.review.get_or_init(|| review(self, LISTED))
    }

    /// The further metrics of UD's scorer, for one of the systems.
    pub fn further(&self, judged: &Judged) -> &Further {
        let all = self
            .kept
            .further
            .get_or_init(|| self.systems.par_iter().map(|system| Further::new(self, system)).collect());
        &all[self.comparison.place(judged.name()).unwrap_or(0)]
    }
}
