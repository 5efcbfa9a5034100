//! A role model that learns together with a parser, so that their shared encoder is tuned for both.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use candle_core::Tensor;
use rand_chacha::ChaCha8Rng;

use super::export::write_model;
use super::input::WordFiles;
use super::lessons::Lessons;
use super::recipe::Recipe;
use crate::nn::hub::Hub;
use crate::nn::storage::Tensors;
use crate::nn::tuned::TunedEncoder;
use crate::nn::{Device, Parameters, encoder};
use crate::srl::input::{Input, Scaling};
use crate::srl::network::{Network, Sizes};
use parselens_core::corpus::DevScore;
use parselens_core::corpus::spelling::sentence_key;

/// Among a parser's tensors, the names of its companion's begin with this.
const PREFIX: &str = "roles.";

pub struct Companion {
    lessons: Lessons,
    scaling: Scaling,
    device: Device,
    fingerprint: String,
}

pub struct CompanionNetwork(Network);

/// The sentences of the corpus of roles that no sentence of the treebank has taken yet, by their words and last first.
pub struct Places(HashMap<(String, usize), Vec<usize>>);

impl Places {
    pub fn take(&mut self, forms: &[&str]) -> Option<usize> {
        self.0.get_mut(&(sentence_key(forms.iter().copied()), forms.len()))?.pop()
    }
}

impl Companion {
    pub fn new(recipe: &Path, device: &candle_core::Device) -> Result<Self> {
        let recipe = Recipe::load(recipe)?;
        let device = Device(device.clone());
        ensure!(
            recipe.vectors.is_none() && recipe.encoder.is_none() && recipe.train.layers.is_none(),
            "{}:1: this model reads the parser's encoder, so leave out vectors, encoder and layers",
            recipe.file
        );
        let lessons = Lessons::new(recipe, true, &device)?;
        let scaling = lessons.start.as_ref().and_then(|start| start.scaling()).unwrap_or_else(Scaling::none);
        Ok(Self { fingerprint: lessons.fingerprint(&[])?, lessons, scaling, device })
    }

    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    pub fn places(&self) -> Places {
        let mut places: HashMap<_, Vec<usize>> = HashMap::new();
        for (place, sentence) in self.lessons.train.sentences.iter().enumerate().rev() {
            let key = sentence_key(sentence.words.iter().map(String::as_str));
            places.entry((key, sentence.words.len())).or_default().push(place);
        }
        Places(places)
    }

    /// Gives its own tensors, among all of a parser's, the values that they start from.
    pub fn start(&self) -> impl Fn(&str, &[usize], &mut [f32]) -> candle_core::Result<()> + use<> {
        let start = self.lessons.starter();
        move |name, shape, values| name.strip_prefix(PREFIX).map_or(Ok(()), |name| start(name, shape, values))
    }

    pub fn network(&self, parameters: &mut Parameters<'_>) -> Result<CompanionNetwork> {
        let Lessons { recipe, labels, tagset, .. } = &self.lessons;
        let labels = labels.rows();
        let tags = tagset.count();
        let frames = tagset.frame_sizes();
        let sizes = Sizes { vector: encoder::WIDTH, layers: None, labels, tags, frames, finds_predicates: true };
        let prefixed: &mut Parameters<'_> =
            &mut |name, shape, init| parameters(&format!("{PREFIX}{name}"), shape, init);
        Ok(CompanionNetwork(Network::new(&recipe.network, sizes, prefixed)?))
    }

    /// The summed loss of some sentences, each given by its place in the corpus and its first word's row in `vectors`.
    pub fn loss(
        &self,
        network: &CompanionNetwork,
        vectors: &Tensor,
        sentences: &[(usize, usize)],
        random: ChaCha8Rng,
    ) -> Result<Tensor> {
        let train = &self.lessons.train;
        let mut items = Vec::new();
        for &(sentence, first) in sentences {
            items.extend(train.items(sentence, true).map(|item| (item, first)));
        }
        items.sort_by_key(|(item, _)| Reverse(train.sentences[item.sentence].words.len()));
        self.lessons.loss(&network.0, &items, &self.scaling.apply_to_tensor(vectors)?, random)
    }

    pub fn score(&self, network: CompanionNetwork, encoder: Arc<TunedEncoder>) -> Result<(f64, Vec<DevScore>)> {
        self.lessons.score(network.0, &Arc::new(Input::Tuned(encoder, self.scaling.clone())))
    }

    /// Takes its own tensors out of a parser's.
    pub fn take_tensors(tensors: &mut Tensors) -> Tensors {
        let taken = tensors.extract_if(|name, _| name.starts_with(PREFIX));
        taken.map(|(name, tensor)| (name[PREFIX.len()..].to_owned(), tensor)).collect()
    }

    /// Writes a model folder that works on its own. `adapters` is the file of the parser's.
    pub fn export(&self, tensors: Tensors, adapters: &[u8], folder: &Path) -> Result<()> {
        let encoder = TunedEncoder::shared(adapters, &Hub::from_environment(), &self.device.0)?;
        let input = Arc::new(Input::Tuned(encoder, self.scaling.clone()));
        write_model(&self.lessons, &input, &WordFiles::Adapters(adapters.to_vec()), tensors, &self.device.0, folder)
    }
}
