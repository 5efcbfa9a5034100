//! A suite: one comparison for each treebank, with the same systems, each of which may have several runs.

mod counts;
pub mod differences;
pub mod parts;
pub mod report;

use std::collections::{BTreeMap, HashSet};
use std::sync::OnceLock;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use statrs::statistics::Statistics;
use utoipa::ToSchema;

pub use self::counts::TreebankCounts;
use self::counts::{RunCounts, measures};
use crate::corpus::{Choice, Code, OnMismatch, Warning, choice, counted, listed};
use crate::eval::Options;
use crate::eval::analysis::facet::Facet;
use crate::eval::{Measure, Settings};

choice! {
    /// What a suite does where a run has no output for a treebank.
    pub enum Missing {
        /// It scores 0 there, as in the CoNLL shared tasks.
        Zero = "zero",
        /// Only the treebanks that every run has are kept.
        Common = "common",
        /// The suite is refused.
        Refuse = "refuse",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub system: String,
    /// Its name in each treebank's comparison.
    pub name: String,
}

/// Each group's treebanks, by name.
pub type Groups = IndexMap<String, Vec<String>>;

/// What a suite is asked.
#[derive(Debug, Clone, Default)]
pub struct Question {
    pub options: Options,
    pub measure: Measure,
    pub missing: Missing,
    /// The breakdowns to count.
    pub facets: Vec<Facet>,
}

pub struct SystemRuns {
    pub name: String,
    /// Indices into [`Suite::runs`].
    pub runs: Vec<usize>,
}

pub struct Counted {
    pub name: String,
    pub counts: TreebankCounts,
    /// For each of the suite's runs, its place in `counts`.
    places: Vec<Option<usize>>,
}

impl RunCounts {
    fn score(&self, measure: Measure) -> Option<Counts> {
        let [correct, gold, predicted] = self.scores.get(measure as usize).copied().flatten()?;
        Some(Counts { correct, gold, predicted })
    }
}

impl Counted {
    pub fn run(&self, run: usize) -> Option<&RunCounts> {
        Some(&self.counts.runs[self.places[run]?])
    }

    /// How many things a metric has to count here. `None` if there are none, or gold lacks what it needs.
    fn size(&self, measure: Measure) -> Option<usize> {
        self.counts.runs.iter().find_map(|run| Some(run.score(measure)?.gold))
    }

    /// A missing output has everything wrong.
    pub fn score(&self, run: usize, measure: Measure) -> Option<Counts> {
        match self.run(run) {
            Some(counts) => counts.score(measure),
            None => self.size(measure).map(|size| Counts { correct: 0, gold: size, predicted: size }),
        }
    }
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
#[schema(as = SuiteCounts)]
pub struct Counts {
    pub correct: usize,
    pub gold: usize,
    pub predicted: usize,
}

impl Counts {
    /// In percent, unrounded.
    pub fn f1(self) -> f64 {
        200.0 * self.correct as f64 / (self.gold + self.predicted).max(1) as f64
    }
}

/// A mean over runs, unrounded, with the sample's standard deviation if there are several.
#[derive(Debug, Clone, Copy)]
pub struct Spread {
    pub mean: f64,
    pub sd: Option<f64>,
}

impl Spread {
    fn of(scores: &[f64]) -> Self {
        Self { mean: scores.mean(), sd: (scores.len() > 1).then(|| scores.std_dev()) }
    }
}

pub struct Suite {
    pub question: Question,
    pub runs: Vec<Run>,
    /// In the order given.
    pub systems: Vec<SystemRuns>,
    /// Sorted by name.
    pub treebanks: Vec<Counted>,
    /// Those that have a treebank here, each with their indices.
    pub groups: Vec<(String, Vec<usize>)>,
    pub warnings: Vec<Warning>,
    chances: OnceLock<Vec<Vec<differences::Chance>>>,
}

/// A run that was given twice would pass for two seeds that agree.
fn identical_runs(runs: &[Run], treebanks: &[Counted]) -> Vec<Warning> {
    let are_same = |one: usize, other: usize| {
        treebanks.iter().all(|treebank| match (treebank.places[one], treebank.places[other]) {
            (Some(one), Some(other)) => treebank.counts.differing[one][other] == 0,
            (one, other) => one == other,
        })
    };
    let mut warnings = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        if let Some(earlier) =
            (0..index).find(|&earlier| runs[earlier].system == run.system && are_same(earlier, index))
        {
            let message = format!(
                "it scores as {} does on every sentence; if that is one run given twice, the spread is too small",
                runs[earlier].name
            );
            let warning = Warning::new(Code::IdenticalRuns, &run.name, 1, message);
            warnings.push(Warning { system: Some(run.name.clone()), ..warning });
        }
    }
    warnings
}

impl Suite {
    /// The error says why `question.missing` leaves nothing to show.
    pub fn new(
        question: Question,
        runs: Vec<Run>,
        counts: BTreeMap<String, TreebankCounts>,
        groups: &Groups,
        mut warnings: Vec<Warning>,
    ) -> Result<Self, String> {
        let place = |(name, counts): (String, TreebankCounts)| {
            let places =
                runs.iter().map(|run| counts.runs.iter().position(|candidate| candidate.name == run.name)).collect();
            Counted { name, counts, places }
        };
        let mut treebanks: Vec<Counted> = counts.into_iter().map(place).collect();
        let mut gaps = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            let lacking: Vec<&str> = treebanks
                .iter()
                .filter(|treebank| treebank.run(index).is_none())
                .map(|treebank| &*treebank.name)
                .collect();
            if !lacking.is_empty() {
                gaps.push((run, format!("{} has no output for {}", run.name, listed(lacking))));
            }
        }
        let fate = match question.missing {
            Missing::Refuse if !gaps.is_empty() => {
                return Err(gaps.into_iter().map(|(_, gap)| gap).collect::<Vec<_>>().join("; "));
            }
            Missing::Common => "which no average counts",
            _ => "and scores 0 there",
        };
        for (run, gap) in gaps {
            let warning = Warning::new(Code::MissingOutput, &run.name, 1, format!("{gap}, {fate}"));
            warnings.push(Warning { system: Some(run.name.clone()), ..warning });
        }
        if question.missing == Missing::Common {
            treebanks.retain(|treebank| !treebank.places.contains(&None));
        }
        if treebanks.is_empty() {
            return Err(format!("no treebank has an output from each of the {}", counted(runs.len(), "run")));
        }
        for treebank in &mut treebanks {
            warnings.append(&mut treebank.counts.warnings);
        }

        warnings.extend(identical_runs(&runs, &treebanks));

        let mut systems: IndexMap<&str, Vec<usize>> = IndexMap::new();
        for (index, run) in runs.iter().enumerate() {
            systems.entry(&run.system).or_default().push(index);
        }
        let systems = systems.into_iter().map(|(name, runs)| SystemRuns { name: name.to_owned(), runs }).collect();
        let members = |names: &[String]| {
            let names: HashSet<&String> = names.iter().collect();
            (0..treebanks.len()).filter(|&index| names.contains(&treebanks[index].name)).collect()
        };
        let mut groups: Vec<(String, Vec<usize>)> =
            groups.iter().map(|(name, names)| (name.clone(), members(names))).collect();
        groups.retain(|(_, members)| !members.is_empty());
        Ok(Self { question, runs, systems, treebanks, groups, warnings, chances: OnceLock::new() })
    }

    pub fn signature(&self) -> String {
        let policy = |run: usize| {
            self.treebanks
                .iter()
                .filter_map(|treebank| treebank.run(run))
                .map(|counts| counts.on_mismatch)
                .max_by_key(|&policy| policy as usize)
        };
        let policies = self.runs.iter().enumerate().filter_map(|(index, run)| Some((&*run.name, policy(index)?)));
        let on_mismatch = OnMismatch::spell(&policies.collect::<Vec<_>>());
        let mut others = Vec::from_iter(on_mismatch.map(|policy| ("on-mismatch", policy)));
        others.extend(self.converted_names().into_iter().map(|name| ("scheme", format!("{name}=clearnlp"))));
        others.push(("missing", self.question.missing.name().to_owned()));
        let settings = self.settings();
        let is_counted_otherwise =
            |treebank: &&Counted| self.question.options.resolve(treebank.counts.is_ud) != settings;
        let not_ud: Vec<&str> =
            self.treebanks.iter().filter(is_counted_otherwise).map(|treebank| &*treebank.name).collect();
        if !not_ud.is_empty() {
            others.push(("not-ud", not_ud.join(",")));
        }
        settings.signature_with(others)
    }

    /// The runs whose trees were converted, on any treebank.
    pub fn converted_names(&self) -> Vec<&str> {
        let is_converted = |run: usize| {
            self.treebanks.iter().any(|treebank| treebank.run(run).is_some_and(|counts| counts.is_converted))
        };
        self.runs
            .iter()
            .enumerate()
            .filter(|&(index, _)| is_converted(index))
            .map(|(_, run)| run.name.as_str())
            .collect()
    }

    /// Those of its UD treebanks, if it has any.
    pub fn settings(&self) -> Settings {
        self.question.options.resolve(self.is_ud())
    }

    pub fn is_ud(&self) -> bool {
        self.treebanks.iter().any(|treebank| treebank.counts.is_ud)
    }

    pub fn measures(&self) -> impl Iterator<Item = Measure> + Clone + use<> {
        measures(&self.settings(), self.question.measure)
    }

    pub fn all_treebanks(&self) -> Vec<usize> {
        (0..self.treebanks.len()).collect()
    }

    /// Those in which a metric has anything to count.
    pub fn scored_treebanks(&self, measure: Measure) -> Vec<usize> {
        (0..self.treebanks.len()).filter(|&index| self.treebanks[index].size(measure).is_some()).collect()
    }

    pub fn system(&self, name: &str) -> Option<usize> {
        self.systems.iter().position(|system| system.name == name)
    }

    pub fn has_runs(&self) -> bool {
        self.runs.len() > self.systems.len()
    }

    /// Whether any of a system's runs has no output for a treebank.
    pub fn lacks(&self, system: usize, treebank: usize) -> bool {
        self.systems[system].runs.iter().any(|&run| self.treebanks[treebank].run(run).is_none())
    }

    /// Those of `treebanks` in which a metric has anything to count.
    pub fn counting<'a>(
        &'a self,
        treebanks: &'a [usize],
        measure: Measure,
    ) -> impl Iterator<Item = &'a Counted> + Clone {
        treebanks.iter().map(|&index| &self.treebanks[index]).filter(move |treebank| treebank.size(measure).is_some())
    }

    /// For each of a system's runs, the mean of its unrounded F1 scores on `treebanks`.
    pub fn macro_by_run(&self, treebanks: &[usize], system: usize, measure: Measure) -> Option<Vec<f64>> {
        let counting = self.counting(treebanks, measure);
        if counting.clone().count() == 0 {
            return None;
        }
        let mean = |&run: &usize| {
            let scores: Option<Vec<f64>> =
                counting.clone().map(|treebank| Some(treebank.score(run, measure)?.f1())).collect();
            Some(scores?.mean())
        };
        self.systems[system].runs.iter().map(mean).collect()
    }

    pub fn macro_average(&self, treebanks: &[usize], system: usize, measure: Measure) -> Option<Spread> {
        Some(Spread::of(&self.macro_by_run(treebanks, system, measure)?))
    }

    /// F1 over the counts of all the treebanks together.
    pub fn micro_average(&self, treebanks: &[usize], system: usize, measure: Measure) -> Option<Spread> {
        let counting = self.counting(treebanks, measure);
        if counting.clone().count() == 0 {
            return None;
        }
        let pooled = |&run: &usize| {
            let mut correct = 0;
            let mut both = 0;
            for treebank in counting.clone() {
                let score = treebank.score(run, measure)?;
                correct += score.correct;
                both += score.gold + score.predicted;
            }
            Some(200.0 * correct as f64 / both as f64)
        };
        Some(Spread::of(&self.systems[system].runs.iter().map(pooled).collect::<Option<Vec<f64>>>()?))
    }

    /// The systems that have the metric, best first on its macro-average. Equals keep their order.
    pub fn ranked(&self, treebanks: &[usize]) -> Vec<usize> {
        let mean = |system: usize| Some((system, self.macro_average(treebanks, system, self.question.measure)?.mean));
        let mut scored: Vec<(usize, f64)> = (0..self.systems.len()).filter_map(mean).collect();
        scored.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        scored.into_iter().map(|(system, _)| system).collect()
    }
}
