//! An address's parameters as they were given. The URL holds the whole view, so pages both read these and pass them on.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::Uri;
use axum::http::request::Parts;
use indexmap::IndexMap;
use serde::de::DeserializeOwned;

use super::problem::{Details, Problem};
use super::query::{FilterQuery, FocusQuery, ModelQuery, PagingQuery, items, parse_flag, parse_number};
use crate::app::Opened;
use crate::pipeline::language::Languages;
use parselens_core::corpus::Choice;
use parselens_core::eval::query::search::Filter;
use parselens_core::eval::query::selection::Selection;
use parselens_core::eval::roles::study::ModelChoice;
use parselens_core::eval::{Analysed, Measure, Metric, Options};
use parselens_core::render::tables::Focus;

/// The parameters that may be repeated, and then add to one list.
const LISTS: [&str; 6] = ["include", "show", "unfold", "predicates", "rolesets", "frames"];
/// What the sentence list is filtered and sorted by.
pub const FILTER: [&str; 13] = [
    "q",
    "system",
    "min-score",
    "max-score",
    "min-length",
    "max-length",
    "sort",
    "spans",
    "of",
    "at",
    "as",
    "model",
    "trust",
];
/// Which model reads a whole comparison, and how.
pub const MODEL: [&str; 2] = ["model", "trust"];
/// What a table or chart looks at.
pub const FOCUS: [&str; 8] = ["by", "system", "first", "second", "baseline", "figures", "model", "trust"];
pub const ROLES: [&str; 7] = ["model", "beside", "trust", "predicates", "rolesets", "frames", "any-language"];
/// How a sentence's trees are drawn.
pub const TREES: [&str; 5] = ["view", "show", "differences", "fold", "unfold"];
/// What holds for one sentence only.
pub const OF_ONE_SENTENCE: [&str; 4] = ["predicates", "rolesets", "frames", "unfold"];

/// What a user sent that was refused, for its page to show in place.
#[derive(Debug)]
pub struct Refused {
    pub problem: Problem,
    pub typed: Params,
}

/// Names and values in order. An empty value, as a form sends for a field left blank, counts as absent.
#[derive(Debug, Clone, Default)]
pub struct Params {
    pairs: Vec<(String, String)>,
    refused: Option<Arc<Refused>>,
}

impl<S: Sync> FromRequestParts<S> for Params {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self { refused: parts.extensions.get().cloned(), ..Self::of(&parts.uri) })
    }
}

/// Nothing, or `?` and the pairs.
impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.pairs.is_empty() {
            Ok(())
        } else {
            write!(f, "?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.pairs).finish())
        }
    }
}

impl Params {
    /// Reads a query string or a form's body.
    pub fn parse(text: &[u8]) -> Self {
        let pairs = form_urlencoded::parse(text).into_owned().filter(|(_, value)| !value.trim().is_empty());
        Self { pairs: pairs.collect(), refused: None }
    }

    /// For showing a page again, with a form of its own that was refused.
    pub fn refusing(self, problem: Problem, typed: Self) -> Self {
        Self { refused: Some(Arc::new(Refused { problem, typed })), ..self }
    }

    pub fn problem(&self) -> Option<&Details> {
        self.refused.as_ref().map(|refused| &*refused.problem.0)
    }

    pub fn refused_form(&self) -> Option<&Self> {
        self.refused.as_ref().map(|refused| &refused.typed)
    }

    /// What a field held when it was refused.
    pub fn refused(&self, name: &str) -> Option<&str> {
        self.refused_form()?.get(name)
    }

    /// What to show in a field.
    pub fn value(&self, name: &str) -> &str {
        self.refused(name).or(self.get(name)).unwrap_or_default()
    }

    pub fn keeping(&self, is_kept: impl Fn(&str) -> bool) -> Self {
        Self {
            pairs: self.pairs.iter().filter(|(name, _)| is_kept(name)).cloned().collect(),
            refused: self.refused.clone(),
        }
    }

    pub fn of(uri: &Uri) -> Self {
        Self::parse(uri.query().unwrap_or_default().as_bytes())
    }

    /// Reads one group of parameters, and ignores the others. Of a repeated name the last counts, unless it is a list.
    pub fn typed<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        let mut values = IndexMap::<&str, String>::new();
        for (name, given) in &self.pairs {
            let value = values.entry(name).or_default();
            if LISTS.contains(&name.as_str()) {
                value.push(',');
            } else {
                value.clear();
            }
            // The column of a mistake in a search counts its spaces.
            value.push_str(if name == "q" { given } else { given.trim() });
        }
        let text = form_urlencoded::Serializer::new(String::new()).extend_pairs(values).finish();
        serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(form_urlencoded::parse(text.as_bytes())))
            .map_err(|fault| match fault.path().iter().next() {
                Some(name) => Problem::of_parameter(&name.to_string(), fault.inner()),
                None => Problem::invalid(fault.to_string()),
            })
    }

    pub fn pairs(&self) -> &[(String, String)] {
        &self.pairs
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.pairs.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The items of a list, given with commas or by repeating the name.
    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.pairs.iter().filter(move |(key, _)| key == name).flat_map(|(_, value)| items(value))
    }

    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let mut params = self.without(&[name]);
        params.pairs.push((name.to_owned(), value.to_string()));
        params
    }

    /// Of a name that both have, the later counts.
    pub fn followed_by(mut self, later: Self) -> Self {
        self.pairs.extend(later.pairs);
        self
    }

    pub fn without(&self, names: &[&str]) -> Self {
        self.keeping(|name| !names.contains(&name))
    }

    pub fn only(&self, names: &[&str]) -> Self {
        self.keeping(|name| names.contains(&name))
    }

    /// Those that every tab shares, and the named ones.
    pub fn shared_and(&self, names: &[&str]) -> Self {
        self.keeping(|name| name == "metric" || Options::NAMES.contains(&name) || names.contains(&name))
    }

    pub fn read<T>(&self, name: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<Option<T>, Problem> {
        self.get(name).map(|value| parse(value.trim()).map_err(|fault| Problem::of_parameter(name, fault))).transpose()
    }

    pub fn choice<T: Choice>(&self, name: &str) -> Result<Option<T>, Problem> {
        self.read(name, T::parse)
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, Problem> {
        self.read(name, parse_number)
    }

    pub fn flag(&self, name: &str) -> Result<bool, Problem> {
        Ok(self.read(name, parse_flag)?.unwrap_or(false))
    }

    /// Where a page of results starts, and how long it is.
    pub fn paging(&self, size: usize) -> Result<(usize, usize), Problem> {
        self.typed::<PagingQuery>()?.range(size, size)
    }

    pub fn names_a_setting(&self) -> bool {
        Options::NAMES.iter().any(|name| self.get(name).is_some())
    }

    pub fn languages(&self) -> Result<Languages, Problem> {
        Ok(Languages::new(self.flag("any-language")?))
    }

    pub fn measure(&self) -> Result<Measure, Problem> {
        Ok(self.choice("metric")?.unwrap_or_default())
    }

    pub fn metric(&self) -> Result<Metric, Problem> {
        Ok(self.measure()?.for_words())
    }

    pub fn focus<'a>(&self, evaluation: &'a Analysed) -> Result<Focus<'a>, Problem> {
        self.typed::<FocusQuery>()?.resolve(evaluation, self.measure()?)
    }

    pub fn model_choice(&self, opened: &Opened) -> Result<ModelChoice, Problem> {
        Ok(self.typed::<ModelQuery>()?.choice(opened))
    }

    pub fn filter(&self, opened: &Opened) -> Result<Filter, Problem> {
        self.typed::<FilterQuery>()?.resolve(opened, self.metric()?)
    }

    /// With the model and trust that the list of spans was made under, where a sentence's page has chosen others.
    pub fn for_spans(&self) -> Self {
        let mut params = self.without(&["spans-model", "spans-trust"]);
        for name in MODEL {
            if let Some(value) = self.get(&format!("spans-{name}")) {
                params = params.with(name, value);
            }
        }
        params
    }

    pub fn with_selection(&self, selection: &Selection) -> Self {
        let mut params = self.with("spans", selection.filter.name()).with("of", &selection.of);
        if let Some(at) = &selection.at {
            params = params.with("at", at);
        }
        if let Some(detail) = &selection.detail {
            params = params.with("as", detail);
        }
        params
    }
}

#[cfg(test)]
mod tests {
    use utoipa::IntoParams;

    use super::*;
    use crate::web::query::{RolesQuery, SettingsQuery};

    fn names<Group: IntoParams>() -> Vec<String> {
        Group::into_params(|| None).into_iter().map(|parameter| parameter.name).collect()
    }

    #[test]
    fn pages_pass_on_every_parameter_of_a_group() {
        assert_eq!(names::<ModelQuery>(), MODEL);
        assert_eq!([names::<FilterQuery>(), names::<ModelQuery>()].concat(), FILTER);
        assert_eq!([names::<FocusQuery>(), names::<ModelQuery>()].concat(), FOCUS);
        assert_eq!(names::<crate::web::trees_query::TreesQuery>(), TREES);
        assert_eq!(names::<RolesQuery>(), [&ROLES[..6], &["causes", "any-language"]].concat());
        assert_eq!(names::<SettingsQuery>(), [Options::NAMES, &["metric"]].concat());
    }
}
