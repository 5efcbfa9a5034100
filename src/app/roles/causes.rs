//! Finds the wrong arc behind a changed role, by changing one arc at a time and labelling again.

use super::queue::Asker;
use crate::app::{App, Result};
use crate::pipeline::roles::plan::{self, Plan, cost};
use parselens_core::corpus::{Argument, Trust};
use parselens_core::eval::judge::kinds::ErrorClass;
use parselens_core::eval::roles::repair::corrected;
use parselens_core::eval::view::roles::{ArgumentView, Cause, PropositionView, SentenceRoles};
use parselens_core::eval::view::sentence::SentenceView;
use parselens_models::srl::Tree;

/// About a second of the model's time. Trees beyond it get no causes.
const MOST_WORDS: usize = 15_000;

/// One tree with one arc changed, read for one predicate.
struct Trial {
    tree: usize,
    proposition: usize,
    word: usize,
    /// Where it is in the plan: which request, and which of that request's trees.
    request: usize,
    request_tree: usize,
}

/// Each difference, with whether the tree has that span.
fn differences(proposition: &mut PropositionView) -> impl Iterator<Item = (&mut ArgumentView, bool)> {
    let excess =
        proposition.arguments.iter_mut().filter(|argument| !argument.as_in_gold).map(|argument| (argument, true));
    excess.chain(proposition.missing.iter_mut().map(|argument| (argument, false)))
}

fn lacks_cause(argument: &ArgumentView) -> bool {
    argument.cause.as_ref().is_some_and(|cause| !cause.is_the_models && cause.words.is_empty())
}

fn has_span(arguments: &[Argument], view: &ArgumentView) -> bool {
    PropositionView::new(0, 1, arguments).arguments.iter().any(|argument| argument.is_same_as(view))
}

impl App {
    /// An arc is a cause if correcting it alone undoes the difference. Failing that, it is one if making that mistake
    /// alone in gold's tree brings the difference about.
    pub(super) async fn find_causes(
        &self,
        asker: &Asker<'_>,
        sentence: &SentenceView,
        trust: Trust,
        roles: &mut SentenceRoles,
    ) -> Result<()> {
        let gold = sentence.trees[0].tree();
        let on_gold = roles.trees[0].propositions.clone();
        let mut trees: Vec<usize> =
            (1..sentence.trees.len()).filter(|&tree| sentence.trees[tree].has_words_of(&sentence.trees[0])).collect();
        for is_mending in [true, false] {
            let mut plan = Plan::default();
            let mut trials = Vec::new();
            trees.retain(|&tree| {
                if cost(&plan.requests) > MOST_WORDS {
                    return false;
                }
                let view = &sentence.trees[tree];
                let system = sentence.trees[tree].tree();
                let wrong: Vec<usize> =
                    (0..system.heads.len()).filter(|&word| ErrorClass::of(&gold, &system, word).is_some()).collect();
                if wrong.len() * system.heads.len() * on_gold.len() > 4 * MOST_WORDS {
                    return false;
                }
                for (proposition, (found, expected)) in
                    roles.trees[tree].propositions.iter_mut().zip(&on_gold).enumerate()
                {
                    for (argument, is_there) in differences(found).filter(|_| is_mending) {
                        let is_the_models =
                            expected.arguments.iter().any(|other| other.is_same_as(argument)) == is_there;
                        argument.cause = Some(Cause { is_the_models, words: Vec::new() });
                    }
                    let is_unexplained = differences(found).any(|(argument, _)| lacks_cause(argument));
                    for &word in wrong.iter().filter(|_| is_unexplained) {
                        let changed = if is_mending {
                            corrected(&gold, &system, &[word])
                        } else {
                            corrected(&system, &gold, &[word])
                        };
                        let predicate = plan::asked(&asker.model, found.predicate, found.roleset.as_ref());
                        let (request, request_tree) =
                            plan.add(view.forms(), vec![predicate], (Tree::Dependencies(changed), trust));
                        trials.push(Trial { tree, proposition, word, request, request_tree });
                    }
                }
                true
            });
            if trials.is_empty() {
                break;
            }
            let labelled = self.role_queue.label(asker, plan.requests.into()).await?;
            for group in trials.chunk_by(|a, b| (a.tree, a.proposition) == (b.tree, b.proposition)) {
                let found = &mut roles.trees[group[0].tree].propositions[group[0].proposition];
                for (argument, is_there) in differences(found).filter(|(argument, _)| lacks_cause(argument)) {
                    let decides = |trial: &&Trial| {
                        let arguments = &labelled[trial.request][trial.request_tree].by_predicate[0];
                        let has_changed = has_span(arguments, argument) != is_there;
                        has_changed == is_mending
                    };
                    let words = group.iter().filter(decides).map(|trial| trial.word + 1).collect();
                    argument.cause = Some(Cause { is_the_models: false, words });
                }
            }
        }
        Ok(())
    }
}
