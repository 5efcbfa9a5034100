//! Bytes to text with `\n` line ends: byte-order marks, UTF-16, UTF-32, legacy encodings and workbooks.

use std::borrow::Cow;
use std::collections::HashSet;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::input::is_archive;
use super::layout::Notation;
use super::limits::Limits;
use super::{Side, workbook};
use crate::corpus::{Code, Refusal, Warning, excerpt};

pub const WORKBOOK: &str = "xlsx";
const UTF_32LE: &str = "UTF-32LE";
const UTF_32BE: &str = "UTF-32BE";

/// Tried when gold's words can tell which of them a system used.
const LEGACY: [&str; 20] = [
    "windows-1252",
    "iso-8859-15",
    "macintosh",
    "windows-1250",
    "iso-8859-2",
    "windows-1251",
    "koi8-r",
    "ibm866",
    "iso-8859-5",
    "windows-1253",
    "windows-1254",
    "windows-1255",
    "windows-1256",
    "windows-1257",
    "windows-1258",
    "gb18030",
    "big5",
    "shift_jis",
    "euc-jp",
    "euc-kr",
];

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
        let (warnings, notation, format, lines) = Default::default();
        Self { text, encoding, is_plain: false, warnings, size, notation, format, lines }
    }

    /// The file's line for a line of `text`.
    pub fn line(&self, own: usize) -> usize {
        self.lines.get(own - 1).copied().unwrap_or(own)
    }

    /// Whether the text was written here, with tabs between cells and no quoting.
    pub fn has_bare_cells(&self) -> bool {
        self.encoding == WORKBOOK || self.notation != Notation::Table
    }
}

pub fn decode<'a>(
    file: &str,
    bytes: &'a [u8],
    named: Option<&str>,
    side: Side<'_>,
    limits: &Limits,
) -> Result<Decoded<'a>, Refusal> {
    let size = bytes.len();
    if workbook::is_workbook(bytes) {
        let (text, warning) = workbook::to_text(file, bytes, limits)?;
        check_is_text(file, &text)?;
        let size = size.max(text.len());
        return Ok(Decoded { warnings: Vec::from_iter(warning), ..Decoded::new(text.into(), WORKBOOK, size) });
    }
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
    let (text, encoding, warning) = match bytes {
        [0xff, 0xfe, 0, 0, rest @ ..] => (utf32(file, rest, u32::from_le_bytes)?, UTF_32LE, None),
        [0, 0, 0xfe, 0xff, rest @ ..] => (utf32(file, rest, u32::from_be_bytes)?, UTF_32BE, None),
        _ => {
            let (marked, body) =
                Encoding::for_bom(bytes).map_or((None, bytes), |(encoding, mark)| (Some(encoding), &bytes[mark..]));
            let encoding = match (marked, named) {
                (Some(encoding), _) => encoding,
                (None, Some(label)) => find_encoding(file, label)?,
                (None, None) => guess(body, side),
            };
            let text = strictly(file, body, encoding)?;
            let warning =
                (![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding)).then(|| legacy_warning(file, body, encoding));
            (text, encoding.name(), warning)
        }
    };
    let text = with_plain_line_ends(text);
    check_is_text(file, &text)?;
    let is_plain = encoding == UTF_8.name() && Encoding::for_bom(bytes).is_none();
    Ok(Decoded { is_plain, warnings: Vec::from_iter(warning), ..Decoded::new(text, encoding, size) })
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

fn guess(bytes: &[u8], side: Side<'_>) -> &'static Encoding {
    // Digits and tabs give UTF-16 a zero in every other byte.
    let start = &bytes[..bytes.len().min(4096)];
    let zeros = |parity: usize| start.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        (even, odd) if odd > start.len() / 8 + 4 * even => return UTF_16LE,
        (even, odd) if even > start.len() / 8 + 4 * odd => return UTF_16BE,
        _ => {}
    }
    if simdutf8::basic::from_utf8(bytes).is_ok() || is_damaged_utf8(bytes) {
        return UTF_8;
    }
    let lines = bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
    let sample: Vec<u8> = lines.flat_map(|line| line.iter().copied().chain(*b"\n")).take(1 << 16).collect();
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(&sample, false);
    let likeliest = detector.guess(None, chardetng::Utf8Detection::Deny);
    let Some(gold) = side.gold() else { return likeliest };
    let letters: HashSet<char> = unicode_normalization::UnicodeNormalization::nfc(gold.forms.joined()).collect();
    let strangers = |encoding: &&'static Encoding| {
        encoding
            .decode_without_bom_handling(&sample)
            .0
            .chars()
            .filter(|c| !c.is_ascii() && !letters.contains(c))
            .count()
    };
    let others = LEGACY.iter().filter_map(|label| Encoding::for_label(label.as_bytes()));
    [likeliest].into_iter().chain(others).min_by_key(strangers).unwrap_or(likeliest)
}

/// Legacy text seldom holds valid UTF-8 sequences by chance, so a file that mostly does is UTF-8 with a fault.
fn is_damaged_utf8(bytes: &[u8]) -> bool {
    let mut valid = 0;
    let mut invalid = 0;
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
        invalid += usize::from(!chunk.invalid().is_empty());
    }
    valid >= invalid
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
        let advice =
            "The file is cut short or mixes encodings. Save it again as UTF-8, or name its encoding with --encoding.";
        Refusal::new(file, line, format!("this line is not valid {}", encoding.name()), advice).quoting(&lossy)
    })
}

fn utf32(file: &str, bytes: &[u8], number: fn([u8; 4]) -> u32) -> Result<Cow<'static, str>, Refusal> {
    let (units, rest) = bytes.as_chunks::<4>();
    let text =
        units.iter().map(|&unit| char::from_u32(number(unit))).collect::<Option<String>>().filter(|_| rest.is_empty());
    text.map(Cow::Owned).ok_or_else(|| Refusal::new(file, 1, "the file is not valid UTF-32", "Save it again as UTF-8."))
}

fn legacy_warning(file: &str, bytes: &[u8], encoding: &'static Encoding) -> Warning {
    let name = if encoding == encoding_rs::WINDOWS_1252 { "Latin-1 (windows-1252)" } else { encoding.name() };
    let line = line_after(&bytes[..bytes.iter().position(|byte| !byte.is_ascii()).unwrap_or(0)]);
    Warning::new(Code::LegacyEncoding, file, line, format!("the file is not UTF-8 and was read as {name}"))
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
        return Err(Refusal::new(
            file,
            line_after(&text.as_bytes()[..zero]),
            "the file is not text: it holds a zero byte",
            "Give the parser's output as text, gzip or .xlsx.",
        ));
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
