//! `parselens srl train`

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::tell;
use crate::srl::train::{Event, Recipe, Trainer};
use crate::srl::{Device, DeviceChoice};

#[derive(clap::Args)]
pub struct Arguments {
    /// The recipe
    #[arg(value_name = "RECIPE.toml")]
    recipe: PathBuf,
    /// The folder to write the model to [default: the recipe's]
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The file that the run saves itself to, and resumes from if it exists [default: checkpoint.safetensors in that folder]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Where the model is trained
    #[arg(long, env = "PARSELENS_DEVICE", default_value = "auto")]
    device: DeviceChoice,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    /// Batches between lines of a log, which cannot show a bar.
    const LOGGED: usize = 200;
    const ENCODED: usize = 1_000;
    let (recipe, device) = (Recipe::load(&arguments.recipe)?, Device::open(arguments.device)?);
    let output = arguments.output.clone().unwrap_or_else(|| recipe.base.join("."));
    let checkpoint = arguments.checkpoint.clone().unwrap_or_else(|| output.join("checkpoint.safetensors"));
    let encoding = |done: usize, total: usize| {
        if done == total || done.is_multiple_of(ENCODED) {
            tell(&format!("encoded {done} of {total} sentences"));
        }
    };
    let mut trainer = Trainer::new(recipe, &device, &encoding)?;
    for folder in [Some(output.as_path()), checkpoint.parent()].into_iter().flatten() {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("{}:1: the folder cannot be created", folder.display()))?;
    }
    tell(&format!(
        "{} on the device {}, with the checkpoint {}",
        if checkpoint.exists() { "Resuming" } else { "Training" },
        device.name(),
        checkpoint.display()
    ));

    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("{wide_bar} {msg}, {eta} left")?);
    let mut smoothed = None;
    trainer.run(&checkpoint, &mut |event| {
        match event {
            Event::Batch { done, total, epoch, loss } => {
                let is_first = smoothed.is_none();
                let loss = *smoothed.insert(smoothed.map_or(loss, |before: f32| 0.99 * before + 0.01 * loss));
                let message = format!("epoch {epoch}, batch {done} of {total}, loss {loss:.3}");
                if bar.is_hidden() && done % LOGGED == 0 {
                    tell(&message);
                }
                bar.set_length(total as u64);
                bar.set_position(done as u64);
                bar.set_message(message);
                if is_first {
                    bar.reset_eta();
                }
            }
            Event::Scored { epoch, scores } => {
                let scores: Vec<String> = scores
                    .iter()
                    .map(|own| format!("{:.2} with {} ({})", own.f1, own.trees, own.trust.name()))
                    .collect();
                bar.suspend(|| tell(&format!("epoch {epoch}, dev F1: {}", scores.join(", "))));
            }
        }
        ControlFlow::Continue(())
    })?;
    bar.finish_and_clear();
    trainer.export(&output)?;
    tell(&format!("The model is in {}", output.display()));
    Ok(())
}
