//! Aligns, judges, counts and searches. Everything here is synchronous and knows nothing of files.
//!
//! A [`Comparison`] is gold with its aligned systems. An [`Evaluation`] judges it under some [`Settings`], giving a
//! verdict for each system and gold word, and a selection of the words that count. Every figure is a count over those
//! two, so every setting applies to every figure, and a query can list the words behind each.
//!
//! Each module uses only those before it: `align`, `judge`, `query`, `stats`, `analysis`, `disputes`, `spans`, `roles`,
//! `view`, `report`, `suite`.

pub mod align;
pub mod analysis;
pub mod disputes;
pub mod judge;
pub mod query;
mod report;
pub mod roles;
pub mod scheme;
pub mod spans;
pub mod stats;
pub mod suite;
pub mod view;

pub use self::analysis::cache::Analysed;
pub use self::judge::comparison::Comparison;
pub use self::judge::counts::{ByMetric, Metric, Score, Share, Tally, percent};
pub use self::judge::evaluation::{Evaluation, Judged, Verdict};
pub use self::judge::labels::{BUILT_IN_MAP, LabelMap};
pub use self::judge::measure::Measure;
pub use self::judge::settings::{
    LabelDetail, Options, Preset, PresetChoice, QueryLimits, RootCase, Settings, Trees, Words,
};
pub use self::judge::system::{Source, System};
pub use self::report::{AgreementReport, Interest, Report, Section, oracle};
