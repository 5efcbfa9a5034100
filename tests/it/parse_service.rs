//! The built-in parser in the service: texts, the job on a comparison, and the playground.

use parselens_core::formats::{InputFile, Limits, MIB};
use regex::Regex;
use serde_json::{Value, json};

use crate::support::{TestApp, codes, conllu, demo, eventually, gzip, items, named};

const STORY: &str = "The heron caught a fish. It didn't share.\n\nThe otter watched from the bank.\n";

/// Runs the job on a comparison to its end.
pub async fn add_parser(app: &TestApp, api: &str, request: Value) -> Value {
    let path = format!("{api}/parses");
    app.send_json("POST", &path, request).await.expect(202);
    eventually("the parser", async || {
        let job = app.json(&path).await;
        if job["state"] == "queued" || job["state"] == "running" { None } else { Some(job) }
    })
    .await
}

#[tokio::test]
async fn a_text_is_parsed_and_nothing_is_stored() {
    let app = TestApp::new().await;
    let reply = app.send_json("POST", "/api/v1/parses", json!({"text": STORY})).await.expect(200).json();
    assert!(reply["conllu"].as_str().unwrap().contains("2-3\tdidn't\t"));
    assert_eq!(items(&reply["sentences"]).len(), 3);
    let heron = &reply["sentences"][0];
    assert_eq!(
        json!([heron["words"][1]["start"], heron["words"][1]["end"], heron["propositions"][0]["roleset"]]),
        json!([4, 9, "catch.03"])
    );
    assert_eq!(app.json("/api/v1/comparisons").await["total"], 0);

    for (request, fault) in [
        (json!({"text": " "}), "there is no text"),
        (json!({"text": "Hi", "parser": "/tmp"}), "is not a parser of this server"),
        (json!({"text": "Hi", "from": "word"}), "is not one of text, lines, tokens, words"),
        (json!({"text": "Hi there", "from": "words"}), "no line looks like a word"),
    ] {
        let problem = app.send_json("POST", "/api/v1/parses", request).await.expect(422);
        assert!(problem.text().contains(fault), "{}", problem.text());
    }
}

#[tokio::test]
async fn gold_alone_is_enough_and_the_parser_becomes_a_system_with_its_speed() {
    let app = TestApp::new().await;
    let (page, api) = app.create(&demo()[..1]).await;
    assert!(app.get(&page).await.expect(200).text().contains("Add the built-in parser"));
    for path in ["/sentences", "/sentences/1", "/sentences/1?roles=true", "/sentences?q=label=obl&sort=score", "/files"]
    {
        app.get(&format!("{page}{path}")).await.expect(200);
    }
    assert_eq!(add_parser(&app, &api, json!({})).await["systems"], json!(["small"]));
    assert_eq!(add_parser(&app, &api, json!({"from": "text"})).await["systems"], json!(["small-from-text"]));

    let app = app.restart().await;
    assert!(named(&app.json(&api).await["systems"], "name", "small")["words_per_second"].as_f64().unwrap() > 1.0);
    let report = app.json(&format!("{api}/report?preset=ud")).await;
    assert!(
        items(&report["systems"]).iter().all(|system| system["scores"]["las"]["percent"].as_f64().unwrap() > 90.0),
        "{report}"
    );
    assert_eq!(codes(&report), [""; 0]);
}

#[tokio::test]
async fn a_comparison_of_phrases_gets_phrase_trees_and_one_in_another_language_a_warning() {
    let app = TestApp::new().await;
    let (_, api) = app.create(&[InputFile::new("gold.mrg", crate::spans::GOLD)]).await;
    app.send_json("POST", &format!("{api}/parses"), json!({"from": "text"})).await.expect(422);
    assert_eq!(add_parser(&app, &api, json!({})).await["systems"], json!(["small-phrases"]));
    assert!(app.json(&format!("{api}/brackets")).await["systems"][0]["overall"]["f1"].as_f64().unwrap() > 50.0);

    let (page, api) =
        app.create(&[conllu("gold", &["Der/2/det Reiher/3/nsubj fängt/0/root Fische/3/obj"; 4].join(" | "))]).await;
    assert!(app.get(&page).await.text().contains("does not look like English"));
    app.send_json("POST", &format!("{api}/parses"), json!({})).await.expect(422);
    add_parser(&app, &api, json!({"any_language": true})).await;
    assert!(codes(&app.json(&format!("{api}/report")).await).contains(&"not-english"));
}

#[tokio::test]
async fn a_job_goes_on_after_a_restart_and_adds_its_system_once() {
    let app = TestApp::new().await;
    let (_, api) = app.create(&[conllu("gold", &["We/2/nsubj left/0/root"; 1_000].join(" | "))]).await;
    let path = format!("{api}/parses");
    app.send("POST", &path, &[], "").await.expect(202);
    let app = app.restart().await;
    eventually("the job", async || (app.json(&path).await["state"] == "done").then_some(())).await;
    assert_eq!(items(&app.restart().await.json(&api).await["systems"]).len(), 1);
}

#[tokio::test]
async fn a_cancelled_job_adds_nothing() {
    let app = TestApp::new().await;
    let (_, api) = app.create(&[conllu("gold", &["We/2/nsubj left/0/root"; 20_000].join(" | "))]).await;
    let path = format!("{api}/parses");
    app.send("POST", &path, &[], "").await.expect(202);
    app.send("POST", &path, &[], "").await.expect(422);
    assert_eq!(app.send("DELETE", &path, &[], "").await.expect(200).json()["state"], "cancelled");
    // Jobs run in turn, so once another is done, the first has ended.
    add_parser(&app, &app.create(&[conllu("gold", "Go/0/root")]).await.1, json!({})).await;
    assert_eq!(app.json(&api).await["systems"], json!([]));
}

#[tokio::test]
async fn a_text_file_becomes_a_treebank_that_other_outputs_can_join() {
    let app = TestApp::with("", Limits { text_bytes: MIB, ..Limits::DEFAULT }).await;
    let upload = async |part: &str, file: InputFile| app.multipart("/api/v1/comparisons", &[(part, &file)], &[]).await;
    for (part, file) in
        [("text", InputFile::new("story", STORY)), ("system", InputFile::new("story.txt.gz", gzip(STORY.as_bytes())))]
    {
        let api = upload(part, file).await.expect(201).header("location").to_owned();
        assert_eq!(app.json(&format!("{api}/sentences?q=lemma=watch")).await["items"][0]["number"], 3);
        let stored = app.get(&format!("{api}/files/story")).await.expect(200).text().to_owned();
        let other = InputFile::new("other.conllu", stored.replace("\tobj\t", "\tobl\t"));
        app.multipart(&format!("{api}/systems"), &[("system", &other)], &[]).await.expect(201);
        let words = &app.json(&format!("{api}/agreement")).await["pairs"][0]["words"];
        assert_eq!(words["correct"].as_u64().unwrap() + 1, words["gold"].as_u64().unwrap());
    }
    let long = upload("text", InputFile::new("list", "one cat and ".repeat(80))).await.expect(201);
    assert_eq!(codes(&app.json(&format!("{}/agreement", long.header("location"))).await), ["long-sentence"]);
    // A table without heads must be refused, and not parsed as if it were prose.
    upload("system", InputFile::new("tags.txt", "The\tDET\nheron\tNOUN\n")).await.expect(422);
    upload("system", InputFile::new("tags.txt", "The DET\nheron NOUN\nleft VERB\n. PUNCT\n")).await.expect(422);
    upload("text", InputFile::new("long.txt.gz", gzip("word ".repeat(MIB / 4).as_bytes()))).await.expect(413);
}

#[tokio::test]
async fn the_playground_starts_from_the_parse_and_offers_the_second_choice() {
    let app = TestApp::new().await;
    let typed = "text=%3Cevil%3E+left.%0A%0AShe+saw+the+comet+with+a+telescope+in+the+garden+near+the+house.";
    let address = app.form("/playground", typed).await.expect(303).header("location").to_owned();
    assert!(!app.get(&address).await.expect(200).text().contains("<evil"));
    let page = app.get(&format!("{address}?sentence=2")).await.expect(200);
    for part in ["arc doubtful", "The phrase tree", "From the dependency tree", "From the phrase tree"] {
        assert!(page.text().contains(part), "{part}");
    }
    let link = |page: &str| {
        Regex::new(r#"href="([^"]*)" data-choice"#).unwrap().captures(page).unwrap()[1].replace("&#38;", "&")
    };
    let second = link(page.text());
    let download = async |link: &str| app.get(&link.replace('?', "/conllu?")).await.expect(200).bytes;
    let changed = app.get(&second).await.expect(200);
    assert!(changed.text().contains("Back to") && !changed.text().contains("A cycle"));
    assert_eq!(link(changed.text()), format!("{address}?sentence=2"));
    assert_ne!(download(&second).await, download(&format!("{address}?sentence=2")).await);
    app.get(&format!("{address}?sentence=3")).await.expect(404);
}
