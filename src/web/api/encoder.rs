//! The encoder that the larger models need.

use axum::Json;
use axum::http::StatusCode;

use super::parameters::Query;
use crate::app::jobs::EncoderStatus;
use crate::web::State;
use crate::web::problem::Reply;

/// Get the state of the encoder's download
///
/// Only in personal mode.
#[utoipa::path(get, path = "/api/v1/encoder", operation_id = "get_encoder",
    responses((status = 200, description = "The download as it is now", body = EncoderStatus)))]
pub async fn show(site: State, _: Query<()>) -> Reply<Json<EncoderStatus>> {
    Ok(Json(site.app.encoder().await?))
}

/// Download the encoder, in the background
///
/// Only in personal mode. The models `large` and `roberta` need it.
#[utoipa::path(post, path = "/api/v1/encoder", operation_id = "fetch_encoder",
    responses((status = 202, description = "The download as it is now", body = EncoderStatus)))]
pub async fn fetch(site: State, _: Query<()>) -> Reply<(StatusCode, Json<EncoderStatus>)> {
    Ok((StatusCode::ACCEPTED, Json(site.app.fetch_encoder().await?)))
}
