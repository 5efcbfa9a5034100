//! What pages and the API both do first: open a comparison, find a sentence, and leave the async threads.

use super::Site;
use super::params::Params;
use super::problem::{Problem, Reply};
use super::query::{FilterQuery, ModelQuery, RolesQuery, SettingsQuery};
use super::trees_query::TreesQuery;
use crate::app::{Error, Opened};
use crate::pipeline;
use parselens_core::eval::Evaluation;
use parselens_core::eval::query::names_ensemble;
use parselens_core::eval::view::roles::SentenceRoles;
use parselens_core::eval::view::sentence::SentenceView;
use parselens_core::formats::Limits;

/// Refuses what needs gold's dependency trees and a parser's, where one of them is missing.
pub fn require_scores(opened: &Opened) -> Reply<()> {
    let comparison = &opened.evaluation.comparison;
    match (comparison.has_gold, comparison.systems.is_empty()) {
        (true, false) => Ok(()),
        (_, true) => Err(Problem::invalid("this comparison has no parser's dependency trees to score")
            .advising("See its roles, brackets or sentences.")),
        (false, _) => Err(Problem::invalid("this comparison has no gold trees to score against")
            .advising("See its agreement or its sentences.")),
    }
}

/// Sentence `number`, counted from 1 as it stands in a path.
fn numbered(evaluation: &Evaluation, number: &str, with_ensemble: bool, limits: &Limits) -> Reply<SentenceView> {
    let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    let view = pipeline::view(evaluation, index.unwrap_or(usize::MAX), with_ensemble, limits).map_err(Error::from)?;
    Ok(view.ok_or(Error::NotFound("sentence"))?)
}

impl Site {
    pub(super) async fn open(&self, id: &str, settings: &SettingsQuery) -> Reply<Opened> {
        Ok(self.app.open(id, settings.options.clone()).await?)
    }

    /// A comparison with the spans that a filter selects.
    pub(super) async fn open_filtered(
        &self,
        id: &str,
        settings: &SettingsQuery,
        filter: &FilterQuery,
        model: &ModelQuery,
    ) -> Reply<Opened> {
        let mut opened = self.open(id, settings).await?;
        if let Some(selection) = filter.selection()? {
            if !selection.filter.is_about_brackets() {
                let choice = model.choice(&opened);
                opened = self.app.as_labelled(opened, &choice).await?;
            }
            opened.selected = Some(self.app.select_spans(&opened, &model.choice(&opened), selection).await?.into());
        }
        Ok(opened)
    }

    pub(super) async fn open_page(&self, id: &str, params: &Params) -> Reply<Opened> {
        self.open_filtered(id, &params.typed()?, &params.typed()?, &params.for_spans().typed()?).await
    }

    /// Runs work off the async threads.
    pub(super) async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Reply<T> + Send + 'static,
    ) -> Reply<T> {
        self.app.compute(move || Ok(work())).await?
    }

    /// Opens a page's comparison, and works on it off the async threads.
    pub(super) async fn work<T: Send + 'static>(
        &self,
        id: &str,
        params: Params,
        work: impl FnOnce(&Opened, &Params) -> Reply<T> + Send + 'static,
    ) -> Reply<T> {
        let opened = self.open_page(id, &params).await?;
        self.compute(move || work(&opened, &params)).await
    }

    pub(super) async fn sentence(
        &self,
        id: &str,
        number: String,
        settings: &SettingsQuery,
        with_ensemble: bool,
    ) -> Reply<(Opened, SentenceView)> {
        let opened = self.open(id, settings).await?;
        let limits = self.app.limits;
        self.compute(move || Ok((opened.clone(), numbered(&opened.evaluation, &number, with_ensemble, &limits)?))).await
    }

    pub(super) async fn sentence_page(
        &self,
        id: &str,
        number: String,
        params: &Params,
    ) -> Reply<(Opened, SentenceView)> {
        let limits = self.app.limits;
        self.work(id, params.clone(), move |opened, params| {
            // A search for the ensemble's errors is no use without its tree.
            let is_searched = params.get("q").is_some_and(|query| names_ensemble(&opened.evaluation, query));
            let sentence = numbered(&opened.evaluation, &number, is_searched || params.flag("ensemble")?, &limits)?;
            Ok((opened.clone(), params.typed::<TreesQuery>()?.narrowed(sentence, &opened.evaluation.comparison)?))
        })
        .await
    }

    /// A sentence's roles, as the request asks for them. `id` is that of its comparison or link.
    pub(super) async fn roles(
        &self,
        id: &str,
        evaluation: &Evaluation,
        sentence: &SentenceView,
        asked: &RolesQuery,
    ) -> Reply<SentenceRoles> {
        Ok(self.app.roles(id, evaluation, sentence, &asked.options()?).await?)
    }
}
