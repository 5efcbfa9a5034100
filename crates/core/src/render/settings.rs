//! The settings in plain words, as pages name them.

use crate::corpus::{Choice, Warning};
use crate::eval::scheme::Scheme;
use crate::eval::{LabelDetail, Options, Preset, PresetChoice, RootCase, Settings, Trees, Words};

/// A setting that is chosen from a menu.
pub trait Worded: Choice + PartialEq {
    /// Its name as an option and in an address.
    const NAME: &str;
    const TITLE: &str;
    /// What it does.
    const HELP: &str;

    fn text(self) -> &'static str;

    fn in_words(self) -> String {
        format!("{}: {}", Self::TITLE, self.text())
    }
}

impl Worded for PresetChoice {
    const NAME: &str = "preset";
    const TITLE: &str = "Count as";
    const HELP: &str =
        "Gives an official scorer's numbers. The usual way is UD's for a UD treebank, with ROOT taken as root.";

    fn text(self) -> &'static str {
        match self {
            Self::Auto => "Usual for this treebank",
            Self::Scorer(Preset::Ud) => "UD's scorer",
            Self::Scorer(Preset::Conll07) => "CoNLL 2007's scorer",
            Self::Scorer(Preset::Conllx) => "CoNLL-X's scorer",
            Self::Scorer(Preset::Dependable) => "DEPENDABLE",
            Self::None => "No official scorer",
        }
    }
}

impl Worded for LabelDetail {
    const NAME: &str = "labels";
    const TITLE: &str = "Labels";
    const HELP: &str = "Without subtypes, the part after a colon is ignored, so obl:tmod equals obl.";

    fn text(self) -> &'static str {
        match self {
            Self::Full => "With subtypes",
            Self::Universal => "Without subtypes",
        }
    }
}

impl Worded for Words {
    const NAME: &str = "words";
    const TITLE: &str = "Words";
    const HELP: &str = "Leaves out punctuation, which is told by its characters or by gold's tag.";

    fn text(self) -> &'static str {
        match self {
            Self::All => "All",
            Self::NoAsciiSymbols => "No ASCII symbols",
            Self::NoUnicodePunct => "No Unicode punctuation",
            Self::NoUposPunct => "No PUNCT tags",
        }
    }
}

impl Worded for Trees {
    const NAME: &str = "trees";
    const TITLE: &str = "Trees";
    const HELP: &str = "Keeps only the sentences whose gold tree has no crossing arcs (projective), or has some.";

    fn text(self) -> &'static str {
        match self {
            Self::All => "All",
            Self::Projective => "Projective",
            Self::Nonprojective => "Non-projective",
        }
    }
}

impl Worded for RootCase {
    const NAME: &str = "root-case";
    const TITLE: &str = "ROOT and root";
    const HELP: &str = "Whether the label ROOT, as some parsers write it, matches root.";

    fn text(self) -> &'static str {
        match self {
            Self::Fold => "Equal",
            Self::Exact => "Different",
        }
    }
}

impl Worded for Scheme {
    const NAME: &str = "scheme";
    const TITLE: &str = "Convert to UD";
    const HELP: &str = "spaCy's English models follow another annotation scheme than UD's. Converting moves their arcs and renames their labels.";

    fn text(self) -> &'static str {
        match self {
            Self::Auto => "spaCy's English trees",
            Self::None => "Nothing",
            Self::Clearnlp => "All that is not UD",
        }
    }
}

pub const ONLY_TITLE: &str = "Count only words that match";
pub const MAP_TITLE: &str = "Rename the systems' labels";

/// The three things that scorers disagree on.
pub fn conventions(settings: &Settings) -> String {
    [settings.labels.in_words(), settings.words.in_words(), settings.root_case.in_words()].join(". ") + "."
}

/// Each setting that was given.
fn each_in_words(options: &Options) -> Vec<String> {
    let Options { preset, labels, words, trees, root_case, scheme, map, only } = options;
    let parts = [
        preset.filter(|&preset| preset != PresetChoice::Auto).map(Worded::in_words),
        labels.map(Worded::in_words),
        words.map(Worded::in_words),
        trees.map(Worded::in_words),
        root_case.map(Worded::in_words),
        scheme.map(Worded::in_words),
        map.as_ref().map(|map| format!("{MAP_TITLE}: {map}")),
        only.as_ref().map(|query| format!("{ONLY_TITLE}: {query}")),
    ];
    parts.into_iter().flatten().collect()
}

pub fn described(options: &Options) -> String {
    let parts = each_in_words(options);
    if parts.is_empty() { "the default settings".to_owned() } else { format!("“{}”", parts.join("; ")) }
}

/// A warning's message, with its setting as a page's controls name it.
pub fn worded(warning: &Warning) -> String {
    let mut options = Options::default();
    match &warning.setting {
        Some(setting) if setting.name == "map" => format!("{} (“{MAP_TITLE}”, under More)", warning.message),
        Some(setting) if options.set(&setting.name, &setting.value).is_ok() => {
            format!("{} ({})", warning.message, described(&options))
        }
        _ => warning.message.clone(),
    }
}
