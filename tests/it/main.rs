//! The integration tests, in one binary so that the crate is linked once.

#[cfg(unix)]
mod accessibility;
mod api;
#[cfg(unix)]
mod browser;
mod cases;
#[cfg(unix)]
mod class;
#[cfg(unix)]
mod class_work;
mod command;
mod damage;
mod defaults;
mod downstream;
mod drawing;
mod entries;
mod exports;
mod guards;
mod headline;
mod hosting;
mod judging;
mod kinds;
mod large;
mod layouts;
mod lessons;
mod limits;
mod links;
mod models;
mod notations;
mod pages;
mod parse_service;
mod parser_training;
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
mod roles;
#[cfg(unix)]
mod running;
mod search;
mod spans;
mod statistics;
mod stored_data;
mod suite_service;
mod suites;
mod support;
mod task_secrecy;
mod tasks;
mod teaching;
mod text;
mod training;
mod warnings;
