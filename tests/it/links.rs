//! Every number on the report pages leads to a list with the same count.

use std::collections::BTreeSet;

use parselens_core::formats::InputFile;
use rand::SeedableRng;
use regex::Regex;

use crate::support::random::{conllu, retokenised, treebank, with_errors};
use crate::support::{TestApp, demo, real_set};
use parselens_core::eval::analysis::facet::Facet;

async fn follow_every_link(files: &[InputFile], settings: &str, at_least: usize) {
    let app = TestApp::new().await;
    let (page, _) = app.create(files).await;
    let tabs = [
        "?",
        "/uncertainty?",
        "/head-to-head?",
        "/confusion?",
        "/agreement?",
        "/conventions?",
        "/review?",
        "/review?queue=hard&",
        "/breakdowns?tagging=true&",
    ];
    let breakdowns = Facet::USUAL.iter().map(|facet| format!("/breakdowns?by={facet}&"));
    let paths = tabs.map(str::to_owned).into_iter().chain(breakdowns);
    follow(&app, paths.map(|path| format!("{page}{path}{settings}")).collect::<Vec<_>>(), at_least).await;
}

/// What the number on a link counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unit {
    Sentences,
    Words,
    Spans,
}

impl Unit {
    /// The attribute in which a list gives its count of these.
    fn attribute(self) -> &'static str {
        match self {
            Self::Sentences => "data-sentences",
            Self::Words => "data-marked",
            Self::Spans => "data-spans",
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    href: String,
    /// What the link tells the reader that it opens, if it does.
    promise: Option<(u64, Unit)>,
}

/// A link's hint names what it counts. That is its `title` in a table, and a `<title>` within it in a chart.
fn links_to_sentences(html: &str) -> Vec<Link> {
    let pattern = concat!(
        r#"<a href="(?<href>/c/[^"]*/sentences[^"]*)"(?: title="(?<hint>[^"]*)")?(?: data-count="(?<count>\d+)")?"#,
        r"(?:[^>]*><title>(?<chart_hint>[^<]*))?",
    );
    let anchor = Regex::new(pattern).unwrap();
    let noun = Regex::new(r"Open the \S+ (?:wrong )?(word|sentence)").unwrap();
    let mut links = Vec::new();
    for found in anchor.captures_iter(html) {
        let href = found["href"].replace("&#38;", "&").replace("&amp;", "&");
        let Some(count) = found.name("count") else {
            links.push(Link { href, promise: None });
            continue;
        };
        let hint = found.name("hint").or(found.name("chart_hint")).map_or("", |hint| hint.as_str());
        let unit = if href.contains("?spans=") || href.contains("&spans=") {
            Unit::Spans
        } else {
            match noun.captures(hint) {
                Some(named) if &named[1] == "sentence" => Unit::Sentences,
                Some(_) => Unit::Words,
                None => panic!("the hint '{hint}' does not say what {href} counts"),
            }
        };
        links.push(Link { href, promise: Some((count.as_str().parse().unwrap(), unit)) });
    }
    links
}

/// Opens every link to sentences on some pages, of which `at_least` must say how many they lead to.
pub async fn follow(app: &TestApp, pages: impl IntoIterator<Item = String>, at_least: usize) {
    let mut links: BTreeSet<Link> = BTreeSet::new();
    for page in pages {
        let html = app.get(&page).await.expect(200);
        links.extend(links_to_sentences(html.text()));
    }
    assert!(links.iter().filter(|link| link.promise.is_some()).count() >= at_least, "only {} links", links.len());
    let summary = Regex::new(r#"<h1 id="summary"[^>]*>"#).unwrap();
    for Link { href, promise } in links {
        let list = app.get(&href).await.expect(200);
        let Some((count, unit)) = promise else { continue };
        let shown = summary.find(list.text()).unwrap().as_str();
        let expected = format!("{}=\"{count}\"", unit.attribute());
        assert!(shown.contains(&expected), "{href} has {shown}, not {expected}");
    }
}

#[tokio::test]
async fn in_the_demo() {
    follow_every_link(&demo(), "", 500).await;
    follow_every_link(&demo(), "preset=dependable&metric=uas&words=no-upos-punct&only=depth%3E1", 500).await;
}

#[tokio::test]
async fn with_other_words_missing_sentences_and_awkward_names() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(4);
    let gold = treebank(40, &mut random);
    let mut bare = with_errors(&gold, 0.2, &mut random);
    bare.iter_mut().flatten().for_each(|token| token.label = "_");
    let files = [
        conllu("gold", &gold),
        conllu("any", &retokenised(&gold, &mut random)),
        conllu("v1.2 (b)", &with_errors(&gold, 0.2, &mut random)[2..].to_vec()),
        conllu("not", &bare),
    ];
    follow_every_link(&files, "preset=ud", 300).await;
    follow_every_link(&files, "metric=uas&words=no-ascii-symbols", 300).await;
}

#[tokio::test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
async fn in_real_output_from_raw_text() {
    follow_every_link(&real_set("conll18-vi-vtb").0, "preset=ud", 800).await;
}
