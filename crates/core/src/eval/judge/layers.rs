//! Files of phrase trees or roles, placed on the comparison's sentences.

use std::collections::{HashMap, VecDeque};

use crate::corpus::spelling::sentence_key;
use crate::corpus::{Code, Inventory, Kind, Refusal, RoleSentence, Treebank, Warning, Word, counted, excerpt, listed};

const SAME_SENTENCES: &str = "A file without words must have the same sentences as gold, in the same order.";

/// A file of phrase trees or roles that has been read.
#[derive(Debug, Clone)]
pub struct SpanSource {
    pub name: String,
    pub file: String,
    pub kind: Kind,
    pub is_gold: bool,
    /// How it was read, in words.
    pub reading: String,
    pub warnings: Vec<Warning>,
    /// Its bytes once unpacked.
    pub size: usize,
    pub sentences: Vec<RoleSentence>,
}

#[derive(Debug, Clone)]
pub struct Layer {
    pub source: SpanSource,
    pub inventory: Inventory,
    /// For each of its sentences, the comparison's.
    places: Vec<Option<usize>>,
    /// For each of the comparison's sentences, the index of the layer's.
    indices: Vec<Option<usize>>,
}

impl SpanSource {
    pub fn has_words(&self) -> bool {
        self.sentences.iter().any(RoleSentence::has_words)
    }

    pub fn has_phrases(&self) -> bool {
        self.sentences.iter().any(|sentence| sentence.phrases.is_some())
    }

    fn lengths(&self) -> impl Iterator<Item = usize> {
        self.sentences.iter().map(|sentence| sentence.words.len())
    }
}

/// The sentences of a comparison that has no dependency file: the first file's. If that has no words, it borrows them.
pub fn words_of(sources: &[&SpanSource]) -> Treebank {
    let fitting = || sources.iter().filter(|source| source.lengths().eq(sources[0].lengths()));
    let with_words = fitting().find(|source| source.has_words()).or(sources.first());
    treebank_of(with_words.map_or(&[], |source| &source.sentences))
}

/// The words and tags of some sentences, with no arcs.
pub fn treebank_of(sentences: &[RoleSentence]) -> Treebank {
    let mut treebank = Treebank::default();
    for sentence in sentences {
        for (form, xpos) in sentence.words.iter().zip(&sentence.tags) {
            treebank.push_word(&Word { xpos, line: sentence.line, ..Word::bare(form) });
        }
        treebank.end_sentence(treebank.word_count(), "");
    }
    treebank
}

/// Where words repeat, the next such sentence in gold's order is taken.
fn by_words(source: &SpanSource, gold: &Treebank) -> Result<Vec<Option<usize>>, Refusal> {
    let mut free: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, words) in gold.sentences().enumerate() {
        free.entry(sentence_key(words.map(|word| gold.form(word)))).or_default().push_back(index);
    }
    let mut next = 0;
    let place = |sentence: &RoleSentence| {
        let places = free.get_mut(&sentence_key(sentence.words.iter().map(String::as_str)))?;
        let place = places.remove(places.partition_point(|&place| place < next)).or_else(|| places.pop_front())?;
        next = place + 1;
        Some(place)
    };
    let places: Vec<Option<usize>> = source.sentences.iter().map(place).collect();
    match places.iter().position(Option::is_none).map(|first| &source.sentences[first]) {
        Some(unmatched) if 2 * places.iter().flatten().count() <= places.len().min(gold.sentence_count()) => {
            let cause = format!(
                "this is another text: the comparison has no sentence '{}', and most of the others do not match either",
                excerpt(&unmatched.words.join(" "))
            );
            Err(Refusal::new(&source.file, unmatched.line, cause, "Phrases and roles must be over gold's own words."))
        }
        _ => Ok(places),
    }
}

/// One for one with a gold layer's sentences, or else with all of the comparison's.
fn by_order(source: &SpanSource, gold: &Treebank, others: &[Layer]) -> Result<Vec<Option<usize>>, Refusal> {
    let guides = || others.iter().filter(|layer| layer.source.is_gold);
    let guide = guides().find(|layer| layer.places.len() == source.sentences.len());
    let guide = guide.or_else(|| guides().next_back().filter(|_| gold.sentence_count() != source.sentences.len()));
    let places = guide.map_or_else(|| (0..gold.sentence_count()).map(Some).collect(), |layer| layer.places.clone());
    for (number, (sentence, place)) in (1..).zip(source.sentences.iter().zip(&places)) {
        let expected = place.map(|place| gold.sentence(place).len());
        if let Some(expected) = expected.filter(|&length| length != sentence.words.len()) {
            let cause =
                format!("sentence {number} has {}, but {expected} in gold", counted(sentence.words.len(), "word"));
            return Err(Refusal::new(&source.file, sentence.line, cause, SAME_SENTENCES));
        }
    }
    if places.len() != source.sentences.len() {
        let line = source.sentences.get(places.len()).or(source.sentences.last()).map_or(1, |sentence| sentence.line);
        let cause =
            format!("the file has {}, but gold has {}", counted(source.sentences.len(), "sentence"), places.len());
        return Err(Refusal::new(&source.file, line, cause, SAME_SENTENCES));
    }
    Ok(places)
}

impl Layer {
    /// `others` were placed before it. Without `gold_has_words`, only order can match the sentences.
    pub fn new(source: SpanSource, gold: &Treebank, gold_has_words: bool, others: &[Self]) -> Result<Self, Refusal> {
        let places = if gold_has_words && source.has_words() {
            by_words(&source, gold)?
        } else {
            by_order(&source, gold, others)?
        };
        let mut indices = vec![None; gold.sentence_count()];
        for (index, &place) in places.iter().enumerate() {
            if let Some(place) = place {
                indices[place] = Some(index);
            }
        }
        let mut layer = Self { inventory: Inventory::of(&source.sentences), source, places, indices };
        let found = layer.warnings(others);
        layer.source.warnings.extend(found);
        for warning in &mut layer.source.warnings {
            warning.system = (!layer.source.is_gold).then(|| layer.source.name.clone());
        }
        Ok(layer)
    }

    fn warnings(&self, others: &[Self]) -> Vec<Warning> {
        let source = &self.source;
        let mut warnings = Vec::new();
        if let Some(first) = self.places.iter().position(Option::is_none) {
            let count = counted(self.places.iter().filter(|place| place.is_none()).count(), "sentence");
            let message = format!("left out {count} whose words are not those of any sentence in the comparison");
            warnings.push(Warning::new(Code::UnknownSentence, &source.file, source.sentences[first].line, message));
        }
        let gold = others.iter().find(|layer| layer.source.is_gold && layer.source.kind == source.kind);
        let is_expected = |sentence: usize| gold.is_none_or(|gold| gold.at(sentence).is_some());
        let missing: Vec<usize> =
            (0..self.indices.len()).filter(|&at| self.indices[at].is_none() && is_expected(at)).collect();
        if !missing.is_empty() {
            let fate = if source.is_gold { "which are left out of their scores" } else { "which count as missed" };
            let message = format!(
                "the file has no {} for {} ({}), {fate}",
                source.kind.name(),
                counted(missing.len(), "sentence"),
                listed(missing.iter().map(|sentence| sentence + 1))
            );
            warnings.push(Warning::new(Code::MissingSentence, &source.file, 1, message).in_sentences(&missing));
        }
        let differs = |&at: &usize| {
            fn predicates(sentence: &RoleSentence) -> impl Iterator<Item = (usize, &str)> {
                sentence.propositions.iter().map(|proposition| (proposition.predicate, proposition.lemma.as_str()))
            }
            gold.and_then(|gold| gold.at(at)).zip(self.at(at)).is_some_and(|(a, b)| predicates(a).ne(predicates(b)))
        };
        let unpaired: Vec<usize> =
            (0..self.indices.len()).filter(|_| source.kind == Kind::Roles).filter(differs).collect();
        if let Some(first) = unpaired.first().and_then(|&at| self.at(at)) {
            let message = match gold.filter(|gold| gold.inventory != self.inventory) {
                Some(gold) => format!(
                    "this file has {}'s roles and gold has {}'s, so its scores mean nothing",
                    self.inventory.name(),
                    gold.inventory.name()
                ),
                None => format!(
                    "the predicates or their lemmas are not gold's in {}; as in the official scorer, gold's count as missed and the others are ignored",
                    counted(unpaired.len(), "sentence")
                ),
            };
            warnings
                .push(Warning::new(Code::UnpairedPredicate, &source.file, first.line, message).in_sentences(&unpaired));
        }
        warnings
    }

    /// What it has for one of the comparison's sentences.
    pub fn at(&self, sentence: usize) -> Option<&RoleSentence> {
        Some(&self.source.sentences[self.indices[sentence]?])
    }

    pub fn has_phrases_of(&self, other: &Self) -> bool {
        (0..self.indices.len())
            .all(|at| self.at(at).zip(other.at(at)).is_none_or(|(one, other)| one.phrases == other.phrases))
    }

    pub fn heap_size(&self) -> usize {
        const PER_WORD: usize = 120;
        const PER_SENTENCE: usize = 800;
        const PER_SPAN: usize = 80;
        let size = |sentence: &RoleSentence| {
            let phrases = sentence.phrases.as_ref().map_or(0, |tree| tree.phrases.len());
            let roles: usize = sentence.propositions.iter().map(|proposition| 2 + proposition.arguments.len()).sum();
            PER_SENTENCE + PER_WORD * sentence.words.len() + PER_SPAN * (phrases + roles)
        };
        self.source.sentences.iter().map(size).sum()
    }
}
