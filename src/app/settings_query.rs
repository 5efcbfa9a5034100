//! The settings as a query string, which is how addresses give them and how they are stored.

use std::fmt::Display;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use parselens_core::corpus::Choice;
use parselens_core::eval::{LabelDetail, LabelMap, Measure, Metric, Options, PresetChoice, RootCase, Settings, Trees, Words};

/// Reads a parameter with a parser of its own, whose message is the user's.
pub fn parsed<'de, D: Deserializer<'de>, T, E: Display>(
    value: D,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Option<T>, D::Error> {
    parse(&String::deserialize(value)?).map(Some).map_err(D::Error::custom)
}

fn label_map<'de, D: Deserializer<'de>>(value: D) -> Result<Option<LabelMap>, D::Error> {
    parsed(value, LabelMap::parse)
}

fn preset<'de, D: Deserializer<'de>>(value: D) -> Result<Option<PresetChoice>, D::Error> {
    parsed(value, PresetChoice::parse)
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "kebab-case")]
#[into_params(parameter_in = Query)]
pub struct SettingsQuery {
    /// Gives that scorer's counts. The other settings override it, and `none` is the same as no preset.
    #[serde(deserialize_with = "preset")]
    #[param(inline)]
    preset: Option<PresetChoice>,
    #[param(inline)]
    labels: Option<LabelDetail>,
    #[param(inline)]
    words: Option<Words>,
    #[param(inline)]
    trees: Option<Trees>,
    #[param(inline)]
    root_case: Option<RootCase>,
    /// Renames the systems' labels: `FROM=TO` pairs or `clearnlp-ud`, with commas between.
    #[serde(deserialize_with = "label_map")]
    #[param(value_type = Option<String>)]
    map: Option<LabelMap>,
    /// A query; only the words that match it count.
    only: Option<String>,
    /// The metric to rank, filter and break down by. One of UD's further metrics only ranks, and implies `preset=ud`.
    #[param(inline)]
    metric: Option<Measure>,
}

impl SettingsQuery {
    pub fn resolve(&self) -> Settings {
        let Self { labels, words, trees, root_case, .. } = *self;
        let preset = PresetChoice::resolve(self.preset, self.measure().is_further());
        Options { preset, labels, words, trees, root_case, map: self.map.clone(), only: self.only.clone() }.resolve()
    }

    pub fn measure(&self) -> Measure {
        self.metric.unwrap_or_default()
    }

    pub fn metric(&self) -> Metric {
        self.measure().for_words()
    }
}
