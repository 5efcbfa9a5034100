//! The reading of a table that names none and has no standard's shape, from what its columns hold.

use std::collections::BTreeMap;

use super::columns::{Columns, is_root_label};
use super::trees::{self, Trees, Verdict};
use super::{Attempt, Doubt, Proposal};
use crate::corpus::Head;
use crate::formats::layout::{ColumnsFrom, Field};

/// No table of words has more columns of numbers than this that are worth testing.
const MOST_CANDIDATES: usize = 16;

/// The columns of `words` and `labels`, with `head` as the heads and whatever else numbers words and sentences.
fn fields_around(columns: &Columns<'_>, head: usize, words: Option<usize>, label: Option<usize>) -> Vec<Field> {
    let mut fields = vec![Field::Ignored; columns.all().len()];
    for (column, field) in [(words, Field::Form), (label, Field::Deprel), (Some(head), Field::Head)] {
        if let Some(column) = column {
            fields[column] = field;
        }
    }
    // Of a row index and a word id, the id is the one that starts again.
    let counters =
        columns.all().filter(|&column| fields[column] == Field::Ignored && columns.sample.counts_words(column));
    if let Some(id) = counters.min_by_key(|&column| columns.distinct(column)) {
        fields[id] = Field::Id;
    }
    if let Some(sentence) = columns.sentence_column(&fields) {
        fields[sentence] = Field::Sentence;
        trees::check_sentence_column(columns, &mut fields);
    }
    fields
}

pub fn infer(columns: &Columns<'_>) -> Attempt {
    let sample = columns.sample;
    let words = columns.gold_words();
    let labels = columns.known_labels();
    let sole_label = if let [label] = *labels { Some(label) } else { None };
    let weigh = |head: usize| (head, trees::judge(columns, &fields_around(columns, head, words, sole_label), false));
    let candidates = columns.without_copies(columns.free_numbers(&[]));
    let mut verdicts: Vec<(usize, Verdict)> =
        candidates.into_iter().filter(|&column| Some(column) != words).take(MOST_CANDIDATES).map(weigh).collect();
    if verdicts.iter().all(|(_, verdict)| matches!(verdict, Verdict::Doubtful(Doubt::NoTrees))) {
        // A short file's heads may never fall. If they also count or stand still, only the labels can vouch for them.
        let others =
            columns.all().filter(|&column| Some(column) != words && sample.is_numeric(column)).take(MOST_CANDIDATES);
        let is_vouched_for = |(column, verdict): &(usize, Verdict)| {
            let is_like_ids =
                sample.is_constant(*column) || sample.counts_rows(*column) || sample.counts_every_word(*column);
            matches!(verdict, Verdict::Fits(trees) if trees.is_confirmed_by_labels() || (!is_like_ids && trees.has_one_sentence()))
        };
        verdicts.extend(others.map(weigh).filter(is_vouched_for));
    }
    let heads = best_heads(verdicts)?;
    let (_, first_trees) = &heads[0];
    let labels = if labels.is_empty() { columns_marking_roots(columns, first_trees, words) } else { labels };
    let fields = |head: usize, label: Option<&usize>| {
        let mut fields = fields_around(columns, head, words, label.copied());
        name_the_rest(columns, &mut fields, head, &labels)?;
        Ok(fields)
    };
    match (heads.as_slice(), labels.as_slice()) {
        ([(head, _)], [] | [_]) => {
            // Labels that were found by the trees are one more test of them.
            let fields = fields(*head, labels.first())?;
            let trees = trees::judge(columns, &fields, false).into_trees()?;
            Ok((
                Proposal {
                    format: "Table",
                    ragged: fields.len() < sample.width,
                    fields,
                    source: ColumnsFrom::Contents,
                },
                trees,
            ))
        }
        ([(head, _)], _) => Err(Doubt::Columns(
            "labels",
            labels.iter().map(|label| fields(*head, Some(label))).collect::<Result<_, _>>()?,
        )),
        _ => {
            // The first labels go with the first heads, and so on.
            let paired =
                heads.iter().enumerate().map(|(index, (head, _))| fields(*head, labels.get(index).or(labels.last())));
            Err(Doubt::Columns("heads", paired.collect::<Result<_, _>>()?))
        }
    }
}

/// The columns that make sound trees, or failing that plausible ones, each with trees of its own. It is never empty.
fn best_heads(verdicts: Vec<(usize, Verdict)>) -> Result<Vec<(usize, Trees)>, Doubt> {
    let mut sound = Vec::<(usize, Trees)>::new();
    let mut poor = Vec::new();
    let mut doubt = Doubt::Lacks("a column of head numbers");
    for (column, verdict) in verdicts {
        match verdict {
            Verdict::Fits(trees) if sound.iter().any(|(_, earlier)| earlier.are_same(&trees)) => {}
            Verdict::Fits(trees) => sound.push((column, trees)),
            Verdict::Poor(trees) => poor.push((column, trees)),
            Verdict::Doubtful(reason @ Doubt::Countings(_)) => return Err(reason),
            Verdict::Doubtful(reason) => doubt = reason,
        }
    }
    if !sound.is_empty() {
        Ok(sound)
    } else if !poor.is_empty() {
        Ok(poor)
    } else {
        Err(doubt)
    }
}

/// How often a value stands at a root, and how often at another word.
#[derive(Default)]
struct Occurrences {
    at_roots: usize,
    elsewhere: usize,
}

/// The columns with a value that all roots share and no other word has, as an unfamiliar scheme's labels do.
fn columns_marking_roots(columns: &Columns<'_>, trees: &Trees, words: Option<usize>) -> Vec<usize> {
    const ENOUGH_ROOTS: usize = 20;
    let roots = trees.heads.iter().filter(|&&head| head == Head::ROOT).count();
    let marks_roots = |&column: &usize| {
        let mut counts: BTreeMap<&str, Occurrences> = BTreeMap::new();
        for (cell, &head) in columns.sample.values(column).zip(&trees.heads) {
            let occurrences = counts.entry(cell).or_default();
            if head == Head::ROOT {
                occurrences.at_roots += 1;
            } else {
                occurrences.elsewhere += 1;
            }
        }
        let is_mark = |(label, &Occurrences { at_roots, elsewhere }): (&&str, &Occurrences)| {
            10 * at_roots >= 9 * roots
                && 10 * elsewhere <= at_roots
                && label.contains(|c: char| c.is_alphabetic() || c == '-')
                && (roots >= ENOUGH_ROOTS || is_root_label(label))
        };
        counts.len() > 1 && counts.iter().any(is_mark)
    };
    let is_text = |&column: &usize| {
        Some(column) != words && !columns.sample.is_numeric(column) && !columns.is_universal_tags(column)
    };
    columns.without_copies(columns.all().filter(is_text).filter(marks_roots).collect())
}

/// Gives the remaining columns of text their meanings. `labels` are all that hold labels.
fn name_the_rest(columns: &Columns<'_>, fields: &mut [Field], head: usize, labels: &[usize]) -> Result<(), Doubt> {
    let sample = columns.sample;
    let is_text = |&column: &usize| {
        fields[column] == Field::Ignored
            && !labels.contains(&column)
            && !sample.is_numeric(column)
            && !sample.is_blank(column)
    };
    let mut text: Vec<usize> = columns.all().filter(is_text).collect();
    let most = text
        .iter()
        .chain(&super::position(fields, Field::Form))
        .map(|&column| columns.distinct(column))
        .max()
        .unwrap_or(0);
    // The first free column that passes takes the field, unless another has it.
    let mut assign = |field: Field, test: &dyn Fn(usize) -> bool| {
        super::position(fields, field).or_else(|| {
            let column = text.remove(text.iter().position(|&column| test(column))?);
            fields[column] = field;
            Some(column)
        })
    };
    let is_tag = |cell: &str| cell.len() <= 8 && !cell.contains(char::is_lowercase);
    let is_varied = |column: usize| 3 * columns.distinct(column) >= 2 * most;
    let is_wordy =
        |column: usize| is_varied(column) && sample.share(column, |cell| cell.is_ascii() && is_tag(cell)) < 0.95;
    let form = assign(Field::Form, &is_wordy).or_else(|| assign(Field::Form, &is_varied));
    let form = form.ok_or(Doubt::Lacks("a column of words"))?;
    let initial = |cell: &str| cell.chars().next().map(|c| c.to_lowercase().to_string());
    assign(Field::Lemma, &|column| {
        let alike = sample.rows.iter().filter(|row| initial(row.cell(column)) == initial(row.cell(form)));
        2 * alike.count() > sample.rows.len()
    });
    assign(Field::Upos, &|column| columns.is_universal_tags(column));
    assign(Field::Feats, &|column| {
        sample.share(column, |cell| cell.contains('=') && !cell.contains("SpaceAfter")) > 0.2
    });
    assign(Field::Xpos, &|column| sample.share(column, is_tag) > 0.9 && (column < head || !labels.is_empty()));
    // Labels of an unfamiliar scheme stand next to the heads.
    let is_not_tags = |column: usize| {
        columns.gold.is_none_or(|gold| sample.share(column, |cell| gold.tag_names.find(cell).is_some()) < 0.8)
    };
    assign(Field::Deprel, &|column| column == head + 1 && is_not_tags(column));
    assign(Field::Deprel, &|column| column + 1 == head && !is_varied(column) && is_not_tags(column));
    Ok(())
}
