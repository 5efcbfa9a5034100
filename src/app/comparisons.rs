//! Creating, finding and opening stored comparisons.

use std::sync::Arc;

use super::access::{hash, keys, secret};
use super::cache::Loaded;
use super::files::{for_storing, rebuild, restore};
use super::{App, Error, Record, Result, StoredSettings};
use crate::pipeline::language::Languages;
use crate::pipeline::parse::is_text_file;
use crate::pipeline::{Ingested, Upload, evaluate, ingest_keeping, names, query_limits};
use crate::store::NewFile;
use parselens_core::corpus::listed;
use parselens_core::eval::query::selection::SelectedSpans;
use parselens_core::eval::{Analysed, Comparison, Options};
use parselens_core::formats::InputFile;
use parselens_models::nn::encoder::recent;

#[derive(Default)]
pub struct NewComparison {
    pub name: Option<String>,
    pub upload: Upload,
    pub settings: StoredSettings,
}

pub struct Created {
    pub record: Record,
    /// Shown once; only its hash is stored.
    pub edit_token: String,
}

/// A stored comparison under some settings.
#[derive(Clone)]
pub struct Opened {
    pub record: Arc<Record>,
    pub evaluation: Arc<Analysed>,
    pub expires_at: Option<jiff::Timestamp>,
    /// The spans that a request narrows its sentences to.
    pub selected: Option<Arc<SelectedSpans>>,
    /// Whether it has the entries that a role job was started on, and not those that it shows now.
    pub is_earlier: bool,
}

/// An upload that was read and accepted.
struct ReadUpload {
    comparison: Arc<Comparison>,
    files: Vec<NewFile>,
    skipped: Vec<String>,
    settings: String,
}

fn default_name(files: &[NewFile]) -> String {
    let systems: Vec<&str> = files.iter().filter(|file| !file.is_gold()).map(|file| file.name.as_str()).collect();
    let who = if systems.len() > 3 { format!("{} systems", systems.len()) } else { listed(systems) };
    let text = names::stem(&files[0].file_name);
    let name = if who.is_empty() {
        text
    } else if files[0].is_gold() && text != names::GOLD {
        format!("{who} on {text}")
    } else {
        who
    };
    name.chars().take(100).collect()
}

impl App {
    /// Stores the upload if every file is accepted, and nothing otherwise. A browser that is named becomes its owner.
    pub async fn create(&self, new: NewComparison, browser: Option<&str>) -> Result<Created> {
        self.create_as(secret()?, new, browser).await
    }

    /// Parses an upload's running texts, and puts their trees before its systems. Without gold, a system that is a
    /// `.txt` file of prose is such a text too.
    pub async fn parse_texts(
        &self,
        mut upload: Upload,
        mut texts: Vec<InputFile>,
        parser: Option<&str>,
        languages: Languages,
    ) -> Result<Upload> {
        let limits = self.limits;
        if upload.gold.is_none() && upload.gold_phrases.is_none() && upload.gold_roles.is_none() {
            let sort = move || {
                texts.extend(upload.systems.extract_if(.., |file| is_text_file(file, &limits)));
                Ok((upload, texts))
            };
            (upload, texts) = self.compute(sort).await?;
        }
        if texts.len() > 1 {
            return Err(Error::Invalid("a comparison is about one text; upload each on its own".to_owned()));
        } else if let Some(text) = texts.pop() {
            upload.systems.insert(0, self.parse_upload(text, parser, languages).await?);
        }
        Ok(upload)
    }

    pub(super) async fn create_as(
        &self,
        id: String,
        NewComparison { name, upload, settings }: NewComparison,
        browser: Option<&str>,
    ) -> Result<Created> {
        let name = name.map(|name| names::checked("comparison's name", &name)).transpose()?;
        let limits = self.limits;
        let read = move || {
            let Ingested { comparison, files, skipped } = ingest_keeping(upload, &limits, &for_storing)?;
            let comparison = Arc::new(comparison);
            let settings = settings.checked(&comparison, &limits)?.query;
            // The first pages want both, and here they share the cores.
            rayon::join(|| comparison.facts(), || comparison.has_scores().then(|| comparison.ensemble()));
            Ok(ReadUpload { comparison, files, skipped, settings })
        };
        let ReadUpload { comparison, files, skipped, settings } = self.workers.read(read).await?;
        let edit_token = secret()?;
        let now = jiff::Timestamp::now();
        let record = Record {
            id,
            name: name.unwrap_or_else(|| default_name(&files)),
            created_at: now.as_second(),
            // Starting from the clock keeps a demo that was deleted and opened again apart from its former self.
            revision: now.as_microsecond(),
            skipped: serde_json::to_string(&skipped).map_err(Error::internal)?,
            settings,
            suite: None,
            files: Vec::new(),
        };
        self.store.create(&record, &keys(Some(&edit_token), browser), &files).await?;
        self.comparisons.insert((record.id.clone(), record.version()), Loaded::new(comparison)).await;
        self.comparisons.run_pending_tasks().await;
        Ok(Created { record: self.find(&record.id).await?, edit_token })
    }

    /// Judges an upload, and stores nothing.
    pub async fn evaluate(&self, upload: Upload, settings: Options) -> Result<Analysed> {
        let limits = self.limits;
        self.workers.read(move || Ok(evaluate(upload, settings, &limits)?)).await
    }

    pub async fn find(&self, id: &str) -> Result<Record> {
        self.with_entries(self.find_without_entries(id).await?).await
    }

    pub(super) async fn find_without_entries(&self, id: &str) -> Result<Record> {
        self.store.find(id).await?.ok_or(Error::NotFound("comparison"))
    }

    /// A comparison that may be changed by itself, which one of a suite's treebanks may not.
    pub async fn find_changeable(&self, id: &str) -> Result<Record> {
        let record = self.find(id).await?;
        if record.suite.is_some() {
            return Err(Error::Invalid("this comparison is a treebank of a suite; change the suite".to_owned()));
        }
        Ok(record)
    }

    /// Every comparison, or those of one browser.
    pub async fn list(&self, browser: Option<&str>, offset: usize, limit: usize) -> Result<(usize, Vec<Record>)> {
        let (total, stored) = self.store.list(browser.map(hash).as_deref(), offset, limit).await?;
        let mut records = Vec::new();
        for record in stored {
            records.push(self.with_entries(record).await?);
        }
        Ok((total, records))
    }

    pub(super) async fn compressed(&self, files: &[super::FileRecord]) -> Result<Vec<Vec<u8>>> {
        let mut compressed = Vec::new();
        for file in files {
            compressed.push(self.store.compressed(file).await?.ok_or(Error::Conflict)?);
        }
        Ok(compressed)
    }

    /// Reads a comparison's files from the store, past the cache.
    pub(super) async fn read_again(&self, record: &Record) -> Result<Arc<Comparison>> {
        let compressed = self.compressed(&record.files).await?;
        let aids = self.store.aids(&record.id).await?;
        let record = record.clone();
        let read = move || {
            let mut comparison = rebuild(&record, compressed)?;
            comparison.aids = aids.map(super::aids::restored).transpose()?.unwrap_or_default();
            Ok(Arc::new(comparison))
        };
        self.workers.read(read).await
    }

    pub(super) async fn load(&self, record: &Record) -> Result<Arc<Loaded>> {
        let load = async { self.read_again(record).await.map(Loaded::new) };
        let entry = self.comparisons.entry((record.id.clone(), record.version())).or_try_insert_with(load).await;
        let entry = entry.map_err(Arc::unwrap_or_clone)?;
        if entry.is_fresh() {
            self.comparisons.run_pending_tasks().await;
        }
        Ok(entry.into_value())
    }

    /// A file may be removed between being listed and being read.
    async fn load_latest(&self, id: &str) -> Result<(Record, Arc<Loaded>)> {
        const ATTEMPTS: usize = 10;
        for _ in 0..ATTEMPTS {
            let record = self.find(id).await?;
            match self.load(&record).await {
                Err(Error::Conflict) => {}
                loaded => return Ok((record, loaded?)),
            }
        }
        Err(Error::Busy)
    }

    pub async fn open(&self, id: &str, settings: Options) -> Result<Opened> {
        let (record, loaded) = self.load_latest(id).await?;
        self.judge_loaded(record, &loaded, settings).await
    }

    /// For what needs only the files that were uploaded, and should not wait for a class's.
    pub async fn open_without_entries(&self, id: &str, settings: Options) -> Result<Opened> {
        self.open_record(self.find_without_entries(id).await?, settings).await
    }

    pub(super) async fn open_record(&self, record: Record, settings: Options) -> Result<Opened> {
        let loaded = self.load(&record).await?;
        self.judge_loaded(record, &loaded, settings).await
    }

    async fn judge_loaded(&self, record: Record, loaded: &Loaded, settings: Options) -> Result<Opened> {
        let limits = query_limits(&self.limits);
        let comparison = Arc::clone(&loaded.comparison);
        let key = settings.clone();
        let judge = self.compute(move || Ok(Arc::new(Analysed::new(comparison, settings, limits)?)));
        let evaluation = loaded.evaluations.try_get_with(key, judge).await.map_err(Arc::unwrap_or_clone)?;
        loaded.evaluations.run_pending_tasks().await;
        Ok(Opened {
            expires_at: self.expiry(record.created_at),
            record: Arc::new(record),
            evaluation,
            selected: None,
            is_earlier: false,
        })
    }

    /// A file exactly as it was uploaded.
    pub async fn download(&self, id: &str, name: &str) -> Result<InputFile> {
        // What was uploaded as `gold` is named by its kind, and is first.
        let is_named = |file: &super::FileRecord| file.name == name || (file.is_gold && name == names::GOLD);
        let stored = self.find(id).await?.files.into_iter().find(is_named).ok_or(Error::NotFound("file"))?;
        let compressed = self.store.compressed(&stored).await?.ok_or(Error::NotFound("file"))?;
        self.compute(move || restore(&stored, &compressed)).await
    }

    pub async fn delete(&self, id: &str) -> Result<()> {
        self.find_changeable(id).await?;
        if !self.store.delete(id).await? {
            return Err(Error::NotFound("comparison"));
        }
        self.forget(id).await;

        Ok(())
    }

    /// Frees the memory of a comparison that has been changed. Nothing could be served from it, since its revision is old.
    pub(super) async fn drop_old_revisions(&self, id: &str) {
        for (key, _) in self.comparisons.iter().filter(|(key, _)| key.0 == id) {
            self.comparisons.invalidate(&*key).await;
        }
        self.comparisons.run_pending_tasks().await;
    }

    /// Takes a comparison, a task or a link that has been deleted out of every cache.
    pub(super) async fn forget(&self, id: &str) {
        self.drop_old_revisions(id).await;
        self.tasks.forget(id).await;
        self.role_queue.forget(id);
        self.role_results.forget(id);
        recent::clear();
    }
}
