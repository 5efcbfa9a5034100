//! What a task's links must never reach, and what happens when its owner gives gold away.

use parselens::web::Options;
use parselens::web::routes::{self, Access};
use parselens_core::formats::InputFile;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Reply, TestApp, conllu, items, named};
use crate::tasks::{GOLD, hand_in, task};

/// Everything that a task's link reaches, as text, with the ids and times that differ between two tasks left out.
async fn walk(gold: &str, rules: &Value, tries: &[InputFile]) -> String {
    let app =
        TestApp::start(TempDir::new().unwrap(), Options { requests_per_second: 0, ..Options::new(true) }, |_| {}).await;
    let created = app.upload(&[InputFile::new("MARKED.conllu", gold)], &[("name", "MARKED")]).await.expect(201).json();
    let comparison = created["id"].as_str().unwrap();
    let token = format!("Bearer {}", created["edit_token"].as_str().unwrap());
    let owner = [("content-type", "application/json"), ("authorization", &token)];
    let made = app.send("POST", &format!("/api/v1/comparisons/{comparison}/tasks"), &owner, rules.to_string()).await;
    let id = made.expect(201).json()["id"].as_str().unwrap().to_owned();
    hand_in(&app, &id, "other", &InputFile::new("MARKED.conllu", gold), None).await.expect(201);

    let mut replies = Vec::new();
    let mut entry = None;
    for file in tries {
        let reply = hand_in(&app, &id, "own", file, entry.as_ref()).await;
        entry = reply.json().get("token").cloned().or(entry);
        replies.extend([reply, app.multipart(&format!("/t/{id}"), &[("system", file)], &[("name", "gold")]).await]);
    }
    let entry = entry.unwrap().as_str().unwrap().to_owned();
    let bearer = format!("Bearer {entry}");
    let cookie = format!("parselens-entry={entry}; parselens-browser={entry}");
    let headers = [("authorization", bearer.as_str()), ("cookie", &cookie), ("content-type", "application/json")];
    for route in routes::all().into_iter().filter(|route| route.path.contains('{') || route.path == "/") {
        let path = ["{id}", "{link}", "{task}"].iter().fold(route.path.clone(), |path, name| path.replace(name, &id));
        let path = path.replace("{name}", "other").replace("{n}", "1").replace(['{', '}'], "");
        for query in ["", "?n=2&check=true"] {
            let reply = app.send(route.method.as_str(), &format!("{path}{query}"), &headers, "{}").await;
            assert!(route.access == Access::Anyone || reply.status >= 400, "{path}");
            replies.push(reply);
        }
    }
    let text = |reply: &Reply| format!("{} {:?} {}\n", reply.status, reply.headers.get("location"), reply.text());
    let all: String = replies.iter().map(text).collect();
    assert!(!all.contains(comparison) && !all.contains("MARKED"), "{rules}: {all}");
    regex::Regex::new(r"[0-9a-f]{32}|\d+ \w+ \d+, \d\d:\d\d|[\d-]+T[\d:]+Z").unwrap().replace_all(&all, "").into_owned()
}

/// Two golds with the same blind input must give the same of everything, and no trace of their marked columns.
#[tokio::test]
async fn no_route_gives_gold_away_to_a_tasks_link() {
    let marked = |trees: &str| {
        let mut file = String::new();
        for sentence in trees.split(" | ") {
            file += "# sent_id = MARKED\n# note = MARKED\n";
            for (id, word) in (1..).zip(sentence.split(' ')) {
                let [form, head, label] = word.split('/').collect::<Vec<_>>()[..] else { panic!("{word}") };
                let (form, space) = form.strip_suffix('+').map_or((form, ""), |form| (form, "SpaceAfter=No|"));
                file += &format!(
                    "{id}\t{form}\tMARKED\tMARKED\tMARKED\tMARKED=1\t{head}\tMARKED{label}\t{head}:MARKED\t{space}MARKED\n"
                );
            }
            file += "\n";
        }
        file
    };
    let gold = "We/2/a left/0/b | Cats/2/c chase/0/b mice/2/d";
    let tries = [
        conllu("whole", "We/0/x left/1/y | Cats/0/x chase/1/y mice/1/y"),
        conllu("resplit", "Weleft/0/x Cats/1/x chase/1/y mi/1/y ce/4/z"),
        conllu("short", "We/2/x left/1/y"),
        conllu("altered", "We/0/x left/1/y | Cats/0/x chose/1/y mice/1/y"),
        InputFile::new("broken", "1\tWe\tx\n"),
    ];
    for (more, other) in [
        (json!({}), "We/0/e left/1/f | Cats/3/g chase/3/b mice/0/d"),
        (json!({"leaderboard": "anonymous", "tries": 3}), "We/0/e left/1/f | Cats/3/g chase/3/b mice/0/d"),
        (json!({"answer": "attach"}), "We/0/e left/1/f | Cats/3/g chase/3/b mice/0/d"),
        (json!({"answer": "label"}), "We/2/e left/0/f | Cats/2/g chase/0/b mice/2/h"),
        (json!({"input": "text"}), "We/0/a le+/1/b ft/1/b Cats/1/c | chase/0/b mice/1/d"),
    ] {
        let mut rules = json!({"settings": "only=label!=MARKEDx&map=x=MARKEDa"});
        rules.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let seen = [walk(&marked(gold), &rules, &tries).await, walk(&marked(other), &rules, &tries).await];
        assert!(seen[0].contains("chose") && seen[0].contains("Cats"));
        assert_eq!(seen[0].lines().zip(seen[1].lines()).find(|(one, other)| one != other), None, "{rules}");
    }
}

#[tokio::test]
async fn a_part_is_told_and_the_rest_gives_the_mark() {
    let app = TestApp::new().await;
    let trees = |is_wrong: &dyn Fn(usize) -> bool| {
        let sentence = |index| format!("go{index}/0/root home/1/{}", if is_wrong(index) { "obj" } else { "obl" });
        conllu("trees", &(0..10).map(sentence).collect::<Vec<_>>().join(" | "))
    };
    let (_, id) = task(&app, &[trees(&|_| false)], json!({"feedback": "part"})).await;
    let path = format!("/api/v1/tasks/{id}");
    let mut is_told = Vec::new();
    for number in 0..10 {
        let receipt = hand_in(&app, &id, &number.to_string(), &trees(&|index| index == number), None).await.json();
        assert!(receipt["score"] == 100.0 || receipt["score"] == 83.33, "{receipt}");
        is_told.push(receipt["score"] != 100.0);
    }
    assert_eq!(is_told.iter().filter(|&&is_told| is_told).count(), 3);
    hand_in(&app, &id, "perfect", &trees(&|_| false), None).await.expect(201);
    // It has the best mark, and yet comes last of those with its part score.
    assert_eq!(app.json(&path).await["leaderboard"][7]["name"], "perfect");

    let closed = app.send_json("PATCH", &path, json!({"state": "closed"})).await.json();
    for (number, is_told) in is_told.into_iter().enumerate() {
        let mark = &named(&closed["leaderboard"], "name", &number.to_string())["score"];
        assert_eq!(*mark, if is_told { 100.0 } else { 92.86 });
    }
}

#[tokio::test]
async fn raw_text_is_refused_where_gold_lacks_its_spacing() {
    let app = TestApp::new().await;
    let spaced = conllu("gold", "We/2/nsubj left/0/root ./2/punct");
    let with_text = InputFile::new("gold", [b"# text = We left.\n", &spaced.bytes[..]].concat());
    for (gold, status) in [(spaced, 422), (with_text, 201)] {
        let (_, api) = app.create(&[gold]).await;
        app.send_json("POST", &format!("{api}/tasks"), json!({"input": "text"})).await.expect(status);
    }
}

#[tokio::test]
async fn giving_gold_away_asks_first_and_flags_later_tries() {
    let file = conllu("out", GOLD);
    for way in ["reopening", "practice", "a link", "another task", "a copy", "a task with the heads"] {
        let app = TestApp::new().await;
        let (api, id) = task(&app, &[conllu("gold", GOLD)], json!({})).await;
        let page = api.replace("/api/v1/comparisons", "/c");
        let (copy, _) = app.create(&[conllu("gold", GOLD.split(" | ").next().unwrap())]).await;
        let (unrelated, _) = app.create(&[conllu("gold", "Go/0/root")]).await;
        app.form(&format!("{unrelated}/links"), "purpose=attach").await.expect(303);
        hand_in(&app, &id, "Early", &file, None).await.expect(201);
        let (path, form) = match way {
            "reopening" => {
                app.form(&format!("{page}/tasks/{id}/state"), "state=closed").await.expect(303);
                (format!("{page}/tasks/{id}/state"), "state=open")
            }
            "practice" => (format!("{page}/tasks/{id}"), "feedback=diff"),
            "a link" => (format!("{page}/links"), "purpose=embed&sentence=2"),
            "another task" => (format!("{page}/tasks"), "answer=file&feedback=totals"),
            "a copy" => (format!("{copy}/links"), "purpose=attach"),
            _ => (format!("{page}/tasks"), "answer=label&feedback=none"),
        };
        assert!(app.form(&path, form).await.expect(200).text().contains("will be flagged"), "{way}");
        hand_in(&app, &id, "Unharmed", &file, None).await.expect(if way == "reopening" { 403 } else { 201 });
        app.form(&path, &format!("{form}&agreed=true")).await.expect(303);
        hand_in(&app, &id, "Late", &file, None).await.expect(201);
        for entry in items(&app.json(&format!("/api/v1/tasks/{id}/entries")).await["items"]) {
            assert_eq!(entry["is_flagged"], entry["name"] == "Late", "{way}: {entry}");
        }
        assert!(app.get(&format!("{page}/tasks/{id}")).await.text().contains("1 of the marks is"), "{way}");
        assert!(app.get(&format!("/api/v1/tasks/{id}/marks")).await.text().contains("After gold was given away"));
    }
}

#[tokio::test]
async fn an_earlier_exercise_and_a_told_part_give_gold_away_too() {
    let app = TestApp::new().await;
    let sentences: Vec<String> = (0..10).map(|number| format!("We/2/nsubj saw{number}/0/root")).collect();
    let gold = [conllu("gold", &sentences.join(" | "))];
    let (api, marked) = task(&app, &gold, json!({})).await;
    let part = app.send_json("POST", &format!("{api}/tasks"), json!({"feedback": "part"})).await.expect(201).json();
    assert_eq!(part["gives_away"], json!([marked]));

    let (page, _) = app.create(&[conllu("gold", GOLD)]).await;
    app.form(&format!("{page}/links"), "purpose=attach").await.expect(303);
    let (copy, _) = app.create(&[conllu("gold", GOLD)]).await;
    let asked = app.form(&format!("{copy}/tasks"), "answer=file&feedback=none").await.expect(200);
    assert!(asked.text().contains("that you made earlier"));
}

#[tokio::test]
async fn a_strangers_copy_of_the_sentences_flags_nobody() {
    let app = TestApp::start(TempDir::new().unwrap(), Options::new(true), |_| {}).await;
    let post = async |made: &Value, rest: &str, body: &'static str| {
        let token = format!("Bearer {}", made["edit_token"].as_str().unwrap());
        let path = format!("/api/v1/comparisons/{}{rest}", made["id"].as_str().unwrap());
        let headers = [("content-type", "application/json"), ("authorization", &token)];
        app.send("POST", &path, &headers, body).await.expect(201).json()
    };
    let teachers = app.upload(&[conllu("gold", GOLD)], &[]).await.json();
    let strangers = app.upload(&[conllu("gold", GOLD)], &[]).await.json();
    let task = post(&teachers, "/tasks", "{}").await;
    assert_eq!(post(&strangers, "/links", r#"{"purpose": "attach"}"#).await["gives_away"], json!([]));
    assert_eq!(post(&teachers, "/links", r#"{"purpose": "attach"}"#).await["gives_away"], json!([task["id"]]));
}
