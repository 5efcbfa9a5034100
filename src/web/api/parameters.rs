//! How a route takes its parameters, so that one type both parses and describes them.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;
use utoipa::openapi::path::{Parameter, ParameterIn};

use parselens_core::corpus::excerpt;
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ComparisonPath {
    /// The comparison's id.
    pub id: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SentencePath {
    /// The comparison's id.
    pub id: String,
    /// The gold sentence, counted from 1.
    #[param(value_type = usize, minimum = 1)]
    pub n: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct TaskPath {
    /// The task's id.
    pub task: String,
}

/// A route's whole query, as a tuple of groups. Any other name is refused, since a misspelt setting would give a
/// program the wrong numbers in silence.
pub struct Query<Groups>(pub Groups);

fn refuse_unknown(params: &Params, described: &[Parameter]) -> Reply<()> {
    let known: Vec<&str> = described.iter().map(|parameter| parameter.name.as_str()).collect();
    match params.pairs().iter().find(|(name, _)| !known.contains(&name.as_str())) {
        Some((name, _)) => {
            Err(Problem::invalid(format!("'{}' is not a parameter here; use {}", excerpt(name), known.join(", "))))
        }
        None => Ok(()),
    }
}

macro_rules! query_of {
    ($($group:ident),*) => {
        impl<$($group: IntoParams),*> IntoParams for Query<($($group,)*)> {
            fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
                let groups: &[Vec<Parameter>] = &[$($group::into_params(|| Some(ParameterIn::Query))),*];
                groups.concat()
            }
        }

        impl<S: Sync, $($group: IntoParams + DeserializeOwned),*> FromRequestParts<S> for Query<($($group,)*)> {
            type Rejection = Problem;

            async fn from_request_parts(parts: &mut Parts, _: &S) -> Reply<Self> {
                let params = Params::of(&parts.uri);
                refuse_unknown(&params, &Self::into_params(|| None))?;
                Ok(Self(($(params.typed::<$group>()?,)*)))
            }
        }
    };
}

query_of!();
query_of!(A);
query_of!(A, B);
query_of!(A, B, C);
query_of!(A, B, C, D);
query_of!(A, B, C, D, E);
