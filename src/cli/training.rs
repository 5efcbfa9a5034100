//! What the commands that train a model share: their options, and how they show progress.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::tell;
use crate::cli::settings::named;
use parselens_core::corpus::{counted, grouped};
use parselens_models::nn::folder::MANIFEST_FILE;
use parselens_models::nn::train::Event;
use parselens_models::nn::{Device, DeviceChoice};

#[derive(clap::Args)]
pub struct Arguments {
    /// A TOML file that names the data and the settings
    #[arg(value_name = "RECIPE.toml")]
    pub recipe: PathBuf,
    /// The folder to write the model to [default: the recipe's folder]
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The file that the run saves itself to, and resumes from if it exists [default: checkpoint.safetensors in that folder]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Overwrite a finished model
    #[arg(long)]
    force: bool,
    /// Where the model is trained
    #[arg(long, env = "PARSELENS_DEVICE", default_value = "auto", value_parser = named::<DeviceChoice>())]
    pub device: DeviceChoice,
}

/// Where a run writes.
pub struct Places {
    pub output: PathBuf,
    pub checkpoint: PathBuf,
}

impl Arguments {
    /// Refuses a folder that holds a model, unless the run that wrote it is to go on.
    pub fn places(&self, recipe_folder: &Path) -> Result<Places> {
        let output = self.output.clone().unwrap_or_else(|| recipe_folder.join("."));
        let checkpoint = self.checkpoint.clone().unwrap_or_else(|| output.join("checkpoint.safetensors"));
        let manifest = output.join(MANIFEST_FILE);
        ensure!(
            self.force || checkpoint.exists() || !manifest.exists(),
            "{}:1: this folder already holds a finished model; choose another with --output, or overwrite it with --force",
            manifest.display()
        );
        Ok(Places { output, checkpoint })
    }
}

impl Places {
    /// Makes the folders, and says what is about to happen.
    pub fn begin(&self, device: &Device) -> Result<()> {
        let Self { output, checkpoint } = self;
        for folder in [Some(output.as_path()), checkpoint.parent()].into_iter().flatten() {
            std::fs::create_dir_all(folder)
                .with_context(|| format!("{}:1: the folder cannot be created", folder.display()))?;
        }
        let action = if checkpoint.exists() { "Resuming" } else { "Training" };
        tell(&format!("{action} on the device {}, with the checkpoint {}", device.name(), checkpoint.display()));
        Ok(())
    }
}

/// Shows a run's batches as a bar, and its dev scores as `describe` words them.
pub fn progress<Scores>(
    describe: fn(&Scores) -> String,
) -> Result<impl FnMut(Event<Scores>) -> ControlFlow<()> + Send> {
    /// Batches between lines of a log, which cannot show a bar.
    const LOG_INTERVAL: usize = 200;
    let style = ProgressStyle::with_template("{wide_bar} {msg}, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let mut smoothed: Option<f32> = None;
    Ok(move |event| {
        match event {
            Event::Batch { done, total, epoch, loss } => {
                let is_first = smoothed.is_none();
                let loss = smoothed.map_or(loss, |before: f32| 0.99 * before + 0.01 * loss);
                smoothed = Some(loss);
                let message = format!("epoch {epoch}, batch {done} of {total}, loss {loss:.3}");
                if bar.is_hidden() && done % LOG_INTERVAL == 0 {
                    tell(&message);
                }
                bar.set_length(total as u64);
                bar.set_position(done as u64);
                bar.set_message(message);
                if is_first {
                    bar.reset_eta();
                }
            }
            Event::Scored { epoch, scores } => bar.suspend(|| tell(&format!("epoch {epoch}, {}", describe(&scores)))),
        }
        ControlFlow::Continue(())
    })
}

/// Says how far a teacher has read, at each hundredth of its text.
pub fn teacher_progress() -> impl Fn(usize, usize) {
    let told = std::cell::Cell::new(None);
    move |done, total| {
        let hundredths = Some(100 * done / total.max(1));
        if told.replace(hundredths) != hundredths {
            tell(&format!("The teacher has read {} of {}", grouped(done), counted(total, "word")));
        }
    }
}
