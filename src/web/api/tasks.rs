//! The owner's side of tasks.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use super::bodies;
use super::exports::{TableFormat, table_download};
use super::parameters::{ComparisonPath, Query, TaskPath};
use super::submissions::Described;
use crate::app::EntryRecord;
use crate::app::tasks::{RuleChanges, Task};
use crate::web::download::attachment;
use crate::web::problem::Reply;
use crate::web::{Site, State, stored};

async fn described(site: &Site, task: Task) -> Reply<Described> {
    let mut described = Described::new(site, &task.record.id).await?;
    described.settings = task.rules.settings;
    Ok(described)
}

/// Make a task
///
/// What is handed in becomes a system of the comparison, which may hold gold alone. The task never gives away its id.
#[utoipa::path(post, path = "/api/v1/comparisons/{id}/tasks", operation_id = "create_task", params(ComparisonPath), request_body = RuleChanges,
    responses((status = 201, description = "Stored", body = Described)))]
pub async fn create(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    _: Query<()>,
    Json(changes): Json<RuleChanges>,
) -> Reply<impl IntoResponse> {
    let settings = changes.settings.as_deref().map(stored::parse).transpose()?;
    let task = site.app.create_task(&id, changes, settings).await?;
    Ok((
        StatusCode::CREATED,
        [(LOCATION, site.urls.task_api(&task.record.id, ""))],
        Json(described(&site, task).await?),
    ))
}

#[derive(Serialize, ToSchema)]
pub struct TaskSummary {
    id: String,
    /// The path of the participants' page.
    url: String,
    title: Option<String>,
    entries: usize,
}

#[derive(Serialize, ToSchema)]
pub struct TaskList {
    items: Vec<TaskSummary>,
}

/// List a comparison's tasks
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/tasks", operation_id = "list_tasks", params(ComparisonPath),
    responses((status = 200, description = "Newest first", body = TaskList)))]
pub async fn list(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    _: Query<()>,
) -> Reply<Json<TaskList>> {
    let tasks = site.app.list_tasks(Some(&site.app.find(&id).await?.id), None, [0, usize::MAX]).await?;
    let summary = |Task { record, rules }| TaskSummary {
        url: site.urls.task(&record.id, ""),
        id: record.id,
        title: rules.title,
        entries: record.entries,
    };
    Ok(Json(TaskList { items: tasks.into_iter().map(summary).collect() }))
}

/// Change a task's rules, or close, reopen or reveal it
///
/// Once it has an entry, its `answer`, `input`, `settings` and `metric` are fixed.
#[utoipa::path(patch, path = "/api/v1/tasks/{task}", operation_id = "edit_task", params(TaskPath), request_body = RuleChanges,
    responses((status = 200, description = "The task as it is now", body = Described)))]
pub async fn edit(
    site: State,
    Path(TaskPath { task }): Path<TaskPath>,
    _: Query<()>,
    Json(changes): Json<RuleChanges>,
) -> Reply<Json<Described>> {
    let settings = changes.settings.as_deref().map(stored::parse).transpose()?;
    Ok(Json(described(&site, site.app.edit_task(&task, changes, settings).await?).await?))
}

/// Delete a task with its marks
///
/// The entries that are systems of its comparison stay there.
#[utoipa::path(delete, path = "/api/v1/tasks/{task}", operation_id = "delete_task", params(TaskPath),
    responses((status = 204, description = "Deleted")))]
pub async fn delete(site: State, Path(TaskPath { task }): Path<TaskPath>) -> Reply<StatusCode> {
    site.app.delete_task(&task).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
#[schema(as = Entry)]
pub struct TaskEntry {
    name: String,
    /// The metric's percentage for the latest try.
    score: f64,
    tries: u32,
    #[schema(format = DateTime)]
    handed_in_at: String,
    /// Its name among the comparison's systems, or `null` if it is not one of those shown.
    system: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct EntryList {
    total: usize,
    items: Vec<TaskEntry>,
}

/// List a task's entries
#[utoipa::path(get, path = "/api/v1/tasks/{task}/entries", operation_id = "list_entries", params(TaskPath),
    responses((status = 200, description = "All of them, best first", body = EntryList)))]
pub async fn entries(site: State, Path(TaskPath { task }): Path<TaskPath>, _: Query<()>) -> Reply<Json<EntryList>> {
    let entry = |EntryRecord { name, score, tries, handed_in_at, system, .. }| {
        let handed_in_at = jiff::Timestamp::from_second(handed_in_at).unwrap_or_default().to_string();
        TaskEntry { name, score, tries, handed_in_at, system }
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

/// Download an entry's latest try exactly as it was handed in
#[utoipa::path(get, path = "/api/v1/tasks/{task}/entries/{name}", operation_id = "download_entry", params(TaskPath, ("name" = String, Path)),
    responses((status = 200, description = "The bytes", body = bodies::File, content_type = "application/octet-stream")))]
pub async fn entry_file(site: State, Path((task, name)): Path<(String, String)>) -> Reply<Response> {
    let file = site.app.entry_file(&site.app.task(&task).await?, &name).await?;
    Ok(attachment(&file.name, "application/octet-stream", file.bytes))
}

/// Remove an entry with its system
#[utoipa::path(delete, path = "/api/v1/tasks/{task}/entries/{name}", operation_id = "remove_entry", params(TaskPath, ("name" = String, Path)),
    responses((status = 204, description = "Removed; the name is free again")))]
pub async fn remove_entry(site: State, Path((task, name)): Path<(String, String)>) -> Reply<StatusCode> {
    site.app.remove_entry(&site.app.task(&task).await?, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}
