//! Scores a labeller on a corpus with gold predicates.

use anyhow::Result;

use super::graph::{Tree, Trust};
use super::labeller::{Labeller, Predicate, Request};
use super::lexicon::framenet::{Element, FrameTable};
use super::model::Model;
use super::tagged::{Tagged, tagged};
use parselens_core::corpus::{Proposition, RoleSentence};
use parselens_core::eval::roles::score::RoleReport;
use parselens_core::eval::spans::SpanCounts;

#[derive(Debug, Clone, Default)]
pub struct Scores {
    pub roles: RoleReport,
    /// Under FrameNet, the counts of Core elements alone, without the Core-Unexpressed.
    pub core: Option<SpanCounts>,
}

impl Scores {
    /// Under FrameNet, counts in half points: as in SemEval-2007, a core element is worth twice any other.
    pub fn weighted(&self) -> SpanCounts {
        let mut counts = self.roles.overall;
        counts += self.core.unwrap_or_default();
        counts
    }
}

/// The running counts for one way of reading the corpus.
#[derive(Clone, Default)]
struct Reports {
    all: RoleReport,
    core: RoleReport,
}

fn core_only(frames: &FrameTable, propositions: &[Proposition]) -> Vec<Proposition> {
    let mut propositions = propositions.to_vec();
    for Proposition { sense, arguments, .. } in &mut propositions {
        let frame = sense.as_deref().unwrap_or_default();
        arguments.retain(|argument| frames.element(frame, &argument.role).is_some_and(Element::has_full_weight));
    }
    propositions
}

/// Scores for each way of reading the corpus: a tree for every sentence, and the trust to put in them.
pub fn evaluate(labeller: &Labeller, corpus: &[RoleSentence], readings: &[(&[Tree], Trust)]) -> Result<Vec<Scores>> {
    let request = |(index, sentence): (usize, &RoleSentence)| Request {
        words: sentence.words.clone(),
        predicates: sentence.propositions.iter().map(Predicate::of).collect(),
        trees: readings.iter().map(|&(trees, trust)| (trees[index].clone(), trust)).collect(),
    };
    let requests: Vec<Request> = corpus.iter().enumerate().map(request).collect();
    let frames = labeller.tagset.frames.as_ref();
    let mut reports = vec![Reports::default(); readings.len()];
    for (sentence, labelled) in corpus.iter().zip(labeller.label(&requests)?) {
        for (Reports { all, core }, found) in reports.iter_mut().zip(labelled) {
            let gold = &sentence.propositions;
            let predicted: Vec<_> = gold
                .iter()
                .zip(found.by_predicate)
                .map(|(gold, arguments)| Proposition { arguments, ..gold.clone() })
                .collect();
            all.add(gold, &predicted);
            if let Some(frames) = frames {
                core.add(&core_only(frames, gold), &core_only(frames, &predicted));
            }
        }
    }
    Ok(reports
        .into_iter()
        .map(|Reports { all, core }| Scores { roles: all, core: frames.map(|_| core.overall) })
        .collect())
}

/// How well a model does at what `evaluate` gives it.
#[derive(Default)]
pub struct SurveyScores {
    /// Of the predicates that it finds with the corpus's tags, and from the words alone.
    pub with_tags: SpanCounts,
    pub words_only: SpanCounts,
    /// The predicates that the corpus gives a sense, and those of them for which the model's first choice is that one.
    pub senses: usize,
    pub senses_chosen: usize,
    /// Those for which it is their lemma's commonest.
    pub senses_commonest: usize,
}

fn add_found(counts: &mut SpanCounts, sentence: &RoleSentence, found: &[usize]) {
    let correct = sentence.propositions.iter().filter(|proposition| found.contains(&proposition.predicate)).count();
    counts.correct += correct;
    counts.excess += found.len() - correct;
    counts.missed += sentence.propositions.len() - correct;
}

pub fn evaluate_surveys(model: &Model, corpus: &[RoleSentence]) -> Result<SurveyScores> {
    /// Few enough sentences for an encoder to remember.
    const CHUNK: usize = 500;
    let mut scores = SurveyScores::default();
    for chunk in corpus.chunks(CHUNK) {
        let with_tags: Vec<Vec<Tagged<'_>>> = chunk.iter().map(tagged).collect();
        let bare: Vec<Vec<Tagged<'_>>> =
            with_tags.iter().map(|words| words.iter().map(|&word| Tagged { xpos: "_", ..word }).collect()).collect();
        for (sentence, survey) in chunk.iter().zip(model.survey(&bare)?) {
            add_found(&mut scores.words_only, sentence, &survey.predicates);
        }
        for ((sentence, words), survey) in chunk.iter().zip(&with_tags).zip(model.survey(&with_tags)?) {
            add_found(&mut scores.with_tags, sentence, &survey.predicates);
            for proposition in &sentence.propositions {
                let Some(sense) = model.lexicon.sense_of(proposition) else { continue };
                let commonest = model.lexicon.senses(words, proposition.predicate).into_iter().next();
                scores.senses += 1;
                scores.senses_commonest += usize::from(commonest.is_some_and(|first| first.roleset == sense));
                scores.senses_chosen +=
                    usize::from(model.likeliest_sense(&survey, words, proposition.predicate) == Some(sense));
            }
        }
    }
    Ok(scores)
}
