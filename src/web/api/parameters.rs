//! How a route takes its parameters, so that one type both parses and describes them.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;
use utoipa::openapi::path::{Parameter, ParameterIn};

use crate::web::Site;
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use parselens_core::corpus::excerpt;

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

/// A request's parameters. Where it takes settings and names none, it gets those that are stored with its subject.
async fn checked(parts: &mut Parts, site: &Site, described: &[Parameter]) -> Reply<Params> {
    let given = Params::of(&parts.uri);
    refuse_unknown(&given, described)?;
    if given.names_a_setting() || described.iter().all(|parameter| parameter.name != "preset") {
        return Ok(given);
    }
    let path = Path::<HashMap<String, String>>::from_request_parts(parts, &()).await;
    let Some(id) = path.ok().and_then(|Path(mut path)| path.remove("id")) else { return Ok(given) };
    Ok(Params::parse(site.app.stored_settings(&id).await?.as_bytes()).followed_by(given))
}

macro_rules! query_of {
    ($($group:ident),*) => {
        impl<$($group: IntoParams),*> IntoParams for Query<($($group,)*)> {
            fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
                let groups: &[Vec<Parameter>] = &[$($group::into_params(|| Some(ParameterIn::Query))),*];
                groups.concat()
            }
        }

        impl<$($group: IntoParams + DeserializeOwned),*> FromRequestParts<Arc<Site>> for Query<($($group,)*)> {
            type Rejection = Problem;

            async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
                let _params = checked(parts, site, &Self::into_params(|| None)).await?;
                Ok(Self(($(_params.typed::<$group>()?,)*)))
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
