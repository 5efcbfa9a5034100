//! A lemma as a rule that edits its word, so that one class serves many words.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::decode::best;
use super::lexicon::Lexicon;
use crate::nn::encoder::tuned::input::Shape;
use parselens_core::corpus::spelling::typewritten;

/// A rule that scores this much below the best is not tried for a real word, since some rule can always be found.
const FURTHEST_BEHIND: f32 = 14.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Casing {
    Lower,
    Capitalised,
    Upper,
    Kept,
}

impl Casing {
    pub fn apply(self, form: &str) -> String {
        match self {
            Self::Lower => form.to_lowercase(),
            Self::Capitalised => {
                let (first, rest) = form.split_at(form.ceil_char_boundary(1));
                first.to_uppercase() + &rest.to_lowercase()
            }
            Self::Upper => form.to_uppercase(),
            Self::Kept => form.to_owned(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LemmaRule {
    /// The treebank gives such a word no lemma.
    Blank,
    /// Change the word's capitals, and then replace the ending `cut` by `add`.
    Edit { casing: Casing, cut: String, add: String },
}

impl LemmaRule {
    /// The rule that makes `lemma` of `form` with the fewest letters changed.
    pub fn between(form: &str, lemma: &str) -> Self {
        struct Candidate {
            casing: Casing,
            cut: String,
            add: String,
        }
        if lemma == "_" && form != "_" {
            return Self::Blank;
        }
        let edit = |casing: Casing| {
            let cased = casing.apply(form);
            let shared: usize =
                cased.chars().zip(lemma.chars()).take_while(|(a, b)| a == b).map(|(letter, _)| letter.len_utf8()).sum();
            Candidate { casing, cut: cased[shared..].to_owned(), add: lemma[shared..].to_owned() }
        };
        let edits = [Casing::Lower, Casing::Capitalised, Casing::Upper, Casing::Kept].map(edit);
        match edits.into_iter().min_by_key(|candidate| candidate.cut.len() + candidate.add.len()) {
            Some(Candidate { casing, cut, add }) => Self::Edit { casing, cut, add },
            None => Self::Blank,
        }
    }

    /// `None` if the word lacks the rule's ending, or nothing would be left of it.
    pub fn apply(&self, form: &str) -> Option<String> {
        let Self::Edit { casing, cut, add } = self else { return Some("_".to_owned()) };
        let lemma = casing.apply(form).strip_suffix(cut)?.to_owned() + add;
        if lemma.trim().is_empty() { None } else { Some(lemma) }
    }
}

pub struct Tagged<'a> {
    pub form: &'a str,
    pub upos: &'a str,
    pub feats: &'a str,
}

impl Tagged<'_> {
    /// In English, any other noun, verb, adjective or adverb is its own lemma.
    fn is_inflected(&self) -> bool {
        let has = |feature: &str| self.feats.contains(feature);
        match self.upos {
            "NOUN" | "PROPN" => has("Number=Plur"),
            "VERB" => has("Tense=Past") || has("VerbForm=Ger") || has("VerbForm=Part") || has("Number=Sing|Person=3"),
            _ => has("Degree=Cmp") || has("Degree=Sup"),
        }
    }
}

/// A name keeps its capitals, unless it is all in capitals or has none.
fn with_capitals_of(form: &str, lemma: String) -> String {
    let start = form.get(..lemma.len()).filter(|start| start.to_lowercase() == lemma.to_lowercase());
    match (Shape::of(form), start) {
        (Shape::Capitalised | Shape::Mixed, Some(start)) => start.to_owned(),
        (Shape::Capitalised, None) if lemma.starts_with(char::is_lowercase) => Casing::Capitalised.apply(&lemma),
        _ => lemma,
    }
}

/// The lemma and score of the best rule that fits. That rule and all better ones are removed.
fn take_best_fitting(rules: &mut Vec<(&LemmaRule, f32)>, form: &str) -> Option<(String, f32)> {
    loop {
        let (rule, score) = rules.swap_remove(best(0..rules.len(), |place| rules[place].1)?);
        if let Some(lemma) = rule.apply(form) {
            return Some((lemma, score));
        }
    }
}

/// Chooses a word's lemma by the network's scores for the rules.
#[derive(Default)]
pub struct Lemmatiser {
    pub lexicon: Lexicon,
    pub is_english: bool,
}

impl Lemmatiser {
    pub fn lemma<'a>(&self, word: &Tagged<'_>, scored: impl Iterator<Item = (&'a LemmaRule, f32)>) -> String {
        let form = if self.is_english { typewritten(word.form) } else { Cow::Borrowed(word.form) };
        let mut rules: Vec<(&LemmaRule, f32)> = scored.collect();
        let Some((best, best_score)) = take_best_fitting(&mut rules, &form) else { return form.into_owned() };
        let near = || {
            let mut near: Vec<_> = rules.iter().filter(|(_, score)| *score >= best_score - FURTHEST_BEHIND).collect();
            near.sort_unstable_by(|first, second| second.1.total_cmp(&first.1));
            std::iter::once(best.clone()).chain(near.into_iter().filter_map(|(rule, _)| rule.apply(&form)))
        };
        let is_real = |lemma: &String| self.lexicon.has(word.upos, lemma);
        let is_open = matches!(word.upos, "NOUN" | "VERB" | "ADJ" | "ADV");
        let is_same_word = |lemma: &str| lemma.to_lowercase() == form.to_lowercase();
        if self.is_english && word.upos == "PROPN" {
            let is_known = |lemma: &String| is_real(lemma) || self.lexicon.has("NOUN", lemma);
            let lemma = match word.is_inflected() {
                true if !is_known(&best) => near().find(is_known).unwrap_or_else(|| best.clone()),
                false if !is_same_word(&best) && !is_real(&best) => form.to_string(),
                _ => best,
            };
            return with_capitals_of(&form, lemma);
        } else if !is_open || best == "_" {
            return best;
        } else if self.is_english && !word.is_inflected() {
            let is_own_lemma = is_real(&form.to_string());
            if word.upos == "NOUN" && Shape::of(&form) == Shape::Upper && !is_own_lemma && !is_real(&best) {
                // An acronym.
                return form.into_owned();
            }
            let is_edit_sound = is_real(&best) && !(is_own_lemma && word.upos == "VERB");
            return if is_same_word(&best) || is_edit_sound { best } else { form.to_lowercase() };
        }
        let irregular = self.lexicon.lemmas_of_irregular(word.upos, &form);
        if irregular.is_empty() && is_real(&best) {
            return best;
        }
        let mut lemmas = near();
        match irregular.first() {
            Some(first) => {
                lemmas.find(|lemma| irregular.contains(&lemma.to_lowercase().into())).unwrap_or(first.to_string())
            }
            None => lemmas.find(is_real).unwrap_or_else(|| best.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_gives_back_its_lemma() {
        let pairs =
            [("Was", "be"), ("iPods", "iPod"), ("usa", "USA"), ("Größten", "groß"), ("İyi", "iyi"), ("ing", "_")];
        for (form, lemma) in pairs {
            assert_eq!(LemmaRule::between(form, lemma).apply(form).as_deref(), Some(lemma));
        }
    }

    #[test]
    fn a_rule_carries_over_only_to_words_with_its_ending() {
        let rule = LemmaRule::between("Tries", "try");
        assert_eq!(rule.apply("FLIES").as_deref(), Some("fly"));
        assert_eq!(rule.apply("cats"), None);
        assert_eq!(LemmaRule::between("cats", "cat").apply("s"), None);
    }
}
