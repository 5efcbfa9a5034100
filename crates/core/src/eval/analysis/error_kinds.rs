//! A lead, taken apart by kind of error. The parts add up to it exactly.

use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::Choice;
use crate::eval::judge::checks::Tag;
use crate::eval::judge::kinds::{ErrorKind, KINDS, kinds};
use crate::eval::stats::bootstrap::{Interval, resampled_sums};
use crate::eval::{Evaluation, Judged, Metric, Share};

/// The last row where the systems' words differ: the lead in F1 less the lead in recall.
pub const EXTRA_WORDS: &str = "extra-words";

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SystemKinds {
    pub name: String,
    /// Its wrong words of each kind.
    #[schema(value_type = HashMap<String, usize>)]
    pub kinds: IndexMap<&'static str, usize>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct LeadRow {
    /// A kind, or `extra-words`.
    pub kind: &'static str,
    /// The second system's errors of this kind less the first's.
    pub words: i64,
    /// That as a percentage of gold's words, unrounded, with its 95% interval.
    pub points: f64,
    pub low: f64,
    pub high: f64,
}

/// The pair's scores on the words that both split as gold does, with their heads.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct WellSplit {
    pub first: Share,
    pub second: Share,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct LeadByKind {
    pub first: String,
    pub second: String,
    pub rows: Vec<LeadRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub well_split: Option<WellSplit>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ErrorKinds {
    pub systems: Vec<SystemKinds>,
    /// `null` for a single system.
    pub lead: Option<LeadByKind>,
}

/// One system's counts over some sentences, as a row for the bootstrap: the errors of each kind, then gold's words and
/// its own.
const GOLD: usize = KINDS;
const PREDICTED: usize = KINDS + 1;
const WIDTH: usize = KINDS + 2;

/// A part of a lead in points, by the name of its row.
pub type Part = (&'static str, f64);

/// The kinds of two systems' errors.
pub struct Pair<'a> {
    pub evaluation: &'a Evaluation,
    pub systems: [&'a Judged; 2],
    pub metric: Metric,
    /// For each system and gold word.
    pub kinds: [Vec<Option<ErrorKind>>; 2],
}

pub fn counted_kinds(kinds: &[Option<ErrorKind>]) -> [usize; KINDS] {
    let mut counts = [0; KINDS];
    kinds.iter().flatten().for_each(|kind| counts[kind.index()] += 1);
    counts
}

/// Each row's points, from the sums of both systems' counts.
fn points(sums: &[u64]) -> [f64; KINDS + 1] {
    let (first, second) = sums.split_at(WIDTH);
    let gold = first[GOLD].max(1) as f64;
    let beyond_recall = |counts: &[u64]| {
        let correct = (counts[GOLD] - counts[..KINDS].iter().sum::<u64>()) as f64;
        200.0 * correct / (gold + counts[PREDICTED] as f64) - 100.0 * correct / gold
    };
    std::array::from_fn(|row| match row {
        KINDS => beyond_recall(first) - beyond_recall(second),
        _ => 100.0 * (second[row] as f64 - first[row] as f64) / gold,
    })
}

impl<'a> Pair<'a> {
    pub fn new(evaluation: &'a Evaluation, systems: [&'a Judged; 2], metric: Metric) -> Self {
        let metric = if systems.iter().all(|judged| judged.has(metric)) { metric } else { Metric::Uas };
        Self { evaluation, systems, metric, kinds: systems.map(|judged| kinds(evaluation, judged, metric)) }
    }

    fn has_other_words(&self) -> bool {
        self.systems.iter().any(|judged| judged.has_other_words)
    }

    fn row_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        ErrorKind::ALL.iter().map(|kind| kind.name()).chain(self.has_other_words().then_some(EXTRA_WORDS))
    }

    fn by_sentence(&self) -> Vec<u32> {
        let mut rows = Vec::new();
        for sentence in self.evaluation.sentences() {
            for (judged, kinds) in self.systems.iter().zip(&self.kinds) {
                let counts = counted_kinds(&kinds[self.evaluation.gold().sentence(sentence)]);
                rows.extend(counts.map(|count| count as u32));
                rows.extend([judged.tallies[sentence].gold, judged.tallies[sentence].predicted]);
            }
        }
        rows
    }

    fn sums(&self) -> Vec<u64> {
        let mut sums = Vec::new();
        for (judged, kinds) in self.systems.iter().zip(&self.kinds) {
            sums.extend(counted_kinds(kinds).map(|count| count as u64));
            sums.extend([judged.total.gold, judged.total.predicted].map(u64::from));
        }
        sums
    }

    /// The first system's lead, without the cost of intervals.
    pub fn parts(&self) -> Vec<Part> {
        self.row_names().zip(points(&self.sums())).collect()
    }

    pub fn lead(&self) -> LeadByKind {
        let sums = self.sums();
        let draws: Vec<_> = resampled_sums(&self.by_sentence(), 2 * WIDTH).iter().map(|sums| points(sums)).collect();
        let row = |(index, (kind, points)): (usize, Part)| {
            let Interval { low, high, .. } = Interval::new(points, draws.iter().map(|draw| draw[index]).collect());
            let words = if kind == EXTRA_WORDS { 0 } else { sums[WIDTH + index] as i64 - sums[index] as i64 };
            LeadRow { kind, words, points, low, high }
        };
        let [first, second] = self.systems.map(|judged| judged.name().to_owned());
        LeadByKind {
            first,
            second,
            rows: self.parts().into_iter().enumerate().map(row).collect(),
            well_split: self.well_split(),
        }
    }

    /// A system that splits badly has fewer words left to get wrong in other ways, so the other rows alone flatter it.
    /// `None` where both have all of gold's words.
    pub fn well_split(&self) -> Option<WellSplit> {
        let heads = &self.evaluation.comparison.facts().heads;
        let both_have =
            |word: usize| self.systems.iter().all(|judged| judged.system.alignment.system_word(word).is_some());
        let words = self.evaluation.words().filter(|&word| both_have(word) && heads[word].word().is_none_or(both_have));
        let count = words.clone().count();
        let [first, second] = self
            .systems
            .map(|judged| Share::new(words.clone().filter(|&word| judged.is_right(word, self.metric)).count(), count));
        (count < self.evaluation.word_count()).then_some(WellSplit { first, second })
    }

    /// The tags that gold and one of the two both have, and for each kind the words with a wrong one on themselves or on
    /// gold's head.
    pub fn mistagged(&self, side: usize) -> Option<(Tag, [usize; KINDS])> {
        let judged = self.systems[side];
        let tag = [Tag::Upos, Tag::Xpos]
            .into_iter()
            .find(|tag| tag.is_in(self.evaluation.gold()) && tag.is_in(judged.system.treebank()))?;
        let heads = &self.evaluation.comparison.facts().heads;
        let is_wrong = |word: usize| !tag.is_right(self.evaluation, judged, word);
        let mut counts = [0; KINDS];
        for (word, kind) in self.kinds[side].iter().enumerate() {
            if let Some(kind) = kind {
                counts[kind.index()] += usize::from(is_wrong(word) || heads[word].word().is_some_and(is_wrong));
            }
        }
        Some((tag, counts))
    }
}

/// `pair` is the leader and the runner-up unless given.
pub fn error_kinds(evaluation: &Evaluation, metric: Metric, pair: Option<[&Judged; 2]>) -> ErrorKinds {
    let of_system = |judged: &Judged| {
        let names = ErrorKind::ALL.iter().map(|kind| kind.name());
        SystemKinds {
            name: judged.name().to_owned(),
            kinds: names.zip(counted_kinds(&kinds(evaluation, judged, metric))).collect(),
        }
    };
    let pair = pair.or_else(|| evaluation.ranked(metric).first_chunk().copied());
    ErrorKinds {
        systems: evaluation.having(metric).map(of_system).collect(),
        lead: pair.map(|systems| Pair::new(evaluation, systems, metric).lead()),
    }
}
