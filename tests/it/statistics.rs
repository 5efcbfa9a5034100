//! The bootstrap and a suite's tests, against theory and against SciPy.

use parselens_core::eval::analysis::ranking::Method;
use parselens_core::eval::stats::welch::Welch;
use parselens_core::eval::stats::wilcoxon;
use parselens_core::eval::suite::{Groups, Question, Run, Suite, TreebankCounts};
use parselens_core::eval::{Measure, Options, PresetChoice};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::random::{conllu, retokenised, treebank, with_errors};
use crate::support::{demo, evaluate, judge, try_compare};

#[test]
fn intervals_agree_with_scipy() {
    // scipy.stats.bootstrap(paired=True, method="percentile", n_resamples=200_000) on the demo's counts by sentence.
    // 2,000 resamples leave a standard error of about 0.12 points on each bound.
    let evaluation = judge(&try_compare(&demo()).unwrap(), &Options::under(PresetChoice::None));
    let bootstrap = evaluation.bootstrap(Measure::Las).unwrap();
    let found = [bootstrap.systems[0].interval, bootstrap.systems[2].interval, bootstrap.differences[1].interval];
    for (interval, (low, high)) in found.into_iter().zip([(85.8, 93.87), (82.57, 91.24), (-0.5, 6.8)]) {
        assert!(
            (interval.low - low).abs() < 0.4 && (interval.high - high).abs() < 0.4,
            "{interval:?} against {low} to {high}"
        );
    }
    assert_eq!(bootstrap.groups, [["udpipe-swap", "udpipe-link2", "udpipe-projective"]]);
}

#[test]
fn about_one_in_twenty_comparisons_of_equal_systems_is_significant() {
    const TRIALS: usize = 500;
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let gold = treebank(150, &mut random);
    let is_significant = |_: &usize| {
        let files = [gold.clone(), with_errors(&gold, 0.1, &mut random), with_errors(&gold, 0.1, &mut random)]
            .map(|sentences| conllu("file", &sentences));
        evaluate(&files).bootstrap(Measure::Las).unwrap().differences[0].p < 0.05
    };
    // 25 are expected, with a standard deviation of 4.9.
    let significant = (0..TRIALS).filter(is_significant).count();
    assert!((13..=37).contains(&significant), "{significant} of {TRIALS}");
}

#[test]
fn a_clearly_worse_system_is_in_a_group_of_its_own() {
    let mut random = ChaCha8Rng::seed_from_u64(8);
    let gold = treebank(100, &mut random);
    let good = with_errors(&gold, 0.05, &mut random);
    let evaluation = evaluate(&[
        conllu("gold", &gold),
        conllu("bad", &with_errors(&gold, 0.4, &mut random)),
        conllu("one", &good),
        conllu("two", &good),
    ]);
    assert_eq!(evaluation.bootstrap(Measure::Las).unwrap().groups, [vec!["one", "two"], vec!["bad"]]);
}

#[test]
fn the_p_from_the_standard_error_is_as_often_wrong_as_it_says_when_words_differ() {
    const TRIALS: usize = 300;
    let mut random = ChaCha8Rng::seed_from_u64(9);
    let gold = treebank(150, &mut random);
    let is_significant = |_: &usize| {
        let files = [gold.clone(), retokenised(&gold, &mut random), retokenised(&gold, &mut random)];
        let evaluation = evaluate(&files.map(|sentences| conllu("file", &sentences)));
        let ranking = evaluation.ranking(Measure::Las);
        assert_eq!(ranking.test, Method::Bootstrap);
        ranking.leads[0].is_significant()
    };
    // 15 are expected, with a standard deviation of 3.8.
    let significant = (0..TRIALS).filter(is_significant).count();
    assert!((6..=25).contains(&significant), "{significant} of {TRIALS}");
}

#[test]
fn wilcoxon_agrees_with_scipy() {
    // scipy.stats.wilcoxon(differences) in SciPy 1.17: two-sided, zero_method="wilcox", correction=False, method="auto".
    let mixed = |count: i32| (1..=count).map(|rank| f64::from(if rank % 3 == 0 { -rank } else { rank })).collect();
    let darwin = [6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75];
    let examples: [(Vec<f64>, f64); 8] = [
        (vec![1.5, -0.4, 2.2, 0.9, 3.1], 0.125),
        (vec![1.5, 0.4, 2.2, 0.9, 3.1, 0.2], 0.031_25),
        (darwin.map(f64::from).into(), 0.041_259_765_625),
        ([1, 1, -1, 2, 2, 3, 0, 4, -2, 5].map(f64::from).into(), 0.082_031_25),
        (vec![0.5; 7], 0.015_625),
        ((0..30).map(|index| f64::from(index * 7 % 11 - 3)).collect(), 0.002_915_098_369_737_545),
        (mixed(50), 0.026_166_968_171_196_46),
        (mixed(82), 0.008_702_762_733_812_888),
    ];
    for (differences, expected) in examples {
        let p = wilcoxon::p_value(&differences);
        assert!((p - expected).abs() < 1e-9, "{p} for {differences:?}");
    }
}

#[test]
fn without_variance_from_the_test_set_welch_agrees_with_scipy() {
    // scipy.stats.ttest_ind(first, second, equal_var=False)
    let welch = Welch::new([&[88.1, 88.6, 88.3], &[87.2, 88.0, 87.5, 87.1]], 0.0);
    let [low, high] = welch.interval();
    assert!((welch.p() - 0.016_806_105).abs() < 1e-7, "{}", welch.p());
    assert!((low - 0.240_731).abs() < 1e-3 && (high - 1.525_936).abs() < 1e-3, "{low} to {high}");
}

/// Whether two systems differ significantly. A run's share of errors is its system's, plus up to `spread`.
fn suite_rejects(rates: [f64; 2], spread: f64, runs: usize, random: &mut ChaCha8Rng) -> bool {
    let gold = treebank(40, random);
    let mut files = vec![conllu("gold", &gold)];
    let mut named = Vec::new();
    for (system, rate) in ["one", "two"].into_iter().zip(rates) {
        for run in 0..runs {
            let rate = rate + spread * (random.random::<f64>() + random.random::<f64>()) / 2.0;
            named.push(Run { system: system.to_owned(), name: format!("{system}{run}") });
            files.push(conllu(&format!("{system}{run}"), &with_errors(&gold, rate, random)));
        }
    }
    let counts = [("only".to_owned(), TreebankCounts::new(&evaluate(&files), Measure::Las))].into();
    let suite = Suite::new(Question::default(), named, counts, &Groups::new(), Vec::new()).unwrap();
    suite.differences()[0].0.is_significant()
}

#[test]
fn equal_systems_with_a_few_runs_are_told_apart_in_at_most_seven_of_a_hundred_trials() {
    const TRIALS: usize = 400;
    let mut random = ChaCha8Rng::seed_from_u64(10);
    for runs in [2, 3, 5] {
        // Seeds matter not at all, and then far more than the sentences do.
        for spread in [0.0, 0.6] {
            let rejected = (0..TRIALS).filter(|_| suite_rejects([0.1, 0.1], spread, runs, &mut random)).count();
            println!("{runs} runs, spread {spread}: {rejected} of {TRIALS}");
            assert!(100 * rejected <= 7 * TRIALS, "{rejected} of {TRIALS} with {runs} runs and a spread of {spread}");
        }
        let found = (0..20).filter(|_| suite_rejects([0.05, 0.5], 0.05, runs, &mut random)).count();
        assert!(found >= 18, "a real difference was found in {found} of 20 trials with {runs} runs");
    }
}
