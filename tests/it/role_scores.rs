//! `srl score` against the CoNLL-2005 scorer.

use serde_json::{Value, json};

use crate::support::{Run, data, items, json_file, run, text};

fn score(gold: &str, predicted: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let paths = [("gold", gold), ("predicted", predicted)].map(|(name, content)| {
        std::fs::write(folder.path().join(name), content).unwrap();
        folder.path().join(name)
    });
    run(&["srl", "score", text(&paths[0]), text(&paths[1]), "--format", "json"])
}

fn check(ours: &Value, theirs: &Value, name: &Value) {
    let perfect = parselens_core::eval::percent(
        ours["perfect_propositions"].as_u64().unwrap() as usize,
        ours["propositions"].as_u64().unwrap() as usize,
    );
    assert_eq!(
        json!([ours["overall"], ours["labels"], ours["verb"], ours["sentences"], ours["propositions"], perfect]),
        json!([
            theirs["overall"],
            theirs["labels"],
            theirs["V"],
            theirs["sentences"],
            theirs["propositions"],
            theirs["perfect_props_percent"]
        ]),
        "{name}"
    );
    // The official scorer skips a predicate that gold lacks in silence, and we say so.
    let warnings = theirs["warnings"].as_u64().unwrap() + u64::from(name == "predicate not in gold is skipped");
    assert_eq!(items(&ours["warnings"]).len() as u64, warnings, "{name}");
}

#[test]
#[ignore = "needs the scorer's results in PARSELENS_TEST_DATA"]
fn agrees_with_the_official_scorer() {
    let ours = run(&[
        "srl",
        "score",
        text(&data("srl-eval/gold.props")),
        text(&data("srl-eval/pred.props")),
        "--format",
        "json",
    ]);
    check(&ours.json(), &json_file(&data("srl-eval/expected.json")), &Value::Null);
    let cases = json_file(&data("srl-eval/edge-cases.json"));
    assert_eq!(items(&cases).len(), 18);
    for case in items(&cases) {
        let result = score(case["gold"].as_str().unwrap(), case["pred"].as_str().unwrap());
        if case["expected"]["error"] == true {
            assert_eq!(result.status, 1, "{}", case["name"])
        } else {
            check(&result.json(), &case["expected"], &case["name"])
        }
    }
}

#[test]
fn a_continuation_is_part_of_its_argument_and_a_bad_bracket_is_refused() {
    let gold = "- (ARG1*)\nsay (V*)\n- (ARG0*)\n- (C-ARG1*)\n";
    let overall = &score(gold, "- (ARG1*)\nsay (V*)\n- (ARG0*)\n- *\n").json()["overall"];
    assert_eq!(
        *overall,
        json!({"correct": 1, "excess": 1, "missed": 1, "precision": 50.0, "recall": 50.0, "f1": 50.0})
    );
    let refused = score(gold, "- (ARG1*)\nsay (V*)\n- (ARG0*\n- *\n");
    assert!(refused.status == 1 && refused.err.contains("predicted:3: the ARG0 span"), "{}", refused.err);
}
