//! From folders or archives to a suite: pair the files, and then read and count one treebank at a time.

mod contents;
mod grid;
mod groups;
mod pairing;
mod patterns;
mod plan;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

pub use self::grid::Grid;
pub use self::groups::{read_groups, write_groups};
pub use self::plan::{Gold, Plan, Stored, StoredOutput, as_runs, gold_files};
use super::aids;
use super::assembly::source;
use super::ingest::trees_of;
use super::{Accepted, Error, FileChoices, FileReader, Result, gather, query_limits};
use parselens_core::corpus::{Code, Kind, Refusal, RefusalKind, Warning};
use parselens_core::eval::analysis::facet::Facet;
use parselens_core::eval::suite::{Groups, Question, Suite, TreebankCounts};
use parselens_core::eval::{Analysed, Comparison, Source, System};
use parselens_core::formats::listing::ListedFile;
use parselens_core::formats::{self, InputFile, Limits, Read, Settled, Side};

/// How a suite's files are read.
pub struct SuiteReader<'a, Kept> {
    pub choices: &'a FileChoices,
    pub limits: &'a Limits,
    /// Whether an output that is refused counts as missing.
    pub keeps_going: bool,
    /// Takes what the caller wants of a file, whose bytes are then let go.
    pub keep: &'a (dyn Fn(Accepted<'_>) -> anyhow::Result<Kept> + Sync),
}

/// One treebank, read.
pub struct ReadTreebank<Kept> {
    pub name: String,
    pub comparison: Arc<Comparison>,
    /// Gold first, unless it had been stored.
    pub files: Vec<Kept>,
}

pub fn count(comparison: Arc<Comparison>, question: &Question, limits: &Limits) -> Result<TreebankCounts> {
    let evaluation = Analysed::new(comparison, question.options.clone(), query_limits(limits))?;
    aids::check_constructions(&evaluation, &evaluation.comparison.aids.constructions)?;
    if question.facets.contains(&Facet::Frequency) {
        aids::check_facet(&evaluation, Facet::Frequency)?;
    }
    Ok(TreebankCounts::new(&evaluation, question.measure).with_breakdowns(
        &evaluation,
        &question.facets,
        question.measure,
    ))
}

impl<Kept: Send> SuiteReader<'_, Kept> {
    fn accept(&self, name: &str, file: &InputFile, read: &Read) -> Result<Kept> {
        let settled = Settled::Trees(read.layout.clone());
        (self.keep)(Accepted { name, kind: Kind::Dependencies, file, settled }).map_err(Error::Internal)
    }

    fn gold(&self, reader: &FileReader<'_>, gold: &Gold) -> Result<(Source, Option<Kept>)> {
        let file = gold.entry.open(self.limits)?;
        if let Some(stored) = &gold.stored {
            let read = formats::read_settled(&file, stored.settled.clone())?.into_trees(&file.name)?;
            return Ok((source(&file.name, read), None));
        }
        let read = reader.read(&file, Side::Gold)?;
        let kept = self.accept(Kind::Dependencies.gold_name(), &file, &read)?;
        Ok((source(&file.name, read), Some(kept)))
    }

    fn output(&self, reader: &FileReader<'_>, gold: &Source, name: &str, entry: &ListedFile) -> Result<(System, Kept)> {
        let file = entry.open(self.limits)?;
        let read = reader.read(&file, Side::System { gold: Some(&gold.treebank) })?;
        let kept = self.accept(name, &file, &read)?;
        let settled = Settled::Trees(read.layout.clone());
        let system = System::new(name, source(&file.name, read), &gold.treebank);
        Ok((system.map_err(|refusal| formats::quote(refusal, &file, &settled))?, kept))
    }

    fn treebank(&self, plan: &Plan, index: usize, warnings: &mut Vec<Warning>) -> Result<ReadTreebank<Kept>> {
        let reader = FileReader::new(self.choices, self.limits, 0);
        let (gold, kept) = self.gold(&reader, &plan.treebanks[index])?;
        // What is stored counts against the limits on a comparison too.
        let stored = plan.treebanks[index].stored_outputs().iter().map(|output| {
            let file = output.entry.open(&Limits::widest())?;
            Ok(source(&file.name, formats::read_settled(&file, output.settled.clone())?.into_trees(&file.name)?))
        });
        let stored: Vec<Source> = stored.collect::<Result<_>>()?;
        let reader = if stored.is_empty() {
            reader
        } else {
            FileReader::after(self.choices, self.limits, stored.iter().chain([&gold]))
        };
        let outputs = plan.runs.par_iter().zip(&plan.outputs).with_max_len(1).filter_map(|(run, outputs)| {
            Some((&run.name, self.output(&reader, &gold, &run.name, outputs[index].as_ref()?)))
        });
        let mut accepted = Vec::new();
        for (name, outcome) in outputs.collect::<Vec<_>>() {
            match outcome {
                Err(Error::Refused(Refusal { file, line, cause, kind, .. }))
                    if self.keeps_going && kind != RefusalKind::TooLarge =>
                {
                    let warning =
                        Warning::new(Code::RefusedOutput, &file, line, format!("refused, and so missing: {cause}"));
                    warnings.push(Warning { system: Some(name.clone()), ..warning });
                }
                Err(Error::Refused(refusal)) if refusal.kind != RefusalKind::TooLarge => {
                    accepted.push(Err(Refusal { may_be_missing: true, ..refusal }.into()));
                }
                outcome => accepted.push(outcome),
            }
        }
        let (systems, files): (Vec<System>, Vec<Kept>) = gather(accepted)?.into_iter().unzip();
        let mut comparison = Comparison::new(gold, true, systems, Vec::new());
        comparison.aids.constructions.clone_from(&plan.constructions);
        if let Some(training) = &plan.treebanks[index].training {
            comparison.aids.frequencies = Some(aids::frequencies(training.open(self.limits)?, self.limits)?.into());
        }
        let stored_trees = stored.iter().map(|source| (source.file.as_str(), &source.treebank));
        formats::check_labels(stored_trees.chain(trees_of(&comparison)), self.limits)?;
        Ok(ReadTreebank {
            name: plan.treebanks[index].treebank.clone(),
            comparison: Arc::new(comparison),
            files: kept.into_iter().chain(files).collect(),
        })
    }

    /// Reads and counts the whole suite. `advance` is called after each treebank.
    pub fn score(&self, plan: Plan, question: Question, groups: &Groups, advance: impl Fn()) -> Result<Suite> {
        let mut counts = BTreeMap::new();
        let warnings = self.each_treebank(&plan, |read| {
            counts.insert(read.name, count(read.comparison, &question, self.limits)?);
            advance();
            Ok(())
        })?;
        if counts.is_empty() {
            // Nothing is left to go on with, so the refusals are the answer.
            SuiteReader { keeps_going: false, ..*self }.each_treebank(&plan, |_| Ok(()))?;
        }
        Suite::new(question, plan.runs, counts, groups, warnings).map_err(|why| {
            Refusal::new(&plan.gold, 1, why, "Give the missing outputs, or let them score 0 with missing=zero.").into()
        })
    }

    /// Reads the treebanks in turn, and hands each to `take`. Returns the warnings about the files that were left out.
    ///
    /// After a refusal it reads on, so that every faulty file is named at once.
    pub fn each_treebank(
        &self,
        plan: &Plan,
        mut take: impl FnMut(ReadTreebank<Kept>) -> Result<()>,
    ) -> Result<Vec<Warning>> {
        let gold: Vec<&str> = plan.treebanks.iter().map(|gold| gold.entry.name.as_str()).collect();
        let outputs: Vec<&str> = plan.outputs.iter().flatten().flatten().map(|entry| entry.name.as_str()).collect();
        self.choices.check_names(&gold, &outputs)?;
        let mut warnings = plan.warnings.clone();
        let mut faults = Vec::<Result<()>>::new();
        let mut size = plan.stored_bytes;
        for (index, gold) in plan.treebanks.iter().enumerate() {
            match self.treebank(plan, index, &mut warnings) {
                Ok(read) => {
                    size += read.comparison.size();
                    if size > self.limits.suite_bytes {
                        return Err(self.limits.suite_too_large(&gold.entry.name).into());
                    } else if read.comparison.systems.is_empty() {
                        let message = format!("left out {}, since every output for it was refused", gold.treebank);
                        if gold.stored.is_none() {
                            warnings.push(Warning::new(Code::SkippedTreebank, &gold.entry.name, 1, message));
                        }
                    } else if faults.is_empty() {
                        take(read)?;
                    }
                }
                Err(error @ (Error::Refused(_) | Error::Several(_))) => faults.push(Err(error)),
                Err(error) => return Err(error),
            }
        }
        gather(faults).map(|_| warnings)
    }
}
