//! Roles across a whole comparison: the job, its figures, and the sentences behind them.

use parselens_core::formats::InputFile;
use serde_json::{Value, json};

use crate::support::{TestApp, conllu, data, demo, eventually, file, items, named, run, text};

async fn wait(app: &TestApp, job: &str, is_reached: impl Fn(&Value) -> bool) -> Value {
    let mut status = app.json(job).await;
    while !is_reached(&status) {
        assert!(status["state"] == "queued" || status["state"] == "running", "{status}");
        status = eventually("progress", async || {
            let latest = app.json(job).await;
            if latest == status { None } else { Some(latest) }
        })
        .await;
    }
    status
}

/// Runs the job to its end, and returns the report.
pub async fn finish(app: &TestApp, api: &str, query: &str) -> Value {
    let job = format!("{api}/roles/job?{query}");
    app.send("POST", &job, &[], "").await.expect(202);
    wait(app, &job, |status| status["state"] == "done").await;
    app.json(&format!("{api}/roles?{query}")).await
}

#[tokio::test]
async fn the_report_is_the_commands_and_every_figure_opens_as_many_spans() {
    let app = TestApp::new().await;
    let (page, api) = app.create(&demo()).await;
    let mut report = finish(&app, &api, "").await;
    assert_eq!(json!([report["measure"], report["trust"], report["sentences"]]), json!(["agreement", "follow", 40]));
    report.as_object_mut().unwrap().shift_remove("job");
    let files = ["gold", "udpipe-projective", "udpipe-swap", "udpipe-link2"].map(|name| format!("demo/{name}.conllu"));
    let command =
        ["srl", "compare", "--errors", "--format", "json"].into_iter().chain(files.iter().map(String::as_str));
    assert_eq!(run(&command.collect::<Vec<_>>()).json(), report);
    for system in items(&report["systems"]) {
        assert!(system["overall"]["f1"].as_f64() < Some(100.0) && system["corrections"][6]["score"]["f1"] == 100.0);
        for bins in ["by_length", "by_distance", "labels"] {
            let sum: u64 = system[bins].as_object().unwrap().values().map(|bin| bin["missed"].as_u64().unwrap()).sum();
            assert_eq!(system["overall"]["missed"], sum, "{bins}");
        }
    }
    let views = ["scores", "errors", "length", "role", "corrections"].map(|view| format!("{page}/roles?view={view}"));
    crate::links::follow(&app, views, 100).await;
    let overview = app.get(&format!("{page}/roles")).await;
    assert!(overview.text().contains("agreement") && !overview.text().contains("accuracy of"));
    for export in [
        "tables/error-costs?format=latex",
        "tables/role-confusion?format=csv",
        "charts/roles-against-las",
        "charts/role-corrections?format=png",
    ] {
        app.get(&format!("{api}/{export}")).await.expect(200);
    }
}

#[tokio::test]
async fn correcting_the_only_class_of_error_gives_golds_reading_and_the_page_names_the_arc() {
    let app = TestApp::new().await;
    let gold = "The/2/det astronomer/3/nsubj saw/0/root the/5/det comet/3/obj with/8/case the/8/det telescope/3/obl";
    let parsed = gold.replace("telescope/3/obl", "telescope/5/nmod");
    let (page, api) = app.create(&[conllu("gold", gold), conllu("parser", &parsed), conllu("same", gold)]).await;
    let report = finish(&app, &api, "").await;
    let parser = &report["systems"][0];
    let same = &report["systems"][1];
    assert_eq!(json!([parser["overall"]["f1"], same["overall"]["f1"], same["errors"]]), json!([40.0, 100.0, []]));
    assert_eq!(
        parser["errors"],
        json!([{"class": "prepositional", "arcs": 1, "returned": 2, "lost": 0, "gain": 60.0}])
    );
    let roles = app.json(&format!("{api}/sentences/1/roles?causes=true")).await;
    assert_eq!(roles["trees"][1]["propositions"][0]["arguments"][1]["cause"]["words"], json!([8]));
    let explained = regex::Regex::new(r#"<li data-word="8"[^>]*>[^<]+<span class="note">That is because"#).unwrap();
    assert!(explained.is_match(app.get(&format!("{page}/sentences/1?roles=true")).await.text()));
}

#[tokio::test]
async fn a_job_goes_on_after_a_cancel_and_a_restart_to_the_same_result() {
    let app = TestApp::new().await;
    // Other words in each copy keep the model from answering from memory.
    let copies = |file: &InputFile| {
        let content = String::from_utf8_lossy(&file.bytes);
        let lines =
            || content.lines().filter(|line| !line.starts_with('#')).flat_map(|line| [line, "\n"]).collect::<String>();
        InputFile::new(
            &file.name,
            (0..24).map(|copy| lines().replace("\t.\t.\t", &format!("\t{copy}\t.\t"))).collect::<String>(),
        )
    };
    let files: Vec<InputFile> = demo()[..2].iter().map(copies).collect();
    let (_, api) = app.create(&files).await;
    let job = format!("{api}/roles/job");
    assert_eq!(app.json(&job).await["state"], "none");
    app.send("POST", &job, &[], "").await.expect(202);
    wait(&app, &job, |status| status["labelled"] != 0).await;
    assert_eq!(app.send("DELETE", &job, &[], "").await.expect(200).json()["state"], "cancelled");

    let app = app.restart().await;
    let partial = app.json(&format!("{api}/roles")).await;
    assert_eq!(
        json!([partial["job"]["state"], partial["sentences"]]),
        json!(["cancelled", partial["job"]["labelled"]])
    );
    assert!(partial["sentences"] != 0 && partial["analysed"] != 960);
    app.send("POST", &job, &[], "").await.expect(202);
    let app = app.restart().await;
    wait(&app, &job, |status| status["state"] == "done").await;
    let resumed = app.json(&format!("{api}/roles")).await;
    assert_eq!(resumed["systems"], finish(&app, &app.create(&files).await.1, "").await["systems"]);

    app.multipart(&format!("{api}/systems"), &[("system", &files[0])], &[]).await.expect(201);
    assert_eq!(app.json(&format!("{api}/roles")).await["systems"], json!([]));
}

#[tokio::test]
async fn gold_roles_supply_the_predicates_and_leave_out_the_sentences_that_they_lack() {
    let app = TestApp::new().await;
    let files = demo();
    let labelled = run(&["srl", "label", "demo/gold.conllu", "--trust", "doubt"]).out;
    let roles = InputFile::new("roles", labelled.split_inclusive("\n\n").skip(5).collect::<String>());
    let parts = [("gold", &files[0]), ("gold-roles", &roles), ("system", &files[1])];
    let created = app.multipart("/api/v1/comparisons", &parts, &[]).await.expect(201);
    let report = finish(&app, created.header("location"), "").await;
    assert_eq!(json!([report["measure"], report["trust"], report["sentences"]]), json!(["accuracy", "doubt", 35]));
    assert_eq!(named(&report["systems"], "name", "gold")["overall"]["f1"], 100.0);
}

#[tokio::test]
async fn phrase_trees_are_fed_to_the_model_as_they_are() {
    let app = TestApp::new().await;
    let (_, api) =
        app.create(&[crate::spans::GOLD, crate::spans::PARSED].map(|trees| InputFile::new("trees", trees))).await;
    let roles = app.json(&format!("{api}/sentences/1/roles")).await;
    let object =
        |tree: usize| named(&roles["trees"][tree]["propositions"][0]["arguments"], "role", "ARG1")["end"].clone();
    assert_eq!([object(0), object(1)], [5, 8]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
async fn on_real_parsers_the_tabs_f1_is_that_of_srl_eval() {
    let app = TestApp::new().await;
    let corpus = data("ewt/srl-dev.conll.gz");
    let paths =
        ["gold", "udpipe-swap", "spacy-sm"].map(|name| data(&format!("parses/ewt-dev-gold-tokens/{name}.conllu.gz")));
    let [gold, first, second] = paths.each_ref().map(|path| file(path));
    let roles = file(&corpus);
    let parts = [("gold", &gold), ("gold-roles", &roles), ("system", &first), ("system", &second)];
    let created = app.multipart("/api/v1/comparisons", &parts, &[]).await.expect(201);
    let api = created.header("location");
    let job = format!("{}/roles/job", created.header("location"));
    app.send("POST", &job, &[], "").await.expect(202);
    let status = wait(&app, &job, |status| status["labelled"] == status["sentences"]).await;
    app.send("DELETE", &job, &[], "").await.expect(200);
    let report = app.json(&format!("{api}/roles")).await;
    assert_eq!(report["sentences"], status["sentences"].as_u64().unwrap() - 35);
    for (name, path) in [("udpipe-swap", &paths[1]), ("spacy-sm", &paths[2])] {
        // A comparison's roles are those of the converted trees.
        let trees = app.folder.path().join("trees.conllu");
        assert_eq!(run(&["convert", text(path), "--scheme", "auto", "--output", text(&trees)]).status, 0);
        let alone =
            run(&["srl", "eval", text(&corpus), "--trees", text(&trees), "--trust", "doubt", "--format", "json"])
                .json();
        let system = named(&report["systems"], "name", name);
        assert_eq!(
            json!([system["overall"], system["corrections"][6]["score"]["f1"]]),
            json!([alone["overall"], 100.0])
        );
    }
}
