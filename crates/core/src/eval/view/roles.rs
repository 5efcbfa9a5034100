//! The roles on every tree of one sentence, with how each tree's differ from gold's.

use std::collections::BTreeSet;

use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::{Argument, Inventory, Proposition, Sense, Trust};
use crate::eval::judge::members::Basis;
use crate::eval::roles::judge::{Piece, join, judge};
use crate::eval::roles::study::given;
use crate::eval::spans::Fate;
use crate::eval::view::sentence::{SentenceView, TreeView};

/// A span of a tree's words, counted from 1 and inclusive.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct ArgumentView {
    pub role: String,
    pub start: usize,
    pub end: usize,
    /// The model's probability for exactly this span and role; `null` for uploaded roles.
    pub confidence: Option<f64>,
    /// What the role means under the proposition's roleset.
    pub meaning: Option<String>,
    /// Whether a frame element is core. PropBank's roles are neither.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub core: Option<bool>,
    /// Whether the reference gives the same role over the same words. An argument in pieces is right only as a whole.
    pub as_in_gold: bool,
    /// Why it differs from the reference, if that was asked for and the tree has gold's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// The first and last word of every piece of its argument.
    #[serde(skip)]
    pub whole: Vec<(usize, usize)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Cause {
    /// Whether the model does the same on gold's tree, so that no arc is to blame.
    pub is_the_models: bool,
    /// The words whose arc alone decides it. Empty where only several together do.
    pub words: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct PropositionView {
    /// The predicate among this tree's words, and among gold's.
    pub predicate: usize,
    pub gold_predicate: usize,
    /// Under FrameNet, the frame.
    pub roleset: Option<String>,
    #[serde(skip)]
    pub is_frame: bool,
    pub arguments: Vec<ArgumentView>,
    /// The reference's arguments that this one lacks. Their ids count gold's words.
    pub missing: Vec<ArgumentView>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct TreeRoles {
    pub name: String,
    pub words: Vec<String>,
    pub propositions: Vec<PropositionView>,
}

impl ArgumentView {
    /// What to write under the role's name. FrameNet's names say what they mean, and its definitions are long.
    pub fn gloss(&self) -> &str {
        match self.core {
            Some(true) => "core",
            Some(false) => "not core",
            None => self.meaning.as_deref().unwrap_or_default(),
        }
    }

    /// Whether both are the same piece of the same argument.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.role, self.start, &self.whole) == (&other.role, other.start, &other.whole)
    }

    fn piece(&self) -> Piece {
        Piece { role: self.role.clone(), start: self.start - 1, end: self.end - 1, is_exact: true }
    }
}

impl PropositionView {
    /// The arguments of the predicate at a position of its tree, which stands for gold's word `id`.
    pub fn new(position: usize, id: usize, arguments: &[Argument]) -> Self {
        let view = |argument: &Argument| ArgumentView {
            role: argument.role.clone(),
            start: argument.start + 1,
            end: argument.end + 1,
            confidence: argument.confidence.map(|_| argument.rounded_confidence()),
            meaning: None,
            core: None,
            as_in_gold: true,
            cause: None,
            whole: Vec::new(),
        };
        let kept: Vec<&Argument> = arguments.iter().filter(|argument| !argument.is_predicate()).collect();
        let mut arguments: Vec<ArgumentView> = kept.iter().copied().map(view).collect();
        for (_, places) in join(kept.iter().map(|argument| argument.role.as_str()).zip(0..)) {
            let whole: Vec<_> =
                places.iter().map(|&place: &usize| (arguments[place].start, arguments[place].end)).collect();
            places.iter().for_each(|&place| arguments[place].whole.clone_from(&whole));
        }
        Self {
            predicate: position + 1,
            gold_predicate: id,
            roleset: None,
            is_frame: false,
            arguments,
            missing: Vec::new(),
        }
    }

    fn pieces(&self) -> Vec<Piece> {
        self.arguments.iter().map(ArgumentView::piece).collect()
    }

    /// A proposition that a file gives, with its frame if it has one.
    fn uploaded(proposition: &Proposition) -> Self {
        let view = Self::new(proposition.predicate, proposition.predicate + 1, &proposition.arguments);
        Self { roleset: proposition.frame().map(str::to_owned), is_frame: proposition.frame().is_some(), ..view }
    }
}

impl TreeRoles {
    /// The roles that a file gives these gold words. A tree, or a file that lacks the sentence, gives none.
    pub fn uploaded(sentence: &SentenceView, tree: &TreeView, ids: &[usize]) -> Self {
        let reference = &sentence.trees[sentence.role_reference];
        let view = |&id: &usize| match given(tree.propositions()?, reference.propositions(), id - 1) {
            Some(proposition) => Some(PropositionView::uploaded(proposition)),
            None => (tree.name != reference.name).then(|| PropositionView::new(id - 1, id, &[])),
        };
        Self { name: tree.name.clone(), words: tree.forms(), propositions: ids.iter().filter_map(view).collect() }
    }

    /// All the roles of a file that is compared with nothing.
    pub fn whole(tree: &TreeView) -> Self {
        let propositions = tree.propositions().into_iter().flatten().map(PropositionView::uploaded).collect();
        Self { name: tree.name.clone(), words: tree.forms(), propositions }
    }

    pub fn has_spans_of(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&PropositionView, &PropositionView)| {
            a.arguments.len() == b.arguments.len() && a.arguments.iter().zip(&b.arguments).all(|(a, b)| a.is_same_as(b))
        };
        self.propositions.iter().zip(&other.propositions).all(is_same)
    }

    /// Arguments that only one of two readings of the same words has.
    pub fn disagreements(&self, other: &Self) -> usize {
        let pieces = |roles: &Self, predicate: usize| {
            roles
                .propositions
                .iter()
                .find(|proposition| proposition.predicate == predicate)
                .map_or(Vec::new(), PropositionView::pieces)
        };
        let predicates: BTreeSet<usize> =
            self.propositions.iter().chain(&other.propositions).map(|proposition| proposition.predicate).collect();
        let count = |predicate: usize| {
            judge(&pieces(self, predicate), &pieces(other, predicate))
                .iter()
                .filter(|outcome| outcome.fate != Fate::Correct)
                .count()
        };
        predicates.into_iter().map(count).sum()
    }

    /// Arguments that only this tree has, and those that only gold's has.
    pub fn differences(&self) -> usize {
        let wrong = self.propositions.iter().flat_map(|proposition| {
            proposition.arguments.iter().filter(|argument| !argument.as_in_gold).chain(&proposition.missing)
        });
        wrong.filter(|piece| piece.whole.first() == Some(&(piece.start, piece.end))).count()
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct PredicateView {
    /// Its id among gold's words.
    pub id: usize,
    pub form: String,
    /// The roleset or frame in use: the one asked for, or else the first of `senses`.
    pub roleset: Option<String>,
    /// Every roleset or frame of the word: likeliest first from a model that predicts senses, and otherwise commonest first.
    pub senses: Vec<Sense>,
    /// Whether the request chose the roleset.
    pub is_chosen: bool,
    /// Whether the roleset is only a guess, so that the meanings are general ones.
    pub is_guess: bool,
}

#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub struct SentenceRoles {
    /// Gold first: the model's reading of the gold tree, not gold roles.
    pub trees: Vec<TreeRoles>,
    /// The tree that the others are set against: `gold-roles` where those have this sentence.
    pub reference: String,
    pub predicates: Vec<PredicateView>,
    /// `null` where every role comes from a file.
    pub model: Option<String>,
    pub inventory: Inventory,
    /// Every frame that the model knows.
    #[serde(skip)]
    pub frames: Vec<String>,
    /// Files whose roles are not of the model's inventory, and so are compared with nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub apart: Vec<String>,
    pub trust: Trust,
    /// `cpu` or `cuda`.
    pub device: String,
    /// Cautions, such as why there is no predicate.
    pub notes: Vec<String>,
    /// The same from a second model, if one was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(no_recursion)]
    pub beside: Option<Box<SentenceRoles>>,
}

impl SentenceRoles {
    /// These roles, and then any beside them.
    pub fn readings(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.beside.as_deref())
    }

    pub fn has_frames(&self) -> bool {
        self.readings().any(|reading| reading.model.is_some() && reading.inventory == Inventory::FrameNet)
    }

    /// The roles that files give a sentence, if the reference is such a file.
    pub fn uploaded(sentence: &SentenceView) -> Option<Self> {
        let reference = &sentence.trees[sentence.role_reference];
        if reference.basis != Basis::Roles {
            return None;
        }
        let ids: Vec<usize> =
            reference.propositions().into_iter().flatten().map(|proposition| proposition.predicate + 1).collect();
        let trees = sentence.trees.iter().map(|tree| TreeRoles::uploaded(sentence, tree, &ids));
        let inventory = reference.inventory.unwrap_or_default();
        Some(Self { inventory, ..Self::new(sentence, trees.collect(), Vec::new()) })
    }

    /// Sets each tree's roles against the reference's. `trees` are in the order of the sentence's.
    pub fn new(sentence: &SentenceView, mut trees: Vec<TreeRoles>, apart: Vec<String>) -> Self {
        let fits = |&index: &usize| !sentence.trees[index].skipped && !apart.contains(&trees[index].name);
        let reference = std::iter::once(sentence.role_reference).chain(0..trees.len()).find(fits).unwrap_or(0);
        let gold = trees[reference].clone();
        for (roles, tree) in trees.iter_mut().zip(&sentence.trees).filter(|(roles, _)| !apart.contains(&roles.name)) {
            mark_differences(&gold, tree, roles);
        }
        Self { reference: gold.name, trees, apart, ..Self::default() }
    }
}

/// Fills in `as_in_gold` and `missing`.
fn mark_differences(gold: &TreeRoles, tree: &TreeView, roles: &mut TreeRoles) {
    for proposition in &mut roles.propositions {
        let Some(reference) = gold.propositions.iter().find(|other| other.gold_predicate == proposition.gold_predicate)
        else {
            continue;
        };
        let expected = reference.pieces();
        let found: Vec<Piece> =
            proposition.pieces().into_iter().map(|piece| tree.piece(piece, gold.words.len())).collect();
        let outcomes = judge(&expected, &found);
        let has_fate = |piece: &Piece, fate: Fate| {
            outcomes.iter().any(|outcome| outcome.fate == fate && outcome.pieces.contains(&piece))
        };
        for (argument, piece) in proposition.arguments.iter_mut().zip(&found) {
            argument.as_in_gold = has_fate(piece, Fate::Correct);
        }
        let missed = reference.arguments.iter().zip(&expected).filter(|(_, piece)| has_fate(piece, Fate::Missed));
        proposition.missing = missed.map(|(argument, _)| argument.clone()).collect();
    }
}
