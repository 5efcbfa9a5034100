//! `/comparisons/{id}/report` and `/agreement`, and `/reports`

use axum::Json;
use axum::extract::{Multipart, Path};
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use super::bodies;
use super::parameters::{ComparisonPath, Query};
use crate::pipeline::aids;
use crate::web::open::require_scores;
use crate::web::problem::{Problem, Reply};
use crate::web::query::system;
use crate::web::query::{SettingsQuery, items, parsed};
use crate::web::{State, upload};
use parselens_core::corpus::Choice;
use parselens_core::eval::AgreementReport;
use parselens_core::eval::analysis::facet::Facet;
use parselens_core::eval::{Analysed, Interest, Measure};
use parselens_core::eval::{Report, Section};

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct SectionsQuery {
    /// Further sections, with commas between.
    #[serde(deserialize_with = "sections")]
    #[param(inline, explode = false)]
    include: Option<Vec<Section>>,
    /// Breakdowns by only these, with commas between.
    #[serde(deserialize_with = "facets")]
    #[param(inline, explode = false)]
    by: Option<Vec<Facet>>,
    /// The pair for the kinds of error and the breakdowns' differences; the leader and the runner-up unless given.
    first: Option<String>,
    second: Option<String>,
}

impl SectionsQuery {
    fn report(&self, evaluation: &Analysed, measure: Measure) -> Reply<Json<Report>> {
        let facets = self.by.as_deref().unwrap_or_default();
        for &facet in facets {
            aids::check_facet(evaluation, facet).map_err(|why| Problem::of_parameter("by", why))?;
        }
        let pair = match (
            system("first", self.first.as_deref(), evaluation)?,
            system("second", self.second.as_deref(), evaluation)?,
        ) {
            (Some(first), Some(second)) => Some([first, second]),
            (None, None) => None,
            _ => return Err(Problem::invalid("first and second go together")),
        };
        Ok(Json(Report::about(
            evaluation,
            self.include.as_deref().unwrap_or_default(),
            measure,
            Interest { pair, facets },
        )))
    }
}

fn facets<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Vec<Facet>>, D::Error> {
    const MOST: usize = 20;
    parsed(value, |list| match items(list).nth(MOST) {
        Some(_) => Err(format!("give {MOST} at most")),
        None => items(list).map(Facet::parse).collect(),
    })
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
    require_scores(&opened)?;
    site.compute(move || sections.report(&opened.evaluation, settings.measure())).await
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
    site.compute(move || sections.report(&evaluation, settings.measure())).await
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
