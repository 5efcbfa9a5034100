//! `/tasks/{task}`, as far as a task's link reaches. Nothing here sees the comparison.

use axum::extract::{Multipart, Path};
use axum::http::StatusCode;
use axum::response::Response;
use axum::{Extension, Json};
use serde::Serialize;
use utoipa::ToSchema;

use super::bodies;
use super::entries::PrivateLink;
use super::parameters::{Query, TaskPath};
use crate::app::Error;
use crate::app::activity::AnswerKind;
use crate::app::tasks::{BlindTask, Feedback, InputKind, Leaderboard, Participant, Rank, TaskState};
use crate::web::access::Visitor;
use crate::web::download::{TEXT, attachment};
use crate::web::hand_in::Arrival;
use crate::web::problem::{Problem, Reply};
use crate::web::{Site, State, hand_in};
use parselens_core::corpus::Warning;
use parselens_core::eval::view::sentence::{TreeView, WordView, sentence_view};
use parselens_core::eval::{Analysed, Measure};
use parselens_core::formats::write;

#[derive(Serialize, ToSchema)]
#[schema(as = Task)]
pub struct Described {
    id: String,
    /// The path of the participants' page.
    url: String,
    title: Option<String>,
    instructions: Option<String>,
    #[schema(format = DateTime)]
    deadline: Option<String>,
    tries: Option<u32>,
    /// Whether only those who were given a private link can hand in.
    has_roster: bool,
    /// Only the owner's routes give it: each name with its private link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roster: Option<Vec<PrivateLink>>,
    /// Only the owner's routes give it: the ids of the marked tasks, this one included, whose gold the change gives away. Their further tries are flagged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gives_away: Option<Vec<String>>,
    answer: AnswerKind,
    input: InputKind,
    /// A query string. Only the owner's routes give `only` and `map`, which may name gold's labels.
    pub settings: String,
    metric: Measure,
    feedback: Feedback,
    state: TaskState,
    /// Whether a try would be taken now, by its state and its deadline.
    is_open: bool,
    /// What the owner set as `leaderboard`.
    leaderboard_shows: Leaderboard,
    /// Best first, and empty if it is hidden.
    leaderboard: Vec<Rank>,
}

impl Described {
    pub async fn new(site: &Site, id: &str) -> Reply<Self> {
        let task = site.app.blind_task(id).await?;
        let leaderboard = site.app.leaderboard(&task, None).await?;
        let has_roster = task.has_roster();
        let BlindTask { id, rules, .. } = task;
        Ok(Self {
            has_roster,
            roster: None,
            gives_away: None,
            url: site.urls.task(&id, ""),
            id,
            deadline: rules.deadline().map(|time| time.to_string()),
            is_open: rules.why_closed(jiff::Timestamp::now()).is_none(),
            title: rules.title,
            instructions: rules.instructions,
            tries: rules.tries,
            answer: rules.answer,
            input: rules.input,
            settings: rules.settings,
            metric: rules.metric,
            feedback: rules.feedback,
            state: rules.state,
            leaderboard_shows: rules.leaderboard,
            leaderboard,
        })
    }
}

/// Get a task's rules and its leaderboard
#[utoipa::path(get, path = "/api/v1/tasks/{task}", operation_id = "get_task", params(TaskPath),
    responses((status = 200, description = "The task", body = Described)))]
pub async fn task(site: State, Path(TaskPath { task }): Path<TaskPath>, _: Query<()>) -> Reply<Json<Described>> {
    Ok(Json(Described::new(&site, &task).await?))
}

/// Download the blind input
///
/// It is CoNLL-U with only the words and their spacing, or else one line of text.
#[utoipa::path(get, path = "/api/v1/tasks/{task}/input", operation_id = "get_task_input", params(TaskPath),
    responses((status = 200, description = "The input", body = String, content_type = "text/plain")))]
pub async fn input(site: State, Path(TaskPath { task }): Path<TaskPath>, _: Query<()>) -> Reply<Response> {
    let blind = site.app.blind_task(&task).await?.blind;
    let (name, text) = site.compute(move || Ok(blind.input.file())).await?;
    Ok(attachment(name, TEXT, text))
}

#[derive(Serialize, ToSchema)]
pub struct WordArc {
    /// A gold word's id, or 0 for the root.
    head: Option<usize>,
    label: String,
}

#[derive(Serialize, ToSchema)]
pub struct WrongWord {
    /// These two are counted from 1 in gold.
    sentence: usize,
    word: usize,
    form: String,
    gold: WordArc,
    /// `null` where the entry has no such word.
    found: Option<WordArc>,
}

#[derive(Serialize, ToSchema)]
pub struct Receipt {
    name: String,
    /// Further tries under this name send it as `Authorization: Bearer`.
    token: String,
    /// The path of the participant's private link.
    url: String,
    tries: u32,
    /// `null` without a limit.
    tries_left: Option<u32>,
    #[schema(format = DateTime)]
    handed_in_at: String,
    /// The metric's percentage, if it is told.
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    /// If the full diff is told.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<Vec<WrongWord>>,
    warnings: Vec<Warning>,
}

fn wrong_words(evaluation: &Analysed, measure: Measure) -> Vec<WrongWord> {
    let metric = evaluation.usable(measure.for_words());
    let mut wrong = Vec::new();
    let arc = |tree: &TreeView, word: &WordView| WordArc {
        head: word.head.map(|id| id.checked_sub(1).map_or(0, |head| tree.words[head].anchor)),
        label: word.label.clone(),
    };
    for view in evaluation.sentences().filter_map(|sentence| sentence_view(evaluation, sentence, false)) {
        let ([gold, handed_in], [judged]) = (view.trees.as_slice(), evaluation.systems.as_slice()) else { continue };
        let words = gold.words.iter().zip(evaluation.gold().sentence(view.number - 1));
        wrong.extend(words.filter(|(word, index)| word.scored && !judged.is_right(*index, metric)).map(|(word, _)| {
            WrongWord {
                sentence: view.number,
                word: word.id,
                form: word.form.clone(),
                gold: arc(gold, word),
                found: handed_in
                    .at(word.id)
                    .iter()
                    .find(|other| other.gold.is_some())
                    .map(|other| arc(handed_in, other)),
            }
        }));
    }
    wrong
}

async fn receipt(site: &Site, task: &BlindTask, participant: Option<Participant>) -> Reply<Receipt> {
    let unknown = || Problem::new(StatusCode::FORBIDDEN, "this needs the token of an entry, as Authorization: Bearer");
    let participant = participant.ok_or_else(unknown)?;
    let standing = site.app.standing(task, &participant).await?.ok_or_else(unknown)?;
    let mut diff = None;
    if task.shows_answers(true) {
        let evaluation = site.app.task_answers(&task.id, Some(&participant)).await?;
        let metric = task.rules.metric;
        diff = Some(site.compute(move || Ok(wrong_words(&evaluation, metric))).await?);
    }
    Ok(Receipt {
        name: standing.name,
        url: site.urls.private(&task.id, &participant.token),
        token: participant.token,
        tries: standing.tries,
        tries_left: standing.tries_left,
        handed_in_at: standing.handed_in_at.to_string(),
        score: standing.score,
        diff,
        warnings: standing.warnings,
    })
}

/// Hand in a try
///
/// A refused file costs no try. 403 is for a name that is another's, someone who is not on the roster, a closed task, a deadline that has passed, and no tries left.
#[utoipa::path(post, path = "/api/v1/tasks/{task}/submissions", operation_id = "hand_in", params(TaskPath),
    request_body(content = bodies::Submission, content_type = "multipart/form-data"), security(("edit_token" = []), ()),
    responses((status = 201, description = "Stored; it counts in place of any earlier try", body = Receipt)))]
pub async fn create(
    site: State,
    Path(TaskPath { task }): Path<TaskPath>,
    visitor: Visitor,
    Extension(arrival): Extension<Arrival>,
    _: Query<()>,
    multipart: Multipart,
) -> Reply<(StatusCode, Json<Receipt>)> {
    let task = site.app.blind_task(&task).await?;
    let hand_in = hand_in::read(multipart, &task, &site.app.limits).await?.with_file(arrival)?;
    let known = site.app.participant(&task.id, visitor.credentials.token.as_deref()).await?;
    let participant = known.map_or_else(|| Participant::new(&task.id), Ok)?;
    let participant = site.app.hand_in(&task.id, &participant, hand_in).await?;
    Ok((StatusCode::CREATED, Json(receipt(&site, &task, Some(participant)).await?)))
}

#[derive(Serialize, ToSchema)]
pub struct NewToken {
    token: String,
    /// The path of the private link.
    url: String,
}

/// Get a token before a first try
///
/// Send it with that try as `Authorization: Bearer`. The entry is then yours even if the reply is lost.
#[utoipa::path(post, path = "/api/v1/tasks/{task}/tokens", operation_id = "create_task_token", params(TaskPath),
    responses((status = 201, description = "Nothing is stored until it is used", body = NewToken)))]
pub async fn token(
    site: State,
    Path(TaskPath { task }): Path<TaskPath>,
    _: Query<()>,
) -> Reply<(StatusCode, Json<NewToken>)> {
    let token = Participant::new(&site.app.task(&task).await?.record.id)?.token;
    Ok((StatusCode::CREATED, Json(NewToken { url: site.urls.private(&task, &token), token })))
}

/// Get your own try that counts
///
/// It takes the entry's token.
#[utoipa::path(get, path = "/api/v1/tasks/{task}/submissions", operation_id = "get_submission", params(TaskPath), security(("edit_token" = [])),
    responses((status = 200, description = "What may be told of it now", body = Receipt)))]
pub async fn latest(
    site: State,
    Path(TaskPath { task }): Path<TaskPath>,
    visitor: Visitor,
    _: Query<()>,
) -> Reply<Json<Receipt>> {
    let task = site.app.blind_task(&task).await?;
    let participant = site.app.participant(&task.id, visitor.credentials.token.as_deref()).await?;
    Ok(Json(receipt(&site, &task, participant).await?))
}

/// Download gold, once it is revealed
#[utoipa::path(get, path = "/api/v1/tasks/{task}/answers", operation_id = "get_task_answers", params(TaskPath),
    responses((status = 200, description = "Gold as CoNLL-U", body = String, content_type = "text/plain")))]
pub async fn answers(site: State, Path(TaskPath { task }): Path<TaskPath>, _: Query<()>) -> Reply<Response> {
    gold_file(&site, &task).await
}

pub async fn gold_file(site: &Site, task: &str) -> Reply<Response> {
    let evaluation = site.app.task_answers(task, None).await?;
    let text = move || Ok::<_, Error>(write::conllu(evaluation.gold(), 0..evaluation.gold().sentence_count()));
    Ok(attachment("gold.conllu", TEXT, site.app.compute(text).await?))
}
