//! What judging has shown, in words and tables.

pub mod question;

use indexmap::IndexMap;

use super::answer::Answer;
use super::export::csv_rows;
use super::table::{Cell, Column, Table, p_text};
use crate::corpus::{Treebank, counted, grouped};
use crate::eval::Evaluation;
use crate::eval::disputes::Rulings;
use crate::eval::disputes::outcome::{JudgedDifference, Outcome};
use crate::eval::stats::mcnemar::ALPHA;

/// In points. Systems that are surely no further apart than this are as good as level.
const CLOSE: f64 = 1.5;

/// With the system that seems better first.
fn turned(difference: &JudgedDifference) -> JudgedDifference {
    let original = difference.clone();
    if original.difference >= 0.0 {
        return original;
    }
    JudgedDifference {
        first: original.second,
        second: original.first,
        difference: -original.difference,
        low: -original.high,
        high: -original.low,
        if_skips_lose: -original.if_skips_win,
        if_skips_win: -original.if_skips_lose,
        ..difference.clone()
    }
}

/// The difference between the leader, or the system that seems best, and its closest rival.
fn closest(outcome: &Outcome) -> Option<JudgedDifference> {
    let mut leads = IndexMap::<&str, f64>::new();
    for difference in &outcome.differences {
        *leads.entry(&difference.first).or_default() += difference.difference;
        *leads.entry(&difference.second).or_default() -= difference.difference;
    }
    let best =
        outcome.leader.as_deref().or_else(|| Some(*leads.iter().max_by(|one, other| one.1.total_cmp(other.1))?.0))?;
    let with_best =
        outcome.differences.iter().filter(|difference| difference.first == best || difference.second == best);
    with_best.map(turned).min_by(|one, other| one.difference.total_cmp(&other.difference))
}

/// `None` until a word of the sample is judged.
pub fn answer(outcome: &Outcome) -> Option<Answer> {
    let pair = closest(outcome).filter(|_| outcome.differences.iter().any(|difference| difference.sampled > 0))?;
    let JudgedDifference { first, second, difference, low, high, .. } = &pair;
    let metric = outcome.metric.title();
    let reach = (high + pair.if_skips_win - difference).max(-(low + pair.if_skips_lose - difference));
    let about = if pair.p_by_sentence.is_some() && pair.if_skips_lose == pair.if_skips_win { "" } else { "about " };
    let headline = match &outcome.leader {
        Some(leader) if leader == first => {
            format!("{first} leads on this text, {about}{difference:.2} points of {metric} ahead of {second}.")
        }
        Some(leader) => format!("{leader} led at the last planned look, but {first} has caught up since."),
        None if reach <= CLOSE => format!(
            "{first} and {second} are within {:.1} points of each other: choose by speed.",
            (reach * 10.0).ceil() / 10.0
        ),
        None => format!("No leader yet: {first} seems {difference:.2} points of {metric} ahead of {second}."),
    };
    let mut evidence = match pair.p_by_sentence {
        Some(p) => {
            let holds = if p < ALPHA { "would probably hold" } else { "might not hold" };
            format!(
                "Every word on which they differ is judged. By McNemar's test on sentences, p is {}, so it {holds} on other text.",
                p_text(p)
            )
        }
        None => format!("The 95% interval is {low:+.2} to {high:+.2}."),
    };
    if outcome.leader.is_none() && pair.more_needed > 0 {
        evidence += &format!(" About {} would probably settle it.", counted(pair.more_needed, "more judgement"));
    }
    if pair.if_skips_lose != pair.if_skips_win {
        evidence += &format!(
            " With the skipped words all going one way, the difference is {:+.2} or {:+.2}.",
            pair.if_skips_lose, pair.if_skips_win
        );
    }
    Some(Answer { headline, evidence, scope: scope(outcome) })
}

pub fn scope(outcome: &Outcome) -> String {
    let mut scope = format!(
        "The systems differ on {} of {}; {} are judged and {} skipped.",
        grouped(outcome.disputed),
        counted(outcome.words, "word"),
        grouped(outcome.judged),
        grouped(outcome.skipped)
    );
    if outcome.sampled < outcome.judged + outcome.skipped {
        scope += &format!(
            " Only {} make a random sample so far, and the others count as it reaches them.",
            grouped(outcome.sampled)
        );
    }
    if outcome.split_otherwise > 0 {
        scope += &format!(
            " {} cannot be judged, because the systems split them or their heads differently; they count as ties.",
            counted(outcome.split_otherwise, "word")
        );
    }
    scope
        + " This takes the judge as right. It gives differences and never a score, since the systems may all be wrong where they agree."
}

pub fn table(evaluation: &Evaluation, outcome: &Outcome) -> Table {
    let name = |name: &str| Cell { system: evaluation.comparison.place(name), ..Cell::text(name) };
    let row = |pair: JudgedDifference| {
        let mut cells = vec![name(&pair.first), name(&pair.second)];
        cells.extend(
            [pair.difference, pair.low, pair.high, pair.if_skips_lose, pair.if_skips_win]
                .map(|points| Cell::signed(points, 2)),
        );
        cells.extend([pair.sampled, pair.disputed, pair.more_needed].map(Cell::count));
        cells
    };
    let bound = |title: &str| Column::figures(title, "For this pair alone, on this text.").within("95% interval");
    let skips = |title: &str| {
        Column::figures(title, "The lead if every skipped word went one way.")
            .within("With skips")
            .hidden_if(outcome.skipped == 0)
    };
    let columns = vec![
        Column::text("First"),
        Column::text("Second"),
        Column::figures("Lead", "The estimate of the first's score less the second's, in points."),
        bound("From"),
        bound("To"),
        skips("Against"),
        skips("For"),
        Column::figures("Sampled", "The words on which these two differ that are in the sample."),
        Column::figures("Disputed", "All the words on which these two differ."),
        Column::figures("More needed", "About how many more judgements would settle it."),
    ];
    let note = "A leader is named only after 50, 100, 200, 400 or more words, and by a stricter test than these intervals, \
        so that it is safe to stop as soon as there is one.";
    let title = format!("Differences in {}, from the judged words", outcome.metric.title());
    Table::new(title, note, columns, outcome.differences.iter().map(turned).map(row).collect())
}

/// Each ruling with the values that it replaces.
pub fn changes_csv(base: &Treebank, rulings: &Rulings) -> String {
    let mut header = ["sentence", "sent_id", "word", "form", "skipped", "changed"].map(str::to_owned).to_vec();
    header.extend(
        ["head", "label", "upos", "lemma", "feats"]
            .iter()
            .flat_map(|column| [format!("old_{column}"), format!("new_{column}")]),
    );
    let rows = rulings.0.iter().map(|(&index, amendment)| {
        let sentence = base.sentence_of(index);
        let word = base.word(index);
        let head = word.head.id().map_or("_".to_owned(), |id| id.to_string());
        let old = [head.as_str(), word.label, word.upos, word.lemma, word.feats].map(str::to_owned);
        let given = amendment
            .clone()
            .map(|new| [Some(new.head.to_string()), Some(new.label), new.upos, new.lemma, new.feats])
            .unwrap_or_default();
        let new: Vec<String> =
            given.into_iter().zip(&old).map(|(new, old)| new.unwrap_or_else(|| old.clone())).collect();
        let mut row = vec![
            (sentence + 1).to_string(),
            base.attribute(sentence, "sent_id").unwrap_or_default().to_owned(),
            (index - base.sentence(sentence).start + 1).to_string(),
            word.form.to_owned(),
            amendment.is_none().to_string(),
            (new != old).to_string(),
        ];
        row.extend(old.into_iter().zip(new).flat_map(<[String; 2]>::from));
        row
    });
    csv_rows([header].into_iter().chain(rows))
}
