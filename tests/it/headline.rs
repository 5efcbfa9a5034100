//! The first answer: stored settings, the official scorer's leader, and the test that fits the score.

use parselens_core::eval::{Measure, Options, Preset};
use parselens_core::formats::InputFile;
use parselens_core::render::answer::answer;
use serde_json::{Value, json};

use crate::support::{self, Run, TestApp, demo, evaluate, judge, named, real_set, report, run, text, try_compare};
use parselens_core::eval::PresetChoice;

fn repeated(name: &str, sentence: &str) -> InputFile {
    support::conllu(name, &[sentence; 30].join(" | "))
}

/// `subtypes` leads on whole labels, and `plain` where subtypes are ignored.
fn rivals() -> [InputFile; 3] {
    [
        repeated("gold", "My/2/nmod:poss hat/4/nsubj:pass was/4/aux:pass lost/0/root"),
        repeated("subtypes", "My/2/nmod:poss hat/4/nsubj:pass was/2/aux:pass lost/0/root"),
        repeated("plain", "My/2/nmod hat/4/nsubj was/4/aux lost/0/root"),
    ]
}

/// `splits` has more of gold's words right, and `whole` the higher F1.
fn with_other_words() -> [InputFile; 3] {
    [
        repeated("gold", "a/0/root b/1/x cccccccc/1/y"),
        repeated("splits", &format!("a/0/root b/1/x{}", " c/1/x".repeat(8))),
        repeated("whole", "a/0/root b/1/y cccccccc/1/x"),
    ]
}

fn eval(files: &[InputFile], options: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = files.iter().map(|file| folder.path().join(&file.name)).collect();
    paths.iter().zip(files).for_each(|(path, file)| std::fs::write(path, &file.bytes).unwrap());
    run(&["eval"]
        .into_iter()
        .chain(paths.iter().map(|path| text(path)))
        .chain(options.iter().copied())
        .collect::<Vec<_>>())
}

#[test]
fn the_headline_says_when_the_official_scorer_names_another_leader() {
    let headline = |options: &[&str]| eval(&rivals(), options).out.lines().next().unwrap().to_owned();
    assert_eq!(
        headline(&["--preset", "none"]),
        "subtypes leads with LAS 75.00, 50.00 points ahead of plain. But UD's official scorer puts plain first."
    );
    assert_eq!(headline(&[]), "plain leads with LAS 100.00, 25.00 points ahead of subtypes.");
    assert_eq!(headline(&["--metric", "uas"]), "plain leads with UAS 100.00, 25.00 points ahead of subtypes.");
}

#[tokio::test]
async fn pages_and_the_api_start_from_the_stored_settings() {
    let app = TestApp::new().await;
    let created = app.upload(&rivals(), &[("settings", "preset=none")]).await.expect(201);
    let page = created.json()["url"].as_str().unwrap().to_owned();
    let api = created.header("location").to_owned();
    let leads = async |query: &str, name: &str| {
        let reply = app.get(&format!("{page}{query}")).await.expect(200);
        assert!(reply.text().contains(&format!("<h1>{name} leads")), "{query}");
        assert_eq!(app.json(&format!("{api}/report{query}")).await["ranking"]["leader"], name, "{query}");
        reply
    };
    assert_eq!(created.json()["settings"], "preset=none");
    assert!(leads("", "subtypes").await.text().contains("/report.html?preset=none"));
    leads("?preset=auto", "plain").await;
    leads("?words=all", "plain").await;

    let renamed = app.form(&format!("{page}/systems/plain?preset=conllx"), "name=bare").await.expect(303);
    assert_eq!(renamed.header("location"), format!("{page}/files?preset=conllx"));
    for faulty in ["preset=udd", "colour=red", "only=wrong(nobody)"] {
        app.send_json("PATCH", &api, json!({"settings": faulty})).await.expect(422);
    }
    assert_eq!(app.send_json("PATCH", &api, json!({"settings": ""})).await.json()["settings"], "");
    leads("", "bare").await;
    app.form(&format!("{page}/settings?labels=universal"), "").await.expect(303);
    assert_eq!(app.restart().await.json(&api).await["settings"], "labels=universal");
}

#[tokio::test]
async fn a_system_that_the_stored_query_names_keeps_its_name() {
    let app = TestApp::new().await;
    let created = app.upload(&rivals(), &[("settings", "only=wrong(subtypes)")]).await.expect(201);
    let system = |name: &str| format!("{}/systems/{name}", created.header("location"));
    let refused = app.send_json("PATCH", &system("subtypes"), json!({"name": "other"})).await.expect(422);
    assert!(refused.text().contains("only=wrong(subtypes)"));
    app.send("DELETE", &system("subtypes"), &[], "").await.expect(422);
    app.send_json("PATCH", &system("plain"), json!({"name": "other"})).await.expect(200);
    app.get(created.json()["url"].as_str().unwrap()).await.expect(200);
}

#[test]
fn four_sentences_that_differ_are_no_evidence_however_many_agree() {
    let file = |name: &str, last: &str| {
        support::conllu(name, &[["a/0/root b/1/obj"; 60].join(" | "), [last; 4].join(" | ")].join(" | "))
    };
    let [gold, right] = ["gold", "right"].map(|name| file(name, "a/0/root b/1/obj"));
    let evaluation = evaluate(&[gold, right, file("wrong", "a/0/root b/1/iobj")]);
    assert_eq!(evaluation.bootstrap(Measure::Las).unwrap().differences[0].p_normal, 0.125);
}

#[tokio::test]
async fn official_settings_are_none_where_gold_is_not_ud() {
    let created = TestApp::new().await.upload(&with_other_words(), &[("settings", "official")]).await.expect(201);
    assert_eq!(created.json()["settings"], "");
}

#[test]
fn where_words_differ_the_lead_in_f1_is_what_is_tested() {
    let evaluation = evaluate(&with_other_words());
    let said = answer(&evaluation, Measure::Las);
    assert!(
        said.headline.starts_with("whole leads") && said.evidence.contains("paired bootstrap on F1"),
        "{}",
        said.evidence
    );
    let row = &report(&evaluation, &[])["mcnemar"][0];
    assert_eq!(json!([row["of"], row["favours"]]), json!(["recall", "splits"]));
    let gate = |baseline: &str| eval(&with_other_words(), &["--fail-worse-than", baseline]);
    assert_eq!((gate("whole").status, gate("splits").status), (3, 0));
    assert!(gate("whole").err.contains("by the paired bootstrap on F1"));
    let printed = eval(&with_other_words(), &["--by", "length", "--table", "mcnemar,breakdown"]).out;
    assert!(
        printed.contains("McNemar's test on LAS recall") && printed.contains("LAS recall by sentence length"),
        "{printed}"
    );
}

#[tokio::test]
async fn every_metric_of_ud_ranks_has_intervals_and_gates() {
    let app = TestApp::new().await;
    let files = demo();
    let (page, api) = app.create(&files).await;
    for metric in
        ["tokens", "sentences", "words", "upos", "xpos", "ufeats", "alltags", "lemmas", "clas", "mlas", "blex"]
    {
        let report = app.json(&format!("{api}/report?metric={metric}&include=bootstrap")).await;
        assert!(report["signature"].as_str().unwrap().starts_with("preset:ud|"));
        let best = &report["ranking"]["systems"][0];
        let intervals = &named(&report["bootstrap"], "metric", metric)["systems"];
        let score = &named(&report["systems"], "name", best["name"].as_str().unwrap())["scores"][metric];
        assert_eq!((&best["score"], &intervals[0]["value"]), (score, &score["percent"]), "{metric}");
    }
    for path in ["", "/uncertainty", "/breakdowns", "/head-to-head", "/agreement", "/sentences"] {
        app.get(&format!("{page}{path}?metric=mlas")).await.expect(200);
    }
    assert!(app.get(&format!("{page}?metric=blex")).await.text().contains("leads with BLEX"));
    let status = |options: &[&str]| eval(&rivals(), options).status;
    assert_eq!([status(&["--fail-below", "mlas=30"]), status(&["--fail-below", "mlas=99"])], [0, 3]);
    assert_eq!(status(&["--metric", "mlas", "--fail-worse-than", "plain"]), 3);
    assert_eq!(status(&["--metric", "elas", "--fail-below", "0"]), 3);
    assert!(eval(&rivals(), &["--metric", "elas"]).out.contains("These files give no ELAS, so the ranking is by LAS."));
}

#[test]
fn aligned_accuracy_leaves_out_the_words_that_do_not_align() {
    let comparison = try_compare(&with_other_words()).unwrap();
    let report = report(&judge(&comparison, &Options::under(PresetChoice::Scorer(Preset::Ud))), &[]);
    let scores = &report["systems"][0]["scores"];
    assert_eq!(json!([scores["las"]["aligned"], scores["las"]["aligned_accuracy"]]), json!([60, 100.0]));
    assert_eq!(scores["words"]["aligned"], Value::Null);
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn on_pud_the_official_leader_is_lattice_without_a_significant_lead() {
    let comparison = try_compare(&real_set("conll18-en-pud-same-tokens").0).unwrap();
    let plain = answer(&judge(&comparison, &Options::under(PresetChoice::None)), Measure::Las);
    assert!(plain.headline.starts_with("hit-scir leads") && plain.headline.ends_with("puts lattice first."));
    let official = answer(&judge(&comparison, &Options::default()), Measure::Las);
    assert!(official.headline.starts_with("lattice leads") && official.evidence.contains("not significant"));
}
