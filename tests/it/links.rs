//! Every number on the report pages leads to a list with the same count.

use std::collections::BTreeSet;

use parselens_core::corpus::Choice;
use parselens_core::eval::analysis::breakdown::Facet;
use parselens_core::formats::InputFile;
use rand::SeedableRng;
use regex::Regex;

use crate::support::random::{conllu, retokenised, treebank, with_errors};
use crate::support::{TestApp, demo, real_set};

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
    let breakdowns = Facet::ALL.iter().map(|facet| format!("/breakdowns?by={}&", facet.name()));
    let paths = tabs.map(str::to_owned).into_iter().chain(breakdowns);
    follow(&app, paths.map(|path| format!("{page}{path}{settings}")).collect::<Vec<_>>(), at_least).await;
}

/// Opens every link to sentences on some pages, of which `at_least` must say how many they lead to.
pub async fn follow(app: &TestApp, pages: impl IntoIterator<Item = String>, at_least: usize) {
    let anchor =
        Regex::new(r#"<a href="(/c/[^"]*/sentences[^"]*)"(?: title="[^"]*")?(?: data-count="(\d+)")?"#).unwrap();
    let mut links = BTreeSet::new();
    for page in pages {
        let html = app.get(&page).await.expect(200);
        let found = anchor.captures_iter(html.text());
        links.extend(found.map(|link| {
            (
                link[1].replace("&#38;", "&").replace("&amp;", "&"),
                link.get(2).map(|count| count.as_str().parse::<u64>().unwrap()),
            )
        }));
    }
    assert!(links.iter().filter(|(_, count)| count.is_some()).count() >= at_least, "only {} links", links.len());
    let summary = Regex::new(r#"data-sentences="(\d+)" data-marked="(\d+)"(?: data-spans="(\d+)")?"#).unwrap();
    for (href, count) in links {
        let list = app.get(&href).await.expect(200);
        let Some(count) = count else { continue };
        let found = summary.captures(list.text()).unwrap();
        let shown = found.get(3).map_or(vec![&found[1], &found[2]], |spans| vec![spans.as_str()]);
        assert!(shown.contains(&count.to_string().as_str()), "{href} has {}, not {count}", &found[0]);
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
