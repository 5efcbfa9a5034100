//! Parselens compares dependency parsers. It is a program: see `parselens --help` and the README.
//!
//! This crate offers no Rust library. Its modules are public only for its own tests and the Python package, and may
//! change in any release.

#![doc(hidden)]

pub mod app;
pub mod cli;
pub mod memory;
pub mod pipeline;
pub mod store;
pub mod web;
