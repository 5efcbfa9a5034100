//! The owner's side of tasks.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;

use super::entries::links_of_roster;
use super::parameters::{ComparisonPath, Query, TaskPath};
use super::submissions::Described;
use crate::app::tasks::{Giveaway, Request, RuleChanges, Task};
use crate::web::access::Visitor;
use crate::web::problem::Reply;
use crate::web::{Site, State, stored};

async fn described(site: &Site, task: Task, giveaway: Giveaway) -> Reply<Described> {
    let mut described = Described::new(site, &task.record.id).await?;
    described.roster = Some(links_of_roster(site, &task).await?);
    described.gives_away = Some(giveaway.tasks);
    described.settings = task.rules.settings;
    Ok(described)
}

fn request(site: &Site, visitor: &Visitor, changes: RuleChanges) -> Reply<Request> {
    let settings = changes.settings.as_deref().map(stored::parse).transpose()?;
    Ok(Request { changes, settings, seen: None, giver: site.giver(visitor, true) })
}

/// Make a task
///
/// What is handed in becomes a system of the comparison, which may hold gold alone. The task never gives away its id.
#[utoipa::path(post, path = "/api/v1/comparisons/{id}/tasks", operation_id = "create_task", params(ComparisonPath), request_body = RuleChanges,
    responses((status = 201, description = "Stored", body = Described)))]
pub async fn create(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    visitor: Visitor,
    _: Query<()>,
    Json(changes): Json<RuleChanges>,
) -> Reply<impl IntoResponse> {
    let (task, giveaway) = site.app.create_task(&id, request(&site, &visitor, changes)?).await?;
    Ok((
        StatusCode::CREATED,
        [(LOCATION, site.urls.task_api(&task.record.id, ""))],
        Json(described(&site, task, giveaway).await?),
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
    visitor: Visitor,
    _: Query<()>,
    Json(changes): Json<RuleChanges>,
) -> Reply<Json<Described>> {
    let (task, giveaway) = site.app.edit_task(&task, request(&site, &visitor, changes)?).await?;
    Ok(Json(described(&site, task, giveaway).await?))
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
