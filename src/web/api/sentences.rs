//! `/comparisons/{id}/sentences`

use axum::Json;
use axum::extract::Path;
use serde::Serialize;
use utoipa::ToSchema;

use super::parameters::{ComparisonPath, Query, SentencePath};
use crate::web::State;
use crate::web::problem::Reply;
use crate::web::query::{EnsembleQuery, FilterQuery, ModelQuery, PagingQuery, SettingsQuery};
use parselens_core::eval::query::search::{Item, search};
use parselens_core::eval::query::suggestions;
use parselens_core::eval::view::sentence::SentenceView;

#[derive(Serialize, ToSchema)]
pub struct SentenceList {
    /// Sentences on all pages.
    total: usize,
    /// Words that the search marks in them.
    marked: usize,
    /// The roles or brackets in them that `spans` picks.
    #[serde(skip_serializing_if = "Option::is_none")]
    spans: Option<usize>,
    /// Queries that may have been meant, where `q` has a bare label, tag or system, or a value that no word has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    suggestions: Vec<String>,
    items: Vec<Item>,
}

type ListQuery = Query<(FilterQuery, ModelQuery, PagingQuery, SettingsQuery)>;

/// Search, filter and sort the sentences
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/sentences", operation_id = "list_sentences",
    params(ComparisonPath, ListQuery), responses((status = 200, description = "One page", body = SentenceList)))]
pub async fn list(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((filter, model, paging, settings)): ListQuery,
) -> Reply<Json<SentenceList>> {
    let (offset, limit) = paging.range(50, 1000)?;
    let opened = site.open_filtered(&id, &settings, &filter, &model).await?;
    let filter = filter.resolve(&opened, settings.metric())?;
    site.compute(move || {
        let found = search(&opened.evaluation, &filter)?;
        let page = found.sentences.iter().skip(offset).take(limit);
        let items = page.map(|&sentence| found.item(&opened.evaluation, sentence, filter.metric)).collect();
        let suggestions = filter.query.map(|query| suggestions(&opened.evaluation, &query)).unwrap_or_default();
        let total = found.sentences.len();
        let marked = found.marked;
        let spans = found.spans;
        Ok(Json(SentenceList { total, marked, spans, suggestions, items }))
    })
    .await
}

type ShowQuery = Query<(SettingsQuery, EnsembleQuery)>;

/// Get every tree of a sentence, with verdicts
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/sentences/{n}", operation_id = "get_sentence",
    params(SentencePath, ShowQuery), responses((status = 200, description = "The trees, gold first", body = SentenceView)))]
pub async fn show(
    site: State,
    Path(SentencePath { id, n }): Path<SentencePath>,
    Query((settings, ensemble)): ShowQuery,
) -> Reply<Json<SentenceView>> {
    let (_, sentence) = site.sentence(&id, n, &settings, ensemble.is_wanted()).await?;
    Ok(Json(sentence))
}
