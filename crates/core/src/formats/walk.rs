//! Goes through the members of a zip or tar archive.

use std::io::{self, BufRead, Read, Seek};

use flate2::bufread::MultiGzDecoder;

use super::input::{is_gzip, is_zip, read_at_most};
use crate::corpus::Refusal;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Damaged(#[from] io::Error),
}

/// A file, a folder or a link in an archive.
pub struct Member<'a> {
    /// With `/` between its parts.
    pub path: String,
    /// What the archive claims that it unpacks to.
    pub size: usize,
    pub is_file: bool,
    content: &'a mut dyn Read,
}

impl<'a> Member<'a> {
    fn new(path: &[u8], size: u64, is_file: bool, content: &'a mut dyn Read) -> Self {
        let path = String::from_utf8_lossy(path).replace('\\', "/").trim_start_matches("./").to_owned();
        Self { path, size: usize::try_from(size).unwrap_or(usize::MAX), is_file, content }
    }

    pub fn read(&mut self) -> io::Result<Vec<u8>> {
        read_at_most(&mut self.content, self.size, self.size)?
            .ok_or_else(|| io::Error::other("a member is larger than it says"))
    }
}

/// Passing over a member of a tar file still inflates it, so no more than `most_bytes` of the whole are read.
pub fn walk(
    mut archive: impl BufRead + Seek,
    most_bytes: usize,
    visit: &mut dyn FnMut(Member<'_>) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let start = archive.fill_buf()?;
    if is_zip(start) {
        let mut zip = zip::ZipArchive::new(archive).map_err(io::Error::from)?;
        for index in 0..zip.len() {
            let mut file = zip.by_index(index).map_err(io::Error::from)?;
            let path = file.name_raw().to_vec();
            visit(Member::new(&path, file.size(), file.is_file(), &mut file))?;
        }
        return Ok(());
    }
    let stream: Box<dyn Read> = if is_gzip(start) { Box::new(MultiGzDecoder::new(archive)) } else { Box::new(archive) };
    for file in tar::Archive::new(stream.take(most_bytes as u64)).entries()? {
        let mut file = file?;
        let path = file.path_bytes().into_owned();
        visit(Member::new(&path, file.size(), file.header().entry_type().is_file(), &mut file))?;
    }
    Ok(())
}
