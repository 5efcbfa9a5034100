//! A whole experiment's folder, understood as a grid of treebanks by runs that the user can then correct.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::pairing::{self, Matcher};
use super::plan::{Gold, Plan};
use crate::pipeline::names::{checked, stem};
use crate::pipeline::{Error, Result};
use parselens_core::corpus::excerpt;
use parselens_core::formats::Limits;
use parselens_core::formats::listing::ListedFile;

/// Files by their paths. Where a list has more than one, the user must choose.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Grid {
    /// The folder or file that gold was found in.
    #[serde(default)]
    pub gold: Option<String>,
    /// The others that it might be.
    #[serde(default)]
    pub folders: Vec<String>,
    /// Every file's path.
    #[serde(default)]
    pub paths: Vec<String>,
    pub treebanks: Vec<GridTreebank>,
    pub runs: Vec<GridRun>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct GridTreebank {
    pub name: String,
    pub gold: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct GridRun {
    /// Runs with the same name are one system's.
    pub system: String,
    #[serde(default)]
    pub folder: String,
    /// For each treebank, in order.
    pub outputs: Vec<Vec<String>>,
}

/// Some paths, all of which begin with a folder's own, or are one file's.
struct Folder<'a> {
    path: &'a str,
    files: Vec<&'a str>,
}

impl<'a> Folder<'a> {
    fn name(&self) -> &'a str {
        self.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
    }

    fn is_file(&self) -> bool {
        !self.path.is_empty() && !self.path.ends_with('/')
    }

    /// Its files' paths within it.
    fn inner(&self) -> Vec<&'a str> {
        if self.is_file() {
            vec![self.name()]
        } else {
            self.files.iter().map(|path| &path[self.path.len()..]).collect()
        }
    }

    fn children(&self) -> Vec<Self> {
        let mut children: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for &file in self.files.iter().filter(|_| !self.is_file()) {
            let end = file[self.path.len()..].find('/').map_or(file.len(), |at| self.path.len() + at + 1);
            children.entry(&file[..end]).or_default().push(file);
        }
        children.into_iter().map(|(path, files)| Self { path, files }).collect()
    }

    fn pick(&self, files: &[usize]) -> Vec<String> {
        files.iter().map(|&file| self.files[file].to_owned()).collect()
    }
}

/// `full` for `full-seed2`, and for `seed2` within `full`.
fn system_name(folder: &Folder<'_>) -> String {
    static RUN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)(^|[-_.])(seed|run)[-_=]?[0-9]+|^[0-9]+$").expect("the pattern is valid"));
    let names = folder.path.trim_end_matches('/').rsplit('/').map(|name| RUN.replace(&stem(name), "").into_owned());
    let mut names = names.map(|name| name.trim_matches(['-', '_', '.']).to_owned());
    names.find(|name| !name.is_empty() && !pairing::is_generic(name)).unwrap_or_else(|| stem(folder.name()))
}

/// A folder is one run if it has at most one file for each treebank. Otherwise its children may be.
fn find_runs(folder: &Folder<'_>, matcher: &Matcher, is_single: bool, runs: &mut Vec<GridRun>) {
    let pairing = matcher.pair(&folder.inner());
    let children = folder.children();
    // A child that is named for a treebank is part of a run, and no run of its own.
    let may_divide =
        is_single || children.iter().any(|child| !child.is_file() && !matcher.names_a_treebank(child.name()));
    if !pairing.is_clear() && may_divide {
        children.iter().for_each(|child| find_runs(child, matcher, is_single, runs));
    } else if !pairing.is_empty() {
        let mut outputs: Vec<Vec<String>> = pairing.outputs.iter().map(|files| folder.pick(files)).collect();
        for (file, treebanks) in pairing.ambiguous {
            treebanks.into_iter().for_each(|treebank| outputs[treebank].extend(folder.pick(&[file, file])));
        }
        runs.push(GridRun { system: system_name(folder), folder: folder.path.to_owned(), outputs });
    }
}

impl Grid {
    /// `gold` is one of [`Self::folders`]. Without it, that is the one with "gold" in its name, or UD's release.
    pub fn guess(paths: Vec<String>, gold: Option<&str>, limits: &Limits) -> Result<Self> {
        let mut top = Folder { path: "", files: paths.iter().map(String::as_str).collect() }.children();
        while let [only] = top.as_slice()
            && !only.is_file()
        {
            top = only.children();
        }
        let folders = top.iter().map(|folder| folder.path.to_owned()).collect();
        let hinted = |hint: &str| top.iter().position(|folder| folder.name().to_lowercase().contains(hint));
        let chosen = top.iter().position(|folder| Some(folder.path) == gold);
        let mut grid = Self { folders, ..Self::default() };
        if let Some(index) = chosen.or_else(|| ["gold", "ud-treebanks", "-ud-test"].into_iter().find_map(hinted)) {
            let gold = top.remove(index);
            let inner = gold.inner();
            let treebanks = pairing::treebanks(&inner);
            if treebanks.len() > limits.treebanks {
                return Err(Error::TooLarge(format!(
                    "{} holds more than {} treebanks (--max-treebanks)",
                    excerpt(gold.path),
                    limits.treebanks
                )));
            }
            let matcher = Matcher::new(treebanks.iter().map(|(name, files)| (name.as_str(), inner[files[0]])));
            for folder in top
                .iter()
                .filter(|folder| !folder.is_file() || (treebanks.len() == 1 && !folder.name().starts_with("groups")))
            {
                find_runs(folder, &matcher, treebanks.len() == 1, &mut grid.runs);
                if let Some(surplus) = grid.runs.get(limits.systems) {
                    return Err(limits.too_many_systems(&surplus.folder).into());
                }
            }
            grid.treebanks = treebanks
                .iter()
                .map(|(name, files)| GridTreebank { name: name.clone(), gold: gold.pick(files) })
                .collect();
            grid.gold = Some(gold.path.to_owned());
        }
        Ok(Self { paths, ..grid })
    }

    /// The plan that it stands for, among the files that were sent.
    pub fn plan(&self, entries: &[ListedFile], limits: &Limits) -> Result<Plan> {
        let by_path: HashMap<&str, &ListedFile> = entries.iter().map(|entry| (entry.path.as_str(), entry)).collect();
        let find = |paths: &[String], what: String| match paths {
            [] => Ok(None),
            [path] => match by_path.get(path.as_str()) {
                Some(&entry) => Ok(Some(entry.clone())),
                None => Err(Error::Invalid(format!("the grid names '{}', which was not sent", excerpt(path)))),
            },
            _ => Err(Error::Invalid(format!("it is not clear which file is {what}; choose one, or none"))),
        };
        if self.treebanks.is_empty() {
            return Err(Error::Invalid(
                "no gold was found; put it in a folder called gold, or choose its folder".to_owned(),
            ));
        }
        let mut treebanks: Vec<Gold> = Vec::new();
        for GridTreebank { name, gold } in self.treebanks.iter().take(limits.treebanks + 1) {
            let treebank = checked("treebank's name", name)?;
            let entry = find(gold, format!("gold for {}", excerpt(name)))?;
            if treebanks.iter().any(|earlier| earlier.treebank == treebank) {
                return Err(Error::Invalid(format!("two treebanks are called '{treebank}'")));
            }
            let entry = entry.ok_or_else(|| Error::Invalid(format!("{treebank} has no gold file")))?;
            treebanks.push(Gold { treebank, entry, settled: None, training: None });
        }
        let outputs = |run: &GridRun| {
            let output = |(index, gold): (usize, &Gold)| {
                find(
                    run.outputs.get(index).map_or(&[], Vec::as_slice),
                    format!("the output of {} for {}", excerpt(&run.system), gold.treebank),
                )
            };
            Ok((run.system.clone(), treebanks.iter().enumerate().map(output).collect::<Result<_>>()?))
        };
        let runs = self.runs.iter().take(limits.systems + 1).map(outputs).collect::<Result<_>>()?;
        Plan::new(treebanks, runs, &[], limits)
    }
}
