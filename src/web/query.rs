//! The groups of query parameters that pages and the API share. Each struct both parses and describes its group.

use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use super::problem::{Problem, Reply};
use crate::app::Opened;
pub use crate::app::settings_query::SettingsQuery;
use crate::pipeline::aids;
use crate::pipeline::language::Languages;
use crate::pipeline::roles::{DEFAULT_MODEL, usual_trust};
use parselens_core::corpus::{Trust, excerpt};
use parselens_core::eval::analysis::facet::Facet;
use parselens_core::eval::query::search::{Filter, Sort};
use parselens_core::eval::query::selection::{Selection, SpanFilter};
use parselens_core::eval::roles::study::ModelChoice;
use parselens_core::eval::{Analysed, Evaluation, Judged, Measure, Metric};
use parselens_core::render::tables::{Figures, Focus};
use serde::de::Error as _;

/// Reads a parameter with a parser of its own, whose message is the user's.
pub fn parsed<'de, D: Deserializer<'de>, T, E: Display>(
    value: D,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Option<T>, D::Error> {
    parse(&String::deserialize(value)?).map(Some).map_err(D::Error::custom)
}

/// Refuses `NaN` and `inf`, which have no digit.
pub fn parse_number<T: FromStr>(text: &str) -> Result<T, String> {
    match text.parse() {
        Ok(number) if text.contains(|c: char| c.is_ascii_digit()) => Ok(number),
        _ => Err(format!("'{}' is not a number that fits here", excerpt(text))),
    }
}

pub fn parse_flag(text: &str) -> Result<bool, String> {
    text.parse().or(Err("expected true or false".to_owned()))
}

pub fn number<'de, D: Deserializer<'de>, T: FromStr>(value: D) -> Result<Option<T>, D::Error> {
    parsed(value, parse_number)
}

pub fn flag<'de, D: Deserializer<'de>>(value: D) -> Result<Option<bool>, D::Error> {
    parsed(value, parse_flag)
}

/// The items of a list with commas between.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// The system that a parameter names, if it is given.
pub fn system<'a>(parameter: &str, name: Option<&str>, evaluation: &'a Evaluation) -> Reply<Option<&'a Judged>> {
    let unknown = |name: &str| Problem::of_parameter(parameter, format!("no system is called '{}'", excerpt(name)));
    name.map(|name| evaluation.system(name).ok_or_else(|| unknown(name))).transpose()
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "kebab-case")]
#[into_params(parameter_in = Query)]
pub struct PagingQuery {
    #[serde(deserialize_with = "number")]
    #[param(minimum = 1)]
    page: Option<usize>,
    /// 50 unless given.
    #[serde(deserialize_with = "number")]
    #[param(minimum = 1, maximum = 1000)]
    per_page: Option<usize>,
}

impl PagingQuery {
    /// Where a page of results starts, and how long it is.
    pub fn range(&self, usual: usize, most: usize) -> Reply<(usize, usize)> {
        let page = self.page.unwrap_or(1);
        let size = self.per_page.unwrap_or(usual);
        if page == 0 || !(1..=most).contains(&size) {
            return Err(Problem::invalid(format!("page counts from 1, and per-page must be from 1 to {most}")));
        }
        Ok(((page - 1).saturating_mul(size), size))
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "kebab-case")]
#[into_params(parameter_in = Query)]
pub struct FilterQuery {
    /// A search, such as `label=obl and stanford.label=nmod`.
    q: Option<String>,
    /// The system whose score is filtered and sorted by. Without one, it is the systems' mean.
    system: Option<String>,
    #[serde(deserialize_with = "number")]
    min_score: Option<f64>,
    #[serde(deserialize_with = "number")]
    max_score: Option<f64>,
    /// In scored words.
    #[serde(deserialize_with = "number")]
    min_length: Option<usize>,
    #[serde(deserialize_with = "number")]
    max_length: Option<usize>,
    #[param(inline)]
    sort: Option<Sort>,
    /// Keeps the sentences with these roles or brackets of the system `of`, and marks their words.
    #[param(inline)]
    spans: Option<SpanFilter>,
    of: Option<String>,
    /// Narrows `spans` to one bin: `role:ARG0`, `length:11-20`, `distance:0` or `label:NP`.
    at: Option<String>,
    /// The role, correction, class of error or other system that `spans` speaks of.
    r#as: Option<String>,
}

impl FilterQuery {
    pub fn selection(&self) -> Reply<Option<Selection>> {
        let at = self.at.clone();
        let detail = self.r#as.clone();
        match (self.spans, self.of.clone()) {
            (Some(filter), Some(of)) => Ok(Some(Selection { filter, of, at, detail })),
            (None, None) if at.is_none() && detail.is_none() => Ok(None),
            _ => Err(Problem::invalid("spans and of go together, and at and as need both")),
        }
    }

    pub fn resolve(&self, opened: &Opened, metric: Metric) -> Reply<Filter> {
        let evaluation = &opened.evaluation;
        let chosen = system("system", self.system.as_deref(), evaluation)?.map(Judged::name);
        Ok(Filter {
            query: self.q.clone(),
            spans: opened.selected.clone(),
            system: evaluation.systems.iter().position(|judged| Some(judged.name()) == chosen),
            metric,
            min_score: self.min_score,
            max_score: self.max_score,
            min_length: self.min_length,
            max_length: self.max_length,
            sort: self.sort.unwrap_or_default(),
        })
    }
}

/// Which model reads a whole comparison, and how.
#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ModelQuery {
    /// One of the server's models; `compact` unless given.
    model: Option<String>,
    /// Unless given, `doubt` against gold roles and `follow` otherwise.
    #[param(value_type = Option<String>, pattern = "^(follow|doubt)$")]
    trust: Option<Trust>,
}

impl ModelQuery {
    pub fn choice(&self, opened: &Opened) -> ModelChoice {
        let trust = self.trust.unwrap_or(usual_trust(&opened.evaluation.comparison));
        ModelChoice { model: self.model.as_deref().unwrap_or(DEFAULT_MODEL).to_owned(), trust }
    }
}

/// What a table or chart looks at.
#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FocusQuery {
    /// What a breakdown is by.
    #[param(inline)]
    by: Option<Facet>,
    /// The system whose confusions are shown; the leader unless given.
    pub system: Option<String>,
    /// The systems that are set head to head; the runner-up and the leader unless given.
    first: Option<String>,
    second: Option<String>,
    /// Whether `first` is a baseline, against which `second` fixes and breaks words. It changes only headings.
    #[serde(default, deserialize_with = "flag")]
    baseline: Option<bool>,
    #[param(inline)]
    figures: Option<Figures>,
}

impl FocusQuery {
    pub fn resolve<'a>(&self, evaluation: &'a Analysed, measure: Measure) -> Reply<Focus<'a>> {
        if evaluation.systems.is_empty() {
            return Err(Problem::invalid("this comparison has no parser's dependency trees"));
        }
        let usual = Focus::new(evaluation, measure);
        aids::check_facet(evaluation, self.by.unwrap_or_default()).map_err(|why| Problem::of_parameter("by", why))?;
        Ok(Focus {
            facet: self.by.unwrap_or_default(),
            system: system("system", self.system.as_deref(), evaluation)?.unwrap_or(usual.system),
            first: system("first", self.first.as_deref(), evaluation)?.unwrap_or(usual.first),
            second: system("second", self.second.as_deref(), evaluation)?.unwrap_or(usual.second),
            has_baseline: self.baseline == Some(true),
            figures: self.figures.unwrap_or_default(),
            ..usual
        })
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct EnsembleQuery {
    /// Adds the ensemble's tree.
    #[serde(deserialize_with = "flag")]
    ensemble: Option<bool>,
}

impl EnsembleQuery {
    pub fn is_wanted(&self) -> bool {
        self.ensemble == Some(true)
    }
}

/// How one sentence's roles are labelled.
#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct RolesQuery {
    /// One of the server's models; `compact` unless given.
    model: Option<String>,
    /// A second model, to read the same trees.
    beside: Option<String>,
    /// `follow` shows what each tree says, and `doubt` gives the best roles from a parser's tree.
    #[param(value_type = Option<String>, pattern = "^(follow|doubt)$")]
    trust: Option<Trust>,
    /// Gold word ids with commas between, or `none`, in place of the predicates that would be found.
    predicates: Option<String>,
    /// Rolesets for some predicates, as in `3:see.01,7:buy.05`.
    rolesets: Option<String>,
    /// For a FrameNet model, the frames of some words, as in `3:Commerce_buy`. They become targets unless `predicates` is given.
    frames: Option<String>,
    /// Finds the wrong arc behind each difference.
    #[serde(deserialize_with = "flag")]
    causes: Option<bool>,
    /// Lets an English model read text that is not English.
    #[serde(rename = "any-language", deserialize_with = "flag")]
    any_language: Option<bool>,
}

impl RolesQuery {
    pub fn options(&self) -> Reply<crate::pipeline::roles::sentence::RoleOptions> {
        let id = |text: &str| {
            text.parse::<usize>().map_err(|_| Problem::invalid(format!("'{}' is not a word's id", excerpt(text))))
        };
        let by_word = |name: &str, list: Option<&str>, example: &str| {
            let choice = |item: &str| match item.split_once(':') {
                Some((word, choice)) => Ok((id(word)?, choice.to_owned())),
                None => Err(Problem::of_parameter(name, format!("expected a word's id and its {example}"))),
            };
            items(list.unwrap_or_default()).map(choice).collect::<Result<_, _>>()
        };
        let predicates =
            self.predicates.as_deref().map(|list| items(list).filter(|item| *item != "none").map(id).collect());
        Ok(crate::pipeline::roles::sentence::RoleOptions {
            model: self.model.clone(),
            beside: self.beside.clone(),
            trust: self.trust.unwrap_or_default(),
            causes: self.causes == Some(true),
            languages: Languages::new(self.any_language == Some(true)),
            predicates: predicates.transpose()?,
            rolesets: by_word("rolesets", self.rolesets.as_deref(), "roleset, as in 3:see.01")?,
            frames: by_word("frames", self.frames.as_deref(), "frame, as in 3:Commerce_buy")?,
        })
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "kebab-case")]
#[into_params(parameter_in = Query)]
pub struct LanguageQuery {
    /// Lets an English model read text that is not English.
    #[serde(deserialize_with = "flag")]
    any_language: Option<bool>,
}

impl LanguageQuery {
    pub fn languages(&self) -> Languages {
        Languages::new(self.any_language == Some(true))
    }
}
