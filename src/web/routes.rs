//! The one list of routes. The router and the API's description are built from it, and the tests walk it.

use std::sync::Arc;

use axum::handler::Handler;
use axum::http::Method;
use axum::routing::{self, MethodRouter};
use serde_json::{Value, json};
use utoipa::PartialSchema;
use utoipa::openapi::{RefOr, Schema};
use utoipa_axum::router::UtoipaMethodRouter;
use utoipa_axum::routes;

pub use super::access::Access;
use super::problem::Details;
use super::{Site, api, assets, observe, pages};

/// What a route's body may hold, and the rate that it counts against. Those that take files enforce the limits themselves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intake {
    Small,
    Upload,
    HandIn,
}

pub struct Route {
    pub method: Method,
    pub path: String,
    pub access: Access,
    pub(super) intake: Intake,
    pub(super) handler: MethodRouter<Arc<Site>>,
    description: Option<Described>,
}

/// An API route's part of the OpenAPI document.
struct Described {
    tag: &'static str,
    operation: Value,
    schemas: Vec<(String, RefOr<Schema>)>,
}

impl Route {
    /// Whatever changes anything is the owner's alone, unless it is opened up by name.
    fn new(method: Method, path: &str, handler: MethodRouter<Arc<Site>>) -> Self {
        let access = if method.is_safe() { Access::Anyone } else { Access::Owner };
        Self { method, path: path.to_owned(), access, intake: Intake::Small, handler, description: None }
    }

    /// The route of a handler whose `utoipa::path` gives its one method and path.
    fn described(tag: &'static str, (schemas, paths, handler): UtoipaMethodRouter<Arc<Site>>) -> Self {
        let (path, item) = paths.paths.into_iter().next().unwrap_or_default();
        let methods = [
            (Method::POST, item.post),
            (Method::PUT, item.put),
            (Method::PATCH, item.patch),
            (Method::DELETE, item.delete),
        ];
        let (method, operation) =
            methods.into_iter().find(|(_, operation)| operation.is_some()).unwrap_or((Method::GET, item.get));
        Self {
            description: Some(Described { tag, operation: json!(operation), schemas }),
            ..Self::new(method, &path, handler)
        }
    }

    fn open_to(self, access: Access) -> Self {
        Self { access, ..self }
    }

    fn taking_files(self) -> Self {
        Self { intake: Intake::Upload, ..self }
    }

    fn taking_tries(self) -> Self {
        Self { intake: Intake::HandIn, access: Access::Anyone, ..self }
    }
}

fn get<H: Handler<T, Arc<Site>>, T: 'static>(path: &str, handler: H) -> Route {
    Route::new(Method::GET, path, routing::get(handler))
}

fn post<H: Handler<T, Arc<Site>>, T: 'static>(path: &str, handler: H) -> Route {
    Route::new(Method::POST, path, routing::post(handler))
}

macro_rules! api {
    ($resource:ident::$handler:ident) => {
        api!($resource::$handler, $resource)
    };
    ($resource:ident::$handler:ident, $tag:ident) => {
        Route::described(stringify!($tag), routes!(api::$resource::$handler))
    };
}

fn pages() -> Vec<Route> {
    vec![
        get("/", pages::home::show),
        post("/c", pages::home::create).taking_files().open_to(Access::Anyone),
        post("/demo", pages::home::demo).open_to(Access::Anyone),
        post("/demo/judging", pages::home::demo_without_gold).taking_files().open_to(Access::Anyone),
        get("/c/{id}", pages::overview::show),
        get("/c/{id}/uncertainty", pages::analyses::uncertainty),
        get("/c/{id}/kinds", pages::analyses::kinds),
        get("/c/{id}/breakdowns", pages::analyses::breakdowns),
        get("/c/{id}/head-to-head", pages::analyses::head_to_head),
        get("/c/{id}/confusion", pages::analyses::confusion),
        get("/c/{id}/agreement", pages::analyses::agreement),
        get("/c/{id}/conventions", pages::analyses::conventions),
        get("/c/{id}/roles", pages::roles::show),
        post("/c/{id}/roles/start", pages::roles::start),
        post("/c/{id}/roles/cancel", pages::roles::cancel),
        get("/c/{id}/phrases", pages::phrases::show),
        get("/c/{id}/review", pages::review::show),
        get("/c/{id}/judge", pages::judge::show),
        get("/c/{id}/judge/results", pages::judge_results::show),
        post("/c/{id}/judge/gold", pages::judge_results::make_gold),
        post("/c/{id}/judge/{sentence}/{word}", pages::judge::choose),
        post("/c/{id}/judge/{sentence}/{word}/delete", pages::judge::undo),
        get("/c/{id}/judge/{sentence}/{word}/tree", pages::judge::edit),
        post("/c/{id}/judge/{sentence}/{word}/tree", pages::judge::save),
        post("/c/{id}/tags", pages::review::add_tag),
        post("/c/{id}/tags/{tag}/delete", pages::review::remove_tag),
        get("/c/{id}/sentences", pages::sentences::show),
        get("/c/{id}/sentences/{n}", pages::trees::show),
        get("/c/{id}/sentences/{n}/present", pages::present::show),
        post("/c/{id}/links", pages::links::create).open_to(Access::Anyone),
        get("/c/{id}/files", pages::files::show),
        post("/c/{id}/unlock", pages::files::unlock).open_to(Access::Anyone),
        post("/c/{id}/name", pages::files::rename),
        post("/c/{id}/settings", pages::files::keep_settings),
        post("/c/{id}/delete", pages::files::delete),
        post("/c/{id}/systems", pages::files::add_systems).taking_files(),
        post("/c/{id}/gold", pages::files::add_gold).taking_files(),
        post("/c/{id}/training", pages::files::set_training).taking_files(),
        post("/c/{id}/training/delete", pages::files::remove_training),
        post("/c/{id}/constructions", pages::files::set_constructions),
        post("/c/{id}/systems/{name}", pages::files::edit_system),
        post("/c/{id}/systems/{name}/delete", pages::files::remove_system),
        get("/c/{id}/parses", pages::parser::show),
        post("/c/{id}/parses", pages::parser::start),
        post("/c/{id}/parses/cancel", pages::parser::cancel),
        get("/encoder", pages::encoder::show).open_to(Access::Personal),
        post("/encoder", pages::encoder::fetch).open_to(Access::Personal),
        get("/c/{id}/key", pages::keys::open),
        post("/c/{id}/key", pages::keys::replace),
        get("/s/{id}/key", pages::keys::open),
        post("/s/{id}/key", pages::keys::replace),
        get("/s", pages::suite_forms::new),
        post("/s", pages::suite_forms::create).taking_files().open_to(Access::Anyone),
        get("/s/{id}", pages::suite::show),
        post("/s/{id}/unlock", pages::suite_forms::unlock).open_to(Access::Anyone),
        post("/s/{id}/edit", pages::suite_forms::edit),
        post("/s/{id}/settings", pages::suite_forms::keep_settings),
        post("/s/{id}/systems", pages::suite_forms::add_runs).taking_files(),
        post("/s/{id}/systems/{name}/delete", pages::suite_forms::remove_run),
        post("/s/{id}/delete", pages::suite_forms::delete),
        get("/tour", pages::tour::show),
        get("/glossary", pages::glossary::show),
        get("/playground", pages::playground_forms::choose),
        post("/playground", pages::playground_forms::create).open_to(Access::Anyone),
        get("/playground/{link}", pages::playground::show),
        post("/playground/{link}/words", pages::playground_forms::reword).open_to(Access::Anyone),
        get("/playground/{link}/conllu", pages::playground_forms::download),
        post("/playground/{link}/links", pages::playground_forms::share).open_to(Access::Anyone),
        get("/embed/{link}", pages::links::embed),
        get("/links/{link}", pages::links::show),
        post("/links/{link}/delete", pages::links::delete),
    ]
}

/// The owner's pages are under the comparison, so a task's id alone never leads there.
fn task_pages() -> Vec<Route> {
    vec![
        get("/t", pages::task_start::show),
        post("/t", pages::task_start::upload).taking_files().open_to(Access::Anyone),
        post("/c/{id}/selections", pages::task_start::select).open_to(Access::Anyone),
        post("/playground/{link}/tasks", pages::task_start::typed).open_to(Access::Anyone),
        get("/c/{id}/tasks", pages::task_rules::new).open_to(Access::Owner),
        post("/c/{id}/tasks", pages::task_rules::create),
        get("/c/{id}/tasks/{task}", pages::task_results::show).open_to(Access::Owner),
        post("/c/{id}/tasks/{task}", pages::task_results::edit),
        post("/c/{id}/tasks/{task}/state", pages::task_results::set_state),
        post("/c/{id}/tasks/{task}/shown", pages::task_results::choose),
        post("/c/{id}/tasks/{task}/open", pages::task_results::open_comparison),
        get("/c/{id}/tasks/{task}/entries/{name}", pages::task_entry::show).open_to(Access::Owner),
        post("/c/{id}/tasks/{task}/entries/{name}/restore", pages::task_entry::restore),
        post("/c/{id}/tasks/{task}/entries/{name}/link", pages::task_entry::replace_link),
        post("/c/{id}/tasks/{task}/entries/{name}/delete", pages::task_entry::remove),
        post("/c/{id}/tasks/{task}/delete", pages::task_results::delete),
        get("/exercises/{link}", pages::task::show_exercise),
        get("/exercises/{link}/answers", pages::task_answers::download),
        get("/t/{task}", pages::task::show),
        post("/t/{task}", pages::task_work::hand_in).taking_tries(),
        post("/t/{task}/work", pages::task_work::save).open_to(Access::Anyone),
        get("/t/{task}/back", pages::task_identity::come_back),
        post("/t/{task}/back", pages::task_identity::switch).open_to(Access::Anyone),
        post("/t/{task}/leave", pages::task_identity::leave).open_to(Access::Anyone),
        get("/t/{task}/answers", pages::task_answers::show),
    ]
}

fn api() -> Vec<Route> {
    vec![
        api!(comparisons::create).taking_files().open_to(Access::Anyone),
        api!(comparisons::list).open_to(Access::Personal),
        api!(comparisons::show),
        api!(comparisons::edit),
        api!(comparisons::delete),
        api!(systems::download),
        api!(systems::add).taking_files(),
        api!(systems::add_gold).taking_files(),
        api!(systems::set_training).taking_files(),
        api!(systems::remove_training),
        api!(systems::edit),
        api!(systems::remove),
        api!(report::show),
        api!(report::agreement),
        api!(report::create).taking_files().open_to(Access::Anyone),
        api!(spans::brackets),
        api!(spans::roles),
        api!(roles::job),
        api!(roles::start),
        api!(roles::cancel),
        api!(sentences::list),
        api!(sentences::show),
        api!(roles::show),
        api!(exports::drawing),
        api!(exports::report),
        api!(exports::table),
        api!(exports::chart),
        api!(exports::conllu),
        api!(exports::ensemble),
        api!(judging::outcome),
        api!(judging::next),
        api!(judging::list),
        api!(judging::put),
        api!(judging::remove),
        api!(judging::file),
        api!(judging::make_gold),
        api!(tags::list),
        api!(tags::add),
        api!(tags::remove),
        api!(suites::create).taking_files().open_to(Access::Anyone),
        api!(suites::grid).taking_files().open_to(Access::Anyone),
        api!(suites::list).open_to(Access::Personal),
        api!(suites::show),
        api!(suites::edit),
        api!(suites::delete),
        api!(suites::add).taking_files(),
        api!(suites::further_grid).taking_files(),
        api!(suites::remove_system),
        api!(suites::remove_run),
        api!(suites::report),
        api!(suites::page),
        api!(suites::table),
        api!(suites::chart),
        api!(tasks::create),
        api!(tasks::list).open_to(Access::Owner),
        api!(tasks::edit),
        api!(tasks::delete),
        api!(entries::list, tasks).open_to(Access::Owner),
        api!(entries::marks, tasks).open_to(Access::Owner),
        api!(entries::roster, tasks).open_to(Access::Owner),
        api!(entries::file, tasks).open_to(Access::Owner),
        api!(entries::remove, tasks),
        api!(entries::tries, tasks).open_to(Access::Owner),
        api!(entries::try_file, tasks).open_to(Access::Owner),
        api!(entries::restore, tasks),
        api!(entries::replace_token, tasks),
        api!(submissions::task),
        api!(submissions::input),
        api!(submissions::token).open_to(Access::Anyone),
        api!(submissions::create).taking_tries(),
        api!(submissions::latest),
        api!(submissions::answers),
        api!(links::create).open_to(Access::Anyone),
        api!(links::delete),
        api!(previews::create).taking_files().open_to(Access::Anyone),
        api!(roles::models),
        api!(encoder::show).open_to(Access::Personal),
        api!(encoder::fetch).open_to(Access::Personal),
        api!(parses::parsers),
        api!(parses::create).open_to(Access::Anyone),
        api!(parses::start),
        api!(parses::job),
        api!(parses::cancel),
        get("/api/v1/openapi.json", api::description::document),
        get("/api/docs", api::description::viewer),
        get("/api/docs/{file}", api::description::viewer_file),
    ]
}

pub fn all() -> Vec<Route> {
    let service = [
        Route::described("service", routes!(api::description::health)),
        get("/metrics", observe::metrics),
        get("/static/{file}", assets::serve),
    ];
    pages().into_iter().chain(task_pages()).chain(api()).chain(service).collect()
}

/// The viewer fills a form's fields with their examples, or else with the word "string", and sends that.
fn leave_blank(form: &mut Value) {
    for field in form["properties"].as_object_mut().into_iter().flat_map(|fields| fields.values_mut()) {
        match field["type"].as_str() {
            Some("array") => field["examples"] = json!([[]]),
            Some("string") => field["examples"] = json!([""]),
            Some("boolean") => field["examples"] = json!([false]),
            _ => {}
        }
    }
}

/// The OpenAPI document.
pub(super) fn describe() -> Value {
    let mut document = json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Parselens",
            "description": "Compare dependency parsers. Every error is `application/problem+json` (RFC 9457).",
            "license": {"name": "Apache-2.0"},
            "version": env!("CARGO_PKG_VERSION"),
        },
        "components": {
            "schemas": {"Details": Details::schema()},
            "securitySchemes": {"edit_token": {"type": "http", "scheme": "bearer"}},
        },
    });
    for route in all() {
        let Some(Described { tag, mut operation, schemas }) = route.description else { continue };
        let form =
            operation.pointer("/requestBody/content/multipart~1form-data/schema/$ref").cloned().unwrap_or_default();
        operation["tags"] = json!([tag]);
        operation["responses"]["default"] = json!({
            "description": "422 for refused input, 401 or 403 without the right, 404 for an unknown id, 413 past a limit, 429 or 503 with Retry-After when busy, 507 when there is no room",
            "content": {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Details"}}},
        });
        if route.access == Access::Owner {
            // The empty requirement is personal mode's.
            operation["security"] = json!([{"edit_token": []}, {}]);
        }
        document["paths"][route.path][route.method.as_str().to_lowercase()] = operation;
        for (name, schema) in schemas {
            let mut schema = json!(schema);
            if form == json!(format!("#/components/schemas/{name}")) {
                leave_blank(&mut schema);
            }
            document["components"]["schemas"][name] = schema;
        }
    }
    document
}
