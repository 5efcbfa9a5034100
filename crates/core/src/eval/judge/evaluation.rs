//! A comparison judged under one set of settings: a verdict for each system and gold word, and the words that count.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::settings::Options;
use crate::corpus::{OnMismatch, Symbol, Symbols, Treebank, spelling};
use crate::eval::align::{Condition, Marks, Target};
use crate::eval::judge::comparison::Comparison;
use crate::eval::judge::counts::{ByMetric, Metric, Score, Share, Tally};
use crate::eval::judge::settings::{Preset, QueryLimits, Settings, Trees, Words};
use crate::eval::judge::system::System;

/// Whether a system has a gold word's head, and its label.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Verdict(u8);

impl Verdict {
    pub const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];

    /// Its place in [`Self::ALL`].
    pub fn index(self) -> usize {
        usize::from(self.0 & 3)
    }

    #[inline]
    pub fn is_right(self, metric: Metric) -> bool {
        let needed = match metric {
            Metric::Las => 0b11,
            Metric::Uas => 0b01,
            Metric::Ls => 0b10,
        };
        self.0 & needed == needed
    }
}

#[derive(Debug)]
pub struct Judged {
    pub system: Arc<System>,
    /// Whether both it and gold have labels.
    pub has_labels: bool,
    /// For each of its label symbols, the label that is compared.
    classes: Vec<Symbol>,
    /// For each gold word.
    pub verdicts: Vec<Verdict>,
    /// For each gold sentence, over its scored words.
    pub tallies: Vec<Tally>,
    pub total: Tally,
    /// Whether a sentence has more or fewer scored words than gold's. Its scores are then F1, and not accuracy.
    pub has_other_words: bool,
}

impl Judged {
    pub fn name(&self) -> &str {
        &self.system.name
    }

    pub fn has(&self, metric: Metric) -> bool {
        self.has_labels || !metric.needs_labels()
    }

    #[inline]
    pub fn is_right(&self, gold_word: usize, metric: Metric) -> bool {
        self.verdicts[gold_word].is_right(metric)
    }

    /// The label of one of the system's own words, among [`Evaluation::labels`].
    #[inline]
    pub fn own_label(&self, system_word: usize) -> Symbol {
        self.classes[self.system.treebank().labels[system_word].index()]
    }

    #[inline]
    pub fn label(&self, gold_word: usize) -> Option<Symbol> {
        self.system.alignment.system_word(gold_word).map(|word| self.own_label(word))
    }

    /// What the system says of a gold word, as far as `metric` looks; `None` where it has no such word.
    #[inline]
    pub fn arc(&self, gold_word: usize, metric: Metric) -> Option<(Target, Symbol)> {
        let word = self.system.alignment.system_word(gold_word)?;
        let head = if metric == Metric::Ls { Target::Missing } else { self.system.alignment.target(word) };
        Some((head, if metric == Metric::Uas { Symbol::BLANK } else { self.own_label(word) }))
    }

    pub fn scores(&self) -> ByMetric<Score> {
        ByMetric::new(self.has_labels, |metric| self.total.score(metric))
    }

    pub fn exact_match(&self) -> ByMetric<Share> {
        let sentences = self.tallies.iter().filter(|tally| tally.gold > 0).count();
        ByMetric::new(self.has_labels, |metric| {
            Share::new(self.tallies.iter().filter(|tally| tally.is_exact(metric)).count(), sentences)
        })
    }

    fn count(&mut self, gold: &Treebank, selected: &[bool], is_recall: bool) {
        let alignment = &self.system.alignment;
        let tally = |(sentence, words): (usize, std::ops::Range<usize>)| {
            // The four counts, in the four quarters of one number.
            const COUNTS: [u128; 4] = [1, 1 | 1 << 64, 1 | 1 << 96, 1 | 1 << 32 | 1 << 64 | 1 << 96];
            let counted = self.verdicts[words.clone()].iter().zip(&selected[words.clone()]);
            let sum: u128 =
                counted.map(|(verdict, &is_selected)| COUNTS[verdict.index()] * u128::from(is_selected)).sum();
            let mut tally =
                Tally { gold: sum as u32, predicted: 0, correct: [32, 64, 96].map(|shift| (sum >> shift) as u32) };
            tally.predicted = if is_recall || alignment.is_identical || alignment.marks[words.start].has(Marks::SKIPPED)
            {
                tally.gold
            } else {
                let system_words = alignment.system_words(sentence).filter(|&word| selected[alignment.anchor(word)]);
                let left_out = words.filter(|&word| selected[word] && alignment.marks[word].has(Marks::LEFT_OUT));
                (system_words.count() + left_out.count()) as u32
            };
            tally
        };
        self.tallies = gold.sentences().enumerate().map(tally).collect();
        self.total = Tally::default();
        self.tallies.iter().for_each(|tally| self.total += tally);
        self.has_other_words = self.tallies.iter().any(|tally| tally.gold != tally.predicted);
    }
}

#[derive(Debug)]
pub struct Evaluation {
    /// With any systems converted, and as the files have them.
    pub comparison: Arc<Comparison>,
    pub unconverted: Arc<Comparison>,
    /// As the user gave them, and as they apply to this comparison.
    pub options: Options,
    pub settings: Settings,
    pub limits: QueryLimits,
    /// Every label as it is compared, across gold and the systems.
    pub labels: Symbols,
    gold_classes: Vec<Symbol>,
    /// For each gold word, whether it counts.
    pub selected: Vec<bool>,
    /// For each gold sentence, how many of its words count.
    pub scored: Vec<usize>,
    /// The same before the `only` query, which picks words and makes no sentence shorter.
    pub lengths: Vec<usize>,
    /// Whether the `only` query picks words within sentences. It picks them by gold, so every figure is then recall.
    pub is_recall: bool,
    pub systems: Vec<Judged>,
    ensemble: OnceLock<Option<Judged>>,
}

impl Evaluation {
    /// Applies every setting but `only`, which is a query over what this gives.
    pub fn new(unconverted: Arc<Comparison>, options: Options, limits: QueryLimits) -> Self {
        let settings = options.resolve(unconverted.is_ud());
        let comparison = unconverted.under(settings.scheme);
        let mut labels = Symbols::default();
        let gold_classes =
            comparison.gold().label_names.iter().map(|label| labels.intern(settings.compared(label))).collect();
        for label in comparison.systems.iter().flat_map(|system| system.treebank().label_names.iter()) {
            labels.intern(settings.compared(settings.map.apply(label)));
        }
        let selected = select(&comparison, &settings);
        let mut evaluation = Self {
            comparison,
            unconverted,
            options,
            settings,
            limits,
            labels,
            gold_classes,
            selected,
            scored: Vec::new(),
            lengths: Vec::new(),
            is_recall: false,
            systems: Vec::new(),
            ensemble: OnceLock::new(),
        };
        evaluation.systems = evaluation.comparison.systems.par_iter().map(|system| evaluation.judge(system)).collect();
        evaluation.measure_sentences();
        evaluation.lengths.clone_from(&evaluation.scored);
        evaluation
    }

    /// Counts only these gold words from now on.
    pub fn narrow(&mut self, selected: Vec<bool>) {
        self.selected = selected;
        self.measure_sentences();
        self.is_recall = self.scored.iter().zip(&self.lengths).any(|(&scored, &length)| 0 < scored && scored < length);
        self.ensemble.take();
        let gold = self.comparison.gold();
        let selected = &self.selected;
        self.systems.iter_mut().for_each(|judged| judged.count(gold, selected, self.is_recall));
    }

    fn measure_sentences(&mut self) {
        self.scored = self
            .gold()
            .sentences()
            .map(|words| self.selected[words].iter().filter(|&&is_selected| is_selected).count())
            .collect();
    }

    fn judge(&self, system: &Arc<System>) -> Judged {
        let class = |label: &str| {
            self.labels.find(self.settings.compared(self.settings.map.apply(label))).unwrap_or(Symbol::BLANK)
        };
        let has_labels = system.treebank().has_labels() && self.gold().has_labels();
        let classes = system.treebank().label_names.iter().map(class).collect();
        let mut judged = Judged {
            system: Arc::clone(system),
            has_labels,
            classes,
            verdicts: Vec::new(),
            tallies: Vec::new(),
            total: Tally::default(),
            has_other_words: false,
        };
        let alignment = &system.alignment;
        let labels = &system.treebank().labels;
        let classes = &judged.classes;
        let verdict = |(word, (marks, expected)): (usize, (&Marks, &Symbol))| {
            let found = alignment.system_word(word).map(|system_word| classes[labels[system_word].index()]);
            let is_head_right = marks.has(Marks::HEAD);
            let is_label_right = has_labels & (found == Some(self.gold_classes[expected.index()]));
            Verdict(u8::from(is_head_right) | u8::from(is_label_right) << 1)
        };
        judged.verdicts = alignment.marks.iter().zip(&self.gold().labels).enumerate().map(verdict).collect();
        judged.count(self.gold(), &self.selected, self.is_recall);
        judged
    }

    pub fn gold(&self) -> &Treebank {
        self.comparison.gold()
    }

    /// Names everything that can change a number.
    pub fn signature(&self) -> String {
        let policies = self.systems.iter().map(|judged| (judged.name(), judged.system.source.on_mismatch));
        let on_mismatch = OnMismatch::spell(&policies.collect::<Vec<_>>());
        let mut others = Vec::from_iter(on_mismatch.map(|policy| ("on-mismatch", policy)));
        others.extend(self.comparison.converted_names().into_iter().map(|name| ("scheme", format!("{name}=clearnlp"))));
        self.settings.signature_with(others)
    }

    #[inline]
    pub fn gold_label(&self, word: usize) -> Symbol {
        self.gold_classes[self.gold().labels[word].index()]
    }

    pub fn ensemble(&self) -> Option<&Judged> {
        self.ensemble.get_or_init(|| self.comparison.ensemble().map(|system| self.judge(system))).as_ref()
    }

    pub fn system(&self, name: &str) -> Option<&Judged> {
        self.systems.iter().find(|judged| judged.name() == name)
    }

    pub fn system_or_ensemble(&self, name: &str) -> Option<&Judged> {
        if let Some(judged) = self.system(name) {
            return Some(judged);
        }
        if name == self.comparison.ensemble_name() { self.ensemble() } else { None }
    }

    /// The systems that `metric` applies to.
    pub fn having(&self, metric: Metric) -> impl Iterator<Item = &Judged> + Clone {
        self.systems.iter().filter(move |judged| judged.has(metric))
    }

    /// Those systems, best first. Equals keep their order.
    pub fn ranked(&self, metric: Metric) -> Vec<&Judged> {
        let mut ranked: Vec<&Judged> = self.having(metric).collect();
        ranked.sort_by(|a, b| b.total.f1(metric).unwrap_or(0.0).total_cmp(&a.total.f1(metric).unwrap_or(0.0)));
        ranked
    }

    /// `metric`, or UAS if no system has labels.
    pub fn usable(&self, metric: Metric) -> Metric {
        if self.having(metric).next().is_some() { metric } else { Metric::Uas }
    }

    /// The gold words that count.
    pub fn words(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.selected.len()).filter(|&word| self.selected[word])
    }

    /// The gold sentences with a word that counts.
    pub fn sentences(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.scored.len()).filter(|&sentence| self.scored[sentence] > 0)
    }

    /// How many of those a system has in this condition.
    pub fn sentences_in(&self, judged: &Judged, condition: Condition) -> usize {
        self.sentences().filter(|&sentence| judged.system.alignment.condition(sentence) == condition).count()
    }

    pub fn word_count(&self) -> usize {
        self.scored.iter().sum()
    }

    /// The first of the systems with the most words right in a sentence.
    pub fn best_in(&self, sentence: usize, metric: Metric) -> Option<&Judged> {
        self.having(metric).min_by_key(|judged| std::cmp::Reverse(judged.tallies[sentence].correct(metric)))
    }

    /// A word's position minus its head's, in gold's words. The root has none, except as DEPENDABLE counts.
    pub fn distance(&self, word: usize, head: Target) -> Option<i64> {
        match head {
            Target::Word(head) => Some(word as i64 - i64::from(head)),
            Target::Root if self.settings.preset == Some(Preset::Dependable) => Some(self.id(word) as i64),
            _ => None,
        }
    }

    /// A gold word's number in its sentence, from 1.
    pub fn id(&self, word: usize) -> usize {
        word - self.gold().sentence(self.comparison.facts().sentence_of(word)).start + 1
    }

    /// Roughly how many bytes an evaluation of this comparison holds.
    pub fn heap_size(comparison: &Comparison) -> usize {
        let gold = comparison.gold();
        (comparison.systems.len() + 2) * (gold.word_count() + gold.sentence_count() * size_of::<Tally>())
    }
}

/// Whether a `words` setting leaves out a gold word.
pub fn is_removed(gold: &Treebank, word: usize, words: Words) -> bool {
    match words {
        Words::All => false,
        Words::NoAsciiSymbols => spelling::is_ascii_symbols(gold.form(word)),
        Words::NoUnicodePunct => spelling::is_unicode_punctuation(gold.form(word)),
        Words::NoUposPunct => gold.tag_names.get(gold.upos[word]) == "PUNCT",
    }
}

fn select(comparison: &Comparison, settings: &Settings) -> Vec<bool> {
    let gold = comparison.gold();
    let mut selected = vec![true; gold.word_count()];
    if settings.words != Words::All {
        selected
            .iter_mut()
            .enumerate()
            .for_each(|(word, is_selected)| *is_selected = !is_removed(gold, word, settings.words));
    }
    if settings.trees != Trees::All {
        for words in gold.sentences() {
            if comparison.facts().nonprojective[words.clone()].contains(&true)
                != (settings.trees == Trees::Nonprojective)
            {
                selected[words].fill(false);
            }
        }
    }
    selected
}
