//! The settings that the pages of a comparison or a suite start from.

use std::sync::Arc;

use super::lesson::{Purpose, exercise_settings};
use super::{App, Error, Record, Result};
use parselens_core::corpus::{Choice, excerpt};
use parselens_core::eval::query::names_system;
use parselens_core::eval::{Analysed, Comparison, Measure, Options, Preset, Settings};
use parselens_core::formats::Limits;
use crate::pipeline::{self, query_limits};

#[derive(Debug, Clone, Default)]
pub enum StoredSettings {
    #[default]
    None,
    /// UD's scorer's where gold is a UD treebank, and otherwise none. With either, an exercise's gold file gets its own.
    Official,
    Given(Box<Spelt>),
}

/// A query string, and what it says.
#[derive(Debug, Clone, Default)]
pub struct Spelt {
    pub query: String,
    pub settings: Settings,
    pub measure: Measure,
}

impl StoredSettings {
    /// What to store. It is refused if the comparison cannot be opened under it.
    pub(super) fn checked(&self, comparison: &Arc<Comparison>, limits: &Limits) -> pipeline::Result<Spelt> {
        let exercise = comparison.gold().attribute(0, "exercise").filter(|_| comparison.has_gold);
        match self {
            Self::None | Self::Official if let Some(purpose) = exercise.and_then(|name| Purpose::parse(name).ok()) => {
                let settings = exercise_settings();
                let measure = purpose.measure();
                Ok(Spelt { query: format!("labels=universal&metric={}", measure.name()), settings, measure })
            }
            Self::Official if comparison.has_gold && comparison.source.is_ud() => {
                let settings = Options { preset: Some(Preset::Ud), ..Options::default() }.resolve();
                Ok(Spelt { query: "preset=ud".to_owned(), settings, ..Spelt::default() })
            }
            Self::None | Self::Official => Ok(Spelt::default()),
            Self::Given(spelt) if spelt.query.len() > limits.address_bytes => Err(pipeline::Error::TooLarge(format!(
                "the settings are longer than {} bytes, which --max-address-bytes allows",
                limits.address_bytes
            ))),
            Self::Given(spelt) => {
                if spelt.settings.only.is_some() {
                    Analysed::new(Arc::clone(comparison), spelt.settings.clone(), query_limits(limits))?;
                }
                Ok(Spelt::clone(spelt))
            }
        }
    }
}

impl App {
    /// No page would open if the stored `only` query lost a system that it names.
    pub(super) async fn check_not_in_settings(&self, record: &Record, system: &str) -> Result<()> {
        let stored = form_urlencoded::parse(record.settings.as_bytes());
        let Some((_, only)) = stored.filter(|(name, _)| name == "only").last() else { return Ok(()) };
        let loaded = self.load(record).await?;
        let limits = self.limits;
        let only = only.into_owned();
        let system = system.to_owned();
        self.compute(move || {
            let evaluation = Analysed::new(Arc::clone(&loaded.comparison), Settings::default(), query_limits(&limits))
                .map_err(pipeline::Error::from)?;
            if names_system(&evaluation, &only, &system) {
                let system = excerpt(&system);
                let only = excerpt(&only);
                return Err(Error::Invalid(format!(
                    "the stored settings name '{system}' in only={only}; store others first"
                )));
            }
            Ok(())
        })
        .await
    }

    /// Empty for a comparison that has none, or that does not exist.
    pub async fn stored_settings(&self, id: &str) -> Result<String> {
        Ok(self.store.settings(id).await?.unwrap_or_default())
    }
}
