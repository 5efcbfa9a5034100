//! The query parameters that say how a sentence's trees are drawn, which pages and the API share.

use serde::Deserialize;
use utoipa::IntoParams;

use super::problem::{Problem, Reply};
use super::query::{flag, items, parse_number};
use parselens_core::corpus::excerpt;
use parselens_core::eval::Comparison;
use parselens_core::eval::view::sentence::SentenceView;
use parselens_core::render::diff::{Style, View};

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct TreesQuery {
    /// Unless given, `combined` for several systems and otherwise `stacked`.
    #[param(inline)]
    view: Option<View>,
    /// Only these systems, with commas between.
    show: Option<String>,
    /// Leaves out right arcs.
    #[serde(deserialize_with = "flag")]
    differences: Option<bool>,
    /// Folds each run of words on which all agree into one column. Unless given, a wide combined view is folded.
    #[serde(deserialize_with = "flag")]
    fold: Option<bool>,
    /// The runs to leave open, as the ids of their first words with commas between.
    unfold: Option<String>,
}

impl TreesQuery {
    /// A name may itself hold a comma, so the list is not split.
    pub fn shows(&self, name: &str) -> bool {
        let Some(list) = &self.show else { return true };
        let between_commas = |text: &str| format!(",{},", items(text).collect::<Vec<_>>().join(","));
        between_commas(list.as_str()).contains(&between_commas(name))
    }

    /// The sentence with only the trees that are asked for. The ensemble has a parameter of its own.
    pub fn narrowed(&self, sentence: SentenceView, comparison: &Comparison) -> Reply<SentenceView> {
        let is_known = |item: &&str| sentence.trees.iter().any(|tree| items(&tree.name).any(|part| part == *item));
        if let Some(item) = items(self.show.as_deref().unwrap_or_default()).find(|item| !is_known(item)) {
            return Err(Problem::of_parameter("show", format!("no system is called '{}'", excerpt(item))));
        }
        Ok(sentence.keeping(|name| self.shows(name) || comparison.member(name).is_none()))
    }

    pub fn style(&self) -> Reply<Style> {
        let opened: Result<_, _> = items(self.unfold.as_deref().unwrap_or_default()).map(parse_number).collect();
        Ok(Style {
            differences_only: self.differences == Some(true),
            view: self.view,
            folds: self.fold,
            opened: opened.map_err(|fault| Problem::of_parameter("unfold", fault))?,
            ..Style::default()
        })
    }
}
