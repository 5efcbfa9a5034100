//! The document that `suite --format json` prints and the API returns.

use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::differences::{Record, Tested};
use super::parts::Contribution;
use super::{Counts, Spread, Suite};
use crate::corpus::{Choice, Warning};
use crate::eval::Measure;
use crate::eval::analysis::facet::Facet;

/// To two decimals, as scores are printed.
pub fn rounded(value: f64) -> f64 {
    format!("{value:.2}").parse().unwrap_or(value) + 0.0
}

/// Over a system's runs.
#[derive(Debug, Serialize, ToSchema)]
pub struct SuiteScore {
    mean: f64,
    /// The sample's standard deviation; `null` for one run.
    sd: Option<f64>,
    /// For a single treebank. A missing output has all that gold has, and none of it correct.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    runs: Vec<Counts>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the values of a map")]
struct ScoreOrNull(Option<SuiteScore>);

/// By metric; `null` where it needs labels that are not there, or has nothing to count.
#[derive(Debug, Serialize, ToSchema)]
#[schema(value_type = HashMap<String, ScoreOrNull>)]
pub struct SuiteScores(IndexMap<&'static str, Option<SuiteScore>>);

#[derive(Debug, Serialize, ToSchema)]
pub struct SuiteAverages {
    /// The mean of the treebanks' F1 scores.
    r#macro: SuiteScores,
    /// F1 over their counts together.
    micro: SuiteScores,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SuiteSystem {
    name: String,
    runs: usize,
    /// The treebanks for which a run has no output.
    missing: Vec<String>,
    #[serde(flatten)]
    averages: SuiteAverages,
    #[schema(value_type = HashMap<String, SuiteAverages>)]
    groups: IndexMap<String, SuiteAverages>,
    #[schema(value_type = HashMap<String, SuiteScores>)]
    treebanks: IndexMap<String, SuiteScores>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SuiteTreebank {
    name: String,
    words: usize,
    sentences: usize,
    groups: Vec<String>,
}

/// `first`'s macro-average minus `second`'s, with its 95% interval.
#[derive(Debug, Serialize, ToSchema)]
pub struct SuiteDifference {
    first: String,
    second: String,
    metric: Measure,
    difference: f64,
    low: f64,
    high: f64,
    p: f64,
    p_holm: f64,
    /// Whether both have several runs. If not, the test is silent about seeds.
    covers_seeds: bool,
    /// The treebanks on which `first` is ahead, level and behind.
    wins: usize,
    ties: usize,
    losses: usize,
    wilcoxon_p: f64,
    wilcoxon_p_holm: f64,
    /// False if they differ on fewer than six treebanks, too few for Wilcoxon's test to reach 0.05.
    has_enough_treebanks: bool,
}

/// A kind of error, or a bin, with its share of the first system's lead in the macro-average.
#[derive(Debug, Serialize, ToSchema)]
pub struct SuiteLeadRow {
    kind: String,
    /// The second system's wrong words less the first's, over all the treebanks, with runs averaged.
    words: f64,
    /// Unrounded.
    points: f64,
    low: f64,
    high: f64,
    /// The points on each.
    #[schema(value_type = HashMap<String, f64>)]
    treebanks: IndexMap<String, f64>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SuiteLead {
    first: String,
    second: String,
    rows: Vec<SuiteLeadRow>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SuiteSystemKinds {
    name: String,
    /// Its wrong words over all the treebanks, with runs averaged.
    #[schema(value_type = HashMap<String, f64>)]
    kinds: IndexMap<&'static str, f64>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SuiteKinds {
    systems: Vec<SuiteSystemKinds>,
    /// `null` for a single system.
    lead: Option<SuiteLead>,
}

fn lead(suite: &Suite, pair: [usize; 2], breakdown: Option<usize>) -> SuiteLead {
    let treebanks = suite.scored_treebanks(suite.word_measure());
    let row = |part: Contribution| {
        let [low, high] = part.average.interval().map(rounded);
        let names = treebanks.iter().map(|&treebank| suite.treebanks[treebank].name.clone());
        SuiteLeadRow {
            kind: part.name,
            words: part.errors[1] - part.errors[0],
            points: part.average.difference,
            low,
            high,
            treebanks: names.zip(part.by_treebank).collect(),
        }
    };
    let [first, second] = pair.map(|system| suite.systems[system].name.clone());
    SuiteLead { first, second, rows: suite.contributions(pair, breakdown).into_iter().map(row).collect() }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SuiteReport {
    signature: String,
    treebanks: Vec<SuiteTreebank>,
    systems: Vec<SuiteSystem>,
    differences: Vec<SuiteDifference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_kinds: Option<SuiteKinds>,
    /// For each breakdown that was asked for. A row's `kind` is its bin.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    #[schema(value_type = Option<HashMap<String, SuiteLead>>)]
    breakdowns: IndexMap<String, SuiteLead>,
    warnings: Vec<Warning>,
}

fn scores(suite: &Suite, score: impl Fn(Measure) -> Option<(Spread, Vec<Counts>)>) -> SuiteScores {
    let printed = |(Spread { mean, sd }, runs)| SuiteScore { mean: rounded(mean), sd: sd.map(rounded), runs };
    SuiteScores(suite.measures().map(|measure| (measure.name(), score(measure).map(printed))).collect())
}

fn system(suite: &Suite, system: usize) -> SuiteSystem {
    let system_runs = &suite.systems[system];
    let all = suite.all_treebanks();
    let averages = |treebanks: &[usize]| SuiteAverages {
        r#macro: scores(suite, |measure| Some((suite.macro_average(treebanks, system, measure)?, Vec::new()))),
        micro: scores(suite, |measure| Some((suite.micro_average(treebanks, system, measure)?, Vec::new()))),
    };
    let on_treebank = |&treebank: &usize| {
        let counted = &suite.treebanks[treebank];
        let score = |measure: Measure| {
            let runs = system_runs.runs.iter().map(|&run| counted.score(run, measure)).collect::<Option<_>>()?;
            Some((suite.macro_average(&[treebank], system, measure)?, runs))
        };
        (counted.name.clone(), scores(suite, score))
    };
    SuiteSystem {
        name: system_runs.name.clone(),
        runs: system_runs.runs.len(),
        missing: all
            .iter()
            .filter(|&&at| suite.lacks(system, at))
            .map(|&at| suite.treebanks[at].name.clone())
            .collect(),
        averages: averages(&all),
        groups: suite.groups.iter().map(|(name, members)| (name.clone(), averages(members))).collect(),
        treebanks: all.iter().map(on_treebank).collect(),
    }
}

fn difference(suite: &Suite, test: Tested, record: Record) -> SuiteDifference {
    let [first, second] = [test.first, test.second].map(|system| &suite.systems[system]);
    let [low, high] = test.welch.interval().map(rounded);
    SuiteDifference {
        first: first.name.clone(),
        second: second.name.clone(),
        metric: suite.question.measure,
        difference: rounded(test.welch.difference),
        low,
        high,
        p: test.p,
        p_holm: test.p_holm,
        covers_seeds: first.runs.len() > 1 && second.runs.len() > 1,
        wins: record.wins,
        ties: record.ties,
        losses: record.losses,
        wilcoxon_p: record.p,
        wilcoxon_p_holm: record.p_holm,
        has_enough_treebanks: record.has_enough_treebanks(),
    }
}

impl SuiteReport {
    /// `pair` is the leader and the runner-up unless given.
    pub fn new(suite: &Suite, has_kinds: bool, pair: Option<[usize; 2]>) -> Self {
        let ranked = suite.ranked(&suite.all_treebanks());
        let pair = pair.or(ranked.first_chunk().copied());
        let of_system = |&system: &usize| SuiteSystemKinds {
            name: suite.systems[system].name.clone(),
            kinds: suite.errors_by_kind(system),
        };
        let breakdown = |(index, facet): (usize, &Facet)| Some((facet.to_string(), lead(suite, pair?, Some(index))));
        let treebanks = suite.treebanks.iter().enumerate().map(|(index, treebank)| SuiteTreebank {
            name: treebank.name.clone(),
            words: treebank.counts.words,
            sentences: treebank.counts.sentences,
            groups: suite
                .groups
                .iter()
                .filter(|(_, members)| members.contains(&index))
                .map(|(name, _)| name.clone())
                .collect(),
        });
        Self {
            signature: suite.signature(),
            treebanks: treebanks.collect(),
            systems: (0..suite.systems.len()).map(|index| system(suite, index)).collect(),
            differences: suite
                .differences()
                .into_iter()
                .map(|(test, record)| difference(suite, test, record))
                .collect(),
            error_kinds: has_kinds.then(|| SuiteKinds {
                systems: ranked.iter().map(of_system).collect(),
                lead: pair.map(|pair| lead(suite, pair, None)),
            }),
            breakdowns: suite.question.facets.iter().enumerate().filter_map(breakdown).collect(),
            warnings: suite.warnings.clone(),
        }
    }
}
