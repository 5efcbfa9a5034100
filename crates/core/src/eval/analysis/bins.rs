//! Which of a breakdown's bins each word falls in.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use indexmap::IndexMap;

use super::facet::Facet;
use crate::corpus::{Symbol, Symbols};
use crate::eval::align::Target;
use crate::eval::query::{self, quote};
use crate::eval::{Evaluation, Judged};

/// A key that has more values than this, as an id has, gets bins for its commonest alone.
pub const MOST_VALUES: usize = 500;

type Classify<'a> = Box<dyn Fn(usize) -> usize + Sync + 'a>;
type ClassifySystem<'a> = Box<dyn Fn(&Judged, usize) -> usize + Sync + 'a>;

/// A bin's name, and the search that finds its gold words.
pub struct BinName {
    pub name: String,
    pub query: String,
}

impl BinName {
    fn new(name: impl Into<String>, query: impl Into<String>) -> Self {
        Self { name: name.into(), query: query.into() }
    }
}

/// A facet's bins, and how gold's and a system's words fall in them.
struct Binning<'a> {
    bins: Vec<BinName>,
    gold: Classify<'a>,
    system: Option<ClassifySystem<'a>>,
}

impl<'a> Binning<'a> {
    fn by_symbol(field: &str, names: &Symbols, symbol: impl Fn(usize) -> Symbol + Sync + 'a) -> Self {
        let bins = names.iter().map(|name| BinName::new(name, format!("{field}={}", quote(name)))).collect();
        Self { bins, gold: Box::new(move |word| symbol(word).index()), system: None }
    }

    /// Bins of `step` numbers from `first` to `last`, and one for all beyond.
    fn by_number(
        field: &str,
        numbers: RangeInclusive<usize>,
        step: usize,
        number: impl Fn(usize) -> usize + Sync + 'a,
    ) -> Self {
        let (first, last) = numbers.clone().into_inner();
        let bin = |low: usize| match low + step - 1 {
            high if high == low => BinName::new(low.to_string(), format!("{field}={low}")),
            high => BinName::new(format!("{low}-{high}"), format!("{field}={low}..{high}")),
        };
        let bins = numbers
            .step_by(step)
            .map(bin)
            .chain([BinName::new(format!(">{last}"), format!("{field}>{last}"))])
            .collect();
        Self { bins, gold: Box::new(move |word| (number(word).min(last + 1) - first) / step), system: None }
    }

    fn by_flag(flag: &str, if_set: &str, if_unset: &str, is_set: impl Fn(usize) -> bool + Sync + 'a) -> Self {
        let bins = vec![BinName::new(if_set, flag), BinName::new(if_unset, format!("not {flag}"))];
        Self { bins, gold: Box::new(move |word| usize::from(!is_set(word))), system: None }
    }

    fn by_distance(evaluation: &'a Evaluation) -> Self {
        const FAR: i64 = 6;
        let near = (1 - FAR..FAR).map(|distance| BinName::new(distance.to_string(), format!("distance={distance}")));
        let before = BinName::new("<-5", "distance<-5");
        let after = BinName::new(">5", "distance>5");
        let others = [BinName::new("root", "root"), BinName::new("no head", "headless")];
        let bin = move |word: usize, head: Target| match evaluation.distance(word, head) {
            Some(distance) => (distance.clamp(-FAR, FAR) + FAR) as usize,
            None => 2 * FAR as usize + if head == Target::Root { 1 } else { 2 },
        };
        Self {
            bins: [before].into_iter().chain(near).chain([after]).chain(others).collect(),
            gold: Box::new(move |word| bin(word, evaluation.comparison.facts().heads[word])),
            system: Some(Box::new(move |judged, word| {
                bin(judged.system.alignment.anchor(word), judged.system.alignment.target(word))
            })),
        }
    }

    fn by_frequency(evaluation: &'a Evaluation) -> Self {
        const STARTS: [usize; 6] = [0, 1, 2, 5, 20, 100];
        let bin = |(index, &low): (usize, &usize)| match STARTS.get(index + 1).map(|next| next - 1) {
            Some(high) if high == low => BinName::new(low.to_string(), format!("frequency={low}")),
            Some(high) => BinName::new(format!("{low}-{high}"), format!("frequency={low}..{high}")),
            None => BinName::new(format!(">{}", low - 1), format!("frequency>={low}")),
        };
        let frequencies = evaluation.comparison.aids.frequencies.as_ref();
        let count =
            move |word: usize| frequencies.map_or(0, |frequencies| frequencies.count(evaluation.gold().form(word)));
        let gold = Box::new(move |word| STARTS.partition_point(|&start| start <= count(word)) - 1);
        Self { bins: STARTS.iter().enumerate().map(bin).collect(), gold, system: None }
    }

    fn place(self, evaluation: &Evaluation) -> Placement<'a> {
        let placed = evaluation.words().map(|word| (word as u32, (self.gold)(word) as u32)).collect();
        Placement { bins: self.bins, placed, system: self.system }
    }
}

/// A facet's bins, with the gold words that count in each.
pub struct Placement<'a> {
    pub bins: Vec<BinName>,
    /// A word and its bin. Each bin's words are in order.
    placed: Vec<(u32, u32)>,
    /// For a facet by which a system's own words are placed too.
    pub system: Option<ClassifySystem<'a>>,
}

fn value_in<'a>(items: &'a str, key: &str) -> Option<&'a str> {
    items.split('|').find_map(|item| item.strip_prefix(key)?.strip_prefix('='))
}

impl<'a> Placement<'a> {
    /// By the value that a key has in `field`. The first bin has the words without one.
    fn by_value(evaluation: &'a Evaluation, field: &str, key: &str, value: impl Fn(usize) -> Option<&'a str>) -> Self {
        let values: Vec<(usize, Option<&str>)> = evaluation.words().map(|word| (word, value(word))).collect();
        let mut sizes = IndexMap::<&str, usize>::new();
        values.iter().filter_map(|&(_, value)| value).for_each(|value| *sizes.entry(value).or_default() += 1);
        sizes.sort_by_key(|_, &size| Reverse(size));
        sizes.truncate(MOST_VALUES);
        let without = BinName::new("_", format!("not {field}~{}", quote(&format!("{}=.*", regex::escape(key)))));
        let with =
            sizes.keys().map(|value| BinName::new(*value, format!("{field}={}", quote(&format!("{key}={value}")))));
        let place = |(word, value): (usize, Option<&str>)| {
            let bin = value.map_or(Some(0), |value| Some(1 + sizes.get_index_of(value)?))?;
            Some((word as u32, bin as u32))
        };
        Self {
            bins: [without].into_iter().chain(with).collect(),
            placed: values.into_iter().filter_map(place).collect(),
            system: None,
        }
    }

    /// A word may be in several, or in none.
    fn by_construction(evaluation: &Evaluation) -> Self {
        let mut placement = Self { bins: Vec::new(), placed: Vec::new(), system: None };
        for (name, text) in evaluation.comparison.aids.constructions_in_use() {
            let found = query::find(evaluation, text).unwrap_or_default();
            let bin = placement.bins.len() as u32;
            placement.placed.extend((0..found.len()).filter(|&word| found[word]).map(|word| (word as u32, bin)));
            placement.bins.push(BinName::new(name, format!("({text})")));
        }
        placement
    }

    pub fn new(evaluation: &'a Evaluation, facet: Facet) -> Self {
        let gold = evaluation.gold();
        let facts = evaluation.comparison.facts();
        let field = &facet.to_string();
        let binning = match facet {
            Facet::Label => Binning {
                system: Some(Box::new(|judged, word| judged.own_label(word).index())),
                ..Binning::by_symbol(field, &evaluation.labels, |word| evaluation.gold_label(word))
            },
            Facet::Upos => Binning::by_symbol(field, &gold.tag_names, |word| gold.upos[word]),
            Facet::Xpos => Binning::by_symbol(field, &gold.tag_names, |word| gold.xpos[word]),
            Facet::Genre => Binning::by_symbol(field, &facts.names, |word| facts.genres[facts.sentence_of(word)]),
            Facet::Document => Binning::by_symbol(field, &facts.names, |word| facts.documents[facts.sentence_of(word)]),
            Facet::Length => Binning::by_number(field, 1..=50, 10, |word| evaluation.lengths[facts.sentence_of(word)]),
            Facet::Depth => Binning::by_number(field, 1..=7, 1, |word| facts.depths[word] as usize),
            Facet::Siblings => Binning::by_number(field, 0..=7, 1, |word| facts.siblings[word] as usize),
            Facet::Distance => Binning::by_distance(evaluation),
            Facet::Projectivity => {
                Binning::by_flag("nonprojective", "non-projective", "projective", |word| facts.nonprojective[word])
            }
            Facet::Root => Binning {
                system: Some(Box::new(|judged, word| {
                    usize::from(judged.system.alignment.target(word) != Target::Root)
                })),
                ..Binning::by_flag("root", "root", "other words", |word| facts.heads[word] == Target::Root)
            },
            Facet::Frequency => Binning::by_frequency(evaluation),
            Facet::Construction => return Self::by_construction(evaluation),
            Facet::Feature(key) => {
                return Self::by_value(evaluation, "feat", &key, |word| {
                    value_in(gold.tag_names.get(gold.feats[word]), &key)
                });
            }
            Facet::Misc(key) => {
                return Self::by_value(evaluation, "misc", &key, |word| value_in(gold.misc.get(word), &key));
            }
            Facet::Comment(key) => {
                let values: Vec<_> =
                    (0..gold.sentence_count()).map(|sentence| gold.attribute(sentence, &key)).collect();
                return Self::by_value(evaluation, "comment", &key, |word| values[facts.sentence_of(word)]);
            }
        };
        binning.place(evaluation)
    }

    /// Each gold word with its bin.
    pub fn words(&self) -> impl Iterator<Item = (usize, usize)> {
        self.placed.iter().map(|&(word, bin)| (word as usize, bin as usize))
    }
}
