//! The parsers, or the role models, that a server offers: the shipped ones, and the folders that it was given.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use parselens_core::corpus::{excerpt, listed};
use parselens_models::nn::Host;
use parselens_models::nn::folder::Folder;
use tokio::sync::OnceCell;

use super::{Error, Result};
use crate::pipeline::models::Loadable;

struct Offer<Model: Loadable> {
    name: String,
    /// Changes with the weights.
    fingerprint: String,
    folder: Folder,
    manifest: Model::Manifest,
    /// A shipped model is loaded when first needed, so that the server starts at once.
    loaded: Arc<OnceCell<Arc<Model>>>,
}

pub struct Catalogue<Model: Loadable> {
    host: Host,
    /// The default is first.
    offers: Vec<Offer<Model>>,
}

pub struct Named<'a, Model> {
    pub name: &'a str,
    pub model: Arc<Model>,
}

fn folder_name(folder: &Path) -> anyhow::Result<String> {
    let absolute = std::path::absolute(folder)?;
    let name = absolute.file_name().and_then(|name| name.to_str());
    let name = name.with_context(|| format!("{}:1: give a path that ends in the folder's name", folder.display()))?;
    Ok(name.trim().to_owned())
}

impl<Model: Loadable> Catalogue<Model> {
    /// A folder on disk is offered under its own name. It is loaded now, so that a fault shows at the start.
    pub fn new(host: &Host, folders: Vec<Folder>) -> anyhow::Result<Self> {
        let mut offers: Vec<Offer<Model>> = Vec::new();
        for folder in folders {
            let (name, model) = match &folder {
                Folder::Shipped(shipped) => (shipped.name.to_owned(), None),
                Folder::Disk(path) => {
                    let name = folder_name(path)?;
                    let is_taken = offers.iter().any(|offer| offer.name == name)
                        || Model::shipped().iter().any(|shipped| shipped.name == name);
                    ensure!(!is_taken, "{folder}:1: another {} is called '{name}'; rename this folder", Model::NOUN);
                    (name, Some(Arc::new(Model::open(&folder, host)?)))
                }
            };
            if offers.iter().all(|offer| offer.name != name) {
                let loaded = Arc::new(OnceCell::new_with(model));
                offers.push(Offer {
                    name,
                    fingerprint: folder.fingerprint()?,
                    manifest: Model::manifest(&folder)?,
                    folder,
                    loaded,
                });
            }
        }
        Ok(Self { host: host.clone(), offers })
    }

    /// The encoder may come while the server runs.
    fn why_unusable(&self, offer: &Offer<Model>) -> Option<String> {
        if offer.loaded.initialized() { None } else { Model::why_unusable(&offer.manifest, &self.host.hub) }
    }

    pub fn cards(&self) -> Vec<Model::Card> {
        self.offers
            .iter()
            .map(|offer| Model::card(&offer.name, &offer.folder, &offer.manifest, self.why_unusable(offer)))
            .collect()
    }

    /// A name is never a path: a request can choose only among the models that are here.
    fn offer(&self, name: Option<&str>) -> Result<&Offer<Model>> {
        self.offers.iter().find(|offer| name.is_none_or(|name| name == offer.name)).ok_or_else(|| {
            let name = excerpt(name.unwrap_or_default());
            let names = listed(self.offers.iter().map(|offer| &offer.name));
            Error::Invalid(format!("'{name}' is not a {} of this server, which has {names}", Model::NOUN))
        })
    }

    pub fn fingerprint(&self, name: &str) -> Result<&str> {
        Ok(&self.offer(Some(name))?.fingerprint)
    }

    /// A failure is not remembered, so an encoder that is fetched later needs no restart.
    pub async fn load(&self, name: Option<&str>) -> Result<Named<'_, Model>> {
        let offer = self.offer(name)?;
        if let Some(reason) = self.why_unusable(offer) {
            return Err(Error::Invalid(format!("the {} {} cannot run yet: {reason}", Model::NOUN, offer.name)));
        }
        let folder = offer.folder.clone();
        let host = self.host.clone();
        let slot = Arc::clone(&offer.loaded);
        let open = move || Model::open(&folder, &host).map(Arc::new).map_err(Error::internal);
        // As a task of its own, the load outlives an impatient client, and so never runs twice at once.
        let task = tokio::spawn(async move {
            slot.get_or_try_init(async || tokio::task::spawn_blocking(open).await.map_err(Error::internal)?)
                .await
                .cloned()
        });
        Ok(Named { name: &offer.name, model: task.await.map_err(Error::internal)?? })
    }
}
