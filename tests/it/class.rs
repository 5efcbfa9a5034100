//! A hosted server in Chromium, with a browser for each person: a class hands in, and teams keep a leaderboard.

use fantoccini::key::Key;
use tempfile::TempDir;

use crate::browser::word;
use crate::support::browser::Window;
use crate::support::server::Server;
use crate::support::{conllu, eventually, project, text};

fn hosted(folder: &TempDir, port: u16) -> Server {
    Server::start(folder.path(), &["--hosted", "--addr", &format!("127.0.0.1:{port}")])
}

async fn window(server: &Server) -> Window {
    Window::open(format!("http://127.0.0.1:{}", server.port)).await
}

pub async fn attach(window: &Window, arcs: &[(usize, usize)]) {
    for &(dependent, head) in arcs {
        // Firefox clicks only what has a shape of its own.
        window.click(&format!("{} text", word(dependent))).await;
        window.click(&if head == 0 { "[data-root]".to_owned() } else { format!("{} text", word(head)) }).await;
    }
}

pub async fn has_head(window: &Window, word: usize, head: &str) {
    window.until(&format!("document.querySelector('[name=h{word}]')?.value == '{head}'")).await;
}

/// Answers the question that the last click asked, and returns it.
pub async fn agree(window: &Window) -> String {
    let question = eventually("a question", async || window.client.get_alert_text().await.ok()).await;
    window.client.accept_alert().await.unwrap();
    question
}

async fn hand_in(window: &Window, name: &str) {
    window.type_in(".hand-in [name=name]", name).await;
    window.click(".hand-in button").await;
}

async fn refused(window: &Window, cause: &str, status: &str) {
    window.shows(".problem", cause).await;
    assert!(window.console_errors().await.remove(0).contains(status));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn a_teacher_and_three_students() {
    let folder = TempDir::new().unwrap();
    let server = hosted(&folder, 0);
    let gold = folder.path().join("gold.conllu");
    let trees = "We/2/nsubj left/0/root | No/0/root | Cats/2/nsubj chase/0/root mice/2/obj";
    std::fs::write(&gold, conllu("gold", trees).bytes).unwrap();
    let teacher = window(&server).await;
    teacher.choose_files(&[gold]).await;
    teacher.find(".is-gold :checked, .no-gold:not([hidden])").await;
    teacher.script("document.querySelector('.is-gold input:not(:checked)')?.click()").await;
    teacher.click(".upload button.primary").await;
    teacher.click(".tabs a[href*=sentences]").await;
    for number in [1, 3] {
        teacher.click(&format!("[name=pick][value='{number}']")).await;
    }
    teacher.click_text("Make a task to hand in").await;
    teacher.click_text("Make a task of them").await;
    teacher.type_in("[name=title]", "Week 3").await;
    teacher.choose("feedback", "totals").await;
    teacher.click("form.card button.primary").await;
    let link = teacher.value("input.query[readonly]").await;
    let results = teacher.client.current_url().await.unwrap();

    let first = window(&server).await;
    let second = window(&server).await;
    let third = window(&server).await;
    first.go(&link).await;
    attach(&first, &[(1, 2), (2, 0)]).await;
    first.click_text("Next").await;
    first.shows(".work", "Sentence 2 of 2 · 1 finished").await;
    attach(&first, &[(1, 2), (2, 0)]).await;
    first.client.back().await.unwrap();
    has_head(&first, 1, "2").await;
    first.go(&format!("{link}?n=2&h1=3&h3=0")).await;
    has_head(&first, 1, "2").await;
    let tab = first.client.window().await.unwrap();
    let other = first.client.new_window(true).await.unwrap().handle;
    first.client.switch_to_window(other).await.unwrap();
    first.go(&format!("{link}?n=2")).await;
    has_head(&first, 2, "0").await;
    attach(&first, &[(3, 2)]).await;
    first.client.switch_to_window(tab).await.unwrap();
    has_head(&first, 3, "2").await;
    hand_in(&first, "Student 1").await;
    first.shows(".receipt", "UAS 100.00").await;
    let private = first.value(".private input").await;

    second.resize(390, 844).await;
    second.go(&link).await;
    second.shows("main", "Attach each word").await;
    let top = "return document.querySelector('.canvas').offsetTop";
    second.find(".history:not([hidden])").await;
    let before = second.script(top).await;
    second.tap(&word(1)).await;
    second.shows(".prompt", "is chosen").await;
    assert_eq!(second.script(top).await, before);
    second.tap(&word(2)).await;
    has_head(&second, 1, "2").await;
    second.until("document.documentElement.scrollWidth <= innerWidth").await;
    hand_in(&second, "student 1").await;
    assert!(agree(&second).await.contains("Sentences 1, 2 are not finished"));
    refused(&second, "has handed in as", "403").await;
    second.find(".hand-in [name=name]").await.clear().await.unwrap();
    hand_in(&second, "Student 2").await;
    agree(&second).await;
    second.shows(".receipt", "UAS 20.00").await;

    let port = server.port;
    drop(server);
    let server = hosted(&folder, port);
    third.go(&private).await;
    has_head(&third, 1, "2").await;
    third.shows("main", "2 finished").await;
    // The receipt's page may still have been drawing its tree when the server stopped.
    let errors = second.console_errors().await;
    assert!(errors.iter().all(|error| error.ends_with("ERR_CONNECTION_REFUSED")), "{errors:?}");
    for (head, score) in [(0, "UAS 80.00"), (2, "UAS 100.00")] {
        attach(&third, &[(1, head)]).await;
        third.shows(".work", "not as handed in: sentence 1").await;
        third.click(".hand-in button").await;
        third.shows(".receipt", score).await;
        first.go(&link).await;
        has_head(&first, 1, &head.to_string()).await;
    }
    third.click_text("Start afresh").await;
    agree(&third).await;
    third.shows(".work", "0 finished").await;
    hand_in(&third, "Student 3").await;
    agree(&third).await;
    third.shows(".receipt", "UAS 0.00").await;

    teacher.go("/").await;
    teacher.click_text("Week 3").await;
    teacher.shows(".answer", "3 students have handed in. Their UAS runs from 0.00 to 100.00").await;
    teacher.click_text("Download the marks").await;
    let marks = teacher.download("csv").await;
    assert!(["Student 1,100,", "Student 2,20,", "Student 3,0,"].iter().all(|row| marks.contains(row)), "{marks}");
    teacher.click_text("Change the rules").await;
    teacher.script("document.querySelector('[name=deadline]').value = '2020-01-01T12:00'").await;
    teacher.click_text("Save").await;
    refused(&teacher, "has passed already", "422").await;
    teacher.click_text("Close it").await;
    teacher.shows(".answer", "This task is closed").await;
    first.click(".hand-in button").await;
    refused(&first, "task is closed", "403").await;
    teacher.click_text("Open the whole comparison").await;
    teacher.shows("h1", "Student 1 leads with UAS 100.00").await;

    teacher.click_text("Get your private link").await;
    teacher.shows("h1", "This browser can change").await;
    let spare = window(&server).await;
    spare.go(results.as_str()).await;
    refused(&spare, "Only whoever made this", "401").await;
    spare.go(&teacher.value("input.query").await).await;
    spare.go(results.as_str()).await;
    spare.shows(".marks", "Student 3").await;
    for person in [teacher, first, second, third, spare] {
        person.stop().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn two_teams_on_a_leaderboard() {
    let folder = TempDir::new().unwrap();
    let server = hosted(&folder, 0);
    let organiser = window(&server).await;
    let one = window(&server).await;
    let other = window(&server).await;
    organiser.click_text("Make a task to hand in to").await;
    organiser.type_in("[name=gold]", text(&project("demo/gold.conllu"))).await;
    organiser.click_text("Go on to the rules").await;
    organiser.type_in("[name=tries]", "1").await;
    organiser.choose("input", "text").await;
    organiser.choose("feedback", "totals").await;
    organiser.click("form.card button.primary").await;
    let link = organiser.value("input.query[readonly]").await;

    one.go(&link).await;
    one.click_text("Download the input").await;
    let input = one.download("txt").await;
    assert!(input.starts_with("The astronomer saw") && input.lines().count() == 1);
    let wrong = folder.path().join("wrong.conllu");
    std::fs::write(&wrong, conllu("wrong", "The/2/det baker/0/root").bytes).unwrap();
    one.type_in("[name=system]", text(&wrong)).await;
    hand_in(&one, "Team 1").await;
    refused(&one, "wrong.conllu, line 2", "422").await;
    one.type_in("[name=system]", text(&project("demo/udpipe-link2.conllu"))).await;
    one.click(".hand-in button").await;
    one.shows("main", "You have no tries left").await;
    other.go(&link).await;
    other.type_in("[name=system]", text(&project("demo/udpipe-swap.conllu"))).await;
    hand_in(&other, "Team 2").await;
    other.shows(".leaderboard tbody tr:first-child", "Team 2 (you)").await;
    let told = other.find(".receipt .score").await.text().await.unwrap();

    organiser.client.refresh().await.unwrap();
    organiser.shows(".marks tbody tr:first-child", &told).await;
    organiser.click_text("Reveal the answers").await;
    agree(&organiser).await;
    organiser.shows(".answer", "can see the answers").await;
    one.client.refresh().await.unwrap();
    one.click_text("See the right trees").await;
    one.shows(".diff", "yours").await;
    for person in [organiser, one, other] {
        person.stop().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn typed_sentences_are_corrected_and_labelled_on_a_phone() {
    let folder = TempDir::new().unwrap();
    let server = hosted(&folder, 0);
    let phone = window(&server).await;
    phone.type_in("[name=text]", &format!("Cats chase mice. We left early.{}", Key::Enter)).await;
    attach(&phone, &[(3, 1)]).await;
    phone.find("#sentences a[href*='tree-1']").await;
    phone.click_text("2. We left").await;
    phone.click_text("Make a task of all 2 sentences").await;
    phone.choose("answer", "label").await;
    phone.click("form.card button.primary").await;
    let link = phone.value("input.query[readonly]").await;
    phone.resize(390, 844).await;
    phone.go(&link).await;
    has_head(&phone, 3, "1").await;
    phone.find(".history:not([hidden])").await;
    phone.tap(&word(1)).await;
    phone.shows(".prompt", "Type the label").await;
    phone.until("document.activeElement.matches('.relabel input')").await;
    phone.type_in(".relabel input", &format!("nsub{}", Key::Enter)).await;
    phone.shows(".canvas", "nsubj").await;
    phone.tap(".canvas .label[data-word='2'] text").await;
    phone.type_in(".relabel input", &format!("root{}", Key::Enter)).await;
    phone.shows(".canvas", "root").await;
    phone.stop().await;
}
