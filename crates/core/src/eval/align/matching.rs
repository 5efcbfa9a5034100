//! Finds the gold sentence behind each of a system's, where some of them no longer spell gold's text.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::Condition;
use super::text::{Spelling, Text};
use crate::corpus::Treebank;

/// How many of the gold sentences that are still unmatched are tried, on either side of the place that was reached.
const AHEAD: usize = 40;
const BEHIND: usize = 3;
/// The most sentences of either side that a stretch with other sentence breaks may have.
const LONGEST_RUN: usize = 32;
/// The share of two sentences' words that they must have in common to be one sentence.
const ALIKE: f64 = 0.5;

/// Sentences of each side that answer to each other. Unless they are intact, there is one of each.
#[derive(Debug, Clone)]
pub struct Run {
    pub gold: Range<usize>,
    pub system: Range<usize>,
    pub condition: Condition,
    /// The spelling under which an intact run's texts agree.
    pub spelling: Spelling,
}

pub struct Matching {
    /// In the system's order.
    pub runs: Vec<Run>,
    /// The system's sentences whose words are like those of no gold sentence, even if an id or a place pairs them.
    pub unlike: Vec<usize>,
    pub is_by_id: bool,
}

/// One side's sentences, as they are compared.
struct Side {
    tokens: Text,
    words: Text,
    /// Each sentence's forms in lower case, sorted.
    bags: Vec<Vec<String>>,
}

impl Side {
    fn new(treebank: &Treebank) -> Self {
        let bag = |words: Range<usize>| {
            let mut forms: Vec<String> =
                words.map(|word| Spelling::Words.of(treebank.form(word)).to_lowercase()).collect();
            forms.sort_unstable();
            forms
        };
        let text = |spelling: Spelling| Text::new(treebank, 0..treebank.sentence_count(), spelling);
        Self {
            tokens: text(Spelling::Tokens),
            words: text(Spelling::Words),
            bags: treebank.sentences().map(bag).collect(),
        }
    }
}

struct Matcher {
    gold: Side,
    system: Side,
    /// The gold sentences that nothing answers to yet.
    free: BTreeSet<usize>,
}

/// The fewest sentences from `gold` and from `system` on that spell one text.
fn same_text(gold_text: &Text, system_text: &Text, gold: usize, system: usize) -> Option<(Range<usize>, Range<usize>)> {
    let mut gold_end = gold + 1;
    let mut system_end = system + 1;
    let mut gold_rest = gold_text.sentence(gold);
    let mut system_rest = system_text.sentence(system);
    while gold_end - gold <= LONGEST_RUN && system_end - system <= LONGEST_RUN {
        if gold_rest == system_rest {
            return Some((gold..gold_end, system..system_end));
        } else if gold_end < gold_text.sentences.len()
            && let Some(rest) = system_rest.strip_prefix(gold_rest)
        {
            gold_rest = gold_text.sentence(gold_end);
            system_rest = rest;
            gold_end += 1;
        } else if system_end < system_text.sentences.len()
            && let Some(rest) = gold_rest.strip_prefix(system_rest)
        {
            gold_rest = rest;
            system_rest = system_text.sentence(system_end);
            system_end += 1;
        } else {
            break;
        }
    }
    None
}

impl Matcher {
    fn intact(&self, gold: usize, system: usize) -> Option<Run> {
        let under = |spelling: Spelling, gold_text: &Text, system_text: &Text| {
            let (gold, system) = same_text(gold_text, system_text, gold, system)?;
            let is_free = gold.clone().all(|sentence| self.free.contains(&sentence));
            is_free.then_some(Run { gold, system, condition: Condition::Intact, spelling })
        };
        under(Spelling::Tokens, &self.gold.tokens, &self.system.tokens)
            .or_else(|| under(Spelling::Words, &self.gold.words, &self.system.words))
    }

    fn is_cut_short(&self, gold: usize, system: usize) -> bool {
        self.gold.words.sentence(gold).starts_with(self.system.words.sentence(system))
            || self.gold.tokens.sentence(gold).starts_with(self.system.tokens.sentence(system))
    }

    fn damaged(&self, gold: usize, system: usize) -> Run {
        let condition = if self.is_cut_short(gold, system) { Condition::CutShort } else { Condition::Altered };
        Run { gold: gold..gold + 1, system: system..system + 1, condition, spelling: Spelling::Words }
    }

    /// The share of two sentences' words that they have in common. A sentence's beginning is just enough like it.
    fn likeness(&self, gold: usize, system: usize) -> f64 {
        let gold_forms = &self.gold.bags[gold];
        let system_forms = &self.system.bags[system];
        let least = if self.is_cut_short(gold, system) { ALIKE } else { 0.0 };
        // Such lengths cannot be alike, and this keeps a long sentence from being read again for each short one.
        if gold_forms.len() > 3 * system_forms.len() {
            return least;
        }
        let mut rest = gold_forms.iter().peekable();
        let mut shared = 0;
        for form in system_forms {
            while rest.next_if(|gold_form| *gold_form < form).is_some() {}
            shared += usize::from(rest.next_if(|gold_form| *gold_form == form).is_some());
        }
        least.max(2.0 * shared as f64 / (gold_forms.len() + system_forms.len()) as f64)
    }

    /// The nearest gold sentence with the same text, or else the one most like it.
    fn near(&self, place: usize, system: usize) -> Option<Run> {
        let nearby =
            || self.free.range(place..).take(AHEAD).chain(self.free.range(..place).rev().take(BEHIND)).copied();
        nearby().find_map(|gold| self.intact(gold, system)).or_else(|| {
            let alike = nearby().map(|gold| (gold, self.likeness(gold, system))).filter(|&(_, share)| share >= ALIKE);
            let (gold, _) = alike.reduce(|best, next| if next.1 > best.1 { next } else { best })?;
            Some(self.damaged(gold, system))
        })
    }

    fn take(&mut self, run: &Run) {
        for sentence in run.gold.clone() {
            self.free.remove(&sentence);
        }
    }
}

/// For each system sentence, the gold sentence that alone has its `sent_id`.
fn places_by_id(gold: &Treebank, system: &Treebank) -> Vec<Option<usize>> {
    let mut places: HashMap<&str, Option<usize>> = HashMap::new();
    for sentence in 0..gold.sentence_count() {
        if let Some(id) = gold.attribute(sentence, "sent_id") {
            places.entry(id).and_modify(|place| *place = None).or_insert(Some(sentence));
        }
    }
    (0..system.sentence_count()).map(|sentence| *places.get(system.attribute(sentence, "sent_id")?)?).collect()
}

pub fn match_sentences(gold: &Treebank, system: &Treebank) -> Matching {
    let free = (0..gold.sentence_count()).collect();
    let mut matcher = Matcher { gold: Side::new(gold), system: Side::new(system), free };
    let mut by_text: HashMap<Vec<u8>, Vec<usize>> = HashMap::new();
    for sentence in (0..gold.sentence_count()).rev() {
        by_text.entry(matcher.gold.words.sentence(sentence).to_vec()).or_default().push(sentence);
    }
    let ids = places_by_id(gold, system);
    let mut runs = Vec::<Run>::new();
    let mut unlike = Vec::new();
    let mut is_by_id = false;
    let mut place = 0;
    let mut sentence = 0;
    while sentence < system.sentence_count() {
        // Ids may be another corpus's, or a count from 0, so the text must bear them out.
        let named = ids[sentence].filter(|named| matcher.free.contains(named)).and_then(|named| {
            let is_alike = matcher.likeness(named, sentence) >= ALIKE;
            matcher.intact(named, sentence).or(is_alike.then(|| matcher.damaged(named, sentence)))
        });
        is_by_id |= named.is_some();
        let anywhere = || {
            let same = by_text.get_mut(matcher.system.words.sentence(sentence))?;
            let first_free = std::iter::from_fn(|| same.pop()).find(|gold| matcher.free.contains(gold))?;
            matcher.intact(first_free, sentence)
        };
        if let Some(run) = named.or_else(|| matcher.near(place, sentence)).or_else(anywhere) {
            matcher.take(&run);
            place = run.gold.end;
            sentence = run.system.end;
            runs.push(run);
        } else {
            unlike.push((sentence, place));
            sentence += 1;
        }
    }

    // What is like nothing still answers to the sentence that its id names, or to the one in whose place it stands.
    let mut previous_place = 0;
    let mut after_previous: usize = 0;
    for &(sentence, place) in &unlike {
        let in_place = if previous_place == place { after_previous.max(place) } else { place };
        if let Some(gold) = ids[sentence].into_iter().chain([in_place]).find(|gold| matcher.free.contains(gold)) {
            let run = matcher.damaged(gold, sentence);
            matcher.take(&run);
            previous_place = place;
            after_previous = gold + 1;
            runs.push(run);
        }
    }
    runs.sort_by_key(|run| run.system.start);
    Matching { runs, unlike: unlike.into_iter().map(|(sentence, _)| sentence).collect(), is_by_id }
}
