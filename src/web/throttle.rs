//! Keeps any one client from using up the server: rate limits, a bound on uploads, and a deadline for request bodies.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_LENGTH;
use axum::middleware::Next;
use axum::response::Response;
use futures_util::StreamExt;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use ipnet::IpNet;
use tokio::time::{Instant, timeout_at};

use super::problem::{Problem, Reply};
use super::{Options, State};
use crate::app::{Client, Gate};
use parselens_core::formats::MIB;

/// A client may use this many seconds' requests at once, as a class that opens one page together does.
const BURST_SECONDS: u32 = 10;
/// Bytes a second. A body that trickles more slowly is given up.
const SLOWEST_BODY: f64 = 8192.0;
const WAITING_UPLOADS: usize = 16;
const WAITING_HAND_INS: usize = 1024;
/// A task's pages may be asked for this many times as often as others, since the editor draws each edit.
const TASK_RATE: u32 = 10;

pub struct Throttle {
    requests: Option<DefaultKeyedRateLimiter<IpAddr>>,
    uploads: Option<DefaultKeyedRateLimiter<IpAddr>>,
    /// A whole class may be behind one address, so tasks have rates and a queue of their own.
    task_requests: Option<DefaultKeyedRateLimiter<IpAddr>>,
    hand_ins: Option<DefaultKeyedRateLimiter<IpAddr>>,
    gate: Gate,
    pub hand_in_gate: Gate,
    checks: AtomicUsize,
}

impl Throttle {
    pub fn new(options: &Options) -> Self {
        let with_burst = |rate: NonZeroU32| {
            Quota::per_second(rate)
                .allow_burst(NonZeroU32::new(rate.get().saturating_mul(BURST_SECONDS)).unwrap_or(rate))
        };
        Self {
            requests: NonZeroU32::new(options.requests_per_second).map(with_burst).map(DefaultKeyedRateLimiter::keyed),
            uploads: NonZeroU32::new(options.uploads_per_minute)
                .map(Quota::per_minute)
                .map(DefaultKeyedRateLimiter::keyed),
            task_requests: NonZeroU32::new(options.requests_per_second.saturating_mul(TASK_RATE))
                .map(with_burst)
                .map(DefaultKeyedRateLimiter::keyed),
            hand_ins: NonZeroU32::new(options.hand_ins_per_minute)
                .map(Quota::per_minute)
                .map(DefaultKeyedRateLimiter::keyed),
            gate: Gate::new(options.concurrent_uploads, WAITING_UPLOADS),
            hand_in_gate: Gate::new(2 * options.concurrent_uploads, WAITING_HAND_INS),
            checks: AtomicUsize::new(0),
        }
    }

    pub fn check_hand_in(&self, request: &Request, options: &Options) -> Reply<()> {
        self.check(self.hand_ins.as_ref(), client(request, &options.trusted_proxies))
    }

    fn check(&self, limiter: Option<&DefaultKeyedRateLimiter<IpAddr>>, client: IpAddr) -> Reply<()> {
        const FORGET_EVERY: usize = 10_000;
        if self.checks.fetch_add(1, Ordering::Relaxed).is_multiple_of(FORGET_EVERY) {
            let limiters = [&self.requests, &self.uploads, &self.task_requests, &self.hand_ins];
            limiters.into_iter().flatten().for_each(DefaultKeyedRateLimiter::retain_recent);
        }
        let Some(limiter) = limiter else { return Ok(()) };
        limiter.check_key(&client).map_err(|until| {
            let mut problem =
                Problem::new(StatusCode::TOO_MANY_REQUESTS, "too many requests have come from your address");
            problem.0.retry_after = Some(until.wait_time_from(limiter.clock().now()).as_secs() + 1);
            problem.advising("Wait a moment, and try again.")
        })
    }
}

/// The nearest address on a request's way that is no trusted proxy. An IPv6 network of 64 bits is one client.
fn client(request: &Request, trusted: &[IpNet]) -> IpAddr {
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>();
    let mut client = peer.map_or(IpAddr::V4(Ipv4Addr::LOCALHOST), |peer| peer.ip().to_canonical());
    let forwarded = request
        .headers()
        .get_all("x-forwarded-for")
        .into_iter()
        .flat_map(|value| value.as_bytes().split(|&byte| byte == b','));
    for hop in forwarded.rev() {
        let hop = str::from_utf8(hop).unwrap_or_default().trim();
        match hop.parse::<IpAddr>().or_else(|_| hop.parse::<SocketAddr>().map(|address| address.ip())) {
            Ok(hop) if trusted.iter().any(|network| network.contains(&client)) => client = hop.to_canonical(),
            _ => break,
        }
    }
    match client {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        IpAddr::V4(_) => client,
    }
}

/// Ends in an error, and sets the flag, when the client pauses or trickles. The clock starts with the first read.
fn with_deadline(body: Body, timeout: Duration, is_late: Arc<AtomicBool>) -> Body {
    let chunks = futures_util::stream::try_unfold((body.into_data_stream(), None), move |(mut chunks, deadline)| {
        let is_late = Arc::clone(&is_late);
        async move {
            let deadline = deadline.unwrap_or(Instant::now() + timeout);
            let chunk =
                timeout_at(deadline, chunks.next()).await.inspect_err(|_| is_late.store(true, Ordering::Relaxed));
            let next = chunk.map_err(axum::Error::new)?.transpose()?.map(|chunk| {
                let earned = deadline + Duration::from_secs_f64(chunk.len() as f64 / SLOWEST_BODY);
                (chunk, (chunks, Some(earned.min(Instant::now() + timeout))))
            });
            Ok::<_, axum::Error>(next)
        }
    });
    Body::from_stream(chunks)
}

pub async fn admit(site: State, request: Request, next: Next) -> Reply<Response> {
    let path = request.uri().path();
    let address = client(&request, &site.options.trusted_proxies);
    if ["/t/", "/exercises/", "/api/v1/tasks/"].iter().any(|start| path.starts_with(&site.urls.path(start))) {
        site.throttle.check(site.throttle.task_requests.as_ref(), address)?;
    } else if !path.starts_with(&site.urls.path("/static/")) && path != site.urls.path("/healthz") {
        site.throttle.check(site.throttle.requests.as_ref(), address)?;
    }
    let longest = site.app.limits.address_bytes;
    if request.uri().query().is_some_and(|query| query.len() > longest) && !path.starts_with(&site.urls.path("/api/")) {
        let cause = format!("this page's parameters are longer than {longest} bytes, which --max-address-bytes allows");
        return Err(Problem::new(StatusCode::URI_TOO_LONG, cause));
    }
    let asker = Client { address: site.options.is_hosted.then_some(address), deadline: site.options.work_deadline };
    let is_late = Arc::default();
    let request = request.map(|body| with_deadline(body, site.options.timeout, Arc::clone(&is_late)));
    let response = asker.served(next.run(request)).await;
    if is_late.load(Ordering::Relaxed) {
        return Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "the request came too slowly; nothing was stored"));
    }
    Ok(response)
}

pub async fn admit_upload(site: State, request: Request, next: Next) -> Reply<Response> {
    site.throttle.check(site.throttle.uploads.as_ref(), client(&request, &site.options.trusted_proxies))?;
    let length = request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    // The form's own boundaries and headers are no part of the files.
    let limits = &site.app.limits;
    let length = length.unwrap_or(0);
    let is_suite =
        ["/api/v1/suites", "/s"].iter().any(|start| request.uri().path().starts_with(&site.urls.path(start)));
    if is_suite && length > limits.suite_bytes + 64 * MIB {
        return Err(limits.suite_too_large("upload").into());
    } else if !is_suite && length > limits.comparison_bytes + MIB {
        return Err(limits.comparison_too_large("upload").into());
    }
    let _place = site.throttle.gate.enter().await?;
    Ok(next.run(request).await)
}
