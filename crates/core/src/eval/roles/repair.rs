//! Classes of wrong arc, and correcting some arcs of a tree while it stays a tree.

use crate::corpus::{Choice, DependencyTree, Head, base_label, choice, depths};

choice! {
    /// What is wrong with an arc. A wrong head is classed by gold's label.
    pub enum ErrorClass {
        Root = "root",
        Core = "core",
        Prepositional = "prepositional",
        Clause = "clause",
        Coordination = "coordination",
        Adverb = "adverb",
        NounPhrase = "noun-phrase",
        FunctionWord = "function-word",
        Punctuation = "punctuation",
        OtherHead = "other-head",
        CoreLabel = "core-label",
        OtherLabel = "other-label",
        Subtype = "subtype",
    }
}

/// Each class's title, and its labels in UD and in the Stanford and ClearNLP schemes.
const CLASSES: [(&str, &str); 13] = [
    ("Wrong root", ""),
    ("Subject or object misattached", "nsubj obj iobj expl nsubjpass dobj dative attr"),
    ("Prepositional phrase misattached", "obl nmod prep pobj agent npadvmod"),
    ("Clause misattached", "csubj ccomp xcomp advcl acl parataxis csubjpass relcl rcmod pcomp"),
    ("Coordination misattached", "conj cc orphan preconj"),
    ("Adverb misattached", "advmod discourse neg"),
    ("Inside a noun phrase", "amod det nummod compound flat appos clf nn num poss predet"),
    ("Function word misattached", "case mark aux cop fixed auxpass prt"),
    ("Punctuation misattached", "punct"),
    ("Other wrong head", ""),
    ("Right head, wrong subject or object label", ""),
    ("Right head, other wrong label", ""),
    ("Only the subtype wrong", ""),
];

impl ErrorClass {
    pub fn title(self) -> &'static str {
        CLASSES[self as usize].0
    }

    fn by_label(label: &str) -> Self {
        let has = |class: &&Self| {
            CLASSES[**class as usize].1.split(' ').any(|own| own.eq_ignore_ascii_case(base_label(label)))
        };
        Self::ALL.iter().find(has).copied().unwrap_or(Self::OtherHead)
    }

    /// `None` if the word's arc is gold's. The model ignores a label's case, and so does this.
    pub fn of(gold: &DependencyTree, tree: &DependencyTree, word: usize) -> Option<Self> {
        let expected = gold.labels[word].as_str();
        let found = tree.labels[word].as_str();
        if gold.heads[word] != tree.heads[word] {
            let is_root = gold.heads[word] == Head::ROOT || tree.heads[word] == Head::ROOT;
            Some(if is_root { Self::Root } else { Self::by_label(expected) })
        } else if expected.eq_ignore_ascii_case(found) {
            None
        } else if base_label(expected).eq_ignore_ascii_case(base_label(found)) {
            Some(Self::Subtype)
        } else if [expected, found].map(Self::by_label).contains(&Self::Core) {
            Some(Self::CoreLabel)
        } else {
            Some(Self::OtherLabel)
        }
    }
}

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
            (tree.heads[other], tree.labels[other]) = (head, tree.labels[word].clone());
        }
        (tree.heads[word], tree.labels[word]) = (gold.heads[word], gold.labels[word].clone());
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
