//! A text as the splitter reads it, in which ways of typing the same thing look alike.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use parselens_core::corpus::spelling::{is_gap, is_invisible, typewritten};

/// What a reader sees as one character, such as a letter with its accents. No word ends inside one.
pub struct Cluster {
    pub bytes: Range<usize>,
    pub characters: Range<usize>,
    /// Where it ends in [`Letters::plain`].
    pub last: usize,
}

pub struct Letters {
    /// Every visible gap is a space, and nothing is invisible.
    pub plain: Vec<char>,
    pub clusters: Vec<Cluster>,
}

impl Letters {
    /// English is respelt as on a typewriter, since that is how its treebanks are typed.
    pub fn of(text: &str, is_english: bool) -> Self {
        let mut plain = Vec::new();
        let mut clusters = Vec::new();
        let mut characters = 0;
        for (start, cluster) in text.grapheme_indices(true) {
            let seen = cluster.trim_start_matches(is_gap);
            let gap = &cluster[..cluster.len() - seen.len()];
            if !gap.chars().all(is_invisible) {
                plain.push(' ');
            }
            let first = characters + gap.chars().count();
            characters = first + seen.chars().count();
            if seen.is_empty() {
                continue;
            } else if seen.is_ascii() {
                plain.extend(seen.chars());
            } else if is_english {
                plain.extend(typewritten(&seen.nfc().take(1).collect::<String>()).chars());
            } else {
                plain.extend(seen.nfc().filter(|&character| !is_gap(character)));
            }
            let bytes = start + gap.len()..start + cluster.len();
            clusters.push(Cluster { bytes, characters: first..characters, last: plain.len() - 1 });
        }
        Self { plain, clusters }
    }
}
