use candle_core::Device;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::input::{Batch, KINDS, RowSubwords};
use super::*;
use crate::nn::Init;
use crate::nn::adapter::merged;
use crate::nn::storage::{Table, Tensors};
use crate::nn::testing::{Variables, assert_close, values};
use crate::nn::transformer::{Config, Transformer};

pub const WIDTH: usize = 8;
const RANK: usize = 3;

pub fn config() -> Config {
    let json = r#"{"model_type": "bert", "hidden_size": 8, "intermediate_size": 12, "num_hidden_layers": 2,
        "num_attention_heads": 2, "max_position_embeddings": 16, "layer_norm_eps": 1e-12}"#;
    Config::read(json.as_bytes()).unwrap()
}

/// Sentences of these numbers of words, each drawn from its own seed. The second word has two subwords.
pub fn batch(lengths: &[usize]) -> Batch {
    let mut batch = Batch::default();
    for &words in lengths {
        let random = &mut ChaCha8Rng::seed_from_u64(words as u64);
        let start = batch.kinds.len();
        batch.sentences.push(Rows { root: batch.rows.len(), words });
        for row in 0..words + 2 {
            let count = if row == 2 { 2 } else { 1 };
            batch.rows.push(RowSubwords { first: batch.kinds.len(), last: batch.kinds.len() + count - 1 });
            batch.kinds.extend((0..count).map(|_| random.random_range(0..KINDS)));
            batch.vectors.extend(Init::Normal.draw(&[count, WIDTH], random));
        }
        batch.lengths.push(batch.kinds.len() - start);
    }
    batch
}

/// A pretrained transformer, and adapters for it that are not zero.
struct Adapted {
    pretrained: Tensors,
    adapters: Variables,
}

impl Adapted {
    fn new() -> Self {
        let random = &mut ChaCha8Rng::seed_from_u64(1);
        let pretrained = Variables::new(random, |parameters| Transformer::new(parameters, &config(), None)).tensors();
        let base = Self::base(&pretrained);
        let adapters = Variables::new(random, |parameters| WordNetwork::adapted(parameters, &config(), &base, RANK));
        Self { pretrained, adapters }
    }

    fn base(pretrained: &Tensors) -> Arc<Transformer> {
        Arc::new(Transformer::new(&mut |name, _, _| Ok(pretrained[name].clone()), &config(), None).unwrap())
    }

    fn unmerged(&self) -> WordNetwork {
        WordNetwork::adapted(&mut self.adapters.parameters(), &config(), &Self::base(&self.pretrained), RANK).unwrap()
    }

    fn merged(&self, backend: Backend) -> WordNetwork {
        let adapters = self.adapters.tensors();
        let mut parameters = |name: &str, _: &[usize], _| match name {
            KINDS_TENSOR => Ok(adapters[name].clone()),
            _ => merged(name, self.pretrained[name].clone(), &adapters),
        };
        WordNetwork::whole(&mut parameters, &config(), Some(backend)).unwrap()
    }

    fn loss(&self, backend: Backend) -> Tensor {
        let pass = &mut Pass::training(backend, ChaCha8Rng::seed_from_u64(2));
        let vectors = self.unmerged().apply(&batch(&[4, 2, 1]), 0.1, pass).unwrap();
        let factors = Init::Normal.draw(vectors.dims(), &mut ChaCha8Rng::seed_from_u64(3));
        let factors = Tensor::from_vec(factors, vectors.shape(), &Device::Cpu).unwrap();
        ((vectors * factors).unwrap().sum_all().unwrap() * 0.2).unwrap()
    }
}

#[test]
fn the_adapters_gradients_match_finite_differences() {
    let adapted = Adapted::new();
    for backend in [Backend::Fused, Backend::Plain] {
        adapted.adapters.assert_gradients_match_finite_differences(|| adapted.loss(backend));
    }
    adapted.adapters.assert_same_gradients(&adapted.loss(Backend::Integer), &adapted.loss(Backend::Plain), 2e-2);
}

#[test]
fn merged_adapters_give_what_unmerged_ones_do() {
    let adapted = Adapted::new();
    for (backend, tolerance) in [(Backend::Plain, 1e-4), (Backend::Fused, 1e-4), (Backend::Integer, 1e-2)] {
        let vectors = |network: WordNetwork| {
            values(&network.apply(&batch(&[5, 3, 1]), 0.0, &mut Pass::inference(backend)).unwrap())
        };
        let unmerged = vectors(adapted.unmerged());
        assert_close(&vectors(adapted.merged(backend)), &unmerged, tolerance, &format!("{backend:?}"));

        let base = Adapted::base(&adapted.pretrained);
        let kinds = adapted.adapters.tensors()[KINDS_TENSOR].clone();
        let mut zeros = |name: &str, shape: &[usize], _| match name {
            KINDS_TENSOR => Ok(kinds.clone()),
            _ => Tensor::zeros(shape, kinds.dtype(), &Device::Cpu),
        };
        let untuned = vectors(WordNetwork::adapted(&mut zeros, &config(), &base, RANK).unwrap());
        assert!(untuned.iter().zip(&unmerged).any(|(a, b)| (a - b).abs() > 0.1), "the adapters changed nothing");
    }
}

#[test]
fn a_remembered_sentence_is_not_encoded_again_and_a_long_one_keeps_every_word() {
    let tokenizer = r#"{"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 2], "cls": ["[CLS]", 1]},
        "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "a": 3, "b": 4}}}"#;
    let table = Table::of_rows(&Init::Normal.draw(&[5, WIDTH], &mut ChaCha8Rng::seed_from_u64(4)), WIDTH);
    let input = Arc::new(Input::new(tokenizer.as_bytes(), table).unwrap());
    let adapted = Adapted::new();
    let encoder = || TunedEncoder::new(Arc::clone(&input), adapted.merged(Backend::Fused), Backend::Fused);
    let words = |text: &str| -> Vec<String> { text.split(' ').map(str::to_owned).collect() };
    let short = words("a b");
    let other = words("b b a");
    let long = words(&["a b b"; 13].join(" "));
    let sentences = [&short[..], &long, &other];
    let expected = encoder().encode(&sentences).unwrap();
    let remembering = encoder().remembering();
    assert_eq!(expected.iter().map(Vec::len).collect::<Vec<_>>(), [2 * WIDTH, 39 * WIDTH, 3 * WIDTH]);

    // The second call has known and new sentences in one batch.
    remembering.encode(&[&other]).unwrap();
    assert_close(&remembering.encode(&sentences).unwrap().concat(), &expected.concat(), 1e-5, "vectors");
    let remembering = encoder().remembering();
    let planted = |_: &[&_]| Ok(vec![vec![7.0; 4 * WIDTH].into()]);
    remembering.recent.as_ref().unwrap().vectors(&[&short], |words| &words[..], planted).unwrap();
    assert_eq!(remembering.encode(&[&short]).unwrap(), [[7.0; 2 * WIDTH]]);
    assert_close(&encoder().remembering().encode(&[&short]).unwrap()[0], &expected[0], 1e-5, "another encoder's");
}
