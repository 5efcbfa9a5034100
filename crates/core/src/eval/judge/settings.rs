//! Everything that can change a number, and the signature that names it all.

use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};

use crate::corpus::{Choice, base_label, choice};
use crate::eval::judge::labels::{LabelMap, fold_root};

choice! {
    /// How much of a label is compared.
    pub enum LabelDetail {
        /// Whole labels.
        Full = "full",
        /// The part before the first colon.
        Universal = "universal",
    }
}

choice! {
    /// Which gold words count.
    pub enum Words {
        /// Every word.
        All = "all",
        /// Not forms made only of ASCII marks (DEPENDABLE's rule).
        NoAsciiSymbols = "no-ascii-symbols",
        /// Not forms made only of Unicode punctuation (the CoNLL scripts' rule).
        NoUnicodePunct = "no-unicode-punct",
        /// Not words that gold tags PUNCT.
        NoUposPunct = "no-upos-punct",
    }
}

choice! {
    /// Which gold trees count.
    pub enum Trees {
        /// Every tree.
        All = "all",
        /// Trees in which no two arcs cross.
        Projective = "projective",
        /// Trees with crossing arcs.
        Nonprojective = "nonprojective",
    }
}

choice! {
    /// Whether `ROOT` equals `root`.
    pub enum RootCase {
        /// It does.
        Fold = "fold",
        /// It does not.
        Exact = "exact",
    }
}

choice! {
    /// A scorer whose counts to give.
    pub enum Preset {
        /// Universal Dependencies' eval.py, with its further metrics.
        Ud = "ud",
        /// eval07.pl of CoNLL 2007.
        Conll07 = "conll07",
        /// eval.pl of CoNLL-X.
        Conllx = "conllx",
        /// DEPENDABLE.
        Dependable = "dependable",
    }
}

impl Preset {
    pub fn scorer(self) -> &'static str {
        match self {
            Self::Ud => "UD eval.py",
            Self::Conll07 => "CoNLL 2007",
            Self::Conllx => "CoNLL-X",
            Self::Dependable => "DEPENDABLE",
        }
    }
}

/// A preset as a user names it. `none` asks for the defaults.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PresetChoice(pub Option<Preset>);

impl Choice for PresetChoice {
    const ALL: &'static [Self] = &[
        Self(Some(Preset::Ud)),
        Self(Some(Preset::Conll07)),
        Self(Some(Preset::Conllx)),
        Self(Some(Preset::Dependable)),
        Self(None),
    ];

    fn name(self) -> &'static str {
        self.0.map_or("none", Preset::name)
    }

    fn help(self) -> &'static str {
        self.0.map_or("The defaults.", Preset::help)
    }
}

impl utoipa::PartialSchema for PresetChoice {
    fn schema() -> RefOr<Schema> {
        ObjectBuilder::new()
            .schema_type(Type::String)
            .enum_values(Some(Self::ALL.iter().map(|choice| choice.name())))
            .into()
    }
}

impl utoipa::ToSchema for PresetChoice {}

impl PresetChoice {
    /// Where none is named, asking for one of UD's further metrics asks for its scorer's settings.
    pub fn resolve(named: Option<Self>, wants_further: bool) -> Option<Preset> {
        match named {
            Some(Self(preset)) => preset,
            None if wants_further => Some(Preset::Ud),
            None => None,
        }
    }
}

/// The settings as a user gives them: any that is left out comes from the preset.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub preset: Option<Preset>,
    pub labels: Option<LabelDetail>,
    pub words: Option<Words>,
    pub trees: Option<Trees>,
    pub root_case: Option<RootCase>,
    pub map: Option<LabelMap>,
    pub only: Option<String>,
}

impl Options {
    pub const NAMES: [&str; 7] = ["preset", "labels", "words", "trees", "root-case", "map", "only"];

    pub fn resolve(&self) -> Settings {
        let preset = self.preset;
        Settings {
            preset,
            labels: self.labels.unwrap_or(if preset == Some(Preset::Ud) {
                LabelDetail::Universal
            } else {
                LabelDetail::Full
            }),
            words: self.words.unwrap_or(if preset == Some(Preset::Conllx) {
                Words::NoUnicodePunct
            } else {
                Words::All
            }),
            trees: self.trees.unwrap_or_default(),
            root_case: self.root_case.unwrap_or(if preset.is_some() { RootCase::Exact } else { RootCase::Fold }),
            map: self.map.clone().unwrap_or_default(),
            only: self.only.as_deref().map(str::trim).filter(|query| !query.is_empty()).map(str::to_owned),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    pub preset: Option<Preset>,
    pub labels: LabelDetail,
    pub words: Words,
    pub trees: Trees,
    pub root_case: RootCase,
    pub map: LabelMap,
    pub only: Option<String>,
}

impl Settings {
    /// A label as it is compared. A system's label goes through the mapping first.
    pub fn compared<'a>(&self, label: &'a str) -> &'a str {
        let label = if self.labels == LabelDetail::Universal { base_label(label) } else { label };
        if self.root_case == RootCase::Fold { fold_root(label) } else { label }
    }

    /// The signature of scores over spans, which only the settings that choose sentences can change.
    pub fn span_signature(&self, prefix: &str) -> String {
        let only = self.only.as_ref().map_or(String::new(), |_| format!("|within:({})", self.signature()));
        format!("{prefix}|trees:{}{only}|version:{}", self.trees.name(), env!("CARGO_PKG_VERSION"))
    }

    pub fn signature(&self) -> String {
        self.signature_with(None, None)
    }

    /// `on_mismatch` is what was done with sentences whose text is not gold's, unless they were refused, and
    /// `missing` what a suite does about a missing output.
    pub fn signature_with(&self, on_mismatch: Option<String>, missing: Option<&str>) -> String {
        let parts = [
            ("preset", self.preset.map(|preset| preset.name().to_owned())),
            ("labels", Some(self.labels.name().to_owned())),
            ("words", Some(self.words.name().to_owned())),
            ("trees", Some(self.trees.name().to_owned())),
            ("root-case", Some(self.root_case.name().to_owned())),
            ("map", if self.map == LabelMap::default() { None } else { Some(self.map.to_string()) }),
            ("only", self.only.as_ref().map(|query| format!("({query})"))),
            ("on-mismatch", on_mismatch),
            ("missing", missing.map(str::to_owned)),
            ("version", Some(env!("CARGO_PKG_VERSION").to_owned())),
        ];
        parts.into_iter().filter_map(|(name, value)| Some(format!("{name}:{}", value?))).collect::<Vec<_>>().join("|")
    }
}

/// What a query may cost, whether it is the setting `only` or a search.
#[derive(Debug, Clone, Copy, Default)]
pub struct QueryLimits {
    pub bytes: usize,
    pub depth: usize,
    /// A compiled regular expression.
    pub regex_bytes: usize,
    /// Regular expressions, and the character classes in all of them.
    pub patterns: usize,
    pub pattern_classes: usize,
}
