//! The service about itself: its OpenAPI description, the viewer for that, and its health.

use std::sync::Arc;

use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::{Value, json};

use crate::app::Error;
use crate::web::State;
use crate::web::problem::{Problem, Reply};
use crate::web::urls::Urls;

/// The OpenAPI document, which `routes::describe` makes from the list of routes.
#[derive(Clone)]
pub struct Description(pub fn() -> Value);

pub async fn document(site: State, Extension(Description(describe)): Extension<Description>) -> Json<Value> {
    let mut document = describe();
    document["servers"] = json!([{"url": site.urls.path("/")}]);
    Json(document)
}

#[derive(Template)]
#[template(path = "api.html")]
struct Viewer<'a> {
    urls: &'a Urls,
}

pub async fn viewer(site: State) -> Reply<Html<String>> {
    Ok(Html(Viewer { urls: &site.urls }.render().map_err(Error::internal)?))
}

pub async fn viewer_file(Path(name): Path<String>) -> Reply<Response> {
    let name = ["swagger-ui.css", "swagger-ui-bundle.js"]
        .into_iter()
        .find(|known| *known == name)
        .ok_or(Error::NotFound("file"))?;
    let file = utoipa_swagger_ui::serve(name, Arc::default()).ok().flatten().ok_or(Error::NotFound("file"))?;
    Ok(([(CONTENT_TYPE, file.content_type.as_str()), (CACHE_CONTROL, "max-age=86400")], file.bytes.into_owned())
        .into_response())
}

/// Check that the service is ready
#[utoipa::path(get, path = "/healthz", responses((status = 200, description = "Ready", body = String, content_type = "text/plain")))]
pub async fn health(site: State) -> Reply<&'static str> {
    site.app.usage().await?;
    if site.app.is_stuck() {
        return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the workers have taken on nothing for two minutes"));
    }
    Ok("ok\n")
}
