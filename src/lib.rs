//! Parselens compares dependency parsers. It is a program: see `parselens --help` and the README.
//!
//! This crate offers no Rust library. Its modules are public only for its own tests, and may change in
//! any release.

#[doc(hidden)]
pub mod app;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod corpus;
#[doc(hidden)]
pub mod eval;
#[doc(hidden)]
pub mod formats;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod nn;
#[doc(hidden)]
pub mod parser;
#[doc(hidden)]
pub mod pipeline;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod srl;
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod web;
