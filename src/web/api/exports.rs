//! Downloads for papers and spreadsheets.

use axum::extract::Path;
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;

use super::bodies;
use super::parameters::{ComparisonPath, Query, SentencePath};
use super::spans::bracket_report;
use crate::app::{Error, ErrorTag, Opened};
use crate::pipeline::figures::{FigureFormat, diff_figure, figure};
use crate::web::download::{TEXT, attachment};
use crate::web::open::require_scores;
use crate::web::problem::{Problem, Reply};
use crate::web::query::{EnsembleQuery, FilterQuery, FocusQuery, ModelQuery, RolesQuery, SettingsQuery, flag, number};
use crate::web::trees_query::TreesQuery;
use crate::web::{Site, State, pages};
use parselens_core::corpus::{Choice, choice, excerpt};
use parselens_core::eval::disputes::{Disputes, Rulings};
use parselens_core::eval::query::search::search;
use parselens_core::formats::{Limits, write};
use parselens_core::render::chart::{self, ChartKind};
use parselens_core::render::diff::{Diff, View};
use parselens_core::render::judging;
use parselens_core::render::spans::{Brackets, Roles, SpanTable};
use parselens_core::render::table::Table;
use parselens_core::render::tables::{Focus, TableKind};
use parselens_core::render::{Drawing, export};

choice! {
    pub enum TableFormat {
        Csv = "csv",
        Markdown = "markdown",
        Latex = "latex",
    }
}

/// A table of roles or brackets, with its signature.
async fn span_table(
    site: &Site,
    opened: Opened,
    focus: &FocusQuery,
    model: &ModelQuery,
    kind: SpanTable,
) -> Reply<(Table, String)> {
    let system = &focus.system;
    let (table, signature) = if kind.is_about_brackets() {
        site.compute(move || {
            let report = bracket_report(&opened)?;
            Ok((Brackets { comparison: &opened.evaluation.comparison, report: &report }.table(kind), report.signature))
        })
        .await?
    } else {
        let choice = model.choice(&opened);
        let opened = site.app.as_labelled(opened, &choice).await?;
        let (_, report) = site.app.study(&opened, &choice).await?;
        if let Some(name) = system.as_ref().filter(|&name| report.systems.iter().all(|listed| listed.name != *name)) {
            return Err(Problem::of_parameter("system", format!("'{}' has no roles here", excerpt(name))));
        }
        let roles = Roles {
            comparison: &opened.evaluation.comparison,
            report: &report,
            system: system.as_deref(),
            is_complete: true,
        };
        (roles.table(kind), report.signature.clone())
    };
    Ok((table.ok_or(Error::NotFound("table in this comparison"))?, signature))
}

fn table_file(name: &str, mut table: Table, signature: &str, options: &TableOptions) -> Reply<Response> {
    table.order(options.order);
    Ok(table_download(name, &table, signature, options.format.unwrap_or_default()))
}

pub(super) fn table_download(name: &str, table: &Table, signature: &str, format: TableFormat) -> Response {
    match format {
        // Without the byte-order mark, Excel reads UTF-8 as Latin-1.
        TableFormat::Csv => attachment(
            &format!("{name}.csv"),
            "text/csv; charset=utf-8",
            "\u{feff}".to_owned() + &export::csv(table, signature),
        ),
        TableFormat::Markdown => attachment(&format!("{name}.md"), TEXT, export::markdown(table, signature)),
        TableFormat::Latex => attachment(&format!("{name}.tex"), TEXT, export::latex(table, signature)),
    }
}

fn figure_download(name: &str, format: FigureFormat, bytes: Vec<u8>) -> Response {
    let kind = match format {
        FigureFormat::Svg => "image/svg+xml",
        FigureFormat::Png => "image/png",
        FigureFormat::Pdf => "application/pdf",
        FigureFormat::Tikz => TEXT,
    };
    attachment(&format!("{name}.{}", format.extension()), kind, bytes)
}

pub(super) fn image(name: &str, drawing: &Drawing, format: FigureFormat, limits: &Limits) -> Reply<Response> {
    Ok(figure_download(name, format, figure(drawing, format, limits).map_err(Error::from)?))
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct TableOptions {
    #[param(inline)]
    format: Option<TableFormat>,
    /// The column to sort by, from 1; negative for descending.
    #[serde(deserialize_with = "number")]
    order: Option<i64>,
    /// For `error-tags`: only the tags of this category.
    category: Option<String>,
}

type TableQuery = Query<(TableOptions, FocusQuery, ModelQuery, SettingsQuery)>;

/// Download a table
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/tables/{table}", operation_id = "export_table",
    params(ComparisonPath,
        ("table" = String, Path, description = "A name that `--table` takes in `parselens eval`, `srl compare` or `brackets`, or `error-tags`, `error-tally` or `judged`", example = "scores"),
        TableQuery),
    responses((status = 200, description = "The table", content((String = "text/csv"), (String = "text/plain")))))]
pub async fn table(
    site: State,
    Path((id, name)): Path<(String, String)>,
    Query((options, focus, model, settings)): TableQuery,
) -> Reply<Response> {
    let opened = site.open(&id, &settings).await?;
    if let Ok(kind) = SpanTable::parse(&name) {
        let (table, signature) = span_table(&site, opened, &focus, &model, kind).await?;
        return table_file(&name, table, &signature, &options);
    }
    let mut tags = if name.starts_with("error-ta") { site.app.error_tags(&id).await? } else { Vec::new() };
    let rulings = if name == "judged" { site.app.rulings_on(&opened).await? } else { Rulings::default() };
    site.compute(move || {
        let (name, table) = match name.as_str() {
            "judged" => {
                let outcome = Disputes::new(&opened.evaluation, settings.metric()).outcome(&rulings);
                (name, judging::table(&opened.evaluation, &outcome))
            }
            "error-tags" => {
                tags.retain(|tag| options.category.as_ref().is_none_or(|category| tag.is_in(category)));
                (name, ErrorTag::table(&tags, &opened.evaluation))
            }
            "error-tally" => (name, ErrorTag::tally_table(&tags)),
            _ => {
                let kind = TableKind::parse(&name).or(Err(Error::NotFound("table")))?;
                // A whole list of sentences would fill hundreds of pages.
                let is_complete = options.format.unwrap_or_default() == TableFormat::Csv
                    || matches!(kind, TableKind::LabelConfusion | TableKind::HeadConfusion);
                let focus = Focus { is_complete, ..focus.resolve(&opened.evaluation, settings.measure())? };
                (focus.file_name(kind), focus.table(kind).ok_or(Error::NotFound("table in this comparison"))?)
            }
        };
        table_file(&name, table, &opened.evaluation.signature(), &options)
    })
    .await
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct ChartOptions {
    #[param(inline)]
    pub(super) format: Option<FigureFormat>,
}

type ChartQuery = Query<(ChartOptions, FocusQuery, ModelQuery, SettingsQuery)>;

/// Download a chart
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/charts/{chart}", operation_id = "export_chart",
    params(ComparisonPath, ("chart" = String, Path, description = "`breakdown`, `intervals`, `speed`, `error-kinds`, or the name of a table of roles or brackets that has a chart", example = "breakdown"), ChartQuery),
    responses((status = 200, description = "The chart", content((String = "image/svg+xml"), (bodies::File = "image/png"), (bodies::File = "application/pdf"), (String = "text/plain")))))]
pub async fn chart(
    site: State,
    Path((id, name)): Path<(String, String)>,
    Query((options, focus, model, settings)): ChartQuery,
) -> Reply<Response> {
    let limits = site.app.limits;
    let opened = site.open(&id, &settings).await?;
    let format = options.format.unwrap_or_default();
    if let Ok(kind) = SpanTable::parse(&name) {
        let (table, _) = span_table(&site, opened, &focus, &model, kind).await?;
        return site
            .compute(move || {
                image(&name, &kind.chart(&table, &|_| None).ok_or(Error::NotFound("chart"))?, format, &limits)
            })
            .await;
    }
    let kind = ChartKind::parse(&name).or(Err(Error::NotFound("chart")))?;
    site.compute(move || {
        require_scores(&opened)?;
        let focus = focus.resolve(&opened.evaluation, settings.measure())?;
        let drawing = chart::chart(focus, kind, &|_| None).ok_or(Error::NotFound("chart in this comparison"))?;
        let name = if kind == ChartKind::Breakdown { focus.file_name(TableKind::Breakdown) } else { name };
        image(&name, &drawing, format, &limits)
    })
    .await
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct DrawingOptions {
    #[param(inline)]
    format: Option<FigureFormat>,
    /// Only this tree, whatever the view: `gold` or a system's name.
    tree: Option<String>,
    /// Adds semantic roles.
    #[serde(deserialize_with = "flag")]
    roles: Option<bool>,
    /// Sets a long sentence on several lines, so that it can be read in a paper. Unless given, a wide PDF or TikZ figure is.
    #[serde(deserialize_with = "flag")]
    wrap: Option<bool>,
}

type DrawingQuery = Query<(DrawingOptions, TreesQuery, EnsembleQuery, RolesQuery, SettingsQuery)>;

/// Download a sentence's tree diff
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/sentences/{n}/drawing", operation_id = "export_trees",
    params(SentencePath, DrawingQuery),
    responses((status = 200, description = "The drawing", content((String = "image/svg+xml"), (bodies::File = "image/png"), (bodies::File = "application/pdf"), (String = "text/plain")))))]
pub async fn drawing(
    site: State,
    Path(SentencePath { id, n }): Path<SentencePath>,
    Query((options, trees, ensemble, asked, settings)): DrawingQuery,
) -> Reply<Response> {
    let limits = site.app.limits;
    let (opened, sentence) = site.sentence(&id, n, &settings, ensemble.is_wanted()).await?;
    let sentence = trees.narrowed(sentence, &opened.evaluation.comparison)?;
    let roles = if options.roles == Some(true) {
        Some(site.roles(&id, &opened.evaluation, &sentence, &asked).await?)
    } else {
        None
    };
    site.compute(move || {
        let mut style = trees.style()?;
        if options.tree.is_some() {
            style.view = Some(View::Stacked);
        }
        let mut diff = Diff::styled(&sentence, roles.as_ref(), &style);
        if let Some(tree) = &options.tree {
            diff = diff.only(tree).ok_or(Error::NotFound("tree"))?;
        }
        let format = options.format.unwrap_or_default();
        let bytes = diff_figure(&diff, format, options.wrap, &limits).map_err(Error::from)?;
        Ok(figure_download(&format!("sentence-{}", sentence.number), format, bytes))
    })
    .await
}

/// Download the whole report as one self-contained page
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/report.html", operation_id = "export_report", params(ComparisonPath, SettingsQuery),
    responses((status = 200, description = "The page", body = String, content_type = "text/html")))]
pub async fn report(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((settings,)): Query<(SettingsQuery,)>,
) -> Reply<Response> {
    let opened = site.open(&id, &settings).await?;
    site.compute(move || {
        require_scores(&opened)?;
        let page = pages::report_page(&opened.record.name, Focus::new(&opened.evaluation, settings.measure()))
            .map_err(Error::internal)?;
        Ok(attachment("report.html", "text/html; charset=utf-8", page))
    })
    .await
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "kebab-case")]
#[into_params(parameter_in = Query)]
pub struct TreeChoice {
    /// Whose trees: `gold` unless a system or `ensemble` is named.
    tree: Option<String>,
    /// Adds the neighbours that any system joins a sentence to, so that every tree's download has the same text. True unless given.
    #[serde(deserialize_with = "flag")]
    shared_breaks: Option<bool>,
}

type ConlluQuery = Query<(TreeChoice, FilterQuery, ModelQuery, SettingsQuery)>;

/// Download the filtered sentences as CoNLL-U
///
/// A system with other sentence breaks gives each of its sentences that overlaps one of them.
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/conllu", operation_id = "export_sentences",
    params(ComparisonPath, ConlluQuery),
    responses((status = 200, description = "The sentences", body = String, content_type = "text/plain")))]
pub async fn conllu(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((whose, filter, model, settings)): ConlluQuery,
) -> Reply<Response> {
    let opened = site.open_filtered(&id, &settings, &filter, &model).await?;
    site.compute(move || {
        let evaluation = &opened.evaluation;
        let mut sentences = search(evaluation, &filter.resolve(&opened, settings.metric())?)?.sentences;
        if whose.shared_breaks != Some(false) {
            sentences = evaluation.comparison.with_shared_breaks(&sentences);
        }
        let name = whose.tree.as_deref().unwrap_or("gold");
        let text = if name == "gold" {
            write::conllu(evaluation.gold(), sentences)
        } else {
            let judged = evaluation.system_or_ensemble(name).ok_or(Error::NotFound("tree"))?;
            write::conllu(judged.system.treebank(), judged.system.sentences_over(&sentences))
        };
        Ok(attachment(&format!("{name}-selected.conllu"), TEXT, text))
    })
    .await
}

/// Download the systems' vote as CoNLL-U
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/ensemble", operation_id = "export_ensemble", params(ComparisonPath),
    responses((status = 200, description = "The ensemble's trees", body = String, content_type = "text/plain")))]
pub async fn ensemble(site: State, Path(ComparisonPath { id }): Path<ComparisonPath>, _: Query<()>) -> Reply<Response> {
    let opened = site.open(&id, &SettingsQuery::default()).await?;
    site.compute(move || {
        let ensemble = opened.evaluation.comparison.ensemble().ok_or_else(|| {
            Problem::invalid("an ensemble needs at least two systems, one of which has every sentence of the others")
        })?;
        Ok(attachment("ensemble.conllu", TEXT, write::whole_conllu(ensemble.treebank())))
    })
    .await
}
