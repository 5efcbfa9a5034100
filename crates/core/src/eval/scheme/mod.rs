//! Converts a system's trees from another annotation scheme into UD's. It never sees gold.

mod clearnlp;
mod lists;
mod punctuation;
mod sentence;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rayon::prelude::*;

use self::lists::{NEVER_UD, SHARED, SHARED_WITH_UD_1};
use self::sentence::Sentence;
use crate::corpus::find_cycles;
use crate::corpus::{Head, Symbols, Treebank, choice, universal};

choice! {
    /// Which systems' trees are converted to UD.
    pub enum Scheme {
        /// Those in spaCy's English scheme, if gold is UD.
        Auto = "auto",
        /// None.
        None = "none",
        /// All that are not UD, taking them to be in spaCy's English scheme.
        Clearnlp = "clearnlp",
    }
}

/// Whether the labels show that a file follows ClearNLP's scheme. Any foreign label says that it does not.
pub fn is_clearnlp(treebank: &Treebank) -> bool {
    let labels = || treebank.label_names.iter();
    let is_known = |label: &str| {
        [SHARED, SHARED_WITH_UD_1, NEVER_UD, &["ROOT", "root", "_"]].iter().any(|list| list.contains(&label))
    };
    let has_any = |list: &[&str]| labels().any(|label| list.contains(&label));
    // UD's first version has `dobj` too, but writes `root`. In ClearNLP, `case` comes only with `poss`.
    labels().all(is_known)
        && (has_any(NEVER_UD) || (has_any(SHARED_WITH_UD_1) && has_any(&["ROOT"]) && !has_any(&["case"])))
}

impl Scheme {
    /// `is_ud_wanted` says whether the trees are to be set against UD's.
    pub fn converts(self, treebank: &Treebank, is_ud_wanted: bool) -> bool {
        match self {
            Self::Auto => is_ud_wanted && is_clearnlp(treebank),
            Self::None => false,
            Self::Clearnlp => is_clearnlp(treebank) || (treebank.has_labels() && !universal::has_relations(treebank)),
        }
    }
}

/// Where the heads make no tree, they stay, and the labels are only renamed.
fn converted_sentence(treebank: &Treebank, words: Range<usize>) -> Vec<(Head, &str)> {
    let heads = &treebank.heads[words.clone()];
    let is_within = |head: &Head| head.id().is_some_and(|id| id <= heads.len());
    if !heads.iter().all(is_within) || !find_cycles(heads).is_empty() {
        let renamed = |word: usize| match treebank.heads[word] {
            Head::ROOT => (Head::ROOT, "root"),
            head => (head, clearnlp::renamed(treebank.label(word))),
        };
        return words.map(renamed).collect();
    }
    let mut sentence = Sentence::new(treebank, words, heads.iter().map(|head| head.word()).collect());
    clearnlp::STEPS.iter().for_each(|step| (step.run)(&mut sentence));
    sentence
        .heads
        .into_iter()
        .map(|head| head.map_or(Head::ROOT, |word| Head::from_id(word + 1)))
        .zip(sentence.labels)
        .collect()
}

/// The same words, with UD's heads and labels in place of ClearNLP's.
pub fn to_ud(treebank: &Treebank) -> Treebank {
    let sentences: Vec<_> = (0..treebank.sentence_count())
        .into_par_iter()
        .map(|sentence| converted_sentence(treebank, treebank.sentence(sentence)))
        .collect();
    let mut converted = treebank.clone();
    converted.label_names = Symbols::default();
    for (word, (head, label)) in sentences.into_iter().flatten().enumerate() {
        converted.heads[word] = head;
        converted.labels[word] = converted.label_names.intern(label);
    }
    converted
}
