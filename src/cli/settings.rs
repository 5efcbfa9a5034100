//! The settings as options, and how clap reads any value that is chosen by name.

use clap::builder::PossibleValue;

use parselens_core::corpus::{Choice, Trust};
use parselens_core::eval::analysis::breakdown::Facet;
use parselens_core::eval::query::search::Sort;
use parselens_core::eval::suite::Missing;
use parselens_core::eval::{
    LabelDetail, LabelMap, Measure, Metric, Options, PresetChoice, RootCase, Section, Settings, Trees, Words,
};
use crate::pipeline::figures::FigureFormat;
use parselens_core::render::chart::ChartKind;
use parselens_core::render::diff::View;
use parselens_core::render::spans::SpanTable;
use parselens_core::render::suite::SuiteTable;
use parselens_core::render::tables::{Figures, TableKind};

macro_rules! offer {
    ($($name:ty),*) => {$(
        impl clap::ValueEnum for $name {
            fn value_variants<'a>() -> &'a [Self] {
                Self::ALL
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                let value = PossibleValue::new(self.name());
                let help = self.help().trim_end_matches('.');
                Some(if help.is_empty() { value } else { value.help(help) })
            }
        }
    )*};
}

offer!(
    ChartKind,
    FigureFormat,
    Figures,
    View,
    Missing,
    SuiteTable,
    Facet,
    LabelDetail,
    Measure,
    Metric,
    PresetChoice,
    RootCase,
    Section,
    Sort,
    SpanTable,
    TableKind,
    Trees,
    Trust,
    Words
);
offer!(parselens_models::nn::DeviceChoice, crate::pipeline::parse::ParseFrom);

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingArguments {
    /// Use the settings that reproduce this scorer; any other setting overrides them
    #[arg(long)]
    preset: Option<PresetChoice>,
    /// How much of a label to compare [default: full]
    #[arg(long)]
    labels: Option<LabelDetail>,
    /// Which gold words count [default: all]
    #[arg(long)]
    words: Option<Words>,
    /// Which sentences to score, by the shape of their gold tree [default: all]
    #[arg(long)]
    trees: Option<Trees>,
    /// Whether ROOT equals root [default: fold]
    #[arg(long)]
    root_case: Option<RootCase>,
    /// Rename the systems' labels: FROM=TO pairs or clearnlp-ud, with commas between
    #[arg(long, value_parser = LabelMap::parse)]
    map: Option<LabelMap>,
    /// Count only the words that match this query
    #[arg(long, value_name = "QUERY")]
    only: Option<String>,
}

impl SettingArguments {
    pub fn resolve(&self) -> Settings {
        self.resolve_for(false)
    }

    /// `wants_further` says that one of UD's further metrics was asked for.
    pub fn resolve_for(&self, wants_further: bool) -> Settings {
        let Self { labels, words, trees, root_case, .. } = *self;
        let preset = PresetChoice::resolve(self.preset, wants_further);
        Options { preset, labels, words, trees, root_case, map: self.map.clone(), only: self.only.clone() }.resolve()
    }
}
