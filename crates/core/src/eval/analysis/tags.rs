//! Tag accuracy, and how attachment depends on it.

use serde::Serialize;
use utoipa::ToSchema;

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

/// How many words have each verdict.
type VerdictCounts = [usize; Verdict::ALL.len()];

fn attachment(counts: &VerdictCounts, has_labels: bool) -> ByMetric<Share> {
    let words: usize = counts.iter().sum();
    ByMetric::new(has_labels, |metric| {
        let right = Verdict::ALL.into_iter().filter(|verdict| verdict.is_right(metric));
        Share::new(right.map(|verdict| counts[verdict.index()]).sum(), words)
    })
}

fn tag_score(evaluation: &Evaluation, judged: &Judged, tag: Tag) -> Option<TagScore> {
    let gold = evaluation.gold();
    let system = judged.system.treebank();
    if !tag.is_in(gold) || !tag.is_in(system) {
        return None;
    }
    let in_gold = system.tag_names.in_terms_of(&gold.tag_names);
    let mut with_right_tag: VerdictCounts = [0; Verdict::ALL.len()];
    let mut with_wrong_tag: VerdictCounts = [0; Verdict::ALL.len()];
    for word in evaluation.words() {
        // A word that is split otherwise has no tag, right or wrong.
        let Some(system_word) = judged.system.alignment.system_word(word) else { continue };
        let found = in_gold[tag.column(system)[system_word].index()];
        let counts = if found == Some(tag.column(gold)[word]) { &mut with_right_tag } else { &mut with_wrong_tag };
        counts[judged.verdicts[word].index()] += 1;
    }
    let right: usize = with_right_tag.iter().sum();
    let wrong: usize = with_wrong_tag.iter().sum();
    Some(TagScore {
        accuracy: Share::new(right, right + wrong),
        given_right: attachment(&with_right_tag, judged.has_labels),
        given_wrong: attachment(&with_wrong_tag, judged.has_labels),
    })
}

pub fn tag_scores(evaluation: &Evaluation, judged: &Judged) -> TagScores {
    TagScores {
        name: judged.name().to_owned(),
        upos: tag_score(evaluation, judged, Tag::Upos),
        xpos: tag_score(evaluation, judged, Tag::Xpos),
    }
}
