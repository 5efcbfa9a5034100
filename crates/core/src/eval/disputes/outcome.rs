//! What the rulings so far show of the differences between the systems.
//!
//! Two systems differ in LAS only where they disagree. A pair's sample is those words, in the fixed random order, up to
//! the first that has no ruling. So a ruling that was made in another order counts only once the sample reaches it.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::{Disputes, Rulings};
use crate::corpus::Amendment;
use crate::eval::stats::mcnemar::{ALPHA, p_by_sentence, pairs};
use crate::eval::stats::sample::{Sample, first_look_from, last_look};
use crate::eval::{Judged, Measure, Metric};

/// The first system's score less the second's on this text, in points.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct JudgedDifference {
    pub first: String,
    pub second: String,
    /// With skipped words as ties, and its plain 95% interval.
    pub difference: f64,
    pub low: f64,
    pub high: f64,
    /// The difference if every skipped word went to the second, and to the first.
    pub if_skips_lose: f64,
    pub if_skips_win: f64,
    /// The words on which these two differ, and those of them in the sample.
    pub disputed: usize,
    pub sampled: usize,
    /// How many more judgements would probably settle it.
    pub more_needed: usize,
    /// Once all their words are judged: whether the difference would hold on other text, by McNemar's test by sentence.
    pub p_by_sentence: Option<f64>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Judging)]
pub struct Outcome {
    #[schema(value_type = Measure)]
    pub metric: Metric,
    pub words: usize,
    /// The words on whose arcs the systems differ. `judged` and `skipped` are among these.
    pub disputed: usize,
    pub judged: usize,
    pub skipped: usize,
    /// How many of those make a random sample.
    pub sampled: usize,
    /// Words that the systems split differently, or whose heads they do. They count as ties.
    pub split_otherwise: usize,
    /// `null` until a planned look, or judging every word, shows one ahead of all others, however the skips go.
    pub leader: Option<String>,
    pub differences: Vec<JudgedDifference>,
}

impl Disputes<'_> {
    fn agrees(&self, judged: &Judged, word: usize, ruling: &Amendment) -> bool {
        let Some((head, label)) = judged.arc(word, self.metric) else { return false };
        (self.metric == Metric::Ls || self.head_id(head) == Some(ruling.head))
            && (self.metric == Metric::Uas
                || self.evaluation.labels.get(label) == self.evaluation.settings.compared(&ruling.label))
    }

    /// 1 if only the first is right, and -1 if only the second.
    fn favour(&self, [first, second]: [&Judged; 2], word: usize, ruling: &Amendment) -> i64 {
        i64::from(self.agrees(first, word, ruling)) - i64::from(self.agrees(second, word, ruling))
    }

    fn differing(&self, [first, second]: [&Judged; 2], words: &[usize]) -> Vec<usize> {
        words.iter().copied().filter(|&word| first.arc(word, self.metric) != second.arc(word, self.metric)).collect()
    }

    fn sample_of(&self, pair: [&Judged; 2], differing: &[usize], rulings: &Rulings) -> Sample {
        let mut sample = Sample { population: differing.len(), ..Sample::default() };
        for (&word, ruling) in differing.iter().map_while(|word| rulings.0.get_key_value(word)) {
            sample.size += 1;
            match ruling.as_ref().map(|ruling| self.favour(pair, word, ruling)) {
                None => sample.skips += 1,
                Some(1) => sample.wins += 1,
                Some(-1) => sample.losses += 1,
                Some(_) => {}
            }
        }
        sample
    }

    fn leader(&self, rulings: &Rulings, sampled: usize) -> Option<String> {
        let is_whole = sampled == self.sample.len();
        let (size, share) = if is_whole { (sampled, 1.0) } else { last_look(sampled)? };
        let rivals = self.systems.len().checked_sub(1).filter(|&rivals| rivals > 0)?;
        let beats = |pair: [&Judged; 2]| {
            let sample = self.sample_of(pair, &self.differing(pair, &self.sample[..size]), rulings).with_skips_lost();
            if is_whole { sample.wins > sample.losses } else { sample.p_of_lead() < ALPHA * share / rivals as f64 }
        };
        let beats_all =
            |one: &&&Judged| self.systems.iter().all(|other| other.name() == one.name() || beats([one, other]));
        self.systems.iter().find(beats_all).map(|judged| judged.name().to_owned())
    }

    fn difference(&self, pair: [&Judged; 2], rulings: &Rulings, sampled: usize) -> JudgedDifference {
        let differing = self.differing(pair, &self.sample);
        let sample = self.sample_of(pair, &differing, rulings);
        let points = |words: f64| (10_000.0 * words / self.evaluation.word_count().max(1) as f64).round() / 100.0 + 0.0;
        let [low, high] = sample.interval().map(points);
        let is_whole = sample.size == sample.population;
        let by_sentence = || {
            let mut sums = BTreeMap::<usize, i64>::new();
            for &word in &differing {
                let favour =
                    rulings.0.get(&word).and_then(Option::as_ref).map_or(0, |ruling| self.favour(pair, word, ruling));
                *sums.entry(self.evaluation.comparison.facts().sentence_of(word)).or_default() += favour;
            }
            p_by_sentence(sums.into_values())
        };
        let needed = if sample.size == 0 { 0 } else { (sample.share_needed() * self.sample.len() as f64) as usize };
        let is_clear_now = needed <= last_look(sampled).map_or(0, |(look, _)| look) && (low > 0.0 || high < 0.0);
        let look = first_look_from(needed.max(sampled + 1)).unwrap_or(usize::MAX).min(self.sample.len());
        JudgedDifference {
            first: pair[0].name().to_owned(),
            second: pair[1].name().to_owned(),
            difference: points(sample.estimate()),
            low,
            high,
            if_skips_lose: points(sample.with_skips_lost().estimate()),
            if_skips_win: points(-sample.reversed().with_skips_lost().estimate()),
            disputed: sample.population,
            sampled: sample.size,
            more_needed: if is_whole || is_clear_now { 0 } else { look - sampled },
            p_by_sentence: is_whole.then(by_sentence),
        }
    }

    pub fn outcome(&self, rulings: &Rulings) -> Outcome {
        let ruled = || self.sample.iter().filter_map(|word| rulings.0.get(word));
        let sampled = self.sample.iter().take_while(|word| rulings.0.contains_key(word)).count();
        Outcome {
            metric: self.metric,
            words: self.evaluation.word_count(),
            disputed: self.sample.len(),
            judged: ruled().flatten().count(),
            skipped: ruled().filter(|ruling| ruling.is_none()).count(),
            sampled,
            split_otherwise: self.split_otherwise(),
            leader: self.leader(rulings, sampled),
            differences: pairs(&self.systems)
                .map(|(first, second)| self.difference([first, second], rulings, sampled))
                .collect(),
        }
    }
}
