//! Splitting, joining and correcting the words of a playground's sentence, with as many of its arcs kept as can be.

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Result;
use super::lesson::{Arcs, Copied, arcs};
use super::links::check_playable;
use parselens_core::corpus::DependencyTree;
use parselens_core::corpus::{SplitSentence, Token};

/// For each old word, the new word that it is or has become a part of.
///
/// The time is quadratic at worst, and [`check_playable`] bounds the number of words.
pub fn successors(old: &[&str], new: &[&str]) -> Vec<Option<usize>> {
    let mut successors = Vec::with_capacity(old.len());
    for change in capture_diff_slices(Algorithm::Myers, old, new) {
        match change {
            DiffOp::Equal { new_index, len, .. } => successors.extend((new_index..new_index + len).map(Some)),
            // The words pair off in order, and any further old ones join the last new one.
            DiffOp::Replace { old_len, new_index, new_len, .. } => {
                successors.extend((0..old_len).map(|offset| Some(new_index + offset.min(new_len - 1))));
            }
            DiffOp::Delete { old_len, .. } => successors.extend(std::iter::repeat_n(None, old_len)),
            DiffOp::Insert { .. } => {}
        }
    }
    successors
}

/// Words that were joined take the arc that leaves them.
fn carry_arcs_over(old: &Arcs, successors: &[Option<usize>], length: usize) -> Arcs {
    let mut new = vec![(None, "_".to_owned()); length];
    for ((head, label), successor) in old.iter().zip(successors) {
        let head = head.and_then(|id| if id == 0 { Some(0) } else { successors[id - 1].map(|word| word + 1) });
        if let Some(word) = successor.filter(|&word| new[word].0.is_none() && head != Some(word + 1)) {
            new[word] = (head, label.clone());
        }
    }
    new
}

pub fn typed_words(text: &str) -> Result<Vec<&str>> {
    let is_space = |character: char| character.is_whitespace() || character.is_control();
    let forms: Vec<&str> = text.split(is_space).filter(|form| !form.is_empty()).collect();
    check_playable(forms.len())?;
    Ok(forms)
}

/// The sentence with other words. Old neighbours keep their spacing, and a token whose words all stay is kept whole.
pub fn respelt(old: &SplitSentence, forms: &[&str], successors: &[Option<usize>]) -> SplitSentence {
    let mut tokens: Vec<Option<Token>> = forms.iter().map(|form| Some(Token::spaced(form))).collect();
    let mut first = 0;
    for token in &old.tokens {
        let places = &successors[first..first + token.words.len()];
        first += token.words.len();
        let (Some(start), Some(end)) = (places[0], places[places.len() - 1]) else { continue };
        if token.words == forms[start..=end] {
            tokens[start..=end].fill(None);
            tokens[end] = Some(Token { spaces_after: None, characters: None, ..token.clone() });
        }
        if successors.get(first).is_none_or(|next| *next == Some(end + 1))
            && let Some(last) = &mut tokens[end]
        {
            last.spaces_after.clone_from(&token.spaces_after);
        }
    }
    SplitSentence { tokens: tokens.into_iter().flatten().collect(), given_text: None, ..old.clone() }
}

impl Copied {
    /// The same sentence with other words, starting from `tree`. Gold stays only if every word is still in its place.
    pub fn reworded(&self, tree: &DependencyTree, text: &str) -> Result<Self> {
        let forms = typed_words(text)?;
        let old_forms: Vec<&str> = self.words.iter().map(|word| word.form.as_str()).collect();
        let successors = successors(&old_forms, &forms);
        let mut new = Self::typed(forms.iter().copied());
        for (old, successor) in self.words.iter().zip(&successors) {
            if let Some(word) = successor.filter(|&word| forms[word] == old.form) {
                new.words[word] = old.clone();
            }
        }
        let is_in_place = successors.iter().copied().eq((0..forms.len()).map(Some));
        new.gold = self.gold.clone().filter(|_| is_in_place);
        new.trees = vec![("yours".to_owned(), carry_arcs_over(&arcs(tree), &successors, forms.len()))];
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
