//! Reads semantic roles from CoNLL-2012 corpora, PropBank's release and CoNLL-2005's files, with words or without.

use super::cells;
use super::counts::check_read_so_far;
use super::layout::SpanFormat;
use super::limits::Limits;
use crate::corpus::{Argument, Phrase, PhraseTree, Proposition, Refusal, RoleSentence, counted, excerpt, spelling};

/// Columns of a CoNLL-2012 line, from 0. One column for each predicate follows, then coreference.
const WORD: usize = 3;
const TAG: usize = 4;
const PARSE: usize = 5;
const LEMMA: usize = 6;
const SENSE: usize = 7;
const FIRST_ROLE: usize = 11;
/// PropBank's release has no columns between the sense and the roles, and none after them.
const FIRST_RELEASE_ROLE: usize = 8;
/// Labels of the bracket around a whole tree.
const TOPS: [&str; 5] = ["", "TOP", "ROOT", "S1", "VROOT"];
/// Keeps one endless line from filling memory.
const MOST_COLUMNS: usize = 100_000;

const LAYOUT_ADVICE: &str =
    "Give a CoNLL-2012 corpus, or a props file: the predicate's lemma or '-', then a column for each predicate.";
const BRACKET_ADVICE: &str = "A span opens as '(ARG0*', goes on as '*' and closes as '*)'.";

struct Row<'a> {
    line: usize,
    cells: Vec<&'a str>,
}

/// A word that a row marks as a predicate.
struct Predicate<'a> {
    word: usize,
    lemma: &'a str,
    sense: Option<&'a str>,
}

/// The first lines with anything on them, as cells.
fn first_rows(text: &str, count: usize) -> impl Iterator<Item = Vec<&str>> {
    let lines = cells::lines(text).filter(|line| !line.starts_with('#') && !line.trim().is_empty());
    lines.take(count).map(|line| line.split_ascii_whitespace().take(cells::MOST_CELLS).collect())
}

fn is_bracket_cell(cell: &str) -> bool {
    cell.split_once('*').is_some_and(|(opening, closing)| {
        (opening.is_empty() || opening.starts_with('(')) && (closing.is_empty() || closing.ends_with(')'))
    })
}

/// Whether an early row has a CoNLL-2012 word number and bracket cells where that layout has them.
pub fn is_corpus(text: &str) -> bool {
    first_rows(text, 20).any(|cells| {
        cells.len() >= FIRST_ROLE
            && cells[2].parse::<usize>().is_ok()
            && (is_bracket_cell(cells[PARSE]) || cells[PARSE] == "-")
            && (cells[PARSE].contains('(') || cells[FIRST_ROLE - 1..].iter().any(|cell| is_bracket_cell(cell)))
    })
}

/// Whether the early rows begin as CoNLL-2012's do, and have nothing but bracket cells after the sense.
pub fn is_release(text: &str) -> bool {
    let fits = |cells: &Vec<&str>| {
        cells.len() >= FIRST_RELEASE_ROLE
            && cells[1..WORD].iter().all(|cell| cell.parse::<usize>().is_ok())
            && (is_bracket_cell(cells[PARSE]) || cells[PARSE] == "-")
            && cells[FIRST_RELEASE_ROLE..].iter().all(|cell| is_bracket_cell(cell))
    };
    let (fitting, others): (Vec<_>, Vec<_>) = first_rows(text, 100).partition(fits);
    let has_span = |cells: &Vec<&str>| cells[PARSE..].iter().any(|cell| cell.starts_with('(') && is_bracket_cell(cell));
    fitting.len() > others.len() && fitting.iter().any(has_span)
}

/// Whether most of the early rows are a lemma or `-`, and then only bracket cells.
pub fn is_props(text: &str) -> bool {
    let fits = |cells: Vec<&str>| match cells.as_slice() {
        [only] => *only == "-",
        _ => cells.iter().skip(1).all(|cell| is_bracket_cell(cell)),
    };
    let (fitting, others): (Vec<bool>, Vec<bool>) = first_rows(text, 100).map(fits).partition(|&fits| fits);
    fitting.len() > others.len()
}

/// The column before a row's closing run of bracket cells, unless that is its first.
fn lemma_column(cells: &[&str]) -> Option<usize> {
    cells.iter().rposition(|cell| !is_bracket_cell(cell)).filter(|&column| column > 0)
}

/// Whether the early rows are a word and whatever else, and then a row of props.
pub fn has_words_and_props(text: &str) -> bool {
    let mut rows = 0;
    let mut plain = 0;
    let mut has_verb = false;
    for cells in first_rows(text, 200) {
        rows += 1;
        let Some(column) = lemma_column(&cells) else { continue };
        plain += usize::from(cells[column] == "-" && cells::integer(cells[0]).is_none());
        has_verb |= cells[column + 1..].iter().any(|cell| cell.starts_with("(V*"));
    }
    has_verb && 2 * plain >= rows
}

/// Tells rows, even damaged ones, from comments and a program's log.
fn could_be_row(cells: &[&str], format: SpanFormat) -> bool {
    let ends_as_row = cells.last().is_some_and(|last| *last == "-" || is_bracket_cell(last));
    match format {
        SpanFormat::Conll2012 | SpanFormat::PropBank if cells.get(2).is_some_and(|id| id.parse::<usize>().is_ok()) => {
            !cells[0].starts_with('#') || cells.len() >= FIRST_ROLE
        }
        _ if cells[0].starts_with('#') => cells[0] == "#" && cells.len() > 1 && ends_as_row,
        _ => ends_as_row || cells[0] == "-" || cells.iter().any(|cell| cell.contains('*')),
    }
}

/// Reads any of the layouts, and notes the lines that are no data in `skipped`.
pub fn read(
    file: &str,
    text: &str,
    format: SpanFormat,
    limits: &Limits,
    skipped: &mut Vec<usize>,
) -> Result<Vec<RoleSentence>, Refusal> {
    let mut sentences = Vec::new();
    let is_corpus = matches!(format, SpanFormat::Conll2012 | SpanFormat::PropBank);
    let mut rows: Vec<Row<'_>> = Vec::new();
    for (line, text) in (1..).zip(cells::lines(text).chain([""])) {
        let mut cells: Vec<&str> = text.split_ascii_whitespace().take(MOST_COLUMNS).collect();
        // Without word numbers, a comment may be all that stands between two sentences.
        if text.starts_with('#') && !could_be_row(&cells, format) {
            if is_corpus {
                continue;
            }
            cells.clear();
        }
        // Word numbers show a break that has no blank line.
        let restarts = is_corpus && cells.get(2) == Some(&"0");
        if (cells.is_empty() || restarts) && !rows.is_empty() {
            check_widths(file, &rows)?;
            sentences.push(match format {
                SpanFormat::Conll2012 => corpus_sentence(file, &rows, limits.bracket_depth)?,
                SpanFormat::PropBank => release_sentence(file, &rows, limits.bracket_depth)?,
                SpanFormat::Conll2005 => worded_sentence(file, &rows, limits.bracket_depth)?,
                _ => props_sentence(file, &rows, 0)?,
            });
            check_read_so_far(file, rows[0].line, sentences.len(), limits)?;
            rows.clear();
        }
        match cells.len() {
            0 => {}
            _ if rows.is_empty() && !could_be_row(&cells, format) => skipped.push(line),
            _ if rows.len() >= limits.sentence_words => return Err(limits.sentence_too_long(file, rows[0].line)),
            _ => rows.push(Row { line, cells }),
        }
    }
    if sentences.is_empty() {
        return Err(Refusal::new(file, 1, "the file holds no sentences", LAYOUT_ADVICE));
    }
    Ok(sentences)
}

fn check_widths(file: &str, rows: &[Row<'_>]) -> Result<(), Refusal> {
    let width = rows[0].cells.len();
    match rows.iter().find(|row| row.cells.len() != width) {
        Some(row) => {
            let cause =
                format!("this line has {}, but its sentence began with {width}", counted(row.cells.len(), "column"));
            Err(Refusal::new(file, row.line, cause, LAYOUT_ADVICE))
        }
        None => Ok(()),
    }
}

/// The props begin with the column `lemma`.
fn props_sentence(file: &str, rows: &[Row<'_>], lemma: usize) -> Result<RoleSentence, Refusal> {
    let predicates = rows
        .iter()
        .enumerate()
        .map(|(word, row)| Predicate { word, lemma: row.cells[lemma], sense: None })
        .filter(|predicate| predicate.lemma != "-");
    Ok(RoleSentence {
        line: rows[0].line,
        words: vec!["_".to_owned(); rows.len()],
        tags: vec!["_".to_owned(); rows.len()],
        phrases: None,
        propositions: propositions(file, rows, predicates.collect(), lemma + 1..rows[0].cells.len())?,
    })
}

/// The shared task's files differ in what stands between the word and the props, so tags and the tree go by their looks.
fn worded_sentence(file: &str, rows: &[Row<'_>], deepest: usize) -> Result<RoleSentence, Refusal> {
    let first = &rows[0].cells;
    let lemma = lemma_column(first).ok_or_else(|| {
        Refusal::new(file, rows[0].line, "this line has no lemma or '-' after its word", LAYOUT_ADVICE)
    })?;
    let is_tag = |column: &usize| {
        let cell = first[*column];
        !is_bracket_cell(cell) && cell != "-" && !cell.bytes().all(|byte| byte.is_ascii_digit())
    };
    let is_tree = |column: &usize| first[*column].split(['(', '*']).nth(1).is_some_and(|top| TOPS[1..].contains(&top));
    let tag = (1..lemma).find(is_tag);
    Ok(RoleSentence {
        words: rows.iter().map(|row| spelling::unescape(row.cells[0]).into_owned()).collect(),
        tags: rows.iter().map(|row| tag.map_or("_", |column| row.cells[column]).to_owned()).collect(),
        phrases: (1..lemma)
            .find(is_tree)
            .map(|column| brackets(file, rows, column, deepest).map(without_top))
            .transpose()?,
        ..props_sentence(file, rows, lemma)?
    })
}

fn corpus_sentence(file: &str, rows: &[Row<'_>], deepest: usize) -> Result<RoleSentence, Refusal> {
    let first = &rows[0];
    if first.cells.len() < FIRST_ROLE {
        let cause =
            format!("this line has {}, but CoNLL-2012 has at least {FIRST_ROLE}", counted(first.cells.len(), "column"));
        return Err(Refusal::new(file, first.line, cause, LAYOUT_ADVICE));
    }
    // The closing coreference column never holds a `*`, and some corpora leave it out.
    let has_coreference = first.cells.len() > FIRST_ROLE && !first.cells[first.cells.len() - 1].contains('*');
    let columns = FIRST_ROLE..first.cells.len() - usize::from(has_coreference);
    let predicates = rows.iter().enumerate().filter(|(_, row)| row.cells[SENSE] != "-");
    let predicates =
        predicates.map(|(word, row)| Predicate { word, lemma: row.cells[LEMMA], sense: Some(row.cells[SENSE]) });
    numbered_sentence(file, rows, propositions(file, rows, predicates.collect(), columns)?, deepest)
}

/// Its sense is a whole roleset, such as `leave.11`.
fn release_sentence(file: &str, rows: &[Row<'_>], deepest: usize) -> Result<RoleSentence, Refusal> {
    let width = rows[0].cells.len();
    if width < FIRST_RELEASE_ROLE {
        let cause =
            format!("this line has {}, but PropBank's have at least {FIRST_RELEASE_ROLE}", counted(width, "column"));
        return Err(Refusal::new(file, rows[0].line, cause, LAYOUT_ADVICE));
    }
    let mut predicates = Vec::new();
    for (word, row) in rows.iter().enumerate().filter(|(_, row)| row.cells[SENSE] != "-") {
        let (lemma, sense) = row.cells[SENSE].rsplit_once('.').unwrap_or((row.cells[LEMMA], row.cells[SENSE]));
        predicates.push(Predicate { word, lemma, sense: Some(sense) });
    }
    // A sentence without a predicate may keep one column with no span in it.
    let is_idle = predicates.is_empty() && rows.iter().all(|row| row.cells[FIRST_RELEASE_ROLE..] == ["*"]);
    let columns = FIRST_RELEASE_ROLE..width - usize::from(is_idle);
    numbered_sentence(file, rows, propositions(file, rows, predicates, columns)?, deepest)
}

fn numbered_sentence(
    file: &str,
    rows: &[Row<'_>],
    propositions: Vec<Proposition>,
    deepest: usize,
) -> Result<RoleSentence, Refusal> {
    let has_tree = rows.iter().any(|row| row.cells[PARSE].contains('('));
    Ok(RoleSentence {
        line: rows[0].line,
        words: rows.iter().map(|row| spelling::unescape(row.cells[WORD]).into_owned()).collect(),
        tags: rows.iter().map(|row| row.cells[TAG].to_owned()).collect(),
        phrases: has_tree.then(|| brackets(file, rows, PARSE, deepest).map(without_top)).transpose()?,
        propositions,
    })
}

fn propositions(
    file: &str,
    rows: &[Row<'_>],
    predicates: Vec<Predicate<'_>>,
    columns: std::ops::Range<usize>,
) -> Result<Vec<Proposition>, Refusal> {
    if predicates.len() != columns.len() {
        let predicates = counted(predicates.len(), "predicate");
        let columns = counted(columns.len(), "role column");
        return Err(Refusal::new(
            file,
            rows[0].line,
            format!("this sentence has {predicates} but {columns}"),
            LAYOUT_ADVICE,
        ));
    }
    let read = |(Predicate { word, lemma, sense }, column): (Predicate<'_>, usize)| {
        let spans = brackets(file, rows, column, usize::MAX)?;
        // OntoNotes nests a few arguments; the outer one is the one that is scored and learnt.
        let outermost = spans.into_iter().filter(|span| span.parent.is_none());
        let arguments =
            outermost.map(|span| Argument { role: span.label, start: span.start, end: span.end, confidence: None });
        Ok(Proposition {
            is_sense_guessed: false,
            predicate: word,
            lemma: lemma.to_owned(),
            sense: sense.map(str::to_owned),
            arguments: arguments.collect(),
        })
    };
    predicates.into_iter().zip(columns).map(read).collect()
}

/// A tree without the bracket that treebanks and parsers put around the whole of it.
pub(super) fn without_top(mut phrases: Vec<Phrase>) -> PhraseTree {
    while phrases.first().is_some_and(|top| TOPS.contains(&top.label.as_str())) {
        phrases.remove(0);
        for phrase in &mut phrases {
            phrase.parent = phrase.parent.and_then(|parent| parent.checked_sub(1));
        }
    }
    PhraseTree { phrases }
}

/// The spans of one column of cells such as `(S(NP*)`, in the order in which they open.
fn brackets(file: &str, rows: &[Row<'_>], column: usize, deepest: usize) -> Result<Vec<Phrase>, Refusal> {
    let mut spans: Vec<Phrase> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for (word, row) in rows.iter().enumerate() {
        let cell = row.cells[column];
        let refuse = |fault: &str| {
            Refusal::new(
                file,
                row.line,
                format!("'{}' in column {} {fault}", excerpt(cell), column + 1),
                BRACKET_ADVICE,
            )
        };
        let parts = cell.split_once('*').filter(|_| is_bracket_cell(cell));
        let (opening, closing) = parts.ok_or_else(|| refuse("is not a bracket cell"))?;
        for label in opening.split('(').skip(1) {
            if label.is_empty() {
                return Err(refuse("opens a span without a label"));
            }
            if open.len() >= deepest {
                return Err(Limits::too_deep(file, row.line, deepest));
            }
            spans.push(Phrase { label: label.to_owned(), start: word, end: word, parent: open.last().copied() });
            open.push(spans.len() - 1);
        }
        for _ in closing.matches(')') {
            let span = open.pop().ok_or_else(|| refuse("closes a span that is not open"))?;
            spans[span].end = word;
        }
    }
    match open.pop() {
        Some(span) => {
            let cause =
                format!("the {} span that opens in column {} is never closed", excerpt(&spans[span].label), column + 1);
            Err(Refusal::new(file, rows[spans[span].start].line, cause, BRACKET_ADVICE))
        }
        None => Ok(spans),
    }
}
