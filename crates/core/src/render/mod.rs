//! Results as tables, charts and tree diffs, and those as text, CSV, Markdown, LaTeX, SVG, PNG and PDF. All pure functions.

pub mod answer;
pub mod chart;
pub mod diff;
pub mod explain;
pub mod export;
mod fonts;
pub mod glossary;
pub mod judging;
mod latex;
pub mod passage;
pub mod pdf;
pub mod phrase_tree;
pub mod png;
pub mod reasons;
pub mod settings;
pub mod spans;
pub mod suite;
mod svg;
pub mod table;
pub mod tables;

pub use self::svg::Drawing;
