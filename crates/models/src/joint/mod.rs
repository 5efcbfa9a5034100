//! Trains a role model together with a parser, so that their shared encoder is tuned for both.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use candle_core::Tensor;
use parselens_core::corpus::Choice;
use rand_chacha::ChaCha8Rng;

use crate::nn::encoder::tuned::TunedEncoder;
use crate::nn::folder::Shipped;
use crate::nn::storage::Tensors;
use crate::nn::{Host, Parameters, encoder};
use crate::parser::train::companion::{Companion, CompanionNetwork, Placed};
use crate::parser::{self, Figures};
use crate::srl::input::{Input, Scaling};
use crate::srl::network::{Network, Sizes};
use crate::srl::train::Recipe;
use crate::srl::train::export::write_model;
use crate::srl::train::input::WordFiles;
use crate::srl::train::lessons::Lessons;

/// Where in a parser's folder the role model that learnt with it is written.
pub const ROLES_FOLDER: &str = "roles";
/// Among a parser's tensors, the names of the role model's begin with this.
const PREFIX: &str = "roles.";

/// The role model that a parser's recipe names, if it names one. That may in turn name any of `shipped`.
pub fn companion(
    recipe: &parser::train::Recipe,
    shipped: &'static [Shipped],
    host: &Host,
) -> Result<Option<Arc<dyn Companion>>> {
    let Some(path) = &recipe.roles else { return Ok(None) };
    let recipe = Recipe::load(&recipe.path(path)?, shipped)?;
    ensure!(
        recipe.vectors.is_none() && recipe.encoder.is_none() && recipe.train.layers.is_none(),
        "{}:1: this model reads the parser's encoder, so leave out vectors, encoder and layers",
        recipe.file
    );
    ensure!(recipe.teaching.is_none(), "{}:1: a model that learns with a parser cannot have teaching", recipe.file);
    let lessons = Lessons::new(recipe, true, host)?;
    let scaling = lessons.start.as_ref().and_then(|start| start.scaling()).unwrap_or_else(Scaling::none);
    Ok(Some(Arc::new(Roles { fingerprint: lessons.fingerprint(&[])?, lessons, scaling, host: host.clone() })))
}

struct Roles {
    lessons: Lessons,
    scaling: Scaling,
    host: Host,
    fingerprint: String,
}

impl Companion for Roles {
    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn sentences(&self) -> Vec<&[String]> {
        self.lessons.train.sentences.iter().map(|sentence| &sentence.words[..]).collect()
    }

    fn start(&self, name: &str, shape: &[usize], values: &mut [f32]) -> candle_core::Result<()> {
        name.strip_prefix(PREFIX).map_or(Ok(()), |name| self.lessons.starter()(name, shape, values))
    }

    fn network(self: Arc<Self>, parameters: &mut Parameters<'_>) -> Result<Box<dyn CompanionNetwork>> {
        let Lessons { recipe, labels, tagset, .. } = &self.lessons;
        let sizes = Sizes {
            vector: encoder::WIDTH,
            layers: None,
            labels: labels.rows(),
            tags: tagset.count(),
            frames: tagset.frame_sizes(),
            finds_predicates: true,
        };
        let prefixed: &mut Parameters<'_> =
            &mut |name, shape, init| parameters(&format!("{PREFIX}{name}"), shape, init);
        let network = Network::new(&recipe.network, sizes, prefixed)?;
        Ok(Box::new(RolesNetwork { roles: self, network }))
    }

    fn export(&self, tensors: &mut Tensors, adapters: &[u8], parser_folder: &Path) -> Result<()> {
        let taken = tensors.extract_if(|name, _| name.starts_with(PREFIX));
        let tensors = taken.map(|(name, tensor)| (name[PREFIX.len()..].to_owned(), tensor)).collect();
        let input = Arc::new(Input::Tuned(TunedEncoder::shared(adapters, &self.host)?, self.scaling.clone()));
        let files = WordFiles::Adapters(adapters.to_vec());
        write_model(&self.lessons, &input, &files, tensors, &self.host.device.0, &parser_folder.join(ROLES_FOLDER))
    }
}

struct RolesNetwork {
    roles: Arc<Roles>,
    network: Network,
}

impl CompanionNetwork for RolesNetwork {
    fn loss(&self, vectors: &Tensor, sentences: &[Placed], random: ChaCha8Rng) -> Result<Tensor> {
        let Roles { lessons, scaling, .. } = &*self.roles;
        let mut items = Vec::new();
        for placed in sentences {
            items.extend(lessons.items(placed.sentence, true).map(|item| (item, placed.first_row)));
        }
        items.sort_by_key(|(item, _)| Reverse(lessons.train.sentences[item.sentence].words.len()));
        lessons.loss(&self.network, &items, &scaling.apply_to_tensor(vectors)?, random)
    }

    fn score(self: Box<Self>, encoder: Arc<TunedEncoder>) -> Result<(f64, Figures)> {
        let input = Arc::new(Input::Tuned(encoder, self.roles.scaling.clone()));
        let (weighted, scores) = self.roles.lessons.score(self.network, &input)?;
        let figures =
            scores.iter().map(|score| (format!("roles on {} ({})", score.trees, score.trust.name()), score.f1));
        Ok((weighted, figures.collect()))
    }
}
