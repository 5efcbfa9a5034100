//! What Universal Dependencies fixes for every language.

use super::{Treebank, base_label};

const RELATIONS: &str = "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse \
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum root \
    vocative xcomp";

/// Whether a label is one of UD's, whatever its subtype.
pub fn is_relation(label: &str) -> bool {
    RELATIONS.split(' ').any(|relation| relation == base_label(label))
}

/// Whether nearly every word has one of UD's labels. Schemes that share many names with it fall well short.
pub fn has_relations(treebank: &Treebank) -> bool {
    let is_universal: Vec<bool> = treebank.label_names.iter().map(is_relation).collect();
    let universal = treebank.labels.iter().filter(|label| is_universal[label.index()]).count();
    universal > 0 && 100 * universal >= 98 * treebank.word_count()
}
