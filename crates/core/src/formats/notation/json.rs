//! Finds the parses in a file of JSON, which may hold one value or many. `shapes` knows each tool's.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::value::RawValue;

use super::values::{self, Object};
use super::{Rules, Transcript, first_lines, keys};
use crate::corpus::{Refusal, excerpt};

/// No tool puts its sentences deeper.
const DEEPEST: usize = 6;
const KNOWN: &str = "Give the JSON of Stanza, spaCy, Trankit, CoreNLP, HanLP or LTP, records with arrays of words, heads \
    and labels, or replies that hold a parse.";

/// Where the JSON begins, below any log.
pub fn start(text: &str) -> Option<usize> {
    static OPENING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^[\s\[]{0,200}\{\s*"[^"\n]{0,100}"\s*:"#).expect("the pattern is valid"));
    let openings = first_lines(text).filter(|line| line.trim_start().starts_with(['[', '{']));
    openings.map(|line| line.as_ptr().addr() - text.as_ptr().addr()).find(|&at| OPENING.is_match(&text[at..]))
}

/// Whether an array is a sentence with a record for each word.
pub fn is_list_of_words(array: &RawValue) -> bool {
    let is_word = |word: Object<'_>| {
        word.cell(keys::HEAD.of_word).is_some()
            || word.get::<[usize; 2]>("id").is_some()
            || (word.cell(keys::FORM.of_word).is_some() && !keys::HEAD.in_word(&word, true).is_empty())
    };
    values::items(array).take(2).filter_map(Object::of).any(is_word)
}

/// Writes the trees that a record of no known shape holds on a line, and says whether it has any. Two parses are an
/// error, which names their keys.
pub type Fallback = fn(&RawValue, usize, Rules, &mut Transcript) -> Result<bool, [String; 2]>;

pub struct Walker<'a> {
    pub file: &'a str,
    text: &'a str,
    /// The last offset whose line was asked for, and that line.
    known_offset: usize,
    known_line: usize,
    pub rules: Rules,
    fallback: Fallback,
    pub transcript: &'a mut Transcript,
    /// That of the first trees found.
    pub format: Option<&'static str>,
    /// Whether the last record stood on one line.
    is_by_line: bool,
    /// Whether the file has shown itself to be JSON Lines with damage. Each line is then read alone.
    is_damaged: bool,
}

pub fn transcribe(
    file: &str,
    text: &str,
    rules: Rules,
    fallback: Fallback,
    transcript: &mut Transcript,
) -> Result<&'static str, Refusal> {
    let mut at = start(text).unwrap_or(0);
    let log = (1..).zip(text[..at].lines()).filter(|(_, line)| !line.trim().is_empty());
    log.for_each(|(number, _)| transcript.skip(number));
    let mut walker = Walker {
        file,
        text,
        known_offset: 0,
        known_line: 1,
        rules,
        fallback,
        transcript,
        format: None,
        is_by_line: false,
        is_damaged: false,
    };
    loop {
        at = text.len() - text[at..].trim_start().len();
        let end = if walker.is_damaged { line_end(text, at) } else { text.len() };
        let mut values = serde_json::Deserializer::from_str(&text[at..end]).into_iter::<&RawValue>();
        match values.next() {
            None => break,
            Some(Ok(value)) => {
                walker.walk(value, 0)?;
                walker.is_by_line = !value.get().contains('\n');
                at += values.byte_offset();
            }
            Some(Err(error)) => at = walker.recover(at, &error)?,
        }
    }
    walker.format.ok_or_else(|| Refusal::new(file, 1, "the file is JSON, but holds no words with heads", KNOWN))
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

impl<'a> Walker<'a> {
    fn line_at(&mut self, offset: usize) -> usize {
        let between = &self.text.as_bytes()[offset.min(self.known_offset)..offset.max(self.known_offset)];
        let breaks = memchr::memchr_iter(b'\n', between).count();
        self.known_line = if offset < self.known_offset { self.known_line - breaks } else { self.known_line + breaks };
        self.known_offset = offset;
        self.known_line
    }

    pub fn line(&mut self, value: &RawValue) -> usize {
        self.line_at(value.get().as_ptr().addr() - self.text.as_ptr().addr())
    }

    /// Where to go on after a record that is not JSON, if damage is allowed and the file has a record on each line.
    fn recover(&mut self, start: usize, error: &serde_json::Error) -> Result<usize, Refusal> {
        let first_line = self.line_at(start);
        let end = line_end(self.text, start);
        let next = self.text[end..].trim_start_matches(['\r', '\n']).lines().next().unwrap_or_default();
        let is_next_whole = next.starts_with('{') && serde_json::from_str::<&RawValue>(next).is_ok();
        let is_lines = self.is_by_line || self.is_damaged || (is_next_whole && self.text[start..].starts_with('{'));
        if self.rules.is_lenient && (is_lines || (self.format.is_some() && error.line() <= 2)) {
            self.transcript.skip(first_line);
            self.is_damaged = is_lines;
            return Ok(end);
        }
        let is_cut = error.is_eof() || (is_lines && error.line() > 1);
        let why = if is_cut { "it stops short".to_owned() } else { error.to_string() };
        let cause = format!("this is not valid JSON: {}", why.split(" at line ").next().unwrap_or_default());
        let line = if is_lines { first_line } else { first_line + error.line().saturating_sub(1) };
        let line = line.min(self.line_at(self.text.trim_end().len()));
        let advice = "Check that the parser finished, and that nothing else wrote to the file.";
        Err(Refusal::new(self.file, line, cause, advice))
    }

    fn walk(&mut self, value: &'a RawValue, depth: usize) -> Result<(), Refusal> {
        if depth <= DEEPEST && is_list_of_words(value) {
            return self.words(value);
        } else if depth <= DEEPEST && values::is_array(value) {
            return values::items(value).try_for_each(|item| self.walk(item, depth + 1));
        }
        let line = self.line(value);
        let Some(record) = Object::of(value).filter(|_| depth <= DEEPEST) else {
            self.transcript.skip(line);
            return Ok(());
        };
        if let Some(sentences) = record.array(&["sentences"]) {
            return self.walk(sentences, depth + 1);
        } else if self.record(&record, line)? {
            return Ok(());
        }
        match (self.fallback)(value, line, self.rules, self.transcript) {
            Ok(true) => self.format = self.format.or(Some("JSON with a parse in its replies")),
            Ok(false) => self.transcript.skip(line),
            Err([one, other]) => return Err(self.two_parses(line, &one, &other)),
        }
        Ok(())
    }

    pub fn two_parses(&self, line: usize, one: &str, other: &str) -> Refusal {
        let cause = format!("this record holds two parses, in '{}' and in '{}'", excerpt(one), excerpt(other));
        Refusal::new(
            self.file,
            line,
            cause,
            "Give a file with one of them. If one is gold's, begin its key with gold_.",
        )
    }
}
