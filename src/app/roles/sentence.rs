//! The roles on every tree of one sentence.

use std::sync::Arc;

use super::queue::Asker;
use crate::app::catalogue::Named;
use crate::app::{App, Error, Result};
use crate::pipeline::roles::plan;
use crate::pipeline::roles::sentence::{Question, RoleOptions, align};
use parselens_core::corpus::{DependencyTree, Passage, grouped};
use parselens_core::eval::Evaluation;
use parselens_core::eval::view::roles::{PredicateView, SentenceRoles};
use parselens_core::eval::view::sentence::SentenceView;
use parselens_models::srl::{Model, Survey};

impl App {
    fn check_length(&self, words: usize) -> Result<()> {
        if words <= self.limits.role_words {
            return Ok(());
        }
        let words = grouped(words);
        let limit = grouped(self.limits.role_words);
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
        let mut roles = self.roles_by_model(&first, evaluation, sentence, options).await?;
        if let Some(name) = options.beside.as_deref().filter(|&name| name != first.name) {
            let second = self.asker(id, Some(name)).await?;
            let mut options = RoleOptions { predicates: None, causes: false, ..options.clone() };
            if second.model.lexicon.inventory() == roles.inventory {
                align(&mut options, &roles.predicates, &second.model, sentence);
            }
            let mut beside = self.roles_by_model(&second, evaluation, sentence, &options).await?;
            if beside.inventory == roles.inventory {
                // The senses that the first model handed on are no choice of the user's.
                for predicate in &mut beside.predicates {
                    predicate.is_chosen =
                        roles.predicates.iter().any(|first| first.id == predicate.id && first.is_chosen);
                }
            }
            roles.beside = Some(Box::new(beside));
        }
        Ok(roles)
    }

    async fn asker<'a>(&'a self, id: &'a str, name: Option<&str>) -> Result<Asker<'a>> {
        let Named { name, model } = self.role_models.load(name).await?;
        Ok(Asker { id, name, model })
    }

    /// Only a model that runs an encoder for this is slow enough to need a worker.
    async fn survey(&self, model: &Arc<Model>, sentence: &SentenceView) -> Result<Survey> {
        if !model.surveys_with_encoder() {
            return plan::survey(model, &sentence.trees[0].words).map_err(Error::internal);
        }
        let model = Arc::clone(model);
        let words = sentence.trees[0].words.clone();
        self.compute(move || plan::survey(&model, &words).map_err(Error::internal)).await
    }

    /// One model's roles.
    async fn roles_by_model(
        &self,
        asker: &Asker<'_>,
        evaluation: &Evaluation,
        sentence: &SentenceView,
        options: &RoleOptions,
    ) -> Result<SentenceRoles> {
        let question = Question::new(
            &asker.model,
            evaluation.gold(),
            sentence,
            &self.survey(&asker.model, sentence).await?,
            options,
        )?;
        let labelled = self.role_queue.label(asker, question.plan.requests.as_slice().into()).await?;
        let mut roles = question.answer(asker.name, &labelled);
        self.host.device.name().clone_into(&mut roles.device);
        if options.causes {
            self.find_causes(asker, sentence, options.trust, &mut roles).await?;
        }
        Ok(roles)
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
        let Asker { model, .. } = self.asker("", options.model.as_deref()).await?;
        let trust = options.trust;
        let predicate = plan::asked(&model, predicate.id, predicate.roleset.as_ref());
        self.compute(move || model.labeller.passage(&words, tree, &predicate, trust).map_err(Error::internal)).await
    }
}
