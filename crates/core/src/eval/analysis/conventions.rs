//! "Why is my number different?": LAS under each scorer's conventions, and the words that each choice moves.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::Choice;
use crate::eval::judge::checks::{is_case_error, is_subtype_error};
use crate::eval::judge::evaluation::is_removed;
use crate::eval::{Evaluation, Judged, Metric, Options, Preset, PresetChoice, Score, Words};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Convention {
    /// `null` for `preset=none`.
    pub preset: Option<Preset>,
    pub las: Option<Score>,
}

/// Punctuation words under one rule, and how many of them the system has wrong under `preset=none`.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Punctuation {
    pub rule: Words,
    pub words: usize,
    pub wrong: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Conventions {
    pub name: String,
    pub scores: Vec<Convention>,
    /// Words with the right head whose label is right only once subtypes are ignored.
    pub subtypes: usize,
    /// Words with the right head whose label is right only once `ROOT` equals `root`.
    pub root_case: usize,
    pub punctuation: Vec<Punctuation>,
}

/// The scored words that gold labels as the root, in whatever case.
pub fn root_labelled(evaluation: &Evaluation) -> impl Iterator<Item = usize> {
    let gold = evaluation.gold();
    let is_root: Vec<bool> = gold.label_names.iter().map(|label| label.eq_ignore_ascii_case("root")).collect();
    evaluation.words().filter(move |&word| is_root[gold.labels[word].index()])
}

/// The scorers' conventions apply to the whole file, so of the present settings only the label mapping carries over.
pub fn conventions(evaluation: &Evaluation) -> Vec<Conventions> {
    let under = |preset: PresetChoice| {
        let options = Options { map: evaluation.options.map.clone(), ..Options::under(preset) };
        Evaluation::new(Arc::clone(&evaluation.unconverted), options, evaluation.limits)
    };
    let plain = &under(PresetChoice::None);
    let las = |variant: &Evaluation| -> Vec<Convention> {
        variant
            .systems
            .iter()
            .map(|judged| Convention { preset: variant.settings.preset, las: judged.scores().las })
            .collect()
    };
    let presets = Preset::ALL.iter().map(|&preset| las(&under(PresetChoice::Scorer(preset))));
    let all: Vec<Vec<Convention>> = [las(plain)].into_iter().chain(presets).collect();
    let rules: Vec<(Words, Vec<usize>)> = Words::ALL[1..]
        .par_iter()
        .map(|&rule| (rule, plain.words().filter(|&word| is_removed(plain.gold(), word, rule)).collect()))
        .collect();
    let describe = |(index, judged): (usize, &Judged)| {
        let has_head = |word: &usize| judged.is_right(*word, Metric::Uas);
        let mislabelled = plain.words().filter(has_head).filter(|&word| !judged.is_right(word, Metric::Ls));
        let metric = if judged.has_labels { Metric::Las } else { Metric::Uas };
        let punctuation = |(rule, words): &(Words, Vec<usize>)| Punctuation {
            rule: *rule,
            words: words.len(),
            wrong: words.iter().filter(|&&word| !judged.is_right(word, metric)).count(),
        };
        Conventions {
            name: judged.name().to_owned(),
            scores: all.iter().map(|scores| scores[index].clone()).collect(),
            subtypes: mislabelled.filter(|&word| is_subtype_error(plain, judged, word)).count(),
            root_case: root_labelled(plain).filter(has_head).filter(|&word| is_case_error(plain, judged, word)).count(),
            punctuation: rules.iter().map(punctuation).collect(),
        }
    };
    plain.systems.par_iter().enumerate().map(describe).collect()
}
