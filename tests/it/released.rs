//! What each release stored still opens, and the names that it documented still work. `tests/released/VERSION` holds that release's own output.

use std::io::Read;
use std::path::PathBuf;

use parselens_core::formats::Limits;
use serde_json::{Value, json};

use crate::support::{TestApp, items, project, run, text};
use parselens_core::eval::analysis::facet::Facet;

const RELEASES: [&str; 2] = ["0.1.0", "0.2.0"];

fn released(version: &str, path: &str) -> PathBuf {
    project(&format!("tests/released/{version}/{path}"))
}

fn unpacked(version: &str, path: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(std::fs::File::open(released(version, path)).unwrap())
        .read_to_end(&mut bytes)
        .unwrap();
    bytes
}

fn record(version: &str) -> Value {
    serde_json::from_slice(&unpacked(version, "record.json.gz")).unwrap()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().unwrap_or_else(|| panic!("not an object: {value}")).iter()
}

async fn open_database(version: &str) -> TestApp {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("parselens.sqlite"), unpacked(version, "parselens.sqlite.gz")).unwrap();
    TestApp::open(folder, "", Limits::DEFAULT).await
}

/// These are wording, or follow from a default that may change. They must be there, and may have any value.
const FREE_FIELDS: [&str; 6] = ["signature", "warnings", "leads", "test", "settings", "meaning"];

/// A reply may gain fields, and must keep every count and every stored value that it had.
fn assert_reply_kept(old: &Value, new: &Value, place: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in old {
                let kept = new.get(key).unwrap_or_else(|| panic!("{place}.{key} is gone"));
                // A suite's test now takes its variance from the sentences' differences, as the changelog says.
                let is_retested = place.contains("/suites/")
                    && place.contains(".differences[")
                    && ["low", "high", "p", "p_holm"].contains(&key.as_str());
                if !FREE_FIELDS.contains(&key.as_str()) && !is_retested {
                    assert_reply_kept(value, kept, &format!("{place}.{key}"));
                }
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            assert_eq!(old.len(), new.len(), "the length of {place}");
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                assert_reply_kept(old, new, &format!("{place}[{index}]"));
            }
        }
        // Processors round differently, which can move the last of a probability's three decimals.
        _ if place.ends_with(".confidence") && old.is_number() => {
            assert!((old.as_f64().unwrap() - new.as_f64().unwrap()).abs() < 0.0015, "{place}: {old} became {new}");
        }
        _ => assert_eq!(old, new, "{place}"),
    }
}

/// Whether `new` describes all that `old` did. Prose may change, and lists may grow and change their order.
fn describes(old: &Value, new: &Value) -> Result<(), String> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in old {
                if value.is_string() && ["description", "summary", "example"].contains(&key.as_str()) {
                    continue;
                }
                // What a breakdown is by has become free text, of which each released name must still be one.
                let is_facet = |name: &Value| name.as_str().is_some_and(|name| Facet::parse(name).is_ok());
                if key == "enum" && !new.contains_key(key) && items(value).iter().all(is_facet) {
                    continue;
                }
                describes(value, new.get(key).unwrap_or(&Value::Null)).map_err(|fault| format!("{key} / {fault}"))?;
            }
            Ok(())
        }
        (Value::Array(old), Value::Array(new)) => {
            match old.iter().find(|old| new.iter().all(|new| describes(old, new).is_err())) {
                Some(lost) => Err(format!("{lost} is gone")),
                None => Ok(()),
            }
        }
        _ if old == new => Ok(()),
        _ => Err(format!("{old} became {new}")),
    }
}

#[tokio::test]
async fn a_released_database_gives_the_released_replies() {
    for version in RELEASES {
        let app = open_database(version).await;
        let record = record(version);
        assert!(entries(&record["replies"]).count() > 100);
        for (path, old) in entries(&record["replies"]) {
            // The releases counted whole labels wherever a request named no preset.
            let has_counts = ["/report", "/sentences", "/agreement"].iter().any(|route| path.contains(route))
                && !path.contains("preset=");
            let separator = if path.contains('?') { '&' } else { '?' };
            let path = if has_counts { format!("{path}{separator}preset=none") } else { path.clone() };
            assert_reply_kept(old, &app.json(&path).await, &path);
        }
        for page in items(&record["pages"]) {
            app.get(page.as_str().unwrap()).await.expect(200);
        }
    }
}

#[tokio::test]
async fn a_released_edit_token_still_edits_on_a_hosted_server() {
    for version in RELEASES {
        let folder = open_database(version).await.stop().await;
        let record = record(version);
        let app = TestApp::start(folder, parselens::web::Options::new(true), |_| {}).await;
        let rename = async |token: &str| {
            let headers = [("content-type", "application/json"), ("authorization", &format!("Bearer {token}"))];
            app.send("PATCH", record["edit"]["path"].as_str().unwrap(), &headers, json!({"name": "New"}).to_string())
                .await
        };
        rename("another").await.expect(403);
        assert_eq!(rename(record["edit"]["token"].as_str().unwrap()).await.expect(200).json()["name"], "New");
    }
}

#[tokio::test]
async fn the_api_describes_all_that_a_release_did() {
    let today = TestApp::new().await.json("/api/v1/openapi.json").await;
    for version in RELEASES {
        let mut old = record(version)["openapi"].take();
        // What a reply always has may only grow, but what a request must have may only shrink.
        for name in ["Upload", "Systems", "SuiteSystems"]
            .into_iter()
            .filter(|&name| name != "SuiteSystems" || version != "0.1.0")
        {
            let before = old["components"]["schemas"][name]["required"].take();
            let mut now = today["components"]["schemas"][name]["required"].as_array().into_iter().flatten();
            assert!(now.all(|part| items(&before).contains(part)), "{name} requires more");
            old["components"]["schemas"][name].as_object_mut().unwrap().remove("required");
        }
        for part in ["paths", "components"] {
            assert_eq!(describes(&old[part], &today[part]), Ok(()), "{version}");
        }
        for (path, operations) in entries(&old["paths"]) {
            for (method, old) in entries(operations) {
                let parameters = today["paths"][path][method]["parameters"].as_array().into_iter().flatten();
                for required in parameters.filter(|parameter| parameter["required"] == true) {
                    let was_there = items(&old["parameters"]).iter().any(|earlier| earlier["name"] == required["name"]);
                    assert!(was_there, "{method} {path} now requires {required}");
                }
            }
        }
    }
}

#[test]
fn every_released_option_is_still_offered() {
    for version in RELEASES {
        for (command, options) in entries(&record(version)["commands"]) {
            let help = run(&command.split_whitespace().chain(["--help"]).collect::<Vec<_>>()).out;
            for option in items(options).iter().map(|option| option.as_str().unwrap()) {
                let is_listed = help.split([' ', ',', '\n']).any(|word| word == option);
                let is_taken = || {
                    let arguments: Vec<&str> = command.split_whitespace().chain([option, "1", "--help"]).collect();
                    run(&arguments).status == 0
                };
                assert!(is_listed || is_taken(), "`parselens {command}` has lost {option}");
            }
        }
    }
}

#[test]
fn every_released_csv_column_keeps_its_name_and_place() {
    let files = ["gold", "udpipe-link2", "udpipe-projective", "udpipe-swap"].map(|name| format!("demo/{name}.conllu"));
    for version in RELEASES {
        for (table, columns) in entries(&record(version)["csv"]).filter(|(_, columns)| !items(columns).is_empty()) {
            let mut arguments = vec!["eval", "--preset", "ud", "--format", "csv", "--table", table];
            arguments.extend(files.iter().map(String::as_str));
            let printed = run(&arguments);
            let header = csv::Reader::from_reader(printed.out.as_bytes()).headers().unwrap().clone();
            // A release had a column of stars only where some row had one, so what came after those had no fixed place.
            let mut has_place = true;
            for (place, name) in items(columns).iter().map(|name| name.as_str().unwrap()).enumerate() {
                has_place &= !name.ends_with(" significant") && name != "signature";
                let found = header.iter().position(|column| column == name);
                assert!(
                    found.is_some_and(|found| !has_place || header[place] == header[found]),
                    "{table} has lost {name}: {header:?}"
                );
            }
        }
    }
}

#[test]
fn a_released_model_labels_as_it_did_and_its_recipe_still_trains() {
    for version in RELEASES {
        let [recipe, corpus, model] =
            ["recipe.toml", "corpus.conll", "model"].map(|name| released(version, &format!("training/{name}")));
        let trained = tempfile::tempdir().unwrap();
        let training = run(&["srl", "train", text(&recipe), "--output", text(trained.path()), "--device", "cpu"]);
        assert_eq!(training.status, 0, "{}", training.err);
        let expected = std::fs::read_to_string(released(version, "training/labels.conll")).unwrap();
        for model in [model.as_path(), trained.path()] {
            let labelled = run(&["srl", "label", text(&corpus), "--model", text(model)]);
            assert_eq!(labelled.out, expected, "{}", labelled.err);
        }
    }
}

#[test]
fn a_released_parser_parses_as_it_did() {
    let [model, input, expected] =
        ["model", "input.txt", "parsed.conllu"].map(|name| released("0.2.0", &format!("parser/{name}")));
    let parsed = run(&["parse", text(&input), "--parser", text(&model), "--device", "cpu"]);
    let rows = |conllu: &str| conllu.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n");
    assert_eq!(rows(&parsed.out), rows(&std::fs::read_to_string(expected).unwrap()), "{}", parsed.err);
}
