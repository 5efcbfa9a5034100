//! What a sample's columns hold, each taken alone: gold's words, labels, tags, or the numbers of sentences.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::position;
use super::sample::{MOST_COLUMNS, Row, Sample};
use crate::corpus::{Treebank, base_label, universal};
use crate::formats::cells;
use crate::formats::layout::Field;
use crate::formats::numbering::Counting;

/// Enough rows to tell what a column of text holds.
const ROWS: usize = 200;
/// Enough of gold's words to cover those rows, unless the sentences are in another order.
const GOLD_WORDS: usize = 4000;

const UNIVERSAL_TAGS: &str =
    "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SPACE SYM VERB X";
/// Common labels of Stanford's scheme, ClearNLP's and the CoNLL conversions of the Penn Treebank, besides UD's.
const OTHER_LABELS: &str = "attr auxpass dobj neg nn nsubjpass pcomp pmod pobj poss prep prt relcl sbj vc vmod";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn is_root_label(cell: &str) -> bool {
    cell.eq_ignore_ascii_case("root")
}

pub struct Columns<'a> {
    pub sample: &'a Sample<'a>,
    pub gold: Option<&'a Treebank>,
    /// What the user says that heads count from.
    pub counting: Option<Counting>,
    /// For each column, how far it spells gold's words.
    spelling: OnceCell<Vec<f64>>,
}

impl<'a> Columns<'a> {
    pub fn new(sample: &'a Sample<'a>, gold: Option<&'a Treebank>, counting: Option<Counting>) -> Self {
        Self { sample, gold, counting, spelling: OnceCell::new() }
    }

    pub fn all(&self) -> std::ops::Range<usize> {
        0..self.sample.width.min(MOST_COLUMNS)
    }

    fn first_values(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.sample.values(column).take(ROWS)
    }

    /// From 0 to 1, by words and by pairs of neighbours, which tell the words from a column of their heads' words.
    pub fn spells_gold(&self, column: usize) -> f64 {
        let shares = self.spelling.get_or_init(|| {
            let Some(gold) = self.gold else { return Vec::new() };
            let forms = || (0..gold.word_count().min(GOLD_WORDS)).map(|word| gold.form(word));
            let words: foldhash::HashSet<&str> = forms().collect();
            let pairs: foldhash::HashSet<(&str, &str)> = std::iter::once("").chain(forms()).zip(forms()).collect();
            let share = |column: usize| {
                let cells = || self.first_values(column);
                let in_order = std::iter::once("").chain(cells()).zip(cells()).filter(|pair| pairs.contains(pair));
                (cells().filter(|cell| words.contains(cell)).count() + in_order.count()) as f64
                    / (2 * cells().count()) as f64
            };
            self.all().map(share).collect()
        });
        shares.get(column).copied().unwrap_or(0.0)
    }

    /// The first of the columns that spell gold's words best, if any does.
    pub fn gold_words(&self) -> Option<usize> {
        let spelling = self.all().filter(|&column| self.spells_gold(column) > 0.25);
        spelling.reduce(|best, next| if self.spells_gold(next) > self.spells_gold(best) { next } else { best })
    }

    pub fn is_universal_tags(&self, column: usize) -> bool {
        let tags = self.first_values(column).filter(|cell| is_among(UNIVERSAL_TAGS, cell)).count();
        10 * tags > 8 * self.first_values(column).count()
    }

    pub fn has_root_label(&self, column: usize) -> bool {
        self.sample.values(column).any(is_root_label)
    }

    /// Whether most of a column's values are gold's labels, or those of a common scheme.
    pub fn has_known_labels(&self, column: usize) -> bool {
        // In capitals, `NN`, `CC` and `DET` are tags, unless `ROOT` is among them.
        let ignores_case = self.has_root_label(column);
        let is_known = |cell: &&str| {
            let base = if ignores_case { base_label(cell).to_lowercase() } else { base_label(cell).to_owned() };
            let is_golds =
                !cells::is_blank(cell) && self.gold.is_some_and(|gold| gold.label_names.find(cell).is_some());
            is_golds || universal::is_relation(&base) || is_among(OTHER_LABELS, &base)
        };
        10 * self.first_values(column).filter(is_known).count() > 6 * self.first_values(column).count()
    }

    /// The distinct columns of known labels. Where some have a root's label, the others are something else.
    pub fn known_labels(&self) -> Vec<usize> {
        let words = self.gold_words();
        let mut found: Vec<usize> =
            self.all().filter(|&column| Some(column) != words && self.has_known_labels(column)).collect();
        if found.iter().any(|&column| self.has_root_label(column)) {
            found.retain(|&column| self.has_root_label(column));
        }
        self.without_copies(found)
    }

    pub fn without_copies(&self, columns: Vec<usize>) -> Vec<usize> {
        let mut distinct: Vec<usize> = Vec::new();
        for column in columns {
            if distinct.iter().all(|&earlier| !self.sample.are_equal(earlier, column)) {
                distinct.push(column);
            }
        }
        distinct
    }

    pub fn distinct(&self, column: usize) -> usize {
        self.sample.values(column).collect::<HashSet<_>>().len()
    }

    /// The columns of numbers that are not named in `fields`, and that do not number rows, words or sentences.
    pub fn free_numbers(&self, fields: &[Field]) -> Vec<usize> {
        let sample = self.sample;
        let is_free = |column: &usize| {
            !matches!(fields.get(*column), Some(Field::Id | Field::Sentence | Field::Form | Field::Head))
                && sample.is_numeric(*column)
                && !sample.never_falls(*column)
                && !sample.counts_every_word(*column)
        };
        self.all().filter(is_free).collect()
    }

    /// A free column that keeps one value for a run of rows, never returns to it, and changes only where a sentence can.
    ///
    /// Of a document column and a sentence column, it is the second, which changes more often.
    pub fn sentence_column(&self, fields: &[Field]) -> Option<usize> {
        let sample = self.sample;
        let id = position(fields, Field::Id).filter(|&id| !sample.counts_rows(id));
        let has_breaks = sample.has_breaks();
        let may_begin = |row: &Row<'_>| match id {
            Some(id) => matches!(cells::integer(row.cell(id)), Some(0 | 1)),
            None => row.after_break || !has_breaks,
        };
        let names_sentences = |&column: &usize| {
            let runs: Vec<&[Row<'_>]> = sample.rows.chunk_by(|a, b| a.cell(column) == b.cell(column)).collect();
            let are_long = 2 * runs.iter().filter(|run| run.len() > 1).count() >= runs.len();
            runs.len() > 1
                && are_long
                && self.distinct(column) == runs.len()
                && runs.iter().all(|run| run[0].cell(column).contains(|c: char| c.is_ascii_digit()) || run.len() > 2)
                && runs[1..].iter().all(|run| may_begin(&run[0]))
        };
        let free = (0..fields.len().min(MOST_COLUMNS)).filter(|&column| fields[column] == Field::Ignored);
        // The only column of numbers is the heads, whatever its runs.
        let leaves_heads = |&column: &usize| {
            fields.contains(&Field::Head) || free.clone().any(|other| other != column && sample.is_numeric(other))
        };
        free.clone().filter(names_sentences).filter(leaves_heads).max_by_key(|&column| self.distinct(column))
    }
}
