//! How an epoch's examples are dealt into batches.

use std::cmp::Reverse;

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// Batches of at least `size` positions, each sorted longest first. Sequences are packed without padding, so a batch can
/// mix all lengths.
pub fn shuffled_batches(lengths: &[usize], size: usize, random: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..lengths.len()).collect();
    order.shuffle(random);
    let mut batches = Vec::<Vec<usize>>::new();
    let mut filled = 0;
    for example in order {
        match batches.last_mut() {
            Some(batch) if filled < size => batch.push(example),
            _ => {
                batches.push(vec![example]);
                filled = 0;
            }
        }
        filled += lengths[example];
    }
    for batch in &mut batches {
        batch.sort_by_key(|&example| Reverse(lengths[example]));
    }
    batches
}
