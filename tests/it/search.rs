//! The query language.

use parselens_core::eval::query::{find, quote, suggestions};
use parselens_core::eval::{Analysed, Options};
use proptest::test_runner::{Config, RngSeed};

use crate::support::{conllu, evaluate, judge};

fn evaluation() -> Analysed {
    evaluate(&[
        conllu(
            "gold",
            "We/2/nsubj/PRON saw/0/root/VERB stars/2/obj/NOUN with/5/case/ADP lenses/2/obl/NOUN | Go/0/root/VERB \"/1/punct/PUNCT",
        ),
        conllu(
            "one-1.2",
            "We/2/nsubj/NOUN saw/0/root/VERB stars/2/obj/NOUN with/5/case/ADP lenses/3/nmod/NOUN | Go/0/root/VERB \"/1/punct/PUNCT",
        ),
        conllu("any", "We/2/obj saw/0/root stars/2/obj with/5/case lenses/2/obl | Go/0/root \"/1/punct"),
    ])
}

#[test]
fn queries_find_their_words() {
    let evaluation = evaluation();
    for (query, expected) in [
        (r#"label=obl and "one-1.2".label=nmod and right("any")"#, "lenses"),
        ("form~s.* or (form~(W|G).)", "We saw stars Go"),
        ("form~s", ""),
        ("STARS", "stars"),
        ("saw stars", "saw stars"),
        ("stars saw", ""),
        ("go or we and wrong(any)", "We Go"),
        (r#"form="""""#, "\""),
        ("head.upos=VERB and not (tag=NOUN or unicode-punct)", "We"),
        ("head.head.form=saw", "with"),
        ("head.form=ROOT AND length<3", "Go"),
        (r#""one-1.2".head.form = stars"#, "lenses"),
        ("wrong(any)", "We lenses"),
        ("wrong(any,uas)", "lenses"),
        ("wrong(all)", ""),
        (r#"wrong("one-1.2",upos)"#, "We"),
        (r#"not agree("one-1.2","any",uas)"#, "lenses"),
        (r#""any".las=100"#, "Go \""),
        ("reaching(uas,100)=1 and id=1..2", "We saw"),
        ("distance<0", "We with"),
        ("depth=3 or siblings!=0 and distance>1", "with lenses"),
        ("root and sentence=2", "Go"),
        ("50%", ""),
        ("bread and butter", ""),
    ] {
        let found = find(&evaluation, query).unwrap_or_else(|error| panic!("{error}"));
        let forms: Vec<&str> =
            (0..found.len()).filter(|&word| found[word]).map(|word| evaluation.gold().form(word)).collect();
        assert_eq!(forms.join(" "), expected, "{query}");
    }
}

#[test]
fn a_bare_name_or_an_unknown_value_gets_a_suggestion() {
    let evaluation = evaluation();
    for (query, meant) in [
        ("obl", "label=obl"),
        ("noun and id>1", "tag=NOUN and id>1"),
        ("any", r#"wrong("any")"#),
        ("label=OBL", "label=obl"),
        ("head.upos=verb or root", "head.upos=VERB or root"),
        ("label=nsbuj", "label=nsubj"),
    ] {
        assert_eq!(suggestions(&evaluation, query), [meant], "{query}");
    }
    assert!(find(&evaluation, "obl").unwrap_err().message.contains("write label=obl"));
    assert!(suggestions(&evaluation, "label=obl and stars").is_empty());
}

#[test]
fn mistakes_are_pointed_at() {
    let evaluation = evaluation();
    for (query, at, message) in [
        ("label=obl and lable=x", "lable", "not a field"),
        ("wrong(two)", "two", r#"use "one-1.2", "any""#),
        ("form~( and", "(", "not a regular expression"),
        ("form~\"a)|(b\"", "\"a)|(b\"", "not a regular expression"),
        ("depth>deep", "deep", "expected a number"),
        ("(root", "", "expected ')', but the query ends"),
        ("nonprojectve and root", "nonprojectve", "not a field"),
        ("root é", "é", "expected 'and', 'or' or the end"),
        ("form=\"open", "\"open", "never closed"),
    ] {
        let error = find(&evaluation, query).unwrap_err();
        assert!(error.parts()[1] == at && error.message.contains(message), "{error}");
    }
}

#[test]
fn queries_have_limits() {
    for query in
        ["(".repeat(33), "not ".repeat(33), "head.".repeat(33), "root or ".repeat(600), r"form~\w{900}{900}".to_owned()]
    {
        assert!(find(&evaluation(), &query).unwrap_err().is_too_large, "{query}");
    }
}

#[test]
fn any_text_can_be_quoted_as_a_value() {
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(100) };
    proptest::proptest!(config, |(form in r#"[a-c"()=~!.,\\é]{1,6}"#)| {
        let file = conllu("gold", &format!("x/0/root {form}/1/dep"));
        proptest::prop_assert_eq!(find(&evaluate(&[file.clone(), file]), &format!("(form={})", quote(&form))), Ok(vec![false, true]));
    });
}

#[test]
fn no_cut_of_a_query_panics() {
    let evaluation = evaluation();
    let query =
        r#"not ("any".head.feat!~"é""x" or reaching(uas,5)=1..2) and missed("any",mlas) and same("any","any",ls)"#;
    let mut accepted = 0;
    for (at, _) in query.char_indices() {
        for part in [&query[..at], &query[at..]] {
            match find(&evaluation, part) {
                Ok(_) => accepted += 1,
                // Writing the message must not panic either.
                Err(error) => assert!(!error.to_string().is_empty()),
            }
        }
    }
    assert!((2..30).contains(&accepted));
}

#[test]
fn restricting_the_report_makes_no_sentence_shorter() {
    let restricted = judge(&evaluation().comparison, &Options { only: Some("root".to_owned()), ..Options::default() });
    assert_eq!(find(&restricted, "length=5").unwrap(), [false, true, false, false, false, false, false]);
}

#[test]
fn a_system_called_ensemble_keeps_its_name() {
    let right = "Go/0/root on/1/dep";
    let wrong = "Go/0/root on/1/obj";
    let evaluation =
        evaluate(&[conllu("gold", right), conllu("ensemble", right), conllu("a", wrong), conllu("b", wrong)]);
    assert_eq!(find(&evaluation, "right(ensemble) and wrong(ensemble-vote)").unwrap(), [false, true]);
}

#[test]
fn the_texts_own_tokens_are_found_under_either_apostrophe() {
    let rows = ["1-2 do _", "1 de 3", "2 o 3", "3 mar 0", "4 did 3", "5 n’t 4"];
    let row = |row: &str| {
        let [id, form, head] = row.split(' ').collect::<Vec<_>>()[..] else { panic!("{row}") };
        format!("{id}\t{form}\t_\t_\t_\t_\t{head}\t{}\t_\t_\n", if head == "0" { "root" } else { "dep" })
    };
    let file = parselens_core::formats::InputFile::new("trees", rows.map(row).concat() + "\n");
    let evaluation = evaluate(&[file.clone(), file]);
    assert_eq!(find(&evaluation, "do mar").unwrap(), [true, true, true, false, false]);
    assert_eq!(find(&evaluation, "didn't").unwrap(), [false, false, false, true, true]);
}

#[tokio::test]
async fn the_box_takes_plain_text_as_words_and_the_form_uses_all_that_it_is_given() {
    let app = crate::support::TestApp::new().await;
    let trees = |name: &str, labels: [&str; 2]| {
        conllu(name, &format!("bad/2/{} root/0/root | more/2/{} less/0/root", labels[0], labels[1]))
    };
    let (page, _) = app
        .create(&[trees("gold", ["nsubj", "obj"]), trees("a", ["nsubj", "nsubj"]), trees("b", ["obj", "obj"])])
        .await;
    let shown = async |query: &str| app.get(&format!("{page}/sentences?{query}")).await;
    for (query, sentences, is_offered) in
        [("not+bad", 0, true), ("more+or+less", 0, true), ("root", 1, true), ("length", 0, false), ("(root)", 2, false)]
    {
        let reply = shown(&format!("q={query}")).await.expect(200);
        assert!(reply.text().contains(&format!("data-sentences=\"{sentences}\"")), "{query}");
        assert_eq!(reply.text().contains("Read it as a query"), is_offered, "{query}");
    }
    for (fields, sentences) in
        [("b-says=nsubj&b-verdict=wrong", 1), ("b-within=less&b-label=root", 1), ("b-below=40", 0)]
    {
        let built = app.get(shown(&format!("build=true&{fields}")).await.header("location")).await.expect(200);
        assert!(built.text().contains(&format!("data-sentences=\"{sentences}\"")), "{fields}");
    }
}
