//! How sequences of different lengths share one matrix without padding.

use std::ops::Range;

/// Rows run through the first words of all sequences, then their second words, and so on. The sequences are sorted
/// longest first, so those still running at any step are a prefix.
#[derive(Debug, Clone)]
pub struct Packing {
    pub lengths: Vec<usize>,
    /// The first row of each step, and then the number of rows.
    starts: Vec<usize>,
}

/// One step of an LSTM over all the sequences.
pub struct Step {
    pub rows: Range<usize>,
    /// The rows of the step before, which feed the first of `rows`.
    pub feeding: Range<usize>,
}

impl Packing {
    pub fn new(lengths: Vec<usize>) -> Self {
        debug_assert!(lengths.is_sorted_by(|a, b| a >= b));
        let mut starts = vec![0];
        for step in 0..lengths.first().copied().unwrap_or(0) {
            starts.push(starts[step] + lengths.partition_point(|&length| length > step));
        }
        Self { lengths, starts }
    }

    pub fn steps(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn rows(&self) -> usize {
        self.starts[self.steps()]
    }

    pub fn row(&self, sequence: usize, word: usize) -> usize {
        self.starts[word] + sequence
    }

    pub fn step(&self, step: usize) -> Range<usize> {
        self.starts[step]..self.starts[step + 1]
    }

    /// The sequence and word of each row, in order.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        (0..self.steps()).flat_map(|word| (0..self.step(word).len()).map(move |sequence| (sequence, word)))
    }

    /// The steps in reading order.
    pub fn walk(&self, backwards: bool) -> Vec<Step> {
        let mut walk = Vec::with_capacity(self.steps());
        let mut previous: Range<usize> = 0..0;
        for step in 0..self.steps() {
            let rows = self.step(if backwards { self.steps() - 1 - step } else { step });
            let feeding = previous.start..previous.start + previous.len().min(rows.len());
            previous = rows.clone();
            walk.push(Step { rows, feeding });
        }
        walk
    }
}
