//! The one error type at the edge: RFC 9457 for programs, and a page for people.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::app::Error;
use parselens_core::corpus::{Refusal, RefusalKind};
use parselens_core::eval::query::QueryError;

#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub struct Details {
    pub title: String,
    pub status: u16,
    /// The cause.
    pub detail: String,
    /// The parameter or field at fault, if it is one's value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameter: Option<String>,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    /// The same for a page, which has controls where a program has parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page_advice: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The faulty line, or the faulty query.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The character of a query at which its mistake begins, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    /// Values for `columns`, where a file can be read in several ways.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readings: Option<Vec<String>>,
    /// The refusals of further files of the same upload.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(no_recursion)]
    pub others: Vec<Details>,
    #[serde(skip)]
    pub marked: Option<MarkedQuery>,
    /// In seconds.
    #[serde(skip)]
    pub retry_after: Option<u64>,
}

/// A faulty query, split around its mistake.
#[derive(Debug, Clone)]
pub struct MarkedQuery {
    pub before: String,
    pub mistake: String,
    pub after: String,
}

#[derive(Debug, Clone)]
pub struct Problem(pub Box<Details>);

pub type Reply<T> = Result<T, Problem>;

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default().to_owned();
        Self(Box::new(Details { title, status: status.as_u16(), detail: detail.into(), ..Details::default() }))
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail)
    }

    pub fn of_parameter(name: &str, fault: impl std::fmt::Display) -> Self {
        let mut problem = Self::invalid(format!("{name}: {fault}"));
        problem.0.parameter = Some(name.to_owned());
        problem
    }

    pub fn advising(mut self, advice: &str) -> Self {
        self.0.advice = Some(advice.to_owned());
        self
    }

    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.0.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    fn refusing(is_too_large: bool, detail: &str) -> Self {
        if is_too_large { Self::new(StatusCode::PAYLOAD_TOO_LARGE, detail) } else { Self::invalid(detail) }
    }
}

const ANY_LANGUAGE: &str = "any-language";

impl Details {
    /// Whether the user may go on by asking for `any-language`.
    pub fn is_about_language(&self) -> bool {
        self.parameter.as_deref() == Some(ANY_LANGUAGE)
    }

    pub fn advice_on_a_page(&self) -> Option<&str> {
        self.page_advice.as_deref().or(self.advice.as_deref())
    }
}

fn page_advice(refusal: &Refusal) -> String {
    let mending = match refusal.kind {
        RefusalKind::OtherLanguage => "Use a model that was trained on its language, or go on all the same.",
        _ if refusal.is_about_reading => "Mend the file, or correct how it is read in its preview.",
        _ => &refusal.advice,
    };
    let scoring = refusal
        .may_be_scored
        .then_some("To score damaged output all the same, choose below what happens to such a sentence.");
    let going_on =
        refusal.may_be_missing.then_some("To go on without it, tick “Count an output that cannot be read as missing”.");
    [Some(mending), scoring, going_on].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        if refusal.kind == RefusalKind::NoRoom {
            return Error::DiskFull.into();
        }
        let mut problem =
            Self::refusing(refusal.kind == RefusalKind::TooLarge, &refusal.cause).advising(&refusal.full_advice());
        problem.0.page_advice = Some(page_advice(&refusal));
        if refusal.kind == RefusalKind::OtherLanguage {
            problem.0.parameter = Some(ANY_LANGUAGE.to_owned());
        }
        problem.0.file = Some(refusal.file);
        problem.0.line = Some(refusal.line);
        problem.0.text = refusal.text.map(String::from);
        if let RefusalKind::Ambiguous(readings) = refusal.kind
            && !readings.is_empty()
        {
            problem.0.readings = Some(readings.into());
        }
        problem
    }
}

impl From<QueryError> for Problem {
    fn from(error: QueryError) -> Self {
        let mut problem = Self::refusing(error.is_too_large, &error.message);
        let [before, mistake, after] = error.parts().map(str::to_owned);
        problem.0.column = Some(error.column());
        problem.0.marked = Some(MarkedQuery { before, mistake, after });
        problem.0.text = Some(error.query);
        problem
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Refused(refusal) => return refusal.into(),
            Error::Several(refusals) => {
                let mut problems = refusals.0.into_iter().map(Self::from);
                let mut first = problems.next().unwrap_or_else(|| Self::invalid("the upload was refused"));
                first.0.others = problems.map(|problem| *problem.0).collect();
                return first;
            }
            Error::Query(error) => return error.into(),
            Error::Invalid(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Error::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Error::Forbidden(_) => StatusCode::FORBIDDEN,
            Error::NotFound(_) => StatusCode::NOT_FOUND,
            Error::Conflict | Error::Unconfirmed(_) => StatusCode::CONFLICT,
            Error::Busy => StatusCode::SERVICE_UNAVAILABLE,
            Error::TooSlow(_) => {
                let advice = "Ask for less at a time, or ask whoever runs the server to raise --work-seconds.";
                return Self::new(StatusCode::SERVICE_UNAVAILABLE, error.to_string()).advising(advice);
            }
            Error::Damaged(_) => {
                tracing::error!("A stored file fails its checksum; restore the database from a backup");
                let advice = "Upload the file again, or ask whoever runs the server to restore a backup.";
                return Self::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).advising(advice);
            }
            Error::DiskFull | Error::OverQuota => {
                tracing::warn!("{error}");
                let advice =
                    "Delete a comparison that is no longer needed, or ask whoever runs the server to make room.";
                return Self::new(StatusCode::INSUFFICIENT_STORAGE, error.to_string()).advising(advice);
            }
            Error::Internal(_) => {
                tracing::error!("{error}");
                return Self::new(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "something went wrong on the server; its log says what",
                );
            }
        };
        Self::new(status, error.to_string())
    }
}

impl IntoResponse for Problem {
    /// `errors::present` gives it a body, since only that knows who is asking.
    fn into_response(self) -> Response {
        (self.status(), axum::Extension(self)).into_response()
    }
}
