//! Work is never lost, and never goes to another person: Back, shared computers, lost replies and older tabs.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::class::{agree, attach, has_head};
use crate::support::browser::{Kind, Window};
use crate::support::server::Server;
use crate::support::{TestApp, conllu, eventually, form_data};

const TREES: &str = "We/2/nsubj left/0/root | Cats/2/nsubj chase/0/root mice/2/obj";

/// A server with one task in the editor.
struct Class {
    server: Server,
    _folder: TempDir,
    link: String,
    api: String,
    results: String,
}

impl Class {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let server = Server::start(folder.path(), &[]);
        let made = server.multipart("/api/v1/comparisons", &[("gold", &conllu("gold", TREES))], &[]).unwrap().json();
        let comparison = made["id"].as_str().unwrap();
        let rules = json!({"answer": "attach", "deadline": "2999-01-01T12:00:30Z"}).to_string();
        let request = format!("POST /api/v1/comparisons/{comparison}/tasks");
        let task = server.send(&request, &[("content-type", "application/json")], rules.as_bytes()).unwrap().json();
        let task = task["id"].as_str().unwrap();
        Self {
            server,
            _folder: folder,
            link: format!("/t/{task}"),
            api: format!("/api/v1/tasks/{task}"),
            results: format!("/c/{comparison}/tasks/{task}"),
        }
    }

    async fn window(&self, kind: Kind) -> Window {
        Window::of_kind(kind, format!("http://127.0.0.1:{}", self.server.port)).await
    }

    fn entry(&self) -> Value {
        self.server.get(&format!("{}/entries", self.api)).json()["items"][0].clone()
    }
}

async fn work_on(window: &Window, sentence: usize, arcs: &[(usize, usize)]) {
    window.click(&format!("a[data-number='{sentence}']")).await;
    window.shows(".work", &format!("Sentence {sentence} of")).await;
    window.find(".history:not([hidden])").await;
    for &arc in arcs {
        window.until("document.querySelector('.canvas').ariaBusy != 'true'").await;
        attach(window, &[arc]).await;
    }
}

async fn is_saved(window: &Window) {
    let key = "`parselens-unsent:${location.pathname}:${document.querySelector('.task').dataset.participant}`";
    window.until(&format!("localStorage.getItem({key}) == '{{}}'")).await;
}

async fn private_link(window: &Window) -> String {
    window.value(".private input").await
}

async fn back_keeps_the_newer_answers(kind: Kind) {
    let class = Class::new();
    let student = class.window(kind).await;
    student.go(&class.link).await;
    work_on(&student, 1, &[(1, 2), (2, 0)]).await;
    student.type_in(".hand-in [name=name]", "Ann").await;
    student.click(".hand-in button").await;
    agree(&student).await;
    student.shows(".receipt", "try 1").await;
    work_on(&student, 2, &[(1, 2), (2, 0), (3, 2)]).await;
    student.click(".hand-in button").await;
    student.shows(".receipt", "try 2").await;
    for _ in 0..2 {
        student.client.back().await.unwrap();
        student.shows(".receipt", "try 2").await;
        student.shows(".work", "2 finished").await;
    }
    student.click(".hand-in button").await;
    student.shows(".receipt", "try 3").await;
    assert_eq!(class.entry()["score"], 100.0);
    student.stop().await;
}

async fn back_after_starting_afresh_gives_nothing_away(kind: Kind) {
    let class = Class::new();
    let laptop = class.window(kind).await;
    laptop.go(&class.link).await;
    work_on(&laptop, 1, &[(1, 2), (2, 0)]).await;
    laptop.type_in(".hand-in [name=name]", "Ann").await;
    laptop.click(".hand-in button").await;
    agree(&laptop).await;
    laptop.shows(".receipt", "Ann").await;
    let link = private_link(&laptop).await;
    let key = link.rsplit('=').next().unwrap();
    laptop.go(&link).await;
    work_on(&laptop, 2, &[]).await;
    laptop.click_text("Start afresh").await;
    agree(&laptop).await;
    laptop.shows(".work", "0 finished").await;
    for _ in 0..4 {
        laptop.client.back().await.unwrap();
        laptop.shows(".work", "0 finished").await;
        let page = laptop.client.source().await.unwrap();
        assert!(!page.contains(key) && !page.contains("Ann"), "{page}");
    }
    laptop.client.clone().close().await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn back_in_chromium() {
    back_keeps_the_newer_answers(Kind::Chromium).await;
    back_after_starting_afresh_gives_nothing_away(Kind::Chromium).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Firefox and geckodriver"]
async fn back_in_firefox() {
    back_keeps_the_newer_answers(Kind::Firefox).await;
    back_after_starting_afresh_gives_nothing_away(Kind::Firefox).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn unfinished_work_follows_its_private_link_and_no_other() {
    let class = Class::new();
    let phone = class.window(Kind::Chromium).await;
    let shared = class.window(Kind::Chromium).await;
    phone.go(&class.link).await;
    work_on(&phone, 1, &[(1, 2)]).await;
    is_saved(&phone).await;

    // Someone leaves work that has not reached even the server.
    shared.go(&class.link).await;
    work_on(&shared, 2, &[(1, 3)]).await;
    is_saved(&shared).await;
    shared.command("Network.enable", json!({})).await;
    shared.command("Network.setBlockedURLs", json!({"urls": ["*/work"]})).await;
    attach(&shared, &[(3, 0)]).await;
    shared.shows(".unsaved", "has not reached the server").await;
    let others = private_link(&shared).await;
    shared.go(&private_link(&phone).await).await;
    shared.command("Network.setBlockedURLs", json!({"urls": []})).await;
    shared.shows("main", "someone's unfinished work").await;
    shared.click_text("It is mine").await;
    has_head(&shared, 1, "2").await;
    work_on(&shared, 2, &[]).await;
    is_saved(&shared).await;
    has_head(&shared, 1, "_").await;
    has_head(&shared, 3, "_").await;

    shared.go(&others).await;
    shared.click_text("It is mine").await;
    work_on(&shared, 2, &[]).await;
    has_head(&shared, 1, "3").await;
    has_head(&shared, 3, "0").await;
    shared.console_errors().await;
    for window in [phone, shared] {
        window.stop().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn a_lost_reply_locks_no_name() {
    let class = Class::new();
    let student = class.window(Kind::Chromium).await;
    student.go(&class.link).await;
    work_on(&student, 1, &[(1, 2), (2, 0)]).await;
    is_saved(&student).await;
    // The browser's try is sent past it, so that it never sees the reply.
    let cookie = format!("parselens-entry={}", private_link(&student).await.rsplit('=').next().unwrap());
    let headers = [("content-type", TestApp::FORM_DATA), ("cookie", &cookie)];
    let request = format!("POST {}", class.link);
    class.server.send(&request, &headers, &form_data(&[], &[("name", "Ann")])).unwrap().expect(303);
    assert_eq!(class.entry()["score"], 40.0);

    work_on(&student, 2, &[(1, 2), (2, 0), (3, 2)]).await;
    student.click(".hand-in button").await;
    student.shows(".receipt", "try 2").await;
    assert_eq!(class.entry()["score"], 100.0);
    student.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn an_older_tab_and_a_stray_enter_undo_nothing_and_reopening_asks() {
    let class = Class::new();
    for number in 0..9 {
        let path = format!("{}/submissions", class.api);
        class
            .server
            .multipart(&path, &[("system", &conllu("out", TREES))], &[("name", &format!("S{number}"))])
            .unwrap();
    }
    let teacher = class.window(Kind::Chromium).await;
    teacher.go(&class.results).await;
    let lifted = json!({"deadline": null, "tries": 4}).to_string();
    let request = format!("PATCH {}", class.api);
    class.server.send(&request, &[("content-type", "application/json")], lifted.as_bytes()).unwrap().expect(200);
    teacher.click_text("Change the rules").await;
    teacher.type_in("[name=title]", "Week 3").await;
    teacher.click_text("Save").await;
    teacher.shows("h1", "Week 3").await;
    let rules = class.server.get(&class.api).json();
    assert_eq!(json!([rules["deadline"], rules["tries"]]), json!([null, 4]));

    teacher.click(".marks [type=checkbox]").await;
    teacher.press(&[&[fantoccini::key::Key::Enter.into()]]).await;
    teacher.shows("main", "show 1 of the 9").await;

    teacher.click_text("Close it").await;
    teacher.click_text("Reopen it").await;
    assert!(agree(&teacher).await.contains("will be flagged"));
    eventually("reopening", async || (class.server.get(&class.api).json()["is_open"] == true).then_some(())).await;
    teacher.shows("main", "further tries will be flagged").await;
    teacher.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn two_browsers_a_new_link_and_an_earlier_try_lose_no_arc() {
    let class = Class::new();
    let phone = class.window(Kind::Chromium).await;
    let laptop = class.window(Kind::Chromium).await;
    phone.go(&class.link).await;
    phone.type_in("[name=name]", "Ann").await;
    phone.click(".hand-in button").await;
    agree(&phone).await;
    phone.shows(".receipt", "try 1").await;
    laptop.go(&private_link(&phone).await).await;
    for window in [&phone, &laptop] {
        work_on(window, 2, &[]).await;
    }
    attach(&phone, &[(1, 2)]).await;
    is_saved(&phone).await;
    attach(&laptop, &[(3, 2)]).await;
    has_head(&laptop, 1, "2").await;
    has_head(&laptop, 3, "2").await;

    let request = format!("POST {}/entries/Ann/token", class.api);
    let replaced = class.server.send(&request, &[], b"").unwrap().json();
    // This page still has the old link, and loads again once it finds out.
    attach(&phone, &[(2, 0)]).await;
    phone.until("!document.querySelector('.receipt') && document.querySelector('.hand-in') != null").await;
    assert!(phone.console_errors().await.iter().all(|error| error.contains("409")));
    phone.go(replaced["url"].as_str().unwrap()).await;
    work_on(&phone, 2, &[]).await;
    for (word, head) in [(1, "2"), (2, "0"), (3, "2")] {
        has_head(&phone, word, head).await;
    }

    phone.click("[data-restore]").await;
    agree(&phone).await;
    has_head(&phone, 1, "_").await;
    for window in [phone, laptop] {
        window.stop().await;
    }
}
