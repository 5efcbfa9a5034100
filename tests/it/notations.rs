//! JSON, Markdown and Stanford's notation where they go wrong, formats that are not read, and readings in doubt.

use parselens_core::formats::InputFile;
use serde_json::json;

use crate::support::{codes, conllu, evaluate, report, run_with_input, try_compare, zip};

const GOLD: &str = "We/2/nsubj left/0/root ./2/punct";

#[test]
fn each_refusal_has_its_line_and_names_the_cause() {
    let record = r#"{"words": ["We", "left", "."], "heads": [2, 0, 2]}"#;
    for (text, line, cause) in [
        (format!("{record}\n{}", &record[..30]), 2, "not valid JSON: it stops short"),
        (format!("{record}\n{}", record.replace("2, 0, 2", "0, 2, 0, 2")), 2, "3 words, but 4 values in 'heads'"),
        (record.replace('}', r#", "pred_heads": [0, 1, 1]}"#), 1, "two parses, in 'heads' and in 'pred_heads'"),
        (
            "[[\n{\"id\": 1, \"text\": \"We\", \"head\": 2},\n{\"id\": 3, \"text\": \"left\", \"head\": 0}]]".into(),
            3,
            "the id is 3",
        ),
        (r#"{"learning_rate": 0.1}"#.into(), 1, "JSON, but holds no words with heads"),
        (record.replace('"', "'"), 1, "single quotes"),
        ("nsubj(left-2, We-1)\nroot(ROOT-0, left-2)\nobj(left-2, We-1)\n".into(), 3, "word 1 has a second head"),
        ("nsubj(left-3, We-1)\nroot(ROOT-0, left-3)\n".into(), 2, "word 2 of this sentence has no arc"),
        ("root(ROOT-0, left-1)\nconj(left-1, left-1')\n".into(), 2, "graphs and not trees"),
        (
            "Here:\n\n|ID|Word|Head|\n|-|-|-|\n|1|We|2|\n|2|left|0|\n|3|.|2|\n|4|!|left|\n".into(),
            8,
            "'left' in column 3 is not a number",
        ),
        ("<corpus>\n<s><terminals><t word=\"We\"/></terminals></s>\n</corpus>\n".into(), 1, "TIGER-XML"),
        ("<?xml version=\"1.0\"?>\n<root><token id=\"1\">We</token></root>\n".into(), 1, "XML"),
        ("We left early, and the others stayed until it was dark.\n".into(), 1, "raw text"),
    ] {
        let message = try_compare(&[conllu("gold", GOLD), InputFile::new("file", text)]).unwrap_err().to_string();
        assert!(message.starts_with(&format!("file:{line}: ")) && message.contains(cause), "{message}");
    }
}

#[test]
fn roles_that_mark_head_words_are_named() {
    let row = "1\tGo\tgo\tgo\tVB\tVB\t_\t_\t0\t0\tROOT\tROOT\tY\tgo.01\t_\n";
    let refused =
        run_with_input(&["srl", "score", "tests/cases/roles-in-other-format/gold.props", "-"], row.as_bytes());
    assert!(refused.status == 1 && refused.err.contains("CoNLL-2009"), "{}", refused.err);
}

#[test]
fn an_archive_gives_its_parses_and_skips_its_other_json_and_markdown() {
    let table = "| ID | FORM | FEATS | HEAD | DEPREL |\n|--|--|--|--|--|\n| 1 | We | A=b|C=d | 2 | nsubj |\n| 2 | **left** | | 0 | root |\n| 3 | . | | 1 | punct |\n";
    let members = [
        InputFile::new(
            "arrays.json",
            r#"{"words": ["We", "left", "."], "heads": [1, -1, 1], "labels": ["obj", "root", "punct"]}"#,
        ),
        InputFile::new("chat.md", table),
        InputFile::new("config.json", r#"{"heads": 12, "layers": [1, 2]}"#),
        InputFile::new("results.md", "| System | LAS |\n|--|--|\n| chat | 67 |\n"),
    ];
    let report = report(&evaluate(&[conllu("gold", GOLD), InputFile::new("all.zip", zip(&members))]), &[]);
    let systems: Vec<_> = report["systems"]
        .as_array()
        .unwrap()
        .iter()
        .map(|system| json!([system["name"], system["scores"]["las"]["correct"]]))
        .collect();
    assert_eq!((json!(systems), codes(&report)), (json!([["arrays", 2], ["chat", 2]]), vec!["skipped-file"]));
}

#[test]
fn heads_that_make_trees_in_two_ways_are_refused_until_the_user_chooses() {
    let convert = |more: &[&str]| run_with_input(&[&["convert"], more].concat(), b"word,head\nShe,2\neats,0\nfish,2\n");
    let refused = convert(&[]);
    assert!(
        refused.status == 1 && refused.err.contains("--counting from-one or --counting from-zero"),
        "{}",
        refused.err
    );
    for (counting, heads) in [("from-one", ["2", "0", "2"]), ("from-zero", ["3", "1", "0"])] {
        let written = convert(&["--counting", counting]).out;
        assert_eq!(written.lines().filter_map(|line| line.split('\t').nth(6)).collect::<Vec<_>>(), heads);
    }
}

#[test]
fn conllu_with_unfamiliar_labels_and_many_nouns_is_conllu() {
    let text = "1\tStone\t_\tNN\tNN\t_\t2\tAtr\t_\t_\n2\twall\t_\tNN\tNN\t_\t3\tAtr\t_\t_\n3\tgate\t_\tNN\tNN\t_\t0\tExD\t_\t_\n\n";
    assert_eq!(
        run_with_input(&["convert"], text.as_bytes()).out,
        format!("# sent_id = 1\n# text = Stone wall gate\n{text}")
    );
}

#[test]
fn a_token_of_white_space_within_a_sentence_is_left_out_and_the_heads_follow() {
    let table = "i,text,dep,head\n0,We,nsubj,2\n1,\"\n\",dep,0\n2,left,root,2\n3, ,dep,2\n4,.,punct,2\n";
    let report = report(&evaluate(&[conllu("gold", GOLD), InputFile::new("spacy", table)]), &[]);
    assert_eq!(
        report["systems"][0]["scores"]["las"],
        json!({"correct": 3, "gold": 3, "predicted": 3, "percent": 100.0, "aligned": 3, "aligned_accuracy": 100.0})
    );
    assert!(codes(&report).contains(&"white-space-tokens"));
}

#[tokio::test]
async fn a_sentence_too_long_to_show_is_scored() {
    let sentence = format!("Go/0/root{}", " on/1/dep".repeat(30_000));
    let app = crate::support::TestApp::new().await;
    let (page, api) = app.create(&["gold", "one", "two"].map(|name| conllu(name, &sentence))).await;
    assert_eq!(app.json(&format!("{api}/report")).await["systems"][0]["scores"]["las"]["correct"], 30_001);
    app.get(&format!("{page}/sentences")).await.expect(200);
    assert!(app.get(&format!("{page}/sentences/1")).await.expect(413).text().contains("--max-drawn-words"));
}

#[test]
fn a_draft_in_a_models_thoughts_is_not_its_answer() {
    let [draft, last] = [GOLD.replace("nsubj", "obj"), GOLD.to_owned()].map(|tree| conllu("", &tree).bytes);
    let reply = format!("<think>\n{}</think>\n{}", String::from_utf8_lossy(&draft), String::from_utf8_lossy(&last));
    let system = InputFile::new("replies.jsonl", json!({"reply": reply}).to_string());
    assert_eq!(report(&evaluate(&[conllu("gold", GOLD), system]), &[])["systems"][0]["scores"]["las"]["correct"], 3);
}

fn las_correct(text: &str) -> serde_json::Value {
    let evaluation = evaluate(&[conllu("gold", GOLD), InputFile::new("system", text)]);
    report(&evaluation, &[])["systems"][0]["scores"]["las"]["correct"].clone()
}

#[test]
fn documents_and_replies_in_other_notations_are_read() {
    let words = json!([
        {"form": "We", "head": 2, "deprel": "obj"},
        {"form": "left", "head": 0, "deprel": "root"},
        {"form": ".", "head": 2, "deprel": "punct"}
    ]);
    let steps = "Tags\n1\tWe\tPRON\n2\tleft\tVERB\n3\t.\tPUNCT\n\n1\tWe\tPRON\t2\tobj\n2\tleft\tVERB\t0\troot\n3\t.\tPUNCT\t2\tpunct";
    let labels = ["obj", "root", "punct"];
    for record in [
        json!({"tok": [["We", "left", "."]], "dep": [[[2, "obj"], [0, "root"], [2, "punct"]]]}),
        json!({"tok/fine": ["We", "left", "."], "dep": [[2, "obj"], [0, "root"], [2, "punct"]]}),
        json!({"cws": [["We", "left", "."]], "dep": [{"head": [2, 0, 2], "label": labels}]}),
        json!({"seg": [["We", "left", "."]], "dep": [[[1, 2, "obj"], [2, 0, "root"], [3, 2, "punct"]]]}),
        json!({"words": ["We", "left", "."], "parser_heads": [2, 0, 2], "pred_rels": labels, "gold_rels": ["nsubj", "root", "punct"]}),
        json!({"response": format!("Here:\n```json\n{words}\n```")}),
        json!({"response": words}),
        json!({"response": "obj(left-2, We-1)\nroot(ROOT-0, left-2)\npunct(left-2, .-3)"}),
        json!({"response": steps}),
    ] {
        assert_eq!(las_correct(&record.to_string()), 2, "{record}");
    }
}

#[test]
fn two_candidates_for_a_column_are_refused_whatever_their_keys() {
    let arrays = |key: &str| json!({"words": ["a", "b", "c", "d"], "heads": [2, 0, 2, 2], "labels": ["nsubj", "root", "obj", "punct"], key: ["obl", "root", "obj", "punct"]});
    let word = json!([{"form": "Go", "head": 0, "deprel": "root", "modelRel": "dep"}]);
    for (record, key) in [(arrays("pred_rels"), "pred_rels"), (arrays("y_hat"), "y_hat"), (word, "modelRel")] {
        let refused = run_with_input(&["convert"], record.to_string().as_bytes());
        assert!(refused.status == 1 && refused.err.contains(key), "{}", refused.err);
    }
}

#[test]
fn convert_keeps_graphs_and_tokens_and_writes_what_ud_asks_for() {
    let stanza = json!([[
        {"id": [1, 2], "text": "Its", "feats": "Typo=Yes"},
        {"id": 1, "text": "It", "head": 3, "deprel": "nsubj", "deps": "3:nsubj"},
        {"id": 2, "text": "s", "head": 3, "deprel": "cop", "deps": "3:cop"},
        {"id": [2, 1], "text": "so", "deps": "3:advmod"},
        {"id": 3, "text": "cold", "head": 0, "deprel": "root", "deps": "0:root", "misc": "SpaceAfter=No"},
        {"id": 4, "text": "!", "head": 3, "deprel": "punct", "deps": "3:punct"}
    ]]);
    let converted = run_with_input(&["convert"], stanza.to_string().as_bytes());
    let start = "# sent_id = 1\n# text = Its cold!\n1-2\tIts\t_\t_\t_\tTypo=Yes\t";
    assert!(converted.out.starts_with(start), "{}{}", converted.out, converted.err);
    assert!(converted.out.contains("\tcop\t3:cop\t_\n2.1\tso\t"), "{}", converted.out);
    let odd_head = converted.out.replace("2.1\tso\t_\t_\t_\t_\t_", "2.1\tso\t_\t_\t_\t_\t3|4");
    assert_ne!(odd_head, converted.out);
    assert_eq!(run_with_input(&["convert"], odd_head.as_bytes()).out, converted.out);
}

#[test]
fn a_line_that_is_cut_anywhere_costs_only_itself() {
    let record = r#"{"words": ["We", "left", "."], "heads": [2, 0, 2]}"#;
    for end in 10..record.len() {
        let text = format!("{record}\n{}\n{record}\n{record}\n", &record[..end]);
        let lenient = run_with_input(&["convert", "--on-mismatch", "align"], text.as_bytes());
        assert_eq!(lenient.out.matches("# text").count(), 3, "{text}{}", lenient.err);
        assert!(run_with_input(&["convert"], text.as_bytes()).err.contains(":2: this is not valid JSON"), "{text}");
    }
}

#[test]
fn a_reply_of_empty_rows_is_refused_before_it_grows() {
    let reply = json!({"response": format!("|ID|Form|Head|\n|-|-|-|\n{}", "|\n".repeat(100_000))});
    assert!(run_with_input(&["convert"], reply.to_string().as_bytes()).err.contains("nearly all empty"));
}

#[test]
fn propbanks_release_has_its_words_and_senses() {
    let text = "doc 0 0 Gulls NNS (TOP(S(NP*) - - (ARG0*)\ndoc 0 1 fed VBD (VP*))) feed feed.02 (V*)\n\ndoc 1 0 Hello UH (TOP*) - -\n";
    let read =
        parselens_core::formats::read_roles(&InputFile::new("roles", text), &parselens_core::formats::Limits::DEFAULT);
    let sentences = read.unwrap().sentences;
    assert_eq!([sentences[0].words.join(" "), sentences[1].words.join(" ")], ["Gulls fed", "Hello"]);
    let fed = &sentences[0].propositions[0];
    assert_eq!((fed.lemma.as_str(), fed.sense.as_deref(), fed.arguments.len()), ("feed", Some("02"), 2));
}
