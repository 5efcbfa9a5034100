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

impl ErrorClass {
    pub fn title(self) -> &'static str {
        match self {
            Self::Root => "Wrong root",
            Self::Core => "Subject or object misattached",
            Self::Prepositional => "Prepositional phrase misattached",
            Self::Clause => "Clause misattached",
            Self::Coordination => "Coordination misattached",
            Self::Adverb => "Adverb misattached",
            Self::NounPhrase => "Inside a noun phrase",
            Self::FunctionWord => "Function word misattached",
            Self::Punctuation => "Punctuation misattached",
            Self::OtherHead => "Other wrong head",
            Self::CoreLabel => "Right head, wrong subject or object label",
            Self::OtherLabel => "Right head, other wrong label",
            Self::Subtype => "Only the subtype wrong",
        }
    }

    /// The class's labels in UD and in the Stanford and ClearNLP schemes, with spaces between them.
    fn labels(self) -> &'static str {
        match self {
            Self::Core => "nsubj obj iobj expl nsubjpass dobj dative attr",
            Self::Prepositional => "obl nmod prep pobj agent npadvmod",
            Self::Clause => "csubj ccomp xcomp advcl acl parataxis csubjpass relcl rcmod pcomp",
            Self::Coordination => "conj cc orphan preconj",
            Self::Adverb => "advmod discourse neg",
            Self::NounPhrase => "amod det nummod compound flat appos clf nn num poss predet",
            Self::FunctionWord => "case mark aux cop fixed auxpass prt",
            Self::Punctuation => "punct",
            Self::Root | Self::OtherHead | Self::CoreLabel | Self::OtherLabel | Self::Subtype => "",
        }
    }

    fn by_label(label: &str) -> Self {
        let has_label =
            |class: &Self| class.labels().split(' ').any(|known| known.eq_ignore_ascii_case(base_label(label)));
        Self::ALL.iter().copied().find(has_label).unwrap_or(Self::OtherHead)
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
