//! A comparison's systems and files.

use axum::Json;
use axum::extract::{Multipart, Path};
use axum::http::StatusCode;
use axum::response::Response;

use super::bodies;
use super::comparisons::Comparison;
use super::parameters::ComparisonPath;
use crate::app::SystemEdit;
use crate::web::download::attachment;
use crate::web::problem::Reply;
use crate::web::{State, upload};

/// Download a file exactly as it was uploaded
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/files/{name}", operation_id = "download_file",
    params(ComparisonPath, ("name" = String, Path, description = "`gold`, `gold-phrases`, `gold-roles` or a system's name")),
    responses((status = 200, description = "The bytes", body = bodies::File, content_type = "application/octet-stream")))]
pub async fn download(site: State, Path((id, name)): Path<(String, String)>) -> Reply<Response> {
    let file = site.app.download(&id, &name).await?;
    Ok(attachment(&file.name, "application/octet-stream", file.bytes))
}

/// Add systems
#[utoipa::path(post, path = "/api/v1/comparisons/{id}/systems", operation_id = "add_systems", params(ComparisonPath),
    request_body(content = bodies::Systems, content_type = "multipart/form-data"),
    responses((status = 201, description = "The comparison as it is now", body = Comparison)))]
pub async fn add(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    multipart: Multipart,
) -> Reply<(StatusCode, Json<Comparison>)> {
    let form = upload::read(multipart, &site.app.limits).await?;
    Ok((StatusCode::CREATED, Json(Comparison::new(&site.app.add_systems(&id, form.further()?).await?, &site))))
}

/// Give gold to a comparison that has none
#[utoipa::path(post, path = "/api/v1/comparisons/{id}/gold", operation_id = "add_gold", params(ComparisonPath),
    request_body(content = bodies::LateGold, content_type = "multipart/form-data"),
    responses((status = 201, description = "The comparison as it is now", body = Comparison)))]
pub async fn add_gold(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    multipart: Multipart,
) -> Reply<(StatusCode, Json<Comparison>)> {
    let (gold, settings) = upload::read(multipart, &site.app.limits).await?.gold()?;
    Ok((StatusCode::CREATED, Json(Comparison::new(&site.app.add_gold(&id, gold, settings).await?, &site))))
}

/// Rename a system, or give its speed
#[utoipa::path(patch, path = "/api/v1/comparisons/{id}/systems/{name}", operation_id = "edit_system",
    params(ComparisonPath, ("name" = String, Path)), request_body = SystemEdit,
    responses((status = 200, description = "The comparison as it is now", body = Comparison)))]
pub async fn edit(
    site: State,
    Path((id, name)): Path<(String, String)>,
    Json(edit): Json<SystemEdit>,
) -> Reply<Json<Comparison>> {
    Ok(Json(Comparison::new(&site.app.edit_system(&id, &name, edit).await?, &site)))
}

/// Remove a system
#[utoipa::path(delete, path = "/api/v1/comparisons/{id}/systems/{name}", operation_id = "remove_system",
    params(ComparisonPath, ("name" = String, Path)), responses((status = 204, description = "Removed")))]
pub async fn remove(site: State, Path((id, name)): Path<(String, String)>) -> Reply<StatusCode> {
    site.app.remove_system(&id, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Give the parsers' training file, for the breakdown by frequency
#[utoipa::path(post, path = "/api/v1/comparisons/{id}/training", operation_id = "set_training", params(ComparisonPath),
    request_body(content = bodies::Training, content_type = "multipart/form-data"),
    responses((status = 204, description = "Stored, in place of any earlier one")))]
pub async fn set_training(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    multipart: Multipart,
) -> Reply<StatusCode> {
    site.app.set_training(&id, Some(upload::training(multipart, &site.app.limits).await?)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove the training file
#[utoipa::path(delete, path = "/api/v1/comparisons/{id}/training", operation_id = "remove_training", params(ComparisonPath),
    responses((status = 204, description = "Removed")))]
pub async fn remove_training(site: State, Path(ComparisonPath { id }): Path<ComparisonPath>) -> Reply<StatusCode> {
    site.app.set_training(&id, None).await?;
    Ok(StatusCode::NO_CONTENT)
}
