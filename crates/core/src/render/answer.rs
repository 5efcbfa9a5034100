//! The answer in words: who leads, by how much, and whether the lead is significant.

use super::export;
use super::table::{Table, p_text};
use crate::corpus::{counted, grouped, listed};
use crate::eval::analysis::ranking::{Lead, Ranking, Standing};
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
    answer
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
