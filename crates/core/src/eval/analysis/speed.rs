//! Which systems are worth choosing, by speed and accuracy together.

use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::cache::Analysed;
use crate::eval::{Evaluation, Judged, Measure};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Recommendation {
    /// Of all the systems.
    pub most_accurate: String,
    /// This and the next two are of the systems that were timed alike.
    pub quickest: String,
    /// Those that no other beats on both, the most accurate first.
    pub front: Vec<String>,
    pub beaten: Vec<Beaten>,
    /// Those whose speeds are from another machine or another number of threads, and are not ranked.
    pub timed_otherwise: Vec<String>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Beaten {
    pub name: String,
    /// The most accurate of those that are both more accurate and quicker.
    pub by: String,
}

/// The systems that have a speed, grouped by where it was measured, the largest group first. Speeds that were given
/// by hand are one group.
pub fn timed_alike(evaluation: &Evaluation) -> Vec<Vec<&Judged>> {
    let mut groups: IndexMap<_, Vec<&Judged>> = IndexMap::new();
    for judged in evaluation.systems.iter().filter(|judged| judged.system.words_per_second.is_some()) {
        let measured =
            judged.system.timing.as_ref().filter(|timing| timing.words_per_second == judged.system.words_per_second);
        groups.entry(measured.map(|timing| (&timing.machine, timing.threads))).or_default().push(judged);
    }
    let mut groups: Vec<Vec<&Judged>> = groups.into_values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups
}

pub fn speed(judged: &Judged) -> f64 {
    judged.system.words_per_second.unwrap_or(0.0)
}

/// `None` unless the scores can rank, and two of the systems were timed alike.
pub fn recommend(evaluation: &Analysed, measure: Measure) -> Option<Recommendation> {
    let groups = timed_alike(evaluation);
    let (alike, others) = groups.split_first()?;
    let ranked = evaluation.ranked_by(measure);
    let timed: Vec<&Judged> =
        ranked.iter().copied().filter(|judged| alike.iter().any(|other| other.name() == judged.name())).collect();
    if timed.len() < 2 || !evaluation.ranking(measure).can_rank {
        return None;
    }
    let score = |judged: &Judged| evaluation.score(judged, measure).map(|score| score.f1());
    let mut front = Vec::new();
    let mut beaten = Vec::new();
    for &judged in &timed {
        let name = judged.name().to_owned();
        match timed.iter().find(|other| score(other) > score(judged) && speed(other) > speed(judged)) {
            Some(better) => beaten.push(Beaten { name, by: better.name().to_owned() }),
            None => front.push(name),
        }
    }
    Some(Recommendation {
        most_accurate: ranked[0].name().to_owned(),
        quickest: timed.iter().rev().max_by(|one, other| speed(one).total_cmp(&speed(other)))?.name().to_owned(),
        front,
        beaten,
        timed_otherwise: others.iter().flatten().map(|judged| judged.name().to_owned()).collect(),
    })
}
