//! Reads a try as it arrives, from the API or from a task's page.

use axum::extract::Multipart;
use axum::http::StatusCode;

use super::problem::{Problem, Reply};
use super::throttle::Arrival;
use super::upload::{add_choice, broken, file, text, text_within};
use crate::app::tasks::{BlindTask, HandIn, MOST_SENTENCES, Work};
use crate::pipeline::FileChoices;
use parselens_core::corpus::excerpt;
use parselens_core::formats::{Choices, InputFile, Limits};

/// The edits to one sentence of 150 words.
const LONGEST_STATE: usize = 64 * 1024;

#[derive(Default)]
pub struct Form {
    pub name: String,
    pub file: Option<InputFile>,
    pub choices: FileChoices,
    /// From the parts `tree-N`, which only the page sends.
    pub work: Work,
    /// How long its bytes took to come.
    sending: jiff::SignedDuration,
}

impl Form {
    pub fn finish(self, token: Option<String>, Arrival(arrived_at): Arrival) -> Reply<HandIn> {
        let file =
            self.file.ok_or_else(|| Problem::invalid("there is no file; give your output as the part system"))?;
        Ok(HandIn {
            name: self.name,
            token,
            arrived_at: arrived_at + self.sending,
            file,
            choices: self.choices,
            work: self.work,
        })
    }
}

pub async fn read(mut multipart: Multipart, task: &BlindTask, limits: &Limits) -> Reply<Form> {
    let mut form = Form::default();
    let started = jiff::Timestamp::now();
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
    form.sending = jiff::Timestamp::now().duration_since(started);
    Ok(form)
}
