//! A whole experiment's folder, understood as a grid of treebanks by runs that the user can then correct.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::contents::Pairer;
use super::pairing::{self, Pairing};
use super::plan::{Gold, Outputs, Plan, pairer, run_with_gaps};
use crate::pipeline::names::{checked, stem};
use crate::pipeline::{Error, Result};
use parselens_core::corpus::{Code, Warning, excerpt};
use parselens_core::eval::suite::Run;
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
    files: Vec<&'a ListedFile>,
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
            self.files.iter().map(|file| &file.path[self.path.len()..]).collect()
        }
    }

    fn children(&self) -> Vec<Self> {
        let mut children: BTreeMap<&str, Vec<&ListedFile>> = BTreeMap::new();
        for &entry in self.files.iter().filter(|_| !self.is_file()) {
            let file = &entry.path;
            let end = file[self.path.len()..].find('/').map_or(file.len(), |at| self.path.len() + at + 1);
            children.entry(&file[..end]).or_default().push(entry);
        }
        children.into_iter().map(|(path, files)| Self { path, files }).collect()
    }

    fn pick(&self, files: &[usize]) -> Vec<String> {
        files.iter().map(|&file| self.files[file].path.clone()).collect()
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

fn run_of(folder: &Folder<'_>, pairing: Pairing) -> GridRun {
    let mut outputs: Vec<Vec<String>> = pairing.outputs.iter().map(|files| folder.pick(files)).collect();
    for (file, treebanks) in pairing.ambiguous {
        treebanks.into_iter().for_each(|treebank| outputs[treebank].extend(folder.pick(&[file, file])));
    }
    GridRun { system: system_name(folder), folder: folder.path.to_owned(), outputs }
}

/// The runs of a folder whose outputs for a treebank differ only in a number, such as a seed's.
fn numbered_runs(folder: &Folder<'_>, pairing: &Pairing, pairer: &Pairer<'_>) -> Option<Vec<GridRun>> {
    let inner = folder.inner();
    let mut runs: BTreeMap<(usize, String), Vec<Vec<usize>>> = BTreeMap::new();
    for (treebank, files) in pairing.outputs.iter().enumerate() {
        for &file in files {
            let rest = pairer.names.rest_of(inner[file]);
            let outputs = runs.entry((rest.len(), rest)).or_insert_with(|| vec![Vec::new(); pairing.outputs.len()]);
            outputs[treebank].push(file);
        }
        if runs.len() > Limits::DEFAULT.systems {
            return None;
        }
    }
    let shapes: HashSet<String> = runs.keys().map(|(_, rest)| rest.replace(char::is_numeric, "")).collect();
    let run = |outputs| run_of(folder, Pairing { outputs, ambiguous: Vec::new() });
    (shapes.len() == 1 && pairing.ambiguous.is_empty()).then(|| runs.into_values().map(run).collect())
}

/// A folder is one run if it has at most one file for each treebank. Otherwise its children may be.
fn find_runs(folder: &Folder<'_>, pairer: &Pairer<'_>) -> Vec<GridRun> {
    let pairing = pairer.pair(&folder.files, &folder.inner());
    if pairing.is_empty() {
        return Vec::new();
    } else if pairing.is_clear() {
        return vec![run_of(folder, pairing)];
    }
    let children = folder.children();
    // A child that is named for a treebank is part of a run, and no run of its own.
    let is_run = |child: &Folder<'_>| !child.is_file() && !pairer.names.names_a_treebank(child.name());
    if pairer.is_of_one_treebank() || children.iter().any(is_run) {
        return children.iter().flat_map(|child| find_runs(child, pairer)).collect();
    }
    numbered_runs(folder, &pairing, pairer).unwrap_or_else(|| vec![run_of(folder, pairing)])
}

fn paths_of(entries: &[ListedFile]) -> Vec<String> {
    entries.iter().map(|entry| entry.path.clone()).collect()
}

/// The files that were sent, by their paths.
struct Sent<'a>(HashMap<&'a str, &'a ListedFile>);

impl<'a> Sent<'a> {
    fn new(entries: &'a [ListedFile]) -> Self {
        Self(entries.iter().map(|entry| (entry.path.as_str(), entry)).collect())
    }

    /// The file in a cell of the grid, which is for `what`.
    fn find(&self, paths: &[String], what: String) -> Result<Option<ListedFile>> {
        match paths {
            [] => Ok(None),
            [path] => match self.0.get(path.as_str()) {
                Some(&entry) => Ok(Some(entry.clone())),
                None => Err(Error::Invalid(format!("the grid names '{}', which was not sent", excerpt(path)))),
            },
            _ => Err(Error::Invalid(format!("it is not clear which file is {what}; choose one, or none"))),
        }
    }
}

impl Grid {
    /// `gold` is one of [`Self::folders`]. Without it, that is the one with "gold" in its name, or UD's release.
    pub fn guess(entries: &[ListedFile], gold: Option<&str>, limits: &Limits) -> Result<Self> {
        let mut top = Folder { path: "", files: entries.iter().collect() }.children();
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
            let gold_files: Vec<_> =
                treebanks.iter().map(|(name, files)| (name.as_str(), gold.files[files[0]])).collect();
            top.retain(|folder| !folder.is_file() || (treebanks.len() == 1 && !folder.name().starts_with("groups")));
            grid.add_runs(&top, &Pairer::new(&gold_files, limits), treebanks.len(), limits)?;
            grid.treebanks = treebanks
                .iter()
                .map(|(name, files)| GridTreebank { name: name.clone(), gold: gold.pick(files) })
                .collect();
            grid.gold = Some(gold.path.to_owned());
        }
        Ok(Self { paths: paths_of(entries), ..grid })
    }

    /// A folder in which nothing is found gets an empty column, so that it is not lost from sight.
    fn add_runs(
        &mut self,
        folders: &[Folder<'_>],
        pairer: &Pairer<'_>,
        treebanks: usize,
        limits: &Limits,
    ) -> Result<()> {
        for folder in folders {
            let found = find_runs(folder, pairer);
            if found.is_empty() {
                self.runs.push(run_of(folder, Pairing { outputs: vec![Vec::new(); treebanks], ambiguous: Vec::new() }));
            }
            self.runs.extend(found);
            if let Some(surplus) = self.runs.get(limits.systems) {
                return Err(limits.too_many_systems(&surplus.folder).into());
            }
        }
        Ok(())
    }

    /// Further runs for a stored suite. Loose files are taken together, and for the run whose gaps they would fill.
    pub fn guess_further(entries: &[ListedFile], treebanks: &[Gold], earlier: &[Run], limits: &Limits) -> Result<Self> {
        let mut top = Folder { path: "", files: entries.iter().collect() }.children();
        let pairer = pairer(treebanks, limits);
        let is_loose = |folder: &mut Folder<'_>| {
            treebanks.len() > 1 && (folder.is_file() || pairer.names.names_a_treebank(folder.name()))
        };
        let loose: Vec<&ListedFile> = top.extract_if(.., is_loose).flat_map(|folder| folder.files).collect();
        top.extend((!loose.is_empty()).then_some(Folder { path: "", files: loose }));
        let named = treebanks.iter().map(|gold| GridTreebank { name: gold.treebank.clone(), gold: Vec::new() });
        let mut grid = Self { paths: paths_of(entries), treebanks: named.collect(), ..Self::default() };
        grid.add_runs(&top, &pairer, treebanks.len(), limits)?;
        for run in grid
            .runs
            .iter_mut()
            .filter(|run| run.folder.is_empty() && run.outputs.iter().any(|files| !files.is_empty()))
        {
            let filled = run_with_gaps(earlier.iter(), treebanks, |treebank| !run.outputs[treebank].is_empty());
            let rest = || run.outputs.iter().flatten().next().map(|path| pairer.names.rest_of(path));
            run.system = filled.map(|run| run.system.clone()).or_else(rest).unwrap_or_default();
        }
        Ok(grid)
    }

    /// Takes out the runs in which nothing was found, for an upload that nobody has looked over.
    pub fn without_empty_runs(&mut self) -> Vec<Warning> {
        let empty = self.runs.extract_if(.., |run| run.outputs.iter().all(Vec::is_empty));
        empty
            .map(|run| {
                Warning::new(Code::SkippedFile, &run.folder, 1, "left out, as it has no output for any treebank")
            })
            .collect()
    }

    fn outputs(&self, sent: &Sent<'_>, treebanks: &[Gold], limits: &Limits) -> Result<Vec<Outputs>> {
        let outputs = |run: &GridRun| {
            let output = |(index, gold): (usize, &Gold)| {
                let what = format!("the output of {} for {}", excerpt(&run.system), gold.treebank);
                sent.find(run.outputs.get(index).map_or(&[], Vec::as_slice), what)
            };
            Ok((run.system.clone(), treebanks.iter().enumerate().map(output).collect::<Result<_>>()?))
        };
        self.runs.iter().take(limits.systems + 1).map(outputs).collect()
    }

    /// The plan for adding its runs to a stored suite.
    pub fn plan_further(
        &self,
        entries: &[ListedFile],
        treebanks: Vec<Gold>,
        earlier: &[Run],
        limits: &Limits,
    ) -> Result<Plan> {
        if self.treebanks.iter().map(|treebank| &treebank.name).ne(treebanks.iter().map(|gold| &gold.treebank)) {
            return Err(Error::Invalid("the grid must have the suite's treebanks, in their order".to_owned()));
        }
        let runs = self.outputs(&Sent::new(entries), &treebanks, limits)?;
        Plan::new(treebanks, runs, earlier, limits)
    }

    /// The plan that it stands for, among the files that were sent.
    pub fn plan(&self, entries: &[ListedFile], limits: &Limits) -> Result<Plan> {
        let sent = Sent::new(entries);
        if self.treebanks.is_empty() {
            return Err(Error::Invalid(
                "no gold was found; put it in a folder called gold, or choose its folder".to_owned(),
            ));
        }
        let mut treebanks: Vec<Gold> = Vec::new();
        for GridTreebank { name, gold } in self.treebanks.iter().take(limits.treebanks + 1) {
            let treebank = checked("treebank's name", name)?;
            let entry = sent.find(gold, format!("gold for {}", excerpt(name)))?;
            if treebanks.iter().any(|earlier| earlier.treebank == treebank) {
                return Err(Error::Invalid(format!("two treebanks are called '{treebank}'")));
            }
            let entry = entry.ok_or_else(|| Error::Invalid(format!("{treebank} has no gold file")))?;
            treebanks.push(Gold { treebank, entry, stored: None, training: None });
        }
        let runs = self.outputs(&sent, &treebanks, limits)?;
        Plan::new(treebanks, runs, &[], limits)
    }
}
