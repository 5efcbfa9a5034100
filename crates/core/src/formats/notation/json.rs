//! The JSON of Stanza, spaCy, Trankit and CoreNLP, and records with parallel arrays. A file may hold one value or many.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Transcript, first_lines, replies};
use crate::corpus::{Refusal, excerpt};

/// No tool puts its sentences deeper.
const DEEPEST: usize = 6;
const KNOWN: &str = "Give the JSON of Stanza, spaCy, Trankit or CoreNLP, records with arrays of words, heads and labels, \
    or replies that hold CoNLL-U.";

/// The keys of a word's columns in CoNLL-U's order, from the form to the label. Of each, the first that is present counts.
const WORD_KEYS: [&[&str]; 7] = [
    &["text", "form", "word", "token", "orth"],
    &["lemma"],
    &["upos", "upostag"],
    &["xpos", "xpostag", "tag", "pos"],
    &["feats", "morph"],
    &["head", "head_id", "head_i", "governor"],
    &["deprel", "dep", "label", "relation", "rel"],
];
/// The same for parallel arrays.
const ARRAY_KEYS: [&[&str]; 7] = [
    &["words", "tokens", "forms"],
    &["lemmas"],
    &["upos"],
    &["xpos", "tags", "pos"],
    &["feats"],
    &["heads", "head", "predicted_heads", "pred_heads"],
    &[
        "labels",
        "deprels",
        "deprel",
        "deps",
        "rels",
        "relations",
        "predicted_dependencies",
        "pred_labels",
        "pred_deprels",
    ],
];
const FORM: usize = 0;
const UPOS: usize = 2;
const HEAD: usize = 5;
const LABEL: usize = 6;

/// Values are left as slices of the file, so that each knows its line.
struct Object<'a>(HashMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    fn of(raw: &'a RawValue) -> Option<Self> {
        serde_json::from_str(raw.get()).ok().map(Self)
    }

    fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.0.get(key)?.get()).ok()
    }

    fn list(&self, key: &str) -> Option<Vec<&'a RawValue>> {
        self.get(key)
    }

    fn first_of(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| cell(self.0.get(*key)?))
    }

    /// A word's columns from the form to the label.
    fn cells(&self) -> [Option<String>; 7] {
        let mut cells = WORD_KEYS.map(|keys| self.first_of(keys));
        // Beside `tag`, spaCy's `pos` is the universal one.
        if cells[UPOS].is_none() && self.0.contains_key("tag") {
            cells[UPOS] = self.first_of(&["pos"]);
        }
        cells
    }
}

/// A string or a number, as text.
fn cell(raw: &RawValue) -> Option<String> {
    match serde_json::from_str(raw.get()).ok()? {
        Value::String(text) if !text.is_empty() => Some(text),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Where the JSON begins, below any log.
pub fn start(text: &str) -> Option<usize> {
    static OPENING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^[\s\[]{0,200}\{\s*"[^"\n]{0,100}"\s*:"#).expect("the pattern is valid"));
    let openings = first_lines(text).filter(|line| line.trim_start().starts_with(['[', '{']));
    openings.map(|line| line.as_ptr().addr() - text.as_ptr().addr()).find(|&at| OPENING.is_match(&text[at..]))
}

struct Walker<'a> {
    file: &'a str,
    text: &'a str,
    /// Where each line of the text ends.
    line_ends: Vec<usize>,
    is_lenient: bool,
    transcript: &'a mut Transcript,
    /// That of the first trees found.
    format: Option<&'static str>,
}

pub fn transcribe(
    file: &str,
    text: &str,
    is_lenient: bool,
    transcript: &mut Transcript,
) -> Result<&'static str, Refusal> {
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let mut walker = Walker { file, text, line_ends, is_lenient, transcript, format: None };
    let mut at = start(text).unwrap_or(0);
    let log = (1..).zip(text[..at].lines()).filter(|(_, line)| !line.trim().is_empty());
    walker.transcript.skipped.extend(log.map(|(number, _)| number));
    loop {
        let mut values = serde_json::Deserializer::from_str(&text[at..]).into_iter::<&RawValue>();
        match values.next() {
            None => break,
            Some(Ok(value)) => {
                walker.walk(value, 0)?;
                at += values.byte_offset();
            }
            Some(Err(error)) => at = walker.recover(at, &error)?,
        }
    }
    walker.format.ok_or_else(|| Refusal::new(file, 1, "the file is JSON, but holds no words with heads", KNOWN))
}

impl<'a> Walker<'a> {
    fn line_at(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    fn line(&self, value: &RawValue) -> usize {
        self.line_at(value.get().as_ptr().addr() - self.text.as_ptr().addr())
    }

    /// Where to go on after a record that is not JSON, if damage is allowed and the file has a record on each line.
    fn recover(&mut self, at: usize, error: &serde_json::Error) -> Result<usize, Refusal> {
        let line = self.line_at(at) + error.line().saturating_sub(1);
        let rest = self.text[at..].trim_start();
        let start = self.text.len() - rest.len();
        if self.is_lenient && self.format.is_some() && line <= self.line_at(start) + 1 {
            self.transcript.skipped.push(self.line_at(start));
            return Ok(rest.find('\n').map_or(self.text.len(), |end| start + end + 1));
        }
        let why = if error.is_eof() { "it stops short".to_owned() } else { error.to_string() };
        let cause = format!("this is not valid JSON: {}", why.split(" at line ").next().unwrap_or_default());
        let line = line.min(self.line_at(self.text.trim_end().len()));
        Err(Refusal::new(
            self.file,
            line,
            cause,
            "Check that the parser finished, and that nothing else wrote to the file.",
        ))
    }

    fn row(&mut self, format: &'static str, line: usize, id: &str, cells: &[Option<String>; 7]) {
        if cells[HEAD].is_some() {
            self.format.get_or_insert(format);
        }
        let cells = cells
            .iter()
            .enumerate()
            .map(|(column, cell)| cell.as_deref().unwrap_or(if column == FORM { "" } else { "_" }));
        self.transcript.row(line, [id].into_iter().chain(cells).chain(["_", "_"]));
    }

    fn walk(&mut self, value: &'a RawValue, depth: usize) -> Result<(), Refusal> {
        let line = self.line(value);
        if depth > DEEPEST {
            self.transcript.skipped.push(line);
        } else if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(value.get()) {
            let is_word = |first: Object<'_>| {
                first.first_of(WORD_KEYS[HEAD]).is_some() || first.get::<[usize; 2]>("id").is_some()
            };
            if items.iter().take(2).filter_map(|item| Object::of(item)).any(is_word) {
                self.words("JSON with a record for each word", &items);
            } else {
                items.into_iter().try_for_each(|item| self.walk(item, depth + 1))?;
            }
        } else if let Some(record) = Object::of(value) {
            self.record(value, &record, depth)?;
        } else {
            self.transcript.skipped.push(line);
        }
        Ok(())
    }

    fn record(&mut self, value: &'a RawValue, record: &Object<'a>, depth: usize) -> Result<(), Refusal> {
        let line = self.line(value);
        if let Some(&sentences) = record.0.get("sentences").filter(|value| value.get().starts_with('[')) {
            return self.walk(sentences, depth + 1);
        }
        let words = ARRAY_KEYS[FORM].iter().find_map(|key| record.list(key)).unwrap_or_default();
        let first = words.first().and_then(|first| Object::of(first));
        let has_heads = ARRAY_KEYS[HEAD].iter().any(|key| record.list(key).is_some());
        if (first.is_some() || has_heads)
            && let Some(id) = record.first_of(&["sent_id"])
        {
            self.transcript.row(line, [format!("# sent_id = {id}")]);
        }
        match (first, record.list("basicDependencies").or_else(|| record.list("basic-dependencies"))) {
            (Some(_), Some(arcs)) => self.corenlp(&words, &arcs),
            (Some(first), None) if first.first_of(WORD_KEYS[FORM]).is_none() => self.spacy(record, &words),
            (Some(_), None) => self.words("JSON with a record for each word", &words),
            (None, _) if has_heads => self.arrays(record, line)?,
            (None, _) => {
                let whole = serde_json::from_str(value.get()).unwrap_or_default();
                match replies::transcribe(&whole, line, self.transcript) {
                    Ok(true) => {
                        self.format.get_or_insert("JSON with CoNLL-U in its replies");
                    }
                    Ok(false) => self.transcript.skipped.push(line),
                    Err([one, other]) => return Err(self.two_parses(line, &one, &other)),
                }
            }
        }
        Ok(())
    }

    fn two_parses(&self, line: usize, one: &str, other: &str) -> Refusal {
        let cause = format!("this record holds two parses, in '{}' and in '{}'", excerpt(one), excerpt(other));
        Refusal::new(self.file, line, cause, "Give a file with one of them.")
    }

    /// Stanza's and Trankit's. A multiword token has two ids, and in Trankit's holds its words.
    fn words(&mut self, format: &'static str, items: &[&'a RawValue]) {
        let mut position = 0;
        let mut line = 0;
        for &item in items {
            let expanded = Object::of(item).and_then(|token| token.list("expanded")).unwrap_or_default();
            for item in [item].into_iter().chain(expanded) {
                let Some(word) = Object::of(item) else { continue };
                let id = match word.get::<Vec<usize>>("id").as_deref() {
                    Some([first, last]) => format!("{first}-{last}"),
                    Some([only]) => only.to_string(),
                    _ => word.first_of(&["id", "i", "index"]).unwrap_or_else(|| (position + 1).to_string()),
                };
                position += 1;
                line = self.line(item);
                self.row(format, line, &id, &word.cells());
            }
        }
        self.transcript.blank(line);
    }

    /// Words are spans of the text, in characters. Heads count from 0 through the document, and a root is its own.
    fn spacy(&mut self, document: &Object<'a>, items: &[&'a RawValue]) {
        let text: Vec<char> = document.get::<String>("text").unwrap_or_default().chars().collect();
        let sentences = document.list("sents").unwrap_or_default();
        let mut starts =
            sentences.into_iter().filter_map(|sentence| Object::of(sentence)?.get::<usize>("start")).peekable();
        let mut first = 0;
        let mut line = 0;
        let mut reached = 0;
        for (position, &item) in items.iter().enumerate() {
            let Some(word) = Object::of(item) else { continue };
            let [start, end] = ["start", "end"].map(|key| word.get::<usize>(key).unwrap_or(0));
            line = self.line(item);
            while starts.next_if(|&next| next <= start).is_some() {
                self.transcript.blank(line);
                first = position;
            }
            let mut cells = word.cells();
            cells[FORM] = text.get(start..end).filter(|_| start >= reached).map(String::from_iter);
            reached = reached.max(end);
            cells[HEAD] = word.get::<usize>("head").map(|head| match head.checked_sub(first) {
                _ if head == position => "0".to_owned(),
                Some(within) => within.saturating_add(1).to_string(),
                None => usize::MAX.to_string(),
            });
            self.row("spaCy's JSON", line, &(position - first + 1).to_string(), &cells);
        }
        self.transcript.blank(line);
    }

    fn corenlp(&mut self, items: &[&'a RawValue], arcs: &[&'a RawValue]) {
        let by_word = |arc: Object<'a>| Some((arc.get::<usize>("dependent")?, arc));
        let arcs: HashMap<usize, Object<'_>> = arcs.iter().filter_map(|arc| by_word(Object::of(arc)?)).collect();
        let mut line = 0;
        for (id, &item) in (1..).zip(items) {
            let mut cells = Object::of(item).map(|word| word.cells()).unwrap_or_default();
            let arc = arcs.get(&id);
            cells[HEAD] = arc.and_then(|arc| arc.first_of(&["governor"]));
            cells[LABEL] = arc.and_then(|arc| arc.first_of(&["dep"]));
            line = self.line(item);
            self.row("CoreNLP's JSON", line, &id.to_string(), &cells);
        }
        self.transcript.blank(line);
    }

    fn arrays(&mut self, record: &Object<'a>, line: usize) -> Result<(), Refusal> {
        let mut columns: [Vec<&RawValue>; 7] = Default::default();
        for (column, keys) in ARRAY_KEYS.into_iter().enumerate() {
            let mut present = keys.iter().filter_map(|&key| Some((key, record.list(key)?)));
            let Some((key, values)) = present.next() else { continue };
            if column >= HEAD
                && let Some((other, _)) = present.next()
            {
                return Err(self.two_parses(line, key, other));
            } else if column >= HEAD && values.len() != columns[FORM].len() && !self.is_lenient {
                let cause =
                    format!("this record has {} words, but {} values in '{key}'", columns[FORM].len(), values.len());
                return Err(Refusal::new(self.file, line, cause, "Give one for each word, and none for the root."));
            }
            columns[column] = values;
        }
        for position in 0..columns[FORM].len() {
            let cells = columns.each_ref().map(|values| cell(values.get(position)?));
            self.row("JSON with parallel arrays", line, &(position + 1).to_string(), &cells);
        }
        self.transcript.blank(line);
        Ok(())
    }
}
