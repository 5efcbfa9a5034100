//! A request that succeeds, for every route of the router's own list.

use parselens::web::routes::Route;
use parselens_core::formats::InputFile;
use serde_json::json;

use super::{Reply, TestApp, conllu, form_data};

const TREE: &str = "We/2/nsubj left/0/root";
const PHRASES: &str = "(TOP (S (NP (PRP We)) (VP (VBD left))))\n";

/// The comparison, suite or link that a route's path names, with the two headers that prove who made it.
pub struct Target {
    pub id: String,
    pub token: String,
    /// Empty in personal mode.
    pub cookie: String,
    tag: String,
    pub task: String,
    /// The token of the task's one entry, whose name is `two`.
    entry: String,
    prefix: &'static str,
}

pub fn is_of_suite(route: &Route) -> bool {
    route.path.starts_with("/s/") || route.path.starts_with("/api/v1/suites/")
}

impl Target {
    fn of(created: &Reply, prefix: &'static str) -> Self {
        let field = |name: &str| created.json()[name].as_str().unwrap().to_owned();
        let cookie =
            created.headers.get("set-cookie").map_or("", |header| header.to_str().unwrap().split(';').next().unwrap());
        Self {
            id: field("id"),
            token: format!("Bearer {}", field("edit_token")),
            cookie: cookie.to_owned(),
            tag: String::new(),
            task: String::new(),
            entry: String::new(),
            prefix,
        }
    }

    /// It has something for every tab: two parsers, phrase trees and a tag.
    pub async fn comparison(app: &TestApp, prefix: &'static str) -> Self {
        let [gold, one, two] = ["gold", "one", "two"].map(|name| conllu(name, TREE));
        let [gold_phrases, phrases] = ["gold.mrg", "three.mrg"].map(|name| InputFile::new(name, PHRASES));
        let parts = [
            ("gold", &gold),
            ("gold-phrases", &gold_phrases),
            ("system", &one),
            ("system", &two),
            ("system", &phrases),
        ];
        let target =
            Self::of(&app.multipart(&format!("{prefix}/api/v1/comparisons"), &parts, &[]).await.expect(201), prefix);
        let headers = [("content-type", "application/json"), ("authorization", &target.token)];
        let path = format!("{prefix}/api/v1/comparisons/{}/tags", target.id);
        let tag = json!({"sentence": 1, "category": "odd"});
        Self {
            tag: app.send("POST", &path, &headers, tag.to_string()).await.expect(201).json()["id"].to_string(),
            ..target
        }
    }

    pub async fn suite(app: &TestApp, prefix: &'static str) -> Self {
        let [gold, one, two] = ["gold", "one", "two"].map(|name| conllu(name, TREE));
        let parts = [("gold", &gold), ("system", &one), ("system", &two)];
        Self::of(&app.multipart(&format!("{prefix}/api/v1/suites"), &parts, &[]).await.expect(201), prefix)
    }

    pub async fn link(&self, app: &TestApp, purpose: &str) -> Self {
        let path = format!("{}/api/v1/comparisons/{}/links", self.prefix, self.id);
        Self::of(&app.send_json("POST", &path, json!({"purpose": purpose})).await.expect(201), self.prefix)
    }

    async fn with_task(self, app: &TestApp, is_revealed: bool) -> Self {
        let api = format!("{}/api/v1", self.prefix);
        let headers = [("content-type", "application/json"), ("authorization", &self.token)];
        let field = |reply: Reply, name: &str| reply.expect(201).json()[name].as_str().unwrap().to_owned();
        let task = field(app.send("POST", &format!("{api}/comparisons/{}/tasks", self.id), &headers, "{}").await, "id");
        let path = format!("{api}/tasks/{task}/submissions");
        let file = conllu("two", TREE);
        let entry = field(app.multipart(&path, &[("system", &file)], &[("name", "two")]).await, "token");
        if is_revealed {
            app.send("PATCH", &format!("{api}/tasks/{task}"), &headers, r#"{"state": "revealed"}"#).await.expect(200);
        }
        Self { task, entry, ..self }
    }

    /// A new one, since a route may change or delete it.
    pub async fn for_route(app: &TestApp, prefix: &'static str, route: &Route) -> Self {
        if is_of_suite(route) {
            return Self::suite(app, prefix).await;
        }
        if route.path.ends_with("/gold") {
            let created =
                app.multipart(&format!("{prefix}/api/v1/comparisons"), &[("system", &conllu("one", TREE))], &[]).await;
            return Self::of(&created.expect(201), prefix);
        }
        let comparison = Self::comparison(app, prefix).await;
        if route.path.contains("/judgements/") {
            let path = format!("{prefix}/api/v1/comparisons/{}/judgements/1/1", comparison.id);
            let headers = [("content-type", "application/json"), ("authorization", &comparison.token)];
            app.send("PUT", &path, &headers, r#"{"skip": true}"#).await.expect(200);
        }
        match route.path.split('/').nth(1) {
            _ if route.path.contains("{task}") => comparison.with_task(app, route.path.ends_with("/answers")).await,
            _ if !route.path.contains("{link}") => comparison,
            Some("exercises") => comparison.link(app, "attach").await,
            Some("embed") => comparison.link(app, "embed").await,
            _ => comparison.link(app, "playground").await,
        }
    }

    pub fn path(&self, route: &Route) -> String {
        let file = if route.path.starts_with("/static") { "style.css" } else { "swagger-ui.css" };
        let values = [
            ("id", &*self.id),
            ("link", &self.id),
            ("task", &self.task),
            ("tag", &self.tag),
            ("name", "two"),
            ("n", "1"),
            ("sentence", "1"),
            ("word", "1"),
            ("table", if is_of_suite(route) { "main" } else { "scores" }),
            ("chart", "breakdown"),
            ("file", file),
        ];
        let path =
            values.iter().fold(route.path.clone(), |path, (name, value)| path.replace(&format!("{{{name}}}"), value));
        assert!(!path.contains('{'), "the sweep has no value for {path}");
        let key = if path.ends_with("/back") { format!("?key={}", self.entry) } else { String::new() };
        format!("{}{path}{key}", self.prefix)
    }

    /// Its type and its bytes.
    fn body(&self, route: &Route) -> (&'static str, Vec<u8>) {
        let gold = conllu("gold", TREE);
        let system = conllu("new", TREE);
        let fields = match route.path.rsplit('/').next().unwrap() {
            _ if route.method.is_safe() || route.method == "DELETE" => json!({}),
            "gold" if route.path.contains("/judg") => json!({}),
            "gold" | "t" => return (TestApp::FORM_DATA, form_data(&[("gold", &gold)], &[])),
            "submissions" | "{task}" if route.method == "POST" && !route.path.starts_with("/c/") => {
                return (TestApp::FORM_DATA, form_data(&[("system", &system)], &[("name", "Team 1")]));
            }
            "training" => return (TestApp::FORM_DATA, form_data(&[("train", &gold)], &[])),
            "{word}" if route.method == "PUT" => json!({"skip": true}),
            "tree" => json!({"h1": "2", "l1": "obj"}),
            "back" => json!({"key": self.entry}),
            "restore" => json!({"try": 1}),
            "work" => {
                let mark = blake3::hash(blake3::hash(self.entry.as_bytes()).to_hex().as_bytes()).to_hex();
                let changes = json!({"participant": mark[..32], "revision": 0, "states": {}});
                return ("application/json", changes.to_string().into_bytes());
            }
            "words" => json!({"words": "We all left"}),
            "c" | "comparisons" | "previews" | "reports" | "s" | "suites" => {
                return (TestApp::FORM_DATA, form_data(&[("gold", &gold), ("system", &system)], &[]));
            }
            "grids" => return (TestApp::FORM_DATA, form_data(&[("file", &gold), ("file", &system)], &[])),
            "systems" => return (TestApp::FORM_DATA, form_data(&[("system", &system)], &[])),
            "name" | "{name}" | "{id}" | "edit" => json!({"name": "Renamed"}),
            "tags" => json!({"sentence": 1, "category": "odd"}),
            "delete" if route.path.contains("{tag}") => json!({"sentence": 1}),
            "links" => json!({"purpose": "attach"}),
            "unlock" => json!({"token": self.token.trim_start_matches("Bearer ")}),
            "playground" | "parses" if !route.path.contains("{id}") => json!({"text": "We left."}),
            _ => json!({}),
        };
        if route.path.starts_with("/api/") {
            return ("application/json", fields.to_string().into_bytes());
        }
        ("application/x-www-form-urlencoded", serde_urlencoded::to_string(fields).unwrap().into_bytes())
    }

    pub async fn send(&self, app: &TestApp, route: &Route, headers: &[(&str, &str)]) -> Reply {
        let (kind, body) = self.body(route);
        let entry = format!("Bearer {}", self.entry);
        let cookie = format!("parselens-entry={}", self.entry);
        let mut headers = [headers, &[("content-type", kind)]].concat();
        if route.path.ends_with("/work") {
            headers.push(("cookie", &cookie));
        }
        if route.method.is_safe() && route.path.ends_with("/submissions") {
            headers.insert(0, ("authorization", &entry));
        }
        app.send(route.method.as_str(), &self.path(route), &headers, body).await
    }
}
