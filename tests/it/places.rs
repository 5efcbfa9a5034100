//! In Chromium, with eight parsers and fifty words: the combined view, the upload loop, search, and the user's place.

use fantoccini::key::Key;

use crate::support::browser::Browser;
use crate::support::{demo, real_set, zip};

const FITS: &str = "(({scrollWidth, clientWidth}) => scrollWidth <= clientWidth)(document.querySelector('.diff'))";

/// A laptop, and the path of the comparison.
async fn with_pud() -> (Browser, String) {
    let browser = Browser::start().await;
    browser.resize(1280, 800).await;
    let created = browser.app.upload(&real_set("conll18-en-pud-same-tokens").0, &[("settings", "official")]).await;
    (browser, created.expect(201).json()["url"].as_str().unwrap().to_owned())
}

fn count(selector: &str, number: usize) -> String {
    format!("document.querySelectorAll({selector:?}).length == {number}")
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium, chromedriver and the real treebanks in PARSELENS_TEST_DATA"]
async fn the_errors_of_fifty_words_fit_one_screen() {
    let (browser, page) = with_pud().await;
    browser.go(&format!("{page}/sentences/496")).await;
    browser.until(&format!("{FITS} && {}", count("[data-tree]", 8))).await;
    browser.until("document.querySelector('.diff').getBoundingClientRect().bottom <= innerHeight").await;
    browser.until("document.querySelector('.word text').getBoundingClientRect().height >= 14").await;
    browser.script("document.querySelector('[data-tree=\"5\"] a').focus()").await;
    browser.until(&count(".arc.wrong-head.lit", 1)).await;
    browser.click("a.fold[data-word='2']").await;
    browser.shows(".word[data-word='2']", "another").await;
    browser.click("[data-tree='2'] a").await;
    browser.until(&count(".row", 2)).await;
    browser.shows(".row + .row", "hit-scir").await;

    browser.click_text("Show all").await;
    browser.click_text("8 of 8 systems").await;
    browser.click(".chooser [value=baseline]").await;
    browser.click_text("Show these").await;
    browser.until(&count("[data-tree]", 7)).await;
    browser.click_text("Stacked").await;
    browser.find(".pinning").await;
    let scrolled = "const diff = document.querySelector('.diff'); diff.scrollTop = 900;
        return diff.querySelector('.first').getBoundingClientRect().top - diff.getBoundingClientRect().top";
    assert_eq!(browser.script(scrolled).await, 1);

    browser.resize(1280, 720).await;
    for number in (1..=30).chain([496]) {
        browser.go(&format!("{page}/sentences/{number}/present#8")).await;
        assert_eq!(browser.script("return document.querySelector('.pan').hidden").await, true, "sentence {number}");
    }
    browser.go(&format!("{page}/sentences/496/present?fold=false")).await;
    browser.press(&[&[Key::Right.into()]]).await;
    browser.until("document.querySelector('.diff').scrollLeft > 100").await;
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium, chromedriver and the real treebanks in PARSELENS_TEST_DATA"]
async fn a_sense_is_chosen_by_its_predicate_and_a_tap_only_lights() {
    let (browser, page) = with_pud().await;
    browser.go(&format!("{page}/sentences/496?roles=true")).await;
    let top =
        browser.script("document.querySelector('.sense').scrollIntoView({block: 'center'}); return scrollY").await;
    browser.click(".sense select:has(option + option) option:last-child").await;
    browser
        .until(&format!("location.search.includes('rolesets') && {top} > 0 && Math.abs(scrollY - {top}) < 60"))
        .await;

    browser.go(&format!("{page}/sentences/24?roles=true")).await;
    browser.shows(".causes", "For “made”, “in 2014” is split off as a second ARGM-TMP (time).").await;

    browser.resize(390, 844).await;
    browser.go(&format!("{page}/sentences/496?roles=true")).await;
    browser.tap("a.word").await;
    browser.shows(".inspector", "as a predicate").await;
    browser.until("!location.search.includes('predicates') && !!document.querySelector('.word.lit')").await;
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium, chromedriver and the real treebanks in PARSELENS_TEST_DATA"]
async fn what_is_typed_and_not_yet_sent_outlasts_other_choices() {
    let (browser, page) = with_pud().await;
    let holds = |name: &str, value: &str| format!("document.querySelector('[name={name}]')?.value == '{value}'");
    browser.go(&format!("{page}/sentences/496")).await;
    browser.click_text("Tag an error").await;
    browser.type_in("[name=category]", "clause").await;
    browser.click_text("Stacked").await;
    browser.until(&format!("location.search.includes('stacked') && {}", holds("category", "clause"))).await;
    browser.click_text("Add the tag").await;
    browser.shows("form.tag", "clause").await;
    assert_eq!(browser.value("[name=category]").await, "");

    browser.go(&format!("{page}/sentences")).await;
    browser.type_in("input.query", "however").await;
    browser.choose("metric", "uas").await;
    browser.until(&format!("location.search.includes('uas') && {}", holds("q", "however"))).await;
    browser.type_in("[name=min-length][type=number]", "2").await;
    browser.click_text("Build a search").await;
    browser.type_in("[name=b-form]", "however").await;
    browser.click("[name=build]").await;
    browser.shows("h1", "16 sentences").await;
    browser.until("location.search.includes('min-length=2') && location.search.includes('b-within=however')").await;
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium, chromedriver and the real treebanks in PARSELENS_TEST_DATA"]
async fn the_users_place_and_typing_are_kept() {
    let (browser, page) = with_pud().await;
    browser.go(&format!("{page}/sentences?page=3")).await;
    browser.choose("words", "no-upos-punct").await;
    browser.find("[name=words] [value=no-upos-punct][selected]").await;
    let top = browser.script("document.querySelector('#s130').scrollIntoView({block: 'center'}); return scrollY").await;
    browser.click("#s130 td a").await;
    browser.click("[data-zoom=out]").await;
    browser.choose("metric", "uas").await;
    browser.until("location.search.includes('metric=uas') && location.search.includes('zoom=')").await;
    browser.script("document.querySelector('[name=metric]').focus()").await;
    browser.press(&[&[Key::Right.into()]]).await;
    browser.shows(".stepper", "131 of").await;
    assert_eq!(browser.value("[name=metric]").await, "uas");
    browser.click(".stepper .back").await;
    browser
        .until(&format!("location.search.includes('page=3') && location.search.includes('zoom=') && scrollY == {top}"))
        .await;

    browser.go(&format!("{page}/sentences/496?fold=false")).await;
    browser.script("document.querySelector('.diff').focus()").await;
    browser.press(&[&[Key::Right.into()]]).await;
    browser.until("document.querySelector('.diff').scrollLeft > 0 && location.pathname.endsWith('/496')").await;
    browser.click_text("Tag an error").await;
    browser.type_in("[name=category]", " ").await;
    browser.type_in("[name=note]", "Mine").await;
    browser.click_text("Add the tag").await;
    browser.shows("#tags .problem", "category needs").await;
    assert!(browser.console_errors().await.remove(0).contains("422"));
    browser.type_in("[name=category]", "PP").await;
    browser
        .script("const button = document.querySelector('#tags .fields button'); button.click(); button.click()")
        .await;
    browser.shows(".tag", "Mine").await;
    browser.until(&count(".tag", 1)).await;

    browser.go(&format!("{page}/review")).await;
    let second = browser.find(".suspects tbody tr:nth-child(2) td:nth-of-type(1)").await.text().await.unwrap();
    browser.click(".suspects tbody a").await;
    browser.click("[rel=next]").await;
    browser.shows(".stepper", "2 of").await;
    browser.shows(".word.marked", &second).await;
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium, chromedriver and the real treebanks in PARSELENS_TEST_DATA"]
async fn a_search_needs_no_language() {
    let (browser, page) = with_pud().await;
    for (typed, found) in [("bank", "bank"), ("OBL", ""), ("lattice", "")] {
        browser.go(&format!("{page}/sentences")).await;
        browser.type_in("[name=q]", &format!("{typed}{}", Key::Enter)).await;
        if found.is_empty() {
            browser.click(".suggestions a").await;
            assert!(browser.console_errors().await.remove(0).contains("422"));
        }
        browser
            .until(&format!("document.querySelector('.sentences mark')?.textContent.toLowerCase().includes('{found}')"))
            .await;
    }
    browser.click_text("Build a search").await;
    browser.click("[name=b-within]").await;
    browser.choose("b-low", "baseline").await;
    browser.choose("b-high", "/any").await;
    browser.click("[name=build]").await;
    browser.find("[name=q][value='baseline.las<70 and reaching(las,100)>0']").await;
    assert_eq!(browser.value("[name=b-low]").await, "baseline");
    browser.until(&format!("{} && !!document.querySelector('.sentences td')", count("mark", 0))).await;
    browser.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn a_mended_file_takes_its_rows_place_and_gold_is_guessed_well() {
    let browser = Browser::start().await;
    let mut files = demo();
    for (file, name) in files.iter_mut().zip(["en_pud-ud-test", "stanza-goldtok", "Goldberg", "stanford"]) {
        file.name = format!("{name}.conllu");
    }
    let write = |name: &str, bytes: &[u8]| {
        std::fs::write(browser.app.folder.path().join(name), bytes).unwrap();
        browser.app.folder.path().join(name)
    };
    let broken = String::from_utf8_lossy(&files[3].bytes).replace("telescope", "microscope");
    for is_dropped in [false, true] {
        browser.go("/").await;
        let paths = [write("all.zip", &zip(&files[..3])), write("stanford.conllu", broken.as_bytes())];
        if is_dropped {
            browser.drop_files(&paths).await;
        } else {
            browser.choose_files(&paths).await;
        }
        browser.shows(".chosen li:has(.is-gold :checked)", "all.zip/en_pud-ud-test.conllu").await;
        assert_eq!(browser.value(".upload [name=name]").await, "en_pud test");
        browser.click(".upload button.primary").await;
        browser.shows(".chosen .refused", "stanford.conllu").await;
        assert!(browser.console_errors().await.remove(0).contains("422"));
        let mended = std::fs::File::options().write(true).open(write("stanford.conllu", &files[3].bytes)).unwrap();
        mended.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(5)).unwrap();
        if !is_dropped {
            browser.click(".upload button.primary").await;
            browser.shows(".refusal", "changed on disk").await;
            browser.choose_files(&paths[1..]).await;
            browser.until(&format!("{} && {}", count(".chosen li", 4), count(".refused", 0))).await;
        }
        browser.click(".upload button.primary").await;
        browser.shows("h1", "Goldberg leads with LAS").await;
        browser.until(&count(".scores tbody tr", 3)).await;
    }
    browser.stop().await;
}
