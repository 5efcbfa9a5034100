//! Every count that the established scorers give for real parser outputs.

use parselens_core::corpus::Choice;
use parselens_core::eval::{LabelDetail, Options, Preset, RootCase, Section, Trees, Words};
use serde_json::{Value, json};

use crate::support::{data, file, items, json_file, judge, named, real_set, report, try_compare};
use parselens_core::eval::PresetChoice;

const SAME_WORDS: [&str; 3] = ["conll18-en-pud-same-tokens", "conll18-pt-bosque-same-tokens", "ewt-dev-gold-tokens"];
const RAW_TEXT: [&str; 4] = ["conll18-fa-seraji", "conll18-pt-bosque", "conll18-vi-vtb", "ewt-dev-raw-text"];
const UNLABELLED: &str = "udpipe-heads-only";

fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let object = value.as_object().unwrap();
    assert!(!object.is_empty());
    object.iter().map(|(key, value)| (key.as_str(), value))
}

/// The metrics of a reference block that these systems have, by the block's name and by ours.
fn metrics<'a>(block: &'a Value, systems: &[&str]) -> Vec<(&'a Value, &'static str)> {
    let all = [("LAS", "las"), ("UAS", "uas"), ("LS", "ls"), ("LA", "ls")]
        .into_iter()
        .filter(|(theirs, _)| *theirs == "UAS" || !systems.contains(&UNLABELLED));
    let found: Vec<_> = all.filter_map(|(theirs, ours)| Some((block.get(theirs)?, ours))).collect();
    assert!(!found.is_empty());
    found
}

fn variant(name: &str, preset: Option<Preset>) -> Options {
    let parts: Vec<String> = name.split('/').map(|part| part.replace('_', "-")).collect();
    let labels = LabelDetail::parse(&parts[0]).unwrap();
    let words = Words::parse(&parts[1]).unwrap();
    let trees = Trees::parse(&parts[2]).unwrap();
    Options {
        preset: Some(preset.map_or(PresetChoice::None, PresetChoice::Scorer)),
        labels: Some(labels),
        words: Some(words),
        trees: Some(trees),
        root_case: preset.is_none().then_some(RootCase::Exact),
        ..Options::default()
    }
}

fn check_system(ours: &Value, name: &str, correct: &Value, exact: &Value) {
    let system = named(&ours["systems"], "name", name);
    for (section, block) in [("scores", correct), ("exact_match", exact)] {
        for (count, metric) in metrics(block, &[name]) {
            assert_eq!(system[section][metric]["correct"], *count, "{name} {section} {metric} {}", ours["signature"]);
        }
    }
}

fn check_totals(ours: &Value, theirs: &Value) {
    assert_eq!((&ours["words"], &ours["sentences"]), (&theirs["total_words"], &theirs["total_sentences"]));
    for kind in ["macro", "micro"] {
        for (count, metric) in theirs.get(format!("oracle_{kind}")).map(|block| metrics(block, &[])).unwrap_or_default()
        {
            assert_eq!(ours["oracle"][kind][metric]["correct"], *count, "{kind} {metric} {}", ours["signature"]);
        }
    }
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn the_reference_block_in_every_variant() {
    for (files, expected) in SAME_WORDS.map(real_set) {
        let comparison = try_compare(&files).unwrap();
        for (name, theirs) in entries(&expected["reference"]["variants"]) {
            let ours = report(&judge(&comparison, &variant(name, None)), &[]);
            check_totals(&ours, theirs);
            entries(&theirs["correct"])
                .for_each(|(system, correct)| check_system(&ours, system, correct, &theirs["exact_match"][system]));
            // The reference has no test on LS.
            let mut rows = items(&ours["mcnemar"]).iter().filter(|row| row["metric"] != "ls");
            for pair in items(&theirs["mcnemar"]) {
                for (test, metric) in
                    metrics(pair, &[pair["first"].as_str().unwrap(), pair["second"].as_str().unwrap()])
                {
                    let row = rows.next().unwrap();
                    assert_eq!(
                        json!([row["first"], row["second"], row["metric"], row["b"], row["c"]]),
                        json!([pair["first"], pair["second"], metric, test["b"], test["c"]])
                    );
                    let is_small = test["b"].as_u64().unwrap() + test["c"].as_u64().unwrap() < 25;
                    let p = row["p"].as_f64().unwrap();
                    let wanted = test[if is_small { "p_exact" } else { "p_chi2" }].as_f64().unwrap();
                    assert!((p - wanted).abs() <= 1e-6 * wanted + 1e-300, "{p} against {wanted}");
                }
            }
            assert!(rows.next().is_none());
        }
    }
}

fn check_breakdown(ours: &Value, system: &str, theirs: &Value) {
    let size = |bin: &Value| bin.get("words").unwrap_or(&bin["gold"]).as_u64().unwrap();
    for (name, bin) in entries(theirs).filter(|(_, bin)| size(bin) > 0 || bin["system"].as_u64() > Some(0)) {
        let name = name
            .strip_prefix("<=")
            .map_or(name.to_owned(), |last| format!("{}-{last}", last.parse::<usize>().unwrap() - 9));
        let our_bin = named(&ours["bins"], "name", &name);
        let counts = named(&our_bin["systems"], "name", system);
        assert_eq!(our_bin["gold"], size(bin), "{name}");
        metrics(bin, &[system])
            .into_iter()
            .for_each(|(count, metric)| assert_eq!(counts["correct"][metric], *count, "{system} {name} {metric}"));
        if let Some(predicted) = bin.get("system") {
            assert_eq!(counts["predicted"]["words"], *predicted, "{system} {name}");
        }
    }
    assert_eq!(
        items(&ours["bins"]).iter().map(size).sum::<u64>(),
        entries(theirs).map(|(_, bin)| size(bin)).sum::<u64>()
    );
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn dependable_with_its_breakdowns() {
    for (files, expected) in SAME_WORDS.map(real_set) {
        let comparison = try_compare(&files).unwrap();
        for (name, theirs) in entries(&expected["dependable"]["variants"]) {
            let ours = report(&judge(&comparison, &variant(name, Some(Preset::Dependable))), &[Section::Breakdowns]);
            check_totals(&ours, theirs);
            for (system, block) in entries(&theirs["systems"]) {
                check_system(&ours, system, &block["correct"], &block["exact_match"]);
                for (key, bins) in entries(block).filter(|(key, _)| key.starts_with("by_")) {
                    check_breakdown(named(&ours["breakdowns"], "by", key.rsplit('_').next().unwrap()), system, bins);
                }
            }
        }
    }
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn the_two_perl_scripts() {
    for (files, expected) in SAME_WORDS.map(real_set) {
        let comparison = try_compare(&files).unwrap();
        for (block, preset, words, punctuation) in [
            ("eval07_pl", Preset::Conll07, None, "with_punctuation"),
            ("eval07_pl", Preset::Conll07, Some(Words::NoUnicodePunct), "without_punctuation"),
            ("eval_pl", Preset::Conllx, None, "without_punctuation"),
            ("eval_pl", Preset::Conllx, Some(Words::All), "with_punctuation"),
        ] {
            let ours = report(
                &judge(
                    &comparison,
                    &Options { preset: Some(PresetChoice::Scorer(preset)), words, ..Options::default() },
                ),
                &[],
            );
            for (system, theirs) in entries(&expected[block]["systems"]) {
                for (score, metric) in metrics(&theirs[punctuation], &[system]) {
                    let our_score = &named(&ours["systems"], "name", system)["scores"][metric];
                    let percent = format!("{:.2}", our_score["percent"].as_f64().unwrap());
                    assert_eq!(
                        json!([our_score["correct"], our_score["gold"], percent]),
                        json!([score["correct"], score["total"], score["percent"]]),
                        "{block} {system} {metric}"
                    );
                }
            }
        }
    }
}

fn ud_differences(ours: &Value, theirs: &Value, context: &str) -> Vec<String> {
    let counts = |score: &Value| json!([score["correct"], score["gold"], score["predicted"]]);
    let differences = entries(theirs).filter_map(|(metric, score)| {
        let our_score = ours["scores"].get(metric.to_lowercase()).unwrap();
        let needs_labels = ours["name"] == UNLABELLED && ["LAS", "CLAS", "MLAS", "BLEX"].contains(&metric);
        let has_percent = our_score["percent"]
            .as_f64()
            .is_none_or(|percent| score.get("f1").is_none_or(|f1| *f1 == format!("{percent:.2}")));
        let has_aligned = score.get("aligned").is_none_or(|aligned| *aligned == our_score["aligned"]);
        let agrees = if needs_labels {
            our_score.is_null()
        } else {
            counts(our_score) == counts(score) && has_percent && has_aligned
        };
        (!agrees).then(|| format!("{context} {metric}: {our_score} against {score}"))
    });
    differences.collect()
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn the_ud_scorer_on_every_set() {
    let options = Options::under(PresetChoice::Scorer(Preset::Ud));
    let mut differences = Vec::new();
    for set in SAME_WORDS.into_iter().chain(RAW_TEXT) {
        let (files, expected) = real_set(set);
        let ours = report(&judge(&try_compare(&files).unwrap(), &options), &[]);
        assert!(!crate::support::codes(&ours).contains(&"ud-would-reject"), "{}", ours["warnings"]);
        for (system, theirs) in entries(&expected["ud_eval"]["systems"]) {
            differences.extend(ud_differences(
                named(&ours["systems"], "name", system),
                theirs,
                &format!("{set} {system}"),
            ));
        }
    }
    let enhanced =
        try_compare(&["gold", "system"].map(|name| file(&data(&format!("enhanced/{name}.conllu.gz"))))).unwrap();
    differences.extend(ud_differences(
        &report(&judge(&enhanced, &options), &[])["systems"][0],
        &json_file(&data("enhanced/expected.json")),
        "enhanced",
    ));
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn the_vote_of_three_udpipe_parsers_gains_a_point_in_any_order() {
    for order in [["projective", "swap", "link2"], ["link2", "projective", "swap"], ["swap", "link2", "projective"]] {
        let names = ["gold".to_owned()].into_iter().chain(order.map(|name| format!("udpipe-{name}")));
        let files: Vec<_> =
            names.map(|name| file(&data(&format!("parses/ewt-dev-gold-tokens/{name}.conllu.gz")))).collect();
        let ours = report(&crate::support::evaluate(&files), &[Section::Ensemble]);
        let las = |system: &Value| system["scores"]["las"]["percent"].as_f64().unwrap();
        assert!(las(&ours["ensemble"]) >= 1.0 + items(&ours["systems"]).iter().map(las).fold(0.0, f64::max));
    }
}
