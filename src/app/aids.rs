//! A comparison's training file and constructions.

use std::sync::Arc;

use parselens_core::eval::Options;
use parselens_core::eval::judge::aids::{Aids, Constructions};
use parselens_core::formats::InputFile;

use super::{App, Error, Record, Result};
use crate::pipeline::aids;
use crate::store::{Change, StoredAids};

pub(super) fn restored(stored: StoredAids) -> Result<Aids> {
    let frequencies = match stored.frequencies {
        Some(compressed) => {
            Some(Arc::new(serde_json::from_slice(&zstd::decode_all(&compressed[..])?).map_err(Error::internal)?))
        }
        None => None,
    };
    Ok(Aids { frequencies, constructions: serde_json::from_str(&stored.constructions).map_err(Error::internal)? })
}

impl App {
    /// Only the counts of its forms are kept. `None` removes them.
    pub async fn set_training(&self, id: &str, file: Option<InputFile>) -> Result<Record> {
        let record = self.find_changeable(id).await?;
        let limits = self.limits;
        let count = move || {
            let Some(file) = file else { return Ok(None) };
            let counts = serde_json::to_vec(&aids::frequencies(file, &limits)?).map_err(Error::internal)?;
            Ok(Some(zstd::encode_all(&counts[..], 1)?))
        };
        let frequencies = self.workers.read(count).await?;
        if frequencies.is_none() && record.settings.contains("frequency") {
            return Err(Error::Invalid("the stored settings ask about frequency; change them first".to_owned()));
        }
        self.apply(&record, &[Change::Frequencies(frequencies)]).await
    }

    pub(super) async fn constructions_change(&self, id: &str, constructions: Constructions) -> Result<Change> {
        let evaluation = self.open(id, Options::default()).await?.evaluation;
        self.compute(move || {
            aids::check_constructions(&evaluation, &constructions)?;
            Ok(Change::Constructions(serde_json::to_string(&constructions).map_err(Error::internal)?))
        })
        .await
    }
}
