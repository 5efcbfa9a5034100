//! The choice of model: the list, FrameNet, RoBERTa, and two models side by side.

use parselens_core::formats::InputFile;
use serde_json::{Value, json};

use crate::downstream::finish;
use crate::support::{TestApp, data, demo, items, named, project, run, run_with, text};

/// The spans that a tree gives the predicate at a word.
pub fn spans(tree: &Value, predicate: usize) -> Vec<String> {
    let proposition =
        items(&tree["propositions"]).iter().find(|candidate| candidate["predicate"] == predicate).unwrap();
    let describe =
        |argument: &Value| format!("{} {}-{}", argument["role"].as_str().unwrap(), argument["start"], argument["end"]);
    items(&proposition["arguments"]).iter().map(describe).collect()
}

#[tokio::test]
async fn the_command_and_the_api_list_the_same_models() {
    let listed = run(&["srl", "models", "--format", "json"]).json();
    assert_eq!(listed, TestApp::new().await.json("/api/v1/models").await);
    let summary = |model: &Value| json!([model["name"], model["inventory"], model["encoder"]]);
    assert_eq!(
        Value::from_iter(items(&listed["models"]).iter().map(summary)),
        json!([
            ["compact", "propbank", null],
            ["roberta", "propbank", "FacebookAI/roberta-base"],
            ["framenet", "framenet", null],
            ["large", "propbank", "FacebookAI/roberta-base"]
        ])
    );
    for model in items(&listed["models"]) {
        let card = std::fs::read_to_string(project("models").join(model["name"].as_str().unwrap()).join("README.md"));
        let card = card.unwrap();
        let scores = items(&model["scores"]);
        let is_on_card = |score: &Value| card.contains(&format!("{:.2}", score["f1"].as_f64().unwrap()));
        assert!(!scores.is_empty() && scores.iter().all(is_on_card), "{model}");
    }
}

#[test]
fn the_models_fit_their_budgets() {
    let size = |model: &str| -> u64 {
        project("models").join(model).read_dir().unwrap().map(|entry| entry.unwrap().metadata().unwrap().len()).sum()
    };
    assert!(size("compact") <= 12_000_000);
    assert!(["compact", "roberta", "framenet", "comparison", "paper"].map(size).iter().sum::<u64>() < 45_000_000);
    let large: u64 = ["large", "large/roles"].map(size).iter().sum();
    assert!(large <= 12_000_000, "{large}");
}

#[test]
fn without_the_encoder_the_message_says_how_to_get_it_and_compact_works() {
    let cache = tempfile::tempdir().unwrap();
    let offline =
        |arguments: &[&str]| run_with(arguments, b"", &[("HF_HUB_CACHE", text(cache.path())), ("HF_HUB_OFFLINE", "1")]);
    let refused = offline(&["srl", "label", "demo/gold.conllu", "--model", "roberta"]);
    assert!(
        refused.status == 1 && refused.err.contains(r#""parselens srl models --fetch" gets it (500 MB)"#),
        "{}",
        refused.err
    );
    let unfetched = offline(&["srl", "models", "--fetch"]);
    assert!(unfetched.status == 1 && unfetched.err.contains("still work"), "{}", unfetched.err);
    assert_eq!(offline(&["srl", "models"]).out.matches("Not ready").count(), 2);
    assert_eq!(offline(&["srl", "label", "demo/gold.conllu"]).status, 0);
}

#[test]
#[cfg(unix)]
fn a_server_without_the_encoder_says_so_and_keeps_the_picker() {
    let folder = tempfile::tempdir().unwrap();
    let setup = format!("export HF_HUB_CACHE='{}'", text(folder.path()));
    let server = crate::support::server::Server::start_after(&setup, folder.path(), &[]);
    server.send("POST /demo", &[], b"").unwrap().expect(303);
    for (path, status) in
        [("/c/demo/sentences/1?roles=true&", 422), ("/c/demo/roles?", 200), ("/playground/demo-1?", 200)]
    {
        let page = server.get(&format!("{path}model=roberta")).expect(status);
        let parts = ["parselens srl models --fetch", "needs a download", r#"<option value="compact""#];
        assert!(parts.iter().all(|part| page.text().contains(part)), "{path}");
    }
    server.send("POST /api/v1/comparisons/demo/roles/job?model=roberta", &[], b"").unwrap().expect(422);
    server.get("/api/v1/comparisons/demo/sentences/1/roles").expect(200);
}

#[tokio::test]
async fn a_frame_is_proposed_and_the_user_can_choose_another() {
    let app = TestApp::new().await;
    let (page, api) = app.create(&demo()).await;
    let roles = async |query: &str| app.json(&format!("{api}/sentences/1/roles?model=framenet&{query}")).await;
    let proposed = roles("predicates=3").await;
    let gold = &proposed["trees"][0];
    let arguments = &proposed["trees"][0]["propositions"][0]["arguments"];
    assert_eq!(
        json!([proposed["inventory"], proposed["predicates"][0]["roleset"]]),
        json!(["framenet", "Perception_experience"])
    );
    assert_eq!(spans(gold, 3)[..2], ["Perceiver_passive 1-2", "Phenomenon 4-5"]);
    assert_eq!(json!([arguments[0]["core"], arguments[2]["core"]]), json!([true, false]));
    // No word of the lexicon's evokes the second of these.
    let chosen = roles("frames=3:Grasp,5:Natural_features&rolesets=3:see.01").await;
    assert_eq!(spans(&chosen["trees"][0], 3)[0], "Cognizer 1-2");
    assert_eq!(spans(&chosen["trees"][0], 5), ["Locale 5-5"]);
    assert!(roles("predicates=9").await["notes"][0].as_str().unwrap().contains("no known frame"));
    for query in ["frames=3:see.01", "frames=3", "frames=0:Grasp", "frames=99:Grasp", "beside=nobody"] {
        app.get(&format!("{api}/sentences/1/roles?model=framenet&{query}")).await.expect(422);
    }

    let typed =
        app.get(&format!("{page}/sentences/1?roles=true&model=framenet&predicates=none&target=3&frame=Grasp")).await;
    let html = app.get(typed.expect(303).header("location")).await.expect(200);
    assert!(
        ["saw: Grasp", ">core<", "http://framenet.icsi.berkeley.edu"].iter().all(|part| html.text().contains(part))
    );
    let report = finish(&app, &api, "model=framenet").await;
    assert!(report["model"] == "framenet" && report["systems"][0]["labels"].get("Time").is_some());
    assert!(
        app.get(&format!("{page}/roles?model=framenet")).await.text().contains("http://framenet.icsi.berkeley.edu")
    );
    assert_eq!(app.json(&format!("{api}/roles/job")).await["state"], "none");
}

#[tokio::test]
async fn beside_another_each_model_gives_what_it_gives_alone() {
    let app = TestApp::new().await;
    let (page, api) = app.create(&demo()).await;
    let roles = async |query: &str| app.json(&format!("{api}/sentences/1/roles?{query}")).await;
    let mut both = roles("beside=framenet").await;
    assert_eq!(both.as_object_mut().unwrap().shift_remove("beside").unwrap(), roles("model=framenet").await);
    assert_eq!(both, roles("").await);
    for path in [format!("{page}/sentences/1"), format!("{api}/sentences/1/drawing")] {
        let drawn = app.get(&format!("{path}?roles=true&beside=framenet")).await.expect(200);
        let parts = [">compact<", ">ARG0 ", ">framenet<", ">Perceiver_passive "];
        let places = parts.map(|part| drawn.text().find(part).unwrap_or_else(|| panic!("{path} lacks {part}")));
        assert!(places.is_sorted() && drawn.text().contains("framenet.icsi.berkeley.edu"), "{places:?}");
    }
}

#[tokio::test]
async fn roles_of_two_inventories_are_never_scored_against_each_other() {
    let app = TestApp::new().await;
    let files = demo();
    for (model, other) in [("compact", "framenet"), ("framenet", "compact")] {
        let labelled = InputFile::new("roles.conll", run(&["srl", "label", "demo/gold.conllu", "--model", model]).out);
        let parts = [("gold", &files[0]), ("gold-roles", &labelled), ("system", &files[1])];
        let id = app.multipart("/api/v1/comparisons", &parts, &[]).await.expect(201).json()["id"].clone();
        let api = format!("/api/v1/comparisons/{}", id.as_str().unwrap());
        let report = finish(&app, &api, &format!("model={model}&trust=follow")).await;
        assert_eq!(named(&report["systems"], "name", "gold")["overall"]["f1"], 100.0);
        let refused = app.send("POST", &format!("{api}/roles/job?model={other}"), &[], "").await.expect(422);
        assert!(refused.text().contains("roles, and the model has"));
        let roles = app.json(&format!("{api}/sentences/1/roles?model={other}&causes=true")).await;
        assert_eq!(json!([roles["reference"], roles["apart"]]), json!(["gold", ["gold-roles"]]));

        let foreign = InputFile::new("other.conll", run(&["srl", "label", "demo/gold.conllu", "--model", other]).out);
        let mixed = app.multipart("/api/v1/comparisons", &[parts[0], parts[1], ("system", &foreign)], &[]).await;
        let id = mixed.expect(201).json()["id"].clone();
        let report = app.get(&format!("/api/v1/comparisons/{}/roles", id.as_str().unwrap())).await;
        assert!(report.expect(200).text().contains("so its scores mean nothing"));
    }
}

#[tokio::test]
#[ignore = "needs RoBERTa, which `parselens srl models --fetch` downloads"]
async fn roberta_follows_the_tree_beside_compact() {
    let app = TestApp::new().await;
    let (page, api) = app.create(&demo()).await;
    let both = app.json(&format!("{api}/sentences/1/roles?beside=roberta")).await;
    let roles = &both["beside"];
    let ids = |roles: &Value| -> Value {
        items(&roles["predicates"]).iter().map(|predicate| predicate["id"].clone()).collect()
    };
    assert_eq!(json!([roles["model"], ids(roles)]), json!(["roberta", ids(&both)]));
    assert_eq!(spans(&roles["trees"][0], 3)[..2], ["ARG0 1-2", "ARG1 4-5"]);
    assert_eq!(spans(named(&roles["trees"], "name", "udpipe-projective"), 3), ["ARG0 1-2", "ARG1 4-8"]);
    assert!(
        app.get(&format!("{page}/sentences/1?roles=true&beside=roberta")).await.text().contains("the models agree")
    );
}

/// The scores that the models' lists give. Another processor's rounding may flip a span or two.
#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA, and RoBERTa"]
fn the_propbank_models_keep_their_scores_on_dev() {
    let corpus = data("ewt/srl-dev.conll.gz");
    let gold = data("ewt/dev.conllu.gz");
    let parsed = data("parses/ewt-dev-gold-tokens/udpipe-swap.conllu.gz");
    let listed = run(&["srl", "models", "--format", "json"]).json();
    let doubted = ["--trees", text(&parsed), "--trust", "doubt"];
    for (model, trees, options) in [
        ("compact", "gold phrases", &[][..]),
        ("compact", "gold dependencies", &["--trees", text(&gold)]),
        ("compact", "UDPipe", &doubted),
        ("roberta", "UDPipe", &doubted),
    ] {
        let scores =
            run(&[&["srl", "eval", text(&corpus), "--model", model, "--format", "json"], options].concat()).json();
        let f1 = |counts: &Value| counts["f1"].as_f64().unwrap();
        let expected = f1(named(&named(&listed["models"], "name", model)["scores"], "trees", trees));
        assert!((f1(&scores["overall"]) - expected).abs() < 0.1, "{model} on {trees}: {}", scores["overall"]);
        assert!(f1(&scores["predicates"]["with_tags"]) >= 90.0 && f1(&scores["predicates"]["words_only"]) >= 85.0);
    }
}
