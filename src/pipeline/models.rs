//! What a parser and a role model have in common: each is found by name, described, and loaded from its folder.

use anyhow::{Context, Result};
use parselens_models::nn::Host;
use parselens_models::nn::folder::{Folder, Shipped};
use parselens_models::nn::hub::Hub;
use parselens_models::{parser, srl};

use super::parse::card::ParserCard;
use super::roles::card::ModelCard;
use super::shipped::{PARSERS, ROLE_MODELS};

pub trait Loadable: Sized + Send + Sync + 'static {
    const NOUN: &str;
    type Manifest: Send + Sync;
    /// What a user is told about one.
    type Card;

    /// The default is first.
    fn shipped() -> &'static [Shipped];

    fn manifest(folder: &Folder) -> Result<Self::Manifest>;

    fn why_unusable(manifest: &Self::Manifest, hub: &Hub) -> Option<String>;

    fn card(name: &str, folder: &Folder, manifest: &Self::Manifest, why_unusable: Option<String>) -> Self::Card;

    fn open(folder: &Folder, host: &Host) -> Result<Self>;

    /// A shipped one by its name, or else a folder.
    fn find(name: &str) -> Result<Folder> {
        Folder::find(name, Self::shipped())
    }

    fn describe(name: &str, hub: &Hub) -> Result<Self::Card> {
        let folder = Self::find(name)?;
        let manifest =
            Self::manifest(&folder).with_context(|| format!("{folder}:1: this {} cannot be used", Self::NOUN))?;
        Ok(Self::card(name, &folder, &manifest, Self::why_unusable(&manifest, hub)))
    }
}

impl Loadable for parser::Parser {
    const NOUN: &str = "parser";
    type Manifest = parser::Manifest;
    type Card = ParserCard;

    fn shipped() -> &'static [Shipped] {
        PARSERS
    }

    fn manifest(folder: &Folder) -> Result<Self::Manifest> {
        parser::Manifest::read(folder)
    }

    fn why_unusable(manifest: &Self::Manifest, hub: &Hub) -> Option<String> {
        manifest.why_unusable(hub)
    }

    fn card(name: &str, folder: &Folder, manifest: &Self::Manifest, why_unusable: Option<String>) -> ParserCard {
        ParserCard::new(name, folder, manifest, why_unusable)
    }

    fn open(folder: &Folder, host: &Host) -> Result<Self> {
        Self::load(folder, host)
    }
}

impl Loadable for srl::Model {
    const NOUN: &str = "model";
    type Manifest = srl::Manifest;
    type Card = ModelCard;

    fn shipped() -> &'static [Shipped] {
        ROLE_MODELS
    }

    fn manifest(folder: &Folder) -> Result<Self::Manifest> {
        srl::Manifest::read(folder)
    }

    fn why_unusable(manifest: &Self::Manifest, hub: &Hub) -> Option<String> {
        manifest.why_unusable(hub)
    }

    fn card(name: &str, folder: &Folder, manifest: &Self::Manifest, why_unusable: Option<String>) -> ModelCard {
        ModelCard::new(name, folder, manifest, why_unusable)
    }

    fn open(folder: &Folder, host: &Host) -> Result<Self> {
        Self::load(folder, host, None)
    }
}
