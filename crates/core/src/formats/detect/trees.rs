//! Lists the ways to count a column of heads, and finds the one under which it makes trees.

use std::collections::HashSet;
use std::ops::Range;

use super::columns::{Columns, is_root_label};
use super::{Doubt, position};
use crate::corpus::{Head, is_well_formed};
use crate::formats::cells;
use crate::formats::layout::Field;
use crate::formats::numbering::{Block, Counting, Numbering, RootMark};

/// The share from which a test counts as passed, and the one from which it leaves no doubt.
const MOST: f64 = 0.5;
const NEARLY_ALL: f64 = 0.9;
/// A lead in the sum of the shares that outweighs a small loss in one of them.
const CLEAR_LEAD: f64 = 0.3;

/// A sample's trees under one way of counting, and how well they bear it out.
#[derive(Clone)]
pub struct Trees {
    pub numbering: Numbering,
    /// An index of the rows is no word id where the heads count anew in each sentence.
    pub uses_ids: bool,
    /// Nothing in the file marks its sentences, and they were taken to be as long as gold's.
    pub is_cut_as_gold: bool,
    pub heads: Vec<Head>,
    ends: Vec<usize>,
    /// The share of words that are in well-formed trees.
    well_formed: f64,
    /// The share of words whose head is the root or another word of the sentence.
    possible: f64,
    /// The F1 of roots against the words labelled root, if there are any such.
    rooted: Option<f64>,
    /// Whether a file that marks no sentences comes out with gold's.
    has_gold_breaks: bool,
}

impl Trees {
    pub fn are_sound(&self) -> bool {
        self.well_formed >= MOST && self.rooted.is_none_or(|share| share >= MOST)
    }

    /// A parser may write hardly any well-formed trees, and still give each word a head that it could have.
    fn are_plausible(&self) -> bool {
        let has_roots = match self.rooted {
            Some(share) => share >= MOST,
            None => self.numbering == Numbering::CONLL && self.heads.contains(&Head::ROOT),
        };
        self.are_sound() || (self.possible >= NEARLY_ALL && has_roots)
    }

    fn are_cut_soundly(&self) -> bool {
        self.ends.len() > 1 && self.well_formed >= NEARLY_ALL && self.rooted.is_none_or(|share| share >= NEARLY_ALL)
    }

    pub fn is_confirmed_by_labels(&self) -> bool {
        self.rooted.is_some_and(|share| share >= NEARLY_ALL)
    }

    pub fn has_one_sentence(&self) -> bool {
        self.ends.len() == 1
    }

    pub fn are_same(&self, other: &Self) -> bool {
        self.heads == other.heads && self.ends == other.ends
    }

    fn rooted_share(&self) -> f64 {
        self.rooted.unwrap_or(0.0)
    }

    fn total(&self) -> f64 {
        self.well_formed + self.possible + self.rooted_share()
    }

    /// Whether it does better on some test and worse on none, or far better on the whole.
    fn beats(&self, other: &Self) -> bool {
        let is_never_worse = self.well_formed >= other.well_formed
            && self.possible >= other.possible
            && self.rooted_share() >= other.rooted_share();
        let is_better = self.total() > other.total() || (self.has_gold_breaks && !other.has_gold_breaks);
        (is_never_worse && is_better) || self.total() >= other.total() + CLEAR_LEAD
    }
}

pub enum Verdict {
    Fits(Trees),
    /// Few trees are sound, but no other counting does better, so the parser is to blame.
    Poor(Trees),
    Doubtful(Doubt),
}

impl Verdict {
    pub fn into_trees(self) -> Result<Trees, Doubt> {
        match self {
            Self::Fits(trees) | Self::Poor(trees) => Ok(trees),
            Self::Doubtful(doubt) => Err(doubt),
        }
    }

    fn of(trees: &Trees) -> Self {
        if trees.are_sound() { Self::Fits(trees.clone()) } else { Self::Poor(trees.clone()) }
    }
}

/// The cells of a sample that bear on its trees.
struct Numbers<'a> {
    columns: &'a Columns<'a>,
    written: Vec<Option<i64>>,
    /// Empty where there is no such column.
    ids: Vec<Option<i64>>,
    labelled_root: Vec<bool>,
    /// For each row, whether the sentence column changes there.
    renamed: Vec<bool>,
    /// Whether the ids are an index that runs on across the file's marks between sentences.
    has_index: bool,
}

impl<'a> Numbers<'a> {
    fn new(columns: &'a Columns<'a>, fields: &[Field]) -> Self {
        let sample = columns.sample;
        let cells = |field: Field| position(fields, field).into_iter().flat_map(|column| sample.values(column));
        let mut renamed = vec![false; sample.rows.len()];
        let mut name = "";
        for (row, cell) in cells(Field::Sentence).enumerate().filter(|(_, cell)| !cell.is_empty()) {
            renamed[row] = row > 0 && name != cell;
            name = cell;
        }
        let has_marks = sample.has_breaks() || renamed.contains(&true);
        Self {
            columns,
            written: cells(Field::Head).map(cells::integer).collect(),
            ids: cells(Field::Id).map(cells::integer).collect(),
            labelled_root: cells(Field::Deprel).map(is_root_label).collect(),
            renamed,
            has_index: has_marks && position(fields, Field::Id).is_some_and(|id| sample.counts_rows(id)),
        }
    }

    /// The rows that are numbered together, as the reader will group them.
    fn blocks(&self, numbering: Numbering, uses_ids: bool) -> Vec<Range<usize>> {
        let starts_block = |&row: &usize| {
            let ids = if uses_ids { self.ids[row - 1].zip(self.ids[row]) } else { None };
            let follows = ids.is_some_and(|(before, id)| before.checked_add(1) == Some(id));
            let is_break =
                self.columns.sample.rows[row].after_break && !(follows && numbering.restarts_each_sentence());
            is_break || self.renamed[row] || ids.is_some_and(|(before, id)| id <= before && id <= 1)
        };
        ranges((1..self.written.len()).filter(starts_block).chain([self.written.len()]))
    }

    fn plain_blocks(&self) -> Vec<Range<usize>> {
        self.blocks(Numbering::CONLL, !self.ids.is_empty() && !self.has_index)
    }

    /// Whether most sentences' ids start at `first`.
    fn start_at(&self, first: i64) -> bool {
        let blocks = self.plain_blocks();
        2 * blocks.iter().filter(|rows| self.ids.get(rows.start) == Some(&Some(first))).count() > blocks.len()
    }

    fn roots_labelled(&self) -> usize {
        self.labelled_root.iter().filter(|&&is_root| is_root).count()
    }

    /// Where gold's sentences would end among the rows.
    fn gold_ends(&self) -> Option<Vec<usize>> {
        let ends = self.columns.gold?.sentences().map(|words| words.end).take_while(|&end| end < self.written.len());
        Some(ends.chain([self.written.len()]).collect())
    }

    fn trees(&self, numbering: Numbering, uses_ids: bool, blocks: &[Range<usize>]) -> Trees {
        let mut heads = Vec::with_capacity(self.written.len());
        let mut ends = Vec::new();
        for rows in blocks {
            let first_id = if uses_ids { self.ids[rows.start] } else { None };
            heads.extend(numbering.resolve(Block {
                heads: &self.written[rows.clone()],
                first_id,
                words_before: rows.start,
            }));
            ends.extend(numbering.sentences(&mut heads[rows.clone()]).map(|words| rows.start + words.end));
        }
        let mut well_formed = 0;
        let mut possible = 0;
        for words in ranges(ends.iter().copied()) {
            let sentence = &heads[words];
            well_formed += if is_well_formed(sentence) { sentence.len() } else { 0 };
            possible += sentence
                .iter()
                .enumerate()
                .filter(|&(word, &head)| head != Head::MISSING && head.word() != Some(word))
                .count();
        }
        let roots = heads.iter().filter(|&&head| head == Head::ROOT).count();
        let agreed =
            heads.iter().zip(&self.labelled_root).filter(|&(&head, &is_root)| is_root && head == Head::ROOT).count();
        let labelled = self.roots_labelled();
        Trees {
            numbering,
            uses_ids,
            is_cut_as_gold: false,
            well_formed: well_formed as f64 / heads.len() as f64,
            possible: possible as f64 / heads.len() as f64,
            rooted: (labelled > 0).then(|| 2.0 * agreed as f64 / (labelled + roots) as f64),
            has_gold_breaks: false,
            heads,
            ends,
        }
    }

    fn under(&self, numbering: Numbering) -> Trees {
        let uses_ids = !self.ids.is_empty();
        self.trees(numbering, uses_ids, &self.blocks(numbering, uses_ids))
    }

    /// A parser that attached nothing makes every word a root. Another counting would make trees of that.
    fn unattached(&self) -> Option<Numbering> {
        let are_sentences = self.gold_ends().is_some_and(|ends| ends.len() > 1 && ends.len() == self.written.len());
        if are_sentences || (1..self.written.len()).contains(&self.roots_labelled()) {
            None
        } else if self.written.len() > 2 && self.written == self.ids {
            Some(Numbering { counting: Counting::ById, root: RootMark::Itself, breaks_at_trees: false })
        } else if self.written.iter().all(|&head| head == Some(0)) && !self.start_at(0) {
            Some(Numbering::CONLL)
        } else {
            None
        }
    }

    /// The marks that a root could have here. A blank is a head that was not given, unless something shows otherwise.
    fn root_marks(&self) -> Vec<RootMark> {
        let has_one_blank =
            |rows: &Range<usize>| self.written[rows.clone()].iter().filter(|head| head.is_none()).count() == 1;
        let is_conll = self.start_at(1) && self.written.contains(&Some(0));
        let may_be_blank = self.roots_labelled() > 0 || (!is_conll && self.plain_blocks().iter().all(has_one_blank));
        let mut marks = vec![RootMark::Zero, RootMark::Itself];
        if self.written.contains(&Some(-1)) {
            marks.push(RootMark::MinusOne);
        }
        if self.written.contains(&None) && may_be_blank {
            marks.push(RootMark::Blank);
        }
        marks
    }

    /// The trees under a numbering, with a block cut where its trees end if that clearly helps.
    fn perhaps_cut(&self, numbering: Numbering, uses_ids: bool) -> Trees {
        let blocks = self.blocks(numbering, uses_ids);
        let gold_ends = if blocks.len() == 1 { self.gold_ends() } else { None };
        let [whole, cut] = [false, true].map(|breaks_at_trees| {
            let trees = self.trees(Numbering { breaks_at_trees, ..numbering }, uses_ids, &blocks);
            Trees { has_gold_breaks: gold_ends.as_ref() == Some(&trees.ends), ..trees }
        });
        // Several roots in a CoNLL sentence are the parser's fault, and not a missing break.
        let is_one_document =
            blocks.len() == 1 && (!self.start_at(1) || self.written.len() > 100 || cut.has_gold_breaks);
        let may_cut = !whole.has_gold_breaks && (numbering.root != RootMark::Zero || is_one_document);
        if may_cut && cut.well_formed > whole.well_formed + CLEAR_LEAD { cut } else { whole }
    }

    /// Every way to count that gives other trees than those before it.
    fn readings(&self) -> Vec<Trees> {
        use Counting::{ById, FromOne, FromZero, RunningFromOne, RunningFromZero};
        let has_ids = !self.ids.is_empty();
        let usual = if self.start_at(0) { [FromZero, ById, FromOne] } else { [FromOne, ById, FromZero] };
        let countings = usual.into_iter().chain([RunningFromOne, RunningFromZero]);
        let is_unmarked = self.plain_blocks().len() == 1;
        let marks = self.root_marks();
        let mut found = Vec::new();
        let mut as_gold = Vec::new();
        for counting in countings
            .filter(|&counting| self.columns.counting.map_or(has_ids || counting != ById, |told| told == counting))
        {
            for &root in &marks {
                let numbering = Numbering { counting, root, breaks_at_trees: false };
                if self.has_index && numbering.restarts_each_sentence() {
                    found.push(self.perhaps_cut(numbering, false));
                }
                found.push(self.perhaps_cut(numbering, has_ids));
                if is_unmarked
                    && numbering.restarts_each_sentence()
                    && let Some(ends) = self.gold_ends()
                {
                    let trees = self.trees(numbering, false, &ranges(ends));
                    as_gold.push(Trees { is_cut_as_gold: true, has_gold_breaks: true, ..trees });
                }
            }
        }
        as_gold.retain(|trees| trees.well_formed >= NEARLY_ALL);
        let mut distinct: Vec<Trees> = Vec::new();
        for trees in found.into_iter().chain(as_gold) {
            if distinct.iter().all(|earlier| !earlier.are_same(&trees)) {
                distinct.push(trees);
            }
        }
        distinct
    }

    /// Whether many sentences, each counting its heads anew, were read as one because nothing shows where they end.
    fn lacks_breaks(&self, trees: &Trees) -> bool {
        let highest = self.written.iter().flatten().max().map_or(0, |&head| usize::try_from(head).unwrap_or(0));
        let marked = self.written.iter().filter(|head| matches!(head, Some(-1))).count();
        let roots =
            trees.heads.iter().filter(|&&head| head == Head::ROOT).count().max(self.roots_labelled()).max(marked);
        let is_varied = self.written.iter().collect::<HashSet<_>>().len() > 4;
        let stays_low = (is_varied || roots > 2) && highest < self.written.len() / 3;
        // Under ids from 1, a second root is the parser's fault.
        let repeats = stays_low || (roots > 1 && !self.start_at(1));
        self.plain_blocks().len() == 1 && !trees.has_gold_breaks && repeats && !trees.are_cut_soundly()
    }
}

fn ranges(ends: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    ends.into_iter().scan(0, |start, end| Some(std::mem::replace(start, end)..end)).collect()
}

/// Forgets a column that was only guessed to name sentences, unless the trees are better for it, or the same. In a short
/// file, the heads' words or the ids can look like one.
pub fn check_sentence_column(columns: &Columns<'_>, fields: &mut [Field]) {
    let Some(column) = position(fields, Field::Sentence) else { return };
    let with = judge(columns, fields, false).into_trees();
    fields[column] = Field::Ignored;
    let is_borne_out = match (with, judge(columns, fields, false).into_trees()) {
        (Ok(with), Ok(without)) => with.are_same(&without) || with.total() > without.total(),
        (_, without) => without.is_err(),
    };
    if is_borne_out {
        fields[column] = Field::Sentence;
    }
}

/// Finds how the heads among `fields` count. With `presumes_conll`, or ids from 1, CoNLL's way stands unless it fails.
pub fn judge(columns: &Columns<'_>, fields: &[Field], presumes_conll: bool) -> Verdict {
    let numbers = Numbers::new(columns, fields);
    let conll = numbers.under(Numbering::CONLL);
    let has_ids_from_one = numbers.start_at(1);
    let is_presumed = (presumes_conll && !numbers.start_at(0)) || (has_ids_from_one && conll.possible > MOST);
    if columns.counting.is_none() {
        if let Some(numbering) = numbers.unattached() {
            return Verdict::Poor(numbers.under(numbering));
        } else if has_ids_from_one && conll.well_formed == 1.0 && conll.rooted.is_none_or(|share| share == 1.0) {
            return Verdict::Fits(conll);
        }
    }
    let readings = numbers.readings();
    let Some(best) =
        readings.iter().reduce(|best, next| if next.beats(best) || next.total() > best.total() { next } else { best })
    else {
        return Verdict::Doubtful(Doubt::NoTrees);
    };
    let equals = readings.iter().filter(|other| other.are_same(best) || (other.are_plausible() && !best.beats(other)));
    let mut countings: Vec<Counting> = equals.map(|trees| trees.numbering.counting).collect();
    let is_clear = countings.len() == 1;
    countings.dedup();

    if numbers.lacks_breaks(best) {
        return Verdict::Doubtful(Doubt::NoBreaks);
    } else if columns.counting.is_some() {
        return Verdict::of(best);
    } else if is_presumed {
        let is_overthrown =
            !best.are_same(&conll) && best.beats(&conll) && (best.are_sound() || best.is_confirmed_by_labels());
        // One or two ill-formed sentences can be trees by chance when their heads are shifted by one.
        let defies_ids = has_ids_from_one && !best.numbering.counts_from_one() && best.ends.len() < 3;
        if !is_overthrown {
            return Verdict::of(&conll);
        } else if defies_ids && !best.is_confirmed_by_labels() {
            return Verdict::Doubtful(Doubt::Countings(vec![Counting::FromOne, best.numbering.counting]));
        }
    }
    if !best.are_plausible() {
        Verdict::Doubtful(Doubt::NoTrees)
    } else if is_clear {
        Verdict::of(best)
    } else {
        Verdict::Doubtful(Doubt::Countings(countings))
    }
}
