//! Hosted mode: who may do what, on every route of the router's own list, and what one client may use up.

use parselens::app::Config;
use parselens::web::Options;
use parselens::web::routes::{self, Access};
use parselens_core::formats::InputFile;
use serde_json::json;
use tempfile::TempDir;

use crate::support::sweep::Target;
use crate::support::{TestApp, conllu, form_data};

async fn hosted(configure: impl FnOnce(&mut Config)) -> TestApp {
    let options = Options { requests_per_second: 0, uploads_per_minute: 0, ..Options::new(true) };
    TestApp::start(TempDir::new().unwrap(), options, configure).await
}

fn files(word: &str) -> [InputFile; 3] {
    ["gold", "one", "two"].map(|name| conllu(name, &format!("{word}/2/nsubj left/0/root")))
}

/// The writes that need no right, since each makes something new or changes nothing.
const OPEN_WRITES: [&str; 26] = [
    "/t",
    "/t/{task}",
    "/t/{task}/back",
    "/t/{task}/leave",
    "/c/{id}/selections",
    "/playground/{link}/tasks",
    "/playground/{link}/words",
    "/api/v1/tasks/{task}/submissions",
    "/c",
    "/demo",
    "/demo/judging",
    "/c/{id}/links",
    "/c/{id}/unlock",
    "/s",
    "/s/{id}/unlock",
    "/api/v1/suites",
    "/api/v1/suites/grids",
    "/playground",
    "/playground/{link}/links",
    "/t/{task}/work",
    "/api/v1/tasks/{task}/tokens",
    "/api/v1/comparisons",
    "/api/v1/comparisons/{id}/links",
    "/api/v1/previews",
    "/api/v1/reports",
    "/api/v1/parses",
];

#[tokio::test]
async fn every_route_admits_exactly_the_visitors_that_it_should() {
    let app = hosted(|_| {}).await;
    let stranger = Target::comparison(&app, "").await;
    for route in routes::all() {
        let name = format!("{} {}", route.method, route.path);
        let expected = match (route.method.is_safe(), route.path.as_str()) {
            (true, "/api/v1/comparisons" | "/api/v1/suites") => Access::Personal,
            (_, "/encoder" | "/api/v1/encoder") => Access::Personal,
            (true, path)
                if path.contains("{id}/tasks")
                    || path.contains("/entries")
                    || path.ends_with("/marks")
                    || path.ends_with("/roster") =>
            {
                Access::Owner
            }
            (false, path) if !OPEN_WRITES.contains(&path) => Access::Owner,
            _ => Access::Anyone,
        };
        assert_eq!(route.access, expected, "{name}");
        for visitor in ["nobody", "another's token", "another's browser", "the token", "the browser"] {
            let target = Target::for_route(&app, "", &route).await;
            let (header, refusal) = match visitor {
                "nobody" => (None, Some(401)),
                "another's token" => (Some(("authorization", &stranger.token)), Some(403)),
                "another's browser" => (Some(("cookie", &stranger.cookie)), Some(403)),
                "the token" => (Some(("authorization", &target.token)), None),
                _ => (Some(("cookie", &target.cookie)), None),
            };
            let header = header.map(|(name, value)| (name, value.as_str()));
            let reply = target.send(&app, &route, header.as_slice()).await;
            match (expected, refusal) {
                (Access::Personal, _) => assert_eq!(reply.status, 403, "{name} for {visitor}"),
                (Access::Owner, Some(status)) => assert_eq!(reply.status, status, "{name} for {visitor}"),
                _ => assert!(reply.status < 400, "{name} for {visitor}: {}", reply.text()),
            }
            let is_strangers = visitor == "another's browser" && route.path == "/";
            assert_eq!(String::from_utf8_lossy(&reply.bytes).contains(&stranger.id), is_strangers, "{name}");
            assert_eq!(reply.header("referrer-policy"), "strict-origin");
        }
        if ["{id}", "{link}", "{task}"].iter().any(|id| route.path.contains(id)) {
            let mut unknown = Target::for_route(&app, "", &route).await;
            unknown.id = "0".repeat(32);
            unknown.task = "0".repeat(32);
            let refused = if route.path.ends_with("/unlock") { 403 } else { 404 };
            assert_eq!(unknown.send(&app, &route, &[]).await.status, refused, "{name} for an unknown id");
        }
    }
}

#[tokio::test]
async fn nobody_owns_the_demo_and_a_token_unlocks_another_browser() {
    let app = hosted(|_| {}).await;
    app.form("/demo", "").await.expect(303);
    let target = Target::comparison(&app, "").await;
    app.send("DELETE", "/api/v1/comparisons/demo", &[("authorization", &target.token)], "").await.expect(403);
    assert!(!app.get("/").await.text().contains(&target.id));

    let token = target.token.trim_start_matches("Bearer ");
    let unlocked = app.form(&format!("/c/{}/unlock", target.id), &format!("token={token}")).await.expect(303);
    assert!(unlocked.header("set-cookie").contains("; HttpOnly; SameSite=Lax"));
    let cookie = [("cookie", unlocked.header("set-cookie").split(';').next().unwrap())];
    assert!(app.send("GET", "/", &cookie, "").await.text().contains(&target.id));
    let stored = database(app.folder.path());
    assert!(
        stored.contains(&target.id)
            && !stored.contains(token)
            && !stored.contains(&target.cookie[target.cookie.len() - 32..])
    );
    let from_elsewhere = [cookie[0], ("sec-fetch-site", "cross-site")];
    app.send("POST", &format!("/c/{}/delete", target.id), &from_elsewhere, "").await.expect(403);
    app.send("POST", &format!("/c/{}/delete", target.id), &cookie, "").await.expect(303);
}

/// Everything in a data folder, the write-ahead log included.
fn database(folder: &std::path::Path) -> String {
    let bytes = folder.read_dir().unwrap().flat_map(|entry| std::fs::read(entry.unwrap().path()).unwrap());
    String::from_utf8_lossy(&bytes.collect::<Vec<u8>>()).into_owned()
}

#[tokio::test]
async fn a_deleted_comparison_is_gone_from_the_disk() {
    let app = TestApp::new().await;
    // So short a file is not compressed any further, and can be seen in the database.
    let created = app.upload(&files("Zq8xKw3"), &[("name", "Licensed treebank")]).await.expect(201);
    let api = created.header("location");
    app.send_json("POST", &format!("{api}/tags"), json!({"sentence": 1, "category": "A private note"}))
        .await
        .expect(201);
    let traces = ["Zq8xKw3", "Licensed treebank", "A private note", &api[api.len() - 32..]];
    assert_eq!(traces.map(|trace| database(app.folder.path()).contains(trace)), [true; 4]);
    app.send("DELETE", api, &[], "").await.expect(204);
    assert_eq!(traces.map(|trace| database(app.folder.path()).contains(trace)), [false; 4]);
}

#[tokio::test]
async fn each_client_has_its_own_rate_and_only_a_trusted_proxy_names_one() {
    for (proxies, from_another) in [(vec!["127.0.0.0/8".parse().unwrap()], 201), (Vec::new(), 429)] {
        let options = Options { uploads_per_minute: 2, trusted_proxies: proxies, ..Options::new(true) };
        let app = TestApp::start(TempDir::new().unwrap(), options, |_| {}).await;
        let upload = async |forwarded_for: &str| {
            let headers = [("content-type", TestApp::FORM_DATA), ("x-forwarded-for", forwarded_for)];
            app.send("POST", "/api/v1/comparisons", &headers, form_data(&[("system", &files("We")[1])], &[])).await
        };
        upload("192.0.2.1").await.expect(201);
        upload("192.0.2.1").await.expect(201);
        // What a client puts before the proxy's own entry counts for nothing.
        let refused = upload("192.0.2.9, 192.0.2.1").await.expect(429);
        assert!((1..=30).contains(&refused.header("retry-after").parse::<u32>().unwrap()));
        upload("192.0.2.2").await.expect(from_another);
    }
}

#[tokio::test]
async fn a_flood_of_requests_is_slowed_and_the_health_check_still_answers() {
    let options = Options { requests_per_second: 1, ..Options::new(true) };
    let app = TestApp::start(TempDir::new().unwrap(), options, |_| {}).await;
    let mut statuses = Vec::new();
    for _ in 0..40 {
        statuses.push(app.get("/none").await.status);
    }
    assert!(statuses[..10] == [404; 10] && statuses.contains(&429), "{statuses:?}");
    app.get("/healthz").await.expect(200);
}

#[tokio::test]
async fn uploads_past_the_bound_are_told_to_come_back() {
    let options = Options { concurrent_uploads: 1, ..Options::new(true) };
    let app = TestApp::start(TempDir::new().unwrap(), options, |_| {}).await;
    let stalled = (0..20).map(|_| {
        let body = axum::body::Body::from_stream(futures_util::stream::pending::<std::io::Result<Vec<u8>>>());
        Box::pin(app.send("POST", "/api/v1/comparisons", &[("content-type", TestApp::FORM_DATA)], body))
    });
    let (first, ..) = futures_util::future::select_all(stalled).await;
    assert_eq!(first.expect(503).header("retry-after"), "2");
}

#[tokio::test]
async fn the_quota_refuses_more_until_something_is_deleted() {
    let app = hosted(|config| config.quota_bytes = Some(1 << 20)).await;
    let noise: String =
        (0..16_000_u32).map(|n| format!("{}/0/root", blake3::hash(&n.to_le_bytes()))).collect::<Vec<_>>().join(" | ");
    let upload = async || app.multipart("/api/v1/comparisons", &[("system", &conllu("noise", &noise))], &[]).await;
    let first = upload().await.expect(201).json();
    let id = first["id"].as_str().unwrap();
    let token = format!("Bearer {}", first["edit_token"].as_str().unwrap());
    assert!(upload().await.expect(507).json()["detail"].as_str().unwrap().contains("quota"));
    assert!(app.get("/metrics").await.text().contains("parselens_comparisons 1\n"));
    app.send("DELETE", &format!("/api/v1/comparisons/{id}"), &[("authorization", &token)], "").await.expect(204);
    upload().await.expect(201);
}

#[tokio::test]
async fn expiry_is_announced_and_then_happens() {
    let app = hosted(|config| config.expire_days = Some(7)).await;
    let target = Target::comparison(&app, "").await;
    let pages = [format!("/c/{}", target.id), format!("/playground/{}", target.link(&app, "playground").await.id)];
    assert!(app.get("/").await.text().contains("7 days"));
    for page in &pages {
        assert!(app.get(page).await.text().contains("will delete"), "{page}");
    }
    let after = |days: i64| jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days);
    assert_eq!(app.site.app.expire(after(6)).await.unwrap(), 0);
    // The link goes with its comparison.
    assert_eq!(app.site.app.expire(after(8)).await.unwrap(), 1);
    for page in &pages {
        app.get(page).await.expect(404);
    }
}

#[tokio::test]
async fn the_cache_keeps_to_its_budget_and_what_left_it_comes_back() {
    let app = hosted(|config| config.cache_bytes = 4 << 20).await;
    let first = Target::comparison(&app, "").await;
    for _ in 0..30 {
        Target::comparison(&app, "").await;
    }
    assert!((1 << 20..=4 << 20).contains(&app.site.app.usage().await.unwrap().cached_bytes));
    assert_eq!(app.json(&format!("/api/v1/comparisons/{}/report", first.id)).await["words"], 2);
}
