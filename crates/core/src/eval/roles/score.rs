//! The CoNLL-2005 scorer's report on one file of roles.

use std::collections::BTreeMap;

use serde::Serialize;

use super::judge::{Piece, judge};
use crate::corpus::{Code, Proposition, Refusal, RoleSentence, Warning, counted};
use crate::eval::spans::{Fate, SpanCounts};

#[derive(Debug, Clone, Default, Serialize)]
pub struct RoleReport {
    pub sentences: usize,
    pub propositions: usize,
    /// Propositions with no excess and no missed argument.
    pub perfect_propositions: usize,
    /// Every role but `V`.
    pub overall: SpanCounts,
    pub labels: BTreeMap<String, SpanCounts>,
    /// The predicates' own spans.
    pub verb: SpanCounts,
    pub warnings: Vec<Warning>,
}

fn pieces(proposition: &Proposition) -> Vec<Piece> {
    proposition.arguments.iter().map(Piece::of).collect()
}

impl RoleReport {
    /// Counts one sentence, and returns how many predicates of either side had no counterpart.
    pub fn add(&mut self, gold: &[Proposition], predicted: &[Proposition]) -> usize {
        self.sentences += 1;
        let mut unpaired =
            predicted.iter().filter(|found| gold.iter().all(|expected| expected.predicate != found.predicate)).count();
        for proposition in gold {
            let other = predicted
                .iter()
                .find(|other| other.predicate == proposition.predicate && other.lemma == proposition.lemma);
            unpaired += usize::from(other.is_none());
            self.add_proposition(&pieces(proposition), &other.map(pieces).unwrap_or_default());
        }
        unpaired
    }

    fn add_proposition(&mut self, gold: &[Piece], predicted: &[Piece]) {
        let mut is_perfect = true;
        for outcome in judge(gold, predicted) {
            if outcome.role == "V" {
                self.verb += outcome.fate.counts();
                continue;
            }
            self.overall += outcome.fate.counts();
            *self.labels.entry(outcome.role.to_owned()).or_default() += outcome.fate.counts();
            is_perfect &= outcome.fate == Fate::Correct;
        }
        self.propositions += 1;
        self.perfect_propositions += usize::from(is_perfect);
    }
}

/// Scores the sentences of `file` against gold's, which they must match one for one.
pub fn score(gold: &[RoleSentence], predicted: &[RoleSentence], file: &str) -> Result<RoleReport, Refusal> {
    const ADVICE: &str = "Both files must hold the same sentences, in the same order.";
    let mut report = RoleReport::default();
    for (number, (expected, found)) in (1..).zip(gold.iter().zip(predicted)) {
        if expected.words.len() != found.words.len() {
            let cause = format!(
                "sentence {number} has {}, but {} in gold",
                counted(found.words.len(), "word"),
                expected.words.len()
            );
            return Err(Refusal::new(file, found.line, cause, ADVICE));
        }
        let differs = |(a, b): &(&String, &String)| a != b && *a != "_" && *b != "_";
        if let Some(word) = expected.words.iter().zip(&found.words).position(|pair| differs(&pair)) {
            let cause = format!("gold has '{}' where this file has '{}'", expected.words[word], found.words[word]);
            return Err(Refusal::new(file, found.line + word, cause, ADVICE));
        }
        let unpaired = report.add(&expected.propositions, &found.propositions);
        if unpaired > 0 {
            let message = format!(
                "sentence {number} has {} that gold and this file do not share",
                counted(unpaired, "predicate")
            );
            report
                .warnings
                .push(Warning::new(Code::UnpairedPredicate, file, found.line, message).in_sentences(&[number - 1]));
        }
    }
    if gold.len() != predicted.len() {
        let line = predicted.get(gold.len()).or(predicted.last()).map_or(1, |sentence| sentence.line);
        let cause = format!("the file has {}, but gold has {}", counted(predicted.len(), "sentence"), gold.len());
        return Err(Refusal::new(file, line, cause, ADVICE));
    }
    Ok(report)
}
