//! The log and the metrics. Both name a request by its route, such as `/c/{id}`, so neither ever holds an id or a token.

use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, Method};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tracing::Instrument;

use super::State;
use super::problem::Reply;
use crate::app::Error;

type SeriesKey<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    requests: Family<SeriesKey<3>, Counter>,
    seconds: Family<SeriesKey<1>, Histogram>,
    comparisons: Gauge,
    stored_bytes: Gauge,
    cached_bytes: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let requests: Family<SeriesKey<3>, Counter> = Family::default();
        let seconds: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.004, 2.5, 10)));
        let comparisons: Gauge = Gauge::default();
        let stored_bytes: Gauge = Gauge::default();
        let cached_bytes: Gauge = Gauge::default();
        let mut registry = Registry::with_prefix("parselens");
        registry.register("requests", "Requests answered", requests.clone());
        registry.register("request_seconds", "The time until a reply began", seconds.clone());
        registry.register("comparisons", "Comparisons stored", comparisons.clone());
        registry.register(
            "stored_bytes",
            "Bytes of the database in use, which is what the quota bounds",
            stored_bytes.clone(),
        );
        registry.register(
            "cached_bytes",
            "Bytes in the caches of comparisons, roles and word vectors",
            cached_bytes.clone(),
        );
        Self { registry, requests, seconds, comparisons, stored_bytes, cached_bytes }
    }
}

pub async fn record(site: State, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("unknown", MatchedPath::as_str).to_owned();
    let known = [Method::GET, Method::HEAD, Method::POST, Method::PATCH, Method::DELETE];
    let method = if known.contains(request.method()) { request.method().as_str() } else { "other" }.to_owned();
    let id = format!("{:016x}", getrandom::u64().unwrap_or_default());
    let began = Instant::now();
    // At the level of errors, so that an error is never logged without its request's id.
    let span = tracing::error_span!("request", id);
    let mut response = next.run(request).instrument(span.clone()).await;
    let status = response.status().as_u16();
    let seconds = began.elapsed().as_secs_f64();
    span.in_scope(
        || tracing::info!(target: "requests", method, route, status, ms = (seconds * 1e4).round() / 10.0, "answered"),
    );
    site.metrics.seconds.get_or_create(&[("route", route.clone())]).observe(seconds);
    site.metrics.requests.get_or_create(&[("method", method), ("route", route), ("status", status.to_string())]).inc();
    response
        .headers_mut()
        .extend(HeaderValue::from_str(&id).map(|id| (axum::http::HeaderName::from_static("x-request-id"), id)));
    response
}

pub async fn metrics(site: State) -> Reply<Response> {
    let usage = site.app.usage().await?;
    site.metrics.comparisons.set(usage.comparisons as i64);
    site.metrics.stored_bytes.set(usage.stored_bytes as i64);
    site.metrics.cached_bytes.set(usage.cached_bytes as i64);
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &site.metrics.registry).map_err(Error::internal)?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text).into_response())
}
