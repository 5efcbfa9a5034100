//! Scores by a property of the word or its sentence.

use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use super::bins::{BinName, Placement};
use super::facet::Facet;
use crate::eval::stats::bootstrap::Interval;
use crate::eval::{ByMetric, Evaluation, Judged, Metric, Verdict};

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
    /// The first of `pair` less the second, in points of the bin's gold words, with a 95% interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Interval>,
    /// Its place in the facet's [`Placement`].
    #[serde(skip)]
    place: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Breakdown {
    pub by: Facet,
    pub bins: Vec<Bin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pair: Option<[String; 2]>,
}

/// The differences between two systems in one bin, summed by sentence.
#[derive(Clone, Copy, Default)]
struct Differences {
    sum: i64,
    squares: i64,
    /// The sentence under way, and its difference so far.
    sentence: usize,
    open: i64,
}

impl Differences {
    fn add(&mut self, sentence: usize, difference: i64) {
        if sentence != self.sentence {
            self.squares += std::mem::take(&mut self.open).pow(2);
            self.sentence = sentence;
        }
        self.open += difference;
        self.sum += difference;
    }

    /// The variance is that of the test by sentence. One more disagreement is added to it, as Agresti and Min (2005)
    /// do, so that a few words with none do not look certain.
    fn interval(self, words: usize) -> Interval {
        let reach = 1.96 * ((self.squares + self.open.pow(2) + 1) as f64).sqrt();
        let points = |count: f64| (10_000.0 * count / words as f64).round().clamp(-10_000.0, 10_000.0) / 100.0 + 0.0;
        let sum = self.sum as f64;
        Interval { value: points(sum), low: points(sum - reach), high: points(sum + reach) }
    }
}

impl Breakdown {
    /// Adds a pair's difference to each bin.
    pub fn with_pair(mut self, evaluation: &Evaluation, pair: Option<[&Judged; 2]>, metric: Metric) -> Self {
        let Some([first, second]) = pair.filter(|pair| pair.iter().all(|judged| judged.has(metric))) else {
            return self;
        };
        let placement = Placement::new(evaluation, self.by);
        let facts = evaluation.comparison.facts();
        let mut differences = vec![Differences::default(); placement.bins.len()];
        for (word, bin) in placement.words() {
            let difference = i64::from(first.is_right(word, metric)) - i64::from(second.is_right(word, metric));
            differences[bin].add(facts.sentence_of(word), difference);
        }
        for bin in self.bins.iter_mut().filter(|bin| bin.gold > 0) {
            bin.difference = Some(differences[bin.place].interval(bin.gold));
        }
        Self { pair: Some([first, second].map(|judged| judged.name().to_owned())), ..self }
    }

    pub fn heap_size(&self) -> usize {
        let size = |bin: &Bin| {
            let names: usize = bin.systems.iter().map(|system| system.name.len().next_multiple_of(16)).sum();
            bin.name.len() + bin.query.len() + names + bin.systems.capacity() * size_of::<BinCounts>()
        };
        self.bins.capacity() * size_of::<Bin>() + self.bins.iter().map(size).sum::<usize>()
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
    let placement = Placement::new(evaluation, facet);
    let empty = |(place, BinName { name, query }): (usize, &BinName)| Bin {
        name: name.clone(),
        query: query.clone(),
        gold: 0,
        systems: Vec::new(),
        difference: None,
        place,
    };
    let mut bins: Vec<Bin> = placement.bins.iter().enumerate().map(empty).collect();
    placement.words().for_each(|(_, bin)| bins[bin].gold += 1);
    let count = |judged: &Judged| {
        let mut recalled = vec![Counter::default(); placement.bins.len()];
        let mut predicted = vec![Counter::default(); placement.bins.len()];
        for (word, bin) in placement.words() {
            recalled[bin].verdicts[judged.verdicts[word].index()] += 1;
        }
        let classify = placement.system.as_ref().filter(|_| judged.has_labels || facet != Facet::Label);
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
            || facet == Facet::Construction
            || bin.systems.iter().any(|counts| counts.predicted.as_ref().is_some_and(|predicted| predicted.words > 0))
    });
    bins.shrink_to_fit();
    if !facet.is_ordered() {
        bins.sort_by(|a, b| b.gold.cmp(&a.gold).then_with(|| a.name.cmp(&b.name)));
    }
    Breakdown { by: facet, bins, pair: None }
}
