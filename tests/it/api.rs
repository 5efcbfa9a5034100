//! The JSON API, as a program uses it.

use parselens_core::formats::{InputFile, Limits};
use serde_json::{Value, json};

use crate::support::{TestApp, conllu, demo, gzip, items, run, zip};

fn names(comparison: &Value) -> Vec<&str> {
    items(&comparison["systems"]).iter().map(|system| system["name"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn the_report_is_the_commands_document() {
    let app = TestApp::new().await;
    let (_, api) = app.create(&demo()).await;
    let include = "breakdowns,bootstrap,ensemble,conventions,head-to-head,confusion,agreement,tags,review";
    let mut served =
        app.json(&format!("{api}/report?preset=ud&words=no-upos-punct&only=length%3E7&include={include}")).await;
    let files = "demo/gold.conllu demo/udpipe-projective.conllu demo/udpipe-swap.conllu demo/udpipe-link2.conllu";
    let mut printed = run(&format!(
        "eval {files} --format json --preset ud --words no-upos-punct --only length>7 --include {include}"
    )
    .split(' ')
    .collect::<Vec<_>>())
    .json();
    for warning in [&mut served, &mut printed].into_iter().flat_map(|report| report["warnings"].as_array_mut().unwrap())
    {
        warning["file"] = warning["file"].as_str().unwrap().trim_start_matches("demo/").into();
    }
    assert_eq!(served, printed);
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(
        served["signature"],
        format!(
            "preset:ud|labels:universal|words:no-upos-punct|trees:all|root-case:exact|only:(length>7)|version:{version}"
        )
    );
    assert_eq!(served["words"].as_u64().unwrap() + served["removed"]["words"].as_u64().unwrap(), 453);
    assert_eq!(
        app.json(&format!("{api}/report")).await["signature"],
        format!("preset:ud|labels:universal|words:all|trees:all|root-case:fold|version:{version}")
    );
}

#[tokio::test]
async fn an_unlabelled_system_has_nulls_and_no_labelled_tests() {
    let app = TestApp::new().await;
    let (page, api) = app
        .create(&[
            conllu("gold", "We/2/nsubj left/0/root"),
            conllu("bare", "We/2/_ left/0/_"),
            conllu("full", "We/0/root left/1/dep"),
        ])
        .await;
    let report = app.json(&format!("{api}/report?preset=none")).await;
    assert_eq!(
        report["systems"][0]["scores"],
        json!({"las": null, "uas": {"correct": 2, "gold": 2, "predicted": 2, "percent": 100.0}, "ls": null})
    );
    assert_eq!(
        report["mcnemar"],
        json!([{"first": "bare", "second": "full", "metric": "uas", "of": "accuracy", "favours": "bare", "b": 2, "c": 0, "p": 0.5, "p_holm": 0.5, "test": "exact", "p_by_sentence": 1.0, "p_by_sentence_holm": 1.0}])
    );
    assert!(app.get(&page).await.text().contains("n/a"));
}

#[tokio::test]
async fn edits_files_and_tags_last_through_a_restart() {
    let app = TestApp::new().await;
    let files = demo();
    let packed = InputFile::new("one.conllu.gz", gzip(&files[1].bytes));
    let created = app.upload(&[files[0].clone(), packed.clone()], &[("name", "First try")]).await.expect(201).json();
    assert_eq!(
        (created["id"].as_str().unwrap().len(), created["edit_token"].as_str().unwrap().len(), &created["name"]),
        (32, 32, &json!("First try"))
    );
    let api = format!("/api/v1/comparisons/{}", created["id"].as_str().unwrap());
    app.get(&format!("{api}/report")).await.expect(200);

    let added = app
        .multipart(&format!("{api}/systems"), &[("system", &files[2]), ("system", &packed)], &[])
        .await
        .expect(201)
        .json();
    assert_eq!(names(&added), ["one", "udpipe-swap", "one-2"]);
    app.multipart(&format!("{api}/systems"), &[("system", &files[3]), ("system", &conllu("other", "No/0/root"))], &[])
        .await
        .expect(422);
    app.send_json("PATCH", &api, json!({"name": "Robert'); DROP TABLE files;--"})).await.expect(200);
    app.send_json("PATCH", &format!("{api}/systems/one"), json!({"name": "a b?", "words_per_second": 900}))
        .await
        .expect(200);
    for name in ["gold", "udpipe-swap", "", "a/b"] {
        app.send_json("PATCH", &format!("{api}/systems/one-2"), json!({"name": name})).await.expect(422);
    }
    app.send("DELETE", &format!("{api}/systems/one-2"), &[], "").await.expect(204);
    app.send("DELETE", &format!("{api}/systems/gold"), &[], "").await.expect(404);
    let tag =
        |sentence: usize, word: usize| json!({"sentence": sentence, "word": word, "category": "PP", "note": "why?"});
    let first = app.send_json("POST", &format!("{api}/tags"), tag(1, 8)).await.expect(201).json();
    app.send_json("POST", &format!("{api}/tags"), tag(2, 1)).await.expect(201);
    app.send_json("POST", &format!("{api}/tags"), tag(1, 99)).await.expect(422);
    app.send("DELETE", &format!("{api}/tags/{}", first["id"]), &[], "").await.expect(204);
    assert_eq!(names(&app.json(&format!("{api}/report")).await), ["a b?", "udpipe-swap"]);

    let app = app.restart().await;
    let stored = app.json(&api).await;
    assert_eq!(
        json!([stored["name"], names(&stored), stored["systems"][0]["words_per_second"]]),
        json!(["Robert'); DROP TABLE files;--", ["a b?", "udpipe-swap"], 900.0])
    );
    assert_eq!(app.get(&format!("{api}/files/a%20b%3F")).await.bytes, packed.bytes);
    assert_eq!(app.json(&format!("{api}/tags")).await["tally"], json!({"PP": 1}));
    app.get(&format!("{api}/charts/speed")).await.expect(200);
    app.send("DELETE", &api, &[], "").await.expect(204);
    assert_eq!(app.get(&format!("{api}/report")).await.expect(404).header("content-type"), "application/problem+json");
    assert_eq!(app.json("/api/v1/comparisons").await, json!({"total": 0, "items": []}));
}

#[tokio::test]
async fn sentences_are_filtered_sorted_and_paged() {
    let app = TestApp::new().await;
    let gold = "a/0/root | b/0/root c/1/x | d/0/root e/1/x f/1/x g/1/x";
    let (_, api) = app
        .create(&[
            conllu("gold", gold),
            conllu("one", &gold.replace("c/1/x", "c/1/y").replace("g/1", "g/2")),
            conllu("two", &gold.replace("/1/x g/1", "/2/x g/3")),
        ])
        .await;
    for (query, expected) in [
        ("system=one&sort=score", vec![2, 3, 1]),
        ("system=one&min-score=60&max-score=99", vec![3]),
        ("system=one&metric=uas&min-score=100", vec![1, 2]),
        ("min-length=2&sort=-length", vec![3, 2]),
        ("sort=-disagreement&per-page=2&page=2", vec![1]),
        ("q=wrong(two)", vec![3]),
    ] {
        let list = app.json(&format!("{api}/sentences?{query}")).await;
        assert_eq!(
            items(&list["items"]).iter().map(|item| item["number"].as_u64().unwrap()).collect::<Vec<_>>(),
            expected,
            "{query}"
        );
    }
    let word = &app.json(&format!("{api}/sentences/2")).await["trees"][1]["words"][1];
    assert_eq!(
        json!([word["form"], word["head"], word["label"], word["head_right"], word["label_right"]]),
        json!(["c", 1, "y", true, false])
    );
    for (path, status) in [
        ("sentences/0", 404),
        ("sentences/4", 404),
        ("sentences/x", 404),
        ("sentences?page=0", 422),
        ("report?label=full", 422),
        ("report?words=few", 422),
    ] {
        app.get(&format!("{api}/{path}")).await.expect(status);
    }
    assert_eq!(app.get(&format!("{api}/sentences?q=root+or+rot")).await.expect(422).json()["column"], 9);
}

#[tokio::test]
async fn columns_are_previewed_asked_about_and_kept() {
    let app = TestApp::new().await;
    let files = [
        conllu("gold", "We/2/nsubj saw/0/root it/2/obj"),
        InputFile::new("both.tsv", "1\tWe\t2\tnsubj\t2\tnsubj\n2\tsaw\t0\troot\t0\troot\n3\tit\t2\tobj\t1\tnmod\n"),
    ];
    let preview = app.multipart("/api/v1/previews", &[("system", &files[1])], &[]).await.expect(200).json();
    let problem = app.upload(&files, &[]).await.expect(422).json();
    assert_eq!((&preview["items"][0]["rows"][2][1], &preview["items"][0]["problem"]), (&json!("it"), &problem));
    app.upload(&files, &[("columns", "typo=id,form,head")]).await.expect(422);
    let created = app
        .upload(&files, &[("columns", &format!("both={}", problem["readings"][1].as_str().unwrap()))])
        .await
        .expect(201);
    let app = app.restart().await;
    assert_eq!(
        app.json(&format!("{}/report", created.header("location"))).await["systems"][0]["scores"]["uas"]["correct"],
        2
    );
}

#[tokio::test]
async fn an_archive_is_one_comparison() {
    let app = TestApp::new().await;
    let files = demo();
    let member = |name: &str, index: usize| InputFile::new(name, files[index].bytes.clone());
    let members = [
        member("b/dev.conllu", 2),
        member("a/dev.conllu", 1),
        member("gold.conllu", 0),
        InputFile::new("README.md", "Hello"),
        InputFile::new("__MACOSX/._dev", "\0"),
    ];
    let mut tar = tar::Builder::new(Vec::new());
    for member in &members {
        let mut header = tar::Header::new_gnu();
        header.set_size(member.bytes.len() as u64);
        tar.append_data(&mut header, &member.name, member.bytes.as_slice()).unwrap();
    }
    for archive in
        [InputFile::new("runs.zip", zip(&members)), InputFile::new("runs.tar.gz", gzip(&tar.into_inner().unwrap()))]
    {
        for parts in [&[("system", &archive)][..], &[("gold", &files[0]), ("system", &archive)]] {
            let created = app.multipart("/api/v1/comparisons", parts, &[]).await.expect(201);
            let report = app.json(&format!("{}/report", created.header("location"))).await;
            assert_eq!(
                (names(&report), &report["warnings"][0]["code"]),
                (vec!["a-dev", "b-dev"], &json!("skipped-file"))
            );
        }
    }
}

#[tokio::test]
async fn every_limit_gives_413_and_stores_nothing() {
    let app = TestApp::with(
        "",
        Limits { file_bytes: 1 << 20, comparison_bytes: 2 << 20, systems: 3, sentence_words: 4, ..Limits::DEFAULT },
    )
    .await;
    let small = conllu("small", "Go/0/root");
    let padded = |size: usize| [small.bytes.clone(), vec![b'\n'; size]].concat();
    let huge = padded(1 << 20);
    let large = InputFile::new("large.gz", gzip(&padded(900_000)));
    for (systems, cause) in [
        (vec![InputFile::new("plain", huge.clone())], "larger than 1 MiB"),
        (vec![InputFile::new("bomb.gz", gzip(&huge))], "larger than 1 MiB"),
        (vec![InputFile::new("bomb.zip", zip(&[InputFile::new("inner", huge.clone())]))], "larger than 1 MiB"),
        (vec![large; 3], "larger than 2 MiB"),
        (vec![small.clone(); 4], "more than 3 systems"),
        (
            vec![InputFile::new(
                "many.zip",
                zip(&["a", "b", "c", "d"].map(|name| InputFile::new(name, small.bytes.clone()))),
            )],
            "more than 3 systems",
        ),
        (vec![conllu("long", "a/0/root b/1/x c/1/x d/1/x e/1/x")], "more than 4 words"),
    ] {
        let problem = app.upload(&[vec![small.clone()], systems].concat(), &[]).await.expect(413).json();
        assert!(problem["detail"].as_str().unwrap().contains(cause) && problem["line"] == 1, "{problem}");
    }
    assert_eq!(app.json("/api/v1/comparisons").await["total"], 0);
}

#[tokio::test]
async fn the_description_has_exactly_the_api_routes_and_no_dangling_schema() {
    let description = TestApp::new().await.json("/api/v1/openapi.json").await;
    let paths = description["paths"].as_object().unwrap();
    let mut described: Vec<String> = paths
        .iter()
        .flat_map(|(path, methods)| {
            methods.as_object().unwrap().keys().map(move |method| format!("{} {path}", method.to_uppercase()))
        })
        .collect();
    let routes = parselens::web::routes::all().into_iter().filter(|route| {
        route.path == "/healthz" || (route.path.starts_with("/api/v1/") && !route.path.ends_with(".json"))
    });
    let mut served: Vec<String> = routes.map(|route| format!("{} {}", route.method, route.path)).collect();
    described.sort();
    served.sort();
    assert_eq!(described, served);
    for reference in description.to_string().split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(description["components"]["schemas"].get(name).is_some(), "{name} is not described");
    }
}

/// What has been offered must be kept, so any change to it shows in review.
#[tokio::test]
async fn the_description_is_as_it_was() {
    let mut description = TestApp::new().await.json("/api/v1/openapi.json").await;
    description["info"]["version"].take();
    insta::assert_snapshot!(serde_json::to_string_pretty(&description).unwrap());
}

#[tokio::test]
async fn every_value_that_the_description_lists_is_accepted() {
    let app = TestApp::new().await;
    let description = app.json("/api/v1/openapi.json").await;
    let (_, api) = app.create(&demo()).await;
    let mut count = 0;
    for parameter in items(&description["paths"]["/api/v1/comparisons/{id}/report"]["get"]["parameters"]) {
        for value in parameter["schema"]["enum"].as_array().into_iter().flatten() {
            let name = parameter["name"].as_str().unwrap();
            let value = value.as_str().unwrap();
            app.get(&format!("{api}/report?{name}={value}")).await.expect(200);
            count += 1;
        }
    }
    assert!(count >= 18, "{count}");
    assert_eq!(items(&description["components"]["schemas"]["Metric"]["enum"]).len(), 16);
}

#[tokio::test]
async fn an_upload_is_scored_without_being_stored() {
    let app = TestApp::new().await;
    let files = demo();
    let parts: Vec<_> = ["gold", "system", "system", "system"].into_iter().zip(&files).collect();
    let query = "preset=ud&metric=mlas&include=bootstrap";
    let scored = app.multipart(&format!("/api/v1/reports?{query}"), &parts, &[]).await.expect(200).json();
    assert_eq!(app.json("/api/v1/comparisons").await["total"], 0);
    assert_eq!(scored, app.json(&format!("{}/report?{query}", app.create(&files).await.1)).await);
    for (query, parts) in [("", &parts[..1]), ("", &parts[1..]), ("?preset=none-such", &parts[..])] {
        app.multipart(&format!("/api/v1/reports{query}"), parts, &[]).await.expect(422);
    }
}
