//! Judging disputed words: to rank systems without gold, and to make one file of several.

use parselens_core::corpus::Amendment;
use parselens_core::eval::disputes::outcome::Outcome;
use parselens_core::eval::disputes::{Disputes, Rulings};
use parselens_core::eval::{Analysed, Metric};
use parselens_core::formats::{InputFile, Limits, read_text};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::{TestApp, codes, conllu, data, demo, evaluate, file, items, real_set, run};

async fn without_gold(app: &TestApp, files: &[InputFile]) -> (String, String) {
    let parts: Vec<_> = files.iter().map(|file| ("system", file)).collect();
    let created = app.multipart("/api/v1/comparisons", &parts, &[]).await.expect(201);
    (created.json()["url"].as_str().unwrap().to_owned(), created.header("location").to_owned())
}

async fn put(app: &TestApp, api: &str, dispute: &Value, judgement: Value) {
    app.send_json("PUT", &format!("{api}/judgements/{}/{}", dispute["sentence"], dispute["word"]), judgement)
        .await
        .expect(200);
}

/// Judges up to `count` words as the demo's gold would.
async fn judge_demo(app: &TestApp, api: &str, count: usize) {
    let evaluation = evaluate(&demo());
    let gold = evaluation.gold();
    for _ in 0..count {
        let next = app.get(&format!("{api}/judging/next")).await;
        if next.status == 204 {
            return;
        }
        let dispute = next.json();
        assert!(!next.text().contains("udpipe") && items(&dispute["choices"]).len() > 1, "{dispute}");
        let [sentence, id] = ["sentence", "word"].map(|name| dispute[name].as_u64().unwrap() as usize);
        let word = gold.word(gold.sentence(sentence - 1).start + id - 1);
        put(app, api, &dispute, json!({"head": word.head.id(), "label": word.label})).await;
    }
}

#[tokio::test]
async fn once_every_word_is_judged_the_difference_is_exact_and_the_file_can_be_gold() {
    let app = TestApp::new().await;
    let (page, api) = without_gold(&app, &demo()[1..]).await;
    assert!(app.get(&page).await.text().contains("Rank them: judge where they differ"));
    judge_demo(&app, &api, 20).await;
    let early = app.json(&format!("{api}/judging")).await;
    assert_eq!(json!([early["judged"], early["leader"]]), json!([20, null]));
    app.form(&format!("{page}/judge/gold"), "").await.expect(422);

    let app = app.restart().await;
    app.send_json("PATCH", &format!("{api}/systems/udpipe-swap"), json!({"name": "swap"})).await.expect(200);
    judge_demo(&app, &api, 500).await;
    let outcome = app.json(&format!("{api}/judging")).await;
    let pair = &outcome["differences"][0];
    assert_eq!(
        json!([outcome["leader"], pair["difference"], pair["low"], pair["high"]]),
        json!(["swap", -2.87, -2.87, -2.87])
    );
    assert!(app.get(&page).await.text().contains("swap leads on this text, 2.87 points"));

    app.form(&format!("{page}/judge/gold"), "").await.expect(303);
    let report = app.json(&format!("{api}/report")).await;
    assert_eq!(report["ranking"]["leads"][0]["difference"], 2.87);
    assert!(codes(&report).contains(&"judged-gold") && app.get(&page).await.text().contains("were never checked"));
}

#[tokio::test]
async fn judgements_outlast_the_systems_and_a_pair_keeps_its_estimate() {
    let app = TestApp::new().await;
    let files = demo();
    let (_, api) = without_gold(&app, &files[1..3]).await;
    judge_demo(&app, &api, 15).await;
    let pair = async || {
        let outcome = app.json(&format!("{api}/judging")).await;
        json!([
            outcome["differences"][0]["difference"],
            outcome["differences"][0]["low"],
            outcome["differences"][0]["sampled"]
        ])
    };
    let before = pair().await;
    app.multipart(&format!("{api}/systems"), &[("system", &files[3])], &[]).await.expect(201);
    assert_eq!(pair().await, before);
    app.send("DELETE", &format!("{api}/systems/udpipe-projective"), &[], "").await.expect(204);
    assert_eq!(app.json(&format!("{api}/judgements")).await["total"], 15);
}

#[tokio::test]
async fn skips_and_judgements_in_another_order_name_no_leader() {
    let app = TestApp::new().await;
    let right = ["We/2/nsubj left/0/root"; 300].join(" | ");
    let (_, api) =
        without_gold(&app, &[conllu("right", &right), conllu("wrong", &right.replace("nsubj", "obj"))]).await;
    let answer = async |order: &str, count: usize, skipped_of_five: usize| {
        for turn in 0..count {
            let dispute = app.json(&format!("{api}/judging/next?order={order}")).await;
            put(
                &app,
                &api,
                &dispute,
                if turn % 5 < skipped_of_five { json!({"skip": true}) } else { json!({"head": 2, "label": "nsubj"}) },
            )
            .await;
        }
        app.json(&format!("{api}/judging")).await
    };
    let outcome = answer("sample", 50, 2).await;
    assert_eq!(
        json!([outcome["leader"], outcome["skipped"], outcome["differences"][0]["if_skips_lose"]]),
        json!([null, 20, 10.0])
    );
    let outcome = answer("text", 60, 0).await;
    assert!(outcome["leader"].is_null() && outcome["sampled"].as_u64().unwrap() < 60, "{outcome}");
    assert_eq!(answer("sample", 50, 0).await["leader"], "right");
}

#[tokio::test]
async fn words_that_are_split_differently_are_counted_and_never_asked() {
    let app = TestApp::new().await;
    let files = [
        conllu("one", "the/2/det icebox/3/nsubj hums/0/root now/3/advmod"),
        conllu("two", "the/3/det ice/3/compound box/4/nsubj hums/0/root now/4/obl"),
    ];
    let (_, api) = without_gold(&app, &files).await;
    let outcome = app.json(&format!("{api}/judging")).await;
    assert_eq!(json!([outcome["disputed"], outcome["split_otherwise"]]), json!([1, 2]));
    assert_eq!(app.json(&format!("{api}/judging/next")).await["word"], 4);
}

#[tokio::test]
async fn adjudicating_changes_only_the_judged_cells() {
    let first = "\u{feff}# sent_id = s=1\r\n1\tSaw\tsaw\tVERB\t_\t_\t0\troot\t0:root\t_\r\n2\tcomets\tcomet\tNOUN\t_\t_\t1\tobj\t1:obj\tA=b\r\n\
        2.1\tgap\t_\t_\t_\t_\t_\t_\t1:conj\t_\r\n3-4\twithem\t_\t_\t_\t_\t_\t_\t_\t_\r\n3\twith\twith\tADP\t_\t_\t4\tcase\t4:case\t_\r\n\
        4\tem\tthey\tPRON\t_\t_\t1\tobl\t1:obl:with|3:dep\t_ \r\n\r\n";
    let second = first.replace("\tsaw\t", "\tsee\t").replace("\t1\tobl\t", "\t2\tnmod\t");
    let app = TestApp::new().await;
    let (page, api) = without_gold(&app, &[InputFile::new("ann", first), InputFile::new("bob", second.clone())]).await;
    let download = async || app.get(&format!("{api}/judged.conllu")).await.expect(200).text().to_owned();
    let next = async || app.json(&format!("{api}/judging/next?order=text")).await;
    assert_eq!(download().await, first);
    let lemma = next().await;
    assert!(items(&lemma["choices"]).contains(&json!({"head": 0, "label": "root", "lemma": "see"})), "{lemma}");
    put(&app, &api, &lemma, json!({"head": 0, "label": "root", "lemma": "see"})).await;
    let shown = app.get(&format!("{page}/judge?order=text")).await.expect(200);
    assert!(
        shown.text().contains("What does “withem” belong to?") && shown.text().contains("says more about that noun")
    );
    put(&app, &api, &next().await, json!({"head": 2, "label": "nmod"})).await;
    app.get(&format!("{api}/judging/next?order=text")).await.expect(204);
    assert_eq!(download().await, second.replace("1:obl:with", "2:nmod:with"));
    let csv = app.get(&format!("{api}/judgements?format=csv")).await.expect(200);
    assert!(csv.text().contains("\n1,s=1,4,em,false,true,1,2,obl,nmod,PRON,PRON,"), "{}", csv.text());

    for faulty in [
        json!({"head": 4, "label": "x"}),
        json!({"head": 9, "label": "x"}),
        json!({"head": 1, "label": "a\tb"}),
        json!({"head": 1}),
    ] {
        app.send_json("PUT", &format!("{api}/judgements/1/4"), faulty).await.expect(422);
    }
    app.send_json("PUT", &format!("{api}/judgements/1/5"), json!({"skip": true})).await.expect(404);
    app.form(&format!("{page}/judge/1/2/tree"), "h2=4&l2=obj").await.expect(303);
    assert!(app.get(&format!("{page}/judge?order=text")).await.text().contains("A cycle"));
    assert!(app.get(&format!("{page}/judge/results")).await.text().contains("1 sentence in it is no tree"));
    app.send("DELETE", &format!("{api}/judgements/1/2"), &[], "").await.expect(204);
    assert!(!app.get(&format!("{page}/judge/results")).await.text().contains("no tree"));
}

#[tokio::test]
async fn suspects_come_unanimous_first_and_punctuation_last() {
    let gold = "a/0/root ./1/punct b/1/obl c/1/obj d/1/obl e/1/obl";
    let other = "a/0/root ./3/punct b/1/nmod c/1/iobj d/1/nmod e/1/advmod";
    let app = TestApp::new().await;
    let (_, api) = app
        .create(&[
            conllu("gold", gold),
            conllu("one", other),
            conllu("two", other),
            conllu("three", &other.replace("iobj", "obj")),
        ])
        .await;
    for expected in [3, 5, 6, 4, 2] {
        let dispute = app.json(&format!("{api}/judging/next?order=suspect")).await;
        assert_eq!((dispute["word"].as_u64(), items(&dispute["choices"]).len()), (Some(expected), 2));
        put(&app, &api, &dispute, json!({"skip": true})).await;
    }
}

#[test]
fn kappa_agrees_with_scikit_learn_and_statsmodels() {
    let files = ["demo/udpipe-projective.conllu", "demo/udpipe-swap.conllu", "demo/udpipe-link2.conllu"];
    let kappa = |count: usize| {
        run(&[&["agree", "--format", "json"], &files[..count]].concat()).json()["kappa"]["label"]["kappa"].clone()
    };
    // cohen_kappa_score and fleiss_kappa, on the labels without their subtypes.
    assert_eq!([kappa(2), kappa(3)], [0.9248, 0.9337]);
}

#[tokio::test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
async fn a_real_treebank_without_judgements_comes_back_byte_for_byte() {
    let treebank = file(&data("ewt/dev.conllu.gz"));
    let app = TestApp::new().await;
    let (_, api) = app.create(std::slice::from_ref(&treebank)).await;
    assert!(
        app.get(&format!("{api}/judged.conllu")).await.expect(200).bytes == *treebank.unpack(&Limits::DEFAULT).unwrap()
    );
}

/// What gold, as the judge, shows after the first words of one random order.
fn judged_by_gold(disputes: &Disputes<'_>, count: usize) -> Outcome {
    let ruling = |&index: &usize| {
        let word = disputes.evaluation.gold().word(index);
        (index, Some(Amendment::arc(word.head.id().unwrap(), word.label)))
    };
    disputes.outcome(&Rulings(disputes.sample.iter().take(count).map(ruling).collect()))
}

fn true_difference(evaluation: &Analysed, first: &str, second: &str) -> f64 {
    let las = |name: &str| evaluation.system(name).unwrap().total.f1(Metric::Las).unwrap();
    las(first) - las(second)
}

fn pud(name: &str) -> InputFile {
    file(&data(&format!("parses/conll18-en-pud-same-tokens/{name}.conllu.gz")))
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn intervals_from_a_sample_cover_the_true_difference() {
    let pair = evaluate(&["gold", "stanford", "baseline"].map(pud));
    let eight = evaluate(&real_set("conll18-en-pud-same-tokens").0);
    for (evaluation, trials) in [(&pair, 500), (&eight, 60)] {
        for count in [50, 100, 200] {
            let outcomes =
                (1..=trials).map(|seed| judged_by_gold(&Disputes::seeded(evaluation, Metric::Las, seed), count));
            let differences: Vec<_> = outcomes.flat_map(|outcome| outcome.differences).collect();
            let covering = differences.iter().filter(|pair| {
                (pair.low..=pair.high).contains(&true_difference(evaluation, &pair.first, &pair.second))
            });
            let percent = 100.0 * covering.count() as f64 / differences.len() as f64;
            let reach =
                differences.iter().map(|pair| (pair.high - pair.low) / 2.0).sum::<f64>() / differences.len() as f64;
            println!("{} systems, {count} words: {percent:.1}% cover, ±{reach:.2}", evaluation.systems.len());
            assert!(percent >= 93.0 && (count < 100 || reach <= 3.3));
        }
    }
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn equal_systems_seldom_get_a_leader_even_if_judging_stops_at_the_first() {
    const TRIALS: u32 = 400;
    let [gold, one, two] =
        ["gold", "stanford", "baseline"].map(|name| read_text(&pud(name), &Limits::DEFAULT).unwrap());
    let mut random = ChaCha8Rng::seed_from_u64(28);
    let mut rows: Vec<[&str; 3]> = gold
        .split_inclusive("\n\n")
        .zip(one.split_inclusive("\n\n"))
        .zip(two.split_inclusive("\n\n"))
        .map(|((gold, one), two)| [gold, one, two])
        .collect();
    // Each sentence comes twice, once each way round, so the scores are exactly equal.
    rows.retain(|_| random.random());
    rows.extend(rows.clone().into_iter().map(|[gold, one, two]| [gold, two, one]));
    rows.shuffle(&mut random);
    let without_ids = |side: usize| {
        rows.iter()
            .flat_map(|row| row[side].split_inclusive('\n'))
            .filter(|line| !line.starts_with('#'))
            .collect::<String>()
    };
    let evaluation =
        evaluate(&[("gold", 0), ("one", 1), ("two", 2)].map(|(name, side)| InputFile::new(name, without_ids(side))));
    assert_eq!(true_difference(&evaluation, "one", "two"), 0.0);
    let has_leader = |&seed: &u32| {
        let disputes = Disputes::seeded(&evaluation, Metric::Las, seed);
        [50, 100, 200, 400, 800, 1_600, 3_200, usize::MAX]
            .into_iter()
            .any(|count| judged_by_gold(&disputes, count).leader.is_some())
    };
    let wrong = (1..=TRIALS).filter(has_leader).count();
    println!("{wrong} of {TRIALS}");
    assert!(100 * wrong <= 7 * TRIALS as usize, "{wrong} of {TRIALS}");
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn judge_by_keyboard_undo_restart_and_download() {
    use fantoccini::key::Key;

    use crate::support::browser::Window;
    use crate::support::server::Server;

    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(folder.path(), &[]);
    let window = Window::open(format!("http://127.0.0.1:{}", server.port)).await;
    window.click_text("Rank them without gold").await;
    window.click_text("Rank them: judge where they differ").await;
    window.shows(".tally", "0 of").await;
    let first = window.find(".offers .note").await.text().await.unwrap();
    for (key, tally) in [('2', "1 of"), ('u', "0 of")] {
        window.press(&[&[key]]).await;
        window.shows(".tally", tally).await;
    }
    window.shows(".offers .note", &first).await;
    for (key, tally) in [('1', "1 of"), ('s', "2 of")] {
        window.press(&[&[key]]).await;
        window.shows(".tally", tally).await;
    }
    window.press(&[&['n']]).await;
    window.shows(".prompt", "is chosen").await;
    window.press(&[&['r']]).await;
    window.shows(".prompt", "is now the root").await;
    window.tab_to("button.primary").await;
    window.press(&[&[char::from(Key::Enter)]]).await;
    window.shows(".tally", "3 of").await;

    let path = window.client.current_url().await.unwrap().path().to_owned();
    server.signal("TERM");
    server.finish();
    let server = Server::start(folder.path(), &[]);
    window.go(&format!("http://127.0.0.1:{}{path}", server.port)).await;
    window.shows(".tally", "3 of").await;
    window.click_text("Results and downloads").await;
    window.click_text("Download it").await;
    let original = String::from_utf8(demo()[1].bytes.clone()).unwrap();
    let judged = window.download("conllu").await;
    let changed = judged.lines().zip(original.lines()).filter(|(new, old)| new != old).count();
    assert!(judged.lines().count() == original.lines().count() && (1..=2).contains(&changed), "{changed} lines");
    window.stop().await;
}
