//! The playground, exercises, the tour, and comparisons without gold, all without JavaScript.

use parselens_core::formats::InputFile;
use regex::Regex;
use serde_json::{Value, json};

use crate::support::{Reply, TestApp, conllu, demo, items};

/// A page's text, with one space wherever it has tags or spaces.
fn words(page: &Reply) -> String {
    Regex::new(r"(<[^>]*>|\s)+").unwrap().replace_all(page.text(), " ").into_owned()
}

async fn says(app: &TestApp, path: &str, parts: &[&str]) {
    let text = words(&app.get(path).await.expect(200));
    for part in parts {
        assert!(text.contains(part), "{path} lacks '{part}': {text}");
    }
}

async fn link(app: &TestApp, api: &str, query: &str, request: Value) -> String {
    let created = app.send_json("POST", &format!("{api}/links{query}"), request).await.expect(201);
    created.json()["url"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn an_edit_shows_its_arithmetic_and_its_faults() {
    let app = TestApp::new().await;
    says(&app, "/playground/demo-1", &["LAS 100.00 9 of 9"]).await;
    says(&app, "/playground/demo-1?h8=5", &["LAS 88.89", "UAS 88.89 8 of 9 heads", "LS 100.00 9 of 9 labels"]).await;
    says(&app, "/playground/demo-1?h3=2", &["cycle"]).await;
    says(&app, "/playground/demo-1?h5=0", &["one root"]).await;
    assert!(app.get("/playground/demo-1/conllu?h8=5&l8=nmod").await.text().contains("\t5\tnmod\t"));
    for (path, status) in [("demo-1?h8=10", 422), ("demo-1?h8=x", 422), ("demo-0", 404), ("demo-41", 404)] {
        app.get(&format!("/playground/{path}")).await.expect(status);
    }
}

#[tokio::test]
async fn the_telescope_changes_hands_and_the_gates_with_it() {
    let app = TestApp::new().await;
    says(&app, "/playground/demo-1?h8=5&l8=nmod", &["new: thing viewed the comet with the telescope", "lost: "]).await;
    let gate = Regex::new(r"<td>(\d\.\d\d)</td>").unwrap();
    for stage in 1..=3 {
        let mut gates = Vec::new();
        for edit in ["", "&h8=5&l8=nmod"] {
            let page = app.get(&format!("/playground/demo-1?stage={stage}{edit}")).await.expect(200);
            gates.push(gate.captures_iter(page.text()).map(|found| found[1].parse().unwrap()).collect::<Vec<f64>>());
        }
        assert!(gates[0].len() > 8 && gates[0] != gates[1] && gates.concat().iter().all(|&gate| gate <= 1.0));
    }
}

#[tokio::test]
async fn typed_and_pasted_sentences_open_and_stay_text() {
    let app = TestApp::new().await;
    let open = async |text: &str| app.form("/playground", &format!("text={text}")).await;
    let typed = open("We+don't+%3Cevil%3E.&start=bare").await.expect(303).header("location").to_owned();
    says(&app, &typed, &["no gold tree", "3 n&#39;t", "5 ."]).await;
    assert!(!app.get(&format!("{typed}?h1=2&l1=%3Cevil%3E&stage=1")).await.text().contains("<evil"));
    app.form(&format!("{typed}/links"), "purpose=attach&h1=2").await.expect(422);
    let made = app.form(&format!("{typed}/links"), "purpose=playground&h1=2&h2=0&h3=2&h4=2&h5=2").await.expect(303);
    says(&app, &format!("{}?h1=4", made.header("location")), &["4 of 5 heads"]).await;

    let pasted = open("We%09PRP%092%09nsubj%0Aleft%09VBD%090%09root").await.expect(303);
    says(&app, pasted.header("location"), &["2 of 2 heads"]).await;
    open("+").await.expect(422);
    open(&"word+".repeat(151)).await.expect(413);
}

#[tokio::test]
async fn a_tree_without_labels_scores_by_its_heads_and_words_can_be_mended() {
    let app = TestApp::new().await;
    let go = async |path: String, form: &str| app.form(&path, form).await.expect(303).header("location").to_owned();
    let typed = go("/playground".to_owned(), "text=We+sawit&start=bare").await;
    let mended = go(format!("{typed}/words"), "h1=2&h2=0&l2=root&words=We+saw+it").await;
    says(&app, &mended, &["Still without a head: “it”"]).await;
    says(
        &app,
        &format!("{mended}?h3=2&l1=subject&l3=ojb"),
        &["Did you mean nsubj", "Did you mean obj", "Make this the gold tree"],
    )
    .await;
    let gold = go(format!("{mended}/links"), "purpose=playground&h3=2").await;
    let page = words(&app.get(&gold).await);
    assert!(page.contains("UAS 100.00 3 of 3 heads") && !page.contains("LAS"), "{page}");
    assert!(page.contains("do not rely on these roles"));
}

#[tokio::test]
async fn a_link_never_reveals_its_comparison_and_is_deleted_with_it() {
    let app = TestApp::new().await;
    let created = app.upload(&demo(), &[("name", "Licensed treebank")]).await.expect(201);
    let api = created.header("location");
    let mut pages = Vec::new();
    for purpose in ["playground", "embed", "attach", "label", "find-error"] {
        let url = link(&app, api, "", json!({"purpose": purpose, "sentence": 1})).await;
        let handout = format!("/links/{}", &url[url.len() - 32..]);
        for page in [&url, &handout] {
            let reply = app.get(page).await.expect(200);
            for secret in [&api[api.len() - 32..], "Licensed treebank", "prepositions-01", "long tail"] {
                assert!(!reply.text().contains(secret), "{page} has {secret}");
            }
            let may_be_framed = !reply.header("content-security-policy").contains("frame-ancestors");
            assert_eq!(may_be_framed, page.starts_with("/embed/"));
        }
        pages.push((url, handout));
    }
    let (url, handout) = pages.pop().unwrap();
    app.form(&format!("{handout}/delete"), "").await.expect(303);
    app.get(&url).await.expect(404);
    says(&app, &pages[0].0, &["telescope"]).await;
    app.send("DELETE", api, &[], "").await.expect(204);
    for (url, _) in pages {
        app.get(&url).await.expect(404);
    }
}

#[tokio::test]
async fn an_exercises_page_does_not_depend_on_its_answer() {
    let app = TestApp::new().await;
    let parsed = conllu("parser", "Cats/2/obj chase/0/root mice/2/nsubj");
    for (purpose, other) in [("attach", "mice/1/nmod"), ("label", "mice/2/iobj"), ("find-error", "mice/1/nmod")] {
        let mut pages = Vec::new();
        for last in ["mice/2/obj", other] {
            let (_, api) =
                app.create(&[conllu("gold", &format!("Cats/2/nsubj chase/0/root {last}")), parsed.clone()]).await;
            let url = link(&app, &api, "", json!({"purpose": purpose})).await;
            pages.push(app.get(&url).await.expect(200).text().replace(&url, ""));
            for elsewhere in ["/playground/", "/embed/"] {
                app.get(&url.replace("/exercises/", elsewhere)).await.expect(404);
            }
        }
        assert_eq!(pages[0], pages[1], "{purpose}");
    }
}

#[tokio::test]
async fn an_exercise_is_a_task_that_checks_any_sentence_and_takes_no_try() {
    let app = TestApp::new().await;
    let gold = "Go/0/root | Cats/2/nsubj chase/0/root mice/2/obj | We/2/nsubj:pass left/0/root";
    let (_, api) = app.create(&[conllu("gold", gold), conllu("parser", &gold.replace("mice/2", "mice/1"))]).await;
    let attach = link(&app, &api, "?min-length=2", json!({"purpose": "attach"})).await;
    let verdict = ["Sentence 1 of 2", "2 of 3 heads are right: UAS 66.67.", "obj of “chase”"];
    says(&app, &format!("{attach}?h1=2&h2=0&h3=1&check=true"), &verdict).await;
    let label = link(&app, &api, "", json!({"purpose": "label", "sentence": 3})).await;
    says(&app, &format!("{label}?l1=nsubj&l2=root&check=true"), &["2 of 2 labels are right", "subject"]).await;
    let find = link(&app, &api, "", json!({"purpose": "find-error"})).await;
    says(&app, &format!("{find}?h3=2&l1=obj&check=true"), &["1 wrong arc. You found 1 and mended 1, and broke 1"])
        .await;

    let answers = app.get(&format!("{attach}/answers")).await.expect(200);
    assert_eq!(answers.bytes, conllu("gold", gold.trim_start_matches("Go/0/root | ")).bytes);
    let as_task = attach.replace("/exercises/", "/api/v1/tasks/");
    assert_eq!(app.json(&as_task).await["feedback"], "diff");
    crate::tasks::hand_in(
        &app,
        as_task.rsplit('/').next().unwrap(),
        "One",
        &InputFile::new("gold", answers.bytes),
        None,
    )
    .await
    .expect(403);
    assert_eq!(app.get(&attach.replace("/exercises/", "/t/")).await.expect(303).header("location"), attach);
}

#[tokio::test]
async fn the_tour_has_the_reports_figures_and_its_links_lead_somewhere() {
    let app = TestApp::new().await;
    app.form("/demo", "").await.expect(303);
    let report = app.json("/api/v1/comparisons/demo/report").await;
    let second = &report["ranking"]["systems"][1]["name"];
    let is_top = |row: &&Value| row["first"] == *second && row["second"] == "udpipe-swap" && row["metric"] == "las";
    let test = items(&report["mcnemar"]).iter().find(is_top).unwrap();
    let oracle = |kind: &str| format!("{} of 453", report["oracle"][kind]["las"]["correct"]);
    says(
        &app,
        "/tour",
        &[&format!("b = {}", test["c"]), &format!("c = {}", test["b"]), &oracle("macro"), &oracle("micro")],
    )
    .await;

    let glossary = app.get("/glossary").await.expect(200);
    let anchor = Regex::new(r#"href="/glossary#([^"]+)""#).unwrap();
    assert_eq!(glossary.text().matches("id=\"relation-").count(), 37);
    for path in ["/tour", "/playground/demo-1", "/c/demo", "/c/demo/sentences/7", "/c/demo/breakdowns"] {
        let page = app.get(path).await.expect(200);
        let targets: Vec<String> =
            anchor.captures_iter(page.text()).map(|found| format!("id=\"{}\"", &found[1])).collect();
        assert!(!targets.is_empty() && targets.iter().all(|id| glossary.text().contains(id)), "{path}: {targets:?}");
    }
}

#[tokio::test]
async fn without_gold_there_is_agreement_and_no_score() {
    let app = TestApp::new().await;
    let first = "We/2/nsubj left/0/root | Cats/2/nsubj chase/0/root mice/2/obj";
    let files = [conllu("first", first), conllu("second", &first.replace("mice/2", "mice/1"))];
    for count in [1, 2] {
        let parts: Vec<_> = files[..count].iter().map(|file| ("system", file)).collect();
        let created = app.multipart("/api/v1/comparisons", &parts, &[]).await.expect(201);
        let api = created.header("location");
        let page = created.json()["url"].as_str().unwrap().to_owned();
        app.get(&format!("{api}/report")).await.expect(422);
        for path in ["/sentences", "/sentences/2", "/sentences/2/present"] {
            says(&app, &format!("{page}{path}"), &["Cats"]).await;
        }
        if count == 2 {
            says(&app, &page, &["80.00"]).await;
        }
    }
}
