//! What `--fetch` does, for the parsers and for the role models.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use super::tell;
use parselens_models::nn::encoder::ROBERTA;
use parselens_models::nn::hub::Hub;

pub fn fetch(hub: &Hub) -> Result<()> {
    let name = ROBERTA.repository;
    let revision = &ROBERTA.revision[..7];
    let folder = hub.folder(&ROBERTA);
    tell(&format!("Fetching {name} at revision {revision}, {} MB, into {}", ROBERTA.megabytes(), folder.display()));
    let style = ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left")?;
    let bar = ProgressBar::new(ROBERTA.bytes()).with_style(style);
    let tenths = || 10 * bar.position() / ROBERTA.bytes();
    let fetched = hub.fetch(&ROBERTA, &|bytes| {
        let before = tenths();
        bar.set_position(bytes);
        // A log cannot show a bar.
        if bar.is_hidden() && tenths() > before {
            tell(&format!("{}%", 10 * tenths()));
        }
    });
    bar.finish_and_clear();
    fetched.context("the encoder was not fetched; the models that need none still work")?;
    tell("The encoder is in place, and has the right checksums");
    Ok(())
}
