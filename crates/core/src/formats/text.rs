//! Reads running text in UTF-8 a stretch at a time, as paragraphs.

use std::io::{BufRead, BufReader};

use flate2::bufread::MultiGzDecoder;
use utf8::{BufReadDecoder, BufReadDecoderError};

use super::input::is_gzip;
use crate::corpus::spelling::is_gap;
use crate::corpus::{Paragraph, Refusal};

/// About this many bytes are given at a time.
const STRETCH: usize = 32 << 10;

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
        } else if !self.open.text.is_empty() {
            self.open.text.push(character);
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
    decoder: BufReadDecoder<Bytes>,
    gatherer: Gatherer,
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
    pub fn new(file: &str, mut bytes: Bytes, by_line: bool) -> Result<Self, Refusal> {
        if is_gzip(bytes.fill_buf().map_err(|error| unreadable(file, 1, &error))?) {
            bytes = Box::new(BufReader::new(MultiGzDecoder::new(bytes)));
        }
        let gatherer = Gatherer { by_line, ..Gatherer::default() };
        Ok(Self { file: file.to_owned(), decoder: BufReadDecoder::new(bytes), gatherer })
    }

    /// It has no paragraph only at the end of the text.
    pub fn read(&mut self) -> Result<Stretch, Refusal> {
        let gatherer = &mut self.gatherer;
        // What was put back is read again, so at least as much that is new must come with it.
        let wanted = STRETCH.max(gatherer.open.text.len());
        let mut size = 0;
        while size < wanted || (gatherer.closed.is_empty() && gatherer.open.text.len() < wanted) {
            let not_text = |breaks: usize| {
                let advice = "Give plain text in UTF-8; `iconv -t UTF-8` converts other encodings.";
                Refusal::new(&self.file, breaks + 1, "this is not text in UTF-8", advice)
            };
            let text = match self.decoder.next_strict() {
                Some(Ok(text)) => text,
                Some(Err(BufReadDecoderError::Io(error))) => {
                    return Err(unreadable(&self.file, gatherer.breaks + 1, &error));
                }
                Some(Err(BufReadDecoderError::InvalidByteSequence(_))) => return Err(not_text(gatherer.breaks)),
                None => {
                    gatherer.close();
                    break;
                }
            };
            for character in text.chars() {
                if character == '\0' {
                    return Err(not_text(gatherer.breaks));
                }
                gatherer.push(character);
            }
            size += text.len();
        }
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

/// Whether the lines are those of prose, and not of a table or a list of words. It looks only at the first few.
pub(super) fn has_lines_of_prose(text: &str) -> bool {
    const SAMPLE: usize = 200;
    const SHORTEST_MEAN: usize = 20;
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).take(SAMPLE).collect();
    let is_long = lines.len() < 4 || lines.iter().map(|line| line.len()).sum::<usize>() >= SHORTEST_MEAN * lines.len();
    is_long && 4 * lines.iter().filter(|line| line.contains('\t')).count() < lines.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &'static [u8], by_line: bool) -> Result<Vec<(String, usize, usize)>, Refusal> {
        let paragraphs =
            TextReader::new("f", Box::new(BufReader::with_capacity(2, bytes)), by_line)?.read()?.paragraphs;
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
    fn other_encodings_are_refused_at_their_line() {
        assert_eq!(read(b"one\ncaf\xe9 au lait", false).unwrap_err().line, 2);
        assert_eq!(read(b"o\0n\0e\0", false).unwrap_err().cause, "this is not text in UTF-8");
    }
}
