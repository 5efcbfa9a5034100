//! The settings that the pages of a comparison or a suite start from.

use std::sync::Arc;

use super::settings_query::SettingsQuery;
use super::{App, Error, Record, Result};
use crate::pipeline::{self, query_limits};
use parselens_core::corpus::excerpt;
use parselens_core::eval::query::names_system;
use parselens_core::eval::{Analysed, Comparison, Measure, Options, Preset, PresetChoice};
use parselens_core::formats::Limits;

#[derive(Debug, Clone, Default)]
pub enum StoredSettings {
    #[default]
    None,
    /// UD's scorer's where gold is a UD treebank, and otherwise none.
    Official,
    Given(Box<ParsedSettings>),
}

/// A query string, and what it says.
#[derive(Debug, Clone, Default)]
pub struct ParsedSettings {
    pub query: String,
    pub options: Options,
    pub measure: Measure,
}

impl ParsedSettings {
    pub fn of_stored(query: &str) -> Result<Self> {
        let parsed: SettingsQuery = serde_urlencoded::from_str(query).map_err(Error::internal)?;
        Ok(Self { query: query.to_owned(), measure: parsed.measure(), options: parsed.options })
    }

    /// The query string, with what the default preset means for this gold spelt out.
    pub(super) fn pinned(self, is_ud: bool) -> String {
        if self.options.preset.unwrap_or_default() != PresetChoice::Auto {
            return self.query;
        }
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.append_pair("preset", if is_ud { "ud" } else { "none" });
        if is_ud && self.options.root_case.is_none() {
            query.append_pair("root-case", "fold");
        }
        if is_ud && self.options.scheme.is_none() {
            query.append_pair("scheme", "auto");
        }
        query.extend_pairs(form_urlencoded::parse(self.query.as_bytes()).filter(|(name, _)| name != "preset")).finish()
    }
}

impl StoredSettings {
    /// What to store. It is refused if the comparison cannot be opened under it.
    pub(super) fn checked(&self, comparison: &Arc<Comparison>, limits: &Limits) -> pipeline::Result<ParsedSettings> {
        match self {
            Self::Official if comparison.has_gold && comparison.source.is_ud() => {
                let options = Options::under(PresetChoice::Scorer(Preset::Ud));
                Ok(ParsedSettings { query: "preset=ud".to_owned(), options, ..ParsedSettings::default() })
            }
            Self::None | Self::Official => Ok(ParsedSettings::default()),
            Self::Given(parsed) if parsed.query.len() > limits.address_bytes => {
                Err(pipeline::Error::TooLarge(format!(
                    "the settings are longer than {} bytes, which --max-address-bytes allows",
                    limits.address_bytes
                )))
            }
            Self::Given(parsed) => {
                if parsed.options.only.is_some() {
                    Analysed::new(Arc::clone(comparison), parsed.options.clone(), query_limits(limits))?;
                }
                Ok(ParsedSettings::clone(parsed))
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
            let evaluation = Analysed::new(Arc::clone(&loaded.comparison), Options::default(), query_limits(&limits))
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
