//! Reads a try as it arrives, from the API or from a task's page.

use std::io::{Read, Seek, Write};

use axum::extract::{Multipart, Path, Request};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use futures_util::StreamExt;

use super::State;
use super::problem::{Problem, Reply};
use super::upload::{add_choice, broken, file, text, text_within};
use crate::app::Error;
use crate::app::tasks::{BlindTask, Given, HandIn, MOST_SENTENCES, Work};
use crate::pipeline::FileChoices;
use parselens_core::corpus::excerpt;
use parselens_core::formats::{Choices, InputFile, Limits, MIB};

/// The edits to one sentence of 150 words.
const LONGEST_STATE: usize = 64 * 1024;

/// A body of up to this size waits in memory, and a larger one in a file.
const IN_MEMORY: usize = 256 * 1024;

/// When a try's last byte came. A deadline goes by that, however long the try then waits.
#[derive(Clone, Copy)]
pub struct Arrival(pub jiff::Timestamp);

#[derive(Default)]
pub struct Form {
    pub name: String,
    pub file: Option<InputFile>,
    pub choices: FileChoices,
    /// From the parts `tree-N`, which only the page sends.
    pub work: Work,
    /// Whose page it was sent from.
    pub mark: Option<String>,
}

impl Form {
    pub fn with_file(self, Arrival(arrived_at): Arrival) -> Reply<HandIn> {
        let file =
            self.file.ok_or_else(|| Problem::invalid("there is no file; give your output as the part system"))?;
        Ok(HandIn { name: self.name, arrived_at, given: Given::File(file, self.choices) })
    }
}

/// Takes in a whole try before it queues to be marked, so that a sender who stalls holds up nobody.
pub async fn admit(site: State, Path(task): Path<String>, request: Request, next: Next) -> Reply<Response> {
    site.throttle.check_hand_in(&request, &site.options)?;
    // `read` refuses what has been cut off here, in words that suit the part.
    let most = site.app.blind_task(&task).await?.blind.input.limits(&site.app.limits).file_bytes + 2 * MIB;
    let (mut parts, body) = request.into_parts();
    let mut chunks = body.into_data_stream();
    let mut waiting = site.app.waiting_file(IN_MEMORY);
    let mut size = 0;
    while size <= most
        && let Some(chunk) = chunks.next().await
    {
        let chunk =
            chunk.map_err(|_| Problem::new(StatusCode::BAD_REQUEST, "the try broke off; nothing was stored"))?;
        size += chunk.len();
        waiting.write_all(&chunk).map_err(Error::from)?;
    }
    parts.extensions.insert(Arrival(jiff::Timestamp::now()));
    let _place = site.throttle.hand_in_gate.enter().await?;
    let mut bytes = Vec::with_capacity(size);
    waiting.rewind().and_then(|()| waiting.read_to_end(&mut bytes)).map_err(Error::from)?;
    drop(waiting);
    Ok(next.run(Request::from_parts(parts, bytes.into())).await)
}

pub async fn read(mut multipart: Multipart, task: &BlindTask, limits: &Limits) -> Reply<Form> {
    let mut form = Form::default();
    let limits = task.blind.input.limits(limits);
    let mut total = 0;
    let mut parts = 0;
    while let Some(field) = multipart.next_field().await.map_err(broken)? {
        parts += 1;
        if parts > MOST_SENTENCES + 10 || total > limits.file_bytes {
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "this is far more than the task can need"));
        }
        let part = field.name().unwrap_or_default().to_owned();
        let number = part.strip_prefix("tree-").and_then(|number| number.parse().ok());
        let choice = Choices::NAMES.into_iter().find(|name| *name == part && *name != "on-mismatch");
        match (part.as_str(), number, choice) {
            ("name", ..) => form.name = text(field).await?,
            ("participant", ..) => form.mark = Some(text(field).await?),
            ("system", ..) if form.file.is_none() => {
                let too_large = |problem: Problem| {
                    problem.advising("Check that this is the right file. This did not count as a try.")
                };
                form.file = file(field, &part, &mut total, &limits).await.map_err(too_large)?;
            }
            (_, Some(number), _) if (1..=task.blind.sentence_count()).contains(&number) => {
                let state = text_within(field, LONGEST_STATE).await?;
                total += state.len();
                form.work.insert(number, state);
            }
            (.., Some(choice)) => add_choice(&mut form.choices, choice, field).await?,
            _ => {
                return Err(Problem::invalid(format!(
                    "a try has a name and one file as system, and no further '{}'",
                    excerpt(&part)
                )));
            }
        }
    }

    Ok(form)
}
