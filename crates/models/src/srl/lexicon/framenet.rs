//! FrameNet's frames with their elements, and the frames that each word evokes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{of_lemma, stems};
use crate::srl::tagged::Tagged;
use parselens_core::corpus::{Refusal, RoleSentence, Sense, excerpt};

/// Each element is a pair of the network's tags, whichever frame an example has.
const MOST_ELEMENTS: usize = 100;
/// Other words that may stand within a unit, as in "give it all up".
const GAP: usize = 2;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Element {
    pub name: String,
    pub core: bool,
    #[serde(default)]
    pub meaning: String,
    /// FrameNet's Core-Unexpressed: core in this frame, but not handed down to those that inherit from it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unexpressed: bool,
}

impl Element {
    /// SemEval-2007's scorer gives the full weight to Core alone.
    pub fn has_full_weight(&self) -> bool {
        self.core && !self.unexpressed
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frame {
    #[serde(default)]
    pub gloss: String,
    pub elements: Vec<Element>,
    /// Lexical units such as `give_up.v`. They are read from a table, and then kept by unit.
    #[serde(default, skip_serializing)]
    units: Vec<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FrameTable {
    pub frames: BTreeMap<String, Frame>,
    /// For each lexical unit, its frames and how often the training corpus used each.
    units: BTreeMap<String, BTreeMap<String, usize>>,
    /// The lemmas under which a lower-cased word occurred as a target: `buy` for "bought".
    lemmas: BTreeMap<String, BTreeSet<String>>,
}

impl Frame {
    /// A further piece of an element, `C-Goods`, is that element.
    pub fn position(&self, role: &str) -> Option<usize> {
        let name = role.strip_prefix("C-").unwrap_or(role);
        self.elements.iter().position(|element| element.name == name)
    }
}

/// How well a unit and its frame fit a word. The fields are compared in order, and greater is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    has_same_class: bool,
    was_used: bool,
    words: usize,
    uses: usize,
}

/// A unit that may begin at a word, with one of its frames. The best fit sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<'a> {
    fit: Reverse<Fit>,
    unit: &'a str,
    frame: &'a str,
}

/// A unit's words, and its part of speech.
fn parts(unit: &str) -> (Vec<&str>, &str) {
    let (lemma, tag) = unit.rsplit_once('.').unwrap_or((unit, ""));
    (lemma.split('_').collect(), tag)
}

fn lowered(form: &str) -> String {
    form.to_lowercase().replace('’', "'")
}

impl FrameTable {
    /// Reads a table of frames: a JSON object with a [`Frame`] for each name.
    pub fn read(file: &str, text: &str) -> Result<Self, Refusal> {
        const ADVICE: &str = "docs/training.md describes the table of frames.";
        let mut frames: BTreeMap<String, Frame> = serde_json::from_str(text)
            .map_err(|error| Refusal::new(file, error.line().max(1), error.to_string(), ADVICE))?;
        let mut units: BTreeMap<String, BTreeMap<String, usize>> = BTreeMap::new();
        for (name, frame) in &mut frames {
            for unit in std::mem::take(&mut frame.units) {
                units.entry(unit).or_default().insert(name.clone(), 0);
            }
        }
        let table = Self { frames, units, lemmas: BTreeMap::new() };
        if !(1..=MOST_ELEMENTS).contains(&table.most_elements()) {
            let cause = format!("the largest frame must have 1 to {MOST_ELEMENTS} elements");
            return Err(Refusal::new(file, 1, cause, ADVICE));
        }
        Ok(table)
    }

    /// Refuses a corpus that names a frame, or an element of one, that is not here.
    pub fn check(&self, file: &str, corpus: &[RoleSentence]) -> Result<(), Refusal> {
        const ADVICE: &str =
            "A FrameNet corpus has a frame's name in each target's sense column, and its elements as roles.";
        for sentence in corpus {
            for proposition in &sentence.propositions {
                let refuse = |word: usize, cause: String| Refusal::new(file, sentence.line + word, cause, ADVICE);
                let name = proposition.sense.as_deref().unwrap_or("-");
                let frame = self.frames.get(name);
                let frame = frame
                    .ok_or_else(|| refuse(proposition.predicate, format!("'{}' is no known frame", excerpt(name))))?;
                let mut roles = proposition.arguments.iter().filter(|argument| !argument.is_predicate());
                if let Some(stray) = roles.find(|argument| frame.position(&argument.role).is_none()) {
                    return Err(refuse(stray.start, format!("'{}' is no element of {name}", excerpt(&stray.role))));
                }
            }
        }
        Ok(())
    }

    /// Counts the units and frames of a training corpus.
    pub fn learn(&mut self, corpus: &[RoleSentence]) {
        for sentence in corpus {
            for proposition in &sentence.propositions {
                let Some(frame) = proposition.sense.clone() else { continue };
                let mut unit = proposition.lemma.to_lowercase();
                if !unit.contains('.') {
                    unit.push('.');
                }
                let lemmas = self.lemmas.entry(lowered(&sentence.words[proposition.predicate])).or_default();
                let (unit_words, _) = parts(&unit);
                lemmas.insert(unit_words[0].to_owned());
                *self.units.entry(unit).or_default().entry(frame).or_default() += 1;
            }
        }
    }

    pub fn most_elements(&self) -> usize {
        self.frames.values().map(|frame| frame.elements.len()).max().unwrap_or(0)
    }

    pub fn element(&self, frame: &str, role: &str) -> Option<&Element> {
        let frame = self.frames.get(frame)?;
        Some(&frame.elements[frame.position(role)?])
    }

    pub fn sense(&self, name: &str) -> Option<Sense> {
        Some(Sense { likelihood: 1.0, roleset: name.to_owned(), gloss: self.frames.get(name)?.gloss.clone() })
    }

    pub fn stem(&self, word: &str) -> Option<String> {
        stems(word).find(|stem| of_lemma(&self.units, stem).next().is_some())
    }

    /// The units that may begin at a word, each with a frame. First come those of its part of speech, then those that
    /// cover more words, and then the commoner.
    fn candidates(&self, words: &[Tagged<'_>], at: usize) -> Vec<Candidate<'_>> {
        let word = words[at];
        let form = lowered(words[at].form);
        let mut lemmas = self.lemmas.get(&form).cloned().unwrap_or_default();
        lemmas.extend([form.clone(), lowered(word.lemma)]);
        lemmas.extend(self.stem(&form));
        let follows = |rest: &[&str]| {
            let mut later = words[at + 1..].iter().take(rest.len() + GAP).map(|word| lowered(word.form));
            rest.iter().all(|part| later.any(|form| stems(&form).any(|stem| stem == *part)))
        };
        let class = match word.class() {
            "verb" => "v",
            "noun" | "name" => "n",
            "adjective" => "a",
            "adverb" => "adv",
            "particle" => "prep",
            _ => "",
        };
        let mut found = Vec::new();
        for (unit, frames) in lemmas.iter().flat_map(|lemma| of_lemma(&self.units, lemma)) {
            let (unit_words, tag) = parts(unit);
            if follows(&unit_words[1..]) {
                for (frame, &uses) in frames {
                    let fit = Fit { has_same_class: tag == class, was_used: uses > 0, words: unit_words.len(), uses };
                    found.push(Candidate { fit: Reverse(fit), unit: unit.as_str(), frame: frame.as_str() });
                }
            }
        }
        found.sort_unstable();
        found
    }

    /// Whether a word is tagged as a main verb, and has a frame as one.
    pub fn is_listed_verb(&self, words: &[Tagged<'_>], at: usize) -> bool {
        let is_main = |unit: &str| unit.ends_with(".v") && !["be.v", "have.v", "do.v"].contains(&unit);
        let is_verb = words[at].class() == "verb" && words[at].upos != "AUX" && words[at].xpos != "MD";
        is_verb && self.candidates(words, at).first().is_some_and(|best| is_main(best.unit))
    }

    pub fn unit(&self, words: &[Tagged<'_>], at: usize) -> String {
        self.candidates(words, at).first().map_or_else(|| lowered(words[at].form), |best| best.unit.to_owned())
    }

    pub fn senses(&self, words: &[Tagged<'_>], at: usize) -> Vec<Sense> {
        let names: IndexSet<&str> = self.candidates(words, at).into_iter().map(|candidate| candidate.frame).collect();
        names.into_iter().filter_map(|name| self.sense(name)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use parselens_core::corpus::Proposition;

    #[test]
    fn frames_are_proposed_by_part_of_speech_then_particle_then_frequency() {
        let frame = |units: &[&str]| serde_json::json!({"elements": [{"name": "A", "core": true}], "units": units});
        let table = serde_json::json!({
            "Giving": frame(&["give.v"]),
            "Causing": frame(&["give.v"]),
            "Quitting": frame(&["give_up.v"]),
            "Slack": frame(&["give.n"]),
        });
        let mut frames = FrameTable::read("table", &table.to_string()).unwrap();
        let seen = |(unit, frame): (&str, &str)| RoleSentence {
            words: vec!["Gave".to_owned()],
            propositions: vec![Proposition {
                predicate: 0,
                lemma: unit.to_owned(),
                sense: Some(frame.to_owned()),
                is_sense_guessed: false,
                arguments: Vec::new(),
            }],
            ..RoleSentence::default()
        };
        frames.learn(&[("give.v", "Giving"), ("give.v", "Giving"), ("give_up.v", "Quitting")].map(seen));
        let proposed = |text: &str, upos: &str| {
            let words: Vec<_> = text.split(' ').map(|form| Tagged { form, lemma: "_", upos, xpos: "_" }).collect();
            frames.senses(&words, 0).into_iter().map(|sense| sense.roleset).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(proposed("gave it away", "VERB"), "Giving Causing Slack");
        assert_eq!(proposed("giving it up", "VERB"), "Quitting Giving Causing Slack");
        assert_eq!(proposed("gives", "NOUN"), "Slack Giving Causing");
        assert_eq!(proposed("takes", "VERB"), "");
    }
}
