//! Reads and parses a file a batch at a time, so that memory does not grow with a text.

use std::collections::VecDeque;
use std::io::{BufReader, Cursor};
use std::sync::Arc;

use super::batch::Place;
use super::{Batch, ParseFrom};
use crate::pipeline::language::Languages;
use crate::pipeline::{Error, FileChoices, FileReader, Result};
use parselens_core::corpus::Word;
use parselens_core::corpus::language::SAMPLE_WORDS;
use parselens_core::corpus::{Paragraph, Refusal, RefusalKind, SplitSentence, Treebank, Warning, excerpt, grouped};
use parselens_core::eval::judge::layers::treebank_of;
use parselens_core::formats::read_text_as;
use parselens_core::formats::text::token_lines;
use parselens_core::formats::text::{Bytes, Stretch, TextReader};
use parselens_core::formats::{Content, InputFile, Limits, Side};
use parselens_models::parser::{Parser, Trees};

/// In characters. No word or address is longer, so what is must be something other than text.
const LONGEST_TOKEN: usize = 4_000;

enum Unread {
    Text {
        reader: Box<TextReader>,
        by_line: bool,
    },
    Words {
        treebank: Box<Treebank>,
        /// The index of the next sentence.
        next: usize,
    },
}

pub struct Parsing {
    parser: Arc<Parser>,
    file: String,
    source: Unread,
    /// Sentences that have been read and not yet parsed.
    waiting: VecDeque<SplitSentence>,
    parsed: usize,
    /// Where the file is one document of several, the sentences of those before it.
    earlier: Option<usize>,
    languages: Languages,
    trees: Trees,
}

/// The end of a paragraph, from the start of one of its sentences.
fn rest_of(paragraph: &Paragraph, sentence: &SplitSentence) -> Paragraph {
    let offset = sentence.tokens[0].characters.as_ref().map_or(paragraph.offset, |range| range.start);
    let text = paragraph.text.chars().skip(offset - paragraph.offset).collect();
    Paragraph { text, line: sentence.line, offset, is_continued: !sentence.starts_paragraph }
}

/// CoNLL-U would be parsed as if its columns were words.
fn check_is_text(file: &str, paragraphs: &[Paragraph]) -> std::result::Result<(), Refusal> {
    for paragraph in paragraphs {
        if let Some(at) =
            paragraph.text.lines().position(|line| line.starts_with("1\t") && line.split('\t').count() == 10)
        {
            let advice = "To parse its words anew, give it with --from words.";
            return Err(Refusal::new(file, paragraph.line + at, "this is a treebank, and not text", advice));
        }
    }
    Ok(())
}

fn check_tokens(file: &str, sentences: &[SplitSentence]) -> std::result::Result<(), Refusal> {
    for sentence in sentences {
        if let Some(token) = sentence.tokens.iter().find(|token| token.form.chars().nth(LONGEST_TOKEN).is_some()) {
            let cause =
                format!("the word '{}' has more than {} characters", excerpt(&token.form), grouped(LONGEST_TOKEN));
            let advice = "Take out whatever is not text, such as encoded images.";
            return Err(Refusal::new(file, sentence.line, cause, advice).of_kind(RefusalKind::TooLarge));
        }
    }
    Ok(())
}

impl Parsing {
    fn new(parser: Arc<Parser>, file: &str, source: Unread) -> Self {
        Self {
            parser,
            file: file.to_owned(),
            source,
            waiting: VecDeque::new(),
            parsed: 0,
            earlier: None,
            languages: Languages::default(),
            trees: Trees::WithPhrases,
        }
    }

    pub fn allowing(self, languages: Languages) -> Self {
        Self { languages, ..self }
    }

    /// For output that has no phrase trees, which is then quicker.
    pub fn without_phrases(self) -> Self {
        Self { trees: Trees::Dependencies, ..self }
    }

    /// As one document of several, after `earlier` sentences of the others.
    pub fn as_document(self, earlier: usize) -> Self {
        Self { earlier: Some(earlier), ..self }
    }

    pub fn of_sentences(parser: Arc<Parser>, file: &str, sentences: Vec<SplitSentence>) -> Self {
        let nothing = Unread::Words { treebank: Box::default(), next: 0 };
        Self { waiting: sentences.into(), ..Self::new(parser, file, nothing) }
    }

    /// With `by_line`, each line is one sentence.
    pub fn of_text(
        parser: Arc<Parser>,
        file: &str,
        bytes: Bytes,
        encoding: Option<&str>,
        by_line: bool,
    ) -> Result<Self> {
        Ok(Self::new(
            parser,
            file,
            Unread::Text { reader: Box::new(TextReader::new(file, bytes, encoding, by_line)?), by_line },
        ))
    }

    /// A treebank's words, or the text that they spell.
    pub fn of_treebank(parser: Arc<Parser>, file: &str, treebank: &Treebank, from: ParseFrom) -> Result<Self> {
        if matches!(from, ParseFrom::Words | ParseFrom::Tokens) {
            return Ok(Self::new(parser, file, Unread::Words { treebank: Box::new(treebank.clone()), next: 0 }));
        }
        let mut text = String::new();
        for sentence in (0..treebank.sentence_count()).map(|index| SplitSentence::of(treebank, index)) {
            // In running text, a line break would give away where a sentence ends.
            let between = if from == ParseFrom::Lines { "\n" } else { " " };
            text.push_str(if sentence.starts_paragraph { "\n\n" } else { between });
            text.push_str(&sentence.text());
        }
        Self::of_text(
            parser,
            file,
            Box::new(BufReader::new(Cursor::new(text))),
            Some("utf-8"),
            from == ParseFrom::Lines,
        )
    }

    pub fn of_file(
        parser: Arc<Parser>,
        file: InputFile,
        from: ParseFrom,
        choices: &FileChoices,
        limits: &Limits,
    ) -> Result<Self> {
        if from == ParseFrom::Tokens {
            let text = read_text_as(&file, choices.for_file(&file.name, true).encoding.as_deref(), limits)?;
            if let Some(index) = text.lines().position(|line| line.trim().contains('\t')) {
                let cause = "this line has a tab between two columns, so the file is a table and not a list of words";
                let advice = "Give the words alone, or use --from words for a treebank.";
                return Err(Refusal::new(&file.name, index + 1, cause, advice).quoting(&text).into());
            }
            let mut treebank = Treebank::default();
            for (line, forms) in token_lines(&text) {
                forms.into_iter().for_each(|form| treebank.push_word(&Word { line, ..Word::bare(form) }));
                treebank.end_sentence(treebank.word_count(), "");
            }
            return Ok(Self::new(parser, &file.name, Unread::Words { treebank: Box::new(treebank), next: 0 }));
        } else if from != ParseFrom::Words {
            let bytes = Box::new(BufReader::new(Cursor::new(file.bytes)));
            return Self::of_text(
                parser,
                &file.name,
                bytes,
                choices.for_file(&file.name, true).encoding.as_deref(),
                from == ParseFrom::Lines,
            );
        }
        let treebank = match FileReader::new(choices, limits, 0).read_any(&file, Side::Words)? {
            Content::Trees(read) => read.treebank,
            Content::Spans(read) if read.sentences.iter().any(|sentence| sentence.has_words()) => {
                treebank_of(&read.sentences)
            }
            Content::Spans(_) => {
                return Err(Refusal::new(&file.name, 1, "the file has no words", "Give a file that has them.").into());
            }
        };
        Ok(Self::new(parser, &file.name, Unread::Words { treebank: Box::new(treebank), next: 0 }))
    }

    /// Adds to the sentences that are waiting. Returns false at the end of the file.
    fn read(&mut self) -> Result<bool> {
        match &mut self.source {
            Unread::Words { treebank, next } if *next == treebank.sentence_count() => return Ok(false),
            Unread::Words { treebank, next } => {
                self.waiting.push_back(SplitSentence::of(treebank, *next));
                *next += 1;
            }
            Unread::Text { reader, by_line } => {
                let Stretch { paragraphs, is_cut } = reader.read()?;
                let Some(last) = paragraphs.last() else { return Ok(false) };
                if self.parsed == 0 {
                    check_is_text(&self.file, &paragraphs)?;
                }
                let mut sentences = self.parser.split(&paragraphs, *by_line).map_err(Error::Internal)?;
                check_tokens(&self.file, &sentences)?;
                if is_cut && let Some(unfinished) = sentences.pop() {
                    reader.put_back(rest_of(last, &unfinished));
                }
                self.waiting.extend(sentences);
            }
        }
        Ok(true)
    }

    /// Reads ahead, so that the text is judged as a whole before any of it is parsed.
    fn check_language(&mut self) -> Result<Option<Warning>> {
        let mut words = 0;
        while words < SAMPLE_WORDS {
            let before = self.waiting.len();
            if !self.read()? {
                break;
            }
            words += self.waiting.range(before..).map(|sentence| sentence.words().count()).sum::<usize>();
        }
        Ok(self.languages.check(
            self.parser.is_english,
            &self.file,
            self.waiting.iter().flat_map(SplitSentence::words),
        )?)
    }

    /// The next sentences, of about `size` words in all. `None` once all are parsed. A file without a word is refused.
    pub fn next_batch(&mut self, size: usize) -> Result<Option<Batch>> {
        let foreign = if self.parsed == 0 { self.check_language()? } else { None };
        let mut sentences = Vec::new();
        let mut words = 0;
        while words < size {
            match self.waiting.pop_front() {
                Some(sentence) => {
                    words += sentence.words().count();
                    sentences.push(sentence);
                }
                None if self.read()? => {}
                None => break,
            }
        }
        match (sentences.len(), self.parsed) {
            (0, 0) => Err(Refusal::new(&self.file, 1, "there is no text to parse", "Give at least one word.").into()),
            (0, _) => Ok(None),
            (count, before) => {
                self.parsed += count;
                let parsed = self.parser.parse(sentences, self.trees).map_err(Error::Internal)?;
                let place = Place {
                    before: self.earlier.unwrap_or(0) + before,
                    starts_document: self.earlier.is_some() && before == 0,
                };
                let mut batch = Batch::new(&self.file, parsed, place, &self.parser);
                batch.warnings.extend(foreign);
                if let Unread::Text { reader, .. } = &mut self.source {
                    batch.warnings.extend(reader.warning.take());
                }
                Ok(Some(batch))
            }
        }
    }
}
