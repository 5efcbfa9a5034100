//! A faulty query or form is shown on its own page, with what was typed.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::params::{Params, Refused};
use super::problem::{Problem, Reply};

/// So many parameters may be dropped before the error page is shown after all.
const MOST_FAULTS: usize = 4;

/// The parameter that a problem is about.
fn faulty_parameter(problem: &Problem, params: &Params) -> Option<String> {
    let query = problem.0.text.as_deref().filter(|_| problem.0.marked.is_some()).map(str::trim);
    let is_blamed = |(name, value): &&(String, String)| {
        let is_that_query =
            matches!(name.as_str(), "only" | "q") && query.is_some_and(|faulty| value.trim().starts_with(faulty));
        is_that_query || problem.0.parameter.as_ref() == Some(name)
    };
    params.pairs().iter().find(is_blamed).map(|(name, _)| name.clone())
}

/// Asks for the page again without the faulty parameter. The status stays that of the fault.
pub async fn retry(request: Request, next: Next) -> Response {
    let (mut parts, _) = request.into_parts();
    let given = Params::of(&parts.uri);
    let mut first = None::<Problem>;
    let mut response = next.clone().run(Request::from_parts(parts.clone(), Body::empty())).await;
    for _ in 0..MOST_FAULTS {
        let params = Params::of(&parts.uri);
        let Some(problem) = response.extensions().get::<Problem>() else { break };
        let Some(name) = faulty_parameter(problem, &params) else { break };
        let Ok(uri) = format!("{}{}", parts.uri.path(), params.without(&[&name])).parse() else { break };
        let problem = first.get_or_insert_with(|| problem.clone()).clone();
        parts.uri = uri;
        parts.extensions.insert(Arc::new(Refused { problem, typed: given.clone() }));
        response = next.clone().run(Request::from_parts(parts.clone(), Body::empty())).await;
    }
    match first {
        Some(problem) if response.status().is_success() => (problem.status(), response).into_response(),
        _ => response,
    }
}

/// The page that a refused form is on. `show` gets its parameters, which then hold the problem and what was typed.
pub async fn form<Shown: Future<Output = Reply<impl IntoResponse>>>(
    problem: Problem,
    (params, typed): (Params, Params),
    show: impl FnOnce(Params) -> Shown,
) -> Reply<Response> {
    match show(params.refusing(problem.clone(), typed)).await {
        Ok(page) => Ok((problem.status(), page).into_response()),
        Err(_) => Err(problem),
    }
}
