//! `parselens doctor`

mod models;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::serve::DataDir;
use super::{DONE, GATE_FAILED, emit};
use crate::app::{DATABASE_FILE, check_version};
use parselens_core::render::export::printable;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    data_dir: DataDir,
    #[command(flatten)]
    models: models::Arguments,
}

/// Prints each line as it is known, and remembers whether any was a fault.
#[derive(Default)]
struct Findings {
    has_fault: bool,
}

impl Findings {
    fn say(&mut self, topic: &str, finding: Result<String>) -> Result<()> {
        self.has_fault |= finding.is_err();
        let text = finding.unwrap_or_else(|fault| format!("FAULT: {fault:#}"));
        emit(None, printable(&format!("{topic}: {text}")) + "\n")
    }
}

fn build() -> String {
    let cuda = if cfg!(feature = "cuda") { "with" } else { "without" };
    let version = env!("CARGO_PKG_VERSION");
    let system = std::env::consts::OS;
    let processor = std::env::consts::ARCH;
    format!("{version} for {system} on {processor}, {cuda} cuda; {} threads", rayon::current_num_threads())
}

/// It changes nothing in the folder.
fn data_folder(folder: &Path) -> Result<String> {
    let shown = folder.display();
    let database = folder.join(DATABASE_FILE);
    let absolute = std::path::absolute(folder)?;
    let nearest = absolute.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(folder);
    let written =
        tempfile::tempfile_in(nearest).and_then(|mut file| file.write_all(b"probe").and_then(|()| file.sync_all()));
    written.with_context(|| format!("{} cannot be written to", nearest.display()))?;
    let Ok(metadata) = database.metadata() else { return Ok(format!("{shown}, with no database yet")) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(check_version(&database)).with_context(|| format!("{} cannot be opened", database.display()))?;
    Ok(format!("{shown}, with a database of {:.1} MB that this version opens", metadata.len() as f64 / 1e6))
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let mut findings = Findings::default();
    findings.say("Parselens", Ok(build()))?;
    findings.say("Data folder", arguments.data_dir.path().and_then(|folder| data_folder(&folder)))?;
    models::check(&arguments.models, &mut findings)?;
    Ok(if findings.has_fault { GATE_FAILED } else { DONE })
}
