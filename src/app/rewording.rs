//! Splitting, joining and correcting the words of a playground's sentence, with as many of its arcs kept as can be.

use super::Result;
use super::lesson::{Arcs, Copied, arcs};
use super::links::check_playable;
use parselens_core::corpus::DependencyTree;

/// For each old word, the new word that it is or has become a part of.
fn successors(old: &[String], new: &[&str]) -> Vec<Option<usize>> {
    // The length of the longest common subsequence of what follows each pair of places.
    let mut common = vec![vec![0; new.len() + 1]; old.len() + 1];
    for (i, j) in (0..old.len()).rev().flat_map(|i| (0..new.len()).rev().map(move |j| (i, j))) {
        common[i][j] = if old[i] == new[j] { common[i + 1][j + 1] + 1 } else { common[i + 1][j].max(common[i][j + 1]) };
    }
    let mut successors = Vec::new();
    let mut next = 0;
    let mut i = 0;
    let mut j = 0;
    while i < old.len() || j < new.len() || successors.len() < old.len() {
        let is_end = i == old.len() && j == new.len();
        if is_end || (i < old.len() && j < new.len() && old[i] == new[j]) {
            // The words since the last match pair off in order, and any further old ones join the last new one.
            for offset in 0..i - successors.len() {
                successors.push((next < j).then(|| (next + offset).min(j - 1)));
            }
            if !is_end {
                successors.push(Some(j));
                (i, j, next) = (i + 1, j + 1, j + 1);
            }
        } else if j == new.len() || (i < old.len() && common[i + 1][j] >= common[i][j + 1]) {
            i += 1;
        } else {
            j += 1;
        }
    }
    successors
}

/// Words that were joined take the arc that leaves them.
fn carried(old: &Arcs, successors: &[Option<usize>], length: usize) -> Arcs {
    let mut new = vec![(None, "_".to_owned()); length];
    for ((head, label), successor) in old.iter().zip(successors) {
        let head = head.and_then(|id| if id == 0 { Some(0) } else { successors[id - 1].map(|word| word + 1) });
        if let Some(word) = successor.filter(|&word| new[word].0.is_none() && head != Some(word + 1)) {
            new[word] = (head, label.clone());
        }
    }
    new
}

impl Copied {
    /// The same sentence with other words, starting from `tree`. Gold stays only if every word is still in its place.
    pub fn reworded(&self, tree: &DependencyTree, text: &str) -> Result<Self> {
        let text = text.replace(char::is_control, " ");
        let forms: Vec<&str> = text.split_whitespace().collect();
        check_playable(forms.len())?;
        let successors = successors(&self.forms(), &forms);
        let mut new = Self::typed(forms.iter().copied());
        for (old, successor) in self.words.iter().zip(&successors) {
            if let Some(word) = successor.filter(|&word| forms[word] == old.form) {
                new.words[word] = old.clone();
            }
        }
        let is_in_place = successors.iter().copied().eq((0..forms.len()).map(Some));
        new.gold = self.gold.clone().filter(|_| is_in_place);
        new.trees = vec![("yours".to_owned(), carried(&arcs(tree), &successors, forms.len()))];
        Ok(new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::lesson::tree;

    #[test]
    fn arcs_follow_their_words() {
        let old = Copied::typed("We saw New York today".split(' '));
        let before = tree(&[2, 0, 4, 2, 2].map(|head| (Some(head), "dep".to_owned())).into());
        let heads =
            |text: &str| Vec::from_iter(old.reworded(&before, text).unwrap().trees[0].1.iter().map(|arc| arc.0));
        assert_eq!(heads("We saw NewYork today"), [Some(2), Some(0), Some(2), Some(2)]);
        assert_eq!(heads("We see New York to day"), [Some(2), Some(0), Some(4), Some(2), Some(2), None]);
        assert_eq!(heads("Then We New York"), [None, None, Some(4), None]);
    }
}
