//! Every page in Chromium, in both themes: axe-core finds nothing, and the console stays empty.

use std::collections::BTreeSet;

use parselens::web::routes;
use parselens_core::formats::InputFile;
use serde_json::json;

use crate::support::browser::Browser;
use crate::support::{TestApp, items, project};

/// An address for each page of the router's list, and for each further view that a page has.
async fn pages(app: &TestApp) -> BTreeSet<String> {
    app.form("/demo", "").await.expect(303);
    crate::downstream::finish(app, "/api/v1/comparisons/demo", "").await;
    let link = async |purpose: &str| {
        let request = json!({"purpose": purpose, "sentence": 1});
        let created = app.send_json("POST", "/api/v1/comparisons/demo/links", request).await.expect(201);
        created.json()["id"].as_str().unwrap().to_owned()
    };
    let exercise = link("find-error").await;
    let embed = link("embed").await;
    let phrases = [crate::spans::GOLD, crate::spans::PARSED].map(|trees| InputFile::new("trees.mrg", trees));
    let (phrases, _) = app.create(&phrases).await;
    let views = "breakdowns?tagging=true review?queue=tags sentences?q=wrong(all) sentences/1?roles=true sentences/2?view=combined&fold=true&roles=true sentences?q=case roles?view=errors roles?view=length roles?view=role roles?view=corrections";
    let mut pages: BTreeSet<String> = views.split(' ').map(|view| format!("/c/demo/{view}")).collect();
    pages.extend(["/phrases", "/sentences/1", "/roles"].map(|path| format!("{phrases}{path}")));
    pages.extend([format!("/exercises/{exercise}?check=true"), "/playground/demo-1?h8=5&h1=0&stage=2".to_owned()]);
    let suite = crate::suites::upload(app, &crate::suites::seeded_runs()).await.expect(201).json();
    pages.extend(["", "?baseline=base"].map(|query| format!("{}{query}", suite["url"].as_str().unwrap())));
    for answer in ["file", "attach"] {
        let (page, api) = app.create(&crate::support::demo()).await;
        let rules = json!({"answer": answer, "instructions": "Do your best.", "deadline": "2999-01-01T00:00:00Z"});
        let task = app.send_json("POST", &format!("{api}/tasks"), rules).await.expect(201).json()["id"]
            .as_str()
            .unwrap()
            .to_owned();
        let entry =
            crate::tasks::hand_in(app, &task, "Team 1", &crate::support::demo()[1], None).await.expect(201).json();
        pages.extend([format!("{page}/tasks/{task}"), format!("/t/{task}"), entry["url"].as_str().unwrap().to_owned()]);
        pages.insert(format!("{page}/tasks/{task}/entries/Team%201"));
        if answer == "file" {
            app.send_json("PATCH", &format!("/api/v1/tasks/{task}"), json!({"state": "revealed"})).await.expect(200);
            pages.insert(format!("/t/{task}/answers"));
        }
    }
    pages.insert("/c/demo/key?key=any".to_owned());
    let framed = ["/c/demo/sentences/1?roles=true&beside=framenet", "/playground/demo-1?model=framenet"];
    pages.extend(framed.map(str::to_owned));
    for route in routes::all().into_iter().filter(|route| route.method.is_safe()) {
        let link = match route.path.split('/').nth(1) {
            Some("playground") => "demo-1",
            Some("embed") => &embed,
            _ => &exercise,
        };
        let path =
            route.path.replace("{id}", "demo").replace("{n}", "1").replace("{link}", link).replace(['{', '}'], "");
        let reply = app.get(&path).await;
        if reply.status == 200
            && reply.header("content-type").starts_with("text/html")
            && !reply.headers.contains_key("content-disposition")
        {
            pages.insert(path);
        }
    }
    assert!(pages.len() >= 32, "{pages:?}");
    pages
}

async fn violations(browser: &Browser, axe: &str) -> Vec<String> {
    // DevTools is not bound by the page's content security policy.
    browser.command("Runtime.evaluate", json!({"expression": axe})).await;
    let run = "axe.run({resultTypes: ['violations']}).then((found) => found.violations.map((violation) => `${violation.id} (${violation.nodes.length}): ${violation.nodes[0].html.slice(0, 200)} ${violation.nodes[0].failureSummary}`))";
    let found = browser
        .command("Runtime.evaluate", json!({"expression": run, "awaitPromise": true, "returnByValue": true}))
        .await;
    items(&found["result"]["value"]).iter().map(|violation| violation.as_str().unwrap().to_owned()).collect()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium, chromedriver and `npm ci`"]
async fn no_page_has_a_violation_or_a_console_error() {
    let axe = std::fs::read_to_string(project("node_modules/axe-core/axe.min.js")).expect("run `npm ci` first");
    let browser = Browser::start().await;
    let mut faults = Vec::new();
    let pages = pages(&browser.app).await;
    for theme in ["light", "dark"] {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": theme}]});
        browser.command("Emulation.setEmulatedMedia", features).await;
        for page in pages.iter().map(String::as_str).chain(["/c/none"]) {
            browser.go(page).await;
            if page == "/api/docs" {
                browser.shows("#viewer", "/api/v1/comparisons").await;
            }
            browser
                .script("for (const section of document.querySelectorAll('main > details, .section, .under > details')) section.open = true")
                .await;
            let mut errors = browser.console_errors().await;
            if page == "/c/none" {
                assert!(errors.remove(0).contains("404"));
            } else if page.ends_with("?q=case") {
                assert!(errors.remove(0).contains("422"));
            }
            let found = violations(&browser, &axe).await.into_iter().chain(errors);
            faults.extend(found.map(|fault| format!("{page} ({theme}): {fault}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    browser.script("document.querySelector('main').append(document.createElement('button'))").await;
    assert!(violations(&browser, &axe).await[0].starts_with("button-name"));
    browser.stop().await;
}
