//! A task's entries as systems of its comparison, and their tries.

use parselens_core::formats::{InputFile, Limits};
use serde_json::{Value, json};

use crate::support::{TestApp, conllu, items, named};
use crate::tasks::{GOLD, hand_in, task};
use parselens::app::tasks::{Given, HandIn, Participant};

fn flawed() -> InputFile {
    conllu("out", &GOLD.replace("mice/2", "mice/1"))
}

async fn systems(app: &TestApp, api: &str) -> Vec<String> {
    let name = |system: &Value| system["name"].as_str().unwrap().to_owned();
    items(&app.json(api).await["systems"]).iter().map(name).collect()
}

#[tokio::test]
async fn every_try_is_kept_and_an_earlier_one_can_count_again() {
    let app = TestApp::new().await;
    let perfect = conllu("out", GOLD);
    let (api, id) = task(&app, &[conllu("gold", GOLD)], json!({})).await;
    let entry = format!("/api/v1/tasks/{id}/entries/Ann");
    let token = hand_in(&app, &id, "Ann", &perfect, None).await.json()["token"].clone();
    hand_in(&app, &id, "Ann", &flawed(), Some(&token)).await.expect(201);
    let mark = async || {
        let mark = app.json(&format!("/api/v1/tasks/{id}/entries")).await["items"][0]["score"].clone();
        assert_eq!(app.json(&format!("{api}/report")).await["systems"][0]["scores"]["las"]["percent"], mark);
        mark
    };
    assert_eq!(mark().await, 80.0);
    assert_eq!(app.get(&format!("{entry}/tries/1")).await.bytes, perfect.bytes);

    app.send("POST", &format!("{entry}/tries/3/restore"), &[], "").await.expect(404);
    app.send("POST", &format!("{entry}/tries/1/restore"), &[], "").await.expect(204);
    assert_eq!(mark().await, 100.0);
    assert_eq!(app.get(&entry).await.bytes, perfect.bytes);
    hand_in(&app, &id, "Ann", &flawed(), Some(&token)).await.expect(201);
    let tries = app.json(&format!("{entry}/tries")).await;
    let tries = items(&tries["items"]).iter().map(|one| json!([one["number"], one["score"], one["counts"]]));
    assert_eq!(Value::from_iter(tries), json!([[3, 80.0, true], [2, 80.0, false], [1, 100.0, false]]));
}

#[tokio::test]
async fn a_hand_in_undoes_nothing_of_the_owners() {
    let app = TestApp::with("", Limits { systems: 3, ..Limits::DEFAULT }).await;
    let (api, id) = task(&app, &[conllu("gold", GOLD)], json!({})).await;
    let token = hand_in(&app, &id, "Ann", &flawed(), None).await.json()["token"].clone();
    hand_in(&app, &id, "Bo", &flawed(), None).await.expect(201);
    let edit = json!({"name": "Anna", "words_per_second": 50.0});
    app.send_json("PATCH", &format!("{api}/systems/Ann"), edit).await.expect(200);
    let tag = json!({"sentence": 2, "category": "odd", "system": "Anna"});
    app.send_json("POST", &format!("{api}/tags"), tag).await.expect(201);
    app.send_json("PATCH", &api, json!({"settings": "only=wrong(Bo)"})).await.expect(200);
    crate::downstream::finish(&app, &api, "").await;
    let roles = app.json(&format!("{api}/roles")).await;

    let better = async |number: usize| {
        hand_in(&app, &id, &format!("Better {number}"), &conllu("out", GOLD), None).await.expect(201);
    };
    let rename = async {
        for number in 0..20 {
            app.send_json("PATCH", &api, json!({"name": format!("Name {number}")})).await.expect(200);
        }
    };
    tokio::join!(futures_util::future::join_all((0..20).map(better)), rename);
    hand_in(&app, &id, "Ann", &conllu("out", &GOLD.replace("We/2", "We/0")), Some(&token)).await.expect(201);

    let shown = systems(&app, &api).await;
    assert!(shown[..2] == ["Anna", "Bo"] && shown.len() == 3, "{shown:?}");
    assert_eq!(named(&app.json(&api).await["systems"], "name", "Anna")["words_per_second"], 50.0);
    app.get(&api.replace("/api/v1/comparisons", "/c")).await.expect(200);
    app.send("DELETE", &format!("/api/v1/tasks/{id}/entries/Bo"), &[], "").await.expect(422);
    let later = app.json(&format!("{api}/roles")).await;
    assert_eq!(later["systems"], roles["systems"]);
    assert!(later["job"]["state"] == "done" && later["job"]["is_outdated"] == true, "{}", later["job"]);

    crate::downstream::finish(&app, &api, "").await;
    let anew = app.json(&format!("{api}/roles")).await;
    assert_eq!(anew["job"]["is_outdated"], false);
    assert_eq!(items(&anew["systems"]).len(), items(&roles["systems"]).len() + 1);
}

#[tokio::test]
async fn a_comparison_shows_one_tasks_entries_at_a_time() {
    let app = TestApp::new().await;
    let (api, first) = task(&app, &[conllu("gold", GOLD), conllu("parser", GOLD)], json!({})).await;
    hand_in(&app, &first, "Ann", &flawed(), None).await.expect(201);
    let second = app.send_json("POST", &format!("{api}/tasks"), json!({})).await.json();
    assert_eq!(systems(&app, &api).await, ["parser", "Ann"]);
    let tag = json!({"sentence": 2, "category": "odd", "system": "Ann"});
    app.send_json("POST", &format!("{api}/tags"), tag).await.expect(201);
    hand_in(&app, second["id"].as_str().unwrap(), "Bo", &flawed(), None).await.expect(201);
    assert_eq!(systems(&app, &api).await, ["parser", "Bo"]);
    assert_eq!(app.json(&format!("{api}/tags")).await["items"][0]["system"], "Ann");
    let results = format!("{}/tasks/{first}", api.replace("/api/v1/comparisons", "/c"));
    app.form(&format!("{results}/open"), "").await.expect(303);
    assert_eq!(systems(&app, &api).await, ["parser", "Ann"]);
}

#[tokio::test]
async fn tries_count_against_the_comparisons_limit() {
    let file = flawed();
    let app = TestApp::with("", Limits { comparison_bytes: 8 * file.bytes.len(), ..Limits::DEFAULT }).await;
    let (api, id) = task(&app, &[conllu("gold", GOLD)], json!({})).await;
    let mut statuses = Vec::new();
    for number in 0..30 {
        statuses.push(hand_in(&app, &id, &format!("Team {number}"), &file, None).await.status);
    }
    statuses.dedup();
    assert_eq!(statuses, [201, 413]);
    assert!((1..8).contains(&systems(&app, &api).await.len()));
}

#[tokio::test]
async fn a_try_that_is_marked_after_a_later_one_does_not_replace_it() {
    let app = TestApp::new().await;
    let (_, id) = task(&app, &[conllu("gold", GOLD)], json!({})).await;
    let participant = Participant::new(&id).unwrap();
    let now = jiff::Timestamp::now();
    for (arrived_at, file) in [(now, conllu("out", GOLD)), (now - jiff::SignedDuration::from_millis(1), flawed())] {
        let sent = HandIn { name: "Ann".to_owned(), arrived_at, given: Given::File(file, Default::default()) };
        let known = app.site.app.participant(&id, Some(&participant.token)).await.unwrap().unwrap();
        app.site.app.hand_in(&id, &known, sent).await.unwrap();
    }
    let entry = &app.json(&format!("/api/v1/tasks/{id}/entries")).await["items"][0];
    assert_eq!(json!([entry["score"], entry["tries"]]), json!([100.0, 2]));
}
