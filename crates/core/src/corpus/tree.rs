//! The shape of one sentence's dependency tree. Nothing here assumes that the tree is well formed.

/// A word's head within its sentence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Head(u32);

impl Head {
    pub const ROOT: Self = Self(0);
    /// The file gave no head, or one outside the sentence.
    pub const MISSING: Self = Self(u32::MAX);

    /// The head with this CoNLL id: 0 for the root, and words from 1.
    pub fn from_id(id: usize) -> Self {
        u32::try_from(id).map_or(Self::MISSING, Self)
    }

    pub fn id(self) -> Option<usize> {
        (self != Self::MISSING).then_some(self.0 as usize)
    }

    /// The head word's position from 0, unless it is the root or missing.
    pub fn word(self) -> Option<usize> {
        self.id()?.checked_sub(1)
    }
}

/// One sentence's arcs, detached from any treebank. Every head is within the sentence or missing.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct DependencyTree {
    pub heads: Vec<Head>,
    /// `_` where there is none.
    pub labels: Vec<String>,
}

impl DependencyTree {
    /// Each word's head word, with one arc of every cycle cut so that the result is a forest.
    pub fn forest(&self) -> Vec<Option<usize>> {
        let mut parents: Vec<Option<usize>> = self.heads.iter().map(|head| head.word()).collect();
        for word in find_cycles(&self.heads) {
            parents[word] = None;
        }
        parents
    }

    /// The tree with one arc changed. Where that would close a cycle, the word in the way takes over the arc that was
    /// given up, and a root that is displaced hangs from the new one as `dep`. So a well-formed tree stays so.
    pub fn reattached(&self, word: usize, head: Head, label: &str) -> Self {
        let mut tree = self.clone();
        let above_head = std::iter::successors(head.word(), |&other| self.heads[other].word());
        if let Some(below) = head.word()
            && above_head.take(self.heads.len()).any(|other| other == word)
        {
            tree.heads[below] = self.heads[word];
            tree.labels[below] = self.labels[word].clone();
        } else if head == Head::ROOT
            && let Some(root) = self.heads.iter().position(|&other_head| other_head == Head::ROOT)
        {
            tree.heads[root] = Head::from_id(word + 1);
            tree.labels[root] = "dep".to_owned();
        }
        tree.heads[word] = head;
        tree.labels[word] = label.to_owned();
        tree
    }
}

/// One word from each cycle.
pub fn find_cycles(heads: &[Head]) -> Vec<usize> {
    let mut reached_from = vec![usize::MAX; heads.len()];
    let mut cycles = Vec::new();
    for start in 0..heads.len() {
        let mut next = Some(start);
        while let Some(word) = next.filter(|&word| reached_from[word] == usize::MAX) {
            reached_from[word] = start;
            next = heads[word].word().filter(|&head| reached_from[head] >= start);
            if next.is_some_and(|head| reached_from[head] == start) {
                cycles.extend(next);
            }
        }
    }
    cycles
}

/// How many arcs lead down to each word: 1 for a root. A word with no head, and one word of each cycle, count as roots.
pub fn depths(heads: &[Head]) -> Vec<usize> {
    let mut depths = vec![0; heads.len()];
    for word in find_cycles(heads) {
        depths[word] = 1;
    }
    let mut path = Vec::new();
    for start in 0..heads.len() {
        let mut next = Some(start);
        while let Some(word) = next.filter(|&word| depths[word] == 0) {
            path.push(word);
            next = heads[word].word();
        }
        let mut depth = next.map_or(0, |word| depths[word]);
        while let Some(word) = path.pop() {
            depth += 1;
            depths[word] = depth;
        }
    }
    depths
}

/// For each word, whether its arc is non-projective: it passes over a word that its head does not dominate.
///
/// A tree has such an arc exactly when two of its arcs cross, with the root's arc drawn from position 0.
pub fn nonprojective_arcs(heads: &[Head]) -> Vec<bool> {
    let depths = depths(heads);
    let parent = |word: usize| heads[word].word().filter(|_| depths[word] > 1);
    let mut top_down: Vec<usize> = (0..heads.len()).collect();
    top_down.sort_unstable_by_key(|&word| depths[word]);
    let mut sizes = vec![1; heads.len()];
    for &word in top_down.iter().rev() {
        if let Some(head) = parent(word) {
            sizes[head] += sizes[word];
        }
    }
    // In preorder, the words that a head dominates have consecutive numbers.
    let mut numbers = vec![0; heads.len()];
    let mut next_below = vec![0; heads.len()];
    let mut next_root = 0;
    for &word in &top_down {
        let next = parent(word).map_or(&mut next_root, |head| &mut next_below[head]);
        numbers[word] = *next;
        *next += sizes[word];
        next_below[word] = numbers[word] + 1;
    }
    // A sparse table gives the lowest and highest number under any arc in constant time.
    let join = |(low, high): (usize, usize), (other_low, other_high): (usize, usize)| {
        (low.min(other_low), high.max(other_high))
    };
    let mut table = vec![numbers.iter().map(|&number| (number, number)).collect::<Vec<_>>()];
    for level in 0..heads.len().max(1).ilog2() as usize {
        let row = &table[level];
        table.push(row.iter().zip(&row[1 << level..]).map(|(&a, &b)| join(a, b)).collect());
    }
    let is_nonprojective = |word: usize, head: usize| {
        let first = word.min(head);
        let end = word.max(head) + 1;
        let level = (end - first).ilog2() as usize;
        let (lowest, highest) = join(table[level][first], table[level][end - (1 << level)]);
        lowest < numbers[head] || highest >= numbers[head] + sizes[head]
    };
    (0..heads.len()).map(|word| parent(word).is_some_and(|head| is_nonprojective(word, head))).collect()
}

/// Whether there is exactly one root, and every word leads to it.
pub fn is_well_formed(heads: &[Head]) -> bool {
    heads.iter().filter(|&&head| head == Head::ROOT).count() == 1
        && !heads.contains(&Head::MISSING)
        && find_cycles(heads).is_empty()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn heads(ids: &[usize]) -> Vec<Head> {
        ids.iter().map(|&id| Head::from_id(id)).collect()
    }

    #[test]
    fn cycles_are_found_once_and_cut() {
        assert_eq!(find_cycles(&heads(&[2, 0, 2])), [0; 0]);
        assert_eq!(find_cycles(&heads(&[2, 3, 2, 4, 1])), [1, 3]);
        assert_eq!(depths(&heads(&[2, 3, 2, 4, 1])), [2, 1, 2, 1, 3]);
    }

    #[test]
    fn any_reattachment_leaves_a_tree() {
        let tree = DependencyTree { heads: heads(&[2, 0, 5, 3, 2, 5]), labels: vec!["dep".to_owned(); 6] };
        for word in 0..6 {
            for head in (0..=6).filter(|&head| head != word + 1).map(Head::from_id) {
                let changed = tree.reattached(word, head, "new");
                assert!(is_well_formed(&changed.heads), "{changed:?}");
                assert_eq!((changed.heads[word], changed.labels[word].as_str()), (head, "new"));
            }
        }
    }

    #[test]
    fn nonprojective_arcs_follow_both_definitions() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let drawn = std::iter::repeat_with(|| {
            let length = random.random_range(1..9);
            (0..length).map(|_| random.random_range(0..=length)).collect::<Vec<usize>>()
        });
        for ids in drawn.filter(|ids| find_cycles(&heads(ids)).is_empty()).take(500) {
            let dominates = |head: usize, id: usize| {
                std::iter::successors(Some(id), |&id| (id > 0).then(|| ids[id - 1])).any(|above| above == head)
            };
            let spans: Vec<_> = ids.iter().zip(1..).map(|(&head, id)| (head.min(id), head.max(id))).collect();
            let expected: Vec<_> =
                spans.iter().zip(&ids).map(|(span, &head)| (span.0..span.1).any(|id| !dominates(head, id))).collect();
            assert_eq!(nonprojective_arcs(&heads(&ids)), expected, "{ids:?}");
            assert_eq!(
                expected.contains(&true),
                spans.iter().any(|a| spans.iter().any(|b| a.0 < b.0 && b.0 < a.1 && a.1 < b.1))
            );
        }
    }
}
