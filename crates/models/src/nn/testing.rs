//! Checks of a network's arithmetic, which every network's tests share.

use candle_core::{Device, Result, Tensor, Var};
use rand_chacha::ChaCha8Rng;

use super::storage::Tensors;
use super::{Init, Parameters};

pub fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

pub fn assert_close(found: &[f32], expected: &[f32], tolerance: f32, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() < tolerance * (1.0 + b.abs()), "{what}: {a} against {b}");
    }
}

/// A network's weights, drawn at random.
pub struct Variables(Vec<(String, Var)>);

impl Variables {
    pub fn new<T>(random: &mut ChaCha8Rng, build: impl FnOnce(&mut Parameters<'_>) -> Result<T>) -> Self {
        let mut weights = Vec::new();
        build(&mut |name, shape, init| {
            // Noise moves every weight off zero, where a ReLU has no derivative.
            let start = init.draw(shape, random);
            let noise = Init::Normal.draw(shape, random);
            let noisy = start.into_iter().zip(noise).map(|(value, noise)| value + 0.2 * noise);
            let weight = Var::from_vec(noisy.collect(), shape, &Device::Cpu)?;
            let tensor = weight.as_tensor().clone();
            weights.push((name.to_owned(), weight));
            Ok(tensor)
        })
        .unwrap();
        Self(weights)
    }

    pub fn parameters(&self) -> impl FnMut(&str, &[usize], Init) -> Result<Tensor> + '_ {
        let mut weights = self.0.iter().map(|(_, weight)| weight);
        move |_, _, _| Ok(weights.next().unwrap().as_tensor().clone())
    }

    /// By name, and without gradients.
    pub fn tensors(&self) -> Tensors {
        self.0.iter().map(|(name, weight)| (name.clone(), weight.as_detached_tensor())).collect()
    }

    /// `loss` must build its network anew, since a network keeps packed copies of its weights.
    pub fn assert_gradients_match_finite_differences(&self, loss: impl Fn() -> Tensor) {
        const STEP: f32 = 2e-3;
        let gradients = loss().backward().unwrap();
        for (name, weight) in &self.0 {
            let original = values(weight);
            let gradient = values(gradients.get(weight).unwrap_or_else(|| panic!("{name} has no gradient")));
            let mut steepest: Vec<usize> = (0..gradient.len()).collect();
            steepest.sort_by(|&a, &b| gradient[b].abs().total_cmp(&gradient[a].abs()));
            assert!(gradient[steepest[0]].abs() > 5e-3, "{name} barely learns: {}", gradient[steepest[0]]);
            let last = steepest.len() - 1;
            for index in [0, last.min(1), steepest.len() / 2, last].map(|place| steepest[place]) {
                let [above, below, here] = [STEP, -STEP, 0.0].map(|change| {
                    let mut moved = original.clone();
                    moved[index] += change;
                    weight.set(&Tensor::from_vec(moved, weight.shape(), &Device::Cpu).unwrap()).unwrap();
                    loss().to_scalar::<f32>().unwrap()
                });
                // A step can cross a ReLU's kink, and then only the slope on the other side is the derivative.
                let slopes = [(above - here) / STEP, (here - below) / STEP];
                let derived = gradient[index];
                let candidates = [slopes[0], slopes[1], f32::midpoint(slopes[0], slopes[1])];
                assert!(
                    candidates.iter().any(|slope| (slope - derived).abs() < 2e-3 + 0.02 * derived.abs()),
                    "{name}[{index}]: {slopes:?} against {derived}"
                );
            }
        }
    }

    pub fn assert_same_gradients(&self, found: &Tensor, expected: &Tensor, tolerance: f32) {
        assert_close(&values(found), &values(expected), tolerance, "loss");
        let [found, expected] = [found, expected].map(|loss| loss.backward().unwrap());
        for (name, weight) in &self.0 {
            assert_close(&values(found.get(weight).unwrap()), &values(expected.get(weight).unwrap()), tolerance, name);
        }
    }
}
