//! Roles as a wrong tree would have them, from which a network learns to follow its tree against its encoder.
//!
//! A tuned encoder knows its training sentences' trees. With right roles alone, a network would learn to ignore the tree
//! that it is given. Only the change that the wrong tree makes to a teacher's roles is taken, so that the teacher's own
//! errors are not learnt.

use anyhow::Result;

use super::data::{Data, read_trees};
use super::recipe::{Recipe, Teacher};
use crate::nn::Host;
use crate::srl::{Model, Predicate, Request, Tree, Trust};
use parselens_core::corpus::Argument;

/// The arguments of each proposition of each sentence.
pub type Taught = Vec<Vec<Vec<Argument>>>;

/// `gold`, changed as the teacher's arguments change from the right tree to the wrong one.
fn moved(gold: &[Argument], on_right: &[Argument], on_wrong: &[Argument]) -> Vec<Argument> {
    let is_at = |a: &Argument, b: &Argument| (a.start, a.end) == (b.start, b.end);
    let is_among = |argument: &Argument, all: &[Argument]| {
        all.iter().any(|other| is_at(argument, other) && argument.role == other.role)
    };
    let overlaps = |a: &Argument, b: &Argument| a.start <= b.end && b.start <= a.end;
    let is_free = |argument: &Argument| {
        !argument.is_predicate() && !gold.iter().any(|other| other.is_predicate() && overlaps(argument, other))
    };
    let lost: Vec<&Argument> = on_right.iter().filter(|argument| !is_among(argument, on_wrong)).collect();
    let gained: Vec<&Argument> =
        on_wrong.iter().filter(|argument| !is_among(argument, on_right) && is_free(argument)).collect();
    let is_replaced = |argument: &Argument| {
        lost.iter().any(|other| is_at(argument, other)) || gained.iter().any(|other| overlaps(argument, other))
    };
    let kept = gold.iter().filter(|argument| argument.is_predicate() || !is_replaced(argument));
    kept.chain(gained.iter().copied()).cloned().collect()
}

pub fn teach(recipe: &Recipe, teacher: &Teacher, corpus: &Data, trees: &[Tree], host: &Host) -> Result<Taught> {
    let model = Model::load(&recipe.folder(&teacher.model)?, host, None)?;
    model.check_corpus(&corpus.file, &corpus.sentences)?;
    let right = read_trees(recipe, &teacher.gold, &corpus.file, &corpus.sentences)?;
    let mut requests = Vec::new();
    for ((sentence, right), wrong) in corpus.sentences.iter().zip(right).zip(trees) {
        requests.push(Request {
            words: sentence.words.clone(),
            predicates: sentence.propositions.iter().map(Predicate::of).collect(),
            trees: vec![(right, Trust::Follow), (wrong.clone(), Trust::Follow)],
        });
    }
    let mut taught = Vec::new();
    for (sentence, labelled) in corpus.sentences.iter().zip(model.labeller.label(&requests)?) {
        let found = labelled[0].by_predicate.iter().zip(&labelled[1].by_predicate);
        let each = sentence.propositions.iter().zip(found);
        taught.push(each.map(|(gold, (on_right, on_wrong))| moved(&gold.arguments, on_right, on_wrong)).collect());
    }
    Ok(taught)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(spans: &[(&str, usize, usize)]) -> Vec<Argument> {
        spans
            .iter()
            .map(|&(role, start, end)| Argument { role: role.to_owned(), start, end, confidence: None })
            .collect()
    }

    #[test]
    fn only_what_the_wrong_tree_changes_is_taken_from_the_teacher() {
        let gold = arguments(&[("ARG0", 0, 0), ("V", 1, 1), ("ARG1", 2, 3), ("ARGM-LOC", 4, 6), ("ARGM-TMP", 7, 7)]);
        // The teacher mislabels the subject and misses the time on both trees.
        let on_right = arguments(&[("ARG2", 0, 0), ("V", 1, 1), ("ARG1", 2, 3), ("ARGM-LOC", 4, 6)]);
        let on_wrong = arguments(&[("ARG2", 0, 0), ("V", 1, 1), ("ARG1", 2, 6)]);
        let expected = arguments(&[("ARG0", 0, 0), ("V", 1, 1), ("ARGM-TMP", 7, 7), ("ARG1", 2, 6)]);
        assert_eq!(moved(&gold, &on_right, &on_wrong), expected);
        assert_eq!(moved(&gold, &on_right, &on_right), gold);
        let over_the_verb = arguments(&[("V", 0, 0), ("ARG1", 1, 3), ("ARGM-LOC", 4, 6)]);
        assert!(moved(&gold, &on_right, &over_the_verb).iter().all(|argument| gold.contains(argument)));
    }
}
