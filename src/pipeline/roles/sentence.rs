//! The roles on every tree of one sentence: what to ask the model, and what to make of its answer.

use std::collections::HashMap;

use super::NOT_ENGLISH;
use super::plan::{self, Plan, full_cost};
use crate::pipeline::language::Languages;
use crate::pipeline::{Error, Result};
use parselens_core::corpus::Sense;
use parselens_core::corpus::language::is_english;
use parselens_core::corpus::{Argument, Treebank, Trust, excerpt};
use parselens_core::eval::view::roles::{PredicateView, PropositionView, SentenceRoles, TreeRoles};
use parselens_core::eval::view::sentence::{SentenceView, TreeView};
use parselens_models::srl::{Labelled, Model, Survey};

/// What the user chooses about a sentence's roles.
#[derive(Debug, Clone, Default)]
pub struct RoleOptions {
    pub model: Option<String>,
    /// A second model, to read the same trees.
    pub beside: Option<String>,
    pub trust: Trust,
    /// Gold word ids, in place of the predicates that would be found.
    pub predicates: Option<Vec<usize>>,
    /// By gold word id. A PropBank model reads the first, and a FrameNet model the second.
    pub rolesets: HashMap<usize, String>,
    pub frames: HashMap<usize, String>,
    /// Whether to look for the wrong arc behind each difference.
    pub causes: bool,
    pub languages: Languages,
}

/// One request may hold the model for a few seconds at most.
const MOST_WORDS: usize = 150_000;

/// The sense that the reference's file gives a word. It comes before one that a model predicts.
fn uploaded_roleset(model: &Model, sentence: &SentenceView, id: usize) -> Option<String> {
    let propositions = &sentence.trees[sentence.role_reference].uploaded.as_ref()?.propositions;

    let proposition = propositions.iter().find(|proposition| proposition.predicate + 1 == id)?;
    model.lexicon.sense_of(proposition)
}

fn predicates(
    model: &Model,
    sentence: &SentenceView,
    survey: &Survey,
    options: &RoleOptions,
) -> Result<Vec<PredicateView>> {
    let words = plan::tagged(&sentence.trees[0].words);
    let usual = plan::predicates(model, sentence, survey);
    let choices = if model.lexicon.frames().is_some() { &options.frames } else { &options.rolesets };
    // To give a word a frame is to make it a target.
    let framed = options.frames.keys().copied().filter(|_| model.lexicon.frames().is_some());
    let mut ids = options
        .predicates
        .clone()
        .unwrap_or_else(|| usual.iter().map(|predicate| predicate.word + 1).chain(framed).collect());
    ids.sort_unstable();
    ids.dedup();
    let describe = |id: usize| {
        if !(1..=words.len()).contains(&id) {
            return Err(Error::Invalid(format!("the words of this sentence are numbered 1 to {}", words.len())));
        }
        let word = &words[id - 1];
        let mut senses = model.senses(survey, &words, id - 1);
        let given =
            usual.iter().find(|predicate| predicate.word + 1 == id).and_then(|predicate| predicate.frame.as_ref());
        let uploaded = uploaded_roleset(model, sentence, id).filter(|_| model.lexicon.frames().is_none());
        // A file may know a rarer sense than the model would offer.
        if let Some(roleset) = uploaded.as_ref().filter(|&roleset| senses.iter().all(|sense| sense.roleset != *roleset))
        {
            senses.push(model.lexicon.named_sense(roleset));
        }
        let chosen = choices.get(&id).or(given).or(uploaded.as_ref());
        if let Some(chosen) = chosen.filter(|&chosen| senses.iter().all(|sense| sense.roleset != *chosen)) {
            let name = excerpt(chosen);
            let form = excerpt(word.form);
            // Any word may evoke any frame, but a roleset belongs to its lemma.
            let sense = match model.lexicon.frames() {
                Some(frames) => frames.sense(chosen).ok_or_else(|| {
                    let typed = name.to_lowercase().replace(' ', "_");
                    let distance = |frame: &&String| strsim::osa_distance(&typed, &frame.to_lowercase());
                    match frames.frames.keys().min_by_key(distance).filter(|frame| 2 * distance(frame) <= typed.len()) {
                        Some(nearest) => format!("'{name}' is not a frame; the nearest is {nearest}"),
                        None => format!("'{name}' is not a frame"),
                    }
                }),
                None => Err(format!("'{name}' is not a roleset of '{form}'")),
            };
            senses.push(sense.map_err(Error::Invalid)?);
        }
        let roleset = chosen.or(senses.first().map(|sense| &sense.roleset)).cloned();
        let is_guess = chosen.is_none() && senses.first().is_none_or(Sense::is_guess);
        Ok(PredicateView {
            id,
            form: word.form.to_owned(),
            roleset,
            is_chosen: choices.contains_key(&id),
            is_guess,
            senses,
        })
    };
    ids.into_iter().map(describe).collect()
}

/// Gives a second model the first's predicates, and those of their senses that it knows. One that predicts senses is
/// given only those that the user chose.
pub fn align(options: &mut RoleOptions, predicates: &[PredicateView], model: &Model, sentence: &SentenceView) {
    options.predicates = Some(predicates.iter().map(|predicate| predicate.id).collect());
    let words = plan::tagged(&sentence.trees[0].words);
    let is_known = |(id, name): &(usize, String)| match model.lexicon.frames() {
        Some(frames) => frames.sense(name).is_some(),
        None => model.possible_senses(&words, id - 1).iter().any(|sense| sense.roleset == *name),
    };
    let choices = if model.lexicon.frames().is_some() { &mut options.frames } else { &mut options.rolesets };
    let given =
        predicates.iter().filter(|predicate| predicate.is_chosen || !(model.predicts_senses() || predicate.is_guess));
    *choices =
        given.filter_map(|predicate| Some((predicate.id, predicate.roleset.clone()?))).filter(is_known).collect();
}

fn explain(model: &Model, predicates: &[PredicateView], proposition: &mut PropositionView) {
    let predicate = predicates.iter().find(|predicate| predicate.id == proposition.gold_predicate);
    let is_guess = proposition.roleset.is_none() && predicate.is_none_or(|predicate| predicate.is_guess);
    // A file's elements are those of its own frame, whichever the model is given.
    proposition.roleset = proposition.roleset.take().or_else(|| predicate?.roleset.clone());
    proposition.is_frame = model.lexicon.frames().is_some();
    for argument in proposition.arguments.iter_mut().chain(&mut proposition.missing) {
        argument.meaning = model.lexicon.meaning(proposition.roleset.as_deref().filter(|_| !is_guess), &argument.role);
        argument.core = model.lexicon.is_core(proposition.roleset.as_deref(), &argument.role);
    }
}

fn labelled_tree(tree: &TreeView, ids: &[usize], arguments: &[Vec<Argument>]) -> TreeRoles {
    let present = ids.iter().filter_map(|&id| Some((id, tree.covering(id)?)));
    let propositions =
        present.zip(arguments).map(|((id, position), arguments)| PropositionView::new(position, id, arguments));
    TreeRoles { name: tree.name.clone(), words: tree.forms(), propositions: propositions.collect() }
}

fn notes(gold: &Treebank, model: &Model, options: &RoleOptions, predicates: &[PredicateView]) -> Vec<String> {
    let mut notes = Vec::new();
    if model.is_english && !is_english(gold) {
        notes.push(NOT_ENGLISH.to_owned());
    }
    if predicates.is_empty() {
        let why = if options.predicates.is_some() {
            "every predicate has been removed"
        } else if model.lexicon.frames().is_some() {
            "no word in it looks like a target with a known frame"
        } else {
            "no word in it looks like a verb, or like a noun or adjective that takes arguments"
        };
        notes.push(format!("This sentence has no roles, because {why}."));
    }
    let frameless =
        predicates.iter().filter(|predicate| model.lexicon.frames().is_some() && predicate.roleset.is_none());
    notes.extend(
        frameless.map(|predicate| format!("“{}” has no known frame, and so no elements.", excerpt(&predicate.form))),
    );
    notes
}

/// The same predicates, to be labelled on every tree of a sentence.
pub struct Question<'a> {
    model: &'a Model,
    gold: &'a Treebank,
    sentence: &'a SentenceView,
    options: &'a RoleOptions,
    predicates: Vec<PredicateView>,
    pub plan: Plan,
}

impl<'a> Question<'a> {
    /// `survey` is that of gold's words, and `gold` the text that the sentence is from.
    pub fn new(
        model: &'a Model,
        gold: &'a Treebank,
        sentence: &'a SentenceView,
        survey: &Survey,
        options: &'a RoleOptions,
    ) -> Result<Self> {
        let predicates = predicates(model, sentence, survey, options)?;
        let asked: Vec<_> =
            predicates.iter().map(|predicate| plan::asked(model, predicate.id, predicate.roleset.as_ref())).collect();
        let plan = Plan::new(sentence, &asked, options.trust);
        if !plan.requests.is_empty() {
            options.languages.check_treebank(model.is_english, "gold", gold)?;
        }
        if full_cost(model, &plan.requests) > MOST_WORDS {
            let why = "this sentence has too many predicates and trees to label at once; choose fewer predicates";
            return Err(Error::TooLarge(why.to_owned()));
        }
        Ok(Self { model, gold, sentence, options, predicates, plan })
    }

    /// `labelled` answers the plan's requests.
    pub fn answer(self, model_name: &str, labelled: &[Labelled]) -> SentenceRoles {
        let Self { model, gold, sentence, options, predicates, plan } = self;
        let ids: Vec<usize> = predicates.iter().map(|predicate| predicate.id).collect();
        let has_input = !plan.requests.is_empty();
        let foreign = sentence.trees.iter().filter(|tree| has_input && plan::is_foreign(model, tree));
        let apart: Vec<String> = foreign.map(|tree| tree.name.clone()).collect();
        let describe = |(tree, place): (&TreeView, Option<(usize, usize)>)| match place {
            Some((request, place)) => labelled_tree(tree, &ids, &labelled[request][place].by_predicate),
            None if apart.contains(&tree.name) => TreeRoles::whole(tree),
            None => TreeRoles::uploaded(sentence, tree, &ids),
        };
        let trees = sentence.trees.iter().zip(plan.places).map(describe).collect();
        let mut roles = SentenceRoles::new(sentence, trees, apart.clone());
        let compared = roles.trees.iter_mut().filter(|tree| !apart.contains(&tree.name));
        compared
            .flat_map(|tree| &mut tree.propositions)
            .for_each(|proposition| explain(model, &predicates, proposition));
        SentenceRoles {
            notes: if has_input { notes(gold, model, options, &predicates) } else { Vec::new() },
            predicates,
            model: has_input.then(|| model_name.to_owned()),
            inventory: model.lexicon.inventory(),
            frames: model.lexicon.frames().map_or(Vec::new(), |table| table.frames.keys().cloned().collect()),
            trust: options.trust,
            ..roles
        }
    }
}
