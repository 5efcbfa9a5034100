//! The menus of the settings bar, on a comparison's pages and a suite's.

use crate::web::params::Params;
use crate::web::query::SettingsQuery;
use parselens_core::corpus::Choice;
use parselens_core::eval::{Measure, Options, Preset, PresetChoice};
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
        let texts: Vec<&str> = W::ALL.iter().map(|value| value.text()).collect();
        Self::setting(W::NAME, W::TITLE, chosen, implied, &texts).helped(W::HELP)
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
pub fn selects(options: &Options, is_ud: bool, params: &Params, stored: &str) -> Vec<Select> {
    let settings = options.resolve(is_ud);
    let preset = options.preset.unwrap_or_default();
    let implied = Options::under(preset).resolve(is_ud);
    let measure = params.measure().unwrap_or_default();
    // An empty value would bring back the stored settings.
    let value =
        |preset: PresetChoice| if preset == PresetChoice::Auto && stored.is_empty() { "" } else { preset.name() };
    let presets = PresetChoice::ALL.iter().map(|&preset| (value(preset), preset.text()));
    let offers_further = settings.preset == Some(Preset::Ud) || measure.is_further();
    let measures = Measure::ALL.iter().filter(|offered| offers_further || !offered.is_further());
    let titles: Vec<&str> = measures.map(|offered| offered.title()).collect();
    vec![
        Select::setting::<Measure>("metric", "Metric", measure, Measure::default(), &titles)
            .helped("What the systems are ranked and tested by. LAS wants the right head and label, UAS the head, LS the label."),
        Select::new(PresetChoice::NAME, PresetChoice::TITLE, value(preset), presets).helped(PresetChoice::HELP),
        Select::worded(settings.labels, implied.labels),
        Select::worded(settings.words, implied.words),
        Select::worded(settings.trees, implied.trees),
        Select::worded(settings.root_case, implied.root_case),
Select::worded(settings.scheme, implied.scheme),
    ]
}

/// A query string of settings, in words.
pub fn in_words(stored: &str) -> String {
    let query: SettingsQuery = Params::parse(stored.as_bytes()).typed().unwrap_or_default();
    match query.measure() {
        Measure::Las => described(&query.options),
        other => format!("{}, ranked by {}", described(&query.options), other.title()),
    }
}

/// Whether other settings are in force than the stored ones.
pub fn departs(params: &Params, stored: &str) -> bool {
    let read = |params: &Params| {
        let query = params.typed::<SettingsQuery>().ok()?;
        Some((query.options.resolve(true), query.options.resolve(false), query.measure()))
    };
    read(params) != read(&Params::parse(stored.as_bytes()))
}

/// The settings in force, for a page that has stored ones of its own.
pub fn explicit(params: &Params) -> Params {
    let shared = params.shared_and(&[]);
    if shared.names_a_setting() { shared } else { shared.with("preset", PresetChoice::Auto.name()) }
}
