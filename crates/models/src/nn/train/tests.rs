use super::*;
use crate::nn::testing::assert_close;
use crate::nn::{Backend, Init, Linear, cross_entropy};

/// Two layers, of which some batches reach only the second.
struct Toy;

impl Task for Toy {
    type Network = [Linear; 2];
    type Item = usize;
    type Scores = ();

    fn network(&self, parameters: &mut Parameters<'_>) -> Result<[Linear; 2]> {
        let mut layer = |name| Linear::new(parameters, name, [3, 3], Init::Normal, Init::Normal);
        Ok([layer("encoder.0")?, layer("head")?])
    }

    fn batches(&self, _: usize, _: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
        vec![vec![0, 1], vec![2], vec![3, 4, 5]]
    }

    fn loss(&self, [first, second]: &[Linear; 2], items: &[usize], _: ChaCha8Rng) -> Result<Tensor> {
        let inputs = items.iter().flat_map(|&item| [1.0, item as f32, -0.5 * item as f32]);
        let mut vectors = Tensor::from_iter(inputs, &Device::Cpu)?.reshape(((), 3))?;
        if items.len() > 1 {
            vectors = first.apply(&vectors, Backend::Plain)?;
        }
        let classes: Vec<_> = items.iter().map(|item| Some(item % 3)).collect();
        Ok(cross_entropy(&second.apply(&vectors, Backend::Plain)?, &classes, Backend::Plain)?)
    }

    fn score(&self, _: [Linear; 2]) -> Result<(f64, ())> {
        Ok((0.0, ()))
    }
}

#[test]
fn weights_that_stay_on_a_device_train_as_those_on_the_host_do_and_reach_the_checkpoint() {
    let plan = Plan {
        seed: 1,
        epochs: 4,
        batch: 2,
        shards: 1,
        learning_rate: 0.05,
        encoder_share: 0.3,
        schedule: Schedule::Linear { warmup: 0.5, cooldown: 2.0 },
        beta2: 0.98,
        weight_decay: 0.5,
        clip: 1.0,
        score_every: 2,
    };
    let fresh = || Training::new(Toy, plan, &Device::Cpu, String::new(), &|_, _, _| Ok(())).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [on_host, on_device] = [false, true].map(|is_resident| {
        let mut training = fresh();
        training.resident = is_resident.then(|| Resident::new(&training.state.weights, &Device::Cpu).unwrap());
        let checkpoint = folder.path().join(is_resident.to_string());
        assert!(training.run(&checkpoint, &mut |_| ControlFlow::Continue(())).unwrap().is_continue());
        let mut saved = fresh().state;
        saved.restore(&checkpoint).unwrap();
        saved
    });
    assert_eq!(on_host.progress, on_device.progress);
    assert_close(&on_device.best.concat(), &on_host.best.concat(), 1e-4, "best");
    for ((expected, found), start) in on_host.weights.iter().zip(&on_device.weights).zip(fresh().state.weights) {
        assert_ne!(found.values, start.values);
        assert_close(&found.values, &expected.values, 1e-4, "values");
        assert_close(&found.mean, &expected.mean, 1e-4, "mean");
        assert_close(&found.variance, &expected.variance, 1e-4, "variance");
    }
}
