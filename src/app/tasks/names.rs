//! Participants' names, and when two are the same.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use crate::app::{Error, Result};
use crate::pipeline::names;
use parselens_core::corpus::excerpt;
use parselens_core::corpus::spelling::is_invisible;

pub fn folded(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").nfkc().collect::<String>().to_lowercase()
}

/// Names that differ only in case, in extra spaces or in invisible characters are one.
pub fn name_key(name: &str) -> String {
    folded(&name.replace(is_invisible, ""))
}

/// It must do as the name of a system too.
pub fn checked_name(given: &str) -> Result<String> {
    names::checked_system_name(&names::checked("name", &given.replace(is_invisible, ""))?)
        .map_err(|_| Error::Invalid(format!("'{}' is a reserved name, or has a slash; choose another", excerpt(given))))
}

pub fn checked_roster(given: &[String]) -> Result<Vec<String>> {
    let names: Vec<String> = given.iter().map(|name| checked_name(name)).collect::<Result<_>>()?;
    let mut keys = HashSet::new();
    match names.iter().find(|name| !keys.insert(name_key(name))) {
        Some(twice) => Err(Error::Invalid(format!("'{}' is on the roster twice; tell the two apart", excerpt(twice)))),
        None => Ok(names),
    }
}

pub fn is_listed(roster: &[String], name: &str) -> bool {
    let key = name_key(name);
    roster.iter().any(|listed| name_key(listed) == key)
}
