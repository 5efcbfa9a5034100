//! Who leads on the macro-average, by how much, whether that is significant, and on how many treebanks.

use super::SuiteView;
use crate::corpus::{counted, listed};
use crate::eval::analysis::ranking::why_unrankable;
use crate::eval::stats::mcnemar::ALPHA;
use crate::eval::suite::TreebankCounts;
use crate::eval::suite::differences::{Record, Tested};
use crate::eval::suite::report::rounded;
use crate::render::answer::Answer;
use crate::render::table::p_text;

impl SuiteView<'_> {
    pub fn answer(&self) -> Answer {
        let suite = self.suite;
        let measure = suite.question.measure;
        let all = suite.scored_treebanks(measure);
        let best = self.ranked[0];
        let total =
            |size: fn(&TreebankCounts) -> usize| suite.treebanks.iter().map(|treebank| size(&treebank.counts)).sum();
        let scope = format!(
            "Scored {} in {} of {}.",
            counted(total(|counts| counts.words), "word"),
            counted(total(|counts| counts.sentences), "sentence"),
            counted(all.len(), "treebank")
        );
        let Some(score) = suite.macro_average(&all, best, measure) else {
            let evidence = format!(
                "No system has {} here: there are no labels, or the settings leave nothing to count.",
                measure.title()
            );
            return Answer { headline: "Nothing to rank.".to_owned(), evidence, scope };
        };
        if let Some(why) = why_unrankable(&suite.warnings) {
            return Answer::without_ranking(&why, scope);
        }
        let averaged = if all.len() > 1 { "macro-averaged " } else { "" };
        let name = self.name(best);
        let figure = format!("{averaged}{} {:.2}", self.title(), score.mean);
        let rival = self.ranked.get(1).and_then(|&second| Some((second, self.between(best, second)?)));
        let Some((second, (test, record))) = rival else {
            let evidence = match score.sd {
                Some(sd) => format!(
                    "That is the mean of {}, whose standard deviation is {sd:.2}.",
                    counted(suite.systems[best].runs.len(), "run")
                ),
                None => "That is from one run.".to_owned(),
            };
            return Answer { headline: format!("{name} scores {figure}."), evidence, scope };
        };
        let headline = if test.welch.difference == 0.0 {
            format!("{name} and {} tie with {figure}.", self.name(second))
        } else {
            format!(
                "{name} leads with {figure}, {:.2} points ahead of {}.",
                rounded(test.welch.difference.abs()),
                self.name(second)
            )
        };
        let mut evidence = self.significance(best, second, &test);
        if all.len() > 1 {
            evidence += &self.across_treebanks(name, record);
        }
        if !measure.is_further() {
            evidence = format!("{evidence} {}", self.reason([best, second])).trim_end().to_owned();
        }
        Answer { headline, evidence, scope }.with_converted(&suite.converted_names())
    }

    fn corrected(&self, p: f64, p_holm: f64) -> String {
        if self.differences.len() > 1 {
            format!("p is {}, or {} after Holm's correction", p_text(p), p_text(p_holm))
        } else {
            format!("p is {}", p_text(p))
        }
    }

    fn significance(&self, best: usize, second: usize, test: &Tested) -> String {
        let figures = self.corrected(test.p, test.p_holm);
        let is_close = |other: &&usize| self.between(best, **other).is_some_and(|(test, _)| !test.is_significant());
        let close: Vec<&str> = self.ranked[2..].iter().filter(is_close).map(|&other| self.name(other)).collect();
        let verdict = match (test.is_significant(), close.is_empty()) {
            (true, true) => format!("The lead is significant: {figures}."),
            (true, false) => format!("That lead is significant ({figures}), but not the one over {}.", listed(close)),
            (false, true) => format!("The difference is not significant: {figures}."),
            (false, false) => {
                format!("The difference is not significant ({figures}), nor is the one from {}.", listed(close))
            }
        };
        let single: Vec<&str> = [best, second]
            .into_iter()
            .filter(|&system| self.suite.systems[system].runs.len() == 1)
            .map(|system| self.name(system))
            .collect();
        match single.as_slice() {
            [] => format!("{verdict} The test allows for other sentences and other seeds."),
            [only] => format!("{verdict} {only} has one run, so the test is silent about its seeds."),
            _ => format!("{verdict} With one run each, the test is silent about seeds."),
        }
    }

    fn across_treebanks(&self, name: &str, record: Record) -> String {
        let wins = format!(
            " {name} is ahead on {} of {}",
            record.wins,
            counted(record.wins + record.ties + record.losses, "treebank")
        );
        if !record.has_enough_treebanks() {
            return format!("{wins}; that is too few treebanks for Wilcoxon's test to reach 0.05.");
        }
        let verdict = if record.p_holm < ALPHA { "significant" } else { "not significant" };
        format!(
            "{wins}, and across treebanks the difference is {verdict}: Wilcoxon's {}.",
            self.corrected(record.p, record.p_holm)
        )
    }
}
