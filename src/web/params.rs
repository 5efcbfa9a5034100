//! Query parameters. The URL holds the whole view, so pages both read these and pass them on.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::problem::Problem;
use crate::app::{Opened, study};
use crate::corpus::{Trust, excerpt};
use crate::eval::downstream::Reader;
use crate::eval::picks::Selection;
use crate::eval::search::Filter;
use crate::eval::{Choice, Evaluation, Judged, LabelMap, Metric, Options, Settings};
use crate::render::tables::Focus;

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
pub const READER: [&str; 2] = ["model", "trust"];
/// What a table or chart looks at.
pub const FOCUS: [&str; 6] = ["by", "system", "first", "second", "model", "trust"];
pub const ROLES: [&str; 6] = ["model", "beside", "trust", "predicates", "rolesets", "frames"];

/// Names and values in order. An empty value, as a form sends for a field left blank, counts as absent.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Params(Vec<(String, String)>);

impl<S: Sync> FromRequestParts<S> for Params {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::parse(parts.uri.query().unwrap_or_default().as_bytes()))
    }
}

/// Nothing, or `?` and the pairs.
impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            Ok(())
        } else {
            write!(f, "?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish())
        }
    }
}

impl Params {
    /// Reads a query string or a form's body.
    pub fn parse(text: &[u8]) -> Self {
        Self(form_urlencoded::parse(text).into_owned().filter(|(_, value)| !value.trim().is_empty()).collect())
    }

    pub fn pairs(&self) -> &[(String, String)] {
        &self.0
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// The items of a list, given with commas or by repeating the name.
    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |(own, _)| own == name)
            .flat_map(|(_, value)| value.split(','))
            .map(str::trim)
            .filter(|item| !item.is_empty())
    }

    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let mut params = self.without(&[name]);
        params.0.push((name.to_owned(), value.to_string()));
        params
    }

    pub fn without(&self, names: &[&str]) -> Self {
        Self(self.0.iter().filter(|(name, _)| !names.contains(&name.as_str())).cloned().collect())
    }

    pub fn only(&self, names: &[&str]) -> Self {
        Self(self.0.iter().filter(|(name, _)| names.contains(&name.as_str())).cloned().collect())
    }

    /// Those that every tab shares, and the named ones.
    pub fn shared_and(&self, names: &[&str]) -> Self {
        let is_kept = |name: &str| name == "metric" || Options::NAMES.contains(&name) || names.contains(&name);
        Self(self.0.iter().filter(|(name, _)| is_kept(name)).cloned().collect())
    }

    /// A misspelt setting would otherwise give a program the wrong numbers in silence.
    pub fn allow(&self, groups: &[&[&str]]) -> Result<(), Problem> {
        let allowed = groups.concat();
        match self.0.iter().find(|(name, _)| !allowed.contains(&name.as_str())) {
            Some((name, _)) => Err(Problem::invalid(format!(
                "'{}' is not a parameter here; use {}",
                excerpt(name),
                allowed.join(", ")
            ))),
            None => Ok(()),
        }
    }

    /// The settings and the metric, beside the given names.
    pub fn allow_settings(&self, groups: &[&[&str]]) -> Result<(), Problem> {
        self.allow(&[&[&Options::NAMES[..], &["metric"]], groups].concat())?;
        self.metric().map(drop)
    }

    pub fn read<T>(&self, name: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<Option<T>, Problem> {
        self.get(name)
            .map(|value| parse(value.trim()).map_err(|fault| Problem::invalid(format!("{name}: {fault}"))))
            .transpose()
    }

    pub fn choice<T: Choice>(&self, name: &str) -> Result<Option<T>, Problem> {
        self.read(name, T::parse)
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, Problem> {
        self.read(name, |text| {
            text.parse()
                .ok()
                .filter(|_| text.contains(|c: char| c.is_ascii_digit()))
                .ok_or_else(|| format!("'{}' is not a number that fits here", excerpt(text)))
        })
    }

    pub fn flag(&self, name: &str) -> Result<bool, Problem> {
        Ok(self.read(name, |text| text.parse().or(Err("expected true or false".to_owned())))?.unwrap_or(false))
    }

    /// Where a page of results starts, and how long it is.
    pub fn paging(&self, usual: usize, most: usize) -> Result<(usize, usize), Problem> {
        let (page, size) = (self.number::<usize>("page")?.unwrap_or(1), self.number("per-page")?.unwrap_or(usual));
        if page == 0 || !(1..=most).contains(&size) {
            return Err(Problem::invalid(format!("page counts from 1, and per-page must be from 1 to {most}")));
        }
        Ok(((page - 1).saturating_mul(size), size))
    }

    pub fn settings(&self) -> Result<Settings, Problem> {
        let options = Options {
            preset: self.choice("preset")?,
            labels: self.choice("labels")?,
            words: self.choice("words")?,
            trees: self.choice("trees")?,
            root_case: self.choice("root-case")?,
            map: self.read("map", LabelMap::parse)?,
            only: self.get("only").map(str::to_owned),
        };
        Ok(options.resolve())
    }

    pub fn metric(&self) -> Result<Metric, Problem> {
        Ok(self.choice("metric")?.unwrap_or_default())
    }

    pub fn system<'a>(&self, name: &str, evaluation: &'a Evaluation) -> Result<Option<&'a Judged>, Problem> {
        self.read(name, |value| {
            evaluation.system(value).ok_or_else(|| format!("no system is called '{}'", excerpt(value)))
        })
    }

    pub fn focus<'a>(&self, evaluation: &'a Evaluation) -> Result<Focus<'a>, Problem> {
        if evaluation.systems.is_empty() {
            return Err(Problem::invalid("this comparison has no parser's dependency trees"));
        }
        let usual = Focus::new(evaluation, self.metric()?);
        Ok(Focus {
            facet: self.choice("by")?.unwrap_or_default(),
            system: self.system("system", evaluation)?.unwrap_or(usual.system),
            first: self.system("first", evaluation)?.unwrap_or(usual.first),
            second: self.system("second", evaluation)?.unwrap_or(usual.second),
            ..usual
        })
    }

    pub fn trust(&self) -> Result<Option<Trust>, Problem> {
        self.read("trust", |text| clap::ValueEnum::from_str(text, false).or(Err("expected follow or doubt".to_owned())))
    }

    pub fn reader(&self, opened: &Opened) -> Result<Reader, Problem> {
        let trust = self.trust()?.unwrap_or(study::usual_trust(&opened.evaluation.comparison));
        Ok(Reader { model: self.get("model").unwrap_or(study::DEFAULT_MODEL).to_owned(), trust })
    }

    pub fn selection(&self) -> Result<Option<Selection>, Problem> {
        let [of, at, detail] = ["of", "at", "as"].map(|name| self.get(name).map(str::to_owned));
        match (self.choice("spans")?, of) {
            (Some(pick), Some(of)) => Ok(Some(Selection { pick, of, at, detail })),
            (None, None) if at.is_none() && detail.is_none() => Ok(None),
            _ => Err(Problem::invalid("spans and of go together, and at and as need both")),
        }
    }

    pub fn with_selection(&self, selection: &Selection) -> Self {
        let given = [("at", &selection.at), ("as", &selection.detail)]
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.as_ref()?)));
        given.fold(self.with("spans", selection.pick.name()).with("of", &selection.of), |params, (name, value)| {
            params.with(name, value)
        })
    }

    pub fn filter(&self, opened: &Opened) -> Result<Filter, Problem> {
        let evaluation = &opened.evaluation;
        let system = self.system("system", evaluation)?;
        Ok(Filter {
            query: self.get("q").map(str::to_owned),
            spans: opened.picked.clone(),
            system: evaluation.systems.iter().position(|judged| Some(judged.name()) == system.map(Judged::name)),
            metric: self.metric()?,
            min_score: self.number("min-score")?,
            max_score: self.number("max-score")?,
            min_length: self.number("min-length")?,
            max_length: self.number("max-length")?,
            sort: self.choice("sort")?.unwrap_or_default(),
        })
    }

    #[cfg(feature = "srl")]
    pub fn role_options(&self) -> Result<crate::app::roles::RoleOptions, Problem> {
        let id = |text: &str| {
            text.parse::<usize>().map_err(|_| Problem::invalid(format!("'{}' is not a word's id", excerpt(text))))
        };
        let by_word = |name: &str, example: &str| {
            let choice = |item: &str| match item.split_once(':') {
                Some((word, choice)) => Ok((id(word)?, choice.to_owned())),
                None => Err(Problem::invalid(format!("{name}: expected a word's id and its {example}"))),
            };
            self.list(name).map(choice).collect::<Result<_, _>>()
        };
        let predicates =
            self.get("predicates").map(|_| self.list("predicates").filter(|item| *item != "none").map(id).collect());
        Ok(crate::app::roles::RoleOptions {
            model: self.get("model").map(str::to_owned),
            beside: self.get("beside").map(str::to_owned),
            trust: self.trust()?.unwrap_or_default(),
            causes: self.flag("causes")?,
            predicates: predicates.transpose()?,
            rolesets: by_word("rolesets", "roleset, as in 3:see.01")?,
            frames: by_word("frames", "frame, as in 3:Commerce_buy")?,
        })
    }
}
