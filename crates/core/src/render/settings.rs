//! The settings in plain words, as pages name them.

use crate::corpus::Choice;
use crate::eval::{LabelDetail, Options, Preset, RootCase, Settings, Trees, Words};

/// A setting that is chosen from a menu.
pub trait Worded: Choice + PartialEq {
    /// Its name as an option and in an address.
    const NAME: &str;
    const TITLE: &str;
    /// What it does.
    const HELP: &str;
    /// For each value, in order.
    const TEXTS: &[&str];

    fn text(self) -> &'static str {
        Self::TEXTS[Self::ALL.iter().position(|&value| value == self).unwrap_or(0)]
    }

    fn in_words(self) -> String {
        format!("{}: {}", Self::TITLE, self.text())
    }
}

impl Worded for Preset {
    const NAME: &str = "preset";
    const TITLE: &str = "Count as";
    const HELP: &str = "Gives the numbers of an official scorer, by choosing the settings that it uses.";
    const TEXTS: &[&str] = &["UD's scorer", "CoNLL 2007's scorer", "CoNLL-X's scorer", "DEPENDABLE"];
}

impl Worded for LabelDetail {
    const NAME: &str = "labels";
    const TITLE: &str = "Labels";
    const HELP: &str = "Without subtypes, the part after a colon is ignored, so obl:tmod equals obl.";
    const TEXTS: &[&str] = &["With subtypes", "Without subtypes"];
}

impl Worded for Words {
    const NAME: &str = "words";
    const TITLE: &str = "Words";
    const HELP: &str = "Leaves out punctuation, which is told by its characters or by gold's tag.";
    const TEXTS: &[&str] = &["All", "No ASCII symbols", "No Unicode punctuation", "No PUNCT tags"];
}

impl Worded for Trees {
    const NAME: &str = "trees";
    const TITLE: &str = "Trees";
    const HELP: &str = "Keeps only the sentences whose gold tree has no crossing arcs (projective), or has some.";
    const TEXTS: &[&str] = &["All", "Projective", "Non-projective"];
}

impl Worded for RootCase {
    const NAME: &str = "root-case";
    const TITLE: &str = "ROOT and root";
    const HELP: &str = "Whether the label ROOT, as some parsers write it, matches root.";
    const TEXTS: &[&str] = &["Equal", "Different"];
}

pub const ONLY_TITLE: &str = "Count only words that match";
pub const MAP_TITLE: &str = "Rename the systems' labels";

/// The three things that scorers disagree on.
pub fn conventions(settings: &Settings) -> String {
    [settings.labels.in_words(), settings.words.in_words(), settings.root_case.in_words()].join(". ") + "."
}

/// The scorer, and whatever departs from it.
pub fn described(settings: &Settings) -> String {
    fn changed<W: Worded>(chosen: W, implied: W) -> Option<String> {
        (chosen != implied).then(|| chosen.in_words())
    }
    let implied = Options { preset: settings.preset, ..Options::default() }.resolve();
    let parts = [
        settings.preset.map(Worded::in_words),
        changed(settings.labels, implied.labels),
        changed(settings.words, implied.words),
        changed(settings.trees, implied.trees),
        changed(settings.root_case, implied.root_case),
        (settings.map != implied.map).then(|| format!("{MAP_TITLE}: {}", settings.map)),
        settings.only.as_ref().map(|query| format!("{ONLY_TITLE}: {query}")),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    if parts.is_empty() { "the default settings".to_owned() } else { format!("“{}”", parts.join("; ")) }
}

/// A message for the terminal, with each `name=value` in it as a page's controls spell it.
pub fn without_options(message: &str) -> String {
    fn reworded<W: Worded>(message: String) -> String {
        W::ALL.iter().fold(message, |message, &value| {
            message.replace(&format!("{}={}", W::NAME, value.name()), &format!("“{}”", value.in_words()))
        })
    }
    let word = |word: &str| {
        if word.starts_with("map=") { format!("“{MAP_TITLE}”, under More,") } else { word.to_owned() }
    };
    let message = message.split(' ').map(word).collect::<Vec<_>>().join(" ");
    reworded::<RootCase>(reworded::<Trees>(reworded::<Words>(reworded::<LabelDetail>(reworded::<Preset>(message)))))
}
