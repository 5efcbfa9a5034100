//! `/comparisons/{id}/roles` and `/brackets`: the reports on spans.

use axum::Json;
use axum::extract::Path;
use serde::Serialize;
use utoipa::ToSchema;

use super::parameters::{ComparisonPath, Query};
use crate::app::Opened;
use crate::app::study::JobStatus;
use crate::web::State;
use crate::web::problem::{Problem, Reply};
use crate::web::query::{ModelQuery, SettingsQuery};
use parselens_core::eval::roles::study::report::StudyReport;
use parselens_core::eval::spans::brackets::{self, BracketReport};

#[derive(Serialize, ToSchema)]
pub struct RolesReply {
    job: JobStatus,
    #[serde(flatten)]
    report: StudyReport,
}

type RolesQuery = Query<(ModelQuery, SettingsQuery)>;

/// Get each system's role scores, and what its errors cost
///
/// It covers uploaded roles at once, and the trees as far as the job has labelled them. It is the document that
/// `parselens srl compare --format json` prints, with the job beside it.
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/roles", operation_id = "get_role_report",
    params(ComparisonPath, RolesQuery),
    responses((status = 200, description = "The report so far", body = RolesReply)))]
pub async fn roles(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((model, settings)): RolesQuery,
) -> Reply<Json<RolesReply>> {
    let opened = site.open(&id, &settings).await?;
    let choice = model.choice(&opened);
    let (job, report) = site.app.study(&site.app.as_labelled(opened, &choice).await?, &choice).await?;
    Ok(Json(RolesReply { job, report: (*report).clone() }))
}

pub fn bracket_report(opened: &Opened) -> Reply<BracketReport> {
    brackets::report(&opened.evaluation)
        .ok_or_else(|| Problem::invalid("bracket scores need two files of phrase trees"))
}

/// Get the labelled bracket scores of the phrase trees
///
/// It is the document that `parselens brackets --format json` prints.
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/brackets", operation_id = "get_brackets", params(ComparisonPath, SettingsQuery),
    responses((status = 200, description = "The report", body = BracketReport)))]
pub async fn brackets(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((settings,)): Query<(SettingsQuery,)>,
) -> Reply<Json<BracketReport>> {
    let opened = site.open(&id, &settings).await?;
    site.compute(move || bracket_report(&opened).map(Json)).await
}
