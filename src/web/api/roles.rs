//! What needs the role labeller: its models, one sentence's roles, and the job that labels them all.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;

use super::{Reply, parameters};
use crate::app::study::JobStatus;
use crate::eval::model_card::ModelList;
use crate::eval::role_view::SentenceRoles;
use crate::web::State;
use crate::web::params::{Params, READER, ROLES};

/// List the role models
#[utoipa::path(get, path = "/api/v1/models", operation_id = "list_models",
    responses((status = 200, description = "The shipped models, and then the server's own", body = ModelList)))]
pub async fn models(site: State) -> Json<ModelList> {
    Json(ModelList { models: site.app.models() })
}

/// Label the semantic roles on every tree of a sentence
///
/// All trees get the same predicates. A full queue answers 503.
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/sentences/{n}/roles", operation_id = "get_roles",
    params(parameters::Id, parameters::Number, parameters::Roles, parameters::Settings, ("ensemble" = Option<bool>, Query, description = "Adds the ensemble's tree"),
        ("causes" = Option<bool>, Query, description = "Finds the wrong arc behind each difference")),
    responses((status = 200, description = "The roles, gold's tree first", body = SentenceRoles)))]
pub async fn show(
    site: State,
    Path((id, number)): Path<(String, String)>,
    params: Params,
) -> Reply<Json<SentenceRoles>> {
    params.allow_settings(&[&ROLES, &["ensemble", "causes"]])?;
    let (opened, sentence) = site.sentence(&id, &number, &params).await?;
    Ok(Json(site.roles(&id, &opened.evaluation, &sentence, &params).await?))
}

/// Get the progress of labelling every sentence
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/roles/job", operation_id = "get_role_job", params(parameters::Id, parameters::Reader),
    responses((status = 200, description = "The job for this model and trust", body = JobStatus)))]
pub async fn job(site: State, Path(id): Path<String>, params: Params) -> Reply<Json<JobStatus>> {
    params.allow(&[&READER])?;
    let opened = site.open(&id, &params).await?;
    Ok(Json(site.app.job_status(&opened, &params.reader(&opened)?).await?))
}

/// Label every sentence on every tree, in the background
///
/// A job that was cancelled goes on from where it stopped, and one that is running or done is left alone.
#[utoipa::path(post, path = "/api/v1/comparisons/{id}/roles/job", operation_id = "start_role_job", params(parameters::Id, parameters::Reader),
    responses((status = 202, description = "The job as it is now", body = JobStatus)))]
pub async fn start(site: State, Path(id): Path<String>, params: Params) -> Reply<(StatusCode, Json<JobStatus>)> {
    params.allow(&[&READER])?;
    let opened = site.open(&id, &params).await?;
    Ok((StatusCode::ACCEPTED, Json(site.app.start_job(&opened, &params.reader(&opened)?).await?)))
}

/// Cancel the labelling
///
/// What has been labelled stays.
#[utoipa::path(delete, path = "/api/v1/comparisons/{id}/roles/job", operation_id = "cancel_role_job", params(parameters::Id, parameters::Reader),
    responses((status = 200, description = "The job as it is now", body = JobStatus)))]
pub async fn cancel(site: State, Path(id): Path<String>, params: Params) -> Reply<Json<JobStatus>> {
    params.allow(&[&READER])?;
    let opened = site.open(&id, &params).await?;
    Ok(Json(site.app.cancel_job(&opened, &params.reader(&opened)?).await?))
}
