//! The parsers that a server offers: those that it was given, and the shipped ones.

use std::sync::Arc;

use anyhow::ensure;

use crate::app::models::{Lazy, served_name};
use crate::app::{Error, Result};
use crate::pipeline::parse::card::ParserCard;
use parselens_core::corpus::{excerpt, listed};
use parselens_models::nn::Device;
use parselens_models::nn::encoder::ROBERTA;
use parselens_models::nn::folder::Folder;
use parselens_models::nn::hub::Hub;
use parselens_models::parser::{Parser, SHIPPED};

struct Entry {
    card: ParserCard,
    folder: Folder,
    loaded: Lazy<Parser>,
}

pub struct Catalogue {
    device: Device,
    /// The default is first.
    entries: Vec<Entry>,
    hub: Hub,
}

impl Catalogue {
    /// A folder is loaded now, so that a fault shows at the start.
    pub fn new(device: Device, given: &[String]) -> anyhow::Result<Self> {
        let others = SHIPPED.iter().map(|shipped| shipped.name).filter(|name| !given.iter().any(|place| place == name));
        let mut entries: Vec<Entry> = Vec::new();
        for place in others.rev().chain(given.iter().rev().map(String::as_str)) {
            let folder = Folder::find(place, SHIPPED)?;
            let (name, parser) = match &folder {
                Folder::Shipped(shipped) => (shipped.name.to_owned(), None),
                Folder::Disk(path) => (served_name(path)?, Some(Parser::load(&folder, &device)?)),
            };
            ensure!(
                entries.iter().all(|entry| entry.card.name != name),
                "{place}:1: another parser is called '{name}'; rename this folder"
            );
            entries.insert(0, Entry { card: ParserCard::read(&name, &folder)?, folder, loaded: Lazy::new(parser) });
        }
        Ok(Self { device, entries, hub: Hub::from_environment() })
    }

    /// The encoder may come while the server runs.
    fn card(&self, entry: &Entry) -> ParserCard {
        let is_lacking = entry.card.encoder.is_some() && !entry.loaded.is_loaded() && !self.hub.has(&ROBERTA);
        ParserCard { why_unusable: is_lacking.then(|| ROBERTA.absence()), ..entry.card.clone() }
    }

    pub fn cards(&self) -> Vec<ParserCard> {
        self.entries.iter().map(|entry| self.card(entry)).collect()
    }

    /// A name is never a path: a request can choose only among the parsers that are here.
    pub async fn parser(&self, name: Option<&str>) -> Result<(&str, Arc<Parser>)> {
        let Some(entry) = self.entries.iter().find(|entry| name.is_none_or(|name| name == entry.card.name)) else {
            let name = excerpt(name.unwrap_or_default());
            let names = listed(self.entries.iter().map(|entry| &entry.card.name));
            return Err(Error::Invalid(format!("'{name}' is not a parser of this server, which has {names}")));
        };
        if let Some(reason) = self.card(entry).why_unusable {
            return Err(Error::Invalid(format!("the parser {} cannot run yet: {reason}", entry.card.name)));
        }
        let folder = entry.folder.clone();
        let device = self.device.clone();
        Ok((&entry.card.name, entry.loaded.get(move || Parser::load(&folder, &device)).await?))
    }
}
