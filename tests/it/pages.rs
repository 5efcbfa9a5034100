//! The pages without JavaScript.

use parselens::web::routes;
use parselens_core::formats::{InputFile, Limits};
use regex::Regex;

use crate::support::sweep::Target;
use crate::support::{TestApp, conllu, demo};

const PAGES: [&str; 12] = [
    "",
    "/uncertainty",
    "/breakdowns",
    "/head-to-head",
    "/confusion",
    "/agreement",
    "/conventions",
    "/review",
    "/review?queue=tags",
    "/sentences",
    "/sentences/1",
    "/files",
];

#[tokio::test]
async fn the_demo_is_one_click_away_and_says_what_it_is() {
    let app = TestApp::new().await;
    for _ in 0..2 {
        assert_eq!(app.form("/demo", "").await.expect(303).header("location"), "/c/demo");
    }
    let overview = app.get("/c/demo").await.expect(200);
    for text in
        ["udpipe-swap leads with LAS 90.07, 2.87 points ahead of udpipe-projective.", "model-labelled", "UDPipe"]
    {
        assert!(overview.text().contains(text), "{text}");
    }
    assert_eq!(app.json("/api/v1/comparisons").await["total"], 1);
}

#[tokio::test]
async fn every_address_has_the_prefix_and_nothing_is_inline() {
    let app = TestApp::with("/lens", Limits::DEFAULT).await;
    assert_eq!(app.form("/lens/demo", "").await.header("location"), "/lens/c/demo");
    let address = Regex::new(r#"(?:href|src|action|data-api|data-previews|data-url|data-status)="([^"]*)""#).unwrap();
    let inline = Regex::new(r#"<style|\sstyle=|\son\w+=|<script[^>]*>[^<]"#).unwrap();
    let mut paths = Vec::from(PAGES.map(|page| format!("/lens/c/demo{page}")));
    paths.extend(["/lens/c/none", "/lens/c/demo/sentences/1?roles=true"].map(str::to_owned));
    for route in routes::all() {
        let target = Target::for_route(&app, "/lens", &route).await;
        let reply = target.send(&app, &route, &[]).await;
        assert!(reply.status < 400, "{}: {}", route.path, reply.text());
        if reply.status == 303 {
            assert!(reply.header("location").starts_with("/lens/"), "{}", route.path);
            paths.push(reply.header("location").to_owned());
        } else if reply.status == 200
            && reply.header("content-type").starts_with("text/html")
            && !route.path.ends_with(".html")
        {
            paths.push(target.path(&route));
        }
    }
    for path in paths {
        let mut page = app.get(&path).await;
        if page.status == 303 {
            page = app.get(page.header("location")).await;
        }
        assert!(page.header("content-type").starts_with("text/html") && !inline.is_match(page.text()), "{path}");
        for found in address.captures_iter(page.text()) {
            assert!(
                ["/lens/", "#", "http://framenet."].iter().any(|start| found[1].starts_with(start)),
                "{path} has {}",
                &found[0]
            );
            if found[1].contains("/api/v1/comparisons/") && found[0].starts_with("href") && !found[1].contains("png") {
                app.get(&found[1].replace("&#38;", "&")).await.expect(200);
            }
        }
    }
}

#[tokio::test]
async fn users_text_stays_text() {
    let app = TestApp::new().await;
    let tree = "<evil>/2/<evil>/<evil> \"><evil>/0/root/X &amp;/2/dep/X";
    let files = [
        conllu("<evil>gold", tree),
        conllu("<evil>", &tree.replace("/2/", "/0/")),
        conllu("'><evil>", &tree.replace("/2/dep", "/1/<evil>")),
    ];
    let page = app.upload(&files, &[("name", "<evil>")]).await.expect(201).json()["url"].as_str().unwrap().to_owned();
    app.form(&format!("{page}/tags"), "sentence=1&word=1&category=%3Cevil%3E&note=%3Cevil%3E").await.expect(303);
    let api = page.replace("/c/", "/api/v1/comparisons/");
    let roles = "/sentences/1?roles=true&predicates=1,2";
    let pages = PAGES
        .into_iter()
        .chain([roles, "/sentences?q=%3Cevil%3E", "?only=%22%3E%3Cevil%3E", "?labels=%3Cevil%3E"])
        .map(|path| format!("{page}{path}"));
    for path in pages
        .chain(["/sentences/1/drawing", "/charts/breakdown", "/report.html"].map(|path| format!("{api}{path}")))
        .chain(["/".to_owned()])
    {
        let reply = app.get(&path).await;
        assert!(reply.text().contains("evil") && !reply.text().contains("<evil"), "{path}");
    }
    let disposition = app.get(&format!("{api}/files/gold")).await.header("content-disposition").to_owned();
    assert_eq!(disposition, "attachment; filename=\"_evil_gold\"; filename*=UTF-8''%3Cevil%3Egold");
}

#[tokio::test]
async fn the_plain_forms_work() {
    let app = TestApp::new().await;
    let files = demo();
    let broken =
        InputFile::new("broken.conllu", String::from_utf8_lossy(&files[1].bytes).replacen("\t2\tdet", "\ttwo\tdet", 1));
    let refused = app.multipart("/c", &[("gold", &files[0]), ("system", &broken)], &[]).await.expect(422);
    assert!(refused.text().contains("broken.conllu, line ") && refused.text().contains("\ttwo\tdet"));

    let pasted = String::from_utf8_lossy(&files[1].bytes);
    let created = app
        .multipart(
            "/c",
            &[("gold", &files[0]), ("system", &InputFile::new("", ""))],
            &[("gold", ""), ("system", &pasted), ("columns", ""), ("name", "")],
        )
        .await;
    let page = created.expect(303).header("location").to_owned();
    app.multipart(&format!("{page}/systems"), &[("system", &files[2])], &[]).await.expect(303);
    app.form(&format!("{page}/name"), "name=Renamed").await.expect(303);
    app.form(&format!("{page}/systems/udpipe-swap"), "name=swap&speed=1200").await.expect(303);
    let built = app
        .get(&format!("{page}/sentences?build=true&b-label=obl&b-system=system&b-says=nmod&b-right=swap"))
        .await
        .expect(303);
    assert!(built.header("location").ends_with("&q=label%3Dobl+and+system.label%3Dnmod+and+right%28swap%29"));
    app.form(&format!("{page}/systems/system/delete"), "").await.expect(303);
    let overview = app.get(&page).await;
    assert!(
        ["Renamed", "swap scores LAS 90.07", "Speed against accuracy"]
            .iter()
            .all(|text| overview.text().contains(text))
    );
    app.form(&format!("{page}/systems/swap/delete"), "").await.expect(303);
    assert!(!app.get(&page).await.expect(200).text().contains("LAS 90.07"));
    app.form(&format!("{page}/delete"), "").await.expect(303);
    app.get(&page).await.expect(404);
}

#[tokio::test]
async fn a_fault_is_shown_in_place_with_what_was_typed() {
    let app = TestApp::new().await;
    app.form("/demo", "").await.expect(303);
    for (reply, parts) in [
        (
            app.get("/c/demo/breakdowns?by=root&only=lable%3Dobj").await,
            ["is not a field", "by root", "value=\"lable=obj\""],
        ),
        (app.get("/c/demo?map=dobj&labels=x").await, ["class=\"problem\"", "leads with", "value=\"dobj\""]),
        (app.get("/c/demo/sentences/1?q=wrong(nobody)").await, ["is not a system", "telescope", "<mark>nobody"]),
        (app.form("/c/demo/systems/udpipe-swap", "name=a/b").await, ["has a slash", "Add systems", "value=\"a/b\""]),
        (
            app.form("/c/demo/tags", "sentence=1&category=+&note=Mine").await,
            ["category needs", "telescope", "value=\"Mine\""],
        ),
    ] {
        assert!(
            reply.status == 422 && parts.iter().all(|part| reply.text().contains(part)),
            "{parts:?}: {}",
            reply.text()
        );
    }
}

#[tokio::test]
async fn pages_speak_plainly() {
    let app = TestApp::new().await;
    let gold = ["We/2/nsubj:pass left/0/root sea/5/dep -/3/punct green/2/obj"; 30].join(" | ");
    let bare = gold.replace(":pass", "");
    let merged = bare.replacen("sea/5/dep -/3/punct green/2/obj", "sea-green/2/obj", 1);
    let (page, _) = app
        .create(&[conllu("gold", &gold), conllu("a", &bare.replacen("nsubj", "obj", 1)), conllu("b", &merged)])
        .await;
    let tags = Regex::new("(?s)<code>.*?</code>|<textarea.*?</textarea>|<[^>]*>").unwrap();
    let jargon = Regex::new(r"[a-z]=[a-z]|\de-\d|\d / \d").unwrap();
    let words = async |path: &str| {
        tags.replace_all(app.get(&format!("{page}{path}")).await.expect(200).text(), "").into_owned()
    };
    for path in PAGES {
        assert_eq!(jargon.find(&words(path).await).map(|found| found.as_str().to_owned()), None, "{path}");
    }
    assert_eq!(words("?preset=none").await.matches("No label subtypes are written").count(), 1);
    assert!(words("/sentences/1").await.contains("It has “sea-green” where gold has “sea - green”"));
    assert!(
        !words("/head-to-head").await.contains("fixes") && words("/head-to-head?baseline=true").await.contains("fixes")
    );
    assert!(words("/confusion?only=form%3Dnone").await.contains("Nothing was scored"));
}

#[tokio::test]
async fn gold_is_chosen_among_an_archives_members_or_later() {
    let app = TestApp::new().await;
    let mut files = demo();
    files[0].name = "truth.conllu".to_owned();
    files[1].name = "stanza-goldtok.conllu".to_owned();
    let archive = InputFile::new("all.zip", crate::support::zip(&files));
    let gold = "gold=all.zip/truth.conllu";
    let system = "system=all.zip/stanza-goldtok.conllu";
    let skip = "skip=all.zip/udpipe-link2.conllu";
    let create = async |members: &[&str]| {
        let fields: Vec<_> = members.iter().map(|&member| ("member", member)).collect();
        app.multipart("/api/v1/comparisons", &[("system", &archive)], &fields).await
    };
    let chosen = create(&[gold, system, skip]).await.expect(201).json();
    assert!(chosen["gold"]["file"] == "all.zip/truth.conllu" && chosen["systems"].as_array().unwrap().len() == 2);
    create(&["gold=all.zip/none"]).await.expect(422);

    for (parts, fields) in [(&[("gold", &files[0])][..], &[][..]), (&[], &[("from-system", "truth")])] {
        let api = create(&[system]).await.expect(201).header("location").to_owned();
        app.get(&format!("{api}/report")).await.expect(422);
        app.multipart(&format!("{api}/gold"), &[("gold", &conllu("other", "No/0/root"))], &[]).await.expect(422);
        app.multipart(&format!("{api}/gold"), parts, fields).await.expect(201);
        let report = app.json(&format!("{api}/report")).await;
        assert_eq!(crate::support::named(&report["systems"], "name", "udpipe-swap")["scores"]["las"]["percent"], 90.07);
        app.multipart(&format!("{api}/gold"), parts, fields).await.expect(422);
    }
}

#[tokio::test]
async fn pages_survive_settings_that_leave_nothing() {
    let app = TestApp::new().await;
    app.form("/demo", "").await.expect(303);
    for page in PAGES {
        app.get(&format!("/c/demo{page}{}only=form%3Dnone&preset=ud", if page.contains('?') { '&' } else { '?' }))
            .await
            .expect(200);
    }
    app.get("/api/v1/comparisons/demo/report.html?only=form%3Dnone").await.expect(200);
}

#[tokio::test]
async fn a_search_that_names_the_ensemble_shows_its_tree() {
    let app = TestApp::new().await;
    app.form("/demo", "").await.expect(303);
    for (query, is_shown) in [
        ("wrong(ensemble)", true),
        ("not+right(+ensemble+,uas)", true),
        ("ensemble.label=obl", true),
        ("agree(udpipe-swap,ensemble)", true),
        ("wrong(any)", false),
        ("form=%22(ensemble,%22", false),
    ] {
        let page = app.get(&format!("/c/demo/sentences/1?q={query}")).await.expect(200);
        assert_eq!(page.text().contains("<bdi>ensemble</bdi>"), is_shown, "{query}");
    }
}
