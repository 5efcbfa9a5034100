//! Which sentences a parser was trained on, so that nobody takes its scores on those for its quality.

use std::hash::Hasher;

use parselens_core::corpus::spelling::canonical;

pub const LEARNT_FILE: &str = "learnt.bin";
/// Shorter sentences recur by chance.
const FEWEST_LETTERS: usize = 25;

/// A hash of each sentence's letters, in order.
#[derive(Clone, Default)]
pub struct Learnt(Vec<u32>);

/// It leaves out all but letters and digits, so that it does not depend on how the text was split into words.
fn hash<'a>(tokens: impl Iterator<Item = &'a str>) -> Option<u32> {
    let mut letters = String::new();
    for token in tokens {
        letters.extend(canonical(token).chars().filter(|character| character.is_alphanumeric()));
    }
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(letters.as_bytes());
    (letters.len() >= FEWEST_LETTERS).then_some((hasher.finish() >> 32) as u32)
}

impl Learnt {
    pub fn with<'a>(self, sentences: impl Iterator<Item = impl Iterator<Item = &'a str>>) -> Self {
        let mut hashes: Vec<u32> = sentences.filter_map(hash).chain(self.0).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|hash| hash.to_le_bytes()).collect()
    }

    pub fn has<'a>(&self, words: impl Iterator<Item = &'a str>) -> bool {
        hash(words).is_some_and(|hash| self.0.binary_search(&hash).is_ok())
    }
}
