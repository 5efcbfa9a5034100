//! `/comparisons/{id}/judging` and `/judgements`: settling the words on which the files differ.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::comparisons::Comparison;
use super::parameters::{ComparisonPath, Query};
use crate::app::Error;
use crate::web::State;
use crate::web::download::{TEXT, attachment};
use crate::web::problem::{Problem, Reply};
use crate::web::query::SettingsQuery;
use parselens_core::corpus::{Amendment, choice};
use parselens_core::eval::disputes::outcome::Outcome;
use parselens_core::eval::disputes::{Dispute, Disputes, Order, Ruling, Rulings};
use parselens_core::render::judging::changes_csv;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct WordPath {
    /// The comparison's id.
    id: String,
    /// Counted from 1 in gold, or without gold in the first file.
    #[param(value_type = usize, minimum = 1)]
    sentence: String,
    #[param(value_type = usize, minimum = 1)]
    word: String,
}

impl WordPath {
    fn numbers(&self) -> Reply<(usize, usize)> {
        Ok(self.sentence.parse().ok().zip(self.word.parse().ok()).ok_or(Error::NotFound("word"))?)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OrderQuery {
    #[param(inline)]
    order: Option<Order>,
}

type NextQuery = Query<(OrderQuery, SettingsQuery)>;

/// Get the next word to judge
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/judging/next", operation_id = "get_next_dispute", params(ComparisonPath, NextQuery),
    responses((status = 200, description = "The word with its choices, which name no system", body = Dispute), (status = 204, description = "None is left")))]
pub async fn next(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((OrderQuery { order }, settings)): NextQuery,
) -> Reply<Response> {
    let opened = site.open(&id, &settings).await?;
    let rulings = site.app.rulings_on(&opened).await?;
    site.compute(move || {
        let next = Disputes::new(&opened.evaluation, settings.metric()).next(order.unwrap_or_default(), &rulings);
        Ok(next.map_or(StatusCode::NO_CONTENT.into_response(), |dispute| Json(dispute).into_response()))
    })
    .await
}

/// Get the differences between the systems that the judgements show
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/judging", operation_id = "get_judging", params(ComparisonPath, SettingsQuery),
    responses((status = 200, description = "Each pair in the order given", body = Outcome)))]
pub async fn outcome(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((settings,)): Query<(SettingsQuery,)>,
) -> Reply<Json<Outcome>> {
    let opened = site.open(&id, &settings).await?;
    let rulings = site.app.rulings_on(&opened).await?;
    site.compute(move || Ok(Json(Disputes::new(&opened.evaluation, settings.metric()).outcome(&rulings)))).await
}

/// Either `head` and `label`, which need not be one of the choices, or `skip`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewJudgement {
    head: Option<usize>,
    label: Option<String>,
    upos: Option<String>,
    lemma: Option<String>,
    feats: Option<String>,
    #[serde(default)]
    skip: bool,
}

/// Judge a word, in place of any earlier judgement of it
#[utoipa::path(put, path = "/api/v1/comparisons/{id}/judgements/{sentence}/{word}", operation_id = "put_judgement", params(WordPath),
    request_body = NewJudgement, responses((status = 200, description = "Stored", body = Ruling)))]
pub async fn put(site: State, Path(path): Path<WordPath>, Json(given): Json<NewJudgement>) -> Reply<Json<Ruling>> {
    let (sentence, word) = path.numbers()?;
    let amendment = match given {
        NewJudgement { head: Some(head), label: Some(label), upos, lemma, feats, skip: false } => {
            Some(Amendment { head, label, upos, lemma, feats })
        }
        NewJudgement { head: None, label: None, upos: None, lemma: None, feats: None, skip: true } => None,
        _ => return Err(Problem::invalid("give either head and label, or skip alone")),
    };
    let ruling = Ruling { sentence, word, skip: amendment.is_none(), amendment };
    site.app.rule(&path.id, std::slice::from_ref(&ruling)).await?;
    Ok(Json(ruling))
}

/// Undo a judgement
#[utoipa::path(delete, path = "/api/v1/comparisons/{id}/judgements/{sentence}/{word}", operation_id = "remove_judgement", params(WordPath),
    responses((status = 204, description = "Removed")))]
pub async fn remove(site: State, Path(path): Path<WordPath>) -> Reply<StatusCode> {
    let (sentence, word) = path.numbers()?;
    site.app.undo_ruling(&path.id, sentence, word).await?;
    Ok(StatusCode::NO_CONTENT)
}

choice! {
    pub enum ListFormat {
        Json = "json",
        /// With each word's old and new values.
        Csv = "csv",
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ListOptions {
    #[param(inline)]
    format: Option<ListFormat>,
}

#[derive(Serialize, ToSchema)]
pub struct JudgementList {
    total: usize,
    /// Oldest first.
    items: Vec<Ruling>,
}

type ListQuery = Query<(ListOptions, SettingsQuery)>;

/// List the judgements
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/judgements", operation_id = "list_judgements", params(ComparisonPath, ListQuery),
    responses((status = 200, description = "All of them", content((JudgementList = "application/json"), (String = "text/csv")))))]
pub async fn list(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((options, settings)): ListQuery,
) -> Reply<Response> {
    let opened = site.open(&id, &settings).await?;
    let items = site.app.rulings(&id).await?;
    if options.format.unwrap_or_default() == ListFormat::Json {
        return Ok(Json(JudgementList { total: items.len(), items }).into_response());
    }
    site.compute(move || {
        let base = opened.evaluation.gold();
        let csv = "\u{feff}".to_owned() + &changes_csv(base, &Rulings::new(base, items));
        Ok(attachment("judgements.csv", "text/csv; charset=utf-8", csv))
    })
    .await
}

/// Download gold, or else the first file, with the judgements put in
#[utoipa::path(get, path = "/api/v1/comparisons/{id}/judged.conllu", operation_id = "export_judged", params(ComparisonPath, SettingsQuery),
    responses((status = 200, description = "The file, with only the judged cells changed", body = String, content_type = "text/plain")))]
pub async fn file(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((settings,)): Query<(SettingsQuery,)>,
) -> Reply<Response> {
    let file = site.app.judged_file(site.open(&id, &settings).await?).await?;
    Ok(attachment(&file.name, TEXT, file.bytes))
}

/// Make the judged file gold, once every disputed word is judged
#[utoipa::path(post, path = "/api/v1/comparisons/{id}/judging/gold", operation_id = "make_judged_gold", params(ComparisonPath, SettingsQuery),
    responses((status = 201, description = "The comparison as it is now", body = Comparison)))]
pub async fn make_gold(
    site: State,
    Path(ComparisonPath { id }): Path<ComparisonPath>,
    Query((settings,)): Query<(SettingsQuery,)>,
) -> Reply<(StatusCode, Json<Comparison>)> {
    Ok((StatusCode::CREATED, Json(Comparison::new(&site.app.make_judged_gold(&id, settings.options).await?, &site))))
}
