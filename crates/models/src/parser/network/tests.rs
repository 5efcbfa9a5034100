use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::nn::encoder::tuned::WordNetwork;
use crate::nn::encoder::tuned::tests::{WIDTH, batch, config};
use crate::nn::storage::Table;
use crate::nn::testing::{Variables, assert_close, values};
use crate::nn::{Backend, Init, Pass, cross_entropy};
use crate::parser::lemmas::LemmaRule;
use crate::parser::splitter::tagger::{Position, Sizes, Tagger};
use crate::parser::vocabulary::{ArcLabel, TagPair};

fn build(parameters: &mut Parameters<'_>) -> Result<(WordNetwork, Network)> {
    let names = ["a", "b", "c"].map(str::to_owned);
    let vocabulary = Vocabulary {
        tags: names.iter().map(|name| TagPair { upos: name.clone(), xpos: name.clone() }).collect(),
        features: names.iter().cloned().collect(),
        lemma_rules: names.iter().map(|name| LemmaRule::between("word", name)).collect(),
        labels: names.iter().map(|name| ArcLabel { name: name.clone(), is_root: name == "a" }).collect(),
        chains: names.iter().map(|name| vec![name.clone()]).collect(),
    };
    let architecture = Architecture { pair_width: 5, label_width: 4 };
    Ok((WordNetwork::whole(parameters, &config(), None)?, Network::new(parameters, WIDTH, architecture, &vocabulary)?))
}

fn gold(lengths: &[usize]) -> Vec<Gold> {
    let mut all = Vec::new();
    for &words in lengths {
        let random = &mut ChaCha8Rng::seed_from_u64(words as u64);
        let mut classes = || (0..words).map(|_| Some(random.random_range(0..3))).collect();
        all.push(Gold {
            tags: classes(),
            features: classes(),
            lemma_rules: classes(),
            labels: classes(),
            heads: (0..words).map(Some).collect(),
            phrases: (words > 1).then(|| BTreeMap::from([([0, words], Some(0)), ([1, 2], Some(2))])),
        });
    }
    all
}

fn loss(variables: &Variables, lengths: &[usize], backend: Backend, dropout: f32) -> Tensor {
    let batch = batch(lengths);
    let pass = &mut Pass::training(backend, ChaCha8Rng::seed_from_u64(2));
    let (encoder, heads) = build(&mut variables.parameters()).unwrap();
    let gold = gold(lengths);
    let words = encoder.apply(&batch, dropout, pass).unwrap();
    heads.loss(&words, &batch.sentences, &gold.iter().collect::<Vec<_>>(), dropout, pass).unwrap()
}

fn variables() -> Variables {
    Variables::new(&mut ChaCha8Rng::seed_from_u64(1), build)
}

#[test]
fn every_tensors_gradient_matches_finite_differences() {
    let variables = variables();
    for backend in [Backend::Fused, Backend::Plain] {
        variables
            .assert_gradients_match_finite_differences(|| (loss(&variables, &[4, 2, 1], backend, 0.1) * 0.2).unwrap());
    }
}

#[test]
fn fused_and_integer_operations_equal_the_plain_ones() {
    let variables = variables();
    for (backend, tolerance) in [(Backend::Fused, 2e-4), (Backend::Integer, 2e-2)] {
        let [found, expected] = [backend, Backend::Plain].map(|backend| loss(&variables, &[5, 3, 3, 1], backend, 0.1));
        variables.assert_same_gradients(&found, &expected, tolerance);
    }
}

#[test]
fn a_batch_gives_the_sum_of_its_sentences() {
    let variables = variables();
    let lengths = [6, 3, 2, 1];
    for backend in [Backend::Fused, Backend::Plain] {
        let singles: f32 = lengths.iter().map(|&words| values(&loss(&variables, &[words], backend, 0.0))[0]).sum();
        assert_close(&values(&loss(&variables, &lengths, backend, 0.0)), &[singles], 1e-5, "the loss");
    }
}

#[test]
fn the_splitters_tagger_has_the_right_gradients_on_both_backends() {
    let sizes = Sizes { name: "tagger", rows: 7, layers: 2, width: 4, subwords: Some(WIDTH), classes: 3 };
    let random = &mut ChaCha8Rng::seed_from_u64(3);
    let table = Table::of_rows(&Init::Normal.draw(&[5, WIDTH], random), WIDTH);
    let variables = Variables::new(random, |parameters| Tagger::new(parameters, sizes));
    let positions: Vec<Position> =
        (0..6).map(|_| Position { features: random.random(), subword: random.random_range(0..5) }).collect();
    let loss = |backend: Backend| {
        let tagger = Tagger::new(&mut variables.parameters(), sizes).unwrap();
        let pass = &mut Pass::training(backend, ChaCha8Rng::seed_from_u64(4));
        let (scores, _) = tagger.scores(&[&positions[..4], &positions[4..]], &table, 0.1, pass).unwrap();
        (cross_entropy(&scores, &[Some(0), Some(2), None, Some(1), Some(1), Some(0)], backend).unwrap() * 0.5).unwrap()
    };
    variables.assert_gradients_match_finite_differences(|| loss(Backend::Fused));
    variables.assert_same_gradients(&loss(Backend::Fused), &loss(Backend::Plain), 2e-4);
}
