//! `/suites`

use axum::Json;
use axum::extract::{Multipart, Path};
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::bodies;
use super::exports::{ChartOptions, TableFormat, image, table_download};
use super::parameters::Query;
use crate::app::Error;
use crate::app::suites::{StoredSuite, SuiteEdit};
use crate::pipeline::suite::{Grid, write_groups};
use crate::web::access::Visitor;
use crate::web::download::{TEXT, attachment};
use crate::web::params::Params;
use crate::web::problem::Problem;
use crate::web::problem::Reply;
use crate::web::query::{PagingQuery, SettingsQuery};
use crate::web::suite_query::{MissingQuery, ViewQuery};
use crate::web::{Site, State, stored, suite_report_page, suite_upload};
use parselens_core::corpus::Choice;
use parselens_core::eval::suite::report::SuiteReport;
use parselens_core::eval::suite::{Groups, Missing, Suite};
use parselens_core::render::suite::SuiteTable;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SuitePath {
    /// The suite's id.
    id: String,
}

#[derive(Serialize, ToSchema)]
pub struct StoredTreebank {
    name: String,
    /// The id of its comparison, which the routes under `/comparisons` can read.
    comparison: String,
}

#[derive(Serialize, ToSchema)]
pub struct StoredSystem {
    name: String,
    /// Each run's name in the treebanks' comparisons.
    runs: Vec<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Suite)]
pub struct Described {
    id: String,
    name: String,
    /// The path of its page.
    url: String,
    #[schema(format = DateTime)]
    created_at: String,
    /// When the server will delete it, if it is set to.
    #[schema(format = DateTime)]
    expires_at: Option<String>,
    /// The query string that its page starts from. A request to the API that names no setting gets it too.
    settings: String,
    treebanks: Vec<StoredTreebank>,
    systems: Vec<StoredSystem>,
    /// Each group's treebanks.
    #[schema(value_type = HashMap<String, Vec<String>>)]
    groups: Groups,
}

impl Described {
    fn new(stored: &StoredSuite, site: &Site) -> Self {
        let record = &stored.record;
        let system = |(name, runs): (&str, Vec<&str>)| StoredSystem {
            name: name.to_owned(),
            runs: runs.into_iter().map(str::to_owned).collect(),
        };
        Self {
            id: record.id.clone(),
            name: record.name.clone(),
            url: site.urls.suite(&record.id, "", &Params::default()),
            created_at: jiff::Timestamp::from_second(record.created_at).unwrap_or_default().to_string(),
            expires_at: site.app.expiry(record.created_at).map(|time| time.to_string()),
            settings: match stored.missing {
                Missing::Zero => record.settings.clone(),
                missing => format!("{}&missing={}", record.settings, missing.name()).trim_start_matches('&').to_owned(),
            },
            treebanks: record
                .treebanks
                .iter()
                .cloned()
                .map(|(name, comparison)| StoredTreebank { name, comparison })
                .collect(),
            systems: stored.systems().into_iter().map(system).collect(),
            groups: stored.groups.clone(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct CreatedSuite {
    #[serde(flatten)]
    suite: Described,
    /// Shown only now. A hosted server wants it for any change, as `Authorization: Bearer`.
    edit_token: String,
}

#[derive(Serialize, ToSchema)]
pub struct SuiteList {
    total: usize,
    items: Vec<Described>,
}

/// Upload gold and the systems' outputs for many treebanks
///
/// Either every file is accepted and stored, or none is.
#[utoipa::path(post, path = "/api/v1/suites", operation_id = "create_suite",
    request_body(content = bodies::SuiteUpload, content_type = "multipart/form-data"),
    responses((status = 201, description = "Stored", body = CreatedSuite)))]
pub async fn create(site: State, visitor: Visitor, _: Query<()>, multipart: Multipart) -> Reply<impl IntoResponse> {
    let upload = suite_upload::read(multipart, &site.app).await?;
    let (browser, cookie) = site.identify(&visitor)?;
    let (stored, edit_token) = site.app.create_suite(upload, browser.as_deref()).await?;
    let location = site.urls.suite_api(&stored.record.id, "", &Params::default());
    let created = CreatedSuite { suite: Described::new(&stored, &site), edit_token };
    Ok((StatusCode::CREATED, [(LOCATION, location)], cookie, Json(created)))
}

/// See how an upload's files would be paired
///
/// It goes by the names and first lines of the `file` parts, which may be cut short unless they are archives, and
/// stores nothing.
#[utoipa::path(post, path = "/api/v1/suites/grids", operation_id = "guess_grid",
    request_body(content = bodies::SuiteUpload, content_type = "multipart/form-data"),
    responses((status = 200, description = "The grid, which an upload can send back corrected", body = Grid)))]
pub async fn grid(site: State, multipart: Multipart) -> Reply<Json<Grid>> {
    Ok(Json(site.app.guess_grid(suite_upload::read(multipart, &site.app).await?).await?))
}

/// List the suites, newest first
///
/// A hosted server answers 403.
#[utoipa::path(get, path = "/api/v1/suites", operation_id = "list_suites", params(PagingQuery),
    responses((status = 200, description = "One page", body = SuiteList)))]
pub async fn list(site: State, Query((paging,)): Query<(PagingQuery,)>) -> Reply<Json<SuiteList>> {
    let (offset, limit) = paging.range(50, 1000)?;
    let (total, suites) = site.app.list_suites(None, offset, limit).await?;
    Ok(Json(SuiteList { total, items: suites.iter().map(|stored| Described::new(stored, &site)).collect() }))
}

/// Get a suite's name, treebanks, systems and groups
#[utoipa::path(get, path = "/api/v1/suites/{id}", operation_id = "get_suite", params(SuitePath),
    responses((status = 200, description = "The suite", body = Described)))]
pub async fn show(site: State, Path(SuitePath { id }): Path<SuitePath>) -> Reply<Json<Described>> {
    Ok(Json(Described::new(&site.app.find_suite(&id).await?, &site)))
}

/// The text of a groups file, each group's treebanks, or each treebank's group.
#[derive(Deserialize, ToSchema)]
#[serde(untagged)]
pub enum GivenGroups {
    Text(String),
    #[schema(value_type = HashMap<String, Vec<String>>)]
    Members(Groups),
    #[schema(value_type = HashMap<String, String>)]
    ByTreebank(IndexMap<String, String>),
}

/// Fields that are left out stay as they are.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SuiteChanges {
    #[schema(min_length = 1, max_length = 100)]
    name: Option<String>,
    /// As for a comparison, with `missing` too.
    settings: Option<String>,
    groups: Option<GivenGroups>,
}

/// Rename a suite, or change its groups or the settings that its page starts from
#[utoipa::path(patch, path = "/api/v1/suites/{id}", operation_id = "edit_suite", params(SuitePath), request_body = SuiteChanges,
    responses((status = 200, description = "The suite as it is now", body = Described)))]
pub async fn edit(
    site: State,
    Path(SuitePath { id }): Path<SuitePath>,
    Json(changes): Json<SuiteChanges>,
) -> Reply<Json<Described>> {
    let groups = changes.groups.map(|given| match given {
        GivenGroups::Text(text) => text,
        GivenGroups::Members(groups) => write_groups(&groups),
        GivenGroups::ByTreebank(groups) => {
            groups.iter().map(|(treebank, group)| format!("{treebank}\t{group}\n")).collect()
        }
    });
    let (settings, missing) = changes.settings.as_deref().map(stored::parse_for_suite).transpose()?.unzip();
    let edit = SuiteEdit { name: changes.name, settings, missing, groups };
    Ok(Json(Described::new(&site.app.edit_suite(&id, edit).await?, &site)))
}

/// Delete a suite with its comparisons
#[utoipa::path(delete, path = "/api/v1/suites/{id}", operation_id = "delete_suite", params(SuitePath),
    responses((status = 204, description = "Deleted")))]
pub async fn delete(site: State, Path(SuitePath { id }): Path<SuitePath>) -> Reply<StatusCode> {
    site.app.delete_suite(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// See how further files would be paired with a suite's treebanks
#[utoipa::path(post, path = "/api/v1/suites/{id}/grids", operation_id = "guess_further_grid", params(SuitePath),
    request_body(content = bodies::SuiteSystems, content_type = "multipart/form-data"),
    responses((status = 200, description = "The grid, which can be sent with the files to add them", body = Grid)))]
pub async fn further_grid(
    site: State,
    Path(SuitePath { id }): Path<SuitePath>,
    multipart: Multipart,
) -> Reply<Json<Grid>> {
    Ok(Json(site.app.guess_further_grid(&id, suite_upload::read(multipart, &site.app).await?).await?))
}

/// Remove a system with all its runs
#[utoipa::path(delete, path = "/api/v1/suites/{id}/systems/{name}", operation_id = "remove_suite_system",
    params(SuitePath, ("name" = String, Path, description = "The system's name.")),
    responses((status = 204, description = "Removed")))]
pub async fn remove_system(site: State, Path((id, name)): Path<(String, String)>) -> Reply<StatusCode> {
    site.app.remove_runs(&id, &name, None).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove one run of a system
#[utoipa::path(delete, path = "/api/v1/suites/{id}/systems/{name}/runs/{n}", operation_id = "remove_suite_run",
    params(SuitePath, ("name" = String, Path, description = "The system's name."),
        ("n" = usize, Path, description = "The run's place among the system's, from 1.")),
    responses((status = 204, description = "Removed")))]
pub async fn remove_run(site: State, Path((id, name, number)): Path<(String, String, String)>) -> Reply<StatusCode> {
    let number = number.parse().or(Err(Error::NotFound("run")))?;
    site.app.remove_runs(&id, &name, Some(number)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Add systems, further runs of those that it has, or outputs that a run lacks
#[utoipa::path(post, path = "/api/v1/suites/{id}/systems", operation_id = "add_suite_systems", params(SuitePath),
    request_body(content = bodies::SuiteSystems, content_type = "multipart/form-data"),
    responses((status = 201, description = "The suite as it is now", body = Described)))]
pub async fn add(
    site: State,
    Path(SuitePath { id }): Path<SuitePath>,
    multipart: Multipart,
) -> Reply<(StatusCode, Json<Described>)> {
    let stored = site.app.add_runs(&id, suite_upload::read(multipart, &site.app).await?).await?;
    Ok((StatusCode::CREATED, Json(Described::new(&stored, &site))))
}

async fn open(site: &Site, id: &str, settings: &SettingsQuery, missing: &MissingQuery) -> Reply<(StoredSuite, Suite)> {
    let stored = site.app.find_suite(id).await?;
    let suite = site.app.open_suite(&stored, missing.question(settings, stored.missing)).await?;
    Ok((stored, suite))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct IncludeQuery {
    /// `error-kinds` adds the lead by kind of error.
    include: Option<String>,
}

type ReportQuery = Query<(SettingsQuery, MissingQuery, ViewQuery, IncludeQuery)>;

/// Get every score, average and test
///
/// It is the document that `parselens suite --format json` prints.
#[utoipa::path(get, path = "/api/v1/suites/{id}/report", operation_id = "get_suite_report", params(SuitePath, ReportQuery),
    responses((status = 200, description = "The report", body = SuiteReport)))]
pub async fn report(
    site: State,
    Path(SuitePath { id }): Path<SuitePath>,
    Query((settings, missing, view, IncludeQuery { include })): ReportQuery,
) -> Reply<Json<SuiteReport>> {
    if include.as_ref().is_some_and(|section| section != "error-kinds") {
        return Err(Problem::of_parameter("include", "a suite's only further section is error-kinds"));
    }
    let (_, suite) = open(&site, &id, &settings, &missing).await?;
    site.compute(move || Ok(Json(view.resolve(&suite)?.report(include.is_some())))).await
}

type PageQuery = Query<(SettingsQuery, MissingQuery, ViewQuery)>;

/// Download the whole report as one HTML file
#[utoipa::path(get, path = "/api/v1/suites/{id}/report.html", operation_id = "export_suite_report", params(SuitePath, PageQuery),
    responses((status = 200, description = "The page", body = String, content_type = "text/html")))]
pub async fn page(
    site: State,
    Path(SuitePath { id }): Path<SuitePath>,
    Query((settings, missing, view)): PageQuery,
) -> Reply<Response> {
    let (stored, suite) = open(&site, &id, &settings, &missing).await?;
    site.compute(move || {
        let page = suite_report_page(&stored.record.name, &view.resolve(&suite)?).map_err(Error::internal)?;
        Ok(attachment("suite.html", "text/html; charset=utf-8", page))
    })
    .await
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FormatQuery {
    #[param(inline)]
    format: Option<TableFormat>,
}

type TableQuery = Query<(FormatQuery, SettingsQuery, MissingQuery, ViewQuery)>;

/// Download a table
#[utoipa::path(get, path = "/api/v1/suites/{id}/tables/{table}", operation_id = "export_suite_table",
    params(SuitePath, ("table" = inline(SuiteTable), Path), TableQuery),
    responses((status = 200, description = "The table", content((String = "text/csv"), (String = "text/plain")))))]
pub async fn table(
    site: State,
    Path((id, name)): Path<(String, String)>,
    Query((options, settings, missing, view)): TableQuery,
) -> Reply<Response> {
    let kind = SuiteTable::parse(&name).or(Err(Error::NotFound("table")))?;
    let (_, suite) = open(&site, &id, &settings, &missing).await?;
    site.compute(move || {
        let view = view.resolve(&suite)?;
        let table = view.table(kind).ok_or(Error::NotFound("table in this suite"))?;
        Ok(match options.format.unwrap_or_default() {
            TableFormat::Latex => attachment(&format!("{name}.tex"), TEXT, view.latex(kind, &table)),
            format => table_download(&name, &table, &suite.signature(), format),
        })
    })
    .await
}

type ChartQuery = Query<(ChartOptions, SettingsQuery, MissingQuery, ViewQuery)>;

/// Download the chart of one pair's difference on each treebank
#[utoipa::path(get, path = "/api/v1/suites/{id}/charts/pair", operation_id = "export_suite_chart", params(SuitePath, ChartQuery),
    responses((status = 200, description = "The chart", content((String = "image/svg+xml"), (bodies::File = "image/png"), (bodies::File = "application/pdf"), (String = "text/plain")))))]
pub async fn chart(
    site: State,
    Path(SuitePath { id }): Path<SuitePath>,
    Query((options, settings, missing, view)): ChartQuery,
) -> Reply<Response> {
    let (_, suite) = open(&site, &id, &settings, &missing).await?;
    let limits = site.app.limits;
    site.compute(move || {
        let drawing = view.resolve(&suite)?.chart().ok_or(Error::NotFound("chart in this suite"))?;
        image("pair", &drawing, options.format.unwrap_or_default(), &limits)
    })
    .await
}
