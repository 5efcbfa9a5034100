//! The built-in parser: its list, texts parsed at once, and the job that adds it to a comparison.

use axum::Json;
use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;

use super::parameters::{ComparisonPath, Query};
use crate::app::jobs::{ParseJob, ParseJobRequest};
use crate::app::parsing::{ParseRequest, Parsed};
use crate::pipeline::parse::card::ParserList;
use crate::web::State;
use crate::web::problem::{Problem, Reply};

/// List the parsers
#[utoipa::path(get, path = "/api/v1/parsers", operation_id = "list_parsers",
    responses((status = 200, description = "The default parser first", body = ParserList)))]
pub async fn parsers(site: State) -> Json<ParserList> {
    Json(ParserList { parsers: site.app.parsers() })
}

/// Parse a text
///
/// It gives words, tags, a dependency tree, a phrase tree and roles, and stores nothing. A full queue answers 503.
#[utoipa::path(post, path = "/api/v1/parses", operation_id = "parse_text", request_body = ParseRequest,
    responses((status = 200, description = "The sentences", body = Parsed)))]
pub async fn create(site: State, _: Query<()>, Json(request): Json<ParseRequest>) -> Reply<Json<Parsed>> {
    Ok(Json(site.app.parse(request).await?))
}

/// Add the built-in parser as a system, in the background
#[utoipa::path(post, path = "/api/v1/comparisons/{id}/parses", operation_id = "start_parse_job", params(ComparisonPath),
    request_body = Option<ParseJobRequest>, responses((status = 202, description = "The job as it is now", body = ParseJob)))]
pub async fn start(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    _: Query<()>,
    body: Bytes,
) -> Reply<(StatusCode, Json<ParseJob>)> {
    let request = if body.is_empty() { Ok(ParseJobRequest::default()) } else { serde_json::from_slice(&body) };
    let request = request.map_err(|fault| Problem::invalid(format!("the body must be empty or JSON: {fault}")))?;
    Ok((StatusCode::ACCEPTED, Json(site.app.start_parse_job(&id, request).await?)))
}

/// Get the progress of the built-in parser
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/parses", operation_id = "get_parse_job", params(ComparisonPath),
    responses((status = 200, description = "The latest job since the server started", body = ParseJob)))]
pub async fn job(site: State, Path(ComparisonPath { id }): Path<ComparisonPath>) -> Reply<Json<ParseJob>> {
    Ok(Json(site.app.parse_job(&id).await?))
}

/// Cancel the built-in parser's job
#[utoipa::path(delete, path = "/api/v1/comparisons/{id}/parses", operation_id = "cancel_parse_job", params(ComparisonPath),
    responses((status = 200, description = "The job as it is now", body = ParseJob)))]
pub async fn cancel(site: State, Path(ComparisonPath { id }): Path<ComparisonPath>) -> Reply<Json<ParseJob>> {
    Ok(Json(site.app.cancel_parse_job(&id).await?))
}
