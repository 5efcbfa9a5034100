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
    let fault = if given.contains(['/', '\\']) { "has a slash" } else { "is a reserved name" };
    names::checked_system_name(&names::checked("name", &given.replace(is_invisible, ""))?)
        .map_err(|_| Error::Invalid(format!("'{}' {fault}; choose another", excerpt(given))))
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

pub fn keys(roster: &[String]) -> HashSet<String> {
    roster.iter().map(|name| name_key(name)).collect()
}

/// The roster that is `present`, with the names added and removed that make `typed` of `seen`.
pub fn merged_roster(seen: &[String], mut typed: Vec<String>, present: &[String]) -> Vec<String> {
    let seen = keys(seen);
    let still_there = keys(present);
    typed.retain(|name| !seen.contains(&name_key(name)) || still_there.contains(&name_key(name)));
    let known = &seen | &keys(&typed);
    typed.extend(present.iter().filter(|name| !known.contains(&name_key(name))).cloned());
    typed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_older_form_keeps_what_a_newer_one_did_to_the_roster() {
        let names = |text: &str| -> Vec<String> { text.split(' ').map(str::to_owned).collect() };
        let merged = merged_roster(&names("Ann Bo Cy"), names("Ann Bo Fay"), &names("Ann Cy Dee"));
        assert_eq!(merged, names("Ann Fay Dee"));
    }
}
