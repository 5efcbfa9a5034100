//! Everything that can change a number, and the signature that names it all.
//!
//! [`Options`] is the one description of the settings. The command, the API and Python derive theirs from it.

use crate::corpus::{Choice, base_label, choice};
use crate::eval::judge::labels::{LabelMap, fold_root};
use crate::eval::scheme::Scheme;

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

/// A preset as a user names it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum PresetChoice {
    #[default]
    Auto,
    Scorer(Preset),
    None,
}

impl Choice for PresetChoice {
    const ALL: &'static [Self] = &[
        Self::Auto,
        Self::Scorer(Preset::Ud),
        Self::Scorer(Preset::Conll07),
        Self::Scorer(Preset::Conllx),
        Self::Scorer(Preset::Dependable),
        Self::None,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Scorer(preset) => preset.name(),
            Self::None => "none",
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Auto => "As ud for a UD treebank, but with ROOT taken as root; otherwise as none.",
            Self::Scorer(preset) => preset.help(),
            Self::None => "Whole labels, and every word.",
        }
    }
}

/// One value of a setting that is chosen by name.
pub struct NamedValue {
    pub name: &'static str,
    pub help: &'static str,
}

/// What a setting's value can be.
trait Value: Sized {
    fn read(text: &str) -> Result<Self, String>;

    /// Empty for a setting that is free text.
    fn named_values() -> Vec<NamedValue> {
        Vec::new()
    }
}

impl<Chosen: Choice> Value for Chosen {
    fn read(text: &str) -> Result<Self, String> {
        Self::parse(text)
    }

    fn named_values() -> Vec<NamedValue> {
        Self::ALL.iter().map(|value| NamedValue { name: value.name(), help: value.help() }).collect()
    }
}

impl Value for LabelMap {
    fn read(text: &str) -> Result<Self, String> {
        Self::parse(text)
    }
}

impl Value for String {
    fn read(text: &str) -> Result<Self, String> {
        Ok(text.trim().to_owned())
    }
}

/// A setting, as a front end offers it.
pub struct Description {
    pub name: &'static str,
    pub help: &'static str,
    pub values: Vec<NamedValue>,
}

macro_rules! options {
    ($(#[doc = $help:literal] $name:literal => $field:ident: $value:ty,)*) => {
        /// The settings as a user gives them: any that is left out comes from the preset.
        #[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
        pub struct Options {
            $(pub $field: Option<$value>,)*
        }

        impl Options {
            pub const NAMES: &[&str] = &[$($name),*];

            pub fn descriptions() -> Vec<Description> {
                vec![$(Description { name: $name, help: $help.trim(), values: <$value>::named_values() }),*]
            }

            /// The error says what is wrong with `text`.
            pub fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
                match name {
                    $($name => self.$field = Some(Value::read(text)?),)*
                    _ => return Err("there is no such setting".to_owned()),
                }
                Ok(())
            }
        }
    };
}

options! {
    /// Count as this scorer does; any other setting overrides it
    "preset" => preset: PresetChoice,
    /// How much of a label to compare
    "labels" => labels: LabelDetail,
    /// Which gold words count
    "words" => words: Words,
    /// Which sentences to score, by the shape of their gold tree
    "trees" => trees: Trees,
    /// Whether ROOT equals root
    "root-case" => root_case: RootCase,
    /// Which systems' trees to convert to UD; none if a preset is named
    "scheme" => scheme: Scheme,
    /// Rename the systems' labels: FROM=TO pairs or clearnlp-ud, with commas between
    "map" => map: LabelMap,
    /// Count only the words that match this query
    "only" => only: String,
}

impl Options {
    pub fn under(preset: PresetChoice) -> Self {
        Self { preset: Some(preset), ..Self::default() }
    }

    /// The scorer that the user has asked for by name.
    pub fn scorer(&self) -> Option<Preset> {
        match self.preset {
            Some(PresetChoice::Scorer(preset)) => Some(preset),
            _ => None,
        }
    }

    /// Every default is settled here. `is_ud` says whether gold is a UD treebank.
    pub fn resolve(&self, is_ud: bool) -> Settings {
        let Self { preset, labels, words, trees, root_case, scheme, map, only } = self.clone();
        let usual_scheme = if preset.unwrap_or_default() == PresetChoice::Auto { Scheme::Auto } else { Scheme::None };
        let preset = match preset.unwrap_or_default() {
            PresetChoice::Auto if is_ud => Some(Preset::Ud),
            PresetChoice::Auto | PresetChoice::None => None,
            PresetChoice::Scorer(preset) => Some(preset),
        };
        let usual_labels = if preset == Some(Preset::Ud) { LabelDetail::Universal } else { LabelDetail::Full };
        let usual_words = if preset == Some(Preset::Conllx) { Words::NoUnicodePunct } else { Words::All };
        let usual_root_case = if self.scorer().is_some() { RootCase::Exact } else { RootCase::Fold };
        Settings {
            preset,
            labels: labels.unwrap_or(usual_labels),
            words: words.unwrap_or(usual_words),
            trees: trees.unwrap_or_default(),
            root_case: root_case.unwrap_or(usual_root_case),
            scheme: scheme.unwrap_or(usual_scheme),
            map: map.unwrap_or_default(),
            only: only.filter(|query| !query.is_empty()),
        }
    }
}

/// The settings in force.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Settings {
    pub preset: Option<Preset>,
    pub labels: LabelDetail,
    pub words: Words,
    pub trees: Trees,
    pub root_case: RootCase,
    pub scheme: Scheme,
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
        self.signature_with(Vec::new())
    }

    /// `others` are the things besides the settings that have changed a number, each with its name.
    pub fn signature_with(&self, others: Vec<(&str, String)>) -> String {
        // A new setting does not compile until it is named here. Stored scores are filed under the signature.
        // What `scheme` did depends on the files, and so is among `others`.
        let Self { preset, labels, words, trees, root_case, scheme: _, map, only } = self;
        let mut parts = Vec::from_iter(preset.map(|preset| format!("preset:{}", preset.name())));
        parts.push(format!("labels:{}", labels.name()));
        parts.push(format!("words:{}", words.name()));
        parts.push(format!("trees:{}", trees.name()));
        parts.push(format!("root-case:{}", root_case.name()));
        if *map != LabelMap::default() {
            parts.push(format!("map:{map}"));
        }
        parts.extend(only.iter().map(|query| format!("only:({query})")));
        parts.extend(others.into_iter().map(|(name, value)| format!("{name}:{value}")));
        parts.push(format!("version:{}", env!("CARGO_PKG_VERSION")));
        parts.join("|")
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
