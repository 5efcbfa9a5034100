//! The service about itself: its OpenAPI description, the viewer for that, and its health.

use std::sync::Arc;

use askama::Template;
use axum::Json;
use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Response};
use serde_json::{Value, json};
use utoipa::OpenApi;

use super::{Reply, comparisons, exports, links, previews, report, sentences, spans, systems, tags};
use crate::app::Error;
use crate::web::State;
use crate::web::problem::Details;
use crate::web::routes::{self, Access};
use crate::web::urls::Urls;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Parselens",
        description = "Compare dependency parsers. Every error is `application/problem+json` (RFC 9457).",
        license(name = "Apache-2.0")
    ),
    paths(
        comparisons::create,
        comparisons::list,
        comparisons::show,
        comparisons::edit,
        comparisons::delete,
        systems::download,
        systems::add,
        systems::edit,
        systems::remove,
        report::show,
        report::agreement,
        spans::roles,
        spans::brackets,
        sentences::list,
        sentences::show,
        exports::table,
        exports::chart,
        exports::drawing,
        exports::report,
        exports::conllu,
        exports::ensemble,
        tags::list,
        tags::add,
        tags::remove,
        links::create,
        links::delete,
        previews::create,
        health,
    ),
    components(schemas(Details))
)]
struct Description;

#[cfg(feature = "srl")]
#[derive(OpenApi)]
#[openapi(paths(
    super::roles::models,
    super::roles::show,
    super::roles::job,
    super::roles::start,
    super::roles::cancel
))]
struct RolesDescription;

pub async fn document(site: State) -> Reply<Json<Value>> {
    let description = Description::openapi();
    #[cfg(feature = "srl")]
    let description = description.merge_from(RolesDescription::openapi());
    let mut document = serde_json::to_value(description).map_err(Error::internal)?;
    let problem = json!({
        "description": "422 for refused input, 401 or 403 without the right, 404 for an unknown id, 413 past a limit, 429 or 503 with Retry-After when busy, 507 when there is no room",
        "content": {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Details"}}},
    });
    let paths = document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
    for operation in paths.filter_map(Value::as_object_mut).flat_map(|methods| methods.values_mut()) {
        operation["responses"]["default"] = problem.clone();
        // The tags are the modules' paths.
        operation["tags"] =
            json!([operation["tags"][0].as_str().and_then(|module| module.rsplit("::").next()).unwrap_or("service")]);
    }
    for route in routes::all().into_iter().filter(|route| route.access == Access::Owner) {
        let operation =
            document["paths"].get_mut(route.path).and_then(|path| path.get_mut(route.method.as_str().to_lowercase()));
        // The empty requirement is personal mode's.
        operation.into_iter().for_each(|operation| operation["security"] = json!([{"edit_token": []}, {}]));
    }
    document["components"]["securitySchemes"] = json!({"edit_token": {"type": "http", "scheme": "bearer"}});
    document["servers"] = json!([{"url": site.urls.path("/")}]);
    Ok(Json(document))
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
        .find(|own| *own == name)
        .ok_or(Error::NotFound("file"))?;
    let file = utoipa_swagger_ui::serve(name, Arc::default()).ok().flatten().ok_or(Error::NotFound("file"))?;
    Ok(([(CONTENT_TYPE, file.content_type.as_str()), (CACHE_CONTROL, "max-age=86400")], file.bytes.into_owned())
        .into_response())
}

/// Check that the service is ready
#[utoipa::path(get, path = "/healthz", responses((status = 200, description = "Ready", body = String, content_type = "text/plain")))]
pub async fn health(site: State) -> Reply<&'static str> {
    site.app.usage().await?;
    Ok("ok\n")
}
