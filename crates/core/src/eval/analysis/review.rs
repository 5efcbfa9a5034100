//! Where to look by eye: sentences that several systems get badly wrong, and arcs on which they agree against gold.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::{Symbol, shortened, spelling};
use crate::eval::align::Target;
use crate::eval::judge::checks::{reaching, rival};
use crate::eval::{Evaluation, Metric};

/// A system gets a sentence badly wrong below this UAS.
pub const BAD: f64 = 50.0;
/// How many of each a report lists.
pub const LISTED: usize = 100;

/// An arc as a head's form and a label.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Attachment {
    pub head: String,
    pub label: String,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Suspect {
    /// Both counted from 1.
    pub sentence: usize,
    pub word: usize,
    pub form: String,
    pub gold: Attachment,
    pub proposed: Attachment,
    /// Systems that give `proposed`, and systems that give gold's arc.
    pub against: usize,
    pub with_gold: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct HardSentence {
    pub sentence: usize,
    /// Systems with a UAS below 50.
    pub failing: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Review {
    /// Sentences that at least two systems, or the only one, get badly wrong; then the first hundred, hardest first.
    pub hard_total: usize,
    pub hard: Vec<HardSentence>,
    /// Words on which a majority of the systems, and at least two, agree against gold; then the hundred likeliest.
    pub suspect_total: usize,
    pub suspects: Vec<Suspect>,
}

/// How many systems must agree against gold to make an arc suspect.
pub fn majority(evaluation: &Evaluation) -> usize {
    (evaluation.having(evaluation.usable(Metric::Las)).count() / 2 + 1).max(2)
}

/// At most this many systems may reach [`BAD`] in a hard sentence.
pub fn most_passing(evaluation: &Evaluation) -> usize {
    evaluation.systems.len().saturating_sub(2)
}

/// A word to which enough systems give the same arc, which is not gold's.
pub struct Disputed {
    pub word: usize,
    pub arc: (Target, Symbol),
    pub against: usize,
}

/// In the order of the text.
pub fn suspects(evaluation: &Evaluation) -> Vec<Disputed> {
    let gold = evaluation.gold();
    let metric = evaluation.usable(Metric::Las);
    let needed = majority(evaluation);
    (0..gold.word_count())
        .into_par_iter()
        .filter(|&word| {
            evaluation.selected[word]
                && evaluation.systems.iter().filter(|judged| !judged.is_right(word, metric)).count() >= needed
        })
        .filter_map(|word| {
            let (arc, against) = rival(evaluation, word, metric)?;
            if against >= needed { Some(Disputed { word, arc, against }) } else { None }
        })
        .collect()
}

pub fn review(evaluation: &Evaluation, listed: usize) -> Review {
    let gold = evaluation.gold();
    let facts = evaluation.comparison.facts();
    let metric = evaluation.usable(Metric::Las);
    let passing = evaluation.sentences().map(|sentence| (sentence, reaching(evaluation, sentence, Metric::Uas, BAD)));
    let mut hard: Vec<(usize, usize)> = passing.filter(|&(_, passing)| passing <= most_passing(evaluation)).collect();
    hard.sort_by_key(|&(sentence, passing)| (passing, Reverse(evaluation.lengths[sentence])));

    let mut suspects = suspects(evaluation);
    // Punctuation is attached by convention, and an error in a sentence that is otherwise easy is likelier to be gold's.
    suspects.sort_by_cached_key(|&Disputed { word, against, .. }| {
        let sentence = facts.sentence_of(word);
        let errors: usize = evaluation
            .having(metric)
            .map(|judged| evaluation.scored[sentence] - judged.tallies[sentence].correct(metric))
            .sum();
        (Reverse(against), spelling::is_unicode_punctuation(gold.form(word)), errors)
    });
    let attachment = |(head, label): (Target, Symbol)| Attachment {
        head: shortened(
            head.word().map_or(if head == Target::Root { "(root)" } else { "(none)" }, |word| gold.form(word)),
        ),
        label: evaluation.labels.get(label).to_owned(),
    };
    let suspect = |&Disputed { word, arc, against }: &Disputed| Suspect {
        sentence: facts.sentence_of(word) + 1,
        word: evaluation.id(word),
        form: gold.form(word).to_owned(),
        gold: attachment((facts.heads[word], evaluation.gold_label(word))),
        proposed: attachment(arc),
        against,
        with_gold: evaluation.having(metric).filter(|judged| judged.is_right(word, metric)).count(),
    };
    Review {
        hard_total: hard.len(),
        hard: hard
            .iter()
            .take(listed)
            .map(|&(sentence, passing)| HardSentence {
                sentence: sentence + 1,
                failing: evaluation.systems.len() - passing,
            })
            .collect(),
        suspect_total: suspects.len(),
        suspects: suspects.iter().take(listed).map(suspect).collect(),
    }
}
