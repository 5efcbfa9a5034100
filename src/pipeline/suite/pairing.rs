//! Pairs files with treebanks by their paths alone.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::pipeline::names::stem;

/// Parts of a file's name that say what it is, and not which treebank it is of.
const AFFIXES: [&str; 14] = [
    "ud",
    "test",
    "dev",
    "train",
    "gold",
    "pred",
    "predicted",
    "prediction",
    "predictions",
    "output",
    "out",
    "parsed",
    "system",
    "sys",
];
/// The affixes from this one on are those of a parser's output.
const FIRST_OF_OUTPUTS: usize = 5;
const SPLITS: [&str; 3] = ["test", "dev", "train"];
/// A treebank's name has no more parts than this.
const LONGEST_NAME: usize = 8;

/// The runs of letters and digits in a path, in lower case.
fn parts(path: &str) -> Vec<String> {
    path.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).map(str::to_lowercase).collect()
}

fn split_of(path: &str) -> Option<&'static str> {
    parts(path).iter().rev().find_map(|part| SPLITS.into_iter().find(|split| split == part))
}

/// A name without the affixes at either end. It is empty if that is all there is.
fn without_affixes(name: &str) -> &str {
    let is_affix = |part: &str| AFFIXES.iter().any(|affix| affix.eq_ignore_ascii_case(part));
    let mut name = name;
    while let Some((rest, _)) = name.rsplit_once(['-', '_', '.']).filter(|(_, last)| is_affix(last)) {
        name = rest;
    }
    while let Some((_, rest)) = name.split_once(['-', '_', '.']).filter(|(first, _)| is_affix(first)) {
        name = rest;
    }
    if is_affix(name) { "" } else { name }
}

/// Whether a name says only what kind of file it is, as `pred` does.
pub fn is_generic(name: &str) -> bool {
    without_affixes(name).is_empty()
}

/// `en_ewt` for `en_ewt-ud-test.conllu`, and for `en_ewt/gold.conllu`.
pub fn treebank_name(path: &str) -> String {
    let file_stem = stem(path);
    let folders = path.rsplit('/').skip(1).map(|folder| stem(without_affixes(folder)));
    let mut names = [without_affixes(&file_stem).to_owned()].into_iter().chain(folders);
    names.find(|name| !name.is_empty() && name != "system").unwrap_or(file_stem)
}

/// Whether a file's name says that it is gold, and not that it was predicted from gold's tokens or tags.
fn is_named_as_gold(path: &str) -> bool {
    let parts = parts(&stem(path));
    let has = |names: &[&str]| parts.iter().any(|part| names.contains(&part.as_str()));
    has(&["gold", "ref", "reference", "truth"]) && !has(&AFFIXES[FIRST_OF_OUTPUTS..])
}

fn is_conllu(path: &str) -> bool {
    parts(path).iter().rev().take(2).any(|part| part == "conllu")
}

/// Keeps those that pass, unless none does.
fn prefer(files: &mut Vec<usize>, passes: impl Fn(usize) -> bool) {
    if files.iter().any(|&file| passes(file)) {
        files.retain(|&file| passes(file));
    }
}

/// The treebanks among gold's paths, sorted by name, each with the files that could be it. Of UD's release, that is
/// the test files.
pub fn treebanks(paths: &[&str]) -> BTreeMap<String, Vec<usize>> {
    let mut files: Vec<usize> = (0..paths.len()).collect();
    prefer(&mut files, |file| !paths[file].ends_with(".md") && !paths[file].ends_with(".xml"));
    let is_release = paths.iter().any(|path| path.contains("-ud-test.conllu"));
    let mut named: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for file in files {
        if !is_release
            || paths[file].contains("-ud-test.conllu")
            || (!paths[file].contains("-ud-") && is_conllu(paths[file]))
        {
            named.entry(treebank_name(paths[file])).or_default().push(file);
        }
    }
    for files in named.values_mut() {
        prefer(files, |file| split_of(paths[file]) == Some("test"));
        prefer(files, |file| is_conllu(paths[file]));
    }
    named
}

/// Finds treebanks' names within paths.
pub struct Matcher {
    names: Vec<String>,
    by_parts: HashMap<Vec<String>, usize>,
    /// The split that each gold file is named for, if any.
    splits: Vec<Option<&'static str>>,
}

/// What one run's files turned out to be.
pub struct Pairing {
    /// For each treebank, the files that could be its output.
    pub outputs: Vec<Vec<usize>>,
    /// Files that name several treebanks, with those.
    pub ambiguous: Vec<(usize, Vec<usize>)>,
}

impl Pairing {
    pub fn is_clear(&self) -> bool {
        self.ambiguous.is_empty() && self.outputs.iter().all(|files| files.len() < 2)
    }

    pub fn is_empty(&self) -> bool {
        self.ambiguous.is_empty() && self.outputs.iter().all(Vec::is_empty)
    }
}

impl Matcher {
    /// From each treebank's name and its gold file's path.
    pub fn new<'a>(treebanks: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut matcher = Self { names: Vec::new(), by_parts: HashMap::new(), splits: Vec::new() };
        let mut aliases = Vec::new();
        for (index, (name, path)) in treebanks.enumerate() {
            // A treebank that was renamed is still known by its gold file.
            aliases.push((treebank_name(path), index));
            matcher.by_parts.insert(parts(name), index);
            if let Some(folder) = path.rsplit('/').nth(1).filter(|folder| folder.starts_with("UD_")) {
                matcher.by_parts.entry(parts(&folder["UD_".len()..])).or_insert(index);
            }
            matcher.names.push(name.to_owned());
            matcher.splits.push(split_of(path));
        }
        for (alias, index) in aliases.into_iter().filter(|(alias, _)| !is_generic(alias)) {
            matcher.by_parts.entry(parts(&alias)).or_insert(index);
        }
        matcher
    }

    /// The treebanks that a path names, and its other parts. `en_ewt` does not name `en` as well.
    fn take_apart(&self, path: &str) -> (Vec<usize>, Vec<String>) {
        let parts = parts(path);
        let mut found = Vec::new();
        let mut others = Vec::new();
        let mut start = 0;
        while start < parts.len() {
            let mut ends = (start + 1..=parts.len().min(start + LONGEST_NAME)).rev();
            match ends.find_map(|end| Some((end, *self.by_parts.get(&parts[start..end])?))) {
                Some((end, treebank)) => {
                    start = end;
                    if !found.contains(&treebank) {
                        found.push(treebank);
                    }
                }
                None => {
                    others.push(parts[start].clone());
                    start += 1;
                }
            }
        }
        (found, others)
    }

    fn named_in(&self, path: &str) -> Vec<usize> {
        let (treebanks, _) = self.take_apart(path);
        treebanks
    }

    /// What is left of a path without its treebank, affixes and extensions: `seed1` for `en_ewt/seed1.pred.conllu`.
    pub fn rest_of(&self, path: &str) -> String {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let (_, mut others) = self.take_apart(&format!("{folder}/{}", stem(path)));
        others.retain(|part| !is_generic(part));
        others.join("-")
    }

    pub fn names_a_treebank(&self, path: &str) -> bool {
        !self.named_in(path).is_empty()
    }

    pub fn pair(&self, paths: &[&str]) -> Pairing {
        self.pair_outputs(paths, |_, _| true)
    }

    /// Where a treebank has several files, `is_output` is asked about each, with that treebank.
    pub fn pair_outputs(&self, paths: &[&str], is_output: impl Fn(usize, usize) -> bool) -> Pairing {
        let mut pairing = Pairing { outputs: vec![Vec::new(); self.names.len()], ambiguous: Vec::new() };
        for (file, path) in paths.iter().enumerate() {
            match *self.named_in(path) {
                [] => {}
                [treebank] => pairing.outputs[treebank].push(file),
                ref several => pairing.ambiguous.push((file, several.to_vec())),
            }
        }
        if self.names.len() == 1 && pairing.is_empty() {
            pairing.outputs[0] = (0..paths.len()).collect();
        }
        for (treebank, files) in pairing.outputs.iter_mut().enumerate() {
            let split = self.splits[treebank].unwrap_or("test");
            prefer(files, |file| split_of(paths[file]).is_none_or(|named_split| named_split == split));
            prefer(files, |file| !is_named_as_gold(paths[file]));
            if files.len() > 1 {
                let outputs: HashSet<usize> = files.iter().copied().filter(|&file| is_output(file, treebank)).collect();
                prefer(files, |file| outputs.contains(&file));
            }
            prefer(files, |file| is_conllu(paths[file]));
            // `en_pud` names the treebank `en` only for want of a gold file of its own.
            let name = parts(&self.names[treebank]);
            let name_in_path = |file: usize| parts(&treebank_name(paths[file]));
            if name.len() == 1 {
                prefer(files, |file| name_in_path(file) == name);
            }
        }
        pairing
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_gives_its_test_files() {
        let paths = [
            "UD_A/a_x-ud-dev.conllu",
            "UD_A/a_x-ud-test.conllu",
            "UD_A/a_x-ud-test.txt",
            "UD_A/stats.xml",
            "UD_B/b-ud-train.conllu",
        ];
        assert_eq!(treebanks(&paths), BTreeMap::from([("a_x".to_owned(), vec![1])]));
        assert_eq!(
            ["fo/gold.conllu.gz", "gold-fo.test.conllu", "gold.conllu"].map(treebank_name),
            ["fo", "fo", "gold"]
        );
    }

    #[test]
    fn outputs_are_found_under_the_usual_names() {
        let matcher =
            Matcher::new([("en", "en.conllu"), ("en_ewt", "UD_English-EWT/en_ewt-ud-test.conllu")].into_iter());
        for path in ["en_ewt.conllu", "en_ewt/pred.conllu", "seed1/EN-EWT.test.out", "UD_English-EWT/x.conllu"] {
            assert_eq!(
                matcher.pair(&[path, "en_ewt-dev.conllu", "en.conllu", "en_pud.conllu"]).outputs,
                [[2], [0]],
                "{path}"
            );
        }
        assert!(!matcher.pair(&["a/en_ewt.conllu", "b/en_ewt.conllu"]).is_clear());
        assert!(!matcher.pair(&["en/en_ewt.conllu"]).is_clear());
    }
}
