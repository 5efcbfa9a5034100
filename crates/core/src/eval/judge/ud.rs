//! The further metrics of UD's scorer, `eval.py`, counted over the same selection as every other figure.

use std::ops::{AddAssign, Range};

use crate::corpus::{Choice, Symbol, Symbols, Treebank, base_label};
use crate::eval::align::Marks;
use crate::eval::{Evaluation, Judged, Measure, Metric, Score};

const CONTENT_LABELS: &str = "acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed flat goeswith iobj \
    list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative xcomp";
const FUNCTION_LABELS: &str = "aux case cc clf cop det mark";
const UNIVERSAL_FEATURES: &str = "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number Person Polarity Polite \
    Poss PronType Reflex Tense VerbForm Voice";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|item| item == word)
}

/// What the scorer compares of one word's morphology.
#[derive(Clone, Copy, PartialEq, Eq)]
struct WordTags {
    upos: Symbol,
    xpos: Symbol,
    /// The universal ones only.
    features: Symbol,
}

/// A treebank's tags and universal features, numbered in a table that gold and the system share.
struct Morphology<'a> {
    treebank: &'a Treebank,
    tags: Vec<Symbol>,
    features: Vec<Symbol>,
}

impl<'a> Morphology<'a> {
    fn new(treebank: &'a Treebank, shared: &mut Symbols) -> Self {
        let tags = treebank.tag_names.iter().map(|tag| shared.intern(tag)).collect();
        let universal = |feats: &str| {
            let mut kept: Vec<&str> = feats
                .split('|')
                .filter(|feature| is_among(UNIVERSAL_FEATURES, feature.split('=').next().unwrap_or_default()))
                .collect();
            kept.sort_unstable();
            shared.intern(&kept.join("|"))
        };
        Self { treebank, tags, features: treebank.tag_names.iter().map(universal).collect() }
    }

    #[inline(always)]
    fn of(&self, word: usize) -> WordTags {
        WordTags {
            upos: self.tags[self.treebank.upos[word].index()],
            xpos: self.tags[self.treebank.xpos[word].index()],
            features: self.features[self.treebank.feats[word].index()],
        }
    }
}

/// A word's enhanced arcs as a head id and a label. Arcs from empty nodes do not count.
fn enhanced_arcs(treebank: &Treebank, word: usize) -> impl Iterator<Item = (usize, &str)> + Clone {
    // The cells are so short that a search for a character would spend its time on setting up.
    fn cut(text: &str, mark: u8) -> Option<(&str, &str)> {
        text.bytes().position(|byte| byte == mark).map(|place| (&text[..place], &text[place + 1..]))
    }
    let mut rest = Some(treebank.deps.get(word));
    let arcs = std::iter::from_fn(move || {
        let text = rest?;
        match cut(text, b'|') {
            Some((arc, more)) => {
                rest = Some(more);
                Some(arc)
            }
            None => rest.take(),
        }
    });
    arcs.filter_map(|arc| cut(arc, b':').and_then(|(head, label)| Some((head.parse().ok()?, label))))
}

/// For each word, how many function words depend on it.
fn function_children(treebank: &Treebank, is_function: impl Fn(usize) -> bool) -> Vec<u32> {
    let mut counts = vec![0; treebank.word_count()];
    for words in treebank.sentences() {
        for head in words.clone().filter(|&word| is_function(word)).filter_map(|word| treebank.head_word(word, &words))
        {
            counts[head] += 1;
        }
    }
    counts
}

/// What a metric counts at one gold word.
#[derive(Debug, Clone, Copy, Default)]
pub struct Count {
    pub correct: u32,
    pub gold: u32,
    pub predicted: u32,
    /// Of `gold`, those that the system has a word for.
    aligned: u32,
}

impl Count {
    fn of_gold(is_aligned: bool, is_right: bool) -> Self {
        Self { correct: is_right.into(), gold: 1, predicted: 0, aligned: is_aligned.into() }
    }

    fn of_system(predicted: usize) -> Self {
        Self { predicted: predicted as u32, ..Self::default() }
    }

    pub fn is_miss(self) -> bool {
        self.correct < self.gold
    }
}

impl AddAssign for Count {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.correct += other.correct;
        self.gold += other.gold;
        self.predicted += other.predicted;
        self.aligned += other.aligned;
    }
}

/// A system's further scores.
#[derive(Debug, Clone)]
pub struct Further {
    has_labels: bool,
    totals: [Count; Measure::ALL.len()],
    missed: [usize; Measure::ALL.len()],
}

impl Further {
    pub fn new(evaluation: &Evaluation, judged: &Judged) -> Self {
        let mut further =
            Self { has_labels: judged.has_labels, totals: Default::default(), missed: Default::default() };
        count(evaluation, judged, |measure, _, count| {
            further.totals[measure as usize] += count;
            further.missed[measure as usize] += usize::from(count.is_miss());
        });
        further
    }

    /// `None` for a metric that needs labels, where there are none.
    pub fn score(&self, measure: Measure) -> Option<Score> {
        let Count { correct, gold, predicted, aligned } = self.totals[measure as usize];
        let score = |predicted: u32| Score::new(correct as usize, gold as usize, predicted as usize);
        match measure {
            Measure::Clas | Measure::Mlas | Measure::Blex if !self.has_labels => None,
            // A selection can take a token's first word from the system and leave it to gold.
            Measure::Tokens | Measure::Sentences => Some(score(predicted.max(correct))),
            Measure::Words | Measure::Elas | Measure::Eulas => Some(score(predicted)),
            _ => Some(score(predicted).among_aligned(aligned as usize)),
        }
    }

    /// The gold words at which a metric misses something.
    pub fn missed(&self, measure: Measure) -> usize {
        self.missed[measure as usize]
    }

    /// The gold words that count and that the system has too.
    pub fn aligned_words(&self) -> usize {
        self.totals[Measure::Words as usize].correct as usize
    }
}

/// Tells `note` every count of every further metric, each with the gold word that it belongs to.
pub fn count(evaluation: &Evaluation, judged: &Judged, mut note: impl FnMut(Measure, usize, Count)) {
    let mut shared = Symbols::default();
    let gold = evaluation.gold();
    let system = judged.system.treebank();
    let scorer = Scorer {
        evaluation,
        judged,
        gold: Morphology::new(gold, &mut shared),
        system: Morphology::new(system, &mut shared),
    };
    scorer.spans(Measure::Tokens, gold.token_spans(), system.token_spans(), &mut note);
    scorer.spans(Measure::Sentences, gold.sentences(), system.sentences(), &mut note);
    scorer.columns(&mut note);
    scorer.content_words(&mut note);
    scorer.enhanced(&mut note);
}

struct Scorer<'a> {
    evaluation: &'a Evaluation,
    judged: &'a Judged,
    gold: Morphology<'a>,
    system: Morphology<'a>,
}

impl Scorer<'_> {
    /// The gold word that a system word follows, if that counts.
    fn counted_at(&self, system_word: usize) -> Option<usize> {
        let word = self.judged.system.alignment.anchor(system_word);
        if self.evaluation.selected[word] && !self.has_mark(word, Marks::SKIPPED) { Some(word) } else { None }
    }

    fn has_mark(&self, gold_word: usize, mark: u8) -> bool {
        self.judged.system.alignment.marks[gold_word].has(mark)
    }

    fn has_lemma(&self, word: usize, system_word: usize) -> bool {
        let expected = self.gold.treebank.lemmas.get(word);
        expected == "_" || expected == self.system.treebank.lemmas.get(system_word)
    }

    /// A token or sentence counts if any of its words does.
    fn spans(
        &self,
        measure: Measure,
        gold_spans: impl Iterator<Item = Range<usize>>,
        system_spans: impl Iterator<Item = Range<usize>>,
        note: &mut impl FnMut(Measure, usize, Count),
    ) {
        let is_tokens = measure == Measure::Tokens;
        let matched = if is_tokens { Marks::TOKEN } else { Marks::SENTENCE };
        let left_out = if is_tokens { Marks::LEFT_OUT } else { Marks::SKIPPED };
        for word in system_spans.filter_map(|mut words| words.find_map(|word| self.counted_at(word))) {
            note(measure, word, Count::of_system(1));
        }
        for words in gold_spans {
            let Some(word) = words.clone().find(|&word| self.evaluation.selected[word]) else { continue };
            let count = Count::of_gold(false, self.has_mark(words.start, matched));
            note(measure, word, Count { predicted: self.has_mark(word, left_out).into(), ..count });
        }
    }

    fn columns(&self, note: &mut impl FnMut(Measure, usize, Count)) {
        const MEASURES: [Measure; 6] =
            [Measure::Words, Measure::Upos, Measure::Xpos, Measure::Ufeats, Measure::AllTags, Measure::Lemmas];
        for word in self.evaluation.words() {
            let system_word = self.judged.system.alignment.system_word(word);
            let results = system_word.map_or([false; 6], |system_word| {
                let expected = self.gold.of(word);
                let found = self.system.of(system_word);
                let upos = expected.upos == found.upos;
                let xpos = expected.xpos == found.xpos;
                let features = expected.features == found.features;
                [true, upos, xpos, features, expected == found, self.has_lemma(word, system_word)]
            });
            for (measure, is_right) in MEASURES.into_iter().zip(results) {
                note(measure, word, Count::of_gold(system_word.is_some(), is_right));
            }
        }
        for (words, tally) in self.gold.treebank.sentences().zip(&self.judged.tallies) {
            for measure in MEASURES {
                note(measure, words.start, Count::of_system(tally.predicted as usize));
            }
        }
    }

    fn content_words(&self, note: &mut impl FnMut(Measure, usize, Count)) {
        const MEASURES: [Measure; 3] = [Measure::Clas, Measure::Mlas, Measure::Blex];
        let evaluation = self.evaluation;
        let judged = self.judged;
        let among =
            |list: &str| evaluation.labels.iter().map(|label| is_among(list, base_label(label))).collect::<Vec<bool>>();
        let content = among(CONTENT_LABELS);
        let function = among(FUNCTION_LABELS);
        let is_function = |word: usize| function[evaluation.gold_label(word).index()];
        let has_morphology = |word: usize, system_word: usize| {
            let expected = self.gold.of(word);
            let found = self.system.of(system_word);
            expected.upos == found.upos && expected.features == found.features
        };
        let has_everything = |word: usize| {
            judged.is_right(word, Metric::Las)
                && judged
                    .system
                    .alignment
                    .system_word(word)
                    .is_some_and(|system_word| has_morphology(word, system_word))
        };
        // MLAS wants the same function words under a word: all of gold's right, and no others beside them.
        let expected = function_children(self.gold.treebank, is_function);
        let right = function_children(self.gold.treebank, |word| is_function(word) && has_everything(word));
        let found = function_children(self.system.treebank, |word| function[judged.own_label(word).index()]);
        for word in evaluation.words().filter(|&word| content[evaluation.gold_label(word).index()]) {
            let system_word = judged.system.alignment.system_word(word);
            let results = match system_word {
                Some(system_word) if judged.is_right(word, Metric::Las) => {
                    let has_function_words = expected[word] == right[word] && expected[word] == found[system_word];
                    [true, has_morphology(word, system_word) && has_function_words, self.has_lemma(word, system_word)]
                }
                _ => [false; 3],
            };
            let predicted = self.has_mark(word, Marks::LEFT_OUT).into();
            for (measure, is_right) in MEASURES.into_iter().zip(results) {
                note(measure, word, Count { predicted, ..Count::of_gold(system_word.is_some(), is_right) });
            }
        }
        let predicted = (0..self.system.treebank.word_count())
            .filter(|&system_word| content[judged.own_label(system_word).index()]);
        for word in predicted.filter_map(|system_word| self.counted_at(system_word)) {
            for measure in MEASURES {
                note(measure, word, Count::of_system(1));
            }
        }
    }

    /// ELAS and EULAS. Every matching pair of arcs counts, so one gold arc can count twice.
    fn enhanced(&self, note: &mut impl FnMut(Measure, usize, Count)) {
        /// No real word has this many, and comparing them all would take quadratic time.
        const MOST_ARCS: usize = 256;
        #[derive(Clone, Copy, Default)]
        struct Correct {
            elas: u32,
            eulas: u32,
        }
        let gold = self.gold.treebank;
        let system = self.system.treebank;
        let alignment = &self.judged.system.alignment;
        let mut correct = vec![Correct::default(); gold.word_count()];
        for words in system.sentences() {
            for system_word in words.clone().filter(|&word| system.deps.get(word) != "_") {
                let Some(anchor) = self.counted_at(system_word) else { continue };
                let predicted = Count::of_system(enhanced_arcs(system, system_word).count());
                note(Measure::Elas, anchor, predicted);
                note(Measure::Eulas, anchor, predicted);
                let Some(word) = alignment.gold_word(system_word) else { continue };
                let start = gold.sentence(gold.sentence_of(word)).start;
                let in_gold = |head: usize| {
                    let position = alignment.gold_word(words.clone().nth(head - 1)?)?.checked_sub(start)?;
                    Some(position + 1)
                };
                for (head, label) in enhanced_arcs(system, system_word).take(MOST_ARCS) {
                    let head = if head == 0 { Some(0) } else { in_gold(head) };
                    for (_, gold_label) in
                        enhanced_arcs(gold, word).take(MOST_ARCS).filter(|&(gold_head, _)| Some(gold_head) == head)
                    {
                        correct[word].elas += u32::from(label == gold_label);
                        correct[word].eulas +=
                            u32::from(label.split('>').map(base_label).eq(gold_label.split('>').map(base_label)));
                    }
                }
            }
        }
        for word in self.evaluation.words() {
            let arcs = enhanced_arcs(gold, word).count() as u32;
            let predicted = if self.has_mark(word, Marks::LEFT_OUT) { arcs } else { 0 };
            let count = Count { correct: 0, gold: arcs, predicted, aligned: 0 };
            note(Measure::Elas, word, Count { correct: correct[word].elas, ..count });
            note(Measure::Eulas, word, Count { correct: correct[word].eulas, ..count });
        }
    }
}
