//! `parselens suite`: pairing, missing outputs, runs, groups, the tables and the gates.

use std::path::Path;
use std::process::Command;

use parselens_core::formats::InputFile;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{self, Reply, Run, TestApp, codes, data, items, json_file, named, run, text, zip};

/// Fifty sentences of two words, in which the first `wrong` have one wrong label. So LAS is 100 minus `wrong`.
pub fn output(path: &str, wrong: usize) -> InputFile {
    let sentence = |index: usize| format!("go{index}/0/root home/1/{}", if index < wrong { "obj" } else { "obl" });
    support::conllu(path, &(0..50).map(sentence).collect::<Vec<_>>().join(" | "))
}

/// Two treebanks, `base` with one run, and `full` with three.
pub fn seeded_runs() -> Vec<InputFile> {
    let mut files = vec![output("gold/en_ewt-ud-test.conllu", 0), output("gold/fo_oft-ud-test.conllu", 0)];
    files.extend([output("base/en_ewt/pred.conllu", 30), output("base/fo_oft/pred.conllu", 40)]);
    for (seed, wrong) in [(1, 4), (2, 5), (3, 6)] {
        files.push(output(&format!("full/seed{seed}/en_ewt.conllu"), wrong));
        files.push(output(&format!("full/seed{seed}/fo_oft.conllu"), wrong + 10));
    }
    files
}

/// As the page sends a zip of an experiment's folder.
pub async fn upload(app: &TestApp, files: &[InputFile]) -> Reply {
    app.multipart("/api/v1/suites", &[("file", &InputFile::new("experiment.zip", zip(files)))], &[]).await
}

pub struct Folder(TempDir);

impl Folder {
    pub fn of(files: &[InputFile]) -> Self {
        let folder = TempDir::new().unwrap();
        for file in files {
            let path = folder.path().join(&file.name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, &file.bytes).unwrap();
        }
        Self(folder)
    }

    /// In `arguments`, `@` stands for the folder.
    pub fn suite(&self, arguments: &str) -> Run {
        let root = format!("{}/", text(self.0.path()));
        let arguments: Vec<String> = arguments.split(' ').map(|argument| argument.replace('@', &root)).collect();
        run(&["suite"].into_iter().chain(arguments.iter().map(String::as_str)).collect::<Vec<_>>())
    }
}

pub const RUNS: &str = "@gold @base full=@full/seed1 full=@full/seed2 full=@full/seed3";

#[test]
fn runs_give_a_mean_a_deviation_and_one_test() {
    let folder = Folder::of(&seeded_runs());
    let report = folder.suite(&format!("{RUNS} --format json")).json();
    assert_eq!(report["treebanks"][1], json!({"name": "fo_oft", "words": 100, "sentences": 50, "groups": []}));
    let [base, full] = [0, 1].map(|index| &report["systems"][index]);
    assert_eq!(base["macro"]["las"], json!({"mean": 65.0, "sd": null}));
    assert_eq!(json!([full["runs"], full["macro"]["las"]]), json!([3, {"mean": 90.0, "sd": 1.0}]));
    assert_eq!(full["treebanks"]["fo_oft"]["las"]["runs"][2], json!({"correct": 84, "gold": 100, "predicted": 100}));
    let [difference] = items(&report["differences"]) else { panic!("{}", report["differences"]) };
    assert_eq!(json!([difference["first"], difference["difference"], difference["losses"]]), json!(["base", -25.0, 2]));
    assert!(difference["high"].as_f64().unwrap() < -15.0 && difference["p"].as_f64().unwrap() < 0.01, "{difference}");

    let printed = folder.suite(RUNS);
    assert!(printed.out.starts_with("full leads with macro-averaged LAS 90.00, 25.00 points ahead of base.\n"));
    for said in ["silent about its seeds", "ahead on 2 of 2 treebanks", "too few treebanks", "90.00 ± 1.00"] {
        assert!(printed.out.contains(said), "{said} is not in {}", printed.out);
    }
    assert!(printed.err.contains("base/en_ewt/pred.conllu with "), "{}", printed.err);
    let long = folder.suite(&format!("{RUNS} --format csv")).out;
    assert!(long.contains("treebank,system,run,metric,correct,gold,predicted,f1,missing"), "{long}");
    assert!(long.contains("\nfo_oft,full,3,las,84,100,100,84"), "{long}");
    let labels = folder.suite(&format!("{RUNS} --format csv --table labels")).out;
    assert!(labels.contains("\nobl,100,50,2,0,20,70"), "{labels}");
}

#[test]
fn gates_go_by_the_macro_average() {
    let folder = Folder::of(&seeded_runs());
    let gates = ["--fail-below 65", "--fail-below 65.01", "--fail-worse-than base", "--fail-worse-than full"];
    assert_eq!(gates.map(|gate| folder.suite(&format!("{RUNS} {gate}")).status), [0, 3, 0, 3]);
    assert_eq!(folder.suite(&format!("{RUNS} --fail-worse-than nobody")).status, 2);
}

#[test]
fn one_gold_file_with_files_as_systems_is_a_suite_of_one_treebank() {
    let folder = Folder::of(&[output("dev.conllu", 0), output("a.conllu", 2), output("b.conllu", 4), output("c=d", 9)]);
    let report = folder.suite("@dev.conllu mine=@a.conllu mine=@b.conllu @c=d --format json").json();
    assert_eq!(report["systems"][0]["macro"]["las"], json!({"mean": 97.0, "sd": 1.41}));
    assert_eq!(report["systems"][1]["name"], "c=d");
}

#[test]
fn in_eval_a_system_can_be_named_and_numbered_names_point_to_that() {
    let folder = Folder::of(&[output("gold", 0), output("out.conllu", 2)]);
    let [gold, system] = ["gold", "out.conllu"].map(|name| text(&folder.0.path().join(name)).to_owned());
    assert!(run(&["eval", &gold, &format!("mine={system}")]).out.starts_with("mine scores LAS 98.00"));
    assert!(run(&["eval", &gold, &system, &system]).err.contains("NAME=FILE"));
}

fn with_a_gap() -> Vec<InputFile> {
    let paths = [("gold/aa", 0), ("gold/bb", 0), ("one/aa", 10), ("one/bb", 20), ("two/aa", 4)];
    paths.map(|(path, wrong)| output(&format!("{path}.conllu"), wrong)).into()
}

#[test]
fn a_missing_output_scores_nothing_unless_told_otherwise() {
    let folder = Folder::of(&with_a_gap());
    let report = folder.suite("@gold @one @two --format json").json();
    let two = &report["systems"][1];
    assert_eq!(json!([two["missing"], two["macro"]["las"]["mean"]]), json!([["bb"], 48.0]));
    assert!(codes(&report).contains(&"missing-output"));
    assert!(report["signature"].as_str().unwrap().contains("|missing:zero|"));
    let latex = folder.suite("@gold @one @two --format latex").out;
    assert!(latex.contains(r"\dagger") && latex.matches(r"\\").count() == 3, "{latex}");

    let common = folder.suite("@gold @one @two --format json --missing common").json();
    assert_eq!(
        json!([items(&common["treebanks"]).len(), common["systems"][1]["macro"]["las"]["mean"]]),
        json!([1, 96.0])
    );
    let refused = folder.suite("@gold @one @two --missing refuse");
    assert!(refused.status == 1 && refused.err.contains("two has no output for bb"), "{}", refused.err);
}

#[test]
fn every_refused_file_is_named_at_once_or_counts_as_missing() {
    let mut files = with_a_gap();
    files[2] = InputFile::new("one/aa.conllu", "");
    files.push(support::conllu("two/bb.conllu", "Another/2/det text/0/root"));
    let folder = Folder::of(&files);
    let refused = folder.suite("@gold @one @two");
    assert!(refused.status == 1 && refused.out.is_empty());
    assert!(refused.err.contains("one/aa.conllu:1: ") && refused.err.contains("two/bb.conllu:1: "), "{}", refused.err);
    let report = folder.suite("@gold @one @two --keep-going --format json").json();
    assert_eq!(json!([report["systems"][0]["missing"], report["systems"][1]["missing"]]), json!([["aa"], ["bb"]]));
    assert_eq!(codes(&report).iter().filter(|&&code| code == "refused-output").count(), 2);
}

#[test]
fn a_release_gives_its_test_files_and_a_doubtful_pairing_is_refused() {
    let folder = Folder::of(&[
        output("ud/UD_English-EWT/en_ewt-ud-test.conllu", 0),
        output("ud/UD_English-EWT/en_ewt-ud-train.conllu", 50),
        output("ud/UD_Faroese-OFT/fo_oft-ud-test.conllu", 0),
        InputFile::new("ud/UD_Faroese-OFT/README.md", "# Summary\n"),
        output("runs/a/en_ewt.conllu", 1),
        output("runs/b/en_ewt.conllu", 2),
    ]);
    let report = folder.suite("@ud @runs/a --format json").json();
    assert_eq!(report["systems"][0]["macro"]["las"]["mean"], 99.0);
    assert!(codes(&report).contains(&"skipped-treebank"));
    let refused = folder.suite("@ud @runs");
    assert!(refused.status == 1 && refused.err.contains("could each be its output for en_ewt"), "{}", refused.err);
}

#[test]
fn a_run_that_is_given_twice_is_warned_of() {
    let folder = Folder::of(&seeded_runs());
    assert!(!folder.suite(RUNS).err.contains("given twice"));
    assert!(folder.suite(&format!("{RUNS} full=@full/seed2")).err.contains("it scores as full.run2 does"));
}

#[test]
fn groups_have_their_own_averages() {
    let mut files = seeded_runs();
    files.extend([
        InputFile::new("mistyped.tsv", "en_ewt,all\nfo-oft,all\n"),
        InputFile::new("groups.tsv", "treebank\tgroup\nfo_oft\tlow-resource\nen_ewt\tGermanic\nfo_oft\tGermanic\n"),
        InputFile::new("faulty.tsv", "fo_oft\tsmall\nen_ewt\n"),
    ]);
    let folder = Folder::of(&files);
    let report = folder.suite(&format!("{RUNS} --groups @groups.tsv --format json")).json();
    let mean = |group: &str| report["systems"][0]["groups"][group]["macro"]["las"]["mean"].clone();
    assert_eq!([mean("low-resource"), mean("Germanic")], [60.0, 65.0]);
    assert!(!crate::support::codes(&report).contains(&"unknown-treebank"));
    let mistyped = folder.suite(&format!("{RUNS} --groups @mistyped.tsv")).err;
    assert!(mistyped.contains("mistyped.tsv:2: warning: ") && mistyped.contains("fo-oft"), "{mistyped}");
    assert!(folder.suite(&format!("{RUNS} --groups @faulty.tsv")).err.contains("faulty.tsv:2: "));
}

/// Holds a report on the shared suite against the counts of UD's scorer.
pub fn assert_official(report: &Value) {
    let expected = json_file(&data("suite/expected.json"));
    let names: Vec<&Value> = items(&report["treebanks"]).iter().map(|treebank| &treebank["name"]).collect();
    assert_eq!(json!(names), expected["treebanks"]);
    let mut checked = 0;
    for (name, official) in expected["systems"].as_object().unwrap() {
        let system = named(&report["systems"], "name", name);
        for (metric, mean) in official["macro"].as_object().unwrap() {
            let found = system["macro"][metric]["mean"].as_f64().unwrap();
            assert!((found - mean.as_f64().unwrap()).abs() < 0.005_06, "{name}'s {metric} is {found}, not {mean}");
        }
        for (treebank, metrics) in official["treebanks"].as_object().unwrap() {
            for (metric, counts) in metrics.as_object().into_iter().flatten() {
                assert_eq!(system["treebanks"][treebank][metric]["runs"][0], *counts, "{name}, {treebank}, {metric}");
                checked += 1;
            }
        }
    }
    assert_eq!(checked, 24 * 13);
    assert_eq!(named(&report["systems"], "name", "armparser")["missing"], json!(["fo_oft"]));
}

pub const TEAMS: [&str; 5] = ["armparser", "baseline", "hit-scir", "stanford", "turkunlp"];

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn the_shared_suite_has_the_official_counts() {
    let folders: Vec<_> = ["gold"].iter().chain(&TEAMS).map(|name| data(&format!("suite/{name}"))).collect();
    let arguments =
        ["suite", "--preset", "ud", "--format", "json"].into_iter().chain(folders.iter().map(|folder| text(folder)));
    assert_official(&run(&arguments.collect::<Vec<_>>()).json());
}

/// TeX's log for a two-column paper that holds `body`.
fn typeset(body: &str, folder: &Path) -> String {
    let preamble = r"\documentclass[11pt,a4paper,twocolumn]{article}\usepackage[margin=2.5cm]{geometry}\usepackage{booktabs,graphicx}";
    std::fs::write(folder.join("paper.tex"), format!("{preamble}\\begin{{document}}Text.\n{body}\\end{{document}}\n"))
        .unwrap();
    let mut command = Command::new("pdflatex");
    let output = command.args(["-interaction=nonstopmode", "-halt-on-error", "paper.tex"]).current_dir(folder).output();
    let output = output.expect("pdflatex is needed");
    let log = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{log}");
    log
}

#[test]
#[ignore = "needs pdflatex with booktabs"]
fn the_main_table_fits_a_page_for_five_treebanks_and_for_eighty_two() {
    for (treebanks, systems, runs) in [(5, 5, 3), (82, 5, 2), (82, 26, 1)] {
        let mut files = Vec::new();
        let mut arguments = "@gold --format latex".to_owned();
        files.extend((0..treebanks).map(|treebank| output(&format!("gold/l{treebank}_corpus.conllu"), 0)));
        for (system, run) in (0..systems).flat_map(|system| (0..runs).map(move |run| (system, run))) {
            let file = |treebank| {
                output(&format!("{system}-{run}/l{treebank}_corpus.conllu"), (system * 7 + treebank + run) % 50)
            };
            files.extend((usize::from(system == 1)..treebanks).map(file));
            arguments += &format!(" R&D_{system}%=@{system}-{run}");
        }
        let folder = Folder::of(&files);
        let table = folder.suite(&arguments);
        assert!(table.out.contains(r"\textbf{") && table.out.contains("Average"), "{}", table.err);
        assert_eq!(table.out.contains(r"\pm"), runs > 1);
        let log = typeset(&table.out, folder.0.path());
        assert!(!log.contains("Overfull") && !log.contains("Float too large"), "{log}");
    }
}

#[test]
fn a_pattern_finds_seeds_and_is_suggested() {
    let mut files = vec![output("gold/en_ewt-ud-test.conllu", 0), output("gold/fo_oft-ud-test.conllu", 0)];
    for (system, seed, wrong) in [("base", 2, 30), ("base", 10, 20), ("full", 2, 4), ("full", 10, 6)] {
        files.extend(["en_ewt", "fo_oft"].map(|name| output(&format!("out/{system}/{name}/seed{seed}.conllu"), wrong)));
    }
    let folder = Folder::of(&files);
    let report = folder.suite("@gold @out/{system}/{treebank}/seed{run}.conllu --format json").json();
    let base = named(&report["systems"], "name", "base");
    assert_eq!(json!([base["runs"], base["macro"]["las"]["mean"]]), json!([2, 75.0]));
    assert_eq!(base["treebanks"]["fo_oft"]["las"]["runs"][0]["correct"], 70);
    assert!(folder.suite("@gold @out/full").err.contains("out/full/{treebank}/seed{run}.conllu'"));
    assert!(folder.suite("@gold @out/{team}").err.contains("{team} stands for nothing"));
}

#[test]
fn an_output_is_told_from_gold_and_from_a_report_and_is_found_by_its_text() {
    let cats = |name: &str, label: &str| support::conllu(name, &format!("Cats/2/nsubj chase/0/root mice/2/{label}"));
    let mut files = vec![output("gold/aa.conllu", 0), cats("gold/bb.conllu", "obj")];
    files.extend([
        output("run/aa/test.conllu", 0),
        output("run/aa/test-pred.txt", 10),
        cats("run/second.conllu", "obl"),
    ]);
    files.push(InputFile::new("run/aa/test.conllu.txt", "Metric | F1\nLAS | 90\n"));
    files.push(InputFile::new("groups.csv", "note,group,treebank\nnew,\"North, cold\",aa\n"));
    let report = Folder::of(&files).suite("@gold @run --groups @groups.csv --format json").json();
    let scores = ["aa", "bb"].map(|name| report["systems"][0]["treebanks"][name]["las"]["mean"].clone());
    assert_eq!(scores, [90.0, 66.67]);
    assert_eq!(report["treebanks"][0]["groups"], json!(["North, cold"]));
}
