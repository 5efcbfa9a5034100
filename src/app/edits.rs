//! Changing a stored comparison.

use serde::{Deserialize, Deserializer};
use utoipa::ToSchema;

use super::files::for_storing;
use super::{App, Error, FileRecord, Record, Result, StoredSettings};
use crate::pipeline::{Upload, further, names};
use crate::store::Change;
use parselens_core::corpus::{Kind, excerpt};
use parselens_core::eval::Comparison;
use parselens_core::eval::judge::aids::Constructions;

/// What is left out stays as it is.
#[derive(Debug, Default)]
pub struct Edit {
    pub name: Option<String>,
    pub settings: Option<StoredSettings>,
    pub constructions: Option<Constructions>,
}

/// Fields that are left out stay as they are.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SystemEdit {
    #[schema(min_length = 1, max_length = 100)]
    pub name: Option<String>,
    /// For the chart of speed against accuracy; `null` clears it.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<f64>, minimum = 0.01, maximum = 1000000000)]
    pub words_per_second: Option<Option<f64>>,
}

/// Tells a field that is `null` from one that is left out.
pub(super) fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> std::result::Result<Option<Option<T>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

pub(super) fn system<'a>(record: &'a Record, name: &str) -> Result<&'a FileRecord> {
    record.files.iter().find(|file| !file.is_gold && file.name == name).ok_or(Error::NotFound("system"))
}

impl Record {
    /// Says why a system cannot be removed, if so.
    pub fn check_removable(&self, file: &FileRecord, comparison: &Comparison) -> Result<()> {
        let base = self.files.iter().find(|file| file.kind == Kind::Dependencies).unwrap_or(&self.files[0]);
        let why = if self.files.len() == 1 {
            "this is the only system; add another first, or delete the comparison"
        } else if file.entry.is_some() {
            "this system was handed in to a task; remove its entry on the task's page"
        } else if file.id == base.id && !comparison.systems.get(1).is_some_and(|next| next.alignment.is_identical) {
            "without gold, the other files are aligned to this one, and the next has other words; start a new comparison without it"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(why.to_owned()))
    }
}

impl App {
    pub(super) async fn apply(&self, record: &Record, changes: &[Change]) -> Result<Record> {
        if !self.store.change(record, changes).await? {
            return Err(Error::Conflict);
        }
        self.drop_old_revisions(&record.id).await;
        self.find(&record.id).await
    }

    pub async fn edit(&self, id: &str, edit: Edit) -> Result<Record> {
        let name = edit.name.map(|name| names::checked("comparison's name", &name)).transpose()?;
        let record = self.find_changeable(id).await?;
        let mut changes = Vec::from_iter(name.map(Change::Name));
        if let Some(constructions) = edit.constructions {
            changes.push(self.constructions_change(id, constructions).await?);
        }
        if let Some(settings) = edit.settings {
            let loaded = self.load(&record).await?;
            let limits = self.limits;
            changes.push(Change::Settings(
                self.compute(move || Ok(settings.checked(&loaded.comparison, &limits)?.query)).await?,
            ));
        }
        self.apply(&record, &changes).await
    }

    pub async fn edit_system(&self, id: &str, name: &str, edit: SystemEdit) -> Result<Record> {
        let record = self.find_changeable(id).await?;
        let file = system(&record, name)?;
        let name = match edit.name {
            Some(name) => names::checked_system_name(&name)?,
            None => file.name.clone(),
        };
        if record.files.iter().any(|other| other.name != file.name && other.name == name) {
            return Err(Error::Invalid(format!("another system is already called '{}'", excerpt(&name))));
        }
        if name != file.name {
            self.check_not_in_settings(&record, &file.name).await?;
        }
        let words_per_second = edit.words_per_second.unwrap_or(file.words_per_second);
        let words_per_second = words_per_second.map(names::checked_speed).transpose()?;
        self.apply(&record, &[Change::EditFile { file: file.clone(), name, words_per_second }]).await
    }

    pub async fn remove_system(&self, id: &str, name: &str) -> Result<Record> {
        let record = self.find_changeable(id).await?;
        let file = system(&record, name)?;
        record.check_removable(file, &self.load(&record).await?.comparison)?;
        self.check_not_in_settings(&record, name).await?;
        self.apply(&record, &[Change::RemoveFile(file.id)]).await
    }

    /// Adds every system of the upload, or none.
    pub async fn add_systems(&self, id: &str, upload: Upload) -> Result<Record> {
        let record = self.find_changeable(id).await?;
        self.apply(&record, &self.additions(&record, upload, None).await?).await
    }

    /// The changes that add an upload's systems, whose parsers get a speed in words a second.
    pub(super) async fn additions(&self, record: &Record, upload: Upload, speed: Option<f64>) -> Result<Vec<Change>> {
        if upload.gold.is_some() || upload.gold_phrases.is_some() || upload.gold_roles.is_some() {
            return Err(Error::Invalid(
                "gold cannot be added among further systems; one that has none takes it at its own route, or under Files".to_owned(),
            ));
        }
        let loaded = self.load(record).await?;
        let limits = self.limits;
        let mut skipped: Vec<String> = serde_json::from_str(&record.skipped).map_err(Error::internal)?;
        let read = move || {
            let (mut files, left_out) = further(&loaded.comparison, upload, &limits, &for_storing)?;
            for file in files.iter_mut().filter(|file| file.kind == Kind::Dependencies) {
                file.words_per_second = speed;
            }
            skipped.extend(left_out);
            let skipped = Change::Skipped(serde_json::to_string(&skipped).map_err(Error::internal)?);
            Ok(files.into_iter().map(Change::AddFile).chain([skipped]).collect::<Vec<_>>())
        };
        self.workers.read(read).await
    }
}
