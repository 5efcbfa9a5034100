//! Scores by a property of the word or its sentence.

use std::ops::RangeInclusive;

use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::{Choice, Symbol, Symbols, choice};
use crate::eval::align::Target;
use crate::eval::query::quote;
use crate::eval::{ByMetric, Evaluation, Judged, Verdict};

choice! {
    /// What the words are grouped by.
    pub enum Facet {
        /// The label, with precision and recall.
        Label = "label",
        /// Gold's universal tag.
        Upos = "upos",
        /// Gold's language-specific tag.
        Xpos = "xpos",
        /// The number of scored words in the sentence.
        Length = "length",
        /// The word's position minus its head's, with precision and recall.
        Distance = "distance",
        /// The number of arcs from the root down to the word, in gold.
        Depth = "depth",
        /// The number of other words with the same head, in gold.
        Siblings = "siblings",
        /// Whether gold's arc is non-projective.
        Projectivity = "projectivity",
        /// Whether the word is the root, with precision and recall.
        Root = "root",
        /// The genre, from comments or the sentence id's prefix.
        Genre = "genre",
        /// The document, from comments or the sentence id's prefix.
        Document = "document",
    }
}

/// The system's own words that fall in a bin.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Predicted {
    pub words: usize,
    /// Those of them that have a counterpart in gold.
    pub aligned: usize,
    pub correct: ByMetric<usize>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct BinCounts {
    pub name: String,
    /// Out of the bin's gold words, which gives accuracy or recall.
    pub correct: ByMetric<usize>,
    /// Where the system chooses the bin too, which gives precision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predicted: Option<Predicted>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Bin {
    pub name: String,
    /// The search that finds its gold words.
    pub query: String,
    pub gold: usize,
    pub systems: Vec<BinCounts>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Breakdown {
    pub by: Facet,
    pub bins: Vec<Bin>,
}

impl Breakdown {
    pub fn heap_size(&self) -> usize {
        let size = |bin: &Bin| {
            let names: usize = bin.systems.iter().map(|system| system.name.len().next_multiple_of(16)).sum();
            bin.name.len() + bin.query.len() + names + bin.systems.capacity() * size_of::<BinCounts>()
        };
        self.bins.capacity() * size_of::<Bin>() + self.bins.iter().map(size).sum::<usize>()
    }
}

type Classify<'a> = Box<dyn Fn(usize) -> usize + Sync + 'a>;
type ClassifySystem<'a> = Box<dyn Fn(&Judged, usize) -> usize + Sync + 'a>;

/// A bin's name, and the search that finds its gold words.
struct BinName {
    name: String,
    query: String,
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

    fn new(evaluation: &'a Evaluation, facet: Facet) -> Self {
        let gold = evaluation.gold();
        let facts = evaluation.comparison.facts();
        let field = facet.name();
        match facet {
            Facet::Label => Self {
                system: Some(Box::new(|judged, word| judged.own_label(word).index())),
                ..Self::by_symbol(field, &evaluation.labels, |word| evaluation.gold_label(word))
            },
            Facet::Upos => Self::by_symbol(field, &gold.tag_names, |word| gold.upos[word]),
            Facet::Xpos => Self::by_symbol(field, &gold.tag_names, |word| gold.xpos[word]),
            Facet::Genre => Self::by_symbol(field, &facts.names, |word| facts.genres[facts.sentence_of(word)]),
            Facet::Document => Self::by_symbol(field, &facts.names, |word| facts.documents[facts.sentence_of(word)]),
            Facet::Length => Self::by_number(field, 1..=50, 10, |word| evaluation.lengths[facts.sentence_of(word)]),
            Facet::Depth => Self::by_number(field, 1..=7, 1, |word| facts.depths[word] as usize),
            Facet::Siblings => Self::by_number(field, 0..=7, 1, |word| facts.siblings[word] as usize),
            Facet::Distance => Self::by_distance(evaluation),
            Facet::Projectivity => {
                Self::by_flag("nonprojective", "non-projective", "projective", |word| facts.nonprojective[word])
            }
            Facet::Root => Self {
                system: Some(Box::new(|judged, word| {
                    usize::from(judged.system.alignment.target(word) != Target::Root)
                })),
                ..Self::by_flag("root", "root", "other words", |word| facts.heads[word] == Target::Root)
            },
        }
    }
}

impl Facet {
    /// Whether its bins have an order of their own. The others are listed largest first.
    pub fn is_ordered(self) -> bool {
        !matches!(self, Self::Label | Self::Upos | Self::Xpos | Self::Genre | Self::Document)
    }
}

/// Words in a bin, by their verdict, and those of a system's that have no counterpart.
#[derive(Clone, Copy, Default)]
struct Counter {
    verdicts: [usize; Verdict::ALL.len()],
    unaligned: usize,
}

impl Counter {
    fn correct(&self, judged: &Judged) -> ByMetric<usize> {
        ByMetric::new(judged.has_labels, |metric| {
            Verdict::ALL
                .into_iter()
                .filter(|verdict| verdict.is_right(metric))
                .map(|verdict| self.verdicts[verdict.index()])
                .sum()
        })
    }
}

pub fn breakdown(evaluation: &Evaluation, facet: Facet) -> Breakdown {
    let binning = Binning::new(evaluation, facet);
    let placed: Vec<(u32, u32)> = evaluation.words().map(|word| (word as u32, (binning.gold)(word) as u32)).collect();
    let mut bins: Vec<Bin> = binning
        .bins
        .iter()
        .map(|BinName { name, query }| Bin { name: name.clone(), query: query.clone(), gold: 0, systems: Vec::new() })
        .collect();
    placed.iter().for_each(|&(_, bin)| bins[bin as usize].gold += 1);
    let count = |judged: &Judged| {
        let mut recalled = vec![Counter::default(); binning.bins.len()];
        let mut predicted = vec![Counter::default(); binning.bins.len()];
        for &(word, bin) in &placed {
            recalled[bin as usize].verdicts[judged.verdicts[word as usize].index()] += 1;
        }
        let classify = binning.system.as_ref().filter(|_| judged.has_labels || facet != Facet::Label);
        if let Some(classify) = classify {
            let alignment = &judged.system.alignment;
            for word in
                (0..judged.system.treebank().word_count()).filter(|&word| evaluation.selected[alignment.anchor(word)])
            {
                let counter = &mut predicted[classify(judged, word)];
                match alignment.gold_word(word) {
                    Some(word) => counter.verdicts[judged.verdicts[word].index()] += 1,
                    None => counter.unaligned += 1,
                }
            }
        }
        let counts = |(recalled, chosen): (Counter, Counter)| {
            let aligned = chosen.verdicts.iter().sum();
            let predicted = classify.filter(|_| !evaluation.is_recall).map(|_| Predicted {
                words: aligned + chosen.unaligned,
                aligned,
                correct: chosen.correct(judged),
            });
            BinCounts { name: judged.name().to_owned(), correct: recalled.correct(judged), predicted }
        };
        recalled.into_iter().zip(predicted).map(counts).collect::<Vec<_>>()
    };
    for counts in evaluation.systems.par_iter().map(count).collect::<Vec<_>>() {
        bins.iter_mut().zip(counts).for_each(|(bin, counts)| bin.systems.push(counts));
    }
    bins.retain(|bin| {
        bin.gold > 0
            || bin.systems.iter().any(|counts| counts.predicted.as_ref().is_some_and(|predicted| predicted.words > 0))
    });
    bins.shrink_to_fit();
    if !facet.is_ordered() {
        bins.sort_by(|a, b| b.gold.cmp(&a.gold).then_with(|| a.name.cmp(&b.name)));
    }
    Breakdown { by: facet, bins }
}
