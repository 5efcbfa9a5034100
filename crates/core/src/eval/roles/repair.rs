//! Correcting some arcs of a tree while it stays a tree.

use crate::corpus::{Choice, DependencyTree, Head, depths};
use crate::eval::judge::kinds::ErrorClass;

/// The words with wrong arcs, by class.
pub fn wrong_arcs(gold: &DependencyTree, tree: &DependencyTree) -> Vec<(ErrorClass, Vec<usize>)> {
    let classes: Vec<_> = (0..gold.heads.len()).map(|word| ErrorClass::of(gold, tree, word)).collect();
    let words = |class: ErrorClass| (0..classes.len()).filter(|&word| classes[word] == Some(class)).collect::<Vec<_>>();
    ErrorClass::ALL.iter().map(|&class| (class, words(class))).filter(|(_, words)| !words.is_empty()).collect()
}

/// Gives `words` their arcs from `gold`, from the top down.
///
/// Where that would close a cycle, some other arc on the cycle is wrong too, and its word takes the place that was
/// left. A root that is displaced hangs from the new one. So a well-formed tree stays so, and no right arc is touched.
pub fn corrected(gold: &DependencyTree, tree: &DependencyTree, words: &[usize]) -> DependencyTree {
    let mut tree = tree.clone();
    let mut words = words.to_vec();
    let depths = depths(&gold.heads);
    words.sort_by_key(|&word| depths[word]);
    for word in words {
        let is_wrong = |other: &usize| *other != word && tree.heads[*other] != gold.heads[*other];
        let (displaced, head): (Vec<usize>, Head) = if gold.heads[word] == Head::ROOT {
            (
                (0..depths.len()).filter(|&other| tree.heads[other] == Head::ROOT).filter(is_wrong).collect(),
                Head::from_id(word + 1),
            )
        } else {
            let above = std::iter::successors(gold.heads[word].word(), |&other| tree.heads[other].word());
            let above: Vec<usize> = above.take(depths.len()).collect();
            let cycle = &above[..above.iter().position(|&other| other == word).unwrap_or(0)];
            (cycle.iter().copied().rfind(is_wrong).into_iter().collect(), tree.heads[word])
        };
        for other in displaced {
            tree.heads[other] = head;
            tree.labels[other] = tree.labels[word].clone();
        }
        tree.heads[word] = gold.heads[word];
        tree.labels[word] = gold.labels[word].clone();
    }
    tree
}

#[cfg(test)]
mod tests {
    use rand::seq::{IndexedRandom, SliceRandom};
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::corpus::is_well_formed;

    fn random_tree(words: usize, random: &mut impl Rng) -> DependencyTree {
        let mut order: Vec<usize> = (0..words).collect();
        order.shuffle(random);
        let mut heads = vec![Head::ROOT; words];
        for placed in 1..words {
            heads[order[placed]] = Head::from_id(order[random.random_range(0..placed)] + 1);
        }
        let labels = ["nsubj", "obl", "obl:tmod", "conj", "punct", "dep"];
        DependencyTree { heads, labels: (0..words).map(|_| (*labels.choose(random).unwrap()).to_owned()).collect() }
    }

    #[test]
    fn any_correction_leaves_a_tree_and_all_of_them_give_gold() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for length in (1..12).cycle().take(2000) {
            let gold = random_tree(length, &mut random);
            let tree = random_tree(length, &mut random);
            let classes = wrong_arcs(&gold, &tree);
            for (_, words) in &classes {
                let mended = corrected(&gold, &tree, words);
                assert!(is_well_formed(&mended.heads), "{gold:?} {tree:?} {words:?}");
                let must_be_right =
                    |word: &usize| words.contains(word) || ErrorClass::of(&gold, &tree, *word).is_none();
                assert!((0..length).filter(must_be_right).all(|word| ErrorClass::of(&gold, &mended, word).is_none()));
            }
            let all: Vec<usize> = classes.into_iter().flat_map(|(_, words)| words).collect();
            assert_eq!(corrected(&gold, &tree, &all), gold);
        }
    }
}
