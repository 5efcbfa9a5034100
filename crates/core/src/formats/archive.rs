//! Opens zip and tar archives of parser outputs, within the same limits as loose files.

use std::io::{self, Cursor, Read};

use super::input::{InputFile, is_tar, is_zip, read_at_most, tar_stream};
use super::limits::Limits;
use super::{notation, workbook};
use crate::corpus::Refusal;

/// Files that people pack beside their data, and that are never a treebank.
const OTHER_EXTENSIONS: [&str; 10] = ["log", "pdf", "png", "html", "py", "sh", "yaml", "yml", "toml", "cfg"];
/// These are data only if they turn out to hold trees.
const DOUBTFUL_EXTENSIONS: [&str; 3] = ["json", "jsonl", "md"];
const OTHER_NAMES: [&str; 3] = ["readme", "license", "licence"];
const MOST_ENTRIES: usize = 10_000;

#[derive(Default)]
pub struct Expanded {
    pub files: Vec<InputFile>,
    /// Members that were left out because their names say that they are not data.
    pub skipped: Vec<String>,
    bytes: usize,
    entries: usize,
}

/// Replaces each archive among `files` by its members, which are named `ARCHIVE/PATH` and sorted.
pub fn expand(files: Vec<InputFile>, limits: &Limits) -> Result<Expanded, Refusal> {
    let mut expanded = Expanded::default();
    for file in files {
        let before = expanded.files.len();
        let opened = if is_zip(&file.bytes) && !workbook::is_workbook(&file.bytes) {
            expanded.add_zip(&file, limits)
        } else if is_tar(&file.bytes) {
            expanded.add_tar(&file, limits)
        } else {
            expanded.push(file, limits)?;
            continue;
        };
        opened.map_err(|fault| match fault {
            Fault::Refused(refusal) => refusal,
            Fault::Damaged(error) => Refusal::new(
                &file.name,
                1,
                format!("the archive cannot be opened: {error}"),
                "Pack it again, without a password.",
            ),
        })?;
        if expanded.files.len() == before {
            return Err(Refusal::new(
                &file.name,
                1,
                "the archive holds no data files",
                "Pack the parsers' outputs in it.",
            ));
        }
        expanded.files[before..].sort_by(|a, b| a.name.cmp(&b.name));
    }
    Ok(expanded)
}

/// The file itself, or the only data file in it if it is an archive.
pub fn single(file: InputFile, limits: &Limits) -> Result<InputFile, Refusal> {
    let name = file.name.clone();
    match <[InputFile; 1]>::try_from(expand(vec![file], limits)?.files) {
        Ok([only]) => Ok(only),
        Err(files) => Err(Refusal::new(
            &name,
            1,
            format!("the archive holds {} files where one is wanted", files.len()),
            "Give that file on its own.",
        )),
    }
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Damaged(#[from] io::Error),
}

pub fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| part == "__MACOSX" || (part.starts_with('.') && part != "." && part != ".."))
}

fn extension(path: &str) -> String {
    path.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_lowercase())
}

/// Whether a member's name alone shows that it is no treebank.
pub fn is_never_data(path: &str) -> bool {
    let base = path.rsplit('/').next().unwrap_or_default().to_lowercase();
    OTHER_EXTENSIONS.contains(&extension(path).as_str()) || OTHER_NAMES.iter().any(|other| base.starts_with(other))
}

impl Expanded {
    fn add_zip(&mut self, archive: &InputFile, limits: &Limits) -> Result<(), Fault> {
        let mut zip = zip::ZipArchive::new(Cursor::new(&archive.bytes)).map_err(io::Error::other)?;
        let claimed = zip.decompressed_size().map_or(0, |size| usize::try_from(size).unwrap_or(usize::MAX));
        if claimed.saturating_add(self.bytes) > limits.comparison_bytes {
            return Err(limits.comparison_too_large(&archive.name).into());
        }
        for index in 0..zip.len() {
            let member = zip.by_index(index).map_err(io::Error::other)?;
            let path = String::from_utf8_lossy(member.name_raw()).into_owned();
            let size = member.size();
            self.add_member(archive, &path, member.is_file().then_some((member, size)), limits)?;
        }
        Ok(())
    }

    fn add_tar(&mut self, archive: &InputFile, limits: &Limits) -> Result<(), Fault> {
        // Skipping a member still inflates it, so the stream as a whole is bounded.
        if archive.unpacked_size(limits.comparison_bytes).saturating_add(self.bytes) > limits.comparison_bytes {
            return Err(limits.comparison_too_large(&archive.name).into());
        }
        tar::Archive::new(tar_stream(&archive.bytes)).entries()?.try_for_each(|member| {
            let member = member?;
            let path = String::from_utf8_lossy(&member.path_bytes()).into_owned();
            let size = member.size();
            self.add_member(archive, &path, member.header().entry_type().is_file().then_some((member, size)), limits)
        })
    }

    /// `content` is a file's bytes with the size that the archive claims for them.
    fn add_member(
        &mut self,
        archive: &InputFile,
        path: &str,
        content: Option<(impl Read, u64)>,
        limits: &Limits,
    ) -> Result<(), Fault> {
        self.entries += 1;
        if self.entries > MOST_ENTRIES {
            return Err(limits.too_many_systems(&archive.name).into());
        }
        limits.check_path(&archive.name, path)?;
        let path = path.replace('\\', "/");
        let Some((content, size)) = content.filter(|_| !is_hidden(&path)) else { return Ok(()) };
        let name = format!("{}/{}", archive.name, path.trim_start_matches("./"));
        let is_doubtful = DOUBTFUL_EXTENSIONS.contains(&extension(&path).as_str());
        if is_never_data(&path) || (is_doubtful && size > limits.file_bytes as u64) {
            self.skipped.push(name);
            return Ok(());
        }
        let size = match usize::try_from(size) {
            Ok(size) if size <= limits.file_bytes => size,
            _ => return Err(limits.file_too_large(&name).into()),
        };
        let bytes =
            read_at_most(content, size, size)?.ok_or_else(|| io::Error::other("a member is larger than it says"))?;
        if is_doubtful && !notation::holds_trees(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')) {
            self.skipped.push(name);
            return Ok(());
        }
        Ok(self.push(InputFile { name, bytes }, limits)?)
    }

    fn push(&mut self, file: InputFile, limits: &Limits) -> Result<(), Refusal> {
        self.bytes += file.bytes.len();
        if self.bytes > limits.comparison_bytes {
            return Err(limits.comparison_too_large(&file.name));
        }
        // One more than the limit, since gold may be among the files.
        if self.files.len() > limits.systems {
            return Err(limits.too_many_systems(&file.name));
        }
        self.files.push(file);
        Ok(())
    }
}
