//! A comparison's files, on their way into the store and back.

use rayon::prelude::*;

use super::App;
use super::{Error, FileRecord, Record, Result};
use crate::pipeline::Accepted;
use crate::pipeline::assembly::{Reread, reassemble};
use crate::store::NewFile;
use parselens_core::corpus::Interrupt;
use parselens_core::eval::Comparison;
use parselens_core::formats::{self, InputFile};

pub fn for_storing(Accepted { name, kind, file, settled }: Accepted<'_>) -> anyhow::Result<NewFile> {
    Ok(NewFile::new(kind, name, &file.name, serde_json::to_string(&settled)?, &file.bytes)?)
}

/// A stored file exactly as it was uploaded.
pub fn restore(stored: &FileRecord, compressed: &[u8]) -> Result<InputFile> {
    let bytes = stored.decompress(compressed).map_err(|_| Error::Damaged(stored.file_name.clone()))?;
    Ok(InputFile::new(&stored.file_name, bytes))
}

/// Reads stored files again, as was settled when they were uploaded.
pub fn reread(files: &[FileRecord], compressed: Vec<Vec<u8>>) -> Result<Vec<Reread>> {
    let interrupt = Interrupt::current();
    let read = |(stored, compressed): (&FileRecord, Vec<u8>)| {
        interrupt.check();
        let file = restore(stored, &compressed)?;
        let settled = serde_json::from_str(&stored.layout);
        let content = formats::read_settled(&file, settled.map_err(Error::internal)?).map_err(Error::internal)?;
        let name = stored.name.clone();
        let kind = stored.kind;
        let words_per_second = stored.words_per_second;
        Ok(Reread { name, file: file.name, kind, content, words_per_second })
    };
    files.par_iter().zip(compressed).map(read).collect()
}

pub fn rebuild(record: &Record, compressed: Vec<Vec<u8>>) -> Result<Comparison> {
    let files = reread(&record.files, compressed)?;
    let skipped: Vec<String> = serde_json::from_str(&record.skipped).map_err(Error::internal)?;
    reassemble(files, &skipped).map_err(Error::internal)
}

impl App {
    /// For a request's body while it waits. Past `in_memory` bytes, it is a file without a name in the data folder.
    pub fn waiting_file(&self, in_memory: usize) -> tempfile::SpooledTempFile {
        tempfile::spooled_tempfile_in(in_memory, &self.data_dir)
    }
}
