//! The JSON of Stanza, spaCy, Trankit, CoreNLP, HanLP and LTP, and records with parallel arrays.

use std::collections::HashMap;

use serde_json::value::RawValue;

use super::json::Walker;
use super::keys::{self, Keys};
use super::values::{Object, cell, is_array, items};
use crate::corpus::Refusal;

/// One word, with `None` for what its record lacks.
#[derive(Default)]
struct Columns {
    form: Option<String>,
    lemma: Option<String>,
    upos: Option<String>,
    xpos: Option<String>,
    feats: Option<String>,
    head: Option<String>,
    label: Option<String>,
    deps: Option<String>,
    misc: Option<String>,
}

impl Columns {
    fn of(word: &Object<'_>) -> Self {
        // Beside `tag`, spaCy's `pos` is the universal one.
        let upos = word.cell(keys::UPOS.of_word).or_else(|| word.raw("tag").and_then(|_| word.cell(&["pos"])));
        Self {
            form: word.cell(keys::FORM.of_word),
            lemma: word.cell(keys::LEMMA.of_word),
            upos,
            xpos: word.cell(keys::XPOS.of_word),
            feats: word.cell(keys::FEATS.of_word),
            head: word.cell(keys::HEAD.of_word),
            label: word.cell(keys::LABEL.of_word),
            deps: word.cell(&["deps"]),
            misc: word.cell(&["misc"]),
        }
    }
}

/// The cells of an array, and then nothing for ever.
fn column(array: Option<&RawValue>) -> impl Iterator<Item = Option<String>> {
    array.into_iter().flat_map(items).map(cell).chain(std::iter::repeat(None))
}

/// A document has an array for each sentence where a single sentence has its values.
fn by_sentence(value: &RawValue, is_document: bool) -> impl Iterator<Item = &RawValue> {
    items(value).filter(move |_| is_document).chain((!is_document).then_some(value))
}

impl<'a> Walker<'a> {
    fn row(&mut self, format: &'static str, line: usize, id: &str, word: Columns) {
        if word.head.is_some() {
            self.format.get_or_insert(format);
        }
        let others =
            [&word.lemma, &word.upos, &word.xpos, &word.feats, &word.head, &word.label, &word.deps, &word.misc];
        let others = others.map(|value| value.as_deref().unwrap_or("_"));
        self.transcript.row(line, [id, word.form.as_deref().unwrap_or_default()].into_iter().chain(others));
    }

    /// Writes a record's trees, and says whether it has one of the known shapes.
    pub fn record(&mut self, record: &Object<'a>, line: usize) -> Result<bool, Refusal> {
        if let Some(words) = record.array(&["tok", "tok/fine", "tok/coarse", "cws", "seg"])
            && let Some(arcs) = record.raw("dep").filter(|_| self.rules.edition > 0)
        {
            self.document(record, words, arcs, line)?;
            return Ok(true);
        }
        let words = record.array(keys::FORM.of_array);
        let first = words.and_then(|words| Object::of(items(words).next()?));
        let has_heads = record.array(keys::HEAD.of_array).is_some()
            || (words.is_some() && self.rules.edition > 0 && !keys::HEAD.in_arrays(record, true).is_empty());
        if first.is_none() && !has_heads {
            return Ok(false);
        } else if let Some(id) = record.cell(&["sent_id"]) {
            self.transcript.row(line, [format!("# sent_id = {id}")]);
        }
        match (words.zip(first), record.array(&["basicDependencies", "basic-dependencies"])) {
            (Some((words, _)), Some(arcs)) => self.corenlp(words, arcs),
            (Some((words, first)), None) if first.cell(keys::FORM.of_word).is_none() => self.spacy(record, words),
            (Some((words, _)), None) => self.words(words)?,
            (None, _) => self.arrays(record, words, line)?,
        }
        Ok(true)
    }

    /// The one value that a word's record has for its head or its label.
    fn only_value(
        &self,
        word: &Object<'_>,
        keys: &Keys,
        is_number: bool,
        line: usize,
    ) -> Result<Option<String>, Refusal> {
        let mut found = keys.in_word(word, is_number).into_iter();
        let Some((key, value)) = found.next() else { return Ok(None) };
        match found.find(|(_, other)| *other != value) {
            Some((other, _)) => Err(self.two_parses(line, key, other)),
            None => Ok(Some(value)),
        }
    }

    /// Stanza's and Trankit's. A multiword token has two ids, and in Trankit's holds its words. An empty word has two
    /// as well, but comes after the word that the first names.
    pub fn words(&mut self, tokens: &'a RawValue) -> Result<(), Refusal> {
        let mut position = 0;
        let mut last_word = 0;
        let mut line = 0;
        for token in items(tokens) {
            let expanded = Object::of(token).and_then(|token| token.array(&["expanded"]));
            for item in [token].into_iter().chain(expanded.into_iter().flat_map(items)) {
                let Some(word) = Object::of(item) else { continue };
                position += 1;
                let id = match (word.get::<[usize; 2]>("id"), word.get::<[usize; 1]>("id")) {
                    (Some([after, number]), _) if after <= last_word => format!("{after}.{number}"),
                    (Some([first, last]), _) => format!("{first}-{last}"),
                    (None, Some([only])) => only.to_string(),
                    (None, None) => word.cell(&["id", "i", "index"]).unwrap_or_else(|| position.to_string()),
                };
                last_word = id.parse().unwrap_or(last_word);
                line = self.line(item);
                let mut columns = Columns::of(&word);
                if self.rules.edition > 0 {
                    columns.head = self.only_value(&word, &keys::HEAD, true, line)?.or(columns.head);
                    columns.label = self.only_value(&word, &keys::LABEL, false, line)?.or(columns.label);
                }
                self.row("JSON with a record for each word", line, &id, columns);
            }
        }
        self.transcript.blank(line);
        Ok(())
    }

    /// Words are spans of the text, in characters. Heads count from 0 through the document, and a root is its own.
    fn spacy(&mut self, document: &Object<'a>, tokens: &'a RawValue) {
        let text: Vec<char> = document.get::<String>("text").unwrap_or_default().chars().collect();
        let sentences = document.array(&["sents"]).into_iter().flat_map(items);
        let mut starts = sentences.filter_map(|sentence| Object::of(sentence)?.get::<usize>("start")).peekable();
        let mut first = 0;
        let mut line = 0;
        let mut reached = 0;
        for (position, item) in items(tokens).enumerate() {
            let Some(word) = Object::of(item) else { continue };
            let [start, end] = ["start", "end"].map(|key| word.get::<usize>(key).unwrap_or(0));
            line = self.line(item);
            while starts.next_if(|&next| next <= start).is_some() {
                self.transcript.blank(line);
                first = position;
            }
            let form = text.get(start..end).filter(|_| start >= reached).map(String::from_iter);
            reached = reached.max(end);
            let head = word.get::<usize>("head").map(|head| match head.checked_sub(first) {
                _ if head == position => "0".to_owned(),
                Some(within) => within.saturating_add(1).to_string(),
                None => usize::MAX.to_string(),
            });
            let columns = Columns { form, head, ..Columns::of(&word) };
            self.row("spaCy's JSON", line, &(position - first + 1).to_string(), columns);
        }
        self.transcript.blank(line);
    }

    fn corenlp(&mut self, tokens: &'a RawValue, arcs: &'a RawValue) {
        let by_word = |arc: &'a RawValue| Some((Object::of(arc)?.get::<usize>("dependent")?, arc));
        let arcs: HashMap<usize, &RawValue> = items(arcs).filter_map(by_word).collect();
        let mut line = 0;
        for (id, item) in (1..).zip(items(tokens)) {
            let mut columns = Object::of(item).map(|word| Columns::of(&word)).unwrap_or_default();
            let arc = arcs.get(&id).and_then(|arc| Object::of(arc));
            columns.head = arc.as_ref().and_then(|arc| arc.cell(&["governor"]));
            columns.label = arc.as_ref().and_then(|arc| arc.cell(&["dep"]));
            line = self.line(item);
            self.row("CoreNLP's JSON", line, &id.to_string(), columns);
        }
        self.transcript.blank(line);
    }

    fn check_length(&self, key: &str, values: usize, words: usize, line: usize) -> Result<(), Refusal> {
        if values == words || self.rules.is_lenient {
            return Ok(());
        }
        let cause = format!("this record has {words} words, but {values} values in '{key}'");
        Err(Refusal::new(self.file, line, cause, "Give one for each word, and none for the root."))
    }

    /// The one array that a record has for its heads or its labels.
    fn only_array(
        &self,
        record: &Object<'a>,
        keys: &Keys,
        is_number: bool,
        words: usize,
        line: usize,
    ) -> Result<Option<&'a RawValue>, Refusal> {
        let mut found = keys.in_arrays(record, is_number);
        found.retain(|(key, _)| self.rules.edition > 0 || keys.of_array.contains(key));
        let Some(&(key, array)) = found.first() else { return Ok(None) };
        let differs = |other: &RawValue| items(other).map(cell).ne(items(array).map(cell));
        if let Some((other, _)) = found[1..].iter().find(|(_, other)| differs(other)) {
            return Err(self.two_parses(line, key, other));
        }
        self.check_length(key, items(array).count(), words, line)?;
        Ok(Some(array))
    }

    fn arrays(&mut self, record: &Object<'a>, words: Option<&'a RawValue>, line: usize) -> Result<(), Refusal> {
        let length = words.map_or(0, |words| items(words).count());
        let mut heads = column(self.only_array(record, &keys::HEAD, true, length, line)?);
        let mut labels = column(self.only_array(record, &keys::LABEL, false, length, line)?);
        let [mut lemmas, mut upos, mut xpos, mut feats] =
            [keys::LEMMA, keys::UPOS, keys::XPOS, keys::FEATS].map(|keys| column(record.array(keys.of_array)));
        for (id, form) in (1..=length).zip(column(words)) {
            let columns = Columns {
                form,
                lemma: lemmas.next().flatten(),
                upos: upos.next().flatten(),
                xpos: xpos.next().flatten(),
                feats: feats.next().flatten(),
                head: heads.next().flatten(),
                label: labels.next().flatten(),
                ..Columns::default()
            };
            self.row("JSON with parallel arrays", line, &id.to_string(), columns);
        }
        self.transcript.blank(line);
        Ok(())
    }

    /// HanLP's and LTP's. A sentence's arcs are arrays that end in the head and the label, or an array of each.
    fn document(
        &mut self,
        record: &Object<'a>,
        words: &'a RawValue,
        arcs: &'a RawValue,
        line: usize,
    ) -> Result<(), Refusal> {
        let is_document = items(words).next().is_some_and(is_array);
        let tags = record.array(&["pos", "pos/ctb", "pos/pku"]);
        let mut tags = tags.into_iter().flat_map(|tags| by_sentence(tags, is_document));
        let mut arcs = by_sentence(arcs, is_document);
        for words in by_sentence(words, is_document) {
            let length = items(words).count();
            let arcs = arcs.next();
            let apart = arcs.and_then(Object::of);
            let [heads, labels] = ["head", "label"].map(|key| apart.as_ref().and_then(|apart| apart.array(&[key])));
            self.check_length("dep", heads.or(arcs).map_or(0, |values| items(values).count()), length, line)?;
            let [mut heads, mut labels, mut tags] = [heads, labels, tags.next()].map(column);
            let mut together = arcs.into_iter().flat_map(items);
            for (id, word) in (1_usize..).zip(items(words)) {
                let mut arc: Vec<&RawValue> = together.next().into_iter().flat_map(items).take(3).collect();
                let label = arc.pop().and_then(cell).or(labels.next().flatten());
                let head = arc.pop().and_then(cell).or(heads.next().flatten());
                let columns =
                    Columns { form: cell(word), xpos: tags.next().flatten(), head, label, ..Columns::default() };
                self.row("HanLP's or LTP's JSON", line, &id.to_string(), columns);
            }
            self.transcript.blank(line);
        }
        Ok(())
    }
}
