//! The pages and the JSON API. `routes` lists everything that is served, and who may ask for it.

mod access;
mod api;
mod assets;
mod download;
mod errors;
mod guard;
mod hand_in;
mod in_place;
mod observe;
mod open;
mod pages;
mod params;
mod problem;
mod query;
pub mod routes;
mod server;
mod stored;
mod suite_query;
mod suite_upload;
mod throttle;
mod trees_query;
mod upload;
mod urls;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::{from_fn, from_fn_with_state};
use ipnet::IpNet;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::{CompressionLayer, CompressionLevel};

use self::observe::Metrics;
pub use self::pages::report_page;
pub use self::pages::suite::suite_report_page;
use self::problem::Problem;
use self::routes::Intake;
pub use self::server::serve;
use self::throttle::Throttle;
use self::urls::Urls;
use crate::app::App;

/// What a body may hold, except for uploads, which are measured as they arrive.
const SMALL_BODY: usize = 256 * 1024;

#[derive(Debug, Clone)]
pub struct Options {
    /// Nothing is listed, and a change needs its token.
    pub is_hosted: bool,
    /// Empty, or the path that the site lives under, such as `/parselens`.
    pub prefix: String,
    /// Names, besides loopback's, that a request may give as its `Host`. Hosted mode without any takes every name.
    pub hosts: Vec<String>,
    /// Peers whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<IpNet>,
    /// For each client, with 0 for no limit.
    pub requests_per_second: u32,
    pub uploads_per_minute: u32,
    pub hand_ins_per_minute: u32,
    pub concurrent_uploads: usize,
    /// How long a client may send or read nothing.
    pub timeout: Duration,
    /// How long one piece of a request's work may take.
    pub work_deadline: Option<Duration>,
    /// Any more wait to be accepted.
    pub connections: usize,
}

impl Options {
    pub fn new(is_hosted: bool) -> Self {
        Self {
            is_hosted,
            prefix: String::new(),
            hosts: Vec::new(),
            trusted_proxies: Vec::new(),
            requests_per_second: if is_hosted { 50 } else { 0 },
            uploads_per_minute: if is_hosted { 120 } else { 0 },
            hand_ins_per_minute: if is_hosted { 1200 } else { 0 },
            concurrent_uploads: 4,
            timeout: Duration::from_secs(30),
            work_deadline: is_hosted.then_some(Duration::from_secs(60)),
            connections: 100,
        }
    }
}

pub struct Site {
    pub app: App,
    urls: Urls,
    options: Options,
    throttle: Throttle,
    metrics: Metrics,
}

type State = axum::extract::State<Arc<Site>>;

impl Site {
    /// Also starts the app's background work, which goes on until it is stopped.
    pub fn start(app: App, options: Options) -> Arc<Self> {
        let urls = Urls::new(&options.prefix);
        let throttle = Throttle::new(&options);
        let site = Arc::new(Self { app, urls, throttle, options, metrics: Metrics::new() });
        let background = Arc::clone(&site);
        tokio::spawn(async move { background.app.keep_up().await });
        site
    }
}

pub fn router(site: &Arc<Site>) -> Router {
    let mut router = Router::new();
    for routes::Route { method, path, access, intake, handler, .. } in routes::all() {
        let handler = match intake {
            Intake::Small => handler,
            Intake::Upload => handler.route_layer(from_fn_with_state(Arc::clone(site), throttle::admit_upload)),
            Intake::HandIn => handler.route_layer(from_fn_with_state(Arc::clone(site), hand_in::admit)),
        };
        let handler = if intake == Intake::Small { handler } else { handler.route_layer(DefaultBodyLimit::disable()) };
        let handler = if path.starts_with("/c/{id}") || path.starts_with("/s/{id}") {
            let handler = if method.is_safe() { handler.route_layer(from_fn(in_place::retry)) } else { handler };
            handler.route_layer(from_fn_with_state(Arc::clone(site), stored::start_from))
        } else {
            handler
        };
        let checked = handler.route_layer(from_fn_with_state((Arc::clone(site), access), access::check));
        router = router.route(&site.urls.path(&path), checked);
    }
    if !site.urls.path("").is_empty() {
        let home = axum::response::Redirect::permanent(&site.urls.path("/"));
        router = router.route(&site.urls.path(""), axum::routing::get(async || home));
    }
    router
        .fallback(async || Problem::from(crate::app::Error::NotFound("page")))
        .layer(axum::Extension(api::description::Description(routes::describe)))
        .layer(DefaultBodyLimit::max(SMALL_BODY))
        .layer(CatchPanicLayer::new())
        .layer(from_fn_with_state(Arc::clone(site), throttle::admit))
        .layer(from_fn_with_state(Arc::clone(site), guard::admit))
        .layer(from_fn_with_state(Arc::clone(site), errors::present))
        .layer(axum::middleware::map_response(guard::add_headers))
        .layer(from_fn_with_state(Arc::clone(site), observe::record))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .with_state(Arc::clone(site))
}
