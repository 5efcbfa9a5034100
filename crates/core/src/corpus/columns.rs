//! Compact columns of text, so that a treebank needs no `String` per word.

use indexmap::IndexSet;

/// The start of a longer text. Knowing what follows lets a short cell be copied or compared as one block, with no
/// branch on its length.
#[derive(Debug, Clone, Copy)]
pub struct Start<'a> {
    pub text: &'a str,
    pub length: usize,
}

const BLOCK: usize = size_of::<u128>();

impl<'a> Start<'a> {
    pub const BLANK: Self = Self { text: "_               ", length: 1 };

    pub fn get(self) -> &'a str {
        &self.text[..self.length]
    }

    /// A short cell's bytes as a number. Texts hold no zero byte, so no two cells share one.
    #[inline]
    fn number(self) -> Option<u128> {
        let block = self.text.as_bytes().first_chunk().filter(|_| self.length < BLOCK)?;
        Some(u128::from_le_bytes(*block) & ((1 << (8 * self.length)) - 1))
    }
}

/// A list of strings in one buffer.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Strings {
    text: String,
    ends: Vec<u32>,
}

impl Strings {
    /// Appends a string. The readers keep a file below 4 GiB, so offsets fit 32 bits.
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len() as u32);
    }

    #[inline(always)]
    pub fn push_start(&mut self, start: Start<'_>) {
        let end = self.text.len() + start.length;
        match start.text.get(..BLOCK) {
            Some(block) if start.length <= BLOCK => {
                self.text.push_str(block);
                self.text.truncate(end);
            }
            _ => self.text.push_str(start.get()),
        }
        self.ends.push(end as u32);
    }

    /// Makes room for `factor` times what it holds.
    pub fn expect(&mut self, factor: f64) {
        self.text.reserve_exact((self.text.len() as f64 * (factor - 1.0)) as usize);
        self.ends.reserve_exact((self.ends.len() as f64 * (factor - 1.0)) as usize);
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.offset(index)..self.ends[index] as usize]
    }

    /// The length of the longest string, in bytes.
    pub fn longest(&self) -> usize {
        let later = self.ends.windows(2).map(|pair| pair[1] - pair[0]);
        later.max().max(self.ends.first().copied()).unwrap_or(0) as usize
    }

    /// Where string `index` starts in [`Self::joined`]; one past the last string gives the end.
    #[inline]
    pub fn offset(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    /// Every string, with nothing between them.
    pub fn joined(&self) -> &str {
        &self.text
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn heap_size(&self) -> usize {
        self.text.capacity() + self.ends.capacity() * size_of::<u32>()
    }
}

/// A label, tag or feature set, as an index into one treebank's [`Symbols`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    /// `_`, which stands for no value.
    pub const BLANK: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The distinct values of a column with few of them.
#[derive(Debug, Clone)]
pub struct Symbols(IndexSet<Box<str>, foldhash::fast::RandomState>);

impl Default for Symbols {
    fn default() -> Self {
        Self(std::iter::once("_".into()).collect())
    }
}

impl Symbols {
    pub fn intern(&mut self, text: &str) -> Symbol {
        if text.is_empty() || text == "_" {
            return Symbol::BLANK;
        }
        let known = self.0.get_index_of(text);
        Symbol(known.unwrap_or_else(|| self.0.insert_full(text.into()).0) as u32)
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.0.get_index_of(text).map(|index| Symbol(index as u32))
    }

    pub fn get(&self, symbol: Symbol) -> &str {
        &self.0[symbol.index()]
    }

    /// For each of its values, the symbol that `other` has for it.
    pub fn in_terms_of(&self, other: &Self) -> Vec<Option<Symbol>> {
        self.iter().map(|text| other.find(text)).collect()
    }

    /// Every value, in the order of [`Symbol::index`].
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(|text| &**text)
    }
}

/// Remembers the symbols of short cells, which spares most rows any hashing of text.
pub struct Recent(Box<[(u128, Symbol); Self::SIZE]>);

impl Default for Recent {
    fn default() -> Self {
        Self(Box::new([(0, Symbol::BLANK); Self::SIZE]))
    }
}

impl Recent {
    const SIZE: usize = 1024;

    /// It must always be given the same `symbols`.
    #[inline(always)]
    pub fn intern(&mut self, symbols: &mut Symbols, cell: Start<'_>) -> Symbol {
        let Some(number) = cell.number() else { return symbols.intern(cell.get()) };
        let mixed = (number as u64 ^ (number >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (known_number, symbol) = &mut self.0[(mixed >> (64 - Self::SIZE.ilog2())) as usize];
        if *known_number != number {
            *symbol = symbols.intern(cell.get());
            *known_number = number;
        }
        *symbol
    }
}
