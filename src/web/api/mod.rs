//! The JSON API, one file for each resource. A route's parameters, reply, description and handler sit together.

mod bodies;
pub mod comparisons;
pub mod description;
pub mod encoder;
pub mod entries;
pub mod exports;
pub mod judging;
pub mod links;
mod parameters;
pub mod parses;
pub mod previews;
pub mod report;
pub mod roles;
pub mod sentences;
pub mod spans;
pub mod submissions;
pub mod suites;
pub mod systems;
pub mod tags;
pub mod tasks;
