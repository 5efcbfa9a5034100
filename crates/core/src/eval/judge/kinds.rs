//! What kind of error each wrong word is. The kinds need no model, and hold for any language.

use serde::Serialize;

use super::counts::Metric;
use super::evaluation::{Evaluation, Judged};
use crate::corpus::{Choice, DependencyTree, Head, base_label, choice};
use crate::eval::align::{Condition, Target};

choice! {
    /// What is wrong with an arc. A wrong head is classed by gold's label.
    pub enum ErrorClass {
        Root = "root",
        Core = "core",
        Prepositional = "prepositional",
        Clause = "clause",
        Coordination = "coordination",
        Adverb = "adverb",
        NounPhrase = "noun-phrase",
        FunctionWord = "function-word",
        Punctuation = "punctuation",
        OtherHead = "other-head",
        CoreLabel = "core-label",
        OtherLabel = "other-label",
        Subtype = "subtype",
    }
}

impl ErrorClass {
    pub fn title(self) -> &'static str {
        match self {
            Self::Root => "Wrong root",
            Self::Core => "Subject or object misattached",
            Self::Prepositional => "Prepositional phrase misattached",
            Self::Clause => "Clause misattached",
            Self::Coordination => "Coordination misattached",
            Self::Adverb => "Adverb misattached",
            Self::NounPhrase => "Inside a noun phrase",
            Self::FunctionWord => "Function word misattached",
            Self::Punctuation => "Punctuation misattached",
            Self::OtherHead => "Other wrong head",
            Self::CoreLabel => "Wrong subject or object label",
            Self::OtherLabel => "Right head, other wrong label",
            Self::Subtype => "Only the subtype wrong",
        }
    }

    /// The class's labels in UD and in the Stanford and ClearNLP schemes, with spaces between them.
    fn labels(self) -> &'static str {
        match self {
            Self::Core => "nsubj obj iobj expl nsubjpass dobj dative attr",
            Self::Prepositional => "obl nmod prep pobj agent npadvmod",
            Self::Clause => "csubj ccomp xcomp advcl acl parataxis csubjpass relcl rcmod pcomp",
            Self::Coordination => "conj cc orphan preconj",
            Self::Adverb => "advmod discourse neg",
            Self::NounPhrase => "amod det nummod compound flat appos clf nn num poss predet",
            Self::FunctionWord => "case mark aux cop fixed auxpass prt",
            Self::Punctuation => "punct",
            Self::Root | Self::OtherHead | Self::CoreLabel | Self::OtherLabel | Self::Subtype => "",
        }
    }

    fn by_label(label: &str) -> Self {
        let has_label =
            |class: &Self| class.labels().split(' ').any(|known| known.eq_ignore_ascii_case(base_label(label)));
        Self::ALL.iter().copied().find(has_label).unwrap_or(Self::OtherHead)
    }

    /// `None` if the word's arc is gold's. The model ignores a label's case, and so does this.
    pub fn of(gold: &DependencyTree, tree: &DependencyTree, word: usize) -> Option<Self> {
        let expected = gold.labels[word].as_str();
        let found = tree.labels[word].as_str();
        if gold.heads[word] != tree.heads[word] {
            let is_root = gold.heads[word] == Head::ROOT || tree.heads[word] == Head::ROOT;
            Some(if is_root { Self::Root } else { Self::by_label(expected) })
        } else if expected.eq_ignore_ascii_case(found) {
            None
        } else {
            Some(Self::of_label(&expected.to_lowercase(), &found.to_lowercase()))
        }
    }

    /// For two labels that differ, on the right head.
    fn of_label(expected: &str, found: &str) -> Self {
        if base_label(expected) == base_label(found) {
            Self::Subtype
        } else if [expected, found].map(Self::by_label).contains(&Self::Core) {
            Self::CoreLabel
        } else {
            Self::OtherLabel
        }
    }
}

/// A wrong word has the first kind that fits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    MissingSentence,
    /// The system has no such word.
    Word,
    /// It has no word for gold's head.
    HeadWord,
    /// It puts the word and gold's head in different sentences, or its own head is in another of gold's sentences.
    SentenceBreak,
    Arc(ErrorClass),
}

const BEFORE_ARCS: usize = 4;
pub const KINDS: usize = BEFORE_ARCS + ErrorClass::ALL.len();

impl Choice for ErrorKind {
    const ALL: &'static [Self] = &{
        let mut all = [Self::MissingSentence; KINDS];
        all[1] = Self::Word;
        all[2] = Self::HeadWord;
        all[3] = Self::SentenceBreak;
        let mut class = 0;
        while class < ErrorClass::ALL.len() {
            all[BEFORE_ARCS + class] = Self::Arc(ErrorClass::ALL[class]);
            class += 1;
        }
        all
    };

    fn name(self) -> &'static str {
        match self {
            Self::MissingSentence => "missing-sentence",
            Self::Word => "word",
            Self::HeadWord => "head-word",
            Self::SentenceBreak => "sentence-break",
            Self::Arc(class) => class.name(),
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::MissingSentence => "Sentence missing",
            Self::Word => "Word split wrongly",
            Self::HeadWord => "Head split wrongly",
            Self::SentenceBreak => "Sentence break in the way",
            Self::Arc(class) => class.title(),
        }
    }
}

impl Serialize for ErrorKind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl ErrorKind {
    /// Its place in [`Self::ALL`].
    pub fn index(self) -> usize {
        match self {
            Self::MissingSentence => 0,
            Self::Word => 1,
            Self::HeadWord => 2,
            Self::SentenceBreak => 3,
            Self::Arc(class) => BEFORE_ARCS + class as usize,
        }
    }
}

fn crosses_a_break(evaluation: &Evaluation, judged: &Judged, word: usize, system_word: usize) -> bool {
    let facts = evaluation.comparison.facts();
    let alignment = &judged.system.alignment;
    let system = judged.system.treebank();
    let gold_head = facts.heads[word].word().and_then(|head| alignment.system_word(head));
    gold_head.is_some_and(|head| system.sentence_of(head) != system.sentence_of(system_word))
        || alignment.target(system_word).word().is_some_and(|head| facts.sentence_of(head) != facts.sentence_of(word))
}

/// For each gold word that counts, its kind if the system has it wrong under `metric`.
pub fn kinds(evaluation: &Evaluation, judged: &Judged, metric: Metric) -> Vec<Option<ErrorKind>> {
    let facts = evaluation.comparison.facts();
    let alignment = &judged.system.alignment;
    let by_label: Vec<ErrorClass> = evaluation.labels.iter().map(ErrorClass::by_label).collect();
    let kind = |word: usize| {
        if alignment.condition(facts.sentence_of(word)) == Condition::Missing {
            return ErrorKind::MissingSentence;
        }
        let Some(system_word) = alignment.system_word(word) else { return ErrorKind::Word };
        let expected = evaluation.gold_label(word);
        if judged.is_right(word, Metric::Uas) {
            let found = judged.own_label(system_word);
            ErrorKind::Arc(ErrorClass::of_label(evaluation.labels.get(expected), evaluation.labels.get(found)))
        } else if facts.heads[word].word().is_some_and(|head| alignment.system_word(head).is_none()) {
            ErrorKind::HeadWord
        } else if !alignment.is_identical && crosses_a_break(evaluation, judged, word, system_word) {
            ErrorKind::SentenceBreak
        } else if facts.heads[word] == Target::Root || alignment.target(system_word) == Target::Root {
            ErrorKind::Arc(ErrorClass::Root)
        } else {
            ErrorKind::Arc(by_label[expected.index()])
        }
    };
    let is_wrong = |word: usize| evaluation.selected[word] && !judged.is_right(word, metric);
    (0..evaluation.selected.len()).map(|word| is_wrong(word).then(|| kind(word))).collect()
}
