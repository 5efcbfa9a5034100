//! A file as the user gave it, and gzip.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use flate2::bufread::MultiGzDecoder;
use rayon::prelude::*;

use super::limits::{Limits, MIB};
use crate::corpus::Refusal;

#[derive(Debug, Clone)]
pub struct InputFile {
    /// The path or name that messages call it by.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Everything that `source` gives, or `None` if that is more than `limit` bytes.
pub(super) fn read_at_most(source: impl Read, limit: usize, expected: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(expected.min(limit));
    source.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Ok(None);
    }
    Ok(Some(bytes))
}

pub(super) fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

pub(super) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

fn tar_stream(bytes: &[u8]) -> Box<dyn Read + '_> {
    if is_gzip(bytes) { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) }
}

fn is_tar(bytes: &[u8]) -> bool {
    let mut header = [0; 262];
    // A header pads its fields with zero bytes, which tells it from a text that has "mustard" at that place.
    tar_stream(bytes).read_exact(&mut header).is_ok() && header.ends_with(b"ustar") && header.contains(&0)
}

/// Whether a file begins like an archive, which may be larger than any one file.
pub fn is_archive(start: &[u8]) -> bool {
    is_zip(start) || is_tar(start)
}

impl InputFile {
    pub fn new(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.to_owned(), bytes: bytes.into() }
    }

    /// Reads a file from disk, or standard input for `-`.
    pub fn open(path: &Path, limits: &Limits) -> Result<Self, Refusal> {
        // An archive may be as large as a whole comparison; its members are checked one by one.
        let limit = limits.comparison_bytes;
        if path.is_dir() {
            let advice = "Give the files in it, as in FOLDER/*.conllu. For a folder with a file for each treebank, use `parselens suite`.";
            return Err(Refusal::new(&path.display().to_string(), 1, "this is a folder, and not a file", advice));
        }
        let (name, bytes) = if path == Path::new("-") {
            ("stdin".to_owned(), read_at_most(io::stdin().lock(), limit, 0))
        } else {
            let read = |file: std::fs::File| match usize::try_from(file.metadata()?.len()) {
                Ok(size) if size <= limit => read_at_most(file, limit, size),
                _ => Ok(None),
            };
            (path.display().to_string(), std::fs::File::open(path).and_then(read))
        };
        match bytes {
            Ok(Some(bytes)) => Ok(Self { name, bytes }),
            Ok(None) => Err(limits.comparison_too_large(&name)),
            Err(error) => Err(Refusal::new(
                &name,
                1,
                format!("the file cannot be read: {error}"),
                "Check the path and its permissions.",
            )),
        }
    }

    /// What a gzip file says that it unpacks to. It may be wrong.
    fn claimed_size(&self) -> usize {
        let claimed = self.bytes.last_chunk().filter(|_| is_gzip(&self.bytes));
        claimed.map_or(self.bytes.len(), |&size| u32::from_le_bytes(size) as usize)
    }

    /// The true size out of gzip, or anything above `limit`, found without holding the bytes. Damage ends the count.
    pub fn unpacked_size(&self, limit: usize) -> usize {
        if !is_gzip(&self.bytes) {
            return self.bytes.len();
        }
        let allowed = (limit as u64).saturating_add(1);
        let mut stream = MultiGzDecoder::new(self.bytes.as_slice()).take(allowed);
        let _ = io::copy(&mut io::BufReader::with_capacity(MIB / 4, &mut stream), &mut io::sink());
        (allowed - stream.limit()) as usize
    }

    /// The bytes, out of gzip if they were in it.
    pub fn unpack(&self, limits: &Limits) -> Result<Cow<'_, [u8]>, Refusal> {
        /// Anything larger is measured first, so that a bomb never takes the memory that it asks for.
        const UNMEASURED: usize = 32 * MIB;
        let damaged = |error: io::Error| {
            let cause = format!("the gzip data is damaged or cut short: {error}");
            Refusal::new(&self.name, 1, cause, "Compress or copy the file again.")
        };
        let inflate = |limit: usize, expected: usize| {
            read_at_most(MultiGzDecoder::new(self.bytes.as_slice()), limit, expected).map_err(damaged)
        };
        let limit = limits.file_bytes;
        let claimed = self.claimed_size();
        let bytes = if !is_gzip(&self.bytes) {
            (claimed <= limit).then_some(Cow::Borrowed(self.bytes.as_slice()))
        } else if claimed <= UNMEASURED
            && let Some(bytes) = inflate(limit.min(UNMEASURED), claimed)?
        {
            Some(Cow::Owned(bytes))
        } else {
            let size = self.unpacked_size(limit);
            if size <= limit { inflate(limit, size)?.map(Cow::Owned) } else { None }
        };
        bytes.ok_or_else(|| limits.file_too_large(&self.name))
    }
}

/// Refuses, before any is read, files that together unpack to more than a comparison with `used` bytes has room for.
pub fn check_total(files: &[&InputFile], used: usize, limits: &Limits) -> Result<(), Refusal> {
    if files.iter().fold(used, |sum, file| sum.saturating_add(file.claimed_size())) <= limits.comparison_bytes {
        return Ok(());
    }
    let used = AtomicUsize::new(used);
    files.par_iter().with_max_len(1).try_for_each(|file| match file.unpacked_size(limits.file_bytes) {
        size if size > limits.file_bytes => Err(limits.file_too_large(&file.name)),
        size if used.fetch_add(size, Ordering::Relaxed) + size > limits.comparison_bytes => {
            Err(limits.comparison_too_large(&file.name))
        }
        _ => Ok(()),
    })
}
