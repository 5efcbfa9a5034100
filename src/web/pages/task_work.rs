//! What a task's page sends: work to keep, and tries.

use std::collections::HashMap;

use axum::extract::{Multipart, Path};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};

use super::editor::{edited, with_tree};
use super::task;
use crate::app::Error;
use crate::app::tasks::{BlindTask, Given, HandIn, Participant, Work};
use crate::web::access::Visitor;
use crate::web::hand_in::{self, Arrival};
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::{Site, State, in_place};
use parselens_core::corpus::DependencyTree;

/// The tree that a sentence's state makes, and that state with nothing in it but the edits and whether it is finished.
fn read_state(task: &BlindTask, number: usize, state: &str) -> Reply<(DependencyTree, String)> {
    let activity = task.rules.answer.activity();
    let copied = number.checked_sub(1).and_then(|index| task.blind.sentence(index)).filter(|_| activity.is_some());
    let copied = copied.ok_or(Error::NotFound("sentence"))?;
    let given = Params::parse(state.trim_start_matches('?').as_bytes());
    let tree = edited(&copied, activity, &given)?;
    let finished =
        if given.get("finished").is_some() { Params::default().with("finished", true) } else { Params::default() };
    let state = with_tree(&finished, &copied.start(activity), &tree).to_string();
    Ok((tree, state))
}

/// The state that is `stored`, with the changes that make `sent` of `base`. Two browsers may so work on one sentence.
fn merged(base: &str, sent: &str, stored: &str) -> String {
    let fields = |state: &str| -> HashMap<String, String> {
        form_urlencoded::parse(state.trim_start_matches('?').as_bytes()).into_owned().collect()
    };
    let [base, sent, stored] = [base, sent, stored].map(fields);
    let is_changed = |name: &String| base.get(name) != sent.get(name);
    let changed = sent.iter().filter(|(name, _)| is_changed(name));
    let kept = stored.iter().filter(|(name, _)| !is_changed(name));
    form_urlencoded::Serializer::new(String::new()).extend_pairs(changed.chain(kept)).finish()
}

/// The browser's participant, unless the page is another's: one that Back has led to, or an older tab.
async fn sender(site: &Site, task: &str, visitor: &Visitor, mark: Option<&str>) -> Reply<Participant> {
    match (site.app.participant(task, visitor.entry.as_deref()).await?, mark) {
        (Some(participant), _) if mark.is_none_or(|mark| mark == participant.mark()) => Ok(participant),
        (None, None) => Ok(Participant::new(task)?),
        _ => Err(Problem::new(StatusCode::CONFLICT, "this page is from before someone else took over this browser")
            .advising("Load it again. A task needs cookies.")),
    }
}

#[derive(Deserialize)]
pub struct Changes {
    participant: String,
    /// The revision that the browser has.
    revision: i64,
    states: Work,
    /// What each of those was changed from.
    #[serde(default)]
    bases: Work,
}

#[derive(Serialize)]
pub struct Saved {
    revision: i64,
    /// Those that have changed since the browser's revision.
    states: Work,
    tries: u32,
}

pub async fn save(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    Json(changes): Json<Changes>,
) -> Reply<Json<Saved>> {
    let task = site.app.blind_task(&id).await?;
    let participant = sender(&site, &id, &visitor, Some(&changes.participant)).await?;
    let stored = site.app.saved_work(&task, &participant, 0).await?.states;
    let mut states = Work::new();
    for (&number, state) in &changes.states {
        let mut state = read_state(&task, number, state)?.1;
        if let Some((base, stored)) = changes.bases.get(&number).zip(stored.get(&number)) {
            state = read_state(&task, number, &merged(&read_state(&task, number, base)?.1, &state, stored))?.1;
        }
        states.insert(number, state);
    }
    if !states.is_empty() {
        site.app.save_work(&task, &participant, &states).await?;
    }
    let saved = site.app.saved_work(&task, &participant, changes.revision).await?;
    Ok(Json(Saved { revision: saved.revision, states: saved.states, tries: participant.tries() }))
}

/// A sentence that has no state is handed in as it was given.
fn trees_of(task: &BlindTask, mut work: Work) -> Reply<Given> {
    let mut trees = Vec::new();
    for number in 1..=task.blind.sentence_count() {
        let (tree, state) = read_state(task, number, work.get(&number).map_or("", String::as_str))?;
        work.entry(number).and_modify(|given| *given = state);
        trees.push(tree);
    }
    Ok(Given::Trees(trees, work))
}

pub async fn hand_in(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    Extension(arrival): Extension<Arrival>,
    multipart: Multipart,
) -> Reply<Response> {
    let task = site.app.blind_task(&id).await?;
    let mut typed = Params::default();
    let stored = async {
        let form = hand_in::read(multipart, &task, &site.app.limits).await?;
        typed = typed.with("name", &form.name);
        let participant = sender(&site, &id, &visitor, form.mark.as_deref()).await?;
        let hand_in = if task.rules.answer.activity().is_some() {
            let mut work = site.app.saved_work(&task, &participant, 0).await?.states;
            work.extend(form.work);
            let given = site.compute(move || trees_of(&task, work)).await?;
            HandIn { name: form.name, arrived_at: arrival.0, given }
        } else {
            form.with_file(arrival)?
        };
        Reply::Ok(site.app.hand_in(&id, &participant, hand_in).await?)
    };
    match stored.await {
        Ok(participant) => {
            let cookie = site.remember_entry(&visitor, &id, Some(&participant.token));
            Ok((cookie, Redirect::to(&site.urls.task(&id, "?done=true"))).into_response())
        }
        Err(problem) => {
            let show = |params| task::show(site, Path(id), visitor, params);
            in_place::form(problem, (Params::default(), typed), show).await
        }
    }
}
