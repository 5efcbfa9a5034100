//! Which file is which treebank's gold, and which is each run's output for it.

use std::path::Path;

use super::groups::read_groups;
use super::pairing::{self, Matcher};
use crate::pipeline::names::{GOLD, checked_system_name, system_name, system_names};
use crate::pipeline::{Error, Result, gather};
use parselens_core::corpus::{Code, Refusal, RefusalKind, Warning, counted, listed};
use parselens_core::eval::judge::aids::Constructions;
use parselens_core::eval::suite::{Groups, Run};
use parselens_core::formats::listing::{ListedFile, Lister, Listing};
use parselens_core::formats::{InputFile, Limits, Settled, read_text};

pub struct Gold {
    pub treebank: String,
    pub entry: ListedFile,
    /// How it was read, if it has been stored.
    pub settled: Option<Settled>,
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
}

fn paths(listing: &Listing) -> Vec<&str> {
    listing.entries.iter().map(|entry| entry.path.as_str()).collect()
}

pub fn gold_files(listing: &Listing) -> Result<Vec<Gold>> {
    let choose = |(treebank, files): (String, Vec<usize>)| match *files {
        [file] => Ok(Gold { treebank, entry: listing.entries[file].clone(), settled: None, training: None }),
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

/// One run's output for each treebank, and the files that are of none.
fn outputs(
    treebanks: &[Gold],
    matcher: &Matcher,
    listing: &Listing,
) -> Result<(Vec<Option<ListedFile>>, Option<Warning>)> {
    let pairing = matcher.pair(&paths(listing));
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
            let advice =
                "Keep one. If they are runs of one system, give each run's folder or archive under that system's name.";
            Err(Refusal::new(&listing.name, 1, cause, advice).into())
        }
    });
    let chosen = gather(ambiguous.chain(chosen))?;
    let mut is_used = vec![false; listing.entries.len()];
    pairing.outputs.iter().flatten().for_each(|&file| is_used[file] = true);
    let unused: Vec<usize> = (0..is_used.len()).filter(|&file| !is_used[file]).collect();
    let message = format!(
        "left out, as named for no treebank of gold's, or for one that another file fits better: {}",
        names(&unused)
    );
    Ok((chosen, (!unused.is_empty()).then(|| Warning::new(Code::SkippedFile, &listing.name, 1, message))))
}

impl Plan {
    /// From folders, archives or files. Runs that are given one name are of one system.
    pub fn of_paths(gold: &Path, runs: &[(Option<&str>, &Path)], limits: &Limits) -> Result<Self> {
        let mut lister = Lister::new(limits, None);
        let paths = [gold].into_iter().chain(runs.iter().map(|&(_, path)| path));
        let mut listings: Vec<Listing> = gather(paths.map(|path| Ok(lister.list_path(path)?)))?;
        let treebanks = gold_files(&listings.remove(0))?;

        // Paths without a name are different systems, even where they end alike.
        let given: Vec<&str> = runs.iter().filter_map(|&(name, _)| name).collect();
        let unnamed = runs.iter().filter(|(name, _)| name.is_none()).map(|(_, path)| {
            let whole = std::path::absolute(path).unwrap_or(path.to_path_buf());
            whole.with_file_name(system_name(&whole.to_string_lossy())).to_string_lossy().into_owned()
        });
        let unnamed: Vec<String> = unnamed.collect();
        let mut made = system_names(&unnamed.iter().map(String::as_str).collect::<Vec<_>>(), &given).into_iter();
        let names = runs.iter().filter_map(|(name, _)| name.map(str::to_owned).or_else(|| made.next()));
        let plan = Self::pair(treebanks, &names.zip(listings).collect::<Vec<_>>(), &[], limits)?;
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
        let matcher = Matcher::new(treebanks.iter().map(|gold| (gold.treebank.as_str(), gold.entry.path.as_str())));
        let paired = gather(runs.iter().map(|(_, listing)| outputs(&treebanks, &matcher, listing)))?;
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
        } else if let Some((system, _)) = runs.get(limits.systems.saturating_sub(earlier.len())) {
            return Err(limits.too_many_systems(system).into());
        }
        let is_used: Vec<bool> =
            (0..treebanks.len()).map(|at| runs.iter().any(|(_, outputs)| outputs[at].is_some())).collect();
        let mut used = is_used.iter();
        let unused: Vec<Gold> = treebanks.extract_if(.., |_| used.next() == Some(&false)).collect();
        for (_, outputs) in &mut runs {
            let mut used = is_used.iter();
            outputs.retain(|_| used.next() == Some(&true));
        }
        if treebanks.is_empty() {
            return Err(Error::Invalid("no system has an output for any treebank".to_owned()));
        } else if let Some(surplus) = treebanks.get(limits.treebanks) {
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
        let (systems, outputs): (Vec<String>, _) = runs.into_iter().unzip();
        Ok(Self {
            gold: GOLD.to_owned(),
            treebanks,
            runs: name_runs(&systems, earlier)?,
            outputs,
            warnings,
            constructions: Constructions::new(),
        })
    }
}

/// A system's only run has its name. Otherwise they are `NAME.run1`, `NAME.run2` and so on.
fn name_runs(systems: &[String], earlier: &[Run]) -> Result<Vec<Run>> {
    if systems.iter().any(|name| name == GOLD) {
        return Err(Error::Invalid(format!(
            "a system cannot be called '{GOLD}'; have gold and a system changed places?"
        )));
    }
    let systems = systems.iter().map(|name| checked_system_name(name)).collect::<Result<Vec<_>>>()?;
    let mut runs = earlier.to_vec();
    for system in &systems {
        let before = runs.iter().filter(|run| run.system == *system).count();
        let is_alone = before == 0 && systems.iter().filter(|other| *other == system).count() == 1;
        let name = if is_alone { system.clone() } else { format!("{system}.run{}", before + 1) };
        if runs.iter().any(|run| run.name == name) {
            return Err(Error::Invalid(format!(
                "two runs would be called '{name}'; give one of their systems another name"
            )));
        }
        runs.push(Run { system: system.clone(), name });
    }
    Ok(runs.split_off(earlier.len()))
}
