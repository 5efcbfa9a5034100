//! `/comparisons/{id}/report` and `/agreement`, and `/reports`

use axum::Json;
use axum::extract::{Multipart, Path};
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use super::bodies;
use super::parameters::{ComparisonPath, Query};
use crate::web::open::require_scores;
use crate::web::problem::{Problem, Reply};
use crate::web::query::{SettingsQuery, items, parsed};
use crate::web::{State, upload};
use parselens_core::corpus::Choice;
use parselens_core::eval::AgreementReport;
use parselens_core::eval::{Report, Section};

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct SectionsQuery {
    /// Further sections, with commas between.
    #[serde(deserialize_with = "sections")]
    #[param(inline, explode = false)]
    include: Option<Vec<Section>>,
}

fn sections<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Vec<Section>>, D::Error> {
    parsed(value, |list| items(list).map(Section::parse).collect::<Result<_, _>>())
}

type ShowQuery = Query<(SettingsQuery, SectionsQuery)>;

/// Get the scores, oracles and significance tests
///
/// It is the document that `parselens eval --format json` prints.
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/report", operation_id = "get_report",
    params(ComparisonPath, ShowQuery),
    responses((status = 200, description = "The report", body = Report)))]
pub async fn show(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((settings, sections)): ShowQuery,
) -> Reply<Json<Report>> {
    let opened = site.open(&id, &settings).await?;
    let sections = sections.include.unwrap_or_default();
    require_scores(&opened)?;
    site.compute(move || Ok(Json(Report::new(&opened.evaluation, &sections, settings.measure())))).await
}

/// Score an upload, and store nothing
///
/// The parameters are a report's. The parts `name` and `settings`, which are for pages, have no effect.
#[utoipa::path(post, path = "/api/v1/reports", operation_id = "create_report", params(ShowQuery),
    request_body(content = bodies::Upload, content_type = "multipart/form-data"),
    responses((status = 200, description = "The report", body = Report)))]
pub async fn create(site: State, Query((settings, sections)): ShowQuery, multipart: Multipart) -> Reply<Json<Report>> {
    let new = upload::read(multipart, &site.app.limits).await?.parsed(&site.app).await?;
    let evaluation = site.app.evaluate(new.upload, settings.options.clone()).await?;
    if !evaluation.comparison.has_scores() {
        return Err(Problem::invalid("a report needs gold's dependency trees, and at least one parser's"));
    }
    let sections = sections.include.unwrap_or_default();
    site.compute(move || Ok(Json(Report::new(&evaluation, &sections, settings.measure())))).await
}

/// Get how often each pair of systems agrees
///
/// It needs no gold file.
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/agreement", operation_id = "get_agreement", params(ComparisonPath, SettingsQuery),
    responses((status = 200, description = "Each pair in the order given", body = AgreementReport)))]
pub async fn agreement(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((settings,)): Query<(SettingsQuery,)>,
) -> Reply<Json<AgreementReport>> {
    let opened = site.open(&id, &settings).await?;
    site.compute(move || Ok(Json(AgreementReport::new(&opened.evaluation, settings.metric())))).await
}
