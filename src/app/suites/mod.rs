//! Stored suites: finding, opening, editing and deleting them. `uploads` makes them, and `further` adds runs.

mod further;
mod uploads;

use std::collections::BTreeMap;

use serde::Serialize;

pub use self::uploads::{Given, SuiteUpload};
use super::access::hash;
use super::{App, Error, Result, StoredSettings};
use crate::pipeline::{names, suite};
use crate::store::SuiteRecord;
use parselens_core::corpus::{Choice, Code, Warning};
use parselens_core::eval::analysis::facet::Facet;
use parselens_core::eval::suite::{Groups, Missing, Question, Run, Suite, TreebankCounts};

/// A suite's record, with its JSON read.
#[derive(Debug, Clone)]
pub struct StoredSuite {
    pub record: SuiteRecord,
    pub runs: Vec<Run>,
    pub groups: Groups,
    pub missing: Missing,
}

/// What is left out stays as it is.
#[derive(Debug, Default)]
pub struct SuiteEdit {
    pub name: Option<String>,
    pub settings: Option<StoredSettings>,
    pub missing: Option<Missing>,
    /// As a groups file has them.
    pub groups: Option<String>,
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(Error::internal)
}

/// All that a treebank's counts depend on, besides its files. They are deleted when those change.
fn basis(question: &Question) -> String {
    let [if_ud, otherwise] = [true, false].map(|is_ud| question.options.resolve(is_ud));
    format!(
        "{}|{}|scheme:{}|metric:{}|by:{}",
        if_ud.signature(),
        otherwise.signature(),
        if_ud.scheme.name(),
        question.measure.name(),
        question.facets.iter().map(Facet::to_string).collect::<Vec<_>>().join(",")
    )
}

impl StoredSuite {
    fn new(record: SuiteRecord) -> Result<Self> {
        let missing = Missing::parse(&record.missing).map_err(Error::Invalid)?;
        Ok(Self { missing, runs: from_json(&record.runs)?, groups: from_json(&record.groups)?, record })
    }

    /// The id of a treebank's comparison.
    pub fn comparison(&self, treebank: &str) -> Option<&str> {
        self.record.treebanks.iter().find(|(name, _)| name == treebank).map(|(_, id)| id.as_str())
    }

    /// Each system's name, with its runs'.
    pub fn systems(&self) -> indexmap::IndexMap<&str, Vec<&str>> {
        let mut systems = indexmap::IndexMap::<_, Vec<_>>::new();
        for run in &self.runs {
            systems.entry(run.system.as_str()).or_default().push(run.name.as_str());
        }
        systems
    }
}

impl App {
    pub async fn find_suite(&self, id: &str) -> Result<StoredSuite> {
        StoredSuite::new(self.store.find_suite(id).await?.ok_or(Error::NotFound("suite"))?)
    }

    /// Every suite, or those of one browser.
    pub async fn list_suites(
        &self,
        browser: Option<&str>,
        offset: usize,
        limit: usize,
    ) -> Result<(usize, Vec<StoredSuite>)> {
        let (total, records) = self.store.list_suites(browser.map(hash).as_deref(), offset, limit).await?;
        Ok((total, records.into_iter().map(StoredSuite::new).collect::<Result<_>>()?))
    }

    /// `None` where every run that had an output has been removed.
    async fn count_treebank(&self, comparison: &str, question: &Question, basis: &str) -> Result<Option<String>> {
        let record = self.find(comparison).await?;
        if record.files.iter().all(|file| file.is_gold) {
            return Ok(None);
        }
        let read = self.read_again(&record).await?;
        let question = question.clone();
        let limits = self.limits;
        let counts = self.workers.read(move || to_json(&suite::count(read, &question, &limits)?)).await?;
        // Keeping them only saves time, so a full disk must not stop the reader.
        if let Err(error) = self.store.keep_counts(comparison, record.revision, basis, &counts).await {
            tracing::warn!("A treebank's counts were not kept: {error}");
        }
        Ok(Some(counts))
    }

    /// Only the treebanks whose counts have not been kept for this question are read, one at a time.
    pub async fn open_suite(&self, stored: &StoredSuite, question: Question) -> Result<Suite> {
        let basis = basis(&question);
        let mut kept = self.store.suite_counts(&stored.record.id, &basis).await?;
        let mut all = Vec::new();
        for (name, comparison) in &stored.record.treebanks {
            let counts = match kept.remove(comparison) {
                Some(counts) => Some(counts),
                None => self.count_treebank(comparison, &question, &basis).await?,
            };
            all.extend(counts.map(|counts| (name.clone(), counts)));
        }
        let StoredSuite { record, runs, groups, .. } = stored.clone();
        self.compute(move || {
            let read = |(name, counts): (String, String)| Ok((name, from_json(&counts)?));
            let counts: BTreeMap<String, TreebankCounts> = all.into_iter().map(read).collect::<Result<_>>()?;
            Suite::new(question, runs, counts, &groups, from_json(&record.warnings)?).map_err(Error::Invalid)
        })
        .await
    }

    pub async fn edit_suite(&self, id: &str, edit: SuiteEdit) -> Result<StoredSuite> {
        let mut record = self.find_suite(id).await?.record;
        if let Some(name) = edit.name {
            record.name = names::checked("suite's name", &name)?;
        }
        if let Some(text) = edit.groups {
            let treebanks: Vec<&str> = record.treebanks.iter().map(|(name, _)| name.as_str()).collect();
            let (groups, warning) = suite::read_groups("groups", &text, &treebanks)?;
            let mut warnings: Vec<Warning> = from_json(&record.warnings)?;
            warnings.retain(|earlier| earlier.code != Code::UnknownTreebank);
            warnings.extend(warning);
            record.groups = to_json(&groups)?;
            record.warnings = to_json(&warnings)?;
        }
        if let (Some(settings), Some((_, first))) = (edit.settings, record.treebanks.first()) {
            let loaded = self.load(&self.find(first).await?).await?;
            let limits = self.limits;
            let parsed = self.compute(move || Ok(settings.checked(&loaded.comparison, &limits)?)).await?;
            let missing = edit.missing.unwrap_or_default();
            let question = Question { options: parsed.options, measure: parsed.measure, missing, facets: Vec::new() };
            // Every treebank must be able to meet them, or the page would no longer open.
            self.open_suite(&StoredSuite::new(record.clone())?, question).await?;
            record.settings = parsed.query;
            missing.name().clone_into(&mut record.missing);
        }
        let writer = self.store.change_suite(&record).await?.ok_or(Error::Conflict)?;
        writer.commit().await?;
        self.find_suite(id).await
    }

    /// Removes a system's run with this number, from 1, or else all its runs.
    pub async fn remove_runs(&self, id: &str, system: &str, number: Option<usize>) -> Result<()> {
        let stored = self.find_suite(id).await?;
        let names = stored.systems().swap_remove(system).ok_or(Error::NotFound("system"))?;
        let chosen = (1..).zip(names).filter(|&(place, _)| number.is_none_or(|number| number == place));
        let removed: Vec<String> = chosen.map(|(_, name)| name.to_owned()).collect();
        let StoredSuite { mut record, mut runs, .. } = stored;
        runs.retain(|run| !removed.contains(&run.name));
        if removed.is_empty() {
            return Err(Error::NotFound("run"));
        } else if runs.is_empty() {
            return Err(Error::Invalid("a suite needs one run at least; delete the suite instead".to_owned()));
        }
        if let Some((_, first)) = record.treebanks.first() {
            let first = self.find(first).await?;
            for run in &removed {
                self.check_not_in_settings(&first, run).await?;
            }
        }
        let mut warnings: Vec<Warning> = from_json(&record.warnings)?;
        warnings.retain(|warning| warning.system.as_ref().is_none_or(|run| !removed.contains(run)));
        record.warnings = to_json(&warnings)?;
        record.runs = to_json(&runs)?;
        if !self.store.remove_runs(&record, &removed).await? {
            return Err(Error::Conflict);
        }
        for (_, comparison) in &record.treebanks {
            self.drop_old_revisions(comparison).await;
        }
        Ok(())
    }

    pub async fn delete_suite(&self, id: &str) -> Result<()> {
        let record = self.find_suite(id).await?.record;
        if !self.store.delete_suite(id).await? {
            return Err(Error::NotFound("suite"));
        }
        for (_, comparison) in &record.treebanks {
            self.forget(comparison).await;
        }
        Ok(())
    }
}
