//! A lemma as a rule that edits its word, so that one class serves many words.

use serde::{Deserialize, Serialize};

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
