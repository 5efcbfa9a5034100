//! PropBank's rolesets, and how often the training corpus used each.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{of_lemma, stems};
use parselens_core::corpus::{Refusal, RoleSentence, Sense};

/// Modifiers mean the same for every predicate.
const MODIFIERS: [(&str, &str); 20] = [
    ("ADJ", "description"),
    ("ADV", "circumstance"),
    ("CAU", "cause"),
    ("COM", "with whom"),
    ("CXN", "part of a construction"),
    ("DIR", "direction"),
    ("DIS", "discourse marker"),
    ("DSP", "direct speech"),
    ("EXT", "extent"),
    ("GOL", "goal"),
    ("LOC", "place"),
    ("LVB", "light verb"),
    ("MNR", "manner"),
    ("MOD", "modal"),
    ("NEG", "negation"),
    ("PRD", "second predicate"),
    ("PRP", "purpose"),
    ("PRR", "the true predicate"),
    ("REC", "each other"),
    ("TMP", "time"),
];

/// What the numbered roles mean, as far as that holds for most predicates.
const NUMBERED: [(&str, &str); 5] = [
    ("0", "doer"),
    ("1", "undergoer"),
    ("2", "recipient, means or attribute"),
    ("3", "source or beneficiary"),
    ("4", "end point"),
];

/// What is added to each roleset's count, since one that the corpus lacks may still occur.
const UNSEEN_USES: f32 = 0.3;

/// The verbs that commonly leave their meaning to a noun, as in "take a look". PropBank's tables list that sense for few.
const LIGHT_VERBS: [&str; 7] = ["do", "get", "give", "have", "make", "pay", "take"];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Roleset {
    gloss: String,
    /// By the argument's number.
    roles: BTreeMap<String, String>,
    uses: usize,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Rolesets {
    rolesets: BTreeMap<String, Roleset>,
    /// The lemma under which a lower-cased word most often occurred as a predicate: `decide` for "decision".
    lemmas: BTreeMap<String, String>,
}

fn first_word(lemma: &str) -> &str {
    lemma.split('_').next().unwrap_or(lemma)
}

impl Rolesets {
    /// A table with the columns roleset, name, role, function and description.
    pub fn read(file: &str, text: &str) -> Result<Self, Refusal> {
        let mut lexicon = Self::default();
        for (number, line) in (1..).zip(text.lines()).skip(1).filter(|(_, line)| !line.is_empty()) {
            let &[roleset, gloss, role, _, description] = line.split('\t').collect::<Vec<_>>().as_slice() else {
                return Err(Refusal::new(
                    file,
                    number,
                    "this line does not have five columns",
                    "They are roleset, name, role, function and description, with tabs between.",
                ));
            };
            let entry = lexicon.rolesets.entry(roleset.to_owned()).or_default();
            gloss.trim().clone_into(&mut entry.gloss);
            if role.parse::<u8>().is_ok() {
                entry.roles.insert(role.to_owned(), description.trim().to_owned());
            }
        }
        Ok(lexicon)
    }

    /// Adds what a corpus shows of their use.
    pub fn learn(&mut self, corpus: &[RoleSentence]) {
        let mut uses: BTreeMap<String, BTreeMap<&str, usize>> = BTreeMap::new();
        for sentence in corpus {
            for proposition in &sentence.propositions {
                let word = sentence.words[proposition.predicate].to_lowercase();
                *uses.entry(word).or_default().entry(first_word(&proposition.lemma)).or_default() += 1;
                let name = format!("{}.{}", proposition.lemma, proposition.sense.as_deref().unwrap_or_default());
                if let Some(roleset) = self.rolesets.get_mut(&name) {
                    roleset.uses += 1;
                }
            }
        }
        let commonest = |(word, lemmas): (String, BTreeMap<&str, usize>)| {
            let (lemma, _) = lemmas.into_iter().max_by_key(|&(_, count)| count)?;
            Some((word, lemma.to_owned()))
        };
        self.lemmas.extend(uses.into_iter().filter_map(commonest));
    }

    fn is_listed(&self, lemma: &str) -> bool {
        of_lemma(&self.rolesets, lemma).next().is_some()
    }

    pub fn stem(&self, word: &str) -> Option<String> {
        stems(word).find(|stem| self.is_listed(stem))
    }

    /// The lemma that PropBank files a word under. `lemma` is the treebank's, or `_`.
    pub fn lemma(&self, form: &str, lemma: &str) -> String {
        let form = form.to_lowercase().replace('’', "'");
        let lemma = lemma.to_lowercase();
        if self.is_listed(&lemma) {
            return lemma;
        }
        if let Some(learnt) = self.lemmas.get(&form).or_else(|| self.lemmas.get(&lemma)) {
            return learnt.clone();
        }
        if let Some(stem) = self.stem(&form) {
            return stem;
        }
        if lemma == "_" { form } else { lemma }
    }

    /// The rolesets that a word may have, commonest first. Those with a particle, and those without roles, such as an
    /// auxiliary's, come after the others.
    pub fn senses(&self, form: &str, lemma: &str) -> Vec<Sense> {
        self.senses_of(&self.lemma(form, lemma))
    }

    /// The senses of every lemma that the word could be filed under, with that of a light verb.
    pub fn conceivable_senses(&self, form: &str, lemma: &str) -> Vec<Sense> {
        let lower = form.to_lowercase().replace('’', "'");
        let mut lemmas = IndexSet::from([self.lemma(form, lemma), self.lemma(form, "_")]);
        lemmas.extend(stems(&lower));
        match lower.as_str() {
            "'s" | "s" => lemmas.extend(["be", "have"].map(str::to_owned)),
            "'d" | "d" => lemmas.extend(["have", "do"].map(str::to_owned)),
            _ => {}
        }
        let mut senses = Vec::new();
        for lemma in lemmas {
            senses.extend(self.senses_of(&lemma));
            let light = format!("{lemma}.LV");
            if LIGHT_VERBS.contains(&lemma.as_str()) && self.is_listed(&lemma) && !self.rolesets.contains_key(&light) {
                senses.push(Sense { roleset: light, gloss: "light verb".to_owned(), likelihood: 0.0 });
            }
        }
        senses
    }

    fn senses_of(&self, lemma: &str) -> Vec<Sense> {
        let mut rolesets: Vec<_> = of_lemma(&self.rolesets, lemma).collect();
        rolesets.sort_by_key(|(name, roleset)| {
            (name.contains('_'), roleset.roles.is_empty(), std::cmp::Reverse(roleset.uses))
        });
        // A roleset without roles never has an argument to explain.
        let weight = |roleset: &Roleset| if roleset.roles.is_empty() { 0.0 } else { roleset.uses as f32 + UNSEEN_USES };
        let total: f32 = rolesets.iter().map(|(_, roleset)| weight(roleset)).sum();
        let sense = |(name, roleset): (&String, &Roleset)| Sense {
            roleset: name.clone(),
            gloss: roleset.gloss.clone(),
            likelihood: weight(roleset) / total.max(UNSEEN_USES),
        };
        rolesets.into_iter().map(sense).collect()
    }

    pub fn gloss(&self, roleset: &str) -> &str {
        self.rolesets.get(roleset).map_or("", |roleset| &roleset.gloss)
    }

    pub fn meaning(&self, roleset: Option<&str>, role: &str) -> Option<String> {
        if let Some(continued) = role.strip_prefix("C-") {
            return Some(format!("{}, continued", self.meaning(roleset, continued)?));
        } else if let Some(referent) = role.strip_prefix("R-") {
            return Some(format!("refers to {}", self.meaning(roleset, referent)?));
        } else if let Some(kind) = role.strip_prefix("ARGM-").or_else(|| role.strip_prefix("AM-")) {
            return MODIFIERS.iter().find(|(modifier, _)| *modifier == kind).map(|(_, meaning)| (*meaning).to_owned());
        }
        let number = role.trim_start_matches(char::is_alphabetic).get(..1)?;
        let listed = roleset.and_then(|roleset| self.rolesets.get(roleset)?.roles.get(number));
        if let Some(meaning) = listed.map(|meaning| without_asides(meaning)).filter(|meaning| !meaning.is_empty()) {
            return Some(meaning);
        }
        NUMBERED.iter().find(|(known, _)| *known == number).map(|(_, meaning)| (*meaning).to_owned())
    }
}

/// PropBank's descriptions have notes for its annotators, in brackets.
fn without_asides(description: &str) -> String {
    let mut kept = String::new();
    let mut depth = 0_usize;
    for character in description.chars() {
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 => kept.push(character),
            _ => {}
        }
    }
    kept.split_whitespace().collect::<Vec<_>>().join(" ").replace(" ,", ",").trim_matches([',', ';', ' ']).to_owned()
}
