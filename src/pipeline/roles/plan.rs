//! What to ask the model about one sentence. A page and a job plan alike, so they agree.

use parselens_core::corpus::Trust;
use parselens_core::eval::judge::members::Basis;
use parselens_core::eval::view::sentence::{SentenceView, TreeView, WordView};
use parselens_models::srl::{Model, Predicate, Request, Survey, Tagged, Tree};

/// The words that the model must read, counted for each predicate and tree.
pub fn cost(requests: &[Request]) -> usize {
    requests.iter().map(|request| request.words.len() * request.predicates.len() * request.trees.len()).sum()
}

/// The same, with what an encoder adds for sentences that it has not seen.
pub fn full_cost(model: &Model, requests: &[Request]) -> usize {
    cost(requests) + requests.iter().map(|request| model.labeller.input_cost(&request.words)).sum::<usize>()
}

/// Gold's words, as the lexicon and the finder of predicates read them.
pub fn tagged(words: &[WordView]) -> Vec<Tagged<'_>> {
    words
        .iter()
        .map(|word| Tagged { form: &word.form, lemma: &word.lemma, upos: &word.upos, xpos: &word.xpos })
        .collect()
}

/// What the model makes of gold's words in one sentence.
pub fn survey(model: &Model, words: &[WordView]) -> anyhow::Result<Survey> {
    Ok(model.survey(&[tagged(words)])?.remove(0))
}

/// Whether these are a file's roles, of another inventory than the model's.
pub fn is_foreign(model: &Model, tree: &TreeView) -> bool {
    let lacks_frames =
        || model.lexicon.frames().is_some_and(|frames| frames.check("", tree.uploaded.as_slice()).is_err());
    tree.inventory.is_some_and(|inventory| inventory != model.lexicon.inventory() || lacks_frames())
}

/// The gold words to label: an uploaded reference's predicates if the model knows their roles, or else those that the model finds.
pub fn predicates(model: &Model, sentence: &SentenceView, survey: &Survey) -> Vec<Predicate> {
    let reference = &sentence.trees[sentence.role_reference];
    if let Some(uploaded) = reference.uploaded.as_ref()
        && reference.basis == Basis::Roles
        && !is_foreign(model, reference)
    {
        let given = uploaded.propositions.iter().map(Predicate::of);
        return given
            .map(|predicate| Predicate { frame: model.lexicon.frames().and(predicate.frame), ..predicate })
            .collect();
    }
    let words = tagged(&sentence.trees[0].words);
    let frame = |word: usize| model.lexicon.frames().and_then(|_| model.likeliest_sense(survey, &words, word));
    survey.predicates.iter().map(|&word| Predicate { word, frame: frame(word) }).collect()
}

/// The predicate at a word id. Only a frame changes what the model answers, so a roleset is left out.
pub fn asked(model: &Model, id: usize, roleset: Option<&String>) -> Predicate {
    Predicate { word: id - 1, frame: model.lexicon.frames().and(roleset.cloned()) }
}

/// `None` for uploaded roles, and for a sentence that a system left out.
fn input(tree: &TreeView) -> Option<Tree> {
    match tree.basis {
        Basis::Dependencies => (!tree.words.is_empty()).then(|| Tree::Dependencies(tree.tree())),
        Basis::Phrases => tree.uploaded.as_ref()?.phrases.clone().map(Tree::Phrases),
        Basis::Words => Some(Tree::None),
        Basis::Roles => None,
    }
}

#[derive(Default)]
pub struct Plan {
    /// One for each distinct list of words, with each distinct tree once.
    pub requests: Vec<Request>,
    /// For each of the sentence's trees: its request, and its place in that.
    pub places: Vec<Option<(usize, usize)>>,
}

impl Plan {
    /// `predicates` are among gold's words.
    pub fn new(sentence: &SentenceView, predicates: &[Predicate], trust: Trust) -> Self {
        let mut plan = Self::default();
        for tree in &sentence.trees {
            let moved = |predicate: &Predicate| {
                Some(Predicate { word: tree.covering(predicate.word + 1)?, ..predicate.clone() })
            };
            let positions = predicates.iter().filter_map(moved).collect();
            let place = input(tree).map(|input| plan.add(tree.forms(), positions, (input, trust)));
            plan.places.push(place);
        }
        plan
    }

    /// Asks for a tree, unless the same has been asked for, and returns its place.
    pub fn add(&mut self, words: Vec<String>, predicates: Vec<Predicate>, tree: (Tree, Trust)) -> (usize, usize) {
        let requests = &mut self.requests;
        let index = requests
            .iter()
            .position(|request| request.words == words && request.predicates == predicates)
            .unwrap_or(requests.len());
        if index == requests.len() {
            requests.push(Request { words, predicates, trees: Vec::new() });
        }
        let trees = &mut requests[index].trees;
        let place = trees.iter().position(|other| *other == tree).unwrap_or(trees.len());
        if place == trees.len() {
            trees.push(tree);
        }
        (index, place)
    }
}
