//! The senses that a model may choose among for a predicate, and the traits by which it tells them apart.

use std::hash::Hasher;

use super::lexicon::Lexicon;
use super::network::predicates::{TRAIT_ROWS, TRAITS};
use super::tagged::Tagged;
use parselens_core::corpus::Sense;

pub struct Candidate {
    pub sense: Sense,
    pub traits: [usize; TRAITS],
}

/// A model folder depends on this hash, so it must never change.
fn row(kind: usize, value: &str) -> usize {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(&[kind as u8]);
    hasher.write(value.as_bytes());
    ((hasher.finish() ^ (hasher.finish() >> 32)) % TRAIT_ROWS as u64) as usize
}

/// Where the "up" of `make_up` stands, among the words after the predicate.
fn particle(lemma: &str, following: &[Tagged<'_>]) -> &'static str {
    const REACH: usize = 10;
    let Some((_, particle)) = lemma.rsplit_once('_') else { return "none" };
    match following.iter().take(REACH).position(|word| word.form.eq_ignore_ascii_case(particle)) {
        Some(0) => "next",
        Some(1..=2) => "near",
        Some(_) => "far",
        None => "absent",
    }
}

/// For the word at a position, commonest first.
pub fn candidates(lexicon: &Lexicon, words: &[Tagged<'_>], at: usize) -> Vec<Candidate> {
    let describe = |(place, sense): (usize, Sense)| {
        let (lemma, number) = sense.roleset.rsplit_once('.').unwrap_or_default();
        let rank = match place {
            0 => "first",
            1 => "second",
            _ => "later",
        };
        let values = [&sense.roleset, number, rank, particle(lemma, &words[at + 1..])];
        Candidate { traits: std::array::from_fn(|kind| row(kind, values[kind])), sense }
    };
    lexicon.conceivable_senses(words, at).into_iter().enumerate().map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::folder::Folder;
    use parselens_core::corpus::Inventory;

    #[test]
    fn a_word_may_have_its_particle_verbs_its_light_sense_and_its_other_lemmas() {
        let lexicon = Lexicon::load(&Folder::Disk("../../models/compact".into()), Inventory::PropBank).unwrap();
        let of = |text: &str, roleset: &str| {
            let words: Vec<_> = text.split(' ').map(|form| Tagged { form, lemma: "_", upos: "_", xpos: "_" }).collect();
            let mut all = candidates(&lexicon, &words, 0);
            all.retain(|candidate| candidate.sense.roleset == roleset);
            assert!(all.len() <= 1, "{roleset} is listed twice");
            all.pop().map(|candidate| candidate.traits)
        };
        assert!(of("took a look", "take.LV").is_some() && of("'s left", "have.01").is_some());
        assert!(of("had a look", "have.LV").is_some() && of("ate", "eat.LV").is_none());
        let particles = ["made up", "made it Up", "made it"].map(|text| of(text, "make_up.10").unwrap()[3]);
        assert_eq!(particles, ["next", "near", "absent"].map(|place| row(3, place)));
    }
}
