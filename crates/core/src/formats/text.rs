//! Reads running text a stretch at a time, as paragraphs.

use std::io::{BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult};
use flate2::bufread::MultiGzDecoder;

use super::decode::{SAMPLE, encoding_of, legacy_warning, malformed, not_text};
use super::input::is_gzip;
use super::input::is_zip;
use crate::corpus::spelling::is_gap;
use crate::corpus::{Paragraph, Refusal, Warning};

/// About this many bytes are given at a time.
const STRETCH: usize = 32 << 10;
/// So many gaps in a row end a paragraph, as a blank line does.
const WIDEST_GAP: usize = 1_000;

pub type Bytes = Box<dyn BufRead + Send>;

/// The next paragraphs of a text.
#[derive(Default)]
pub struct Stretch {
    pub paragraphs: Vec<Paragraph>,
    /// Whether the last is so long that it was given before its end, perhaps in the middle of a word.
    pub is_cut: bool,
}

/// Gathers characters into paragraphs.
#[derive(Default)]
struct Gatherer {
    /// Whether every line is a paragraph.
    by_line: bool,
    open: Paragraph,
    closed: Vec<Paragraph>,
    /// The line breaks and characters so far, and the line breaks since the last word.
    breaks: usize,
    offset: usize,
    breaks_in_gap: usize,
    gap_width: usize,
    previous: char,
}

impl Gatherer {
    fn push(&mut self, character: char) {
        if !is_gap(character) {
            if self.open.text.is_empty() {
                let is_continued = self.breaks_in_gap == 1 && self.offset > 1;
                self.open = Paragraph { text: String::new(), line: self.breaks + 1, offset: self.offset, is_continued };
            }
            self.open.text.push(character);
            self.breaks_in_gap = 0;
            self.gap_width = 0;
        } else if self.gap_width >= WIDEST_GAP {
            self.close();
        } else if !self.open.text.is_empty() {
            self.open.text.push(character);
            self.gap_width += 1;
        }
        if character == '\r' || (character == '\n' && self.previous != '\r') {
            self.breaks += 1;
            self.breaks_in_gap += 1;
            if self.by_line || self.breaks_in_gap > 1 {
                self.close();
            }
        }
        self.offset += 1;
        self.previous = character;
    }

    fn close(&mut self) {
        if !self.open.text.is_empty() {
            self.closed.push(std::mem::take(&mut self.open));
        }
    }
}

pub struct TextReader {
    file: String,
    bytes: Bytes,
    /// `None` once the bytes have ended.
    decoder: Option<Decoder>,
    gatherer: Gatherer,
    /// Says so if the encoding is none of Unicode's.
    pub warning: Option<Warning>,
}

fn unreadable(file: &str, line: usize, error: &std::io::Error) -> Refusal {
    Refusal::new(
        file,
        line,
        format!("the file cannot be read: {error}"),
        "Check the file, and copy or compress it again.",
    )
}

impl TextReader {
    /// The bytes may be gzipped. With `by_line`, every line is a paragraph; otherwise a blank line ends one.
    pub fn new(file: &str, mut bytes: Bytes, encoding: Option<&str>, by_line: bool) -> Result<Self, Refusal> {
        if is_gzip(bytes.fill_buf().map_err(|error| unreadable(file, 1, &error))?) {
            bytes = Box::new(BufReader::new(MultiGzDecoder::new(bytes)));
        }
        let mut start = Vec::new();
        bytes.by_ref().take(SAMPLE as u64).read_to_end(&mut start).map_err(|error| unreadable(file, 1, &error))?;
        if is_zip(&start) {
            let advice = "If it is a document, save it as plain text (.txt). If it is an archive, unpack it.";
            return Err(Refusal::new(file, 1, "the file is not plain text", advice));
        }
        let encoding = encoding_of(file, &start, encoding)?;
        Ok(Self {
            file: file.to_owned(),
            warning: legacy_warning(file, &start, encoding),
            bytes: Box::new(Cursor::new(start).chain(bytes)),
            decoder: Some(encoding.new_decoder_without_bom_handling()),
            gatherer: Gatherer { by_line, ..Gatherer::default() },
        })
    }

    /// Hands the gatherer some more characters, and returns their size. `None` at the end of the text.
    fn gather(&mut self) -> Result<Option<usize>, Refusal> {
        const CHUNK: usize = 8 << 10;
        let Some(decoder) = &mut self.decoder else { return Ok(None) };
        let gatherer = &mut self.gatherer;
        let bytes = self.bytes.fill_buf().map_err(|error| unreadable(&self.file, gatherer.breaks + 1, &error))?;
        let is_last = bytes.is_empty();
        let mut text = String::with_capacity(CHUNK);
        let (result, used) = decoder.decode_to_string_without_replacement(bytes, &mut text, is_last);
        self.bytes.consume(used);
        for character in text.chars() {
            if character == '\0' {
                return Err(not_text(&self.file, gatherer.breaks + 1));
            }
            gatherer.push(character);
        }
        if let DecoderResult::Malformed(..) = result {
            return Err(malformed(&self.file, gatherer.breaks + 1, decoder.encoding()));
        }
        if is_last {
            self.decoder = None;
        }
        Ok(Some(text.len()))
    }

    /// It has no paragraph only at the end of the text.
    pub fn read(&mut self) -> Result<Stretch, Refusal> {
        // What was put back is read again, so at least as much that is new must come with it.
        let wanted = STRETCH.max(self.gatherer.open.text.len());
        let mut size = 0;
        while size < wanted || (self.gatherer.closed.is_empty() && self.gatherer.open.text.len() < wanted) {
            let Some(more) = self.gather()? else {
                self.gatherer.close();
                break;
            };
            size += more;
        }
        let gatherer = &mut self.gatherer;
        let is_cut = gatherer.open.text.len() >= wanted;
        if is_cut {
            gatherer.close();
        }
        Ok(Stretch { paragraphs: std::mem::take(&mut gatherer.closed), is_cut })
    }

    /// Gives back the end of a paragraph that was cut, to be read again with what follows.
    pub fn put_back(&mut self, rest: Paragraph) {
        self.gatherer.open = rest;
    }
}

/// Whether most of the first lines are cut into enough cells to hold a tree, or are a word with its tag.
pub(super) fn has_rows_of_a_table(text: &str) -> bool {
    const SAMPLE: usize = 200;
    const FEWEST_CELLS: usize = 4;
    let lines: Vec<&str> =
        text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')).take(SAMPLE).collect();
    let is_tag = |cell: &str| cell.len() > 1 && cell.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'$');
    let is_row = |line: &&&str| {
        let is_tagged =
            matches!(line.split_whitespace().collect::<Vec<_>>()[..], [word, tag] if is_tag(tag) && !is_tag(word));
        is_tagged && lines.len() > 1 || line.trim().split('\t').count() >= FEWEST_CELLS
    };
    2 * lines.iter().filter(is_row).count() > lines.len()
}

/// The sentences of a text that is already split into words, each with its first line. It has a sentence on each line
/// with spaces between the words, or else a word on each line and blank lines between the sentences.
pub fn token_lines(text: &str) -> Vec<(usize, Vec<&str>)> {
    let lines: Vec<Vec<&str>> = text
        .lines()
        .map(|line| {
            line.split_whitespace().map(|word| word.trim_matches(is_gap)).filter(|word| !word.is_empty()).collect()
        })
        .collect();
    let is_vertical = lines.iter().all(|words| words.len() <= 1);
    let mut sentences: Vec<(usize, Vec<&str>)> = Vec::new();
    let mut is_open = false;
    for (line, words) in (1..).zip(lines) {
        let has_words = !words.is_empty();
        match sentences.last_mut() {
            Some((_, sentence)) if is_open => sentence.extend(words),
            _ if has_words => sentences.push((line, words)),
            _ => {}
        }
        is_open = is_vertical && has_words;
    }
    sentences
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &'static [u8], by_line: bool) -> Result<Vec<(String, usize, usize)>, Refusal> {
        let paragraphs =
            TextReader::new("f", Box::new(BufReader::with_capacity(2, bytes)), None, by_line)?.read()?.paragraphs;
        Ok(paragraphs
            .into_iter()
            .map(|paragraph| (paragraph.text.trim_end().to_owned(), paragraph.line, paragraph.offset))
            .collect())
    }

    #[test]
    fn paragraphs_know_their_line_and_offset() {
        let text = "\u{feff} Één\r\ntwee\r\n \r\n\ndrie".as_bytes();
        assert_eq!(read(text, false).unwrap(), [("Één\r\ntwee".to_owned(), 1, 2), ("drie".to_owned(), 5, 17)]);
        assert_eq!(read(text, true).unwrap()[1], ("twee".to_owned(), 2, 7));
    }

    #[test]
    fn other_encodings_are_read_or_refused_at_their_line() {
        assert_eq!(read(b"a caf\xe9 \x93au lait\x94", false).unwrap()[0].0, "a café “au lait”");
        assert_eq!(read(b"\xff\xfeo\0n\0\xe9\0", false).unwrap()[0].0, "oné");
        assert_eq!(read(b"caf\xc3\xa9\ncaf\xc3", false).unwrap_err().line, 2);
        assert!(read(b"o\0n\0e\0", false).unwrap_err().advice.contains("save it as UTF-8"));
    }
}
