//! Turns an `.xlsx` workbook into tab-separated text whose line numbers are the sheet's row numbers.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use calamine::{Data, Reader, Xlsx, XlsxError};

use super::input::is_zip;
use super::limits::{Limits, past_limit};
use crate::corpus::{Code, Refusal, Warning, excerpt};

const MOST_COLUMNS: u32 = 16_384;
const MOST_ROWS: u32 = 1 << 20;

/// A workbook's bytes, which may be read only a few times over. Many sheets can name one large part.
struct Rationed<'a> {
    bytes: Cursor<&'a [u8]>,
    left: usize,
}

impl<'a> Rationed<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: Cursor::new(bytes), left: 4 * bytes.len() + (16 << 10) }
    }
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.left = self.left.checked_sub(count).ok_or_else(|| io::Error::other("its sheets share their cells"))?;
        Ok(count)
    }
}

impl Seek for Rationed<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

fn has_member(bytes: &[u8], name: &str) -> bool {
    is_zip(bytes) && zip::ZipArchive::new(Cursor::new(bytes)).is_ok_and(|zip| zip.index_for_name(name).is_some())
}

pub fn is_workbook(bytes: &[u8]) -> bool {
    has_member(bytes, "xl/workbook.xml")
}

/// A document of Word's or OpenDocument's is a zip file too, but its members mean nothing to its author.
pub fn refuse_document(file: &str, bytes: &[u8]) -> Result<(), Refusal> {
    if has_member(bytes, "word/document.xml") || has_member(bytes, "content.xml") && has_member(bytes, "mimetype") {
        let advice = "Save it as plain text (.txt), or a table as CSV, and give that.";
        return Err(Refusal::new(file, 1, "the file is an office program's document, which is not read", advice));
    }
    Ok(())
}

/// The text of the fullest sheet, with a warning if others hold something too.
pub fn to_text(file: &str, bytes: &[u8], limits: &Limits) -> Result<(String, Option<Warning>), Refusal> {
    let damaged = |error: &dyn std::fmt::Display| {
        Refusal::new(file, 1, format!("the workbook cannot be read: {error}"), "Save it again as .xlsx or as CSV.")
    };
    if !fits(bytes, limits.file_bytes).map_err(|error| damaged(&error))? {
        return Err(limits.file_too_large(file));
    }
    let mut workbook = Xlsx::new(Rationed::new(bytes)).map_err(|error| damaged(&error))?;
    if workbook.sheets_metadata().len() > limits.sheets {
        return Err(past_limit(
            file,
            1,
            format!("the workbook has more than {} sheets", limits.sheets),
            "--max-sheets",
        ));
    }
    let mut sheets = Vec::new();
    let mut room = limits.file_bytes;
    for name in workbook.sheet_names() {
        let text = match sheet_text(&mut workbook, &name, room) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            text => text.map_err(|error| damaged(&error))?.ok_or_else(|| limits.file_too_large(file))?,
        };
        room = room.saturating_sub(text.len());
        if !text.trim().is_empty() {
            sheets.push((name, text));
        }
    }
    let several = sheets.len() > 1;
    let (name, text) = sheets.into_iter().rev().max_by_key(|(_, text)| text.len()).unwrap_or_default();
    let message = format!("the workbook has several sheets; only the fullest, '{}', was read", excerpt(&name));
    Ok((text, several.then(|| Warning::new(Code::SkippedFile, file, 1, message))))
}

/// Inflates every part, since the sizes that a zip file declares may be false.
fn fits(bytes: &[u8], limit: usize) -> io::Result<bool> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut room = limit as u64;
    for index in 0..zip.len() {
        let size = io::copy(&mut zip.by_index(index)?.take(room + 1), &mut io::sink())?;
        let Some(left) = room.checked_sub(size) else { return Ok(false) };
        room = left;
    }
    Ok(true)
}

/// Reads cell by cell: a whole range would take memory for every empty cell between two far corners.
fn sheet_text(workbook: &mut Xlsx<Rationed<'_>>, sheet: &str, limit: usize) -> Result<Option<String>, XlsxError> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let mut text = String::new();
    let mut row = 0;
    let mut column = 0;
    while let Some(cell) = cells.next_cell()? {
        let (to_row, to_column) = cell.get_position();
        if (to_row, to_column) < (row, column) || to_row > MOST_ROWS || to_column > MOST_COLUMNS {
            return Err(XlsxError::Unexpected("its cells are out of order"));
        }
        let value = match Data::from(cell.get_value().clone()) {
            Data::Empty => continue,
            Data::DateTime(_) | Data::DateTimeIso(_) => "(date)".to_owned(),
            value => value.to_string().replace(['\t', '\n', '\r'], " "),
        };
        if to_row > row {
            text.extend(std::iter::repeat_n('\n', (to_row - row) as usize));
            column = 0;
        }
        text.extend(std::iter::repeat_n('\t', (to_column - column) as usize));
        text.push_str(&value);
        row = to_row;
        column = to_column;
        if text.len() > limit {
            return Ok(None);
        }
    }
    text.push('\n');
    Ok(Some(text))
}
