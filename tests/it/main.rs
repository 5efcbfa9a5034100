//! The integration tests, in one binary so that the crate is linked once.

#[cfg(unix)]
mod accessibility;
mod api;
#[cfg(unix)]
mod browser;
mod cases;
#[cfg(unix)]
mod class;
mod command;
mod damage;
#[cfg(feature = "srl")]
mod downstream;
mod drawing;
mod exports;
mod guards;
mod headline;
mod hosting;
#[cfg(feature = "srl")]
mod large;
mod layouts;
mod lessons;
mod limits;
mod links;
#[cfg(feature = "srl")]
mod models;
mod notations;
mod pages;
#[cfg(feature = "srl")]
mod parse_service;
#[cfg(feature = "srl")]
mod parser_training;
#[cfg(feature = "srl")]
mod parsing;
#[cfg(unix)]
mod places;
mod properties;
mod reading;
mod reference;
mod released;
#[cfg(unix)]
mod resilience;
mod role_scores;
#[cfg(feature = "srl")]
mod roles;
mod search;
mod spans;
mod statistics;
mod stored_data;
mod suite_service;
mod suites;
mod support;
mod tasks;
#[cfg(feature = "srl")]
mod training;
mod warnings;
