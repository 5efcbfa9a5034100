//! Tag accuracy, and how attachment depends on it.

use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::{Symbol, Treebank};
use crate::eval::judge::checks::Tag;
use crate::eval::{ByMetric, Evaluation, Judged, Share, Verdict};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct TagScore {
    pub accuracy: Share,
    pub given_right: ByMetric<Share>,
    pub given_wrong: ByMetric<Share>,
}

/// `null` where gold or the system has no such tags.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct TagScores {
    pub name: String,
    pub upos: Option<TagScore>,
    pub xpos: Option<TagScore>,
}

pub fn tag_scores(evaluation: &Evaluation, judged: &Judged) -> TagScores {
    let score = |tag: Tag| {
        let is_tagged = |treebank: &Treebank| tag.column(treebank).iter().any(|&value| value != Symbol::BLANK);
        (is_tagged(evaluation.gold()) && is_tagged(judged.system.treebank())).then(|| {
            let gold = evaluation.gold();
            let system = judged.system.treebank();
            let in_gold = system.tag_names.in_terms_of(&gold.tag_names);
            let mut counts = [[0; Verdict::ALL.len()]; 2];
            for word in evaluation.words() {
                let found =
                    judged.system.alignment.system_word(word).and_then(|own| in_gold[tag.column(system)[own].index()]);
                counts[usize::from(found == Some(tag.column(gold)[word]))][judged.verdicts[word].index()] += 1;
            }
            let [wrong, right]: [usize; 2] = counts.map(|own| own.iter().sum());
            let [given_wrong, given_right] = counts.map(|own| {
                let correct = |metric| {
                    Verdict::ALL.into_iter().filter(move |own| own.is_right(metric)).map(|verdict| own[verdict.index()])
                };
                ByMetric::new(judged.has_labels, |metric| Share::new(correct(metric).sum(), own.iter().sum()))
            });
            TagScore { accuracy: Share::new(right, right + wrong), given_right, given_wrong }
        })
    };
    TagScores { name: judged.name().to_owned(), upos: score(Tag::Upos), xpos: score(Tag::Xpos) }
}
