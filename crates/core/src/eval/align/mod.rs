//! Maps a system's words to gold's, and back.
//!
//! Identical words are the fast case. Otherwise sentences are put in gold's order and words are matched by their spans
//! in the common text, as UD's scorer does it. Each step takes near-linear time.

mod damaged;
mod matching;
mod sentences;
mod text;
mod words;

use std::ops::Range;

pub use self::damaged::{Salvaged, salvage};
use self::sentences::{Order, Pairing};
use self::text::Spelling;
use crate::corpus::{Code, Head, Refusal, Treebank, Warning, choice, counted, listed};

const NONE: u32 = u32::MAX;

/// Where an arc leads, as a gold word's index in the whole file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Target {
    Root,
    Word(u32),
    Missing,
}

impl Target {
    /// `place` gives the gold word for a position in the head's sentence.
    pub fn of(head: Head, place: impl FnOnce(usize) -> usize) -> Self {
        match head.id() {
            None => Self::Missing,
            Some(0) => Self::Root,
            Some(id) => Self::Word(place(id - 1) as u32),
        }
    }

    pub fn word(self) -> Option<usize> {
        if let Self::Word(word) = self { Some(word as usize) } else { None }
    }
}

choice! {
    /// What became of a gold sentence's text in a system's file.
    pub enum Condition {
        /// The text is gold's, however it is split.
        Intact = "intact",
        /// A word was changed, added or left out.
        Altered = "altered",
        /// The text stops before gold's does.
        CutShort = "cut-short",
        /// Nothing in the file answers to it.
        Missing = "missing",
    }
}

/// What alignment found at one gold word, whatever the settings.
#[derive(Debug, Clone, Copy, Default)]
pub struct Marks(u8);

impl Marks {
    /// The system's head is the counterpart of gold's.
    pub const HEAD: u8 = 1;
    /// The token, or the sentence, that begins here has the same span in the system.
    pub const TOKEN: u8 = 2;
    pub const SENTENCE: u8 = 4;
    /// The system left out this word's sentence, or whatever it has there is not scored.
    pub const SKIPPED: u8 = 8;
    /// The system's sentence is shorter than gold's by this word.
    const LOST: u8 = 16;
    /// Either of those. Such a word counts as predicted and wrong, so that saying less never raises precision.
    pub const LEFT_OUT: u8 = Self::SKIPPED | Self::LOST;

    pub fn has(self, mark: u8) -> bool {
        self.0 & mark != 0
    }
}

#[derive(Debug, Clone)]
pub struct Alignment {
    /// For each gold word. This and `anchors` are empty where both sides have the same words.
    counterparts: Vec<u32>,
    pub marks: Vec<Marks>,
    /// For each system word: its counterpart, or else the gold word in which it starts.
    anchors: Vec<u32>,
    /// For each system word: its head's anchor.
    targets: Vec<Target>,
    /// For each gold sentence: the system words anchored in it.
    spans: Vec<Range<u32>>,
    /// For each gold sentence, or empty if all are intact.
    conditions: Vec<Condition>,
    /// Whether words and sentences are gold's, one for one.
    pub is_identical: bool,
    /// Whether UD's scorer would find that both spell the same text.
    pub spells_same_text: bool,
}

impl Alignment {
    fn new(gold: &Treebank, system: &Treebank) -> Self {
        Self {
            counterparts: Vec::new(),
            marks: vec![Marks::default(); gold.word_count()],
            anchors: Vec::new(),
            targets: Vec::with_capacity(system.word_count()),
            spans: vec![0..0; gold.sentence_count()],
            conditions: Vec::new(),
            is_identical: true,
            spells_same_text: true,
        }
    }

    /// One in which no word has a counterpart yet.
    fn unpaired(gold: &Treebank, system: &Treebank) -> Self {
        Self {
            counterparts: vec![NONE; gold.word_count()],
            anchors: vec![0; system.word_count()],
            conditions: vec![Condition::Intact; gold.sentence_count()],
            is_identical: false,
            spells_same_text: false,
            ..Self::new(gold, system)
        }
    }

    fn skip(&mut self, gold: &Treebank, sentence: usize, condition: Condition) {
        self.conditions[sentence] = condition;
        self.marks[gold.sentence(sentence)].fill(Marks(Marks::SKIPPED));
    }

    pub fn condition(&self, gold_sentence: usize) -> Condition {
        self.conditions.get(gold_sentence).copied().unwrap_or(Condition::Intact)
    }

    #[inline]
    pub fn system_word(&self, gold_word: usize) -> Option<usize> {
        self.counterparts.get(gold_word).map_or(Some(gold_word), |&word| (word != NONE).then_some(word as usize))
    }

    #[inline]
    pub fn gold_word(&self, system_word: usize) -> Option<usize> {
        let word = self.anchor(system_word);
        if self.system_word(word) == Some(system_word) { Some(word) } else { None }
    }

    /// The gold word that a system word follows into or out of any selection.
    #[inline]
    pub fn anchor(&self, system_word: usize) -> usize {
        self.anchors.get(system_word).map_or(system_word, |&word| word as usize)
    }

    #[inline]
    pub fn target(&self, system_word: usize) -> Target {
        self.targets[system_word]
    }

    /// The head that the system chose for a gold word.
    #[inline]
    pub fn chosen_head(&self, gold_word: usize) -> Target {
        self.system_word(gold_word).map_or(Target::Missing, |word| self.targets[word])
    }

    pub fn system_words(&self, gold_sentence: usize) -> Range<usize> {
        self.spans[gold_sentence].start as usize..self.spans[gold_sentence].end as usize
    }

    /// For other trees over the same words on both sides.
    pub fn judge_heads_afresh(&mut self, gold: &Treebank, system: &Treebank) {
        self.marks.iter_mut().for_each(|mark| mark.0 &= !Marks::HEAD);
        self.targets.clear();
        self.judge_heads(gold, system);
    }

    /// Finds each system word's head among gold's words, and whether it is right.
    pub(super) fn judge_heads(&mut self, gold: &Treebank, system: &Treebank) {
        let mut gold_sentence = 0;
        for system_words in system.sentences() {
            for word in system_words.clone() {
                let anchor = self.anchor(word);
                let mut gold_words = gold.sentence(gold_sentence);
                if !gold_words.contains(&anchor) {
                    gold_sentence = gold.sentence_of(anchor);
                    gold_words = gold.sentence(gold_sentence);
                }
                let span = &mut self.spans[gold_sentence];
                if span.start == span.end {
                    span.start = word as u32;
                }
                span.end = word as u32 + 1;
                let target = Target::of(system.heads[word], |position| self.anchor(system_words.start + position));
                self.targets.push(target);
                let head_is_aligned =
                    system.head_word(word, &system_words).is_none_or(|head| self.gold_word(head).is_some());
                let is_right = target != Target::Missing
                    && target == Target::of(gold.heads[anchor], |position| gold_words.start + position);
                if is_right && head_is_aligned && self.gold_word(word).is_some() {
                    self.marks[anchor].0 |= Marks::HEAD;
                }
            }
        }
    }
}

/// Aligns the system in `file` to gold, or refuses it for another text. The warnings point at gold's sentences.
pub fn align(gold: &Treebank, system: &Treebank, file: &str) -> Result<(Alignment, Vec<Warning>), Refusal> {
    if gold.has_words_of(system) {
        let mut alignment = Alignment::new(gold, system);
        words::align_identical(gold, system, &mut alignment);
        return Ok((alignment, Vec::new()));
    }
    let pairing = sentences::pair(gold, system, file)?;
    let mut alignment = Alignment::unpaired(gold, system);
    words::align_spans(gold, system, &pairing, &mut alignment);
    for &sentence in &pairing.missing {
        alignment.skip(gold, sentence, Condition::Missing);
    }
    alignment.spells_same_text =
        pairing.spelling == Spelling::Exact && pairing.missing.is_empty() && pairing.order == Order::Same;
    let warnings = describe(gold, system, file, &pairing, &alignment);
    alignment.is_identical = warnings.is_empty();
    alignment.judge_heads(gold, system);
    Ok((alignment, warnings))
}

fn describe(gold: &Treebank, system: &Treebank, file: &str, pairing: &Pairing, alignment: &Alignment) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |code: Code, sentences: &[usize], message: &dyn Fn(&str) -> String| {
        let Some(&first) = sentences.first() else { return };
        let start = gold.sentence(first).start;
        let line = system.line(
            alignment.anchors.iter().position(|&anchor| anchor as usize >= start).unwrap_or(system.word_count() - 1),
        );
        let named = format!(
            "sentence{} {}",
            if sentences.len() == 1 { "" } else { "s" },
            listed(sentences.iter().map(|sentence| sentence + 1))
        );
        warnings.push(Warning::new(code, file, line, message(&named)).in_sentences(sentences));
    };
    let lost: usize = pairing.missing.iter().map(|&sentence| gold.sentence(sentence).len()).sum();
    warn(Code::MissingSentence, &pairing.missing, &|named| {
        format!("the system lacks gold {named}, whose {} count as wrong", counted(lost, "word"))
    });

    let is_unmatched = |word: &usize| alignment.system_word(*word).is_none();
    let mut resplit: Vec<usize> = pairing
        .gold
        .iter()
        .copied()
        .filter(|&sentence| gold.sentence(sentence).any(|word| is_unmatched(&word)))
        .collect();
    let surplus = (0..system.word_count()).filter(|&word| alignment.gold_word(word).is_none());
    resplit.extend(surplus.map(|word| gold.sentence_of(alignment.anchor(word))));
    resplit.retain(|&sentence| alignment.condition(sentence) == Condition::Intact);
    resplit.sort_unstable();
    resplit.dedup();
    let unmatched = resplit.iter().flat_map(|&sentence| gold.sentence(sentence)).filter(is_unmatched).count();
    warn(Code::DifferentTokens, &resplit, &|named| {
        format!(
            "the system splits words differently in {named}, leaving {} with no counterpart; those count as wrong",
            counted(unmatched, "gold word")
        )
    });

    let rebroken: Vec<usize> = pairing
        .gold
        .iter()
        .copied()
        .filter(|&sentence| !alignment.marks[gold.sentence(sentence).start].has(Marks::SENTENCE))
        .collect();
    warn(Code::DifferentSentences, &rebroken, &|named| {
        format!("the system's sentence breaks differ from gold's at {named}")
    });
    let is_damaged =
        |sentence: &usize| matches!(alignment.condition(*sentence), Condition::Altered | Condition::CutShort);
    let damaged: Vec<usize> = (0..gold.sentence_count()).filter(is_damaged).collect();
    warn(Code::AlteredSentences, &damaged, &|named| {
        let is_skipped = alignment.marks[gold.sentence(damaged[0]).start].has(Marks::SKIPPED);
        let fate =
            if is_skipped { "all their words count as wrong" } else { "the words were paired as far as they can be" };
        format!("the text is not gold's in {named}; {fate}")
    });
    if pairing.spelling == Spelling::Underscores {
        let has_space = |&sentence: &usize| gold.sentence(sentence).any(|word| gold.form(word).contains([' ', '_']));
        let mut sentences: Vec<usize> = pairing.gold.iter().copied().filter(has_space).collect();
        if sentences.is_empty() {
            sentences.push(0);
        }
        warn(Code::UnderscoresForSpaces, &sentences, &|_| {
            "underscores within words were matched with spaces".to_owned()
        });
    }
    if let Order::Changed { by_id, first } = pairing.order {
        let key = if by_id { "sent_id" } else { "their text" };
        warn(Code::ReorderedSentences, &[first], &|_| {
            format!("the system's sentences are in a different order and were matched by {key}")
        });
    }
    warnings
}
