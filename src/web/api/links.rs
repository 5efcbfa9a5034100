//! Links for the playground, exercises and embedded trees.

use std::sync::Arc;

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::parameters::{ComparisonPath, Query};
use crate::app::activity::{Activity, Purpose};
use crate::app::links::LinkContent;
use crate::app::{Error, Opened};
use crate::web::access::Visitor;
use crate::web::problem::Reply;
use crate::web::query::{FilterQuery, ModelQuery, SettingsQuery};
use crate::web::{Site, State};
use parselens_core::eval::query::search::{Filter, search};
use parselens_core::eval::{LabelDetail, Options};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkRequest {
    pub purpose: Purpose,
    /// Counted from 1. Without it, the filter chooses: up to 50 sentences for an exercise, and otherwise the first.
    #[schema(minimum = 1)]
    pub sentence: Option<usize>,
    /// The parser whose tree to start from, to show or to find an error in.
    pub system: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct CreatedLink {
    id: String,
    /// The path to hand out.
    url: String,
    sentences: usize,
    /// Shown only now. A hosted server wants it for deleting the link.
    edit_token: String,
    /// The ids of your open, marked tasks whose gold it gives away. Their further tries are flagged.
    gives_away: Vec<String>,
}

pub async fn copy(site: &Site, filter: Filter, opened: Opened, request: LinkRequest) -> Reply<LinkContent> {
    let copied_from = match (request.purpose, &request.system) {
        (Purpose::Exercise(Activity::FindError), None) => site.app.parsers_of(&opened).await?,
        (Purpose::Exercise(Activity::FindError), Some(_)) => {
            // An exercise ignores subtypes, and so must the choice of a tree with errors.
            let options = Options { labels: Some(LabelDetail::Universal), ..opened.evaluation.options.clone() };
            site.app.open(&opened.record.id, options).await?.evaluation
        }
        _ => Arc::clone(&opened.evaluation),
    };
    site.compute(move || {
        let evaluation = &opened.evaluation;
        let sentences = match request.sentence {
            Some(number) if (1..=evaluation.scored.len()).contains(&number) => vec![number - 1],
            Some(_) => return Err(Error::NotFound("sentence").into()),
            None => search(evaluation, &filter)?.sentences,
        };
        Ok(LinkContent::copy(&copied_from, request.purpose, &sentences, request.system.as_deref())?)
    })
    .await
}

type CreateQuery = Query<(FilterQuery, ModelQuery, SettingsQuery)>;

/// Copy sentences into a link
///
/// The link holds its own copy. It never reveals the comparison, and is deleted with it.
#[utoipa::path(post, path = "/api/v1/comparisons/{id}/links", operation_id = "create_link",
    params(ComparisonPath, CreateQuery), request_body = LinkRequest,
    responses((status = 201, description = "Stored", body = CreatedLink)))]
pub async fn create(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    visitor: Visitor,
    Query((filter, model, settings)): CreateQuery,
    Json(request): Json<LinkRequest>,
) -> Reply<impl IntoResponse> {
    let opened = site.open_filtered(&id, &settings, &filter, &model).await?;
    let filter = filter.resolve(&opened, settings.metric())?;
    let lesson = copy(&site, filter, opened, request).await?;
    let giveaway = site.app.giveaway_of_link(&lesson, Some(&id), &site.giver(&visitor, true)).await?;
    let (browser, cookie) = site.identify(&visitor)?;
    let link = site.app.add_link(&lesson, browser.as_deref(), Some(&id)).await?;
    site.app.note_giveaway(&giveaway).await?;
    let url = site.urls.link(&link.id, lesson.purpose);
    let sentences = lesson.sentences.len();
    Ok((
        StatusCode::CREATED,
        cookie,
        Json(CreatedLink { id: link.id, url, sentences, edit_token: link.edit_token, gives_away: giveaway.tasks }),
    ))
}

/// Delete a link with its copy
#[utoipa::path(delete, path = "/api/v1/links/{link}", operation_id = "delete_link", params(("link" = String, Path)),
    responses((status = 204, description = "Deleted")))]
pub async fn delete(site: State, Path(id): Path<String>) -> Reply<StatusCode> {
    site.app.delete_link(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}
