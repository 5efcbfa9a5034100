//! Bytes to text with `\n` line ends. The encoding is a byte-order mark's, or the one named, or chardetng's answer.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::input::is_archive;
use super::layout::Notation;
use super::limits::Limits;
use super::workbook;
use crate::corpus::{Code, Refusal, Warning, excerpt};

pub const WORKBOOK: &str = "xlsx";
/// Only files that were stored by 0.2.0 or earlier have these.
const UTF_32LE: &str = "UTF-32LE";
const UTF_32BE: &str = "UTF-32BE";
/// How much of a file its encoding is told from.
pub const SAMPLE: usize = 1 << 20;

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub encoding: &'static str,
    /// Whether it was UTF-8 without a byte-order mark.
    pub is_plain: bool,
    pub warnings: Vec<Warning>,
    pub size: usize,
    /// Unless it is a table, `text` is a transcript of the file as one.
    pub notation: Notation,
    /// A transcript's format, for people, and the file's line for each of its own.
    pub format: Option<&'static str>,
    pub lines: Vec<usize>,
}

impl<'a> Decoded<'a> {
    pub fn new(text: Cow<'a, str>, encoding: &'static str, size: usize) -> Self {
        Self {
            text,
            encoding,
            is_plain: false,
            warnings: Vec::new(),
            size,
            notation: Notation::default(),
            format: None,
            lines: Vec::new(),
        }
    }

    /// The file's line for a line of `text`.
    pub fn line(&self, line: usize) -> usize {
        self.lines.get(line - 1).copied().unwrap_or(line)
    }

    /// Whether the text was written here, with tabs between cells and no quoting.
    pub fn has_bare_cells(&self) -> bool {
        self.encoding == WORKBOOK || self.notation != Notation::Table
    }
}

pub fn decode<'a>(file: &str, bytes: &'a [u8], named: Option<&str>, limits: &Limits) -> Result<Decoded<'a>, Refusal> {
    let size = bytes.len();
    if workbook::is_workbook(bytes) {
        let (text, warning) = workbook::to_text(file, bytes, limits)?;
        check_is_text(file, &text)?;
        let size = size.max(text.len());
        return Ok(Decoded { warnings: Vec::from_iter(warning), ..Decoded::new(text.into(), WORKBOOK, size) });
    }
    workbook::refuse_document(file, bytes)?;
    if let Some((kind, advice)) = foreign_kind(bytes) {
        return Err(Refusal::new(file, 1, format!("the file is {kind}, not a table of words"), advice));
    }
    let is_ordinary = named.is_none_or(|label| label == UTF_8.name())
        && bytes.ends_with(b"\n")
        && Encoding::for_bom(bytes).is_none()
        && memchr::memchr2(0, b'\r', bytes).is_none();
    if is_ordinary
        && let Ok(text) = simdutf8::basic::from_utf8(bytes)
        && !text.trim_start().is_empty()
    {
        return Ok(Decoded { is_plain: true, ..Decoded::new(text.into(), UTF_8.name(), size) });
    }
    let mut decoded = match named {
        Some(UTF_32LE) => Decoded::new(utf32(file, bytes, u32::from_le_bytes)?, UTF_32LE, size),
        Some(UTF_32BE) => Decoded::new(utf32(file, bytes, u32::from_be_bytes)?, UTF_32BE, size),
        _ => {
            let encoding = encoding_of(file, bytes, named)?;
            let mark = Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
            Decoded {
                is_plain: encoding == UTF_8 && mark == 0,
                warnings: Vec::from_iter(legacy_warning(file, bytes, encoding)),
                ..Decoded::new(strictly(file, &bytes[mark..], encoding)?, encoding.name(), size)
            }
        }
    };
    decoded.text = with_plain_line_ends(decoded.text);
    check_is_text(file, &decoded.text)?;
    Ok(decoded)
}

/// The encoding of a file that begins with `bytes`.
pub fn encoding_of(file: &str, bytes: &[u8], named: Option<&str>) -> Result<&'static Encoding, Refusal> {
    if let Some((marked, _)) = Encoding::for_bom(bytes) {
        return Ok(marked);
    }
    if let Some(label) = named {
        return find_encoding(file, label);
    }
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    let sampled = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE);
    detector.feed(&bytes[..sampled], false);
    Ok(detector.guess(None, chardetng::Utf8Detection::Allow))
}

fn foreign_kind(bytes: &[u8]) -> Option<(&'static str, &'static str)> {
    const UNPACK: &str = "Unpack it, or use gzip, zip or tar.gz.";
    match bytes {
        _ if is_archive(bytes) => Some((
            "an archive or an office document",
            "Give the file that is inside it. Save a spreadsheet as .xlsx or CSV.",
        )),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(("an old Office document", "Save it as .xlsx or as CSV.")),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Some(("compressed with xz", UNPACK)),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Some(("compressed with bzip2", UNPACK)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(("compressed with zstd", UNPACK)),
        [b'%', b'P', b'D', b'F', ..] => Some(("a PDF", "Give the parser's own output.")),
        _ => None,
    }
}

fn find_encoding(file: &str, label: &str) -> Result<&'static Encoding, Refusal> {
    let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    find(label).or_else(|| find(&label.replace('-', ""))).ok_or_else(|| {
        Refusal::new(
            file,
            1,
            format!("'{}' is not a known encoding", excerpt(label)),
            "Use a name such as utf-8, utf-16le, latin1 or windows-1251.",
        )
    })
}

fn line_after(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count() + 1
}

fn strictly<'a>(file: &str, bytes: &'a [u8], encoding: &'static Encoding) -> Result<Cow<'a, str>, Refusal> {
    encoding.decode_without_bom_handling_and_without_replacement(bytes).ok_or_else(|| {
        let lossy = encoding.decode_without_bom_handling(bytes).0;
        if let Err(refusal) = check_is_text(file, &lossy) {
            return refusal;
        }
        let line = line_after(lossy.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().as_bytes());
        malformed(file, line, encoding).quoting(&lossy)
    })
}

pub fn malformed(file: &str, line: usize, encoding: &'static Encoding) -> Refusal {
    let advice =
        "The file is cut short or mixes encodings. Save it again as UTF-8, or name its encoding with --encoding.";
    Refusal::new(file, line, format!("this line is not valid {}", encoding.name()), advice).about_reading()
}

pub fn not_text(file: &str, line: usize) -> Refusal {
    let advice = "Give text, gzip or .xlsx. If this is text in UTF-32, or in UTF-16 without a byte-order mark, save it as UTF-8.";
    Refusal::new(file, line, "the file is not text: it holds a zero byte", advice)
}

fn utf32(file: &str, bytes: &[u8], number: fn([u8; 4]) -> u32) -> Result<Cow<'static, str>, Refusal> {
    let (units, rest) = bytes.as_chunks::<4>();
    // The first is the byte-order mark.
    let text = units
        .iter()
        .skip(1)
        .map(|&unit| char::from_u32(number(unit)))
        .collect::<Option<String>>()
        .filter(|_| rest.is_empty());
    text.map(Cow::Owned).ok_or_else(|| Refusal::new(file, 1, "the file is not valid UTF-32", "Save it again as UTF-8."))
}

pub fn legacy_warning(file: &str, bytes: &[u8], encoding: &'static Encoding) -> Option<Warning> {
    if [UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) {
        return None;
    }
    let name = if encoding == encoding_rs::WINDOWS_1252 { "Latin-1 (windows-1252)" } else { encoding.name() };
    let line = line_after(&bytes[..bytes.iter().position(|byte| !byte.is_ascii()).unwrap_or(0)]);
    Some(Warning::new(Code::LegacyEncoding, file, line, format!("the file is not UTF-8 and was read as {name}")))
}

fn with_plain_line_ends(text: Cow<'_, str>) -> Cow<'_, str> {
    const DOS_END: char = '\u{1a}';
    if memchr::memchr(b'\r', text.as_bytes()).is_none() && !text.ends_with(DOS_END) {
        return text;
    }
    // Writing `\r\n` in text mode on Windows gives `\r\r\n`.
    Cow::Owned(text.trim_end_matches(DOS_END).replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}

fn check_is_text(file: &str, text: &str) -> Result<(), Refusal> {
    if let Some(zero) = memchr::memchr(0, text.as_bytes()) {
        return Err(not_text(file, line_after(&text.as_bytes()[..zero])));
    }
    if text.trim_start().is_empty() {
        return Err(Refusal::new(
            file,
            1,
            "the file is empty",
            "Check that the parser finished and wrote to this file.",
        ));
    }
    Ok(())
}
