//! The native half of the Python package. `python/parselens` has the names that users see, and calls these.
//!
//! Results cross as JSON, so they are the command's own. All work goes through [`calls::run`].

mod calls;
mod comparison;
mod errors;
mod figures;
mod gold;
mod inputs;
mod models;
mod running;
mod server;
mod suite;
mod tables;
mod words;

use std::ffi::OsString;

use pyo3::prelude::*;

/// It serves this library's Rust code alone. Python and other extensions keep their own.
#[global_allocator]
static ALLOCATOR: parselens::memory::Allocator = parselens::memory::Allocator;

/// Runs the `parselens` command, and returns its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>, python: OsString) -> u8 {
    py.detach(|| parselens::cli::run(arguments, &parselens::cli::Launcher::in_python(python)))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const SETTINGS: &[&str] = parselens_core::eval::Options::NAMES;
    #[pymodule_export]
    const READING: &[&str] = &parselens_core::formats::Choices::NAMES;

    #[pymodule_export]
    use super::{
        command,
        comparison::Comparison,
        figures::Figure,
        gold::Gold,
        inputs::demo_files,
        models::{Parsed, Parser, RoleModel, settle_threads},
        running::run_parsers,
        server::Server,
        suite::Suite,
    };
}
