//! Paths in which `{treebank}`, `{system}` and `{run}` each stand for part of a name.

use std::collections::BTreeMap;
use std::path::Path;

use regex::{Captures, Regex};

use crate::pipeline::names::system_name;
use crate::pipeline::{Error, Result};
use parselens_core::corpus::{Refusal, excerpt};
use parselens_core::formats::listing::{ListedFile, Lister, Listing};

const PLACEHOLDERS: [&str; 3] = ["treebank", "system", "run"];

pub fn is_pattern(path: &Path) -> bool {
    !path.exists() && path.to_string_lossy().contains('{')
}

struct Pattern {
    regex: Regex,
    /// Which placeholder each group but the last stands for. The last has the rest of a path below the pattern.
    groups: Vec<&'static str>,
}

impl Pattern {
    /// `treebank` is the regular expression for that placeholder.
    fn new(pattern: &str, treebank: &str) -> Result<Self> {
        let mut pieces = pattern.trim_end_matches('/').split('{');
        let mut regex = format!("^{}", regex::escape(pieces.next().unwrap_or_default()));
        let mut groups = Vec::new();
        for piece in pieces {
            let (name, after) = piece.split_once('}').unwrap_or((piece, ""));
            let unknown =
                || format!("{{{}}} stands for nothing; use {{treebank}}, {{system}} or {{run}}", excerpt(name));
            groups
                .push(PLACEHOLDERS.into_iter().find(|known| *known == name).ok_or_else(|| Error::Invalid(unknown()))?);
            regex += &format!("({}){}", if name == "treebank" { treebank } else { "[^/]+" }, regex::escape(after));
        }
        let regex = Regex::new(&format!("{regex}(/.*)?$")).map_err(|error| Error::Invalid(error.to_string()))?;
        Ok(Self { regex, groups })
    }

    /// Empty if the pattern lacks it. `None` if it stands for different things in two places.
    fn value<'a>(&self, found: &Captures<'a>, placeholder: &str) -> Option<&'a str> {
        let groups = (1..).zip(&self.groups).filter(|(_, name)| **name == placeholder);
        let mut values = groups.filter_map(|(group, _)| found.get(group)).map(|value| value.as_str());
        let first = values.next().unwrap_or_default();
        values.all(|other| other == first).then_some(first)
    }
}

/// A run's place among the others. Shorter names come first, so that 2 is before 10.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RunKey {
    system: String,
    length: usize,
    run: String,
}

/// Each run's system and files. `name` goes before `{system}`, or stands in its place.
pub fn runs(
    name: Option<&str>,
    pattern: &Path,
    treebanks: &[&str],
    lister: &mut Lister<'_>,
) -> Result<Vec<(String, Listing)>> {
    let whole = pattern.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let fixed = whole.split('{').next().unwrap_or_default();
    let (folder, within) = whole.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
    let folder = Path::new(if folder.is_empty() { "." } else { folder });
    let known: Vec<String> = treebanks.iter().map(|name| regex::escape(name)).collect();
    let patterns = [Pattern::new(within, &format!("(?i:{})", known.join("|")))?, Pattern::new(within, "[^/]+")?];
    let mut runs: BTreeMap<RunKey, Vec<ListedFile>> = BTreeMap::new();
    for mut entry in lister.list_path(folder)?.entries {
        let path = entry.path.clone();
        let matched = patterns.iter().find_map(|pattern| Some((pattern, pattern.regex.captures(&path)?)));
        let Some((pattern, found)) = matched else { continue };
        let [Some(treebank), Some(system), Some(run)] = PLACEHOLDERS.map(|name| pattern.value(&found, name)) else {
            continue;
        };
        let below = found.get(pattern.groups.len() + 1).map(|rest| rest.as_str());
        if below.is_some() || !treebank.is_empty() {
            entry.path = format!("{treebank}{}", below.unwrap_or_default());
        }
        let key = RunKey { system: system.to_owned(), length: run.len(), run: run.to_owned() };
        runs.entry(key).or_default().push(entry);
    }
    if runs.is_empty() {
        let advice = "Each of {treebank}, {system} and {run} stands for part of one name, without a slash.";
        return Err(Refusal::new(&whole, 1, "no file fits this pattern", advice).into());
    }
    let absolute = std::path::absolute(folder).unwrap_or(folder.to_owned());
    let listing = |(key, entries): (RunKey, Vec<ListedFile>)| {
        let system = match (name, key.system.as_str()) {
            (Some(name), "") => name.to_owned(),
            (Some(name), system) => format!("{name}-{system}"),
            (None, "") => system_name(&absolute.to_string_lossy()),
            (None, system) => system.to_owned(),
        };
        let name = whole.replace("{system}", &key.system).replace("{run}", &key.run);
        (system, Listing { name, entries, is_file: false })
    };
    Ok(runs.into_iter().map(listing).collect())
}

/// The pattern under which several files of one treebank would be runs.
pub fn suggested(folder: &str, treebank: &str, paths: &[&str]) -> Option<String> {
    let paths: Vec<Vec<char>> =
        paths.iter().map(|path| path.replace(treebank, "{treebank}").chars().collect()).collect();
    let first = paths.first()?;
    let shortest = paths.iter().map(Vec::len).min()?;
    let is_shared = |character: &dyn Fn(&[char]) -> char| paths.iter().all(|path| character(path) == character(first));
    let start = (0..shortest).take_while(|&at| is_shared(&|path| path[at])).count();
    let end = (1..=shortest - start).take_while(|&back| is_shared(&|path| path[path.len() - back])).count();
    let is_digit = |character: char| character.is_ascii_digit();
    let before = String::from_iter(&first[..start]);
    let after = String::from_iter(&first[first.len() - end..]);
    let is_one_name = paths.iter().all(|path| !path[start..path.len() - end].iter().any(|mark| "/{".contains(*mark)));
    let folder = folder.trim_end_matches('/');
    is_one_name
        .then(|| format!("{folder}/{}{{run}}{}", before.trim_end_matches(is_digit), after.trim_start_matches(is_digit)))
}
