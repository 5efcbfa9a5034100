//! The best trees for a sentence's scores.

use parselens_core::corpus::spanning::{Arc, heaviest_tree};
use parselens_core::corpus::{Head, is_well_formed};

/// One sentence's scores for pairs of ids, from 0 to `words`, in rows that are `side` apart.
#[derive(Clone, Copy)]
pub struct Square<'a> {
    pub scores: &'a [f32],
    pub side: usize,
    pub words: usize,
}

impl Square<'_> {
    pub fn get(self, first: usize, second: usize) -> f32 {
        self.scores[first * self.side + second]
    }

    /// The ids that could be the head of `word`.
    pub fn heads_of(self, word: usize) -> impl Iterator<Item = usize> + Clone {
        (0..=self.words).filter(move |&head| head != word)
    }
}

/// Of several choices, the first with the highest score.
pub fn best<T: Copy>(choices: impl IntoIterator<Item = T>, score: impl Fn(T) -> f32) -> Option<T> {
    let scored = choices.into_iter().map(|choice| (choice, score(choice)));
    scored.reduce(|best, other| if other.1 > best.1 { other } else { best }).map(|(choice, _)| choice)
}

/// Each word's head in the tree with one root whose arcs score most. A word's scores are its row.
pub fn dependency_tree(arcs: Square<'_>) -> Vec<usize> {
    /// Scores are compared to this many parts in one.
    const PRECISION: f32 = 4096.0;
    const LARGEST: f32 = 1e4;
    let words = 1..=arcs.words;
    let greedy: Vec<usize> =
        words.clone().map(|word| best(arcs.heads_of(word), |head| arcs.get(word, head)).unwrap_or(0)).collect();
    if is_well_formed(&greedy.iter().map(|&head| Head::from_id(head)).collect::<Vec<_>>()) {
        return greedy;
    }
    let arc = |word: usize, head: usize| {
        let score = (arcs.get(word, head).clamp(-LARGEST, LARGEST) * PRECISION) as i64;
        Arc { head, word, weight: score + (LARGEST * PRECISION) as i64 }
    };
    let all: Vec<Arc> = words.flat_map(|word| arcs.heads_of(word).map(move |head| arc(word, head))).collect();
    heaviest_tree(arcs.words, &all)
}

/// The spans that do not cross and have the greatest sum of scores, by CKY. The whole sentence is always one of them.
///
/// A span is the gaps before and after it. Outer spans come first, and then those further left.
pub fn phrase_spans(spans: Square<'_>) -> Vec<[usize; 2]> {
    let words = spans.words;
    let side = spans.words + 1;
    let mut totals = vec![0.0; side * side];
    let mut splits = vec![0; side * side];
    for length in 1..=words {
        for (start, end) in (0..).zip(length..=words) {
            let inside = |split: usize| totals[start * side + split] + totals[split * side + end];
            let split = best(start + 1..end, inside);
            totals[start * side + end] = spans.get(start, end).max(0.0) + split.map_or(0.0, inside);
            splits[start * side + end] = split.unwrap_or(0);
        }
    }
    let mut chosen = Vec::new();
    let mut waiting = vec![[0, words]];
    while let Some([start, end]) = waiting.pop() {
        if spans.get(start, end) > 0.0 || end - start == words {
            chosen.push([start, end]);
        }
        if end - start > 1 {
            let split = splits[start * side + end];
            waiting.extend([[split, end], [start, split]]);
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    /// Random scores for sentences of up to five words.
    fn for_many_squares(check: impl Fn(Square<'_>)) {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for round in 0..100 {
            let scores: Vec<f32> = (0..49).map(|_| random.random_range(-5.0..5.0)).collect();
            check(Square { scores: &scores, side: 7, words: 1 + round % 5 });
        }
    }

    #[test]
    fn the_dependency_tree_is_the_best_of_all_trees() {
        for_many_squares(|arcs| {
            let ids = arcs.words + 1;
            let is_tree =
                |heads: &Vec<usize>| is_well_formed(&heads.iter().map(|&id| Head::from_id(id)).collect::<Vec<_>>());
            let total = |heads: &Vec<usize>| (1..).zip(heads).map(|(word, &head)| arcs.get(word, head)).sum::<f32>();
            let digits = |number: usize| (0..arcs.words as u32).map(|place| number / ids.pow(place) % ids).collect();
            let trees = (0..ids.pow(arcs.words as u32)).map(digits).filter(is_tree);
            let found = dependency_tree(arcs);
            let highest = trees.map(|heads| total(&heads)).fold(f32::MIN, f32::max);
            assert!(is_tree(&found) && (total(&found) - highest).abs() < 0.01, "{found:?}");
        });
    }

    #[test]
    fn the_phrases_are_the_best_of_all_sets_that_do_not_cross() {
        for_many_squares(|spans| {
            let all: Vec<[usize; 2]> =
                (1..=spans.words).flat_map(|end| (0..end).map(move |start| [start, end])).collect();
            let is_tree = |set: &Vec<[usize; 2]>| {
                let cross = |a: &[usize; 2]| set.iter().any(|b| a[0] < b[0] && b[0] < a[1] && a[1] < b[1]);
                set.contains(&[0, spans.words]) && !set.iter().any(cross)
            };
            let total = |set: &Vec<[usize; 2]>| set.iter().map(|&[start, end]| spans.get(start, end)).sum::<f32>();
            let subset = |bits: usize| (0..all.len()).filter(|bit| bits >> bit & 1 == 1).map(|bit| all[bit]).collect();
            let trees = (0..1 << all.len()).map(subset).filter(is_tree);
            let found = phrase_spans(spans);
            let highest = trees.map(|set| total(&set)).fold(f32::MIN, f32::max);
            assert!(is_tree(&found) && (total(&found) - highest).abs() < 1e-4, "{found:?}");
        });
    }

    #[test]
    fn scores_that_are_not_numbers_still_give_trees() {
        let square = Square { scores: &[f32::NAN; 16], side: 4, words: 3 };
        assert!(is_well_formed(&dependency_tree(square).into_iter().map(Head::from_id).collect::<Vec<_>>()));
        assert_eq!(phrase_spans(square), [[0, 3]]);
    }
}
