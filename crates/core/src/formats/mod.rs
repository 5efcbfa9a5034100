//! Bytes to corpus and back: unpack, decode, detect the layout, read, write.
//!
//! Guessing happens only in [`read_any`], which settles a [`Layout`]. [`read_settled`] reads by that layout alone,
//! so a stored file means the same in every later version.

pub mod amend;
mod archive;
mod blank_words;
mod cells;
mod counts;
mod decode;
mod detect;
mod foreign;
mod input;
mod layout;
mod limits;
pub mod listing;
mod notation;
mod numbering;
mod penn;
mod plain;
mod read;
mod roles;
mod sentences;
mod spans;
pub mod text;
mod walk;
mod workbook;
pub mod write;

pub use self::archive::{Expanded, expand, is_hidden, is_never_data, single};
pub use self::counts::{Spent, check_labels};
use self::decode::Decoded;
pub use self::input::{InputFile, check_total, is_archive};
pub use self::layout::{Choices, ColumnsFrom, Field, Layout, Notation, Separator, SpanFormat};
pub use self::limits::{Limits, MIB};
pub use self::spans::{SpanLayout, SpanRead};
use crate::corpus::is_well_formed;
use crate::corpus::{Kind, OnMismatch, Refusal, RefusalKind, Treebank, Warning};

/// What a file is to the comparison, which decides between the columns of CoNLL-2009.
#[derive(Clone, Copy)]
pub enum Side<'a> {
    Gold,
    /// As gold, but only its words are wanted, so it may be CoNLL-U with no heads.
    Words,
    /// Gold's words, labels and sentences help to tell readings apart. Its heads are never looked at.
    System {
        gold: Option<&'a Treebank>,
    },
}

impl<'a> Side<'a> {
    fn gold(self) -> Option<&'a Treebank> {
        if let Self::System { gold } = self { gold } else { None }
    }
}

/// A treebank, with how it was read.
pub struct Read {
    pub treebank: Treebank,
    pub layout: Layout,
    pub warnings: Vec<Warning>,
    /// The first thing for which UD's scorer would reject the file: its line and cause.
    pub ud_fault: Option<(usize, &'static str)>,
    /// The file's size once unpacked.
    pub size: usize,
}

pub enum Content {
    Trees(Box<Read>),
    Spans(SpanRead),
}

/// How a file is read. Its JSON is what is stored.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
#[serde(untagged)]
pub enum Settled {
    Trees(Layout),
    Spans(SpanLayout),
}

impl Content {
    pub fn into_trees(self, file: &str) -> Result<Read, Refusal> {
        match self {
            Self::Trees(read) => Ok(*read),
            Self::Spans(read) => Err(Refusal::new(
                file,
                1,
                format!("the file holds {}, not dependency trees", read.kind().name()),
                "Give a table with a row for each word and its head's number.",
            )),
        }
    }

    /// Whether a system that was read without gold would be read the same with it.
    pub fn needs_no_gold(&self, gold: &Treebank) -> bool {
        let Self::Trees(read) = self else { return true };
        let is_standard = read.layout.is_conllu() && read.layout.numbering == numbering::Numbering::CONLL;
        let mut first_words = read.treebank.sentence(0).take(gold.word_count());
        is_standard && first_words.all(|word| read.treebank.form(word) == gold.form(word))
    }

    pub fn settled(&self) -> Settled {
        match self {
            Self::Trees(read) => Settled::Trees(read.layout.clone()),
            Self::Spans(read) => Settled::Spans(read.layout.clone()),
        }
    }

    pub fn kind(&self) -> Kind {
        if let Self::Spans(read) = self { read.kind() } else { Kind::Dependencies }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Trees(read) => read.size,
            Self::Spans(read) => read.size,
        }
    }
}

impl Settled {
    fn encoding(&self) -> &str {
        match self {
            Self::Trees(layout) => &layout.encoding,
            Self::Spans(layout) => &layout.encoding,
        }
    }
}

/// Works out what a file holds and how it is laid out, as far as `choices` do not say, and reads it.
pub fn read_any(file: &InputFile, choices: &Choices, side: Side<'_>, limits: &Limits) -> Result<Content, Refusal> {
    read_among(file, choices, side, limits, &Spent::default())
}

/// The same for one of several files, which share the limits on a comparison.
pub fn read_among(
    file: &InputFile,
    choices: &Choices,
    side: Side<'_>,
    limits: &Limits,
    spent: &Spent,
) -> Result<Content, Refusal> {
    let bytes = file.unpack(limits)?;
    let decoded = decode::decode(&file.name, &bytes, choices.encoding.as_deref(), limits)?;
    if let Some(format) = span_format(&decoded.text) {
        return read_spans(&file.name, &decoded, format, limits, spent).map(Content::Spans);
    }
    let read = || {
        let transcript = as_table(&file.name, &decoded, choices)?;
        let table = transcript.as_ref().unwrap_or(&decoded);
        let layout = settle(&file.name, table, choices, side)?;
        spent.on_table(&file.name, &table.text, side.gold(), limits)?;
        let read = read::read(&file.name, table, layout, side, limits).map_err(|refusal| {
            let may_be_avoided = side.gold().is_some() && choices.on_mismatch == OnMismatch::Refuse;
            let is_of_a_row = refusal.kind == RefusalKind::Malformed && refusal.line > 1;
            if may_be_avoided && is_of_a_row { refusal.offering_on_mismatch() } else { refusal }
        })?;
        counts::check_trees(&file.name, &read.treebank, limits)?;
        check_breaks(&file.name, &read, side)?;
        Ok(Content::Trees(Box::new(read)))
    };
    read().map_err(|refusal: Refusal| refusal.quoting(&decoded.text))
}

fn read_spans(
    file: &str,
    decoded: &Decoded<'_>,
    format: SpanFormat,
    limits: &Limits,
    spent: &Spent,
) -> Result<SpanRead, Refusal> {
    spent.on_spans(file, &decoded.text, limits)?;
    let read = spans::read(file, decoded, format, limits)?;
    spent.on_span_sentences(file, read.sentences.len(), limits)?;
    counts::check_spans(file, &read.sentences, limits)?;
    Ok(read)
}

fn span_format(text: &str) -> Option<SpanFormat> {
    // JSON may quote phrase trees or roles in its strings.
    if notation::recognise(text) == Notation::Json { None } else { spans::detect(text) }
}

/// A transcript of a text whose trees are not written as a table.
fn as_table(file: &str, decoded: &Decoded<'_>, choices: &Choices) -> Result<Option<Decoded<'static>>, Refusal> {
    match foreign::unread(file, &decoded.text) {
        Some(refusal) if choices.columns.is_none() => Err(refusal),
        _ => notation::transcribe(
            file,
            decoded,
            notation::recognise(&decoded.text),
            choices.on_mismatch,
            notation::EDITION,
        ),
    }
}

fn settle(file: &str, table: &Decoded<'_>, choices: &Choices, side: Side<'_>) -> Result<Layout, Refusal> {
    detect::detect(file, table, choices, side).unwrap_or_else(|| Err(foreign::no_table(file, &table.text)))
}

/// Sentences that were cut as gold's are must have gold's words and be trees to the end, and not only in the sample.
fn check_breaks(file: &str, read: &Read, side: Side<'_>) -> Result<(), Refusal> {
    let Some(gold) = side.gold().filter(|_| !read.layout.sentence_lengths.is_empty()) else { return Ok(()) };
    match read.warnings.iter().find(|warning| warning.code.is_about_a_tree()) {
        Some(warning) => Err(detect::no_breaks(file, warning.line)),
        None if gold.sentences().eq(read.treebank.sentences()) => Ok(()),
        None => Err(detect::no_breaks(file, 1)),
    }
}

/// Reads a file that must hold dependency trees.
pub fn read_treebank(file: &InputFile, choices: &Choices, side: Side<'_>, limits: &Limits) -> Result<Read, Refusal> {
    read_any(file, choices, side, limits)?.into_trees(&file.name)
}

/// Reads a file that was accepted before. The limits applied then, and do not now.
pub fn read_settled(file: &InputFile, settled: Settled) -> Result<Content, Refusal> {
    let limits = Limits::widest();
    let bytes = file.unpack(&limits)?;
    let decoded = decode::decode(&file.name, &bytes, Some(settled.encoding()), &limits)?;
    Ok(match settled {
        Settled::Trees(layout) => {
            let transcript =
                notation::transcribe(&file.name, &decoded, layout.notation, layout.on_mismatch, layout.edition)?;
            Content::Trees(Box::new(read::read(
                &file.name,
                transcript.as_ref().unwrap_or(&decoded),
                layout,
                // It was accepted once, and a try in the editor may have no heads.
                Side::Words,
                &limits,
            )?))
        }
        Settled::Spans(layout) => Content::Spans(spans::read(&file.name, &decoded, layout.spans, &limits)?),
    })
}

/// The first rows of a file, with how they would be read or the reason why they cannot be.
pub struct Preview {
    pub kind: Kind,
    pub rows: Vec<Vec<String>>,
    pub settled: Result<Settled, Refusal>,
}

pub fn preview(file: &InputFile, choices: &Choices, side: Side<'_>, limits: &Limits) -> Result<Preview, Refusal> {
    let bytes = file.unpack(limits)?;
    let decoded = decode::decode(&file.name, &bytes, choices.encoding.as_deref(), limits)?;
    if let Some(format) = span_format(&decoded.text) {
        // A preview may be of a file's start alone, whose last sentence is then cut short.
        let usual = if format == SpanFormat::Penn { Kind::Phrases } else { Kind::Roles };
        let kind =
            read_spans(&file.name, &decoded, format, limits, &Spent::default()).map_or(usual, |read| read.kind());
        let layout = SpanLayout { spans: format, encoding: decoded.encoding.to_owned() };
        return Ok(Preview { kind, rows: Vec::new(), settled: Ok(Settled::Spans(layout)) });
    }
    let transcript = as_table(&file.name, &decoded, choices).map_err(|refusal| refusal.quoting(&decoded.text))?;
    let table = transcript.as_ref().unwrap_or(&decoded);
    let layout = settle(&file.name, table, choices, side).map_err(|refusal| refusal.quoting(&decoded.text));
    let rows = detect::first_rows(table, layout.as_ref().map_or(choices.separator, |layout| Some(layout.separator)));
    Ok(Preview { kind: Kind::Dependencies, rows, settled: layout.map(Settled::Trees) })
}

/// Reads a file that must hold roles.
pub fn read_roles(file: &InputFile, limits: &Limits) -> Result<SpanRead, Refusal> {
    let bytes = file.unpack(limits)?;
    let decoded = decode::decode(&file.name, &bytes, None, limits)?;
    let format = span_format(&decoded.text).filter(|&format| format != SpanFormat::Penn);
    if format.is_none()
        && let Some(refusal) = foreign::no_roles(&file.name, &decoded.text)
    {
        return Err(refusal);
    }
    read_spans(&file.name, &decoded, format.unwrap_or(SpanFormat::Props), limits, &Spent::default())
}

/// Whether a file is a corpus of words and roles rather than a dependency treebank.
pub fn is_role_corpus(file: &InputFile, limits: &Limits) -> Result<bool, Refusal> {
    Ok(matches!(
        spans::detect(&read_text(file, limits)?),
        Some(SpanFormat::Conll2012 | SpanFormat::Conll2005 | SpanFormat::PropBank)
    ))
}

/// Whether a file is running text. It is not if it reads as well-formed trees, or is a damaged table or notation.
pub fn is_running_text(file: &InputFile, limits: &Limits) -> bool {
    let Ok(bytes) = file.unpack(limits) else { return false };
    let Ok(decoded) = decode::decode(&file.name, &bytes, None, limits) else { return false };
    if decoded.encoding == decode::WORKBOOK || text::has_rows_of_a_table(&decoded.text) {
        return false;
    }
    match read_any(file, &Choices::default(), Side::System { gold: None }, limits) {
        Ok(Content::Trees(read)) => {
            !read.treebank.has_labels() && read.treebank.word_count() < 3
                || read.treebank.sentences().all(|words| !is_well_formed(&read.treebank.heads[words]))
        }
        Ok(Content::Spans(_)) => false,
        Err(_) => notation::recognise(&decoded.text) != Notation::Json,
    }
}

pub fn read_text(file: &InputFile, limits: &Limits) -> Result<String, Refusal> {
    read_text_as(file, None, limits)
}

pub fn read_text_as(file: &InputFile, encoding: Option<&str>, limits: &Limits) -> Result<String, Refusal> {
    Ok(decode::decode(&file.name, &file.unpack(limits)?, encoding, limits)?.text.into_owned())
}

/// The text of a refusal's line, for one that was found after the file had been read.
pub fn quote(refusal: Refusal, file: &InputFile, settled: &Settled) -> Refusal {
    let limits = Limits::widest();
    let Ok(bytes) = file.unpack(&limits) else { return refusal };
    match decode::decode(&file.name, &bytes, Some(settled.encoding()), &limits) {
        Ok(decoded) => refusal.quoting(&decoded.text),
        Err(_) => refusal,
    }
}
