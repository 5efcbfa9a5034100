//! With no options, every way in gives the same answer, and that answer is right.

use parselens::web::Options;
use parselens_core::corpus::language::looks_english;
use parselens_core::eval::suite::{Groups, Question, Run, Suite, TreebankCounts};
use parselens_core::eval::{Analysed, Measure};
use parselens_core::formats::{Choices, InputFile, Limits, Side, read_text, read_treebank};
use rand::seq::index::sample;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::{
    TestApp, codes, conllu, data, demo, evaluate, file, items, named, real_set, run, run_with_input, text,
};

fn with_demo(command: &str, options: &[&str]) -> crate::support::Run {
    run(&[&[command, "demo/gold.conllu", "demo/udpipe-projective.conllu", "demo/udpipe-swap.conllu"], options].concat())
}

/// Gold and two systems that are equal by construction: real outputs, with each sentence swapped or not at random.
fn swapped(blocks: &[Vec<&str>], size: usize, random: &mut ChaCha8Rng) -> Analysed {
    let mut texts = [String::new(), String::new(), String::new()];
    for sentence in sample(random, blocks[0].len(), size) {
        let order = if random.random() { [0, 1, 2] } else { [0, 2, 1] };
        texts.iter_mut().zip(order).for_each(|(text, source)| text.push_str(blocks[source][sentence]));
    }
    evaluate(
        &["gold", "one", "two"]
            .into_iter()
            .zip(texts)
            .map(|(name, text)| InputFile::new(name, text))
            .collect::<Vec<_>>(),
    )
}

fn suite_rejects(evaluation: &Analysed) -> bool {
    let runs = ["one", "two"].map(|name| Run { system: name.to_owned(), name: name.to_owned() });
    let counts = [("only".to_owned(), TreebankCounts::new(evaluation, Measure::Las))].into();
    let suite = Suite::new(Question::default(), runs.into(), counts, &Groups::new(), Vec::new()).unwrap();
    suite.differences()[0].0.is_significant()
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn no_test_in_a_headline_tells_equal_systems_apart_in_over_seven_of_a_hundred_trials() {
    const TRIALS: usize = 1_000;
    let texts = ["gold", "stanford", "baseline"].map(|name| {
        let path = data(&format!("parses/conll18-en-pud-same-tokens/{name}.conllu.gz"));
        read_text(&file(&path), &Limits::DEFAULT).unwrap()
    });
    let blocks: Vec<Vec<&str>> = texts.iter().map(|text| text.split_inclusive("\n\n").collect()).collect();
    let mut random = ChaCha8Rng::seed_from_u64(26);
    for size in [10, 40, 200] {
        let mut rejected = [0; 4];
        for _ in 0..TRIALS {
            let evaluation = swapped(&blocks, size, &mut random);
            let leads = |measure| evaluation.ranking(measure).leads[0].is_significant();
            let by_word = evaluation.tests(Measure::Las.for_words())[0].p < 0.05;
            let outcomes = [leads(Measure::Las), leads(Measure::Mlas), suite_rejects(&evaluation), by_word];
            rejected.iter_mut().zip(outcomes).for_each(|(count, outcome)| *count += usize::from(outcome));
        }
        let [by_sentence, bootstrap, suite, by_word] = rejected;
        println!(
            "{size} sentences, of {TRIALS}: by sentence {by_sentence}, bootstrap {bootstrap}, suite {suite}, by word {by_word}"
        );
        assert!([by_sentence, bootstrap, suite].iter().all(|count| 100 * count <= 7 * TRIALS), "{size}: {rejected:?}");
        assert!(100 * by_word > 10 * TRIALS, "the trials cannot show a test that is too eager: {by_word}");
    }
}

#[tokio::test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
async fn on_pud_lattice_leads_in_the_command_the_api_and_the_page() {
    let (files, _) = real_set("conll18-en-pud-same-tokens");
    let paths: Vec<_> =
        files.iter().map(|file| data(&format!("parses/conll18-en-pud-same-tokens/{}", file.name))).collect();
    let arguments: Vec<&str> = ["eval"].into_iter().chain(paths.iter().map(|path| text(path))).collect();
    assert!(run(&arguments).out.starts_with("lattice leads with LAS 89.06"));
    let app = TestApp::new().await;
    let (page, api) = app.create(&files).await;
    let ranking = &app.json(&format!("{api}/report")).await["ranking"];
    assert_eq!(json!([ranking["leader"], ranking["systems"][0]["score"]["percent"]]), json!(["lattice", 89.06]));
    assert_eq!(ranking["test"], "mcnemar-by-sentence");
    assert!(app.get(&page).await.text().contains("lattice leads with LAS 89.06"));
}

#[test]
fn the_plain_test_leads_only_under_dependable() {
    let test = |options: &[&str]| {
        with_demo("eval", &[options, &["--format", "json"]].concat()).json()["ranking"]["test"].clone()
    };
    assert_eq!([test(&[]), test(&["--preset", "dependable"])], ["mcnemar-by-sentence", "mcnemar"]);
}

#[test]
fn a_score_of_chosen_words_is_called_recall() {
    let printed = with_demo("eval", &["--only", "label=conj"]).out;
    assert!(printed.contains("LAS recall") && !printed.contains("Precision") && !printed.contains("F1"), "{printed}");
}

#[test]
fn a_csv_has_the_same_columns_whatever_is_significant() {
    let header = |other: &str, table: &str| {
        let gold = ["We/2/nsubj left/0/root"; 20].join(" | ");
        let system = conllu("system", &gold.replace("nsubj", other));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("gold.conllu");
        std::fs::write(&path, conllu("gold", &gold).bytes).unwrap();
        let copy = format!("a={}", text(&path));
        let arguments = ["eval", text(&path), &copy, "b=-", "--format", "csv", "--table", table];
        run_with_input(&arguments, &system.bytes).out.lines().next().unwrap().to_owned()
    };
    for table in ["scores", "significance", "mcnemar", "differences"] {
        assert_eq!(header("nsubj", table), header("obj", table), "{table}");
    }
    assert!(header("nsubj", "scores").contains("Words LAS significant"));
}

#[test]
fn the_extension_chooses_the_format() {
    let folder = tempfile::tempdir().unwrap();
    for (command, name, start) in [
        (&["eval"][..], "scores.tex", &b"% Needs"[..]),
        (&["eval"], "scores.json", b"{"),
        (&["diff", "--sentence", "1"], "tree.png", b"\x89PNG"),
        (&["diff", "--sentence", "1"], "tree.svg", b"<svg"),
    ] {
        let path = folder.path().join(name);
        assert_eq!(with_demo(command[0], &[&command[1..], &["-o", text(&path)]].concat()).status, 0);
        assert!(std::fs::read(&path).unwrap().starts_with(start), "{name}");
    }
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn a_parser_on_its_own_training_sentences_is_no_leader() {
    let train = read_text(&file(&data("ewt/train.conllu.gz")), &Limits::DEFAULT).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let gold = folder.path().join("gold.conllu");
    std::fs::write(&gold, train.split_inclusive("\n\n").take(30).collect::<String>()).unwrap();
    let parsed = run(&["parse", text(&gold), "--from", "words"]).out;
    let report = run_with_input(&["eval", text(&gold), "-", "--format", "json"], parsed.as_bytes()).json();
    assert!(codes(&report).contains(&"training-sentences"));
    assert_eq!(report["ranking"]["leader"], Value::Null);
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn single_sentences_are_refused_if_foreign_and_hardly_ever_if_english() {
    let percent_refused = |path: &str| {
        let treebank =
            read_treebank(&file(&data(path)), &Choices::default(), Side::Gold, &Limits::DEFAULT).unwrap().treebank;
        let is_word = |&word: &usize| treebank.form(word).contains(char::is_alphabetic);
        let long: Vec<_> = treebank.sentences().filter(|words| words.clone().filter(is_word).count() >= 5).collect();
        let refused = long.iter().filter(|&words| !looks_english(words.clone().map(|word| treebank.form(word))));
        let percent = 100.0 * refused.count() as f64 / long.len() as f64;
        println!("{path}: {percent:.2}% of {}", long.len());
        percent
    };
    for english in ["ewt/test.conllu.gz", "parses/conll18-en-pud-same-tokens/gold.conllu.gz"] {
        assert!(percent_refused(english) < 0.5, "{english}");
    }
    for foreign in ["af_afribooms", "fa_seraji", "fo_oft", "pt_bosque", "vi_vtb"] {
        assert!(percent_refused(&format!("suite/gold/{foreign}.conllu.gz")) > 90.0, "{foreign}");
    }
}

#[test]
fn a_guessed_sense_gives_general_meanings() {
    let parsed = run_with_input(&["parse", "-", "--format", "json"], b"The company fired the manager.").json();
    let proposition = &parsed["sentences"][0]["propositions"][0];
    assert_eq!(proposition["is_guess"], true);
    assert!(!named(&proposition["arguments"], "role", "ARG1")["meaning"].as_str().unwrap().contains("burn"));
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn few_specific_meanings_are_of_a_wrong_sense() {
    let corpus = data("ewt/srl-test.conll.gz");
    let gold = read_text(&file(&corpus), &Limits::DEFAULT).unwrap();
    let trees = data("ewt/srl-test.conllu.gz");
    let labelled = run(&["srl", "label", text(&trees), "--format", "json"]).json();
    let blocks =
        gold.split("\n\n").map(|block| block.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>());
    let mut shown = 0;
    let mut wrong = 0;
    for (rows, sentence) in blocks.filter(|rows| !rows.is_empty()).zip(items(&labelled["sentences"])) {
        for proposition in items(&sentence["propositions"]).iter().filter(|found| found["is_guess"] == false) {
            let cells: Vec<&str> =
                rows[proposition["predicate"].as_u64().unwrap() as usize - 1].split_whitespace().collect();
            let is_numbered =
                |argument: &&Value| argument["role"].as_str().unwrap().ends_with(|last: char| last.is_ascii_digit());
            let count = items(&proposition["arguments"]).iter().filter(is_numbered).count();
            if cells[7] != "-" && proposition["roleset"].is_string() {
                shown += count;
                wrong += if proposition["roleset"] == format!("{}.{}", cells[6], cells[7]) { 0 } else { count };
            }
        }
    }
    println!("{wrong} of {shown}");
    assert!(shown > 2_000 && 100 * wrong <= 5 * shown, "{wrong} of {shown}");
}

#[tokio::test]
async fn a_personal_server_refuses_what_a_proxy_has_forwarded() {
    let app = TestApp::new().await;
    let hosted = TestApp::start(tempfile::tempdir().unwrap(), Options::new(true), |_| {}).await;
    for header in [("forwarded", "for=192.0.2.1"), ("x-forwarded-for", "192.0.2.1"), ("x-forwarded-proto", "https")] {
        assert!(app.send("GET", "/api/v1/comparisons", &[header], "").await.expect(403).text().contains("--hosted"));
        hosted.send("GET", "/", &[header], "").await.expect(200);
    }
}

#[tokio::test]
async fn a_drawing_has_the_pages_defaults_in_the_api_and_the_command() {
    let app = TestApp::new().await;
    let (_, api) = app.create(&demo()[..3]).await;
    let served = app.get(&format!("{api}/sentences/1/drawing")).await.expect(200);
    assert_eq!(served.text().trim(), with_demo("diff", &["--sentence", "1", "--format", "svg"]).out.trim());
}
