//! A word as the lexicons and the finder of predicates read it.

use parselens_core::corpus::RoleSentence;

/// A word with whatever lemma and tags its file gives, or `_`.
#[derive(Debug, Clone, Copy)]
pub struct Tagged<'a> {
    pub form: &'a str,
    pub lemma: &'a str,
    pub upos: &'a str,
    pub xpos: &'a str,
}

/// A corpus sentence's words with their tags.
pub fn tagged(sentence: &RoleSentence) -> Vec<Tagged<'_>> {
    sentence.words.iter().zip(&sentence.tags).map(|(form, xpos)| Tagged { form, lemma: "_", upos: "_", xpos }).collect()
}
