//! The readings that have a name: CoNLL-U Plus's declaration, a header row, and the standard formats.

use super::columns::Columns;
use super::trees::{self, Trees, Verdict};
use super::{Doubt, Proposal, position};
use crate::formats::Side;
use crate::formats::layout::{ColumnsFrom, Field, STANDARDS, Standard};

/// A format with this many columns does not match a table's shape by chance, and may hold a second tree of its own.
const WIDE: usize = 10;

/// The likeliest first.
pub fn proposals(columns: &Columns<'_>, side: Side<'_>) -> Vec<Proposal> {
    declared(columns).into_iter().chain(by_header(columns)).chain(standard(columns, side)).collect()
}

fn is_wide_standard(proposal: &Proposal) -> bool {
    proposal.source != ColumnsFrom::Header && proposal.fields.len() >= WIDE
}

/// Whether no other column has a better claim to be the words or the labels.
pub fn has_words_and_labels(columns: &Columns<'_>, proposal: &Proposal) -> bool {
    let sample = columns.sample;
    let fields = &proposal.fields;
    let Some(form) = position(fields, Field::Form) else { return false };
    let label = position(fields, Field::Deprel);
    if sample.declared.is_some() && proposal.source == ColumnsFrom::Header {
        return true;
    }
    let is_trusted = is_wide_standard(proposal) || proposal.source == ColumnsFrom::Header;
    let has_words = match columns.gold_words() {
        Some(best) => columns.spells_gold(best) <= columns.spells_gold(form) + if is_trusted { 0.2 } else { 0.0 },
        None => sample.share(form, |cell| cell.contains('.') && cell.parse::<f64>().is_ok()) < 0.5,
    };
    if !has_words || label.is_some_and(|label| sample.is_numeric(label)) {
        return false;
    } else if is_wide_standard(proposal) && label.is_some_and(|label| columns.has_known_labels(label)) {
        return true;
    }
    let is_other = |&other: &usize| other != form && label.is_none_or(|label| !sample.are_equal(label, other));
    let mut others = columns.known_labels().into_iter().filter(is_other);
    if is_wide_standard(proposal) {
        // The labels of a format's second tree are no sign that its first is in the wrong place.
        let has_second_tree = position(fields, Field::Head).is_some_and(|head| sample.is_numeric(head - 1))
            || position(fields, Field::Head)
                .is_some_and(|head| (1..=2).any(|further| sample.is_numeric(head + further)));
        has_second_tree || !others.any(|other| columns.has_root_label(other))
    } else {
        others.next().is_none()
    }
}

/// Another column that makes other trees, such as `pred_head` beside `head`. The user must then choose.
pub fn rival(columns: &Columns<'_>, proposal: &Proposal, proposed: &Trees) -> Option<usize> {
    if is_wide_standard(proposal) || columns.sample.declared.is_some() {
        return None;
    }
    let is_named_head = |column: usize| {
        let name = columns.sample.header.as_ref().and_then(|header| header.get(column));
        name.is_some_and(|name| name.to_lowercase().contains("head"))
    };
    let makes_other_trees = |&column: &usize| {
        let is_kept = |field: Field| matches!(field, Field::Id | Field::Sentence);
        let mut fields: Vec<Field> =
            proposal.fields.iter().map(|&field| if is_kept(field) { field } else { Field::Ignored }).collect();
        fields.resize(columns.sample.width, Field::Ignored);
        fields[column] = Field::Head;
        match trees::judge(columns, &fields, false) {
            Verdict::Fits(other) => other.heads != proposed.heads,
            Verdict::Poor(_) | Verdict::Doubtful(Doubt::Countings(_)) => is_named_head(column),
            Verdict::Doubtful(_) => false,
        }
    };
    columns.free_numbers(&proposal.fields).into_iter().find(makes_other_trees)
}

/// A lone tag column is universal or language-specific according to what it holds.
fn settle_tags(columns: &Columns<'_>, fields: &mut [Field]) {
    if !fields.contains(&Field::Upos)
        && let Some(tags) =
            (0..fields.len()).find(|&column| fields[column] == Field::Xpos && columns.is_universal_tags(column))
    {
        fields[tags] = Field::Upos;
    }
}

fn ignore_repeats(fields: &mut [Field]) {
    for column in 0..fields.len() {
        if fields[..column].contains(&fields[column]) {
            fields[column] = Field::Ignored;
        }
    }
}

fn declared(columns: &Columns<'_>) -> Option<Proposal> {
    let names = columns.sample.declared?.trim_matches(|c: char| !c.is_alphanumeric()).split_whitespace();
    let standard = |name: &str| Field::named(name).filter(|field| field.name().eq_ignore_ascii_case(name));
    let mut fields: Vec<Field> = names.map(|name| standard(name).unwrap_or(Field::Ignored)).collect();
    ignore_repeats(&mut fields);
    fields.contains(&Field::Head).then_some(Proposal {
        format: "CoNLL-U Plus",
        fields,
        ragged: false,
        source: ColumnsFrom::Header,
    })
}

fn by_header(columns: &Columns<'_>) -> Option<Proposal> {
    let sample = columns.sample;
    let header = columns.sample.header.as_ref()?;
    let field = |column: usize| match header.get(column).and_then(|name| Field::named(name)).unwrap_or(Field::Ignored) {
        // spaCy's `head` is often the head's text, and its `idx` is a character offset.
        Field::Head if !sample.is_numeric(column) => Field::Ignored,
        Field::Id if !sample.counts_words(column) => Field::Ignored,
        field => field,
    };
    let mut fields: Vec<Field> = (0..sample.width).map(field).collect();
    settle_tags(columns, &mut fields);
    let count = |field: Field| fields.iter().filter(|&&candidate| candidate == field).count();
    if count(Field::Head) == 0 || count(Field::Form) != 1 || count(Field::Deprel) > 1 {
        return None;
    }
    // Of a row index and a word id, the id is the one that starts again, or else the later one.
    let ids = (0..fields.len()).filter(|&column| fields[column] == Field::Id);
    if let Some(id) = ids.max_by_key(|&column| !sample.counts_rows(column)) {
        fields.iter_mut().filter(|field| **field == Field::Id).for_each(|field| *field = Field::Ignored);
        fields[id] = Field::Id;
    }
    ignore_repeats(&mut fields);
    if position(&fields, Field::Sentence).is_none_or(|column| sample.is_constant(column))
        && let Some(column) = columns.sentence_column(&fields)
    {
        fields.iter_mut().filter(|field| **field == Field::Sentence).for_each(|field| *field = Field::Ignored);
        fields[column] = Field::Sentence;
        trees::check_sentence_column(columns, &mut fields);
    }
    Some(Proposal { format: "Table with a header", fields, ragged: false, source: ColumnsFrom::Header })
}

/// The standard formats whose shape the table has.
fn standard(columns: &Columns<'_>, side: Side<'_>) -> Vec<Proposal> {
    const PHEAD: usize = 9;
    const CONLLX_PHEAD: usize = 8;
    let sample = columns.sample;
    // A header that names other columns than CoNLL's is not CoNLL, whatever its width.
    if sample.header.as_ref().is_some_and(|names| !names.iter().any(|name| name.eq_ignore_ascii_case("phead"))) {
        return Vec::new();
    }
    // A spreadsheet pads rows with empty cells.
    let is_filled = |&column: &usize| sample.values(column).any(|cell| !cell.trim().is_empty());
    let filled = (0..sample.width).rfind(is_filled).map_or(0, |last| last + 1);
    let has_predictions = sample.is_numeric(PHEAD);
    let has_width = |standard: &&Standard| match standard.key {
        "conllu" => sample.width >= WIDE && !sample.is_numeric(CONLLX_PHEAD),
        "conll2009" if has_predictions => filled >= 11 && matches!(side, Side::Gold | Side::Words),
        "conll2009" => filled >= 11 && sample.is_blank(PHEAD),
        "conll2009-predicted" => filled >= 10 && sample.width >= 12 && has_predictions,
        _ => standard.widths.contains(&filled),
    };
    let propose = |standard: &Standard| {
        let mut fields = standard.fields();
        let ragged = if standard.key == "conllu" { filled > WIDE } else { *standard.widths.end() == usize::MAX };
        if !ragged && standard.key != "conllu" {
            fields.resize(filled, Field::Ignored);
        }
        let has_ids = if fields.len() >= WIDE { sample.is_numeric(0) } else { sample.counts_words(0) };
        let head = position(&fields, Field::Head)?;
        let is_unparsed = matches!(side, Side::Words) && standard.key == "conllu" && sample.is_blank(head);
        if has_ids != fields.contains(&Field::Id) || !(sample.is_numeric(head) || is_unparsed) {
            return None;
        }
        if fields.len() < WIDE && position(&fields, Field::Xpos).is_some_and(|tags| sample.is_numeric(tags)) {
            return None;
        }
        settle_tags(columns, &mut fields);
        let mut source = ColumnsFrom::Standard;
        if standard.key == "conll2009-predicted" {
            // A system that predicts no lemmas, tags or features was given them, one column to the left.
            for column in [3, 5, 7].into_iter().filter(|&column| sample.is_blank(column)) {
                fields.swap(column - 1, column);
            }
            source = ColumnsFrom::Predicted;
        }
        Some(Proposal { format: standard.name, fields, ragged, source })
    };
    STANDARDS.iter().filter(has_width).filter_map(propose).collect()
}
