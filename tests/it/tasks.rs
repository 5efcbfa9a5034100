//! Tasks through the API: their rules, tries and marks.

use parselens::web::Options;
use parselens_core::formats::InputFile;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Reply, TestApp, conllu, demo, form_data, items, named};

pub const GOLD: &str = "We/2/nsubj:pass left/0/root | Cats/2/nsubj chase/0/root mice/2/obj";

pub async fn hand_in(app: &TestApp, task: &str, name: &str, file: &InputFile, token: Option<&Value>) -> Reply {
    let bearer = token.map(|token| format!("Bearer {}", token.as_str().unwrap()));
    let headers: Vec<_> = [("content-type", TestApp::FORM_DATA)]
        .into_iter()
        .chain(bearer.as_deref().map(|value| ("authorization", value)))
        .collect();
    app.send(
        "POST",
        &format!("/api/v1/tasks/{task}/submissions"),
        &headers,
        form_data(&[("system", file)], &[("name", name)]),
    )
    .await
}

/// The comparison's path in the API, and the task's id.
pub async fn task(app: &TestApp, files: &[InputFile], rules: Value) -> (String, String) {
    let (_, api) = app.create(files).await;
    let created = app.send_json("POST", &format!("{api}/tasks"), rules).await.expect(201).json();
    (api, created["id"].as_str().unwrap().to_owned())
}

#[tokio::test]
async fn an_entry_is_never_given_out_as_a_parsers_tree() {
    let app = TestApp::new().await;
    let files = [conllu("gold", GOLD), conllu("parser", &GOLD.replace("mice/2", "mice/1"))];
    let (api, id) = task(&app, &files, json!({"feedback": "totals"})).await;
    hand_in(&app, &id, "Ann", &conllu("out", &GOLD.replace("nsubj:pass", "obj")), None).await.expect(201);
    let link = app.send_json("POST", &format!("{api}/links"), json!({"purpose": "find-error"})).await;
    assert_eq!(link.expect(201).json()["sentences"], 1);
}

#[tokio::test]
async fn a_new_tasks_form_leaves_the_leaderboard_to_how_it_is_answered() {
    for (answer, is_shown) in [("file", true), ("label", false)] {
        let app = TestApp::new().await;
        let (page, _) = app.create(&[conllu("gold", GOLD)]).await;
        let address = format!("{page}/tasks");
        let form = app.get(&address).await.expect(200);
        assert!(form.text().contains(r#"<option value="" selected>Shown for files"#), "{}", form.text());
        let fields = format!("answer={answer}&feedback=none&leaderboard=");
        let made = app.send("POST", &address, &[("content-type", "application/x-www-form-urlencoded")], fields).await;
        let id = made.expect(303).header("location").rsplit('/').next().unwrap().to_owned();
        assert_eq!(app.get(&format!("/t/{id}")).await.expect(200).text().contains("<h2>Leaderboard"), is_shown);
    }
}

#[tokio::test]
async fn what_is_told_is_the_mark_and_the_comparisons_score() {
    let app = TestApp::new().await;
    let (api, id) =
        task(&app, &[conllu("gold", GOLD)], json!({"settings": "labels=universal", "tries": 2, "feedback": "totals"}))
            .await;
    let bare = GOLD.replace(":pass", "");
    let worse = conllu("out", &GOLD.replace("mice/2", "mice/1"));
    let first = hand_in(&app, &id, "=Team 1", &worse, None).await.expect(201).json();
    assert_eq!((&first["score"], &first["tries_left"]), (&json!(80.0), &json!(1)));
    let other = hand_in(&app, &id, "Team 2", &worse, None).await.expect(201).json();
    for token in [None, Some(&other["token"])] {
        hand_in(&app, &id, "=team  1", &worse, token).await.expect(403);
        hand_in(&app, &id, "=Te\u{200b}am 1", &worse, token).await.expect(403);
    }
    hand_in(&app, &id, "Taem 2", &worse, Some(&other["token"])).await.expect(403);

    let input = InputFile::new("input.conllu", app.get(&format!("/api/v1/tasks/{id}/input")).await.expect(200).bytes);
    let unlabelled = conllu("heads", "We/2/_ left/0/_ | Cats/2/_ chase/0/_ mice/2/_");
    for refused in [input, conllu("other", &GOLD.replace("mice", "rats")), unlabelled] {
        let problem = hand_in(&app, &id, "=Team 1", &refused, Some(&first["token"])).await.expect(422).json();
        assert!(!problem["detail"].as_str().unwrap().contains("gold"), "{problem}");
        assert!(problem["file"] == refused.name && !problem["advice"].as_str().unwrap().contains("--"), "{problem}");
    }
    assert_eq!(
        hand_in(&app, &id, "", &conllu("out", &bare), Some(&first["token"])).await.expect(201).json()["score"],
        100.0
    );
    hand_in(&app, &id, "=Team 1", &worse, Some(&first["token"])).await.expect(403);

    let app = app.restart().await;
    let board = json!([{"name": "=Team 1", "score": 100.0}, {"name": "Team 2", "score": 80.0}]);
    assert_eq!(app.json(&format!("/api/v1/tasks/{id}")).await["leaderboard"], board);
    let marks = app.get(&format!("/api/v1/tasks/{id}/marks")).await;
    assert!(marks.text().contains("\n'=Team 1,100,5,5,2,") && marks.text().contains("\nTeam 2,80,4,5,1,"));
    let report = app.json(&format!("{api}/report?labels=universal")).await;
    assert_eq!(named(&report["systems"], "name", "=Team 1")["scores"]["las"]["percent"], 100.0);

    app.send_json("PATCH", &format!("/api/v1/tasks/{id}"), json!({"metric": "uas"})).await.expect(422);
    app.send("DELETE", &format!("{api}/systems/Team%202"), &[], "").await.expect(422);
    app.send("DELETE", &format!("/api/v1/tasks/{id}/entries/Team%202"), &[], "").await.expect(204);
    app.send("DELETE", &format!("/api/v1/tasks/{id}"), &[], "").await.expect(204);
    assert_eq!(items(&app.json(&api).await["systems"]).len(), 1);
}

#[tokio::test]
async fn the_rules_decide_what_is_taken_and_told() {
    let app = TestApp::new().await;
    let file = conllu("out", &GOLD.replace("mice/2", "mice/1"));
    let (api, id) = task(&app, &[conllu("gold", GOLD)], json!({"feedback": "none", "leaderboard": "hidden"})).await;
    let path = format!("/api/v1/tasks/{id}");
    let change = async |changes: Value| app.send_json("PATCH", &path, changes).await.expect(200).json();
    let told = hand_in(&app, &id, "Team 1", &file, None).await.expect(201).json();
    assert!(told.get("score").is_none() && items(&app.json(&path).await["leaderboard"]).is_empty());
    assert_eq!(change(json!({"leaderboard": "anonymous"})).await["leaderboard"], json!([]));
    assert_eq!(
        change(json!({"state": "closed"})).await["leaderboard"],
        json!([{"name": "Participant 1", "score": 80.0}])
    );
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(3);
    change(json!({"state": "open", "deadline": soon.to_string()})).await;
    tokio::time::sleep(std::time::Duration::from_millis(3100)).await;
    for (changes, status) in [
        (json!({}), 403),
        (json!({"deadline": null, "state": "closed"}), 403),
        (json!({"state": "open", "feedback": "diff"}), 201),
    ] {
        change(changes).await;
        let reply = hand_in(&app, &id, "Team 1", &file, Some(&told["token"])).await.expect(status);
        assert!(status == 403 || reply.json()["diff"][0]["gold"] == json!({"head": 2, "label": "obj"}));
        app.get(&format!("{path}/answers")).await.expect(403);
    }
    change(json!({"state": "revealed"})).await;
    assert_eq!(app.get(&format!("{path}/answers")).await.bytes, conllu("gold", GOLD).bytes);

    for rules in [
        json!({"tries": 0}),
        json!({"deadline": "tomorrow"}),
        json!({"deadline": "2001-01-01T00:00:00+01:00"}),
        json!({"feedback": "part"}),
        json!({"answer": "attach", "metric": "las"}),
        json!({"answer": "label", "input": "text"}),
        json!({"answer": "find-error"}),
        json!({"metric": "elas"}),
        json!({"settings": "only=wrong(any)"}),
        json!({"colour": "red"}),
        json!({"roster": ["Ann", "a\u{200b}nn "]}),
        json!({"roster": ["gold"]}),
    ] {
        assert_eq!(app.send_json("POST", &format!("{api}/tasks"), rules.clone()).await.status, 422, "{rules}");
    }
}

#[tokio::test]
async fn anonymous_numbers_follow_the_first_hand_in_and_not_the_rank_or_the_name() {
    let app = TestApp::new().await;
    let gold = [conllu("gold", GOLD)];
    let one_wrong = GOLD.replace("mice/2", "mice/1");
    let two_wrong = GOLD.replace("We/2/nsubj:pass left/0/root", "We/0/root left/1/dep");
    let three_wrong = two_wrong.replace("mice/2", "mice/1");

    // Another task's entries take up no numbers.
    let (_, earlier) = task(&app, &gold, json!({})).await;
    hand_in(&app, &earlier, "Elsewhere", &conllu("out", GOLD), None).await.expect(201);

    let (_, id) = task(&app, &gold, json!({"leaderboard": "anonymous", "feedback": "totals"})).await;
    let path = format!("/api/v1/tasks/{id}");
    let first = hand_in(&app, &id, "Zebras", &conllu("out", &two_wrong), None).await.expect(201).json();
    hand_in(&app, &id, "Moles", &conllu("out", &one_wrong), None).await.expect(201);
    hand_in(&app, &id, "Adders", &conllu("out", &three_wrong), None).await.expect(201);
    assert_eq!(
        app.json(&path).await["leaderboard"],
        json!([
            {"name": "Participant 2", "score": 80.0},
            {"name": "Participant 1", "score": 60.0},
            {"name": "Participant 3", "score": 40.0}
        ])
    );

    hand_in(&app, &id, "Zebras", &conllu("out", GOLD), Some(&first["token"])).await.expect(201);
    assert_eq!(
        app.json(&path).await["leaderboard"],
        json!([
            {"name": "Participant 1", "score": 100.0},
            {"name": "Participant 2", "score": 80.0},
            {"name": "Participant 3", "score": 40.0}
        ])
    );
    app.send("DELETE", &format!("{path}/entries/Moles"), &[], "").await.expect(204);
    let page = app.get(&format!("/t/{id}")).await.expect(200);
    assert!(page.text().contains("Participant 3"));
    for name in ["Zebras", "Moles", "Adders"] {
        assert!(!page.text().contains(name), "{name}");
    }
}

#[tokio::test]
async fn the_form_starts_from_the_stored_settings() {
    let app = TestApp::new().await;
    let (page, api) = app.create(&[conllu("gold", GOLD)]).await;
    app.send_json("PATCH", &api, json!({"settings": "preset=ud&words=no-upos-punct"})).await.expect(200);
    for query in ["", "?answer=label"] {
        let form = app.get(&format!("{page}/tasks{query}")).await;
        assert!(
            ["ud", "no-upos-punct"].iter().all(|choice| form.text().contains(&format!("value=\"{choice}\" selected")))
        );
    }
}

#[tokio::test]
async fn every_arc_that_needs_a_label_asks_for_one() {
    let app = TestApp::new().await;
    let (_, id) = task(&app, &[conllu("gold", GOLD)], json!({"answer": "label"})).await;
    assert_eq!(app.get(&format!("/t/{id}?n=2")).await.text().matches(">+</text>").count(), 3);
}

#[tokio::test]
async fn the_built_in_parser_reads_a_tasks_input() {
    let app = TestApp::new().await;
    let folder = tempfile::TempDir::new().unwrap();
    let (_, id) = task(&app, &crate::support::demo()[..1], json!({"feedback": "totals"})).await;
    let input = folder.path().join("input.conllu");
    std::fs::write(&input, app.get(&format!("/api/v1/tasks/{id}/input")).await.bytes).unwrap();
    let parsed = crate::support::run(&["parse", crate::support::text(&input), "--from", "words"]);
    assert_eq!(parsed.status, 0, "{}", parsed.err);
    let receipt = hand_in(&app, &id, "Team 1", &InputFile::new("mine.conllu", parsed.out), None).await.expect(201);
    assert!(receipt.json()["score"].as_f64().unwrap() > 80.0);
}

#[tokio::test]
async fn the_editors_answers_are_marked_even_if_untouched() {
    let app = TestApp::new().await;
    let files = [conllu("gold", GOLD), conllu("parser", &GOLD.replace("mice/2", "mice/1"))];
    for (answer, work, untouched, worked) in [
        ("attach", "h1=2&h2=0&h3=3", "UAS <span class=\"score\">0.00", "40.00"),
        ("label", "l1=nsubj&l2=root&h1=0", "LAS <span class=\"score\">0.00", "40.00"),
        ("find-error", "h3=2", "LAS <span class=\"score\">80.00", "100.00"),
    ] {
        let page = format!("/t/{}", task(&app, &files, json!({"answer": answer, "feedback": "totals"})).await.1);
        for (name, state, told) in [("Student 1", "", untouched), ("Student 2", work, worked)] {
            let sent = app.multipart(&page, &[], &[("name", name), ("tree-2", state)]).await.expect(303);
            let cookie = [("cookie", sent.header("set-cookie").split(';').next().unwrap())];
            assert!(
                app.send("GET", &page, &cookie, "").await.text().contains(&format!("{told}</span>")),
                "{answer}: {name}"
            );
        }
    }
}

#[tokio::test]
async fn none_is_lost_of_many_at_once_and_the_comparison_shows_a_few() {
    let app = TestApp::start(TempDir::new().unwrap(), Options::new(true), |_| {}).await;
    let created = app.upload(&[conllu("gold", GOLD)], &[]).await.expect(201);
    let api = created.header("location");
    let token = format!("Bearer {}", created.json()["edit_token"].as_str().unwrap());
    let owner = [("content-type", "application/json"), ("authorization", &token)];
    let id = app.send("POST", &format!("{api}/tasks"), &owner, "{}").await.expect(201).json()["id"]
        .as_str()
        .unwrap()
        .to_owned();
    let perfect = conllu("out", GOLD);
    let flawed = conllu("out", &GOLD.replace("mice/2", "mice/1"));
    let send = async |number: usize| {
        let file = if number % 500 < 497 { &flawed } else { &perfect };
        hand_in(&app, &id, &format!("Team {}", number % 500), file, None).await.status
    };
    let statuses = futures_util::future::join_all((0..510).map(send)).await;
    assert_eq!([201, 403].map(|status| statuses.iter().filter(|&&answered| answered == status).count()), [500, 10]);

    let entries = app.send("GET", &format!("/api/v1/tasks/{id}/entries"), &owner, "").await.expect(200).json();
    assert!(entries["total"] == 500 && items(&entries["items"]).iter().all(|entry| entry["tries"] == 1));
    app.get(&format!("{api}/report")).await.expect(401);
    let report = app.send("GET", &format!("{api}/report"), &owner, "").await.json();
    assert!(
        items(&report["systems"]).len() == 8
            && named(&report["systems"], "name", "Team 499")["scores"]["las"]["percent"] == 100.0
    );
    let page = format!("{}/tasks/{id}", created.json()["url"].as_str().unwrap());
    let results = app.send("GET", &page, &owner, "").await.expect(200);
    assert!(["500 teams have", ">497<", "show 8 of the 500"].iter().all(|part| results.text().contains(part)));
    assert!(!["McNemar", "oracle", "parser"].iter().any(|word| results.text().contains(word)));
    app.send("POST", &format!("{page}/shown"), &owner, "entry=3&entry=40").await.expect(303);
    assert_eq!(items(&app.send("GET", api, &owner, "").await.json()["systems"]).len(), 2);
}

#[tokio::test]
async fn a_private_link_restores_the_right_until_it_is_replaced() {
    let app = TestApp::start(TempDir::new().unwrap(), Options::new(true), |_| {}).await;
    let cookie = |reply: &Reply| reply.header("set-cookie").split(';').next().unwrap().to_owned();
    for start in ["/c", "/s"] {
        let created = app.multipart(start, &[("gold", &demo()[0]), ("system", &demo()[1])], &[]).await.expect(303);
        let page = created.header("location");
        let first = cookie(&created);
        let replace = async |browser: &str| app.send("POST", &format!("{page}/key"), &[("cookie", browser)], "").await;
        let link = replace(&first).await.expect(303).header("location").to_owned();
        let second = cookie(&app.get(&link).await.expect(200));
        let new = replace(&second).await.expect(303);
        app.get(&link).await.expect(403);
        replace(&first).await.expect(403);
        app.get(new.header("location")).await.expect(200);
    }
}

#[tokio::test]
async fn a_task_in_the_editor_hides_the_marks_and_ignores_subtypes() {
    let app = TestApp::new().await;
    let (_, id) = task(&app, &[conllu("gold", GOLD)], json!({"answer": "label"})).await;
    let rules = app.json(&format!("/api/v1/tasks/{id}")).await;
    assert!(rules["leaderboard_shows"] == "hidden" && rules["settings"].as_str().unwrap().contains("labels=universal"));
}

#[tokio::test]
async fn with_a_roster_only_its_links_hand_in() {
    let app = TestApp::new().await;
    let file = conllu("out", GOLD);
    let (_, id) = task(&app, &[conllu("gold", GOLD)], json!({"roster": ["Ann", "Bo"], "tries": 1})).await;
    let path = format!("/api/v1/tasks/{id}");
    let links = app.json(&format!("{path}/roster")).await["items"].clone();
    let unlisted = app.send_json("POST", &format!("{path}/tokens"), json!({})).await.expect(201).json();
    for (name, token) in
        [("Ann", None), ("Cy", None), ("Ann", Some(&unlisted["token"])), ("Ann", Some(&links[1]["token"]))]
    {
        hand_in(&app, &id, name, &file, token).await.expect(403);
    }
    assert_eq!(hand_in(&app, &id, "", &file, Some(&links[0]["token"])).await.expect(201).json()["name"], "Ann");
    hand_in(&app, &id, "", &file, Some(&links[0]["token"])).await.expect(403);
    for public in [path.clone(), format!("/t/{id}")] {
        let text = app.get(&public).await.text().to_owned();
        assert!(!text.contains("Bo") && !text.contains(links[1]["token"].as_str().unwrap()), "{text}");
    }

    // Those who stay on it keep their links, even when their entry is removed.
    let changed = app.send_json("PATCH", &path, json!({"roster": ["Cy", "Ann"]})).await.expect(200).json();
    assert_eq!(changed["roster"][1]["token"], links[0]["token"]);
    hand_in(&app, &id, "Bo", &file, Some(&links[1]["token"])).await.expect(403);
    app.send("DELETE", &format!("{path}/entries/Ann"), &[], "").await.expect(204);
    for link in items(&changed["roster"]) {
        hand_in(&app, &id, "", &file, Some(&link["token"])).await.expect(201);
    }
}

#[tokio::test]
async fn a_token_comes_before_the_first_try_and_the_owner_can_replace_it() {
    let app = TestApp::new().await;
    let file = conllu("out", GOLD);
    let (_, id) = task(&app, &[conllu("gold", GOLD)], json!({})).await;
    let path = format!("/api/v1/tasks/{id}");
    let token = app.send_json("POST", &format!("{path}/tokens"), json!({})).await.expect(201).json()["token"].clone();
    hand_in(&app, &id, "Ann", &file, Some(&token)).await.expect(201);
    assert_eq!(hand_in(&app, &id, "Ann", &file, Some(&token)).await.expect(201).json()["tries"], 2);
    // A program may send some other secret with every request.
    let other = json!("0123456789abcdef0123456789abcdef");
    for name in ["Bo", "Cy"] {
        assert_ne!(hand_in(&app, &id, name, &file, Some(&other)).await.expect(201).json()["token"], other);
    }
    let new = app.send_json("POST", &format!("{path}/entries/Ann/token"), json!({})).await.expect(200).json();
    hand_in(&app, &id, "Ann", &file, Some(&token)).await.expect(403);
    assert_eq!(hand_in(&app, &id, "Ann", &file, Some(&new["token"])).await.expect(201).json()["tries"], 3);
}

#[test]
#[cfg(unix)]
fn stalled_tries_hold_up_nobody_behind_their_address() {
    use std::io::Read;

    use crate::support::server::Server;

    let folder = TempDir::new().unwrap();
    let server = Server::start(folder.path(), &["--hosted", "--timeout-seconds", "600"]);
    let gold = conllu("gold", GOLD);
    let made = server.multipart("/api/v1/comparisons", &[("gold", &gold)], &[]).unwrap().json();
    let token = format!("Bearer {}", made["edit_token"].as_str().unwrap());
    let headers = [("content-type", "application/json"), ("authorization", &token)];
    let request = format!("POST /api/v1/comparisons/{}/tasks", made["id"].as_str().unwrap());
    let task = server.send(&request, &headers, b"{}").unwrap().json();
    let path = format!("/api/v1/tasks/{}/submissions", task["id"].as_str().unwrap());
    let stall = |_| server.begin(&format!("POST {path}"), &[("content-type", TestApp::FORM_DATA)], 1000).unwrap();
    let stalled: Vec<_> = (0..20).map(stall).collect();
    for name in ["Ann", "Bo"] {
        server.multipart(&path, &[("system", &gold)], &[("name", name)]).unwrap().expect(201);
    }
    for mut stream in stalled {
        stream.set_nonblocking(true).unwrap();
        assert_eq!(stream.read(&mut [0]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
    }
}
