//! Settles a table's layout from its first rows.
//!
//! It lists the possible readings, and holds each against what must be true: its words are gold's, its heads make trees,
//! the word labelled root is the root, and its labels are labels. No score has a part in it. A reading that the file
//! names, or a standard one, stands unless it fails. Otherwise one must fit clearly best, or the file is refused.

mod columns;
mod inferred;
mod named;
mod sample;
mod trees;

use self::columns::Columns;
use self::sample::Sample;
use self::trees::{Trees, Verdict};
use super::Side;
use super::decode::Decoded;
use super::layout::{Choices, ColumnsFrom, Field, Layout, Notation, Separator, spell};
use super::numbering::Counting;
use crate::corpus::{Choice, Refusal, RefusalKind, counted, excerpt};

const NAME_COLUMNS: &str =
    "Name the columns in order, as in --columns id,form,upos,head,deprel, with _ for one to ignore.";

/// What each of a table's columns might mean.
#[derive(Clone)]
struct Proposal {
    format: &'static str,
    fields: Vec<Field>,
    ragged: bool,
    source: ColumnsFrom,
}

enum Doubt {
    Lacks(&'static str),
    NoBreaks,
    NoTrees,
    /// What is in doubt, and the columns under each reading.
    Columns(&'static str, Vec<Vec<Field>>),
    Countings(Vec<Counting>),
}

type Attempt = Result<(Proposal, Trees), Doubt>;

fn position(fields: &[Field], field: Field) -> Option<usize> {
    fields.iter().position(|&candidate| candidate == field)
}

/// `None` if no line looks like a row of a table.
pub fn detect(file: &str, decoded: &Decoded<'_>, choices: &Choices, side: Side<'_>) -> Option<Result<Layout, Refusal>> {
    let mut first_refusal = None;
    for sample in samples(decoded, choices.separator) {
        let columns = Columns::new(&sample, side.gold(), choices.counting);
        // In JSON and in Stanford's notation, names say what the columns are.
        let named =
            choices.columns.as_deref().filter(|_| matches!(decoded.notation, Notation::Table | Notation::Markdown));
        let reading = match named {
            Some(fields) => read_as_named(&columns, fields),
            None => guess_reading(&columns, side),
        };
        let refusal = match reading {
            Ok((proposal, trees)) => return Some(Ok(layout(&sample, decoded, proposal, trees, choices, side))),
            Err(doubt) => refuse(file, decoded.line(sample.rows[0].line), &sample, doubt),
        };
        if refusal.kind != RefusalKind::Malformed {
            return Some(Err(refusal));
        }
        first_refusal.get_or_insert(refusal);
    }
    first_refusal.map(Err)
}

/// The separators under which a fair share of lines look like rows, likeliest first.
fn samples<'a>(decoded: &'a Decoded<'_>, chosen: Option<Separator>) -> impl Iterator<Item = Sample<'a>> {
    let only = if decoded.has_bare_cells() { Some(Separator::Tab) } else { chosen };
    let separators = Separator::ALL.into_iter().filter(move |&separator| only.is_none_or(|only| only == separator));
    separators.filter_map(|separator| Sample::take(&decoded.text, separator, decoded.has_bare_cells()))
}

fn read_as_named(columns: &Columns<'_>, fields: &[Field]) -> Attempt {
    let width = columns.sample.width;
    if fields.iter().skip(width).any(|field| matches!(field, Field::Form | Field::Head)) {
        return Err(Doubt::Lacks("that many columns"));
    }
    let fields: Vec<Field> = fields.iter().copied().take(width).collect();
    let trees = trees::judge(columns, &fields, true).into_trees()?;
    Ok((Proposal { format: "Table", ragged: fields.len() < width, fields, source: ColumnsFrom::User }, trees))
}

fn guess_reading(columns: &Columns<'_>, side: Side<'_>) -> Attempt {
    // A named reading whose trees are poor, but whose other columns bear it out, may be a poor parser's.
    let mut fallback = None;
    let mut rivalled = None;
    for proposal in
        named::proposals(columns, side).into_iter().filter(|proposal| named::has_words_and_labels(columns, proposal))
    {
        let presumes_conll = proposal.source != ColumnsFrom::Header || columns.sample.declared.is_some();
        let verdict = trees::judge(columns, &proposal.fields, presumes_conll);
        match &verdict {
            Verdict::Fits(trees) if let Some(rival) = named::rival(columns, &proposal, trees) => {
                if proposal.source == ColumnsFrom::Header {
                    rivalled = Some((proposal.fields, rival));
                }
            }
            Verdict::Fits(_) | Verdict::Doubtful(Doubt::Countings(_)) => return Ok((proposal, verdict.into_trees()?)),
            _ => {
                fallback.get_or_insert((proposal, verdict));
            }
        }
    }
    let inferred = inferred::infer(columns);
    // Inference offers the columns with their own labels, where it finds both.
    if let Some((named, rival)) = rivalled.filter(|_| !matches!(inferred, Err(Doubt::Columns(..)))) {
        let mut other: Vec<Field> =
            named.iter().map(|&field| if field == Field::Head { Field::Ignored } else { field }).collect();
        other[rival] = Field::Head;
        return Err(Doubt::Columns("heads", vec![named, other]));
    }
    match (inferred, fallback) {
        (Ok((proposal, trees)), fallback) if trees.are_sound() || fallback.is_none() => Ok((proposal, trees)),
        (Err(doubt @ Doubt::Columns(..)), _) | (Err(doubt), None) => Err(doubt),
        (_, fallback) => {
            let (proposal, verdict) = fallback.ok_or(Doubt::NoTrees)?;
            Ok((proposal, verdict.into_trees()?))
        }
    }
}

fn layout(
    sample: &Sample<'_>,
    decoded: &Decoded<'_>,
    Proposal { format, mut fields, ragged, source }: Proposal,
    trees: Trees,
    choices: &Choices,
    side: Side<'_>,
) -> Layout {
    if let Some(id) = position(&fields, Field::Id).filter(|_| !trees.uses_ids) {
        fields[id] = Field::Ignored;
    }
    let cut_as = side.gold().filter(|_| trees.is_cut_as_gold);
    Layout {
        format: decoded.format.unwrap_or(format).to_owned(),
        encoding: decoded.encoding.to_owned(),
        separator: sample.separator,
        quoted: sample.quoted,
        skip: sample.skip,
        header: sample.header.is_some(),
        columns: fields,
        ragged,
        numbering: trees.numbering,
        source,
        notation: decoded.notation,
        edition: super::notation::EDITION,
        sentence_lengths: cut_as.iter().flat_map(|gold| gold.sentences()).map(|words| words.len()).collect(),
        drops_white_space: true,
        on_mismatch: choices.on_mismatch,
    }
}

pub fn no_breaks(file: &str, line: usize) -> Refusal {
    Refusal::new(
        file,
        line,
        "the heads count anew in each sentence, but nothing shows where a sentence ends",
        "Put a blank line between sentences, or add a column of word ids or of sentence numbers.",
    )
}

fn refuse(file: &str, line: usize, sample: &Sample<'_>, doubt: Doubt) -> Refusal {
    let table = format!(
        "the table, read as {} with {}s between them,",
        counted(sample.width, "column"),
        sample.separator.name()
    );
    match doubt {
        Doubt::Lacks(what) => Refusal::new(file, line, format!("{table} lacks {what}"), NAME_COLUMNS).about_reading(),
        Doubt::NoBreaks => no_breaks(file, line),
        Doubt::NoTrees => {
            let cause = format!("{table} has no heads that make trees, with any word that is labelled root at the top");
            Refusal::new(file, line, cause, NAME_COLUMNS)
                .about_reading()
                .also_advising("Say what the heads count from with --counting from-one or --counting from-zero.")
        }
        Doubt::Columns(what, readings) => {
            let readings: Box<[String]> = readings.iter().map(|fields| spell(fields)).collect();
            let advice = format!("Choose one: --columns {}", readings.join(" or --columns "));
            Refusal::new(file, line, format!("more than one column could hold the {what}"), advice)
                .about_reading()
                .of_kind(RefusalKind::Ambiguous(readings))
        }
        Doubt::Countings(countings) => {
            let names: Vec<&str> = countings.iter().map(|counting| counting.name()).collect();
            let advice = format!("Choose one: --counting {}", names.join(" or --counting "));
            Refusal::new(
                file,
                line,
                "the heads can be counted in more than one way, which give different trees",
                advice,
            )
            .about_reading()
            .of_kind(RefusalKind::Ambiguous(Box::default()))
        }
    }
}

/// The first few rows of words, to show beside the columns' meanings.
pub fn first_rows(decoded: &Decoded<'_>, separator: Option<Separator>) -> Vec<Vec<String>> {
    const ROWS: usize = 6;
    const COLUMNS: usize = 40;
    let Some(sample) = samples(decoded, separator).next() else { return Vec::new() };
    let cells =
        |row: &sample::Row<'_>| (0..sample.width.min(COLUMNS)).map(|column| excerpt(row.cell(column))).collect();
    sample.rows.iter().take(ROWS).map(cells).collect()
}
