//! The models that a server offers: the shipped ones, and the folders that it was given.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{bail, ensure};

use crate::app::models::{Lazy, served_name};
use crate::app::{Error, Result};
use crate::pipeline::roles::DEFAULT_MODEL;
use crate::pipeline::roles::card::ModelCard;
use parselens_core::corpus::{excerpt, listed};
use parselens_models::nn::Device;
use parselens_models::nn::folder::Folder;
use parselens_models::nn::hub::Hub;
use parselens_models::srl::{Manifest, Model, SHIPPED};

pub struct Entry {
    pub name: String,
    /// Changes with the weights.
    pub fingerprint: String,
    folder: Folder,
    manifest: Manifest,
    loaded: Lazy<Model>,
}

pub struct Catalogue {
    pub device: Device,
    entries: Vec<Entry>,
    hub: Hub,
}

impl Entry {
    fn new(name: &str, folder: Folder, model: Option<Model>) -> anyhow::Result<Self> {
        let manifest = Manifest::read(&folder)?;
        let loaded = Lazy::new(model);
        Ok(Self { name: name.to_owned(), fingerprint: folder.fingerprint()?, manifest, loaded, folder })
    }
}

impl Catalogue {
    /// Each folder is offered under its own name. It is loaded now, so that a fault shows at the start.
    pub fn new(device: Device, folders: &[PathBuf]) -> anyhow::Result<Self> {
        let shipped = SHIPPED.iter();
        let mut entries: Vec<Entry> =
            shipped.map(|model| Entry::new(model.name, Folder::Shipped(model), None)).collect::<anyhow::Result<_>>()?;
        for path in folders {
            let place = path.display();
            ensure!(path.is_dir(), "{place}:1: this is not a model's folder; the shipped models are always served");
            let name = &served_name(path)?;
            if entries.iter().any(|entry| entry.name == *name) {
                bail!("{place}:1: another model is called '{name}'; rename this folder");
            }
            let folder = Folder::Disk(path.clone());
            let model = Model::load(&folder, &device, None)?;
            entries.push(Entry::new(name, folder, Some(model))?);
        }
        Ok(Self { device, entries, hub: Hub::from_environment() })
    }

    fn card(&self, entry: &Entry) -> ModelCard {
        let card = ModelCard::new(&entry.name, &entry.folder, &entry.manifest, &self.hub);
        if entry.loaded.is_loaded() { ModelCard { why_unusable: None, ..card } } else { card }
    }

    pub fn cards(&self) -> Vec<ModelCard> {
        self.entries.iter().map(|entry| self.card(entry)).collect()
    }

    /// A name is never a path: a request can choose only among the models that are here.
    pub fn entry(&self, name: Option<&str>) -> Result<&Entry> {
        let name = name.unwrap_or(DEFAULT_MODEL);
        self.entries.iter().find(|entry| entry.name == name).ok_or_else(|| {
            let names = listed(self.entries.iter().map(|entry| entry.name.clone()).collect::<Vec<_>>());
            Error::Invalid(format!("'{}' is not a model of this server, which has {names}", excerpt(name)))
        })
    }

    pub async fn model(&self, entry: &Entry) -> Result<Arc<Model>> {
        if !entry.loaded.is_loaded()
            && let Some(reason) = self.card(entry).why_unusable
        {
            return Err(Error::Invalid(format!("the model {} cannot run yet: {reason}", entry.name)));
        }
        let folder = entry.folder.clone();
        let device = self.device.clone();
        entry.loaded.get(move || Model::load(&folder, &device, None)).await
    }
}
