//! What systems and comparisons may be called.

use super::{Error, Result};
use parselens_core::corpus::excerpt;
use parselens_core::formats::InputFile;

pub const GOLD: &str = "gold";
const RESERVED: [&str; 5] = [GOLD, "gold-phrases", "gold-roles", ".", ".."];
const LONGEST: usize = 100;
const EXTENSIONS: &str = "gz conllu conllup conllx conll conll06 conll07 conll08 conll09 conll2008 conll2009 tsv csv tab txt json jsonl md xlsx malt dep out mrg ptb penn props gold_conll auto_conll";

fn parts(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect()
}

fn tidy(text: &str) -> String {
    text.chars().filter(|c| !c.is_control()).take(LONGEST - 10).collect::<String>().trim().to_owned()
}

/// A file's name without its folders and known extensions.
pub fn stem(path: &str) -> String {
    let mut name = parts(path).pop().unwrap_or_default();
    let is_known = |(stem, extension): &(&str, &str)| {
        !stem.is_empty() && EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
    };
    while let Some((stem, _)) = name.rsplit_once('.').filter(is_known) {
        name = stem;
    }
    let name = tidy(name);
    if name.is_empty() { "system".to_owned() } else { name }
}

/// A system's name for a folder, an archive or a file that was given none.
pub fn system_name(path: &str) -> String {
    let path = [".zip", ".tar.gz", ".tgz", ".tar"]
        .into_iter()
        .find_map(|extension| path.strip_suffix(extension))
        .unwrap_or(path);
    stem(path)
}

/// A distinct name for each path, none of them reserved or `taken`. Equal names are told apart by the nearest folder
/// in which they differ, or else by a number.
pub fn system_names(paths: &[&str], taken: &[&str]) -> Vec<String> {
    let folder = |path: &str, up: usize| parts(path).into_iter().rev().nth(up).map(tidy);
    let mut names: Vec<String> = Vec::new();
    for path in paths {
        let file_stem = stem(path);
        let namesakes: Vec<&&str> = paths.iter().filter(|other| stem(other) == file_stem).collect();
        let differing_level =
            (1..parts(path).len()).find(|&up| namesakes.iter().any(|other| folder(other, up) != folder(path, up)));
        let base = differing_level
            .and_then(|up| folder(path, up))
            .map_or(file_stem.clone(), |folder| tidy(&format!("{folder}-{file_stem}")));
        let is_free = |name: &String| {
            !RESERVED.contains(&name.as_str()) && !taken.contains(&name.as_str()) && !names.contains(name)
        };
        names.extend([base.clone()].into_iter().chain((2..).map(|number| format!("{base}-{number}"))).find(is_free));
    }
    names
}

/// Each file's name as a system: the one in `given` after its file's name, or else one made from that.
pub fn name_systems(files: &[InputFile], mut given: Vec<(String, String)>, taken: &[&str]) -> Result<Vec<String>> {
    let mut chosen: Vec<Option<String>> = Vec::new();
    for file in files {
        let Some(index) = given.iter().position(|(file_name, _)| *file_name == file.name) else {
            chosen.push(None);
            continue;
        };
        let (_, name) = given.remove(index);
        let name = checked_system_name(&name)?;
        if chosen.iter().flatten().any(|earlier| *earlier == name) || taken.contains(&name.as_str()) {
            return Err(Error::Invalid(format!(
                "two systems are called '{name}'; for runs of one system, use `parselens suite`"
            )));
        }
        chosen.push(Some(name));
    }
    if let Some((file, _)) = given.first() {
        return Err(Error::Invalid(format!("{file} is an archive, whose members are named by their paths")));
    }
    let unnamed: Vec<&str> =
        files.iter().zip(&chosen).filter(|(_, name)| name.is_none()).map(|(file, _)| &*file.name).collect();
    let taken: Vec<&str> = taken.iter().copied().chain(chosen.iter().flatten().map(String::as_str)).collect();
    let mut made = system_names(&unnamed, &taken).into_iter();
    Ok(chosen.into_iter().filter_map(|name| name.or_else(|| made.next())).collect())
}

/// A name or category that a user typed, trimmed.
pub fn checked(what: &str, text: &str) -> Result<String> {
    let text = text.trim();
    if text.is_empty() || text.chars().count() > LONGEST || text.contains(char::is_control) {
        return Err(Error::Invalid(format!("a {what} needs 1 to {LONGEST} characters, on one line")));
    }
    Ok(text.to_owned())
}

pub fn checked_speed(words_per_second: f64) -> Result<f64> {
    if !(0.01..=1e9).contains(&words_per_second) {
        return Err(Error::Invalid("words a second must be a number from 0.01 to a billion".to_owned()));
    }
    Ok(words_per_second)
}

pub fn checked_system_name(text: &str) -> Result<String> {
    let name = checked("system's name", text)?;
    if RESERVED.contains(&name.as_str()) || name.contains(['/', '\\']) {
        return Err(Error::Invalid(format!(
            "a system cannot be called '{}': the name is reserved, or has a slash",
            excerpt(&name)
        )));
    }
    Ok(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_known_extensions_only() {
        assert_eq!(
            ["out/udpipe-1.2.conllu.gz", r"C:\runs\Best.TSV", ".conllu", ""].map(stem),
            ["udpipe-1.2", "Best", ".conllu", "system"]
        );
    }

    #[test]
    fn equal_and_reserved_names_are_told_apart() {
        let paths = ["a/out/dev.conllu", "b/out/dev.conllu", "x.tsv", "x.conllu", "gold.conllu", "old.conllu"];
        assert_eq!(system_names(&paths, &["old"]), ["a-dev", "b-dev", "x", "x-2", "gold-2", "old-2"]);
    }
}
