//! The files of a folder or an archive, named now and read later, so that a suite need not fit in memory.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::archive::{is_hidden, is_never_data};
use super::input::{InputFile, is_archive};
use super::limits::{Limits, MIB};
use super::walk::{Fault, Member, walk};
use crate::corpus::{Refusal, RefusalKind, grouped};

const DEEPEST_FOLDER: usize = 8;
/// Far more than UD's whole release has.
pub const MOST_ENTRIES: usize = 50_000;

/// A temporary file without a name, which is gone when it is dropped or the process is killed.
pub struct Spool(Mutex<File>);

/// Some bytes of a spool.
#[derive(Clone)]
pub struct Spooled {
    spool: Arc<Spool>,
    start: u64,
    length: u64,
    /// How far it has been read.
    position: u64,
}

impl Spool {
    pub fn within(folder: &Path) -> io::Result<Arc<Self>> {
        Ok(Arc::new(Self(Mutex::new(tempfile::tempfile_in(folder)?))))
    }

    pub fn append(self: &Arc<Self>, bytes: &[u8]) -> io::Result<Spooled> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes)?;
        Ok(Spooled { spool: Arc::clone(self), start, length: bytes.len() as u64, position: 0 })
    }
}

impl Spooled {
    /// Adds bytes. Nothing else may have been appended to the spool since.
    pub fn extend(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.length += self.spool.append(bytes)?.length;
        Ok(())
    }

    pub fn size(&self) -> usize {
        self.length as usize
    }

    pub fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.size()];
        self.clone().read_exact(&mut bytes).map(|()| bytes)
    }
}

impl Read for Spooled {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.spool.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.start + self.position.min(self.length)))?;
        let count = (&*file).take(self.length.saturating_sub(self.position)).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Spooled {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

#[derive(Clone)]
enum Place {
    Disk(PathBuf),
    Spooled(Spooled),
}

/// A file that has not been read yet.
#[derive(Clone)]
pub struct ListedFile {
    /// What messages call it.
    pub name: String,
    /// Its path within the folder or archive that was given, or else its own name.
    pub path: String,
    place: Place,
}

impl ListedFile {
    pub fn spooled(name: &str, bytes: Spooled) -> Self {
        Self { name: name.to_owned(), path: name.to_owned(), place: Place::Spooled(bytes) }
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self.place, Place::Disk(_))
    }

    pub fn size(&self) -> usize {
        match &self.place {
            Place::Disk(path) => path.metadata().map_or(0, |metadata| metadata.len() as usize),
            Place::Spooled(bytes) => bytes.size(),
        }
    }

    pub fn open(&self, limits: &Limits) -> Result<InputFile, Refusal> {
        let bytes = match &self.place {
            Place::Disk(path) => InputFile::open(path, limits)?.bytes,
            Place::Spooled(bytes) if bytes.size() > limits.file_bytes => return Err(limits.file_too_large(&self.name)),
            Place::Spooled(bytes) => bytes.bytes().map_err(|error| unreadable(&self.name, &error))?,
        };
        Ok(InputFile { name: self.name.clone(), bytes })
    }
}

/// What one argument or one part of an upload turned out to hold.
pub struct Listing {
    pub name: String,
    /// Sorted by path.
    pub entries: Vec<ListedFile>,
    /// Whether it was a plain file, and no folder or archive.
    pub is_file: bool,
}

fn unreadable(name: &str, error: &io::Error) -> Refusal {
    if matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) {
        let refusal = Refusal::new(name, 1, "the disk is full, so it cannot be unpacked", "Make room on the disk.");
        return refusal.of_kind(RefusalKind::NoRoom);
    }
    Refusal::new(
        name,
        1,
        format!("it cannot be read: {error}"),
        "Check the path, and that an archive is whole and has no password.",
    )
}

/// Lists folders and unpacks archives, keeping count of them all against the limits on a suite.
pub struct Lister<'a> {
    limits: &'a Limits,
    /// Where members are put. It is made when the first archive is met.
    spool: Option<Arc<Spool>>,
    bytes: usize,
    entries: usize,
}

impl<'a> Lister<'a> {
    pub fn new(limits: &'a Limits, spool: Option<Arc<Spool>>) -> Self {
        Self { limits, spool, bytes: 0, entries: 0 }
    }

    pub fn list_path(&mut self, path: &Path) -> Result<Listing, Refusal> {
        let name = path.display().to_string();
        if path.is_dir() {
            let mut entries = Vec::new();
            self.walk(path, "", &mut entries)?;
            entries.sort_by(|a, b| a.path.cmp(&b.path));
            return Ok(Listing { name, entries, is_file: false });
        }
        let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.list(ListedFile { name, path: file_name, place: Place::Disk(path.to_owned()) }, file)
    }

    pub fn list_spooled(&mut self, name: &str, bytes: Spooled) -> Result<Listing, Refusal> {
        self.list(ListedFile::spooled(name, bytes.clone()), bytes)
    }

    fn count_entry(&mut self, name: &str) -> Result<(), Refusal> {
        self.entries += 1;
        if self.entries <= MOST_ENTRIES {
            return Ok(());
        }
        let cause = format!("with this the suite has more than {} files and folders", grouped(MOST_ENTRIES));
        Err(Refusal::new(name, 1, cause, "Give only the treebanks and the outputs.").of_kind(RefusalKind::TooLarge))
    }

    fn walk(&mut self, folder: &Path, prefix: &str, entries: &mut Vec<ListedFile>) -> Result<(), Refusal> {
        let refuse = |error: io::Error| unreadable(&folder.display().to_string(), &error);
        for item in folder.read_dir().map_err(refuse)? {
            let full = item.map_err(refuse)?.path();
            let path = format!("{prefix}{}", full.file_name().unwrap_or_default().to_string_lossy());
            self.count_entry(&folder.display().to_string())?;
            if is_hidden(&path) {
                continue;
            } else if !full.is_dir() && !is_never_data(&path) {
                entries.push(ListedFile { name: full.display().to_string(), path, place: Place::Disk(full) });
            } else if full.is_dir() && path.matches('/').count() < DEEPEST_FOLDER {
                self.walk(&full, &format!("{path}/"), entries)?;
            }
        }
        Ok(())
    }

    fn list(&mut self, whole: ListedFile, mut source: impl Read + Seek) -> Result<Listing, Refusal> {
        let name = whole.name.clone();
        let mut start = Vec::new();
        let mut entries = Vec::new();
        let refuse = |error: io::Error| unreadable(&name, &error);
        source.by_ref().take(4096).read_to_end(&mut start).and_then(|_| source.rewind()).map_err(refuse)?;
        self.count_entry(&name)?;
        if !is_archive(&start) || name.to_lowercase().ends_with(".xlsx") {
            return Ok(Listing { name, entries: vec![whole], is_file: true });
        }
        let source = BufReader::with_capacity(MIB / 4, source);
        // Each member of a tar file has headers too, which may hold a long name.
        let most_bytes = self.limits.suite_bytes.saturating_add(MOST_ENTRIES * 2048);
        let walked = walk(source, most_bytes, &mut |member| {
            entries.extend(self.member(&name, member)?);
            Ok(())
        });
        walked.map_err(|fault| match fault {
            Fault::Refused(refusal) => refusal,
            Fault::Damaged(error) => refuse(error),
        })?;
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Listing { name, entries, is_file: false })
    }

    fn member(&mut self, archive: &str, mut member: Member<'_>) -> Result<Option<ListedFile>, Refusal> {
        self.count_entry(archive)?;
        self.bytes = self.bytes.saturating_add(member.size);
        if self.bytes > self.limits.suite_bytes {
            return Err(self.limits.suite_too_large(archive));
        }
        self.limits.check_path(archive, &member.path)?;
        if !member.is_file || is_hidden(&member.path) || is_never_data(&member.path) {
            return Ok(None);
        }
        let name = format!("{archive}/{}", member.path);
        if member.size > self.limits.file_bytes {
            return Err(self.limits.file_too_large(&name));
        }
        let mut put = || {
            let bytes = member.read()?;
            let spool = self.spool.take().map_or_else(|| Spool::within(&std::env::temp_dir()), Ok)?;
            self.spool.insert(spool).append(&bytes)
        };
        let bytes = put().map_err(|error| unreadable(&name, &error))?;
        Ok(Some(ListedFile { name, path: member.path, place: Place::Spooled(bytes) }))
    }
}
