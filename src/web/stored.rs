//! A comparison's or a suite's stored settings: reading them from a user, and starting its requests from them.

use std::collections::HashMap;

use axum::extract::{Path, Request};
use axum::middleware::Next;
use axum::response::Response;

use super::State;
use super::params::Params;
use super::problem::{Problem, Reply};
use super::query::SettingsQuery;
use crate::app::{ParsedSettings, StoredSettings};
use parselens_core::corpus::{Choice, excerpt};
use parselens_core::eval::Options;
use parselens_core::eval::suite::Missing;

/// Reads a query string of settings, or `official`.
pub fn parse(text: &str) -> Reply<StoredSettings> {
    let text = text.trim().trim_start_matches('?');
    if text == "official" {
        return Ok(StoredSettings::Official);
    }
    let is_setting = |name: &str| name == "metric" || Options::NAMES.contains(&name);
    if let Some((name, _)) = form_urlencoded::parse(text.as_bytes()).find(|(name, _)| !is_setting(name)) {
        let known = Options::NAMES.join(", ");
        return Err(Problem::of_parameter(
            "settings",
            format!("'{}' is not a setting; use {known} or metric", excerpt(&name)),
        ));
    }
    let params = Params::parse(text.as_bytes());
    let options = params.typed::<SettingsQuery>()?.options;
    let query = params.to_string().trim_start_matches('?').to_owned();
    Ok(StoredSettings::Given(Box::new(ParsedSettings { query, options, measure: params.measure()? })))
}

/// A suite's may also say what a missing output does.
pub fn parse_for_suite(text: &str) -> Reply<(StoredSettings, Missing)> {
    let (missing, others): (Vec<&str>, Vec<&str>) =
        text.trim().trim_start_matches('?').split('&').partition(|pair| pair.starts_with("missing="));
    let missing = missing.last().map(|pair| Missing::parse(&pair["missing=".len()..])).transpose();
    let missing = missing.map_err(|fault| Problem::of_parameter("settings", fault))?;
    Ok((parse(&others.join("&"))?, missing.unwrap_or_default()))
}

/// Where an address names no setting, the handler sees it with the stored ones added.
pub async fn start_from(
    site: State,
    Path(path): Path<HashMap<String, String>>,
    mut request: Request,
    next: Next,
) -> Reply<Response> {
    let given = Params::of(request.uri());
    if let Some(id) = path.get("id").filter(|_| !given.names_a_setting()) {
        let stored = site.app.stored_settings(id).await?;
        // Of a repeated name the last counts, so the address's own `metric` wins.
        let query = [stored.as_str(), request.uri().query().unwrap_or_default()].join("&");
        if !stored.is_empty()
            && let Ok(uri) = format!("{}?{query}", request.uri().path()).parse()
        {
            *request.uri_mut() = uri;
        }
    }
    Ok(next.run(request).await)
}
