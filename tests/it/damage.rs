//! Output whose text is not gold's, and uploads with several faulty files.

use parselens::pipeline::{Error, Upload, ingest};
use parselens_core::eval::Options;
use parselens_core::formats::{InputFile, Limits};
use rand::Rng;
use serde_json::{Value, json};

use crate::support::random::{self, for_seeds, treebank};
use crate::support::{TestApp, codes, conllu, judge, report, run, text, try_compare};

const GOLD: &str = "The/2/det heron/3/nsubj caught/0/root fish/3/obj | Owls/2/nsubj hunt/0/root at/4/case night/2/obl \
    | We/2/nsubj saw/0/root two/4/nummod boats/2/obj | Rain/2/nsubj fell/0/root all/4/det day/2/obl | Go/0/root home/1/advmod";
/// A word changed, a word added, a sentence cut short, one intact and one missing.
const DAMAGED: &str = "The/2/det herring/3/nsubj caught/0/root fish/3/obj | Owls/3/nsubj do/3/aux hunt/0/root at/5/case night/3/obl \
    | We/2/nsubj saw/0/root | Rain/2/nsubj fell/0/root all/4/det day/2/obl";

fn scored(gold: InputFile, system: InputFile, policy: &str) -> Result<Value, Error> {
    let mut upload = Upload { gold: Some(gold), systems: vec![system], ..Upload::default() };
    upload.choices.add("on-mismatch", policy).unwrap();
    Ok(report(&judge(&ingest(upload, &Limits::DEFAULT)?.into(), &Options::default()), &[]))
}

fn las(report: &Value) -> Value {
    let score = &report["systems"][0]["scores"]["las"];
    json!([score["correct"], score["gold"], score["predicted"]])
}

#[test]
fn each_policy_counts_as_it_says_and_enters_the_signature() {
    let under = |policy: &str| scored(conllu("gold", GOLD), conllu("model", DAMAGED), policy);
    assert!(under("refuse").unwrap_err().to_string().contains("--on-mismatch"));
    for (policy, counts) in [("wrong", [4, 18, 18]), ("align", [14, 18, 19])] {
        let report = under(policy).unwrap();
        assert_eq!(las(&report), json!(counts), "{policy}");
        assert_eq!(report["systems"][0]["sentences"], json!({"intact": 1, "altered": 2, "cut_short": 1, "missing": 1}));
        assert!(report["signature"].as_str().unwrap().contains(&format!("|on-mismatch:{policy}|")));
        assert_eq!(codes(&report), ["missing-sentence", "altered-sentences"]);
    }
}

#[test]
fn a_row_that_cannot_be_read_is_a_missing_word_and_later_heads_keep_their_place() {
    let whole = String::from_utf8(conllu("model", GOLD).bytes).unwrap();
    let without_ids = "The\tDT\t2\tdet\nheron\tNN\t3\tnsubj\ncaught\tVBD\t0\troot\nfish\tNN\t3\tobj\n\n";
    for (system, correct) in [
        (whole.replace("1\tThe\t_\t_\t_\t_\t2", "1\tThe\t_\t_\t_\t_\theron"), 17),
        (whole.replace("1\tOwls\t_\t_\t_\t_\t2\tnsubj\t_\t_\n", ""), 17),
        (whole.replace("3\tat\t_\t_\t_\t_\t4\tcase\t_\t_", "3\tat\t4"), 17),
        (whole[..whole.len() - 10].to_owned(), 17),
        (without_ids.replace("NN\t3\tnsubj", "NN\tthree\tnsubj"), 2),
    ] {
        let system = InputFile::new("model", system);
        assert!(scored(conllu("gold", GOLD), system.clone(), "refuse").is_err());
        assert_eq!(las(&scored(conllu("gold", GOLD), system, "align").unwrap()), json!([correct, 18, 18]));
    }
}

#[test]
fn another_text_is_still_refused() {
    let other =
        "Cats/2/nsubj sleep/0/root very/4/advmod long/2/advmod | Dogs/2/nsubj bark/0/root | Go/0/root home/1/advmod";
    for policy in ["wrong", "align"] {
        let message = scored(conllu("gold", GOLD), conllu("model", other), policy).unwrap_err().to_string();
        assert!(message.starts_with("model:1: the text differs from gold: 2 of the file's 3 sentences"), "{message}");
    }
}

#[test]
fn damage_to_some_sentences_costs_those_and_no_others() {
    for_seeds(60, |random| {
        let mut gold = treebank(40, random);
        for (number, sentence) in gold.iter_mut().enumerate() {
            sentence.iter_mut().for_each(|token| token.form += &number.to_string());
        }
        let mut system = Vec::new();
        let mut intact = 0;
        for sentence in &gold {
            let mut output = sentence.clone();
            let last = sentence.len() - 1;
            match random.random_range(0..10) {
                0 => continue,
                1 => output[last].form += "x",
                2 if last > 0 => output.truncate(last),
                _ => intact += output.len(),
            }
            system.push(output);
        }
        let words = gold.iter().map(Vec::len).sum::<usize>();
        let under = |policy| scored(random::conllu("gold", &gold), random::conllu("model", &system), policy).unwrap();
        assert_eq!(las(&under("wrong")), json!([intact, words, words]));
        assert!(las(&under("align"))[0].as_u64() >= Some(intact as u64));
    });
}

#[test]
fn replies_are_matched_by_order_or_by_id_whatever_else_they_say() {
    let sentences: Vec<String> =
        DAMAGED.split(" | ").map(|sentence| String::from_utf8(conllu("", sentence).bytes).unwrap()).collect();
    let reply = |rows: &String| json!({"prompt": sentences[3], "reply": format!("Sure!\n```\n{}```\n1. Done.", rows.replace('\t', " "))});
    let mut records: Vec<String> = sentences.iter().map(|rows| reply(rows).to_string()).collect();
    records.push(json!({"reply": "I cannot parse that."}).to_string());
    let report = scored(conllu("gold", GOLD), InputFile::new("model.jsonl", records.join("\n")), "align").unwrap();
    assert_eq!(las(&report), json!([14, 18, 19]));

    let gold = "# sent_id = a\n1\tGo\t_\t_\t_\t_\t0\troot\t_\t_\n\n# sent_id = b\n1\tGo\t_\t_\t_\t_\t0\tdep\t_\t_\n\n";
    let record = json!({"id": "b", "output": "1\tGo\t_\t_\t_\t_\t0\tdep\t_\t_"}).to_string();
    let report = scored(InputFile::new("gold", gold), InputFile::new("model.jsonl", record), "align").unwrap();
    assert_eq!(las(&report), json!([1, 2, 2]));
}

#[tokio::test]
async fn the_policy_is_stored_with_each_file_and_each_count_opens_its_sentences() {
    let files = [conllu("gold", GOLD), conllu("one", DAMAGED), conllu("two", DAMAGED), conllu("whole", GOLD)];
    let app = TestApp::new().await;
    let created = app.upload(&files, &[("on-mismatch", "one=align"), ("on-mismatch", "two=wrong")]).await.expect(201);
    let page = created.json()["url"].as_str().unwrap().to_owned();
    let api = created.header("location").to_owned();
    let before = app.json(&format!("{api}/report?preset=ud&include=ensemble,breakdowns,bootstrap,review")).await;
    assert!(before["signature"].as_str().unwrap().contains("|on-mismatch:one=align,two=wrong,whole=refuse|"));
    assert_eq!(
        before["systems"][1]["scores"]["words"],
        json!({"correct": 4, "gold": 18, "predicted": 18, "percent": 22.22})
    );
    let app = app.restart().await;
    assert_eq!(app.json(&format!("{api}/report?preset=ud&include=ensemble,breakdowns,bootstrap,review")).await, before);
    assert!(app.get(&page).await.text().contains("?q=cut-short%28one%29"));
    for (query, total) in
        [("intact(one)", 1), ("altered(two)", 2), ("cut-short(one)", 1), ("missing(one)", 1), ("missing(whole)", 0)]
    {
        assert_eq!(app.json(&format!("{api}/sentences?q={query}")).await["total"], total, "{query}");
    }
    for path in ["/breakdowns", "/head-to-head", "/confusion", "/agreement", "/review", "/uncertainty", "/sentences"] {
        app.get(&format!("{page}{path}")).await.expect(200);
    }
    for sentence in 1..=5 {
        app.get(&format!("{page}/sentences/{sentence}?ensemble=true&roles=true")).await.expect(200);
    }
}

#[tokio::test]
async fn every_faulty_file_is_named_at_once() {
    let files = [conllu("gold", GOLD), InputFile::new("empty", ""), conllu("fine", GOLD), conllu("other", DAMAGED)];
    let problem = TestApp::new().await.upload(&files, &[]).await.expect(422).json();
    assert_eq!(
        json!([problem["file"], problem["others"][0]["file"], problem["others"][1]]),
        json!(["empty", "other", null])
    );
    let message =
        try_compare(&[InputFile::new("gold", "?"), files[2].clone(), files[1].clone()]).unwrap_err().to_string();
    assert!(message.starts_with("gold:1: ") && message.contains("\nempty:1: "), "{message}");
    let folder = tempfile::tempdir().unwrap();
    let refused = run(&["eval", "demo/gold.conllu", "none.conllu", text(folder.path())]);
    assert!(
        refused.status == 1 && refused.err.contains("none.conllu:1: ") && refused.err.contains("a folder"),
        "{}",
        refused.err
    );
}

#[test]
fn systems_that_agree_against_gold_blame_it() {
    let newer = GOLD.replace("night", "dusk");
    let message =
        try_compare(&[conllu("gold", GOLD), conllu("one", &newer), conllu("two", &newer)]).unwrap_err().to_string();
    assert!(message.starts_with("gold:9: gold's text is not that of the 2 systems"), "{message}");
    let message =
        try_compare(&[conllu("gold", GOLD), conllu("one", &newer), conllu("two", DAMAGED)]).unwrap_err().to_string();
    assert!(message.starts_with("one:9: ") && message.contains("\ntwo:2: "), "{message}");
}
