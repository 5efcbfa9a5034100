//! A sentence that is too long to read at once is cut into pieces.

use std::ops::Range;

use super::input::{WordInput, sequence_length};
use parselens_core::corpus::spelling;

/// Treebanks have almost no longer sentence to learn from, and CKY's cost grows with the cube of the length.
pub const PIECE_WORDS: usize = 200;

/// The words of each piece. A piece has at most `longest` subwords, and ends at a punctuation mark where it can.
pub fn cut(forms: &[&str], words: &[WordInput], longest: usize) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    while start < words.len() {
        let mut end = (start + PIECE_WORDS).min(words.len());
        while end > start + 1 && sequence_length(&words[start..end]) > longest {
            end -= 1;
        }
        if end < words.len() {
            let mark = (start.midpoint(end)..end).rfind(|&word| spelling::is_unicode_punctuation(forms[word]));
            end = mark.map_or(end, |mark| mark + 1);
        }
        pieces.push(start..end);
        start = end;
    }
    pieces
}
