//! `parselens srl`: one file for each of its commands. Only `score` and `compare` work without a model.

mod compare;
mod eval;
mod label;
pub mod model;
mod models;
mod score;
mod train;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Score predicted roles against gold, as the CoNLL-2005 scorer does
    Score(Box<score::Arguments>),
    /// Compare the roles that parsers' trees give, or that other labellers wrote
    Compare(Box<compare::Arguments>),
    /// Score a model on a CoNLL-2012 or CoNLL-2005 corpus, with gold predicates
    Eval(eval::Arguments),
    /// Find the predicates of each sentence and label their roles
    Label(label::Arguments),
    /// List the models with their scores, or download the encoder that one needs
    Models(models::Arguments),
    /// Train a model from a recipe
    Train(super::training::Arguments),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Score(arguments) => score::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Label(arguments) => label::run(&arguments),
        Command::Models(arguments) => models::run(&arguments),
        Command::Train(arguments) => train::run(&arguments),
    }
}
