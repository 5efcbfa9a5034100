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
    list.split(' ').any(|own| own == word)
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

    /// UPOS, XPOS and the universal features.
    #[inline(always)]
    fn of(&self, word: usize) -> [Symbol; 3] {
        [
            self.tags[self.treebank.upos[word].index()],
            self.tags[self.treebank.xpos[word].index()],
            self.features[self.treebank.feats[word].index()],
        ]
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
        let (arc, more) = cut(rest?, b'|').map_or((rest, None), |(arc, more)| (Some(arc), Some(more)));
        rest = more;
        arc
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
        let (totals, missed) = Default::default();
        let mut further = Self { has_labels: judged.has_labels, totals, missed };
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

    fn has_lemma(&self, word: usize, own: usize) -> bool {
        let expected = self.gold.treebank.lemmas.get(word);
        expected == "_" || expected == self.system.treebank.lemmas.get(own)
    }

    /// A token or sentence counts if any of its words does.
    fn spans(
        &self,
        measure: Measure,
        own: impl Iterator<Item = Range<usize>>,
        others: impl Iterator<Item = Range<usize>>,
        note: &mut impl FnMut(Measure, usize, Count),
    ) {
        let (matched, left_out) = if measure == Measure::Tokens {
            (Marks::TOKEN, Marks::LEFT_OUT)
        } else {
            (Marks::SENTENCE, Marks::SKIPPED)
        };
        for word in others.filter_map(|mut words| words.find_map(|word| self.counted_at(word))) {
            note(measure, word, Count::of_system(1));
        }
        for words in own {
            let Some(word) = words.clone().find(|&word| self.evaluation.selected[word]) else { continue };
            let count = Count::of_gold(false, self.has_mark(words.start, matched));
            note(measure, word, Count { predicted: self.has_mark(word, left_out).into(), ..count });
        }
    }

    fn columns(&self, note: &mut impl FnMut(Measure, usize, Count)) {
        const MEASURES: [Measure; 6] =
            [Measure::Words, Measure::Upos, Measure::Xpos, Measure::Ufeats, Measure::AllTags, Measure::Lemmas];
        for word in self.evaluation.words() {
            let own = self.judged.system.alignment.system_word(word);
            let results = own.map_or([false; 6], |own| {
                let expected = self.gold.of(word);
                let found = self.system.of(own);
                let [upos, xpos, features] = [0, 1, 2].map(|column| expected[column] == found[column]);
                [true, upos, xpos, features, expected == found, self.has_lemma(word, own)]
            });
            for (measure, is_right) in MEASURES.into_iter().zip(results) {
                note(measure, word, Count::of_gold(own.is_some(), is_right));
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
        let has_morphology = |word: usize, own: usize| {
            let [upos, _, features] = self.gold.of(word);
            let [own_upos, _, own_features] = self.system.of(own);
            upos == own_upos && features == own_features
        };
        let has_everything = |word: usize| {
            judged.is_right(word, Metric::Las)
                && judged.system.alignment.system_word(word).is_some_and(|own| has_morphology(word, own))
        };
        // MLAS wants the same function words under a word: all of gold's right, and no others beside them.
        let expected = function_children(self.gold.treebank, is_function);
        let right = function_children(self.gold.treebank, |word| is_function(word) && has_everything(word));
        let found = function_children(self.system.treebank, |word| function[judged.own_label(word).index()]);
        for word in evaluation.words().filter(|&word| content[evaluation.gold_label(word).index()]) {
            let own = judged.system.alignment.system_word(word);
            let results = match own {
                Some(own) if judged.is_right(word, Metric::Las) => {
                    let has_function_words = expected[word] == right[word] && expected[word] == found[own];
                    [true, has_morphology(word, own) && has_function_words, self.has_lemma(word, own)]
                }
                _ => [false; 3],
            };
            let predicted = self.has_mark(word, Marks::LEFT_OUT).into();
            for (measure, is_right) in MEASURES.into_iter().zip(results) {
                note(measure, word, Count { predicted, ..Count::of_gold(own.is_some(), is_right) });
            }
        }
        let predicted = (0..self.system.treebank.word_count()).filter(|&own| content[judged.own_label(own).index()]);
        for word in predicted.filter_map(|own| self.counted_at(own)) {
            for measure in MEASURES {
                note(measure, word, Count::of_system(1));
            }
        }
    }

    /// ELAS and EULAS. Every matching pair of arcs counts, so one gold arc can count twice.
    fn enhanced(&self, note: &mut impl FnMut(Measure, usize, Count)) {
        /// No real word has this many, and comparing them all would take quadratic time.
        const MOST_ARCS: usize = 256;
        const MEASURES: [Measure; 2] = [Measure::Elas, Measure::Eulas];
        let gold = self.gold.treebank;
        let system = self.system.treebank;
        let alignment = &self.judged.system.alignment;
        let mut correct = vec![[0u32; 2]; gold.word_count()];
        for words in system.sentences() {
            for own in words.clone().filter(|&word| system.deps.get(word) != "_") {
                let Some(anchor) = self.counted_at(own) else { continue };
                let predicted = Count::of_system(enhanced_arcs(system, own).count());
                for measure in MEASURES {
                    note(measure, anchor, predicted);
                }
                let Some(word) = alignment.gold_word(own) else { continue };
                let start = gold.sentence(gold.sentence_of(word)).start;
                let in_gold = |head: usize| {
                    let position = alignment.gold_word(words.clone().nth(head - 1)?)?.checked_sub(start)?;
                    Some(position + 1)
                };
                for (head, label) in enhanced_arcs(system, own).take(MOST_ARCS) {
                    let head = if head == 0 { Some(0) } else { in_gold(head) };
                    for (_, other) in
                        enhanced_arcs(gold, word).take(MOST_ARCS).filter(|&(other, _)| Some(other) == head)
                    {
                        correct[word][0] += u32::from(label == other);
                        correct[word][1] +=
                            u32::from(label.split('>').map(base_label).eq(other.split('>').map(base_label)));
                    }
                }
            }
        }
        for word in self.evaluation.words() {
            let arcs = enhanced_arcs(gold, word).count() as u32;
            let predicted = if self.has_mark(word, Marks::LEFT_OUT) { arcs } else { 0 };
            for (measure, correct) in MEASURES.into_iter().zip(correct[word]) {
                note(measure, word, Count { correct, gold: arcs, predicted, aligned: 0 });
            }
        }
    }
}
