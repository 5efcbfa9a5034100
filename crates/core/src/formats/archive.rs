//! Opens zip and tar archives of parser outputs, within the same limits as loose files.

use std::io::Cursor;

use super::decode::decode;
use super::input::{InputFile, is_archive};
use super::limits::Limits;
use super::walk::{Fault, Member, walk};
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
    /// The sizes of all members, those that were left out among them.
    claimed_bytes: usize,
    entries: usize,
}

/// Replaces each archive among `files` by its members, which are named `ARCHIVE/PATH` and sorted.
pub fn expand(files: Vec<InputFile>, limits: &Limits) -> Result<Expanded, Refusal> {
    let mut expanded = Expanded::default();
    for file in files {
        workbook::refuse_document(&file.name, &file.bytes)?;
        let before = expanded.files.len();
        if !is_archive(&file.bytes) || workbook::is_workbook(&file.bytes) {
            expanded.push(file, limits)?;
            continue;
        }
        // A tar file that is too large is refused here, before any of it is held.
        if file.unpacked_size(limits.comparison_bytes).saturating_add(expanded.bytes) > limits.comparison_bytes {
            return Err(limits.comparison_too_large(&file.name));
        }
        let opened = walk(Cursor::new(&file.bytes), limits.comparison_bytes, &mut |member| {
            expanded.add_member(&file.name, member, limits)
        });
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
    fn add_member(&mut self, archive: &str, mut member: Member<'_>, limits: &Limits) -> Result<(), Fault> {
        self.entries += 1;
        if self.entries > MOST_ENTRIES {
            return Err(limits.too_many_systems(archive).into());
        }
        self.claimed_bytes = self.claimed_bytes.saturating_add(member.size);
        if self.claimed_bytes > limits.comparison_bytes {
            return Err(limits.comparison_too_large(archive).into());
        }
        limits.check_path(archive, &member.path)?;
        if !member.is_file || is_hidden(&member.path) {
            return Ok(());
        }
        let name = format!("{archive}/{}", member.path);
        let is_doubtful = DOUBTFUL_EXTENSIONS.contains(&extension(&member.path).as_str());
        if is_never_data(&member.path) || (is_doubtful && member.size > limits.file_bytes) {
            self.skipped.push(name);
            return Ok(());
        }
        if member.size > limits.file_bytes {
            return Err(limits.file_too_large(&name).into());
        }
        let bytes = member.read()?;
        if is_doubtful && !decode(&name, &bytes, None, limits).is_ok_and(|decoded| notation::holds_trees(&decoded.text))
        {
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
