//! The parser and the role model `large`, their shared encoder, and its download.

use parselens_core::formats::InputFile;
use serde_json::{Value, json};

use crate::models::spans;
use crate::parsing::{assert_at_least, ud_scores};
use crate::support::{TestApp, conllu, data, demo, items, named, run, run_with, run_with_input, text};

#[test]
fn without_the_encoder_the_commands_say_how_to_get_it() {
    let cache = tempfile::tempdir().unwrap();
    let environment = [("HF_HUB_CACHE", text(cache.path())), ("HF_HUB_OFFLINE", "1")];
    let offline = |arguments: &[&str]| run_with(arguments, b"", &environment);
    for command in
        [&["parse", "README.md", "--parser", "large"][..], &["srl", "label", "demo/gold.conllu", "--model", "large"]]
    {
        let refused = offline(command);
        assert!(refused.status == 1 && refused.err.contains(r#"--fetch" gets it (500 MB)"#), "{}", refused.err);
    }
    let listed = offline(&["parser", "models", "--format", "json"]).json();
    let lacks = |name: &str| named(&listed["parsers"], "name", name)["lack"].is_string();
    assert_eq!([lacks("small"), lacks("large")], [false, true]);
    assert_eq!(offline(&["parser", "models", "--fetch"]).status, 1);
}

#[cfg(unix)]
mod download {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::sync::mpsc::{Sender, channel};

    use super::*;
    use crate::support::eventually;
    use crate::support::server::Server;

    const FORM: [(&str, &str); 1] = [("content-type", "application/x-www-form-urlencoded")];
    const BUTTON: &str = "Download the encoder</button>";
    const PAGES: [&str; 5] = [
        "/c/demo/sentences/1?roles=true&model=large",
        "/c/demo/roles?model=large",
        "/c/demo/parses",
        "/playground/demo-1?model=large",
        "/playground?parser=large",
    ];

    /// The address of a hub that sends the first megabyte of a file, and breaks off when it is told to.
    fn faltering_hub() -> (String, Sender<()>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (break_off, told) = channel();
        let address = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let headers = "Connection: close\r\nETag: \"e\"\r\nX-Repo-Commit: c1\r\nContent-Length: 1355863";
                write!(stream, "HTTP/1.1 200 OK\r\n{headers}\r\n\r\n").unwrap();
                if head[0].starts_with("GET") {
                    stream.write_all(&vec![b' '; 1_000_000]).unwrap();
                    let _ = told.recv();
                }
            }
        });
        (address, break_off)
    }

    fn serve(folder: &tempfile::TempDir, hub: &str, options: &[&str]) -> Server {
        let setup = format!("export HF_HUB_CACHE='{}' HF_ENDPOINT={hub} HF_HUB_OFFLINE=0", text(folder.path()));
        let server = Server::start_after(&setup, folder.path(), options);
        server.send("POST /demo", &[], b"").unwrap().expect(303);
        server
    }

    #[tokio::test]
    async fn a_button_starts_it_and_the_page_shows_its_progress_and_its_failure() {
        let folder = tempfile::tempdir().unwrap();
        let (hub, break_off) = faltering_hub();
        let server = serve(&folder, &hub, &[]);
        for page in PAGES {
            assert!(server.get(page).text().contains(BUTTON), "{page}");
        }
        assert!(!server.get("/c/demo/sentences/1?roles=true").text().contains(BUTTON));
        let refused = server.send("POST /playground", &FORM, b"text=Owls+hoot.&parser=large").unwrap().expect(422);
        assert!(refused.text().contains(BUTTON) && refused.text().contains("Owls hoot.</textarea>"));

        assert_eq!(server.get("/api/v1/encoder").json()["state"], "none");
        let started = server.send("POST /encoder", &FORM, b"back=%2Fc%2Fdemo").unwrap().expect(303);
        let page = started.header("location");
        let shows =
            async |part: &str| eventually(part, async || server.get(page).text().contains(part).then_some(())).await;
        shows("1 of 500 MB").await;
        let again = server.send("POST /api/v1/encoder", &[], b"").unwrap().expect(202).json();
        assert_eq!(json!([again["state"], again["downloaded"]]), json!(["running", 1_000_000]));

        break_off.send(()).unwrap();
        shows("The download stopped").await;
        assert!(server.get(page).text().contains(r#"name="back" value="/c/demo">Download"#));
    }

    #[test]
    fn a_hosted_server_offers_none() {
        let folder = tempfile::tempdir().unwrap();
        let (hub, _) = faltering_hub();
        let server = serve(&folder, &hub, &["--hosted"]);
        for page in PAGES {
            assert!(!server.get(page).text().contains(BUTTON), "{page}");
        }
        assert!(server.get(PAGES[1]).text().contains("parselens srl models --fetch"));
        assert!(server.send("POST /encoder", &FORM, b"").unwrap().expect(403).text().contains("--fetch"));
    }
}

fn rolesets(sentence: &Value) -> Vec<&str> {
    items(&sentence["propositions"]).iter().map(|proposition| proposition["roleset"].as_str().unwrap()).collect()
}

async fn moving_a_phrase_moves_its_role(app: &TestApp) {
    let (page, api) = app.create(&demo()).await;
    let roles = app.json(&format!("{api}/sentences/1/roles?model=large&trust=follow")).await;
    // "The astronomer saw the comet with the telescope": this parser gives the telescope to the comet.
    let on_gold = spans(&roles["trees"][0], 3);
    assert!(on_gold[..2] == ["ARG0 1-2", "ARG1 4-5"] && on_gold[2].ends_with(" 6-8"), "{on_gold:?}");
    assert_eq!(spans(named(&roles["trees"], "name", "udpipe-projective"), 3), ["ARG0 1-2", "ARG1 4-8"]);

    let chosen = app.json(&format!("{api}/sentences/1/roles?model=large&rolesets=3:see.02")).await;
    assert_eq!([&roles, &chosen].map(|reply| reply["predicates"][0]["roleset"].clone()), ["see.01", "see.02"]);
    let html = app.get(&format!("{page}/sentences/1?roles=true&model=large&beside=compact")).await.expect(200);
    assert!(html.text().contains("The model predicts each predicate's sense"));
    assert_eq!(crate::downstream::finish(app, &api, "model=large").await["model"], "large");
}

async fn a_text_gets_senses_from_the_parsers_own_model(app: &TestApp) {
    let request =
        json!({"text": "She left the room. She left her keys on the table. They gave up.", "parser": "large"});
    let parsed = app.send_json("POST", "/api/v1/parses", request).await.expect(200).json();
    assert_eq!(parsed["model"], "large");
    let senses: Vec<Vec<&str>> = items(&parsed["sentences"]).iter().map(rolesets).collect();
    assert!(
        senses[0] != senses[1] && senses[..2].iter().all(|sentence| sentence[0].starts_with("leave.")),
        "{senses:?}"
    );
    assert!(senses[2][0].starts_with("give_up."), "{senses:?}");
    assert_eq!(
        parsed["sentences"][0]["brackets"],
        "(TOP (S (NP (PRP She)) (VP (VBD left) (NP (DT the) (NN room))) (. .)))"
    );

    let opened = app.form("/playground", "text=They+gave+up.&parser=large").await.expect(303);
    assert!(opened.header("location").ends_with("?model=large"));
    let odd = format!("{} {} \u{200b} <mask>", "word ".repeat(700), "語".repeat(300));
    let request = json!({"text": odd, "from": "lines", "parser": "large"});
    let parsed = app.send_json("POST", "/api/v1/parses", request).await.expect(200).json();
    assert!(items(&parsed["warnings"]).iter().any(|warning| warning["code"] == "long-sentence"));
}

async fn a_sense_is_the_users_or_golds_or_else_its_own(app: &TestApp) {
    let trees = ["gold", "one"].map(|name| conllu(name, "They/2/nsubj gave/0/root up/2/compound:prt"));
    let (_, api) = app.create(&trees).await;
    let beside = async |query: &str| {
        let both = app.json(&format!("{api}/sentences/1/roles?model=roberta&beside=large&predicates=2{query}")).await;
        [&both, &both["beside"]].map(|roles| roles["predicates"][0]["roleset"].as_str().unwrap().to_owned())
    };
    let [commonest, predicted] = beside("").await;
    assert!(commonest == "give.01" && predicted.starts_with("give_up."), "{commonest}, {predicted}");
    assert_eq!(beside("&rolesets=2:give.01").await, ["give.01", "give.01"]);

    let rows =
        "d 0 0 They PRP * - - - - * (ARG0*) -\nd 0 1 gave VBD * give 01 - - * (V*) -\nd 0 2 up RP * - - - - * * -\n";
    let parts = [("gold", &trees[0]), ("gold-roles", &InputFile::new("roles.conll", rows))];
    let created = app.multipart("/api/v1/comparisons", &parts, &[]).await.expect(201).json();
    let roles = app
        .json(&format!("/api/v1/comparisons/{}/sentences/1/roles?model=large", created["id"].as_str().unwrap()))
        .await;
    assert_eq!(roles["predicates"][0]["roleset"], "give.01");
}

/// One test, since loading the encoder takes most of its time.
#[tokio::test]
#[ignore = "needs RoBERTa, which `parselens srl models --fetch` downloads"]
async fn the_service_follows_trees_and_predicts_senses() {
    let app = TestApp::new().await;
    moving_a_phrase_moves_its_role(&app).await;
    a_text_gets_senses_from_the_parsers_own_model(&app).await;
    a_sense_is_the_users_or_golds_or_else_its_own(&app).await;
    assert_eq!(app.get("/encoder?back=%2Fc%2Fdemo").await.expect(303).header("location"), "/c/demo");
    app.get("/encoder?back=%2F%2Fexample.org").await.expect(200);
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA, and RoBERTa"]
fn it_keeps_its_scores_on_the_test_set() {
    let [gold, corpus] = ["test.conllu", "srl-test.conll"].map(|name| data(&format!("ewt/{name}.gz")));
    let parsed = run(&["parse", text(&gold), "--from", "words", "--parser", "large"]).out;
    assert_at_least(&ud_scores(text(&gold), &parsed), &[("las", 92.5)]);
    let folder = tempfile::tempdir().unwrap();
    let trees = folder.path().join("large.conllu");
    std::fs::write(&trees, parsed).unwrap();
    let scores =
        run(&["srl", "eval", text(&corpus), "--trees", text(&trees), "--model", "large", "--format", "json"]).json();
    let figure = |pointer: &str| scores.pointer(pointer).unwrap().as_f64().unwrap();
    // The card's figure. Another processor's rounding may flip a few spans.
    assert!((figure("/overall/f1") - 84.53).abs() < 0.1, "{}", scores["overall"]);
    assert!(figure("/predicates/words_only/f1") >= 96.0, "{scores}");
    assert!(figure("/senses/predicted") >= figure("/senses/commonest") + 5.0, "{}", scores["senses"]);
}

const NETWORK: &str = r#"
network = { syntax = "span-gcn", width = 24, lower_layers = 1, upper_layers = 1, flag_width = 8, predicate_width = 8, argument_width = 12 }
train = { corpus = "corpus.conll", trees = [{ from = "phrases" }, { from = "treebank.conllu", teacher = { model = "compact", gold = "phrases" } }] }
dev = { corpus = "corpus.conll", trees = [{ from = "phrases" }] }
"#;
const PARSER: &str = r#"
encoder = "FacebookAI/roberta-base"
adapters = { rank = 16, start = "large" }
roles = "companion.toml"
train = { treebank = "treebank.conllu" }
dev = { treebank = "treebank.conllu" }
splitter = { epochs = 1 }
training = { epochs = 6, batch = 14, learning_rate = 0.01, dropout = 0.0, word_dropout = 0.0 }
"#;

#[test]
#[ignore = "needs RoBERTa, which `parselens srl models --fetch` downloads"]
fn a_parser_and_a_role_model_learn_together_and_another_model_goes_on_from_them() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, content: &str| {
        std::fs::write(folder.path().join(name), content).unwrap();
        text(&folder.path().join(name)).to_owned()
    };
    let corpus = write("corpus.conll", &crate::training::corpus());
    write("treebank.conllu", &run(&["parse", &corpus, "--from", "words"]).out);
    write("companion.toml", NETWORK);
    let [both, further] = ["both", "further"].map(|name| folder.path().join(name));
    let trained = run(&["parser", "train", &write("parser.toml", PARSER), "--output", text(&both)]);
    assert!(trained.status == 0 && trained.err.contains("roles on phrases (follow) 100.00"), "{}", trained.err);
    assert!(both.join("adapters.safetensors.zst").exists() && !both.join("tokenizer.json.zst").exists());

    // A rate this low teaches nothing, so the score is that of the weights and the scaling that the run started from.
    let settings = "encoder = \"both\"\nstart = \"both/roles\"\ntraining = { epochs = 1, learning_rate = 1e-7 }";
    let recipe = write("further.toml", &format!("{settings}{NETWORK}"));
    let cache = [("XDG_CACHE_HOME", text(folder.path())), ("HF_HUB_CACHE", &hub_cache())];
    let trained = run_with(&["srl", "train", &recipe, "--output", text(&further)], b"", &cache);
    assert!(trained.status == 0 && trained.err.contains("dev F1: 100.00"), "{}", trained.err);
    let command =
        ["parse", "-", "--from", "lines", "--parser", text(&both), "--model", text(&further), "--format", "roles"];
    let labelled = run_with_input(&command, b"owls saw the river today").out;
    assert!(["(ARG0*)", "(V*)", "(ARGM-TMP*)"].iter().all(|role| labelled.contains(role)), "{labelled}");
}

/// Where the encoder is, for a command whose own cache is moved.
fn hub_cache() -> String {
    let snapshot = parselens_models::nn::hub::Hub::from_environment().folder(&parselens_models::nn::encoder::ROBERTA);
    text(snapshot.ancestors().nth(3).unwrap()).to_owned()
}
