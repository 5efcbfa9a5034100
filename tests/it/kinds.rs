//! Why a system leads: kinds of error, and breakdowns of the user's own.

use parselens_core::corpus::Choice;
use parselens_core::eval::analysis::error_kinds::{Pair, error_kinds};
use parselens_core::eval::judge::kinds::{ErrorKind, kinds};
use parselens_core::eval::query::{find, quote_system};
use parselens_core::eval::{Analysed, Measure, Metric};
use parselens_core::formats::InputFile;
use parselens_core::render::answer::answer;
use serde_json::{Value, json};

use crate::support::random::{self, for_seeds, retokenised, treebank, with_errors};
use crate::support::{TestApp, conllu, data, demo, evaluate, items, named, real_set, run, text};

const DEMO: [&str; 3] = ["demo/gold.conllu", "demo/udpipe-projective.conllu", "demo/udpipe-swap.conllu"];

fn count(evaluation: &Analysed, query: &str) -> usize {
    find(evaluation, query).unwrap().into_iter().filter(|&is_found| is_found).count()
}

fn assert_adds_up(evaluation: &Analysed) {
    for &metric in Metric::ALL {
        for system in error_kinds(evaluation, metric, None).systems {
            let judged = evaluation.system(&system.name).unwrap();
            assert_eq!(system.kinds.values().sum::<usize>(), evaluation.word_count() - judged.total.correct(metric));
            let name = quote_system(&system.name);
            for (kind, &errors) in system.kinds.iter().filter(|_| metric != Metric::Ls || judged.has_labels) {
                assert_eq!(
                    count(evaluation, &format!("kind({name})={kind} and wrong({name},{})", metric.name())),
                    errors,
                    "{kind}"
                );
            }
        }
        for pair in evaluation.ranked(metric).windows(2) {
            let lead = pair[0].total.f1(metric).unwrap() - pair[1].total.f1(metric).unwrap();
            let parts = Pair::new(evaluation, [pair[0], pair[1]], metric).parts();
            assert!(
                (parts.iter().map(|(_, points)| points).sum::<f64>() - lead).abs() < 1e-9,
                "{parts:?} against {lead}"
            );
        }
    }
}

#[test]
fn kinds_add_up_to_the_errors_and_rows_to_the_lead() {
    for_seeds(5, |random| {
        let gold = treebank(30, random);
        let files = [gold.clone(), retokenised(&gold, random), with_errors(&gold, 0.2, random)];
        assert_adds_up(&evaluate(&files.map(|sentences| random::conllu("file", &sentences))));
    });
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn they_add_up_on_every_real_set() {
    for folder in data("parses").read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        assert_adds_up(&evaluate(&real_set(folder.file_name().unwrap().to_str().unwrap()).0));
    }
}

#[test]
fn a_wrong_word_has_the_first_kind_that_fits() {
    let gold = conllu(
        "gold",
        "the/2/det icebox/3/nsubj hums/0/root and/5/cc clicks/3/conj | We/2/nsubj eat/0/root it/2/obj cold/2/xcomp",
    );
    let system = conllu(
        "system",
        "the/3/det ice/3/compound box/4/nsubj hums/0/root | and/2/cc clicks/0/root | We/2/nsubj eat/0/root it/2/iobj cold/3/amod",
    );
    let evaluation = evaluate(&[gold.clone(), system, InputFile { name: "right".to_owned(), ..gold }]);
    let names: Vec<&str> = kinds(&evaluation, &evaluation.systems[0], Metric::Las)
        .into_iter()
        .map(|kind| kind.map_or("-", ErrorKind::name))
        .collect();
    assert_eq!(names, ["head-word", "word", "-", "-", "sentence-break", "-", "-", "core-label", "clause"]);
    let lead = error_kinds(&evaluation, Metric::Las, None).lead.unwrap();
    assert_eq!((lead.first.as_str(), lead.rows.last().unwrap().kind), ("right", "extra-words"));
    let well_split = lead.well_split.unwrap();
    assert_eq!([well_split.second.correct, well_split.second.gold], [4, 7]);
    assert!(
        answer(&evaluation, Measure::Las)
            .evidence
            .contains("Of right's 57.9 points, 24.6 come from tokenisation and 11.1 from")
    );
}

#[test]
fn a_named_pair_gives_the_sign_of_the_rows() {
    let words = |options: &[&str]| {
        let report =
            run(&[&["eval"], &DEMO[..], &["--include", "error-kinds", "--format", "json"], options].concat()).json();
        let rows = items(&report["error_kinds"]["lead"]["rows"]);
        assert!(rows.iter().all(|row| row["low"].as_f64() <= row["high"].as_f64()));
        rows.iter().map(|row| row["words"].as_i64().unwrap()).sum::<i64>()
    };
    assert_eq!([words(&[]), words(&["--first", "udpipe-projective", "--second", "udpipe-swap"])], [13, -13]);
}

#[test]
fn queries_reach_dependents_and_ask_about_the_head() {
    let gold = conllu("gold", "It/3/nsubj:pass/PRON was/3/aux:pass/AUX sold/0/root/VERB to/5/case/ADP us/3/obl/PRON");
    let system = conllu("s", "It/3/obj/PRON was/3/aux/AUX sold/0/root/ADJ to/3/case/ADP us/3/obl/PRON");
    let evaluation = evaluate(&[gold, system]);
    for (query, words) in [
        ("child.label=case", 1),
        ("child.subtype=pass and upos=VERB", 1),
        ("head.child.label=obl", 3),
        ("s.child.label=obj", 1),
        ("child.label=obj", 0),
        ("head.wrong(s,upos)", 3),
        ("s.head.wrong(s,upos)", 4),
        ("child.wrong(s)", 2),
        ("kind(s)!=function-word", 4),
    ] {
        assert_eq!(count(&evaluation, query), words, "{query}");
    }
    assert!(find(&evaluation, "kind(s)=typo").is_err() && find(&evaluation, "frequency=0").is_err());
}

fn sizes(breakdown: &Value) -> Value {
    items(&breakdown["bins"])
        .iter()
        .map(|bin| (bin["name"].as_str().unwrap().to_owned(), bin["gold"].clone()))
        .collect()
}

#[tokio::test]
async fn a_comparison_is_broken_down_by_what_its_user_adds() {
    let row = |id: usize, form: &str, feats: &str, head: usize, label: &str, misc: &str| {
        format!("{id}\t{form}\t_\tNOUN\t_\t{feats}\t{head}\t{label}\t_\t{misc}\n")
    };
    let first = row(1, "Hund", "Case=Nom|Number=Sing", 2, "nsubj", "Lang=de") + &row(2, "bellt", "_", 0, "root", "_");
    let second = row(1, "Hundes", "Case=Gen", 2, "nmod", "_") + &row(2, "Hund", "Case=Nom", 0, "root", "_");
    let gold = format!("# speaker = A\n{first}\n# speaker = B \"2\"\n{second}\n");
    let files = [("gold", gold.clone()), ("right", gold.clone()), ("wrong", gold.replace("nmod", "obj"))]
        .map(|(name, text)| InputFile::new(name, text));
    let app = TestApp::new().await;
    let (page, api) = app.create(&files).await;
    for by in ["frequency", "feat:Mood", "colour"] {
        app.get(&format!("{api}/report?by={by}")).await.expect(422);
    }
    let training = conllu("train", "Hund/0/root Hund/1/conj bellt/1/acl");
    app.multipart(&format!("{api}/training"), &[("train", &training)], &[]).await.expect(204);
    for faulty in ["label=", "wrong(right)"] {
        app.send_json("PATCH", &api, json!({"constructions": {"Bad": faulty}})).await.expect(422);
    }
    app.form(&format!("{page}/constructions"), "constructions=Heads+%3D+child.id>0%0ANouns+%3D+upos%3DNOUN")
        .await
        .expect(303);
    let app = app.restart().await;
    for (by, expected) in [
        ("feat:Case", json!({"Nom": 2, "Gen": 1, "_": 1})),
        ("misc:Lang", json!({"de": 1, "_": 3})),
        ("comment:speaker", json!({"A": 2, "B \"2\"": 2})),
        ("frequency", json!({"0": 1, "1": 1, "2-4": 2})),
        ("construction", json!({"Heads": 2, "Nouns": 4})),
    ] {
        let report = app.json(&format!("{api}/report?by={by}")).await;
        assert_eq!(sizes(&report["breakdowns"][0]), expected, "{by}");
        for bin in items(&report["breakdowns"][0]["bins"]) {
            let query = serde_urlencoded::to_string([("q", bin["query"].as_str().unwrap())]).unwrap();
            let found = app.json(&format!("{api}/sentences?{query}")).await;
            assert_eq!(
                bin["gold"],
                items(&found["items"]).iter().map(|item| items(&item["marked"]).len()).sum::<usize>(),
                "{bin}"
            );
        }
        assert!(app.get(&format!("{page}/breakdowns?by={by}")).await.expect(200).text().contains("right − wrong"));
    }
    let genitive = app.json(&format!("{api}/report?by=feat:Case")).await;
    let difference = &named(&genitive["breakdowns"][0]["bins"], "name", "Gen")["difference"];
    assert_eq!(*difference, json!({"value": 100.0, "low": -100.0, "high": 100.0}), "one word is no evidence");
    assert!(app.get(&format!("{page}/breakdowns")).await.text().contains("The comment speaker"));
}

#[tokio::test]
async fn the_page_of_kinds_has_a_chart_patterns_and_downloads() {
    let app = TestApp::new().await;
    let (page, api) = app.create(&demo()).await;
    let shown = app.get(&format!("{page}/kinds")).await.expect(200);
    for part in
        ["Why does udpipe-swap lead?", "Points gained on each kind", "of a verb, attached to", "need not have caused"]
    {
        assert!(shown.text().contains(part), "{part}");
    }
    for path in ["tables/error-kinds?format=latex", "tables/error-patterns", "charts/error-kinds?format=pdf"] {
        app.get(&format!("{api}/{path}")).await.expect(200);
    }
}

#[test]
fn a_suites_kinds_and_bins_add_up_to_the_lead_in_its_average() {
    let folder = tempfile::tempdir().unwrap();
    for_seeds(1, |random| {
        for name in ["aa", "bb", "cc"] {
            let gold = treebank(40, random);
            let runs = [
                ("one1", with_errors(&gold, 0.1, random)),
                ("one2", retokenised(&gold, random)),
                ("two", with_errors(&gold, 0.6, random)),
                ("gold", gold),
            ];
            for (run, sentences) in runs.iter().filter(|(run, _)| (*run, name) != ("two", "cc")) {
                std::fs::create_dir_all(folder.path().join(run)).unwrap();
                std::fs::write(
                    folder.path().join(format!("{run}/{name}.conllu")),
                    random::conllu(name, sentences).bytes,
                )
                .unwrap();
            }
        }
    });
    let paths = ["gold", "one1", "one2", "two"].map(|name| format!("{}/{name}", text(folder.path())));
    let [first, second] = [1, 2].map(|run| format!("one={}", paths[run]));
    let suite = |options: &[&str]| run(&[&["suite", &paths[0], &first, &second, &paths[3]], options].concat());
    let report = suite(&["--include", "error-kinds", "--by", "length", "--format", "json"]).json();
    let lead = report["differences"][0]["difference"].as_f64().unwrap();
    for rows in [&report["error_kinds"]["lead"]["rows"], &report["breakdowns"]["length"]["rows"]] {
        assert!(
            (items(rows).iter().map(|row| row["points"].as_f64().unwrap()).sum::<f64>() - lead).abs() < 0.0051,
            "{rows}"
        );
    }
    assert_eq!(named(&report["error_kinds"]["lead"]["rows"], "kind", "missing-sentence")["treebanks"]["cc"], 100.0);
    let latex = suite(&["--table", "error-kinds", "--format", "latex"]).out;
    assert!(
        latex.contains("Sentence missing & +33.33") && latex.contains(&format!("Whole lead & +{lead:.2}")),
        "{latex}"
    );
}
