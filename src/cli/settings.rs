//! The settings as options, and how clap reads any value that is chosen by name.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Command};
use parselens_core::corpus::Choice;
use parselens_core::eval::Options;

/// A value that is chosen by its name.
pub fn named<Value: Choice + Send + Sync>() -> impl TypedValueParser<Value = Value> {
    let values = Value::ALL.iter().map(|value| possible(value.name(), value.help()));
    PossibleValuesParser::new(values).try_map(|name| Value::parse(&name))
}

fn possible(name: &'static str, help: &'static str) -> PossibleValue {
    let value = PossibleValue::new(name);
    if help.is_empty() { value } else { value.help(help.trim_end_matches('.')) }
}

/// An option for each setting.
#[derive(Default)]
pub struct SettingArguments {
    pub options: Options,
    given: Vec<(&'static str, String)>,
}

impl SettingArguments {
    /// As an address has them.
    pub fn query(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.given).finish()
    }
}

impl clap::Args for SettingArguments {
    fn augment_args(mut command: Command) -> Command {
        for setting in Options::descriptions() {
            let name = setting.name;
            let option = Arg::new(name).long(name).help(setting.help).help_heading("Settings");
            command = command.arg(if setting.values.is_empty() {
                option
                    .value_name("TEXT")
                    .value_parser(move |text: &str| Options::default().set(name, text).map(|()| text.to_owned()))
            } else {
                let values = setting.values.iter().map(|value| possible(value.name, value.help));
                option.value_name("CHOICE").value_parser(PossibleValuesParser::new(values))
            });
        }
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SettingArguments {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut settings = Self::default();
        settings.update_from_arg_matches(matches)?;
        Ok(settings)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for name in Options::NAMES {
            if let Some(text) = matches.get_one::<String>(name) {
                self.options.set(name, text).map_err(|fault| clap::Error::raw(ErrorKind::InvalidValue, fault))?;
                self.given.push((name, text.clone()));
            }
        }
        Ok(())
    }
}
