//! Makes a suite from an upload. Files wait on disk, so memory holds one treebank at a time.

use std::sync::Arc;

use super::{StoredSuite, basis, to_json};
use crate::app::access::{keys, secret};
use crate::app::files::for_storing;
use crate::app::{App, Error, ParsedSettings, Result, StoredSettings};
use crate::pipeline::names::{checked, system_name};
use crate::pipeline::suite::{self, Gold, Grid, Plan, ReadTreebank, SuiteReader};
use crate::pipeline::{self, Accepted, FileChoices, gather};
use crate::store::{Keys, NewFile, SuiteRecord, SuiteWriter};
use parselens_core::corpus::{Choice, Warning, counted, listed};
use parselens_core::eval::suite::{Groups, Missing, Question, Run};
use parselens_core::formats::listing::{ListedFile, Lister, Listing, Spool, Spooled};
use parselens_core::formats::{Limits, is_hidden, is_never_data};

/// A suite that is still unfinished after this long was cut off.
const LONGEST_UPLOAD_SECONDS: i64 = 6 * 60 * 60;

/// An uploaded file's name and its bytes.
pub type Given = (String, Spooled);

pub struct SuiteUpload {
    pub spool: Arc<Spool>,
    pub name: Option<String>,
    pub settings: StoredSettings,
    pub missing: Missing,
    pub gold: Option<Given>,
    /// One for each run.
    pub systems: Vec<Given>,
    /// In place of those two: files and archives by their paths, and which of them is what.
    pub files: Vec<Given>,
    pub grid: Option<Grid>,
    /// Where gold is among `files`, if the grid is to be guessed.
    pub gold_folder: Option<String>,
    pub groups: Option<Given>,
    pub choices: FileChoices,
    pub keeps_going: bool,
}

/// A file that is ready to be stored, with its compressed bytes set aside.
pub(super) type Waiting = (NewFile, Spooled);

/// One treebank that is ready to be stored.
pub(super) struct Prepared {
    pub name: String,
    pub files: Vec<Waiting>,
    counts: Option<String>,
}

/// A new suite that is ready to be stored.
struct PreparedSuite {
    record: SuiteRecord,
    treebanks: Vec<Prepared>,
    /// What the treebanks' counts depend on.
    basis: String,
}

impl SuiteUpload {
    fn list(lister: &mut Lister<'_>, given: &[Given]) -> Result<Vec<Listing>> {
        Ok(gather(given.iter().map(|(name, bytes)| Ok(lister.list_spooled(name, bytes.clone())?)))?)
    }

    /// `name` is that of every run, in place of what their files are called.
    pub(super) fn runs(
        &self,
        treebanks: &[Gold],
        name: Option<&String>,
        lister: &mut Lister<'_>,
        limits: &Limits,
    ) -> Result<Vec<(String, Listing)>> {
        let named = |(given, listing): (Option<String>, Listing)| {
            let nameless =
                || format!("the name of {} does not say which system it is of; name the system", listing.name);
            Ok((name.cloned().or(given).ok_or_else(|| Error::Invalid(nameless()))?, listing))
        };
        suite::as_runs(treebanks, Self::list(lister, &self.systems)?, limits).into_iter().map(named).collect()
    }

    /// Each of `files`, with an archive as a folder of its name.
    pub(super) fn entries(&self, limits: &Limits) -> Result<Vec<ListedFile>> {
        let mut entries = Vec::new();
        for listing in Self::list(&mut Lister::new(limits, Some(Arc::clone(&self.spool))), &self.files)? {
            let parent = listing.name.rsplit_once('/').map_or(String::new(), |(parent, _)| format!("{parent}/"));
            let folder =
                if listing.is_file { String::new() } else { format!("{parent}{}/", system_name(&listing.name)) };
            for mut entry in listing.entries {
                entry.path.insert_str(0, &folder);
                entries.push(entry);
            }
        }
        entries.retain(|entry| !is_hidden(&entry.path) && !is_never_data(&entry.path));
        Ok(entries)
    }

    fn guess(&self, entries: &[ListedFile], limits: &Limits) -> Result<Grid> {
        Ok(Grid::guess(entries, self.gold_folder.as_deref(), limits)?)
    }

    fn plan(&self, limits: &Limits) -> Result<Plan> {
        match (&self.gold, self.files.is_empty()) {
            (Some(gold), true) => {
                let mut lister = Lister::new(limits, Some(Arc::clone(&self.spool)));
                let treebanks = suite::gold_files(&Self::list(&mut lister, std::slice::from_ref(gold))?[0])?;
                let runs = self.runs(&treebanks, None, &mut lister, limits)?;
                Ok(Plan::pair(treebanks, &runs, &[], limits)?)
            }
            (None, false) if self.systems.is_empty() => {
                let entries = self.entries(limits)?;
                match &self.grid {
                    Some(grid) => Ok(grid.plan(&entries, limits)?),
                    None => {
                        let mut grid = self.guess(&entries, limits)?;
                        let left_out = grid.without_empty_runs();
                        let mut plan = grid.plan(&entries, limits)?;
                        plan.warnings.extend(left_out);
                        Ok(plan)
                    }
                }
            }
            _ => Err(Error::Invalid(
                "give a gold archive and a system archive for each run, or else everything as file".to_owned(),
            )),
        }
    }

    fn groups(&self, plan: &mut Plan, limits: &Limits) -> Result<Groups> {
        let Some((name, bytes)) = &self.groups else { return Ok(Groups::new()) };
        Ok(plan.groups(&ListedFile::spooled(name, bytes.clone()).open(limits)?, limits)?)
    }

    /// Reads and checks every file. `count` may give a treebank's counts while it is in memory.
    pub(super) fn prepare(
        &self,
        plan: &Plan,
        limits: &Limits,
        mut count: impl FnMut(&ReadTreebank<Waiting>) -> pipeline::Result<Option<String>>,
    ) -> Result<(Vec<Prepared>, Vec<Warning>)> {
        let keep = |accepted: Accepted<'_>| {
            let mut file = for_storing(accepted)?;
            let bytes = self.spool.append(&std::mem::take(&mut file.compressed))?;
            Ok((file, bytes))
        };
        let reading = SuiteReader { choices: &self.choices, limits, keeps_going: self.keeps_going, keep: &keep };
        let mut prepared = Vec::new();
        let warnings = reading.each_treebank(plan, |read| {
            prepared.push(Prepared { counts: count(&read)?, name: read.name, files: read.files });
            Ok(())
        })?;
        if prepared.is_empty() {
            let causes = listed(
                warnings.iter().map(|warning| format!("{}:{}: {}", warning.file, warning.line, warning.message)),
            );
            return Err(Error::Invalid(format!("every output was refused: {causes}")));
        }
        Ok((prepared, warnings))
    }
}

fn default_name(runs: &[Run], treebanks: &[Prepared]) -> String {
    let systems: indexmap::IndexSet<&str> = runs.iter().map(|run| run.system.as_str()).collect();
    let who = if systems.len() > 3 { counted(systems.len(), "system") } else { listed(systems) };
    let place = if let [only] = treebanks { only.name.clone() } else { counted(treebanks.len(), "treebank") };
    format!("{who} on {place}").chars().take(100).collect()
}

pub(super) async fn write_files(writer: &mut SuiteWriter<'_>, comparison: &str, files: Vec<Waiting>) -> Result<()> {
    for (mut file, bytes) in files {
        file.compressed = tokio::task::spawn_blocking(move || bytes.bytes()).await.map_err(Error::internal)??;
        writer.add_file(comparison, &file).await?;
    }
    Ok(())
}

impl App {
    pub fn suite_upload(&self) -> Result<SuiteUpload> {
        Ok(SuiteUpload {
            spool: Spool::within(&self.data_dir)?,
            name: None,
            settings: StoredSettings::default(),
            missing: Missing::default(),
            gold: None,
            systems: Vec::new(),
            files: Vec::new(),
            grid: None,
            gold_folder: None,
            groups: None,
            choices: FileChoices::default(),
            keeps_going: false,
        })
    }

    /// How an upload's `files` would be understood. Only their names and first lines are read.
    pub async fn guess_grid(&self, upload: SuiteUpload) -> Result<Grid> {
        let limits = self.limits;
        self.workers.read(move || upload.guess(&upload.entries(&limits)?, &limits)).await
    }

    /// Stores the suite if every file is accepted, and nothing otherwise. Returns its edit token too.
    pub async fn create_suite(&self, upload: SuiteUpload, browser: Option<&str>) -> Result<(StoredSuite, String)> {
        let limits = self.limits;
        let edit_token = secret()?;
        let now = jiff::Timestamp::now();
        let read = move || {
            let name = upload.name.as_deref().map(|name| checked("suite's name", name)).transpose()?;
            let mut plan = upload.plan(&limits)?;
            let groups = upload.groups(&mut plan, &limits)?;
            let mut settled = None::<ParsedSettings>;
            let question = |parsed: &ParsedSettings| Question {
                options: parsed.options.clone(),
                measure: parsed.measure,
                ..Question::default()
            };
            let (prepared, warnings) = upload.prepare(&plan, &limits, |read| {
                let parsed = match settled.take() {
                    Some(parsed) => parsed,
                    None => upload.settings.checked(&read.comparison, &limits)?,
                };
                let counts = suite::count(Arc::clone(&read.comparison), &question(settled.insert(parsed)), &limits)?;
                Ok(serde_json::to_string(&counts).ok())
            })?;
            let parsed = settled.unwrap_or_default();
            let record = SuiteRecord {
                id: secret()?,
                name: name.unwrap_or_else(|| default_name(&plan.runs, &prepared)),
                created_at: now.as_second(),
                settings: parsed.query.clone(),
                missing: upload.missing.name().to_owned(),
                groups: to_json(&groups)?,
                runs: to_json(&plan.runs)?,
                warnings: to_json(&warnings)?,
                ..SuiteRecord::default()
            };
            Ok(PreparedSuite { record, treebanks: prepared, basis: basis(&question(&parsed)) })
        };
        let prepared = self.workers.read(read).await?;
        let id = prepared.record.id.clone();
        self.store.delete_unfinished_suites(now.as_second() - LONGEST_UPLOAD_SECONDS).await?;
        if let Err(error) = self.store_suite(prepared, &keys(Some(&edit_token), browser)).await {
            self.store.delete_suite(&id).await?;
            return Err(error);
        }
        Ok((self.find_suite(&id).await?, edit_token))
    }

    async fn store_suite(&self, PreparedSuite { record, treebanks, basis }: PreparedSuite, keys: &Keys) -> Result<()> {
        self.store.begin_suite(&record, keys).await?;
        for Prepared { name, files, counts } in treebanks {
            let comparison = secret()?;
            let mut writer = self.store.extend_suite(&record).await?;
            writer.add_treebank(&comparison, &name).await?;
            write_files(&mut writer, &comparison, files).await?;
            if let Some(counts) = counts {
                writer.keep_counts(&comparison, &basis, &counts).await?;
            }
            writer.commit().await?;
        }
        Ok(self.store.finish_suite(&record.id).await?)
    }
}
