//! Scores that are correct and would mislead.

use parselens_core::eval::{LabelMap, Options, Preset, Section, Words};
use parselens_core::formats::InputFile;
use serde_json::{Value, json};

use crate::support::{codes, conllu, judge, report, try_compare};
use parselens_core::eval::PresetChoice;

const GOLD: &str = "We/2/nsubj/PRON saw/0/root/VERB it/2/obj/PRON today/2/obl:tmod/NOUN !/2/punct/PUNCT";

fn reported(files: &[InputFile], options: Options) -> Value {
    report(&judge(&try_compare(files).unwrap(), &options), &[Section::Conventions])
}

fn repeated(name: &str, sentence: &str) -> InputFile {
    conllu(name, &[sentence; 30].join(" | "))
}

#[test]
fn another_scheme_is_named_and_a_mapping_enters_the_signature() {
    let files =
        [repeated("gold", GOLD), repeated("spacy", "We/2/nsubj saw/0/ROOT it/2/dobj today/2/npadvmod !/2/punct")];
    let whole = || Options::under(PresetChoice::None);
    let plain = reported(&files, whole());
    assert_eq!(codes(&plain), ["root-case", "other-scheme"]);
    assert_eq!(plain["warnings"][1]["setting"], json!({"name": "scheme", "value": "auto"}));
    assert_eq!(plain["ranking"]["leader"], Value::Null);
    let converted = reported(&files, Options::default());
    assert_eq!(
        json!([converted["systems"][0]["scheme"], converted["ranking"]["leader"]]),
        json!(["clearnlp", "spacy"])
    );
    let mapped = reported(&files, Options { map: LabelMap::parse("npadvmod=obl:tmod, clearnlp-ud").ok(), ..whole() });
    assert_eq!(mapped["systems"][0]["scores"]["las"]["percent"], 100.0);
    assert!(mapped["signature"].as_str().unwrap().contains("|map:clearnlp-ud,npadvmod=obl:tmod|"));
}

#[test]
fn a_scheme_is_told_by_its_labels_and_not_by_the_size_of_gold() {
    let files = [conllu("gold", GOLD), conllu("system", "We/2/nsubj saw/0/root it/2/dobj today/2/obl:tmod !/2/punct")];
    assert_eq!(codes(&reported(&files, Options::default())), ["other-scheme"]);
    let rare = "We/2/vocative saw/0/root it/2/iobj today/2/advmod:emph !/2/discourse";
    assert_eq!(codes(&reported(&[repeated("gold", GOLD), repeated("system", rare)], Options::default())), [""; 0]);
}

#[test]
fn a_system_that_fills_deps_is_not_taken_for_gold() {
    let system = conllu("system", &GOLD.replace("it/2", "it/1"));
    let filled = String::from_utf8(system.bytes).unwrap().replace("\t_\t_\n", "\t2:dep\t_\n");
    let files = [conllu("dev", GOLD), InputFile::new("system", filled)];
    assert_eq!(codes(&reported(&files, Options::default())), [""; 0]);
}

#[test]
fn a_system_without_subtypes_is_told_what_that_costs() {
    let report = reported(
        &[repeated("gold", GOLD), repeated("plain", "We/2/nsubj saw/0/root it/2/obj today/2/obl !/2/punct")],
        Options::under(PresetChoice::None),
    );
    assert_eq!(codes(&report), ["no-subtypes"]);
    assert!(report["warnings"][0]["message"].as_str().unwrap().contains("30 words"));
}

#[test]
fn copies_idle_filters_and_swaps() {
    let gold = repeated("gold", GOLD);
    let wrong = GOLD.replace("it/2", "it/1");
    assert_eq!(codes(&reported(&[gold.clone(), repeated("copy", GOLD)], Options::default())), ["identical-to-gold"]);
    assert_eq!(codes(&reported(&[gold.clone(), repeated("tagged", &wrong)], Options::default())), ["gold-tags"]);
    assert_eq!(
        codes(&reported(&[conllu("parser", &wrong), conllu("dev.gold", GOLD)], Options::default())),
        ["swapped"]
    );
    let untagged = [conllu("gold", "Go/0/root !/1/punct"), conllu("system", "Go/0/root !/1/dep")];
    assert_eq!(
        codes(&reported(&untagged, Options { words: Some(Words::NoUposPunct), ..Options::default() })),
        ["idle-filter"]
    );
    let emptied = reported(&untagged, Options { only: Some("form=none".to_owned()), ..Options::default() });
    assert_eq!((codes(&emptied), &emptied["systems"][0]["scores"]["las"]["percent"]), (vec!["no-words"], &Value::Null));
}

#[test]
fn what_the_ud_scorer_would_reject_is_scored_with_a_warning() {
    let files = [conllu("gold", GOLD), conllu("system", &GOLD.replace("it/2", "it/0"))];
    assert_eq!(
        codes(&reported(&files, Options::under(PresetChoice::Scorer(Preset::Ud)))),
        ["multiple-roots", "ud-would-reject"]
    );
}

#[test]
fn each_convention_moves_its_own_words() {
    let files = [conllu("gold", GOLD), conllu("system", "We/2/nsubj saw/0/ROOT it/2/obj today/2/obl !/3/punct")];
    let conventions = &reported(&files, Options::default())["conventions"][0];
    let scores: Vec<Value> = crate::support::items(&conventions["scores"])
        .iter()
        .map(|score| json!([score["preset"], score["las"]["correct"], score["las"]["gold"]]))
        .collect();
    assert_eq!(
        json!(scores),
        json!([[null, 3, 5], ["ud", 3, 5], ["conll07", 2, 5], ["conllx", 2, 4], ["dependable", 2, 5]])
    );
    assert_eq!(
        json!([conventions["subtypes"], conventions["root_case"], conventions["punctuation"][1]["wrong"]]),
        json!([1, 1, 1])
    );
}
