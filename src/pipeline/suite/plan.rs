//! Which file is which treebank's gold, and which is each run's output for it.

use std::path::Path;

use super::contents::Pairer;
use super::groups::read_groups;
use super::pairing::{self, Matcher};
use super::patterns;
use crate::pipeline::names::{GOLD, checked_system_name, system_name, system_names};
use crate::pipeline::{Error, Result, gather};
use parselens_core::corpus::{Code, Refusal, RefusalKind, Warning, counted, listed};
use parselens_core::eval::judge::aids::Constructions;
use parselens_core::eval::suite::{Groups, Run};
use parselens_core::formats::listing::{ListedFile, Lister, Listing};
use parselens_core::formats::{InputFile, Limits, Settled, read_text};

/// What a stored suite has for a treebank.
pub struct Stored {
    /// How gold was read.
    pub settled: Settled,
    /// Each run's name and output, with how that was read.
    pub outputs: Vec<StoredOutput>,
}

pub struct StoredOutput {
    pub run: String,
    pub entry: ListedFile,
    pub settled: Settled,
}

pub struct Gold {
    pub treebank: String,
    pub entry: ListedFile,
    pub stored: Option<Stored>,
    pub training: Option<ListedFile>,
}

/// A system's name, and for each treebank its run's output.
pub type Outputs = (String, Vec<Option<ListedFile>>);

pub struct Plan {
    /// What messages call gold as a whole.
    pub gold: String,
    pub treebanks: Vec<Gold>,
    pub runs: Vec<Run>,
    /// For each run and treebank.
    pub outputs: Vec<Vec<Option<ListedFile>>>,
    pub warnings: Vec<Warning>,
    pub constructions: Constructions,
    /// The size of the outputs that the suite has already.
    pub stored_bytes: usize,
}

fn paths(listing: &Listing) -> Vec<&str> {
    listing.entries.iter().map(|entry| entry.path.as_str()).collect()
}

pub fn gold_files(listing: &Listing) -> Result<Vec<Gold>> {
    let choose = |(treebank, files): (String, Vec<usize>)| match *files {
        [file] => Ok(Gold { treebank, entry: listing.entries[file].clone(), stored: None, training: None }),
        _ => {
            let names = listed(files.iter().map(|&file| &listing.entries[file].path));
            Err(Refusal::new(
                &listing.name,
                1,
                format!("{names} could each be gold for {treebank}"),
                "Keep one, or rename the others.",
            )
            .into())
        }
    };
    let treebanks = gather(pairing::treebanks(&paths(listing)).into_iter().map(choose))?;
    if treebanks.is_empty() {
        return Err(
            Refusal::new(&listing.name, 1, "it holds no gold files", "Put a file in it for each treebank.").into()
        );
    }
    Ok(treebanks)
}

impl Gold {
    pub fn stored_outputs(&self) -> &[StoredOutput] {
        self.stored.as_ref().map_or(&[], |stored| &stored.outputs)
    }
}

pub(super) fn pairer<'a>(treebanks: &'a [Gold], limits: &'a Limits) -> Pairer<'a> {
    Pairer::new(&treebanks.iter().map(|gold| (gold.treebank.as_str(), &gold.entry)).collect::<Vec<_>>(), limits)
}

/// The earlier run of a system that lacks each of these treebanks.
pub(super) fn run_with_gaps<'a>(
    mut earlier: impl Iterator<Item = &'a Run>,
    treebanks: &[Gold],
    has_output: impl Fn(usize) -> bool,
) -> Option<&'a Run> {
    let lacks =
        |run: &Run, treebank: usize| treebanks[treebank].stored_outputs().iter().all(|stored| stored.run != run.name);

    earlier
        .find(|run| (0..treebanks.len()).filter(|&treebank| has_output(treebank)).all(|treebank| lacks(run, treebank)))
}

/// Loose files that differ only in their treebank are one run. Each run has the name that its files give it.
pub fn as_runs(treebanks: &[Gold], listings: Vec<Listing>, limits: &Limits) -> Vec<(Option<String>, Listing)> {
    let names = pairer(treebanks, limits).names;
    let mut runs: Vec<(Option<String>, Listing)> = Vec::new();
    for listing in listings {
        let path = listing.entries.first().map_or("", |entry| entry.path.as_str());
        if !listing.is_file || treebanks.len() == 1 || !names.names_a_treebank(path) {
            runs.push((Some(system_name(&listing.name)), Listing { is_file: false, ..listing }));
            continue;
        }
        let name = Some(names.rest_of(path)).filter(|rest| !rest.is_empty());
        let has_room = |run: &Listing| run.is_file && run.entries.iter().all(|entry| entry.path != path);
        match runs.iter_mut().find(|(other, run)| *other == name && has_room(run)) {
            Some((_, run)) => run.entries.extend(listing.entries),
            None => runs.push((name, listing)),
        }
    }
    runs
}

/// One run's output for each treebank, and the files that are of none.
fn outputs(
    treebanks: &[Gold],
    pairer: &Pairer<'_>,
    listing: &Listing,
) -> Result<(Vec<Option<ListedFile>>, Option<Warning>)> {
    let pairing = pairer.pair(&listing.entries.iter().collect::<Vec<_>>(), &paths(listing));
    let names = |files: &[usize]| listed(files.iter().map(|&file| &listing.entries[file].path));
    if pairing.is_empty() {
        let cause = format!(
            "no file here is named for a treebank of gold's: {}",
            listed(treebanks.iter().map(|gold| &gold.treebank))
        );
        return Err(
            Refusal::new(&listing.name, 1, cause, "Put the treebank's name in each file's name or folder.").into()
        );
    }
    let ambiguous = pairing.ambiguous.iter().map(|(file, several)| {
        let cause = format!("its path names {}", listed(several.iter().map(|&index| &treebanks[index].treebank)));
        Err(Refusal::new(&listing.entries[*file].name, 1, cause, "Rename it, so that it names one treebank.").into())
    });
    let chosen = pairing.outputs.iter().zip(treebanks).map(|(files, gold)| match **files {
        [] => Ok(None),
        [file] => Ok(Some(listing.entries[file].clone())),
        _ => {
            let cause = format!("{} could each be its output for {}", names(files), gold.treebank);
            let candidates: Vec<&str> = files.iter().map(|&file| listing.entries[file].path.as_str()).collect();
let pattern = patterns::suggested(&listing.name, &gold.treebank, &candidates);
let advice = match pattern.filter(|_| listing.entries[files[0]].is_on_disk()) {
    Some(pattern) => format!("Keep one. If they are runs of one system, give the pattern '{pattern}'."),
    None => "Keep one. If they are runs of one system, give each run's folder or archive under that system's name.".to_owned(),
};
            Err(Refusal::new(&listing.name, 1, cause, advice).into())
        }
    });
    let chosen = gather(ambiguous.chain(chosen))?;
    let mut is_used = vec![false; listing.entries.len()];
    pairing.outputs.iter().flatten().for_each(|&file| is_used[file] = true);
    let unused: Vec<usize> = (0..is_used.len()).filter(|&file| !is_used[file]).collect();
    let message = format!(
        "left out, as of no treebank of gold's, as a copy of gold, or because another file fits better: {}",
        names(&unused)
    );
    Ok((chosen, (!unused.is_empty()).then(|| Warning::new(Code::SkippedFile, &listing.name, 1, message))))
}

/// Paths without a name are different systems, even where they end alike.
fn system_names_of(runs: &[(Option<&str>, &Path)]) -> Vec<String> {
    let given: Vec<&str> = runs.iter().filter_map(|&(name, _)| name).collect();
    let unnamed = runs.iter().filter(|(name, _)| name.is_none()).map(|(_, path)| {
        let whole = std::path::absolute(path).unwrap_or(path.to_path_buf());
        whole.with_file_name(system_name(&whole.to_string_lossy())).to_string_lossy().into_owned()
    });
    let unnamed: Vec<String> = unnamed.collect();
    let mut made = system_names(&unnamed.iter().map(String::as_str).collect::<Vec<_>>(), &given).into_iter();
    runs.iter().filter_map(|(name, _)| name.map(str::to_owned).or_else(|| made.next())).collect()
}

impl Plan {
    /// From folders, archives, files or patterns. Runs that are given one name are of one system.
    pub fn of_paths(gold: &Path, runs: &[(Option<&str>, &Path)], limits: &Limits) -> Result<Self> {
        let mut lister = Lister::new(limits, None);
        let (patterns, runs): (Vec<_>, Vec<_>) =
            runs.iter().copied().enumerate().partition(|(_, (_, path))| patterns::is_pattern(path));
        let paths = [gold].into_iter().chain(runs.iter().map(|&(_, (_, path))| path));
        let mut listings: Vec<Listing> = gather(paths.map(|path| Ok(lister.list_path(path)?)))?;
        let treebanks = gold_files(&listings.remove(0))?;

        let names = system_names_of(&runs.iter().map(|&(_, run)| run).collect::<Vec<_>>());
        let mut placed: Vec<(usize, (String, Listing))> =
            runs.iter().map(|&(place, _)| place).zip(names.into_iter().zip(listings)).collect();
        let treebank_names: Vec<&str> = treebanks.iter().map(|gold| gold.treebank.as_str()).collect();
        for (place, (name, pattern)) in patterns {
            placed.extend(
                patterns::runs(name, pattern, &treebank_names, &mut lister)?.into_iter().map(|run| (place, run)),
            );
        }
        placed.sort_by_key(|&(place, _)| place);
        let plan = Self::pair(treebanks, &placed.into_iter().map(|(_, run)| run).collect::<Vec<_>>(), &[], limits)?;
        Ok(Self { gold: gold.display().to_string(), ..plan })
    }

    /// Finds each treebank's training file in a folder or an archive, such as UD's release.
    pub fn find_training(&mut self, path: &Path, limits: &Limits) -> Result<()> {
        let listing = Lister::new(limits, None).list_path(path)?;
        let matcher = Matcher::new(self.treebanks.iter().map(|gold| (gold.treebank.as_str(), "train")));
        for (gold, files) in self.treebanks.iter_mut().zip(matcher.pair(&paths(&listing)).outputs) {
            let [file] = files[..] else {
                let cause = format!(
                    "it has {} for {}, and should have one",
                    counted(files.len(), "training file"),
                    gold.treebank
                );
                return Err(
                    Refusal::new(&listing.name, 1, cause, "Put the treebank's name in each file's name.").into()
                );
            };
            gold.training = Some(listing.entries[file].clone());
        }
        Ok(())
    }

    /// Reads a file that puts these treebanks in groups.
    pub fn groups(&mut self, file: &InputFile, limits: &Limits) -> Result<Groups> {
        let names: Vec<&str> = self.treebanks.iter().map(|gold| gold.treebank.as_str()).collect();
        let (groups, warning) = read_groups(&file.name, &read_text(file, limits)?, &names)?;
        self.warnings.extend(warning);
        Ok(groups)
    }

    /// Pairs each run's files with gold's by name. `runs` have their systems' names, and `earlier` are in the suite.
    pub fn pair(treebanks: Vec<Gold>, runs: &[(String, Listing)], earlier: &[Run], limits: &Limits) -> Result<Self> {
        let pairer = pairer(&treebanks, limits);
        let paired = gather(runs.iter().map(|(_, listing)| outputs(&treebanks, &pairer, listing)))?;
        drop(pairer);
        let (files, warnings): (Vec<_>, Vec<_>) = paired.into_iter().unzip();
        let mut plan =
            Self::new(treebanks, runs.iter().map(|(system, _)| system.clone()).zip(files).collect(), earlier, limits)?;
        plan.warnings.extend(warnings.into_iter().flatten());
        Ok(plan)
    }

    /// A treebank for which no run has an output is left out.
    pub fn new(mut treebanks: Vec<Gold>, mut runs: Vec<Outputs>, earlier: &[Run], limits: &Limits) -> Result<Self> {
        if runs.is_empty() {
            return Err(Error::Invalid("there is no system; give at least one parser's outputs".to_owned()));
        } else if let Some((system, _)) = runs.iter().find(|(_, outputs)| outputs.iter().all(Option::is_none)) {
            return Err(Error::Invalid(format!(
                "{system} has no output for any treebank; choose its files, or clear its name"
            )));
        }
        let stored_bytes = treebanks.iter().flat_map(Gold::stored_outputs).map(|output| output.entry.size()).sum();
        let named = name_runs(&runs, &treebanks, earlier, limits)?;
        let is_used: Vec<bool> =
            (0..treebanks.len()).map(|at| runs.iter().any(|(_, outputs)| outputs[at].is_some())).collect();
        let mut used = is_used.iter();
        let unused: Vec<Gold> = treebanks.extract_if(.., |_| used.next() == Some(&false)).collect();
        for (_, outputs) in &mut runs {
            let mut used = is_used.iter();
            outputs.retain(|_| used.next() == Some(&true));
        }
        if let Some(surplus) = treebanks.get(limits.treebanks) {
            let cause = format!("with this file the suite has more than {}", counted(limits.treebanks, "treebank"));
            let refusal = Refusal::new(&surplus.entry.name, 1, cause, "Give fewer, or raise --max-treebanks.");
            return Err(refusal.of_kind(RefusalKind::TooLarge).into());
        }
        let mut warnings = Vec::new();
        if earlier.is_empty()
            && let Some(first) = unused.first()
        {
            let message = format!(
                "left out, since no system has an output for it: {}",
                listed(unused.iter().map(|gold| &gold.treebank))
            );
            warnings.push(Warning::new(Code::SkippedTreebank, &first.entry.name, 1, message));
        }
        let outputs = runs.into_iter().map(|(_, outputs)| outputs).collect();
        Ok(Self {
            gold: GOLD.to_owned(),
            treebanks,
            runs: named,
            outputs,
            warnings,
            constructions: Constructions::new(),
            stored_bytes,
        })
    }
}

/// A system's only run has its name. Otherwise they are `NAME.run1`, `NAME.run2` and so on. Outputs that all lie in the
/// gaps of an earlier run of their system are that run's.
fn name_runs(given: &[Outputs], treebanks: &[Gold], earlier: &[Run], limits: &Limits) -> Result<Vec<Run>> {
    if given.iter().any(|(name, _)| name == GOLD) {
        return Err(Error::Invalid(format!(
            "a system cannot be called '{GOLD}'; have gold and a system changed places?"
        )));
    }
    let mut all = earlier.to_vec();
    let mut named: Vec<Run> = Vec::new();
    for (given_name, outputs) in given {
        let system = checked_system_name(given_name)?;
        let unfilled = earlier.iter().filter(|run| run.system == system && !named.contains(run));
        if let Some(run) = run_with_gaps(unfilled, treebanks, |treebank| outputs[treebank].is_some()) {
            named.push(run.clone());
            continue;
        } else if all.len() >= limits.systems {
            return Err(limits.too_many_systems(&system).into());
        }
        let before = all.iter().filter(|run| run.system == system).count();
        let is_alone = before == 0 && given.iter().filter(|(other, _)| other.trim() == system).count() == 1;
        let numbered = (before + 1..).map(|number| format!("{system}.run{number}"));
        let mut names = is_alone.then(|| system.clone()).into_iter().chain(numbered);
        let name = names.find(|name| all.iter().all(|run| run.name != *name)).unwrap_or_default();
        let run = Run { system, name };
        all.push(run.clone());
        named.push(run);
    }
    Ok(named)
}
