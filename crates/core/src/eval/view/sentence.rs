//! Every tree of one gold sentence, with its verdicts: what the API returns and the tree diff draws.

use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::{DependencyTree, Head, Inventory, PhraseTree, Proposition, RoleSentence, Word, shortened};
use crate::eval::align::Condition;
use crate::eval::judge::members::{Basis, Member, Origin};
use crate::eval::roles::judge::Piece;
use crate::eval::spans::{Fate, brackets};
use crate::eval::{ByMetric, Evaluation, Judged, Metric, Score};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct WordView {
    /// Counted from 1 among this tree's words.
    pub id: usize,
    pub form: String,
    pub lemma: String,
    pub upos: String,
    pub xpos: String,
    pub feats: String,
    /// 0 for the root; `null` if it has none, or one in another gold sentence.
    pub head: Option<usize>,
    /// The form of a head in another gold sentence, up to its 200th character.
    pub outside_head: Option<String>,
    /// As written, but for a label mapping.
    pub label: String,
    /// The id of its counterpart in gold.
    pub gold: Option<usize>,
    /// The id of its counterpart, or else of the gold word in which it starts.
    pub anchor: usize,
    /// Whether the system begins a sentence here.
    pub starts_sentence: bool,
    /// Whether it counts under the settings.
    pub scored: bool,
    pub head_right: bool,
    /// `null` without labels.
    pub label_right: Option<bool>,
}

impl WordView {
    pub fn is_right(&self) -> bool {
        self.head_right && self.label_right != Some(false)
    }

    /// Whether it is wrong, and counts.
    pub fn is_error(&self) -> bool {
        self.scored && !self.is_right()
    }
}

/// A span of words, counted from 1 and inclusive.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct PhraseView {
    pub label: String,
    pub start: usize,
    pub end: usize,
    /// Whether the reference's tree has it, as `evalb` compares them.
    pub is_right: bool,
    /// Whether it is the reference's own, which this tree lacks.
    pub is_missing: bool,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct TreeView {
    pub name: String,
    /// Its place among the systems, which gives it its colour.
    #[serde(skip)]
    pub place: Option<usize>,
    /// Unless it is `dependencies`, the words are gold's and have no heads.
    pub basis: Basis,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phrases: Option<Vec<PhraseView>>,
    /// What a file of phrases or roles has for the sentence.
    #[serde(skip)]
    pub uploaded: Option<RoleSentence>,
    /// That of a file of roles.
    #[serde(skip)]
    pub inventory: Option<Inventory>,
    /// `null` for gold.
    pub scores: Option<ByMetric<Score>>,
    /// Whether the system left this sentence out.
    pub skipped: bool,
    /// Whether the system's last sentence here runs on into the next gold sentence.
    pub runs_on: bool,
    /// The system's words that start in this gold sentence.
    pub words: Vec<WordView>,
}

impl TreeView {
    pub fn has_arcs(&self) -> bool {
        self.basis == Basis::Dependencies
    }

    /// A phrase tree over the same words, as a tree of its own.
    pub fn with_phrases(&self, name: &str, tree: &PhraseTree) -> Self {
        let uploaded = RoleSentence { phrases: Some(tree.clone()), ..RoleSentence::default() };
        Self { name: name.to_owned(), basis: Basis::Phrases, uploaded: Some(uploaded), ..self.clone() }
    }

    pub fn forms(&self) -> Vec<String> {
        self.words.iter().map(|word| word.form.clone()).collect()
    }

    /// What a file of roles gives for the sentence.
    pub fn propositions(&self) -> Option<&[Proposition]> {
        self.uploaded.as_ref().filter(|_| self.basis == Basis::Roles).map(|sentence| sentence.propositions.as_slice())
    }

    pub fn tree(&self) -> DependencyTree {
        let heads = self.words.iter().map(|word| word.head.map_or(Head::MISSING, Head::from_id)).collect();
        DependencyTree { heads, labels: self.words.iter().map(|word| word.label.clone()).collect() }
    }

    /// Whether it is a dependency tree over exactly gold's words, and within this sentence.
    pub fn has_words_of(&self, gold: &Self) -> bool {
        let is_in_place = |word: &WordView| word.gold == Some(word.id) && word.outside_head.is_none();
        self.has_arcs() && gold.has_arcs() && self.words.len() == gold.words.len() && self.words.iter().all(is_in_place)
    }

    /// A span of this tree's words as one of gold's, of which there are `gold_words`.
    pub fn piece(&self, argument: Piece, gold_words: usize) -> Piece {
        let first = self.words[argument.start].anchor;
        let last = self.words[argument.end].anchor;
        let next = self.words.get(argument.end + 1).map_or(gold_words + 1, |next| next.anchor);
        let is_exact =
            next > last && argument.start.checked_sub(1).is_none_or(|before| self.words[before].anchor < first);
        Piece { role: argument.role, start: first - 1, end: last.max(next - 1) - 1, is_exact }
    }

    /// Its words that begin in gold's word `id`.
    pub fn at(&self, id: usize) -> &[WordView] {
        let before = self.words.partition_point(|word| word.anchor < id);
        &self.words[before..self.words.partition_point(|word| word.anchor <= id)]
    }

    /// The position, from 0, of the word that stands where gold's word `id` does.
    pub fn covering(&self, id: usize) -> Option<usize> {
        let before = self.words.partition_point(|word| word.anchor < id);
        let at = before..self.words.partition_point(|word| word.anchor <= id);
        let counterpart = at.clone().find(|&word| self.words[word].gold == Some(id));
        counterpart.or(at.clone().next()).or(before.checked_sub(1).filter(|&word| self.words[word].gold.is_none()))
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SentenceView {
    /// Counted from 1.
    pub number: usize,
    /// Its `sent_id`.
    pub id: Option<String>,
    pub text: String,
    /// Its `note` comment.
    pub note: Option<String>,
    /// Gold first; without gold, the first file.
    pub trees: Vec<TreeView>,
    /// The tree whose roles the others' are set against.
    #[serde(skip)]
    pub role_reference: usize,
}

impl SentenceView {
    /// Without the systems that are not wanted. What the others are set against stays.
    pub fn keeping(mut self, is_wanted: impl Fn(&str) -> bool) -> Self {
        let first = self.trees[0].name.clone();
        let reference = self.trees[self.role_reference].name.clone();
        self.trees.retain(|tree| tree.name == first || tree.name == reference || is_wanted(&tree.name));
        self.role_reference = self.trees.iter().position(|tree| tree.name == reference).unwrap_or(0);
        self
    }
}

/// A word as if it were gold's word `id`.
fn word_view(id: usize, word: &Word<'_>, scored: bool) -> WordView {
    WordView {
        id,
        form: word.form.to_owned(),
        lemma: word.lemma.to_owned(),
        upos: word.upos.to_owned(),
        xpos: word.xpos.to_owned(),
        feats: word.feats.to_owned(),
        head: word.head.id(),
        outside_head: None,
        label: word.label.to_owned(),
        gold: Some(id),
        anchor: id,
        starts_sentence: id == 1,
        scored,
        head_right: true,
        label_right: Some(true),
    }
}

/// A sentence's text, from its comment or else from its words.
pub fn sentence_text(evaluation: &Evaluation, sentence: usize) -> String {
    let gold = evaluation.gold();
    gold.attribute(sentence, "text")
        .map_or_else(|| gold.tokens(sentence).map(|(_, form)| form).collect::<Vec<_>>().join(" "), str::to_owned)
}

/// The sentence with this index from 0, if gold has it.
pub fn sentence_view(evaluation: &Evaluation, sentence: usize, with_ensemble: bool) -> Option<SentenceView> {
    let gold = evaluation.gold();
    let comparison = &evaluation.comparison;
    if sentence >= gold.sentence_count() {
        return None;
    }
    let view = |(index, member): (usize, &Member)| match member.origin {
        Origin::Parser(system) if index > 0 => tree_view(evaluation, &evaluation.systems[system], sentence),
        _ => view_on_gold_words(evaluation, member, sentence),
    };
    let ensemble = if with_ensemble { evaluation.ensemble() } else { None };
    let ensemble = ensemble.map(|judged| tree_view(evaluation, judged, sentence));
    Some(SentenceView {
        number: sentence + 1,
        id: gold.attribute(sentence, "sent_id").map(str::to_owned),
        text: sentence_text(evaluation, sentence),
        note: gold.attribute(sentence, "note").map(str::to_owned),
        trees: comparison.members().iter().enumerate().map(view).chain(ensemble).collect(),
        role_reference: comparison.role_reference(),
    })
}

fn view_on_gold_words(evaluation: &Evaluation, member: &Member, sentence: usize) -> TreeView {
    let comparison = &evaluation.comparison;
    let gold = evaluation.gold();
    let basis = member.basis();
    let uploaded = |member: &Member| match member.origin {
        Origin::Phrases(layer) => comparison.layers[layer].at(sentence).filter(|annotated| annotated.phrases.is_some()),
        Origin::Roles(layer) => comparison.layers[layer].at(sentence),
        _ => None,
    };
    let view = |(id, index): (usize, usize)| {
        let word = gold.word(index);
        let word = if basis == Basis::Dependencies { word } else { Word { head: Head::MISSING, label: "_", ..word } };
        word_view(id, &word, evaluation.selected[index])
    };
    let annotated = uploaded(member);
    let phrases = annotated.filter(|_| basis == Basis::Phrases).map(|annotated| {
        let reference = comparison.phrase_reference().and_then(|index| uploaded(&comparison.members()[index]));
        let view = |bracket: brackets::Bracket<'_>| PhraseView {
            label: bracket.phrase.label.clone(),
            start: bracket.phrase.start + 1,
            end: bracket.phrase.end + 1,
            is_right: bracket.fate != Fate::Excess,
            is_missing: bracket.fate == Fate::Missed,
        };
        brackets::judge(reference.unwrap_or(annotated), Some(annotated)).into_iter().map(view).collect()
    });
    TreeView {
        name: member.name.clone(),
        place: comparison.place(&member.name),
        basis,
        phrases,
        uploaded: annotated.cloned(),
        inventory: if let Origin::Roles(layer) = member.origin {
            Some(comparison.layers[layer].inventory)
        } else {
            None
        },
        scores: None,
        skipped: annotated.is_none() && matches!(basis, Basis::Phrases | Basis::Roles),
        runs_on: false,
        words: (1..).zip(gold.sentence(sentence)).map(view).collect(),
    }
}

fn tree_view(evaluation: &Evaluation, judged: &Judged, sentence: usize) -> TreeView {
    let system = judged.system.treebank();
    let alignment = &judged.system.alignment;
    let start = evaluation.gold().sentence(sentence).start;
    let words = alignment.system_words(sentence);
    let system_sentence = |word: usize| system.sentence(system.sentence_of(word));
    let view = |(id, word): (usize, usize)| {
        let sentence_words = system_sentence(word);
        let anchor = alignment.anchor(word);
        let counterpart = alignment.gold_word(word);
        let head = system.head_word(word, &sentence_words);
        let is_right = |metric: Metric| counterpart.is_some_and(|word| judged.is_right(word, metric));
        WordView {
            head: head.map_or(system.heads[word].id(), |head| words.contains(&head).then(|| head - words.start + 1)),
            outside_head: head.filter(|head| !words.contains(head)).map(|head| shortened(system.form(head))),
            label: evaluation.settings.map.apply(system.label(word)).to_owned(),
            gold: counterpart.map(|word| word - start + 1),
            anchor: anchor - start + 1,
            starts_sentence: word == sentence_words.start,
            head_right: is_right(Metric::Uas),
            label_right: judged.has_labels.then(|| is_right(Metric::Ls)),
            ..word_view(id, &system.word(word), evaluation.selected[anchor])
        }
    };
    TreeView {
        name: judged.name().to_owned(),
        place: evaluation.comparison.place(judged.name()),
        basis: Basis::Dependencies,
        phrases: None,
        uploaded: None,
        inventory: None,
        scores: Some(ByMetric::new(judged.has_labels, |metric| judged.tallies[sentence].score(metric))),
        skipped: alignment.condition(sentence) == Condition::Missing,
        runs_on: words.clone().last().is_some_and(|last| system_sentence(last).end > words.end),
        words: (1..).zip(words.clone()).map(view).collect(),
    }
}
