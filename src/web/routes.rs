//! The one list of routes. The router is built from it, and the tests walk it.

use std::sync::Arc;

use axum::handler::Handler;
use axum::http::Method;
use axum::routing::{MethodFilter, MethodRouter, on};

use super::{Site, api, assets, observe, pages};

/// Who may use a route in hosted mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Anyone who knows its address, and so the id in it.
    Anyone,
    /// Whoever has the edit token or the cookie for the first id in its path.
    Owner,
    /// Nobody.
    Personal,
}

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub access: Access,
    /// It enforces the limits on files itself, and counts as an upload.
    pub(super) takes_files: bool,
    pub(super) handler: MethodRouter<Arc<Site>>,
}

impl Route {
    fn open_to(self, access: Access) -> Self {
        Self { access, ..self }
    }

    fn taking_files(self) -> Self {
        Self { takes_files: true, ..self }
    }
}

/// Whatever changes anything is the owner's alone, unless it is opened up by name.
fn route<H: Handler<T, Arc<Site>>, T: 'static>(method: Method, path: &'static str, handler: H) -> Route {
    let handler = on(MethodFilter::try_from(method.clone()).unwrap_or(MethodFilter::GET), handler);
    Route {
        access: if method.is_safe() { Access::Anyone } else { Access::Owner },
        method,
        path,
        takes_files: false,
        handler,
    }
}

fn get<H: Handler<T, Arc<Site>>, T: 'static>(path: &'static str, handler: H) -> Route {
    route(Method::GET, path, handler)
}

fn post<H: Handler<T, Arc<Site>>, T: 'static>(path: &'static str, handler: H) -> Route {
    route(Method::POST, path, handler)
}

fn pages() -> Vec<Route> {
    vec![
        get("/", pages::home::show),
        post("/c", pages::home::create).taking_files().open_to(Access::Anyone),
        post("/demo", pages::home::demo).open_to(Access::Anyone),
        get("/c/{id}", pages::overview::show),
        get("/c/{id}/uncertainty", pages::analyses::uncertainty),
        get("/c/{id}/breakdowns", pages::analyses::breakdowns),
        get("/c/{id}/head-to-head", pages::analyses::head_to_head),
        get("/c/{id}/confusion", pages::analyses::confusion),
        get("/c/{id}/agreement", pages::analyses::agreement),
        get("/c/{id}/conventions", pages::analyses::conventions),
        get("/c/{id}/roles", pages::roles::show),
        #[cfg(feature = "srl")]
        post("/c/{id}/roles/start", pages::roles::start),
        #[cfg(feature = "srl")]
        post("/c/{id}/roles/cancel", pages::roles::cancel),
        get("/c/{id}/phrases", pages::phrases::show),
        get("/c/{id}/review", pages::review::show),
        post("/c/{id}/tags", pages::review::add_tag),
        post("/c/{id}/tags/{tag}/delete", pages::review::remove_tag),
        get("/c/{id}/sentences", pages::sentences::show),
        get("/c/{id}/sentences/{n}", pages::trees::show),
        get("/c/{id}/sentences/{n}/present", pages::present::show),
        post("/c/{id}/links", pages::links::create).open_to(Access::Anyone),
        get("/c/{id}/files", pages::files::show),
        post("/c/{id}/unlock", pages::files::unlock).open_to(Access::Anyone),
        post("/c/{id}/name", pages::files::rename),
        post("/c/{id}/delete", pages::files::delete),
        post("/c/{id}/systems", pages::files::add_systems).taking_files(),
        post("/c/{id}/systems/{name}", pages::files::edit_system),
        post("/c/{id}/systems/{name}/delete", pages::files::remove_system),
        get("/tour", pages::tour::show),
        get("/glossary", pages::glossary::show),
        get("/playground", pages::playground::choose),
        post("/playground", pages::playground::create).open_to(Access::Anyone),
        get("/playground/{link}", pages::playground::show),
        get("/playground/{link}/conllu", pages::playground::download),
        post("/playground/{link}/links", pages::playground::share).open_to(Access::Anyone),
        get("/exercises/{link}", pages::exercise::show),
        get("/exercises/{link}/answers", pages::exercise::answers),
        post("/exercises/{link}/conllu", pages::exercise::download).open_to(Access::Anyone),
        get("/embed/{link}", pages::links::embed),
        get("/links/{link}", pages::links::show),
        post("/links/{link}/delete", pages::links::delete),
    ]
}

fn api() -> Vec<Route> {
    vec![
        post("/api/v1/comparisons", api::comparisons::create).taking_files().open_to(Access::Anyone),
        get("/api/v1/comparisons", api::comparisons::list).open_to(Access::Personal),
        get("/api/v1/comparisons/{id}", api::comparisons::show),
        route(Method::PATCH, "/api/v1/comparisons/{id}", api::comparisons::edit),
        route(Method::DELETE, "/api/v1/comparisons/{id}", api::comparisons::delete),
        get("/api/v1/comparisons/{id}/files/{name}", api::systems::download),
        post("/api/v1/comparisons/{id}/systems", api::systems::add).taking_files(),
        route(Method::PATCH, "/api/v1/comparisons/{id}/systems/{name}", api::systems::edit),
        route(Method::DELETE, "/api/v1/comparisons/{id}/systems/{name}", api::systems::remove),
        get("/api/v1/comparisons/{id}/report", api::report::show),
        get("/api/v1/comparisons/{id}/agreement", api::report::agreement),
        get("/api/v1/comparisons/{id}/brackets", api::spans::brackets),
        get("/api/v1/comparisons/{id}/roles", api::spans::roles),
        #[cfg(feature = "srl")]
        get("/api/v1/comparisons/{id}/roles/job", api::roles::job),
        #[cfg(feature = "srl")]
        post("/api/v1/comparisons/{id}/roles/job", api::roles::start),
        #[cfg(feature = "srl")]
        route(Method::DELETE, "/api/v1/comparisons/{id}/roles/job", api::roles::cancel),
        get("/api/v1/comparisons/{id}/sentences", api::sentences::list),
        get("/api/v1/comparisons/{id}/sentences/{n}", api::sentences::show),
        #[cfg(feature = "srl")]
        get("/api/v1/comparisons/{id}/sentences/{n}/roles", api::roles::show),
        get("/api/v1/comparisons/{id}/sentences/{n}/drawing", api::exports::drawing),
        get("/api/v1/comparisons/{id}/report.html", api::exports::report),
        get("/api/v1/comparisons/{id}/tables/{table}", api::exports::table),
        get("/api/v1/comparisons/{id}/charts/{chart}", api::exports::chart),
        get("/api/v1/comparisons/{id}/conllu", api::exports::conllu),
        get("/api/v1/comparisons/{id}/ensemble", api::exports::ensemble),
        get("/api/v1/comparisons/{id}/tags", api::tags::list),
        post("/api/v1/comparisons/{id}/tags", api::tags::add),
        route(Method::DELETE, "/api/v1/comparisons/{id}/tags/{tag}", api::tags::remove),
        post("/api/v1/comparisons/{id}/links", api::links::create).open_to(Access::Anyone),
        route(Method::DELETE, "/api/v1/links/{link}", api::links::delete),
        post("/api/v1/previews", api::previews::create).taking_files().open_to(Access::Anyone),
        #[cfg(feature = "srl")]
        get("/api/v1/models", api::roles::models),
        get("/api/v1/openapi.json", api::description::document),
        get("/api/docs", api::description::viewer),
        get("/api/docs/{file}", api::description::viewer_file),
    ]
}

pub fn all() -> Vec<Route> {
    let service = [
        get("/healthz", api::description::health),
        get("/metrics", observe::metrics),
        get("/static/{file}", assets::serve),
    ];
    pages().into_iter().chain(api()).chain(service).collect()
}
