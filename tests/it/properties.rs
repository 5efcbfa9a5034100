//! What holds for any treebank.

use std::collections::HashSet;

use parselens_core::corpus::{Choice, is_well_formed};
use parselens_core::eval::analysis::breakdown::breakdown;
use parselens_core::eval::query::find;
use parselens_core::eval::{LabelDetail, Metric, Options, Preset, Trees, Words, oracle};
use parselens_core::formats::{Choices, InputFile, Limits, Side, read_treebank, write};
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::support::random::{Sentences, conllu, for_seeds, retokenised, treebank, with_errors};
use crate::support::{codes, evaluate, judge, report, try_compare};
use parselens_core::eval::PresetChoice;
use parselens_core::eval::analysis::facet::Facet;

fn any_settings(random: &mut impl Rng) -> Options {
    let preset = Preset::ALL.choose(random).copied().filter(|_| random.random());
    Options {
        preset: Some(preset.map_or(PresetChoice::None, PresetChoice::Scorer)),
        labels: LabelDetail::ALL.choose(random).copied(),
        words: Words::ALL.choose(random).copied(),
        trees: Trees::ALL.choose(random).copied(),
        ..Options::default()
    }
}

#[test]
fn gold_against_itself_is_perfect() {
    for_seeds(40, |random| {
        let gold = conllu("gold", &treebank(20, random));
        let report = report(&judge(&try_compare(&[gold.clone(), gold]).unwrap(), &any_settings(random)), &[]);
        let system = &report["systems"][0];
        for score in ["scores", "exact_match"].iter().flat_map(|section| system[section].as_object().unwrap().values())
        {
            assert!(score["percent"] == 100.0 || score["gold"] == 0, "{score}");
        }
    });
}

#[test]
fn scores_oracles_and_bins_are_consistent() {
    for_seeds(60, |random| {
        let gold = treebank(15, random);
        let systems = [
            with_errors(&gold, 0.1, random),
            with_errors(&gold, 0.3, random),
            retokenised(&gold, random),
            gold[1..].to_vec(),
        ];
        let files: Vec<_> = [&gold].into_iter().chain(&systems).map(|sentences| conllu("file", sentences)).collect();
        let evaluation = judge(&try_compare(&files).unwrap(), &any_settings(random));
        let oracle = oracle(&evaluation);
        for (judged, &metric) in
            evaluation.systems.iter().flat_map(|judged| Metric::ALL.iter().map(move |metric| (judged, metric)))
        {
            let by_sentence = oracle.r#macro[metric].unwrap().correct;
            let by_word = oracle.micro[metric].unwrap().correct;
            assert!(judged.total.correct(Metric::Las) <= judged.total.correct(metric));
            assert!(
                judged.total.correct(metric) <= by_sentence
                    && by_sentence <= by_word
                    && by_word <= evaluation.word_count()
            );
        }
        for &facet in Facet::USUAL {
            let bins = breakdown(&evaluation, facet).bins;
            assert_eq!(bins.iter().map(|bin| bin.gold).sum::<usize>(), evaluation.word_count(), "{facet:?}");
            for (index, judged) in evaluation.systems.iter().enumerate() {
                assert_eq!(
                    bins.iter().map(|bin| bin.systems[index].correct.las.unwrap()).sum::<usize>(),
                    judged.total.correct(Metric::Las)
                );
            }
        }
    });
}

type Span = (usize, usize);

/// Each word's span in the text, with its head's.
fn arcs(sentences: &Sentences) -> HashSet<(Span, Option<Span>)> {
    let mut arcs = HashSet::new();
    let mut end = 0;
    for sentence in sentences {
        let mut spans: Vec<Span> = Vec::new();
        for token in sentence {
            let start = end;
            end += token.form.len();
            spans.push((start, end));
        }
        for (token, &span) in sentence.iter().zip(&spans) {
            let head_span = if token.head == 0 { None } else { Some(spans[token.head - 1]) };
            arcs.insert((span, head_span));
        }
    }
    arcs
}

#[test]
fn retokenised_text_aligns_by_spans() {
    for_seeds(150, |random| {
        let gold = treebank(8, random);
        let system = retokenised(&gold, random);
        let comparison = try_compare(&[conllu("gold", &gold), conllu("system", &system)]).unwrap();
        let scores = &report(&judge(&comparison, &Options::under(PresetChoice::Scorer(Preset::Ud))), &[])["systems"][0]
            ["scores"];
        let gold_arcs = arcs(&gold);
        let system_arcs = arcs(&system);
        let spans = |arcs: &HashSet<(Span, Option<Span>)>| arcs.iter().map(|&(word, _)| word).collect::<HashSet<_>>();
        assert_eq!(scores["words"]["correct"], spans(&gold_arcs).intersection(&spans(&system_arcs)).count());
        assert_eq!(scores["uas"]["correct"], gold_arcs.intersection(&system_arcs).count());
        assert_eq!(scores["uas"]["predicted"], system_arcs.len());
    });
}

#[test]
fn shuffled_and_missing_sentences_cost_only_the_missing_words() {
    for_seeds(60, |random| {
        let mut gold = treebank(12, random);
        gold.retain(|sentence| sentence.len() > 2);
        let mut system = gold.clone();
        system.shuffle(random);
        let lost = system.pop().unwrap().len();
        let report = report(&evaluate(&[conllu("gold", &gold), conllu("system", &system)]), &[]);
        let las = &report["systems"][0]["scores"]["las"];
        let words = gold.iter().map(Vec::len).sum::<usize>();
        assert!(las["correct"] == words - lost && las["predicted"] == words, "{las}");
        assert!(codes(&report).contains(&"missing-sentence"));
    });
}

#[test]
fn the_ensemble_is_well_formed_whatever_the_votes() {
    for_seeds(60, |random| {
        let gold = treebank(10, random);
        let systems = [with_errors(&gold, 0.4, random), retokenised(&gold, random), with_errors(&gold, 0.4, random)];
        let comparison = try_compare(
            &[&gold].into_iter().chain(&systems).map(|sentences| conllu("file", sentences)).collect::<Vec<_>>(),
        )
        .unwrap();
        let voted = comparison.ensemble().unwrap().treebank();
        assert!(voted.sentences().all(|words| is_well_formed(&voted.heads[words])));
    });
}

#[test]
fn twins_agree_and_the_vote_is_over_the_majoritys_words_in_any_order() {
    for_seeds(20, |random| {
        let gold = treebank(10, random);
        let twin = conllu("twin", &retokenised(&gold, random));
        let mut systems = [twin.clone(), twin, conllu("other", &retokenised(&gold, random))];
        systems.shuffle(random);
        let evaluation = evaluate(&[&[conllu("gold", &gold)], &systems[..]].concat());
        let twin = evaluation.system("twin").unwrap().system.treebank();
        assert!(evaluation.comparison.ensemble().unwrap().treebank().has_words_of(twin));
        assert!(find(&evaluation, "same(twin,twin-2)").unwrap().iter().all(|&is_same| is_same));
    });
}

/// Spaces between the columns keep every row from the fast way through plain rows, so the general way is its oracle.
#[test]
fn plain_rows_are_read_as_any_others_are() {
    for_seeds(40, |random| {
        let mut sentences = with_errors(&treebank(30, random), 0.1, random);
        for token in sentences.iter_mut().flatten() {
            token.form = token.form.repeat(*[1, 1, 1, 2, 9, 40].choose(random).unwrap());
        }
        let tabs = conllu("tabs", &sentences);
        let spaces = InputFile::new("spaces", String::from_utf8_lossy(&tabs.bytes).replace('\t', " "));
        let [first, second] = [tabs, spaces].map(|file| {
            let read = read_treebank(&file, &Choices::default(), Side::Gold, &Limits::DEFAULT).unwrap();
            let warnings: Vec<_> = read.warnings.iter().map(|warning| (warning.code, warning.line)).collect();
            (write::conllu(&read.treebank, 0..sentences.len()), warnings)
        });
        assert_eq!(first, second);
    });
}
