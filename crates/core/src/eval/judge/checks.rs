//! Questions about one word or sentence. An analysis counts the answers and a query lists them, so the two agree.

use super::counts::Metric;
use super::evaluation::{Evaluation, Judged};
use super::labels::fold_root;
use crate::corpus::{Symbol, Treebank, base_label};
use crate::eval::align::Target;

pub fn agree(one: &Judged, other: &Judged, word: usize, metric: Metric) -> bool {
    one.arc(word, metric) == other.arc(word, metric)
}

/// How many systems score at least `threshold` in a sentence.
pub fn reaching(evaluation: &Evaluation, sentence: usize, metric: Metric, threshold: f64) -> usize {
    evaluation
        .having(metric)
        .filter(|judged| judged.tallies[sentence].f1(metric).is_some_and(|score| score >= threshold))
        .count()
}

/// Gold's label and the system's, as written but for the user's mapping.
fn written<'a>(evaluation: &'a Evaluation, judged: &'a Judged, word: usize) -> Option<(&'a str, &'a str)> {
    let system_word = judged.system.alignment.system_word(word).filter(|_| judged.has_labels)?;
    Some((evaluation.gold().label(word), evaluation.settings.map.apply(judged.system.treebank().label(system_word))))
}

pub fn is_subtype_error(evaluation: &Evaluation, judged: &Judged, word: usize) -> bool {
    written(evaluation, judged, word)
        .is_some_and(|(gold, system)| gold != system && base_label(gold) == base_label(system))
}

pub fn is_case_error(evaluation: &Evaluation, judged: &Judged, word: usize) -> bool {
    written(evaluation, judged, word)
        .is_some_and(|(gold, system)| gold != system && fold_root(gold) == fold_root(system))
}

/// The wrong arc that most systems give a word, and how many do.
pub fn rival(evaluation: &Evaluation, word: usize, metric: Metric) -> Option<((Target, Symbol), usize)> {
    let wrong: Vec<_> = evaluation
        .having(metric)
        .filter(|judged| !judged.is_right(word, metric))
        // A head that is only split differently is no other opinion.
        .filter(|judged| {
            judged.is_right(word, Metric::Uas)
                || judged.system.alignment.chosen_head(word) != evaluation.comparison.facts().heads[word]
        })
        .filter_map(|judged| judged.arc(word, metric))
        .filter(|&(head, _)| head != Target::Missing)
        .collect();
    wrong.iter().map(|&arc| (arc, wrong.iter().filter(|&&other| other == arc).count())).max_by_key(|&(_, count)| count)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    Upos,
    Xpos,
}

impl Tag {
    pub fn name(self) -> &'static str {
        if self == Self::Upos { "upos" } else { "xpos" }
    }

    pub fn column(self, treebank: &Treebank) -> &[Symbol] {
        if self == Self::Upos { &treebank.upos } else { &treebank.xpos }
    }

    pub fn is_in(self, treebank: &Treebank) -> bool {
        self.column(treebank).iter().any(|&value| value != Symbol::BLANK)
    }

    pub fn is_right(self, evaluation: &Evaluation, judged: &Judged, word: usize) -> bool {
        let gold = evaluation.gold();
        let system = judged.system.treebank();
        let expected = gold.tag_names.get(self.column(gold)[word]);
        judged
            .system
            .alignment
            .system_word(word)
            .is_some_and(|system_word| system.tag_names.get(self.column(system)[system_word]) == expected)
    }
}
