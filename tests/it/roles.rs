//! The default model, in the product.

use parselens_core::formats::Limits;
use serde_json::{Value, json};

use crate::support::{TestApp, conllu, demo, file, items, named, project, run, text};

fn spans(tree: &Value, proposition: usize) -> Vec<String> {
    let arguments = items(&tree["propositions"][proposition]["arguments"]).iter();
    arguments
        .map(|argument| format!("{} {}-{}", argument["role"].as_str().unwrap(), argument["start"], argument["end"]))
        .collect()
}

#[tokio::test]
async fn moving_a_prepositional_phrase_moves_the_role() {
    let app = TestApp::new().await;
    let (page, api) = app.create(&demo()).await;
    let roles = app.json(&format!("{api}/sentences/1/roles")).await;
    let gold = &roles["trees"][0];
    let moved = named(&roles["trees"], "name", "udpipe-projective");
    assert_eq!(
        json!([
            gold["name"],
            gold["propositions"][0]["predicate"],
            gold["propositions"][0]["roleset"],
            roles["device"]
        ]),
        json!(["gold", 3, "see.01", "cpu"])
    );
    assert_eq!(spans(gold, 0)[..2], ["ARG0 1-2", "ARG1 4-5"]);
    assert!(spans(gold, 0)[2].ends_with(" 6-8"));
    assert_eq!(spans(moved, 0), ["ARG0 1-2", "ARG1 4-8"]);
    let proposition = &moved["propositions"][0];
    assert_eq!(
        json!([
            proposition["arguments"][0]["meaning"],
            proposition["arguments"][1]["as_in_gold"],
            items(&proposition["missing"]).len()
        ]),
        json!(["viewer", false, 2])
    );
    let html = app.get(&format!("{page}/sentences/1?roles=true")).await.expect(200);
    assert!(
        ["bar differs", "bar missing", "not gold roles", "predicates=none", "predicates=3%2C5"]
            .iter()
            .all(|part| html.text().contains(part))
    );
}

#[tokio::test]
async fn the_user_chooses_predicates_senses_and_trust() {
    let app = TestApp::with("", Limits { role_words: 30, ..Limits::DEFAULT }).await;
    let (page, api) = app.create(&demo()).await;
    let chosen = app.json(&format!("{api}/sentences/1/roles?predicates=5,3&rolesets=3:see.04&trust=doubt")).await;
    assert_eq!(
        json!([chosen["predicates"][0]["roleset"], chosen["predicates"][1]["id"], chosen["trust"]]),
        json!(["see.04", 5, "doubt"])
    );
    assert!(
        app.json(&format!("{api}/sentences/1/roles?predicates=none")).await["notes"][0]
            .as_str()
            .unwrap()
            .contains("no roles")
    );
    for query in ["predicates=0", "predicates=99", "rolesets=3:buy.01", "trust=maybe", "model=..%2Fcompact"] {
        app.get(&format!("{api}/sentences/1/roles?{query}")).await.expect(422);
    }
    app.get(&format!("{api}/sentences/16/roles")).await.expect(413);
    assert!(app.get(&format!("{page}/sentences/16?roles=true")).await.text().contains("class=\"tree\""));
}

#[tokio::test]
async fn any_tree_is_labelled_and_other_languages_only_when_asked() {
    let app = TestApp::new().await;
    for case in crate::cases::all().into_iter().filter(|case| case.expected.get("refuse").is_none()) {
        let (page, api) = app.create(&[file(&case.gold), file(&case.system)]).await;
        for number in 1..=app.json(&format!("{api}/sentences")).await["total"].as_u64().unwrap() {
            let route = format!("{api}/sentences/{number}/roles");
            match case.name.as_str() {
                "right-to-left" | "latin1" => drop(app.get(&route).await.expect(422)),
                "cycle" | "conllu-plain" | "different-tokenisation" => drop(app.get(&route).await.expect(200)),
                _ => {}
            }
            let roles = app.json(&format!("{route}?any-language=true")).await;
            app.get(&format!("{page}/sentences/{number}?roles=true&any-language=true")).await.expect(200);
            let warns = roles["notes"].to_string().contains("English");
            match case.name.as_str() {
                "right-to-left" | "latin1" => assert!(warns, "{}", case.name),
                "cycle" | "malt-tab-unlabelled" | "different-tokenisation" => {
                    assert!(!warns && !spans(&roles["trees"][1], 0).is_empty(), "{}", case.name)
                }
                _ => {}
            }
        }
    }
    let bare = conllu("gold", "The/2/det hat/0/root");
    let (_, api) = app.create(&[bare.clone(), bare]).await;
    assert!(
        app.json(&format!("{api}/sentences/1/roles")).await["notes"][0]
            .as_str()
            .unwrap()
            .contains("no word in it looks like a verb")
    );
}

#[test]
fn what_label_writes_is_a_corpus_that_score_reads() {
    let folder = tempfile::tempdir().unwrap();
    let [gold, parsed] = ["gold", "udpipe-projective"].map(|name| {
        let path = folder.path().join(name);
        std::fs::write(&path, run(&["srl", "label", &format!("demo/{name}.conllu")]).out).unwrap();
        path
    });
    let f1 = run(&["srl", "score", text(&gold), text(&parsed), "--format", "json"]).json()["overall"]["f1"]
        .as_f64()
        .unwrap();
    assert!((50.0..99.0).contains(&f1), "{f1}");
    let relabelled = run(&["srl", "label", text(&gold), "--trees", "demo/udpipe-projective.conllu"]).out;
    assert!(relabelled == std::fs::read_to_string(&parsed).unwrap());
    assert_eq!(
        run(&["srl", "eval", text(&gold), "--trees", "demo/gold.conllu", "--format", "json"]).json()["overall"]["f1"],
        100.0
    );
}

#[test]
fn a_damaged_or_foreign_model_gets_a_clear_error() {
    let folder = tempfile::tempdir().unwrap();
    let error = || {
        let result = run(&["srl", "label", "demo/gold.conllu", "--model", text(folder.path())]);
        assert_eq!(result.status, 1);
        result.err
    };
    assert!(error().contains("model.json cannot be read"));
    for entry in project("models/compact").read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    for (name, content, message) in [
        ("weights.safetensors", "cut", "weights.safetensors is damaged"),
        ("model.json", r#"{"format": "parselens-srl", "version": 99}"#, "format version 99"),
        ("model.json", r#"{"model_type": "bert"}"#, "not that of a Parselens model"),
    ] {
        std::fs::write(folder.path().join(name), content).unwrap();
        assert!(error().contains(message), "{}", error());
    }
}

#[test]
#[cfg(not(feature = "cuda"))]
fn asking_for_an_absent_device_is_a_clear_error() {
    let result = run(&["srl", "label", "demo/gold.conllu", "--device", "cuda"]);
    assert!(result.status == 1 && result.err.contains("no CUDA support"), "{}", result.err);
}
