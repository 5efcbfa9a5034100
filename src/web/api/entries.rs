//! What the owner of a task sees of its participants, and does with their tries.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Serialize;
use utoipa::ToSchema;

use super::bodies;
use super::exports::{TableFormat, table_download};
use super::parameters::{Query, TaskPath};
use crate::app::TryRecord;
use crate::app::tasks::{Entry, Invited, Task};
use crate::web::download::attachment;
use crate::web::problem::Reply;
use crate::web::{Site, State};

fn time(second: i64) -> String {
    jiff::Timestamp::from_second(second).unwrap_or_default().to_string()
}

#[derive(Serialize, ToSchema)]
#[schema(as = Entry)]
pub struct TaskEntry {
    name: String,
    /// The metric's percentage for the try that counts.
    score: f64,
    tries: u32,
    #[schema(format = DateTime)]
    handed_in_at: String,
    /// Its name among the comparison's systems, or `null` if it is not one of those shown.
    system: Option<String>,
    /// Whether that try came after the owner gave gold away.
    is_flagged: bool,
}

#[derive(Serialize, ToSchema)]
pub struct EntryList {
    total: usize,
    items: Vec<TaskEntry>,
}

/// List a task's entries
#[utoipa::path(get, path = "/api/v1/tasks/{task}/entries", operation_id = "list_entries", params(TaskPath),
    responses((status = 200, description = "All of them, best first", body = EntryList)))]
pub async fn list(site: State, Path(TaskPath { task }): Path<TaskPath>, _: Query<()>) -> Reply<Json<EntryList>> {
    let entry = |Entry { record, system }| TaskEntry {
        name: record.name,
        score: record.score,
        tries: record.tries,
        handed_in_at: time(record.handed_in_at),
        system,
        is_flagged: record.is_flagged,
    };
    let entries = site.app.entries(&site.app.task(&task).await?).await?;
    Ok(Json(EntryList { total: entries.len(), items: entries.into_iter().map(entry).collect() }))
}

/// Download the marks as CSV
#[utoipa::path(get, path = "/api/v1/tasks/{task}/marks", operation_id = "export_marks", params(TaskPath),
    responses((status = 200, description = "A row for each entry", body = String, content_type = "text/csv")))]
pub async fn marks(site: State, Path(TaskPath { task }): Path<TaskPath>, _: Query<()>) -> Reply<Response> {
    let task = site.app.task(&task).await?;
    let signature = task.rules.options()?.resolve(false).signature();
    Ok(table_download("marks", &task.marks(&site.app.entries(&task).await?), &signature, TableFormat::Csv))
}

/// Download the try that counts, exactly as it was handed in
#[utoipa::path(get, path = "/api/v1/tasks/{task}/entries/{name}", operation_id = "download_entry", params(TaskPath, ("name" = String, Path)),
    responses((status = 200, description = "The bytes", body = bodies::File, content_type = "application/octet-stream")))]
pub async fn file(site: State, Path((task, name)): Path<(String, String)>) -> Reply<Response> {
    let file = site.app.try_file(&site.app.task(&task).await?, &name, None).await?;
    Ok(attachment(&file.name, "application/octet-stream", file.bytes))
}

/// Remove an entry with all its tries
#[utoipa::path(delete, path = "/api/v1/tasks/{task}/entries/{name}", operation_id = "remove_entry", params(TaskPath, ("name" = String, Path)),
    responses((status = 204, description = "Removed; the name is free again")))]
pub async fn remove(site: State, Path((task, name)): Path<(String, String)>) -> Reply<StatusCode> {
    site.app.remove_entry(&site.app.task(&task).await?, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
pub struct Try {
    /// Counted from 1.
    number: u32,
    score: f64,
    #[schema(format = DateTime)]
    handed_in_at: String,
    /// Whether it gives the mark.
    counts: bool,
    /// Whether it came after the owner gave gold away.
    is_flagged: bool,
}

#[derive(Serialize, ToSchema)]
pub struct TryList {
    items: Vec<Try>,
}

/// List an entry's tries
#[utoipa::path(get, path = "/api/v1/tasks/{task}/entries/{name}/tries", operation_id = "list_tries", params(TaskPath, ("name" = String, Path)),
    responses((status = 200, description = "Latest first", body = TryList)))]
pub async fn tries(site: State, Path((task, name)): Path<(String, String)>, _: Query<()>) -> Reply<Json<TryList>> {
    let described = |TryRecord { number, handed_in_at, score, is_flagged, counts }| Try {
        number,
        score,
        handed_in_at: time(handed_in_at),
        counts,
        is_flagged,
    };
    let tries = site.app.tries(&site.app.task(&task).await?, &name).await?;
    Ok(Json(TryList { items: tries.into_iter().map(described).collect() }))
}

/// Download a try exactly as it was handed in
#[utoipa::path(get, path = "/api/v1/tasks/{task}/entries/{name}/tries/{n}", operation_id = "download_try",
    params(TaskPath, ("name" = String, Path), ("n" = u32, Path)),
    responses((status = 200, description = "The bytes", body = bodies::File, content_type = "application/octet-stream")))]
pub async fn try_file(site: State, Path((task, name, number)): Path<(String, String, u32)>) -> Reply<Response> {
    let file = site.app.try_file(&site.app.task(&task).await?, &name, Some(number)).await?;
    Ok(attachment(&file.name, "application/octet-stream", file.bytes))
}

/// Make an earlier try the one that counts
#[utoipa::path(post, path = "/api/v1/tasks/{task}/entries/{name}/tries/{n}/restore", operation_id = "restore_try",
    params(TaskPath, ("name" = String, Path), ("n" = u32, Path)),
    responses((status = 204, description = "It counts until another is handed in")))]
pub async fn restore(site: State, Path((task, name, number)): Path<(String, String, u32)>) -> Reply<StatusCode> {
    site.app.restore_try(&site.app.task(&task).await?, &name, number).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
pub struct PrivateLink {
    name: String,
    /// A program sends it as `Authorization: Bearer`.
    token: String,
    /// The path for a browser.
    url: String,
    tries: u32,
}

impl PrivateLink {
    fn new(site: &Site, task: &Task, Invited { name, token, tries }: Invited) -> Self {
        Self { url: site.urls.private(&task.record.id, &token), name, token, tries }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Roster {
    items: Vec<PrivateLink>,
}

pub(super) async fn links_of_roster(site: &Site, task: &Task) -> Reply<Vec<PrivateLink>> {
    Ok(site.app.roster(task).await?.into_iter().map(|invited| PrivateLink::new(site, task, invited)).collect())
}

/// List the private links of those on the roster
#[utoipa::path(get, path = "/api/v1/tasks/{task}/roster", operation_id = "get_roster", params(TaskPath),
    responses((status = 200, description = "In the roster's order", body = Roster)))]
pub async fn roster(site: State, Path(TaskPath { task }): Path<TaskPath>, _: Query<()>) -> Reply<Json<Roster>> {
    Ok(Json(Roster { items: links_of_roster(&site, &site.app.task(&task).await?).await? }))
}

/// Give a participant a new private link
///
/// The old one stops working. Their tries and their unfinished work stay theirs.
#[utoipa::path(post, path = "/api/v1/tasks/{task}/entries/{name}/token", operation_id = "replace_token", params(TaskPath, ("name" = String, Path)),
    responses((status = 200, description = "The new link", body = PrivateLink)))]
pub async fn replace_token(site: State, Path((task, name)): Path<(String, String)>) -> Reply<Json<PrivateLink>> {
    let task = site.app.task(&task).await?;
    Ok(Json(PrivateLink::new(&site, &task, site.app.replace_token(&task, &name).await?)))
}
