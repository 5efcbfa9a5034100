//! The menus of the settings bar, on a comparison's pages and a suite's.

use crate::web::params::Params;
use crate::web::query::SettingsQuery;
use parselens_core::corpus::Choice;
use parselens_core::eval::{Measure, Options, Preset, Settings};
use parselens_core::render::settings::{Worded, described};

pub struct Select {
    pub name: &'static str,
    pub label: &'static str,
    /// What it does, where its label does not say.
    pub help: &'static str,
    /// Values and their texts.
    pub options: Vec<(String, String)>,
    pub chosen: String,
}

impl Select {
    pub fn new<V: Into<String>, T: Into<String>>(
        name: &'static str,
        label: &'static str,
        chosen: &str,
        options: impl IntoIterator<Item = (V, T)>,
    ) -> Self {
        Self {
            name,
            label,
            help: "",
            chosen: chosen.to_owned(),
            options: options.into_iter().map(|(value, text)| (value.into(), text.into())).collect(),
        }
    }

    pub fn helped(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    fn worded<W: Worded>(chosen: W, implied: W) -> Self {
        Self::setting(W::NAME, W::TITLE, chosen, implied, W::TEXTS).helped(W::HELP)
    }

    /// A setting. The value that the preset gives is sent as nothing, so that it follows a change of preset.
    pub fn setting<C: Choice + PartialEq>(
        name: &'static str,
        label: &'static str,
        chosen: C,
        implied: C,
        texts: &[&str],
    ) -> Self {
        let value = |choice: C| if choice == implied { "" } else { choice.name() };
        Self::new(name, label, value(chosen), C::ALL.iter().zip(texts).map(|(&choice, &text)| (value(choice), text)))
    }
}

/// `stored` is the query string that the page starts from.
pub fn selects(settings: &Settings, params: &Params, stored: &str) -> Vec<Select> {
    let implied = Options { preset: settings.preset, ..Options::default() }.resolve();
    let measure = params.measure().unwrap_or_default();
    let has_stored = !stored.is_empty();
    // An empty value would bring back the stored settings, or the preset that a further metric implies.
    let none = if has_stored || measure.is_further() { "none" } else { "" };
    let presets = [(none, "No official scorer")]
        .into_iter()
        .chain(Preset::ALL.iter().map(|preset| (preset.name(), preset.text())));
    let offers_further = settings.preset == Some(Preset::Ud) || measure.is_further();
    let measures = Measure::ALL.iter().filter(|offered| offers_further || !offered.is_further());
    let titles: Vec<&str> = measures.map(|offered| offered.title()).collect();
    vec![
        Select::setting::<Measure>("metric", "Metric", measure, Measure::default(), &titles)
            .helped("What the systems are ranked and tested by. LAS wants the right head and label, UAS the head, LS the label."),
        Select::new(Preset::NAME, Preset::TITLE, settings.preset.map_or(none, Preset::name), presets).helped(Preset::HELP),
        Select::worded(settings.labels, implied.labels),
        Select::worded(settings.words, implied.words),
        Select::worded(settings.trees, implied.trees),
        Select::worded(settings.root_case, implied.root_case),
    ]
}

/// A query string of settings, in words.
pub fn in_words(stored: &str) -> String {
    let query: SettingsQuery = Params::parse(stored.as_bytes()).typed().unwrap_or_default();
    match query.measure() {
        Measure::Las => described(&query.resolve()),
        other => format!("{}, ranked by {}", described(&query.resolve()), other.title()),
    }
}

/// Whether other settings are in force than the stored ones.
pub fn departs(params: &Params, stored: &str) -> bool {
    let read = |params: &Params| params.typed::<SettingsQuery>().ok().map(|query| (query.resolve(), query.measure()));
    read(params) != read(&Params::parse(stored.as_bytes()))
}

/// The settings in force, for a page that has stored ones of its own.
pub fn explicit(params: &Params) -> Params {
    let shared = params.shared_and(&[]);
    let implies_preset = params.measure().is_ok_and(Measure::is_further);
    if shared.names_a_setting() { shared } else { shared.with("preset", if implies_preset { "ud" } else { "none" }) }
}
