//! Checks the whole network's arithmetic on a tiny one.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::predicates::SenseChoice;
use super::*;
use crate::nn::testing::{Variables, assert_close, values};
use crate::nn::{Backend, Init, Pass};

const SIZES: Sizes = Sizes { vector: 4, layers: None, labels: 3, tags: 5, frames: None, finds_predicates: false };
/// With precomputed layers, and with frames that have fewer elements than there are roles.
const FRAMED: Sizes = Sizes {
    layers: Some(Layers { count: 3, width: 2 }),
    tags: 7,
    frames: Some(FrameSizes { frames: 2, traits: 4 }),
    ..SIZES
};
const GOLD: [&[usize]; 3] = [&[1, 2, 0, 3, 4], &[0, 3, 1], &[3]];
const KINDS: [(SyntaxLayer, Sizes); 4] = [
    (SyntaxLayer::SpanGcn, SIZES),
    (SyntaxLayer::DependencyGcn, SIZES),
    (SyntaxLayer::None, SIZES),
    (SyntaxLayer::SpanGcn, FRAMED),
];

struct Fixture {
    architecture: Architecture,
    sizes: Sizes,
    weights: Variables,
    vectors: Vec<Vec<f32>>,
    graphs: Vec<Graph>,
}

/// A right-branching tree, which serves as phrases and as dependencies.
fn chain(words: usize, shift: usize) -> Graph {
    let node = |word: usize| Node {
        label: (word + shift) % SIZES.labels,
        words: Some((word, words - 1)),
        parent: word.checked_sub(1),
    };
    Graph { nodes: (0..words).map(node).collect() }
}

impl Fixture {
    fn new((syntax, sizes): (SyntaxLayer, Sizes)) -> Self {
        let architecture = Architecture {
            syntax,
            width: 9,
            lower_layers: 2,
            upper_layers: 2,
            flag_width: 2,
            predicate_width: 6,
            argument_width: 7,
        };
        let mut random = ChaCha8Rng::seed_from_u64(5);
        let weights = Variables::new(&mut random, |parameters| Network::new(&architecture, sizes, parameters));
        let vectors = GOLD.iter().map(|tags| Init::Normal.draw(&[tags.len(), sizes.given()], &mut random)).collect();
        Self { architecture, sizes, weights, vectors, graphs: GOLD.iter().map(|tags| chain(tags.len(), 0)).collect() }
    }

    fn network(&self) -> Network {
        Network::new(&self.architecture, self.sizes, &mut self.weights.parameters()).unwrap()
    }

    fn example<'a>(&'a self, index: usize, graphs: Vec<&'a Graph>) -> Example<'a> {
        let framed = |_| FrameRows { row: index % 2, elements: vec![[0, 1, 2], [index, 3, 3]] };
        let frame = self.sizes.frames.map(framed).unwrap_or_default();
        Example { vectors: &self.vectors[index], predicate: GOLD[index].len() / 2, frame, graphs }
    }

    fn loss(&self, backend: Backend) -> Tensor {
        let examples: Vec<_> = (0..GOLD.len()).map(|index| self.example(index, vec![&self.graphs[index]])).collect();
        let dropout = Dropout { words: 0.1, recurrent: 0.1, layers: 0.1, ..Dropout::default() };
        let network = self.network();
        let emissions = network
            .emissions(&examples, &mut Run::new(Pass::training(backend, ChaCha8Rng::seed_from_u64(6)), dropout))
            .unwrap();
        crf::loss(&emissions, network.transitions(), &GOLD).unwrap()
    }
}

#[test]
fn every_tensor_gets_the_gradient_that_finite_differences_give() {
    for fixture in KINDS.map(Fixture::new) {
        for backend in [Backend::Fused, Backend::Plain] {
            fixture.weights.assert_gradients_match_finite_differences(|| fixture.loss(backend));
        }
    }
}

#[test]
fn fused_equals_plain() {
    for fixture in KINDS.map(Fixture::new) {
        fixture.weights.assert_same_gradients(&fixture.loss(Backend::Fused), &fixture.loss(Backend::Plain), 2e-4);
    }
}

#[test]
fn batched_equals_single() {
    for (syntax, backend) in KINDS.into_iter().flat_map(|syntax| [(syntax, Backend::Fused), (syntax, Backend::Plain)]) {
        let fixture = Fixture::new(syntax);
        let network = fixture.network();
        let others = GOLD.map(|tags| chain(tags.len(), 1));
        let examples: Vec<_> =
            (0..GOLD.len()).map(|index| fixture.example(index, vec![&fixture.graphs[index], &others[index]])).collect();
        let batched = network.emissions(&examples, &mut Run::labelling(backend)).unwrap();
        for reading in 0..2 * GOLD.len() {
            let alone = fixture.example(reading / 2, vec![examples[reading / 2].graphs[reading % 2]]);
            let single = values(&network.emissions(&[alone], &mut Run::labelling(backend)).unwrap());
            assert_close(&values(&batched.get(reading).unwrap())[..single.len()], &single, 2e-4, "scores");
        }
    }
}

#[test]
fn fused_inference_that_shares_words_between_predicates_equals_the_plain_one() {
    let fixture = Fixture::new(KINDS[3]);
    let predicates = (0..GOLD.len()).flat_map(|index| (0..GOLD[index].len()).map(move |word| (index, word)));
    let example = |(index, predicate)| Example { predicate, ..fixture.example(index, vec![&fixture.graphs[index]]) };
    let examples: Vec<_> = predicates.map(example).collect();
    let [fused, plain] = [Backend::Fused, Backend::Plain]
        .map(|backend| values(&fixture.network().emissions(&examples, &mut Run::labelling(backend)).unwrap()));
    assert_close(&fused, &plain, 2e-4, "scores");
}

#[test]
fn a_tag_that_the_frame_lacks_gets_no_probability() {
    let fixture = Fixture::new(KINDS[3]);
    let examples = [fixture.example(0, vec![&fixture.graphs[0]])];
    let scores = values(&fixture.network().emissions(&examples, &mut Run::labelling(Backend::Fused)).unwrap());
    for word in scores.chunks(FRAMED.tags) {
        let is_possible: Vec<bool> = word.iter().map(|&score| f64::from(score).exp() > 0.0).collect();
        assert_eq!(is_possible, [true, true, true, true, true, false, false]);
    }
}

#[test]
fn the_gradient_of_roles_predicates_and_senses_reaches_the_words_vectors() {
    let fixture = Fixture::new(KINDS[0]);
    let build = |parameters: &mut Parameters<'_>| {
        Ok((parameters("words", &[8, SIZES.vector], Init::Normal)?, PredicateHead::new(parameters, SIZES.vector)?))
    };
    let variables = Variables::new(&mut ChaCha8Rng::seed_from_u64(7), build);
    // The second sentence's rows come first.
    let example = |index: usize, rows| Example {
        vectors: rows,
        predicate: 1,
        frame: FrameRows::default(),
        graphs: vec![&fixture.graphs[index]],
    };
    let examples = [example(0, 3..8), example(1, 0..3)];
    let senses = [
        SenseChoice { row: 1, candidates: vec![[0, 1, 2, 3], [4, 1, 5, 3], [6, 7, 8, 9]], right: 1 },
        SenseChoice { row: 4, candidates: vec![[4, 1, 2, 3], [10, 7, 5, 3]], right: 0 },
    ];
    let loss = |backend: Backend| {
        let (words, head) = build(&mut variables.parameters()).unwrap();
        let network = fixture.network();
        let run = &mut Run::new(Pass::training(backend, ChaCha8Rng::seed_from_u64(8)), Dropout::default());
        let of_roles =
            crf::loss(&network.emissions_in(&words, &examples, run).unwrap(), network.transitions(), &GOLD[..2]);
        let are_predicates = [false, true, false, false, true, false, false, false];
        ((of_roles.unwrap() + head.loss(&words, &are_predicates, &senses, run).unwrap()).unwrap() * 0.2).unwrap()
    };
    variables.assert_gradients_match_finite_differences(|| loss(Backend::Fused));
    variables.assert_same_gradients(&loss(Backend::Fused), &loss(Backend::Plain), 2e-4);
}

#[test]
fn rows_of_a_tensor_give_the_scores_that_their_values_do() {
    let fixture = Fixture::new(KINDS[3]);
    let network = fixture.network();
    let run = &mut Run::new(Pass::training(Backend::Fused, ChaCha8Rng::seed_from_u64(1)), Dropout::default());
    let given = [0, 1].map(|index| fixture.example(index, vec![&fixture.graphs[index]]));
    let expected = values(&network.emissions(&given, run).unwrap());
    let stacked = [&fixture.vectors[1][..], &fixture.vectors[0]].concat();
    let stacked = Tensor::from_vec(stacked, (8, ()), &candle_core::Device::Cpu).unwrap();
    let as_rows = |(Example { predicate, frame, graphs, .. }, vectors)| Example { vectors, predicate, frame, graphs };
    let examples: Vec<_> = given.into_iter().zip([3..8, 0..3]).map(as_rows).collect();
    assert_close(&values(&network.emissions_in(&stacked, &examples, run).unwrap()), &expected, 1e-5, "scores");
}
