//! The fast path for a plain row: tabs between the expected cells, none empty, and no space anywhere.
//!
//! Nearly every row of nearly every file is plain. Any other takes the general path, against which this one is tested.

use wide::u8x16;

use super::layout::{Field, Layout, Separator};
use crate::corpus::Start;

const LANES: usize = 16;
const MOST_COLUMNS: usize = 15;
const KEPT: [Field; 8] =
    [Field::Form, Field::Lemma, Field::Upos, Field::Xpos, Field::Feats, Field::Deprel, Field::Deps, Field::Misc];

pub struct Plain {
    width: usize,
    head: usize,
    /// The column of each of [`KEPT`].
    columns: [Option<usize>; 8],
}

pub struct PlainRow<'a> {
    pub id: i64,
    pub head: i64,
    pub cells: [Start<'a>; 8],
}

/// A line, and where each of its cells starts. One more start follows the last.
struct Cut<'a, 'b> {
    text: &'a str,
    starts: &'b [usize; MOST_COLUMNS + 1],
}

impl<'a> Cut<'a, '_> {
    #[inline(always)]
    fn cell(&self, column: &Option<usize>) -> Start<'a> {
        let &Some(column) = column else { return Start::BLANK };
        Start { text: &self.text[self.starts[column]..], length: self.starts[column + 1] - 1 - self.starts[column] }
    }

    #[inline(always)]
    fn number(&self, column: usize) -> Option<i64> {
        let digit = |byte: u8| byte.is_ascii_digit().then(|| i64::from(byte - b'0'));
        match self.text.as_bytes()[self.starts[column]..self.starts[column + 1] - 1] {
            [only] => digit(only),
            [tens, ones] => Some(10 * digit(tens)? + digit(ones)?),
            ref digits if digits.len() < 10 => {
                digits.iter().try_fold(0, |value, &byte| Some(10 * value + digit(byte)?))
            }
            _ => None,
        }
    }
}

/// A bit for each place that holds `byte`.
#[inline(always)]
fn places(blocks: &[[u8; LANES]], byte: u8) -> u64 {
    let mut bits = 0;
    for (index, block) in blocks.iter().enumerate() {
        bits |= u64::from(u8x16::from_array(*block).simd_eq(u8x16::splat(byte)).to_bitmask()) << (LANES * index);
    }
    bits
}

impl Plain {
    /// `None` for a layout that has no plain rows.
    pub fn new(layout: &Layout) -> Option<Self> {
        let column = |field: Field| layout.columns.iter().rposition(|&candidate| candidate == field);
        let is_plain = layout.separator == Separator::Tab && !layout.quoted && layout.columns.len() <= MOST_COLUMNS;
        let plain = Self { width: layout.columns.len(), head: column(Field::Head)?, columns: KEPT.map(column) };
        (is_plain && column(Field::Id) == Some(0) && column(Field::Form).is_some() && column(Field::Sentence).is_none())
            .then_some(plain)
    }

    /// Cuts the line of `length` bytes that `text` begins with.
    #[inline(always)]
    pub fn cut<'a>(&self, text: &'a str, length: usize) -> Option<PlainRow<'a>> {
        let bytes = text.as_bytes();
        let mut starts = [0; MOST_COLUMNS + 1];
        let mut tabs = 0;
        let mut start = 0;
        let mut is_any_empty = false;
        // Sixty-four bytes at a time, so that most rows take one turn of each loop.
        for base in (0..length).step_by(4 * LANES) {
            let (blocks, _) = bytes.get(base..)?.first_chunk::<{ 4 * LANES }>()?.as_chunks::<LANES>();
            let within = u64::MAX >> (4 * LANES).saturating_sub(length - base);
            let mut found = within & places(blocks, b'\t');
            if within & places(blocks, b' ') != 0 {
                return None;
            }
            while found != 0 {
                let tab = base + found.trailing_zeros() as usize;
                is_any_empty |= tab == start;
                start = tab + 1;
                tabs += 1;
                *starts.get_mut(tabs)? = start;
                found &= found - 1;
            }
        }
        if tabs + 1 != self.width {
            return None;
        }
        starts[self.width] = length + 1;
        if is_any_empty || start == length {
            return None;
        }
        let cut = Cut { text, starts: &starts };
        let [form, lemma, upos, xpos, feats, label, deps, misc] = &self.columns;
        // Written out, since a loop over the cells is not unrolled and costs a tenth of all reading.
        let cells = [
            cut.cell(form),
            cut.cell(lemma),
            cut.cell(upos),
            cut.cell(xpos),
            cut.cell(feats),
            cut.cell(label),
            cut.cell(deps),
            cut.cell(misc),
        ];
        Some(PlainRow { id: cut.number(0)?, head: cut.number(self.head)?, cells })
    }
}
