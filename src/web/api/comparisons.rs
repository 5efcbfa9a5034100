//! `/comparisons`

use axum::Json;
use axum::extract::{Multipart, Path};
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::bodies;
use super::parameters::{ComparisonPath, Query};
use crate::app::{self, FileRecord, Record};
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::problem::Reply;
use crate::web::query::PagingQuery;
use crate::web::{Site, State, stored, upload};
use parselens_core::corpus::Kind;
use parselens_core::eval::judge::aids::Constructions;
use parselens_core::formats::Layout;

#[derive(Serialize, ToSchema)]
pub struct StoredFile {
    pub name: String,
    /// The name that it was uploaded under.
    pub file: String,
    pub kind: Kind,
    pub bytes: i64,
    /// How a file of dependencies is read.
    pub layout: Option<Layout>,
    pub words_per_second: Option<f64>,
}

#[derive(Serialize, ToSchema)]
pub struct Comparison {
    pub id: String,
    pub name: String,
    /// The path of its overview page.
    pub url: String,
    #[schema(format = DateTime)]
    pub created_at: String,
    /// When the server will delete it, if it is set to.
    #[schema(format = DateTime)]
    pub expires_at: Option<String>,
    /// The query string that its pages start from. A request to the API that names no setting gets it too.
    pub settings: String,
    pub gold: Option<StoredFile>,
    pub gold_phrases: Option<StoredFile>,
    pub gold_roles: Option<StoredFile>,
    pub systems: Vec<StoredFile>,
}

impl Comparison {
    pub fn new(record: &Record, site: &Site) -> Self {
        let stored = |file: &FileRecord| StoredFile {
            name: file.name.clone(),
            file: file.file_name.clone(),
            kind: file.kind,
            bytes: file.size,
            layout: serde_json::from_str(&file.layout).ok(),
            words_per_second: file.words_per_second,
        };
        let gold = |kind: Kind| record.files.iter().find(|file| file.is_gold && file.kind == kind).map(stored);
        Self {
            id: record.id.clone(),
            name: record.name.clone(),
            url: site.urls.page(&record.id, "", &Params::default()),
            created_at: jiff::Timestamp::from_second(record.created_at).unwrap_or_default().to_string(),
            expires_at: site.app.expiry(record.created_at).map(|time| time.to_string()),
            settings: record.settings.clone(),
            gold: gold(Kind::Dependencies),
            gold_phrases: gold(Kind::Phrases),
            gold_roles: gold(Kind::Roles),
            systems: record.files.iter().filter(|file| !file.is_gold).map(stored).collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Created {
    #[serde(flatten)]
    comparison: Comparison,
    /// Shown only now. A hosted server wants it for any change, as `Authorization: Bearer`.
    edit_token: String,
}

#[derive(Serialize, ToSchema)]
pub struct ComparisonList {
    total: usize,
    items: Vec<Comparison>,
}

/// Upload gold and the systems' outputs, or a text
///
/// Either every file is accepted and stored, or none is.
#[utoipa::path(post, path = "/api/v1/comparisons", operation_id = "create_comparison",
    request_body(content = bodies::Upload, content_type = "multipart/form-data"),
    responses((status = 201, description = "Stored", body = Created)))]
pub async fn create(site: State, visitor: Visitor, _: Query<()>, multipart: Multipart) -> Reply<impl IntoResponse> {
    let new = upload::read(multipart, &site.app.limits).await?.parsed(&site.app).await?;
    let (browser, cookie) = site.identify(&visitor)?;
    let created = site.app.create(new, browser.as_deref()).await?;
    let location = site.urls.api(&created.record.id, "", &Params::default());
    Ok((
        StatusCode::CREATED,
        [(LOCATION, location)],
        cookie,
        Json(Created { comparison: Comparison::new(&created.record, &site), edit_token: created.edit_token }),
    ))
}

/// List the comparisons, newest first
///
/// A hosted server answers 403.
#[utoipa::path(get, path = "/api/v1/comparisons", operation_id = "list_comparisons", params(PagingQuery),
    responses((status = 200, description = "One page", body = ComparisonList)))]
pub async fn list(site: State, Query((paging,)): Query<(PagingQuery,)>) -> Reply<Json<ComparisonList>> {
    let (offset, limit) = paging.range(50, 1000)?;
    let (total, records) = site.app.list(None, offset, limit).await?;
    Ok(Json(ComparisonList { total, items: records.iter().map(|record| Comparison::new(record, &site)).collect() }))
}

/// Get a comparison's name and files
#[utoipa::path(get, path = "/api/v1/comparisons/{id}", operation_id = "get_comparison", params(ComparisonPath),
    responses((status = 200, description = "The comparison", body = Comparison)))]
pub async fn show(site: State, Path(ComparisonPath { id }): Path<ComparisonPath>) -> Reply<Json<Comparison>> {
    Ok(Json(Comparison::new(&site.app.find(&id).await?, &site)))
}

/// Fields that are left out stay as they are.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    #[schema(min_length = 1, max_length = 100)]
    name: Option<String>,
    /// A query string such as `preset=ud`, or nothing for the defaults. `official` is `preset=ud` if gold is UD's.
    settings: Option<String>,
    /// Queries about gold, by name, for the breakdown by construction. With none, it has a few usual ones.
    #[schema(value_type = Option<HashMap<String, String>>)]
    constructions: Option<Constructions>,
}

/// Rename a comparison, or change the settings that its pages start from
#[utoipa::path(patch, path = "/api/v1/comparisons/{id}", operation_id = "edit_comparison", params(ComparisonPath), request_body = Edit,
    responses((status = 200, description = "The comparison as it is now", body = Comparison)))]
pub async fn edit(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Json(edit): Json<Edit>,
) -> Reply<Json<Comparison>> {
    let edit = app::Edit {
        name: edit.name,
        settings: edit.settings.as_deref().map(stored::parse).transpose()?,
        constructions: edit.constructions,
    };
    Ok(Json(Comparison::new(&site.app.edit(&id, edit).await?, &site)))
}

/// Delete a comparison with its files and tags
#[utoipa::path(delete, path = "/api/v1/comparisons/{id}", operation_id = "delete_comparison", params(ComparisonPath),
    responses((status = 204, description = "Deleted")))]
pub async fn delete(site: State, Path(ComparisonPath { id }): Path<ComparisonPath>) -> Reply<StatusCode> {
    site.app.delete(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}
