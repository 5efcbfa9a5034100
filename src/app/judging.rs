//! A person's rulings on disputed words: storing them, and putting them into a file.

use parselens_core::corpus::{Amendment, Treebank};
use parselens_core::eval::analysis::cautions::JUDGED_KEY;
use parselens_core::eval::disputes::{Disputes, Ruling, Rulings, word_at};
use parselens_core::eval::{Metric, Options};
use parselens_core::formats::{self, InputFile, Layout, Limits, Side, amend::amend, write};

use super::{App, Error, NewGold, Opened, Record, Result, StoredSettings};
use crate::pipeline::FileChoices;
use crate::store::RulingRecord;

const JUDGED_FILE: &str = "judged.conllu";

fn as_conllu(treebank: &Treebank, changes: &[(usize, &Amendment)]) -> Result<Vec<u8>> {
    let file = InputFile::new(JUDGED_FILE, write::conllu(treebank, 0..treebank.sentence_count()));
    let mut choices = FileChoices::default();
    choices.add("columns", "conllu").map_err(Error::Invalid)?;
    let limits = Limits { file_bytes: usize::MAX, ..Limits::DEFAULT };
    let read =
        formats::read_treebank(&file, &choices.for_file(JUDGED_FILE, false), Side::System { gold: None }, &limits)?;
    amend(&file.bytes, &read.layout, &read.treebank, changes)
        .ok_or_else(|| Error::Invalid("these trees cannot be written as CoNLL-U".to_owned()))
}

impl App {
    /// Oldest first.
    pub async fn rulings(&self, id: &str) -> Result<Vec<Ruling>> {
        let read = |RulingRecord { sentence, word, amendment }| {
            let amendment = amendment.map(|json| serde_json::from_str(&json)).transpose().map_err(Error::internal)?;
            Ok(Ruling { sentence: sentence as usize, word: word as usize, skip: amendment.is_none(), amendment })
        };
        self.store.rulings(id).await?.into_iter().map(read).collect()
    }

    pub async fn rulings_on(&self, opened: &Opened) -> Result<Rulings> {
        Ok(Rulings::new(opened.evaluation.gold(), self.rulings(&opened.record.id).await?))
    }

    /// Stores all or none.
    pub async fn rule(&self, id: &str, rulings: &[Ruling]) -> Result<()> {
        let record = self.find(id).await?;
        let loaded = self.load(&record).await?;
        let base = loaded.comparison.gold();
        let mut records = Vec::new();
        for Ruling { sentence, word, amendment, .. } in rulings {
            word_at(base, *sentence, *word).ok_or(Error::NotFound("word"))?;
            if let Some(amendment) = amendment {
                amendment.check(*word, base.sentence(sentence - 1).len()).map_err(Error::Invalid)?;
            }
            let amendment = amendment.as_ref().map(serde_json::to_string).transpose().map_err(Error::internal)?;
            records.push(RulingRecord { sentence: *sentence as i64, word: *word as i64, amendment });
        }
        if self.store.put_rulings(id, record.revision, &records).await? { Ok(()) } else { Err(Error::Conflict) }
    }

    pub async fn undo_ruling(&self, id: &str, sentence: usize, word: usize) -> Result<()> {
        if self.store.remove_ruling(id, sentence as i64, word as i64).await? {
            Ok(())
        } else {
            Err(Error::NotFound("judgement"))
        }
    }

    /// Gold, or else the first file, with only the judged cells changed. A file that cannot be changed so, or whose
    /// trees were converted, is written anew as CoNLL-U.
    pub async fn judged_file(&self, opened: Opened) -> Result<InputFile> {
        let comparison = &opened.evaluation.comparison;
        let (name, _) = comparison
            .sources()
            .next()
            .ok_or_else(|| Error::Invalid("this comparison has no dependency trees".to_owned()))?;
        let is_converted = !comparison.has_gold && comparison.systems[0].is_converted;
        let stored = opened.record.files.iter().find(|file| file.name == name).ok_or(Error::Conflict)?;
        let layout: Layout = serde_json::from_str(&stored.layout).map_err(Error::internal)?;
        let original = self.download(&opened.record.id, name).await?;
        let rulings = self.rulings_on(&opened).await?;
        self.compute(move || {
            let base = opened.evaluation.gold();
            let changes: Vec<_> = rulings.amendments().collect();
            let bytes = original.unpack(&Limits { file_bytes: usize::MAX, ..Limits::DEFAULT })?;
            let amended = amend(&bytes, &layout, base, &changes).filter(|_| !is_converted);
            Ok(InputFile::new(JUDGED_FILE, amended.map_or_else(|| as_conllu(base, &changes), Ok)?))
        })
        .await
    }

    pub async fn make_judged_gold(&self, id: &str, options: Options) -> Result<Record> {
        let opened = self.open(id, Options { only: None, words: None, trees: None, ..options }).await?;
        let rulings = self.rulings_on(&opened).await?;
        let write = move || {
            let outcome = Disputes::new(&opened.evaluation, Metric::Las).outcome(&rulings);
            if outcome.judged < outcome.disputed || opened.evaluation.systems.is_empty() {
                let left = outcome.disputed - outcome.judged;
                return Err(Error::Invalid(format!(
                    "first judge every disputed word; {left} are skipped or still to do"
                )));
            }
            let trees = as_conllu(opened.evaluation.gold(), &rulings.amendments().collect::<Vec<_>>())?;
            Ok([format!("# {JUDGED_KEY} = disputed words\n").into_bytes(), trees].concat())
        };
        let file = InputFile::new(JUDGED_FILE, self.compute(write).await?);
        self.add_gold(id, NewGold::File(file, FileChoices::default()), StoredSettings::default()).await
    }
}
