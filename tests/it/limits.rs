//! Input that is just within the default limits, and just past them. The benchmarks time the large refusals.

use parselens_core::formats::{InputFile, Limits};

use crate::support::{TestApp, conllu, zip};

#[tokio::test]
async fn queries_brackets_and_sentences_past_their_limits_get_413() {
    let app = TestApp::new().await;
    let (_, api) = app.create(&[conllu("gold", "Go/0/root"), conllu("one", "Go/0/root")]).await;
    let nested = |depth: usize| format!("{}root{}", "(".repeat(depth), ")".repeat(depth));
    for (query, status) in [
        (nested(30), 200),
        (nested(33), 413),
        (nested(2000), 413),
        ("not+".repeat(1000) + "root", 413),
        ("root+or+".repeat(600) + "root", 413),
        ("form~%22%5Cw%7B1000%7D%7B1000%7D%22".to_owned(), 413),
    ] {
        app.get(&format!("{api}/sentences?q={query}")).await.expect(status);
    }
    let deep = |depth: usize| InputFile::new("deep.mrg", format!("{}(NN a){}", "(S ".repeat(depth), ")".repeat(depth)));
    app.upload(&[deep(1001), deep(1)], &[]).await.expect(413);
    app.upload(&[deep(1_000_000), deep(1)], &[]).await.expect(413);
    let (page, _) = app.create(&[deep(1000), deep(2)]).await;
    app.get(&format!("{page}/sentences/1")).await.expect(200);
    let wide = InputFile::new("wide.mrg", format!("(S {})", "(NN a) ".repeat(100_001)));
    app.upload(&[wide.clone(), wide], &[]).await.expect(413);
}

#[tokio::test]
async fn one_endless_line_is_refused_with_a_short_message() {
    let app = TestApp::new().await;
    for piece in ["a", "a\t", "1 ", "(", "\"", ","] {
        let reply =
            app.upload(&[conllu("gold", "Go/0/root"), InputFile::new("line", piece.repeat(1 << 20))], &[]).await;
        assert!(matches!(reply.status, 413 | 422) && reply.bytes.len() < 2000, "{piece}: {}", reply.status);
    }
}

fn repeated(sentence: impl Fn(usize) -> String, count: usize) -> String {
    (0..count).map(sentence).collect::<Vec<_>>().join(" | ")
}

/// Every sheet names the same part.
fn workbook(sheets: usize, rows: usize) -> InputFile {
    let sheets: String =
        (0..sheets).map(|sheet| format!(r#"<sheet name="s{sheet}" sheetId="{sheet}" r:id="one"/>"#)).collect();
    let cell = |value: &str| format!(r#"<c t="inlineStr"><is><t>{value}</t></is></c>"#);
    let row = |number: usize| {
        format!("<row>{}</row>", ["1", &format!("w{}", number * 7919 % 10007), "0", "root"].map(cell).concat())
    };
    let link = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="one" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let parts = [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", format!("<workbook><sheets>{sheets}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/one.xml")),
        (
            "xl/worksheets/one.xml",
            format!("<worksheet><sheetData>{}</sheetData></worksheet>", (0..rows).map(row).collect::<String>()),
        ),
    ];
    InputFile::new("book.xlsx", zip(&parts.map(|(name, text)| InputFile::new(name, text))))
}

#[tokio::test]
async fn each_count_and_length_has_a_limit_that_its_refusal_names() {
    let app = TestApp::with("", Limits { lines: 5000, span_items: 5000, sentences: 2000, ..Limits::DEFAULT }).await;
    let phrases = |text: String| InputFile::new("trees.mrg", text);
    let nested = |depth: usize| InputFile::new("a.zip", zip(&[conllu(&("a/".repeat(depth) + "one"), "Go/0/root")]));
    type OfSize<'a> = &'a dyn Fn(usize) -> InputFile;
    let cases: [(&str, usize, OfSize<'_>); 11] = [
        ("--max-path-bytes", 500, &nested),
        ("--max-sheets", 90, &|count| workbook(count, 1)),
        ("--max-word-bytes", 16_000, &|length| conllu("one", &format!("{}/0/root", "a".repeat(length)))),
        ("--max-word-bytes", 16_000, &|length| phrases(format!("(S (DT A) (NN {}))", "a".repeat(length)))),
        ("--max-label-bytes", 250, &|length| conllu("one", &format!("Go/0/root on/1/{}", "a".repeat(length)))),
        ("--max-label-bytes", 250, &|length| phrases(format!("(S (DT A) ({} (NN a)))", "X".repeat(length)))),
        ("--max-labels", 900, &|count| conllu("one", &repeated(|number| format!("Go/0/root on/1/l{number}"), count))),
        ("--max-sentences", 1800, &|count| conllu("one", &repeated(|_| "Go/0/root".to_owned(), count))),
        ("--max-lines", 4200, &|count| conllu("one", &format!("Go/0/root{}", " on/1/dep".repeat(count)))),
        ("--max-arguments", 90, &|count| InputFile::new("a.props", format!("go (V*)\n{}", "- (A1*)\n".repeat(count)))),
        ("--max-span-items", 360, &|count| phrases("(S (NN a))\n".repeat(count))),
    ];
    for (option, within, file) in cases {
        for (size, status) in [(within, 201), (within * 5 / 4, 413)] {
            let reply = app.multipart("/api/v1/comparisons", &[("gold", &file(size))], &[]).await;
            assert_eq!(reply.status, status, "{option} at {size}: {}", reply.text());
            assert!(status == 201 || (reply.text().contains(option) && reply.bytes.len() < 2000), "{}", reply.text());
        }
    }
    let shared = app.multipart("/api/v1/comparisons", &[("gold", &workbook(90, 1500))], &[]).await.expect(422);
    assert!(shared.text().contains("its sheets share their cells"), "{}", shared.text());
}

#[tokio::test]
async fn the_files_of_a_comparison_share_its_limits_and_stored_ones_still_open() {
    let labelled = |name: &str| conllu(name, &repeated(|number| format!("Go/0/root on/1/{name}{number}"), 400));
    let app = TestApp::new().await;
    let (page, api) = app.create(&[labelled("gold"), labelled("one")]).await;
    let added = app.multipart(&format!("{api}/systems"), &[("system", &labelled("two"))], &[]).await.expect(413);
    assert!(added.text().contains("--max-labels"));
    let narrow = Limits { labels: 1, lines: 1, sentences: 1, word_bytes: 1, label_bytes: 1, ..Limits::DEFAULT };
    let config =
        |folder: &std::path::Path| parselens::app::Config { limits: narrow, ..parselens::app::Config::new(folder) };
    let folder = app.stop().await;
    let reopened = parselens::app::App::start(config(folder.path())).await.unwrap();
    let opened = reopened.open(page.rsplit('/').next().unwrap(), Default::default()).await.unwrap();
    assert_eq!(opened.evaluation.word_count(), 800);
}

#[tokio::test]
async fn a_long_word_is_not_repeated_for_each_of_its_dependents() {
    let app = TestApp::new().await;
    let tree = format!("{}/0/root{}", "a".repeat(16_000), " b/1/dep".repeat(3500));
    let (page, api) = app.create(&[conllu("gold", &tree), conllu("one", &tree.replacen("/dep", "/obj", 1))]).await;
    assert!(app.get(&format!("{page}/sentences/1")).await.expect(200).bytes.len() < 20 << 20);
    let image = app.get(&format!("{api}/sentences/1/drawing?format=png")).await.expect(413);
    assert!(image.text().contains("--max-png-marks"));
    let app = TestApp::with("", Limits { drawn_marks: 7000, ..Limits::DEFAULT }).await;
    let (_, api) = app.create(&[conllu("gold", &tree), conllu("one", &tree)]).await;
    assert!(app.get(&format!("{api}/sentences/1")).await.expect(413).text().contains("--max-drawn-marks"));
}

#[tokio::test]
async fn patterns_are_limited_together_and_so_is_a_pages_address() {
    let app = TestApp::new().await;
    let (page, api) = app.create(&[conllu("gold", "Go/0/root"), conllu("one", "Go/0/root")]).await;
    let encoded = |query: String| form_urlencoded::byte_serialize(query.as_bytes()).collect::<String>();
    for (query, option) in [
        (format!(r#"form~"(?i){}""#, r"[\s\S]".repeat(41)), "--max-pattern-classes"),
        (vec![r#"form~"[a][b]""#; 21].join(" or "), "--max-pattern-classes"),
        (vec!["form~a"; 33].join(" or "), "--max-patterns"),
    ] {
        assert!(app.get(&format!("{api}/sentences?q={}", encoded(query))).await.expect(413).text().contains(option));
    }
    let map = format!("map={}", (0..1500).map(|number| format!("a{number}%3Db")).collect::<Vec<_>>().join(","));
    assert!(app.get(&format!("{page}?{map}")).await.expect(414).text().contains("--max-address-bytes"));
    app.get(&format!("{api}/report?{map}")).await.expect(200);
    app.send_json("PATCH", &api, serde_json::json!({"settings": map})).await.expect(413);
}

#[tokio::test]
async fn the_cache_counts_the_analyses_that_it_holds() {
    let app = TestApp::new().await;
    let text = repeated(|number| format!("Go/0/root on/1/l{number}"), 900);
    let files: Vec<_> = ["gold".to_owned()].into_iter().chain((0..40).map(|number| format!("s{number}"))).collect();
    let (page, _) = app.create(&files.iter().map(|name| conllu(name, &text)).collect::<Vec<_>>()).await;
    let before = app.site.app.usage().await.unwrap().cached_bytes;
    app.get(&format!("{page}/breakdowns")).await.expect(200);
    assert!(app.site.app.usage().await.unwrap().cached_bytes > before + 900 * 40 * 100);
}
