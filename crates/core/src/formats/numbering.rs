//! The conventions by which a number in the head column names a word or the root.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::corpus::{Head, choice};

choice! {
    /// What the numbers in the head column count from.
    pub enum Counting {
        /// From 1 in each sentence, as in CoNLL.
        FromOne = "from-one",
        /// From 0 in each sentence.
        FromZero = "from-zero",
        /// By the id column, which may run on through the document.
        ById = "by-id",
        /// From 1 through the whole file.
        RunningFromOne = "running-from-one",
        /// From 0 through the whole file.
        RunningFromZero = "running-from-zero",
    }
}

/// What a root has for its head.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RootMark {
    Zero,
    Itself,
    MinusOne,
    Blank,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Numbering {
    pub counting: Counting,
    pub root: RootMark,
    /// The file marks no sentence breaks, so a sentence ends where its tree does.
    pub breaks_at_trees: bool,
}

/// Consecutive rows that are numbered together.
#[derive(Debug, Clone, Copy)]
pub struct Block<'a> {
    /// The head column; `None` where it is blank.
    pub heads: &'a [Option<i64>],
    pub first_id: Option<i64>,
    pub words_before: usize,
}

impl Numbering {
    pub const CONLL: Self = Self { counting: Counting::FromOne, root: RootMark::Zero, breaks_at_trees: false };

    pub fn restarts_each_sentence(self) -> bool {
        matches!(self.counting, Counting::FromOne | Counting::FromZero)
    }

    pub fn counts_from_one(self) -> bool {
        !matches!(self.counting, Counting::FromZero | Counting::RunningFromZero)
    }

    /// The block's heads, counted from 1 within it.
    pub fn resolve(self, block: Block<'_>) -> impl Iterator<Item = Head> {
        let first = match self.counting {
            Counting::FromOne => 1,
            Counting::FromZero => 0,
            Counting::ById => block.first_id.unwrap_or(1),
            Counting::RunningFromOne => block.words_before as i64 + 1,
            Counting::RunningFromZero => block.words_before as i64,
        };
        block.heads.iter().enumerate().map(move |(word, &written)| {
            let position = written.and_then(|head| usize::try_from(head.checked_sub(first)?).ok());
            let is_root = match self.root {
                RootMark::Zero => written == Some(0) && position.is_none(),
                RootMark::Itself => position == Some(word),
                RootMark::MinusOne => written == Some(-1),
                RootMark::Blank => written.is_none(),
            };
            match position.filter(|&position| position < block.heads.len()) {
                _ if is_root => Head::ROOT,
                Some(position) => Head::from_id(position + 1),
                None => Head::MISSING,
            }
        })
    }

    /// Cuts a block into sentences, and makes each head count within its own.
    pub fn sentences(self, heads: &mut [Head]) -> impl Iterator<Item = Range<usize>> + use<> {
        let mut ends = if self.breaks_at_trees { cut_between_trees(heads) } else { Vec::new() };
        ends.push(heads.len());
        ends.into_iter().scan(0, |start, end| Some(std::mem::replace(start, end)..end))
    }
}

/// The places that no arc passes over and that have a root on either side.
fn cut_between_trees(heads: &mut [Head]) -> Vec<usize> {
    let mut opened = vec![0i64; heads.len() + 1];
    for (word, head) in heads.iter().enumerate().filter_map(|(word, head)| Some((word, head.word()?))) {
        opened[word.min(head) + 1] += 1;
        opened[word.max(head) + 1] -= 1;
    }
    let last_root = heads.iter().rposition(|&head| head == Head::ROOT).unwrap_or(0);
    let mut cuts = Vec::new();
    let mut open = 0;
    let mut has_root = false;
    let mut start = 0;
    for (word, head) in heads.iter_mut().enumerate() {
        open += opened[word];
        if open == 0 && has_root && word <= last_root {
            cuts.push(word);
            has_root = false;
            start = word;
        }
        has_root |= *head == Head::ROOT;
        if let Some(position) = head.word() {
            *head = Head::from_id(position - start + 1);
        }
    }
    cuts
}

/// The ways in which it departs from CoNLL's, each after a comma.
impl fmt::Display for Numbering {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.counting {
            Counting::FromOne => "",
            Counting::FromZero => ", heads counted from 0",
            _ => ", heads counted through the document",
        })?;
        f.write_str(match self.root {
            RootMark::Zero => "",
            RootMark::Itself => ", the root as its own head",
            RootMark::MinusOne => ", the root's head as -1",
            RootMark::Blank => ", the root's head left blank",
        })?;
        f.write_str(if self.breaks_at_trees { ", sentences ending where their trees do" } else { "" })
    }
}
