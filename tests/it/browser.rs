//! The pages in Chromium, with real files.

use fantoccini::actions::{InputSource, MOUSE_BUTTON_LEFT, MouseActions, PointerAction};
use fantoccini::key::Key;
use serde_json::json;

use crate::support::browser::Browser;
use crate::support::{data, project, text, zip};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium, chromedriver and the real treebanks in PARSELENS_TEST_DATA"]
async fn upload_change_a_setting_filter_and_open_a_tree() {
    let browser = Browser::start().await;
    let names =
        ["baseline", "gold", "hit-scir", "ics-pas", "lattice", "stanford", "turkunlp", "udpipe-future", "uppsala"];
    browser
        .choose_files(
            &names.map(|name| {
                data(&format!("parses/conll18-en-pud-same-tokens/{name}.conllu.gz")).canonicalize().unwrap()
            }),
        )
        .await;
    browser.shows(".chosen li:has(input:checked)", "gold.conllu.gz").await;
    browser.shows(".chosen li:last-child", "Read as CoNLL-U").await;
    browser.click(".upload button.primary").await;
    browser.shows("h1", "lattice leads with LAS").await;
    assert_eq!(
        browser
            .script("return document.querySelector('.scores table').getBoundingClientRect().bottom < innerHeight")
            .await,
        true
    );

    browser.find("select[name=words]").await.select_by_value("no-upos-punct").await.unwrap();
    browser.shows(".answer", "the settings left out").await;
    browser.click(".tabs a[href*='/sentences']").await;
    browser.shows("h1", "870 sentences").await;
    browser.find("input[name=min-length]").await.send_keys("30").await.unwrap();
    browser.find("input[name=max-score]").await.send_keys(&format!("75{}", Key::Enter)).await.unwrap();
    browser.find("input[name=min-length][value='30']").await;
    assert!(
        browser
            .client
            .current_url()
            .await
            .unwrap()
            .as_str()
            .ends_with("?words=no-upos-punct&max-score=75&min-length=30")
    );
    browser.click("table.sentences tbody a").await;
    browser.find(".tree .arc.wrong-head").await;
    browser.shows(".stepper", "1 of").await;
    browser.find("body").await.send_keys(&Key::Right.to_string()).await.unwrap();
    browser.shows(".stepper", "2 of").await;
    browser.click("[data-zoom=fit]").await;
    assert_eq!(
        browser
            .script("const diff = document.querySelector('.diff'); return diff.scrollWidth <= diff.clientWidth")
            .await,
        true
    );
    browser.click_text("Stacked").await;
    browser.find(".row + .row").await;
    let lit = "document.querySelector('.word').focus(); return document.querySelectorAll('.word.lit').length == document.querySelectorAll('.tree').length";
    assert_eq!(browser.script(lit).await, true);
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn from_a_confusion_cell_to_a_tree_to_an_export() {
    let browser = Browser::start().await;
    browser.click("form[action='/demo'] button").await;
    browser.click_text("Errors").await;
    browser.click_text("Confusion").await;
    let count = browser.find(".label-confusion tbody td a").await.attr("data-count").await.unwrap().unwrap();
    browser.click(".label-confusion tbody td a").await;
    browser.shows("h1", &format!("with {count} marked word")).await;
    browser.click("table.sentences tbody a").await;
    let word = browser.find(".word.marked text").await.text().await.unwrap();
    browser.click(".toolbar a[href*='view=stacked']").await;
    browser.find("body:has(.row) .downloads a[href$='tikz']").await;
    browser.click(".downloads a[href$='tikz']").await;
    let tikz = browser.download("tex").await;
    assert!(tikz.contains(&format!("{{{word}}}")) && tikz.contains(r"\begin{dependency}"));

    browser.go("/c/demo/sentences/16?view=stacked").await;
    browser.click_text("How it will fit a paper").await;
    browser.find(".downloads a[href$='tikz&wrap=false']").await;

    browser.go("/api/docs").await;
    browser.click("#operations-comparisons-create_comparison .opblock-summary-control").await;
    browser.click_text("Try it out").await;
    browser.type_in("[data-property-name=gold] input[type=file]", text(&project("demo/gold.conllu"))).await;
    browser.click_text("Execute").await;
    browser.shows(".live-responses-table tbody .response-col_status", "201").await;
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn a_refused_upload_keeps_its_files_and_columns_can_be_corrected() {
    let browser = Browser::start().await;
    let files = [
        ("gold.tab", "We\tPRP\t2\tnsubj\nsaw\tVBD\t0\troot\nit\tPRP\t2\tobj\n"),
        ("both.tsv", "1\tWe\t2\tnsubj\t2\tnsubj\n2\tsaw\t0\troot\t0\troot\n3\tit\t2\tobj\t1\tnmod\n"),
    ];
    let paths = files.map(|(name, content)| {
        std::fs::write(browser.app.folder.path().join(name), content).unwrap();
        browser.app.folder.path().join(name)
    });
    browser.choose_files(&paths).await;
    browser.find(".fault button").await;
    browser.click(".upload button.primary").await;
    browser.shows(".refusal", "both.tsv, line 1").await;
    assert!(browser.console_errors().await.remove(0).contains("422"));
    browser.click(".refused .fault button:last-of-type").await;
    browser.shows(".refused summary", "id,form,_,_,head,deprel").await;
    browser.click(".upload button.primary").await;
    browser.shows("h1", "both scores LAS 66.67").await;
    browser.stop().await;
}

pub fn word(id: usize) -> String {
    format!(".canvas:not([aria-busy=true]) .word[data-word='{id}']")
}

/// Presses keys one after another, and waits for the tree that results.
async fn keys(browser: &Browser, keys: impl IntoIterator<Item = impl Into<char>>) {
    for key in keys {
        browser.press(&[&[key.into()]]).await;
    }
    browser.find(&word(1)).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn a_model_and_a_frame_are_chosen_on_the_page() {
    let browser = Browser::start().await;
    let choose = async |name: &str, value: &str| browser.choose(name, value).await;
    browser.go("/playground/demo-1").await;
    choose("model", "framenet").await;
    browser.shows("#meaning", "Perceiver_passive, core").await;
    choose("frames", "3:Grasp").await;
    browser.shows("#meaning", "Cognizer, core").await;
    choose("model", "compact").await;
    browser.shows("#meaning", "viewer").await;

    browser.app.form("/demo", "").await.expect(303);
    browser.go("/c/demo/sentences/1?roles=true").await;
    choose("beside", "framenet").await;
    browser.shows(".credit", "framenet.icsi.berkeley.edu").await;
    choose("frames", "3:Grasp").await;
    browser.shows(".diff", "saw: Grasp").await;
    browser.shows(".diff", "ARG0").await;
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn dragging_a_word_changes_the_score_and_the_roles() {
    let browser = Browser::start().await;
    browser.go("/playground/demo-1").await;
    browser.shows("#sums", "9 of 9 heads").await;
    let over = async |id: usize| PointerAction::MoveToElement {
        element: browser.find(&word(id)).await,
        duration: None,
        x: 0.0,
        y: 0.0,
    };
    let drag = MouseActions::new("mouse".to_owned())
        .then(over(8).await)
        .then(PointerAction::Down { button: MOUSE_BUTTON_LEFT })
        .then(over(5).await)
        .then(PointerAction::Up { button: MOUSE_BUTTON_LEFT });
    browser.client.perform_actions(drag).await.unwrap();
    browser.shows("#sums", "8 of 9 heads").await;
    browser.shows("#meaning .differs", "the comet with the telescope").await;
    browser.client.refresh().await.unwrap();
    browser.shows("#sums", "8 of 9 heads").await;
    browser.click(&word(3)).await;
    browser.click(&word(2)).await;
    browser.shows("#faults", "cycle").await;
    browser.click("[data-restart]").await;
    browser.shows("#sums", "9 of 9 heads with").await;
    browser.click("[name=stage][value='2']").await;
    browser.find("#passage svg").await;
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn the_same_edit_by_keyboard_alone() {
    let browser = Browser::start().await;
    browser.go("/playground/demo-1").await;
    browser.tab_to(".word").await;
    keys(&browser, [Key::End, Key::Left, Key::Enter, Key::Left, Key::Left, Key::Left, Key::Enter]).await;
    browser.shows("#sums", "8 of 9 heads").await;
    keys(&browser, [Key::End, Key::Left]).await;
    keys(&browser, "lnm".chars().chain([Key::Enter.into()])).await;
    browser.shows("#sums", "8 of 9 labels").await;
    browser.shows("#meaning .differs", "the comet with the telescope").await;
    assert!(browser.client.current_url().await.unwrap().query().unwrap().starts_with("h8=5&l8=nmod"));
    let control = Key::Control.into();
    browser.press(&[&[control, 'z'], &[control, 'z']]).await;
    browser.shows("#sums", "9 of 9 heads with").await;
    browser.press(&[&[control, 'y']]).await;
    browser.shows("#sums", "8 of 9 heads").await;
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn an_exercise_from_its_link_to_feedback_and_back() {
    let browser = Browser::start().await;
    browser.click("form[action='/demo'] button").await;
    browser.shows("h1", "leads").await;
    browser.go("/c/demo/sentences/1").await;
    browser.click("details:has([value=attach]) summary").await;
    browser.click("[value=attach]").await;
    browser.shows("h1", "your link is ready").await;
    browser.click("main a.button").await;
    for (dependent, head) in [(1, 2), (2, 3), (8, 5)] {
        browser.click(&word(dependent)).await;
        browser.click(&word(head)).await;
    }
    browser.click("[name=check]").await;
    browser.shows(".verdict", "2 of 9 heads are right").await;
    browser.shows(".marking", "Wrong: depends on “comet”").await;
    browser.click_text("Try again").await;
    browser.until("document.querySelector('[name=h8]')?.value == '5'").await;
    browser.click_text("Start afresh").await;
    browser.client.accept_alert().await.unwrap();
    browser.until("document.querySelector('[name=h8]')?.value == '_'").await;
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn an_exercise_and_a_presentation_by_keyboard_alone() {
    let browser = Browser::start().await;
    browser.app.form("/demo", "").await.expect(303);
    let request = json!({"purpose": "attach", "sentence": 1});
    let link = browser.app.send_json("POST", "/api/v1/comparisons/demo/links", request).await.expect(201).json();
    browser.go(link["url"].as_str().unwrap()).await;
    browser.tab_to(".word").await;
    for _ in 0..2 {
        keys(&browser, [Key::Enter, Key::Right, Key::Enter]).await;
    }
    keys(&browser, ['r']).await;
    browser.tab_to("[name=check]").await;
    browser.press(&[&[Key::Enter.into()]]).await;
    browser.shows(".verdict", "3 of 9 heads are right").await;

    browser.go("/c/demo/sentences/1/present").await;
    let shown = "return [...document.querySelectorAll('.tree')].filter((tree) => tree.checkVisibility({visibilityProperty: true})).length";
    assert_eq!(browser.script(shown).await, 1);
    browser.press(&[&[' ']]).await;
    assert_eq!(browser.script(shown).await, 2);
    browser.press(&[&[Key::Right.into()]]).await;
    browser.shows("h1", "the long tail").await;
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn the_roles_tab_fills_in_and_leads_to_the_arc_at_fault() {
    let browser = Browser::start().await;
    let (page, _) = browser.app.create(&crate::support::demo()).await;
    browser.go(&format!("{page}/roles?view=errors")).await;
    browser.click("#job button").await;
    browser.find("body:not(:has(#job)) .error-classes a").await;
    browser.click(".error-classes a[href*='returned']").await;
    browser.click("table.sentences tbody a").await;
    browser.find(".bar.differs").await;
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium, chromedriver and the real treebanks in PARSELENS_TEST_DATA"]
async fn drop_a_zip_read_the_suites_table_and_click_down_to_a_tree() {
    let browser = Browser::start().await;
    let folders = ["gold"].into_iter().chain(crate::suites::TEAMS);
    let files: Vec<_> =
        folders.flat_map(|name| crate::suite_service::shared_files(name, &format!("{name}/"))).collect();
    let path = browser.app.folder.path().join("conll18.zip");
    std::fs::write(&path, zip(&files)).unwrap();
    browser.click("a[href='/s']").await;
    browser.drop_files(&[path]).await;
    browser.shows(".summary", "Found 5 treebanks and 5 systems.").await;
    browser.shows(".grid select.none", "missing").await;
    assert_eq!(browser.app.json("/api/v1/suites").await["total"], 0);
    browser.click("button.primary").await;
    browser.shows("h1", "hit-scir leads with macro-averaged LAS").await;
    browser.shows(".block.main tbody tr:last-child", "69.04").await;
    let page = browser.client.current_url().await.unwrap();
    let late = browser.app.folder.path().join("late.conllu");
    std::fs::copy(
        crate::support::data("suite/baseline")
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .find(|path| path.to_string_lossy().contains("fo_oft"))
            .unwrap(),
        &late,
    )
    .unwrap();
    browser.click_text("Add a system, a run").await;
    browser.drop_files(&[late]).await;
    browser.until("document.querySelector('.grid thead input')?.value === 'armparser'").await;
    browser.click("form.suite button.primary").await;
    browser.until("!document.querySelector('.grid tbody tr') && !!document.querySelector('.block.main tbody') && !document.querySelector('.block.main tbody').textContent.includes('missing')").await;
    assert_eq!(browser.client.current_url().await.unwrap(), page);
    browser.click(".block.main tbody td a").await;
    browser.shows(".answer", "Scored 10,065 words").await;
    browser.click(".tabs a[href*='/sentences']").await;
    browser.click("table.sentences tbody a").await;
    browser.find(".tree .arc").await;
    browser.stop().await;
}
