//! `parselens run`, and spaCy's scheme.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Run, codes, data, eventually, named, run, text};

/// Takes 0.6 seconds to load, holds 150 MiB, and parses 200 words a second.
const STEADY: &str = r#"
import sys, time
start = time.monotonic()
held = b"x" * (142 << 20)
lines = [line.split() for line in sys.stdin if line.strip()]
for words in lines:
    for head, form in enumerate(words):
        print(head + 1, form, "_", "_", "_", "_", head, "dep" if head else "root", "_", "_", sep="\t")
    print()
time.sleep(max(0, 2.5 + sum(map(len, lines)) / 200 - (time.monotonic() - start)))
"#;
const CHAIN: &str = r#"cmd:awk '{ for (i = 1; i <= NF; i++) print i "\t" $i "\t_\t_\t_\t_\t" i - 1 "\t" (i > 1 ? "dep" : "root") "\t_\t_"; print "" }'"#;

fn folder_with_text(sentences: usize) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("input.txt");
    std::fs::write(&input, "The heron caught a fish\n".repeat(sentences)).unwrap();
    (folder, input)
}

fn run_parsers(input: &Path, rest: &[&str]) -> Run {
    let output = input.with_file_name("out");
    run(&[&["run", text(input), "--output", text(&output), "--from", "tokens", "--repeats", "1"], rest].concat())
}

#[test]
#[ignore = "needs python3, and a machine that is not overloaded"]
fn a_parsers_own_load_time_rate_and_memory_are_measured() {
    let (folder, input) = folder_with_text(120);
    let script = folder.path().join("steady.py");
    std::fs::write(&script, STEADY).unwrap();
    let output = folder.path().join("out");
    let parser = format!("steady=cmd:python3 -S {}", text(&script));
    let done = run(&["run", text(&input), &parser, "--output", text(&output), "--from", "tokens"]);
    assert_eq!(done.status, 0, "{}", done.err);
    let output = output.join("steady.conllu");
    let report = run(&["eval", text(&output), text(&output), "--format", "json"]).json();
    let timing = &report["systems"][0]["timing"];
    for (name, expected) in [("load_seconds", 2.5), ("words_per_second", 200.0), ("peak_mib", 150.0)] {
        assert!((timing[name].as_f64().unwrap() / expected - 1.0).abs() < 0.15, "{name}: {timing}");
    }
}

#[test]
fn parsers_that_fail_hang_or_write_rubbish_are_reported_and_the_others_go_on() {
    let (folder, input) = folder_with_text(3);
    let good = format!("good={CHAIN}");
    let parsers = ["fails=cmd:echo no model >&2; exit 4", "hangs=cmd:sleep 600", "rubbish=cmd:echo hello", &good];
    let done = run_parsers(&input, &[&parsers[..], &["--timeout", "3"]].concat());
    assert_eq!(done.status, 1);
    for part in
        ["fails is left out: it failed", "\n    no model", "hangs is left out: it was stopped", "rubbish is left out"]
    {
        assert!(done.err.contains(part), "{part} is not in {}", done.err);
    }
    let kept: Vec<_> = folder.path().join("out").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(kept, ["good.conllu"]);
}

#[test]
fn a_second_run_skips_what_is_finished_and_without_gold_nothing_is_ranked() {
    let (folder, input) = folder_with_text(3);
    let parsers = [format!("one={CHAIN}"), format!("two={CHAIN}")];
    assert_eq!(run_parsers(&input, &[&parsers[0]]).status, 0);
    let again = run_parsers(&input, &[&parsers[0], &parsers[1]]);
    assert!(again.err.contains("one: already in") && again.err.contains("two: parsing"), "{}", again.err);
    assert!(again.out.contains("cannot rank"), "{}", again.out);
    let [one, two] = ["one", "two"].map(|name| folder.path().join(format!("out/{name}.conllu")));
    let agreement = run(&["agree", text(&one), text(&two), "--format", "json"]).json();
    assert_eq!(
        json!([agreement["pairs"][0]["words"]["correct"], agreement["timings"]["one"]["threads"]]),
        json!([15, 1])
    );

    std::fs::write(&input, "Another text\n").unwrap();
    assert!(run_parsers(&input, &[&parsers[0]]).err.contains("one: parsing"));
}

#[tokio::test]
async fn an_interrupt_leaves_no_child_running() {
    let (folder, input) = folder_with_text(1);
    let noted = folder.path().join("pid");
    let parser = format!("slow=cmd:sleep 600 & echo $! > {}; wait", text(&noted));
    let mut running = Command::new(env!("CARGO_BIN_EXE_parselens"))
        .args(["run", text(&input), &parser, "--output", text(&folder.path().join("out"))])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let child =
        eventually("the child", async || std::fs::read_to_string(&noted).ok().filter(|id| id.ends_with('\n'))).await;
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", running.id())]).status().unwrap().success());
    assert_eq!(running.wait().unwrap().code(), Some(130));
    // Where nothing reaps orphans, an ended process stays as a zombie.
    let has_ended = async || {
        let state = Command::new("ps").args(["-o", "stat=", "-p", child.trim()]).output().unwrap().stdout;
        matches!(state.trim_ascii(), [] | [b'Z', ..]).then_some(())
    };
    eventually("the child's end", has_ended).await;
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn spacys_trees_are_converted_unless_a_preset_is_named() {
    let [gold, spacy, udpipe] =
        ["gold", "spacy-sm", "udpipe-swap"].map(|name| data(&format!("parses/ewt-dev-gold-tokens/{name}.conllu.gz")));
    let eval = |options: &[&str]| {
        run(&[&["eval", text(&gold), text(&spacy), text(&udpipe), "--format", "json"], options].concat()).json()
    };
    let las =
        |report: &Value| named(&report["systems"], "name", "spacy-sm")["scores"]["las"]["percent"].as_f64().unwrap();
    let converted = eval(&[]);
    assert!(las(&converted) >= 80.0, "{}", las(&converted));
    assert_eq!(
        json!([converted["systems"][0]["scheme"], converted["systems"][1]["scheme"]]),
        json!(["clearnlp", null])
    );
    assert!(converted["signature"].as_str().unwrap().contains("scheme:spacy-sm=clearnlp"));
    let as_given = eval(&["--preset", "ud"]);
    assert!(las(&as_given) < 40.0 && codes(&as_given).contains(&"other-scheme"));
    assert_eq!(as_given["ranking"]["leader"], Value::Null);
}
