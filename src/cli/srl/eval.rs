//! `parselens srl eval`

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::model::{ModelArguments, corpus_trees};
use super::score::{Format, counts_table, table};
use crate::cli::inputs::ReadingArguments;
use crate::cli::language::LanguageArguments;
use crate::cli::{emit, json, tell, warn};
use crate::pipeline::roles::file::check_lengths;
use parselens_core::corpus::Refusal;
use parselens_core::eval::percent;
use parselens_core::eval::roles::score::RoleReport;
use parselens_core::eval::spans::SpanCounts;
use parselens_core::formats::{self, InputFile};
use parselens_models::srl::Tree;
use parselens_models::srl::evaluate::{self, SurveyScores, evaluate, evaluate_surveys};

#[derive(clap::Args)]
pub struct Arguments {
    /// A CoNLL-2012 or CoNLL-2005 corpus
    corpus: PathBuf,
    /// Dependency or phrase trees to use in place of the corpus's phrase trees; the file may hold further sentences
    #[arg(long, value_name = "FILE")]
    trees: Option<PathBuf>,
    /// Use no trees at all
    #[arg(long, conflicts_with = "trees")]
    no_trees: bool,
    #[arg(long, default_value = "table")]
    format: Format,
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    language: LanguageArguments,
    #[command(flatten)]
    reading: ReadingArguments,
}

/// How well the model would have found the predicates that it was given.
#[derive(Serialize)]
struct Predicates {
    with_tags: SpanCounts,
    words_only: SpanCounts,
}

#[derive(Serialize)]
struct Scores {
    #[serde(flatten)]
    roles: RoleReport,
    predicates: Predicates,
    #[serde(skip_serializing_if = "Option::is_none")]
    frames: Option<FrameScores>,
    #[serde(skip_serializing_if = "Option::is_none")]
    senses: Option<SenseScores>,
}

/// For a model that predicts senses: percentages of the predicates that the corpus gives one.
#[derive(Serialize)]
struct SenseScores {
    predicates: usize,
    predicted: f64,
    /// What taking each lemma's commonest sense gets right.
    commonest: f64,
}

impl SenseScores {
    fn new(surveys: &SurveyScores) -> Self {
        let share = |right: usize| percent(right, surveys.senses);
        Self {
            predicates: surveys.senses,
            predicted: share(surveys.senses_chosen),
            commonest: share(surveys.senses_commonest),
        }
    }

    fn sentence(&self) -> String {
        let Self { predicted, commonest, .. } = self;
        format!("\nSenses: {predicted:.2}% are predicted right; each lemma's commonest would give {commonest:.2}%\n")
    }
}

/// What only a FrameNet model has.
#[derive(Serialize)]
struct FrameScores {
    core: SpanCounts,
    /// In half points: a core element counts twice.
    weighted: SpanCounts,
    /// The percentage of targets for which the model would have proposed the frame that it was given.
    proposed: f64,
}

impl FrameScores {
    fn new(surveys: &SurveyScores, scores: &evaluate::Scores) -> Option<Self> {
        let core = scores.core?;
        let proposed = percent(surveys.senses_chosen, scores.roles.propositions);
        Some(Self { core, weighted: scores.weighted(), proposed })
    }

    fn table(&self) -> String {
        let title = format!("Frames were given above; {:.2}% would have been proposed", self.proposed);
        let rows = [("core".to_owned(), self.core), ("all, core counted twice".to_owned(), self.weighted)];
        format!("\n{}", counts_table(&title, "Elements", rows.into_iter()))
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let limits = arguments.reading.limits();
    let file = InputFile::open(&arguments.corpus, &limits)?;
    if !formats::is_role_corpus(&file, &limits)? {
        return Err(Refusal::new(
            &file.name,
            1,
            "this is not a CoNLL-2012 or CoNLL-2005 corpus",
            "Give one with words, parse bits and a column of roles for each predicate.",
        )
        .into());
    }
    let formats::SpanRead { sentences: corpus, warnings, .. } = formats::read_roles(&file, &limits)?;
    warn(&warnings);
    check_lengths(&file.name, &corpus, limits.role_words)?;
    let trees = if arguments.no_trees {
        vec![Tree::None; corpus.len()]
    } else {
        corpus_trees(&file.name, &corpus, arguments.trees.as_deref(), &arguments.reading)?
    };
    if let Some((bare, _)) = corpus.iter().zip(&trees).find(|(_, tree)| !arguments.no_trees && **tree == Tree::None) {
        tell(&format!(
            "{}:{}: warning: this sentence has no phrase tree; any such is labelled without one",
            file.name, bare.line
        ));
    }
    let model = arguments.model.load()?;
    warn(arguments.language.allowed().check_corpus(model.is_english, &file.name, &corpus)?.as_slice());
    model.check_corpus(&file.name, &corpus)?;
    let scores = evaluate(&model.labeller, &corpus, &[(&trees, arguments.model.trust)])?.remove(0);
    let surveys = evaluate_surveys(&model, &corpus)?;
    let frames = FrameScores::new(&surveys, &scores);
    let roles = scores.roles;
    let senses = model.predicts_senses().then(|| SenseScores::new(&surveys));
    let SurveyScores { with_tags, words_only, .. } = surveys;
    emit(
        None,
        match arguments.format {
            Format::Json => json(&Scores { roles, predicates: Predicates { with_tags, words_only }, frames, senses })?,
            Format::Table => {
                let rows = [("words and tags".to_owned(), with_tags), ("words alone".to_owned(), words_only)];
                format!(
                    "{}{}\n{}{}",
                    table(&roles),
                    frames.as_ref().map(FrameScores::table).unwrap_or_default(),
                    counts_table("Finding the predicates, which were given above", "From", rows.into_iter()),
                    senses.as_ref().map(SenseScores::sentence).unwrap_or_default()
                )
            }
        },
    )
}
