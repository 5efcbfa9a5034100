//! Giving gold to a comparison that was stored without it.

use std::sync::Arc;

use super::edits::system;
use super::files::{for_storing, reread};
use super::{App, Error, Record, Result, StoredSettings};
use crate::pipeline::assembly::{Reread, reassemble};
use crate::pipeline::{Accepted, FileChoices, FileReader};
use crate::store::Change;
use parselens_core::corpus::Kind;
use parselens_core::formats::{self, Content, InputFile, Side};

pub enum NewGold {
    File(InputFile, FileChoices),
    /// The name of a system that was gold all along.
    System(String),
}

impl App {
    /// Every other file must have the new gold's text. `settings` are stored if the comparison has none.
    pub async fn add_gold(&self, id: &str, gold: NewGold, settings: StoredSettings) -> Result<Record> {
        let record = self.find_changeable(id).await?;
        let limits = self.limits;
        let before = Arc::clone(&self.load(&record).await?.comparison);
        if before.has_gold {
            return Err(Error::Invalid("this comparison has gold already; start a new one for other gold".to_owned()));
        }
        let mut others = record.files.clone();
        let mut changes = Vec::new();
        let mut settled = None;
        let (file, choices) = match gold {
            NewGold::File(file, choices) => (file, choices),
            NewGold::System(name) => {
                let chosen = system(&record, &name)?;
                self.check_not_in_settings(&record, &name).await?;
                others.retain(|other| other.id != chosen.id);
                changes.push(Change::RemoveFile(chosen.id));
                settled = Some(serde_json::from_str(&chosen.layout).map_err(Error::internal)?);
                (self.download(id, &name).await?, FileChoices::default())
            }
        };
        let compressed = self.compressed(&others).await?;
        let has_tags = !self.error_tags(id).await?.is_empty() || !self.rulings(id).await?.is_empty();
        let has_settings = !record.settings.is_empty();
        let read = move || {
            let file = formats::single(file, &limits)?;
            let content = match settled {
                Some(settled) => formats::read_settled(&file, settled)?,
                None => FileReader::new(&choices, &limits, before.size()).read_any(&file, Side::Gold)?,
            };
            let kind = Kind::Dependencies;
            let name = Kind::Dependencies.gold_name();
            let stored = for_storing(Accepted { name, kind, file: &file, settled: content.settled() });
            let trees = content.into_trees(&file.name)?;
            if has_tags && !trees.treebank.has_words_of(before.gold()) {
                let why = "this gold has other words than those that the tags and judgements are on; remove those, or start a new comparison";
                return Err(Error::Invalid(why.to_owned()));
            }
            let content = Content::Trees(Box::new(trees));
            let mut files =
                vec![Reread { name: name.to_owned(), file: file.name, kind, content, words_per_second: None }];
            files.extend(reread(&others, compressed)?);
            let after = Arc::new(reassemble(files, &[])?);
            formats::check_labels(
                after.sources().map(|(_, source)| (source.file.as_str(), &source.treebank)),
                &limits,
            )?;
            changes.push(Change::AddFile(stored.map_err(Error::internal)?));
            if !has_settings {
                changes.push(Change::Settings(settings.checked(&after, &limits)?.query));
            }
            Ok(changes)
        };
        self.apply(&record, &self.workers.read(read).await?).await
    }
}
