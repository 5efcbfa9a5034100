//! Finds the roles and arcs that a cell of the report counted.

use super::{DISTANCES, Fate, LENGTHS, Outcome, Study, bin, distance, newly_right, outcomes};
use crate::corpus::Choice;
use crate::eval::query::selection::{SelectedSpans, Selection, SpanFilter};
use crate::eval::roles::oracle;

impl Study {
    /// `None` if it names a system that has no roles here.
    pub fn select(&self, selection: &Selection) -> Option<SelectedSpans> {
        let find = |name: &str| {
            self.evaluation.comparison.member(name).filter(|&index| self.systems().any(|system| system == index))
        };
        let member = find(&selection.of)?;
        let detail = selection.detail.as_deref();
        let rival = if selection.filter == SpanFilter::Ahead { find(detail?)? } else { member };
        let evaluation = &**self.evaluation;
        let mut selected = SelectedSpans::new(&self.evaluation, selection);
        for &at in &self.sentences {
            let expected = self.frames(self.reference, at);
            let found = self.frames(member, at);
            let judged = outcomes(&expected, &found);
            let predicates = self.predicates(at);
            let mut add = |(place, outcome): &(usize, Outcome<'_>)| {
                let length = LENGTHS[bin(&LENGTHS, evaluation.gold().sentence(at).len())].name;
                let distance = DISTANCES[bin(&DISTANCES, distance(outcome, predicates[*place]))].name;
                if selection.admits(&[("role", outcome.role), ("length", length), ("distance", distance)]) {
                    selected.add(evaluation, at, outcome.pieces.iter().map(|piece| (piece.start, piece.end)));
                }
            };
            let repairs = self.repairs(member, at).filter(|repair| Some(repair.class.name()) == detail);
            match selection.filter {
                SpanFilter::Ahead => newly_right(&outcomes(&expected, &self.frames(rival, at)), &judged).for_each(add),
                SpanFilter::Returned | SpanFilter::Lost => repairs.for_each(|repair| {
                    let after = outcomes(&expected, &repair.frames);
                    let (from, to) =
                        if selection.filter == SpanFilter::Returned { (&judged, &after) } else { (&after, &judged) };
                    newly_right(from, to).for_each(&mut add);
                }),
                SpanFilter::Arcs => repairs
                    .flat_map(|repair| &repair.words)
                    .for_each(|&word| selected.add(evaluation, at, [(word, word)])),
                SpanFilter::Corrected => {
                    let steps: usize =
                        detail?.parse().ok().filter(|steps| (1..=oracle::STEPS.len()).contains(steps))?;
                    for (gold, mut found) in expected.iter().zip(found.iter().cloned()) {
                        for step in 0..steps - 1 {
                            oracle::correct(step, gold, &mut found);
                        }
                        for extent in oracle::correct(steps - 1, gold, &mut found) {
                            selected.add(evaluation, at, [extent]);
                        }
                    }
                }
                filter => judged.iter().filter(|(_, outcome)| is_selected(outcome, filter, detail)).for_each(add),
            }
        }
        Some(selected)
    }
}

fn is_selected(outcome: &Outcome<'_>, filter: SpanFilter, detail: Option<&str>) -> bool {
    match (filter, outcome.fate) {
        (SpanFilter::Wrong | SpanFilter::Excess, Fate::Excess)
        | (SpanFilter::Wrong | SpanFilter::Missed | SpanFilter::Expected, Fate::Missed)
        | (SpanFilter::Correct | SpanFilter::Expected, Fate::Correct) => true,
        (SpanFilter::Mistaken, Fate::Missed) => outcome.other_role == detail,
        (SpanFilter::Invented, Fate::Excess) => outcome.other_role.is_none(),
        _ => false,
    }
}
