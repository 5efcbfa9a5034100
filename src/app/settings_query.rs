//! The settings as a query string, which is how addresses give them and how they are stored.

use std::fmt;

use parselens_core::corpus::Choice;
use parselens_core::eval::{Measure, Metric, Options};
use serde::de::{DeserializeSeed, Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use utoipa::openapi::path::{Parameter, ParameterBuilder, ParameterIn};
use utoipa::openapi::{ObjectBuilder, Required, Type};

#[derive(Debug, Clone, Default)]
pub struct SettingsQuery {
    pub options: Options,
    metric: Measure,
}

impl SettingsQuery {
    pub fn measure(&self) -> Measure {
        self.metric
    }

    pub fn metric(&self) -> Metric {
        self.metric.for_words()
    }
}

/// Reads one parameter's value into a query, so that a fault is known to be that parameter's.
struct Setter<'a> {
    query: &'a mut SettingsQuery,
    name: String,
}

impl<'de> DeserializeSeed<'de> for Setter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        let text = String::deserialize(value)?;
        if self.name == "metric" {
            self.query.metric = Measure::parse(&text).map_err(D::Error::custom)?;
        } else if Options::NAMES.contains(&self.name.as_str()) {
            self.query.options.set(&self.name, &text).map_err(D::Error::custom)?;
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for SettingsQuery {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a query string")
    }

    fn visit_map<Pairs: MapAccess<'de>>(mut self, mut pairs: Pairs) -> Result<Self, Pairs::Error> {
        while let Some(name) = pairs.next_key()? {
            pairs.next_value_seed(Setter { query: &mut self, name })?;
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for SettingsQuery {
    fn deserialize<D: Deserializer<'de>>(query: D) -> Result<Self, D::Error> {
        query.deserialize_map(Self::default())
    }
}

fn parameter(name: &str, help: &str, values: Vec<&str>) -> Parameter {
    let schema = ObjectBuilder::new().schema_type(Type::String).enum_values((!values.is_empty()).then_some(values));
    let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Query).required(Required::False);
    parameter.description(Some(help)).schema(Some(schema)).build()
}

impl utoipa::IntoParams for SettingsQuery {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for setting in Options::descriptions() {
            parameters.push(parameter(
                setting.name,
                setting.help,
                setting.values.iter().map(|value| value.name).collect(),
            ));
        }
        let help = "The metric to rank, filter and break down by. One of UD's further metrics only ranks";
        parameters.push(parameter("metric", help, Measure::ALL.iter().map(|measure| measure.name()).collect()));
        parameters
    }
}
