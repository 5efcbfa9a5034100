//! The answer in words: who leads, by how much, and whether the lead is significant.

use super::export;
use super::reasons::reason;
use super::table::{Table, p_text};
use super::tables::Focus;
use crate::corpus::{counted, grouped, listed};
use crate::eval::Metric;
use crate::eval::analysis::cautions::is_gold_judged;
use crate::eval::analysis::error_kinds::Pair;
use crate::eval::analysis::ranking::{Lead, Ranking, Standing};
use crate::eval::analysis::speed::{Recommendation, recommend, speed, timed_alike};
use crate::eval::{Analysed, Evaluation, Judged, Measure};

pub struct Answer {
    pub headline: String,
    pub evidence: String,
    /// What was scored, and what the settings left out.
    pub scope: String,
}

impl Answer {
    pub fn without_ranking(why: &str, scope: String) -> Self {
        Self {
            headline: "These scores cannot rank the systems.".to_owned(),
            evidence: format!("They do not show quality, because {why}."),
            scope,
        }
    }

    pub fn with_converted(mut self, names: &[&str]) -> Self {
        if !names.is_empty() {
            let them = if names.len() == 1 { "it" } else { "them" };
            self.evidence += &format!(
                " The trees of {} were converted to UD, which probably costs {them} a few points.",
                listed(names)
            );
        }
        self
    }

    /// The answer around its tables, for a terminal.
    pub fn printed(&self, tables: &[Table], signature: &str) -> String {
        let [headline, evidence, scope, signature] =
            [&self.headline, &self.evidence, &self.scope, signature].map(export::printable);
        let tables: Vec<String> = tables.iter().map(export::text).collect();
        format!("{headline}\n{evidence}\n\n{}\n{scope}\n{signature}\n", tables.join("\n"))
    }
}

pub fn scope(evaluation: &Evaluation) -> String {
    let gold = evaluation.gold();
    let words = evaluation.word_count();
    let sentences = evaluation.sentences().count();
    let removed = match (gold.word_count() - words, gold.sentence_count() - sentences) {
        (0, _) => String::new(),
        (words, 0) => format!("; the settings left out {}", counted(words, "word")),
        (words, sentences) => {
            format!("; the settings left out {} and {}", counted(words, "word"), counted(sentences, "whole sentence"))
        }
    };
    format!("Scored {} in {}{removed}.", counted(words, "word"), counted(sentences, "sentence"))
}

fn percent(standing: &Standing) -> String {
    format!("{:.2}", standing.score.percent.unwrap_or(0.0))
}

pub fn answer(evaluation: &Analysed, asked: Measure) -> Answer {
    let measure = evaluation.usable_measure(asked);
    let mut answer = ranked_by(evaluation, measure);
    if asked.is_further() && measure != asked && !evaluation.ranked_by(measure).is_empty() {
        answer.scope += &format!(" These files give no {}, so the ranking is by {}.", asked.title(), measure.title());
    }
    if let Some(recommendation) = recommend(evaluation, measure) {
        answer.evidence = format!("{} {}", answer.headline, answer.evidence);
        answer.headline = recommended(evaluation, &recommendation);
        if !recommendation.timed_otherwise.is_empty() {
            answer.scope += &format!(
                " The speed of {} was not measured as the others' were, and is not ranked.",
                listed(&recommendation.timed_otherwise)
            );
        }
    }
    answer.scope += &too_short_to_time(evaluation);
    if is_gold_judged(evaluation) {
        answer.evidence +=
            " The words on which all agreed were never checked, so only the differences between these scores hold.";
    }
    answer.with_converted(&evaluation.comparison.converted_names())
}

fn words_a_second(judged: &Judged) -> String {
    format!("{} words a second", grouped(speed(judged).round() as usize))
}

fn recommended(evaluation: &Analysed, recommendation: &Recommendation) -> String {
    let Recommendation { most_accurate, quickest, beaten, .. } = recommendation;
    let rate = evaluation.system(quickest).map(words_a_second).unwrap_or_default();
    if most_accurate == quickest {
        return format!("{quickest} is the most accurate, and the quickest at {rate}.");
    }
    let mut text = format!("{most_accurate} is the most accurate, and {quickest} the quickest at {rate}.");
    let mut by_winner = indexmap::IndexMap::<&str, Vec<&str>>::new();
    for system in beaten {
        by_winner.entry(&system.by).or_default().push(&system.name);
    }
    for (winner, names) in by_winner {
        text += &format!(" {winner} beats {} on both.", listed(names));
    }
    text
}

fn too_short_to_time(evaluation: &Evaluation) -> String {
    let is_untimed = |judged: &&Judged| judged.system.timing.is_some() && judged.system.words_per_second.is_none();
    let names: Vec<&str> = evaluation.systems.iter().filter(is_untimed).map(Judged::name).collect();
    if names.is_empty() {
        return String::new();
    }
    format!(
        " Parsing took {} under a second, which is too short to time; give a longer text for a speed.",
        listed(names)
    )
}

/// What can be said without gold.
pub fn agreement(evaluation: &Analysed, metric: Metric) -> Answer {
    let gold = evaluation.gold();
    let scope = format!(
        "Compared {} in {}.{}",
        counted(evaluation.word_count(), "word"),
        counted(gold.sentence_count(), "sentence"),
        too_short_to_time(evaluation)
    );
    let shares = evaluation.agreement(metric).pairs.iter().filter_map(|pair| pair.words.percent);
    let lowest = shares.clone().reduce(f64::min);
    let mut headline = match lowest.zip(shares.reduce(f64::max)) {
        None => "There is only one system, and no gold to score it against.".to_owned(),
        Some((lowest, highest)) if lowest == highest => format!("The systems agree on {lowest:.1}% of the words."),
        Some((lowest, highest)) => {
            format!("Any two of the systems agree on {lowest:.1} to {highest:.1}% of the words.")
        }
    };
    if let Some(alike) = timed_alike(evaluation).first().filter(|alike| alike.len() > 1)
        && let Some(quickest) = alike.iter().max_by(|one, other| speed(one).total_cmp(&speed(other)))
    {
        headline += &format!(" {} is the quickest, at {}.", quickest.name(), words_a_second(quickest));
    }
    let evidence =
        "Agreement cannot rank parsers: several can share an error, and the best may be the one that stands apart. \
        Judging about 100 of the words on which they differ can, on the comparison's pages."
            .to_owned();
    let names = evaluation.comparison.converted_names();
    Answer { headline, evidence, scope }.with_converted(&names)
}

fn ranked_by(evaluation: &Analysed, measure: Measure) -> Answer {
    let ranking = evaluation.ranking(measure);
    let title = if evaluation.is_recall { format!("{} recall", measure.title()) } else { measure.title().to_owned() };
    let mut scope = scope(evaluation);
    let Some((best, others)) = ranking.systems.split_first() else {
        let headline = "Nothing to score.".to_owned();
        let evidence = "The settings leave out every word.".to_owned();
        return Answer { headline, evidence, scope };
    };
    let unranked: Vec<&str> = evaluation
        .systems
        .iter()
        .filter(|judged| evaluation.score(judged, measure).is_none())
        .map(Judged::name)
        .collect();
    if !unranked.is_empty() {
        scope += &format!(" For want of labels, {} can be ranked only by UAS.", listed(unranked));
    }
    if let Some(why) = ranking.why_no_leader.as_deref().filter(|_| !ranking.can_rank) {
        return Answer::without_ranking(why, scope);
    }
    let (Some(second), Some(lead)) = (others.first(), ranking.leads.first()) else {
        let correct =
            if measure.is_further() { grouped(best.score.correct) } else { counted(best.score.correct, "word") };
        let evidence = format!("It has {correct} right out of {}.", grouped(best.score.gold));
        return Answer { headline: format!("{} scores {title} {}.", best.name, percent(best)), evidence, scope };
    };
    let mut headline = if best.score.f1() == second.score.f1() {
        format!("{} and {} tie with {title} {}.", best.name, second.name, percent(best))
    } else {
        let score = percent(best);
        let points = lead.difference;
        format!("{} leads with {title} {score}, {points:.2} points ahead of {}.", best.name, second.name)
    };
    let mut evidence = significance(ranking, lead);
    if evaluation.settings.only.is_some() {
        evidence += &format!(" It rests on the {} that the query picks.", counted(evaluation.word_count(), "word"));
    }
    if let (Some(metric), Some(pair)) = (measure.as_metric(), evaluation.ranked_by(measure).first_chunk()) {
        let why = reason(&best.name, Pair::new(evaluation, *pair, metric).parts());
        evidence = format!("{evidence} {why}").trim_end().to_owned();
    }
    if let Some(official) = evaluation.official_leader(measure) {
        headline += &format!(" But UD's official scorer puts {} first.", official.name);
        evidence += &format!(" Under that scorer's settings, {} has {title} {}.", official.name, percent(official));
    }
    Answer { headline, evidence, scope }
}

/// What the test says of the best system's `lead` over the second, and of its other leads.
fn significance(ranking: &Ranking, lead: &Lead) -> String {
    let mut figures = ranking.test.state(&p_text(lead.p));
    if ranking.leads.len() > 1 {
        figures += &format!(", or {} after Holm's correction", p_text(lead.p_holm));
    }
    let close = ranking.leads.iter().filter(|other| other.first == lead.first && !other.is_significant());
    let close: Vec<&str> = close.map(|other| other.second.as_str()).collect();
    match (lead.is_significant(), close.as_slice()) {
        (true, []) => format!("The lead is significant: {figures}."),
        (true, _) => format!("That lead is significant ({figures}), but not the one over {}.", listed(&close)),
        (false, [_]) => format!("The difference is not significant: {figures}."),
        (false, _) => format!(
            "The difference is not significant ({figures}); {} cannot be told apart from {}.",
            lead.first,
            listed(&close)
        ),
    }
}

/// The scores' answer, or without gold the agreement's.
pub fn either(focus: Focus<'_>) -> Answer {
    if focus.evaluation.comparison.has_gold {
        answer(focus.evaluation, focus.asked)
    } else {
        agreement(focus.evaluation, focus.metric)
    }
}

/// The answer with its first tables, for a terminal.
pub fn printed(focus: Focus<'_>) -> String {
    let tables: Vec<Table> = focus.first_tables().into_iter().filter_map(|kind| focus.table(kind)).collect();
    either(focus).printed(&tables, &focus.evaluation.signature())
}
