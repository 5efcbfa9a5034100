//! Downloads, in the programs that they are meant for.

use std::process::Command;

use parselens_core::corpus::Choice;
use parselens_core::formats::InputFile;
use parselens_core::render::tables::TableKind;

use crate::support::{TestApp, conllu, demo, evaluate, real_set, report, run, text};

const AWKWARD: &str = r"\/2/a_b %/0/root &/2/=cmd() _/2/#1 {/2/$ [x]/5/~^ *}/2/<|>";

fn awkward() -> [InputFile; 3] {
    [
        conllu("gold", AWKWARD),
        conllu("=1+1", &AWKWARD.replace("&/2", "&/1").replace("#1", "}{")),
        conllu("[a_b] 100% & c", &AWKWARD.replace("/5/", "/1/").replace("&/2", "&/1")),
    ]
}

#[tokio::test]
async fn a_formula_stays_text_in_csv_and_a_pipe_in_markdown() {
    let app = TestApp::new().await;
    let (_, api) = app.create(&awkward()).await;
    let csv = app.get(&format!("{api}/tables/breakdown?by=label")).await.expect(200);
    let rows: Vec<csv::StringRecord> = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(csv.bytes.as_slice())
        .records()
        .map(Result::unwrap)
        .collect();
    let cells: Vec<&str> = rows.iter().flatten().collect();
    assert!(
        cells.contains(&"'=cmd()") && cells.contains(&"'=1+1 P") && !cells.iter().any(|cell| cell.starts_with('='))
    );
    assert!(app.get(&format!("{api}/tables/breakdown?format=markdown")).await.text().contains(r"| \<\|\> |"));
}

#[tokio::test]
async fn latex_has_the_best_in_bold_the_marks_and_the_signature() {
    let app = TestApp::new().await;
    let gold = ["We/2/nsubj left/0/root"; 20].join(" | ");
    let (_, api) =
        app.create(&[conllu("gold", &gold), conllu("good", &gold), conllu("bad", &gold.replace("nsubj", "obj"))]).await;
    let latex = app.get(&format!("{api}/tables/scores?format=latex")).await.expect(200);
    for part in [
        r"\toprule",
        r"good & \textbf{100.00} & 100.00 &",
        r"bad & 50.00\rlap{$^{*}$} &",
        r"Signature: \mbox{preset:ud}\textbar",
    ] {
        assert!(latex.text().contains(part), "{part} is not in {}", latex.text());
    }
}

/// Compiles exports in an article that has only what their first lines ask for, and returns its text as it is laid out.
fn compile(exports: &[String]) -> String {
    let folder = tempfile::TempDir::new().unwrap();
    let body = exports.join("\n\\clearpage\n");
    assert!(exports.iter().all(|export| export.starts_with("% Needs ") && export.contains("\n% Engine: ")));
    let needs: std::collections::BTreeSet<&str> =
        body.lines().filter_map(|line| line.strip_prefix("% Needs ")).collect();
    let font = body.lines().find_map(|line| line.strip_prefix("% Engine: XeLaTeX")?.split_once("such as "));
    let (engine, font) = font.map_or(("pdflatex", ""), |(_, font)| ("xelatex", font));
    let preamble: String = needs.into_iter().collect();
    let document =
        format!("\\documentclass{{article}}{preamble}{font}\\begin{{document}}\n{body}\n\\end{{document}}\n");
    std::fs::write(folder.path().join("all.tex"), document).unwrap();
    let run = |program: &str, arguments: &[&str]| {
        let output = Command::new(program).args(arguments).current_dir(folder.path()).output().expect(program);
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(output.status.success(), "{text}");
        text
    };
    let log = run(engine, &["-interaction=nonstopmode", "-halt-on-error", "all.tex"]);
    let faults: Vec<&str> =
        log.lines().filter(|line| line.contains("Overfull") || line.contains("Float too large")).collect();
    assert!(faults.is_empty(), "{faults:#?}");
    run("pdftotext", &["-bbox", "all.pdf", "-"])
}

/// Where a word is on the page.
#[derive(Debug)]
struct Place {
    left: f64,
    top: f64,
    bottom: f64,
}

/// Finds a word in what `compile` returns.
fn place(words: &str, word: &str) -> Place {
    let line = words.lines().find(|line| line.contains(&format!(">{word}<"))).unwrap();
    let edges: Vec<f64> = line.split('"').skip(1).step_by(2).map(|number| number.parse().unwrap()).collect();
    let [left, top, _right, bottom] = edges[..] else { panic!("{line}") };
    Place { left, top, bottom }
}

async fn exports(app: &TestApp, api: &str, sentences: &[usize]) -> Vec<String> {
    let tables = TableKind::ALL.iter().map(|kind| format!("tables/{}?format=latex&preset=ud", kind.name()));
    let charts = ["intervals?", "breakdown?by=label", "breakdown?by=distance"]
        .map(|chart| format!("charts/{chart}&format=tikz"));
    let roles = "view=combined&roles=true".to_owned();
    let trees = sentences.iter().flat_map(|number| {
        ["", "view=stacked&wrap=false", &roles, "view=combined&wrap=true"]
            .map(|view| format!("sentences/{number}/drawing?format=tikz&{view}"))
    });
    let mut exports = Vec::new();
    for path in tables.chain(charts).chain(trees) {
        let reply = app.get(&format!("{api}/{path}")).await;
        if reply.status != 404 {
            exports.push(reply.expect(200).text().to_owned());
        }
    }
    exports
}

#[tokio::test]
#[ignore = "needs TeX with booktabs and tikz-dependency, pdftotext, and the real treebanks in PARSELENS_TEST_DATA"]
async fn every_table_chart_and_tree_fits_an_article() {
    let app = TestApp::new().await;
    for (files, sentences) in
        [(awkward().to_vec(), &[1][..]), (demo(), &[1, 7]), (real_set("conll18-en-pud-same-tokens").0, &[496])]
    {
        let all = exports(&app, &app.create(&files).await.1, sentences).await;
        assert!(all.len() > 20 && all.concat().contains(r"\depedge"));
        compile(&all);
    }
    let phrases = [crate::spans::GOLD, crate::spans::PARSED].map(|trees| InputFile::new("trees.mrg", trees));
    let drawing = app.get(&format!("{}/sentences/1/drawing?format=tikz", app.create(&phrases).await.1)).await;
    assert!(compile(&[drawing.expect(200).text().to_owned()]).contains(">VP<"));
}

#[tokio::test]
#[ignore = "needs XeLaTeX with tikz-dependency and DejaVu Sans, and pdftotext"]
async fn a_right_to_left_tree_keeps_its_order_in_tex() {
    let app = TestApp::new().await;
    let gold = "11/2/nummod ילדים/3/nsubj קראו/0/root 22/5/nummod ספרים/3/obj";
    let (_, api) = app.create(&[conllu("gold", gold), conllu("one", &gold.replace("22/5", "22/3"))]).await;
    for view in ["stacked", "combined"] {
        let tikz = app.get(&format!("{api}/sentences/1/drawing?format=tikz&view={view}")).await.expect(200);
        let words = compile(&[tikz.text().to_owned()]);
        assert!(place(&words, "11").left > place(&words, "22").left, "{view}");
    }
}

#[tokio::test]
#[ignore = "needs XeLaTeX with DejaVu Sans, and pdftotext"]
async fn a_right_to_left_sentence_in_a_table_keeps_its_order_and_names_its_script() {
    let app = TestApp::new().await;
    let gold = "کتاب/2/obj 11/0/root خواند/2/dep 22/2/dep";
    let (_, api) = app.create(&[conllu("gold", gold), conllu("one", &gold.replace("/2/", "/0/"))]).await;
    let table = app.get(&format!("{api}/tables/hard?format=latex")).await.expect(200).text().to_owned();
    assert!(table.contains(r"\setmainfont[Script=Arabic]{"));
    let words = compile(&[table]);
    assert!(place(&words, "11").left > place(&words, "22").left);
}

#[tokio::test]
#[ignore = "needs TeX with tikz-dependency, and pdftotext"]
async fn a_wrapped_sentence_has_each_word_once_in_type_that_can_be_read() {
    let app = TestApp::new().await;
    let words: Vec<String> = (1..=40).map(|id| format!("word{id}/{}/dep", id - 1)).collect();
    let (_, api) = app.create(&[conllu("gold", &words.join(" "))]).await;
    let drawing = format!("{api}/sentences/1/drawing?wrap=true");
    let text = compile(&[app.get(&format!("{drawing}&format=tikz")).await.expect(200).text().to_owned()]);
    assert!((1..=40).all(|id| text.matches(&format!(">word{id}<")).count() == 1));
    let [first, last] = ["word1", "word40"].map(|word| place(&text, word));
    assert!(first.bottom - first.top > 6.0 && last.top > first.bottom, "{first:?} {last:?}");
    assert!(app.get(&format!("{drawing}&format=svg")).await.text().contains("gold, continued"));
}

#[tokio::test]
async fn a_csv_has_all_that_its_table_shows_and_all_its_rows() {
    let app = TestApp::new().await;
    let gold = ["We/2/nsubj left/0/root"; 120].join(" | ");
    let wrong = gold.replace("nsubj", "obj");
    let (_, api) =
        app.create(&[conllu("gold", &gold), conllu("a", &wrong), conllu("b", &wrong), conllu("c", &gold)]).await;
    for (category, system) in [("PP", Some("a")), ("pp", None), ("other", None)] {
        let tag = serde_json::json!({"sentence": 1, "category": category, "system": system});
        app.send_json("POST", &format!("{api}/tags"), tag).await.expect(201);
    }
    assert_eq!(app.json(&format!("{api}/tags")).await["tally"], serde_json::json!({"PP": 2, "other": 1}));
    app.send_json("PATCH", &format!("{api}/systems/a"), serde_json::json!({"name": "z"})).await.expect(200);
    for (table, file, rows, parts) in [
        ("significance", "significance", 3, &[",z p,z Holm p,", ",LAS\n"][..]),
        ("head-to-head?first=z&second=c", "head-to-head-z-c", 2, &[",First,Second,Metric\n", ",z,c,LAS\n"]),
        ("gains?first=z&second=c", "gains-z-c", 120, &[]),
        ("suspects", "suspects", 120, &[]),
        ("breakdown?by=distance", "breakdown-distance-las", 2, &[",c F1,"]),
        ("error-tags?category=Pp", "error-tags", 2, &[",System\n", ",z\n"]),
    ] {
        let csv = app.get(&format!("{api}/tables/{table}")).await.expect(200);
        assert!(csv.header("content-disposition").contains(&format!("\"{file}.csv\"")), "{table}");
        assert_eq!(csv.text().lines().count(), 1 + rows, "{table}");
        assert!(parts.iter().all(|part| csv.text().contains(part)), "{}", csv.text());
    }
    let latex = app.get(&format!("{api}/tables/gains?first=z&second=c&format=latex")).await;
    assert!(latex.text().contains("The first 10 of 120") && latex.text().matches(r"\caption").count() == 1);
}

#[tokio::test]
async fn a_large_overview_does_not_wait_for_its_chart() {
    let app = TestApp::new().await;
    let gold = ["Go/0/root"; 10_001].join(" | ");
    let (page, _) = app.create(&["gold", "one", "other"].map(|name| conllu(name, &gold))).await;
    let overview = app.get(&page).await.expect(200);
    let address = overview.text().split(r#"<img class="chart" src=""#).nth(1).unwrap().split('"').next().unwrap();
    assert!(app.get(&address.replace("&#38;", "&")).await.expect(200).text().contains("95% confidence intervals"));
}

#[tokio::test]
async fn with_shared_breaks_every_download_covers_the_same_text() {
    let app = TestApp::new().await;
    let gold = conllu("gold", "a/0/root | b/0/root | c/0/root | d/0/root");
    let systems = [
        conllu("one", "a/0/root b/1/dep | c/0/root | d/0/root"),
        conllu("two", "a/0/root | b/0/root c/1/dep | d/0/root"),
    ];
    let (page, api) = app.create(&[&[gold][..], &systems].concat()).await;
    assert!(app.get(&format!("{page}/sentences")).await.text().contains("tree=one"));
    for tree in ["gold", "one", "two"] {
        let file = app.get(&format!("{api}/conllu?q=form%3Da&tree={tree}")).await.expect(200);
        assert_eq!(file.text().lines().filter_map(|line| line.split('\t').nth(1)).collect::<String>(), "abc");
    }
}

#[test]
fn the_command_draws_charts_and_works_on_one_treebank() {
    let folder = tempfile::TempDir::new().unwrap();
    let files = ["demo/gold.conllu", "demo/udpipe-swap.conllu"];
    let chart = |more: &[&str]| run(&[&["chart"], &files[..], more].concat());
    let pdf = folder.path().join("chart.pdf");
    assert_eq!(chart(&["--by", "length", "-o", text(&pdf)]).status, 0);
    assert!(std::fs::read(pdf).unwrap().starts_with(b"%PDF"));
    assert!(chart(&["--chart", "speed", "--speed", "udpipe-swap=1200"]).out.contains("against words a second"));
    for (wrong, cause) in
        [(&["--chart", "speed"][..], "--speed SYSTEM=N"), (&["--speed", "none=5"], "no system is called")]
    {
        let refused = chart(wrong);
        assert!(refused.status == 2 && refused.err.contains(cause), "{}", refused.err);
    }
    assert!(
        run(&["search", files[0], "-q", "Telescope"])
            .out
            .starts_with("1\tThe astronomer saw the comet with the [telescope]")
    );
    assert!(run(&["diff", files[0], "-s", "1"]).out.contains("telescope"));
    assert_eq!(run(&["eval", files[0]]).status, 2);
}

#[tokio::test]
async fn images_conllu_and_the_whole_report() {
    let app = TestApp::new().await;
    let files = demo();
    let (_, api) = app.create(&files).await;
    for path in ["sentences/1/drawing?tree=udpipe-link2", "charts/breakdown?by=distance", "charts/intervals?"] {
        let svg = app.get(&format!("{api}/{path}&format=svg")).await.expect(200);
        assert!(roxmltree::Document::parse(svg.text()).unwrap().descendants().any(|node| node.has_tag_name("text")));
        let png = app.get(&format!("{api}/{path}&format=png")).await.expect(200).bytes;
        assert!(png.starts_with(b"\x89PNG") && png.len() > 10_000);
        let pdf = app.get(&format!("{api}/{path}&format=pdf")).await.expect(200).bytes;
        assert!(pdf.starts_with(b"%PDF") && String::from_utf8_lossy(&pdf).contains("/FontFile2"));
    }

    let disputed = app.get(&format!("{api}/sentences/1/drawing?tree=gold&differences=true")).await;
    assert_eq!(disputed.text().matches("class=\"arc ").count(), 1);

    assert_eq!(app.get(&format!("{api}/conllu")).await.bytes, files[0].bytes);
    let selected = app.get(&format!("{api}/conllu?tree=udpipe-swap&q=nonprojective")).await;
    assert_eq!(
        selected.text().matches("# sent_id = discontinuity").count(),
        selected.text().matches("# sent_id").count()
    );
    let voted = InputFile::new("ensemble", app.get(&format!("{api}/ensemble")).await.expect(200).bytes);
    assert_eq!(
        report(&evaluate(&[files[0].clone(), voted]), &[])["systems"][0],
        app.json(&format!("{api}/report?include=ensemble")).await["ensemble"]
    );

    let page = app.get(&format!("{api}/report.html")).await.expect(200);
    assert!(["<style>", "Confidence intervals", "LAS by genre", "<svg"].iter().all(|part| page.text().contains(part)));
    assert_eq!(page.text().matches("href=").count(), page.text().matches("id=\"part-").count());
    assert!(
        page.text().contains("href=\"#part-9\"")
            && !["src=", "<script", "url("].iter().any(|part| page.text().contains(part))
    );
}
