//! Adds runs to a stored suite, or fills the gaps of those that it has.

use std::sync::Arc;

use super::uploads::{Prepared, write_files};
use super::{StoredSuite, SuiteUpload, from_json, to_json};
use crate::app::{App, Error, Result};
use crate::pipeline::suite::{Gold, Grid, Plan, Stored, StoredOutput};
use parselens_core::corpus::{Code, OnMismatch, Warning};
use parselens_core::eval::suite::Run;
use parselens_core::formats::listing::{ListedFile, Lister, Spool};
use parselens_core::formats::{InputFile, Limits, Settled};

/// The policy under which a suite's first output was read.
fn stored_policy(treebanks: &[Gold]) -> OnMismatch {
    match treebanks.iter().flat_map(Gold::stored_outputs).next().map(|output| &output.settled) {
        Some(Settled::Trees(layout)) => layout.on_mismatch,
        _ => OnMismatch::default(),
    }
}

impl SuiteUpload {
    fn plan_further(&self, treebanks: Vec<Gold>, earlier: &[Run], limits: &Limits) -> Result<Plan> {
        match (&self.grid, self.files.is_empty()) {
            (None, true) => {
                let mut lister = Lister::new(limits, Some(Arc::clone(&self.spool)));
                let runs = self.runs(&treebanks, self.name.as_ref(), &mut lister, limits)?;
                Ok(Plan::pair(treebanks, &runs, earlier, limits)?)
            }
            (Some(grid), false) if self.systems.is_empty() => {
                Ok(grid.plan_further(&self.entries(limits)?, treebanks, earlier, limits)?)
            }
            _ => Err(Error::Invalid("give each run as system, or else everything as file, with a grid".to_owned())),
        }
    }
}

impl App {
    /// A suite's files as they were stored, set aside on disk.
    async fn stored_treebanks(&self, suite: &StoredSuite, spool: &Arc<Spool>) -> Result<Vec<Gold>> {
        let mut treebanks = Vec::new();
        for (treebank, comparison) in &suite.record.treebanks {
            let mut outputs = Vec::new();
            for file in self.find(comparison).await?.files {
                let InputFile { name, bytes } = self.download(comparison, &file.name).await?;
                let spool = Arc::clone(spool);
                let entry = self.compute(move || Ok(ListedFile::spooled(&name, spool.append(&bytes)?))).await?;
                outputs.push(StoredOutput { run: file.name, entry, settled: from_json(&file.layout)? });
            }
            // A comparison lists its gold first.
            let StoredOutput { entry, settled, .. } = outputs.remove(0);
            let stored = Some(Stored { settled, outputs });
            treebanks.push(Gold { treebank: treebank.clone(), entry, stored, training: None });
        }
        Ok(treebanks)
    }

    /// How an upload's `files` would be added to a suite.
    pub async fn guess_further_grid(&self, id: &str, upload: SuiteUpload) -> Result<Grid> {
        let stored = self.find_suite(id).await?;
        let treebanks = self.stored_treebanks(&stored, &upload.spool).await?;
        let limits = self.limits;
        let guess = move || Ok(Grid::guess_further(&upload.entries(&limits)?, &treebanks, &stored.runs, &limits)?);
        self.workers.read(guess).await
    }

    /// Adds every run of the upload, or none. One that has the name of a system fills a gap in one of its runs, or else
    /// is a further run. The upload's `name`, if it has one, is that of all its runs.
    pub async fn add_runs(&self, id: &str, mut upload: SuiteUpload) -> Result<StoredSuite> {
        if upload.gold.is_some() || upload.groups.is_some() {
            return Err(Error::Invalid("only systems' outputs can be added to a suite".to_owned()));
        }
        let stored = self.find_suite(id).await?;
        let limits = self.limits;
        let treebanks = self.stored_treebanks(&stored, &upload.spool).await?;
        upload.choices.fall_back_on(stored_policy(&treebanks));
        let StoredSuite { mut record, mut runs, .. } = stored.clone();
        let read = move || {
            let plan = upload.plan_further(treebanks, &runs, &limits)?;
            let (prepared, added_warnings) = upload.prepare(&plan, &limits, |_| Ok(None))?;
            let mut warnings: Vec<Warning> = from_json(&record.warnings)?;
            for run in plan.runs {
                warnings.retain(|old| old.code != Code::RefusedOutput || old.system.as_ref() != Some(&run.name));
                if !runs.contains(&run) {
                    runs.push(run);
                }
            }
            record.runs = to_json(&runs)?;
            record.warnings = to_json(&[warnings, added_warnings].concat())?;
            Ok((record, prepared))
        };
        let (record, prepared) = self.workers.read(read).await?;
        let mut writer = self.store.change_suite(&record).await?.ok_or(Error::Conflict)?;
        for Prepared { name, files, .. } in prepared {
            let comparison = stored.comparison(&name).ok_or(Error::Conflict)?;
            writer.reopen(comparison).await?;
            write_files(&mut writer, comparison, files).await?;
        }
        writer.commit().await?;
        for (_, comparison) in &record.treebanks {
            self.drop_old_revisions(comparison).await;
        }
        self.find_suite(id).await
    }
}
