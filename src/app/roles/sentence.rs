//! The roles on every tree of one sentence.

use super::RoleOptions;
use super::plan::{self, Plan, full_cost};
use super::queue::Asker;
use crate::app::{App, Error, Result};
use crate::corpus::{Argument, DependencyTree, excerpt, grouped};
use crate::eval::Evaluation;
use crate::eval::role_view::{Passage, PredicateView, PropositionView, SentenceRoles, TreeRoles};
use crate::eval::view::{SentenceView, TreeView};
use crate::srl::{self, Model};

/// One request may hold the model for a few seconds at most.
const MOST_WORDS: usize = 150_000;

fn predicates(model: &Model, sentence: &SentenceView, options: &RoleOptions) -> Result<Vec<PredicateView>> {
    let (words, usual) = (plan::tagged(sentence), plan::predicates(model, sentence));
    let choices = if model.lexicon.frames().is_some() { &options.frames } else { &options.rolesets };
    // To give a word a frame is to make it a target.
    let framed = options.frames.keys().copied().filter(|_| model.lexicon.frames().is_some());
    let mut ids =
        options.predicates.clone().unwrap_or_else(|| usual.iter().map(|own| own.word + 1).chain(framed).collect());
    ids.sort_unstable();
    ids.dedup();
    let describe = |id: usize| {
        let word = words
            .get(id.wrapping_sub(1))
            .ok_or_else(|| Error::Invalid(format!("the words of this sentence are numbered 1 to {}", words.len())))?;
        let mut senses = model.lexicon.senses(&words, id - 1);
        let given = usual.iter().find(|own| own.word + 1 == id).and_then(|own| own.frame.as_ref());
        let chosen = choices.get(&id).or(given);
        if let Some(chosen) = chosen.filter(|&chosen| senses.iter().all(|sense| sense.roleset != *chosen)) {
            let (name, form) = (excerpt(chosen), excerpt(word.form));
            // Any word may evoke any frame, but a roleset belongs to its lemma.
            let sense = match model.lexicon.frames() {
                Some(frames) => frames.sense(chosen).ok_or_else(|| format!("'{name}' is not a frame")),
                None => Err(format!("'{name}' is not a roleset of '{form}'")),
            };
            senses.push(sense.map_err(Error::Invalid)?);
        }
        let roleset = chosen.or(senses.first().map(|sense| &sense.roleset)).cloned();
        Ok(PredicateView { id, form: word.form.to_owned(), roleset, senses })
    };
    ids.into_iter().map(describe).collect()
}

/// Gives a second model the first's predicates, and those of their senses that it knows.
fn align(options: &mut RoleOptions, predicates: &[PredicateView], model: &Model, sentence: &SentenceView) {
    options.predicates = Some(predicates.iter().map(|own| own.id).collect());
    let words = plan::tagged(sentence);
    let is_known = |(id, name): &(usize, String)| match model.lexicon.frames() {
        Some(frames) => frames.sense(name).is_some(),
        None => model.lexicon.senses(&words, id - 1).iter().any(|sense| sense.roleset == *name),
    };
    let senses = predicates.iter().filter_map(|own| Some((own.id, own.roleset.clone()?))).filter(is_known).collect();
    *if model.lexicon.frames().is_some() { &mut options.frames } else { &mut options.rolesets } = senses;
}

fn explain(model: &Model, predicates: &[PredicateView], own: &mut PropositionView) {
    let chosen = || predicates.iter().find(|other| other.id == own.gold_predicate)?.roleset.clone();
    // A file's elements are those of its own frame, whichever the model is given.
    own.roleset = own.roleset.take().or_else(chosen);
    own.is_frame = model.lexicon.frames().is_some();
    for argument in own.arguments.iter_mut().chain(&mut own.missing) {
        argument.meaning = model.lexicon.meaning(own.roleset.as_deref(), &argument.role);
        argument.core = model.lexicon.is_core(own.roleset.as_deref(), &argument.role);
    }
}

fn labelled_tree(tree: &TreeView, ids: &[usize], arguments: &[Vec<Argument>]) -> TreeRoles {
    let present = ids.iter().filter_map(|&id| Some((id, tree.covering(id)?)));
    let propositions = present.zip(arguments).map(|((id, position), own)| PropositionView::new(position, id, own));
    TreeRoles { name: tree.name.clone(), words: tree.forms(), propositions: propositions.collect() }
}

fn notes(evaluation: &Evaluation, model: &Model, options: &RoleOptions, predicates: &[PredicateView]) -> Vec<String> {
    let (gold, mut notes) = (evaluation.gold(), Vec::new());
    if !srl::looks_english((0..gold.word_count()).map(|word| gold.form(word))) {
        notes.push(crate::app::study::NOT_ENGLISH.to_owned());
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
    let bare = predicates.iter().filter(|own| model.lexicon.frames().is_some() && own.roleset.is_none());
    notes.extend(bare.map(|own| format!("“{}” has no known frame, and so no elements.", excerpt(&own.form))));
    notes
}

impl App {
    fn check_length(&self, words: usize) -> Result<()> {
        if words <= self.limits.role_words {
            return Ok(());
        }
        let (words, limit) = (grouped(words), grouped(self.limits.role_words));
        Err(Error::TooLarge(format!("this sentence has {words} words, and roles are labelled for up to {limit}")))
    }

    /// The same predicates, labelled on every tree of a sentence. `id` names what the sentence is deleted with.
    pub async fn roles(
        &self,
        id: &str,
        evaluation: &Evaluation,
        sentence: &SentenceView,
        options: &RoleOptions,
    ) -> Result<SentenceRoles> {
        sentence.trees.iter().try_for_each(|tree| self.check_length(tree.words.len()))?;
        let first = self.asker(id, options.model.as_deref()).await?;
        let mut roles = self.reading(&first, evaluation, sentence, options).await?;
        if let Some(name) = options.beside.as_deref().filter(|&name| name != first.name) {
            let second = self.asker(id, Some(name)).await?;
            let mut options = RoleOptions { predicates: None, causes: false, ..options.clone() };
            if second.model.lexicon.inventory() == roles.inventory {
                align(&mut options, &roles.predicates, &second.model, sentence);
            }
            roles.beside = Some(Box::new(self.reading(&second, evaluation, sentence, &options).await?));
        }
        Ok(roles)
    }

    async fn asker<'a>(&'a self, id: &'a str, name: Option<&str>) -> Result<Asker<'a>> {
        let entry = self.roles.catalogue.entry(name)?;
        Ok(Asker { id, name: &entry.name, model: self.roles.catalogue.model(entry).await? })
    }

    /// One model's roles.
    async fn reading(
        &self,
        asker: &Asker<'_>,
        evaluation: &Evaluation,
        sentence: &SentenceView,
        options: &RoleOptions,
    ) -> Result<SentenceRoles> {
        let model = &*asker.model;
        let predicates = predicates(model, sentence, options)?;
        let ids: Vec<usize> = predicates.iter().map(|predicate| predicate.id).collect();
        let asked: Vec<_> = predicates.iter().map(|own| plan::asked(model, own.id, own.roleset.as_ref())).collect();
        let Plan { requests, places } = Plan::new(sentence, &asked, options.trust);
        if full_cost(model, &requests) > MOST_WORDS {
            return Err(Error::TooLarge(
                "this sentence has too many predicates and trees to label at once; choose fewer predicates".to_owned(),
            ));
        }
        let has_input = !requests.is_empty();
        let labelled = self.roles.queue.label(asker, requests.into()).await?;
        let foreign = sentence.trees.iter().filter(|tree| has_input && plan::is_foreign(model, tree));
        let apart: Vec<String> = foreign.map(|tree| tree.name.clone()).collect();
        let describe = |(tree, place): (&TreeView, Option<(usize, usize)>)| match place {
            Some((request, place)) => labelled_tree(tree, &ids, &labelled[request][place]),
            None if apart.contains(&tree.name) => TreeRoles::whole(tree),
            None => TreeRoles::uploaded(sentence, tree, &ids),
        };
        let trees = sentence.trees.iter().zip(places).map(describe).collect();
        let mut roles = SentenceRoles::new(sentence, trees, apart.clone());
        let compared = roles.trees.iter_mut().filter(|tree| !apart.contains(&tree.name));
        compared.flat_map(|tree| &mut tree.propositions).for_each(|own| explain(model, &predicates, own));
        if options.causes {
            self.find_causes(asker, sentence, options.trust, &mut roles).await?;
        }
        Ok(SentenceRoles {
            notes: if has_input { notes(evaluation, model, options, &predicates) } else { Vec::new() },
            predicates,
            model: has_input.then(|| asker.name.to_owned()),
            inventory: model.lexicon.inventory(),
            frames: model.lexicon.frames().map_or(Vec::new(), |table| table.frames.keys().cloned().collect()),
            trust: options.trust,
            device: self.roles.catalogue.device.name().to_owned(),
            ..roles
        })
    }

    /// How the network passes messages over a tree's phrases, for one predicate. Not every model reads phrases.
    pub async fn passage(
        &self,
        words: Vec<String>,
        tree: DependencyTree,
        predicate: &PredicateView,
        options: &RoleOptions,
    ) -> Result<Option<Passage>> {
        self.check_length(words.len())?;
        let (Asker { model, .. }, trust) = (self.asker("", options.model.as_deref()).await?, options.trust);
        let predicate = plan::asked(&model, predicate.id, predicate.roleset.as_ref());
        self.compute(move || model.labeller.passage(&words, tree, &predicate, trust).map_err(Error::internal)).await
    }
}
