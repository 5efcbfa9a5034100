//! Keeps other sites from using the service through a visitor's own browser.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::Response;

use super::State;
use super::problem::Problem;

/// An embedded tree may be framed, since it runs no script and offers nothing to click.
pub const EMBED_POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'none'; base-uri 'none'";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
    form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

fn without_port(host: &str) -> &str {
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()))
        .map_or(host, |(name, _)| name);
    name.trim_start_matches('[').trim_end_matches(']')
}

/// A page that rebinds its own name to this machine still sends that name.
fn is_own_host(host: &str, allowed: &[String]) -> bool {
    let name = without_port(host);
    name.eq_ignore_ascii_case("localhost")
        || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
        || allowed.iter().any(|entry| without_port(entry.trim()).eq_ignore_ascii_case(name))
}

/// Browsers say where a request comes from. Programs say nothing, and are no danger.
fn is_cross_site(headers: &HeaderMap, host: &str) -> bool {
    match (headers.get("sec-fetch-site"), headers.get(header::ORIGIN)) {
        (Some(site), _) => site != "same-origin" && site != "none",
        (None, Some(origin)) => origin
            .to_str()
            .ok()
            .and_then(|origin| origin.split_once("://"))
            .is_none_or(|(_, origin_host)| !origin_host.eq_ignore_ascii_case(host)),
        (None, None) => false,
    }
}

pub async fn admit(site: State, request: Request, next: Next) -> Result<Response, Problem> {
    let named = request.headers().get(header::HOST).map(|host| host.to_str().unwrap_or_default());
    let host = named.or(request.uri().authority().map(|authority| authority.as_str())).unwrap_or("localhost");
    let takes_any_host = site.options.is_hosted && site.options.hosts.is_empty();
    if !takes_any_host && !is_own_host(host, &site.options.hosts) {
        return Err(Problem::new(StatusCode::FORBIDDEN, "this service does not answer to that host name")
            .advising("Open it as localhost, or start it with --allow-host."));
    }
    // Behind a proxy every visitor looks like the one local user, who may list and delete everything.
    let is_forwarded =
        request.headers().keys().any(|name| name == header::FORWARDED || name.as_str().starts_with("x-forwarded-"));
    if is_forwarded && !site.options.is_hosted {
        return Err(Problem::new(
            StatusCode::FORBIDDEN,
            "this service is in personal mode, and does not answer through a proxy",
        )
        .advising("To share it, start it with --hosted."));
    }
    if !request.method().is_safe() && is_cross_site(request.headers(), host) {
        return Err(Problem::new(StatusCode::FORBIDDEN, "another site may not change anything here"));
    }
    Ok(next.run(request).await)
}

pub async fn add_headers(mut response: Response) -> Response {
    let fixed = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // No path, and so no id, goes into `Referer`. With `no-referrer`, forms would send no `Origin` to check.
        (header::REFERRER_POLICY, "strict-origin"),
        (HeaderName::from_static("x-robots-tag"), "noindex"),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
        (header::CACHE_CONTROL, "private, no-cache"),
    ];
    for (name, value) in fixed {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
