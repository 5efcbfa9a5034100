//! `parselens srl train`

use anyhow::Result;

use crate::cli::tell;
use crate::cli::training::{Arguments, progress, teacher_progress};
use crate::pipeline::shipped::{PARSERS, ROLE_MODELS};
use parselens_core::corpus::{Choice, DevScore};
use parselens_models::nn::Host;
use parselens_models::srl::train::{Recipe, Trainer};
use parselens_models::teaching::School;

fn describe(scores: &[DevScore]) -> String {
    let scores: Vec<String> =
        scores.iter().map(|score| format!("{:.2} with {} ({})", score.f1, score.trees, score.trust.name())).collect();
    format!("dev F1: {}", scores.join(", "))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    /// Sentences between lines of progress.
    const ENCODED: usize = 1_000;
    let recipe = Recipe::load(&arguments.recipe, ROLE_MODELS)?;
    let host = Host::open(arguments.device)?;
    let encoding = |done: usize, total: usize| {
        if done == total || done.is_multiple_of(ENCODED) {
            tell(&format!("encoded {done} of {total} sentences"));
        }
    };
    let places = arguments.places(&recipe.base)?;
    let school = School { parsers: PARSERS, role_models: ROLE_MODELS, host: &host, progress: &teacher_progress() };
    let teach =
        |teaching: &_, recipe: &Recipe| school.roles(teaching, &recipe.base, recipe.training.bits, recipe.inventory());
    let mut trainer = Trainer::new(recipe, teach, &host, &encoding)?;
    places.begin(&host.device)?;
    trainer.run(&places.checkpoint, &mut progress(|scores: &Vec<DevScore>| describe(scores))?)?;
    trainer.export(&places.output)?;
    tell(&format!("The model is in {}", places.output.display()));
    Ok(())
}
