//! What needs the role labeller: its models, one sentence's roles, and the job that labels them all.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;

use super::parameters::{ComparisonPath, Query, SentencePath};
use crate::app::study::JobStatus;
use crate::pipeline::roles::card::ModelList;
use crate::web::State;
use crate::web::problem::Reply;
use crate::web::query::LanguageQuery;
use crate::web::query::{EnsembleQuery, ModelQuery, RolesQuery, SettingsQuery};
use parselens_core::eval::view::roles::SentenceRoles;

/// List the role models
#[utoipa::path(get, path = "/api/v1/models", operation_id = "list_models",
    responses((status = 200, description = "The shipped models, and then the server's own", body = ModelList)))]
pub async fn models(site: State) -> Json<ModelList> {
    Json(ModelList { models: site.app.models() })
}

type ShowQuery = Query<(RolesQuery, SettingsQuery, EnsembleQuery)>;

/// Label the semantic roles on every tree of a sentence
///
/// All trees get the same predicates. A full queue answers 503.
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/sentences/{n}/roles", operation_id = "get_roles",
    params(SentencePath, ShowQuery),
    responses((status = 200, description = "The roles, gold's tree first", body = SentenceRoles)))]
pub async fn show(
    site: State,
    Path(SentencePath { id, n }): Path<SentencePath>,
    Query((roles, settings, ensemble)): ShowQuery,
) -> Reply<Json<SentenceRoles>> {
    let (opened, sentence) = site.sentence(&id, n, &settings, ensemble.is_wanted()).await?;
    Ok(Json(site.roles(&id, &opened.evaluation, &sentence, &roles).await?))
}

/// Get the progress of labelling every sentence
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/roles/job", operation_id = "get_role_job", params(ComparisonPath, ModelQuery),
    responses((status = 200, description = "The job for this model and trust", body = JobStatus)))]
pub async fn job(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((model,)): Query<(ModelQuery,)>,
) -> Reply<Json<JobStatus>> {
    let opened = site.open(&id, &SettingsQuery::default()).await?;
    Ok(Json(site.app.role_job_status(&opened, &model.choice(&opened)).await?))
}

/// Label every sentence on every tree, in the background
///
/// A job that was cancelled goes on from where it stopped, and one that is running or done is left alone.
#[utoipa::path(post, path = "/api/v1/comparisons/{id}/roles/job", operation_id = "start_role_job", params(ComparisonPath, ModelQuery, LanguageQuery),
    responses((status = 202, description = "The job as it is now", body = JobStatus)))]
pub async fn start(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((model, language)): Query<(ModelQuery, LanguageQuery)>,
) -> Reply<(StatusCode, Json<JobStatus>)> {
    let opened = site.open(&id, &SettingsQuery::default()).await?;
    Ok((
        StatusCode::ACCEPTED,
        Json(site.app.start_role_job(&opened, &model.choice(&opened), language.languages()).await?),
    ))
}

/// Cancel the labelling
///
/// What has been labelled stays.
#[utoipa::path(delete, path = "/api/v1/comparisons/{id}/roles/job", operation_id = "cancel_role_job", params(ComparisonPath, ModelQuery),
    responses((status = 200, description = "The job as it is now", body = JobStatus)))]
pub async fn cancel(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((model,)): Query<(ModelQuery,)>,
) -> Reply<Json<JobStatus>> {
    let opened = site.open(&id, &SettingsQuery::default()).await?;
    Ok(Json(site.app.cancel_role_job(&opened, &model.choice(&opened)).await?))
}
