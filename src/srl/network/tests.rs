//! Checks the whole network's arithmetic on a tiny one.

use candle_core::Var;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::srl::graph::Node;

const SIZES: Sizes = Sizes { vector: 4, layers: None, labels: 3, tags: 5, frames: None };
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
    weights: Vec<(String, Var)>,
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

fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

fn assert_close(found: &[f32], expected: &[f32], what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() < 2e-4 * (1.0 + b.abs()), "{what}: {a} against {b}");
    }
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
        let mut weights = Vec::new();
        Network::new(&architecture, sizes, &mut |name, shape, init| {
            // Noise moves every weight off zero, where a ReLU has no derivative.
            let noisy = init
                .draw(shape, &mut random)
                .into_iter()
                .zip(Init::Normal.draw(shape, &mut random))
                .map(|(value, noise)| value + 0.2 * noise);
            weights.push((name.to_owned(), Var::from_vec(noisy.collect(), shape, &Device::Cpu)?));
            Ok(weights[weights.len() - 1].1.as_tensor().clone())
        })
        .unwrap();
        let vectors = GOLD.iter().map(|tags| Init::Normal.draw(&[tags.len(), sizes.given()], &mut random)).collect();
        Self { architecture, sizes, weights, vectors, graphs: GOLD.iter().map(|tags| chain(tags.len(), 0)).collect() }
    }

    fn network(&self) -> Network {
        let mut weights = self.weights.iter();
        Network::new(&self.architecture, self.sizes, &mut |_, _, _| Ok(weights.next().unwrap().1.as_tensor().clone()))
            .unwrap()
    }

    fn example<'a>(&'a self, index: usize, graphs: Vec<&'a Graph>) -> Example<'a> {
        let framed = |_| FrameRows { row: index % 2, elements: vec![[0, 1, 2], [index, 3, 3]] };
        let frame = self.sizes.frames.map(framed).unwrap_or_default();
        Example { vectors: &self.vectors[index], predicate: GOLD[index].len() / 2, frame, graphs }
    }

    fn loss(&self, form: Form) -> Tensor {
        let examples: Vec<_> = (0..GOLD.len()).map(|index| self.example(index, vec![&self.graphs[index]])).collect();
        let dropout = Dropout { words: 0.1, recurrent: 0.1, layers: 0.1, ..Dropout::default() };
        let network = self.network();
        let emissions =
            network.emissions(&examples, &mut Pass::training(form, dropout, ChaCha8Rng::seed_from_u64(6))).unwrap();
        crf::loss(&emissions, network.transitions(), &GOLD).unwrap()
    }
}

#[test]
fn every_tensor_gets_the_gradient_that_finite_differences_give() {
    const STEP: f32 = 2e-3;
    for (syntax, form) in KINDS.into_iter().flat_map(|syntax| [(syntax, Form::Fused), (syntax, Form::Plain)]) {
        let fixture = Fixture::new(syntax);
        let gradients = fixture.loss(form).backward().unwrap();
        for (name, weight) in &fixture.weights {
            let (original, gradient) =
                (values(weight), values(gradients.get(weight).unwrap_or_else(|| panic!("{name} has no gradient"))));
            let mut steepest: Vec<usize> = (0..gradient.len()).collect();
            steepest.sort_by(|&a, &b| gradient[b].abs().total_cmp(&gradient[a].abs()));
            assert!(gradient[steepest[0]].abs() > 5e-3, "{name} barely learns: {}", gradient[steepest[0]]);
            let last = steepest.len() - 1;
            for index in [0, last.min(1), steepest.len() / 2, last].map(|place| steepest[place]) {
                let [above, below, here] = [STEP, -STEP, 0.0].map(|change| {
                    let mut moved = original.clone();
                    moved[index] += change;
                    weight.set(&Tensor::from_vec(moved, weight.shape(), &Device::Cpu).unwrap()).unwrap();
                    fixture.loss(form).to_scalar::<f32>().unwrap()
                });
                // A step can cross a ReLU's kink, and then only the slope on the other side is the derivative.
                let (slopes, derived) = ([(above - here) / STEP, (here - below) / STEP], gradient[index]);
                let error =
                    [slopes[0], slopes[1], f32::midpoint(slopes[0], slopes[1])].map(|slope| (slope - derived).abs());
                assert!(
                    error.iter().any(|&error| error < 2e-3 + 0.02 * derived.abs()),
                    "{syntax:?} {form:?} {name}[{index}]: {slopes:?} against {derived}"
                );
            }
        }
    }
}

#[test]
fn fused_equals_plain() {
    for fixture in KINDS.map(Fixture::new) {
        let [fused, plain] = [Form::Fused, Form::Plain].map(|form| fixture.loss(form));
        assert_close(&values(&fused), &values(&plain), "loss");
        let [fused, plain] = [fused, plain].map(|loss| loss.backward().unwrap());
        for (name, weight) in &fixture.weights {
            assert_close(&values(fused.get(weight).unwrap()), &values(plain.get(weight).unwrap()), name);
        }
    }
}

#[test]
fn batched_equals_single() {
    for (syntax, form) in KINDS.into_iter().flat_map(|syntax| [(syntax, Form::Fused), (syntax, Form::Plain)]) {
        let fixture = Fixture::new(syntax);
        let (network, others) = (fixture.network(), GOLD.map(|tags| chain(tags.len(), 1)));
        let examples: Vec<_> =
            (0..GOLD.len()).map(|index| fixture.example(index, vec![&fixture.graphs[index], &others[index]])).collect();
        let batched = network.emissions(&examples, &mut Pass::labelling(form)).unwrap();
        for reading in 0..2 * GOLD.len() {
            let alone = fixture.example(reading / 2, vec![examples[reading / 2].graphs[reading % 2]]);
            let single = values(&network.emissions(&[alone], &mut Pass::labelling(form)).unwrap());
            assert_close(&values(&batched.get(reading).unwrap())[..single.len()], &single, "scores");
        }
    }
}

#[test]
fn a_lean_pass_that_shares_words_between_predicates_equals_the_plain_one() {
    let fixture = Fixture::new(KINDS[3]);
    let predicates = (0..GOLD.len()).flat_map(|index| (0..GOLD[index].len()).map(move |word| (index, word)));
    let example = |(index, predicate)| Example { predicate, ..fixture.example(index, vec![&fixture.graphs[index]]) };
    let examples: Vec<_> = predicates.map(example).collect();
    let [lean, plain] = [Form::Fused, Form::Plain]
        .map(|form| values(&fixture.network().emissions(&examples, &mut Pass::labelling(form)).unwrap()));
    assert_close(&lean, &plain, "scores");
}

#[test]
fn a_tag_that_the_frame_lacks_gets_no_probability() {
    let fixture = Fixture::new(KINDS[3]);
    let examples = [fixture.example(0, vec![&fixture.graphs[0]])];
    let scores = values(&fixture.network().emissions(&examples, &mut Pass::labelling(Form::Fused)).unwrap());
    for word in scores.chunks(FRAMED.tags) {
        let is_possible: Vec<bool> = word.iter().map(|&score| f64::from(score).exp() > 0.0).collect();
        assert_eq!(is_possible, [true, true, true, true, true, false, false]);
    }
}
