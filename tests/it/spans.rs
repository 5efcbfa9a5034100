//! Phrase trees and other labellers' roles: reading them, scoring them, and refusing them.

use parselens_core::formats::{Choices, Content, InputFile, Limits, Side, read_any};
use rand::Rng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use crate::support::random::for_seeds;
use crate::support::{TestApp, codes, conllu, gzip, items, named, run, text};

pub const GOLD: &str = "\
(TOP (S (NP-SBJ (DT The) (NN astronomer)) (VP (VBD saw) (NP (DT the) (NN comet)) (PP-MNR (IN with) (NP (DT the) (NN telescope)))) (. .)))
(TOP (S (NP-SBJ-1 (PRP We)) (VP (VBD tried) (S (NP-SBJ (-NONE- *-1)) (VP (TO to) (VP (VB give) (PRT (RP up)))))) (. .)))
(TOP (S (`` ``) (NP (NP (NNS Herons))) (, ,) (PRN (: --)) (ADVP (RB sadly)) (VP (VBP wait)) (. .) ('' '')))
(TOP (NP (NP (JJ old) (NNS dogs)) (CC and) (NP (NNS cats) (PRN (-LRB- -LRB-) (NP (CD two)) (-RRB- -RRB-)))))
";
pub const PARSED: &str = "\
(TOP (S (NP (DT The) (NN astronomer)) (VP (VBD saw) (NP (NP (DT the) (NN comet)) (PP (IN with) (NP (DT the) (NN telescope))))) (. .)))
(TOP (S (NP (PRP We)) (VP (VBD tried) (S (VP (TO to) (VP (VB give) (ADVP (RB up))))) (. .))))
(TOP (S (NP (`` ``) (NNS Herons) (, ,)) (: --) (VP (ADVP (RB sadly)) (VBP wait)) (. .) ('' '')))
(TOP (NP (JJ old) (NP (NNS dogs) (CC and) (NNS cats)) (PRN (-LRB- -LRB-) (QP (CD two)) (-RRB- -RRB-))))
";

const ROLES: &str = "\
d 0 0 Cats NNS (TOP(S(NP*) - - - - * (ARG0*) -
d 0 1 chase VBP (VP* chase 01 - - * (V*) -
d 0 2 grey JJ (NP* - - - - * (ARG1* -
d 0 3 mice NNS *) - - - - * *) -
d 0 4 daily RB (ADVP*)))) - - - - * (ARGM-TMP*) -

";
const PROPS: &str = "- (ARG1*)\nchase (V*)\n- (ARG1*\n- *)\n- *\n\n";

fn counts(score: &Value) -> Value {
    json!([score["correct"], score["excess"], score["missed"]])
}

async fn brackets(app: &TestApp, parsed: impl Into<Vec<u8>>) -> Value {
    let (_, api) = app.create(&[InputFile::new("gold.mrg", GOLD), InputFile::new("parsed", parsed)]).await;
    app.json(&format!("{api}/brackets")).await
}

/// The expected counts are what `evalb -p COLLINS.prm` prints for the same two files.
#[tokio::test]
async fn brackets_are_counted_as_evalb_counts_them_however_the_file_is_laid_out() {
    let app = TestApp::new().await;
    let utf16: Vec<u8> = format!("\u{feff}{PARSED}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let reversed: String = PARSED.split_inclusive('\n').rev().collect();
    let texts = [
        PARSED.to_owned(),
        PARSED.replace(" (", "\r\n    ("),
        PARSED.replace(") (", ")("),
        PARSED.replace("(TOP", "("),
        PARSED.replace("(TOP", "(ROOT").replace('\n', "\n\n"),
        format!("Loading the grammar\n{}", PARSED.trim_end()),
        PARSED.replace(" (", "\n\t("),
        PARSED.replace('(', "( ").replace(')', " )"),
        PARSED.replace("(TOP", "-45.2\t(TOP"),
        "*x* Copyright *x*\n".repeat(40) + PARSED,
        reversed,
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([gzip(PARSED.as_bytes()), utf16]) {
        let system = &brackets(&app, bytes).await["systems"][0];
        assert_eq!(
            json!([counts(&system["overall"]), system["crossing"], system["complete"]["correct"]]),
            json!([[18, 4, 5], 1, 1])
        );
    }
}

#[tokio::test]
async fn a_failed_parse_counts_as_missed_and_is_reported() {
    for mark in ["(())", "(TOP)", "(SENTENCE_SKIPPED_OR_UNPARSABLE)"] {
        let report = brackets(&TestApp::new().await, PARSED.replacen(PARSED.lines().next().unwrap(), mark, 1)).await;
        assert_eq!(counts(&report["systems"][0]["overall"]), json!([12, 3, 11]));
        assert_eq!(codes(&report), ["failed-parse", "missing-sentence"]);
    }
}

#[tokio::test]
async fn damage_is_refused_with_its_line() {
    let app = TestApp::new().await;
    for (gold, system, line, cause) in [
        (GOLD, PARSED.replace("(VB give)", "((VB give)"), 2, "never closed"),
        (GOLD, PARSED.replace("(VBP wait)", "(VBP wait))))"), 3, "never opened"),
        (GOLD, PARSED.replace("(CC and)", "and"), 4, "'and' has no tag"),
        (GOLD, "(S (NN Another) (NN text))\n".to_owned(), 1, "another text"),
        (ROLES, PROPS.replace("- *)", "- *"), 3, "ARG1 span"),
        (ROLES, PROPS.replace("- *\n", ""), 1, "has 4 words, but 5 in gold"),
        (ROLES, PROPS.repeat(2), 7, "has 2 sentences"),
    ] {
        let problem =
            app.upload(&[InputFile::new("gold", gold), InputFile::new("bad", system)], &[]).await.expect(422).json();
        assert_eq!(json!([problem["file"], problem["line"]]), json!(["bad", line]), "{problem}");
        assert!(problem["detail"].as_str().unwrap().contains(cause), "{problem}");
    }
}

#[tokio::test]
async fn labellers_are_compared_without_trees_or_a_job_and_last_through_a_restart() {
    let app = TestApp::new().await;
    let files = [("gold", ROLES), ("props", PROPS), ("corpus", &ROLES.replace("ARGM-TMP", "<evil>"))];
    let (page, api) = app.create(&files.map(|(name, text)| InputFile::new(name, text))).await;
    let report = app.json(&format!("{api}/roles")).await;
    let props = named(&report["systems"], "name", "props");
    assert_eq!(
        json!([report["measure"], report["model"], counts(&props["overall"])]),
        json!(["accuracy", null, [1, 1, 2]])
    );
    let steps: Vec<f64> =
        items(&props["corrections"]).iter().map(|step| step["score"]["f1"].as_f64().unwrap()).collect();
    assert_eq!(steps, [80.0, 80.0, 80.0, 80.0, 80.0, 80.0, 100.0]);
    assert_eq!(counts(&props["by_distance"]["1-2"]), json!([0, 0, 1]));
    assert!(items(&props["confusion"]).contains(&json!({"expected": "ARG0", "found": "ARG1", "count": 1})));
    for path in ["/sentences/1", "/roles?view=role&system=corpus"] {
        let html = app.get(&format!("{page}{path}")).await.expect(200);
        assert!(html.text().contains("evil") && !html.text().contains("<evil"), "{path}");
    }
    assert_eq!(app.restart().await.json(&format!("{api}/roles")).await, report);
}

#[tokio::test]
async fn each_gold_part_must_hold_what_it_is_named_for() {
    let app = TestApp::new().await;
    let trees = conllu("trees", "Cats/2/nsubj chase/0/root grey/4/amod mice/2/obj daily/2/advmod");
    let roles = InputFile::new("roles", ROLES);
    let phrases = InputFile::new("phrases", GOLD);
    for (part, file, status) in [
        ("gold-roles", &roles, 201),
        ("gold-phrases", &roles, 201),
        ("gold-roles", &phrases, 422),
        ("gold-phrases", &trees, 422),
    ] {
        let created =
            app.multipart("/api/v1/comparisons", &[("gold", &trees), (part, file), ("system", &trees)], &[]).await;
        if let Some(api) = created.expect(status).headers.get("location") {
            assert_eq!(app.get(&format!("{}/files/{part}", api.to_str().unwrap())).await.bytes, file.bytes);
        }
    }
}

#[tokio::test]
async fn every_bracket_figure_opens_as_many_spans() {
    let app = TestApp::new().await;
    let (page, _) = app.create(&[GOLD, PARSED].map(|trees| InputFile::new("trees", trees))).await;
    crate::links::follow(&app, [format!("{page}/phrases")], 6).await;
}

#[tokio::test]
async fn the_same_roles_in_any_layout_and_either_spelling_are_all_right() {
    let app = TestApp::new().await;
    let props = "- (A0*)\nchase (V*)\n- (A1*\n- *)\n- (AM-TMP*)\n";
    let before = |columns: [&str; 5]| -> String {
        columns.iter().zip(props.lines()).map(|(columns, row)| format!("{columns} {row}\n")).collect()
    };
    for text in [
        props.to_owned(),
        format!("# files: *.mrg\nDone.\n{props}"),
        before(["Cats", "chase", "grey", "mice", "daily"]),
        before([
            "Cats NNS (S1(S(NP*) * -",
            "chase VBP (VP* * 01",
            "grey JJ (NP* * -",
            "mice NNS *) * -",
            "daily RB *))) * -",
        ]),
        ROLES.replacen("\n", "\n# a remark\n", 1),
        regex::Regex::new(r"(?m)^((?:\S+ ){5})\S+").unwrap().replace_all(ROLES, "$1-").into_owned(),
    ] {
        let (_, api) = app.create(&[InputFile::new("gold", ROLES), InputFile::new("other", text.as_str())]).await;
        let report = app.json(&format!("{api}/roles")).await;
        assert_eq!(counts(&named(&report["systems"], "name", "other")["overall"]), json!([3, 0, 0]), "{text}");
    }
}

#[test]
fn a_corpus_has_all_its_own_brackets() {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&path, ROLES).unwrap();
    let report = run(&["brackets", text(&path), text(&path), "--format", "json"]).json();
    assert_eq!(counts(&report["systems"][0]["overall"]), json!([5, 0, 0]));
}

#[test]
fn brackets_among_the_words_do_not_make_a_table_a_phrase_tree() {
    let table = InputFile::new("table", "1\t(\t(\t2\n2\t)\t)\t3\n3\tGo\tgo\t0\n");
    let read = read_any(&table, &Choices::default(), Side::Gold, &Limits::DEFAULT);
    assert!(matches!(read, Ok(Content::Trees(_))));
}

#[test]
fn a_damaged_file_is_read_or_refused_with_a_line_of_its_own() {
    let worded = "Cats NNS (S1(S(NP*) - (A0*)\nsleep VBP (VP*))) sleep (V*)\n\n";
    for_seeds(2000, |random| {
        let mut text: Vec<char> = [GOLD, ROLES, PROPS, worded].choose(random).unwrap().repeat(2).chars().collect();
        for _ in 0..random.random_range(1..4) {
            let at = random.random_range(0..text.len() - 8);
            let end = at + random.random_range(0..8);
            text.splice(at..end, ["(", ")", "*", "-", "\n", "\n#", " ", "é", "0", ""].choose(random).unwrap().chars());
        }
        let text = String::from_iter(text);
        if let Err(refusal) =
            read_any(&InputFile::new("file", text.as_str()), &Choices::default(), Side::Gold, &Limits::DEFAULT)
        {
            assert!((1..=text.lines().count()).contains(&refusal.line), "{text}");
        }
    });
}

#[tokio::test]
async fn a_sentence_and_the_report_agree_that_half_an_argument_is_wrong() {
    let corpus = |last: &str| ROLES.replace("(ARGM-TMP*)", last);
    let app = TestApp::new().await;
    let files = [("gold", "(C-ARG1*)"), ("half", "*"), ("whole", "(C-ARG1*)")]
        .map(|(name, last)| InputFile::new(name, corpus(last)));
    let (_, api) = app.create(&files).await;
    let report = app.json(&format!("{api}/roles")).await;
    let sentence = app.json(&format!("{api}/sentences/1/roles")).await;
    for (name, expected, verdicts, missing) in [
        ("half", json!([1, 1, 1]), json!([true, false]), json!(["ARG1", "C-ARG1"])),
        ("whole", json!([2, 0, 0]), json!([true, true, true]), json!([])),
    ] {
        assert_eq!(counts(&named(&report["systems"], "name", name)["overall"]), expected);
        let shown = &named(&sentence["trees"], "name", name)["propositions"][0];
        let column = |list: &str, field: &str| {
            items(&shown[list]).iter().map(|argument| argument[field].clone()).collect::<Value>()
        };
        assert_eq!((column("arguments", "as_in_gold"), column("missing", "role")), (verdicts, missing), "{name}");
    }
}
