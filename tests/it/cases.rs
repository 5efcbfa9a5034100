//! Every folder of `tests/cases`, through the command and through an upload.

use std::path::PathBuf;

use serde_json::Value;

use crate::support::{TestApp, codes, file, json_file, project, run, text};

const WARNINGS: [(&str, &str); 20] = [
    ("batch-replies", "reordered-sentences"),
    ("corenlp-json", "root-case"),
    ("labels-other-case", "label-case"),
    ("one-word-range", "different-tokens"),
    ("spacy-json", "white-space-tokens"),
    ("spacy-json-lines", "root-case"),
    ("underscores-for-spaces", "underscores-for-spaces"),
    ("whitespace-tokens", "white-space-tokens"),
    ("conll2009-predicted-columns", "predicted-columns"),
    ("cycle", "cycle"),
    ("different-tokenisation", "different-tokens"),
    ("head-out-of-range", "head-out-of-range"),
    ("latin1", "legacy-encoding"),
    ("log-lines-above-data", "skipped-lines"),
    ("malt-tab-unlabelled", "no-labels"),
    ("missing-sentence", "missing-sentence"),
    ("multiple-roots", "multiple-roots"),
    ("reordered-sentences", "reordered-sentences"),
    ("root-label-case", "root-case"),
    ("underscore-heads", "missing-head"),
];

pub struct Case {
    pub name: String,
    pub gold: PathBuf,
    pub system: PathBuf,
    pub expected: Value,
}

pub fn all() -> Vec<Case> {
    let entries = |folder: &PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let case = |folder: PathBuf| {
        let [gold, system] =
            ["gold", "system"].map(|stem| entries(&folder).find(|path| path.file_stem().unwrap() == stem).unwrap());
        Case {
            name: folder.file_name().unwrap().to_str().unwrap().to_owned(),
            gold,
            system,
            expected: json_file(&folder.join("expected.json")),
        }
    };
    let cases: Vec<Case> = entries(&project("tests/cases")).filter(|path| path.is_dir()).map(case).collect();
    assert_eq!(cases.len(), 68);
    cases
}

impl Case {
    pub fn check_counts(&self, report: &Value, context: &str) {
        assert_eq!(report["words"], self.expected["words"], "{} {context}", self.name);
        for metric in ["las", "uas", "ls"] {
            let score = &report["systems"][0]["scores"][metric];
            let correct = if score.is_null() { &Value::from(0) } else { &score["correct"] };
            assert_eq!(*correct, self.expected[format!("{metric}_correct")], "{} {context}: {metric}", self.name);
        }
    }

    fn check(&self, report: &Value) {
        self.check_counts(report, "");
        let mut found = codes(report);
        found.retain(|code| *code != "inferred-columns");
        // Its `ROOT` is in capitals with the rest.
        found.retain(|code| *code != "root-case" || self.name != "labels-other-case");
        let wanted: Vec<&str> = WARNINGS.iter().filter(|(name, _)| *name == self.name).map(|(_, code)| *code).collect();
        assert!(!wanted.is_empty() || self.expected["warning"].is_null(), "{}", self.name);
        assert_eq!(found, wanted, "{}", self.name);
    }
}

#[test]
fn through_the_command() {
    for case in all() {
        let command = case.expected["command"].as_str().unwrap_or("eval --preset none").split(' ');
        let result =
            run(&command.chain([text(&case.gold), text(&case.system), "--format", "json"]).collect::<Vec<_>>());
        match case.expected.get("refuse") {
            Some(refusal) => {
                assert_eq!((result.status, result.out.as_str()), (1, ""), "{}", case.name);
                assert!(
                    result.err.starts_with(&format!("{}:{}: ", text(&case.system), refusal["line"])),
                    "{}",
                    result.err
                );
                assert!(result.err.contains(refusal["names"].as_str().unwrap_or_default()), "{}", result.err);
            }
            None => case.check(&result.json()),
        }
    }
}

#[tokio::test]
async fn through_an_upload_and_again_after_a_restart() {
    let app = TestApp::new().await;
    let mut stored = Vec::new();
    for case in all() {
        let files = [file(&case.gold), file(&case.system)];
        if let Some(refusal) = case.expected.get("refuse") {
            let problem = app.upload(&files, &[]).await.expect(422).json();
            assert_eq!((&problem["file"], &problem["line"]), (&Value::from(files[1].name.as_str()), &refusal["line"]));
            assert!(problem["detail"].as_str().unwrap().contains(refusal["names"].as_str().unwrap_or_default()));
            continue;
        }
        let (page, api) = app.create(&files).await;
        let report = app.json(&format!("{api}/report?preset=none")).await;
        case.check(&report);
        for path in [
            "",
            "/uncertainty",
            "/breakdowns",
            "/head-to-head",
            "/confusion",
            "/agreement",
            "/review",
            "/conventions",
            "/sentences",
            "/sentences/1",
            "/sentences/2",
        ] {
            let status = app.get(&format!("{page}{path}")).await.status;
            assert!(
                status == 200 || (path == "/sentences/2" && report["sentences"] == 1),
                "{} {path}: {status}",
                case.name
            );
        }
        stored.push((api, report));
    }
    let app = app.restart().await;
    assert_eq!(app.json("/api/v1/comparisons").await["total"], stored.len());
    for (api, report) in stored {
        assert_eq!(app.json(&format!("{api}/report?preset=none")).await, report);
    }
}
